"""The meshes of the bricks that have been seen, which threads share as they draw."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from stereoview.kernels import kernel
from stereoview.scene.bricks import MOST_VERTICES

_MOST_KEPT_VERTICES = 6_000_000  # past these, a brick is meshed each time that it is seen
_F = np.float32


class Kept(NamedTuple):
    """The bricks of one surface that have been seen so far. Threads add to it as they draw."""

    records: np.ndarray  # by brick, flat: its row in the next two, or 0 if it is not here
    spans: np.ndarray  # its first and last vertex and corner
    boxes: np.ndarray  # around its vertices
    positions: np.ndarray
    traits: np.ndarray
    corners: np.ndarray
    used: np.ndarray  # of the rows, the vertices and the corners


def nothing_kept(bricks: int, crossed: int) -> Kept:
    """Room that is never written to takes no memory."""
    rows, vertices = 2 * crossed + 1, min(crossed * MOST_VERTICES, _MOST_KEPT_VERTICES)
    return Kept(
        np.zeros(bricks, np.int64),
        np.empty((rows, 4), np.int64),
        np.empty((rows, 6), np.float32),
        np.empty((vertices, 3), np.float32),
        np.empty((vertices, 4), np.int8),
        np.empty(6 * vertices, np.uint16),
        np.array([1, 0, 0], np.int64),
    )


def _atomic(operation: str) -> Any:
    """A function that changes one of an array's integers in one step, and gives the old one."""

    @intrinsic
    def function(_: Any, array: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            start = context.make_array(signature.args[0])(context, builder, given[0]).data
            return builder.atomic_rmw(
                operation, builder.gep(start, [given[1]]), given[2], "seq_cst"
            )

        return types.int64(array, types.int64, types.int64), generate

    return function


atomic_add, _exchange = _atomic("add"), _atomic("xchg")


@kernel
def keep(
    kept: Kept,
    number: int,
    positions: np.ndarray,
    traits: np.ndarray,
    corners: np.ndarray,
    box: np.ndarray,
) -> None:
    """Keep a brick's mesh if there is room, and shrink `box` onto it."""
    if kept.used[0] >= len(kept.spans):
        return
    for axis in range(3):
        least, most = _F(np.inf), _F(-np.inf)
        for index in range(len(positions)):
            least, most = min(least, positions[index, axis]), max(most, positions[index, axis])
        box[axis], box[axis + 3] = least, most
    record = atomic_add(kept.used, 0, 1)
    first, start = atomic_add(kept.used, 1, len(positions)), atomic_add(kept.used, 2, len(corners))
    last, stop = first + len(positions), start + len(corners)
    if record >= len(kept.spans) or last > len(kept.positions) or stop > len(kept.corners):
        return
    _copy(positions.ravel(), kept.positions[first:last].ravel())
    _copy(traits.ravel(), kept.traits[first:last].ravel())
    _copy(corners, kept.corners[start:stop])
    _copy(box, kept.boxes[record])
    span = kept.spans[record]
    span[0], span[1], span[2], span[3] = first, last, start, stop
    _exchange(kept.records, number, record)  # last, so that no thread finds it half written


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):  # numba's slice assignment is slow to compile and to run
        target[index] = source[index]
