"""Drop the triangles that cannot colour a pixel: they face away, or fall between pixel centres.

Software OpenGL sets up every triangle on one core, and in a fine mesh most are of that kind.
"""

import numpy as np

from stereoview.kernels import kernel
from stereoview.scene.bricks import MOST_VERTICES

# How far, in pixels, OpenGL's rounding may move a corner. Doubtful triangles are kept.
_SLACK = np.float32(1 / 200)


@kernel
def sieve(
    positions: np.ndarray,
    indices: np.ndarray,
    offsets: np.ndarray,
    bricks: np.ndarray,
    to_pixels: np.ndarray,
    width: int,
    height: int,
) -> np.ndarray:
    """The indices of the triangles worth drawing, from some bricks in front of the camera.

    Parameters
    ----------
    offsets : ndarray, shape (B + 1, 2)
        Each brick's first vertex and first index.
    to_pixels : ndarray of float32, shape (4, 3)
        To homogeneous pixels, with y up and the pixels' centres at whole numbers.
    """
    room = 0
    for brick in bricks:
        room += offsets[brick + 1, 1] - offsets[brick, 1]
    kept, count = np.empty(room + 3, np.uint32), np.uintp(0)
    xs, ys = np.empty(MOST_VERTICES, np.float32), np.empty(MOST_VERTICES, np.float32)
    m = to_pixels
    right, top, zero = np.float32(width - 1), np.float32(height - 1), np.float32(0)
    for brick in bricks:
        first = offsets[brick, 0]
        own = positions[first : offsets[brick + 1, 0]]
        for vertex in range(len(own)):
            x, y, z = own[vertex, 0], own[vertex, 1], own[vertex, 2]
            w = x * m[0, 2] + y * m[1, 2] + z * m[2, 2] + m[3, 2]
            xs[vertex] = (x * m[0, 0] + y * m[1, 0] + z * m[2, 0] + m[3, 0]) / w
            ys[vertex] = (x * m[0, 1] + y * m[1, 1] + z * m[2, 1] + m[3, 1]) / w
        corners = indices[offsets[brick, 1] : offsets[brick + 1, 1]]
        for triangle in range(len(corners) // 3):
            i, j, k = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
            a, b, c = np.uintp(i - first), np.uintp(j - first), np.uintp(k - first)
            ax, ay, bx, by, cx, cy = xs[a], ys[a], xs[b], ys[b], xs[c], ys[c]
            least_x, most_x = min(ax, bx, cx) - _SLACK, max(ax, bx, cx) + _SLACK
            least_y, most_y = min(ay, by, cy) - _SLACK, max(ay, by, cy) + _SLACK
            slack = _SLACK * 2 * (most_x - least_x + most_y - least_y)
            x0, x1 = max(np.ceil(least_x), zero), min(np.floor(most_x), right)
            y0, y1 = max(np.ceil(least_y), zero), min(np.floor(most_y), top)
            # Twice the area between each side and the first centre, which sum to the triangle's.
            ab = (ax - x0) * (by - y0) - (ay - y0) * (bx - x0)
            bc = (bx - x0) * (cy - y0) - (by - y0) * (cx - x0)
            ca = (cx - x0) * (ay - y0) - (cy - y0) * (ax - x0)
            # And the most that each can be at any centre in the box.
            across, up = x1 - x0, y1 - y0
            best_ab = ab + max(across * (ay - by), zero) + max(up * (bx - ax), zero)
            best_bc = bc + max(across * (by - cy), zero) + max(up * (cx - bx), zero)
            best_ca = ca + max(across * (cy - ay), zero) + max(up * (ax - cx), zero)
            area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
            # Always written, and kept by counting: a branch here would be unpredictable.
            kept[count], kept[count + np.uintp(1)], kept[count + np.uintp(2)] = i, j, k
            useful = (min(across, up) >= 0) & (min(best_ab, best_bc, best_ca, area) >= -slack)
            count += np.uintp(3 * useful)
    return kept[:count]
