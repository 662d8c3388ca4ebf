"""Compiled kernels that work on one brick of a volume: its range, and its piece of the surface.

Volumes are indexed (z, y, x). A brick spans `BRICK` cells a side, and shares its outer samples
with its neighbours. NaN counts as outside the surface.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stereoview.kernels import kernel
from stereoview.scene.cases import CASE_EDGES, CASE_LENGTHS
from stereoview.scene.mesh import MISSING

BRICK = 8
_SIDE = BRICK + 1
_TINY = np.float32(1e-20)
MOST_VERTICES = 3 * BRICK * _SIDE**2
MOST_INDICES = CASE_EDGES.shape[1] * BRICK**3
# Each edge of a case as an offset into a brick's (z, y, x, axis) table of vertices.
_CASE_OFFSETS = np.ravel_multi_index(
    (CASE_EDGES >> 2 & 1, CASE_EDGES >> 1 & 1, CASE_EDGES & 1, CASE_EDGES >> 3), (_SIDE,) * 3 + (3,)
).astype(np.int16)


@kernel
def measure_layer(values: np.ndarray, layer: int, low: np.ndarray, high: np.ndarray) -> None:
    """Find the least and greatest value in each brick of one layer. NaN reads as -inf."""
    depth, height, width = values.shape
    least, most = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(low.shape[1]):
        least[:], most[:] = np.inf, -np.inf
        for z in range(layer * BRICK, min(layer * BRICK + _SIDE, depth)):
            for y in range(row * BRICK, min(row * BRICK + _SIDE, height)):
                line = values[z, y]
                for x in range(width):
                    value = line[x] if line[x] == line[x] else np.float32(-np.inf)
                    least[x] = value if value < least[x] else least[x]
                    most[x] = value if value > most[x] else most[x]
        for column in range(low.shape[2]):
            lowest, highest = least[column * BRICK], most[column * BRICK]
            for x in range(column * BRICK, min(column * BRICK + _SIDE, width)):
                lowest, highest = min(lowest, least[x]), max(highest, most[x])
            low[layer, row, column], high[layer, row, column] = lowest, highest


@kernel
def mesh_bricks(
    values: np.ndarray,
    tags: np.ndarray,
    axes: np.ndarray,
    level: float,
    bricks: np.ndarray,
    positions: np.ndarray,
    traits: np.ndarray,
    indices: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Run marching cubes on some bricks.

    Parameters
    ----------
    values, tags : ndarray, shape (Z, Y, X)
        `tags` may be empty.
    axes : ndarray of float32, shape (6, max(Z, Y, X))
        The samples' positions along x, y and z; then one over the distance between neighbours.
    bricks : ndarray of int, shape (N, 3)
        Layer, row and column of each brick.
    positions, traits, indices : ndarray
        Output, with room for `MOST_VERTICES` and `MOST_INDICES` a brick. A vertex's traits are
        its outward normal times 127, then its tag.
    ends : ndarray of int, shape (N, 2)
        Output: where each brick's vertices and indices end.
    """

    cut = np.float32(level)

    # Closures are inlined. Passing arrays to a function costs a locked reference count per call,
    # which the threads would fight over.
    def sample(z: int, y: int, x: int) -> float:
        return values[np.uintp(z), np.uintp(y), np.uintp(x)]

    def gradient(z: int, y: int, x: int) -> tuple[float, float, float]:
        x0, x1 = max(x - 1, 0), min(x + 1, values.shape[2] - 1)
        y0, y1 = max(y - 1, 0), min(y + 1, values.shape[1] - 1)
        z0, z1 = max(z - 1, 0), min(z + 1, values.shape[0] - 1)
        stand_in = _stand_in(sample(z, y, x), cut)
        return (
            _rise(sample(z, y, x0), sample(z, y, x1), stand_in) * axes[3, np.uintp(x)],
            _rise(sample(z, y0, x), sample(z, y1, x), stand_in) * axes[4, np.uintp(y)],
            _rise(sample(z0, y, x), sample(z1, y, x), stand_in) * axes[5, np.uintp(z)],
        )

    def put_vertex(vertex: int, z: int, y: int, x: int, axis: int) -> None:
        """Where the surface crosses the edge that runs along `axis` from a sample."""
        w, v, u = z + (axis == 2), y + (axis == 1), x + (axis == 0)
        first, last, tag = sample(z, y, x), sample(w, v, u), 0
        gx, gy, gz = gradient(z, y, x)
        ox, oy, oz = gradient(w, v, u)
        share = (first - cut) / (first - last)
        if share != share:  # a missing end: the surface lies halfway to it
            share, tag = np.float32(0.5), MISSING
            if first == first:
                last, ox, oy, oz = _stand_in(first, cut), gx, gy, gz
            else:
                first, gx, gy, gz = _stand_in(last, cut), ox, oy, oz
        gx, gy, gz = gx + share * (ox - gx), gy + share * (oy - gy), gz + share * (oz - gz)
        is_inside = sample(z, y, x) >= cut
        if tags.size:
            one, other = tags[z, y, x], tags[w, v, u]
            tag |= one | other & MISSING if is_inside else other | one & MISSING

        px, py, pz = axes[0, np.uintp(x)], axes[1, np.uintp(y)], axes[2, np.uintp(z)]
        dx, dy, dz = axes[0, np.uintp(u)] - px, axes[1, np.uintp(v)] - py, axes[2, np.uintp(w)] - pz
        positions[vertex, 0], positions[vertex, 1] = px + share * dx, py + share * dy
        positions[vertex, 2] = pz + share * dz
        # Along the edge its own slope is exact, so that noise cannot turn the normal inward.
        slope = max(abs(last - first), _TINY) / max(dx + dy + dz, _TINY)
        slope = -slope if is_inside else slope
        gx, gy, gz = (
            slope if axis == 0 else gx,
            slope if axis == 1 else gy,
            slope if axis == 2 else gz,
        )
        scale = -127 / np.sqrt(np.float64(gx) ** 2 + np.float64(gy) ** 2 + np.float64(gz) ** 2)
        traits[vertex, 0], traits[vertex, 1] = gx * scale, gy * scale
        traits[vertex, 2], traits[vertex, 3] = gz * scale, tag

    inside = np.empty((_SIDE, _SIDE), np.int64)  # a bit per sample along x
    vertex_at = np.empty(3 * _SIDE**3, np.uint32)
    vertex_count = index_count = 0
    for brick in range(len(bricks)):
        z0, y0, x0 = bricks[brick, 0] * BRICK, bricks[brick, 1] * BRICK, bricks[brick, 2] * BRICK
        depth = min(_SIDE, values.shape[0] - z0)
        height = min(_SIDE, values.shape[1] - y0)
        width = min(_SIDE, values.shape[2] - x0)
        cells = (1 << width - 1) - 1

        for k in range(depth):
            for j in range(height):
                bits = 0
                for i in range(width):
                    bits |= int(sample(z0 + k, y0 + j, x0 + i) >= cut) << i
                inside[k, j] = bits

        for k in range(depth):
            for j in range(height):
                bits = inside[k, j]
                crossed = (
                    (bits ^ bits >> 1) & cells
                    | (bits ^ inside[k, min(j + 1, height - 1)]) << 16
                    | (bits ^ inside[min(k + 1, depth - 1), j]) << 32
                )
                while crossed:
                    axis, i = trailing_zeros(crossed) >> 4, trailing_zeros(crossed) & 15
                    crossed &= crossed - 1
                    vertex_at[np.uintp(((k * _SIDE + j) * _SIDE + i) * 3 + axis)] = vertex_count
                    put_vertex(np.uintp(vertex_count), z0 + k, y0 + j, x0 + i, axis)
                    vertex_count += 1

        for k in range(depth - 1):
            for j in range(height - 1):
                a, b, c, d = inside[k, j], inside[k, j + 1], inside[k + 1, j], inside[k + 1, j + 1]
                some, every = a | b | c | d, a & b & c & d
                crossed = (some | some >> 1) & ~(every & every >> 1) & cells
                while crossed:
                    i = trailing_zeros(crossed)
                    crossed &= crossed - 1
                    case = a >> i & 3 | (b >> i & 3) << 2 | (c >> i & 3) << 4 | (d >> i & 3) << 6
                    cell = ((k * _SIDE + j) * _SIDE + i) * 3
                    # Most cases have two triangles, and a fixed count is quicker than a branch.
                    for slot in range(max(CASE_LENGTHS[np.uintp(case)], 6)):
                        edge = np.uintp(cell + _CASE_OFFSETS[np.uintp(case), np.uintp(slot)])
                        indices[np.uintp(index_count + slot)] = vertex_at[edge]
                    index_count += CASE_LENGTHS[case]
        ends[brick, 0], ends[brick, 1] = vertex_count, index_count


@kernel
def _stand_in(beside: float, level: float) -> float:
    """A value for a missing sample, which puts the surface halfway to it."""
    return level - abs(beside - level)


@kernel
def _rise(before: float, after: float, stand_in: float) -> float:
    return (after if after == after else stand_in) - (before if before == before else stand_in)
