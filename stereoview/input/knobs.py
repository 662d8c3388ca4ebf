"""The values that each tool lets the keys, the wheel, the gamepad and the panel adjust."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from stereoview.comparing import Method
from stereoview.dates import frame_text, is_dated
from stereoview.input.changes import Bounds, Change, cycle
from stereoview.input.pointing import asks, cursor_of
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.scene.tooling import Origin, Tool

_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905
_RATES = (0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1)
_TWENTIETHS = np.linspace(0, 1, 21).round(2).tolist()
_METHODS = [name for name in get_args(Method) if name != "shape"]  # which auto is, for a field
_TENTHS = np.linspace(0, 1, 11).round(1).tolist()
_WINDAGES = (0, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2)
_BRUSHES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2)
_PERIODS = (
    *(hours / 24 for hours in (0.25, 0.5, 1, 2, 3, 6)),
    *(0.5175, 1, 2, 3.5, 7, 14.77, 29.53, 45, 60.88, 91.31, 121.75, 182.62, 365.25),
    *(547.9, 730.5, 1096, 1461, 1826, 2557, 3652, 7305),
)


@dataclass(frozen=True)
class Knob:
    label: str
    text: Callable[[Any, Any], str]  # of the settings and the `Space`, or an exhibit's `Stage`
    step: Change
    is_told: bool = True  # in a saved picture, as one that shapes what is shown


def handling(knob: Knob) -> Knob:
    """A knob that means nothing to whoever has only the picture."""
    return replace(knob, is_told=False)


def _next(value: float | None, rungs: Sequence[Any], amount: float) -> Any:
    """The rung above or below. None, as a rung, lies below all numbers."""

    def height(rung: float | None) -> float:
        return -np.inf if rung is None else rung

    beyond = [
        rung for rung in rungs if np.sign(amount) * height(rung) > np.sign(amount) * height(value)
    ]
    return (beyond[0] if amount > 0 else beyond[-1]) if beyond else value


def ladder(name: str, label: str, rungs: Sequence[Any], form: str = "{:g}") -> Knob:
    return Knob(
        label,
        lambda settings, _: "auto" if settings[name] is None else form.format(settings[name]),
        lambda settings, amount, _: settings.but(**{name: _next(settings[name], rungs, amount)}),
    )


def choice(name: str, label: str, words: dict[Any, str]) -> Knob:
    def step(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        values = list(words)
        at = values.index(settings[name]) if settings[name] in values else 0
        return settings.but(**{name: values[(at + int(np.sign(amount))) % len(values)]})

    return Knob(label, lambda settings, _: words.get(settings[name], str(settings[name])), step)


def _wind_speed(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    speed, bearing = settings.automaton.wind or (None, 270)
    speed = _next(speed, (None, *range(13), 15, 20, 25, 30), amount)
    return settings.but(wind=None if speed is None else (speed, bearing))


def _wind_from(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    speed, bearing = settings.automaton.wind or (5, 270)
    return settings.but(wind=(speed, (round(bearing / 22.5) + np.sign(amount)) % 16 * 22.5))


def _no_wind(settings: Settings) -> str:
    """A drift replaces the measured motion, so nothing is left to be found."""
    return "none" if settings["drift"] else "auto"


def _period(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """The likeliest period is a rung too, and there it follows the box again."""
    shortest, likeliest, longest = bounds.periods(settings)
    rungs = [days for days in _PERIODS if shortest <= days <= longest]
    if likeliest:
        rungs = sorted([likeliest, *(days for days in rungs if abs(days / likeliest - 1) > 0.02)])
    days = _next(settings["period"] or likeliest, rungs, amount)
    if days and rungs and not shortest <= days <= longest:
        days = rungs[0] if days < shortest else rungs[-1]
    return settings.but(period=None if days == likeliest else days)


def _period_text(settings: Settings, space: Space) -> str:
    unit = "days" if is_dated(space.times) else "frames"
    return f"{settings['period']:.4g} {unit}" if settings["period"] else "likeliest"


def _ahead(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    ahead = _next(settings["ahead"], (*range(7), 8, 10, 12, 18, 24, 36), amount)
    last = len(bounds.space.times) - 1 + ahead - settings["ahead"]
    return settings.but(ahead=ahead, time=min(settings["time"], max(last, 0)), cut=None)


def _starter(origin: Origin) -> Knob:
    def step(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        if settings["origin"] == origin:
            return settings.but(origin="observed", origin_time=None)
        now = bounds.space.time_text(settings["time"])
        return settings.but(origin=origin, origin_time=now, tool="tune", knob=0, eyes="compare")

    label = "Start the automaton here"
    return handling(Knob(label, lambda s, _: "yes" if s["origin"] == origin else "no", step))


def _window_end(end: int) -> Knob:
    def step(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        space = bounds.space
        ends = list(space.frames_in(settings.tools.during))
        moved = ends[end] + int(np.sign(amount)) * max(len(space.times) // 50, 1)
        ends[end] = int(np.clip(moved, *((0, ends[1]), (ends[0], len(space.times) - 1))[end]))
        return settings.but(during=map(space.time_text, ends))

    def text(settings: Settings, space: Space) -> str:
        return frame_text(space.times, space.frames_in(settings.tools.during)[end])

    return Knob(("From", "Until")[end], text, step)


def _threshold_now(settings: Settings, space: Space) -> float:
    return space.stepped(settings["thresholds"], settings["probability"])[settings["time"]]


def _threshold_from_here(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    now = bounds.space.time_text(settings["time"])
    value = np.clip(_threshold_now(settings, bounds.space) + np.sign(amount) / 20, 0.05, 1)
    others = [text for text in settings["thresholds"] or () if not text.startswith(f"{now}=")]
    return settings.but(thresholds=[*others, f"{now}={value:.2f}"])


def _balance_text(settings: Settings, space: Space) -> str:
    return f"time {1 - settings['space_share']:.0%}, space {settings['space_share']:.0%}"


def _look_at(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """The next outlier in the list, and its frame."""
    frames = [settings["time"], *bounds.outlier_frames(settings)]
    rank = (min(settings["look_at"], len(frames) - 1) + int(np.sign(amount))) % len(frames)
    return settings.but(look_at=rank, time=frames[rank])


def _is_unscaled(settings: Settings) -> bool:
    return "scale=none" in (settings["clustering"] or ())


def _other_scale(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    others = [text for text in settings["clustering"] or () if not text.startswith("scale=")]
    return settings.but(clustering=others + ["scale=none"] * (not _is_unscaled(settings)))


def _shows_likeness(settings: Settings) -> bool:
    return bool(settings["like"]) and settings["alike"] == "cell"


def _other_map(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    if _shows_likeness(settings):
        return settings.but(alike="clusters")
    return settings.but(alike="cell", like=settings["like"] or cursor_of(settings, bounds.space))


_RULES = (
    ladder("growth", "Growth", (None, *_RATES), "{:.0%}"),
    ladder("shrinkage", "Shrinkage", (None, *_RATES), "{:.0%}"),
    Knob("Wind", lambda s, _: f"{s['wind'][0]:g} m/s" if s["wind"] else _no_wind(s), _wind_speed),
    Knob(
        "Wind from",
        lambda s, _: _COMPASS[round(s["wind"][1] / 22.5) % 16] if s["wind"] else _no_wind(s),
        _wind_from,
    ),
    ladder("windage", "Windage", _WINDAGES, "{:.0%}"),
    ladder("elasticity", "Elasticity", _TENTHS),
    ladder("resistance", "Resistance", _TENTHS),
)
KNOBS: dict[Tool, tuple[Knob, ...]] = {
    "none": (),
    "tune": (
        *_RULES,
        ladder("restart", "Restart after", (*range(7), 8, 10, 12, 18, 24), "{:g} frames"),
        choice("calibration", "Calibration", {name: name for name in ("auto", "on", "off")}),
        Knob("Forecast ahead", lambda s, _: f"{s['ahead']} frames", _ahead),
    ),
    "paint": (
        handling(ladder("brush", "Brush", _BRUSHES, "{:.1%}")),
        handling(choice("erase", "Stroke", {False: "paint", True: "erase"})),
        *_RULES,
    ),
    "track": (
        handling(
            Knob(
                "At a break",
                lambda s, _: "ask" if asks(s) else "go on",
                lambda s, *_: s.but(ask=not asks(s)),
            )
        ),
        _starter("track"),
    ),
    "periods": (
        choice("rhythm", "Map", {"data": "data", "power": "power ratio", "cells": "periodograms"}),
        Knob("Period", _period_text, _period),
        _window_end(0),
        _window_end(1),
    ),
    "predict": (
        ladder("probability", "Threshold", np.linspace(0.05, 1, 20).round(2).tolist()),
        Knob("From this date on", lambda s, at: f"{_threshold_now(s, at):g}", _threshold_from_here),
        choice("eyes", "Show", {"compare": "against the truth", "sim": "probability"}),
        choice("model", "Model", {"nearby": "nearby samples", "paper": "the paper's"}),
        ladder("lead", "Ahead", (1, 3, 7, 14, 21, 28), "{:g} days"),
        _starter("prediction"),
    ),
    "outliers": (
        Knob("Balance", _balance_text, ladder("space_share", "", _TWENTIETHS).step),
        ladder("strangest", "Number", (1, 2, 3, 5, 10, 15, 20, 30, 50, 75, 100, 200, 500, 1000)),
        Knob("Look at", lambda s, _: f"number {s['look_at']}" if s["look_at"] else "all", _look_at),
        ladder("neighbours", "Neighbours", (None, 1, 2, 3, 5, 10, 20, 50)),
        choice("weights", "Weights", {"joint": "joint", "paper": "the paper's"}),
        choice("among", "In the cube", {"samples": "samples", "surface": "surface too"}),
    ),
    "clusters": (
        ladder("clusters", "Clusters", (None, *range(2, 13))),
        choice("method", "Method", {name: name for name in _METHODS}),
        Knob("Compare", lambda s, _: "values" if _is_unscaled(s) else "shapes", _other_scale),
        Knob("Map", lambda s, _: "likeness" if _shows_likeness(s) else "clusters", _other_map),
        choice("yearly", "Plot", {False: "through time", True: "by month"}),
    ),
}


def next_tool(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """Skip the tools that the data has no use for."""
    tool = cycle("tool")(settings, amount, bounds)
    while tool["tool"] not in bounds.tools:
        tool = cycle("tool")(tool, amount, bounds)
    shows_alone = settings["eyes"] == "sim" and not bounds.has_sim
    return tool.but(knob=0, pen=None, eyes="compare" if shows_alone else settings["eyes"])


def next_knob(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    count = len(KNOBS[settings.tools.tool]) or 1
    return settings.but(knob=(settings.hand.knob + int(np.sign(amount))) % count)


def adjust(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """With no tool in hand, this takes up the first."""
    knobs = KNOBS[settings.tools.tool]
    if not knobs:
        return next_tool(settings, 1, bounds)
    return knobs[settings.hand.knob % len(knobs)].step(settings, amount, bounds)
