"""A few coordinates for each series, in which likely neighbours are quick to find."""

import warnings

import numpy as np

from stereoview.analysis.arranging import by_landmarks
from stereoview.analysis.series.measures import Measure, Points
from stereoview.kernels import kernel

_LANDMARKS, _COMPONENTS = 32, 64
_GROUP, _PROBED = 200, 24  # a group's usual size, and how many groups a search looks into


def sketch(measure: Measure, seed: int) -> np.ndarray:
    """Points whose straight distances are like the measure's."""
    order = np.random.default_rng(seed).permutation(len(measure))
    if isinstance(measure, Points):
        return _components(measure.values, order, seed)
    landmarks = order[:_LANDMARKS]
    placed = by_landmarks(measure.between(landmarks, np.arange(len(measure))).T, landmarks)
    if measure.values.dtype.kind != "f":
        return placed
    # Landmarks tell the kind of a series, and its own values tell the fine differences.
    own = _components(measure.values, order, seed)
    return np.hstack([placed, own * (np.linalg.norm(placed) / (np.linalg.norm(own) or 1))])


def _components(values: np.ndarray, order: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    sample = values[order[:2000]]
    middle = sample.mean(axis=0)
    axes = randomized_svd(sample - middle, min(_COMPONENTS, *sample.shape), random_state=seed)[2]
    return (values @ axes.T - middle @ axes.T).astype(np.float32)


def representatives(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Mostly a fair sample. The rest are the farthest from it, so that rare kinds have a place."""
    from sklearn.metrics import pairwise_distances_argmin_min

    order = np.random.default_rng(seed).permutation(len(points))
    chosen = [*order[: count - min(count // 10, 50)]]
    apart = pairwise_distances_argmin_min(points, points[chosen])[1]
    apart[chosen] = -1
    far = np.argsort(-apart, kind="stable")[: 20 * count]
    points, apart = points[far], apart[far]
    while len(chosen) < count:
        chosen.append(far[best := apart.argmax()])
        apart = np.minimum(apart, np.linalg.norm(points - points[best], axis=1))
        apart[best] = -1
    return np.sort(chosen)


class Index:
    """Some of the points, in small groups that lie together."""

    def __init__(self, points: np.ndarray, members: np.ndarray) -> None:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        count = len(members) // _GROUP + 1
        means = KMeans(count, init="random", n_init=1, max_iter=8, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of repeats
            labels = means.fit(points[members[::4]]).predict(points[members])
        groups = np.split(members[np.argsort(labels, kind="stable")], np.bincount(labels).cumsum())
        self._points = points
        self._groups = [
            part for g in groups if len(g) for part in np.array_split(g, len(g) // (2 * _GROUP) + 1)
        ]
        self._centres = np.array([points[group].mean(axis=0) for group in self._groups])

    def near(self, rows: np.ndarray, count: int) -> np.ndarray:
        """For each row, `count` other members that are among its nearest, in no order."""
        points, sizes = self._points[rows], np.array([len(group) for group in self._groups])
        enough = int(np.searchsorted(np.sort(sizes).cumsum(), count + 1)) + 1
        probed = min(max(_PROBED, enough, 3 * count // _GROUP), len(sizes))
        probes = np.argpartition(_rough(points, self._centres), probed - 1)[:, :probed].ravel()
        askers = np.split(np.argsort(probes, kind="stable") // probed, np.bincount(probes).cumsum())
        scores = np.full((len(rows), count), np.inf, np.float32)
        found = np.zeros((len(rows), count), np.intp)
        for group, asking in zip(self._groups, askers, strict=False):
            rough = _rough(points[asking], self._points[group])
            _keep_least(scores, found, asking, rows, group, rough)
        return found


def _rough(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Half the squared distance, less what is the same along a row."""
    rough = points @ others.T
    return np.subtract((others**2).sum(axis=1) / 2, rough, out=rough)


@kernel
def _keep_least(
    scores: np.ndarray,
    found: np.ndarray,
    asking: np.ndarray,
    rows: np.ndarray,
    group: np.ndarray,
    offered: np.ndarray,
) -> None:
    """Each row of `scores` is a heap with its greatest first, and `found` moves with it."""
    size = scores.shape[1]
    for a, asker in enumerate(asking):
        heap, names = scores[asker], found[asker]
        for g, score in enumerate(offered[a]):
            if score >= heap[0] or group[g] == rows[asker]:
                continue
            at = 0
            while 2 * at + 1 < size:
                child = 2 * at + 1
                if child + 1 < size and heap[child + 1] > heap[child]:
                    child += 1
                if heap[child] <= score:
                    break
                heap[at], names[at], at = heap[child], names[child], child
            heap[at], names[at] = score, group[g]
