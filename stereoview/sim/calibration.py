"""Turn the members' share of live cells into a probability, by what the hindcasts teach."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stereoview.analysis.smoothing import Ladder, enlarged, places_of, rung_of, stacked, stride_for
from stereoview.sim.hindcasts import Lesson, lesson_at
from stereoview.sim.past import Past
from stereoview.sim.predictors import BLURS, log_odds, predictors, sources

MEMBERS_SPREAD = 0.25  # the members' part of the spread; blurring their share gives the rest
_TAUGHT_LEADS = (1, 2, 3, 4, 6, 9, 12)  # the others borrow from the one below
_SPREAD_POWER = 0.8  # how the spread grows beyond a taught lead
_MOST_CELLS = (20_000, 75_000, 300_000)  # to learn on: the first in which the spread shows
_LEAST_CHANCE = 0.001  # anything nearer to a certainty counts as one


class Outlook(NamedTuple):
    """The part of a forecast that does not depend on its members."""

    odds: np.ndarray  # log odds, at cells `stride` apart
    stride: int
    known: np.ndarray  # false where what arrives comes from beyond the grid or from a gap
    seasonal_event: bool  # earlier years had the event at this date


class Calibration:
    """Of the runs from one start."""

    def __init__(self, past: Past, start: int) -> None:
        self._past, self._start = past, start

    @cached_property
    def _thinning(self) -> int:
        """A large grid is learnt from every second or fourth cell, and so on."""
        for most in _MOST_CELLS:
            thinning = 2 ** max(int(np.ceil(np.log2(self._past.footprint.size / most) / 2)), 0)
            lesson = lesson_at(self._past.thinned(thinning), self._start, 1)
            if not lesson or lesson.spread >= 1:
                break
        return thinning

    def lesson(self, lead: int) -> Lesson | None:
        """What the frames up to the start teach about a lead; None if they hold no forecast."""
        past = self._past.thinned(self._thinning)
        for taught in reversed(_TAUGHT_LEADS):
            enough = taught <= min(lead, max(self._start - 1, 1))
            if enough and (lesson := lesson_at(past, self._start, taught)):
                spread = lesson.spread * self._thinning * (lead / taught) ** _SPREAD_POWER
                return lesson._replace(spread=spread)
        return None

    def probability(
        self, share: np.ndarray, time: Any, lesson: Lesson, moved: np.ndarray | None
    ) -> np.ndarray:
        """The chance of the event at a time.

        `moved` is how far a given forcing has carried the body, in rows and columns or over
        (y, x, 2); None where it follows the measured motion.
        """
        if lesson.weights is None:
            return share
        past, rest = self._past, lesson.weights[len(BLURS) :]
        if moved is None:
            key = "outlook", self._start, time
            outlook = past.store.get(key, lambda: self._outlook(time, lesson, rest, None))
        else:
            outlook = self._outlook(time, lesson, rest, moved)
        if not (outlook.seasonal_event or share.any() or (past.state(self._start) >= 0).any()):
            return share
        ladder = Ladder(stacked(share, np.maximum(share, outlook.known)))
        places = places_of(past.shape, outlook.stride).reshape(-1, 2)
        odds = outlook.odds.flatten()
        for weight, blur in zip(lesson.weights, BLURS, strict=False):
            remaining = lesson.spread * np.sqrt(blur**2 - MEMBERS_SPREAD**2)
            odds += weight * log_odds(ladder.at(rung_of(remaining), places)[:, 0])
        chance = (1 + np.tanh(odds / 2)) / 2
        chance = enlarged(chance.reshape(outlook.odds.shape), outlook.stride, *past.shape)[..., 0]
        return np.where(chance > 1 - _LEAST_CHANCE, 1, chance * (chance >= _LEAST_CHANCE))

    def _outlook(
        self, time: Any, lesson: Lesson, weights: np.ndarray, moved: np.ndarray | None
    ) -> Outlook:
        start, thinning, shape = self._start, self._thinning, self._past.shape
        past, spread = self._past.thinned(thinning), lesson.spread / thinning
        if moved is None:
            origins = past.origins(start, past.times[start], time)
        else:
            origins = np.broadcast_to(-moved / thinning, (*shape, 2))[::thinning, ::thinning]
            origins = np.ascontiguousarray(origins, np.float32)
        found = sources(past, start, time, origins)
        found = found if lesson.seasonal else found._replace(season=None)
        own, stride = (
            1 if found.season else stride_for(s * BLURS[0]) for s in (spread, lesson.spread)
        )
        places = places_of(past.shape, own)
        rows = predictors(found, spread, places.reshape(-1, 2))[len(BLURS) :]
        odds = np.einsum("p,pn->n", weights, rows).reshape(*places.shape[:2], 1)
        known = found.carried.unblurred[..., -1:]
        if thinning > 1:
            odds = enlarged(odds, own * thinning // stride, *places_of(shape, stride).shape[:2])
            known = enlarged(known.copy(), thinning, *shape)
        seasonal_event = bool(found.season and found.season.unblurred[..., 0].any())
        return Outlook(odds, stride, known[..., 0] > 0.5, seasonal_event)
