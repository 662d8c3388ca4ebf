"""Find the automaton's parameters on one period, and test them on a later one."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.analysis.scores import score
from stereoview.dates import iso
from stereoview.files import check_output
from stereoview.options import updated
from stereoview.parameters import Automaton, Scoring, with_stored
from stereoview.sim.automaton import Setup, set_up
from stereoview.sim.past import Past
from stereoview.sim.search import Dial, Search, drift_dial, plain_dial, rate_dial
from stereoview.sim.simulation import Simulation
from stereoview.sim.surroundings import Surroundings
from stereoview.sim.trial import Trial, trial_of
from stereoview.stored import VERSION, toml_text, write_text
from stereoview.workers import Progress, spread

log = logging.getLogger(__name__)

_TRIAL_MEMBERS = 8
_CLEAR_GAIN = 0.03  # what it takes to add calibration to the rules
_GAIN_ON_DEFAULTS = 0.05  # less than this, after so many trials, is chance
_WINDAGES = (0.0, 0.01, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0)
# With no smoothing the members drop their fractions of a cell, and a drift would come out too fast.
_LEAST_SMOOTHING = 0.02
_TIE = 0.01  # scores that differ by a smaller share are alike
_REPORTED = ("frames", "brier", "csi", "heidke")


def fit(
    truth: Any,
    *,
    level: float | None = None,
    test_from: Any = None,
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
    test_from : date or int, optional
        The first frame to test on. By default, the latest third of the frames.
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
        with its period and scores beside persistence; `trials`; `interrupted`; and `warnings`,
        which say where the parameters did worse than the defaults or persistence, or met no event.
    """
    if output is not None:
        check_output(Path(output), (".toml",))
    setup = set_up(truth, level, parameters, options)
    setup = setup._replace(automaton=replace(setup.automaton, ahead=0))
    trial = trial_of(setup, test_from, updated(Scoring(), {"overlap": overlap}).overlap)
    members = min(setup.automaton.members, _TRIAL_MEMBERS)
    search = Search(
        lambda many: spread(trial, many, scheduler), replace(setup.automaton, members=members)
    )
    result: dict[str, Any] = {"level": setup.truth.attrs.get("event_level", setup.level)}
    result |= {"parameters": None, "rules": None, "training": None, "test": None}
    usual_error = None
    try:
        fixed = set(with_stored(parameters, options))
        rules = _search_rules(search, trial, fixed, progress)
        result["rules"] = _plain(rules, setup) | {"brier": search.error}
        _search_calibration(search, setup.automaton, fixed)
        unfitted = replace(setup.automaton, members=members)
        search.prefer(unfitted, _GAIN_ON_DEFAULTS)
        usual_error = _error_of_defaults(search, trial, unfitted)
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
    if usual_error is not None:
        result["training"]["default_brier"] = usual_error
    result["warnings"] = _warnings(result)
    for warning in result["warnings"]:
        log.warning("%s", warning)
    result |= {"trials": len(search.errors), "interrupted": result["test"] is None}
    if output is not None:
        _save(Path(output), result)
    return result


def _search_rules(search: Search, trial: Trial, fixed: set[str], progress: Progress) -> Automaton:
    """Without calibration, which would hide what the rules do."""
    base = search.best if "calibration" in fixed else replace(search.best, calibration="off")
    if smooths := "smoothing" not in fixed and base.calibration != "on":
        base = replace(base, smoothing=2 * _LEAST_SMOOTHING)
    dials, guesses = _plan(base, trial, fixed)
    search.offer(guesses)
    dials += [plain_dial("smoothing", 0.5, _LEAST_SMOOTHING, 100)] * smooths
    for share in search.refine(dials):
        if progress:
            progress(0.7 * share)
    if "dilation" not in fixed:
        # Growth and dilation explain the same area, so one is tried in place of the other.
        search.offer(_dilations(search.best, base, trial.advance(), fixed))
        if search.best.dilation:
            for share in search.refine([*dials, plain_dial("dilation", 0.1, -100, 100)]):
                if progress:
                    progress(0.7 + 0.2 * share)
    if smooths and search.best.smoothing <= 2 * _LEAST_SMOOTHING:
        search.offer([replace(search.best, smoothing=0.0)])
    return search.best


def _dilations(best: Automaton, base: Automaton, guess: float, fixed: set[str]) -> list[Automaton]:
    rates: Any = {name: 0.0 for name in ("growth", "shrinkage") if name not in fixed}
    # Dilation acts in whole rounds, so 1 and 0.99 are a frame apart.
    sizes = (float(round(guess)), round(2 * guess) / 2, round(guess, 2))
    return [
        replace(best, **rates, dilation=size, smoothing=smoothing)
        for size in filter(None, sizes)
        for smoothing in (base.smoothing, best.smoothing)
    ]


