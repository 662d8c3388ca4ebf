"""Compiled kernels that work on one brick of a volume: its range, and its piece of the surface.

Volumes are indexed (z, y, x). A brick spans `BRICK` cells a side, and shares its outer samples
with its neighbours. NaN counts as outside the surface.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stereoview.kernels import kernel
from stereoview.lanes import LANES, bits, load
from stereoview.scene.cases import CASE_EDGES, CASE_LENGTHS
from stereoview.scene.mesh import MISSING, SHARED

_SIDE = LANES  # a row of samples is then one load, and a layer of them one integer's bits
BRICK = _SIDE - 1
_EACH_ROW = 0x0101010101010101
Pair = tuple[Any, Any]
_F, _U = np.float32, np.uintp
_TINY = np.float32(1e-37)
MOST_VERTICES = 3 * BRICK * _SIDE**2
MOST_INDICES = CASE_EDGES.shape[1] * BRICK**3
# Each edge of a case as an offset into a brick's (z, y, x, axis) table of vertices.
_CASE_OFFSETS = np.ravel_multi_index(
    (CASE_EDGES >> 2 & 1, CASE_EDGES >> 1 & 1, CASE_EDGES & 1, CASE_EDGES >> 3), (_SIDE,) * 3 + (3,)
).astype(np.int16)


class Source(NamedTuple):
    """What a surface is meshed from. `tags` and `other` are shaped like `values`, or empty."""

    values: np.ndarray
    level: float
    axes: np.ndarray  # the samples' positions along x, y and z; then one over their spacings
    tags: np.ndarray
    other: (
        np.ndarray
    )  # vertices are tagged with how much of the solid near them is in its solid too
    other_level: float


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
    source: Source,
    bricks: np.ndarray,
    positions: np.ndarray,
    traits: np.ndarray,
    indices: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Run marching cubes on some bricks.

    Parameters
    ----------
    bricks : ndarray of int, shape (N, 3)
        Layer, row and column of each brick.
    positions, traits, indices : ndarray
        Output, with room for `MOST_VERTICES` and `MOST_INDICES` a brick. A vertex's traits are
        its outward normal times 127, then its tag.
    ends : ndarray of int, shape (N, 2)
        Output: where each brick's vertices and indices end.
    """
    values, axes, cut, other_cut = (
        source.values,
        source.axes,
        _F(source.level),
        _F(source.other_level),
    )
    samples, marks, others = values.ravel(), source.tags.ravel(), source.other.ravel()
    sizes, strides = values.shape[::-1], (1, values.shape[2], values.shape[1] * values.shape[2])

    # Closures are inlined. Passing arrays to a function costs a locked reference count per call,
    # which the threads would fight over.
    def slope_across(
        axis: int, index: int, ends: tuple[int, int], shares: Pair, stand_ins: Pair
    ) -> float:
        back, on = strides[axis] * (index > 0), strides[axis] * (index < sizes[axis] - 1)
        first = _rise(samples[_U(ends[0] - back)], samples[_U(ends[0] + on)], stand_ins[0])
        last = _rise(samples[_U(ends[1] - back)], samples[_U(ends[1] + on)], stand_ins[1])
        return (shares[0] * first + shares[1] * last) * axes[3 + axis, _U(index)]

    def share_around(at: int, x: int, y: int, z: int) -> int:
        """Of the samples inside, within a step of one, by weights of 1, 2 and 1 along each axis."""
        shared, total, present = 0, 0, 2 | (x > 0) | (x < sizes[0] - 1) << 2
        for up in range(-int(z > 0), 1 + int(z < sizes[2] - 1)):
            for north in range(-int(y > 0), 1 + int(y < sizes[1] - 1)):
                row = at + north * strides[1] + up * strides[2]
                read, weight = (
                    min(max(row - 1, 0), len(samples) - LANES),
                    (2 - abs(up)) * (2 - abs(north)),
                )
                own = bits(load(samples, (read,)) >= cut) << 1 >> row - read & present
                both = bits(load(others, (read,)) >= other_cut) << 1 >> row - read & own
                total += weight * ((own & 3) + (own >> 2))
                shared += weight * ((both & 3) + (both >> 2))
        return int(shared * _F(SHARED) / total) & SHARED

    inside = np.empty(_SIDE + 1, np.int64)  # for each layer, a bit per sample
    vertex_at = np.empty(3 * _SIDE**3, np.uint32)
    vertex_count = index_count = 0
    for brick in range(len(bricks)):
        z0, y0, x0 = bricks[brick, 0] * BRICK, bricks[brick, 1] * BRICK, bricks[brick, 2] * BRICK
        depth, height = min(_SIDE, sizes[2] - z0), min(_SIDE, sizes[1] - y0)
        width, corner = min(_SIDE, sizes[0] - x0), x0 + y0 * strides[1] + z0 * strides[2]
        # The samples of a layer that lie in the volume, and those that have a next along x and y.
        present = (1 << width) - 1
        present *= _EACH_ROW >> _SIDE * (_SIDE - height)
        has_next = present & present >> 1 & ~(_EACH_ROW << BRICK), present & _down(present)

        for k in range(depth):
            layer = 0
            for j in range(height):
                at = corner + j * strides[1] + k * strides[2]
                read = min(at, len(samples) - LANES)
                layer |= bits(load(samples, (read,)) >= cut) >> at - read << _SIDE * j
            inside[k] = inside[k + 1] = layer & present

        for axis in range(3):
            one, two = (axis + 1) % 3, (axis + 2) % 3
            for k in range(depth):
                own = inside[k]
                along_x, along_y = (own ^ own >> 1) & has_next[0], (own ^ _down(own)) & has_next[1]
                crossed = (along_x, along_y, own ^ inside[k + 1])[axis]
                while crossed:
                    bit = trailing_zeros(crossed)
                    crossed &= crossed - 1
                    place = x0 + (bit & BRICK), y0 + (bit >> 3), z0 + k
                    at = place[0] + place[1] * strides[1] + place[2] * strides[2]
                    edge, vertex = (at, at + strides[axis]), _U(vertex_count)
                    vertex_at[_U((k * _SIDE**2 + bit) * 3 + axis)] = vertex_count
                    vertex_count += 1

                    first, last, tag = samples[_U(edge[0])], samples[_U(edge[1])], 0
                    share, is_inside = (first - cut) / (first - last), first >= cut
                    shares, rise = (_F(1) - share, share), abs(last - first)
                    if share != share:  # a missing end: the surface lies halfway to it
                        share, tag, rise = (
                            _F(0.5),
                            MISSING,
                            _F(2) * abs((first if is_inside else last) - cut),
                        )
                        shares = _F(is_inside), _F(not is_inside)
                        first = last = first if is_inside else last
                    if len(marks):
                        near, far = marks[_U(edge[0])], marks[_U(edge[1])]
                        tag |= near | far & MISSING if is_inside else far | near & MISSING
                    if len(others):
                        on = int(not is_inside)
                        x, y, z = (
                            place[0] + on * (axis == 0),
                            place[1] + on * (axis == 1),
                            place[2] + on * (axis == 2),
                        )
                        tag |= share_around(edge[on], x, y, z)
                    stand_ins = cut - abs(first - cut), cut - abs(last - cut)

                    start = axes[axis, _U(place[axis])]
                    length = axes[axis, _U(place[axis] + 1)] - start
                    positions[vertex, axis] = start + share * length
                    positions[vertex, one] = axes[one, _U(place[one])]
                    positions[vertex, two] = axes[two, _U(place[two])]
                    # The edge's own slope is exact, so that noise cannot turn the normal inward.
                    a = np.float64(max(rise, _TINY)) / max(length, _TINY) * (1 - 2 * is_inside)
                    b = np.float64(slope_across(one, place[one], edge, shares, stand_ins))
                    c = np.float64(slope_across(two, place[two], edge, shares, stand_ins))
                    scale = -127 / np.sqrt(a * a + b * b + c * c)
                    traits[vertex, axis], traits[vertex, one] = a * scale, b * scale
                    traits[vertex, two], traits[vertex, 3] = c * scale, tag

        for k in range(depth - 1):
            below, above = inside[k], inside[k + 1]
            some, every = below | above, below & above
            some, every = some | _down(some), every & _down(every)
            crossed = (some | some >> 1) & ~(every & every >> 1) & has_next[0] & has_next[1]
            while crossed:
                bit = trailing_zeros(crossed)
                crossed &= crossed - 1
                low, high = below >> bit, above >> bit
                case = _U(low & 3 | low >> 6 & 12 | (high & 3 | high >> 6 & 12) << 4)
                cell = (k * _SIDE**2 + bit) * 3
                # Most cases have up to three triangles, and a fixed count is quicker than a branch.
                for slot in range(max(CASE_LENGTHS[case], 9)):
                    offset = _CASE_OFFSETS[case, _U(slot)]
                    indices[_U(index_count + slot)] = vertex_at[_U(cell + offset)]
                index_count += CASE_LENGTHS[case]
        ends[brick, 0], ends[brick, 1] = vertex_count, index_count


@kernel
def _down(layer: int) -> int:
    """Each sample's neighbour along y."""
    return layer >> _SIDE & (1 << _SIDE * BRICK) - 1


@kernel
def _rise(before: float, after: float, stand_in: float) -> float:
    """A missing sample's stand-in puts the surface halfway to it."""
    return (after if after == after else stand_in) - (before if before == before else stand_in)
