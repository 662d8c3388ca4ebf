"""The default model: logistic regression on the recent samples nearby, with rolling refits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from stereoview.analysis.prediction.features import Features
from stereoview.analysis.prediction.history import MOST_TRAINING_ROWS, History, Places, refits
from stereoview.analysis.prediction.regression import Regression
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.dates import DAY
from stereoview.kernels import kernel
from stereoview.workers import Progress, spread

_REFIT_GROWTH, _UPDATES_PER_REFIT = 0.3, 15
_PENALTY = 500
_GRADES = (1 / 6, 1, 1, 10)  # a case's grade is the share of these multiples of the level it meets
_FULL_PERSISTENCE_DAYS, _PERSISTENCE_LIFE_DAYS = 7, 60  # it says less about a later day
_MOST_SAY, _HALF_SAY_CASES, _FEWEST_CASES = 0.88, 100, 5


class _Fit(NamedTuple):
    weights: np.ndarray  # of the features
    intercept: float
    terms: "_EvidenceTerms"
    term_weights: np.ndarray
    say: float  # against that of persistence


class Learnt:
    """Each sample is a training case, described by what was known `lead` days before it."""

    def __init__(
        self,
        history: History,
        surroundings: Surroundings,
        evidence: np.ndarray,
        known: np.ndarray,
        stations: bool,
        progress: Progress = None,
    ) -> None:
        self._history, self._surroundings = history, surroundings
        self._features = Features(history, surroundings, stations)
        self._fits: dict[int, _Fit] = {}
        plan = {
            size: [update for update, _ in _updates(known[rows])]
            for size, rows in refits(known, _REFIT_GROWTH)
            if _cases(history.events[_window(size)]) >= _FEWEST_CASES
        }
        if not plan:
            return
        first, last = _window(min(plan)).start, plan[max(plan)][-1]
        features = np.vstack([*self._features.at(history.own.rows(slice(first, last)))]).T

        def fit(size: int) -> dict[int, _Fit]:
            start, stop = _window(size).start, plan[size][-1]
            described = features[start - first : stop - first], evidence[:, start:stop]
            return _fitted(history, *described, size, plan[size])

        # A fit to each core: BLAS's own threads spin, which is slow on a busy machine.
        with threadpool_limits(1, "blas"):
            for fits in spread(fit, list(plan), progress=progress):
                self._fits |= fits

    def probability(self, places: Places, evidence: np.ndarray) -> np.ndarray:
        usual = self._history.base_rate(places.known)
        days = max(self._history.lead / DAY - _FULL_PERSISTENCE_DAYS, 0)
        lasting = np.exp(-days / _PERSISTENCE_LIFE_DAYS)
        share = usual + lasting * (self._surroundings.persistence(places) - usual)
        odds = logit(share.clip(0.01, 0.99))
        runs = [
            (self._fits[size], rows) for size, rows in _updates(places.known) if size in self._fits
        ]
        if not runs:
            return expit(odds)
        weights = np.array([fit.weights for fit, _ in runs])
        spans = np.array([(rows.start, rows.stop) for _, rows in runs])
        learnt = np.zeros(len(odds), np.float32)
        # Block by block, as a map's features would not fit in memory together.
        for block in self._features.at(places):
            _add_weighted(learnt, np.ascontiguousarray(block), weights, spans)
            weights = weights[:, len(block) :].copy()
        for fit, rows in runs:
            terms = zip(fit.term_weights, fit.terms.of(evidence[:, rows]), strict=True)
            total = learnt[rows] + fit.intercept + sum(weight * term for weight, term in terms)
            odds[rows] += fit.say * (total - odds[rows])
        return expit(odds)


def _updates(known: np.ndarray) -> list[tuple[int, slice]]:
    return refits(known, _REFIT_GROWTH, _UPDATES_PER_REFIT)


def _window(size: int) -> slice:
    return slice(max(size - MOST_TRAINING_ROWS, 0), size)


def _cases(events: np.ndarray) -> int:
    """The size of the rarer class."""
    return int(min(events.sum(), (~events).sum()))


def _fitted(
    history: History, features: np.ndarray, evidence: np.ndarray, size: int, updates: list[int]
) -> dict[int, _Fit]:
    """Fit on the first `size` samples, and update. The arrays start where its window does."""
    window = _window(size)
    events, count = history.events[window], size - window.start
    ratio = history.ratio[window.start : updates[-1]]
    grades = (ratio[:, None] >= _GRADES).mean(axis=1, dtype=np.float32)
    terms = _EvidenceTerms(evidence[:, :count])
    # Centred, they can be fitted in single precision, which takes half the time.
    centre = features[:count].mean(axis=0, dtype=float).astype(np.float32)
    others = np.array([*terms.of(evidence), np.ones(len(grades))], np.float32).T
    cases = np.empty((len(grades), len(centre) + others.shape[1]), np.float32)
    np.concatenate([features - centre, others], axis=1, out=cases)
    regression = Regression(cases[:count], grades[:count], events, _PENALTY)
    # A short history has too few blooms to learn from, so persistence keeps most of the say.
    say = _MOST_SAY * _cases(events) / (_cases(events) + _HALF_SAY_CASES)

    def updated(update: int) -> _Fit:
        later = slice(count, update - window.start)
        found = regression.weights(cases[later], grades[later]).astype(np.float32)
        weights, term_weights = np.split(found[:-1], [len(centre)])
        return _Fit(weights, float(found[-1] - (weights * centre).sum()), terms, term_weights, say)

    return {update: updated(update) for update in updates}


class _EvidenceTerms:
    """A slope and a curve, as an alga has a best temperature. Missing evidence adds nothing."""

    def __init__(self, evidence: np.ndarray) -> None:
        self._used = np.isfinite(evidence).sum(axis=1) >= 2 * _FEWEST_CASES
        self._scaler = None
        if self._used.any():
            from sklearn.preprocessing import StandardScaler

            self._scaler = StandardScaler().fit(evidence[self._used].T)

    def of(self, evidence: np.ndarray) -> Iterator[np.ndarray]:
        if self._scaler is not None:
            for score in self._scaler.transform(evidence[self._used].T).T.clip(-3, 3):
                yield np.nan_to_num(3 * score)
                yield np.nan_to_num(2 * (score**2 - 1))


@kernel
def _add_weighted(
    total: np.ndarray, block: np.ndarray, weights: np.ndarray, spans: np.ndarray
) -> None:
    """The rounding of a matrix product would depend on the other rows."""
    for run, (start, stop) in enumerate(spans):
        sums = total[start:stop]
        for index in range(len(block)):
            weight, feature = weights[run, index], block[index, start:stop]
            for row in range(len(sums)):
                sums[row] += weight * feature[row]
