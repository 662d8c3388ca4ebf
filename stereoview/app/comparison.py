"""The observations and a simulation of them, on one grid and one scale."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import xarray as xr

from stereoview.app.ground import Ground
from stereoview.app.memo import Memo
from stereoview.app.points import Points
from stereoview.app.running import Runner, Start
from stereoview.app.sides import Side, Source, Values, is_share, scale_of, stored_values
from stereoview.data.coarsening import Coarsening, coarsening_for
from stereoview.data.field import as_field, cell_degrees, is_placed, laid_out_like, on_grid_of
from stereoview.data.lazy import is_lazy, values_from
from stereoview.data.matching import matched
from stereoview.data.quantity import Quantity, is_probability
from stereoview.dates import DAY, extended, is_dated, typical_step
from stereoview.errors import SettingError
from stereoview.scene.scale import Scale
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.sim.surroundings import Surroundings, start_of

if TYPE_CHECKING:
    from stereoview.sim.simulation import Simulation

_PROBABILITY_SCALE = Scale(0, 1)
_MOST_CUBE_CELLS, _MOST_CUBE_FRAME_CELLS = 150_000_000, 2_000_000


class Comparison:
    """`times` may run on beyond the truth's, where a forecast does."""

    def __init__(
        self,
        truth: Any,
        sim: Any,
        samples: Any = None,
        surroundings: Surroundings | None = None,
        start: Any = None,
        scheduler: str | None = None,
    ) -> None:
        field = as_field(truth)
        if isinstance(sim, str) and sim != "automaton":
            raise SettingError(
                f"sim cannot be {sim!r}: expected a field, None or 'automaton'. "
                "For a file, pass stereoview.load(path)."
            )
        self.truth, self.times, self._scheduler = Quantity(field), field.time.values, scheduler
        self.model: Quantity | None = None
        self.surroundings = surroundings or Surroundings()
        self.runner = Runner(field, self.surroundings) if isinstance(sim, str) else None
        self.findings = Memo()  # what a tool and its controls both ask for
        self.start = Start(*given) if (given := start_of(start, truth, field, 0)) else None
        self._observed, self._base = len(field), cast(Comparison | None, None)
        self._still: np.ndarray | None = None
        self._memo = Memo()
        if sim is not None and not self.runner:
            self._take_model(as_field(laid_out_like(truth, sim)))
        self.ground = Ground(self.space, self.truth)
        self.points = None if samples is None else Points(samples, field, self.space)

    def _take_model(self, model: xr.DataArray) -> None:
        own, field = model.time.values, self.truth.field
        is_forecast = is_probability(model) and "lead" in {*model.coords, *model.attrs}
        if is_forecast and own.dtype == self.times.dtype and own[-1] > self.times[-1]:
            self.times = np.r_[self.times, own[own > self.times[-1]]]
            shape = len(self.times), *field.shape[1:]
            blank = np.broadcast_to(np.float32("nan"), shape)
            field = on_grid_of(field, values_from(blank.__getitem__, shape), self.times)
            if not is_dated(own):  # then frames are matched in order
                model = model.reindex(time=self.times)
        self.model = Quantity(matched(model, field))

    def _sibling(self) -> "Comparison":
        sibling = copy(self)
        for name in (
            "space",
            "coarsening",
            "cube_space",
            "measured",
            "fixed_level",
            "level_range",
        ):
            vars(sibling).pop(name, None)
        sibling._memo = Memo()
        return sibling

    def at(self, settings: Settings) -> "Comparison":
        """With the frames that the settings forecast beyond the last observation."""
        ahead = settings.automaton.ahead * bool(self.runner)
        if settings.tools.tool == "predict" and self.points:
            ahead = int(
                np.clip(
                    settings.tools.lead * DAY.astype("m8[s]") // typical_step(self.times), 1, 60
                )
            )
        if self._base:
            return self._base.at(settings)
        if len(self.times) >= len(self.truth.field) + ahead:
            return self

        def longer() -> Comparison:
            sibling = self._sibling()
            sibling._base = self
            sibling.times = extended(self.truth.field.time.values, ahead)
            return sibling

        return self._memo.get("ahead", ahead, longer)

    def against(self, model: xr.DataArray, shares: xr.DataArray, points: Points) -> "Comparison":
        """A prediction at these times, against the share of some samples that reach its level."""
        sibling = self._sibling()
        sibling.model, sibling.runner = Quantity(model), None
        sibling.truth, sibling.points = Quantity(shares), points
        return sibling

    def showing(self, still: xr.DataArray) -> "Comparison":
        """With one map, on the truth's grid, in the place of both sides at all times."""
        sibling = self._sibling()
        sibling.truth, sibling.model, sibling.runner = Quantity(still), None, None
        sibling._still = still.values[0]
        return sibling

    @property
    def runs_automaton(self) -> bool:
        """It needs a frame to start from, and a later one to simulate."""
        return bool(self.runner) and len(self.times) > 1

    @property
    def has_sim(self) -> bool:
        return self.runs_automaton or self.model is not None

    @property
    def forecast(self) -> tuple[int, int] | None:
        """The last observed frame and the last of all, if they differ."""
        ends = self._observed - 1, len(self.times) - 1
        return ends if ends[0] < ends[1] else None

    @property
    def tools(self) -> set[str]:
        """Those that this data has a use for."""
        needs = {
            "tune": self.runner,
            "paint": self.runner,
            "predict": self.points and self.points.are_truth,
            "outliers": self.points,
        }
        needs |= dict.fromkeys(("track", "periods"), len(self.times) > 1)
        needs["clusters"] = len(self.truth.field) > 2 and self.truth.field[0].size > 1
        return {"none", *(tool for tool, met in needs.items() if met)}

    @property
    def sim_is_probability(self) -> bool:
        return is_probability(self.model.field) if self.model else self.runs_automaton

    @cached_property
    def space(self) -> Space:
        field = self.truth.field
        if is_placed(field):
            return Space(field.lon.values, field.lat.values, self.times, True, cell_degrees(field))
        return Space(field.x.values, field.y.values, self.times, False)

    @cached_property
    def coarsening(self) -> Coarsening | None:
        """How the cube's copy is made smaller, if the field is too large to draw whole."""
        field, cells = self.truth.field, self.truth.field[0].size
        is_large = is_lazy(field) or cells * len(self.times) > _MOST_CUBE_CELLS
        if (
            not is_large
            and cells <= _MOST_CUBE_FRAME_CELLS
            and not (self.runner and self.runner.stride > 1)
        ):
            return None
        return coarsening_for(self.times, field.shape[1:], is_large)

    @cached_property
    def cube_space(self) -> Space:
        coarse = self.coarsening
        return self.space.coarser(coarse.side, coarse.firsts) if coarse else self.space

    @cached_property
    def measured(self) -> list[Quantity]:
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
        ends = [end for side in self.measured for end in side.extremes if not np.isnan(end)]
        return (min(ends), max(ends)) if len(set(ends)) > 1 else (np.nan, np.nan)

    def _is_probability(self, side: Side) -> bool:
        return self.sim_is_probability if side == "sim" else is_probability(self.truth.field)

    def _is_share(self, side: Side) -> bool:
        return side == "truth" and is_share(self.truth.field)

    def threshold(self, side: Side, settings: Settings) -> float:
        if self._is_share(side):  # the truth stays as it is while the prediction's threshold moves
            return 0.5
        return float(settings["probability" if self._is_probability(side) else "level"])

    def scale(self, kind: str) -> Scale:
        """The one scale of both sides' measured values."""
        if not self.measured or self._still is not None:
            return _PROBABILITY_SCALE
        return self._memo.get(("scale", kind), None, lambda: scale_of(self.measured[0], kind))

    def source(self, side: Side, settings: Settings, start: Start | None = None) -> Source:
        threshold, values = self.threshold(side, settings), self._values(side, settings, start)
        if not self._is_probability(side):
            return Source(values, np.float32(threshold), self.scale(settings["scale"]))
        if settings.subject.thresholds and not self._is_share(side):
            alphas = np.float32(self.space.stepped(settings.subject.thresholds, threshold))
            threshold, values = self._by_period(values, alphas, settings["time"])
        return Source(values, np.float32(threshold), _PROBABILITY_SCALE)

    def simulation(self, settings: Settings, start: Start | None) -> "Simulation":
        assert self.runner
        automaton = replace(settings.automaton, ahead=len(self.times) - len(self.truth.field))
        return self.runner.simulation(
            self.threshold("truth", settings), automaton, start or self.start
        )

    def _values(self, side: Side, settings: Settings, start: Start | None) -> Values:
        quantity = self.truth if side == "truth" else self.model
        if quantity is None:
            assert self.runner
            return self.runner.values(self.simulation(settings, start), self.coarsening)
        if self._still is not None:
            still = stored_values(quantity, 1, None, None)
            values, doubt = still.frame(0), still.doubt(0) if still.doubt else np.zeros((1, 1))
            return replace(still, frame=lambda _: values, doubt=still.doubt and (lambda _: doubt))
        return self._memo.get(
            side,
            None,
            lambda: stored_values(quantity, len(self.times), self.coarsening, self._scheduler),
        )

    def _by_period(self, values: Values, alphas: Any, frame: int) -> tuple[float, Values]:
        """A frame's own threshold, and a cube in which each frame's lies at that same value."""
        firsts = self.coarsening.firsts[:-1] if self.coarsening else slice(None)
        shift = (alphas[frame] - alphas[firsts])[:, None, None]
        shifted = replace(
            values,
            identity=(values.identity, shift.tobytes()),
            frames=lambda progress: values.frames(progress) + shift,
        )
        return alphas[frame], shifted
