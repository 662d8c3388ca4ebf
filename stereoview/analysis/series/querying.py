"""Look at many series at once: bin their points, and keep those that pass through a timebox."""

from typing import Any, NamedTuple

import numpy as np

_BLOCK_VALUES = 4_000_000


class Timebox(NamedTuple):
    start: float
    end: float
    low: float
    high: float


def passing(x: np.ndarray, values: np.ndarray, box: Timebox) -> np.ndarray:
    """Which series are within a box's values at every step that it spans.

    A gap counts neither way, but a series that was never observed there does not pass. A box that
    spans no step keeps all.

    Examples
    --------
    >>> values = np.array([[1, 2, 9], [1, 9, 2], [np.nan, 2, 2], [np.nan, np.nan, 2]])
    >>> passing(np.arange(3), values, Timebox(0, 1, 0, 5)).tolist()
    [True, False, True, False]
    """
    spanned = values[:, np.searchsorted(x, box.start) : np.searchsorted(x, box.end, "right")]
    if not spanned.shape[1]:
        return np.ones(len(values), bool)
    return (np.fmin.reduce(spanned, 1) >= box.low) & (np.fmax.reduce(spanned, 1) <= box.high)


def binned(x: np.ndarray, values: np.ndarray, size: int, keep: str) -> tuple[np.ndarray, ...]:
    """Each run of `size` steps as its mean, min or max, at its mean x. Gaps are left out.

    `both` keeps the min and then the max, so that no spike is lost.

    Examples
    --------
    >>> x, values = binned(np.arange(5), np.array([[1, 3, 8, np.nan, 5]]), 2, "mean")
    >>> x.tolist(), values.tolist()
    ([0.5, 2.5, 4.0], [[2.0, 8.0, 5.0]])
    """
    if size <= 1:
        return x, values
    starts = np.arange(0, len(x), size)
    middles = np.add.reduceat(x.astype(float), starts) / np.diff(starts, append=len(x))
    if keep == "mean":
        blocks = np.array_split(values, values.size // _BLOCK_VALUES + 1)
        return middles, np.concatenate([_means(block, starts) for block in blocks])
    ends: Any = {"min": [np.fmin], "max": [np.fmax], "both": [np.fmin, np.fmax]}[keep]
    kept = np.stack([end.reduceat(values, starts, axis=1) for end in ends], axis=2)
    return middles.repeat(len(ends)), kept.reshape(len(values), len(ends) * len(starts))


def _means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    seen = ~np.isnan(values)
    sums = np.add.reduceat(np.where(seen, values, 0), starts, axis=1, dtype=float)
    with np.errstate(invalid="ignore"):
        return (sums / np.add.reduceat(seen, starts, axis=1, dtype=int)).astype(values.dtype)
