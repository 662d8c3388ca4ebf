"""Evidence beyond the counts: columns of the samples, grids such as a satellite's, and wind."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.prediction.history import History, Places, as_numbers
from stereoview.analysis.prediction.patches import patch_mean, patch_spread
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.data.load import load
from stereoview.data.tabular.cells import BLANKS
from stereoview.data.tabular.names import named, no_column, words
from stereoview.errors import SettingError

log = logging.getLogger(__name__)

# By name: None for a column, a supposed value, or a file, a field or a wind.
Sources = dict[str, Any]

# Agencies write 0 where these were not measured, and a true reading is hardly ever exactly 0.
_ZERO_IS_BLANK = re.compile(r"\b(temp|temperature|sal|salinity)\b")


@dataclass(frozen=True)
class Evidence:
    name: str
    training: np.ndarray  # for each sample
    older: Callable[[Places], np.ndarray]  # from before each place's cutoff
    given: np.ndarray | None = None  # for each point, in place of the older

    def at(self, places: Places, rows: np.ndarray | None) -> np.ndarray:
        return self.older(places) if self.given is None else self.given[rows]


def sources_of(texts: Iterable[str] | None) -> Sources:
    """Read the spellings of the `evidence` option.

    Examples
    --------
    >>> sources_of(["salinity", "temperature=15", "sst=gulf.nc"])
    {'salinity': None, 'temperature': 15.0, 'sst': 'gulf.nc'}
    """
    sources: Sources = {}
    for text in texts or ():
        name, _, source = map(str.strip, text.partition("="))
        if not source and (re.search(r"\.[a-z]\w{1,4}(#.*)?$", name) or Path(name).is_file()):
            source = name
        try:
            sources[name] = float(source) if source else None
        except ValueError:
            sources[name] = source
    return sources


def is_column(source: Any) -> bool:
    return source is None or isinstance(source, Real)


def stem_of(name: str) -> str:
    """What to look for among column names, which agencies cut short."""
    return "temp" if name.lower() == "temperature" else name


def file_of(source: Any) -> tuple[str, str | None]:
    """The path and the variable in FILE#VARIABLE."""
    path, mark, variable = str(source).rpartition("#")
    return (path, variable) if mark and not Path(source).exists() else (str(source), None)


def gather(
    sources: Mapping[str, Any],
    history: History,
    surroundings: Surroundings,
    points: pd.DataFrame | None,
) -> list[Evidence]:
    found = []
    for name, source in sources.items():
        if is_column(source):
            found.append(_measured(name, source, history, surroundings, points))
            continue
        for part, older in _gridded(name, source).items():
            found.append(Evidence(part, older(history.own), older, _column(points, part, "points")))
    return found


def _measured(
    name: str,
    supposed: float | None,
    history: History,
    surroundings: Surroundings,
    points: pd.DataFrame | None,
) -> Evidence:
    """The model trains on what it will be told: the day's own value, or else the older ones."""
    values = _column(history.table, name, "samples")
    if values is None:
        error = no_column("The table of samples", name, map(str, history.table.columns))
        raise SettingError(f"{error} Read it with load_samples(..., keep=[{stem_of(name)!r}]).")
    older = partial(surroundings.recent_mean, values)
    if supposed is not None:
        return Evidence(name, values, lambda places: np.full(len(places.known), supposed))
    given = _column(points, name, "points")
    return Evidence(name, older(history.own) if given is None else values, older, given)


def _gridded(name: str, source: Any) -> dict[str, Callable[[Places], np.ndarray]]:
    is_file = isinstance(source, str | PathLike)
    if name.lower() == "wind" and is_file:
        from stereoview.data.forcing import load_forcing

        source = load_forcing(source, "wind")
    elif is_file:
        source = load(*file_of(source))
    if isinstance(source, xr.Dataset) and {"east", "north"} <= set(source):
        return {f"{name} {side}": patch_mean(source[side], name) for side in ("east", "north")}
    if not isinstance(source, xr.DataArray):
        raise SettingError(
            f"The evidence {name!r} cannot be a {type(source).__name__}. Give a field from "
            "stereoview.load, a wind from load_forcing, a file, a number, or None for a column."
        )
    parts = {name: patch_mean(source, name)}
    if name.lower() == "patch":
        parts["patch spread"] = patch_spread(source, name)
    return parts


def _column(table: pd.DataFrame | None, name: str, what: str) -> np.ndarray | None:
    if table is None:
        return None
    table = table.drop(columns=["time", "lon", "lat", "value"], errors="ignore")
    names, stem = tuple(map(str, table.columns)), words(stem_of(name))
    alike = [i for i, other in enumerate(names) if stem and f" {stem}" in f" {words(other)}"]
    index = named(names, name)
    if index is None and len(alike) != 1:
        return None
    column = table.iloc[:, alike[0] if index is None else index]
    if not pd.api.types.is_numeric_dtype(column):
        column = column.mask(column.astype(str).str.strip().str.lower().isin(["", *BLANKS]))
    values = as_numbers(column, what)
    missing = ~np.isfinite(values)
    if _ZERO_IS_BLANK.search(words(str(column.name))) and (zeros := values == 0).any():
        log.warning(
            "Zeros in the column %r of the %s are taken as missing: %d of %d. "
            "Write a true zero as 0.001.",
            *(column.name, what, zeros.sum(), len(zeros)),
        )
        missing |= zeros
    return np.where(missing, np.nan, values)
