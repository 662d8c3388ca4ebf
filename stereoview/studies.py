"""The options of tracking and of the search for periods, which Python and the commands share."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from stereoview.options import option
from stereoview.reading import parse_days


@dataclass(frozen=True)
class Threshold:
    level: float | None = option(
        None, "The event is a value at or above this. By default, from the data."
    )
    probability: Annotated[float, Meta(ge=0.001, le=1)] = option(
        0.5, "The threshold on a probability field."
    )


@dataclass(frozen=True)
class Tracking:
    jump: Annotated[float, Meta(ge=1.1)] = option(
        1.6, "A track breaks when its area grows or shrinks by this factor in one frame."
    )
    patience: Annotated[int, Meta(ge=0)] | None = option(
        None,
        "Frames for which an object may stay hidden before it counts as lost. By default 20, or 3 "
        "for samples.",
    )


def _period(value: Any) -> float:
    return 365.25 if str(value).lower() in ("year", "1y") else parse_days(value)


@dataclass(frozen=True)
class Rhythm:
    period: float | None = option(
        None, "One period to test or map, in place of a search: 365.25 (days), 12h or 2w.", _period
    )


@dataclass(frozen=True)
class Periodicity:
    transform: Literal["auto", "log", "rank", "none"] = option(
        "auto", "Auto takes the logarithms of skewed values, or their ranks if most are zero."
    )
    significance: Annotated[float, Meta(ge=1e-12, le=0.5)] = option(
        0.05, "A period is significant when its p-value is below this."
    )
