"""The options that say what to read from files, which `load` and every command share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from stereoview.options import numbers, option

KM_PER_DEGREE = 111.195
_IN_KM = {"km": 1, "m": 0.001, "deg": KM_PER_DEGREE, "°": KM_PER_DEGREE}
_IN_DAYS = {"min": 1 / 1440, "h": 1 / 24, "hour": 1 / 24, "d": 1, "day": 1, "w": 7, "week": 7}


def _measure(units: dict[str, float], plain: str, examples: str) -> Callable[[Any], float]:
    """A parser of a positive amount with an optional unit, which gives it in the plain unit."""

    def parse(value: Any) -> float:
        if hasattr(value, "total_seconds"):
            value = f"{value.total_seconds() / 60}min"
        match = re.fullmatch(r"(\d*\.?\d+(?:e-?\d+)?)\s*(\D*?)(?:ree|ute)?s?", str(value).lower())
        if not match or (match[2] or plain) not in units or not float(match[1]):
            raise ValueError(f"expected an amount above zero, as in {examples}")
        return float(match[1]) * (units[match[2] or plain] / units[plain])

    return parse


_days = _measure(_IN_DAYS, "d", "7 (days), 12h or 2w")


def _box(value: Any) -> tuple[float, ...]:
    west, south, east, north = numbers("-84,25,-81,29")(value)
    if not -90 <= south < north <= 90 or west == east:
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
        None, "Time between frames: 7 (days), 12h or 2w. By default, from the dates' span.", _days
    )
    window: float | None = option(
        None,
        "How long a sample counts for after it was taken. By default, twice the default of "
        "`every`, and never less than `every`.",
        _days,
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
    return (value,) if isinstance(value, str) else tuple(value)


@dataclass(frozen=True)
class Tables:
    sheet: str | None = option(
        None, "A workbook's sheet, by name or number. By default, the one with the samples.", str
    )
    max_depth: float | None = option(None, "Keep only the samples from this depth in m, or above.")
    dates: Literal["auto", "day-first", "month-first"] = option(
        "auto", "How dates such as 01/02/2018 are read."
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
class Reading:
    selection: Selection = field(default_factory=Selection)
    gridding: Gridding = field(default_factory=Gridding)
