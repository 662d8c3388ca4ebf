"""The options of reading, comparing and clustering series, which Python and the commands share."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from stereoview.errors import SettingError
from stereoview.options import numbers, option

Method = Literal[
    "auto",
    "shape",
    "euclidean",
    "mvq",
    "dtw",
    "dft",
    "paa",
    "sax",
    "rms",
    "normalised-rms",
    "log-rms",
]
SPECTRAL = ("rms", "normalised-rms", "log-rms")


def checked_count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    try:
        if not isinstance(value, bool) and operator.index(value) >= 1:
            return int(value)
    except TypeError:
        pass
    raise SettingError(f"{name} cannot be {value!r}: expected a whole number from 1 up.")


def _per_level(kind: type, least: int, example: str) -> Callable[[Any], Any]:
    def parse(value: Any) -> tuple[Any, ...]:
        text = (
            ",".join(map(str, value))
            if isinstance(value, Iterable) and not isinstance(value, str)
            else str(value)
        )
        try:
            found = tuple(map(float, re.findall(r"[^\s,()\[\]]+", text)))
        except ValueError:
            found = ()
        fit = (least <= part < 1e9 and kind(part) == part for part in found)
        if not any(found) or not all(fit):
            raise ValueError(f"expected a number from {least} up for each level, as in {example}")
        return tuple(map(kind, found))

    return parse


def _range(value: Any) -> tuple[float, ...]:
    low, high = numbers("0.3,2")(value)
    if low >= high:
        raise ValueError("expected the lower end first, as in 0.3,2")
    return low, high


@dataclass(frozen=True)
class Series:
    series_in: Literal["auto", "rows", "columns", "long", "cells"] = option(
        "auto",
        "Where a table's series lie. Long has a row for each value; cells grids samples.",
    )
    name_column: str | None = option(None, "The column that names the series.", str)
    keep: tuple[float, float] | None = option(
        None, "LOW,HIGH: values outside this range are artefacts, and count as missing.", _range
    )
    coverage: Annotated[float, Meta(ge=0, le=1)] = option(
        0.25, "A field's cell is left out unless seen this share as often as the best-seen cell."
    )


@dataclass(frozen=True)
class Codebooks:
    lengths: tuple[int, ...] | None = option(
        None,
        "MVQ: each level's segment length. By default, the whole, 1/2, 1/4, 1/6 and 1/12.",
        _per_level(int, 1, "60,30,15"),
    )
    codewords: tuple[int, ...] | None = option(
        None,
        "MVQ: the size of each level's codebook. By default, 6, 16, then 32.",
        _per_level(int, 1, "6,16,32"),
    )
    weights: tuple[float, ...] | None = option(
        None, "MVQ: each level's weight. By default, equal.", _per_level(float, 0, "1,1,0")
    )


@dataclass(frozen=True)
class Likeness:
    method: Method = option(
        "auto",
        "How two series are compared. Auto takes shape, or log-rms for long recordings that "
        "share no course.",
    )
    scale: Literal["auto", "standard", "range", "none"] = option(
        "auto", "Bring each series to mean 0 and deviation 1, or to the range 0 to 1, or leave it."
    )
    transform: Literal["auto", "log", "none"] = option(
        "auto", "Auto takes the logarithms of a field's skewed values, such as chlorophyll."
    )
    warp: Annotated[float, Meta(ge=0, le=1)] | None = option(
        None, "Shape and DTW: how far time may slip, as a share of the length."
    )
    segments: Annotated[int, Meta(ge=1, le=4096)] | None = option(
        None, "PAA and SAX: the number of segments. DFT: of frequencies. By default, 16 and 8."
    )
    alphabet: Annotated[int, Meta(ge=2, le=26)] = option(8, "SAX: the number of letters.")
    spectrum_window: Annotated[int, Meta(ge=4)] | None = option(
        None, "Spectra are averaged over windows of this many values. By default, 1024 or all."
    )
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = option(0, "Seeds codebooks and sampling.")
    codebooks: Codebooks = field(default_factory=Codebooks)


@dataclass(frozen=True)
class Merging:
    threshold: Annotated[float, Meta(ge=0)] | None = option(
        None, "Merge the closest clusters while nearer than this, in place of a number of them."
    )
    linkage: Literal["auto", "ward", "mean", "average", "complete", "single"] = option(
        "auto",
        "The distance between clusters. Mean compares their mean series or spectra. Auto is "
        "ward, or with a threshold mean where the method allows, else average.",
    )


@dataclass(frozen=True)
class Clustering:
    series: Series = field(default_factory=Series)
    likeness: Likeness = field(default_factory=Likeness)
    merging: Merging = field(default_factory=Merging)
