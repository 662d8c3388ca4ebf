"""Spread sparse samples onto a grid: forward in time only, and marine ones over water only."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.axes import middle_longitude, wrapped
from stereoview.data.coast import Box, land_share
from stereoview.data.field import check_size, make_field
from stereoview.data.samples import COLUMNS, extent_of, read_samples, select_samples
from stereoview.data.selection import box_near
from stereoview.data.stations import station_field
from stereoview.dates import span_of
from stereoview.errors import SettingError
from stereoview.reading import KM_PER_DEGREE, Gridding, Reading, Selection

log = logging.getLogger(__name__)

MOST_RADIUS_CELLS = 100
MOST_FRAME_CELLS = 25_000_000
_CELLS_ALONG = 100
_MOST_DEFAULT_FRAMES = 400
_STEPS_IN_DAYS = (1 / 24, 1 / 4, 1, 7, 14, 28, 91)


def grid_tables(files: list[Path], reading: Reading) -> tuple[xr.DataArray, pd.DataFrame | None]:
    """Tables as a field, with the samples in it; a station's record has none."""
    if (station := station_field(files, reading.selection)) is not None:
        if reading.gridding != Gridding():
            raise SettingError(
                f"{files[0]} is one station's record, which is not gridded. Leave out cell, "
                "every, window, radius, reduce and over."
            )
        return station, None
    return _gridded(read_samples(files, reading.selection), reading)


def grid_selected(everything: pd.DataFrame, reading: Reading) -> xr.DataArray:
    return _gridded(everything, reading)[0]


def _gridded(everything: pd.DataFrame, reading: Reading) -> tuple[xr.DataArray, pd.DataFrame]:
    selected = select_samples(everything, reading.selection)
    samples = _without_strays(selected, reading.selection)
    box = reading.selection.box and box_near(reading.selection.box, extent_of(everything))
    attrs, strays = everything.attrs, len(selected) - len(samples)
    reasons = [attrs.get("left_out"), strays and f"{strays:,} far from all the rest"]
    field = grid_samples(samples, reading.gridding, box).assign_attrs(
        rows_left_out=attrs.get("rows_left_out", 0) + strays,
        left_out="; ".join(map(str, filter(None, reasons))),
        read_by_rule=attrs.get("read_by_rule", ""),
    )
    kept = samples.reset_index(drop=True)
    if strays:  # the search for outliers wants them back
        rows = selected.loc[~selected.index.isin(samples.index), list(COLUMNS)]
        kept.attrs["strays"] = list(rows.itertuples(index=False, name=None))
    return field, kept


