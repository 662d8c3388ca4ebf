"""One side's values, frame by frame for the map and all together for the cube."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import xarray as xr

from stereoview.data.coarsening import Coarsening
from stereoview.data.lazy import frames_of, is_lazy
from stereoview.data.quantity import Quantity, is_probability
from stereoview.errors import SettingError
from stereoview.scene.scale import Scale
from stereoview.workers import Progress

Side = Literal["truth", "sim"]

_LEAST_SUPPORT = 0.25  # below this, a prediction is dotted more and more
FADED_DOUBT = 0.8  # and beyond this much doubt, its grey map fades


@dataclass(frozen=True, eq=False)
class Values:
    identity: object  # changes when the values do
    frame: Callable[[int], np.ndarray]
    frames: Callable[[Progress], np.ndarray]  # as the cube draws them
    lead: np.ndarray | None = None
    # From 0 to 1 in each cell of a frame: filled in, or predicted far from any sample.
    doubt: Callable[[int], np.ndarray] | None = None
    land: Callable[[int], np.ndarray] | None = None  # the cells that a simulation cannot enter


@dataclass(frozen=True, eq=False)
class Source:
    """Values, and how the settings cut and colour them."""

    values: Values
    threshold: np.float32
    scale: Scale


def is_prediction(field: xr.DataArray) -> bool:
    return is_probability(field) and "support" in field.coords


def is_share(field: xr.DataArray) -> bool:
    """Whether it holds the share of the nearby samples that reach a level."""
    return field.attrs.get("gridding_reduce") == "share"


def stored_values(
    quantity: Quantity, count: int, coarsening: Coarsening | None, scheduler: str | None
) -> Values:
    """A field's values over `count` frames. Those beyond its end are missing."""
    field, own = quantity.field, quantity.frames
    blank = np.broadcast_to(np.float32("nan"), field.shape[1:])

    def read(frames: np.ndarray) -> np.ndarray:
        known = own[frames[0] : frames[-1] + 1]
        beyond = np.broadcast_to(blank, (len(frames) - len(known), *blank.shape))
        return np.concatenate([known, beyond]) if len(beyond) else known

    def frames(progress: Progress) -> np.ndarray:
        if coarsening:
            return coarsening.peaks(
                read, blank.shape, scheduler if is_lazy(field) else None, progress
            )
        return own if isinstance(own, np.ndarray) and len(own) == count else read(np.arange(count))

    marks = next((frames_of(field[n]) for n in ("filled", "support") if n in field.coords), None)

    def doubt(index: int) -> np.ndarray:
        assert marks is not None
        mark = marks[index] if index < len(own) else np.zeros(blank.shape, bool)
        if mark.dtype == bool:
            return mark
        if is_prediction(field):  # land has no support, which must not tint the water beside it
            from scipy.ndimage import maximum_filter

            mark = np.where(np.isnan(own[index]), maximum_filter(np.nan_to_num(mark), 3), mark)
        return np.nan_to_num(1 - mark / _LEAST_SUPPORT).clip(0, 1)

    return Values(
        (quantity, count),
        lambda index: own[index] if index < len(own) else blank,
        frames,
        field.lead.values if "lead" in field.coords else None,
        None if marks is None else doubt,
    )


def scale_of(quantity: Quantity, kind: str) -> Scale:
    """A scale over all but the rarest values, so that a few peaks do not darken the rest."""
    least, values = quantity.extremes[0], quantity.above_floor
    if kind == "log" and least < 0:
        raise SettingError(
            f"scale cannot be 'log': the data goes down to {least:g}. Choose linear."
        )
    if not values.size:
        floor = 0 if np.isnan(least) else least
        return Scale(floor, floor + max(abs(floor), 1))
    low, high = np.quantile(values, (0.005, 0.999)).tolist()
    if "is_anomaly" in quantity.field.attrs and kind != "log":
        reach = float(np.quantile(np.abs(values), 0.98)) or 1
        return Scale(-reach, reach)
    if kind == "linear" or (kind == "auto" and not quantity.is_logarithmic):
        return Scale(least if least == 0 or low == high else low, high)
    if quantity.classes:
        return Scale(0, 1e7, True, knee=100)
    if least == 0 or low == high:
        return Scale(0, high, True, knee=max(float(np.quantile(values, 0.1)), high / 1e5))
    return Scale(low, high, True)
