"""Samples and grids, prepared so that the series of any box and time window comes quickly."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from stereoview.analysis.period_series import Series, site_adjusted, site_levels
from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.field import as_field, edges_of, is_placed
from stereoview.data.lazy import blocks, frames_of, observed
from stereoview.data.samples import extent_of
from stereoview.dates import DAY, is_dated
from stereoview.errors import DataError, SettingError

MOST_CELLS = 12_000_000  # a larger grid is held as the means of square blocks

_COLUMNS = ["time", "lon", "lat", "value"]
_BIN_SECONDS = (86400, 6 * 3600, 3600, 600, 60, 1)
_STATION_VISITS = 12
_SITE_VISITS = 64
_SKEWED = 1.5


class Transform:
    """What tames skewed values: logarithms, or ranks where most values are zero."""

    def __init__(self, values: np.ndarray, name: str) -> None:
        values = np.sort(values[np.isfinite(values)]).astype(float)
        if name == "log" and (values < 0).any():
            raise SettingError(
                f"transform cannot be 'log': the values go down to {values[0]:g}. Choose rank."
            )
        if not values.size or values[0] == values[-1]:
            name = "none"
        elif name == "auto":
            skew = np.mean((values - values.mean()) ** 3) / values.std() ** 3
            skewed = values[0] >= 0 and skew > _SKEWED
            name = "none" if not skewed else "log" if values[len(values) // 2] else "rank"
        self.name = name
        if name == "log":
            self._least = float(values[values > 0][0]) * (1e-3 if values[0] else 1)
        elif name == "rank":
            above = values[values > values[0]]
            self._knots = np.unique(np.r_[values[0], np.quantile(above, np.linspace(0, 1, 256))])
            self._ranks = np.searchsorted(values, self._knots) / len(values)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self.name == "rank":
            return np.interp(values, self._knots, self._ranks).astype(values.dtype)
        return np.log(np.maximum(values, 0) + self._least) if self.name == "log" else values


def _days(times: np.ndarray) -> np.ndarray:
    return (times - times[0]) / DAY if is_dated(times) else (times - times[0]).astype(float)


class SampleRecord:
    """Samples as visits: one value for each place and bin of time, in order of time."""

    placed = True

    def __init__(self, samples: pd.DataFrame, transform: str) -> None:
        if not set(_COLUMNS) <= set(samples.columns):
            raise DataError("A table of samples needs the columns time, lon, lat and value.")
        try:
            rows = samples[_COLUMNS[1:]].astype(float).replace([np.inf, -np.inf], np.nan)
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
        self.lon, self.lat, self.values = (visits[name].to_numpy() for name in _COLUMNS[1:])
        self.bins = pd.factorize(visits.bin)[0]
        seconds = np.bincount(self.bins, visits.time) / np.bincount(self.bins)
        self.times = seconds.astype(np.int64).astype("datetime64[s]")
        self.days = _days(self.times)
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


class GridRecord:
    """A field, in which each cell is a site."""

    def __init__(self, data: Any, transform: str) -> None:
        self.field = as_field(observed(data) if isinstance(data, xr.DataArray) else data)
        self.times, self.placed = self.field.time.values, is_placed(self.field)
        self.days, self._frames = _days(self.times), frames_of(self.field)
        count, height, width = self.field.shape
        self.extent = (
            edges_of(self.field) if self.placed else (-0.5, -0.5, width - 0.5, height - 0.5)
        )
        self.x, self.y = (self.field[n].values for n in (("lon", "lat") if self.placed else "xy"))
        stride = int(np.ceil(np.sqrt(height * width / 5000)))
        glanced = np.unique(np.linspace(0, count - 1, max(24, 50_000 // (height * width))).round())
        some = [self._frames[int(frame)][::stride, ::stride] for frame in glanced]
        self.transform = Transform(np.array(some), transform)

    def within(self, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the columns whose centres lie in a box, or else the cell that holds it."""

        def along(centres: np.ndarray, low: float, high: float) -> np.ndarray:
            gaps = np.maximum(low - centres, centres - high)
            half = np.abs(np.diff(centres)).min() / 2 if len(centres) > 1 else 0
            found = np.flatnonzero(gaps <= np.clip(gaps.min(), 0, half) + 1e-9)
            return found[np.argsort(centres[found])]

        x = wrapped(self.x, (box[0] + box[2]) / 2) if self.placed else self.x
        return along(self.y, box[1], box[3]), along(x, box[0], box[2])

    def read(self, box: Box, times: slice) -> Iterator[np.ndarray]:
        """The transformed frames, cropped, a block of them at a time."""
        rows, columns = self.within(box)
        for run in blocks(times.stop - times.start, self.x.size * self.y.size):
            frames = self._frames[times.start + run[0] : times.start + run[-1] + 1]
            yield self.transform(frames[:, rows[0] : rows[-1] + 1].take(columns, axis=2))

    def holds_some(self, box: Box) -> bool:
        return all(map(len, self.within(box)))

    def _anomalies(self, box: Box, times: slice) -> tuple[np.ndarray, np.ndarray, int, float]:
        """Sums and counts of anomalies over (time, y, x) blocks; a block's side; their variance."""
        shape, length = tuple(map(len, self.within(box))), times.stop - times.start
        side = int(np.ceil(np.sqrt(length * shape[0] * shape[1] / MOST_CELLS)))
        total, count = np.zeros(shape), np.zeros(shape)
        for frames in self.read(box, times):
            total += np.nansum(frames, axis=0, dtype=float)
            count += (frames == frames).sum(axis=0)
        means, squares, done = (total / np.maximum(count, 1)).astype(np.float32), 0.0, 0
        rows, columns = (np.arange(0, cells, side) for cells in shape)
        held = np.empty((2, length, len(rows), len(columns)), np.float32)
        for frames in self.read(box, times):
            seen = frames == frames
            pair = np.array([np.where(seen, frames - means, 0), seen], np.float32)
            squares += float(np.square(pair[0], dtype=float).sum())
            if side > 1:
                pair = np.add.reduceat(np.add.reduceat(pair, rows, axis=2), columns, axis=3)
            held[:, done : done + len(frames)], done = pair, done + len(frames)
        return held[0], held[1], side, squares / max(count.sum() - np.count_nonzero(count), 1)

    @cached_property
    def _held(self) -> tuple[np.ndarray, np.ndarray, int, float]:
        return self._anomalies(self.extent, slice(0, len(self.times)))

    def series(self, box: Box, times: slice) -> Series:
        sums, counts, side, variance = self._held
        rows, columns = (np.unique(cells // side) for cells in self.within(box))
        sums, counts = (
            part[times, rows[0] : rows[-1] + 1].take(columns, axis=2) for part in (sums, counts)
        )
        return _mean_series(sums, counts, self.days[times], variance)

    def series_alone(self, box: Box, times: slice) -> Series:
        """`series`, from the frames and cells asked for alone."""
        sums, counts, _, variance = self._anomalies(box, times)
        return _mean_series(sums, counts, self.days[times], variance)


def _mean_series(sums: np.ndarray, counts: np.ndarray, days: np.ndarray, variance: float) -> Series:
    sums, counts = sums.reshape(len(days), -1), counts.reshape(len(days), -1)
    return site_adjusted(counts, sums.sum(axis=1), sums.sum(axis=0), days, variance)


Record = SampleRecord | GridRecord


def record_of(data: Any, transform: str) -> Record:
    return (SampleRecord if isinstance(data, pd.DataFrame) else GridRecord)(data, transform)
