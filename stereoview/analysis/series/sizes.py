"""Whether standardising would take away all that tells some series apart."""

import numpy as np

from stereoview.analysis.series.preparing import LARGEST_UNSCALED, scaled
from stereoview.data.series.collection import Collection

_MOST_SERIES, _MOST_STEPS, _MOST_VALUES = 240, 512, 1_000_000
_FEWEST_SERIES, _FEWEST_STEPS = 6, 16
_BEYOND_CHANCE = 5  # times the variance that noise would give a mean or a deviation
_SAME = 0.02  # of a deviation: shapes this close are one


def only_sizes_differ(series: Collection) -> bool:
    """They have one shape, or none, plus white noise; and their levels or heights differ."""
    steps = int(np.median(series.lengths))
    if series.grid is not None or len(series) < _FEWEST_SERIES or steps < _FEWEST_STEPS:
        return False
    count = np.clip(_MOST_VALUES // series.values.shape[1], _FEWEST_SERIES, _MOST_SERIES)
    values = series.values[np.random.default_rng(0).permutation(len(series))[:count]].astype(float)
    if np.nanmax(np.abs(values)) > LARGEST_UNSCALED:
        return False
    means, deviations = np.nanmean(values, axis=1), np.nanstd(values, axis=1)
    chance = _BEYOND_CHANCE * np.mean(deviations**2) / steps
    if means.var() <= chance and 2 * deviations.var() <= chance:
        return False
    shapes = scaled(values, "standard").astype(float)
    return _is_white(_without_shared(shapes))


def _without_shared(shapes: np.ndarray) -> np.ndarray:
    """Each row less as much of the mean shape as it has. A shape upside down is another shape."""
    seen, filled = ~np.isnan(shapes), np.nan_to_num(shapes)
    shared = filled.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    shares = (filled @ shared / np.maximum(seen @ shared**2, 1e-12)).clip(0)
    return shapes - np.outer(shares, shared)


def _is_white(rows: np.ndarray) -> bool:
    """No memory, no spikes, and no pattern in common stronger than noise has by chance."""
    rows = rows[np.nanstd(rows, axis=1) > _SAME]
    if len(rows) < 2:
        return not len(rows)
    rows = scaled(rows, "standard")
    tails, rows = np.nanmean(rows**4), np.nan_to_num(rows)
    memory = np.mean((rows[:, 1:] * rows[:, :-1]).mean(axis=1) ** 2) * rows.shape[1]
    some = rows[:, :_MOST_STEPS]
    strongest = np.linalg.norm(some, 2) / np.sqrt(some.shape).sum()  # 1 by Marchenko and Pastur
    return bool(tails < 4 and memory < 2 and strongest < 1.2)
