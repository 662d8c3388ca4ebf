"""Visit a surface's bricks from front to back, meshing and drawing only those that can be seen."""

import numpy as np

from stereoview.kernels import kernel
from stereoview.lanes import LANES, bits, counting, load
from stereoview.render.cpu.kept import Kept, atomic_add, keep
from stereoview.render.cpu.triangles import PARTS, clipped, fill, project, unpack, useful
from stereoview.scene.bricks import BRICK, MOST_INDICES, MOST_VERTICES, Source, mesh_bricks

_MOST_TRIANGLES = 3 * MOST_INDICES  # in a brick, however it is cut
_F = np.float32


@kernel
def draw_bricks(
    source: Source,
    crossed: np.ndarray,
    kept: Kept,
    orders: tuple[np.ndarray, ...],
    planes: np.ndarray,
    to_pixels: np.ndarray,
    origin: tuple[int, int],
    turn: np.ndarray,
    tagged: bool,
    width: int,
    nearness: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Draw into a band of samples, as `fill` does.

    Parameters
    ----------
    crossed : ndarray of bool
        The bricks that the surface passes through.
    orders : the layers, rows and columns of bricks, each from the camera outward
    planes : ndarray, shape (N, 4)
        What is kept. The first is the camera's near plane.
    to_pixels, origin : as `project` takes them
    turn, tagged : as `unpack` takes them
    """
    axes, height = source.axes, len(codes)
    positions, traits = (
        np.empty((MOST_VERTICES, 3), np.float32),
        np.empty((MOST_VERTICES, 4), np.int8),
    )
    indices, corners = np.empty(MOST_INDICES, np.uint32), np.empty(MOST_INDICES, np.uint16)
    vertices, chosen = (
        np.zeros((MOST_VERTICES, PARTS), np.float32),
        np.empty(_MOST_TRIANGLES, np.uintp),
    )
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
        right = bottom = nearest = _F(-np.inf)
        m = to_pixels
        for corner in range(8):
            x, y, z = (
                box[3 * (corner & 1)],
                box[1 + 3 * (corner >> 1 & 1)],
                box[2 + 3 * (corner >> 2)],
            )
            near = _F(1) / (x * m[0, 2] + y * m[1, 2] + z * m[2, 2] + m[3, 2])
            across = (x * m[0, 0] + y * m[1, 0] + z * m[2, 0] + m[3, 0]) * near - _F(origin[0])
            down = (x * m[0, 1] + y * m[1, 1] + z * m[2, 1] + m[3, 1]) * near - _F(origin[1])
            left, right = min(left, across), max(right, across)
            top, bottom, nearest = min(top, down), max(bottom, down), max(nearest, near)
        first, last = int(max(np.ceil(left - 0.01), 0)), int(min(np.floor(right + 0.01), width - 1))
        for row in range(
            int(max(np.ceil(top - 0.01), 0)), int(min(np.floor(bottom + 0.01), height - 1)) + 1
        ):
            for column in range(first, last + 1, LANES):
                # This solid's own samples came first, and so lie in front.
                free = (load(codes, (row, column)) == 0) & (counting() < last + 1 - column)
                if bits(free & (load(nearness, (row, column)) < nearest)):
                    return False
        return True

    for layer in orders[0]:
        for row in orders[1]:
            for column in orders[2]:
                if not crossed[layer, row, column]:
                    continue
                number = (layer * crossed.shape[1] + row) * crossed.shape[2] + column
                record = atomic_add(kept.records, number, 0)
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
                    mesh_bricks(source, brick, positions, traits, indices, ends)
                    for index in range(ends[0, 1]):
                        corners[index] = indices[index]
                    own = positions[: ends[0, 0]], traits[: ends[0, 0]], corners[: ends[0, 1]]
                    keep(kept, number, own[0], own[1], own[2], box)
                    if is_hidden():
                        continue
                unpack(own[0], own[1], turn, tagged, vertices)
                points, triangles = vertices[: len(own[0])], own[2]
                for plane in range(len(planes)):
                    if reach(plane, -1) < 0:
                        points, triangles = clipped(points, triangles, planes[plane])
                project(points, to_pixels, origin)
                count = useful(points, triangles, width, height, chosen)
                fill(points, triangles, chosen[:count], tagged, width, nearness, codes)
