"""The settings that only the data can check or fill in."""

import logging

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.data.quantity import number_text
from stereoview.dates import frame_at
from stereoview.errors import SettingError
from stereoview.predicting import DEFAULT_LEVEL
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)


def settled(comparison: Comparison, settings: Settings) -> Settings:
    """Check the settings against the data, and fill in the level and the frame's index."""
    subject, whole = settings.subject, comparison.at(settings)
    if subject.eyes == "sim" and not (whole.has_sim or settings["tool"] == "predict"):
        raise SettingError("eyes cannot be 'sim': there is no simulation. Choose truth.")
    if subject.points and not comparison.points:
        raise SettingError("points needs samples. Open a table of them, or add --samples.")
    whole.space.kept(subject.cut)
    whole.space.frames_in(settings.tools.during)
    whole.space.stepped(subject.thresholds, 0)
    comparison.scale(subject.scale)
    settings = settings.but(level=_settled_level(comparison, subject.level, settings["tool"]))
    if subject.time is not None:
        return settings.but(time=frame_at(whole.times, subject.time))
    return settings.but(time=_first_shown(whole, settings))


def _first_shown(comparison: Comparison, settings: Settings) -> int:
    observed, tools = len(comparison.truth.field), settings.tools
    if tools.pick and tools.tool == "track":
        when = tools.pick[0].rpartition(",")[2].strip()
        return frame_at(comparison.times, int(when) if when.isdecimal() else when)
    if comparison.start:
        return min(comparison.start.frame + 1, len(comparison.times) - 1)
    if tools.tool == "predict" and comparison.points and comparison.points.are_truth:
        return comparison.points.unseen(tools.lead).busiest_frame(settings["level"])
    if len(comparison.times) > observed:
        return len(comparison.times) - 1
    among = np.arange(observed) >= comparison.runs_automaton
    if comparison.model:
        _warn_if_never_reached(comparison, settings)
        values, indices = comparison.model.glimpse
        covered = np.isin(range(observed), indices[[not np.isnan(v).all() for v in values]])
        among = covered if covered.any() else among
    return comparison.truth.fullest_frame(comparison.threshold("truth", settings), among)


def _settled_level(comparison: Comparison, level: float | None, tool: str) -> float:
    if comparison.fixed_level is not None:
        if level is not None and np.float32(level) != np.float32(comparison.fixed_level):
            raise SettingError(
                f"level cannot be {level:g}: the probability field is of reaching "
                f"{comparison.fixed_level:g}. Leave level out, or simulate again at {level:g}."
            )
        return comparison.fixed_level
    low, high = comparison.level_range
    if level is None:
        as_predict = tool == "predict" and low < DEFAULT_LEVEL <= high
        return DEFAULT_LEVEL if as_predict else comparison.truth.default_level
    # An archive's range is known only from a few of its frames.
    if not comparison.truth.is_glimpsed and (np.float32(level) < low or np.float32(level) > high):
        raise SettingError(
            f"level {level:g} is outside the data, which runs from {number_text(low)} to "
            f"{comparison.truth.text(high)}. Choose a level in that range, or leave it out."
        )
    return level


def _warn_if_never_reached(comparison: Comparison, settings: Settings) -> None:
    model = comparison.model
    if model in comparison.measured and model and not model.is_glimpsed:
        low, high = model.extremes
        if high < settings["level"]:
            ends = map(number_text, (low, high))
            log.warning("The simulation never reaches the level: it runs from %s to %s.", *ends)
