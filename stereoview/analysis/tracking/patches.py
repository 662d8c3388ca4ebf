"""Small arrays that know where they lie on a frame, so that no object needs a frame of its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Window(NamedTuple):
    """Rows `top` up to `bottom`, and columns `left` up to `right`. It may overhang the frame."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    def widened(self, by: int) -> "Window":
        return Window(self.top - by, self.left - by, self.bottom + by, self.right + by)

    def inside(self, other: "Window") -> "Window":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Window(top, left, max(bottom, top), max(right, left))

    def index_in(self, outer: "Window") -> tuple[slice, slice]:
        """Where the cells that both windows hold lie, in an array that covers `outer`."""
        top, left, bottom, right = self.inside(outer)
        return slice(top - outer.top, bottom - outer.top), slice(
            left - outer.left, right - outer.left
        )


def around(windows: Iterable[Window]) -> Window:
    tops, lefts, bottoms, rights = zip(*windows, strict=True)
    return Window(min(tops), min(lefts), max(bottoms), max(rights))


@dataclass(frozen=True, eq=False)
class Patch:
    """`cells`, whose first element lies at row `top` and column `left` of a frame."""

    cells: np.ndarray
    top: int = 0
    left: int = 0

    @property
    def window(self) -> Window:
        height, width = self.cells.shape
        return Window(self.top, self.left, self.top + height, self.left + width)

    def holding(self, cells: np.ndarray) -> "Patch":
        return Patch(cells, self.top, self.left)

    def moved(self, by: np.ndarray) -> "Patch":
        return Patch(self.cells, self.top + int(by[0]), self.left + int(by[1]))

    def over(self, window: Window, elsewhere: Any = 0) -> np.ndarray:
        """A new array that covers `window`."""
        cells = np.full(window.shape, elsewhere, self.cells.dtype)
        cells[self.window.index_in(window)] = self.cells[window.index_in(self.window)]
        return cells

    def trimmed(self) -> "Patch":
        """The least patch that holds every true cell. There must be one."""
        rows, columns = (np.flatnonzero(self.cells.any(axis)) for axis in (1, 0))
        cells = self.cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        return Patch(cells, self.top + int(rows[0]), self.left + int(columns[0]))

    def centre(self) -> np.ndarray:
        """The mean row and column of the true cells."""
        return np.mean(np.nonzero(self.cells), axis=1) + np.array([self.top, self.left])
