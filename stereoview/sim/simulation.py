"""Run the automaton beside the observations, restarting from them every few frames."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from stereoview.analysis.events import event_of
from stereoview.data import lazy
from stereoview.data.field import check_size, on_grid_of
from stereoview.data.units import conversion
from stereoview.dates import extended
from stereoview.errors import DataError, SettingError
from stereoview.parameters import Automaton
from stereoview.sim.forcing import Forcing
from stereoview.sim.keeping import Store, kept
from stereoview.sim.past import Past
from stereoview.sim.placing import one_map
from stereoview.sim.run import Run
from stereoview.sim.surroundings import Surroundings
from stereoview.sim.threads import on_this_thread
from stereoview.workers import Progress, spread

_BLOCK_CELLS = 16_000_000
_MOST_BLOCK_FRAMES = 12
_KEPT_BYTES = 130_000_000  # two blocks
_ROUNDING = 1e-4
_NONE = Surroundings()


class Skill(NamedTuple):
    """Brier scores of one run, by lead. NaN where nothing was observed."""

    lead: np.ndarray
    brier: np.ndarray
    persistence: np.ndarray


class Simulation:
    """The automaton on one field at one level. Each run from a start is made when first needed.

    Parameters
    ----------
    start : (int, array_like), optional
        A frame's index and a mask or probability map, from which it runs freely. That frame shows
        the map at lead 0, and earlier ones are NaN. Values beyond 0 to 1 are cut at the level.
    past : Past, optional
        The `past` of an earlier simulation of the same truth and level. It holds the motion and
        calibration, and the surroundings on the grid if the same object is given again.
    first : int
        No run starts before this frame, so the surroundings need not cover those before it.
    scheduler : str, optional
        The address of a dask cluster that makes `frames` and `field`.

    Attributes
    ----------
    times, lead : ndarray, shape (len(truth) + automaton.ahead,)
        Each frame's time, and the frames since its start.
    """

    def __init__(
        self,
        truth: xr.DataArray,
        level: float,
        automaton: Automaton,
        surroundings: Surroundings | None = None,
        start: tuple[int, Any] | None = None,
        past: Past | None = None,
        *,
        first: int = 0,
        scheduler: str | None = None,
    ) -> None:
        self.past = past = past if past and past.level == level else Past(truth, level)
        self._automaton, self._scheduler, self.store = automaton, scheduler, Store(_KEPT_BYTES)
        self._surroundings = surroundings = surroundings or _NONE
        check_size((automaton.members, *past.shape), "Ask for fewer members, or a smaller --box.")
        self.times = extended(past.times, automaton.ahead)
        self._chance: np.ndarray | None
        self._first, self._chance = _given_start(*start, past) if start else (first, None)
        frames = np.arange(len(self.times))
        if start or not automaton.restart:
            self._starts = np.minimum(frames, self._first)
        else:
            self._starts = frames - 1 - (frames - 1 - first) % automaton.restart
            self._starts[len(truth) :] = len(truth) - 1
            self._starts[: first + 1] = frames[: first + 1]
        self.lead = frames - self._starts
        self._forcing = past.store.get(
            ("forcing", surroundings, automaton.ahead, self._first),
            lambda: Forcing(surroundings, past.apart(), self.times, self._first),
        )
        self._block = int(np.clip(_BLOCK_CELLS // past.footprint.size, 1, _MOST_BLOCK_FRAMES))

    def frame(self, index: int) -> np.ndarray:
        index = range(len(self.lead))[index]
        if lead := int(self.lead[index]):
            block, within = divmod(lead - 1, self._block)
            return self._maps(index - lead, block)[within]
        if self._chance is not None and index == self._first:
            return np.where(self.past.footprint, self._chance, np.float32("nan"))
        return np.full(self.past.shape, np.nan, np.float32)

    def land(self, frame: int) -> np.ndarray:
        """The obstacles of the run that holds a frame, over (y, x). Nothing is run to find them."""
        start = min(int(self._starts[frame]), len(self.past.frames) - 1)
        return Run(self.past, self._forcing, self._automaton, start, self._chance).closed

    def frames(self, progress: Progress = None) -> np.ndarray:
        """All the frames, in memory."""
        return self._read(np.arange(len(self.times)), progress)

    def field(self, progress: Progress = None, since: int = 0) -> xr.DataArray:
        """The frames from `since` on, as a probability field. One too large for memory is lazy."""
        frames = np.arange(since, len(self.times))
        shape = len(frames), *self.past.shape
        if np.prod(shape, dtype=float) > lazy.MOST_CELLS_IN_MEMORY:
            values = lazy.values_from(partial(self._read_after, since), shape)
        else:
            values = self._read(frames, progress)
        attrs = {"long_name": "probability of the event", "units": "1"}
        attrs |= _event_of(self.past.truth, self.past.level)
        attrs |= {key: value for key, value in vars(self._automaton).items() if value is not None}
        if names := self._surroundings.names + ["start"] * (self._chance is not None):
            attrs["given"] = " ".join(names)
        field = on_grid_of(self.past.truth, values, self.times[frames]).rename("probability")
        lead = "time", self.lead[frames], {"long_name": "frames ahead"}
        return field.assign_attrs(attrs).assign_coords(lead=lead)

    def skill(self, frame: int) -> Skill:
        """Of the run that holds a frame. A long one is scored as far as it has had to run."""
        start, past = max(int(self._starts[frame]), self._first), self.past
        reach = ((max(self.lead[frame], 1) - 1) // self._block + 1) * self._block
        leads = np.arange(1, min(self._length(start), reach, len(past.frames) - 1 - start) + 1)
        scores = np.full((2, len(leads)), np.nan)
        for lead in leads.tolist():
            event = event_of(past.frames[start + lead], past.level)
            ours = self.frame(start + lead) - event
            if (scored := ~np.isnan(ours)).any():
                errors = ours, past.persisted(start) - event
                scores[:, lead - 1] = [np.mean(error[scored] ** 2) for error in errors]
        return Skill(leads, *scores)

    def _length(self, start: int) -> int:
        return int(self.lead[self._starts == start].max(initial=0))

    def _read_after(self, since: int, frames: np.ndarray) -> np.ndarray:
        with on_this_thread():
            return self._in_turn(frames + since, None)

    def _read(self, frames: np.ndarray, progress: Progress) -> np.ndarray:
        runs = np.split(frames, np.flatnonzero(np.diff(self._starts[frames])) + 1)
        if np.count_nonzero([self.lead[run[-1]] for run in runs]) < 2:
            return self._in_turn(frames, progress)
        values = np.empty((len(frames), *self.past.shape), np.float32)
        parts = spread(self._stacked, runs, self._scheduler, progress)
        for run, part in zip(runs, parts, strict=True):
            values[np.searchsorted(frames, run)] = part
        return values

    def _in_turn(self, frames: np.ndarray, progress: Progress) -> np.ndarray:
        """One run at a time, which shares out its members."""
        values = np.empty((len(frames), *self.past.shape), np.float32)
        for done, frame in enumerate(frames.tolist()):
            if lead := int(self.lead[frame]):
                self._maps(frame - lead, (lead - 1) // self._block, self._scheduler)
            values[done] = self.frame(frame)
            if progress:
                progress((done + 1) / len(frames))
        return values

    def _stacked(self, frames: np.ndarray) -> np.ndarray:
        return np.array([*map(self.frame, frames.tolist())])

    def _maps(self, start: int, block: int, scheduler: str | None = None) -> np.ndarray:
        return self.store.get((start, block), lambda: self._run_to(start, block, scheduler))

    @kept
    def _paused(self) -> dict[int, Run]:
        """Long runs by their start. It is in the store, so that it stays in this process."""
        return {}

    def _run_to(self, start: int, block: int, scheduler: str | None) -> np.ndarray:
        """A block of maps. A long run goes on from where it paused, if that was earlier."""
        length, paused = self._length(start), self._paused()
        run = paused.pop(start, None)
        if not run or run.lead > block * self._block:
            run = Run(self.past, self._forcing, self._automaton, start, self._chance)
        while True:
            count = min(self._block, length - run.lead)
            maps = run.advance(count, run.lead + count < length, scheduler)
            if run.lead > block * self._block:
                break
        if run.lead < length:
            for other in list(paused)[:-2]:
                paused.pop(other, None)
            paused[start] = run
        return maps


def _given_start(index: int, shape: Any, past: Past) -> tuple[int, np.ndarray]:
    truth = past.truth
    if not -len(truth) <= index < len(truth):
        raise SettingError(f"There is no frame {index} to start at: give 0 to {len(truth) - 1}.")
    chance = one_map("The start", shape, truth)
    if np.isnan(chance).all():
        raise DataError(
            "The start has no observed cell. Give a mask or probabilities over the map."
        )
    attrs = getattr(shape, "attrs", {})
    is_share = np.nanmin(chance) >= -_ROUNDING and np.nanmax(chance) <= 1 + _ROUNDING
    if not is_share and "event_level" not in attrs:
        chance = _in_units_of(truth, chance, attrs.get("units"))
        chance = event_of(chance, truth.attrs.get("event_level", past.level))
    if np.nanmin(chance) < -_ROUNDING:
        raise DataError("The start has values below 0. Give a mask, or probabilities from 0 to 1.")
    return int(index) % len(truth), np.nan_to_num(chance).clip(0, 1)


def _in_units_of(truth: xr.DataArray, values: np.ndarray, units: Any) -> np.ndarray:
    wanted = truth.attrs.get("units")
    if not units or not wanted or "event_level" in truth.attrs:
        return values
    if not (scale := conversion(str(units), str(wanted), str(truth.name))):
        raise DataError(
            f"The start is in {units} and the observations in {wanted}, so it cannot be cut at "
            "their level. Give the same quantity, a mask, or probabilities from 0 to 1."
        )
    return values * scale[0] + scale[1]


def _event_of(truth: xr.DataArray, level: float) -> dict[str, Any]:
    """The attributes that say what a run gives the probability of."""
    if "event_level" in truth.attrs:
        return {key: value for key, value in truth.attrs.items() if key.startswith("event_")}
    told = {"event_variable": truth.name, "event_units": truth.attrs.get("units")}
    return {"event_level": level} | {key: str(text) for key, text in told.items() if text}
