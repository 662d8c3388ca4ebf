"""Samples: a table with a row per measurement, and the columns time, lon, lat and value."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from stereoview.data.axes import middle_longitude, wrapped
from stereoview.data.coast import Box
from stereoview.data.quantity import CELLS_PER_LITRE
from stereoview.data.selection import box_near, empty_box_error, no_dates_error, within_dates
from stereoview.data.sources import Paths, find_sources
from stereoview.data.table import decimal_mark, is_blank, read_table, to_dates, to_numbers
from stereoview.errors import DataError
from stereoview.options import updated
from stereoview.reading import Selection

log = logging.getLogger(__name__)

# Patterns over a column's lower-case words, the surest first.
_COLUMNS = {
    "time": (
        r"^(date ?time|time ?stamp)",
        r"^(sample ?)?date?$",
        r"date|\bdat(um)?\b",
        r"^time\b|^day$",
    ),
    "lon": (r"^(lon|long|lng|longitude)$", r"longitud|\b(lon|long|lng)\b"),
    "lat": (r"^(lat|latitude)$", r"latitud|\blat\b"),
}
_VALUES = (
    r"cell ?count|cells|karenia|brevis",
    r"\bcounts?\b|abundance",
    r"value|conc|chl|result|\bfrp\b",
)
_NOT_VALUES = r"id$|\b(id|depth?|year|month|day|time|zone|station|site|x|y|units?|qa|flag)\b|^$"
_MISSING_CODES = (-999, -999.9, -9999, -99999)


def load_samples(paths: Paths, var: str | None = None, **options: Any) -> pd.DataFrame:
    """Read tables of samples, keeping every row that has a date, a place and a value.

    Parameters
    ----------
    paths : path or sequence of paths
        CSV files, folders or patterns.
    var : str, optional
        The column of values. By default, the likeliest.
    **options
        `start`, `end` and `box` choose rows; `dates` says how dates are read.

    Returns
    -------
    pandas.DataFrame
        Columns `time` (UTC), `lon`, `lat` and `value`, in the files' order, repeats included.
    """
    selection = updated(Selection(), {"var": var, **options})
    kind, files = find_sources(paths)
    if kind != "table":
        raise DataError(f"{files[0]} is a grid, not a table of samples. Use stereoview.load.")
    return select_samples(read_samples(files, selection), selection)


def read_samples(files: list[Path], selection: Selection) -> pd.DataFrame:
    """Every usable row. `attrs` hold the value's `name` and `units`, and the rows `left_out`."""
    tables = [_read_file(path, selection) for path in files]
    left_out = sum((Counter(table.attrs["left_out"]) for table in tables), Counter[str]())
    reasons = ", ".join(f"{count:,} with {reason}" for reason, count in left_out.items())
    tables = [table for table in tables if len(table)]
    if not tables:
        raise DataError(f"{files[0]} has no usable rows" + (f": {reasons}." if reasons else "."))
    if len({(t.attrs["units"] or _words(t.attrs["name"])) for t in tables}) > 1:
        names = " and ".join(dict.fromkeys(table.attrs["name"] for table in tables))
        raise DataError(f"The tables hold different quantities ({names}). Choose one with --var.")
    if left_out:
        log.warning("Rows left out: %s.", reasons)
    samples = pd.concat(tables, ignore_index=True)
    samples.attrs = tables[0].attrs | {"left_out": dict(left_out)}
    return samples


