"""Where a simulation is wrong: its scores in each cell, and the boxes with the most errors."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.measures import ratio
from stereoview.analysis.tallies import Sums, no_sums, value_scores
from stereoview.data.field import cell_degrees, edges_of, is_placed

_KINDS = ("misses", "false_alarms")
_COUNTS = ("cells", "hits", *_KINDS)
_EDGES = ("west", "south", "east", "north")
_MEANINGS = {
    "frames": "frames scored",
    "hits": "frames with a hit",
    "misses": "frames with a miss",
    "false_alarms": "frames with a false alarm",
    "csi": "critical success index",
    "bias": "simulated less observed",
    "rmse": "root mean square error",
    "ratio": "simulated over observed",
}
_MOST_PLACES = 5
_BOXES_ALONG = 8  # the map's longer side


def cell_scores(maps: Sums, truth: xr.DataArray) -> xr.Dataset:
    """`maps` are sums over the frames."""
    frames, hits, misses, false_alarms = (maps[name].astype(np.int32) for name in _COUNTS)
    with np.errstate(invalid="ignore"):
        shares = {"csi": hits / (hits + misses + false_alarms)} | value_scores(maps, frames)
    counts = {"frames": frames, "hits": hits, "misses": misses, "false_alarms": false_alarms}
    values = counts | {name: share.astype(np.float32) for name, share in shares.items()}
    grid = truth.drop_vars([name for name, c in truth.coords.items() if "time" in c.dims]).coords
    described = {n: (("y", "x"), cells, {"long_name": _MEANINGS[n]}) for n, cells in values.items()}
    return xr.Dataset(described, grid)


def worst_places(maps: Sums, truth: xr.DataArray) -> pd.DataFrame:
    """The boxes of one size with the most misses and false alarms. None overlap."""
    sides = np.minimum(max(round(max(truth.shape[1:]) / _BOXES_ALONG), 1), truth.shape[1:])
    errors, rows = maps["misses"] + maps["false_alarms"], list[dict[str, Any]]()
    worst = _box_sums(errors, sides)
    while len(rows) < _MOST_PLACES and worst.max() > 0:
        # Many boxes hold all of a small fault. The middle one has it at its centre.
        ties = np.argwhere(worst == worst.max())
        corner = ties[np.abs(ties - ties.mean(axis=0)).sum(axis=1).argmin()]
        worst[tuple(map(slice, np.maximum(corner - sides + 1, 0), corner + sides))] = 0
        box, sums = tuple(map(slice, corner, corner + sides)), no_sums()
        sums.update({name: cells[box].sum() for name, cells in maps.items() if np.ndim(cells)})
        wrong = sums["misses"] + sums["false_alarms"]
        rows.append(
            {"place": len(rows) + 1, "mostly": max(_KINDS, key=sums.__getitem__)}
            | dict(zip(_EDGES, _edges(truth, corner, sides), strict=True))
            | {name: int(sums[name]) for name in _COUNTS}
            | {"share": wrong / errors.sum(), "csi": ratio(sums["hits"], sums["hits"] + wrong)}
            | value_scores(sums, sums["cells"])
        )
    names = ["place", "mostly", *_EDGES, *_COUNTS, "share", "csi", "bias", "rmse", "ratio"]
    return pd.DataFrame(rows, columns=names)


def _box_sums(counts: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """For each box within the map, by its first row and column."""
    totals, (rows, columns) = np.pad(counts.cumsum(0).cumsum(1), (1, 0)), sides
    strips = totals[rows:] - totals[:-rows]
    return strips[:, columns:] - strips[:, :-columns]


def _edges(truth: xr.DataArray, corner: np.ndarray, sides: np.ndarray) -> list[float]:
    """Rounded as far as still keeps the same cells."""
    origin, cell = np.full(2, -0.5), np.ones(2)
    if is_placed(truth):
        origin, cell = np.array(edges_of(truth)[:2]), np.array(cell_degrees(truth))
    edges = origin + cell * np.array([corner, corner + sides])[:, ::-1]
    return edges.round(int(np.ceil(-np.log10(cell.min() / 2)))).ravel().tolist()
