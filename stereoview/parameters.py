"""The options of the automaton and of scoring, which Python, the flags and the viewer share."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from stereoview.errors import SettingError
from stereoview.options import numbers, option, updated
from stereoview.stored import read_toml
from stereoview.studies import Threshold

Share = Annotated[float, Meta(ge=0, le=1)]
MOST_STEPS = 10_000


def _wind(value: object) -> tuple[float, ...] | None:
    wind = numbers("8,270")(value)
    if wind and not (0 <= wind[0] <= 150 and -360 <= wind[1] <= 360):
        raise ValueError("expected a speed from 0 to 150 and a bearing in degrees, as in 8,270")
    return wind


# The files that the automaton runs in and starts from.
Around = Literal["obstacles", "resistance_map", "wind_file", "currents", "temperature", "origin"]


@dataclass(frozen=True)
class Automaton:
    seed: Annotated[int, Meta(ge=0)] = option(0, "The same seed gives the same simulation.")
    restart: Annotated[int, Meta(ge=0)] = option(
        3, "Frames between restarts from the observations; 0 starts once and runs free."
    )
    ahead: Annotated[int, Meta(ge=0, le=MOST_STEPS)] = option(
        0, "Frames to forecast beyond the last observation."
    )
    members: Annotated[int, Meta(ge=1, le=1000)] = option(
        16, "Seeded runs, whose share of live cells gives the probability."
    )
    growth: Annotated[float, Meta(ge=0, le=10)] | None = option(
        None, "Cells gained per frame, as a share of the area. By default, left to calibration."
    )
    shrinkage: Share | None = option(
        None, "Cells lost per frame, as a share of the area. By default, left to calibration."
    )
    dilation: Annotated[float, Meta(ge=-100, le=100)] = option(
        0.0, "Cells by which the whole outline advances per frame. Below zero, it erodes."
    )
    resistance: Share = option(0.0, "The share of cells that are closed to growth and dilation.")
    drift: tuple[float, float] | None = option(
        None,
        "EAST,NORTH in cells per frame. By default, the motion seen in the frames before.",
        numbers("1.5,-0.5"),
    )
    wind: tuple[float, float] | None = option(
        None,
        "SPEED,FROM: a steady wind in m/s, and the compass bearing that it blows from. "
        "It replaces the measured motion, and adds to a given drift.",
        _wind,
    )
    windage: Annotated[float, Meta(ge=0, le=2)] = option(
        0.03, "The share of the wind's speed that the body takes: about 1 for rain."
    )
    elasticity: Share = option(
        0.5, "The share of blocked cells that spread sideways: 0 is a rigid body, 1 a flexible one."
    )
    optimum: Annotated[float, Meta(ge=-100, le=100)] = option(
        25.0, "The temperature in °C at which growth is fastest, where a temperature is given."
    )
    tolerance: Annotated[float, Meta(ge=0.1, le=100)] = option(
        5.0, "Degrees from the optimum at which growth is halved."
    )
    rules: Literal["conserving", "paper"] = option(
        "conserving", "paper: the appendix's rules as printed, which stall and create cells."
    )
    calibration: Literal["auto", "on", "off"] = option(
        "auto",
        "Correct the members' shares by what past forecasts got wrong. "
        "auto: unless a rate, a forcing or a start is given, which then acts exactly.",
    )
    smoothing: Annotated[float, Meta(ge=0, le=100)] = option(
        0.0, "Without calibration, blur the shares by this many cells per frame of lead."
    )


@dataclass(frozen=True)
class Scoring:
    probability: Annotated[float, Meta(ge=0.001, le=1)] = option(
        0.5, "The threshold on a probability field."
    )
    neighbourhood: Annotated[int, Meta(ge=1, le=9999)] = option(
        9, "The width in cells, an odd number, of the window of the headline fractions skill."
    )
    overlap: bool = option(
        False, "Also count the leads at which gridded samples still hold the start's own samples."
    )


class _Stored(Struct, forbid_unknown_fields=True):
    automaton: dict[str, Any]
    level: float | None = None
    # What `fit` reports, for people to read.
    warnings: Any = None
    training: Any = None
    test: Any = None


def with_stored(parameters: Any, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The `level` and parameters that `fit` found, under those that were typed and are not None.

    `parameters` is its file, its result, a mapping of parameters, or None.
    """
    if parameters is None or isinstance(parameters, Mapping):
        stored = dict(parameters or {})
        if "parameters" in stored:
            stored = {"level": stored["level"], **stored["parameters"]}
    elif isinstance(parameters, str | PathLike):
        read = read_toml(Path(parameters), _Stored)
        try:
            updated(Automaton(), read.automaton)
            updated(Threshold(), {"level": read.level})
        except SettingError as error:
            raise SettingError(f"{parameters}: {error}") from None
        stored = {"level": read.level, **read.automaton}
    else:
        raise SettingError(
            f"parameters cannot be {parameters!r}: expected the file that fit wrote."
        )
    return {k: v for part in (stored, typed) for k, v in part.items() if v is not None}
