"""A collection, ready to be searched and clustered by one method."""

import logging
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.analysis.series import search
from stereoview.analysis.series.context import in_context
from stereoview.analysis.series.measures import Points
from stereoview.analysis.series.methods import chosen, measure_of
from stereoview.analysis.series.preparing import check, is_skewed, logarithms
from stereoview.analysis.series.sizes import only_sizes_differ
from stereoview.analysis.series.sketches import representatives, sketch
from stereoview.analysis.series.spectra import normalised
from stereoview.analysis.series.trees import MOST_PAIRWISE, Tree, joined, joined_by_means
from stereoview.comparing import Likeness, Merging
from stereoview.data.series.load import load_series
from stereoview.errors import SettingError
from stereoview.options import updated
from stereoview.workers import Progress

MOST_NEIGHBOURS = 100_000_000
_QUICK_NANOSECONDS, _MOST_NANOSECONDS = 5e9, 1e13

log = logging.getLogger(__name__)


class Comparison:
    """Search and cluster a collection many times, having prepared it once.

    `series` is anything that `load_series` takes, and `options` are those of `Likeness`.
    """

    def __init__(self, series: Any, *, progress: Progress = None, **options: Any) -> None:
        self.options = updated(Likeness(), options)
        self.series = series = load_series(series)
        self._progress, self._trees = progress, dict[tuple[int, str], Tree]()
        check(series)
        self.logarithmic = self.options.transform == "log" or (
            self.options.transform == "auto"
            and series.grid is not None
            and is_skewed(series.values)
        )
        series = replace(series, values=logarithms(series)) if self.logarithmic else series
        self.method = chosen(series, self.options)
        if self.method == "shape" and self.options.scale == "auto" and only_sizes_differ(series):
            self.options = replace(self.options, scale="none")
        self.measure, self._meanable = measure_of(series, self.method, self.options)
        self._every = np.arange(len(series))
        self._afford(min(len(series), MOST_PAIRWISE) * 64)

    def __len__(self) -> int:
        return len(self._every)

    @property
    def description(self) -> str:
        """The method, with the choices that were made for it."""
        unwarped = self.method == "shape" and isinstance(self.measure, Points)
        unscaled = self.options.scale == "none"
        name = self.method + " and size" * (unscaled and self.method == "shape")
        return name + " without warping" * unwarped + ", of logarithms" * self.logarithmic

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self._among(self._every)

    @cached_property
    def _sketch(self) -> np.ndarray:
        return sketch(self.measure, self.options.seed)

    @property
    def _has_context(self) -> bool:
        return self.method == "shape" and len(self) <= MOST_PAIRWISE

    def _among(self, rows: np.ndarray) -> np.ndarray:
        self._afford(len(rows) ** 2 / 2)
        distances = self.measure.among(rows, self._progress)
        return in_context(distances) if self.method == "shape" else distances

    def _afford(self, pairs: float) -> None:
        if pairs * self.measure.cost > _MOST_NANOSECONDS:
            raise SettingError(
                f"{self.method} on {len(self):,} series of {self.measure.values.shape[1]:,} steps "
                "would take hours. Use the default method without exact, or a smaller warp."
            )

    def distances(self, rows: Any, others: Any) -> np.ndarray:
        """From each of some series to each of some others, by their indices."""
        rows, others = self._every[rows], self._every[others]
        if self._has_context:
            return self._matrix[np.ix_(rows, others)]
        return self.measure.between(rows, others)

    def nearest(self, row: int, k: int) -> search.Found:
        """The indices of one series' nearest others, nearest first, and their distances."""
        indices, distances = self.neighbours(min(k, len(self) - 1), [row])
        return indices[0], distances[0]

    def neighbours(
        self, k: int, rows: Any = slice(None), among: Any = slice(None), exact: bool = False
    ) -> search.Found:
        """The indices and distances of the k nearest others of some series, as two arrays.

        Where trying every pair would be slow, only a shortlist is measured, unless `exact`.
        """
        rows, others = self._every[rows], self._every[among]
        most = len(others) - bool(np.isin(rows, others).any())
        if not 1 <= k <= most:
            raise SettingError(
                f"k cannot be {k}: there are {most:,} other series. Give k from 1 to {most:,}."
            )
        if len(rows) * k > MOST_NEIGHBOURS:
            raise SettingError(
                f"{k:,} neighbours each for {len(rows):,} series is past the limit of "
                f"{MOST_NEIGHBOURS:,} in all. Lower k, or ask for those of fewer series."
            )
        if self._has_context or (len(self) <= MOST_PAIRWISE and 2 * len(rows) > len(self)):
            distances = self._matrix[np.ix_(rows, others)]
            distances[rows[:, None] == others] = np.inf
            return search.least(distances, others[None], k)
        pairs = len(rows) * len(others)
        quick = pairs * self.measure.cost < _QUICK_NANOSECONDS
        if exact or quick or len(rows) <= 128 or 8 * k > len(others):
            self._afford(pairs)
            return search.exactly(self.measure, rows, others, k, self._progress)
        self._afford(len(rows) * (3 * k + 200))
        return search.shortlisted(self.measure, self._sketch, rows, others, k, self._progress)

    def tree(self, most: int = MOST_PAIRWISE, linkage: str = "ward") -> Tree:
        """The hierarchy of all the series, or of `most` representatives where there are more."""
        key = int(np.clip(most, 2, min(len(self), MOST_PAIRWISE))), linkage
        if key not in self._trees:
            self._trees[key] = self._grown(*key)
        return self._trees[key]

    def _grown(self, count: int, linkage: str) -> Tree:
        if linkage == "mean" and self._meanable is None:
            raise SettingError(
                f"Series compared by {self.description} have no mean. Use linkage average, or a "
                "method such as euclidean or normalised-rms."
            )
        leaves = leaf_of = self._every
        if count < len(self):
            leaves = representatives(self._sketch, count, self.options.seed)
            rest = np.setdiff1d(self._every, leaves)
            leaf_of = self._every.copy()
            leaf_of[rest] = self.neighbours(1, rest, leaves)[0][:, 0]
            leaf_of = np.searchsorted(leaves, leaf_of)
        whole = self._has_context or count == len(self)
        distances = self._matrix[np.ix_(leaves, leaves)] if whole else self._among(leaves)
        if self._meanable is None or linkage != "mean":
            return Tree(leaves, leaf_of, distances, joined(distances, linkage))
        seen_as = normalised if self.method == "normalised-rms" else np.asarray
        return Tree(leaves, leaf_of, distances, joined_by_means(self._meanable[leaves], seen_as))

    def linkage(self, threshold: float | None, asked: str) -> str:
        """What `auto` comes to."""
        if asked != "auto":
            return asked
        has_means = self._meanable is not None and self.method != "shape"
        return "ward" if threshold is None else "mean" if has_means else "average"

    def labels(
        self, n: int | None = None, threshold: float | None = None, linkage: str = "auto"
    ) -> np.ndarray:
        """A label for every series, from 0 for the largest cluster. See `Tree.cut`."""
        merging = updated(Merging(), {"threshold": threshold, "linkage": linkage})
        threshold, linkage = merging.threshold, merging.linkage
        if n is not None and threshold is not None:
            raise SettingError("Give a number of clusters or a threshold, not both.")
        if n is not None and not 1 <= n <= min(len(self), MOST_PAIRWISE):
            raise SettingError(
                f"{len(self):,} series cannot make {n} clusters. Give n from 1 to "
                f"{min(len(self), MOST_PAIRWISE):,}."
            )
        labels = self.tree(linkage=self.linkage(threshold, linkage)).cut(n, threshold)
        if n and labels.max() + 1 < n:
            log.warning("The series are of only %d distinct kinds, not %d.", labels.max() + 1, n)
        return labels
