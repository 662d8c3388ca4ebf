"""The one grid that all of a field's files are laid on."""

import threading
from typing import Any

import numpy as np

from stereoview.data.field import DIMS
from stereoview.data.layout import Layout, placed_as_told, regular_layout
from stereoview.data.part import MOST_FRAME_CELLS, Grid, Part, alike, check_cells
from stereoview.data.regrid import covering, resampling
from stereoview.errors import DataError
from stereoview.reading import Selection


class Placing:
    """The field's cells, and each part's layout on them."""

    def __init__(self, parts: list[Part], selection: Selection) -> None:
        self._grids: list[Grid] = []
        self._grid_of: list[int] = []
        self._layouts: dict[int, Layout] = {}
        self._lock = threading.Lock()
        for part in parts:
            if not self._grids or not (
                part.grid is self._grids[-1] or part.grid.matches(self._grids[-1])
            ):
                self._grids.append(part.grid)
            self._grid_of.append(len(self._grids) - 1)
        self._grids = [placed_as_told(grid, selection.grids) for grid in self._grids]
        self.lon: np.ndarray | None
        self.lat: np.ndarray | None
        self.notes: dict[str, str] = {}
        self._is_resampled = all(grid.kind in ("curved", "projected") for grid in self._grids)
        if self._is_resampled:
            self.lon, self.lat = covering(self._grids, selection.box)
            self.shape = len(self.lat), len(self.lon)
            own = "its own projection" if self._grids[0].crs else "a curvilinear grid"
            self.notes["resampled_from"] = f"{len(self._grids)} grids" if self._grids[1:] else own
            return
        first = None
        for index, grid in enumerate(self._grids):
            laid = grid.kind == self._grids[0].kind and regular_layout(grid, selection.box)
            first = first or laid
            if not (
                laid and first and all(map(alike, map(np.sort, laid[1:]), map(np.sort, first[1:])))
            ):
                raise DataError(
                    f"{parts[self._grid_of.index(index)].path} is on another grid than "
                    f"{parts[0].path}. Open them separately, or give a model's files with --sim."
                )
            self._layouts[index] = laid[0]
        assert first
        self.shape = len(first[2]), len(first[1])
        check_cells(self.shape, MOST_FRAME_CELLS, "Choose a part of it with box.")
        self.lon, self.lat = (None, None) if self._grids[0].kind == "plain" else first[1:]

    def layout(self, part: int) -> Layout:
        index = self._grid_of[part]
        with self._lock:
            if index not in self._layouts:
                assert self.lon is not None and self.lat is not None
                self._layouts.clear()  # each swath's is as large as a frame
                self._layouts[index] = resampling(self._grids[index], self.lon, self.lat)
            return self._layouts[index]

    def footprint(self) -> tuple[tuple[str, ...], np.ndarray] | None:
        if self._is_resampled and len(self._grids) == 1:
            return DIMS[1:], self.layout(0).picks[0] >= 0
        return None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
