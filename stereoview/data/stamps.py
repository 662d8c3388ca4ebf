"""Dates for files that have no time axis: from their attributes, or from their names."""

import calendar
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_HOUR = np.timedelta64(1, "h")
# Attribute names without their punctuation: the start, its clock time, and the end.
_ATTRIBUTES = (
    ("timecoveragestart", "", "timecoverageend"),
    ("begindate", "begintime", "enddate"),
    ("rangebeginningdate", "rangebeginningtime", "rangeendingdate"),
    ("startdate", "starttime", "stopdate"),
    ("starttime", "", "stoptime"),
    *((name, "", "") for name in ("observationtime", "validtime", "acquisitiontime")),
    *((name, "", "") for name in ("acquisitiondate", "datetime", "time", "date")),
)

_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_YEAR, _SEP = r"(?<!\d)(?P<year>(?:18|19|20|21)\d\d)", r"[-_. /]"
_CLOCK = (
    r"[-_. t]?(?!\d{4}[-_.]\d\d[-_.]\d\d)"  # which would be a second date
    r"(?P<hour>\d\d)(?:[-_.:h]?(?P<minute>\d\d)(?:[-_.:]?(?P<second>\d\d))?)?"
)
_NAMED = rf"(?<![a-z])(?P<named>{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DAY = rf"{_YEAR}(?P<sep>{_SEP}?)(?P<month>\d\d)(?P=sep)(?P<day>\d\d)"
_SPELLINGS = [
    re.compile(spelling + r"(?!\d|k?m(?![a-z])|deg|day)")  # not a resolution, as in 04km
    for spelling in (
        rf"{_YEAR}(?P<ordinal>\d{{3}})(?:(?P=year)\d{{3}}|(?<=3[3-6]\d)20\d\d00\d)",  # a composite
        _DAY + _CLOCK,
        _DAY,
        rf"{_YEAR}{_SEP}(?P<month>\d\d?){_SEP}(?P<day>\d\d?)",
        rf"{_YEAR}(?P<ordinal>\d{{3}}){_CLOCK}",
        rf"{_YEAR}(?:{_SEP}?d|{_SEP}?doy|[._])?(?P<ordinal>\d{{3}})",
        rf"(?<!\d)(?P<day>\d\d?){_SEP}?{_NAMED}{_SEP}?{_YEAR}",
        rf"{_YEAR}{_SEP}?{_NAMED}{_SEP}?(?P<day>\d\d?)",
        rf"{_NAMED}{_SEP}?(?P<day>\d\d?),?{_SEP}{_YEAR}",
        rf"{_YEAR}{_SEP}?{_NAMED}",
        rf"{_NAMED}{_SEP}?{_YEAR}",
        rf"{_YEAR}(?:{_SEP}|m|(?=\d\d))(?P<month>\d\d?)",
        rf"(?<![\dv.])(?P<month>\d\d)[-_]{_YEAR}",
    )
]
_YEAR_LAST = re.compile(r"(?<![\dv])(?:(?:0?[1-9]|[1-3]\d)[-_.]){2}(?:19|20)\d\d(?![-_.]?\d)")
_YEAR_ALONE = re.compile(_YEAR + r"(?!\d)")


def stamp_in(attrs: Mapping[Any, Any]) -> tuple[np.ndarray | None, int]:
    """The one time that attributes give, and the whole days that it starts, if any."""
    plain = {re.sub(r"[^a-z]", "", str(key).lower()): value for key, value in attrs.items()}
    for date, clock, last in _ATTRIBUTES:
        start = _moment(f"{plain[date]} {plain.get(clock, '')}") if date in plain else None
        if start is None:
            continue
        end = _moment(str(plain.get(last, "")))
        days = 0 if end is None else int((end - start + 11 * _HOUR) // (24 * _HOUR))
        # A satellite's day of data begins with whichever orbit comes near midnight.
        midnight = (start + 12 * _HOUR).astype("datetime64[D]")
        if days > 0 and abs(start - midnight) <= 4 * _HOUR:
            start = midnight
        return np.array([start], "datetime64[s]"), max(days, 0)
    return None, 0


def _moment(text: str) -> np.datetime64 | None:
    if not re.match(r"\s*(18|19|20|21)\d\d[-/]?\d\d", text):
        return None
    stamp = pd.to_datetime(text.strip(), errors="coerce", utc=True)
    return None if stamp is pd.NaT else np.datetime64(stamp.tz_localize(None), "s")


def dates_in_names(paths: Sequence[Path], order: str = "auto") -> np.ndarray | None:
    """A date for each file, all spelt one way and all different; or None.

    Examples
    --------
    >>> names = "A2016241.L3m.nc", "rain_201705091045.tif", "Cfl_X2005.08.asc", "run7.npy"
    >>> [str(dates_in_names([Path(name)])) for name in names]
    ["['2016-08-28T00:00:00']", "['2017-05-09T10:45:00']", "['2005-08-01T00:00:00']", 'None']
    """
    names = [path.stem.lower() for path in paths]
    if all(map(_YEAR_LAST.search, names)):
        from stereoview.data.table import to_dates

        spelt = [_YEAR_LAST.findall(name)[0].replace("_", "-") for name in names]
        dates = to_dates(pd.Series(spelt, name="the files' names"), order)
        return dates.to_numpy("datetime64[s]") if dates.notna().all() and dates.is_unique else None
    spellings = _SPELLINGS + [_YEAR_ALONE] * (len(paths) > 1)
    in_folders = ["/".join(path.with_suffix("").parts[-3:]).lower() for path in paths]
    for texts in (names, in_folders)[: len(paths)]:
        # The date of its processing comes later in a name, or is the same in every file.
        candidates = [
            (match.start(), rank, place)
            for rank, spelling in enumerate(spellings)
            for place, match in enumerate(spelling.finditer(texts[0]))
        ]
        for _, rank, place in sorted(candidates):
            found = _read_all(texts, spellings[rank], place)
            if found and len(set(found)) == len(found):
                return np.array(found, "datetime64[s]")
    return None


def _read_all(texts: list[str], spelling: re.Pattern[str], place: int) -> list[datetime] | None:
    try:
        return [_date(list(spelling.finditer(text))[place].groupdict()) for text in texts]
    except (ValueError, IndexError):
        return None


def _date(parts: dict[str, str | None]) -> datetime:
    named, _ = parts.pop("named", None), parts.pop("sep", None)
    numbers = {"month": _MONTHS.index(named) + 1 if named else 1, "day": 1}
    numbers |= {name: int(text) for name, text in parts.items() if text}
    ordinal = numbers.pop("ordinal", 1)
    if not 1 <= ordinal <= 365 + calendar.isleap(numbers["year"]):
        raise ValueError(ordinal)
    return datetime(**numbers) + timedelta(ordinal - 1)  # type: ignore[arg-type]
