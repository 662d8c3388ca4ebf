"""Samples in the order of time, and how many of them a prediction may know."""

import logging
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stereoview.data.quantity import number_text
from stereoview.data.tabular.layout import on_earth
from stereoview.dates import DAY, duration_text, iso, span_of
from stereoview.errors import DataError, SettingError

log = logging.getLogger(__name__)

MOST_TRAINING_ROWS = 100_000
_STALE_AFTER = np.timedelta64(14, "D")  # beyond the lead


class Places(NamedTuple):
    """Rows to predict at, in the order of time. Rows often share a site, which is stored once."""

    time: np.ndarray
    cutoff: np.ndarray  # the latest moment that each may know of
    known: np.ndarray  # the number of samples up to it
    site: np.ndarray
    lon: np.ndarray  # of each site
    lat: np.ndarray

    def rows(self, chosen: Any) -> "Places":
        site, used = pd.factorize(self.site[chosen])
        parts = (column[chosen] for column in (self.time, self.cutoff, self.known))
        return Places(*parts, site, self.lon[used], self.lat[used])  # type: ignore[call-arg]


class History:
    """Whatever is worked out for a row here depends only on the samples that it may know."""

    def __init__(self, samples: Any, level: Any, lead: float) -> None:
        table = tidy(samples, "samples", ("time", "lon", "lat", "value"))
        table = table[table.time.notna() & np.isfinite(table[["lon", "lat", "value"]]).all(axis=1)]
        if table.empty:
            raise DataError("No sample has a time, a place and a value. Give some that do.")
        check_places(table, "samples")
        self.table = table.sort_values(["time", "lon", "lat", "value"], ignore_index=True)
        self.level, self.lead = checked_level(level), span_of(lead)
        self.time, self.values = self.table.time.to_numpy(), self.table.value.to_numpy()
        self.events = self.values >= self.level
        self.ratio = self.values / self.level if self.level > 0 else 1.0 * self.events
        self._events_among = np.r_[0, self.events.cumsum()]
        self.own = self.places(self.time, self.table.lon.to_numpy(), self.table.lat.to_numpy())

    def known_at(self, time: Any) -> Any:
        return np.searchsorted(self.time, time - self.lead, "right")

    def places(self, time: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> Places:
        site, sites = pd.factorize(lon + 1j * lat)
        return Places(time, time - self.lead, self.known_at(time), site, sites.real, sites.imag)

    def events_among(self, known: Any) -> Any:
        return self._events_among[known]

    def base_rate(self, known: Any) -> Any:
        """The share of events so far. It starts from one in four, and never reaches 0 or 1."""
        return (self.events_among(known) + 1) / (known + 4)

    def warn_if_stale(self, times: np.ndarray) -> None:
        """Name the latest time whose newest usable sample is far older than the lead."""
        known = self.known_at(times)
        stale = times[(known > 0) & (times - self.time[known - 1] > self.lead + _STALE_AFTER)]
        if stale.size:
            due = stale.max()
            newest = self.time[self.known_at(due) - 1]
            log.warning(
                "The newest sample usable for %s is from %s, %d days earlier, where the lead is "
                "%s. A low probability is then no all-clear: add newer samples.",
                *(iso(due)[:10], iso(newest)[:10], (due - newest) // DAY, duration_text(self.lead)),
            )

    def check_classes(self, known: int) -> None:
        events, values = self.events_among(known), self.values[:known]
        if known and events in (0, known):
            raise DataError(
                f"The training data has only one class: all {known:,} samples up to "
                f"{iso(self.time[known - 1])} are {'at or above' if events else 'below'} the level "
                f"of {number_text(self.level)}. They run from {number_text(values.min())} to "
                f"{number_text(values.max())}: choose a level in between, or give more samples."
            )


def refits(known: np.ndarray, growth: float = 0.1, steps: int = 1) -> list[tuple[int, slice]]:
    """Runs of rows that share a fit, each with the number of samples that it is fitted on.

    A fit is renewed whenever the samples have grown by the share `growth`, so the dates of refits
    depend on the past alone, and all the fits together cost a fixed multiple of the last. `steps`
    divides each run into that many.

    Examples
    --------
    >>> [(size, rows.start, rows.stop) for size, rows in refits(np.array([5, 100, 101, 200]))]
    [(5, 0, 1), (94, 1, 3), (196, 3, 4)]
    """
    sizes = [0]
    while sizes[-1] <= known.max(initial=0):
        start = sizes[-1]
        more = max(int(min(start, MOST_TRAINING_ROWS) * growth), 1)
        sizes += [start + more * step // steps for step in range(1, steps + 1)]
    runs = pairwise(np.searchsorted(known, sizes).tolist())
    return [(size, slice(*run)) for size, run in zip(sizes, runs, strict=False) if run[0] < run[1]]


def days_of(time: np.ndarray) -> np.ndarray:
    return (time - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def month_of(time: np.ndarray) -> np.ndarray:
    return time.astype("datetime64[M]").astype(int) % 12


def as_times(times: Any, what: str) -> np.ndarray:
    """Dates of any spelling or zone, in UTC."""
    given = pd.Series(times)
    try:
        if pd.api.types.is_numeric_dtype(given) and given.notna().any():
            raise ValueError("they are plain numbers")
        dates = pd.to_datetime(given, utc=True, format="ISO8601")
    except (ValueError, TypeError) as error:
        reason = str(error).split(". ")[0]
        raise DataError(f"The {what} are not dates such as 2018-09-14: {reason}.") from error
    return dates.dt.tz_localize(None).to_numpy().astype("datetime64[us]")


def tidy(given: Any, what: str, columns: tuple[str, ...]) -> pd.DataFrame:
    """A copy of a table, with dates in `time` and floats in the rest of `columns`."""
    needs = f"The {what} must be a table with the columns {', '.join(columns)}"
    try:
        table = pd.DataFrame(given).reset_index(drop=True)
    except (ValueError, TypeError) as error:
        raise DataError(f"{needs}. For a file, call stereoview.load_samples.") from error
    if wrong := [name for name in columns if list(table.columns).count(name) != 1]:
        raise DataError(f"{needs}, each once. Add or rename {' and '.join(wrong)}.")
    for name in columns:
        if name == "time":
            table[name] = as_times(table[name], f"times of the {what}")
        else:
            table[name] = as_numbers(table[name], what)
    table.attrs = getattr(given, "attrs", {})
    return table


def as_numbers(column: pd.Series, what: str) -> np.ndarray:
    try:
        return pd.to_numeric(column).to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise DataError(
            f"The column {column.name!r} of the {what} must hold numbers. {error}: mend it."
        ) from error


def check_places(table: pd.DataFrame, what: str) -> None:
    faults = {
        "no time": table.time.isna().to_numpy(),
        "no longitude and latitude in degrees": ~on_earth(table.lon.values, table.lat.values),
    }
    for fault, rows in faults.items():
        if rows.any():
            row = table.index[rows.argmax()] + 1
            raise DataError(f"Row {row} of the {what} has {fault}. Mend or remove it.")


def checked_level(level: Any) -> float:
    try:
        if np.isfinite(float(level)):
            return float(level)
    except (TypeError, ValueError):
        pass
    raise SettingError(f"level cannot be {level!r}: expected a number, as in 5000.")
