"""Tests of each column of a table between two groups of its rows. NaN is left out."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from scipy import special

COUNTING = ("chi2", "fisher", "loglinear")  # these take marks, not amounts
_NEWTON_STEPS = 25


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns with a mean of 0 and a length of 1, so that products with them are correlations."""

    values: np.ndarray  # 0 where missing, and throughout a column that never changes
    seen: np.ndarray | None  # 1 or 0, if any is missing
    counts: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, ranked: bool = False) -> "Columns":
        missing = np.isnan(table)
        if ranked:
            table = scipy.stats.rankdata(np.where(missing, np.inf, table), axis=0)
        counts = len(table) - missing.sum(axis=0)
        gaps = missing.any()
        values = np.where(missing, 0.0, table) if gaps else table
        values = values - values.sum(axis=0, dtype=float) / np.maximum(counts, 1)
        if gaps:
            values[missing] = 0
        lengths = np.sqrt(np.einsum("ij,ij->j", values, values))
        values /= np.where(lengths > 0, lengths, np.inf)
        return cls(values, (~missing).astype(np.float32) if gaps else None, counts)

    def sizes(self, in_a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many values each group has in each column, for one labelling or several."""
        if self.seen is None:
            size_a = in_a.sum(axis=-1, keepdims=True)
            return size_a, len(self.values) - size_a
        size_a = in_a.astype(np.float32, copy=False) @ self.seen
        return size_a, self.counts.astype(np.float32) - size_a

    def scores(self, in_a: np.ndarray) -> np.ndarray:
        """The first group's sum, in standard deviations of that sum over all shuffles."""
        size_a, size_b = self.sizes(in_a)
        return (in_a @ self.values) * _gain(size_a.astype(float), size_b.astype(float))

    def highest_scores(self, shuffles: np.ndarray) -> np.ndarray:
        """For each row of labels, the largest size of any column's score."""
        sums, gains = shuffles @ self.values.astype(np.float32), _gain(*self.sizes(shuffles))
        if self.seen is None:
            return np.maximum(sums.max(axis=1), -sums.min(axis=1)) * gains[:, 0]
        return np.abs(sums * gains).max(axis=1)


def _gain(size_a: np.ndarray, size_b: np.ndarray) -> np.ndarray:
    total, product = size_a + size_b, size_a * size_b
    return np.sqrt(total * (total - 1) / np.maximum(product, 1)) * (np.minimum(size_a, size_b) > 1)


def tested(
    test: str, table: np.ndarray, columns: Columns, in_a: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's statistic and two-sided p-value. One that never changes gets 1."""
    scores, counts = columns.scores(in_a), np.maximum(columns.counts, 3)
    r = np.clip(scores / np.sqrt(counts - 1), -1, 1)
    if test == "ranksum":
        return scores, 2 * special.ndtr(-np.abs(scores))
    if test in ("t", "f", "correlation"):
        t = r * np.sqrt((counts - 2) / np.maximum(1 - r**2, 1e-15))
        statistic = {"t": t, "f": t**2, "correlation": r}[test]
        return statistic, 2 * special.stdtr(counts - 2, -np.abs(t))
    if test == "chi2":
        statistic = counts * r**2
    elif test == "logistic":
        statistic = _logistic_deviance(columns, in_a)
    else:
        cells = [(table[rows] == mark).sum(axis=0) for rows in (in_a, ~in_a) for mark in (1, 0)]
        if test == "fisher":
            kinds, which = np.unique(cells, axis=1, return_inverse=True)
            odds, p = np.array([_fisher(*kind) for kind in kinds.T.tolist()])[which.ravel()].T
            return odds, np.where(scores == 0, 1, p)
        a, b, c, d = cells
        statistic = 2 * (_info(*cells, a + b + c + d) - _info(a + b, c + d, a + c, b + d))
    statistic = np.maximum(statistic, 0) * (scores != 0)
    return statistic, special.erfc(np.sqrt(statistic / 2))


def _info(*counts: np.ndarray) -> np.ndarray:
    return np.sum([special.xlogy(count, count) for count in counts], axis=0)


@lru_cache(100_000)
def _fisher(a: int, b: int, c: int, d: int) -> tuple[float, float]:
    result = scipy.stats.fisher_exact([[a, b], [c, d]])
    return result.statistic, result.pvalue


def _logistic_deviance(columns: Columns, in_a: np.ndarray) -> np.ndarray:
    """Twice the log-likelihood that each column gains, alone, as a predictor of the group."""
    x, y = columns.values, in_a[:, None]
    seen = np.ones((len(x), 1)) if columns.seen is None else columns.seen
    size_a, size_b = columns.sizes(in_a)

    def loss(line: np.ndarray) -> np.ndarray:
        odds = line[0] + line[1] * x
        return (seen * (np.logaddexp(0, odds) - y * odds)).sum(axis=0)

    line, stride = np.zeros((2, x.shape[1])), np.ones(x.shape[1])
    line[0] = np.log(np.maximum(size_a, 0.5) / np.maximum(size_b, 0.5))
    first = least = loss(line)
    for _ in range(_NEWTON_STEPS):
        chance = special.expit(line[0] + line[1] * x)
        errors, weights = seen * (y - chance), seen * chance * (1 - chance)
        g, gx = errors.sum(axis=0), (errors * x).sum(axis=0)
        h, hx, hxx = ((weights * x**power).sum(axis=0) for power in range(3))
        step = np.array([hxx * g - hx * gx, h * gx - hx * g]) / np.maximum(h * hxx - hx**2, 1e-30)
        change = loss(line + stride * step) - least
        if not (np.abs(change) > 1e-9).any():
            break
        line, least = line + stride * step * (change < 0), least + np.minimum(change, 0)
        stride = np.where(change < 0, 1, stride / 4)
    return 2 * (first - least)
