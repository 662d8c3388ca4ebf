"""The extent of the differences that significant windows have found.

Nothing is tested here, and a region lies on or beside such windows. It is the contour at half
its own height of the groups' difference, smoothed no more than its noise demands.
"""

import heapq
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import ndimage

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.judging import Verdict
from stereoview.analysis.regions.parts import Parts
from stereoview.data.cases import Groups
from stereoview.kernels import kernel

_BLURS = (0, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16)
_CLEAR = 6.5  # a peak this far above the noise needs no more smoothing
_NEARLY = 0.8  # nor does one that more smoothing would lift little
_LEAST_WITHIN = 0.4  # the share of a cell's variance that it cannot rule out as noise
_STEEP = 1.2  # the rise within a few cells that makes a flank, and not a plateau
_SPECK = 0.05  # what holds less of its window's difference is noise, and not what it found
_LOWEST = 1.5  # no contour is drawn nearer to the noise than this


class _Difference:
    """The first group's mean less the second's, in the box that holds every varying cell."""

    def __init__(self, groups: Groups, cells: Cells, months: np.ndarray | None) -> None:
        # Each group's halves differ by noise alone.
        in_a, quarters = groups.in_a, np.where(groups.in_a, 0, 2)
        for rows in (in_a, ~in_a):
            quarters[np.flatnonzero(rows)[rows.sum() // 2 :]] += 1
        sums, counts = np.zeros((2, 4, len(cells.varying)), np.float32)
        for quarter, values in zip(quarters, _anomalies(groups, cells, months), strict=True):
            seen = values == values
            sums[quarter] += np.where(seen, values, 0)
            counts[quarter] += seen
        size_a, size_b = counts[0] + counts[1], counts[2] + counts[3]
        with np.errstate(invalid="ignore", divide="ignore"):
            weight = size_a * size_b / (size_a + size_b)
            height = (sums[0] + sums[1]) / size_a - (sums[2] + sums[3]) / size_b
            within = np.nan_to_num(1 - weight / (size_a + size_b) * height**2, nan=1).clip(0)
            means = np.nan_to_num(sums / counts)
            noise = (means[0] - means[1] + means[2] - means[3]) / np.sqrt(
                weight * (1 / counts).sum(axis=0)
            )
        marks = np.zeros(cells.shape, np.int8)
        marks.ravel()[cells.varying] = 1
        self.box = ndimage.find_objects(marks)[0]
        self.varying = marks[self.box] > 0

        def laid_out(values: np.ndarray) -> np.ndarray:
            whole = np.zeros(self.varying.shape, np.float32)
            whole[self.varying] = np.nan_to_num(values, posinf=0, neginf=0)
            return whole

        # A cell's spread includes the groups' difference, which would flatten the highest. Few
        # cases measure the rest badly, so it is believed to be small only if its neighbours' is.
        if not cells.is_binary:
            variance = (cells.scale.min() / cells.scale) ** 2
            sums, counts = (
                ndimage.uniform_filter(laid_out(each), 3)[self.varying]
                for each in (within * variance, np.ones(len(within)))
            )
            least = np.clip(sums / counts / variance, 1e-3, _LEAST_WITHIN)
            height /= np.sqrt(np.maximum(within, least))
        self.height, self._noise = laid_out(height), laid_out(noise)
        self.weight = laid_out(weight / weight.max())
        self.comparable = self.weight > 0
        # A cell that never changes is known not to differ. One that is missing tells nothing.
        self.weight[~self.varying & np.isfinite(cells.mean.reshape(cells.shape)[self.box])] = 1
        self.smoothed = cache(self._smoothed)

    def _smoothed(self, blur: float) -> tuple[np.ndarray, float]:
        """The heights, and the standard deviation of their noise."""

        def blurred(values: np.ndarray) -> np.ndarray:
            return ndimage.gaussian_filter(values, blur, truncate=3)

        weight = np.maximum(blurred(self.weight), 1e-6)
        height, noise = (
            blurred(each * self.weight) / weight for each in (self.height, self._noise)
        )
        # Where gaps leave less to go on, a height is drawn towards zero until its noise is usual.
        trust = np.sqrt(np.minimum(weight / np.median(weight[self.comparable]), 1))
        return height * trust, float(np.sqrt(np.mean((noise * trust)[self.comparable] ** 2)))


def _anomalies(groups: Groups, cells: Cells, months: np.ndarray | None) -> Iterator[np.ndarray]:
    """Each case's scaled departures, less its month's if the tests left the seasons out."""
    rows = cells.departures(groups.cases, True)
    if months is None:
        return rows
    sums, counts = np.zeros((2, months.max() + 1, len(cells.varying)), np.float32)
    for month, values in zip(months, rows, strict=True):
        sums[month] += np.nan_to_num(values)
        counts[month] += values == values
    usual, rows = sums / np.maximum(counts, 1), cells.departures(groups.cases, True)
    return (values - usual[month] for month, values in zip(months, rows, strict=True))


def traced(
    groups: Groups,
    cells: Cells,
    months: np.ndarray | None,
    parts: Parts,
    verdict: Verdict,
    kept: np.ndarray,
) -> np.ndarray:
    """For each cell, the place in `kept` of the window that its region grew from, or -1."""
    difference = _Difference(groups, cells, months)
    shape = difference.height.shape
    leaves = parts.leaves.reshape(cells.shape)[difference.box].ravel()
    in_order = np.flatnonzero(difference.comparable)
    in_order = in_order[np.argsort(leaves[in_order], kind="stable")]
    starts = np.searchsorted(leaves[in_order], np.arange(parts.leaf_count + 1))
    raw, weight = (difference.height * difference.weight).ravel(), difference.weight.ravel()
    whole = np.bincount(leaves, raw, parts.leaf_count)
    left, weakest = whole.copy(), np.abs(verdict.score[kept]).min()
    weakest = min(weakest, np.abs(verdict.score[~verdict.significant]).max(initial=0) or weakest)
    owners = np.where(weight > 0, -1, -2).astype(np.int32)
    barred = {
        sign: ~_reach(parts, kept[verdict.score[kept] * sign > 0])[leaves] for sign in (1, -1)
    }

    for place, part in enumerate(kept):
        own, weights = parts.leaves_of(part)
        score, total = verdict.score[part], weights @ whole[own]
        # A window whose difference lies in the regions so far has nothing to add.
        if score * total <= 0 or abs(score) * (weights @ left[own]) / total < weakest * 0.999:
            continue
        core = _core(parts, part)
        inside = np.concatenate([in_order[starts[leaf] : starts[leaf + 1]] for leaf in core])
        free, sign = inside[owners[inside] == -1], int(np.sign(score))
        if not len(free):
            continue
        side = len(inside) ** (1 / max(sum(length > 1 for length in shape), 1))
        blur, peak = _clearest(difference, free, sign, side)
        heights, noise = difference.smoothed(blur)
        if _is_skirt(heights, sign, peak, blur, owners):
            continue
        sides, maps = np.array((1, *shape)[-3:]), (heights.ravel(), raw, weight)
        grown = _grown(*maps, sign, peak, _LOWEST * noise, owners, barred[sign], sides)
        taken = np.bincount(leaves[grown], raw[grown], parts.leaf_count)
        if not place or (weights @ taken[own]) / (weights @ left[own]) > _SPECK:
            owners[grown] = place
            left -= taken

    result = np.full(cells.shape, -1, np.int32)
    result[difference.box] = np.where(difference.comparable, owners.reshape(shape), -1)
    return result.ravel()


def _reach(parts: Parts, windows: np.ndarray) -> np.ndarray:
    """Marks the boxes that regions may cover: those of some windows, and their neighbours."""
    marks = np.zeros(parts.leaf_count, bool)
    for window in windows:
        marks[_core(parts, window)] = True
    return ndimage.maximum_filter(marks.reshape(parts.grid), 3).ravel()


def _core(parts: Parts, window: int) -> np.ndarray:
    leaves, weights = parts.leaves_of(window)
    return leaves[weights >= weights.max() / 4]


def _clearest(
    difference: _Difference, cells: np.ndarray, sign: int, side: float
) -> tuple[float, int]:
    """The least smoothing that lifts a peak among the cells clear of the noise, or nearly best."""
    tried, clear = [], _CLEAR + np.sqrt(2 * np.log(len(cells)))  # the highest of many is lucky
    for blur in _BLURS:
        heights, noise = difference.smoothed(blur)
        peak = int(cells[np.argmax(sign * heights.ravel()[cells])])
        tried.append((sign * heights.flat[peak] / max(noise, 1e-9), blur, peak))
        if tried[-1][0] >= clear or blur >= side / 2:
            break
    enough = min(clear, _NEARLY * max(each[0] for each in tried))
    return next((each for each in tried if each[0] >= enough), tried[0])[1:]


def _is_skirt(heights: np.ndarray, sign: int, cell: int, blur: float, owners: np.ndarray) -> bool:
    """Whether a steep climb from a cell ends in a region, so that it lies on that one's flank."""
    reach = round(2 + 2 * blur)
    while owners[cell] < 0:
        corner = np.maximum(np.subtract(np.unravel_index(cell, heights.shape), reach), 0)
        near = sign * heights[tuple(slice(low, low + 2 * reach + 1) for low in corner)]
        if near.max() <= _STEEP * abs(heights.flat[cell]):
            return False
        highest = corner + np.unravel_index(near.argmax(), near.shape)
        cell = int(np.ravel_multi_index(tuple(highest), heights.shape))
    return True


@kernel
def _grown(
    heights: np.ndarray,
    raw: np.ndarray,
    weight: np.ndarray,
    sign: int,
    peak: int,
    floor: float,
    owners: np.ndarray,
    barred: np.ndarray,
    sides: np.ndarray,
) -> np.ndarray:
    """Add the highest free neighbour, until it is under half the mean of the highest 40%.

    Cells are barred while they wait at the edge, and are let go at the end.
    """
    edge, cells = [(-sign * np.float64(heights[peak]), peak)], [peak][:0]
    barred[peak] = True
    total = smooth = mass = 0.0
    halves = [0.0]  # of the mean height, after each cell
    strides = (sides[1] * sides[2], sides[2], 1)
    while edge:
        height, cell = -edge[0][0], edge[0][1]
        if cells and height < max(halves[len(cells) * 2 // 5 + 1], floor, 1e-9):
            break
        heapq.heappop(edge)
        cells.append(cell)
        total, smooth = total + sign * raw[cell], smooth + height * weight[cell]
        mass += weight[cell]
        # Smoothing lowers a small region, so its height is taken from the cells as they are.
        halves.append(min(total, 1.4 * smooth) / mass / 2)
        for axis in range(3):
            along = cell // strides[axis] % sides[axis]
            for step in (-1, 1):
                other = cell + step * strides[axis]
                if 0 <= along + step < sides[axis] and owners[other] == -1 and not barred[other]:
                    barred[other] = True
                    heapq.heappush(edge, (-sign * np.float64(heights[other]), other))
    for _, cell in edge:
        barred[cell] = False
    return np.array(cells)
