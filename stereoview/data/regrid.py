"""Resample curved and projected grids to longitude and latitude.

Values are never blended: each new cell takes the value of the stored cell that covers its centre.
The new cells are small enough that a typical stored one, however it is turned, covers the centre
of one, so peaks survive.
"""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from stereoview.data.axes import middle_longitude, wrapped
from stereoview.data.coast import Box
from stereoview.data.layout import Layout, cropped
from stereoview.data.part import MOST_FRAME_CELLS, Grid, check_cells, lattice
from stereoview.errors import DataError

_EXACT_EVERY = 16  # cells between those that are projected exactly
_TOLERANCE = 0.02  # of a stored cell, in those between
_BAND_CELLS = 500_000


def transformer(crs: Any) -> Any:
    """From a projection to degrees."""
    return _transformer(json.dumps(crs, default=lambda value: value.tolist()))


@lru_cache(8)
def _transformer(described: str) -> Any:
    import pyproj

    crs = json.loads(described)
    try:
        # Given no prime meridian, pyproj spends half a second looking up Greenwich.
        greenwich = {} if "prime_meridian_name" in crs else {"longitude_of_prime_meridian": 0}
        source = pyproj.CRS.from_cf(greenwich | crs) if isinstance(crs, dict) else pyproj.CRS(crs)
        return pyproj.Transformer.from_crs(source, "EPSG:4326", always_xy=True)
    except (pyproj.exceptions.ProjError, KeyError) as error:
        raise DataError(
            f"The projection cannot be read: {error}. Name it with --crs, as in EPSG:3413."
        ) from error


def covering(grids: list[Grid], box: Box | None) -> tuple[np.ndarray, np.ndarray]:
    """The longitudes and latitudes of a regular grid over all of `grids`, or over `box`."""
    if min(min(grid.shape) for grid in grids) < 2:
        raise DataError("A curvilinear or projected grid needs at least two rows and two columns.")
    places = [_lattice_degrees(grid) for grid in grids]
    step = np.median([_step(grid, *at) for grid, at in zip(grids, places, strict=True)])
    if not step > 0:
        raise DataError("The grid's longitudes and latitudes are all missing or equal.")
    lon, lat = (np.concatenate([at[axis].ravel() for at in places]) for axis in (0, 1))
    lon, across = wrapped(lon, middle_longitude(lon)), step / np.cos(np.radians(np.nanmedian(lat)))
    # The rim of a disc, as a geostationary imager sees, lies between the lattice's points.
    margin = 15 * bool(np.isnan(lat).any() and np.nanmax(lat) - np.nanmin(lat) > 90)
    (west, east), (south, north) = (
        (np.nanmin(d) - margin, np.nanmax(d) + margin) for d in (lon, lat)
    )
    most = 4 * sum(grids[0].shape) * len(grids)
    if east - west > 300:  # around the globe, or over a pole
        count = min(int(np.ceil(360 / across)), most)
        lon = (np.arange(count) + 0.5) * 360 / count - 180
        south, north = (np.sign(end) * 90 if abs(end) > 85 else end for end in (south, north))
    else:
        lon = np.linspace(west, east, min(int(np.ceil((east - west) / across)) + 1, most))
    south, north = max(south, step / 2 - 90), min(north, 90 - step / 2)
    lat = np.linspace(south, north, min(int(np.ceil((north - south) / step)) + 1, most))
    if box:
        lon, columns, rows = cropped(lon, lat, box)
        lon, lat = np.linspace(lon[columns].min(), lon[columns].max(), len(columns)), lat[rows]
    check_cells((len(lat), len(lon)), MOST_FRAME_CELLS, "Choose a part of it with box.")
    return lon + (wrapped(lon[0], 0) - lon[0]), lat


