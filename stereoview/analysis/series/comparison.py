"""A collection, ready to be searched and clustered by one method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from stereoview.analysis.series.preparing import aligned, scaled
from stereoview.analysis.series.spectra import spectra
from stereoview.analysis.series.warping import warped
from stereoview.comparing import SPECTRAL, Likeness
from stereoview.data.series.load import load_series
from stereoview.options import updated

MOST_PAIRWISE = 3000


@dataclass(frozen=True)
class Tree:
    leaves: np.ndarray  # the series that it joins: all of them, or representatives
    leaf_of: np.ndarray  # for every series, the place in `leaves` of its representative
    distances: np.ndarray  # between the leaves, square
    linkage: np.ndarray  # of the leaves, as scipy.cluster.hierarchy has it

    def cut(self, n: int | None = None, threshold: float | None = None) -> np.ndarray:
        """A label for every series, from 0 for the largest cluster."""
        cut = (threshold, "distance") if threshold is not None else (n or 6, "maxclust")
        labels = hierarchy.fcluster(self.linkage, *cut)[self.leaf_of] - 1
        return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


class Comparison:
    """`series` is anything that `load_series` takes, and `options` are those of `Likeness`."""

    def __init__(self, series: Any, **options: Any) -> None:
        self.series, self.options = load_series(series), updated(Likeness(), options)
        self.method = self.options.method
        if self.method == "auto":
            self.method = "log-rms" if np.median(self.series.lengths) > 4096 else "shape"
        if self.method in SPECTRAL:
            self._values = np.log(spectra(self.series).values + 1e-9)
        else:
            self._values = scaled(aligned(self.series, self.series.values), "standard")

    def distances(self, rows: Any, others: Any) -> np.ndarray:
        """From each of some series to each of some others, by their indices."""
        rows, others, steps = np.asarray(rows), np.asarray(others), self._values.shape[1]
        if self.method == "shape":
            return np.sqrt(warped(self._values, rows, others[None], steps // 5, 0.0) / steps)
        return cdist(self._values[rows], self._values[others]) / np.sqrt(steps)

    def nearest(self, row: int, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of one series' nearest others, nearest first, and their distances."""
        distances = self.distances([row], np.arange(len(self.series)))[0]
        order = np.argsort(distances, kind="stable")
        order = order[order != row][:k]
        return order, distances[order]

    def tree(self, most: int = MOST_PAIRWISE, linkage: str = "ward") -> Tree:
        """The hierarchy of all the series, or of `most` representatives where there are more."""
        every = np.arange(len(self.series))
        leaves = np.sort(np.random.default_rng(self.options.seed).permutation(every)[:most])
        leaf_of = every
        if len(leaves) < len(every):
            runs = np.array_split(every, len(every) // 1000 + 1)
            leaf_of = np.concatenate([self.distances(run, leaves).argmin(1) for run in runs])
        distances = self.distances(leaves, leaves)
        joins = hierarchy.linkage(squareform(distances, checks=False), linkage)
        return Tree(leaves, leaf_of, distances, joins)

    def labels(
        self, n: int | None = None, threshold: float | None = None, linkage: str = "ward"
    ) -> np.ndarray:
        """A label for every series, from 0 for the largest cluster."""
        return self.tree(linkage=linkage).cut(n, threshold)
