"""Arrange any items by their likeness: along a dendrogram, and in three dimensions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster import hierarchy, vq
from scipy.spatial.distance import cdist

from stereoview.analysis.series.trees import MOST_PAIRWISE, Tree, joined
from stereoview.errors import DataError
from stereoview.workers import Progress

_LANDMARKS = 24, 300
_PAIRS = 1_000_000  # of an item and a landmark, where that leaves enough landmarks
_ROUNDS = 25


@dataclass(frozen=True, eq=False)
class Items:
    """Anything with distances. `between` gives those from some items to some others."""

    count: int
    between: Callable[[np.ndarray, np.ndarray], np.ndarray]

    @classmethod
    def of_features(cls, features: Any, metric: str = "euclidean") -> "Items":
        """A row for each item. The metric is any of scipy's `cdist`."""
        features = _finite(features, "features")
        return cls(len(features), lambda a, b: cdist(features[a], features[b], metric))

    @classmethod
    def of_distances(cls, distances: Any) -> "Items":
        distances = _finite(distances, "distances")
        if len(distances) != distances.shape[1] or (distances < 0).any():
            raise DataError("The distances must be a square matrix, with none below zero.")
        return cls(len(distances), lambda a, b: distances[np.ix_(a, b)])

    def to(self, others: np.ndarray, progress: Progress = None) -> Iterator[np.ndarray]:
        """Every item's distances to some of them, in runs of rows."""
        runs = np.array_split(np.arange(self.count), self.count * len(others) // 250_000 + 1)
        for done, run in enumerate(runs, 1):
            yield np.asarray(self.between(run, others), np.float32)
            if progress:
                progress(done / len(runs))

    def sample(self, most: int, seed: int) -> np.ndarray:
        return np.sort(np.random.default_rng(seed).permutation(self.count)[:most])


def _finite(table: Any, what: str) -> np.ndarray:
    table = np.asarray(table)
    if table.ndim != 2 or len(table) < 2 or not np.isfinite(table).all():
        raise DataError(f"The {what} need a row for each of two or more items, and no gaps.")
    return table


def tree_of(items: Items, linkage: str = "ward", seed: int = 0) -> Tree:
    """Past `MOST_PAIRWISE` items, a sample is joined, and each other item goes with its nearest."""
    leaves, leaf_of = items.sample(MOST_PAIRWISE, seed), np.arange(items.count)
    if len(leaves) < items.count:
        leaf_of = np.concatenate([run.argmin(axis=1) for run in items.to(leaves)])
        leaf_of[leaves] = np.arange(len(leaves))
    distances = items.between(leaves, leaves)
    return Tree(leaves, leaf_of, distances, joined(distances, linkage))


@dataclass(frozen=True, eq=False)
class Branches:
    """A tree, ready to draw. Its nodes are the leaves, and then the merges in their order."""

    order: np.ndarray  # the items, such that those of any node lie together
    spans: np.ndarray  # (nodes, 2): where in that order each node's items start and end
    places: np.ndarray  # of each node's stem, along that order
    heights: np.ndarray  # 0 for a leaf. A merge is never lower than the one before it
    children: np.ndarray  # (merges, 2)

    def cut_height(self, clusters: int) -> float:
        """The middle of the gap in which a cut leaves that many clusters."""
        steps = np.r_[1.08 * self.heights[-1], self.heights[::-1]]
        return float(steps[clusters - 1 : clusters + 1].mean())


def branches_of(tree: Tree) -> Branches:
    """
    Examples
    --------
    >>> branches = branches_of(tree_of(Items.of_features([[0], [10], [1]]), "single"))
    >>> branches.order.tolist(), branches.heights.tolist(), branches.cut_height(2)
    ([1, 0, 2], [0.0, 0.0, 0.0, 1.0, 9.0], 5.0)
    """
    count, children = len(tree.leaves), tree.linkage[:, :2].astype(int)
    rank = np.argsort(hierarchy.leaves_list(tree.linkage))
    ends = np.r_[0, np.bincount(rank[tree.leaf_of], minlength=count).cumsum()]
    spans = np.empty((2 * count - 1, 2), int)
    spans[:count] = np.column_stack([ends[rank], ends[rank + 1]])
    places = spans.mean(axis=1)
    for node, (first, second) in enumerate(children.tolist(), count):
        spans[node] = spans[first, 0], spans[second, 1]
        places[node] = (places[first] + places[second]) / 2
    heights = np.r_[np.zeros(count), np.maximum.accumulate(tree.linkage[:, 2])]
    return Branches(np.argsort(rank[tree.leaf_of], kind="stable"), spans, places, heights, children)


@dataclass(frozen=True, eq=False)
class Layout:
    places: np.ndarray  # (items, 3), in the units of the distances; x spreads most, then y
    fidelity: float  # the correlation of the distances here with the true ones


def layout_of(items: Items, seed: int = 0, progress: Progress = None) -> Layout:
    """Places whose distances are like the items', in time and memory that grow with their number.

    Classical scaling places some landmarks, and the rest are triangulated from them (de Silva and
    Tenenbaum's landmark MDS). Stress majorisation then restores what three axes flattened.
    """
    marks = items.sample(int(np.clip(_PAIRS / items.count, *_LANDMARKS)), seed)
    apart = np.concatenate([*items.to(marks, progress)])
    scale = float(apart.max())
    if not scale:
        return Layout(np.zeros((items.count, 3)), 1)
    apart /= scale
    places = np.zeros((items.count, 3), np.float32)
    places[:, : len(marks)] = by_landmarks(apart, marks)[:, :-4:-1]
    for _ in range(_ROUNDS):
        anchors = places[marks]
        # The floor keeps an item from fleeing a landmark that it lies on.
        pull = apart / np.maximum(cdist(places, anchors).astype(np.float32), 1e-4)
        places = anchors.mean(0) + (places * pull.sum(1)[:, None] - pull @ anchors) / len(marks)
    some = slice(None, None, items.count // 2000 + 1)
    fidelity = np.corrcoef(cdist(places[some], places[marks]).ravel(), apart[some].ravel())[0, 1]
    return Layout(scale * (places - places.mean(0)).astype(float), float(fidelity))


def by_landmarks(distances: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Classical scaling of a few items, whose distances to all then place those.

    The axes along which they spread most come last.
    """
    squares = distances**2
    squares -= squares[landmarks].mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    sizes, axes = np.linalg.eigh(squares[landmarks].astype(float) / -2)
    # The lesser axes of a distance that is not Euclidean are mostly error, which this damps.
    damped = np.sqrt(np.maximum(sizes, 0)) / (np.abs(sizes) + 0.02 * sizes[-1] + 1e-30)
    return (squares @ (axes * damped / -2)).astype(np.float32)


def typical(places: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` items that stand for the rest: those nearest to the centres of k-means."""
    some = places[:: len(places) // 2000 + 1]
    seeds, away = [some[0]], np.full(len(some), np.inf)
    while len(seeds) < count:  # each the farthest from those before, so that no group is missed
        away = np.minimum(away, np.square(some - seeds[-1]).sum(axis=1))
        seeds.append(some[away.argmax()])
    return np.unique(
        vq.vq(vq.kmeans(some, np.array(seeds), thresh=1e-3 * some.std())[0], places)[0]
    )
