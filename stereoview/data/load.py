"""Files of any kind that stereoview reads, as one field."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.archive import parts_of
from stereoview.data.lazy import MOST_CELLS_IN_MEMORY, blocks, frames_of, is_lazy
from stereoview.data.preparing import prepared, with_history
from stereoview.data.sources import Paths, find_sources
from stereoview.data.stack import stacked
from stereoview.errors import DataError, SettingError
from stereoview.options import options_of, updated
from stereoview.reading import Gridding, Preparing, Reading
from stereoview.workers import Progress, spread

_TABLE_ONLY = (*options_of(Gridding), "sheet", "max_depth", "position")
_TABLE_ONLY += ("date_column", "lon_column", "lat_column")


def load(paths: Paths | pd.DataFrame, var: str | None = None, **options: Any) -> xr.DataArray:
    """Read grids, or tables of samples, as one field.

    Parameters
    ----------
    paths : path or sequence of paths
        Files, folders or patterns, all of one kind. Or samples, as `load_samples` gives them.
    var : str, optional
        The variable, band or column. By default, the likeliest.
    **options
        Those for reading, gridding and preparing in docs/settings.md, such as `start`, `end`,
        `box`, `units`, `average` and `anomaly`.

    Returns
    -------
    xarray.DataArray, shape (time, y, x)
        NaN where missing, with `lon` and `lat` where it has a place on Earth. From more than 100
        million cells, it is a dask array, and frames are read as they are used.
    """
    field, _ = read(paths, {"var": var, **options})
    if not is_lazy(field):
        return field
    # With a name of its own, dask need not hash the whole archive's description.
    return field.chunk(time=len(blocks(len(field), field[0].size)[0]), token=uuid4().hex)


def read(
    paths: Paths | pd.DataFrame, options: dict[str, Any], progress: Progress = None
) -> tuple[xr.DataArray, pd.DataFrame | None]:
    """The field, lazy without dask if it is large, and the samples that it was gridded from."""
    asked = updated(Reading(), options)
    reading = replace(asked, selection=with_history(asked.selection, asked.preparing))
    field, samples = _as_stored(paths, reading)
    if asked.preparing == Preparing():
        return field, samples
    if not (asked.preparing.average or asked.preparing.anomaly or asked.preparing.fill):
        raise SettingError("baseline and lag describe the anomaly. Add anomaly, or leave them out.")
    result = prepared(field, asked.preparing, asked.selection.start)
    if is_lazy(field) and asked.cluster.scheduler and result.size <= MOST_CELLS_IN_MEMORY:
        runs = blocks(len(result), field.size // len(result))
        pieces = spread(frames_of(result).__getitem__, runs, asked.cluster.scheduler, progress)
        return result.copy(deep=False, data=np.concatenate([*pieces])), samples
    return result if is_lazy(field) else result.load(), samples


def _as_stored(
    paths: Paths | pd.DataFrame, reading: Reading
) -> tuple[xr.DataArray, pd.DataFrame | None]:
    if isinstance(paths, pd.DataFrame):
        from stereoview.data.gridding import grid_selected

        if not {"time", "lon", "lat", "value"} <= set(paths.columns):
            raise DataError("A table of samples needs the columns time, lon, lat and value.")
        samples = paths.dropna(subset=["time", "lon", "lat", "value"])
        return grid_selected(samples, reading), samples
    kind, files = find_sources(paths)
    if kind == "table":
        from stereoview.data.gridding import grid_tables

        _refuse(reading, ("at_depth", "crs", "extent"), f"grids, and {files[0]} is a table")
        return grid_tables(files, reading)
    _refuse(reading, _TABLE_ONLY, f"tables of samples, and {files[0]} is already a grid")
    return stacked(parts_of(files, reading.selection), reading.selection), None


def _refuse(reading: Reading, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        option = options_of(Reading)[name]
        if option.value_in(reading) != option.default:
            raise SettingError(f"{name} applies to {reason}. Leave it out.")
