"""What the known samples say around a place: features, persistence and support."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from stereoview.analysis.prediction.history import History, Places, days_of
from stereoview.analysis.prediction.nearby import Lattice
from stereoview.reading import KM_PER_DEGREE

_KM = (0.1, 1, 3, 8, 20, 50, 150)
_LIVES = (3, 10, 30, 120, 1500)  # days
_FLANK_KM, _FLANK_OFFSET_KM, _FLANK_LIVES = 8, 14, (7, 30)
_FLOORS = np.array([0.1, 0.05, 0.05, 0.05], np.float32)[:, None]  # under the logarithms
_WIDE_TO_NARROW = ((150, 30), (50, 10), (20, 10), (8, 10), (3, 10), (1, 10))  # km, days
_WIDER_WEIGHT = 3  # in samples
_SUPPORTS = ((8, 10, 1.0), (20, 30, 0.3))  # km, days, and the most that they give


class Surroundings:
    def __init__(self, history: History) -> None:
        self._history = history
        self._lattice = cache(lambda km: Lattice(history.own, km))
        ratio = history.values / history.level if history.level > 0 else 1.0 * history.events
        # Counts under the level warn of a bloom, and those far over it last.
        graded = np.log10(1 + 20 * ratio.clip(0, 1500)) / 2
        self._amounts = np.column_stack([np.ones(len(ratio)), history.events, graded, ratio >= 20])
        self._counts = np.ascontiguousarray(self._amounts[:, :2])

    def features(self, places: Places) -> Iterator[np.ndarray]:
        """Blocks of shape (features, places). Sums of logarithms can express any share or trend."""
        for km in _KM:
            sums = self._lattice(km).sums(self._amounts, places, _LIVES)
            sums += _FLOORS
            yield from np.log(sums, out=sums)
        # The water to each side, since blooms tend to arrive from one of them.
        north = _FLANK_OFFSET_KM / KM_PER_DEGREE
        east = north / np.cos(np.radians(places.lat)).clip(0.01)
        for to_east, to_north in ((0, north), (0, -north), (east, 0), (-east, 0)):
            flank = places._replace(lon=places.lon + to_east, lat=places.lat + to_north)
            sums = self._lattice(_FLANK_KM).sums(self._counts, flank, _FLANK_LIVES)
            yield from np.log(sums + _FLOORS[0])
        season = 2 * np.pi * days_of(places.time) / 365.2425
        yield np.array([np.sin(season), np.cos(season)], np.float32)

    def persistence(self, places: Places) -> np.ndarray:
        """The share of events among recent samples nearby, leaning on wider areas where few."""
        share = self._history.base_rate(places.known)
        for km, life in _WIDE_TO_NARROW:
            ((weight, events),) = self._lattice(km).sums(self._counts, places, [life])
            share = (events + _WIDER_WEIGHT * share) / (weight + _WIDER_WEIGHT)
        return share

    def support(self, places: Places, ageless: bool = False) -> np.ndarray:
        """From 0, with no sample near in space and time, towards 1 among many."""
        unsupported = np.ones(len(places.known))
        for km, life, most in _SUPPORTS:
            weight = self._lattice(km).sums(self._counts, places, [np.inf if ageless else life])
            unsupported *= 1 - most * weight[0, 0] / (weight[0, 0] + 0.5)
        return 1 - unsupported

    def recent_mean(self, values: np.ndarray, places: Places) -> np.ndarray:
        """The mean of a measurement among recent samples nearby; NaN where they have none."""
        measured = np.isfinite(values)
        amounts = np.column_stack([measured, np.where(measured, values, 0)])
        near, far = (self._lattice(km).sums(amounts, places, [10])[0] for km in (3, 20))
        weight, total = near + 0.1 * far
        return np.where(weight > 0.002, total / weight.clip(0.002), np.nan)
