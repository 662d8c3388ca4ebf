"""Bring stored cells onto a field's even, ascending longitudes and latitudes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.part import Grid, Part, Window, alike
from stereoview.data.selection import box_near, empty_box_error
from stereoview.errors import DataError, SettingError
from stereoview.reading import Grids


@dataclass(frozen=True, eq=False)
class Layout:
    """The stored cells to read, and which of them each of the field's cells takes.

    `picks` holds an index along the rows and one along the columns, or one flat index for each
    cell. They count within the window, and -1 stands for a cell that nothing covers.
    """

    rows: slice
    columns: slice
    picks: tuple[np.ndarray, ...]

    def read(self, window: Window, frames: slice) -> np.ndarray:
        values = window(frames, self.rows, self.columns)
        if len(self.picks) == 1:
            # The index -1 finds this last, missing cell.
            flat = np.empty((len(values), values[0].size + 1), np.float32)
            flat[:, :-1], flat[:, -1] = values.reshape(len(values), -1), np.nan
            return np.stack([frame[self.picks[0]] for frame in flat])
        for axis, picks in enumerate(self.picks, 1):
            along, steps = np.moveaxis(values, axis, 0), np.diff(picks)
            if picks.min() == 0 and (np.all(steps == 1) or np.all(steps == -1)):
                values = np.moveaxis(along[:: -1 if picks[0] else 1], 0, axis)
            else:
                values = values.take(picks, axis)
                np.moveaxis(values, axis, 0)[picks < 0] = np.nan
        return values


def placed_as_told(grid: Grid, told: Grids) -> Grid:
    """`grid` with the projection or the edges that the user gave."""
    if told.extent:
        if grid.kind != "plain":
            raise SettingError("The data has a place on Earth already. For a part of it, use box.")
        west, south, east, north = told.extent
        width = (east - west) % 360 or 360
        x, y = ((along.argsort().argsort() + 0.5) / len(along) for along in (grid.x, grid.y))
        return Grid("regular", grid.shape, west + width * x, south + (north - south) * y)
    return replace(grid, kind="projected", crs=told.crs) if told.crs and not grid.places else grid


def regular_layout(grid: Grid, box: Box | None) -> tuple[Layout, np.ndarray, np.ndarray]:
    """The layout of a grid whose rows and columns are straight, and its new x and y."""
    x, y = grid.x, grid.y
    if np.isnan(x).any() or np.isnan(y).any():
        raise DataError("Some of its rows or columns have no position. Mend its coordinates.")
    if grid.kind != "plain" and any(len(np.unique(along)) <= len(along) // 2 for along in (x, y)):
        raise DataError("Its longitudes or latitudes are mostly equal. Mend its coordinates.")
    if grid.kind == "plain":
        if box:
            raise SettingError("The data has no longitude and latitude, so box cannot apply.")
        whole = slice(0, len(y)), slice(0, len(x))
        return Layout(*whole, (y.argsort(kind="stable"), x.argsort(kind="stable"))), x, y
    if np.abs(y).max() > 90.001 or np.abs(x).max() > 1440:
        raise DataError(
            f"Latitude runs from {y.min():g} to {y.max():g} and longitude from {x.min():g} to "
            f"{x.max():g}, which are not degrees. If they are projected, name the projection "
            "with --crs."
        )
    x = _unbroken(x)
    columns, rows = np.arange(len(x)), np.arange(len(y))
    if box:
        x, columns, rows = cropped(x, y, box)
    (columns, x), (rows, y) = _evenly(columns, x[columns]), _evenly(rows, y[rows])
    (row_window, rows), (column_window, columns) = _windowed(rows), _windowed(columns)
    return Layout(row_window, column_window, (rows, columns)), x + (wrapped(x[0], 0) - x[0]), y


def stored_like(part: Part, grid: Grid) -> Part:
    """`part` read in the order of `grid`, if it has the same cells in another; else as it is."""
    own = part.grid
    if own.matches(grid) or not own.kind == grid.kind == "regular":
        return part
    x = wrapped(own.x, (grid.x.min() + grid.x.max()) / 2)
    pairs = (own.y, grid.y), (x, grid.x)
    if not all(alike(np.sort(stored), np.sort(wanted)) for stored, wanted in pairs):
        return part
    down, across = (stored.argsort()[wanted.argsort().argsort()] for stored, wanted in pairs)

    def read(frames: slice, rows: slice, columns: slice) -> np.ndarray:
        (rows, ys), (columns, xs) = _windowed(down[rows]), _windowed(across[columns])
        return Layout(rows, columns, (ys, xs)).read(part.read, frames)

    return replace(part, grid=grid, read=read)


def cropped(lon: np.ndarray, lat: np.ndarray, box: Box) -> tuple[np.ndarray, ...]:
    """The longitudes as the box counts them, and the columns and rows in it."""
    halves = [np.ptp(along) / max(len(along) - 1, 1) / 2 for along in (lon, lat)]
    extent = (
        lon.min() - halves[0],
        lat.min() - halves[1],
        lon.max() + halves[0],
        lat.max() + halves[1],
    )
    west, south, east, north = box_near(box, extent)
    lon, kept = wrapped(lon, (west + east) / 2), []
    for along, low, high, half in ((lon, west, east, halves[0]), (lat, south, north, halves[1])):
        # A box within one cell holds no cell's centre.
        for slack in (1e-5, half):
            inside = np.flatnonzero((along >= low - slack) & (along <= high + slack))
            if inside.size:
                break
        else:
            raise empty_box_error(box, extent)
        kept.append(inside)
    return lon, *kept


def _unbroken(lon: np.ndarray) -> np.ndarray:
    """Longitudes that leave out their widest gap; a whole globe runs from -180 to 180."""
    around = np.unique(np.round(lon % 360, 6))
    gaps = np.diff(around, append=around[0] + 360)
    if len(around) > 2 and gaps.max() < 1.5 * np.median(gaps):
        return wrapped(lon, -1e-6)
    return wrapped(lon, around[gaps.argmax()] + gaps.max() / 2 - 180)


def _evenly(indices: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Even, ascending positions, and the index to take at each. A hole in them stays missing."""
    order = np.unique(np.round(positions, 6), return_index=True)[1]
    ordered, indices = positions[order], indices[order]
    gaps = np.diff(ordered)
    even = np.linspace(ordered[0], ordered[-1], len(ordered))
    # Coordinates are often rounded to a few decimals, or to float32.
    if len(ordered) < 3 or np.abs(ordered - even).max() <= 0.3 * (even[1] - even[0]):
        return indices, ordered
    count = min(round(np.ptp(ordered) / gaps.min()) + 1, 8 * len(ordered))
    even = np.linspace(ordered[0], ordered[-1], count)
    nearest = np.searchsorted(ordered[:-1] + gaps / 2, even)
    spacing = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    covered = np.abs(even - ordered[nearest]) <= 0.9 * spacing[nearest]
    return np.where(covered, indices[nearest], -1), even


def _windowed(picks: Any) -> tuple[slice, np.ndarray]:
    first = int(picks[picks >= 0].min())
    return slice(first, int(picks.max()) + 1), np.maximum(picks - first, -1)
