"""Find the bricks that nearer surfaces hide, from the depth drawn so far. None in sight is lost."""

import numpy as np

from stereoview.kernels import kernel

_TILE = 4


@kernel
def screen_bounds(boxes: np.ndarray, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """For (N, 2, 3) boxes in front of the camera: left, bottom, right, top and least depth."""
    bounds = np.empty((len(boxes), 5))
    for box in range(len(boxes)):
        left = bottom = near = np.inf
        right = top = -np.inf
        for corner in range(8):
            x, y, z = (
                boxes[box, corner & 1, 0],
                boxes[box, corner >> 1 & 1, 1],
                boxes[box, corner >> 2, 2],
            )
            half = 0.5 / (x * matrix[0, 3] + y * matrix[1, 3] + z * matrix[2, 3] + matrix[3, 3])
            u = 0.5 + half * (x * matrix[0, 0] + y * matrix[1, 0] + z * matrix[2, 0] + matrix[3, 0])
            v = 0.5 + half * (x * matrix[0, 1] + y * matrix[1, 1] + z * matrix[2, 1] + matrix[3, 1])
            d = 0.5 + half * (x * matrix[0, 2] + y * matrix[1, 2] + z * matrix[2, 2] + matrix[3, 2])
            left, right, near = min(left, u), max(right, u), min(near, d)
            bottom, top = min(bottom, v), max(top, v)
        bounds[box, 0], bounds[box, 1] = left * width, bottom * height
        bounds[box, 2], bounds[box, 3], bounds[box, 4] = right * width, top * height, near
    return bounds


@kernel
def may_show(bounds: np.ndarray, depths: np.ndarray, x0: int, y0: int) -> np.ndarray:
    """Which bounds have a pixel in which nothing nearer has been drawn.

    Parameters
    ----------
    depths : ndarray of uint32, shape (H, W)
        Packed depth and stencil, read from (x0, y0) up. Outside it, nothing shows.
    """
    height, width = depths.shape
    farthest = np.zeros((height // _TILE + 1, width // _TILE + 1), np.uint32)
    columns = np.empty(width, np.uint32)
    for row in range(len(farthest)):
        columns[:] = 0
        for y in range(row * _TILE, min(row * _TILE + _TILE, height)):
            for x in range(width):
                columns[x] = max(columns[x], depths[y, x])
        for x in range(width):
            farthest[row, x // _TILE] = max(farthest[row, x // _TILE], columns[x])

    shows = np.zeros(len(bounds), np.bool_)
    for box in range(len(bounds)):
        near = (bounds[box, 4] - 1e-5) * 2.0**32
        left = int(max(bounds[box, 0] - x0, 0)) // _TILE
        right = int(min(bounds[box, 2] - x0, width - 1)) // _TILE
        bottom = int(max(bounds[box, 1] - y0, 0)) // _TILE
        top = int(min(bounds[box, 3] - y0, height - 1)) // _TILE
        for row in range(bottom, top + 1):
            for column in range(left, right + 1):
                shows[box] |= farthest[row, column] >= near
            if shows[box]:
                break
    return shows
