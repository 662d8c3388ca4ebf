"""Resample a curvilinear or projected grid to longitude and latitude."""

from typing import Any

import numpy as np
import pyproj
import xarray as xr
from scipy.spatial import KDTree

from stereoview.data.axes import middle_longitude, wrapped
from stereoview.errors import DataError


def unprojected(x: xr.Variable, y: xr.Variable, mapping: dict[str, Any]) -> dict[str, xr.Variable]:
    """The longitude and latitude of each cell, from a CF grid mapping."""
    try:
        crs = pyproj.CRS.from_cf(mapping)
    except (pyproj.exceptions.CRSError, KeyError) as error:
        raise DataError(f"The grid mapping cannot be read: {error}.") from error
    unit = 1000 if str(x.attrs.get("units")).lower().startswith(("km", "kilom")) else 1
    to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    places = np.array(to_degrees.transform(*np.meshgrid(x.values * unit, y.values * unit)))
    places[np.isinf(places)] = np.nan
    return {role: xr.Variable(y.dims + x.dims, places[i]) for i, role in enumerate(("lon", "lat"))}


def cover(lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lay a regular grid over a curvilinear one, and find the source cell under each new cell.

    Values are never blended. The new cells are small enough that a typical source cell, however
    it is turned, covers the centre of one, so peaks survive.

    Parameters
    ----------
    lon, lat : ndarray, shape (H, W)

    Returns
    -------
    sources : ndarray of int, shape (H2, W2)
        Flat indices into the source grid; -1 outside its footprint.
    lon, lat : ndarrays of shape (W2,) and (H2,)
    """
    if min(lon.shape) < 2:
        raise DataError("A curvilinear grid needs at least two rows and two columns.")
    lon = wrapped(lon, middle_longitude(lon))
    points = _on_sphere(lon, lat)
    down, across = (np.gradient(points, axis=axis).reshape(-1, 3) for axis in (0, 1))
    usable = np.flatnonzero(np.linalg.norm(np.cross(down, across), axis=1) > 0)
    if not usable.size:
        raise DataError("The grid's longitudes and latitudes are all missing or equal.")

    size = min(np.median(np.linalg.norm(side[usable], axis=1)) for side in (down, across))
    northing = np.abs(across[usable, 2]) / np.cos(np.radians(lat.ravel()[usable]))
    turn = np.arcsin(np.median(northing / np.linalg.norm(across[usable], axis=1)).clip(0, 1))
    step = np.degrees(size) / (np.sin(turn) + np.cos(turn))
    new_lon = _spaced(lon, step / np.cos(np.radians(np.nanmedian(lat))))
    new_lat = _spaced(lat, step)

    targets = _on_sphere(*np.meshgrid(new_lon, new_lat)).reshape(-1, 3)
    points = points.reshape(-1, 3)
    reach = np.nanmax(np.linalg.norm(down, axis=1) + np.linalg.norm(across, axis=1))
    tree = KDTree(points[usable], balanced_tree=False)
    found = tree.query(targets, distance_upper_bound=reach, workers=-1)[1]
    nearest = usable[np.minimum(found, len(usable) - 1)]
    covered = found < len(usable)

    # Each target's offset from its source cell, in that cell's own rows and columns.
    sides = np.stack([down[nearest], across[nearest]], axis=1)
    offsets = np.linalg.solve(sides @ sides.mT, sides @ (targets - points[nearest])[..., None])
    offsets = offsets[..., 0]
    places = np.column_stack(np.unravel_index(nearest, lon.shape)) + offsets
    within = (np.abs(offsets) < 1) & (places >= -0.5) & (places <= np.array(lon.shape) - 0.5)
    sources = np.where(covered & within.all(axis=1), nearest, -1)
    return sources.reshape(len(new_lat), len(new_lon)), new_lon, new_lat


def _on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def _spaced(degrees: np.ndarray, step: float) -> np.ndarray:
    low, high = np.nanmin(degrees), np.nanmax(degrees)
    return np.linspace(
        low, high, min(int(np.ceil((high - low) / step)) + 1, 4 * sum(degrees.shape))
    )
