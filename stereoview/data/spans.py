"""The stretch of time that each of a field's frames stands for, and means over frames."""

import re

import numpy as np
import xarray as xr

from stereoview.data.lazy import Frames, blocks
from stereoview.data.quantity import words_of
from stereoview.dates import DAY, is_dated, span_of, typical_step

SECOND = np.timedelta64(1, "s")


def is_total(field: xr.DataArray) -> bool:
    """Whether it holds amounts over each step, such as an hour's rain."""
    if re.search(
        r"time: ?sum|^accum",
        f"{field.attrs.get('GRIB_stepType')} {field.attrs.get('cell_methods')}",
    ):
        return True
    is_depth = re.fullmatch(r"[cm]?m|in(ch(es)?)?|kg[ /]m[-^*]*2", str(field.attrs.get("units")))
    is_mean = re.search(r"time: ?mean", str(field.attrs.get("cell_methods")))
    return bool(is_depth and re.search(r"precip(?!itable)|rain", words_of(field)) and not is_mean)


def span_days(field: xr.DataArray) -> float:
    """How long a frame stands for: as its file states, or else the step between frames."""
    return field.attrs.get("period_days") or typical_step(field.time.values) / DAY


def spans_of(field: xr.DataArray) -> tuple[np.ndarray, np.ndarray] | None:
    """Each frame's first second and the second after its last; None if frames are moments."""
    times, attrs = field.time.values, field.attrs
    if not is_dated(times):
        return None
    if window := attrs.get("gridding_window"):
        return times - span_of(window) + SECOND, times + SECOND
    days, stamped = span_days(field), attrs.get("stamped", "end" if is_total(field) else "")
    is_stated = bool(stamped or re.search(r"time: ?mean", str(attrs.get("cell_methods"))))
    # Monthly and yearly means are stamped at the start, middle or end, as each producer likes.
    is_weekly = len(times) > 2 and (np.diff(times) == 28 * DAY).all()
    for unit, holds in (
        ("M", 27.5 < days < 31.5 and not is_weekly),
        ("Y", 359 < days < 367 and is_stated),
    ):
        starts = times.astype(f"datetime64[{unit}]")
        if holds and np.diff(starts).astype(int).all():
            ends = starts + np.timedelta64(1, unit)  # type: ignore[call-overload]
            return starts.astype(times.dtype), ends.astype(times.dtype)
    if not is_stated:
        return None
    length = span_of(days)
    if days == 1 and "stamped" not in attrs:
        starts = times.astype("datetime64[D]").astype(times.dtype)
    else:
        starts = times - {"start": 0 * length, "end": length - SECOND}.get(stamped, length // 2)
    return starts, starts + length


def middles_of(field: xr.DataArray) -> np.ndarray:
    """The moment that best stands for each frame. Gridded samples are as of their own time."""
    spans = None if "gridding_window" in field.attrs else spans_of(field)
    return field.time.values if spans is None else spans[0] + (spans[1] - spans[0]) // 2


def totals_over(frames: np.ndarray | Frames, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of each cell's observed values in some frames."""
    total, count = np.zeros(frames.shape[1:]), np.zeros(frames.shape[1:], np.int32)
    for run in filter(len, blocks(len(indices), total.size)):
        for frame in frames[indices[run]]:
            total += np.fmax(frame, 0) + np.fmin(frame, 0)  # 0 for NaN, and faster than a mask
            count += frame == frame
    return total, count


def mean_of(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return np.divide(total, count, np.full(total.shape, np.nan, np.float32), where=count > 0)
