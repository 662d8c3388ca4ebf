"""Read a model's files, taking the variable that is most like the observed one."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import xarray as xr

from stereoview.data import formats
from stereoview.data.field import edges_of, is_placed
from stereoview.data.load import read
from stereoview.data.sources import Paths, find_sources
from stereoview.data.units import conversion
from stereoview.errors import StereoviewError
from stereoview.options import updated
from stereoview.reading import Selection

# What is done to the observations is done to the model, or the two would not compare.
_SHARED = ("average", "anomaly", "baseline", "lag", "dates", "scheduler")
_MARGIN = 5  # degrees, which keeps a coarse model's cells on all sides of the observed ones
_MOST_VARIABLES = 300


def read_model(
    paths: Paths, truth: xr.DataArray, reading: Mapping[str, Any], **options: Any
) -> xr.DataArray:
    """`reading` is how the truth was read, and `options` are the model's own `var` and `units`."""
    options |= {name: reading[name] for name in _SHARED if name in reading}
    kind, files = find_sources(paths)
    if kind == "table":
        return read(files, {**reading, "where": None} | options)[0]
    with suppress(StereoviewError):  # a file that cannot be read is reported below
        first = formats.describe(files[0], Selection())
        names = [first.name, *first.attrs.get("other_variables", "").split()][:_MOST_VARIABLES]
        if names[1:] and not options.get("var"):
            options["var"] = max(names, key=lambda name: _likeness(files[0], name, truth))
    if "at_depth" in reading:
        with suppress(StereoviewError):  # the model may have no vertical axis
            depth = {"at_depth": reading["at_depth"]}
            formats.describe(files[0], updated(Selection(), depth | {"var": options.get("var")}))
            options |= depth
    if "extent" in reading:
        with suppress(StereoviewError):  # it may have a place of its own
            return read(files, options | {"extent": reading["extent"]})[0]
    if is_placed(truth) and "box" in reading:
        west, south, east, north = edges_of(truth)
        box = west - _MARGIN, max(south - _MARGIN, -90), east + _MARGIN, min(north + _MARGIN, 90)
        with suppress(StereoviewError):  # matching then names both sides
            return read(files, options | {"box": box if east - west < 340 else None})[0]
    return read(files, options)[0]


def _likeness(path: Any, name: str | None, truth: xr.DataArray) -> tuple[bool | float, ...]:
    try:
        attrs = formats.describe(path, Selection(var=name)).attrs
    except StereoviewError:
        return ()
    own, wanted = _words(name, attrs), _words(truth.name, truth.attrs)
    units = [str(side.get("units", "")) for side in (attrs, truth.attrs)]
    return (
        name == truth.name,
        attrs.get("standard_name", 0) == truth.attrs.get("standard_name", 1),
        all(units) and conversion(*units, " ".join(wanted)) is not None,
        len(own & wanted) / len(own | wanted),
    )


def _words(name: Any, attrs: Mapping[str, Any]) -> set[str]:
    told = f"{name} {attrs.get('long_name', '')} {attrs.get('standard_name', '')}"
    return {word[:4] for word in re.findall(r"[a-z]+", told.lower())} | {""}
