"""Find where a variable's cells lie, from the coordinates and projections beside it."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from stereoview.data.axes import role_of
from stereoview.data.part import Grid, Places, Window, curved_grid, plain_grid
from stereoview.data.variables import Slab, Variable
from stereoview.errors import DataError

_CRS_ATTRS = "crs_wkt spatial_ref proj4text proj4 proj4_params proj_crs_code crs epsg_code epsg"


def grid_of(
    variable: Variable, beside: list[Variable], frame_dim: str | None, attrs: dict[str, Any]
) -> tuple[tuple[str | None, str | None], Grid]:
    """The dimensions of the rows and the columns, and where their cells lie."""

    def coordinate(role: str) -> Variable | None:
        found = [v for v in beside if v.role == role and v.kind in "iuf"]
        fitting = [v for v in found if v.fits(variable)]
        # A model may also give nominal degrees along each axis, which hold only near the equator.
        surest = [v for v in fitting if len(v.dims) > 1]
        surest += [v for v in fitting if v.dims == (v.short_name,)]
        # NASA's swaths name one dimension of their coordinates otherwise.
        last_two = variable.shape[-2:]
        twins = [replace(v, dims=variable.dims[-2:]) for v in found if v.shape == last_two]
        # A radar gives its own place beside its cells'.
        return next(iter(surest + twins + sorted(fitting, key=lambda v: not v.dims)), None)

    lon, lat, x, y = map(coordinate, ("lon", "lat", "x", "y"))
    spatial = [dim for dim in variable.dims if dim != frame_dim]
    crs = _crs(variable, beside, attrs)
    if not (lon and lat and lon.dims) and x and y and _are_degrees(x, y, crs):
        lon, lat = x, y
    if staggered := _staggered(variable, beside):
        return staggered
    if lon and lat:
        dims = [dim for dim in dict.fromkeys(lat.dims + lon.dims) if dim != frame_dim]
        if len(dims) == 2 and len(lon.dims) == len(lat.dims) == 1:
            shape = lat.shape[0], lon.shape[0]
            return (dims[0], dims[1]), Grid("regular", shape, lon.axis(), lat.axis())
        if len(dims) == 2:
            shape = variable.sizes[dims[0]], variable.sizes[dims[1]]
            readers = [Slab(v, (None, *dims), {}, True) for v in (lon, lat)]
            return (dims[0], dims[1]), curved_grid(shape, _Places(*readers))
        if np.prod([*lon.shape, *lat.shape]) == 1 and (dims or len(spatial) < 2):
            return (None, None), Grid("regular", (1, 1), lon.axis().ravel(), lat.axis().ravel())
        if dims:
            raise DataError(
                f"{variable.short_name} lies on scattered points or a mesh, not on rows and "
                "columns. Save it as a table with date, lon, lat and value columns."
            )
    if x and y and len(x.dims) == len(y.dims) == 1 and x.dims != y.dims:
        dims, shape = [*y.dims, *x.dims], (y.shape[0], x.shape[0])
        across, up = (axis.axis() * _metres(axis, crs) for axis in (x, y))
        return (dims[0], dims[1]), Grid("projected" if crs else "plain", shape, across, up, crs)
    if not spatial:
        return (None, None), plain_grid((1, 1))
    if len(spatial) < 2:
        raise DataError(
            f"{variable.short_name or 'The array'} is not a map: its dimensions are "
            f"{variable.dims}. Choose a variable that varies with both longitude and latitude."
        )
    roles = {role_of(dim, {}): dim for dim in spatial}
    dims = [roles.get(a, roles.get(b, "")) for a, b in (("y", "lat"), ("x", "lon"))]
    dims = dims if all(dims) else spatial[-2:]
    return (dims[0], dims[1]), plain_grid((variable.sizes[dims[0]], variable.sizes[dims[1]]))


def _staggered(variable: Variable, beside: list[Variable]) -> tuple[tuple[str, str], Grid] | None:
    """ROMS keeps u and v half a cell along from its rho points, and often omits where that is."""
    rho = {v.short_name: v for v in beside if v.short_name in ("lon_rho", "lat_rho")}
    shifts = {"xi_u": (0, 1), "eta_v": (1, 0), "xi_psi": (1, 1)}
    shift = next((shifts[dim] for dim in variable.dims[-2:] if dim in shifts), None)
    if len(rho) < 2 or not shift:
        return None
    (rows, columns), (*_, height, width) = variable.dims[-2:], variable.shape
    lon, lat = (
        Slab(rho[name], (None, *rho[name].dims), {}, True) for name in ("lon_rho", "lat_rho")
    )
    places = partial(_halfway, _Places(lon, lat), shift, (height, width))
    return (rows, columns), curved_grid((height, width), places)


def _halfway(places: Places, shift: tuple[int, int], shape: tuple[int, int]) -> Any:
    def moved(degrees: np.ndarray) -> np.ndarray:
        for axis in np.flatnonzero(shift).tolist():
            degrees = (
                degrees + np.gradient(np.unwrap(degrees, period=360, axis=axis), axis=axis) / 2
            )
        return degrees[: shape[0], : shape[1]]

    return tuple(map(moved, places()))


@dataclass(frozen=True, eq=False)
class _Places:
    lon: Window
    lat: Window

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        lon, lat = (read(*[slice(None)] * 3)[0] for read in (self.lon, self.lat))
        lost = ~((np.abs(lat) <= 90.001) & (np.abs(lon) <= 1440))
        # NEMO leaves 0 or -1 in the blocks of land that it did not compute.
        for code in (0, -1):
            coded = (lon == code) & (lat == code)
            lost |= coded if np.count_nonzero(coded) > 1 else False
        return np.where(lost, np.nan, lon), np.where(lost, np.nan, lat)


def _are_degrees(x: Variable, y: Variable, crs: Any) -> bool:
    if isinstance(crs, dict):
        return crs["grid_mapping_name"] == "latitude_longitude"
    units = str(x.attrs.get("units", "")).lower()
    if crs or x.dims or y.dims:
        return not crs and units.startswith("deg")
    # A station's bare x and y.
    return not units and bool(abs(x.axis()) <= 360 and abs(y.axis()) <= 90)


def _crs(variable: Variable, beside: list[Variable], attrs: dict[str, Any]) -> Any:
    named = str(variable.attrs.get("grid_mapping", "")).partition(":")[0]
    mappings = [v.attrs for v in beside if v.short_name == named] + [
        v.attrs for v in beside if {"grid_mapping_name", "crs_wkt", "spatial_ref"} & set(v.attrs)
    ]
    # ERDDAP moves a grid mapping's attributes to the file's, each behind a prefix.
    moved = {key.lower().removeprefix("grid_mapping_"): value for key, value in attrs.items()}
    for told in (*mappings[:1], variable.attrs, moved):
        if "grid_mapping_name" in told:
            return dict(told)
        for name in _CRS_ATTRS.split():
            if re.search(r"(?i)^\d{4,5}$|epsg:|\+proj=|(CS|CRS)\[", str(told.get(name))):
                return re.sub(r"^(?=\d)", "EPSG:", str(told[name]))
    return None


def _metres(axis: Variable, crs: Any) -> float:
    """What brings an axis to its projection's units."""
    units = str(axis.attrs.get("units", "")).lower()
    if isinstance(crs, dict) and units.startswith("rad"):  # a geostationary imager's scan angles
        return float(crs.get("perspective_point_height", 1))
    return 1000 if units.startswith(("km", "kilom")) and "units=km" not in str(crs) else 1