def _lattice_degrees(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    if grid.kind == "curved":
        return grid.x, grid.y
    rows, columns = lattice(grid.shape)
    places = np.array(transformer(grid.crs).transform(*np.meshgrid(grid.x[columns], grid.y[rows])))
    return tuple(np.where(np.isinf(places), np.nan, places))


def _step(grid: Grid, lon: np.ndarray, lat: np.ndarray) -> float:
    """The height in degrees of a new cell that fits within a typical stored one."""
    points = on_sphere(lon, lat)
    down, across = (
        np.gradient(points, indices, axis=axis).reshape(-1, 3)
        for axis, indices in enumerate(lattice(grid.shape))
    )
    usable = np.linalg.norm(np.cross(down, across), axis=1) > 0
    if not usable.any():
        return np.nan
    heights, widths = (np.linalg.norm(side[usable], axis=1) for side in (down, across))
    northing = np.abs(across[usable, 2]) / np.cos(np.radians(lat.ravel()[usable]))
    turn = np.arcsin(np.median(northing / widths).clip(0, 1))
    return np.degrees(min(np.median(heights), np.median(widths))) / (np.sin(turn) + np.cos(turn))


def resampling(grid: Grid, lon: np.ndarray, lat: np.ndarray) -> Layout:
    """The stored cell under each cell of a regular grid, and none outside the footprint."""
    finder = _Projected(grid) if grid.kind == "projected" else _Curved(grid)
    sources = np.empty((len(lat), len(lon)), np.int32 if np.prod(grid.shape) < 2**31 else np.int64)
    height = max(_BAND_CELLS // len(lon), 1)
    for row in range(0, len(lat), height):
        sources[row : row + height] = finder.under(lon, lat[row : row + height])
    last, width = max(int(sources.max()), 0), grid.shape[1]
    first = int(sources.min(where=sources >= 0, initial=last)) // width
    if first:
        np.subtract(sources, first * width, out=sources, where=sources >= 0)
    return Layout(slice(first, last // width + 1), slice(0, width), (sources,))


class _Projected:
    def __init__(self, grid: Grid) -> None:
        self._grid, self._transformer = grid, transformer(grid.crs)

    def under(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        rows, columns = np.rint(self._indices(lon, lat))
        height, width = self._grid.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        with np.errstate(invalid="ignore"):
            return np.where(inside, rows.astype(int) * width + columns.astype(int), -1)

    def _indices(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Fractional rows and columns. Projecting is slow, so most lie on lines between a few."""
        if len(lon) > 4 * _EXACT_EVERY:
            count = -(-len(lon) // _EXACT_EVERY)
            some = lon[0] + (lon[1] - lon[0]) * _EXACT_EVERY * np.arange(count + 1)
            ends = self._exactly(some, lat).astype(np.float32)
            with np.errstate(invalid="ignore"):
                if np.abs(np.diff(ends, 2)).max() / 8 < _TOLERANCE:
                    shares = np.arange(_EXACT_EVERY, dtype=np.float32) / _EXACT_EVERY
                    between = ends[..., :-1, None] + np.diff(ends)[..., None] * shares
                    return between.reshape(2, len(lat), -1)[..., : len(lon)]
        return self._exactly(lon, lat)

    def _exactly(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        x, y = self._transformer.transform(*np.meshgrid(lon, lat), direction="INVERSE")
        if self._transformer.source_crs.is_geographic:
            with np.errstate(invalid="ignore"):
                x = wrapped(x, self._grid.x.mean())
        return np.array([_index_along(self._grid.y, y), _index_along(self._grid.x, x)])


def _index_along(positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Fractional indices, which run on far beyond both ends."""
    far, indices = 1e6, np.arange(len(positions))
    before, after = positions[0] - positions[1], positions[-1] - positions[-2]
    positions = np.r_[positions[0] + far * before, positions, positions[-1] + far * after]
    order = slice(None, None, 1 if after > 0 else -1)
    return np.interp(wanted, positions[order], np.r_[-far, indices, indices[-1] + far][order])


class _Curved:
    def __init__(self, grid: Grid) -> None:
        from scipy.ndimage import binary_erosion, maximum_filter
        from scipy.spatial import KDTree

        assert grid.places
        lon, lat = grid.places()
        points = on_sphere(lon, lat).astype(np.float32)
        known = ~np.isnan(points[..., 0])
        self._shape, self._points = grid.shape, points.reshape(-1, 3)
        self._sides = np.stack([_side(points, axis).reshape(-1, 3) for axis in (0, 1)], axis=1)
        diagonals = [self._sides[:, 0] + sign * self._sides[:, 1] for sign in (1, -1)]
        self._reach = 0.75 * np.maximum(*np.linalg.norm(diagonals, axis=-1))
        self._inner, self._known = binary_erosion(known).ravel(), np.pad(known, 1)
        self._usable = np.flatnonzero(self._reach > 0)
        self._tree = KDTree(self._points[self._usable], balanced_tree=False, compact_nodes=False)

        # The whole degrees that hold a cell, and those near enough for one to reach into.
        marked = np.zeros((181, 360), bool)
        marked[(lat[known] + 90).astype(int), np.floor(lon[known]).astype(int) % 360] = True
        rows = int(np.degrees(np.max(self._reach[self._usable], initial=0))) + 1
        columns = rows / np.cos(np.radians(min(np.abs(lat[known]).max() + rows, 89.9)))
        size = 2 * rows + 1, 2 * min(int(columns) + 1, 180) + 1
        self._near = maximum_filter(marked, size, mode=("nearest", "wrap"))

    def under(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        near = self._near[(lat + 90).astype(int)][:, np.floor(lon).astype(int) % 360]
        rows, columns = np.nonzero(near)
        sources = np.full(near.shape, -1)
        sources[near] = self._cells_at(on_sphere(lon[columns], lat[rows]))
        return sources

    def _cells_at(self, targets: np.ndarray) -> np.ndarray:
        farthest = np.max(self._reach[self._usable], initial=0)
        distances, found = self._tree.query(targets, distance_upper_bound=farthest, workers=-1)
        near = np.flatnonzero(found < len(self._usable))
        cells = self._usable[found[near]]
        covered = distances[near] <= self._reach[cells]
        # At the footprint's rim, the centre must lie within the cell's own four sides.
        rim = np.flatnonzero(covered & ~self._inner[cells])
        away = targets[near[rim]] - self._points[cells[rim]]
        offsets = (np.linalg.pinv(self._sides[cells[rim]].mT.astype(float)) @ away[..., None])[
            ..., 0
        ]
        places = np.column_stack(np.unravel_index(cells[rim], self._shape)) + offsets
        holders = np.rint(places).astype(int).clip(-1, self._shape) + 1
        covered[rim] = (np.abs(offsets) < 1).all(axis=1) & self._known[tuple(holders.T)]
        sources = np.full(len(targets), -1)
        sources[near[covered]] = cells[covered]
        return sources


def _side(points: np.ndarray, axis: int) -> np.ndarray:
    """Each cell's step along an axis: the middle one in length of the three steps around it.

    One odd step, where a scanner's sweeps overlap or some lines are lost, then counts for nothing.
    """
    steps = np.moveaxis(np.diff(points, axis=axis), axis, 0)
    steps = np.pad(steps, ((1, 2), (0, 0), (0, 0)), "reflect" if len(steps) > 2 else "edge")
    lengths = np.nan_to_num(np.einsum("...i,...i", steps, steps), nan=np.inf)
    a, b, c = lengths[:-2], lengths[1:-1], lengths[2:]
    middle = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    middle = np.where(np.isinf(middle), np.minimum(np.minimum(a, b), c), middle)
    chosen = np.where((b == middle)[..., None], steps[1:-1], steps[2:])
    chosen = np.where((a == middle)[..., None], steps[:-2], chosen)
    return np.moveaxis(chosen, 0, axis) + 0 * points  # a cell with no place has no sides


def on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    parts = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)
