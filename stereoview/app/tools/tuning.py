"""Tune the automaton against a plot of its score, and paint the shape that it starts from."""

from pathlib import Path

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.plot import Plot
from stereoview.app.running import Start
from stereoview.app.score_sheet import beside_persistence
from stereoview.app.tools.base import Result, Tool, origin_frame
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.parameters import Automaton
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.stored import VERSION, toml_text, write_text
from stereoview.workers import Progress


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
        skill = comparison.simulation(settings, start).skill(settings["time"])
        curves = beside_persistence(skill.lead, skill.brier, skill.persistence)
        scored = np.isfinite(skill.brier)
        words = ["Nothing observed to score this run against."]
        if scored.any():
            ours, held = skill.brier[scored].mean(), skill.persistence[scored].mean()
            verdict = "better" if ours < held else "worse" if ours > held else "level"
            words = [f"This run {ours:.3f}, persistence {held:.3f}: {verdict}."]

        def save(stem: str) -> list[Path]:
            path = unused_name(f"{stem}-parameters", ".toml")
            own = {k: v for k, v in vars(settings.automaton).items() if v != getattr(Automaton, k)}
            write_text(
                path, toml_text({"version": VERSION, "level": settings["level"], "automaton": own})
            )
            return [path]

        lead = comparison.simulation(settings, start).lead[settings["time"]]
        plot = Plot("Brier score (lower is better)", "frames ahead", curves, lead)
        return Result(plot=plot, words=words, save=save)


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
