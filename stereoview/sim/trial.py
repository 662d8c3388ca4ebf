"""The period that a fit learns from, and the score of one set of parameters on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.analysis.events import event_of, first_fair_lead
from stereoview.analysis.measures import ratio
from stereoview.dates import frame_at, is_dated, period
from stereoview.errors import DataError, SettingError
from stereoview.parameters import Automaton
from stereoview.sim.automaton import Setup
from stereoview.sim.past import Past
from stereoview.sim.simulation import Simulation

_TRAINING_SHARE = 2 / 3
_TRIAL_CELLS = 2_000_000  # in the frames that each trial simulates
_TRIAL_RUNS = (4, 24)


@dataclass(frozen=True)
class Trial:
    """The Brier score of some parameters, over runs that end by frame `last`."""

    setup: Setup  # its truth ends at `last`
    past: Past
    starts: list[int]
    leads: range
    last: int

    def __call__(self, automaton: Automaton) -> float:
        truth, level, _, surroundings = self.setup
        simulation = Simulation(
            truth, level, automaton, surroundings, past=self.past, first=self.starts[0]
        )
        return self._error(lambda start, lead: simulation.frame(start + lead))

    def persistence(self) -> float:
        return self._error(lambda start, lead: self.past.persisted(start))

    def measured(self) -> tuple[float, tuple[float, float]]:
        """A first guess: the usual change in area, and the usual motion east and north."""
        past, areas, velocities = self.past, [], list[np.ndarray]()
        for start in self.starts:
            before, after = past.margin(start), past.margin(start + 1)
            both = ~np.isnan(before + after)
            areas.append([np.count_nonzero(both & (side >= 0)) for side in (before, after)])
            if flow := past.flow(min(start + 2, self.last)):
                velocities.append(np.average(flow.velocity.reshape(-1, 2), 0, flow.weight.ravel()))
        rates = [after / before - 1 for before, after in areas if before]
        north, east = np.median(velocities or [np.zeros(2)], axis=0).tolist()
        return float(np.clip(np.median(rates) if rates else 0, -1, 10)), (
            round(east, 2),
            round(north, 2),
        )

    def advance(self) -> float:
        """A first guess at dilation: the change in area, over the cells that one round turns."""
        from scipy.ndimage import binary_dilation

        rounds = []
        for start in self.starts:
            before, after = self.past.margin(start), self.past.margin(start + 1)
            both, event = ~np.isnan(before + after), before >= 0
            change = np.count_nonzero(both & (after >= 0)) - np.count_nonzero(both & event)
            spreading = event if change > 0 else ~event
            rim = binary_dilation(spreading, np.ones((3, 3))) & ~spreading & both
            if rim.any():
                rounds.append(change / np.count_nonzero(rim))
        return float(np.clip(np.mean(rounds) if rounds else 0, -99, 99))

    def _pairs(self) -> list[tuple[int, int]]:
        return [(s, lead) for s in self.starts for lead in self.leads if s + lead <= self.last]

    def _error(self, forecast: Any) -> float:
        total = cells = 0.0
        for start, lead in self._pairs():
            errors = forecast(start, lead) - event_of(
                self.past.frames[start + lead], self.past.level
            )
            errors = errors[~np.isnan(errors)]
            total, cells = total + np.square(errors).sum(dtype=float), cells + errors.size
        return ratio(total, cells)


def trial_of(setup: Setup, test_from: Any, overlap: bool) -> Trial:
    truth, restart = setup.truth, setup.automaton.restart
    last = _last_frame(truth.time.values, test_from)
    fair = 1 if overlap else first_fair_lead(truth)
    if 0 < restart < fair:
        raise SettingError(
            f"restart cannot be {restart}: frames less than {fair} apart share samples, which "
            f"flatters those leads. Give {fair} or more, or add --overlap."
        )
    past = Past(truth[: last + 1], setup.level)
    first = next((n for n in range(last) if not np.isnan(past.frames[n]).all()), last)
    starts = np.arange(first, last - fair + 1, restart or len(truth))
    count = int(np.clip(_TRIAL_CELLS // (past.footprint.size * max(restart, 1)), *_TRIAL_RUNS))
    if len(starts) > count:
        starts = starts[np.linspace(0, len(starts) - 1, count).round().astype(int)]
    leads = range(fair, (restart or last) + 1)
    trial = Trial(setup._replace(truth=past.truth), past, starts.tolist(), leads, last)
    if last >= len(truth) - fair or np.isnan(trial.persistence()):
        raise DataError(
            f"The {len(truth)} frames, split after frame {last}, leave no observed start to fit on "
            "or no later frame to test on. Give more frames, or another --test-from."
        )
    return trial


def _last_frame(times: np.ndarray, test_from: Any) -> int:
    if test_from is None:
        return max(round(len(times) * _TRAINING_SHARE) - 1, 0)
    text = str(test_from)
    if text.removeprefix("-").isdecimal() and (int(text) < len(times) or not is_dated(times)):
        return max(frame_at(times, int(text)) - 1, 0)
    if not is_dated(times):
        raise SettingError(
            f"test_from cannot be {test_from!r}: the frames have no dates. Give an index."
        )
    return max(int(np.searchsorted(times, period(test_from)[0])) - 1, 0)
