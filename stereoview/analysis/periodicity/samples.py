"""Samples, prepared so that the series of any box and time window comes quickly."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from stereoview.analysis.periodicity.series import (
    Series,
    Transform,
    days_of,
    site_adjusted,
    site_levels,
)
from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.samples import COLUMNS, extent_of
from stereoview.errors import DataError

_BIN_SECONDS = (86400, 6 * 3600, 3600, 600, 60, 1)
_STATION_VISITS = 12
_SITE_VISITS = 64


class SampleRecord:
    """Samples as visits: one value for each place and bin of time, in order of time."""

    placed = True

    def __init__(self, samples: pd.DataFrame, transform: str) -> None:
        if not set(COLUMNS) <= set(samples.columns):
            raise DataError("A table of samples needs the columns time, lon, lat and value.")
        try:
            rows = samples[list(COLUMNS[1:])].astype(float).replace([np.inf, -np.inf], np.nan)
            if pd.api.types.is_numeric_dtype(samples.time):
                raise ValueError("time holds numbers")
            rows["time"] = pd.to_datetime(samples.time, utc=True).dt.tz_convert(None).array
        except (TypeError, ValueError) as error:
            raise DataError(
                f"Samples need dates in time, and numbers in lon, lat and value: {error}."
            ) from None
        if (rows := rows.dropna()).empty:
            raise DataError("No sample has a time, a place and a value. Give some that do.")
        self.extent = extent_of(rows)
        self.transform = Transform(rows.value.to_numpy(), transform)
        rows["lon"] = wrapped(rows.lon, (self.extent[0] + self.extent[2]) / 2)
        rows["value"] = self.transform(rows.value.to_numpy())
        rows["time"] = rows.time.to_numpy().astype("datetime64[s]").astype(np.int64)
        rows["bin"] = rows.time // _bin_seconds(rows)
        visits = rows.groupby(["bin", "lon", "lat"], as_index=False).mean()
        self.lon, self.lat, self.values = (visits[name].to_numpy() for name in COLUMNS[1:])
        self.bins = pd.factorize(visits.bin)[0]
        seconds = np.bincount(self.bins, visits.time) / np.bincount(self.bins)
        self.times = seconds.astype(np.int64).astype("datetime64[s]")
        self.days = days_of(self.times)
        self.sites = _sites(self.lon, self.lat)
        means = np.bincount(self.sites, self.values) / np.bincount(self.sites)
        freedom = max(len(self.values) - len(means), 1)
        self._variance = float(((self.values - means[self.sites]) ** 2).sum() / freedom)

    def _sums(self, kept: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, float]:
        bins, sites = self.bins[kept], self.sites[kept]
        shape = len(self.days), self.sites.max() + 1
        # A site seen at one time only says nothing of change.
        some_bin = np.zeros(shape[1], int)
        some_bin[sites] = bins
        weights = (np.bincount(sites, bins != some_bin[sites]) > 0)[sites].astype(float)
        values = weights * self.values[kept]
        matrix = sparse.csr_array((weights, (bins, sites)), shape)
        by_time, by_site = np.bincount(bins, values, shape[0]), np.bincount(sites, values, shape[1])
        return matrix, by_time, by_site, self.days, self._variance

    def within(self, box: Box, times: slice) -> np.ndarray:
        """The indices of the visits in a box and a run of time bins."""
        first, last = np.searchsorted(self.bins, [times.start, times.stop])
        return first + np.flatnonzero(_inside(self.lon[first:last], self.lat[first:last], box))

    def holds_some(self, box: Box) -> bool:
        return bool(_inside(self.lon, self.lat, box).any())

    def series(self, box: Box, times: slice) -> Series:
        return site_adjusted(*self._sums(self.within(box, times)))

    def anomalies(self, kept: np.ndarray) -> np.ndarray:
        """Some visits' values, less their sites' levels."""
        return self.values[kept] - site_levels(*self._sums(kept))[self.sites[kept]]


def _inside(x: np.ndarray, y: np.ndarray, box: Box) -> np.ndarray:
    x = wrapped(x, (box[0] + box[2]) / 2)
    return (x >= box[0] - 1e-9) & (x <= box[2] + 1e-9) & (y >= box[1] - 1e-9) & (y <= box[3] + 1e-9)


def _bin_seconds(rows: pd.DataFrame) -> int:
    """A day, unless places are revisited sooner than that or the whole record is short."""
    times = rows.drop_duplicates(["lon", "lat", "time"]).groupby(["lon", "lat"]).time
    revisit = (times.transform("max") - times.transform("min")) / (times.transform("size") - 1)
    longest = min(1.5 * revisit.fillna(np.inf).median(), np.ptp(rows.time) / 300)
    return next((seconds for seconds in _BIN_SECONDS if seconds <= longest), 1)


def _sites(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """A site for each visit: its station if that is visited often, or else its neighbourhood."""
    places = pd.factorize(lon + 1j * lat)[0]
    sites = np.where(np.bincount(places)[places] >= _STATION_VISITS, places, -1)
    points, number = np.column_stack([lon * np.cos(np.radians(lat.mean())), lat]), len(lon)
    most, waiting = np.clip(len(lon) // 8, 24, _SITE_VISITS), [np.flatnonzero(sites < 0)]
    while waiting:
        members = waiting.pop()
        if len(members) <= most or np.ptp(points[members], axis=0).max() < 1e-9:
            sites[members], number = number, number + 1
            continue
        # Halving the extent, and not the count, cuts between clusters more often than through one.
        along = points[members, np.ptp(points[members], axis=0).argmax()]
        low = along <= (along.min() + along.max()) / 2
        waiting += [members[low], members[~low]]
    return pd.factorize(sites)[0]
