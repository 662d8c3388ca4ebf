"""The field: float32 values over (time, y, x), NaN where missing.

Time ascends. A field with a place on Earth has evenly spaced, ascending `lon` along x and `lat`
along y. Longitude passes 180 where the field crosses the antimeridian. A resampled field has
a `footprint` coordinate over (y, x), true where its source grid reaches. One with gaps filled has
a `filled` coordinate over (time, y, x). A large one is lazy: see `lazy.frames_of`.
"""

from collections.abc import Hashable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.cf import describe_variable
from stereoview.data.deferring import defer_array_libraries
from stereoview.data.lazy import MOST_CELLS_IN_MEMORY, is_lazy
from stereoview.data.part import check_cells
from stereoview.data.variables import Variable
from stereoview.errors import DataError
from stereoview.reading import Selection

DIMS = ("time", "y", "x")
MOST_CELLS = 2_000_000_000

defer_array_libraries()


def make_field(
    values: Any,
    times: np.ndarray,
    lon: np.ndarray | None = None,
    lat: np.ndarray | None = None,
    name: Hashable = None,
    attrs: Mapping[Any, Any] | None = None,
) -> xr.DataArray:
    """Wrap arrays that already follow the conventions above."""
    field = xr.DataArray(xr.Variable(DIMS, values), {"time": times}, DIMS, name, attrs)
    if lon is None or lat is None:
        return field.assign_coords(y=np.arange(values.shape[1]), x=np.arange(values.shape[2]))
    field = field.assign_coords(
        lon=("x", lon, {"units": "degrees_east", "standard_name": "longitude"}),
        lat=("y", lat, {"units": "degrees_north", "standard_name": "latitude"}),
    )
    return field.set_xindex("lon").set_xindex("lat")


def on_grid_of(truth: xr.DataArray, values: Any, times: np.ndarray) -> xr.DataArray:
    """A field with the truth's grid, and other times."""
    grid = truth.drop_vars([name for name, c in truth.coords.items() if "time" in c.dims]).coords
    return xr.DataArray(xr.Variable(DIMS, values), grid, DIMS).assign_coords(time=times)


def is_placed(field: xr.DataArray) -> bool:
    return "lon" in field.coords


def cell_degrees(field: xr.DataArray) -> tuple[float, float]:
    """A placed field's cell width and height. One row or column borrows the other's size."""
    steps = [np.ptp(c.values) / max(c.size - 1, 1) for c in (field.lon, field.lat)]
    return float(steps[0] or steps[1] or 0.1), float(steps[1] or steps[0] or 0.1)


def edges_of(field: xr.DataArray) -> tuple[float, float, float, float]:
    """West, south, east and north edges of a placed field's outer cells."""
    (width, height), lon, lat = cell_degrees(field), field.lon.values, field.lat.values
    return lon[0] - width / 2, lat[0] - height / 2, lon[-1] + width / 2, lat[-1] + height / 2


def check_size(shape: tuple[int, ...], cure: str) -> None:
    """Refuse an array that is to be held whole in memory, and is too large for that."""
    check_cells(shape, MOST_CELLS, cure)


def _not_a_field(data: Any) -> DataError:
    shape = f" of shape {data.shape}" if hasattr(data, "shape") else ""
    found, cure = f"a {type(data).__name__}{shape}", "For a file or samples, call stereoview.load."
    if isinstance(data, str | PathLike):
        found, cure = "a file's name", f"Read it first, with stereoview.load({str(data)!r})."
    elif isinstance(data, xr.Dataset):
        cure = f"Choose one variable, as in dataset[{next(iter(data.data_vars), 'name')!r}]."
    return DataError(f"Expected a DataArray or an array over (time, y, x), not {found}. {cure}")


