"""Run the automaton beside the observations, restarting from them every few frames."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from stereoview.analysis.motion import Change, change_between, event_of
from stereoview.data.field import as_field
from stereoview.data.quantity import Quantity
from stereoview.dates import typical_step
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.parameters import Automaton
from stereoview.sim import rules
from stereoview.sim.surroundings import Surroundings, surroundings_of
from stereoview.sim.tendency import HISTORY, Tendency, tendencies, wind_drift
from stereoview.workers import spread

log = logging.getLogger(__name__)

_MEMORY = 3  # frames for which a clouded cell keeps its last observed state


def simulate(
    truth: Any,
    *,
    level: float | None = None,
    progress: Callable[[float], None] | None = None,
    **parameters: Any,
) -> xr.DataArray:
    """Simulate each frame of `truth` from the frames before it, with a cellular automaton.

    Parameters
    ----------
    truth : field or ndarray, shape (time, y, x)
    level : float, optional
        The event is a value at or above it. By default, from the data.
    obstacles : array_like, shape (y, x), optional
        True where nothing may enter. By default, the cells not yet observed at each start.
    progress : callable, optional
        Called with the share that is done.
    **parameters
        `seed`, `restart`, `members`, `growth`, `shrinkage`, `drift`, `wind`, `windage` and
        `elasticity`.

    Returns
    -------
    xarray.DataArray, shape (time, y, x)
        The probability of the event. Its `lead` coordinate counts frames since the start that
        each came from. Frame 0 is NaN.

    References
    ----------
    Cai et al. (2007), "Visual transformation for interactive spatio-temporal data mining".
    """
    surroundings, parameters = surroundings_of(truth, parameters)
    automaton = updated(Automaton(), parameters)
    quantity = Quantity(as_field(truth))
    level = quantity.default_level if level is None else level
    if not isinstance(level, int | float | np.number) or not np.isfinite(level):
        raise SettingError(f"level cannot be {level!r}: expected a number.")
    if level > quantity.extremes[1]:
        low, high = map(quantity.text, quantity.extremes)
        log.warning("Nothing reaches the level %g: the data runs from %s to %s.", level, low, high)
    return Simulation(quantity.field, float(level), automaton, surroundings).field(progress)


def as_obstacles(mask: Any, truth: xr.DataArray) -> np.ndarray:
    """A (y, x) mask as booleans, in the field's own row and column order."""
    if isinstance(mask, xr.DataArray) and mask.ndim >= 2:
        mask = as_field(mask)[0]
    mask = np.asarray(mask)
    if mask.shape != truth.shape[1:]:
        raise DataError(
            f"The obstacles have shape {mask.shape}, and the field's map has {truth.shape[1:]}. "
            "Give a mask on the same grid."
        )
    return np.nan_to_num(mask) != 0


class Past:
    """What the observations alone decide. Keep it while the truth and the level stay the same."""

    def __init__(self, truth: xr.DataArray, level: float) -> None:
        self.truth, self.level = truth, level
        self.changes: dict[int, Change | None] = {}


class Skill(NamedTuple):
    """Brier scores of one run, by lead. NaN where nothing was observed."""

    lead: np.ndarray
    brier: np.ndarray
    persistence: np.ndarray


