"""Tell land from cloud, among the cells that no frame up to a start has shown."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from stereoview.analysis.events import MEMORY
from stereoview.data.coast import land_share
from stereoview.data.field import edges_of, is_placed
from stereoview.data.lazy import is_lazy

SEARCHED_CELLS = 8_000_000  # of an archive, read for one start
_MOST_DOUBT = 0.01  # the chance that cloud alone has hidden a cell throughout
_CLOUD_LIFE = 2  # frames that count as one look, since cloud lingers
_MOST_SEEN_ASHORE = 0.2  # a field that shows more of the coastline's land is not of the sea


class Land(NamedTuple):
    certain: np.ndarray  # the coastline or the cell's history shows it
    likely: np.ndarray  # also what is unseen where there is no coastline to ask


class Survey:
    def __init__(self, truth: xr.DataArray, frames: Any, footprint: np.ndarray) -> None:
        self._truth, self._frames, self._footprint = truth, frames, footprint
        self._is_of_samples = "gridding_window" in truth.attrs

    def land(self, start: int) -> Land:
        unseen, counts = self._sampled(start) if is_lazy(self._truth) else self._searched(start)
        seen, unseen = np.count_nonzero(~unseen), unseen & self._footprint
        if not seen or not unseen.any():
            return Land(*np.zeros((2, *unseen.shape), bool))
        cloud = 1 - np.mean(counts) / seen
        is_clear = (
            np.count_nonzero(counts) > 1 and cloud ** (len(counts) / _CLOUD_LIFE) < _MOST_DOUBT
        )
        # That no boat has yet been somewhere says nothing of what is there.
        if is_clear and not self._is_of_samples:
            return Land(unseen, unseen)
        inland, shore = self._coast
        if inland.any() and np.mean(~unseen[inland]) <= _MOST_SEEN_ASHORE:
            land = unseen & shore | _blank_rim(unseen)
            return Land(land, land)
        return Land(np.zeros_like(unseen), unseen)

    @cached_property
    def _coast(self) -> tuple[np.ndarray, np.ndarray]:
        """The cells well inland, and those within a cell of any land: no two coasts are alike."""
        from scipy.ndimage import binary_erosion, maximum_filter

        rows, columns = len(self._footprint), self._truth.shape[-1]
        share = np.zeros((rows, columns), np.uint8)
        if is_placed(self._truth):
            share = land_share(edges_of(self._truth), (rows, columns))
        ashore = (share > 127) & self._footprint
        inland = binary_erosion(ashore, np.ones((3, 3)))
        return inland if inland.any() else ashore, maximum_filter(share, 3) > 0

    @cached_property
    def _sightings(self) -> tuple[np.ndarray, np.ndarray]:
        """The frame that first shows each cell, and the cells that each frame shows."""
        first, counts = np.zeros(self._footprint.shape, np.int32), []
        unseen = np.ones(first.shape, bool)
        for frame in self._frames:
            gaps = np.isnan(frame)
            unseen &= gaps
            first += unseen
            counts.append(gaps.size - np.count_nonzero(gaps))
        return first, np.array(counts)

    def _searched(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        first, counts = self._sightings
        return first > start, counts[: start + 1]

    def _sampled(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        """An archive is read most densely at its end."""
        most = 128 if self._is_of_samples else 16  # samples leave wide gaps
        half = int(np.clip(SEARCHED_CELLS // self._footprint.size, 8, most)) // 2
        ages = np.r_[np.arange(half + MEMORY + 1), np.linspace(0, start, half + 1)]
        unseen, counts = np.ones(self._footprint.shape, bool), []
        for age in np.unique(ages[ages <= start].astype(int)):
            if (unseen & self._footprint).any():
                gaps = np.isnan(self._frames[start - age])
                unseen &= gaps
                counts.append(gaps.size - np.count_nonzero(gaps))
        return unseen, np.array(counts)


def _blank_rim(unseen: np.ndarray) -> np.ndarray:
    """Outermost lines that are blank beside an observed one, as a product's padding is."""
    rim = np.zeros_like(unseen)
    for lines, marked in ((unseen, rim), (unseen.T, rim.T)):
        for outer, inner in ((0, 1), (-1, -2)) if len(lines) > 2 else ():
            marked[outer] |= lines[outer].all() and not lines[inner].all()
    return rim
