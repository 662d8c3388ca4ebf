"""The options of tracking and of the search for periods, which Python and the commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from stereoview.options import option


@dataclass(frozen=True)
class Threshold:
    level: float | None = option(
        None, "The event is a value at or above this. By default, from the data."
    )
    probability: Annotated[float, Meta(ge=0.001, le=1)] = option(
        0.5, "Where a probability field is cut."
    )


@dataclass(frozen=True)
class Tracking:
    jump: Annotated[float, Meta(ge=1.1)] = option(
        1.6, "A track breaks when its area grows or shrinks by this factor in one frame."
    )
    patience: Annotated[int, Meta(ge=0)] = option(
        20, "Frames for which an object may stay hidden before it counts as lost."
    )


@dataclass(frozen=True)
class Periodicity:
    transform: Literal["auto", "log", "none"] = option(
        "auto", "Work on the values' logarithms. Auto does for skewed ones, such as counts."
    )
    significance: Annotated[float, Meta(ge=1e-12, le=0.5)] = option(
        0.05, "A period is significant when its p-value is below this."
    )
