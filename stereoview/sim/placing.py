"""Put a part of the surroundings on the truth's grid and a simulation's times."""

from typing import Any

import numpy as np
import xarray as xr

from stereoview.analysis.events import nearest_known
from stereoview.data.axes import wrapped
from stereoview.data.field import as_field, edges_of, is_placed, on_grid_of
from stereoview.data.lazy import frames_of
from stereoview.data.matching import matched
from stereoview.dates import is_dated, iso, span_text, typical_step
from stereoview.errors import DataError, StereoviewError
from stereoview.reading import KM_PER_DEGREE
from stereoview.sim.past import Past

_LEAST_COVERED = 0.5  # of the observed cells
_FARTHEST_STATION = 500  # km outside the map: about the reach of one weather system


def matched_to(name: str, field: xr.DataArray, truth: xr.DataArray, times: np.ndarray) -> Any:
    """The frames of a field, on the truth's grid at some times."""
    blank = np.broadcast_to(np.float32(0), (len(times), *truth.shape[1:]))
    try:
        return frames_of(matched(field, on_grid_of(truth, blank, times), units=False))
    except StereoviewError as error:
        raise DataError(f"{name} does not cover the observations' place or time. {error}") from None


def one_map(name: str, source: Any, truth: xr.DataArray, as_mask: bool = False) -> np.ndarray:
    """A map, or a field's first frame, on the truth's grid. NaN where it says nothing."""
    if not isinstance(source, xr.DataArray):
        source = np.asanyarray(source)
        if source.shape[-2:] != truth.shape[1:] or source.ndim > 3:
            raise DataError(
                f"{name} has shape {source.shape}, and the field's map has {truth.shape[1:]}. "
                "Give an array on the same grid, or a field with its own coordinates."
            )
        values = as_field(source.reshape(-1, *source.shape[-2:])[:1]).values[0]
        return np.float32(1) * (np.nan_to_num(values) != 0) if as_mask else values
    field = as_field(source)[:1]
    if as_mask:
        field = field.copy(data=(np.nan_to_num(field.values) != 0).astype(np.float32))
    return matched_to(name, field, truth, field.time.values)[0]


def check_place(name: str, values: np.ndarray, past: Past, start: int) -> None:
    seen = ~np.isnan(past.state(start))
    if seen.any() and (covered := np.mean(~np.isnan(values[seen]))) < _LEAST_COVERED:
        raise DataError(
            f"{name} covers only {covered:.0%} of the observed cells. Give one over the same "
            "place, or narrow the observations with --box."
        )


def _check_station(name: str, source: Any, truth: xr.DataArray) -> None:
    place: list[Any] = [getattr(source, "coords", {}).get(axis) for axis in ("lon", "lat")]
    if any(part is None for part in place) or not is_placed(truth):
        return
    west, south, east, north = edges_of(truth)
    lon, lat = (float(np.mean(part)) for part in place)
    turned = wrapped(lon, (west + east) / 2)
    apart, own, nearest = np.radians(
        [turned - np.clip(turned, west, east), lat, np.clip(lat, south, north)]
    )
    cosine = np.sin(own) * np.sin(nearest) + np.cos(own) * np.cos(nearest) * np.cos(apart)
    if (km := KM_PER_DEGREE * np.degrees(np.arccos(cosine.clip(-1, 1)))) > _FARTHEST_STATION:
        raise DataError(
            f"{name} does not cover the observations' place: its station, at longitude {lon:g} "
            f"and latitude {lat:g}, is {km:,.0f} km outside their area, and the limit is "
            f"{_FARTHEST_STATION} km. Give a nearer station, or a grid."
        )


class Series:
    """A quantity's mean over each step from frame `first` on: one number, or a map."""

    def __init__(self, name: str, source: Any, past: Past, times: np.ndarray, first: int) -> None:
        self._name, self._past, self._times, self._first = name, past, times, first
        self._steady = self._frames = self._by_step = None
        self._dated = isinstance(source, xr.DataArray) and is_dated(times)
        if np.ndim(source) == 0:
            self._steady = np.asarray(source, float)
        elif np.ndim(source) == 1:
            _check_station(name, source, past.truth)
            self._by_step = self._station(source)
        elif np.ndim(source) == 2 or len(field := as_field(source)) == 1:
            self._steady = self._complete(self._single(source), first)
        elif self._dated and is_dated(own := field.time.values):
            slack = typical_step(own) + past.step(first)
            if own[0] - slack > times[first] or own[-1] + slack < times[-1]:
                raise self._uncovered(span_text(times[first:]), f"it runs from {span_text(own)}")
            self._frames = matched_to(name, field, past.truth, times[first:])
        else:
            self._dated, field = False, field[self._skipped(len(field)) :]
            self._frames = matched_to(name, field, past.truth, field.time.values)

    def over(self, frame: int) -> np.ndarray:
        """The mean from a frame to the next."""
        step = frame - self._first
        if self._steady is not None:
            return self._steady
        if self._by_step is not None:
            return self._by_step[step]
        assert self._frames is not None
        one, other = self._frames[step], self._frames[step + self._dated]
        mean = (np.fmin(one, other) + np.fmax(one, other)) / 2
        if np.isnan(mean).all():
            raise self._uncovered(span_text(self._times[frame : frame + 2]), "it has a gap there")
        return self._complete(mean, self._first)

    def _single(self, source: Any) -> np.ndarray:
        return one_map(self._name, source, self._past.truth)

    def _complete(self, values: np.ndarray, start: int) -> np.ndarray:
        """A model's coast is seldom the truth's, so its nearest value reaches into the gap."""
        check_place(self._name, values, self._past, start)
        return np.nan_to_num(nearest_known(values))

    def _skipped(self, count: int) -> int:
        """Values with no dates go with the truth's frames, or else begin at the start."""
        steps = len(self._times) - 1
        if count < steps - self._first:
            raise DataError(
                f"{self._name} has {count} frames, and the simulation takes {steps - self._first} "
                "steps. Give a frame for each."
            )
        return self._first if count >= steps else 0

    def _station(self, source: Any) -> np.ndarray:
        values, edges = np.asarray(source, float), self._times[self._first :]
        own = source[source.dims[0]].values if self._dated else np.arange(0)
        if not is_dated(own):
            means = values[self._skipped(len(values)) :][: len(edges) - 1]
        elif (valid := np.isfinite(values)).any():
            order = np.argsort(own[valid])
            own, values = own[valid][order], values[valid][order]
            bounds, middles = np.searchsorted(own, edges), edges[:-1] + np.diff(edges) / 2
            counts, sums = np.diff(bounds), np.diff(np.r_[0, values.cumsum()][bounds])
            nearest = np.searchsorted(own[:-1] + np.diff(own) / 2, middles)
            close = np.abs(own[nearest] - middles) <= 2 * typical_step(own)
            means = np.where(close, values[nearest], np.nan)
            np.divide(sums, counts, out=means, where=counts > 0)
        else:
            means = np.full(len(edges) - 1, np.nan)
        if (gaps := np.flatnonzero(~np.isfinite(means))).size:
            span = f"{iso(edges[gaps[0]])} to {iso(edges[gaps[-1] + 1])}"
            raise self._uncovered(span, f"it has no value in {gaps.size} of {len(means)} steps")
        return means

    def _uncovered(self, span: str, reason: str) -> DataError:
        return DataError(
            f"{self._name} does not cover the period {span}: {reason}. Give one that does, or "
            "narrow the observations with --start and --end."
        )
