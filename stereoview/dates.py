"""Dates as users type them in settings, and as pictures show them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from stereoview.errors import SettingError

DAY, MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_ISO = re.compile(r"\d{4}(-\d\d?(-\d\d?([T ]\d\d?(:\d\d(:\d\d(\.\d+)?)?)?)?)?)?Z?")
_SPANS = (("year", 365.25 * 86400), ("month", 30.44 * 86400), ("week", 7 * 86400))
_EXACT_SPANS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def is_dated(times: np.ndarray) -> bool:
    return times.dtype.kind == "M"


def span_of(days: float) -> np.timedelta64:
    """To the nearest second."""
    return np.timedelta64(round(days * 86400), "s")


def period(value: Any) -> tuple[np.datetime64, np.datetime64]:
    """The first and last second that a date names: a day covers all its hours.

    Examples
    --------
    >>> [str(end) for end in period("2020-02")]
    ['2020-02-01T00:00:00', '2020-02-29T23:59:59']
    """
    if getattr(value, "tzinfo", None):
        value = pd.Timestamp(value).tz_convert(None)
    text = str(value).strip().replace("/", "-").upper()
    try:
        if not _ISO.fullmatch(text):
            raise ValueError(text)
        span = pd.Period(text.rstrip("Z").partition(".")[0])
    except ValueError:
        raise SettingError(
            f"{str(value)!r} is not a date. Put the year first, as in 2018, 2018-09, 2018-09-14 "
            "or 2018-09-14T07:00."
        ) from None
    first, last = (np.datetime64(span.asfreq("s", end).ordinal, "s") for end in ("start", "end"))
    return first, last


def typical_step(times: np.ndarray) -> Any:
    """The median gap between frames; for a single frame, one day or one index."""
    if len(times) > 1:
        return np.median(np.diff(times))
    return DAY if is_dated(times) else 1


def extended(times: np.ndarray, count: int) -> np.ndarray:
    """`times` and `count` more, at their latest pace. Months keep to the calendar.

    Examples
    --------
    >>> str(extended(np.array(["2020-12-15", "2021-01-15"], "datetime64[s]"), 2)[-1])
    '2021-03-15T00:00:00'
    """
    step, ahead = typical_step(times[-25:]), np.arange(1, count + 1)
    later = times[-1] + ahead * step
    if is_dated(times) and (np.diff(times[-25:]) % (7 * DAY)).astype(int).any():
        months = round(step / DAY / 30.44)
        if months and abs(step / DAY - 30.44 * months) <= 2.5:
            month = times[-1].astype("datetime64[M]")
            firsts = month + MONTH * months * ahead
            later = firsts + (times[-1] - month)
            later = np.where(later < firsts + MONTH, later, (firsts + MONTH) - DAY)
    whole = not is_dated(times) and step == int(step)
    return np.concatenate([times, later.astype(times.dtype) if whole or is_dated(times) else later])


def frame_at(times: np.ndarray, when: int | str) -> int:
    """The frame that an index or a date names: the first within the date, or else the nearest."""
    if isinstance(when, int) and -len(times) <= when < len(times):
        return when % len(times)
    if not is_dated(times) or (isinstance(when, int) and not 1000 <= when <= 9999):
        raise SettingError(f"There is no frame {when}: give an index from 0 to {len(times) - 1}.")
    first, last = period(when)
    within = np.flatnonzero((times >= first) & (times <= last))
    gaps = np.minimum(np.abs(times - first), np.abs(times - last))
    outside = last < times[0] or first > times[-1]
    if outside and gaps.min() > typical_step(times):
        raise SettingError(f"There is no frame at {when}: the data runs from {span_text(times)}.")
    return int(within[0] if within.size else gaps.argmin())


def iso(time: Any) -> str:
    """ISO 8601, without a clock time at midnight."""
    if not isinstance(time, np.datetime64):
        return str(time)
    return str(time.astype("datetime64[s]")).removesuffix("T00:00:00")


def span_text(times: np.ndarray) -> str:
    return f"{iso(times[0])} to {iso(times[-1])}"


def frame_text(times: np.ndarray, frame: int) -> str:
    """A frame's date, as finely as the gaps between frames call for."""
    if not is_dated(times):
        return f"Frame {times[frame]:g}"
    stamp = pd.Timestamp(times[frame])
    shortest = np.diff(times).min() if len(times) > 1 else DAY
    if shortest >= 28 * DAY and (np.diff(times) % (7 * DAY)).astype(int).any():
        return f"{stamp:%B %Y}"
    clock = "%H:%M:%S" if shortest < np.timedelta64(1, "m") else "%H:%M"
    return f"{stamp.day} {stamp:%B %Y}" + (f", {stamp:{clock}} UTC" if shortest < DAY else "")


def duration_text(span: Any) -> str:
    """A length of time in the largest unit that fits it; a plain number counts frames.

    Examples
    --------
    >>> duration_text(np.timedelta64(171_899, "s"))
    'about 48 hours'
    >>> [duration_text(np.timedelta64(n, "h")) for n in (1, 36, 24 * 14, 24 * 59)], duration_text(2)
    (['1 hour', '36 hours', '2 weeks', '2 months'], '2 frames')
    """
    if not isinstance(span, np.timedelta64):
        return counted(span, "frame")
    seconds = span / np.timedelta64(1, "s")
    if seconds == 28 * 86400:  # as likely as a February
        return "4 weeks"
    for unit, length in (*_SPANS, *_EXACT_SPANS):
        count = round(seconds / length)
        slack = 2.5 * 86400 if unit in ("year", "month") else length / 1000
        if count and abs(seconds - count * length) <= slack:
            return counted(count, unit)
        if count >= 10 and unit in dict(_EXACT_SPANS):  # a smaller unit would run to thousands
            return f"about {counted(count, unit)}"
    return counted(seconds, "second")


def counted(count: float, unit: str) -> str:
    return f"{count:.10g} {unit}" + ("" if count == 1 else "s")
