"""What one file or array holds, as its header tells it, and a way to read its values later."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from stereoview.errors import DataError

MOST_FRAME_CELLS = 400_000_000
MOST_PLACED_CELLS = 50_000_000  # of a grid that lists each cell's longitude and latitude
MOST_ALONG_AXIS = 5_000_000

# Gives float32 values over (frames, rows, columns) as stored, NaN where missing.
Window = Callable[[slice, slice, slice], np.ndarray]
Places = Callable[[], tuple[np.ndarray, np.ndarray]]

_LATTICE = 33


@dataclass(frozen=True, eq=False)
class Grid:
    """Where the stored cells lie.

    `x` and `y` run along the columns and rows: in degrees if regular, in the units of `crs` if
    projected. If curved, they are the degrees on a coarse `lattice`, and `places` gives them all.
    """

    kind: Literal["plain", "regular", "projected", "curved"]
    shape: tuple[int, int]
    x: np.ndarray
    y: np.ndarray
    crs: Any = None  # a CF grid mapping, or anything that pyproj takes
    places: Places | None = None

    def matches(self, other: "Grid") -> bool:
        """Whether both have the same cells, to within the rounding of float32."""
        if (self.kind, self.shape, str(self.crs)) != (other.kind, other.shape, str(other.crs)):
            return False
        return alike(self.x, other.x) and alike(self.y, other.y)


def alike(first: np.ndarray, second: np.ndarray) -> bool:
    if first.shape != second.shape or np.array_equal(first, second):
        return first.shape == second.shape
    slack = 0.02 * np.ptp(first) / len(first) if first.ndim == 1 else 0
    return np.allclose(first, second, 3e-7, slack + 1e-5, equal_nan=True)


def lattice(shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Some evenly spread rows and columns, the outermost included."""
    return tuple(np.linspace(0, n - 1, min(n, _LATTICE)).round().astype(int) for n in shape)


def curved_grid(shape: tuple[int, int], places: Places) -> Grid:
    check_cells(shape, MOST_PLACED_CELLS, "Cut the grid into pieces.")
    lon, lat = places()
    if (lon == lon[:1]).all() and (lat == lat[:, :1]).all():
        return Grid("regular", shape, lon[0].copy(), lat[:, 0].copy())
    some = np.ix_(*lattice(shape))
    return Grid("curved", shape, lon[some], lat[some], places=places)


def plain_grid(shape: tuple[int, int], top_first: bool = False) -> Grid:
    for length in shape:
        check_cells((length,), MOST_ALONG_AXIS, "Cut the grid into pieces.")
    return Grid("plain", shape, np.arange(shape[1]), np.arange(shape[0])[:: -1 if top_first else 1])


def check_cells(shape: tuple[int, ...], most: int, cure: str) -> None:
    if np.prod(shape, dtype=float) > most:
        size = " x ".join(f"{side:,}" for side in shape)
        raise DataError(f"{size} cells is past the limit of {most:,}. {cure}")


@dataclass(frozen=True, eq=False)
class Part:
    name: str | None
    attrs: dict[str, Any]
    grid: Grid
    count: int
    read: Window
    times: np.ndarray | None = None  # datetime64, a model calendar's dates, or plain numbers
    path: Path | None = None
    lead: tuple[np.ndarray, dict[str, Any]] | None = None  # for each frame, and its attributes
    # Marks that go with the values, cell by cell, such as `filled`.
    companions: dict[str, Window] = field(default_factory=dict)
