"""How much detail to draw: the part of a large frame that a map shows, and a draft's cells."""

from dataclasses import dataclass

import numpy as np

from stereoview.app.map_scene import map_view
from stereoview.app.page import page_of
from stereoview.data.coarsening import pooled
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

_MOST_WHOLE_CELLS, _MOST_WHOLE_SIDE = 1_500_000, 4096
_MOST_WHOLE_DRAFT_CELLS = 100_000
_MOST_DRAFT_CELLS = 2_200_000
_FLOOR_SIDE, _DRAFT_FLOOR_SIDE = 1000, 300
_BLOCK = 128  # the part moves in steps of this many cells, so a small pan needs no new one


@dataclass(frozen=True)
class Detail:
    """Columns and rows from `low` up to `high`, with the peak of each square of `side` cells."""

    low: tuple[int, ...]
    high: tuple[int, ...]
    side: int = 1

    def of(self, frame: np.ndarray) -> np.ndarray:
        return pooled(frame[self.low[1] : self.high[1], self.low[0] : self.high[0]], self.side)

    def box(self, space: Space) -> np.ndarray:
        """What its cells cover on the floor."""
        edges, counts = space.cell_edges, np.array([len(space.x), len(space.y)])
        high = self.high + -np.subtract(self.high, self.low) % self.side
        return edges[0] + np.array([self.low, high]) / counts * np.ptp(edges, axis=0)


def draft_stride(space: Space) -> int:
    """How many samples along each axis of the cube become one while it is dragged."""
    return int(np.ceil(np.cbrt(len(space.x) * len(space.y) * len(space.times) / _MOST_DRAFT_CELLS)))


def thinned(values: np.ndarray, picks: list[np.ndarray], stride: int) -> np.ndarray:
    """The samples at some x, y and z, `stride` apart.

    Peaks would swell every surface, so one stands in only where it would otherwise be lost: where
    the sample is missing, or the peak is further above those around than they are apart.
    """
    picked = values[np.ix_(*picks[::-1])]
    slabs = (np.fmax.reduce(values[first : first + stride]) for first in picks[2])
    peaks = np.stack([pooled(slab, stride) for slab in slabs])
    peaks = peaks[:, picks[1] // stride][:, :, picks[0] // stride]
    high, low = _around(picked, np.fmax), _around(picked, np.fmin)
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(picked) | (peaks - high > high - low), peaks, picked)


def _around(values: np.ndarray, choose: np.ufunc) -> np.ndarray:
    for axis in range(3):
        along = np.moveaxis(values, axis, 0)
        chosen = along.copy("K")
        choose(chosen[1:], along[:-1], out=chosen[1:])
        choose(chosen[:-1], along[1:], out=chosen[:-1])
        values = np.moveaxis(chosen, 0, axis)
    return values


def detail_for(space: Space, settings: Settings, draft: bool) -> Detail:
    """A draft has half the pixels along a side, or fewer, and so needs fewer cells."""
    counts = np.array([len(space.x), len(space.y)])
    whole = Detail((0, 0), tuple(counts.tolist()))
    most = _MOST_WHOLE_DRAFT_CELLS if draft else _MOST_WHOLE_CELLS
    if counts.prod() <= most and counts.max() <= _MOST_WHOLE_SIDE:
        return whole
    if settings.subject.scene == "cube":
        most = _DRAFT_FLOOR_SIDE if draft else _FLOOR_SIDE
        return Detail(whole.low, whole.high, int(-(-counts.max() // most)))
    view = map_view(space, settings, page_of(settings))
    first, last = view.pixels(np.column_stack([space.cell_edges, (0, 0)]))
    per_pixel = counts / (last - first)
    sharing = np.abs(per_pixel) * (2 if draft else 1)
    side = max(int(np.ceil(sharing.min() - 0.25)), int(sharing.max() / 2), 1)
    seen = np.sort((np.array([(0, 0), view.size]) - first) * per_pixel, axis=0)
    block = _BLOCK * side
    low = np.clip((seen[0] // block - 1) * block, 0, (counts - 1) // block * block)
    high = np.clip((seen[1] // block + 2) * block, low + 1, counts)
    return Detail(tuple(low.astype(int).tolist()), tuple(high.astype(int).tolist()), side)
