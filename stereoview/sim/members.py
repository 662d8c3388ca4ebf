"""One seeded member of an ensemble, and the steps that all the members take."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from stereoview.parameters import Automaton
from stereoview.sim import rules
from stereoview.sim.advection import advect, no_fractions
from stereoview.sim.transport import carry_freely, translate

_MOST_REPEATS = 4  # of the printed collision, at an elasticity of 1
_GOLDEN = (5**0.5 - 1) / 2
_SLACK = 1e-6  # keeps 0.15 * 20 from counting as 2 whole cells


@dataclass(frozen=True, eq=False)
class Arena:
    """What a run's members share at its start."""

    automaton: Automaton
    start: int
    chance: np.ndarray  # that each cell is alive
    empty: np.ndarray  # the world with no life in it
    clearance: np.ndarray | None  # moves to the nearest obstacle, where there is one
    resistance: np.ndarray | float
    is_exact: bool  # or else each member starts with a fraction of a cell of its own


@dataclass(frozen=True, eq=False)
class Step:
    length: float  # in usual steps between frames
    moves: np.ndarray  # rows and columns for all cells; or over (y, x, 2), for one of the pieces
    pieces: int
    widening: float  # how much the members' spread grows, in cells
    vigour: np.ndarray | None  # what the temperature leaves of growth, shaped like the world


class Member:
    """Its draws depend only on the seed, the start and its number."""

    def __init__(self, arena: Arena, number: int) -> None:
        automaton = arena.automaton
        self._random = np.random.default_rng([automaton.seed, arena.start, 0, number])
        # Members lean in opposite pairs, so that their spread does not move their middle.
        lean, turn = _shared_draws(automaton.seed, arena.start, number // 2)
        self._lean = lean * (-1) ** number * (number ^ 1 < automaton.members)
        # Their fractions of a cell lie evenly, so that a few members give the right mean.
        self._stray = (turn + number * np.array([1 / automaton.members, _GOLDEN])) % 1
        self._carried, self._dilated = np.zeros(2), 0.0
        self._fractions: np.ndarray | None = None
        self.world = arena.empty.copy()
        inner = self.world[1:-1, 1:-1]
        inner |= (arena.chance > (number + 0.5) / automaton.members) & (inner == rules.EMPTY)
        self._open = np.ones(self.world.shape, bool)
        if np.any(arena.resistance):
            self._open[1:-1, 1:-1] = (
                self._random.random(inner.shape, np.float32) >= arena.resistance
            )

    def take(self, step: Step, arena: Arena) -> None:
        self._change_area(step, arena.automaton)
        printed = arena.automaton.rules == "paper"
        elasticity = 0.0 if printed else arena.automaton.elasticity
        move = self._follow if step.moves.ndim > 1 else self._shift
        if move(step, arena, elasticity) and printed:
            rules.collide_as_printed(self.world, round(_MOST_REPEATS * arena.automaton.elasticity))

    def _change_area(self, step: Step, automaton: Automaton) -> None:
        if automaton.growth or automaton.shrinkage:
            area = np.count_nonzero(self.world == rules.ALIVE)
            gain = (1 + (automaton.growth or 0)) ** min(step.length, 100) - 1
            loss = 1 - (1 - (automaton.shrinkage or 0)) ** step.length
            vigour = self._open if step.vigour is None else self._open * step.vigour
            printed = automaton.rules == "paper"
            for change, sign in ((min(gain * area, 11 * self.world.size), 1), (loss * area, -1)):
                # Even a call that changes nothing is slow, since numba unpacks the generator.
                if cells := sign * int(change + self._random.random()):
                    rules.resize(self.world, cells, self._random, vigour, printed)
        self._dilated += automaton.dilation * step.length
        rounds = int(_whole(self._dilated))
        self._dilated -= rounds
        rules.dilate(self.world, rounds, self._open)

    def _shift(self, step: Step, arena: Arena, elasticity: float) -> bool:
        self._carried += step.moves * arena.is_exact
        self._stray += step.moves * (not arena.is_exact) + self._lean * step.widening
        whole, strayed = _whole(self._carried), np.floor(self._stray)
        self._carried, self._stray = self._carried - whole, self._stray - strayed
        rows, columns = (whole + strayed).astype(int).tolist()
        if not (rows or columns):
            return False
        if arena.clearance is None:
            carry_freely(self.world, rows, columns)
            return False
        return translate(self.world, rows, columns, elasticity, self._random)

    def _follow(self, step: Step, arena: Arena, elasticity: float) -> bool:
        if self._fractions is None:
            self._fractions = no_fractions(self.world)
        clearance = arena.clearance
        if clearance is None:
            clearance = np.broadcast_to(np.int32(2**30), arena.chance.shape)
        extra = tuple((self._lean * step.widening / step.pieces).tolist())
        arguments = self.world, self._fractions, step.moves, extra, clearance, elasticity
        return sum(advect(*arguments, self._random) for _ in range(step.pieces)) > 0


@lru_cache(1024)  # a fit makes the same members in every trial
def _shared_draws(seed: int, start: int, pair: int) -> tuple[np.ndarray, np.ndarray]:
    """A pair's lean, and the whole run's turn."""
    lean = np.random.default_rng([seed, start, 1, pair]).standard_normal(2)
    return lean, np.random.default_rng([seed, start, 2]).random(2)


def _whole(distance: np.ndarray | float) -> np.ndarray:
    return np.trunc(distance + _SLACK * np.sign(distance))


def run_members(
    arena: Arena, steps: list[Step], keep: bool, members: list[Member] | range
) -> tuple[np.ndarray, list[Member]]:
    """How many are alive in each cell after each step; and the members, if they are to go on."""
    counts, kept = np.zeros((len(steps), *arena.empty.shape), np.uint16), []
    for member in members:
        member = Member(arena, member) if isinstance(member, int) else member
        for count, step in zip(counts, steps, strict=True):
            member.take(step, arena)
            count += member.world == rules.ALIVE
        kept += [member] * keep
    return counts[:, 1:-1, 1:-1], kept
