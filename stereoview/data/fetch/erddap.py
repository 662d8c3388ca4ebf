"""Chlorophyll from an ERDDAP server, as a NetCDF file or a folder of them."""

import logging
from collections.abc import Iterator
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.fetch.client import Client, Progress
from stereoview.data.fetch.griddap import Griddap
from stereoview.data.fetch.scope import Area, Span, dates_of
from stereoview.data.selection import box_text, empty_box_error
from stereoview.data.writing import write_dataset
from stereoview.dates import typical_step
from stereoview.errors import DataError, SettingError
from stereoview.fetching import Erddap
from stereoview.files import check_output, path_of, written_together
from stereoview.options import updated

log = logging.getLogger(__name__)

REQUEST_CELLS = 10_000_000
REQUEST_FRAMES = 50  # a server opens a file for each, and sends nothing until it has read them all
MOST_FILE_CELLS = 100_000_000
MOST_FOLDER_CELLS = 10_000_000_000
# These describe one reply, and would be wrong for several joined.
_EXTENT_ATTRS = ("geospatial_l", "time_coverage_", "Northernm", "Southernm", "Easternm", "Westernm")


def fetch_chlorophyll(
    output: str | PathLike[str], *, progress: Progress = lambda share: None, **options: Any
) -> dict[str, Any]:
    """Save one variable of a gridded dataset, at the surface.

    Parameters
    ----------
    output : path
        A `.nc` file; or, with no suffix, a new folder that gets a file for each request.
    progress : callable
        Takes the share done.
    **options
        The fields of `stereoview.fetching.Erddap`. `box` is needed.

    Returns
    -------
    dict
        What was written, as `--json` prints it.
    """
    source, path = updated(Erddap(), options), path_of(output)
    area, span = Area.of(source.extract), Span.of(source.extract)
    _check_target(path)
    client = Client(source.network)
    grid = Griddap(client, source, span)
    times = _times_within(grid, span)
    rows, column_runs = _cells_within(grid, area, source.stride)
    shape = (len(times), len(rows), sum(map(len, column_runs)))
    _check_size(shape, path)
    batches = list(_batches(times, shape[1] * shape[2]))

    def blocks() -> Iterator[xr.Dataset]:
        for done, batch in enumerate(batches):
            progress(done / len(batches))
            block = _joined([grid.block(batch, rows, run) for run in column_runs], "longitude")
            lon = block.longitude.copy(data=area.turned(block.longitude.values.astype(float)))
            yield block.assign_coords(longitude=lon).sortby(["latitude", "longitude"])

    if path.suffix:
        _save(_joined(list(blocks()), "time"), path)
    else:
        with written_together(path) as scratch:
            for batch, block in zip(batches, blocks(), strict=True):
                _save(block, scratch / f"{grid.dataset}_{batch[0]:%Y%m%dT%H%M%S}.nc")
    progress(1)
    return {
        "path": str(path),
        "dataset": grid.dataset,
        "variable": grid.variable,
        "shape": list(shape),
        **dates_of(times),
        **client.counts,
    }


def _check_target(path: Path) -> None:
    if path.suffix:
        check_output(path, (".nc",))
        return
    check_output(path, ("",))
    if path.exists() and (not path.name or not path.is_dir() or any(path.glob("[!.]*"))):
        raise SettingError(
            f"{path} is in use, and downloads are not mixed with other files. Name a new folder, "
            "or a file that ends in .nc."
        )


def _times_within(grid: Griddap, span: Span) -> pd.DatetimeIndex:
    times, held = grid.times[span.holds(grid.times)], Span(grid.times.min(), grid.times.max())
    if times.empty:
        nearest = grid.times[abs(grid.times - span.first).argmin()]
        raise DataError(
            f"{grid.dataset} has no frame from {span}: it runs from {held}, and the nearest is on "
            f"{nearest:%Y-%m-%d}. Change --start, --end or --dataset."
        )
    step = typical_step(grid.times.to_numpy())
    if span.first < held.first - step or span.last > held.last + step:
        log.warning("%s runs only from %s.", grid.dataset, held)
    return times


def _cells_within(grid: Griddap, area: Area, stride: int) -> tuple[range, list[range]]:
    """The rows, and the runs of columns: two, where the area crosses the dataset's seam."""
    rows = np.flatnonzero((grid.lat >= area.south) & (grid.lat <= area.north))[::stride]
    # A global grid may hold one meridian at both of its ends.
    lon, columns = np.unique(area.turned(grid.lon), return_index=True)
    columns = np.sort(columns[(lon >= area.west) & (lon <= area.east)][::stride])
    box = area.box
    if not rows.size or not columns.size:
        raise empty_box_error(box, (grid.lon.min(), grid.lat.min(), grid.lon.max(), grid.lat.max()))
    if min(rows.size, columns.size) < 2:
        raise DataError(
            f"The box {box_text(box)} holds {rows.size} x {columns.size} cells of {grid.dataset}, "
            "too few for a map. Widen it" + (", or lower --stride." if stride > 1 else ".")
        )
    breaks = [0, *np.flatnonzero(np.diff(columns) != stride) + 1, len(columns)]
    runs = [range(columns[a], columns[b - 1] + 1, stride) for a, b in pairwise(breaks)]
    return range(rows[0], rows[-1] + 1, stride), runs


def _check_size(shape: tuple[int, int, int], path: Path) -> None:
    frames, frame_cells = shape[0], shape[1] * shape[2]
    cells = frames * frame_cells
    if frame_cells > MOST_FILE_CELLS or cells > MOST_FOLDER_CELLS:
        raise SettingError(
            f"{frames:,} frames of {frame_cells:,} cells are past the limit of {MOST_FILE_CELLS:,} "
            f"cells a frame or {MOST_FOLDER_CELLS:,} in all. Narrow the box or the dates, or add "
            "--stride."
        )
    if path.suffix and cells > MOST_FILE_CELLS:
        raise SettingError(
            f"{cells:,} cells are past the limit of {MOST_FILE_CELLS:,} for one file. Write a "
            f"folder with -o {path.with_suffix('')}, or add --stride."
        )


def _batches(times: pd.DatetimeIndex, frame_cells: int) -> Iterator[pd.DatetimeIndex]:
    """The frames of each request. Years start afresh, so that overlapping spans share replies."""
    size = min(REQUEST_FRAMES, max(1, REQUEST_CELLS // frame_cells))
    for year in times.year.unique():
        frames = times[times.year == year]
        yield from (frames[start : start + size] for start in range(0, len(frames), size))


def _joined(blocks: list[xr.Dataset], dim: str) -> xr.Dataset:
    try:
        return xr.concat(blocks, dim, join="exact")
    except ValueError as error:
        raise DataError("The dataset's grid has changed between replies. Add --refresh.") from error


def _save(block: xr.Dataset, path: Path) -> None:
    """Values stay packed, so that the producer's fill values and valid ranges still hold."""
    block.attrs = {k: v for k, v in block.attrs.items() if not k.startswith(_EXTENT_ATTRS)}
    for variable in block.variables.values():
        variable.attrs.pop("actual_range", None)
    for name in ("valid_min", "valid_max", "valid_range"):
        block.longitude.attrs.pop(name, None)  # longitudes may have turned
    encoding = {
        name: {"zlib": True, "chunksizes": (1, *block[name].shape[1:])} for name in block.data_vars
    }
    write_dataset(block, path, encoding)
