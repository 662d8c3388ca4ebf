"""Multiresolution vector quantisation (Megalooikonomou, Wang, Li and Faloutsos, 2005).

At each level a series is cut into equal segments, and described by how often each of a codebook's
patterns is the nearest to one.
"""

import string
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.series.measures import Measure, looked_up
from stereoview.analysis.series.preparing import resampled
from stereoview.comparing import Codebooks
from stereoview.errors import SettingError

MOST_CODEWORDS, MOST_SEGMENTS, MOST_LEVELS = 256, 2048, 16
_PARTS, _SIZES = (1, 2, 4, 6, 12), (6, 16, 32)
_MOST_TRAINING_VALUES = 400_000
_LETTERS = string.ascii_lowercase + string.ascii_uppercase


@dataclass(frozen=True)
class Level:
    codebook: np.ndarray  # (codewords, segment length)
    codes: np.ndarray  # (series, segments): each segment's nearest codeword
    counts: np.ndarray  # (series, codewords)
    weight: float

    def letter(self, code: int) -> str:
        return _LETTERS[code] if len(self.codebook) <= len(_LETTERS) else f"({code})"

    def word(self, row: int) -> str:
        return "".join(map(self.letter, self.codes[row]))

    def rebuilt(self, row: int) -> np.ndarray:
        """A series as its codewords draw it."""
        return self.codebook[self.codes[row]].ravel()


def _segments(values: np.ndarray, length: int) -> np.ndarray:
    """Stretched a little where the length does not divide the series, so that no end is lost."""
    return resampled(values, max(round(values.shape[1] / length), 1) * length).reshape(-1, length)


def encoded(values: Any, codebook: Any, weight: float = 1.0) -> Level:
    """Series as counts of a codebook's patterns.

    Examples
    --------
    >>> level = encoded([[0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 0, 1]], [[0, 0], [1, 1], [0, 1]])
    >>> level.counts.tolist(), level.word(1)
    ([[2, 1, 0], [1, 1, 1]], 'abc')
    """
    from sklearn.metrics import pairwise_distances_argmin

    values, codebook = np.asarray(values, np.float32), np.asarray(codebook, np.float32)
    nearest = pairwise_distances_argmin(_segments(values, codebook.shape[1]), codebook)
    codes = nearest.reshape(len(values), -1)
    slots = codes + len(codebook) * np.arange(len(values))[:, None]
    counts = np.bincount(slots.ravel(), minlength=len(values) * len(codebook))
    return Level(
        codebook, codes.astype(np.uint8), counts.reshape(len(values), -1).astype(np.uint16), weight
    )


def _codebook(values: np.ndarray, length: int, size: int, seed: int) -> np.ndarray:
    """By Lloyd's algorithm, with the commonest pattern first."""
    most = max(_MOST_TRAINING_VALUES // values.shape[1], 4 * size)
    segments = _segments(
        values[np.random.default_rng(seed).permutation(len(values))[:most]], length
    )
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    # With a codeword for each segment, no two series would share one.
    size = min(size, max(len(segments) // 2, 2))
    # Lloyd's algorithm stops at the first optimum that it finds, and the best of many is better.
    restarts = int(np.clip(24_000 // len(segments), 1, 40))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of repeats
        found = KMeans(size, n_init=restarts, random_state=seed).fit(segments)
    uses = np.bincount(found.labels_)
    return found.cluster_centers_[np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]]


def _plan(steps: int, options: Codebooks) -> list[tuple[int, int, float]]:
    lengths = options.lengths or (*dict.fromkeys(max(steps // parts, 2) for parts in _PARTS),)
    sizes = options.codewords or tuple(_SIZES[min(i, 2)] for i in range(len(lengths)))
    weights = options.weights or (1.0,) * len(lengths)
    for name, given in (("codewords", sizes), ("weights", weights)):
        if len(given) != len(lengths):
            raise SettingError(
                f"{name} has {len(given)} numbers, and there are {len(lengths)} levels, of lengths "
                f"{','.join(map(str, lengths))}. Give one for each."
            )
    if not steps / MOST_SEGMENTS <= min(lengths) <= max(lengths) <= steps:
        raise SettingError(
            f"Give lengths from {-(-steps // MOST_SEGMENTS)} to the series' {steps}."
        )
    if max(sizes) > MOST_CODEWORDS or len(lengths) > MOST_LEVELS:
        raise SettingError(f"Give at most {MOST_LEVELS} levels of {MOST_CODEWORDS} codewords.")
    return list(zip(lengths, sizes, weights, strict=True))


class MVQ(Measure):
    """The distance is one minus the weighted mean of the levels' similarities."""

    def __init__(self, levels: list[Level]) -> None:
        super().__init__(np.hstack([level.counts for level in levels]))
        self.levels = levels
        count = np.arange(int(self.values.max()) + 1.0)
        self._terms = np.abs(count[:, None] - count) / (1 + count[:, None] + count)

    @classmethod
    def learnt(cls, values: np.ndarray, options: Codebooks, seed: int) -> "MVQ":
        plan = _plan(values.shape[1], options)
        return cls([encoded(values, _codebook(values, n, size, seed), w) for n, size, w in plan])

    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        total = np.zeros((len(rows), others.shape[1]), np.float32)
        for level in self.levels:
            apart = looked_up(level.counts, rows, others, self._terms)
            total += level.weight * apart / (1 + apart)
        return total / sum(level.weight for level in self.levels)

    def words(self) -> pd.DataFrame:
        """Each series as a string of codewords, with a column for each level."""
        numbered = enumerate(self.levels, 1)
        return pd.DataFrame({f"level_{i}": map(at.word, range(len(self))) for i, at in numbered})

    def summary(self, rows: Any = slice(None), most: int = 3) -> pd.DataFrame:
        """The commonest patterns of some series at each level, and their share of the segments."""
        found = []
        for number, level in enumerate(self.levels, 1):
            uses = np.atleast_2d(level.counts[rows]).sum(axis=0, dtype=int)
            for code in np.argsort(-uses, kind="stable")[: min(most, np.count_nonzero(uses))]:
                share, length = uses[code] / uses.sum(), level.codebook.shape[1]
                found.append((number, length, level.letter(code), uses[code], share))
        return pd.DataFrame(found, columns=["level", "length", "codeword", "count", "share"])

    def codebooks(self) -> pd.DataFrame:
        """A row for each codeword: its level, its letter, and its values."""
        names = [
            (i, at.letter(c))
            for i, at in enumerate(self.levels, 1)
            for c in range(len(at.codebook))
        ]
        values = pd.concat(
            [pd.DataFrame(level.codebook) for level in self.levels], ignore_index=True
        )
        return pd.DataFrame(names, columns=["level", "codeword"]).join(values)
