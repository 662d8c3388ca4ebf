"""What the known samples say around a place: sums, persistence and support."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from stereoview.analysis.prediction.history import History, Places
from stereoview.analysis.prediction.nearby import Lattice

_WIDE_TO_NARROW = ((150, 30), (50, 10), (20, 10), (8, 10), (3, 10), (1, 10))  # km, days
_WIDER_WEIGHT = 3  # in samples
_SUPPORTS = ((8, 10, 1.0), (20, 30, 0.3))  # km, days, and the most that they give


class Surroundings:
    def __init__(self, history: History) -> None:
        self._history = history
        self._lattice = cache(lambda km: Lattice(history.own, km))
        self._counts = np.column_stack([np.ones(len(history.time)), history.events])

    def sums(
        self, amounts: np.ndarray, places: Places, km: float, lives: Sequence[float]
    ) -> np.ndarray:
        """As `Lattice.sums`, within about `km`."""
        return self._lattice(km).sums(amounts, places, lives)

    def persistence(self, places: Places) -> np.ndarray:
        """The share of events among recent samples nearby, leaning on wider areas where few."""
        share = self._history.base_rate(places.known)
        for km, life in _WIDE_TO_NARROW:
            ((weight, events),) = self.sums(self._counts, places, km, [life])
            share = (events + _WIDER_WEIGHT * share) / (weight + _WIDER_WEIGHT)
        return share

    def support(self, places: Places, ageless: bool = False) -> np.ndarray:
        """From 0, with no sample near in space and time, towards 1 among many."""
        unsupported = np.ones(len(places.known))
        for km, life, most in _SUPPORTS:
            weight = self.sums(self._counts, places, km, [np.inf if ageless else life])
            unsupported *= 1 - most * weight[0, 0] / (weight[0, 0] + 0.5)
        return 1 - unsupported

    def recent_mean(self, values: np.ndarray, places: Places) -> np.ndarray:
        """The mean of a measurement among recent samples nearby; NaN where they have none."""
        measured = np.isfinite(values)
        amounts = np.column_stack([measured, np.where(measured, values, 0)])
        near, far = (self.sums(amounts, places, km, [10])[0] for km in (3, 20))
        weight, total = near + 0.1 * far
        return np.where(weight > 0.002, total / weight.clip(0.002), np.nan)
