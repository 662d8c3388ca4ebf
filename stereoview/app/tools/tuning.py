"""Tune the automaton against a plot of its score, and paint the shape that it starts from."""

from pathlib import Path

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.plot import Plot
from stereoview.app.running import Start
from stereoview.app.score_sheet import beside_persistence
from stereoview.app.tools.base import Result, Tool, origin_frame
from stereoview.data.field import on_grid_of
from stereoview.data.writing import write_netcdf
from stereoview.dates import frame_text
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.parameters import Automaton
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.stored import VERSION, toml_text, write_text
from stereoview.workers import Progress

_WAYS = ("cells east", "cells west"), ("north", "south")
_ORIGINS = {"painted": "painting", "track": "tracked objects", "prediction": "prediction"}


class Tuning(Tool):
    title = "Tune the automaton"

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        if not comparison.runs_automaton:
            raise SettingError(
                "This tool needs the automaton: leave out the other model, and give two frames "
                "or more, or a number of frames ahead."
            )
        run = comparison.simulation(settings, start)
        now, truth = settings["time"], comparison.truth.field
        seen = min(now, len(truth) - 1)
        skill, began = run.skill(seen), int(seen - run.lead[seen])
        is_in_view = now - run.lead[now] == began
        curves = beside_persistence(skill.lead, skill.brier, skill.persistence)
        scored = np.isfinite(skill.brier)
        words = ["Nothing observed to score this run against."]
        if scored.any():
            ours, held = (s[scored].mean().round(3) for s in (skill.brier, skill.persistence))
            verdict = "better" if ours < held else "worse" if ours > held else "level"
            whose = "This run" + ", while observed," * (now > seen)
            if not is_in_view:
                when = frame_text(comparison.times, began)
                whose = f"This forecast has no score. The run from {when} had"
            words = [f"{whose} {ours:.3f}, persistence {held:.3f}: {verdict}."]
        words += _start_words(comparison, settings, start)
        words.append(_motion_text(comparison, settings.automaton))
        has_land = run.land(now).any()

        def save(stem: str) -> list[Path]:
            path = unused_name(f"{stem}-parameters", ".toml")
            own = {k: v for k, v in vars(settings.automaton).items() if v != getattr(Automaton, k)}
            write_text(
                path, toml_text({"version": VERSION, "level": settings["level"], "automaton": own})
            )
            if not start:
                return [path]
            shape = on_grid_of(truth, np.array([start.shape], np.float32), run.times[[start.frame]])
            write_netcdf(shape.rename("start"), start_path := unused_name(f"{stem}-start", ".nc"))
            return [path, start_path]

        lead = run.lead[now] if is_in_view else None
        plot = Plot("Brier score (lower is better)", "frames ahead", curves, lead)
        hints = _hints(comparison, settings.automaton, bool(has_land))
        return Result(plot=plot, words=words, hints=hints, save=save)


def _start_words(comparison: Comparison, settings: Settings, start: Start | None) -> list[str]:
    if not (given := start or comparison.start):
        return []
    when = frame_text(comparison.times, given.frame)
    if not start:
        return [f"Starts from the given map, on {when}."]
    return [f"Starts from the {_ORIGINS[settings['origin']]} of {when}, until you clear."]


def _motion_text(comparison: Comparison, automaton: Automaton) -> str:
    given, forces = comparison.surroundings.names, []
    if automaton.drift:
        east, north = (
            f"{abs(cells):.3g} {names[cells < 0]}"
            for cells, names in zip(automaton.drift, _WAYS, strict=True)
        )
        forces.append(f"a drift of {east} and {north}")
    if automaton.wind or "wind_field" in given:
        forces.append(f"{automaton.windage:.0%} of the wind" + " on file" * (not automaton.wind))
    forces += ["the currents"] * ("currents" in given)
    return f"Moved by {', plus '.join(forces) or 'the motion of past frames'}."


def _hints(comparison: Comparison, automaton: Automaton, has_land: bool) -> dict[str, str]:
    """What each value lacks to have an effect."""
    given, hints = comparison.surroundings.names, {}
    if automaton.wind or "wind_field" in given:
        usual = "A bloom takes about 3% of the wind, and rain all of it: see Windage."
        hints = dict.fromkeys(("Wind", "Wind from"), usual) if automaton.windage < 0.5 else {}
    else:
        hints["Windage"] = "No effect without a wind: set Wind."
    if not automaton.growth and automaton.dilation <= 0:
        hints["Resistance"] = "It only holds growth back: set Growth above 0."
    if has_land or "obstacles" in given or automaton.rules == "paper":
        hints["Elasticity"] = "It acts only when wind, drift or a current drives the body ashore."
    else:
        hints["Elasticity"] = "No effect here: there is no land or obstacle to run into."
    return hints


class Painting(Tuning):
    title = "Paint a start"

    def start(self, comparison: Comparison, settings: Settings, progress: Progress) -> Start | None:
        dabs, frame = settings.tools.painted, origin_frame(comparison, settings, 0)
        if not dabs:
            return None
        shape = self._memo.get("shape", dabs, lambda: painted_shape(dabs, comparison.space))
        return self._memo.get("start", (dabs, frame), lambda: Start(frame, shape))

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        if comparison.runs_automaton and not (start and settings["origin"] == "painted"):
            return Result(words=["Paint a shape on the map, then play to see where it goes."])
        return super().result(comparison, settings, start, progress)


def painted_shape(dabs: tuple[str, ...], space: Space) -> np.ndarray:
    """Discs are round on the map, and the smallest still covers the cell under it."""
    shape = np.zeros((len(space.y), len(space.x)), np.float32)
    for dab in dabs:
        *middle, radius = map(float, dab.split(","))
        x, y = (
            (along - at) / (abs(radius) * side or 1e-9)
            for along, at, side in zip(
                (space.x, space.y), space.near(middle), space.longer_side, strict=True
            )
        )
        rows, columns = (np.flatnonzero(np.abs(along) <= 1) for along in (y, x))
        inside = np.hypot(y[rows, None], x[columns]) <= 1
        window = np.ix_(rows, columns)
        shape[window] = np.where(inside, radius > 0, shape[window])
        if space.covers(middle):
            shape[np.abs(y).argmin(), np.abs(x).argmin()] = radius > 0
    return shape
