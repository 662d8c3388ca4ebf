"""Follow picked objects through a field by shape correlation."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.events import threshold_of
from stereoview.analysis.tracking.following import Outcome, Step
from stereoview.analysis.tracking.ground import LASTING_FRAMES, Ground
from stereoview.analysis.tracking.log import Log
from stereoview.analysis.tracking.patches import Patch, Window
from stereoview.analysis.tracking.picking import after_picks, beginning, deepest, largest_object
from stereoview.analysis.tracking.picks import Pick, as_picks, frame_of, save_picks
from stereoview.analysis.tracking.sighting import Body, Frame
from stereoview.data.field import as_field
from stereoview.data.lazy import observed
from stereoview.data.quantity import is_probability
from stereoview.dates import frame_text
from stereoview.options import updated
from stereoview.studies import Threshold, Tracking


def track(
    field: Any,
    pick: Any = None,
    level: float | None = None,
    *,
    progress: Callable[[float], object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Follow objects from where they are picked to the last frame, through splits and merges.

    Parameters
    ----------
    field : field or ndarray, shape (time, y, x)
    pick : (x, y, time), or a list of them, optional
        Longitude, latitude and date, or else indices. Later picks add objects, or say which to
        follow after a break. By default, the fullest frame's largest object, from its beginning.
    level : float, optional
        An object is a connected patch of values at or above it. By default, from the data.
    progress : callable, optional
        Called with the share that is done.
    **options
        `jump` and `patience`; and `probability`, at which a probability field is cut.

    Returns
    -------
    pandas.DataFrame
        A row per frame and object: `time`, `object`, `x`, `y`, `area`, `correlation`, `hidden`,
        `broke`, `speed`, `heading`, `visible`, `pieces`, `event`, `parent`, `into`, `frame` and
        `reason`. `attrs` hold the `level`, and the `units` of area and speed.

    References
    ----------
    Cai et al. (2007), "Visual transformation for interactive spatio-temporal data mining".

    Examples
    --------
    >>> frames = np.zeros((3, 20, 30))
    >>> for t in range(3):
    ...     frames[t, 5:10, 4 * t : 4 * t + 5] = 2
    >>> track(frames, pick=(2, 7, 0), level=1)[["time", "x", "y", "area"]].values.tolist()
    [[0.0, 2.0, 7.0, 25.0], [1.0, 6.0, 7.0, 25.0], [2.0, 10.0, 7.0, 25.0]]
    """
    tracker = Tracker(field, pick, level, **options)
    if not tracker.picks:
        tracker.pick_largest(progress)
    tracker.run(progress=progress)
    return tracker.table()


@dataclass(frozen=True)
class Break:
    frame: int
    objects: tuple[int, ...]
    reason: str  # whole sentences, to show as they are


@dataclass(frozen=True)
class _State:
    bodies: list[Body]
    outcomes: list[Outcome]
    last_number: int


