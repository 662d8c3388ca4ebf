"""Find the automaton's parameters on one period, and test them on a later one."""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.analysis.events import event_of, first_fair_lead
from stereoview.analysis.measures import ratio
from stereoview.analysis.scores import score
from stereoview.dates import frame_at, is_dated, iso, period
from stereoview.errors import DataError, SettingError
from stereoview.files import check_output
from stereoview.options import updated
from stereoview.parameters import Automaton, Scoring, with_stored
from stereoview.sim.automaton import Setup, set_up
from stereoview.sim.past import Past
from stereoview.sim.search import Dial, Search, drift_dial, plain_dial, rate_dials
from stereoview.sim.simulation import Simulation
from stereoview.stored import VERSION, toml_text, write_text
from stereoview.workers import Progress, spread

log = logging.getLogger(__name__)

_TRAINING_SHARE = 2 / 3
_TRIAL_CELLS = 2_000_000  # in the frames that each trial simulates
_TRIAL_RUNS = (4, 24)
_TRIAL_MEMBERS = 8
_CLEAR_GAIN = 0.03  # what it takes to give up a parameter that the rules have found
_WINDAGES = (0, 0.01, 0.02, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0)
_REPORTED = ("frames", "brier", "csi", "heidke")


def fit(
    truth: Any,
    *,
    level: float | None = None,
    until: Any = None,
    output: Any = None,
    overlap: bool = False,
    parameters: Any = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **options: Any,
) -> dict[str, Any]:
    """Find the parameters with the least Brier score, and report their skill on later frames.

    Ctrl-C ends the search, and gives the best so far with no test.

    Parameters
    ----------
    until : date or int, optional
        The last frame to fit on. By default, two thirds of the frames.
    output : path, optional
        A TOML file to write, which `simulate`, `forecast` and `view` take as `parameters`.
    overlap : bool
        Also count the leads at which gridded samples still hold the start's own samples.
    level, parameters, scheduler, progress, **options
        As in `simulate`. A parameter that is given is held fixed.

    Returns
    -------
    dict
        `level`; `parameters`; `rules`, the best without calibration; `training` and `test`, each
        with its period and scores beside persistence; `trials`; and `interrupted`.
    """
    if output is not None:
        check_output(Path(output), (".toml",))
    setup = set_up(truth, level, parameters, options)
    setup = setup._replace(automaton=replace(setup.automaton, ahead=0))
    trial = _trial_of(setup, until, updated(Scoring(), {"overlap": overlap}).overlap)
    members = min(setup.automaton.members, _TRIAL_MEMBERS)
    search = Search(
        lambda many: spread(trial, many, scheduler), replace(setup.automaton, members=members)
    )
    result: dict[str, Any] = {"level": setup.truth.attrs.get("event_level", setup.level)}
    result |= {"parameters": None, "rules": None, "training": None, "test": None}
    try:
        fixed = set(with_stored(parameters, options))
        rules = _search_rules(search, trial, fixed, progress)
        result["rules"] = _plain(rules, setup) | {"brier": search.error}
        _search_calibration(search, setup.automaton, fixed)
        best = replace(search.best, members=setup.automaton.members)
        result["test"] = _test(setup._replace(automaton=best), trial, overlap, scheduler)
    except KeyboardInterrupt:
        if not search.errors:
            raise
        log.warning("Stopped early. These are the best parameters so far, and are not tested.")
    times = setup.truth.time.values
    result["parameters"] = _plain(search.best, setup)
    result["training"] = {"start": iso(times[trial.starts[0]]), "end": iso(times[trial.last])}
    result["training"] |= {"brier": search.error, "persistence_brier": trial.persistence()}
    result |= {"trials": len(search.errors), "interrupted": result["test"] is None}
    if output is not None:
        _save(Path(output), result)
    return result


@dataclass(frozen=True)
class _Trial:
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

    def pairs(self) -> list[tuple[int, int]]:
        return [(s, lead) for s in self.starts for lead in self.leads if s + lead <= self.last]

    def _error(self, forecast: Any) -> float:
        total = cells = 0.0
        for start, lead in self.pairs():
            errors = forecast(start, lead) - event_of(
                self.past.frames[start + lead], self.past.level
            )
            errors = errors[~np.isnan(errors)]
            total, cells = total + np.square(errors).sum(dtype=float), cells + errors.size
        return ratio(total, cells)


def _trial_of(setup: Setup, until: Any, overlap: bool) -> _Trial:
    truth, restart = setup.truth, setup.automaton.restart
    last = _last_frame(truth.time.values, until)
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
    trial = _Trial(setup._replace(truth=past.truth), past, starts.tolist(), leads, last)
    if last >= len(truth) - fair or np.isnan(trial.persistence()):
        raise DataError(
            f"The {len(truth)} frames, split after frame {last}, leave no observed start to fit on "
            "or no later frame to test on. Give more frames, or another --until."
        )
    return trial


def _last_frame(times: np.ndarray, until: Any) -> int:
    if until is None:
        return max(round(len(times) * _TRAINING_SHARE) - 1, 0)
    text = str(until)
    if text.lstrip("-").isdigit() and (int(text) < len(times) or not is_dated(times)):
        return frame_at(times, int(text))
    if not is_dated(times):
        raise SettingError(f"until cannot be {until!r}: the frames have no dates. Give an index.")
    return max(int(np.searchsorted(times, period(until)[1], "right")) - 1, 0)


