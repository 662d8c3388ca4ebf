"""The options of a prediction, which `predict`, its command and the viewer share."""

import re
from dataclasses import dataclass
from os import PathLike
from typing import Annotated, Any, Literal

from msgspec import Meta

from stereoview.options import option
from stereoview.reading import parse_days

DEFAULT_LEVEL = 5000.0
NOTICE = "This is a research tool, not a health advisory."


def _items(value: Any) -> tuple[str, ...]:
    """Names may be joined by commas, which a file's path may hold."""
    items: list[str] = []
    for item in map(str, [value] if isinstance(value, str | PathLike) else value):
        items += item.split(",") if re.fullmatch(r"[\w ,]+", item) else [item]
    return tuple(dict.fromkeys(filter(None, map(str.strip, items))))


def _factors(value: Any) -> tuple[str, ...]:
    factors = tuple(item.lower() for item in _items(value))
    if not set(factors) <= {"place", "time"}:
        raise ValueError("expected place, time or both")
    return factors


@dataclass(frozen=True)
class Prediction:
    lead: Annotated[float, Meta(ge=0, le=3650)] = option(
        7.0, "Only samples at least this much older are used: 7 (days), 12h or 2w.", parse_days
    )
    model: Literal["nearby", "paper"] = option(
        "nearby",
        "nearby: learnt from the recent samples around a place. paper: spatial naive Bayes.",
    )
    evidence: tuple[str, ...] | None = option(
        None,
        "More to predict from: a column (salinity), a supposed value (temperature=15), a grid "
        "(sst=FILE, patch=FILE#VARIABLE) or wind=FILE. It may be repeated.",
        _items,
    )
    without: tuple[str, ...] | None = option(
        None, "Leave place or time out of the paper's model.", _factors
    )
    smoothing: Annotated[float, Meta(ge=0, le=1e6)] = option(
        1.0, "The paper's treatment of sparse data: added to every count. 0 turns it off."
    )
    bin_degrees: Annotated[float, Meta(ge=0.0001, le=90)] = option(
        0.1, "The width of the paper's bins of longitude and latitude."
    )