def select_samples(samples: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    kept = samples[within_dates(samples.time.to_numpy(), selection)]
    if kept.empty:
        raise no_dates_error(samples.time.to_numpy(), selection)
    if selection.box:
        west, south, east, north = box_near(selection.box, extent_of(samples))
        lon = wrapped(kept.lon, (west + east) / 2)
        kept = kept[lon.between(west, east) & kept.lat.between(south, north)]
        if kept.empty:
            raise empty_box_error(selection.box, extent_of(samples))
    return kept.reset_index(drop=True)


def extent_of(samples: pd.DataFrame) -> Box:
    lon = wrapped(samples.lon, middle_longitude(samples.lon.to_numpy()))
    turn = wrapped(lon.min(), 0) - lon.min()
    return lon.min() + turn, samples.lat.min(), lon.max() + turn, samples.lat.max()


def _words(name: str) -> str:
    """`sampleDate`, `SAMPLE_DATE` and `Sample date` all read `sample date`."""
    return " ".join(re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


def _matches(names: list[str], patterns: tuple[str, ...]) -> list[int]:
    found = (i for p in patterns for i, name in enumerate(names) if re.search(p, _words(name)))
    return list(dict.fromkeys(found))


def _is_header(names: list[str]) -> bool:
    firsts = [_matches(names, patterns)[:1] for patterns in _COLUMNS.values()]
    return len({first[0] for first in firsts if first}) == len(_COLUMNS)


def _read_file(path: Path, selection: Selection) -> pd.DataFrame:
    table = read_table(path, _is_header)
    if table is None:
        raise DataError(
            f"{path} is not a table of samples: no line in it names a date, a longitude and a "
            "latitude column. Add a header such as date,lon,lat,count."
        )
    names = list(table.columns)
    places = {role: _matches(names, patterns)[0] for role, patterns in _COLUMNS.items()}
    text = {role: table.iloc[:, place] for role, place in places.items()}
    mark = decimal_mark(text["lat"])
    others = table.iloc[:, [i for i in range(len(names)) if i not in places.values()]]
    text["value"] = _value_column(others, selection.var, mark, path)

    text["time"] = _whole_dates(text["time"], others)
    samples = pd.DataFrame({"time": to_dates(text["time"], selection.tables.dates)})
    samples["time"] += _clock_times(samples.time, others)
    for role in ("lon", "lat", "value"):
        samples[role] = to_numbers(text[role], mark)
    for role, negative in {"lon": r"\b(w|west)\b", "lat": r"\b(s|south)\b"}.items():
        if re.search(negative, _words(str(text[role].name))):
            samples[role] = -samples[role].abs()
    # A units row, a repeated header or a footer has no date and no place.
    is_sample = samples[["time", "lon", "lat"]].notna().any(axis=1)
    for role, column in text.items():
        unread = column[samples[role].isna() & is_sample]
        if len(unread := unread[~is_blank(unread)]):
            raise DataError(
                f"{path}, line {unread.index[0]}: {unread.iloc[0]!r} in {column.name!r} is not a "
                f"{'date' if role == 'time' else 'number'}. Mend or empty it"
                + (f", and {len(unread) - 1:,} more like it." if len(unread) > 1 else ".")
            )

    faults = {
        "no date": samples.time.isna(),
        "no place on Earth": ~(samples.lat.between(-90, 90) & samples.lon.between(-180, 360)),
        "no value": samples.value.isna() | samples.value.isin(_MISSING_CODES),
    }
    name, units = str(text["value"].name), _units(str(text["value"].name), table, path)
    if units == CELLS_PER_LITRE:
        faults["a negative count"] = samples.value < 0
    left_out = {}
    for reason, faulty in faults.items():
        left_out[reason] = int(faulty[samples.index].sum())
        samples = samples[~faulty[samples.index]]
    samples.attrs = {"name": name, "units": units, "left_out": left_out}
    return samples


def _value_column(others: pd.DataFrame, wanted: str | None, mark: str, path: Path) -> pd.Series:
    names = list(others.columns)
    if wanted is not None:
        for index in sorted(range(len(names)), key=lambda index: names[index] != wanted):
            if names[index].lower() == wanted.strip().lower():
                return others.iloc[:, index]
        raise DataError(f"{path} has no column {wanted!r}. Choose from: {', '.join(names)}.")

    def holds_numbers(index: int) -> bool:
        cells = others.iloc[:, index].dropna().head(200)
        return cells.empty or bool(to_numbers(cells, mark).notna().any())

    measured = [i for i, name in enumerate(names) if not re.search(_NOT_VALUES, _words(name))]
    named = [i for i in _matches(names, _VALUES) if i in measured and holds_numbers(i)]
    numeric = named[:1] or [i for i in measured if holds_numbers(i)]
    if len(numeric) != 1:
        choices = ", ".join(names[i] for i in numeric or range(len(names))) or "it has no other"
        raise DataError(f"Which column of {path} holds the values? Name it with --var: {choices}.")
    return others.iloc[:, numeric[0]]


def _column(table: pd.DataFrame, *patterns: str) -> pd.Series | None:
    found = _matches(list(table.columns), patterns)
    return table.iloc[:, found[0]] if found else None


def _whole_dates(dates: pd.Series, others: pd.DataFrame) -> pd.Series:
    """Join a column of days to those of years and months."""
    year, month = _column(others, r"^(year|yr)$"), _column(others, r"^(month|mon|mo)$")
    if _words(str(dates.name)) != "day" or year is None or month is None:
        return dates
    return (year + "-" + month + "-" + dates).rename(dates.name)


def _clock_times(dates: pd.Series, others: pd.DataFrame) -> pd.Series | pd.Timedelta:
    """The time of day from a column of its own, where the dates have none."""
    clock = _column(others, r"^(sample ?)?time?( utc| gmt| local)?$")
    if clock is None or (dates.dropna() != dates.dropna().dt.normalize()).any():
        return pd.Timedelta(0, "s").as_unit("s")
    stamps = to_dates(("2000-01-01 " + clock).where(clock.str.contains(":", na=False)), "auto")
    return (stamps - stamps.dt.normalize()).fillna(pd.Timedelta(0, "s"))


def _units(name: str, table: pd.DataFrame, path: Path) -> str:
    """Units as the column's name or a column of units states them; cells/L for plain red tide."""
    bracketed = re.search(r"[(\[](.+)[)\]]", name)
    stated = bracketed[1].strip() if bracketed else ""
    own = rf"^{re.escape(_words(name))} units?$"
    if not stated and (column := _column(table, own, r"^units?$")) is not None:
        spellings = {text.strip().lower(): text.strip() for text in column.dropna().unique()}
        if len(spellings) > 1:
            listed = " and ".join(spellings.values())
            raise DataError(f"{path} gives {name!r} in {listed}. Convert them to one unit.")
        stated = next(iter(spellings.values()), "")
    about_karenia = "karenia" in table.head(20).to_csv().lower()
    if not re.search("|".join(_VALUES[: 1 + about_karenia]), _words(f"{name} {stated}")):
        return stated
    if re.search(r"(?i)(?<![a-z])ml(?![a-z])", name) and not stated:
        return "cells/mL"
    per_litre = re.search(r"(?i)(/|per| )\s*(l|litre|liter)\b", stated)
    return CELLS_PER_LITRE if per_litre or not stated else stated