class Tracker:
    """`track`, a frame at a time. Picks may be added as it goes, and a replay gives the same.

    `frame` is the last frame done. One thread may step while others read the results.
    """

    def __init__(
        self,
        field: Any,
        pick: Any = None,
        level: float | None = None,
        probability: float = 0.5,
        **options: Any,
    ) -> None:
        self._how = updated(Tracking(), options)
        self.field = observed(as_field(field))
        cut = updated(Threshold(), {"level": level, "probability": probability})
        self._threshold = threshold_of(self.field, cut.level, cut.probability)
        fixed = self.field.attrs.get("event_level", self._threshold)
        self.level = float(fixed if cut.level is None else cut.level)
        self._ground = Ground(self.field)
        self.units = self._ground.units
        self._picks: list[tuple[int, Pick, tuple[int, int]]] = []
        self._rewind()
        for given in as_picks([] if pick is None else pick):
            self.pick(*given)

    def _rewind(self) -> None:
        self.frame, self._frames_seen = -1, 0
        self._log = Log(self._ground)
        self._state = self._unpicked = _State([], [], 0)
        self._view: Frame | None = None

    @property
    def picks(self) -> list[Pick]:
        return [pick for _, pick, _ in self._picks]

    def pick(self, x: float, y: float, time: Any = None) -> None:
        """Add a pick, by default in the current frame. An earlier one rewinds to the start."""
        (given,) = as_picks((x, y, time))
        times = self._ground.times
        frame = max(self.frame, 0) if time is None else frame_of(times, time)
        cell = self._ground.picked_cell(given, frame, self._threshold)
        self._picks.append((frame, given._replace(time=times[frame]), cell))
        self._take_up(frame)

    def undo(self) -> None:
        """Take back the last pick."""
        if self._picks:
            self._take_up(self._picks.pop()[0])

    def _take_up(self, frame: int) -> None:
        if frame < self.frame or (frame == self.frame and not self._unpicked.last_number):
            now = frame == self.frame
            self._rewind()
            if now and any(at <= frame for at, _, _ in self._picks):
                self.step()
        elif frame == self.frame:
            self._settle()

    def pick_largest(self, progress: Callable[[float], object] | None = None) -> None:
        """Pick the fullest frame's largest object at its beginning, and again if it is lost."""
        ground = self._ground
        fullest, cells = largest_object(self.field, self._threshold)
        first, start = beginning(ground.frames, self._threshold, fullest, cells)
        self.pick(*ground.place(deepest(start)), ground.times[first])
        while not self.done and self.frame < fullest:
            self.step()
            if progress:
                progress(self.progress)
        if not self.mask(fullest)[cells].any():
            self.pick(*ground.place(deepest(cells)), ground.times[fullest])

    def _next_frame(self) -> int | None:
        if any(body.number for body in self._state.bodies):
            return self.frame + 1 if self.frame + 1 < len(self._ground.times) else None
        return min((at for at, _, _ in self._picks if at > self.frame), default=None)

    @property
    def done(self) -> bool:
        return self._next_frame() is None

    @property
    def progress(self) -> float:
        first = min((at for at, _, _ in self._picks), default=0)
        share = (self.frame + 1 - first) / (len(self._ground.times) - first)
        return 1.0 if self.done else max(share, 0.0)

    def step(self) -> Break | None:
        """Do the next frame. Gives its break, if it has one and no pick in it answers."""
        if (frame := self._next_frame()) is None:
            return None
        self._view = self._looked_at(frame)
        numbers, bodies, outcomes = count(self._state.last_number + 1), [], []
        if any(body.number for body in self._state.bodies):
            steps = self._ground.steps_before(frame)
            step = Step(self._state.bodies, self._view, steps, numbers, self._how)
            bodies, outcomes = step.bodies, step.outcomes
        self._unpicked, self.frame = _State(bodies, outcomes, next(numbers) - 1), frame
        self._settle()
        return self.unanswered

    def run(
        self, *, ask: bool = False, progress: Callable[[float], object] | None = None
    ) -> Break | None:
        """Step to the end; with `ask`, only to the next unanswered break, which it gives."""
        while not self.done:
            broke = self.step()
            if progress:
                progress(self.progress)
            if broke and ask:
                return broke
        return None

    @property
    def unanswered(self) -> Break | None:
        """The current frame's break, until a pick in that frame answers it."""
        broken = [outcome for outcome in self._state.outcomes if outcome.reason]
        if not broken or any(at == self.frame for at, _, _ in self._picks):
            return None
        told = (f"Object {o.body.number} {o.reason}." for o in broken if o.parent is None)
        reason = f"{frame_text(self._ground.times, self.frame)}: {' '.join(told)}"
        return Break(self.frame, tuple(outcome.body.number for outcome in broken), reason)

    def _looked_at(self, frame: int) -> Frame:
        values = self._ground.frames[frame]
        view = self._view or self._first_view(frame, values)
        seen = ~np.isnan(values)
        if view.seen is None:
            return replace(view, values=values, solid=self._ground.solid(seen, 1))
        seen |= view.seen
        self._frames_seen += 1
        solid = self._ground.solid(seen, self._frames_seen)
        return replace(view, values=values, seen=seen, solid=solid)

    def _first_view(self, frame: int, values: np.ndarray) -> Frame:
        """The background of the first frame picked, and what the few before it observed."""
        below = values[values < np.float32(self._threshold)]
        floor = float(np.median(below)) if below.size else self._threshold - 1
        # Gridding has already carried samples as far, and for as long, as they can be trusted.
        if "gridding_cell" in self.field.attrs:
            return Frame(values, self._threshold, floor, None)
        seen, self._frames_seen = np.zeros(values.shape, bool), min(frame, LASTING_FRAMES)
        for index in range(frame - self._frames_seen, frame):
            seen |= ~np.isnan(self._ground.frames[index])
        return Frame(values, self._threshold, floor, seen, self._ground.footprint)

    def _settle(self) -> None:
        """Apply the current frame's picks to what tracking alone found, and record the result."""
        assert self._view
        state = self._unpicked
        if cells := [cell for at, _, cell in self._picks if at == self.frame]:
            numbers = count(state.last_number + 1)
            picked = after_picks(state.bodies, state.outcomes, cells, self._view, numbers)
            state = _State(*picked, next(numbers) - 1)
        self._state = state
        self._log.record(self.frame, state.outcomes, self._view)

    def table(self) -> pd.DataFrame:
        """The rows so far, as `track` gives them."""
        table = self._log.table()
        table.attrs = {"level": self.level, "units": self.units}
        return table

    def patches(self, frame: int) -> dict[int, Patch]:
        """Each object's cells in a frame, by its number: booleans, with their `top` and `left`."""
        return self._log.patches(frame)

    def mask(self, frame: int, object: int | None = None) -> np.ndarray:
        """True, over (y, x), in the cells of one object or of all."""
        whole = Window(0, 0, *self.field.shape[1:])
        mask = np.zeros(whole.shape, bool)
        for number, patch in self.patches(frame).items():
            if object in (None, number):
                mask[patch.window.index_in(whole)] |= patch.cells
        return mask

    def save_picks(self, path: Path | str) -> None:
        """Write a file for which `Tracker(field, **load_picks(path))` gives the same tracks."""
        options = dict(asdict(self._how).items() - asdict(Tracking()).items())
        options |= {"probability": self._threshold} if is_probability(self.field) else {}
        save_picks(Path(path), self.picks, self.level, dict(sorted(options.items())))