def as_field(data: Any) -> xr.DataArray:
    """Bring a bare (time, y, x) array, or any gridded DataArray, to the conventions above."""
    if not isinstance(data, xr.DataArray):
        if isinstance(data, str | xr.Dataset) or np.ndim(data) != 3:
            raise _not_a_field(data)
        return make_field(np.ascontiguousarray(_finite(data)), np.arange(len(data)))
    small = not is_lazy(data) or data.size <= MOST_CELLS_IN_MEMORY
    if is_field(data):
        return data.copy(False, np.ascontiguousarray(_finite(data.values))) if small else data

    from stereoview.data.stack import stacked  # which makes its fields with this module

    if data.dtype.kind not in "biuf" or data.ndim < 1:
        raise DataError(f"Expected numbers, not an array of {data.dtype} with shape {data.shape}.")
    coords = [_variable(name, coord.variable) for name, coord in data.coords.items()]
    part = describe_variable(_variable("", data.variable), coords, {}, Selection())
    return stacked([part], Selection(), lazy=not small).rename(data.name)


def laid_out_like(source: Any, array: Any) -> Any:
    """Give a bare array the coordinates of the DataArray whose frames or map it has the shape of.

    The two are then reordered alike, as where latitude descends.
    """
    if not isinstance(source, xr.DataArray) or not isinstance(array, np.ndarray):
        return array
    like = source.isel({source.dims[0]: 0}) if array.ndim == source.ndim - 1 else source
    if like.shape != array.shape:
        return array
    values = np.ma.filled(array.astype(np.float32, copy=False), np.nan)
    return xr.DataArray(values, like.drop_vars("lead", errors="ignore").coords, like.dims)


def _finite(data: Any) -> np.ndarray:
    data = np.asanyarray(data)
    if data.dtype.kind not in "biuf" or not data.size:
        raise DataError(f"Expected numbers, not an array of {data.dtype} with shape {data.shape}.")
    with np.errstate(over="ignore"):
        values = np.ma.filled(data.astype(np.float32, copy=False), np.nan)
    ends = np.array([np.fmin.reduce(values, None), np.fmax.reduce(values, None)])
    if np.isinf(ends).any():
        values = np.where(np.isinf(values), np.float32(np.nan), values)
    if data.itemsize > 4 and not np.nan_to_num(ends, posinf=0, neginf=0).any():
        _check_not_lost(np.ma.masked_invalid(data), values)
    return values


def _check_not_lost(data: np.ma.MaskedArray, values: np.ndarray) -> None:
    """One value past float32's range stands for a gap. Many are a measurement."""
    if (
        not np.nan_to_num(values).any()
        and len(sizes := np.unique(data[data != 0].compressed())) > 1
    ):
        raise DataError(
            f"The values, such as {sizes[-1]:.3g}, are too large or too small for float32, which "
            "holds sizes from 1e-38 to 3e38. Scale them into that range."
        )


def is_field(data: xr.DataArray) -> bool:
    if data.dims != DIMS or data.dtype != np.float32 or "time" not in data.coords or not data.size:
        return False
    times = data.time.values
    if times.dtype not in ("datetime64[s]", int) or not (times[1:] > times[:-1]).all():
        return False
    if not {"lon", "lat"} <= set(data.xindexes):
        indices = (data.coords.get(dim, [-1]) for dim in "yx")
        return set(data.coords).isdisjoint({"lon", "lat", "crs", "spatial_ref"}) and all(
            np.array_equal(along, np.arange(len(along))) for along in indices
        )
    steps = np.diff(data.lon.values), np.diff(data.lat.values)
    return all(not step.size or 0 < step.max() < 1.9 * step.min() for step in steps)


def _variable(name: Hashable, stored: xr.Variable) -> Variable:
    def read(index: Any, is_axis: bool) -> np.ndarray:
        values = np.atleast_1d(stored[index].values)
        if is_axis:
            return values.astype(float) if values.dtype.kind in "biuf" else values
        return _finite(values)

    dims = tuple(map(str, stored.dims))
    return Variable(str(name or ""), dims, stored.shape, stored.dtype.kind, stored.attrs, read)
