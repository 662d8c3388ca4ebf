"""Spectra, which compare recordings that start at different points of their cycles."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from stereoview.analysis.series.gaps import bridged
from stereoview.analysis.series.preparing import scaled
from stereoview.data.lazy import blocks
from stereoview.data.series.collection import Collection
from stereoview.data.series.load import load_series
from stereoview.errors import DataError

_WINDOW = 1024
_FENCE = 3


def spectra(series: Any, *, window: int | None = None, scale: str = "standard") -> Collection:
    """Each series' magnitudes by frequency, in cycles a step, or a day where there are dates.

    A series longer than `window` has them averaged over windows (Welch's method). The window is
    by default 1024 values, or the shortest series. A sine wave's peak is its root mean square.
    In a recording of more than 1024 values, those far outside the rest count as gaps.
    """
    series = load_series(series)
    shortest = int(series.lengths.argmin())
    window = window or min(_WINDOW, int(series.lengths[shortest]))
    if series.lengths[shortest] < max(window, 4):
        raise DataError(
            f"Series {series.names[shortest]} has {series.lengths[shortest]} values, too few for "
            f"a spectrum over {max(window, 4)}. Leave it out, or lower --spectrum-window."
        )
    power = np.empty((len(series), window // 2), np.float32)
    for length in np.unique(series.lengths):
        same = np.flatnonzero(series.lengths == length)
        for rows in (same[run] for run in blocks(len(same), 4 * length)):
            values = series.values[rows, :length]
            values = without_artefacts(values) if length > _WINDOW else values
            values = scaled(bridged(values), scale)
            taper = "hann" if length > window else "boxcar"
            power[rows] = scipy.signal.welch(values, 1, taper, window, scaling="spectrum")[1][:, 1:]
    step = np.median(np.diff(series.x))
    step = step / np.timedelta64(1, "D") if series.is_dated else step
    return replace(
        series,
        values=np.sqrt(power),
        x=np.fft.rfftfreq(window, step or 1)[1:],
        lengths=np.full(len(series), window // 2),
        quantity="magnitude",
        units=series.units if scale == "none" else "",
    )


def without_artefacts(values: np.ndarray) -> np.ndarray:
    """One dropout of a heart monitor has more power than a day of beats."""
    low, high = np.nanquantile(values, (0.01, 0.99), axis=1, keepdims=True)
    reach = np.where(high > low, _FENCE * (high - low), np.inf)
    return np.where((values < low - reach) | (values > high + reach), np.nan, values)


def normalised(values: np.ndarray) -> np.ndarray:
    """Each row over its greatest size."""
    peaks = np.abs(values).max(axis=-1, keepdims=True)
    return values / np.where(peaks > 0, peaks, 1)


def logged(magnitudes: np.ndarray) -> np.ndarray:
    """With a floor, under which there is only rounding."""
    return np.log(magnitudes + (1e-5 * magnitudes.max() or 1))
