"""Spatial naive Bayes, after Cai et al., "Visual Transformation for Interactive Spatio-Temporal
Data Mining", section 5. Its equation 9 divides by all samples; here it divides by the class's."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from stereoview.analysis.prediction.history import History, Places, month_of, refits
from stereoview.predicting import Prediction

_EVIDENCE_BINS = 8


class Paper:
    """P(c | x, y, t, e) is in proportion to P(c) P(x | c) P(y | c) P(t | c) and each P(e | c)."""

    def __init__(self, history: History, evidence: np.ndarray, options: Prediction) -> None:
        self._history, self._evidence, self._options = history, evidence, options

    def probability(self, places: Places, evidence: np.ndarray) -> np.ndarray:
        history, known = self._history, places.known
        events = history.events_among(known)
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = np.log(events / (known - events))
            for sampled, asked in zip(self._bins(history.own), self._bins(places), strict=True):
                odds += self._log_ratio(sampled, asked, known)
            for measured, given in zip(self._evidence, evidence, strict=True):
                for size, rows in refits(known):
                    odds[rows] += self._evidence_ratio(measured, size, given[rows], known[rows])
        # With one class so far, or unsmoothed counts that rule out both, the formula is silent.
        silent = np.isnan(odds) | (events == 0) | (events == known)
        return np.where(silent, history.base_rate(known), expit(odds))

    def _bins(self, places: Places) -> Iterator[np.ndarray]:
        without = self._options.without or ()
        if "place" not in without:
            for degrees in (places.lon % 360, places.lat + 90):
                # Rounded first, or a place on an edge would fall to either side of it by chance.
                yield (degrees / self._options.bin_degrees).round(6).astype(int)[places.site]
        if "time" not in without:
            yield month_of(places.time)

    def _evidence_ratio(
        self, measured: np.ndarray, size: int, given: np.ndarray, known: np.ndarray
    ) -> np.ndarray | float:
        """Bins hold equal shares of the first `size` samples."""
        fitted = measured[:size][np.isfinite(measured[:size])]
        if not fitted.size:
            return 0.0
        edges = np.unique(np.quantile(fitted, np.arange(1, _EVIDENCE_BINS) / _EVIDENCE_BINS))
        sampled, asked = (
            np.where(np.isfinite(values), np.searchsorted(edges, values), -1)
            for values in (measured[: known[-1]], given)
        )
        return self._log_ratio(sampled, asked, known)

    def _log_ratio(self, sampled: np.ndarray, asked: np.ndarray, known: np.ndarray) -> np.ndarray:
        """log P(bin | event) / P(bin | no event) among the known samples. Bin -1 is missing."""
        events, smoothing = self._history.events[: len(sampled)], self._options.smoothing
        bins, firsts = np.unique(sampled, return_index=True)
        bins_seen = np.searchsorted(np.sort(firsts[bins >= 0]), known)
        shares = []
        for members in (events, ~events):
            rows = np.flatnonzero(members & (sampled >= 0))
            matching, total = count_known(sampled, rows, asked, known), np.searchsorted(rows, known)
            shares.append((matching + smoothing) / (total + smoothing * bins_seen))
        says_nothing = (asked < 0) | ~(shares[0] + shares[1] > 0)
        return np.where(says_nothing, 0, np.log(shares[0] / shares[1]))


def count_known(
    sampled: np.ndarray, rows: np.ndarray, asked: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """How many of `rows` are in each asked bin, and among the first `known` samples.

    Examples
    --------
    >>> count_known(np.array([7, 3, 7, 7]), np.arange(4), np.array([7, 7, 5]), np.array([1, 4, 4]))
    array([1, 3, 0])
    """
    span = len(sampled) + 1
    keys = np.sort(sampled[rows] * span + rows)
    return np.searchsorted(keys, asked * span + known) - np.searchsorted(keys, asked * span)
