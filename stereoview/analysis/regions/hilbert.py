"""Cells in their order along a Hilbert curve, in bins."""

import numpy as np

from stereoview.analysis.regions.parts import Parts
from stereoview.kernels import kernel

_USUAL_BINS = 4096


def curve(shape: tuple[int, ...]) -> np.ndarray:
    """The flat indices of the cells, along the curve that fills the next power of 2.

    Examples
    --------
    >>> curve((2, 2)).tolist()
    [0, 1, 3, 2]
    """
    sides = np.array([side for side in shape if side > 1] or [1])
    return np.argsort(_distances(sides, max(int(sides.max() - 1).bit_length(), 1)))


def hilbert_bins(shape: tuple[int, ...], bin_cells: int | None) -> Parts:
    """Runs of real cells: the padding takes no room in a bin."""
    order = curve(shape)
    size = min(bin_cells or max(2 ** ((len(order) - 1) // _USUAL_BINS).bit_length(), 8), len(order))
    leaves = np.empty(len(order), np.int32)
    leaves[order] = np.arange(len(order), dtype=np.int32) // size
    return Parts(leaves, -(-len(order) // size))


@kernel
def _distances(sides: np.ndarray, bits: int) -> np.ndarray:
    """By J. Skilling's method, in "Programming the Hilbert curve" (2004)."""
    distances = np.empty(np.prod(sides), np.int64)
    point = np.empty(len(sides), np.int64)
    for cell in range(len(distances)):
        rest = cell
        for axis in range(len(sides) - 1, -1, -1):
            rest, point[axis] = divmod(rest, sides[axis])
        for bit in range(bits - 1, 0, -1):
            below = (1 << bit) - 1
            for axis in range(len(sides)):
                if point[axis] >> bit & 1:
                    point[0] ^= below
                else:
                    exchanged = (point[0] ^ point[axis]) & below
                    point[0] ^= exchanged
                    point[axis] ^= exchanged
        # The interleaved bits are the distance's Gray code.
        distance = parity = 0
        for bit in range(bits - 1, -1, -1):
            for axis in range(len(sides)):
                parity ^= point[axis] >> bit & 1
                distance = distance << 1 | parity
        distances[cell] = distance
    return distances
