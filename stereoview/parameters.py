"""The automaton's parameters, which the simulation and the viewer's settings share."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from stereoview.options import numbers, option

Share = Annotated[float, Meta(ge=0, le=1)]


@dataclass(frozen=True)
class Automaton:
    seed: Annotated[int, Meta(ge=0)] = option(0, "The same seed gives the same simulation.")
    restart: Annotated[int, Meta(ge=0)] = option(
        3, "Frames between restarts from the observations; 0 starts once and runs free."
    )
    members: Annotated[int, Meta(ge=1, le=1000)] = option(
        16, "Seeded runs. A cell's probability is the share of them in which it is alive."
    )
    growth: Annotated[float, Meta(ge=0, le=10)] | None = option(
        None, "Cells gained per frame, as a share of the area. By default, from the frames before."
    )
    shrinkage: Share | None = option(
        None, "Cells lost per frame, as a share of the area. By default, from the frames before."
    )
    drift: tuple[float, float] | None = option(
        None,
        "EAST,NORTH in cells per frame. By default, from the frames before.",
        numbers("1.5,-0.5"),
    )
    wind: tuple[float, float] | None = option(
        None,
        "SPEED,FROM: a steady wind in m/s, and the compass bearing that it blows from. "
        "It replaces the measured drift, and adds to a given one.",
        numbers("8,270"),
    )
    windage: Annotated[float, Meta(ge=0, le=2)] = option(
        0.03, "The share of the wind's speed that the body takes: about 1 for rain."
    )
    elasticity: Share = option(
        0.5, "The share of blocked cells that spread sideways in a collision; 0 is a rigid body."
    )
