"""What the observations up to a start say: the state, the land, the motion and the season.

Every method reads only the start and frames before it, and a bounded number of those.
"""

from copy import copy
from typing import Any

import numpy as np
import xarray as xr

from stereoview.analysis.events import last_seen, persisted
from stereoview.analysis.motion import Flow, flow_between, steady_flow
from stereoview.analysis.smoothing import Ladder, stacked
from stereoview.data.lazy import frames_of, is_lazy, observed
from stereoview.dates import is_dated, span_of, typical_step
from stereoview.sim.cycle import MOST_FRAMES, cycle_of, few_cells
from stereoview.sim.keeping import Store, kept
from stereoview.sim.land import SEARCHED_CELLS, Land, Survey

_PAIRS = 4  # of frames, whose motion a start carries on
_RECENT = 8  # frames in the running mean
_RECENT_FADE = 0.8
_YEAR = 365.2425
_MOST_YEARS = 20


class Past:
    """What the observations alone decide. Keep it while the truth and the level stay the same.

    A *margin* is a value's distance above the level, on a scale that is logarithmic for large
    values. The event is a margin of zero or more.
    """

    def __init__(self, truth: xr.DataArray, level: float) -> None:
        self.truth, self.level, self.store = truth, level, Store()
        self.frames, self.shape = frames_of(observed(truth)), truth.shape[1:]
        self.times = truth.time.values
        self.footprint = np.ones(self.shape, bool) & np.asarray(truth.coords.get("footprint", True))
        self.nbytes = self.footprint.nbytes  # its frames are not its own
        self._thinned: dict[int, Past] = {}
        self._affordable = SEARCHED_CELLS // self.footprint.size
        self._survey = Survey(truth, self.frames, self.footprint)

    def apart(self) -> "Past":
        """With a store of its own, for what is kept in this one's.

        A reference back would hold the whole store until the garbage collector next came by.
        """
        other = copy(self)
        other.store, other._thinned = Store(), {}
        return other

    def thinned(self, stride: int) -> "Past":
        every = slice(None, None, stride)
        if stride > 1 and stride not in self._thinned:
            self._thinned.setdefault(stride, Past(self.truth[:, every, every], self.level))
        return self._thinned.get(stride, self)

    @kept
    def step(self, start: int) -> Any:
        """The usual time between frames, as it was at a start."""
        return typical_step(self.times[max(start - 24, 0) : max(start, 1) + 1])

    def steps(self, earlier: Any, later: Any, start: int) -> float:
        """The time between two moments in usual steps. Every month counts as a whole one."""
        steps = float((later - earlier) / self.step(start))
        return float(round(steps)) if abs(steps - round(steps)) < min(0.12 * steps, 0.25) else steps

    def _margin_of(self, values: np.ndarray) -> np.ndarray:
        level = np.float32(self.level)
        knee = np.abs(level) / 4
        margin = np.arcsinh(values / knee) - np.arcsinh(level / knee) if knee else values
        # Rounding must not move a cell across the level.
        return np.where(values >= level, np.maximum(margin, 0), np.minimum(margin, -1e-9))

    @kept
    def margin(self, index: int) -> np.ndarray:
        return self._margin_of(self.frames[index])

    @kept
    def state(self, start: int) -> np.ndarray:
        """The margin at a start, with its gaps filled from the frames just before."""
        return self._margin_of(last_seen(self.frames, start))

    @kept
    def persisted(self, start: int) -> np.ndarray:
        return persisted(self.frames, start, self.level)

    @kept
    def land(self, start: int) -> Land:
        return self._survey.land(start)

    @kept
    def _flow_into(self, index: int) -> Flow:
        steps = self.steps(self.times[index - 1], self.times[index], index)
        return flow_between(self.margin(index - 1), self.margin(index), steps)

    @kept
    def flow(self, start: int) -> Flow | None:
        """The motion to carry on with, in cells per step; None for none."""
        if not start:
            return None
        flow = steady_flow([*map(self._flow_into, range(max(start - _PAIRS, 0) + 1, start + 1))])
        return flow if np.abs(flow.velocity).max() > 0.01 else None

    def origins(self, start: int, earlier: Any, later: Any) -> np.ndarray | None:
        """Where a start's motion brings each cell from, between two times; None for no motion."""
        flow = self.flow(start)
        return flow.moves(self.shape, -self.steps(earlier, later, start)) if flow else None

    @kept
    def _change_into(self, index: int) -> tuple[float, int]:
        change = np.abs(self.margin(index) - self.margin(index - 1))
        change = change[change > 0]
        return float(change.sum()), change.size

    @kept
    def unit(self, start: int) -> np.float32:
        """How much a margin that changes has lately changed in a step."""
        frames = range(max(start - _RECENT + 1, 0) + 1, start + 1)
        total, count = np.sum([(0, 0), *map(self._change_into, frames)], axis=0)
        return np.float32(total / count if count else 1)

    def scaled(self, margin: np.ndarray, start: int) -> np.ndarray:
        """A margin in steps' worth of change, with the largest reined in."""
        return np.arcsinh(margin / self.unit(start))

    @kept
    def recent(self, start: int) -> Ladder:
        """Running means of the event and the margin, where they were seen."""
        event, margin, weight = np.zeros((3, *self.shape), np.float32)
        for age in range(min(_RECENT, start + 1)):
            frame, fading = self.margin(start - age), np.float32(_RECENT_FADE**age)
            seen = ~np.isnan(frame)
            event += fading * (frame >= 0)
            margin += fading * np.where(seen, frame, 0)
            weight += fading * seen
        known = np.minimum(weight, 1)
        weight = np.maximum(weight, np.float32(1e-9))
        return Ladder(
            stacked(known * event / weight, known * self.scaled(margin / weight, start), known)
        )

    @kept
    def year(self, start: int) -> Any:
        """The time in which the seasons come round. With no dates, a cycle if there is one."""
        if is_dated(self.times):
            return span_of(_YEAR)
        if is_lazy(self.truth):
            return None
        frames = self.frames[max(start + 1 - MOST_FRAMES, 0) : start + 1]
        cycle = cycle_of(self._margin_of(few_cells(frames)))
        return cycle and cycle * self.step(start)

    def season(self, start: int, time: Any) -> np.ndarray | None:
        """Earlier years about a time: a stack of the event's count, the margin's sum and weight.

        None where the frames up to the start hold fewer than two such years.
        """
        year = self.year(start)
        back = np.arange(1, np.clip(self._affordable // 3, 4, _MOST_YEARS) + 1)
        years, step = (self.times[: start + 1] - time) / year, self.step(start) / year
        wanted = -(back + max(np.ceil(-years[-1] - 1.01), 0))
        frames = np.searchsorted(years[:-1] + np.diff(years) / 2, wanted)
        frames = frames[np.abs(years[frames] - wanted) <= max(0.6 * step, 8 / _YEAR)]
        return self._composite(tuple(frames.tolist())) if len(set(frames)) >= 2 else None

    @kept
    def _composite(self, frames: tuple[int, ...]) -> np.ndarray:
        margins = np.array([self.margin(frame) for frame in frames])
        seen = ~np.isnan(margins)
        return stacked((margins >= 0).sum(0), np.where(seen, margins, 0).sum(0), seen.sum(0))
