"""The months of the year in which the event comes."""

from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.events import threshold_of
from stereoview.data.field import as_field, make_field
from stereoview.data.lazy import frames_of, observed
from stereoview.data.samples import COLUMNS
from stereoview.errors import DataError


def seasons(data: Any, *, level: float | None = None) -> pd.DataFrame:
    """Count how often the event is seen in each month of the year.

    Parameters
    ----------
    data : samples or field
    level : float, optional
        The event is a value at or above it. By default, from the data.

    Returns
    -------
    pandas.DataFrame
        A row for each `month` that has values: their number, `observed`; their `mean`; the `share`
        that reach the level; the `years` that they come from; and the `event_years`, in which any
        does. `attrs` hold the `level`.

    Examples
    --------
    >>> time = pd.to_datetime(["2020-09-01", "2021-09-01", "2021-03-01"])
    >>> samples = pd.DataFrame({"time": time, "lon": -83, "lat": 27, "value": [9, 0, 0]})
    >>> seasons(samples, level=5)[["month", "share", "event_years"]].values.tolist()
    [[3.0, 0.0, 0.0], [9.0, 0.5, 1.0]]
    """
    sums, level = (_of_samples if isinstance(data, pd.DataFrame) else _of_grid)(data, level)
    if sums.time.dtype.kind != "M":
        raise DataError("The data has no dates, and so no months.")
    dates = sums.pop("time").dt
    yearly = sums.groupby([dates.month.rename("month"), dates.year]).sum().query("observed > 0")
    months = yearly.assign(years=1, event_years=yearly.events > 0).groupby("month").sum()
    months[["mean", "share"]] = months[["total", "events"]].div(months.observed, axis=0)
    table = months[["observed", "mean", "share", "years", "event_years"]].reset_index()
    table.attrs = {"level": level}
    return table


def _of_samples(samples: pd.DataFrame, level: float | None) -> tuple[pd.DataFrame, float]:
    if not set(COLUMNS) <= set(samples.columns):
        raise DataError("A table of samples needs the columns time, lon, lat and value.")
    values = samples.value.to_numpy(np.float32)
    level = threshold_of(make_field(values[None, None], np.arange(1), attrs=samples.attrs), level)
    sums = {"observed": ~np.isnan(values), "events": values >= np.float32(level)}
    return pd.DataFrame({"time": samples.time, "total": samples.value, **sums}), level


def _of_grid(data: Any, level: float | None) -> tuple[pd.DataFrame, float]:
    field = observed(as_field(data))
    level = threshold_of(field, level)
    rows = [
        (np.nansum(frame, dtype=float), (frame == frame).sum(), (frame >= np.float32(level)).sum())
        for frame in frames_of(field)
    ]
    sums = pd.DataFrame(rows, columns=["total", "observed", "events"])
    return sums.assign(time=field.time.values), level
