"""The viewer's tools. Each has a module, which is loaded when the tool is first taken up."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from stereoview.app.comparison import Comparison
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool
from stereoview.errors import DataError, SettingError
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

_HOMES = {
    "none": ("base", "Tool"),
    "tune": ("tuning", "Tuning"),
    "paint": ("tuning", "Painting"),
    "track": ("tracking", "Tracking"),
    "periods": ("rhythms", "Rhythms"),
    "predict": ("prediction", "Predicting"),
    "outliers": ("outliers", "Outliers"),
    "clusters": ("clusters", "Clusters"),
}
_STARTERS = {"observed": "none", "painted": "paint", "track": "track", "prediction": "predict"}


class Toolbox:
    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}

    def _tool(self, name: str) -> Tool:
        if name not in self._tools:
            module, kind = _HOMES[name]
            self._tools[name] = getattr(import_module(f"{__name__}.{module}"), kind)()
        return self._tools[name]

    def use(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings, Start | None, Result]:
        """What to show and how, the automaton's start, and what the tool in hand adds.

        A tool that cannot work with these settings says why, and the data stays in view.
        """
        tool, starter = (
            self._tool(settings.tools.tool),
            self._tool(_STARTERS[settings.tools.origin]),
        )
        troubles: list[str] = []

        def tried(step: Callable[..., Any], *more: Any) -> Any:
            try:
                return step(comparison, settings, *more, progress)
            except (DataError, SettingError) as error:
                troubles.append(str(error))

        start, shown = tried(starter.start), tried(tool.shown)
        result = tried(tool.result, start) or Result()
        if not shown:
            shown, result = (comparison, settings.but(eyes="truth")), replace(result, subtitle="")
        trouble = next(iter(troubles), result.trouble)
        return shown[0], shown[1], start, replace(result, title=tool.title, trouble=trouble)