def _plan(base: Automaton, trial: Trial, fixed: set[str]) -> tuple[list[Dial], list[Automaton]]:
    """The dials that are free and have an effect, and some settings of them to begin from."""
    surroundings, (rate, drift) = trial.setup.surroundings, trial.measured()
    dials, guesses = [], [base]
    if not fixed & {"growth", "shrinkage"}:
        dials.append(rate_dial())
        guesses = [dials[0].write(base, round(rate, 4))]
    elif "growth" not in fixed:
        dials.append(plain_dial("growth", 0.04, 0, 10))
    elif "shrinkage" not in fixed:
        dials.append(plain_dial("shrinkage", 0.04, 0, 1))
    has_wind = base.wind or surroundings.wind_field
    if has_wind and "windage" not in fixed:
        dials.append(plain_dial("windage", 0.02, 0, 2))
        guesses = [replace(guesses[0], windage=share) for share in _WINDAGES]
    elif not (has_wind or surroundings.currents or "drift" in fixed):
        dials += [drift_dial(axis, max(0.1 * float(np.hypot(*drift)), 0.4)) for axis in (0, 1)]
        guesses = [replace(guesses[0], drift=one) for one in ((0.0, 0.0), drift)]
    others: dict[str, tuple[float, float, float]] = {}
    if surroundings.obstacles is not None or trial.past.land(trial.last).likely.any():
        others["elasticity"] = 0.25, 0, 1
    if surroundings.temperature is not None:
        others |= {"optimum": (4, -100, 100), "tolerance": (2, 0.1, 100)}
    dials += [plain_dial(name, *ends) for name, ends in others.items() if name not in fixed]
    return dials, guesses


def _search_calibration(search: Search, given: Automaton, fixed: set[str]) -> None:
    """Add calibration, and hand the motion and the rates back to it, where each clearly helps."""
    if "calibration" not in fixed and "smoothing" not in fixed:
        rules = replace(search.best, calibration="on", smoothing=0.0)
        moving = replace(rules, drift=given.drift)
        plain = replace(
            moving, growth=given.growth, shrinkage=given.shrinkage, dilation=given.dilation
        )
        for candidate in (rules, moving, plain):
            search.offer([candidate], _CLEAR_GAIN)


def _error_of_defaults(search: Search, trial: Trial, unfitted: Automaton) -> float:
    """With no parameter held, and no surroundings."""
    usual = Automaton(unfitted.seed, unfitted.restart, members=unfitted.members)
    if usual == unfitted and not trial.setup.surroundings.names:
        return search.errors[usual]
    return replace(trial, setup=trial.setup._replace(surroundings=Surroundings()))(usual)


def _warnings(result: dict[str, Any]) -> list[str]:
    found = []
    for period in ("training", "test"):
        scores = result[period] or {}
        better = [
            f"{name} ({scores[key]:.3g})"
            for name, key in (
                ("the defaults", "default_brier"),
                ("persistence", "persistence_brier"),
            )
            if scores.get(key, np.inf) * (1 + _TIE) < scores.get("brier", 0)
        ]
        if better:
            found.append(
                f"In the {period} period these parameters, at a Brier score of "
                f"{scores['brier']:.3g}, are worse than {' and '.join(better)}."
            )
    if np.isnan((result["test"] or {}).get("persistence_csi", 0)):
        found.append(
            "The event never occurs in the test period, so its scores prove little. Choose "
            "another with --test-from, or lower --level."
        )
    return found


def _test(setup: Setup, trial: Trial, overlap: bool, scheduler: str | None) -> dict[str, Any]:
    """Runs start afresh from the last frame of the fit. The defaults are scored too."""
    truth, level, automaton, surroundings = setup
    past, scores = Past(truth, level), []
    plain = truth.copy(deep=False)
    plain.attrs = {key: value for key, value in truth.attrs.items() if key != "event_level"}
    usual = Automaton(automaton.seed, automaton.restart)
    for chosen, around in ((automaton, surroundings), (usual, None)):
        simulation = Simulation(
            truth, level, chosen, around, past=past, first=trial.last, scheduler=scheduler
        )
        field = simulation.field().assign_attrs(event_level=level)
        fair = field.lead.where(field.lead >= trial.leads[0], 0)  # the leads that were fitted
        scores.append(score(plain, field.assign_coords(lead=fair), overlap=overlap))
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
    head |= {"warnings": result["warnings"] or None}
    write_text(path, toml_text(head | {name: result[name] for name in ("training", "test")}))
