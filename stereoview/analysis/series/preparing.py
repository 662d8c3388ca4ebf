"""Bring series with gaps, and of any lengths and sizes, to one length and scale."""

import numpy as np

from stereoview.analysis.series.gaps import bridged, completed
from stereoview.data.lazy import blocks
from stereoview.data.series.collection import Collection
from stereoview.data.tabular.names import listed
from stereoview.errors import DataError, SettingError

_SKEWED = 1.0
LARGEST_UNSCALED = 1e15  # whose square single precision still holds


def check(series: Collection) -> None:
    """Refuse a collection that cannot be compared, by the names of the series at fault."""
    if len(series) < 2:
        raise DataError(
            f"There {'is only one series' if len(series) else 'are no series'} to compare. If a "
            "table was read the wrong way round, add --series-in rows or columns."
        )
    if len(empty := series.names[np.isnan(series.values).all(axis=1)]):
        raise DataError(f"Series {listed(empty, 5)}: there are no values. Leave out what is empty.")
    if np.median(series.lengths) < 2:
        raise DataError(
            "Most of the series have one value, which makes no course. If a table was read the "
            "wrong way round, add --series-in rows or columns."
        )


def is_skewed(values: np.ndarray) -> bool:
    """Whether most series are never negative and have a long upper tail, as chlorophyll has."""
    sample = scaled(values[:: len(values) // 500 + 1], "standard")
    sample = sample[np.nan_to_num(sample).any(axis=1)]
    skew = np.median(np.nanmean(sample**3, axis=1)) if len(sample) else 0
    return bool(skew > _SKEWED and np.fmin.reduce(values, None) >= 0)


def logarithms(series: Collection) -> np.ndarray:
    """Zeros, as of rain or counts, are first raised by a small one of the other values."""
    values = series.values
    if len(negative := series.names[(values < 0).any(axis=1)]):
        raise SettingError(
            f"Series {listed(negative, 5)}: negative values have no logarithm. Use transform none."
        )
    if not (values == 0).any():
        return np.log(values)
    positive = values[values > 0]
    return np.log(values + (float(np.quantile(positive, 0.1)) if len(positive) else 1))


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
    means = np.empty((len(values), steps), values.dtype)
    for rows in blocks(len(values), length):
        first = values[rows, :1]  # taken out, so that a constant series stays exactly so
        sums = np.pad(np.cumsum(values[rows] - first, axis=1, dtype=float), ((0, 0), (1, 0)))
        means[rows] = first + np.diff(_at(sums, np.linspace(0, length, steps + 1))) * steps / length
    return means


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    low = places.astype(int)
    high = np.minimum(low + 1, values.shape[1] - 1)
    return values[:, low] + (places - low) * (values[:, high] - values[:, low])


def scaled(values: np.ndarray, scale: str) -> np.ndarray:
    """Each row on its own. A constant one becomes zeros."""
    low, high = (end.reduce(values, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
    if scale == "none":
        if max(-low.min(), high.max()) > LARGEST_UNSCALED:
            raise SettingError(f"Values past {LARGEST_UNSCALED:g} need scale standard or range.")
        return values.astype(np.float32, copy=False)
    values = ((values - low) / np.where(high > low, high - low, 1)).astype(np.float32, copy=False)
    if scale == "standard":
        mean = np.nanmean if np.isnan(values).any() else np.mean
        values -= mean(values, axis=1, keepdims=True)
        values /= np.where(high > low, np.sqrt(mean(values**2, axis=1, keepdims=True)), 1)
    return values


def aligned(series: Collection, seed: int) -> np.ndarray:
    """Without gaps, and each stretched to the median length."""
    values, lengths = series.values, np.unique(series.lengths)
    if len(lengths) == 1:
        seen = ~np.isnan(values).all(axis=0)
        if seen.all():
            return completed(values, seed)
        values = values.copy()
        values[:, seen] = completed(values[:, seen], seed)
        return bridged(values)
    result = np.empty((len(values), int(np.median(series.lengths))), values.dtype)
    for length in lengths:
        rows = series.lengths == length
        result[rows] = resampled(bridged(values[rows, :length]), result.shape[1])
    return result
