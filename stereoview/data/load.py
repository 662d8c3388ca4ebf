"""Files of any kind that stereoview reads, as one field."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.field import as_field, check_size, edges_of, is_placed
from stereoview.data.netcdf import read_netcdf
from stereoview.data.selection import box_near, empty_box_error, no_dates_error
from stereoview.data.sources import Paths, find_sources
from stereoview.dates import is_dated
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.reading import Gridding, Reading, Selection


def load(paths: Paths | pd.DataFrame, var: str | None = None, **options: Any) -> xr.DataArray:
    """Read CF NetCDF grids, or tables of samples, as one field.

    Parameters
    ----------
    paths : path or sequence of paths
        Files, folders or patterns, all of one kind. Or samples, as `load_samples` gives them.
    var : str, optional
        The variable or column. By default, the likeliest.
    **options
        `start`, `end` and `box` choose a part. For tables, `cell`, `every`, `window`, `radius`,
        `reduce` and `over` say how samples are gridded, and `dates` how dates are read.

    Returns
    -------
    xarray.DataArray, shape (time, y, x)
        NaN where missing, with `lon` and `lat` where it has a place on Earth.
    """
    reading = updated(Reading(), {"var": var, **options})
    if isinstance(paths, pd.DataFrame):
        from stereoview.data.gridding import grid_selected

        if not {"time", "lon", "lat", "value"} <= set(paths.columns):
            raise DataError("A table of samples needs the columns time, lon, lat and value.")
        return grid_selected(paths.dropna(subset=["time", "lon", "lat", "value"]), reading)
    kind, files = find_sources(paths)
    if kind == "table":
        from stereoview.data.gridding import grid_tables

        return grid_tables(files, reading)
    if reading.gridding != Gridding():
        raise SettingError(
            "cell, every, window, radius, reduce and over apply to tables of samples, and "
            f"{files[0]} is already a grid. Leave them out."
        )
    return _cropped(as_field(_joined(files, reading.selection)), reading.selection)


def _joined(files: list[Path], selection: Selection) -> xr.DataArray:
    parts: list[xr.DataArray] = []
    all_times, cells = [], 0
    for path in files:
        part, times = read_netcdf(path, selection)
        all_times.append(times)
        if part is None:
            continue
        if len(files) > 1:
            _check_joinable(part, path, parts[0] if parts else part)
        selection = replace(selection, var=str(part.name))
        parts.append(part)
        cells += part.size
        check_size((cells,), "Give fewer files, or narrow them with start and end.")
    if not parts:
        raise no_dates_error(np.concatenate(all_times), selection)
    if len(parts) == 1:
        return parts[0]
    along = parts[0].time.dims[0] if parts[0].time.ndim else "time"
    return xr.concat(parts, along, coords="minimal", compat="override", join="override")


def _check_joinable(part: xr.DataArray, path: Path, first: xr.DataArray) -> None:
    if "time" not in part.coords or is_dated(part.time.values) != is_dated(first.time.values):
        raise DataError(f"{path} gives no date, so it cannot be put in order. Open it alone.")
    if part.attrs.get("units") != first.attrs.get("units"):
        raise DataError(
            f"{path} is in {part.attrs.get('units')}, and the files before it in "
            f"{first.attrs.get('units')}. Open them separately."
        )
    fixed = [
        n for n, c in first.coords.items() if c.ndim and not set(c.dims) & set(first.time.dims)
    ]
    same_grid = part.dims == first.dims and all(
        name in part.coords
        and part[name].shape == first[name].shape
        and np.allclose(part[name].values, first[name].values, 1e-6, 1e-5, equal_nan=True)
        for name in fixed
    )
    if not same_grid or any(
        part.sizes[d] != first.sizes[d] for d in set(part.dims) - {*part.time.dims}
    ):
        raise DataError(
            f"{path} is on another grid than the files before it. Open them separately, or give a "
            "model's files with --sim."
        )


def _cropped(field: xr.DataArray, selection: Selection) -> xr.DataArray:
    if selection.box is None:
        return field
    if not is_placed(field):
        raise SettingError("The data has no longitude and latitude, so box cannot apply.")
    west, south, east, north = box_near(selection.box, edges_of(field))
    lon, lat = wrapped(field.lon.values, (west + east) / 2), field.lat.values
    columns = np.flatnonzero((lon >= west) & (lon <= east))
    rows = np.flatnonzero((lat >= south) & (lat <= north))
    if not columns.size or not rows.size:
        raise empty_box_error(selection.box, edges_of(field))
    columns = columns[lon[columns].argsort()]
    part = field.isel(y=rows, x=columns).drop_indexes(["lon", "lat"])
    return as_field(part.assign_coords(lon=("x", lon[columns])))
