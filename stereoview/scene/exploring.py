"""The settings of the series explorer."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from msgspec import Meta

from stereoview.comparing import Likeness, Merging
from stereoview.options import numbers, option
from stereoview.scene.exhibiting import ExhibitSettings

MOST_BOXES = 100


def _parts(value: Any) -> list[str]:
    return [str(part).strip() for part in (value.split(",") if isinstance(value, str) else value)]


def _ends(value: Any) -> tuple[str, ...]:
    if len(parts := _parts(value)) != 2:
        raise ValueError("expected a start and an end, as in 10,40 or 2005-06,2005-09")
    return tuple(parts)


def _boxes(example: str) -> Callable[[Any], tuple[str, ...] | None]:
    def box(value: Any) -> str:
        parts = _parts(value)
        try:
            fits = len(parts) == 4 and -math.inf <= float(parts[2]) <= float(parts[3])
        except ValueError:
            fits = False
        if not fits:
            raise ValueError(f"expected START,END,LOW,HIGH, as in {example}")
        return ",".join(parts)

    def parse(value: Any) -> tuple[str, ...] | None:
        many = [value] if isinstance(value, str) else [*value]
        if many and (not hasattr(many[0], "__len__") or len(_parts(many[0])) == 1):
            many = [value]  # one box, as its four parts
        if len(many) > MOST_BOXES:
            raise ValueError(f"expected {MOST_BOXES} boxes at most")
        return tuple(map(box, many)) or None

    return parse


def _row_or_name(value: Any) -> int | str:
    return int(value) if isinstance(value, Integral) else str(value)


def _clusters(value: Any) -> tuple[str, ...] | None:
    texts = (value,) if isinstance(value, str) else tuple(map(str, value))
    found = [re.fullmatch(r"(\d+)/(\d+)", text) for text in texts]
    if not all(one and int(one[1]) < int(one[2]) for one in found):
        raise ValueError("expected a cluster, counted from 0, and how many there are, as in 2/6")
    return texts or None


@dataclass(frozen=True)
class Exploring:
    view: Literal["panels", "dendrogram", "layout"] = option(
        "panels", "The four linked panels, the dendrogram, or the 3D layout by similarity."
    )
    domain: Literal["time", "frequency"] = option("time", "Draw the series, or their spectra.")
    lines: Literal["coloured", "patterns", "plain"] = option(
        "coloured",
        "Each series in its cluster's colour, each cluster's mean, or no clusters, as `similar` "
        "begins.",
    )
    clusters: Annotated[int, Meta(ge=1)] | None = option(
        None, "How many clusters. By default, the number that parts the series most clearly."
    )
    inside: tuple[str, ...] | None = option(
        None, "2/6: only cluster 2 of 6, clustered anew. Repeat it to drill further.", _clusters
    )
    timeboxes: tuple[str, ...] | None = option(
        None,
        "START,END,LOW,HIGH: keep the series that stay within those values from start to end. "
        "It may be repeated.",
        _boxes("10,20,30,45 or 2005-06,2005-09,1,10"),
    )
    frequency_boxes: tuple[str, ...] | None = option(
        None, "The same, on the spectra.", _boxes("0.05,0.1,0.3,1")
    )
    focus: int | str | None = option(
        None, "The series whose details show: its name, or in Python its row.", _row_or_name
    )
    like: int | str | None = option(
        None, "List only this series and its nearest neighbours.", _row_or_name
    )
    neighbours: Annotated[int, Meta(ge=1)] = option(5, "How many neighbours `like` lists.")
    bins: Annotated[int, Meta(ge=1)] = option(1, "Draw each run of this many points as one.")
    binning: Literal["mean", "min", "max", "both"] = option(
        "mean", "What is kept of each run. Both keeps its least and its greatest value."
    )
    standardise: bool = option(False, "Draw each series at mean 0 and deviation 1.")
    y_scale: Literal["auto", "linear", "log"] = option("auto", "The axis of values.")
    x_range: tuple[str, str] | None = option(
        None, "START,END: zoom to these times or frequencies.", _ends
    )
    y_range: tuple[float, float] | None = option(
        None, "LOW,HIGH: zoom to these values.", numbers("0.3,2")
    )


@dataclass(frozen=True)
class ExplorerSettings(ExhibitSettings):
    exhibit = "explorer"
    explorer: Exploring = field(default_factory=Exploring)
    likeness: Likeness = field(default_factory=Likeness)
    merging: Merging = field(default_factory=Merging)

    def but(self, **changes: Any) -> Self:
        """A change also clears the settings that it would leave without a meaning."""
        after, stale = super().but(**changes), set[str]()
        for name, others in _OUTDATES.items():
            if after[name] != self[name] and after[name] is not None:
                stale |= {o for o in others if o not in changes and after[o] is not None}
        return after.but(**dict.fromkeys(stale)) if stale else after


_OUTDATES = {
    "clusters": ("threshold",),
    "threshold": ("clusters",),
    "domain": ("x_range", "y_range"),
    "standardise": ("y_range", "timeboxes"),
    "method": ("threshold", "inside"),
}