class Simulation:
    """The automaton on one field at one level. Each run from a start is made when first needed.

    `start` is a frame's index and a mask or probability map, from which it then runs freely.
    `past` is the `past` of an earlier simulation of the same truth and level.
    """

    def __init__(
        self,
        truth: xr.DataArray,
        level: float,
        automaton: Automaton,
        surroundings: Surroundings | None = None,
        start: tuple[int, Any] | None = None,
        past: Past | None = None,
    ) -> None:
        self._truth, self._level, self._automaton = truth, level, automaton
        self.past, self._start = past or Past(truth, level), start
        self._frames = truth.values
        obstacles = surroundings and surroundings.obstacles
        self._obstacles = None if obstacles is None else as_obstacles(obstacles, truth)
        self._footprint = np.ones(truth.shape[1:], bool) & np.asarray(
            truth.coords.get("footprint", True)
        )
        self._wind = wind_drift(truth, automaton)
        times, step = truth.time.values, typical_step(truth.time.values)
        self.times = np.r_[times, times[-1] + step * np.arange(1, automaton.ahead + 1)]
        self._clock = (self.times - times[0]) / step
        frames = np.arange(len(self.times))
        starts = (frames - 1) - (frames - 1) % (automaton.restart or len(frames))
        starts[len(times) :] = len(times) - 1
        self.lead = np.r_[0, (frames - starts)[1:]] if not start else (frames - start[0]).clip(0)
        self._changes = self.past.changes
        self._done: set[int] = set()
        self._probability = np.full((len(frames), *truth.shape[1:]), np.nan, np.float32)
        if start:
            self._probability[start[0]] = start[1]

    def frame(self, index: int) -> np.ndarray:
        if self.lead[index]:
            self._run(index - self.lead[index])
        return self._probability[index]

    def frames(self, progress: Callable[[float], None] | None = None) -> np.ndarray:
        list(spread(self._run, np.flatnonzero(self.lead == 1) - 1, progress=progress))
        return self._probability

    def field(self, progress: Callable[[float], None] | None = None) -> xr.DataArray:
        given = {key: value for key, value in vars(self._automaton).items() if value is not None}
        attrs = {"long_name": "probability of the event", "units": "1", "event_level": self._level}
        like = self._truth.isel(time=0, drop=True)
        field = xr.DataArray(self.frames(progress), like.coords, self._truth.dims, "probability")
        return field.assign_attrs(attrs | given).assign_coords(
            time=self.times, lead=("time", self.lead, {"long_name": "frames ahead"})
        )

    def skill(self, frame: int) -> Skill:
        start = frame - self.lead[frame]
        leads = self.lead[np.arange(len(self.lead)) - self.lead == start]
        leads = leads[(leads > 0) & (start + leads < len(self._frames))]
        held = event_of(self._frames[start], self._level)
        seen = [event_of(self._frames[start + lead], self._level) for lead in leads]
        ours = [
            np.nanmean((self.frame(start + n) - o) ** 2) for n, o in zip(leads, seen, strict=True)
        ]
        return Skill(leads, np.array(ours), np.array([np.nanmean((held - o) ** 2) for o in seen]))

    @cached_property
    def _first_observed(self) -> np.ndarray:
        first = np.full(self._footprint.shape, len(self._frames))
        for index in reversed(range(len(self._frames))):
            first[~np.isnan(self._frames[index])] = index
        return first

    def _run(self, start: int) -> None:
        """Fill the frames after `start`, reading no frame later than it."""
        if start in self._done:
            return
        stop = np.flatnonzero(np.arange(len(self.lead)) - self.lead == start).max() + 1
        obstacles = self._obstacles
        if obstacles is None:
            gaps = np.isnan(self._frames[start]) & self._footprint
            obstacles = gaps & (self._first_observed > start) if gaps.any() else gaps
        alive = self._starting_event(start, self._footprint & ~obstacles)
        if self._start:
            alive = np.asarray(self._start[1]) >= 0.5
        if alive is None:
            self._probability[start + 1 : stop] = np.nan
        else:
            world = rules.make_world(alive, obstacles, self._footprint)
            random = np.random.default_rng([self._automaton.seed, start])
            counts = np.zeros((stop - start - 1, *world.shape), np.uint16)
            members = tendencies(self._history(start), self._wind, self._automaton, random)
            clock, walled = self._clock[start:stop] - self._clock[start], bool(obstacles.any())
            # Each has a stream of its own, so its frames do not depend on how many follow.
            for tendency, stream in zip(members, random.spawn(len(members)), strict=True):
                self._run_member(world.copy(), tendency, clock, stream, counts, walled)
            shares = counts[:, 1:-1, 1:-1] / np.float32(self._automaton.members)
            self._probability[start + 1 : stop] = np.where(self._footprint, shares, np.nan)
        self._done.add(start)

    def _run_member(
        self,
        world: np.ndarray,
        tendency: Tendency,
        clock: np.ndarray,
        random: np.random.Generator,
        counts: np.ndarray,
        has_obstacles: bool,
    ) -> None:
        # Fractions of a cell are carried over. The small term keeps 0.15 * 20 from giving 2.
        travel = np.abs(tendency.drift) * clock[:, None] + tendency.phase + 1e-9
        moves = np.diff(np.floor(travel), axis=0) * np.sign(tendency.drift)
        moves = moves.clip(-sum(world.shape), sum(world.shape)).astype(int).tolist()
        for count, (rows, columns), steps in zip(
            counts, moves, np.diff(clock).tolist(), strict=True
        ):
            area = np.count_nonzero(world == rules.ALIVE)
            gain = min((1 + tendency.growth) ** min(steps, 100) - 1, world.size) * area
            loss = (1 - (1 - tendency.shrinkage) ** steps) * area
            for change, sign in ((gain, 1), (loss, -1)):
                if change:
                    rules.resize(world, sign * int(change + random.random()), random)
            if has_obstacles and (rows or columns):
                rules.translate(world, rows, columns, self._automaton.elasticity, random)
            elif rows or columns:
                rules.carry_freely(world, rows, columns)
            count += world == rules.ALIVE

    def _starting_event(self, start: int, open_cells: np.ndarray) -> np.ndarray | None:
        """The event at a start, or None if nothing has been seen lately.

        A gap is not absence: it takes its own last recent state, or else the nearest known one.
        """
        event = event_of(self._frames[start], self._level)
        for earlier in reversed(range(max(start - _MEMORY, 0), start)):
            if (gaps := np.isnan(event) & open_cells).any():
                event[gaps] = event_of(self._frames[earlier][gaps], self._level)
        unknown = np.isnan(event)
        if unknown.all():
            return None
        if (unknown & open_cells).any():
            from scipy.ndimage import distance_transform_edt

            event = event[tuple(distance_transform_edt(unknown, None, False, True))]
        return event > 0

    def _history(self, start: int) -> list[Change]:
        changes = [
            self._change_into(frame) for frame in range(max(start - HISTORY, 0) + 1, start + 1)
        ]
        return [change for change in changes if change]

    def _change_into(self, frame: int) -> Change | None:
        if frame not in self._changes:
            events = (event_of(self._frames[index], self._level) for index in (frame - 1, frame))
            change, steps = change_between(*events), self._clock[frame] - self._clock[frame - 1]
            self._changes[frame] = change and Change(change.drift / steps, change.growth / steps)
        return self._changes[frame]
