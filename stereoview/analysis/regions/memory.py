"""Tests between groups of frames whose noise remembers, so that frames cannot be shuffled.

The cosine transform turns such noise into nearly independent waves. Only the slow waves that hold
the groups' pattern in time are used. How their variance falls with frequency is not known, so
each column's p-value is averaged over a grid of models, weighed by that column and by all of them.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import fft, special

from stereoview.analysis.regions.criteria import Columns

_MEMORIES = (1, 2, 4, 8, 16, 32, 1000)  # in radians of the quickest wave used
_WHITE_SHARES = (0, 0.5, 0.85, 0.95, 0.985)  # of the variance of that wave
_PATTERN_KEPT = 0.9
_FEWEST_WAVES = 24
_FEWEST_FRAMES = 10
_FEWEST_YEARS = 3
_SEASONAL_SHARE = 0.15  # of the labels' variance, past which the seasons are what is compared
_ORDERS_TRIED, _SURE = 40, 2.5


def within_groups(columns: Columns, in_a: np.ndarray) -> np.ndarray:
    """The columns without the groups' means, each of length 1 again."""
    left = columns.values.copy()
    seen = np.ones_like(left) if columns.seen is None else columns.seen
    for rows in (in_a, ~in_a):
        left[rows] -= seen[rows] * left[rows].sum(axis=0) / np.maximum(seen[rows].sum(axis=0), 1)
    return left / np.maximum(np.linalg.norm(left, axis=0), 1e-6)


def lag_one(left: np.ndarray) -> np.ndarray:
    """In each column, the correlation of a case with the next."""
    return np.einsum("ij,ij->j", left[1:], left[:-1])


def is_clumped(in_a: np.ndarray) -> bool:
    """Whether labels come in runs. If they do not, memory cannot pass for a difference."""
    centred = in_a - in_a.mean()
    return bool(centred[1:] @ centred[:-1] > 0.05 * (centred @ centred))


def months_to_remove(times: np.ndarray, in_a: np.ndarray) -> np.ndarray | None:
    """Each frame's month, if the seasons are only noise: they recur, and do not tell the groups."""
    months = np.unique(times.astype("datetime64[M]").astype(int) % 12, return_inverse=True)[1]
    calendar = np.unique(times.astype("datetime64[M]"))
    shares = np.bincount(months, in_a) / np.bincount(months)
    recurs = months.any() and len(calendar) >= _FEWEST_YEARS * len(shares)
    return months if recurs and shares[months].var() < _SEASONAL_SHARE * in_a.var() else None


def remove_means(table: np.ndarray, months: np.ndarray) -> None:
    for month in np.unique(months):
        rows = table[months == month]
        seen = np.maximum((rows == rows).sum(axis=0), 1)
        table[months == month] = rows - np.nansum(rows, axis=0, dtype=float) / seen


def remembers(left: np.ndarray, in_a: np.ndarray) -> bool:
    """Whether cases are more like their neighbours than in another order: anywhere, or overall."""
    if len(in_a) < _FEWEST_FRAMES:
        return False
    random, order, signs = np.random.default_rng(0), np.arange(len(in_a)), []
    for _ in range(_ORDERS_TRIED + 1):
        lags = lag_one(left[order])
        signs.append((lags.mean(), lags.max()))
        for rows in (in_a, ~in_a):
            order[rows] = random.permutation(order[rows])
    own, by_chance = np.array(signs[0]), np.array(signs[1:])
    return bool((own - by_chance.mean(axis=0) > _SURE * by_chance.std(axis=0) + 1e-9).any())


@dataclass(frozen=True, eq=False)
class Waves:
    pattern: np.ndarray  # the waves of the labels
    variances: np.ndarray  # (models, waves)
    prior: np.ndarray

    @classmethod
    def fitted(cls, some: Columns, in_a: np.ndarray) -> "Waves":
        pattern = fft.dct(in_a.astype(float), norm="ortho")[1:]
        needed = np.searchsorted(np.cumsum(pattern**2), _PATTERN_KEPT * (pattern @ pattern)) + 1
        pattern = pattern[: max(needed, _FEWEST_WAVES, len(in_a) // 8)]
        pace = np.sin(np.arange(1, len(pattern) + 1) * np.pi / (2 * len(in_a)))
        pace /= pace[-1]
        variances = [np.ones(len(pace))]
        for memory, white in product(_MEMORIES, _WHITE_SHARES):
            variances.append(white + (1 - white) * (1 + memory**2) / (1 + (memory * pace) ** 2))
        prior = np.full(len(variances), 1 / len(variances))
        waves = cls(pattern, np.array(variances), prior)
        fits, _ = waves._fits(waves._of(some))
        # Columns are far from independent, so the models that they do not favour keep a share.
        for _ in range(30):
            weighed = fits * prior[:, None]
            prior = 0.97 * (weighed / weighed.sum(axis=0)).mean(axis=1) + 0.03 * waves.prior
        return cls(pattern, waves.variances, prior)

    def _of(self, columns: Columns) -> np.ndarray:
        return fft.dct(columns.values, axis=0, norm="ortho")[1 : len(self.pattern) + 1]

    def _fits(self, waves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(models, columns): the restricted likelihood, and the t of the groups' difference."""
        weights, pattern, freedom = 1 / self.variances, self.pattern, len(self.pattern) - 1
        own = (weights @ pattern**2)[:, None]
        left = np.maximum(weights @ waves**2 - ((weights * pattern) @ waves) ** 2 / own, 1e-15)
        fits = (np.log(weights).sum(axis=1)[:, None] - np.log(own) - freedom * np.log(left)) / 2
        spread = np.sqrt((self.variances @ pattern**2)[:, None] * left / freedom)
        return np.exp(fits - fits.max(axis=0)), (pattern @ waves) / spread

    def tested(
        self, columns: Columns, turns: np.ndarray, shrink: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Each column's t and p-value, and the least p-value by chance for each of `turns`.

        Once the waves have equal variances, any pattern is as likely to match them as the groups'.
        """
        waves, freedom = self._of(columns), len(self.pattern) - 1
        fits, each = self._fits(waves)
        fits *= self.prior[:, None]
        p = (
            2
            * (fits * special.stdtr(freedom, -np.abs(each) * shrink)).sum(axis=0)
            / fits.sum(axis=0)
        )
        p = np.clip(p, 1e-300, 1)
        even = waves / np.sqrt(self.variances[fits.argmax(axis=0)].T)
        even /= np.maximum(np.linalg.norm(even, axis=0), 1e-30)
        r = np.abs(turns @ even.astype(np.float32)).max(axis=1, initial=0).astype(float)
        least = special.betainc(freedom / 2, 0.5, np.maximum(1 - r**2, 0))
        return -special.stdtrit(freedom, p / 2) * np.sign(each[0]), p, least

    def turns(self, random: np.random.Generator, count: int) -> np.ndarray:
        patterns = random.normal(size=(count, len(self.pattern))).astype(np.float32)
        return patterns / np.linalg.norm(patterns, axis=1, keepdims=True)
