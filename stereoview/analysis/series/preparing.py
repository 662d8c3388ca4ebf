"""Bring series with gaps, and of any lengths and sizes, to one length and scale."""

import numpy as np

from stereoview.data.series.collection import Collection


def bridged(values: np.ndarray) -> np.ndarray:
    """With a straight line across each gap, and level ends."""
    gapped = np.flatnonzero(np.isnan(values).any(axis=1))
    values, steps = values.copy() if len(gapped) else values, np.arange(values.shape[1])
    for row in gapped:
        seen = ~np.isnan(values[row])
        values[row] = np.interp(steps, steps[seen], values[row, seen])
    return values


def resampled(values: np.ndarray, steps: int) -> np.ndarray:
    """Means over equal segments, which may end inside a step; or, for more steps, interpolated.

    Examples
    --------
    >>> resampled(np.array([[0.0, 3, 6]]), 2).tolist()
    [[1.0, 5.0]]
    """
    length = values.shape[1]
    if steps == length:
        return values
    if steps > length:
        return _at(values, np.linspace(0, length - 1, steps)).astype(values.dtype)
    sums = np.pad(np.cumsum(values, axis=1, dtype=float), ((0, 0), (1, 0)))
    means = np.diff(_at(sums, np.linspace(0, length, steps + 1))) * steps / length
    return means.astype(values.dtype)


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    low = places.astype(int)
    high = np.minimum(low + 1, values.shape[1] - 1)
    return values[:, low] + (places - low) * (values[:, high] - values[:, low])


def scaled(values: np.ndarray, scale: str) -> np.ndarray:
    """Each row on its own. A constant one becomes zeros."""
    if scale == "none":
        return values
    low, high = (end.reduce(values, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
    values = (values - low) / np.where(high > low, high - low, 1)
    if scale == "range":
        return values
    values -= np.nanmean(values, axis=1, keepdims=True)
    return values / np.where(high > low, np.sqrt(np.nanmean(values**2, 1, keepdims=True)), 1)


def aligned(series: Collection, values: np.ndarray) -> np.ndarray:
    """Without gaps, and each stretched to the median length."""
    steps = int(np.median(series.lengths))
    result = np.empty((len(values), steps), np.float32)
    for length in np.unique(series.lengths):
        rows = series.lengths == length
        result[rows] = resampled(bridged(values[rows, :length]), steps)
    return result
