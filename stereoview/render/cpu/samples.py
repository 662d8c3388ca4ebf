"""Compiled kernels that turn a band's samples into pixels.

A solid is first drawn as codes, so that only what stays in sight is shaded. A code is 0 for
nothing. On a surface it is `SURFACE`, plus a place in the table of light, plus `LIGHTS` times a
place in the table of colours. On a face it is the complement of a place among the faces' colours.

A colour is four premultiplied bytes in one integer. Each kernel wipes the samples that it has read,
so a band is left blank for the next, and empty space costs next to nothing.
"""

from typing import Any

import numpy as np

from stereoview.kernels import kernel
from stereoview.lanes import LANES, bits, load, store
from stereoview.scene.shading import MISSING_STEPS, NORMAL_STEPS, SHARED_STEPS, STRIPE_STEPS

LIGHTS = NORMAL_STEPS**2
SURFACE = LIGHTS * SHARED_STEPS * MISSING_STEPS * STRIPE_STEPS  # a power of two
TILE = 32  # pixels along a side

_U = np.uintp
_EVEN = 0x00FF00FF  # two of a colour's four bytes, with room to work on both at once


@kernel
def shade(
    codes: np.ndarray, lights: np.ndarray, bases: np.ndarray, faces: np.ndarray, colours: np.ndarray
) -> None:
    """Blend what the codes stand for onto `colours`. With no `bases`, `lights` are finished."""
    for start in range(0, len(codes), LANES):
        if not bits(load(codes, (start,)) != 0):
            continue
        for lane in range(LANES):
            at = _U(start + lane)
            code = codes[at]
            if not code:
                continue
            colour = lights[_U(code & LIGHTS - 1)]
            if code < 0:
                colour = faces[_U(~code)]
            elif bases.size:
                colour = lit(bases[_U(code - SURFACE) // _U(LIGHTS)], colour)
            if colour >> 24 < 255:
                colour = np.uint32(colour + _scaled(np.int64(colours[at]), 255 - (colour >> 24)))
            colours[at] = colour
        store(codes, (start,), 0)


@kernel
def _scaled(colour: Any, share: int) -> int:
    """Each byte times a share of 255, rounded down."""
    even, odd = (colour & _EVEN) * (share + 1), (colour >> 8 & _EVEN) * (share + 1)
    return even >> 8 & _EVEN | odd & _EVEN << 8


@kernel
def lit(base: Any, light: Any) -> np.uint32:
    """A colour under an entry of the table of light."""
    base, light = np.int64(base), np.int64(light)
    alpha = base >> 24
    white, colour = (light >> 24) * alpha, alpha << 24
    for shift in range(0, 24, 8):
        colour |= ((base >> shift & 255) * (light >> shift & 255) + white + 127) // 255 << shift
    return np.uint32(colour)


@kernel
def lit_table(base: int, lights: np.ndarray) -> np.ndarray:
    colours = np.empty_like(lights)
    for index in range(len(lights)):
        colours[index] = lit(base, lights[index])
    return colours


@kernel
def gather(
    colours: np.ndarray,
    nearness: np.ndarray,
    side: int,
    pixels: np.ndarray,
    place: tuple[int, int, int],
    touched: np.ndarray,
) -> None:
    """Put the mean of each square of samples, one or two a side, into blank `pixels`.

    `place` is the left, top and right of where they go. Their tiles are marked in `touched`.
    """
    for upper in range(0, len(colours), side):
        lower, y = upper + side - 1, _U(place[1] + upper // side)
        for start in range(0, colours.shape[1], LANES):
            if not bits(load(nearness, (upper, start)) + load(nearness, (lower, start)) > 0):
                continue
            first = place[0] + (start >> side - 1)
            count = min(LANES >> side - 1, place[2] - first)
            if count == LANES:
                store(pixels, (y, first), load(colours, (upper, start)))
            for step in range(count % LANES):
                left, right = _U(start + side * step), _U(start + side * step + side - 1)
                a, b = colours[_U(upper), left], colours[_U(upper), right]
                c, d = colours[_U(lower), left], colours[_U(lower), right]
                even = (a & _EVEN) + (b & _EVEN) + (c & _EVEN) + (d & _EVEN) + 0x00020002
                odd = (a >> 8 & _EVEN) + (b >> 8 & _EVEN) + (c >> 8 & _EVEN) + (d >> 8 & _EVEN)
                pixels[y, _U(first + step)] = (
                    even >> 2 & _EVEN | (odd + 0x00020002 >> 2 & _EVEN) << 8
                )
            for x in (first, first + count - 1):
                touched[y // _U(TILE), _U(x) // _U(TILE)] = True
            for row in (upper, lower):
                store(colours, (row, start), 0)
                store(nearness, (row, start), 0)
