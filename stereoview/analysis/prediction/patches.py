"""A grid's or a station's values around places, from frames that ended before their cutoffs."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from stereoview.analysis.prediction.history import Places, days_of
from stereoview.data.axes import wrapped
from stereoview.data.field import as_field, cell_degrees, is_field, is_placed
from stereoview.data.lazy import frames_of, observed
from stereoview.dates import is_dated
from stereoview.errors import DataError

_LEAST_SPAN_DAYS = 7  # long enough to see through most cloud
_AROUND = np.array([-1, 0, 1])


def patch_mean(data: xr.DataArray, name: str) -> Callable[[Places], np.ndarray]:
    field = _dated(data, name)
    return lambda places: _moments(field, places)[0]


def patch_spread(data: xr.DataArray, name: str) -> Callable[[Places], np.ndarray]:
    """The standard deviation, which is high at the edge of a bloom."""
    field = _dated(data, name)
    return lambda places: _moments(field, places)[1]


def placed_field(data: xr.DataArray, what: str) -> xr.DataArray:
    """A field with dates and a place on Earth. One that is so already is not read."""
    field = data if isinstance(data, xr.DataArray) and is_field(data) else as_field(data)
    if not is_placed(field) or not is_dated(field.time.values):
        raise DataError(f"{what} needs dates, longitudes and latitudes. Give a grid that has them.")
    return field


def _dated(data: xr.DataArray, name: str) -> xr.DataArray:
    if data.dims == ("time",) and is_dated(data.time.values):
        station = data.reset_coords(drop=True).sortby("time")
        return station.expand_dims(["y", "x"], [1, 2])
    return observed(placed_field(data, f"The evidence {name!r}"))


def _useful_days(stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When each frame becomes known, and when it is too old.

    A composite may be stamped with its first day, so a frame counts only one step later. The
    step is the least so far: later frames must not change it.
    """
    steps = np.minimum.accumulate(np.diff(stamps))
    steps = np.r_[steps[:1] if len(steps) else np.inf, steps]
    steps[(steps >= 28) & (steps < 31)] = 31
    return stamps + steps, stamps + steps + np.maximum(1.25 * steps, _LEAST_SPAN_DAYS)


def _cells_around(field: xr.DataArray, places: Places) -> tuple[np.ndarray, np.ndarray]:
    """The 3 x 3 cells around each site as flat indices, and which of them are on the grid."""
    if not is_placed(field):
        return np.zeros((len(places.lon), 1), int), np.ones((len(places.lon), 1), bool)
    (width, height), lon, lat = cell_degrees(field), field.lon.values, field.lat.values
    x = np.rint((wrapped(places.lon, lon.mean()) - lon[0]) / width).astype(int)
    y = np.rint((places.lat - lat[0]) / height).astype(int)
    x, y = x[:, None] + np.tile(_AROUND, 3), y[:, None] + np.repeat(_AROUND, 3)
    inside = (x >= 0) & (x < len(lon)) & (y >= 0) & (y < len(lat))
    return np.where(inside, y * len(lon) + x, 0), inside


def _moments(field: xr.DataArray, places: Places) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of the valid cells in the frames that are of use."""
    cells, inside = _cells_around(field, places)
    starts, stops = np.searchsorted(
        days_of(places.cutoff), _useful_days(days_of(field.time.values))
    )
    frames, sums = frames_of(field), np.zeros((3, len(places.site)))
    for frame in np.flatnonzero(starts < stops):
        rows = slice(starts[frame], stops[frame])
        sites = places.site[rows]
        patches = frames[frame].ravel()[cells[sites]].astype(float)
        valid = inside[sites] & np.isfinite(patches)
        patches[~valid] = 0
        sums[:, rows] += valid.sum(axis=1), patches.sum(axis=1), (patches**2).sum(axis=1)
    with np.errstate(invalid="ignore"):
        mean, square = sums[1:] / sums[0]
    return mean, np.sqrt((square - mean**2).clip(0))
