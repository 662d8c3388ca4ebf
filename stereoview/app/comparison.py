"""The observations and a simulation of them, and the settings that only the data can settle."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from stereoview.app.memo import Memo
from stereoview.data.field import as_field, cell_degrees, is_placed, laid_out_like
from stereoview.data.matching import matched
from stereoview.data.quantity import Quantity, is_probability, number_text
from stereoview.dates import frame_at
from stereoview.errors import SettingError
from stereoview.scene.scale import Scale
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

if TYPE_CHECKING:
    from stereoview.sim.automaton import Simulation

log = logging.getLogger(__name__)

Side = Literal["truth", "sim"]
Progress = Callable[[float], None] | None

_PROBABILITY_SCALE = Scale(0, 1)


@dataclass(frozen=True, eq=False)
class Source:
    """One side's values under some settings."""

    identity: object  # changes when the values do
    frame: Callable[[int], np.ndarray]
    frames: Callable[[Progress], np.ndarray]
    threshold: np.float32
    scale: Scale
    lead: np.ndarray | None


class Comparison:
    def __init__(self, truth: Any, sim: Any, obstacles: Any = None) -> None:
        field = as_field(truth)
        sim, obstacles = laid_out_like(truth, sim), laid_out_like(truth, obstacles)
        if isinstance(sim, str) and sim != "automaton":
            raise SettingError(
                f"sim cannot be {sim!r}: expected a field, None or 'automaton'. "
                "For a file, pass stereoview.load(path)."
            )
        self.truth = Quantity(field)
        self.model = None if sim is None or isinstance(sim, str) else Quantity(matched(sim, field))
        # The automaton needs a frame to start from, and a later one to simulate.
        self.runs_automaton = isinstance(sim, str) and len(field) > 1
        self.has_sim = self.runs_automaton or self.model is not None
        self.sim_is_probability = (
            is_probability(self.model.field) if self.model else self.runs_automaton
        )
        self.times = field.time.values
        if is_placed(field):
            self.space = Space(
                field.lon.values, field.lat.values, self.times, True, cell_degrees(field)
            )
        else:
            self.space = Space(field.x.values, field.y.values, self.times, False)
        self._obstacles = obstacles
        if obstacles is not None:
            from stereoview.sim.automaton import as_obstacles

            self._obstacles = as_obstacles(obstacles, field)
        self._memo = Memo()

    @cached_property
    def _measured(self) -> list[Quantity]:
        """The sides that are cut at `level`."""
        return [
            side for side in (self.truth, self.model) if side and not is_probability(side.field)
        ]

    @cached_property
    def fixed_level(self) -> float | None:
        sides = (side.field for side in (self.model, self.truth) if side)
        return next((float(f.attrs["event_level"]) for f in sides if is_probability(f)), None)

    @cached_property
    def level_range(self) -> tuple[float, float]:
        """NaN where there is no range to speak of: a field that is all missing, or all alike."""
        ends = [end for side in self._measured for end in side.extremes if not np.isnan(end)]
        return (min(ends), max(ends)) if len(set(ends)) > 1 else (np.nan, np.nan)

    def settled(self, settings: Settings) -> Settings:
        """Check the settings against the data, and fill in the level and the frame's index."""
        subject = settings.subject
        if subject.eyes == "sim" and not self.has_sim:
            raise SettingError("eyes cannot be 'sim': there is no simulation. Choose truth.")
        self.space.kept(subject.cut)
        self.scale(subject.scale)
        settings = settings.but(level=self._settled_level(subject.level))
        if subject.time is not None:
            return settings.but(time=frame_at(self.times, subject.time))
        among = np.arange(len(self.times)) >= self.runs_automaton
        if self.model:
            self._warn_if_never_reached(settings)
            covered = np.array([not np.isnan(frame).all() for frame in self.model.field.values])
            among = covered if covered.any() else among
        return settings.but(
            time=self.truth.fullest_frame(self._threshold("truth", settings), among)
        )

    def _settled_level(self, level: float | None) -> float:
        if self.fixed_level is not None:
            if level is not None and np.float32(level) != np.float32(self.fixed_level):
                raise SettingError(
                    f"level cannot be {level:g}: the probability field is of reaching "
                    f"{self.fixed_level:g}. Leave level out, or simulate again at {level:g}."
                )
            return self.fixed_level
        if level is None:
            return self.truth.default_level
        low, high = self.level_range
        if np.float32(level) < low or np.float32(level) > high:
            raise SettingError(
                f"level {level:g} is outside the data, which runs from {number_text(low)} to "
                f"{self.truth.text(high)}. Choose a level in that range, or leave it out."
            )
        return level

    def _warn_if_never_reached(self, settings: Settings) -> None:
        if (
            self.model in self._measured
            and self.model
            and self.model.extremes[1] < settings["level"]
        ):
            low, high = map(number_text, self.model.extremes)
            log.warning("The simulation never reaches the level: it runs from %s to %s.", low, high)

    def _is_probability(self, side: Side) -> bool:
        return self.sim_is_probability if side == "sim" else is_probability(self.truth.field)

    def _threshold(self, side: Side, settings: Settings) -> float:
        return float(settings["probability" if self._is_probability(side) else "level"])

    def scale(self, kind: str) -> Scale:
        """The one scale of both sides' measured values."""
        if not self._measured:
            return _PROBABILITY_SCALE
        return self._memo.get(("scale", kind), None, lambda: _scale_of(self._measured[0], kind))

    def source(self, side: Side, settings: Settings) -> Source:
        threshold = np.float32(self._threshold(side, settings))
        scale = _PROBABILITY_SCALE if self._is_probability(side) else self.scale(settings["scale"])
        quantity = self.truth if side == "truth" else self.model
        if quantity:
            values = quantity.field.values
            lead = quantity.field.lead.values if "lead" in quantity.field.coords else None
            return Source(side, values.__getitem__, lambda _: values, threshold, scale, lead)
        identity = self._threshold("truth", settings), settings.automaton
        run = self._memo.get("simulation", identity, lambda: self._simulation(settings))
        return Source(identity, run.frame, run.frames, threshold, scale, run.lead)

    def _simulation(self, settings: Settings) -> "Simulation":
        from stereoview.sim.automaton import Simulation

        level = self._threshold("truth", settings)
        return Simulation(self.truth.field, level, settings.automaton, self._obstacles)


def _scale_of(quantity: Quantity, kind: str) -> Scale:
    """A scale over all but the rarest values, so that a few peaks do not darken the rest."""
    least, values = quantity.extremes[0], quantity.above_floor
    if kind == "log" and least < 0:
        raise SettingError(
            f"scale cannot be 'log': the data goes down to {least:g}. Choose linear."
        )
    if not values.size:
        floor = 0 if np.isnan(least) else least
        return Scale(floor, floor + max(abs(floor), 1))
    low, high = np.quantile(values, (0.005, 0.999)).tolist()
    if kind == "linear" or (kind == "auto" and not quantity.is_logarithmic):
        return Scale(least if least == 0 or low == high else low, high)
    if quantity.classes:
        return Scale(0, 1e7, True, knee=100)
    if least == 0 or low == high:
        return Scale(0, high, True, knee=max(float(np.quantile(values, 0.1)), high / 1e5))
    return Scale(low, high, True)
