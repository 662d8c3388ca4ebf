"""Compiled kernels that cut and fill one brick's triangles.

A vertex is a row of floats: its place, then the five numbers that index the shading tables.
Samples lie at whole numbers.
"""

from typing import Any

import numpy as np

from stereoview.kernels import kernel
from stereoview.lanes import LANES, counting, load, spread, store, truncated, where
from stereoview.render.cpu.samples import LIGHTS, SURFACE
from stereoview.scene.mesh import MISSING, SHARED
from stereoview.scene.shading import (
    MISSING_STEPS,
    NORMAL_STEPS,
    SHARED_STEPS,
    STRIPE_STEPS,
    STRIPES,
)

PARTS = LANES
X, Y, Z, ACROSS, UP, SHARE, GAP, STRIPE = range(PARTS)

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
def project(vertices: np.ndarray, to_pixels: np.ndarray, corner: tuple[int, int]) -> None:
    """Turn each place into an x and y from a band's corner, and a nearness: one over the distance.

    The corner is taken off last, so that rounding is the same however the picture is divided.
    """
    m, left, top = to_pixels, _F(corner[0]), _F(corner[1])
    for index in range(len(vertices)):
        x, y, z = vertices[index, X], vertices[index, Y], vertices[index, Z]
        nearness = _F(1) / (x * m[0, 2] + y * m[1, 2] + z * m[2, 2] + m[3, 2])
        vertices[index, X] = (x * m[0, 0] + y * m[1, 0] + z * m[2, 0] + m[3, 0]) * nearness - left
        vertices[index, Y] = (x * m[0, 1] + y * m[1, 1] + z * m[2, 1] + m[3, 1]) * nearness - top
        vertices[index, Z] = nearness
        vertices[index, STRIPE] *= nearness  # stripes show perspective, even on one triangle


@kernel
def useful(
    vertices: np.ndarray, corners: np.ndarray, width: int, height: int, chosen: np.ndarray
) -> np.intp:
    """List the first corners of the triangles that face the camera and whose box holds a sample.

    Each is written, and then kept by counting: a branch would be unpredictable.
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
def fill(
    vertices: np.ndarray,
    corners: np.ndarray,
    chosen: np.ndarray,
    tagged: bool,
    width: int,
    nearness: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Write the chosen triangles' codes where they are nearest, eight samples at a time."""

    def fill_one(first: int, tagged: bool) -> None:
        a, b = load(vertices, (corners[first], 0)), load(vertices, (corners[first + _U(1)], 0))
        c = load(vertices, (corners[first + _U(2)], 0))
        left, right = (
            max(np.ceil(min(a[X], b[X], c[X])), _F(0)),
            min(max(a[X], b[X], c[X]), _F(width)),
        )
        top, bottom = (
            max(np.ceil(min(a[Y], b[Y], c[Y])), _F(0)),
            min(max(a[Y], b[Y], c[Y]), _F(len(codes))),
        )
        # How every part of a vertex changes with a step left, and with a step up.
        one, two = b - a, c - a
        scale = _F(-1) / (one[X] * two[Y] - one[Y] * two[X])
        leftward = (one * two[Y] - two * one[Y]) * scale
        upward = (two * one[X] - one * two[X]) * scale
        while left < right:
            x, y = counting() + left, top
            ax, bx, cx = spread(a[X]) - x, spread(b[X]) - x, spread(c[X]) - x
            to_right = where(x < right, spread(1), -1)
            while y < bottom:
                ay, by, cy = spread(a[Y]) - y, spread(b[Y]) - y, spread(c[Y]) - y
                # Both triangles on an edge take the same products, so no sample falls between.
                inside = _least(
                    _least(ay * bx - ax * by, to_right),
                    _least(by * cx - bx * cy, cy * ax - cx * ay),
                )
                ramps, at = (a, leftward, upward, (ax, ay)), (np.int32(y), np.int32(left))
                code = truncated(_ramp(ramps, UP)) * NORMAL_STEPS + truncated(_ramp(ramps, ACROSS))
                if tagged:
                    base = truncated(_ramp(ramps, SHARE)) * MISSING_STEPS + truncated(
                        _ramp(ramps, GAP)
                    )
                    stripe = truncated(_ramp(ramps, STRIPE) / _ramp(ramps, Z)) & STRIPE_STEPS - 1
                    code = code + (base * STRIPE_STEPS + stripe) * LIGHTS
                before, other = load(nearness, at), load(codes, at)
                gain = where(inside >= 0, _ramp(ramps, Z), 0) - before
                # As a plain choice this would compile to a masked store, which is slow on AMD.
                store(nearness, at, before + where(gain > 0, gain, 0))
                store(codes, at, where(gain > 0, (code & SURFACE - 1) + SURFACE, other))
                y += _F(1)
            left += _F(LANES)

    # Each loop gets its own copy, and the plain one then has registers to spare.
    for index in range(len(chosen) * tagged):
        fill_one(chosen[index], True)
    for index in range(len(chosen) * (not tagged)):
        fill_one(chosen[index], False)


@kernel
def _least(one: Any, other: Any) -> Any:
    return where(one < other, one, other)


@kernel
def _ramp(ramps: tuple[Any, Any, Any, Any], part: int) -> Any:
    a, leftward, upward, (to_left, to_top) = ramps
    return to_left * leftward[part] + a[part] + to_top * upward[part]
