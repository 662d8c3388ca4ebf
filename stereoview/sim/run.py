"""One run of the ensemble: from a start to a map of probability at each lead."""

from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from stereoview.analysis.motion import followed
from stereoview.analysis.smoothing import blurred
from stereoview.kernels import pool
from stereoview.parameters import Automaton
from stereoview.sim import rules
from stereoview.sim.calibration import MEMBERS_SPREAD, Calibration
from stereoview.sim.forcing import Forcing
from stereoview.sim.hindcasts import Lesson
from stereoview.sim.members import Arena, Member, Step, run_members
from stereoview.sim.past import Past
from stereoview.sim.threads import each
from stereoview.workers import spread

_LOCAL_GROUPS = 4  # of members, each with counts of its own in memory
_LONGEST_PIECE = 4  # cells that a current carries in a straight line
_MOST_PIECES = 64


def is_calibrated(automaton: Automaton, forcing: Forcing, has_start: bool) -> bool:
    if automaton.calibration != "auto":
        return automaton.calibration == "on" and not has_start
    rates = automaton.growth, automaton.shrinkage, automaton.drift, automaton.wind
    given = any(rate is not None for rate in rates) or automaton.dilation or automaton.smoothing
    return not (given or has_start or forcing.moves_things or automaton.rules == "paper")


class Run:
    """`chance` is a given start, in place of the observations at frame `start`."""

    def __init__(
        self,
        past: Past,
        forcing: Forcing,
        automaton: Automaton,
        start: int,
        chance: np.ndarray | None,
    ) -> None:
        self._past, self._forcing, self._automaton, self._start = past, forcing, automaton, start
        rates = automaton.growth, automaton.shrinkage, automaton.dilation or None
        has_rate = any(rate is not None for rate in rates)
        self._calibration = Calibration(past, start, has_rate, forcing.obstacles)
        self._chance = chance
        self._calibrated = is_calibrated(automaton, forcing, chance is not None)
        self._forced = bool(automaton.drift or automaton.wind or forcing.moves_things)
        self._members: list[list[Member] | range] = []
        self._moved = np.zeros(2)
        self.lead = 0

    def advance(self, count: int, keep: bool, scheduler: str | None = None) -> np.ndarray:
        """The next `count` maps. `keep` holds the members, so that the run can go further."""
        leads = range(self.lead + 1, self.lead + count + 1)
        self.lead += count
        if np.isnan(self._arena.chance).all():
            return np.full((count, *self._past.shape), np.nan, np.float32)
        steps, total = [*map(self._step, leads)], self._automaton.members
        edges = np.linspace(0, total, min(total, 32 if scheduler else _LOCAL_GROUPS) + 1, dtype=int)
        groups: list[list[Member] | range] = self._members or [
            range(*ends) for ends in pairwise(edges.tolist())
        ]
        work = partial(run_members, self._arena, steps, keep)
        counts, self._members = np.zeros((count, *self._past.shape), np.uint16), []
        for part, members in (
            spread(work, groups, scheduler) if scheduler else pool.map(work, groups)
        ):
            counts += part
            self._members.append(members)
        lessons = [self._lesson(lead) for lead in leads]
        moved = [self._moved_by(step) for step in steps]
        return np.array(each(self._map, counts, leads, lessons, moved))

    @cached_property
    def closed(self) -> np.ndarray:
        """Where the probability is zero whatever happens."""
        if self._forcing.obstacles is not None:
            return self._forcing.obstacles
        land = self._past.land(self._start)
        # The rules need their walls, whereas a forecast can leave a doubtful cell open.
        return land.certain if self._calibrated else land.likely

    @cached_property
    def _arena(self) -> Arena:
        past, start, automaton = self._past, self._start, self._automaton
        chance = past.persisted(start) if self._chance is None else self._chance
        obstacles, footprint = self.closed, past.footprint
        if self._calibrated and (lesson := self._lesson(1)):
            # Calibration knows a gap from absence, so none need be filled. And the measured
            # motion already shows whatever the unobserved cells do to the body.
            if lesson.weights is not None and not np.isnan(chance).all():
                chance = (past.state(start) >= 0).astype(np.float32)
            if not self._forced and self._forcing.obstacles is None:
                obstacles, footprint = np.zeros_like(footprint), np.ones_like(footprint)
        empty = rules.make_world(np.zeros_like(footprint), obstacles, footprint)
        if automaton.rules == "paper":
            empty[empty == rules.OUTSIDE] = rules.OBSTACLE
        walls = empty == rules.OBSTACLE
        key = "clearance", np.packbits(walls).tobytes()
        clearance = past.store.get(key, lambda: _clearance(walls)) if walls.any() else None
        resistance = 1 - (1 - automaton.resistance) * (1 - self._forcing.resistance)
        is_exact = not (self._calibrated or automaton.smoothing)
        return Arena(automaton, start, chance, empty, clearance, resistance, is_exact)

    def _lesson(self, lead: int) -> Lesson | None:
        follows_motion = not self._forced and self._past.flow(self._start)
        if lead and (self._calibrated or follows_motion):
            return self._calibration.lesson(lead)
        return None

    def _step(self, lead: int) -> Step:
        past, frame, automaton = self._past, self._start + lead - 1, self._automaton
        length = past.steps(self._forcing.times[frame], self._forcing.times[frame + 1], self._start)
        before, after = (one.spread if one else 0 for one in map(self._lesson, (lead - 1, lead)))
        widening = (after - before) * (MEMBERS_SPREAD if self._calibrated else 1)
        moves, pieces = np.zeros(2), 1
        if self._forced:
            moves = self._forcing.moves(frame, automaton) + length * np.flip(
                automaton.drift or (0, 0)
            )
            # Any further, and all would have left the grid or come to rest.
            moves *= min(2 * sum(past.shape) / max(np.abs(moves).max(), 1), 1)
            if moves.ndim > 1:
                pieces = int(np.clip(np.abs(moves).max() / _LONGEST_PIECE + 1, 1, _MOST_PIECES))
                moves = followed((moves / pieces).astype(np.float32), 1)
        elif flow := past.flow(self._start):
            moves = past.store.get(
                ("moves", self._start, length), lambda: flow.moves(past.shape, length)
            )
        vigour = self._forcing.vigour(frame, automaton) if automaton.growth else None
        return Step(length, moves, pieces, widening, vigour)

    def _moved_by(self, step: Step) -> np.ndarray | None:
        if not (self._forced and self._calibrated):
            return None
        self._moved = self._moved + step.moves * step.pieces
        return self._moved

    def _map(
        self, count: np.ndarray, lead: int, lesson: Lesson | None, moved: np.ndarray | None
    ) -> np.ndarray:
        chance, footprint = count / np.float32(self._automaton.members), self._past.footprint
        if self._calibrated and lesson:
            time = self._forcing.times[self._start + lead]
            chance = self._calibration.probability(chance, time, lesson, moved)
        elif blur := self._automaton.smoothing * lead:
            chance = blurred(chance, footprint & ~self.closed, blur).clip(0, 1)
        return np.where(footprint, chance * ~self.closed, np.float32("nan"))


def _clearance(walls: np.ndarray) -> np.ndarray:
    from scipy.ndimage import distance_transform_cdt

    return distance_transform_cdt(~walls, "taxicab")[1:-1, 1:-1].copy()
