"""Thousands of lines as one image, brighter where more of them pass.

Software OpenGL takes a microsecond or more to set up each segment. Here a line costs two additions
in each column: one where it enters and one where it leaves, which a running sum turns into counts.
"""

from collections.abc import Sequence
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


class Density:
    """Keeps its counts from one image to the next, and traces only the lines that come or go.

    Parameters
    ----------
    across : (steps,)
        Each step's place in pixels from the left, ascending.
    values : (steps, lines)
        NaN breaks a line.
    to_pixels : (offset, factor)
        A value lies `offset + factor * value` pixels from the top.
    groups : (lines,)
        Which of a few colours each line has.
    """

    def __init__(
        self,
        across: np.ndarray,
        values: np.ndarray,
        to_pixels: tuple[float, float],
        groups: np.ndarray,
        size: tuple[int, int],
        thickness: int = 1,
    ) -> None:
        self._lines = np.asarray(across, float), values, np.array(to_pixels, float), thickness
        self._groups, self._drawn = groups, np.zeros(len(groups), bool)
        self._changes = np.zeros((size[0], groups.max() + 1, size[1] + 1), np.int32)

    def image(self, kept: np.ndarray, inks: Sequence[Colour], ground: Ground) -> np.ndarray:
        """The lines where `kept` is true, as (height, width, 4) bytes."""
        count, (width, _, height) = int(kept.sum()), self._changes[:, :, 1:].shape
        if count < np.count_nonzero(kept != self._drawn):
            self._changes[:], self._drawn[:] = 0, False
        rows = np.flatnonzero(kept != self._drawn)
        signs = np.where(kept[rows], 1, -1).astype(np.int32)
        starts = (self._groups[rows] * (height + 1)).astype(np.int32)
        # Opacity grows with the logarithm of the count, so that lone lines and crowds both show.
        lone = max(_FAINTEST, 0.9 - 0.2 * np.log10(max(count, 1)))
        steps = np.log(np.arange(1, max(count // 25, 3) + 1))
        opacity = np.r_[0, lone + (1 - lone) * steps / steps[-1]].astype(np.float32)
        palette = np.array([*inks, *ground[1:]], np.float32)
        band, image = np.asarray(ground.band, np.float32), np.empty((height, width, 4), np.uint8)

        def paint(first: int, last: int) -> None:
            changes = self._changes.reshape(width, -1)
            _trace(*self._lines, rows, signs, starts, height, changes, first, last)
            _shade(self._changes, palette, opacity, band, image, first, last)

        cuts = np.linspace(0, width, CORES + 1).astype(int).tolist()
        list(pool.map(paint, cuts[:-1], cuts[1:]))
        self._drawn = kept.copy()
        return image


@kernel
def _gather(
    values: np.ndarray, rows: np.ndarray, step: int, to_pixels: np.ndarray, heights: np.ndarray
) -> None:
    if 0 <= step < len(values):
        for i in range(len(rows)):
            heights[i] = to_pixels[0] + to_pixels[1] * values[np.uint64(step), np.uint64(rows[i])]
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
def _trace(
    across: np.ndarray,
    values: np.ndarray,
    to_pixels: np.ndarray,
    thickness: int,
    rows: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    height: int,
    changes: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Add lines to some columns, or take them away. `starts` is where each one's group begins."""
    count, steps = len(rows), len(across)
    before, after = np.empty(count, np.float32), np.empty(count, np.float32)
    low, high = np.empty(count, np.float32), np.empty(count, np.float32)
    enters, leaves = np.empty(count, np.uint32), np.empty(count, np.uint32)
    step = int(np.searchsorted(across, first))  # the next one, whose heights are in `after`
    _gather(values, rows, step - 1, to_pixels, before)
    _gather(values, rows, step, to_pixels, after)
    top, bottom = np.float32(0), np.float32(height)
    up, down = np.float32(0.5 - thickness / 2), np.float32(0.5 + thickness / 2)
    for column in range(first, last):
        low.fill(np.inf)
        high.fill(-np.inf)
        for edge in (column, column + 1):
            while step < steps and across[step] < edge:
                _reach(after, after, 0.0, low, high)
                before, after, step = after, before, step + 1
                _gather(values, rows, step, to_pixels, after)
            if 0 < step < steps:
                share = (edge - across[step - 1]) / (across[step] - across[step - 1])
                _reach(before, after, share, low, high)
        for i in range(count):
            start = min(max(low[i] + up, top), bottom)
            enters[i] = starts[i] + np.int32(start)
            leaves[i] = starts[i] + np.int32(min(max(high[i] + down, start), bottom))
        own = changes[column]
        for i in range(count):
            own[enters[i]] += signs[i]
            own[leaves[i]] -= signs[i]


@kernel
def _shade(
    changes: np.ndarray,
    inks: np.ndarray,
    opacity: np.ndarray,
    band: np.ndarray,
    image: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Colour some columns. Weights are squared, so the group with most lines keeps its hue."""
    height, one = len(image), np.float32(1)
    counts, sums = np.empty(height, np.float32), np.empty((5, height), np.float32)
    for column in range(first, last):
        sums.fill(0)
        total, weights = sums[3], sums[4]
        for group in range(changes.shape[1]):
            own, here = changes[column, group], 0
            for y in range(height):
                here += own[y]
                counts[y] = here
            for y in range(height):
                total[y] += counts[y]
                counts[y] *= counts[y]
                weights[y] += counts[y]
            for channel in range(3):
                light, ink = sums[channel], inks[group, channel]
                for y in range(height):
                    light[y] += ink * counts[y]
        top, bottom = band[0, column], band[1, column]
        top, bottom = (top, bottom) if top <= bottom else (one, one)  # NaN: no band
        for y in range(height):
            cover = max(min(np.float32(y + 1), bottom) - max(np.float32(y), top), one - one)
            alpha = opacity[np.uint32(min(total[y], len(opacity) - 1))]
            inked = alpha / max(weights[y], one)
            for channel in range(3):
                under = inks[-1, channel] + cover * (inks[-2, channel] - inks[-1, channel])
                mixed = inked * sums[channel, y] + (one - alpha) * under
                image[y, column, channel] = np.int32(mixed + one / 2)
            image[y, column, 3] = 255
