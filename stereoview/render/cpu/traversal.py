"""Visit a surface's bricks from front to back, meshing and drawing only those that can be seen."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from stereoview.kernels import kernel
from stereoview.render.cpu.triangles import (
    ALL_BITS,
    PARTS,
    SHARE,
    clipped,
    fill,
    find_ramps,
    find_spans,
    project,
    unpack,
    useful,
)
from stereoview.scene.bricks import BRICK, MOST_INDICES, MOST_VERTICES, mesh_bricks

_MOST_KEPT_VERTICES = 6_000_000  # past these, a brick is meshed each time that it is seen
_MOST_TRIANGLES = 3 * MOST_INDICES  # in a brick, however it is cut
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


_add, _exchange = _atomic("add"), _atomic("xchg")


@kernel
def draw_bricks(
    surface: tuple[np.ndarray, np.ndarray, np.ndarray, float],
    crossed: np.ndarray,
    kept: Kept,
    orders: tuple[np.ndarray, np.ndarray, np.ndarray],
    planes: np.ndarray,
    to_pixels: np.ndarray,
    shading: tuple[np.ndarray, np.ndarray, np.ndarray],
    pixels: np.ndarray,
    origin: tuple[int, int],
    nearness: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Draw into a band of pixels, as `fill` does.

    Parameters
    ----------
    surface : values, tags, axes and level, as `mesh_bricks` takes them
    crossed : ndarray of bool
        The bricks that the surface passes through.
    orders : the layers, rows and columns of bricks, each from the camera outward
    planes : ndarray, shape (N, 4)
        What is kept. The first is the camera's near plane.
    shading : `unpack`'s turn, and `fill`'s lights and bases
    """
    values, tags, axes, level = surface
    turn, lights, bases = shading
    height, width = nearness.shape
    positions, traits = (
        np.empty((MOST_VERTICES, 3), np.float32),
        np.empty((MOST_VERTICES, 4), np.int8),
    )
    indices, corners = np.empty(MOST_INDICES, np.uint32), np.empty(MOST_INDICES, np.uint16)
    vertices, chosen = (
        np.zeros((MOST_VERTICES, PARTS), np.float32),
        np.empty(_MOST_TRIANGLES, np.uintp),
    )
    spans, ramps = np.empty((1, 4), np.int32), np.empty((_MOST_TRIANGLES, 3, PARTS), np.float32)
    brick, ends, box = (
        np.empty((1, 3), np.int64),
        np.empty((1, 2), np.int64),
        np.empty(6, np.float32),
    )

    def reach(plane: int, sign: int) -> float:
        """How far above a plane the box's highest corner is, or with -1 its lowest."""
        total = planes[plane, 3]
        for axis in range(3):
            total += planes[plane, axis] * box[axis + 3 * (sign * planes[plane, axis] > 0)]
        return total

    def is_hidden() -> bool:
        if reach(0, -1) < 0:
            return False
        left = top = _F(np.inf)
        right = bottom = _F(-np.inf)
        m = to_pixels
        for corner in range(8):
            x, y, z = (
                box[3 * (corner & 1)],
                box[1 + 3 * (corner >> 1 & 1)],
                box[2 + 3 * (corner >> 2)],
            )
            near = _F(1) / (x * m[0, 2] + y * m[1, 2] + z * m[2, 2] + m[3, 2])
            across = (x * m[0, 0] + y * m[1, 0] + z * m[2, 0] + m[3, 0]) * near
            down = (x * m[0, 1] + y * m[1, 1] + z * m[2, 1] + m[3, 1]) * near
            left, right = min(left, across), max(right, across)
            top, bottom = min(top, down), max(bottom, down)
        first, last = int(max(np.ceil(left - 0.01), 0)), int(min(np.floor(right + 0.01), width - 1))
        if first > last:
            return True
        for word in range(first >> 6, (last >> 6) + 1):
            bits = ALL_BITS << np.uint64(max(first - 64 * word, 0))
            bits &= ALL_BITS >> np.uint64(max(64 * word + 63 - last, 0))
            for row in range(
                int(max(np.ceil(top - 0.01), 0)), int(min(np.floor(bottom + 0.01), height - 1)) + 1
            ):
                if bits & ~covered[np.uintp(row), np.uintp(word)]:
                    return False
        return True

    for layer in orders[0]:
        for row in orders[1]:
            for column in orders[2]:
                if not crossed[layer, row, column]:
                    continue
                number = (layer * crossed.shape[1] + row) * crossed.shape[2] + column
                record = _add(kept.records, number, 0)
                brick[0, 0], brick[0, 1], brick[0, 2] = layer, row, column
                for axis in range(3):
                    start = brick[0, 2 - axis] * BRICK
                    box[axis] = kept.boxes[record, axis] if record else axes[axis, start]
                    end = axes[axis, min(start + BRICK, axes.shape[1] - 1)]
                    box[axis + 3] = kept.boxes[record, axis + 3] if record else end
                outside = False
                for plane in range(len(planes)):
                    outside |= reach(plane, 1) < 0
                if outside or is_hidden():
                    continue
                if record:
                    first, last, start, stop = kept.spans[record]
                    own = (
                        kept.positions[first:last],
                        kept.traits[first:last],
                        kept.corners[start:stop],
                    )
                else:
                    mesh_bricks(values, tags, axes, level, brick, positions, traits, indices, ends)
                    for index in range(ends[0, 1]):
                        corners[index] = indices[index]
                    own = positions[: ends[0, 0]], traits[: ends[0, 0]], corners[: ends[0, 1]]
                    _keep(kept, number, own[0], own[1], own[2], box)
                    if is_hidden():
                        continue
                unpack(own[0], own[1], turn, bases.size > 0, vertices)
                points, triangles = vertices[: len(own[0])], own[2]
                for plane in range(len(planes)):
                    if reach(plane, -1) < 0:
                        points, triangles = clipped(points, triangles, planes[plane])
                project(points, to_pixels)
                count = useful(points, triangles, width, height, chosen)
                if count * height >= len(spans):  # memory that is not written to costs nothing
                    spans = np.empty((2 * count * height, 4), np.int32)
                count = find_spans(points, triangles, chosen[:count], width, covered, spans)
                if count:
                    shown = chosen[: spans[count - 1, 0] + 1]
                    find_ramps(points, triangles, shown, PARTS if bases.size else SHARE, ramps)
                    fill(spans[:count], ramps, lights, bases, pixels, origin, nearness, covered)


@kernel
def _keep(
    kept: Kept,
    number: int,
    positions: np.ndarray,
    traits: np.ndarray,
    corners: np.ndarray,
    box: np.ndarray,
) -> None:
    """Shrink `box` onto a brick's mesh, and keep the mesh if there is room."""
    for axis in range(3):
        least, most = _F(np.inf), _F(-np.inf)
        for index in range(len(positions)):
            least, most = min(least, positions[index, axis]), max(most, positions[index, axis])
        box[axis], box[axis + 3] = least, most
    record = _add(kept.used, 0, 1)
    first, start = _add(kept.used, 1, len(positions)), _add(kept.used, 2, len(corners))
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
