"""Compiled kernels that cut and fill one brick's triangles.

A vertex is a row of floats: its place, then the five numbers that index the shading tables.
Pixels' centres are at whole numbers, and a pixel is four bytes packed in one integer.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stereoview.kernels import kernel
from stereoview.scene.mesh import MISSING, SHARED
from stereoview.scene.shading import (
    MISSING_STEPS,
    NORMAL_STEPS,
    SHARED_STEPS,
    STRIPE_STEPS,
    STRIPES,
)

PARTS = 8
X, Y, Z, ACROSS, UP, SHARE, GAP, STRIPE = range(PARTS)
ALL_BITS = np.uint64(2**64 - 1)

_F, _U = np.float32, np.uintp


@kernel
def unpack(
    positions: np.ndarray, traits: np.ndarray, turn: np.ndarray, tagged: bool, vertices: np.ndarray
) -> None:
    """Fill `vertices` from a mesh's. The two rows of `turn` are the camera's right and up."""
    middle = _F(NORMAL_STEPS / 2)
    for index in range(len(positions)):
        x, y, z = positions[index, 0], positions[index, 1], positions[index, 2]
        a, b, c = _F(traits[index, 0]), _F(traits[index, 1]), _F(traits[index, 2])
        vertices[index, X], vertices[index, Y], vertices[index, Z] = x, y, z
        vertices[index, ACROSS] = middle + a * turn[0, 0] + b * turn[0, 1] + c * turn[0, 2]
        vertices[index, UP] = middle + a * turn[1, 0] + b * turn[1, 1] + c * turn[1, 2]
        if tagged:
            tag = traits[index, 3]
            vertices[index, SHARE] = (tag & SHARED) * ((SHARED_STEPS - 1) / SHARED) + 0.5
            vertices[index, GAP] = (tag & MISSING) * (MISSING_STEPS - 1) + 0.5
            vertices[index, STRIPE] = STRIPE_STEPS * (
                x * STRIPES[0] + y * STRIPES[1] + z * STRIPES[2]
            )


@kernel
def clipped(
    vertices: np.ndarray, corners: np.ndarray, plane: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The part of some triangles that a plane keeps."""
    heights, crossed = np.empty(len(vertices), np.float32), 0
    for index in range(len(vertices)):
        heights[index] = plane[3]
        for axis in range(3):
            heights[index] += vertices[index, axis] * plane[axis]
    for first in range(0, len(corners), 3):
        a, b, c = heights[corners[first]], heights[corners[first + 1]], heights[corners[first + 2]]
        crossed += min(a, b, c) < 0 <= max(a, b, c)
    more = np.empty((len(vertices) + 2 * crossed, PARTS), np.float32)
    for index in range(len(vertices)):
        for part in range(PARTS):
            more[index, part] = vertices[index, part]
    kept, ring = np.empty(len(corners) + 3 * crossed, np.uint16), np.empty(4, np.uint16)
    count, used = len(vertices), 0
    for first in range(0, len(corners), 3):
        sides = 0
        for side in range(3):
            start, end = corners[first + side], corners[first + (side + 1) % 3]
            if heights[start] >= 0:
                ring[sides], sides = start, sides + 1
            if (heights[start] >= 0) != (heights[end] >= 0):
                # Always from the kept end, so that both triangles on an edge get the same point.
                inner, outer = (start, end) if heights[start] >= 0 else (end, start)
                share = heights[inner] / (heights[inner] - heights[outer])
                for part in range(PARTS):
                    run = vertices[outer, part] - vertices[inner, part]
                    more[count, part] = vertices[inner, part] + share * run
                ring[sides], sides, count = count, sides + 1, count + 1
        for corner in range(1, sides - 1):
            kept[used], kept[used + 1], kept[used + 2] = ring[0], ring[corner], ring[corner + 1]
            used += 3
    return more, kept[:used]


