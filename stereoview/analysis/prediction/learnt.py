"""The default model: logistic regression on the recent samples nearby, with rolling refits."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from stereoview.analysis.prediction.history import MOST_TRAINING_ROWS, History, Places, refits
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.dates import DAY
from stereoview.workers import Progress, spread

_INVERSE_PENALTY, _TOLERANCE = 0.0015, 1e-3
_FULL_PERSISTENCE_DAYS, _PERSISTENCE_LIFE_DAYS = 7, 60  # it says less about a later day
_MOST_SAY, _HALF_SAY_CASES, _FEWEST_CASES = 0.85, 100, 5


class Learnt:
    """Each sample is a training case, described by what was known `lead` days before it."""

    def __init__(
        self,
        history: History,
        surroundings: Surroundings,
        evidence: np.ndarray,
        known: np.ndarray,
        progress: Progress = None,
    ) -> None:
        self._history, self._surroundings = history, surroundings
        self._fits: dict[int, _Fit] = {}
        sizes = [size for size, _ in refits(known) if size >= 2 * _FEWEST_CASES]
        if not sizes:
            return
        first = max(sizes[0] - MOST_TRAINING_ROWS, 0)
        features = np.vstack([*surroundings.features(history.own.rows(slice(first, sizes[-1])))]).T

        def fit(size: int) -> _Fit | None:
            start = max(size - MOST_TRAINING_ROWS, 0)
            events = history.events[start:size]
            if _cases(events) < _FEWEST_CASES:
                return None
            return _Fit(features[start - first : size - first], evidence[:, start:size], events)

        # A fit to each core: BLAS's own threads spin, which is slow on a busy machine.
        with threadpool_limits(1, "blas"):
            fits = zip(sizes, spread(fit, sizes, progress=progress), strict=True)
            self._fits = {size: found for size, found in fits if found}

    def probability(self, places: Places, evidence: np.ndarray) -> np.ndarray:
        usual = self._history.base_rate(places.known)
        days = max(self._history.lead / DAY - _FULL_PERSISTENCE_DAYS, 0)
        lasting = np.exp(-days / _PERSISTENCE_LIFE_DAYS)
        share = usual + lasting * (self._surroundings.persistence(places) - usual)
        odds = logit(share.clip(0.01, 0.99))
        runs = [
            (self._fits[size], rows) for size, rows in refits(places.known) if size in self._fits
        ]
        if not runs:
            return expit(odds)
        # Feature by feature: a map's would not fit in memory together, and the rounding of a
        # matrix product would depend on the other rows.
        learnt = np.zeros(len(odds), np.float32)
        for index, feature in enumerate(chain.from_iterable(self._surroundings.features(places))):
            for fit, rows in runs:
                learnt[rows] += fit.weights[index] * feature[rows]
        for fit, rows in runs:
            total = learnt[rows] + fit.intercept + fit.evidence_odds(evidence[:, rows])
            odds[rows] += fit.say * (total - odds[rows])
        return expit(odds)


def _cases(events: np.ndarray) -> int:
    """The size of the rarer class."""
    return int(min(events.sum(), (~events).sum()))


class _Fit:
    def __init__(self, features: np.ndarray, evidence: np.ndarray, events: np.ndarray) -> None:
        self._used = np.isfinite(evidence).sum(axis=1) >= 2 * _FEWEST_CASES
        self._scaler = StandardScaler().fit(evidence[self._used].T) if self._used.any() else None
        # Centred, they can be fitted in single precision, which takes half the time.
        centre = features.mean(axis=0, dtype=float).astype(np.float32)
        terms = [term[:, None].astype(np.float32) for term in self._terms(evidence)]
        model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky", tol=_TOLERANCE)
        model.fit(np.hstack([features - centre, *terms]), events)
        self.weights, self._evidence_weights = np.split(model.coef_[0], [len(centre)])
        self.intercept = float(model.intercept_[0] - (self.weights * centre).sum())
        # A short history has too few blooms to learn from, so persistence keeps most of the say.
        self.say = _MOST_SAY * _cases(events) / (_cases(events) + _HALF_SAY_CASES)

    def evidence_odds(self, evidence: np.ndarray) -> np.ndarray | float:
        terms = zip(self._evidence_weights, self._terms(evidence), strict=True)
        return sum(weight * term for weight, term in terms)

    def _terms(self, evidence: np.ndarray) -> Iterator[np.ndarray]:
        """A slope and a curve, as an alga has a best temperature. Missing evidence adds nothing."""
        if self._scaler is not None:
            for score in self._scaler.transform(evidence[self._used].T).T.clip(-3, 3):
                yield np.nan_to_num(3 * score)
                yield np.nan_to_num(2 * (score**2 - 1))
