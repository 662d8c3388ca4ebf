"""The settings of the viewer's tools. What is painted, picked or dragged is a setting too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from stereoview.comparing import Clustering, Method
from stereoview.options import numbers, option, same_as, updated
from stereoview.outlying import MOST_NEIGHBOURS, Outlying
from stereoview.predicting import Prediction
from stereoview.studies import Rhythm

Tool = Literal["none", "tune", "paint", "track", "periods", "predict", "outliers", "clusters"]
Origin = Literal["observed", "painted", "track", "prediction"]

POINTING: tuple[Tool, ...] = ("paint", "track", "periods", "clusters")
MOST_DABS = 20_000
OUTLYING = "strangest", "space_share", "neighbours", "weights"


def _listed(value: Any) -> list[str]:
    value = value if isinstance(value, str) else [*value]
    """One text or row of values, or several, each as text with commas."""
    is_one = isinstance(value, str) or (len(value) and isinstance(value[0], int | float))
    return [
        item if isinstance(item, str) else ",".join(map(str, item))
        for item in ([value] if is_one else value)
    ]


def _picks(value: Any) -> tuple[str, ...] | None:
    for pick in (picks := _listed(value)):
        if pick.count(",") != 2:
            raise ValueError("expected LON,LAT,TIME, as in -82.8,27.5,2018-09-14")
        numbers("-82.8,27.5")(pick.rpartition(",")[0])
    return tuple(picks) or None


def _dabs(value: Any) -> tuple[str, ...] | None:
    if len(dabs := _listed(value)) > MOST_DABS:
        raise ValueError(f"expected at most {MOST_DABS:,} discs")
    for dab in dabs:
        numbers("-82.8,27.5,0.03")(dab)
    return tuple(dabs) or None


def _stretch(value: Any) -> str:
    text = (
        value if isinstance(value, str) else "..".join("" if e is None else str(e) for e in value)
    )
    if text.count("..") != 1:
        raise ValueError("expected FIRST..LAST, as in 2005..2006-06; either may be left out")
    return text


def _clustering(value: Any) -> tuple[str, ...] | None:
    if isinstance(value, Mapping):
        value = [
            f"{name}={','.join(map(str, given)) if isinstance(given, list | tuple) else given}"
            for name, given in value.items()
        ]
    texts = [text.replace(" ", "").partition("=") for text in _listed(value)]
    pairs = {name.replace("-", "_"): given for name, _, given in texts}
    if "method" in pairs:
        raise ValueError("the method is a setting of its own")
    updated(Clustering(), pairs)
    return tuple(f"{name}={given}" for name, given in pairs.items()) or None


@dataclass(frozen=True)
class Tools:
    tool: Tool = option(
        "none",
        "Tune the automaton, paint its start, track objects, find periods or outliers, predict, "
        "or cluster the cells.",
    )
    origin: Origin = option("observed", "What the automaton starts from.")
    origin_time: str | None = option(
        None, "The date or frame of that start. By default, the first pick's, or the first.", str
    )
    painted: tuple[str, ...] | None = option(
        None,
        "LON,LAT,RADIUS: a disc of the painted shape, its radius a share of the map's longer side. "
        "A negative one erases. It may be repeated.",
        _dabs,
    )
    pick: tuple[str, ...] | None = option(
        None, "LON,LAT,TIME: an object to track. It may be repeated.", _picks
    )
    ask: bool | None = option(
        None,
        "Stop a track at a break until it is picked again. By default, only one begun in the "
        "window stops.",
    )
    area: tuple[float, float, float, float] | None = option(
        None, "WEST,SOUTH,EAST,NORTH: where periods are sought.", numbers("-84,25,-81,29")
    )
    during: str | None = option(None, "FIRST..LAST: and when.", _stretch)
    rhythm: Literal["data", "power", "cells"] = option(
        "data", "Under that box: the data, the power ratio at `period`, or a periodogram per cell."
    )
    period: float | None = same_as(Rhythm, "period", "In days. By default, the likeliest.")
    lead: float = same_as(Prediction, "lead")
    model: Literal["nearby", "paper"] = same_as(Prediction, "model")
    evidence: tuple[str, ...] | None = same_as(Prediction, "evidence")
    strangest: Annotated[int, Meta(ge=1)] = same_as(Outlying, "n")
    space_share: Annotated[float, Meta(ge=0, le=1)] = same_as(Outlying, "space_share")
    neighbours: Annotated[int, Meta(ge=1, le=MOST_NEIGHBOURS)] | None = same_as(
        Outlying, "neighbours"
    )
    weights: Literal["joint", "paper"] = same_as(Outlying, "weights")
    look_at: Annotated[int, Meta(ge=0)] = option(0, "The rank of an outlier to single out, or 0.")
    among: Literal["samples", "surface"] = option(
        "samples",
        "What the cube shows around the outliers: the samples, or the event's surface too.",
    )
    clusters: Annotated[int, Meta(ge=1, le=2000)] | None = option(
        None, "How many clusters of cells. By default, the number that parts them most clearly."
    )
    method: Method = option("auto", "How the cells' series are compared.")
    clustering: tuple[str, ...] | None = option(
        None,
        "NAME=VALUE: another option of `cluster`, as in scale=none. It may be repeated.",
        _clustering,
    )
    like: tuple[float, float] | None = option(
        None, "LON,LAT: the cell that the others are compared with.", numbers("-82.8,27.5")
    )
    alike: Literal["cell", "clusters"] = option(
        "cell", "With such a cell, map the likeness to it, or still the clusters."
    )
    yearly: bool = option(False, "Plot the clusters' means by the month of the year.")


@dataclass(frozen=True)
class Hand:
    cursor: tuple[float, float] | None = option(
        None, "LON,LAT: where a tool points.", numbers("-82.8,27.5")
    )
    pen: tuple[float, float] | None = option(
        None, "LON,LAT: where the stroke or box in progress began.", numbers("-82.8,27.5")
    )
    brush: Annotated[float, Meta(ge=0.002, le=0.3)] = option(
        0.03, "Its radius, as a share of the map's longer side."
    )
    erase: bool = option(False, "The brush takes paint away.")
    knob: Annotated[int, Meta(ge=0)] = option(0, "Which of a tool's values the controls adjust.")
