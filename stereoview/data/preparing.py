"""Average a field, take its anomaly, or fill its gaps. Frames are worked out as they are used."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.directions import blending
from stereoview.data.field import DIMS
from stereoview.data.lazy import Frames, frames_of, observed, values_from
from stereoview.data.quantity import Quantity
from stereoview.data.spans import SECOND, mean_of, middles_of, totals_over
from stereoview.dates import DAY, duration_text, is_dated, iso, period, span_of, typical_step
from stereoview.errors import DataError, SettingError
from stereoview.reading import Preparing, Selection


def with_history(selection: Selection, preparing: Preparing) -> Selection:
    """`selection`, from early enough that its first frame has a past to be prepared from."""
    days = (preparing.baseline + preparing.lag) * preparing.anomaly + (preparing.fill or 0)
    if not selection.start or not days:
        return selection
    return replace(selection, start=iso(period(selection.start)[0] - span_of(days)))


def prepared(data: xr.DataArray, preparing: Preparing, start: str | None) -> xr.DataArray:
    """A lazy field: averaged, then as an anomaly, then filled, and cut to begin at `start`."""
    if not is_dated(data.time.values):
        raise SettingError("The data has no dates, so average, anomaly and fill cannot apply.")
    data, first = observed(data), period(start)[0] if start else data.time.values[0]
    notes, kept = [], data.time.values >= first
    if not kept.any():
        raise DataError(f"Nothing lies at or after {start}. Choose an earlier start.")
    if preparing.average:
        count, unit = int(preparing.average[:-1]), preparing.average[-1]
        data, last_members = _averaged(data, count, unit, first)
        kept = kept[last_members]
        length = np.timedelta64(count, unit).astype("timedelta64[s]")  # type: ignore[call-overload]
        notes.append(f"mean of {duration_text(length)}")
    if preparing.anomaly:
        baseline, lag = span_of(preparing.baseline), span_of(preparing.lag)
        data = _anomaly(data, baseline, lag)
        ending = f", ending {duration_text(lag)} before" if lag else " before"
        notes.append(f"less the mean of the {preparing.baseline:g} days{ending}")
    if preparing.fill:
        data = _filled(data, span_of(preparing.fill))
        notes.append(f"gaps filled from up to {duration_text(span_of(preparing.fill))} before")
    return data.isel(time=slice(int(kept.argmax()), None)).assign_attrs(prepared="; ".join(notes))


def _averaged(
    data: xr.DataArray, count: int, unit: str, first: np.datetime64
) -> tuple[xr.DataArray, np.ndarray]:
    """Means over periods, stamped at their starts, and the last frame that went into each.

    Months are counted from January, and other periods from the first day.
    """
    times = middles_of(data)  # an hour's rain that is stamped at midnight fell the day before
    origin = first.astype("datetime64[Y]" if unit == "M" else "datetime64[D]")
    step = np.timedelta64(count, unit)  # type: ignore[call-overload]
    periods, firsts = np.unique((times.astype(f"M8[{unit}]") - origin) // step, return_index=True)
    stops = np.r_[firsts[1:], len(times)]

    def read(source: np.ndarray | Frames, frames: np.ndarray) -> np.ndarray:
        runs = (np.arange(firsts[frame], stops[frame]) for frame in frames.tolist())
        return np.stack([mean_of(*totals_over(source, run)) for run in runs])

    means = data.drop_vars(["lead", "support"], errors="ignore").isel(time=slice(len(periods)))
    means = means.copy(
        deep=False,
        data=values_from(blending(data, lambda source: partial(read, source)), means.shape),
    )
    means.attrs = {key: value for key, value in data.attrs.items() if "gridding_" not in key}
    days = step.astype("timedelta64[s]") / DAY
    means.attrs |= {"stamped": "start", "cell_methods": "time: mean", "period_days": days}
    return means.assign_coords(time=(origin + periods * step).astype(times.dtype)), stops - 1


@dataclass(eq=False)
class _Trailing:
    """Works through frames in order, carrying a state on from one to the next where it can."""

    source: np.ndarray | Frames
    firsts: np.ndarray  # each frame looks back to this one
    # A list, so that two threads never take the same state.
    spare: list[Any] = field(default_factory=list)

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        values = np.empty((len(frames), *self.source.shape[1:]), np.float32)
        try:
            last, state = self.spare.pop()
        except IndexError:
            last, state = -1, None
        for value, frame in zip(values, frames.tolist(), strict=True):
            continues = state is not None and self.firsts[frame] <= last <= frame
            state = self.step(value, frame, last, state if continues else None)
            last = frame
        self.spare[:] = [(last, state)]
        return values

    def step(self, value: np.ndarray, frame: int, last: int, state: Any) -> Any:
        raise NotImplementedError


@dataclass(eq=False)
class _Anomaly(_Trailing):
    stops: np.ndarray = field(kw_only=True)

    def step(self, value: np.ndarray, frame: int, last: int, state: Any) -> Any:
        if state is None:
            state = totals_over(self.source, np.arange(self.firsts[frame], self.stops[frame]))
        else:
            gained, lost = (
                totals_over(self.source, np.arange(ends[last], ends[frame]))
                for ends in (self.stops, self.firsts)
            )
            state = [old + more - less for old, more, less in zip(state, gained, lost, strict=True)]
        value[:] = self.source[frame] - mean_of(*state)
        return state


def _anomaly(data: xr.DataArray, baseline: np.timedelta64, lag: np.timedelta64) -> xr.DataArray:
    """Each frame less the mean of a stretch that ends `lag` before it (Stumpf et al. 2003)."""
    times = data.time.values
    stops = np.searchsorted(times, times - max(lag, SECOND), "right")
    firsts = np.searchsorted(times, times - lag - baseline, "right" if lag else "left")
    if (firsts >= stops).all():
        raise DataError(
            f"No frame has another in the {duration_text(baseline)} that end {duration_text(lag)} "
            f"before it: there are {len(times)}, every {duration_text(typical_step(times))}. Give "
            "more of the record, or change baseline and lag."
        )
    read = _Anomaly(frames_of(data), firsts, stops=stops)
    anomaly = data.copy(deep=False, data=values_from(read, data.shape))
    anomaly.attrs = {key: value for key, value in data.attrs.items() if key != "standard_name"}
    return anomaly.assign_attrs(long_name=f"{Quantity(data).title} anomaly", is_anomaly="true")


@dataclass(eq=False)
class _Latest(_Trailing):
    def step(self, value: np.ndarray, frame: int, last: int, state: Any) -> Any:
        latest, seen_in = state or (np.empty_like(value), np.full(value.shape, -1, np.int32))
        for index in range(last + 1 if state else self.firsts[frame], frame + 1):
            seen = ~np.isnan(own := self.source[index])
            np.copyto(latest, own, where=seen)
            np.copyto(seen_in, index, where=seen)
        value[:] = np.where(seen_in >= self.firsts[frame], latest, np.nan)
        return latest, seen_in


def _filled(data: xr.DataArray, span: np.timedelta64) -> xr.DataArray:
    """A gap takes its cell's latest value, so land stays empty and the future stays hidden."""
    times, source = data.time.values, frames_of(data)
    read = _Latest(source, np.searchsorted(times, times - span))

    def marks(frames: np.ndarray) -> np.ndarray:
        return np.isnan(source[frames]) & ~np.isnan(read(frames))

    filled = data.copy(deep=False, data=values_from(read, data.shape))
    filled.coords["filled"] = xr.Variable(DIMS, values_from(marks, data.shape, np.bool_))
    return filled
