"""Compiled kernels that cut and fill one brick's triangles.

A vertex is a row of floats: its place, then the five numbers that index the shading tables.
Pixels' centres are at whole numbers, and a pixel is four bytes packed in one integer.
"""

import numpy as np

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
    """List the triangles that face the camera and whose box holds a pixel's centre."""
    count, right, bottom = _U(0), _F(width), _F(height)
    for first in range(0, len(corners), 3):
        a, b, c = _U(corners[_U(first)]), _U(corners[_U(first + 1)]), _U(corners[_U(first + 2)])
        ax, bx, cx = vertices[a, X], vertices[b, X], vertices[c, X]
        ay, by, cy = vertices[a, Y], vertices[b, Y], vertices[c, Y]
        # Always written, and kept by counting: a branch here would be unpredictable.
        chosen[count] = first
        count += _U(
            ((bx - ax) * (cy - ay) < (by - ay) * (cx - ax))
            & (max(np.ceil(min(ax, bx, cx)), _F(0)) < min(max(ax, bx, cx), right))
            & (max(np.ceil(min(ay, by, cy)), _F(0)) < min(max(ay, by, cy), bottom))
        )
    return int(count)


@kernel
def fill(
    vertices: np.ndarray,
    corners: np.ndarray,
    chosen: np.ndarray,
    lights: np.ndarray,
    bases: np.ndarray,
    pixels: np.ndarray,
    origin: tuple[int, int],
    nearness: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Fill and shade the chosen triangles, row by row.

    `nearness` and `covered`, which has a bit per pixel, start at the (x, y) `origin` in `pixels`.
    With no `bases`, the `lights` are finished colours.
    """
    height, width = nearness.shape
    tagged, last = bases.size > 0, _F(NORMAL_STEPS - 0.5)
    for first in chosen:
        a, b, c = _U(corners[first]), _U(corners[first + _U(1)]), _U(corners[first + _U(2)])
        a, b = (b, a) if vertices[b, Y] < vertices[a, Y] else (a, b)
        b, c = (c, b) if vertices[c, Y] < vertices[b, Y] else (b, c)
        a, b = (b, a) if vertices[b, Y] < vertices[a, Y] else (a, b)
        ax, bx, cx = vertices[a, X], vertices[b, X], vertices[c, X]
        ay, by, cy = vertices[a, Y], vertices[b, Y], vertices[c, Y]
        # Both triangles on an edge work it out from its upper end, so no pixel falls between.
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / (by - ay), (cx - bx) / (cy - by)
        scale = _F(1) / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))

        def slopes(part: int) -> tuple[float, float, float]:
            at_a = vertices[a, part]  # noqa: B023 (closures are inlined at once)
            to_b, to_c = (vertices[b, part] - at_a) * scale, (vertices[c, part] - at_a) * scale  # noqa: B023
            return at_a, to_b * (cy - ay) - to_c * (by - ay), to_c * (bx - ax) - to_b * (cx - ax)  # noqa: B023

        z, u, v = slopes(Z), slopes(ACROSS), slopes(UP)
        s, g, p = (slopes(SHARE), slopes(GAP), slopes(STRIPE)) if tagged else (z, z, z)
        for row in range(int(max(np.ceil(ay), _F(0))), int(min(np.ceil(cy), _F(height)))):
            y = _F(row)
            one = ax + (y - ay) * long
            other = ax + (y - ay) * upper if y < by else bx + (y - by) * lower
            start = int(min(max(np.ceil(min(one, other)), _F(0)), _F(width)))
            stop = int(min(max(np.ceil(max(one, other)), _F(0)), _F(width)))
            down, line = y - ay, _U(row + origin[1])
            column = start
            while column < stop:
                along = _F(column) - ax
                near = z[0] + along * z[1] + down * z[2]
                if near > nearness[_U(row), _U(column)]:
                    nearness[_U(row), _U(column)] = near
                    covered[_U(row), _U(column >> 6)] |= np.uint64(1) << np.uint64(column & 63)
                    across = min(max(u[0] + along * u[1] + down * u[2], _F(0)), last)
                    up = min(max(v[0] + along * v[1] + down * v[2], _F(0)), last)
                    colour = lights[_U(np.int32(up) & 255), _U(np.int32(across) & 255)]
                    if tagged:
                        share = _step(s[0] + along * s[1] + down * s[2], SHARED_STEPS)
                        gap = _step(g[0] + along * g[1] + down * g[2], MISSING_STEPS)
                        stripe = np.int32(p[0] + along * p[1] + down * p[2]) % STRIPE_STEPS
                        colour = lit(bases[_U(share), _U(gap * STRIPE_STEPS + stripe)], colour)
                    pixels[line, _U(column + origin[0])] = colour
                column += 1


@kernel
def _step(place: float, steps: int) -> int:
    return min(max(np.int32(place), 0), steps - 1)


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
