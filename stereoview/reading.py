"""The options that say what to read from files, which `load` and every command share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from stereoview.options import numbers, option

KM_PER_DEGREE = 111.195
_IN_KM = {"km": 1, "m": 0.001, "deg": KM_PER_DEGREE, "°": KM_PER_DEGREE}
_IN_MONTHS = {"month": 1, "season": 3, "y": 12, "year": 12}
_IN_DAYS = {"min": 1 / 1440, "h": 1 / 24, "hour": 1 / 24, "d": 1, "day": 1, "w": 7, "week": 7}


def _measure(
    units: dict[str, float], plain: str, examples: str, may_be_zero: bool = False
) -> Callable[[Any], float]:
    """A parser of a positive amount with an optional unit, which gives it in the plain unit."""

    def parse(value: Any) -> float:
        if hasattr(value, "total_seconds"):
            value = f"{value.total_seconds() / 86400:.12f}d"
        text = re.sub(r"(?<=deg)ree|(?<=min)ute", "", str(value).lower())
        text = re.sub(r"(?<=[a-z]{2})s$", "", text)  # days, but not 30s or 5ms
        match = re.fullmatch(r"((?:\d*\.)?\d+(?:e-?\d+)?)\s*(\D*)", text)
        if not match or (match[2] or plain) not in units or not (float(match[1]) or may_be_zero):
            raise ValueError(f"expected an amount above zero, as in {examples}")
        amount = float(match[1]) * (units[match[2] or plain] / units[plain])
        if amount > 1e5:
            raise ValueError(f"expected a smaller amount, as in {examples}")
        return amount

    return parse


parse_days = _measure(_IN_DAYS | {"month": 31}, "d", "7 (days), 12h or 2w")


def _period(value: Any) -> str:
    """A count of calendar months or of seconds, with numpy's letter for that unit."""
    text = re.sub(r"^dai|ly$", lambda m: "day" * (m[0] == "dai"), str(value).strip().lower())
    count, unit = re.split(r"\s*(?=[a-z]|$)", text, maxsplit=1)
    months = _IN_MONTHS.get(unit.removesuffix("s"))
    if months and re.fullmatch(r"|[1-9]\d{0,2}", count):
        return f"{int(count or 1) * months}M"
    parse = _measure(_IN_DAYS, "d", "8 (days), 6h, week, month, 3months or year")
    return f"{max(round(parse(f'{count or 1}{unit}') * 86400), 1)}s"


def _box(value: Any) -> tuple[float, ...]:
    west, south, east, north = numbers("-84,25,-81,29")(value)
    if not -90 <= south < north <= 90 or west == east or max(abs(west), abs(east)) > 720:
        raise ValueError("expected WEST,SOUTH,EAST,NORTH in degrees, as in -84,25,-81,29")
    return west, south, east, north


@dataclass(frozen=True)
class Gridding:
    cell: float | None = option(
        None,
        "A cell's height: 0.05 (degrees) or 5km. By default, about 1/100 of the area's length.",
        _measure(_IN_KM, "deg", "0.05 (degrees) or 5km"),
    )
    every: float | None = option(
        None,
        "Time between frames: 7 (days), 12h or 2w. By default, from the dates' span.",
        parse_days,
    )
    window: float | None = option(
        None,
        "How long a sample counts for after it was taken. By default, twice the default of "
        "`every`, and never less than `every`.",
        parse_days,
    )
    radius: float | None = option(
        None,
        "How far a sample spreads: 10 (km) or 0.1deg. By default, from the gaps between samples.",
        _measure(_IN_KM, "km", "10 (km) or 0.1deg"),
    )
    reduce: Literal["max", "mean", "median", "min"] = option(
        "max",
        "How the samples that reach a cell are combined.",
        lambda name: str(name).lower().removesuffix("imum"),
    )
    over: Literal["auto", "water", "anywhere"] = option(
        "auto", "Where samples may spread. Auto keeps those taken at sea to the water."
    )


def _texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={wanted}" for name, wanted in value.items())
    texts = (value,) if isinstance(value, str) else tuple(value)
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("expected conditions as text, as in 'salinity>30'")
    return texts


@dataclass(frozen=True)
class Tables:
    sheet: str | None = option(
        None, "A workbook's sheet, by name or number. By default, the one with the samples.", str
    )
    max_depth: float | None = option(
        None,
        "Keep only the samples from this depth or above: 2 (m) or 6ft.",
        _measure({"m": 1, "cm": 0.01, "ft": 0.3048, "feet": 0.3048}, "m", "2 (m) or 6ft", True),
    )
    dates: Literal["auto", "day-first", "month-first", "year-first"] = option(
        "auto", "How dates such as 01/02/18 are read."
    )
    date_column: str | None = option(None, "The column of dates, where its name does not tell.")
    lon_column: str | None = option(None, "The column of longitudes.")
    lat_column: str | None = option(None, "The column of latitudes.")
    position: tuple[float, float] | None = option(
        None, "LON,LAT of a station whose file does not say where it is.", numbers("-84.5,28.5")
    )


@dataclass(frozen=True)
class Grids:
    at_depth: float | None = option(
        None, "The level to read, in the units of the vertical axis. By default, the surface."
    )
    crs: str | None = option(
        None, "The projection, where the file states none or a wrong one: EPSG:3413.", str
    )
    extent: tuple[float, float, float, float] | None = option(
        None, "WEST,SOUTH,EAST,NORTH: the outer edges of pictures or arrays with no place.", _box
    )


@dataclass(frozen=True)
class Selection:
    var: str | None = option(
        None, "The variable, band or column to read. By default, the likeliest.", str
    )
    units: str | None = option(None, "Its units, where the file states none or wrong ones.", str)
    start: str | None = option(None, "The first date to keep: 2018, 2018-09 or 2018-09-14.", str)
    end: str | None = option(None, "The last date to keep, all of it included.", str)
    box: tuple[float, float, float, float] | None = option(
        None, "The area to keep: WEST,SOUTH,EAST,NORTH in degrees.", _box
    )
    where: tuple[str, ...] | None = option(
        None,
        "Rows to keep, as in 'species=Karenia brevis' or 'salinity>30'; or a grid's member=3. "
        "It may be repeated.",
        _texts,
    )
    tables: Tables = field(default_factory=Tables)
    grids: Grids = field(default_factory=Grids)


@dataclass(frozen=True)
class Preparing:
    average: str | None = option(
        None, "Take means over periods: 8 (days), 6h, week, month, 3months or year.", _period
    )
    anomaly: bool = option(False, "Subtract from each frame the mean of the weeks before it.")
    baseline: float = option(60.0, "The days in that mean.", parse_days)
    lag: float = option(
        14.0,
        "The days between its end and the frame.",
        _measure(_IN_DAYS, "d", "14 (days) or 2w", True),
    )
    fill: float | None = option(
        None,
        "Fill a gap with its cell's latest value, if that is at most this old: 8 (days) or 2w. "
        "Filled cells are dotted, and left out of scores.",
        parse_days,
    )


@dataclass(frozen=True)
class Cluster:
    scheduler: str | None = option(
        None, "The address of a dask cluster that does the long work, as in tcp://head:8786.", str
    )


@dataclass(frozen=True)
class Reading:
    selection: Selection = field(default_factory=Selection)
    gridding: Gridding = field(default_factory=Gridding)
    preparing: Preparing = field(default_factory=Preparing)
    cluster: Cluster = field(default_factory=Cluster)
