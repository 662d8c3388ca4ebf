"""A smaller copy of a large field, where each cell holds the peak of those that it stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stereoview.data.lazy import blocks
from stereoview.dates import typical_step
from stereoview.workers import Progress, spread

_MOST_CELLS = 16_000_000
_MOST_FRAME_CELLS = 500_000
_MOST_FRAMES = 400


@dataclass(frozen=True, eq=False)
class Coarsening:
    side: int  # cells along each side that become one
    stride: int  # and usual steps in time
    firsts: np.ndarray  # the first frame of each coarse one, and then the number of frames

    def peaks(
        self,
        read: Callable[[np.ndarray], np.ndarray],
        shape: tuple[int, ...],
        scheduler: str | None = None,
        progress: Progress = None,
    ) -> np.ndarray:
        """The coarse copy of frames of some `shape`. A cell is missing if all of its own are."""
        count, cells = len(self.firsts) - 1, shape[0] * shape[1]
        runs = blocks(count, cells * self.stride)
        values = np.empty((count, *(-(-side // self.side) for side in shape)), np.float32)
        pieces = spread(partial(self._piece, read, cells), runs, scheduler, progress)
        for run, piece in zip(runs, pieces, strict=True):
            values[run] = piece
        return values

    def _piece(
        self, read: Callable[[np.ndarray], np.ndarray], cells: int, run: np.ndarray
    ) -> np.ndarray:
        firsts = self.firsts[run[0] : run[-1] + 2]
        reads = blocks(firsts[-1] - firsts[0], cells)
        frames = np.concatenate([pooled(read(firsts[0] + some), self.side) for some in reads])
        return np.stack([np.fmax.reduce(own) for own in np.split(frames, firsts[1:-1] - firsts[0])])


def coarsening_for(times: np.ndarray, shape: tuple[int, ...], in_time: bool) -> Coarsening:
    """Time is cut into equal stretches, so that no coarse frame spans a break in the record."""
    stride = -(-len(times) // _MOST_FRAMES) if in_time else 1
    stretches = np.floor((times - times[0]) / typical_step(times) / stride + 0.25 / stride)
    firsts = np.unique(stretches, return_index=True)[1] if stride > 1 else np.arange(len(times))
    most = min(_MOST_CELLS / len(firsts), _MOST_FRAME_CELLS)
    side = int(np.ceil(np.sqrt(shape[0] * shape[1] / most)))
    return Coarsening(side, stride, np.r_[firsts, len(times)])


def pooled(values: np.ndarray, side: int) -> np.ndarray:
    """The greatest value in each square of cells, over the last two axes.

    Examples
    --------
    >>> pooled(np.array([[1, 2, np.nan], [5, np.nan, np.nan]]), 2).tolist()
    [[5.0, nan]]
    """
    for axis in (-2, -1) if side > 1 else ():
        along = np.moveaxis(values, axis, 0)
        peaks = along[::side].copy("K")
        for offset in range(1, side):
            others = along[offset::side]
            np.fmax(peaks[: len(others)], others, out=peaks[: len(others)])
        values = np.moveaxis(peaks, 0, axis)
    return values
