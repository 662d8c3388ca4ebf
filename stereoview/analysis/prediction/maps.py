"""Predict over a grid: next week's map, or a frame for each of a field's times."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.prediction.history import History, Places, as_times
from stereoview.analysis.prediction.patches import placed_field
from stereoview.analysis.prediction.predictor import Predictor, settled
from stereoview.data.axes import wrapped
from stereoview.data.field import DIMS, cell_degrees, check_size, edges_of, make_field
from stereoview.data.gridding import grid_selected, water_cells
from stereoview.dates import duration_text, iso, span_text
from stereoview.errors import DataError, SettingError
from stereoview.predicting import DEFAULT_LEVEL, NOTICE
from stereoview.reading import Reading
from stereoview.workers import Progress, spread

_BLOCK_CELLS = 200_000
_FITTING_SHARE = 0.4  # of the progress


def probability_map(
    samples: pd.DataFrame,
    lead: float | str = 7,
    level: float = DEFAULT_LEVEL,
    *,
    times: Any = None,
    like: xr.DataArray | None = None,
    reading: Reading | None = None,
    progress: Progress = None,
    **options: Any,
) -> xr.DataArray:
    """The probability that a sample from each cell of water would be at or above `level`.

    It is `predict` at the cell's centre, without what that learns of single stations.

    Parameters
    ----------
    samples, lead, level, **options
        As for `predict`.
    times : date or sequence of dates, optional
        By default, those of `like`, or else one frame `lead` after the last sample.
    like : xarray.DataArray, optional
        A field whose grid to use. Its values are not read.
    reading : Reading, optional
        Without `like`, its `box`, `cell` and `over` choose the grid, as they do in `load`.
    progress : callable, optional
        Takes the share done.

    Returns
    -------
    xarray.DataArray, shape (time, y, x)
        A probability field, NaN over land, with `event_level`, `lead` (days) and the last frame's
        `newest_sample` (ISO text) in its attrs. Its `support` coordinate runs from 0, with no
        sample near in space and time, towards 1.
    """
    chosen, sources = settled(lead, options)
    history = History(samples, level, chosen.lead)
    like = None if like is None else placed_field(like, "The field to predict over")
    moments = _moments(history, times if times is not None or like is None else like.time.values)
    known = history.known_at(moments)
    if not known[-1]:
        raise DataError(
            f"No sample is {duration_text(history.lead)} older than {iso(moments[-1])}, so there "
            f"is nothing to predict from: the samples run from {span_text(history.time)}. Choose "
            "a later time, or a shorter lead."
        )
    history.check_classes(known[-1])
    history.warn_if_stale(moments[-1:])
    usable = history.table[: known[-1]]
    grid = _own_grid(usable, reading or Reading()) if like is None else like
    shape = (len(moments), *grid.shape[1:])
    check_size((2, *shape), "Choose fewer times, or a larger cell.")

    def part(start: float, size: float) -> Progress:
        return None if progress is None else lambda share: progress(start + size * share)

    predictor = Predictor(history, known, chosen, sources, progress=part(0, _FITTING_SHARE))
    lon, lat = (axis.ravel() for axis in np.meshgrid(grid.lon.values, grid.lat.values))
    opens = _samples_to_open(grid, usable)
    probability = np.full(np.prod(shape), np.nan, np.float32)
    support = np.zeros_like(probability)

    def block(start: int) -> None:
        flat = np.arange(start, min(start + _BLOCK_CELLS, probability.size))
        flat = flat[opens[flat % opens.size] <= known[flat // opens.size]]
        frame, cell = np.divmod(flat, opens.size)
        time = moments[frame]
        places = Places(time, time - history.lead, known[frame], cell, lon, lat)
        probability[flat], support[flat] = predictor.at(places.rows(slice(None)))

    starts = range(0, probability.size, _BLOCK_CELLS)
    list(spread(block, starts, progress=part(_FITTING_SHARE, 1 - _FITTING_SHARE)))
    attrs = {
        "long_name": "probability of the event",
        "units": "1",
        "event_level": history.level,
        "event_units": getattr(samples, "attrs", {}).get("units", ""),
        "lead": chosen.lead,
        "newest_sample": iso(history.time[known[-1] - 1]),
        "model": chosen.model,
        "comment": NOTICE,
        **{name: value for name, value in grid.attrs.items() if name == "synthetic"},
    }
    field = make_field(
        probability.reshape(shape),
        moments.astype("datetime64[s]"),
        grid.lon.values,
        grid.lat.values,
        "probability",
        attrs,
    )
    meaning = {"long_name": "quality of the recent sampling nearby", "units": "1"}
    return field.assign_coords(support=(DIMS, support.reshape(shape), meaning))


def _moments(history: History, times: Any) -> np.ndarray:
    if times is None:
        return history.time[-1:] + history.lead
    moments = np.unique(as_times(times, "times of the map"))
    if not moments.size or np.isnat(moments).any():
        raise SettingError("times must hold one date or more, and no blank.")
    return moments


def _own_grid(samples: pd.DataFrame, reading: Reading) -> xr.DataArray:
    """The grid that `load` would choose, without the cost of its frames."""
    span = (samples.time.iloc[-1] - samples.time.iloc[0]).days + 1
    return grid_selected(samples, replace(reading, gridding=replace(reading.gridding, every=span)))


def _samples_to_open(grid: xr.DataArray, samples: pd.DataFrame) -> np.ndarray:
    """How many samples must be known for each cell to count as water.

    The coastline misses lagoons and canals, so a cell also counts once it has been sampled.
    """
    (width, height), edges, shape = cell_degrees(grid), edges_of(grid), grid.shape[1:]
    x = (wrapped(samples.lon.to_numpy(), (edges[0] + edges[2]) / 2) - edges[0]) // width
    y = (samples.lat.to_numpy() - edges[1]) // height
    inside = np.flatnonzero((x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0]))
    if not inside.size:
        raise DataError("No sample lies on the map's grid. Give a grid of the same area.")
    rows, columns = y[inside].astype(int), x[inside].astype(int)
    over = grid.attrs.get("gridding_over", "auto" if inside.size else "water")
    water = water_cells(edges, (shape[0], shape[1]), rows, columns, over)
    opens = np.zeros(shape) if water is None else np.where(water, 0, np.inf)
    np.minimum.at(opens, (rows, columns), inside + 1)
    return opens.ravel()
