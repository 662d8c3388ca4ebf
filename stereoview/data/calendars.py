"""A file's time axis as dates."""

import re
from collections.abc import Mapping
from typing import Any

import cftime
import numpy as np
import pandas as pd

from stereoview.dates import MONTH
from stereoview.errors import DataError

_UNREAL = ("360_day", "all_leap", "366_day", "julian")  # these hold days that never were
_HALF_SECOND = np.timedelta64(500, "ms")


def dates_of(stored: np.ndarray, attrs: Mapping[str, Any]) -> np.ndarray | None:
    """Real dates, a model calendar's own, or plain numbers; None for text that holds no dates."""
    units = str(attrs.get("units", "")).strip()
    if stored.dtype.kind in "SUO":
        return _from_objects(stored)
    if np.isnan(stored).any():
        raise DataError("Some frames have no time. Remove them, or give each a time.")
    if stored.dtype.kind == "M":
        return _to_seconds(stored)
    if stored.dtype.kind == "m":
        return stored / np.timedelta64(1, "s")
    if re.search(r"(?i)%Y%m%d|yyyymmdd", units):
        days = pd.to_datetime(stored.astype(int).astype(str), format="%Y%m%d", errors="coerce")
        return dates_of((days + pd.to_timedelta(stored % 1, "D")).to_numpy(), {})
    step, since, origin = units.lower().partition(" since ")
    if not since:
        return stored
    origin = re.sub(r"^0+-", "0001-", origin.strip())  # a climatology's year 0 is in no calendar
    if step.startswith("nano"):
        step, stored = "microseconds", stored / 1000
    calendar = str(attrs.get("calendar") or "standard").lower()
    calendar = {"360": "360_day", "no_leap": "noleap"}.get(calendar, calendar)
    try:
        if step.startswith(("month", "year")):
            return _months_since(stored * (12 if step.startswith("year") else 1), origin)
        dates = cftime.num2date(stored, f"{step} since {origin.upper()}", calendar)
    except (ValueError, OverflowError, TypeError) as error:
        raise DataError(f"The time units {units!r} cannot be read: {error}.") from error
    return dates if calendar in _UNREAL else real_dates(dates)


def _from_objects(stored: np.ndarray) -> np.ndarray | None:
    if hasattr(stored.flat[0], "calendar"):
        return stored
    if stored.ndim == 2:  # a row of characters for each frame
        stored = np.ascontiguousarray(stored).view(f"S{stored.shape[1]}").ravel()
    text = np.strings.replace(stored.astype(str), "_", "T")
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return None if dates.isna().any() else _to_seconds(dates.tz_localize(None).to_numpy())


def _months_since(months: np.ndarray, origin: str) -> np.ndarray:
    """Whole months step through the calendar, and a fraction is of the month it falls in."""
    year, month, day = [*map(int, re.findall(r"\d+", origin)), 1, 1][:3]
    whole = np.floor(months + 1e-6)
    start = np.datetime64(f"{year:04}-{month:02}") + whole.astype("m8[M]")
    first, following = start.astype("M8[s]"), (start + MONTH).astype("M8[s]")
    length, day_length = following - first, np.timedelta64(86400, "s")
    into = np.minimum((day - 1) * day_length, length - day_length)
    return first + into + length * np.maximum(months - whole, 0)


def real_dates(dates: np.ndarray) -> np.ndarray:
    """Turn cftime dates of any calendar into datetime64.

    Dates keep their names where they all exist. Otherwise each month's days are spread evenly over
    the real month, so that they stay distinct and in their month.
    """
    try:
        return _to_seconds(np.array([date.isoformat() for date in dates], "datetime64[us]"))
    except ValueError:
        months = np.array([12 * (date.year - 1970) + date.month - 1 for date in dates], "M8[M]")
        shares = [
            (date.day - 1 + (date.hour + date.minute / 60 + date.second / 3600) / 24)
            / date.daysinmonth
            for date in dates
        ]
        first, following = months.astype("M8[s]"), (months + MONTH).astype("M8[s]")
        return first + (following - first) * np.array(shares)


def _to_seconds(times: np.ndarray) -> np.ndarray:
    # Times stored as float days miss the second by a hair.
    return (times + _HALF_SECOND).astype("datetime64[s]")