@kernel
def project(vertices: np.ndarray, to_pixels: np.ndarray) -> None:
    """Turn each place into a pixel's x and y, and a nearness: one over the distance."""
    m = to_pixels
    for index in range(len(vertices)):
        x, y, z = vertices[index, X], vertices[index, Y], vertices[index, Z]
        nearness = _F(1) / (x * m[0, 2] + y * m[1, 2] + z * m[2, 2] + m[3, 2])
        vertices[index, X] = (x * m[0, 0] + y * m[1, 0] + z * m[2, 0] + m[3, 0]) * nearness
        vertices[index, Y] = (x * m[0, 1] + y * m[1, 1] + z * m[2, 1] + m[3, 1]) * nearness
        vertices[index, Z] = nearness


@kernel
def useful(
    vertices: np.ndarray, corners: np.ndarray, width: int, height: int, chosen: np.ndarray
) -> int:
    """List the triangles that face the camera and whose box holds a pixel's centre.

    Here and below, an item is always written and kept by counting: a branch would be unpredictable.
    """
    count, right, bottom = _U(0), _F(width), _F(height)
    for first in range(0, len(corners), 3):
        a, b, c = _U(corners[_U(first)]), _U(corners[_U(first + 1)]), _U(corners[_U(first + 2)])
        ax, bx, cx = vertices[a, X], vertices[b, X], vertices[c, X]
        ay, by, cy = vertices[a, Y], vertices[b, Y], vertices[c, Y]
        chosen[count] = first
        count += _U(
            ((bx - ax) * (cy - ay) < (by - ay) * (cx - ax))
            & (max(np.ceil(min(ax, bx, cx)), _F(0)) < min(max(ax, bx, cx), right))
            & (max(np.ceil(min(ay, by, cy)), _F(0)) < min(max(ay, by, cy), bottom))
        )
    return np.intp(count)


@kernel
def find_spans(
    vertices: np.ndarray,
    corners: np.ndarray,
    chosen: np.ndarray,
    width: int,
    covered: np.ndarray,
    spans: np.ndarray,
) -> int:
    """List the triangles' runs of pixels that are not wholly covered: triangle, row, start, stop.

    `chosen` is left holding the triangles that have one, and the runs count in that list.
    """
    count = shown = _U(0)
    right, bottom = _F(width), _F(len(covered))
    for index in range(len(chosen)):
        first = chosen[index]
        a, b, c = _U(corners[first]), _U(corners[first + _U(1)]), _U(corners[first + _U(2)])
        ax, bx, cx = vertices[a, X], vertices[b, X], vertices[c, X]
        ay, by, cy = vertices[a, Y], vertices[b, Y], vertices[c, Y]
        ax, ay, bx, by = _upper_first(ax, ay, bx, by)
        bx, by, cx, cy = _upper_first(bx, by, cx, cy)
        ax, ay, bx, by = _upper_first(ax, ay, bx, by)
        # Both triangles on an edge work it out from its upper end, so no pixel falls between.
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / (by - ay), (cx - bx) / (cy - by)
        top, end, before = (
            np.int32(max(np.ceil(ay), _F(0))),
            np.int32(min(np.ceil(cy), bottom)),
            count,
        )
        for row in range(top, end):
            y = _F(row)
            one, above, below = ax + (y - ay) * long, ax + (y - ay) * upper, bx + (y - by) * lower
            other = above if y < by else below
            start = np.int32(min(max(np.ceil(min(one, other)), _F(0)), right))
            stop = np.int32(min(max(np.ceil(max(one, other)), _F(0)), right))
            # The open pixels from the start on, and one that stands for all in the next word.
            open_bits = ~covered[_U(row), _U(start >> 6)] >> np.uint64(start & 63)
            to_open = min(np.int64(trailing_zeros(open_bits)), 64 - (start & 63))
            spans[count, 0], spans[count, 1] = shown, row
            spans[count, 2], spans[count, 3] = start + to_open, stop
            count += _U(start + to_open < stop)
        chosen[shown] = first
        shown += _U(count > before)
    return np.intp(count)


@kernel
def _upper_first(ax: float, ay: float, bx: float, by: float) -> tuple[float, float, float, float]:
    swap = by < ay
    return bx if swap else ax, min(ay, by), ax if swap else bx, max(ay, by)


