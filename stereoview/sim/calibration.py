"""Turn the members' share of live cells into a probability, by what the hindcasts teach."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stereoview.analysis.smoothing import Ladder, enlarged, places_of, rung_of, stacked, stride_for
from stereoview.sim.front import chance_within, depths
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
    """Of the runs from one start. `has_rate` and `walls` tell of a given growth and obstacles."""

    def __init__(
        self, past: Past, start: int, has_rate: bool = False, walls: np.ndarray | None = None
    ) -> None:
        self._past, self._start, self._has_rate, self._walls = past, start, has_rate, walls

    @cached_property
    def _reachable(self) -> np.ndarray | bool:
        """The cells that the given obstacles do not shut off from the body."""
        if self._walls is None:
            return True
        from scipy.ndimage import label

        basins = label(~self._walls, np.ones((3, 3)))[0]
        return np.isin(basins, basins[self._past.state(self._start) >= 0])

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
                scale = self._thinning * (lead / taught) ** _SPREAD_POWER
                front = lesson.front._replace(width=lesson.front.width * scale)
                return lesson._replace(spread=lesson.spread * scale, front=front)
        return None

    def probability(
        self, share: np.ndarray, time: Any, lesson: Lesson, moved: np.ndarray | None
    ) -> np.ndarray:
        """The chance of the event at a time.

        `moved` is how far a given forcing has carried the body, in rows and columns or over
        (y, x, 2); None where it follows the measured motion.
        """
        if lesson.weights is None:
            return self._uncorrected(share, time, moved)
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
        if lesson.front.share and moved is None and not self._has_rate:
            key = "front", self._start, time
            within = past.store.get(key, lambda: self._within_front(time, lesson.front.width))
            if within is not None:
                chance += np.float32(lesson.front.share) * (within * self._reachable - chance)
        return np.where(chance > 1 - _LEAST_CHANCE, 1, chance * (chance >= _LEAST_CHANCE))

    def _within_front(self, time: Any, width: float) -> np.ndarray | None:
        start, thinning = self._start, self._thinning
        past = self._past.thinned(thinning)
        depth = depths(past, start, time, past.origins(start, past.times[start], time))
        if depth is None:
            return None
        depth = enlarged(stacked(thinning * depth), thinning, *self._past.shape)[..., 0]
        return chance_within(depth, width)

    def _uncorrected(self, share: np.ndarray, time: Any, moved: np.ndarray | None) -> np.ndarray:
        """Where carrying the event has made no error. Members still bring nothing from outside."""
        past, start = self._past, self._start
        if moved is not None:
            carried, known = self._carried(time, _origins_of(moved, past.shape))
        else:
            carried, known = past.store.get(
                ("carried", start, time),
                lambda: self._carried(time, past.origins(start, past.times[start], time)),
            )
        is_told = self._has_rate or moved is not None or self._walls is not None
        return np.where(known, share, carried) if is_told else carried

    def _carried(self, time: Any, origins: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        past, start = self._past, self._start
        layers = sources(past, start, time, origins).carried.unblurred
        event, known = layers[..., 0], layers[..., -1] > 0.5
        if origins is None and (event[known] > 0).any():
            # In a still pattern, a long gap's own past says more than its neighbours do.
            event = np.where(known, event, past.recent(start).unblurred[..., 0])
        return event.clip(0, 1), known

    def _outlook(
        self, time: Any, lesson: Lesson, weights: np.ndarray, moved: np.ndarray | None
    ) -> Outlook:
        start, thinning, shape = self._start, self._thinning, self._past.shape
        past, spread = self._past.thinned(thinning), lesson.spread / thinning
        if moved is None:
            origins = past.origins(start, past.times[start], time)
        else:
            origins = _origins_of(moved, shape, thinning)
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


def _origins_of(moved: np.ndarray, shape: tuple[int, ...], thinning: int = 1) -> np.ndarray:
    origins = np.broadcast_to(-moved / thinning, (*shape, 2))[::thinning, ::thinning]
    return np.ascontiguousarray(origins, np.float32)
