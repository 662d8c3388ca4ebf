"""The field: float32 values over (time, y, x), NaN where missing.

Time ascends. A field with a place on Earth has evenly spaced, ascending `lon` along x and `lat`
along y. Longitude passes 180 where the field crosses the antimeridian. A resampled field has
a `footprint` coordinate over (y, x), true where its source grid reaches.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.axes import real_dates, role_of, surface_index, wrapped
from stereoview.errors import DataError

DIMS = ("time", "y", "x")
MOST_CELLS = 2_000_000_000


def make_field(
    values: np.ndarray,
    times: np.ndarray,
    lon: np.ndarray | None = None,
    lat: np.ndarray | None = None,
    name: Hashable = None,
    attrs: Mapping[Any, Any] | None = None,
) -> xr.DataArray:
    """Wrap arrays that already follow the conventions above."""
    field = xr.DataArray(values, {"time": times}, DIMS, name, attrs)
    if lon is None or lat is None:
        return field.assign_coords(y=np.arange(values.shape[1]), x=np.arange(values.shape[2]))
    field = field.assign_coords(
        lon=("x", lon, {"units": "degrees_east", "standard_name": "longitude"}),
        lat=("y", lat, {"units": "degrees_north", "standard_name": "latitude"}),
    )
    return field.set_xindex("lon").set_xindex("lat")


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
    if np.prod(shape, dtype=float) > MOST_CELLS:
        size = " x ".join(map(str, shape))
        raise DataError(f"{size} cells is past the limit of {MOST_CELLS:,}. {cure}")


def as_field(data: Any) -> xr.DataArray:
    """Bring a bare (time, y, x) array, or any gridded DataArray, to the conventions above."""
    if not isinstance(data, xr.DataArray):
        if isinstance(data, str | xr.Dataset) or np.ndim(data) != 3:
            raise DataError(
                "Expected a DataArray or an array over (time, y, x), not a "
                f"{type(data).__name__} of shape {getattr(data, 'shape', ())}. "
                "For a file, call stereoview.load; from a Dataset, choose one variable."
            )
        return make_field(_finite(data), np.arange(len(data)))

    coords = _coordinates_by_role(data)
    mapping = next((c.attrs for c in data.coords.values() if "grid_mapping_name" in c.attrs), None)
    if mapping and "lon" not in coords and "x" in coords and "y" in coords:
        from stereoview.data.regrid import unprojected

        coords |= unprojected(coords["x"], coords["y"], mapping)
    y_dim, x_dim = _map_dims(data, coords)
    data = _one_frame_axis(data, coords, (y_dim, x_dim))
    times = _times(coords.get("time"), data.shape[0])
    order = _ascending(times)
    field = xr.DataArray(_finite(data.values)[order], dims=DIMS)
    if "footprint" in data.coords:
        field.coords["footprint"] = DIMS[1:], data.footprint.transpose(y_dim, x_dim).values > 0
    lon = lat = None
    if "lon" in coords and "lat" in coords:
        lon, lat = (
            coords[role].transpose(y_dim, x_dim, missing_dims="ignore").values.astype(float)
            for role in ("lon", "lat")
        )
        field, lon, lat = _on_regular_grid(field, lon, lat)
    else:
        field = field.isel(y=_ascending(data[y_dim].values), x=_ascending(data[x_dim].values))
    values = np.ascontiguousarray(field.values)
    field = make_field(values, times[order], lon, lat, data.name, data.attrs).assign_coords(
        field.coords
    )
    if "lead" in data.coords and data.lead.dims == data.dims[:1]:
        field = field.assign_coords(
            lead=("time", data.lead.values[order].astype(int), data.lead.attrs)
        )
    return without_repeats(field)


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


def without_repeats(field: xr.DataArray) -> xr.DataArray:
    """Drop frames that repeat the one before, as where two files overlap."""
    times = field.time.values
    repeats = np.flatnonzero(times[1:] == times[:-1]) + 1
    for frame in repeats:
        if not np.array_equal(field.values[frame], field.values[frame - 1], equal_nan=True):
            raise DataError(
                f"Two different frames have the time {times[frame]}. Give only one of them."
            )
    return field.isel(time=np.delete(np.arange(len(times)), repeats)) if repeats.size else field


def _finite(data: Any) -> np.ndarray:
    data = np.asanyarray(data)
    if data.dtype.kind not in "biuf" or not data.size:
        raise DataError(f"Expected numbers, not an array of {data.dtype} with shape {data.shape}.")
    values = np.ma.filled(data.astype(np.float32, copy=False), np.nan)
    if np.isinf([np.fmin.reduce(values, None), np.fmax.reduce(values, None)]).any():
        values = np.where(np.isinf(values), np.float32(np.nan), values)
    return np.ascontiguousarray(values)


def _coordinates_by_role(data: xr.DataArray) -> dict[str, xr.Variable]:
    found: dict[str, xr.Variable] = {}
    # A dimension's own coordinate outranks others, such as a forecast's reference time.
    for name in sorted(data.coords, key=lambda name: name not in data.dims):
        coord = data.coords[name].variable
        role = "time" if coord.dtype.kind == "M" else role_of(name, coord.attrs)
        if role and (coord.ndim or role == "time") and (coord.ndim < 2 or role in ("lon", "lat")):
            found.setdefault(role, coord)
    return found


def _map_dims(data: xr.DataArray, coords: dict[str, xr.Variable]) -> tuple[Hashable, Hashable]:
    candidates = [
        tuple(dict.fromkeys(coords[y].dims + coords[x].dims))
        for y, x in (("lat", "lon"), ("y", "x"))
        if y in coords and x in coords
    ]
    dims = (*candidates, ("y", "x") if {"y", "x"} <= set(data.dims) else data.dims[-2:])[0]
    if len(dims) != 2:
        raise DataError(
            f"{data.name or 'The array'} is not a map: its dimensions are {data.dims}. "
            "Choose a variable that varies with both longitude and latitude."
        )
    return dims[0], dims[1]


def _one_frame_axis(
    data: xr.DataArray, coords: dict[str, xr.Variable], map_dims: tuple[Hashable, ...]
) -> xr.DataArray:
    """Order the dimensions as (time, y, x), taking the surface of a vertical one."""
    time_dims = coords["time"].dims if "time" in coords else ()
    others = [dim for dim in data.dims if dim not in (*map_dims, *time_dims)]
    if data.ndim == 3 and "time" not in coords and not any(dim in data.coords for dim in others):
        time_dims, others = tuple(others), []
    for dim in others:
        if data.sizes[dim] == 1 or role_of(dim, data[dim].attrs) == "level":
            data = data.isel({dim: surface_index(data[dim].values, data[dim].attrs)})
        elif data.ndim == 3 and not time_dims:
            time_dims = (dim,)
        else:
            raise DataError(
                f"{data.name or 'The array'} also varies along {dim!r}, which is neither time nor "
                f"depth. Choose one {dim} first, with xarray's isel."
            )
    data = data.transpose(*time_dims, *map_dims)
    return data if time_dims else data.expand_dims("frame")


def _times(coord: xr.Variable | None, count: int) -> np.ndarray:
    if coord is None or coord.size != count:
        return np.arange(count)
    times = np.atleast_1d(coord.values)
    if hasattr(times[0], "calendar"):
        times = real_dates(times)
    if times.dtype.kind not in "Miuf":
        return np.arange(count)
    if np.isnan(times).any():
        raise DataError("Some frames have no time. Remove them, or give each a time.")
    # Times stored as float days miss the second by a hair.
    half = np.timedelta64(500, "ms")
    return (times + half).astype("datetime64[s]") if times.dtype.kind == "M" else times


def _ascending(positions: np.ndarray) -> slice | np.ndarray:
    """An index that sorts; a slice where possible, so that nothing is copied."""
    if (positions[1:] >= positions[:-1]).all():
        return slice(None)
    return np.argsort(positions, kind="stable")


def _on_regular_grid(
    field: xr.DataArray, lon: np.ndarray, lat: np.ndarray
) -> tuple[xr.DataArray, np.ndarray, np.ndarray]:
    if np.nanmax(np.abs(lat)) > 90.001 or np.nanmax(np.abs(lon)) > 720:
        raise DataError(
            f"Latitude runs from {np.nanmin(lat):g} to {np.nanmax(lat):g} and longitude from "
            f"{np.nanmin(lon):g} to {np.nanmax(lon):g}, which are not degrees. Mend them."
        )
    if lon.ndim == 2 and (lon == lon[:1]).all() and (lat == lat[:, :1]).all():
        lon, lat = lon[0], lat[:, 0]
    if lon.ndim == 2:
        from stereoview.data.regrid import cover  # scipy.spatial is slow to import

        sources, lon, lat = cover(lon, lat)
        values = field.values.reshape(len(field), -1).take(sources, axis=1)
        values[:, sources < 0] = np.nan
        field = xr.DataArray(values, {"footprint": (DIMS[1:], sources >= 0)}, DIMS)
    lon = np.unwrap(lon, period=360)
    if np.ptp(lon) + 1.5 * np.abs(np.diff(lon)).max(initial=0) > 360:
        lon = wrapped(lon, 0)
    field, lon = _evenly(field, "x", lon)
    field, lat = _evenly(field, "y", lat)
    return field, lon + (wrapped(lon[0], 0) - lon[0]), lat


def _evenly(
    field: xr.DataArray, dim: str, positions: np.ndarray
) -> tuple[xr.DataArray, np.ndarray]:
    """The field at even, ascending positions along a dimension. A hole in it stays missing."""
    ordered, order = np.unique(positions, return_index=True)
    gaps = np.diff(ordered)
    even = np.linspace(ordered[0], ordered[-1], len(ordered))
    if np.abs(ordered - even).max() <= 0.1 * gaps.min(initial=np.inf):
        return field.isel(
            {dim: _ascending(positions) if len(order) == len(positions) else order}
        ), ordered
    count = min(round(np.ptp(ordered) / gaps.min()) + 1, 8 * len(ordered))
    even = np.linspace(ordered[0], ordered[-1], count)
    nearest = np.searchsorted(ordered[:-1] + gaps / 2, even)
    spacing = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    covered = np.abs(even - ordered[nearest]) <= 0.9 * spacing[nearest]
    return field.isel({dim: order[nearest]}).where(xr.DataArray(covered, dims=dim)), even