@kernel
def find_ramps(
    vertices: np.ndarray, corners: np.ndarray, chosen: np.ndarray, parts: int, ramps: np.ndarray
) -> None:
    """For each triangle, its first vertex, and how each part changes with x and with y."""
    for index in range(len(chosen)):
        first = chosen[index]
        a, b, c = _U(corners[first]), _U(corners[first + _U(1)]), _U(corners[first + _U(2)])
        bx, by = vertices[b, X] - vertices[a, X], vertices[b, Y] - vertices[a, Y]
        cx, cy = vertices[c, X] - vertices[a, X], vertices[c, Y] - vertices[a, Y]
        scale = _F(1) / (bx * cy - by * cx)
        ramps[index, 0, X], ramps[index, 0, Y] = vertices[a, X], vertices[a, Y]
        for part in range(Z, parts):
            at_a = vertices[a, _U(part)]
            to_b, to_c = (
                (vertices[b, _U(part)] - at_a) * scale,
                (vertices[c, _U(part)] - at_a) * scale,
            )
            ramps[index, 0, _U(part)] = at_a
            ramps[index, 1, _U(part)] = to_b * cy - to_c * by
            ramps[index, 2, _U(part)] = to_c * bx - to_b * cx


@kernel
def fill(
    spans: np.ndarray,
    ramps: np.ndarray,
    lights: np.ndarray,
    bases: np.ndarray,
    pixels: np.ndarray,
    origin: tuple[int, int],
    nearness: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Shade runs of pixels, where they are the nearest so far.

    `nearness` and `covered`, which has a bit per pixel, start at the (x, y) `origin` in `pixels`.
    With no `bases`, the `lights` are finished colours.
    """

    def ramp(own: int, part: int, along: float, down: float) -> float:
        return ramps[own, 0, part] + along * ramps[own, 1, part] + down * ramps[own, 2, part]

    tagged = bases.size > 0
    for index in range(len(spans)):
        own, row, column, stop = (
            _U(spans[index, 0]),
            spans[index, 1],
            spans[index, 2],
            spans[index, 3],
        )
        down, line = _F(row) - ramps[own, 0, Y], _U(row + origin[1])
        while column < stop:
            along = _F(column) - ramps[own, 0, X]
            near = ramp(own, Z, along, down)
            if near > nearness[_U(row), _U(column)]:
                nearness[_U(row), _U(column)] = near
                covered[_U(row), _U(column >> 6)] |= np.uint64(1) << np.uint64(column & 63)
                colour = lights[
                    _step(ramp(own, UP, along, down), NORMAL_STEPS),
                    _step(ramp(own, ACROSS, along, down), NORMAL_STEPS),
                ]
                if tagged:
                    gap = _step(ramp(own, GAP, along, down), MISSING_STEPS) * _U(STRIPE_STEPS)
                    stripe = _U(np.int32(ramp(own, STRIPE, along, down)) % STRIPE_STEPS)
                    colour = lit(
                        bases[_step(ramp(own, SHARE, along, down), SHARED_STEPS), gap + stripe],
                        colour,
                    )
                pixels[line, _U(column + origin[0])] = colour
            column += 1


@kernel
def _step(place: float, steps: int) -> int:
    return _U(min(max(np.int32(place), 0), steps - 1))


@kernel
def lit(base: int, light: int) -> np.uint32:
    """A premultiplied colour under an entry of the table of light."""
    base, light = np.int64(base), np.int64(light)
    alpha = base >> 24
    white, colour = (light >> 24) * alpha, alpha << 24
    for shift in range(0, 24, 8):
        colour |= ((base >> shift & 255) * (light >> shift & 255) + white + 127) // 255 << shift
    return np.uint32(colour)


@kernel
def lit_table(base: int, lights: np.ndarray) -> np.ndarray:
    colours = np.empty_like(lights)
    for row in range(lights.shape[0]):
        for column in range(lights.shape[1]):
            colours[row, column] = lit(base, lights[row, column])
    return colours