def _without_strays(samples: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Leave out the odd row far from all the rest, such as one with a lost sign or a wrong year.

    It would stretch the grid until the others shared a cell. A box or dates given take it back in.
    """
    axes = {} if selection.start or selection.end else {"time": samples.time.astype("int64")}
    if not selection.box:
        axes |= {
            "lon": wrapped(samples.lon, middle_longitude(samples.lon.to_numpy())),
            "lat": samples.lat,
        }
    stray = np.zeros(len(samples), bool)
    for values in axes.values():
        low, high = values.quantile(0.002, "lower"), values.quantile(0.998, "higher")
        stray |= (high > low) & ~values.between(low - 3.0 * (high - low), high + 3.0 * (high - low))
    if stray.any():
        first = samples[stray].iloc[0]
        log.warning(
            "Samples left out for lying far from all the rest: %d, as at %g,%g on %s. "
            "To keep them, give --box and --start.",
            *(stray.sum(), first.lon, first.lat, first.time.date()),
        )
    return samples[~stray]


def grid_samples(samples: pd.DataFrame, gridding: Gridding, box: Box | None = None) -> xr.DataArray:
    """Grid samples. A cell that no sample reaches is NaN, never zero.

    The frame at time t combines the samples taken after t - window and up to t, within `radius`.
    """
    samples = samples.sort_values("time", kind="stable")
    extent = extent_of(samples)
    middle = ((box or extent)[0] + (box or extent)[2]) / 2
    lon, lat = wrapped(samples.lon.to_numpy(), middle), samples.lat.to_numpy()
    times = samples.time.to_numpy().astype("datetime64[s]")
    squeeze = max(np.cos(np.radians((extent[1] + extent[3]) / 2)), 0.1)

    span = (times[-1] - times[0]) / np.timedelta64(1, "D")
    length = max((extent[2] - extent[0]) * squeeze, extent[3] - extent[1], 0.1)
    rhythm = _rhythm(times, span, np.column_stack([lon, lat]) // (length / _CELLS_ALONG))
    every = gridding.every or rhythm
    window = gridding.window or max(2 * rhythm, every)
    if gridding.cell and gridding.cell > max(length, 1):
        raise SettingError(
            f"A cell of {gridding.cell:g} degrees is wider than all the samples. "
            f"For kilometres, write {gridding.cell:g}km."
        )
    cell = gridding.cell or float(f"{length / _CELLS_ALONG:.1g}")
    radius = gridding.radius or _default_radius(lon * squeeze, lat, times, window, cell)
    reach = radius / KM_PER_DEGREE / cell
    if reach > MOST_RADIUS_CELLS:
        raise SettingError(
            f"A radius of {radius:g} km spans {reach:.0f} cells, past the limit of "
            f"{MOST_RADIUS_CELLS}. Choose a smaller radius or a larger cell."
        )

    steps = np.array([cell / squeeze, cell])
    margin = (np.ceil(reach) + 1) * steps
    low, high = np.subtract((lon.min(), lat.min()), margin), np.add((lon.max(), lat.max()), margin)
    if box:
        low, high = np.maximum(low, box[:2]), np.minimum(high, box[2:])
    low[1], high[1] = max(low[1], -90), min(high[1], 90)
    width, height = np.maximum((high - low) // steps, 1).astype(int)
    low += (high - low - steps * (width, height)) / 2
    frame_count = int(span / every) + 2
    check_size((frame_count, height, width), "Choose a larger cell, or a longer every.")
    if height * width > MOST_FRAME_CELLS:
        raise SettingError(f"{height} x {width} cells is too fine a grid. Choose a larger cell.")

    rows = ((lat - low[1]) // steps[1]).astype(int).clip(0, height - 1)
    columns = ((lon - low[0]) // steps[0]).astype(int).clip(0, width - 1)
    edges = (*low, *(low + steps * (width, height)))
    water = water_cells(edges, (height, width), rows, columns, gridding.over)
    sites, site_of = np.unique(rows * width + columns, return_inverse=True)
    open_cells = np.ones((height, width), bool) if water is None else water
    reached = _cells_reached(sites, open_cells, reach)

    frames = _frame_times(times, every)
    firsts = np.searchsorted(times, frames - _seconds(window), "right")
    lasts = np.searchsorted(times, frames, "right")
    values = samples.value.to_numpy()
    grid = np.empty((len(frames), height * width), np.float32)
    for frame, first, last in zip(grid, firsts, lasts, strict=True):
        cells = reached[site_of[first:last]]
        spread = np.broadcast_to(values[first:last, None], cells.shape)[cells >= 0]
        frame[:] = _REDUCERS[gridding.reduce](cells[cells >= 0], spread, frame.size)

    name = samples.attrs.get("name", "value")
    used = replace(gridding, cell=cell, every=every, window=window, radius=radius)
    attrs = {
        "units": samples.attrs.get("units", ""),
        "samples": len(samples),
        **({"synthetic": "true"} if "synthetic" in name.lower() else {}),
        **{f"gridding_{key}": value for key, value in vars(used).items()},
        "gridding_over": "anywhere" if water is None else "water",
    }
    xs, ys = [low[i] + steps[i] * (np.arange(n) + 0.5) for i, n in enumerate((width, height))]
    return make_field(grid.reshape(-1, height, width), frames, xs, ys, name, attrs)


def _seconds(days: float) -> np.timedelta64:
    return max(span_of(days), np.timedelta64(1, "s"))


def _rhythm(times: np.ndarray, span: float, places: np.ndarray) -> float:
    """A round step in days: no finer than the sampling, and giving a few hundred frames at most."""
    visits = np.unique(times.astype("datetime64[h]"))
    typical = np.median(np.diff(visits)) / np.timedelta64(1, "D") if len(visits) > 1 else 1
    # Some station is sampled every day, but each only weekly: finer frames would flicker.
    calls = pd.DataFrame(
        {"x": places[:, 0], "y": places[:, 1], "t": times.astype("datetime64[D]").astype(int)}
    )
    calls = calls.drop_duplicates()
    revisit = np.nan_to_num(calls.groupby(["x", "y"]).t.diff().median())
    finest = max(span / _MOST_DEFAULT_FRAMES, 0.9 * typical, min(0.6 * revisit, span / 10))
    return next((step for step in _STEPS_IN_DAYS if step >= finest), 365)


def _frame_times(times: np.ndarray, every: float) -> np.ndarray:
    """From the first day or hour that starts at or after a sample, to one at or after the last."""
    unit = "D" if every >= 1 else "h"
    first = np.datetime64(pd.Timestamp(times[0]).ceil(unit), "s")
    count = int(np.ceil(max((times[-1] - first) / _seconds(every), 0))) + 1
    return first + _seconds(every) * np.arange(count)


def _default_radius(
    x: np.ndarray, y: np.ndarray, times: np.ndarray, window: float, cell: float
) -> float:
    """In km: the gap that 95% of sampled cells have to another sampled in the same window."""
    from scipy.spatial import KDTree

    # Windows lie far apart on a third axis, so that neighbours come from the same one.
    windows = (times - times[0]) // _seconds(window)
    visits = pd.DataFrame({"x": x // (2 * cell), "y": y // (2 * cell), "t": windows * 1e6})
    points = visits.drop_duplicates().to_numpy()
    gaps = 2 * KDTree(points).query(points, k=2, distance_upper_bound=1e5)[0][:, 1]
    gaps = gaps[np.isfinite(gaps)]
    cells = np.clip(1.5 * np.percentile(gaps, 95), 2, 10) if gaps.size else 3
    return float(f"{cells * cell * KM_PER_DEGREE:.2g}")


def water_cells(
    edges: Box, shape: tuple[int, int], rows: np.ndarray, columns: np.ndarray, over: str
) -> np.ndarray | None:
    """The cells that samples may spread over, or None if they may spread anywhere."""
    if over == "anywhere":
        return None
    land = land_share(edges, shape, oversample=int(np.clip(2000 // max(shape), 1, 8)))
    # Beach and bay stations often fall just ashore of a 1:10 million coastline.
    ashore = np.lib.stride_tricks.sliding_window_view(np.pad(land, 2, "edge"), (5, 5))
    if over == "auto" and (ashore[rows, columns].min(axis=(1, 2)) < 128).mean() < 0.8:
        return None
    return land < 192


def _cells_reached(sites: np.ndarray, open_cells: np.ndarray, reach: float) -> np.ndarray:
    """For each site, the flat cells that it reaches, or -1: shape (sites, cells in the disc).

    A cell is reached from a reached neighbour nearer the site, so nothing jumps a peninsula.
    """
    rim = int(reach) + 1
    padded = np.pad(open_cells, rim)
    rows, columns = np.divmod(sites, open_cells.shape[1])
    span = range(-int(reach), int(reach) + 1)
    disc = sorted((dy * dy + dx * dx, dy, dx) for dy in span for dx in span)
    reached = {(0, 0): np.ones(len(sites), bool)}
    cells = [sites]
    for distance, dy, dx in disc[1:]:
        if distance > reach**2:
            break
        back_y, back_x = dy - int(np.sign(dy)), dx - int(np.sign(dx))
        behind = {(back_y, back_x), (back_y, dx), (dy, back_x)} - {(dy, dx)}
        here = np.any([reached[offset] for offset in behind], axis=0)
        reached[dy, dx] = here & padded[rows + rim + dy, columns + rim + dx]
        cells.append(np.where(reached[dy, dx], sites + dy * open_cells.shape[1] + dx, -1))
    return np.array(cells, np.int32).T.copy()


def _extreme(pick: np.ufunc, start: float) -> Callable[..., np.ndarray]:
    def reduce(cells: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
        frame = np.full(size, start)
        pick.at(frame, cells, values)
        return np.where(frame == start, np.nan, frame)

    return reduce


def _mean(cells: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.bincount(cells, values, size) / np.bincount(cells, minlength=size)


def _median(cells: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return pd.Series(values).groupby(cells).median().reindex(range(size)).to_numpy()


_REDUCERS: dict[str, Callable[..., np.ndarray]] = {
    "max": _extreme(np.maximum, -np.inf),
    "min": _extreme(np.minimum, np.inf),
    "mean": _mean,
    "median": _median,
}
