"""The stretch of time that each of a field's frames stands for, and means over frames."""

import re

import numpy as np
import xarray as xr

from stereoview.data.lazy import Frames, blocks
from stereoview.dates import DAY, is_dated, typical_step

SECOND = np.timedelta64(1, "s")


def is_total(field: xr.DataArray) -> bool:
    """Whether it holds amounts over each step, such as an hour's rain."""
    told = f"{field.attrs.get('cell_methods')} {field.attrs.get('standard_name')}"
    return bool(re.search(r"time: ?sum|precipitation_amount|rainfall_amount", told))


def spans_of(field: xr.DataArray) -> tuple[np.ndarray, np.ndarray] | None:
    """Each frame's first second and the second after its last; None if frames are moments."""
    times, attrs = field.time.values, field.attrs
    if not is_dated(times):
        return None
    if window := attrs.get("gridding_window"):
        return times - round(window * 86400) * SECOND + SECOND, times + SECOND
    step, stamped = typical_step(times), attrs.get("stamped", "end" if is_total(field) else "")
    # Monthly and yearly means are stamped at the start, middle or end, as each producer likes.
    for unit, shortest, longest in (("M", 28, 31), ("Y", 360, 366)):
        starts = (times - SECOND * (attrs.get("stamped") == "end")).astype(f"datetime64[{unit}]")
        is_weekly = len(times) > 2 and (np.diff(times) == 28 * DAY).all()
        if (
            shortest <= step / DAY <= longest
            and np.diff(starts).astype(int).all()
            and not is_weekly
        ):
            return starts.astype(times.dtype), (starts + 1).astype(times.dtype)
    if not stamped and not re.search(r"time: ?mean", str(attrs.get("cell_methods"))):
        return None
    if step == DAY and "stamped" not in attrs:
        starts = times.astype("datetime64[D]").astype(times.dtype)
    else:
        starts = times - {"start": 0 * step, "end": step - SECOND}.get(stamped, step / 2)
    return starts, starts + step


def totals_over(frames: np.ndarray | Frames, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of each cell's observed values in some frames."""
    total, count = np.zeros(frames.shape[1:]), np.zeros(frames.shape[1:], np.int32)
    for run in filter(len, blocks(len(indices), total.size)):
        for frame in frames[indices[run]]:
            seen = ~np.isnan(frame)
            np.add(total, frame, out=total, where=seen)
            count += seen
    return total, count


def mean_of(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return np.divide(total, count, np.full(total.shape, np.nan, np.float32), where=count > 0)
