"""Sums over one pair of maps, which add up across frames, and the scores that they give."""

import numpy as np

from stereoview.kernels import kernel

BINS = 10  # of the reliability table
OUTCOMES = ("correct_negatives", "misses", "false_alarms", "hits")


def ratio(part: float, whole: float) -> float:
    """NaN where it is undefined."""
    return float(part / whole) if whole else np.nan


def contingency_scores(
    hits: float, false_alarms: float, misses: float, correct_negatives: float
) -> dict[str, float]:
    """The scores of a yes-or-no forecast.

    Examples
    --------
    >>> scores = contingency_scores(445, 173, 120, 1646)
    >>> round(scores["accuracy"], 4), round(scores["heidke"], 4)
    (0.8771, 0.6708)
    """
    h, f, m, c = map(float, (hits, false_alarms, misses, correct_negatives))
    return {
        "csi": ratio(h, h + m + f),
        "heidke": ratio(2 * (h * c - f * m), (h + m) * (m + c) + (h + f) * (f + c)),
        "accuracy": ratio(h + c, h + f + m + c),
        "positive_accuracy": ratio(h, h + m),
        "negative_accuracy": ratio(c, c + f),
    }


def centre_shift(event: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """Rows and columns from the event's centre to the forecast's; NaN if either is empty."""
    if not (event.any() and forecast.any()):
        return np.full(2, np.nan)
    centres = [
        [np.average(np.arange(side.shape[axis]), weights=side.sum(1 - axis)) for axis in (0, 1)]
        for side in (event, forecast)
    ]
    return np.subtract(centres[1], centres[0])


def reliability_sums(chance: np.ndarray, event: np.ndarray) -> np.ndarray:
    """For each bin of probability: the cells, their summed probability, and their events."""
    bins = np.minimum((chance * BINS + 1e-5).astype(int), BINS - 1)
    return np.array([np.bincount(bins, weights, BINS) for weights in (None, chance, event)])


@kernel
def fraction_sums(
    event: np.ndarray, forecast: np.ndarray, valid: np.ndarray, scales: np.ndarray
) -> np.ndarray:
    """For each window width, the sums of (f - o)² and of f² + o² about the valid cells.

    f and o are the shares of a window's valid cells that hold the forecast and the event.
    """
    height, width = valid.shape
    totals = np.zeros((height + 1, width + 1, 3), np.int32)
    for y in range(height):
        cells = events = forecasts = 0
        for x in range(width):
            if valid[y, x]:
                cells, events, forecasts = (
                    cells + 1,
                    events + event[y, x],
                    forecasts + forecast[y, x],
                )
            for layer, count in enumerate((cells, events, forecasts)):
                totals[y + 1, x + 1, layer] = totals[y, x + 1, layer] + count
    sums = np.zeros((len(scales), 2))
    for index, scale in enumerate(scales):
        reach, error, energy = scale // 2, 0.0, 0.0
        for y in range(height):
            top, bottom = totals[max(y - reach, 0)], totals[min(y + reach + 1, height)]
            for x in range(width):
                if valid[y, x]:
                    left, right = max(x - reach, 0), min(x + reach + 1, width)
                    n = bottom[right, 0] - bottom[left, 0] - top[right, 0] + top[left, 0]
                    o = (bottom[right, 1] - bottom[left, 1] - top[right, 1] + top[left, 1]) / n
                    f = (bottom[right, 2] - bottom[left, 2] - top[right, 2] + top[left, 2]) / n
                    error, energy = error + (f - o) ** 2, energy + f * f + o * o
        sums[index, 0], sums[index, 1] = error, energy
    return sums