def _search_rules(search: Search, trial: _Trial, fixed: set[str], progress: Progress) -> Automaton:
    """Without calibration, which would hide what the rules do."""
    base, surroundings = search.best, trial.setup.surroundings
    search.offer([base])
    untouched = search.best, search.error
    if "calibration" not in fixed:
        base = replace(base, calibration="off")
    rate, drift = _measured(trial)
    dials: list[Dial] = []
    guess = base
    if not fixed & {"growth", "shrinkage"}:
        dials += rate_dials()
        guess = dials[0].write(guess, round(rate, 4))
    elif free := {"growth", "shrinkage"} - fixed:
        dials.append(plain_dial(name := free.pop(), 0.04, 0, 10 if name == "growth" else 1))
    has_wind = base.wind or surroundings.wind_field
    guesses = [guess]
    if not (has_wind or surroundings.currents or "drift" in fixed):
        dials += [drift_dial(axis, max(0.1 * float(np.hypot(*drift)), 0.4)) for axis in (0, 1)]
        guesses = [replace(guess, drift=one) for one in ((0.0, 0.0), drift)]
    has_walls = surroundings.obstacles is not None or trial.past.land(trial.last).any()
    has_warmth = surroundings.temperature is not None
    others = {
        "smoothing": (base.calibration != "on", 0.5, 0, 100),
        "windage": (has_wind, 0.02, 0, 2),
        "elasticity": (has_walls, 0.5, 0, 1),
        "optimum": (has_warmth, 4, -100, 100),
        "tolerance": (has_warmth, 2, 0.1, 100),
    }
    dials += [
        plain_dial(n, *rest) for n, (used, *rest) in others.items() if used and n not in fixed
    ]
    if has_wind and "windage" not in fixed:
        guesses += [replace(guess, windage=share) for share in _WINDAGES]
    search.error = np.inf
    try:
        search.offer(guesses)
        for share in search.refine(dials):
            if progress:
                progress(0.9 * share)
    except KeyboardInterrupt:
        if untouched[1] < search.error:
            search.best, search.error = untouched
        raise
    return search.best


def _search_calibration(search: Search, given: Automaton, fixed: set[str]) -> None:
    """Add calibration, and hand the motion and the rates back to it, where each clearly helps."""
    if "calibration" not in fixed and "smoothing" not in fixed:
        rules = replace(search.best, calibration="on", smoothing=0.0)
        moving = replace(rules, drift=given.drift)
        plain = replace(moving, growth=given.growth, shrinkage=given.shrinkage)
        for candidate in (rules, moving, plain):
            search.offer([candidate], _CLEAR_GAIN)


def _measured(trial: _Trial) -> tuple[float, tuple[float, float]]:
    """A first guess: the usual change in area, and the usual motion east and north."""
    past, areas, velocities = trial.past, [], list[np.ndarray]()
    for start in trial.starts:
        before, after = past.margin(start), past.margin(start + 1)
        both = ~np.isnan(before + after)
        areas.append([np.count_nonzero(both & (side >= 0)) for side in (before, after)])
        if flow := past.flow(min(start + 2, trial.last)):
            velocities.append(np.average(flow.velocity.reshape(-1, 2), 0, flow.weight.ravel()))
    rates = [after / before - 1 for before, after in areas if before]
    north, east = np.median(velocities or [np.zeros(2)], axis=0).tolist()
    return float(np.clip(np.median(rates) if rates else 0, -1, 10)), (
        round(east, 2),
        round(north, 2),
    )


def _test(setup: Setup, trial: _Trial, overlap: bool, scheduler: str | None) -> dict[str, Any]:
    """Runs start afresh from the last frame of the fit. The defaults are scored too."""
    truth, level, automaton, surroundings = setup
    past, scores = Past(truth, level), []
    usual = Automaton(automaton.seed, automaton.restart)
    for chosen, around in ((automaton, surroundings), (usual, None)):
        simulation = Simulation(
            truth, level, chosen, around, past=past, first=trial.last, scheduler=scheduler
        )
        field = simulation.field().assign_attrs(event_level=level)
        plain = truth.drop_attrs(deep=False).assign_attrs(
            {key: value for key, value in truth.attrs.items() if key != "event_level"}
        )
        scores.append(score(plain, field, overlap=overlap))
    ours, times = scores[0], truth.time.values
    names = (*_REPORTED, *(f"persistence_{name}" for name in _REPORTED[1:]))
    span = {"start": iso(times[trial.last + 1]), "end": iso(times[-1])}
    return span | {name: ours[name] for name in names} | {"default_brier": scores[1]["brier"]}


def _plain(automaton: Automaton, setup: Setup) -> dict[str, Any]:
    """The parameters that differ from the defaults."""
    chosen = asdict(replace(automaton, members=setup.automaton.members))
    return {name: value for name, value in chosen.items() if value != getattr(Automaton, name)}


def _save(path: Path, result: dict[str, Any]) -> None:
    head = {"version": VERSION, "level": result["level"], "automaton": result["parameters"]}
    write_text(path, toml_text(head | {name: result[name] for name in ("training", "test")}))
