"""The event in a frame, and what stands in for the cells that were not observed."""

from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.quantity import Quantity, is_probability
from stereoview.dates import DAY, is_dated, typical_step
from stereoview.options import Option

MEMORY = 3  # frames for which a clouded cell keeps its last observed value
_LEVEL = Option("level", (), float, None, "", None)


def event_of(frame: np.ndarray, level: float) -> np.ndarray:
    """1 at or above `level`, 0 below it, and NaN where missing."""
    return np.where(np.isnan(frame), frame, frame >= np.float32(level))


def last_seen(frames: Any, index: int) -> np.ndarray:
    """A frame whose gaps hold their latest values from the few frames before it."""
    values = frames[index]
    for earlier in reversed(range(max(index - MEMORY, 0), index)):
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, frames[earlier], values)
    return values


def nearest_known(values: np.ndarray) -> np.ndarray:
    """A map whose gaps hold the nearest value. One that is all gaps stays so."""
    gaps = np.isnan(values)
    if gaps.all() or not gaps.any():
        return values
    from scipy.ndimage import distance_transform_edt

    return values[tuple(distance_transform_edt(gaps, return_distances=False, return_indices=True))]


def persisted(frames: Any, index: int, level: float) -> np.ndarray:
    """The forecast that nothing changes after a frame."""
    return event_of(nearest_known(last_seen(frames, index)), level)


def threshold_of(field: xr.DataArray, level: Any, probability: float = 0.5) -> float:
    """Where a truth is cut: at `level`, which by default comes from the data.

    A probability field is cut at `probability`, unless `level` is other than its own.
    """
    if level is not None:
        level = _LEVEL.convert(level)
    if is_probability(field) and level in (None, field.attrs["event_level"]):
        return probability
    return Quantity(field).default_level if level is None else float(level)


def first_fair_lead(truth: xr.DataArray) -> int:
    """The shortest lead at which a frame of gridded samples shares none with its start."""
    times, window = truth.time.values, float(truth.attrs.get("gridding_window", 0))
    if not is_dated(times):
        return 1
    return max(int(np.ceil(window / (typical_step(times) / DAY) - 0.001)), 1)
