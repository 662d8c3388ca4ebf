"""The automaton as the viewer runs it: again after each change, and on a thinner grid if large."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from stereoview.app.memo import Memo
from stereoview.app.sides import Values
from stereoview.data.coarsening import Coarsening
from stereoview.data.field import is_placed
from stereoview.data.lazy import remembering
from stereoview.parameters import Automaton
from stereoview.sim.surroundings import Surroundings
from stereoview.workers import Progress

if TYPE_CHECKING:
    from stereoview.sim.simulation import Simulation

_MOST_CELLS = 600_000
_THINNED_CELLS = 70_000


@dataclass(frozen=True, eq=False)
class Start:
    """A mask or map of probabilities on the truth's grid, and the frame at which it stands."""

    frame: int
    shape: Any


class Runner:
    def __init__(self, truth: xr.DataArray, surroundings: Surroundings) -> None:
        self._truth, self._surroundings, self._memo = truth, surroundings, Memo()
        cells = truth[0].size
        self.stride = int(np.ceil(np.sqrt(cells / _THINNED_CELLS))) if cells > _MOST_CELLS else 1
        self._past: Any = None

    def simulation(self, level: float, automaton: Automaton, start: Start | None) -> "Simulation":
        def make() -> "Simulation":
            from stereoview.sim.simulation import Simulation  # loads numba

            truth, surroundings = self._memo.get("thinned", None, self._thinned_world)
            given = (start.frame, self._thinned(start.shape)) if start else None
            made = Simulation(
                truth, level, self._scaled(automaton), surroundings, given, self._past
            )
            self._past = made.past
            return made

        return self._memo.get("simulation", (level, automaton, start), make)

    def values(self, run: "Simulation", coarse: Coarsening | None) -> Values:
        def under(side: int) -> tuple[np.ndarray, ...]:
            """The simulated cell at the middle of each square of the truth's cells."""
            middles = (np.arange(0, size, side) + side // 2 for size in self._truth.shape[1:])
            return tuple(
                np.minimum(cells // self.stride, count - 1)
                for cells, count in zip(middles, run.past.shape, strict=True)
            )

        def spread_out(values: np.ndarray, side: int = 1) -> np.ndarray:
            rows, columns = under(side)
            return values if side == self.stride == 1 else values[rows][:, columns]

        def frames(progress: Progress) -> np.ndarray:
            if not coarse:
                return run.frames(progress)
            shape = tuple(map(len, under(coarse.side)))
            return replace(coarse, side=1).peaks(
                lambda some: np.stack(
                    [spread_out(run.frame(frame), coarse.side) for frame in some]
                ),
                shape,
                progress=progress,
            )

        return Values(
            run,
            lambda frame: spread_out(run.frame(frame)),
            frames,
            run.lead,
            land=lambda frame: spread_out(run.land(frame)),
        )

    def _thinned_world(self) -> tuple[xr.DataArray, Surroundings]:
        parts = {name: self._thinned(part) for name, part in vars(self._surroundings).items()}
        truth = remembering(self._thinned(self._truth))
        if not is_placed(truth):
            truth = truth.assign_coords(y=range(truth.shape[1]), x=range(truth.shape[2]))
        return truth, Surroundings(**parts)

    def _thinned(self, part: Any) -> Any:
        """Every few cells of whatever is on the truth's grid. Peaks would swell the event."""
        if isinstance(part, tuple):
            return tuple(map(self._thinned, part))
        if self.stride == 1 or np.shape(part)[-2:] != self._truth.shape[1:]:
            return part
        rows, columns = (
            slice(min(self.stride // 2, n - 1), None, self.stride) for n in part.shape[-2:]
        )
        return part[..., rows, columns]

    def _scaled(self, automaton: Automaton) -> Automaton:
        """With the parameters that count cells brought to the thinner grid's."""
        drift = automaton.drift
        return replace(
            automaton,
            drift=drift and (drift[0] / self.stride, drift[1] / self.stride),
            dilation=automaton.dilation / self.stride,
            smoothing=automaton.smoothing / self.stride,
        )
