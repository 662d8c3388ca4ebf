"""Classifiers that take a case as a cloud of points: its values are their density in space."""

import numpy as np
from scipy import ndimage, special, stats
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from stereoview.analysis.regions.cells import Cells, add_by_leaf
from stereoview.analysis.regions.parts import boxes
from stereoview.analysis.regions.pyramid import finest_edges, most_windows
from stereoview.contrasting import Classifying
from stereoview.data.cases import Cases
from stereoview.errors import DataError

_POINTS = 5000  # drawn from a group, to fit its mixture
_FLOOR = 1e-3  # the share of a histogram that is spread evenly, so that no place is impossible
_BOX_VARIANCE = 1 / 12

Gaussian = tuple[np.ndarray, np.ndarray]


def gaussian_divergence(own: Gaussian, other: Gaussian) -> float:
    """KL(own || other), of two (mean, covariance) pairs.

    Examples
    --------
    >>> round(gaussian_divergence((np.zeros(1), np.eye(1)), (np.ones(1), 4 * np.eye(1))), 4)
    0.4431
    """
    apart, ratio = own[0] - other[0], np.linalg.solve(other[1], own[1])
    distance = apart @ np.linalg.solve(other[1], apart)
    return float(np.trace(ratio) + distance - len(apart) - np.linalg.slogdet(ratio)[1]) / 2


def mahalanobis(own: Gaussian, other: Gaussian) -> float:
    """Between two means, under the mean of the two covariances."""
    apart = own[0] - other[0]
    return float(np.sqrt(apart @ np.linalg.solve((own[1] + other[1]) / 2, apart)))


class FromDistributions:
    def __init__(self, cases: Cases, cells: Cells, how: Classifying, seed: int) -> None:
        self._boxes = boxes(finest_edges(cells.shape, most_windows(len(cases))))
        self._places = np.argwhere(np.ones(self._boxes.grid))
        self._usual = np.nan_to_num(cells.mean) if cells.has_gaps else None
        self._how, self._seed = how, seed
        self._density = how.density or ("histogram" if how.classifier == "kl" else "em")

    def table(self, cases: Cases) -> np.ndarray:
        """(cases, boxes): the sum of the values above zero. A missing cell has its usual one."""
        masses = np.zeros((len(cases), len(self._boxes)))
        for mass, values in zip(masses, cases.each(), strict=True):
            if self._usual is not None:
                values = np.where(np.isfinite(values), values, self._usual)
            marked = np.flatnonzero((values > 0) & (values < np.inf))
            add_by_leaf(values[marked].astype(float), self._boxes.leaves[marked], mass, 0 * mass)
        return masses

    def chances(self, known: np.ndarray, in_a: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Above one half where a row is nearer to the first group. An empty row is as near both."""
        groups = [known[rows].sum(axis=0) for rows in (in_a, ~in_a)]
        if not all(group.any() for group in groups):
            raise DataError(
                "A group has no value above zero, so it has no distribution. Give a level, or use "
                "the regions classifier."
            )
        filled, chances = new.any(axis=1), np.full(len(new), 0.5)
        shares = new[filled] / new[filled].sum(axis=1, keepdims=True)
        to_a, to_b = (self._distances(shares, group / group.sum()) for group in groups)
        chances[filled] = special.expit(to_b - to_a)
        return chances

    def _distances(self, shares: np.ndarray, group: np.ndarray) -> np.ndarray:
        kind = self._how.classifier
        if kind == "mahalanobis" or (kind, self._density) == ("kl", "gaussian"):
            distance = mahalanobis if kind == "mahalanobis" else gaussian_divergence
            return np.array([distance(self._moments(own), self._moments(group)) for own in shares])
        logs = self._log_density(group)
        if kind == "likelihood":
            return -shares @ logs
        return np.array([own @ (np.log(own) - logs) for own in map(self._histogram, shares)])

    def _moments(self, shares: np.ndarray) -> Gaussian:
        mean = shares @ self._places
        apart = self._places - mean
        return mean, (apart.T * shares) @ apart + _BOX_VARIANCE * np.eye(len(mean))

    def _histogram(self, shares: np.ndarray) -> np.ndarray:
        smooth = ndimage.gaussian_filter(shares.reshape(self._boxes.grid), 1).ravel()
        return (1 - _FLOOR) * smooth / smooth.sum() + _FLOOR / len(smooth)

    def _log_density(self, shares: np.ndarray) -> np.ndarray:
        if self._density == "histogram":
            return np.log(self._histogram(shares))
        count = 1 if self._density == "gaussian" else self._how.components
        random = np.random.default_rng(self._seed)
        points = random.choice(self._places, _POINTS, p=shares)
        points = points + random.uniform(-0.5, 0.5, points.shape)
        if self._density == "em":
            mixture = GaussianMixture(count, random_state=self._seed)
            return mixture.fit(points).score_samples(self._places)
        nearest = KMeans(count, random_state=self._seed).fit(points).predict(self._places * 1.0)
        pieces = [piece for k in range(count) if (piece := shares * (nearest == k)).any()]
        logs = [
            stats.multivariate_normal(*self._moments(piece / piece.sum())).logpdf(self._places)
            + np.log(piece.sum())
            for piece in pieces
        ]
        return special.logsumexp(logs, axis=0)
