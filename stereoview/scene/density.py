"""Thousands of lines as one image, brighter where more of them pass.

Software OpenGL takes a microsecond or more to set up each segment. Here a line costs two additions
in each column: one where it enters and one where it leaves, which a running sum turns into counts.
"""

from typing import NamedTuple

import numpy as np

from stereoview.kernels import CORES, kernel, pool
from stereoview.scene.drawables import Colour

_FAINTEST = 0.3  # the opacity of a lone line among thousands


class Ground(NamedTuple):
    """What the lines are drawn on."""

    band: np.ndarray  # (2, width): its top and bottom in each column, in pixels; NaN for none
    inside: Colour
    outside: Colour


def density_image(
    across: np.ndarray,
    values: np.ndarray,
    to_pixels: tuple[float, float],
    groups: list[tuple[np.ndarray, Colour]],
    ground: Ground,
    height: int,
    thickness: int = 1,
) -> np.ndarray:
    """Draw rows of `values` as lines, which NaN breaks. Returns (height, width, 4) bytes.

    Parameters
    ----------
    across : (steps,)
        Each step's place in pixels from the left, ascending.
    to_pixels : (offset, factor)
        A value lies `offset + factor * value` pixels from the top.
    groups : list of (rows, colour)
    """
    rows = np.concatenate([np.zeros(0, int), *(members for members, _ in groups)])
    ends = np.cumsum([0, *(len(members) for members, _ in groups)])
    inks = np.array([ink[:3] for ink in (*(c for _, c in groups), *ground[1:])], np.float32)
    # Opacity grows with the logarithm of the count, so that lone lines and crowds both show.
    full = max(len(rows) / 25, 3)
    lone = max(_FAINTEST, 0.9 - 0.2 * np.log10(max(len(rows), 1)))
    counts = np.arange(1, int(full) + 1)
    opacity = np.r_[0, lone + (1 - lone) * np.log(counts) / np.log(counts[-1])].astype(np.float32)
    width = ground.band.shape[1]
    image = np.empty((height, width, 4), np.uint8)
    cuts = np.linspace(0, width, CORES + 1).astype(int)
    lines = np.asarray(across, float), values, rows, ends, np.array(to_pixels, float), thickness
    look = inks, opacity, np.asarray(ground.band, np.float32)
    jobs = [pool.submit(_paint, *lines, *look, image, *cuts[i : i + 2]) for i in range(CORES)]
    for job in jobs:
        job.result()
    return image


@kernel
def _gather(
    values: np.ndarray, rows: np.ndarray, step: int, to_pixels: np.ndarray, heights: np.ndarray
) -> None:
    if 0 <= step < values.shape[1]:
        for i in range(len(rows)):
            heights[i] = to_pixels[0] + to_pixels[1] * values[np.uint64(rows[i]), np.uint64(step)]
    else:
        heights[:] = np.nan


@kernel
def _reach(a: np.ndarray, b: np.ndarray, share: float, low: np.ndarray, high: np.ndarray) -> None:
    """Widen each line's span to the place that lies `share` of the way from a to b."""
    along = np.float32(share)
    for i in range(len(a)):
        y = a[i] + along * (b[i] - a[i])
        low[i] = y if y < low[i] else low[i]  # NaN leaves it alone
        high[i] = y if y > high[i] else high[i]


@kernel
def _paint(
    across: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    ends: np.ndarray,
    to_pixels: np.ndarray,
    thickness: int,
    inks: np.ndarray,
    opacity: np.ndarray,
    band: np.ndarray,
    image: np.ndarray,
    first: int,
    last: int,
) -> None:
    count, height, steps = len(rows), len(image), len(across)
    before, after = np.empty(count, np.float32), np.empty(count, np.float32)
    low, high = np.empty(count, np.float32), np.empty(count, np.float32)
    enters, leaves = np.empty(count, np.uint32), np.empty(count, np.uint32)
    changes = np.empty((len(ends) - 1, height + 1), np.int32)
    step = int(np.searchsorted(across, first))  # the next one, whose heights are in `after`
    _gather(values, rows, step - 1, to_pixels, before)
    _gather(values, rows, step, to_pixels, after)
    top, bottom, reach = np.float32(0), np.float32(height), np.float32(thickness / 2)
    for column in range(first, last):
        low[:], high[:] = np.inf, -np.inf
        for edge in (column, column + 1):
            while step < steps and across[step] < edge:
                _reach(after, after, 0, low, high)
                before, after, step = after, before, step + 1
                _gather(values, rows, step, to_pixels, after)
            if 0 < step < steps:
                share = (edge - across[step - 1]) / (across[step] - across[step - 1])
                _reach(before, after, share, low, high)
        for i in range(count):
            start = min(max(low[i] - reach + np.float32(0.5), top), bottom)
            enters[i] = np.int32(start)
            leaves[i] = np.int32(min(max(high[i] + reach + np.float32(0.5), start), bottom))
        changes[:] = 0
        for group in range(len(changes)):
            own = changes[group]
            for i in range(np.uint64(ends[group]), np.uint64(ends[group + 1])):
                own[enters[i]] += 1
                own[leaves[i]] -= 1
        _shade(changes, inks, opacity, band[0, column], band[1, column], image[:, column])


@kernel
def _shade(
    changes: np.ndarray,
    inks: np.ndarray,
    opacity: np.ndarray,
    top: float,
    bottom: float,
    pixels: np.ndarray,
) -> None:
    """Colour one column. Weights are squared, so the group with most lines keeps its hue."""
    for y in range(len(pixels)):
        total, weights, red, green, blue = 0, 1e-9, 0.0, 0.0, 0.0
        for group in range(len(changes)):
            here = changes[group, y]
            if here:
                changes[group, y + 1] += here
                weight = float(here) * here
                total, weights = total + here, weights + weight
                red += weight * inks[group, 0]
                green += weight * inks[group, 1]
                blue += weight * inks[group, 2]
        cover = max(min(y + 1.0, bottom) - max(float(y), top), 0.0) if top <= bottom else 0.0
        alpha = opacity[min(total, len(opacity) - 1)]
        inked, inside, outside = alpha / weights, (1 - alpha) * cover, (1 - alpha) * (1 - cover)
        pixels[y, 0] = inked * red + inside * inks[-2, 0] + outside * inks[-1, 0] + 0.5
        pixels[y, 1] = inked * green + inside * inks[-2, 1] + outside * inks[-1, 1] + 0.5
        pixels[y, 2] = inked * blue + inside * inks[-2, 2] + outside * inks[-1, 2] + 0.5
        pixels[y, 3] = 255
