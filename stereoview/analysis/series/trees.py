"""Hierarchies of series, and cutting them into clusters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

MOST_PAIRWISE = 2000  # no square matrix has more rows
_MOST_SUGGESTED = 12


@dataclass(frozen=True, eq=False)
class Tree:
    leaves: np.ndarray  # the series that it joins: all of them, or representatives
    leaf_of: np.ndarray  # for every series, the place in `leaves` of its representative
    distances: np.ndarray  # between the leaves, square
    linkage: np.ndarray  # of the leaves, as scipy.cluster.hierarchy has it

    def cut(self, n: int | None = None, threshold: float | None = None) -> np.ndarray:
        """A label for every series, from 0 for the largest cluster.

        Merging stops at `n` clusters, or at the first pair that is not nearer than `threshold`.
        With neither, `n` is the one with the best silhouette. Equal series are never parted.
        """
        if threshold is not None:
            below = np.logical_and.accumulate(self.linkage[:, 2] < threshold)
            n = len(self.leaves) - int(below.sum())
        elif n is None:
            scores = self.silhouettes()
            n = max(scores, key=scores.__getitem__, default=len(self.leaves))
        labels = self._of_leaves(n)[self.leaf_of]
        _, first, labels, sizes = np.unique(labels, True, True, True)
        return np.argsort(np.lexsort((first, -sizes)))[labels]

    def silhouettes(self, fewest: int = 2) -> dict[int, float]:
        """How clearly the leaves fall into each number of clusters, from -1 to 1."""
        from sklearn.metrics import silhouette_score  # a second to import, which a cut need not pay

        cuts = {
            n: self._of_leaves(n) for n in range(fewest, min(_MOST_SUGGESTED + 1, len(self.leaves)))
        }
        return {
            n: float(silhouette_score(self.distances, labels, metric="precomputed"))
            for n, labels in cuts.items()
            if labels.max() == n
        }

    def _of_leaves(self, n: int) -> np.ndarray:
        # By the order of the merges, since those of means can come nearer as they go.
        merges = max(len(self.leaves) - n, np.count_nonzero(self.linkage[:, 2] == 0))
        ordered = self.linkage.copy()
        ordered[:, 2] = np.arange(1, len(ordered) + 1)
        return hierarchy.fcluster(ordered, merges, "distance")


def joined(distances: np.ndarray, linkage: str) -> np.ndarray:
    return hierarchy.linkage(squareform(distances, checks=False), linkage)


def joined_by_means(
    values: np.ndarray, seen_as: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """Estrada's clustering: a cluster is its members' mean, and distances to it are taken anew.

    They are the RMS between what `seen_as` makes of the means. Returns a scipy linkage.
    """
    count, means = len(values), values.astype(float)
    points = seen_as(means).copy()
    apart = cdist(points, points)
    np.fill_diagonal(apart, np.inf)
    nearest, sizes, nodes = apart.argmin(axis=1), np.ones(count), np.arange(count)
    merges, every = np.empty((count - 1, 4)), np.arange(count)
    for step in range(count - 1):
        a = int(apart[every, nearest].argmin())
        b = int(nearest[a])
        merges[step] = (
            *sorted(nodes[[a, b]]),
            apart[a, b] / values.shape[1] ** 0.5,
            sizes[a] + sizes[b],
        )
        means[a] += (means[b] - means[a]) * sizes[b] / (sizes[a] + sizes[b])
        points[a], nodes[a], sizes[a], sizes[b] = (
            seen_as(means[a]),
            count + step,
            merges[step, 3],
            0,
        )
        anew = np.where((sizes > 0) & (every != a), cdist(points[a : a + 1], points)[0], np.inf)
        lost = ((nearest == a) | (nearest == b) | (every == a)) & (sizes > 0)
        nearer = anew <= apart[every, nearest]
        apart[a] = apart[:, a] = anew
        apart[b] = apart[:, b] = np.inf
        nearest[nearer] = a
        lost &= ~nearer
        nearest[lost] = apart[lost].argmin(axis=1)
    return merges
