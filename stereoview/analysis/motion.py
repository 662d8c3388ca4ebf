"""How an event moved and grew between two frames. Unobserved cells count for nothing."""

from dataclasses import dataclass

import numpy as np

from stereoview.kernels import kernel

_COARSEST = 24  # cells along the shorter side, where every shift is tried
_LEAST_GAIN = 0.05  # a shift must explain this share of the mismatch, or it is chance


@dataclass(frozen=True)
class Change:
    drift: np.ndarray  # cells along (y, x)
    growth: float  # the logarithm of the ratio of areas


def event_of(frame: np.ndarray, level: float) -> np.ndarray:
    """1 at or above `level`, 0 below it, and NaN where missing."""
    return np.where(np.isnan(frame), frame, frame >= np.float32(level))


def change_between(before: np.ndarray, after: np.ndarray) -> Change | None:
    """Measure the shift that best lays one event on the next, and the change in its area.

    Parameters
    ----------
    before, after : ndarray, shape (H, W)
        From `event_of`.

    Returns
    -------
    Change or None
        None where `before` shows no event in the cells that both observed.
    """
    pyramid = [(_softened(before), _softened(after))]
    while min(pyramid[-1][0].shape) >= 2 * _COARSEST or pyramid[-1][0].size > 32 * _COARSEST**2:
        if min(pyramid[-1][0].shape) < 4:
            break
        pyramid.append((_softened(_halved(pyramid[-1][0])), _softened(_halved(pyramid[-1][1]))))
    y, x, reach = 0, 0, min(max(before.shape) // 2 ** (len(pyramid) - 1) // 4, _COARSEST // 2)
    for first, second in reversed(pyramid):
        y, x, reach = *_best_shift(first, second, 2 * y, 2 * x, reach), 1

    def mismatch(dy: int, dx: int) -> float:
        return _mismatch(*pyramid[0], dy, dx)

    if mismatch(y, x) > (1 - _LEAST_GAIN) * mismatch(0, 0):
        y = x = 0
    middle = mismatch(y, x)
    fine = (
        _vertex(mismatch(y - 1, x), middle, mismatch(y + 1, x)),
        _vertex(mismatch(y, x - 1), middle, mismatch(y, x + 1)),
    )
    area_before, area_after = _areas(before, after, y, x)
    if not area_before:
        return None
    drift = np.add((y, x), fine) if area_after else np.zeros(2)
    return Change(drift, float(np.log(max(area_after, 0.5) / area_before)))


def _vertex(left: float, middle: float, right: float) -> float:
    """Where the parabola through three mismatches is lowest, within half a cell of the middle."""
    curvature = left - 2 * middle + right
    if middle == 0 or curvature <= 0:
        return 0.0
    return min(max((left - right) / (2 * curvature), -0.5), 0.5)


def _halved(image: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(image[::2, ::2])


@kernel
def _softened(image: np.ndarray) -> np.ndarray:
    """The mean of each observed cell and its observed neighbours."""
    height, width = image.shape
    soft = np.empty((height, width), np.float32)
    sums, counts = np.empty(width + 2, np.float32), np.empty(width + 2, np.float32)
    for y in range(height):
        sums[:], counts[:] = 0, 0
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for x in range(width):
                seen = image[row, x] == image[row, x]
                sums[x + 1] += image[row, x] if seen else np.float32(0)
                counts[x + 1] += np.float32(seen)
        for x in range(width):
            mean = (sums[x] + sums[x + 1] + sums[x + 2]) / (
                counts[x] + counts[x + 1] + counts[x + 2]
            )
            soft[y, x] = mean + np.float32(0) * image[y, x]  # NaN stays NaN
    return soft


@kernel
def _mismatch(before: np.ndarray, after: np.ndarray, dy: int, dx: int) -> float:
    """0 for equal overlaps, 1 for unrelated ones. Pushing the event out of sight gains nothing."""
    height, width = before.shape
    error = energy = 0.0
    for y in range(max(-dy, 0), min(height - dy, height)):
        for x in range(max(-dx, 0), min(width - dx, width)):
            a, b = before[y, x], after[y + dy, x + dx]
            if a + b > 0:
                error, energy = error + (a - b) ** 2, energy + a * a + b * b
    return error / energy if energy else 1.0


@kernel
def _best_shift(
    before: np.ndarray, after: np.ndarray, y: int, x: int, reach: int
) -> tuple[int, int]:
    best, least = (y, x), np.inf
    for dy in range(y - reach, y + reach + 1):
        for dx in range(x - reach, x + reach + 1):
            # Among shifts that fit alike, as along a straight front, the shortest wins.
            cost = _mismatch(before, after, dy, dx) + 0.1 * np.hypot(dy, dx) / max(before.shape)
            if cost < least:
                best, least = (dy, dx), cost
    return best


def _areas(before: np.ndarray, after: np.ndarray, dy: int, dx: int) -> tuple[int, int]:
    """Both areas in the cells that both observed, once the drift is taken out."""
    height, width = before.shape
    first = before[max(-dy, 0) : max(height - dy, 0), max(-dx, 0) : max(width - dx, 0)]
    second = after[max(dy, 0) : max(height + dy, 0), max(dx, 0) : max(width + dx, 0)]
    both = ~np.isnan(first + second)
    return int((both & (first > 0)).sum()), int((both & (second > 0)).sum())
