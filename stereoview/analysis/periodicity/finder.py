"""The rhythms of an area: their periods, their strength, and where they are strong."""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.periodicity.folding import band_ratios, power_ratios
from stereoview.analysis.periodicity.grids import GridRecord
from stereoview.analysis.periodicity.maps import ratio_map
from stereoview.analysis.periodicity.red_noise import chance_of
from stereoview.analysis.periodicity.samples import SampleRecord
from stereoview.analysis.periodicity.search import cycle_of, search
from stereoview.analysis.periodicity.series import LEAST_CYCLES, Series
from stereoview.data.coast import Box
from stereoview.data.selection import box_near, empty_box_error, no_dates_error, within_dates
from stereoview.dates import is_dated, span_text
from stereoview.errors import DataError, SettingError
from stereoview.options import numbers, updated
from stereoview.reading import Gridding, Selection
from stereoview.studies import Periodicity, Rhythm

log = logging.getLogger(__name__)

_LEAST_TIMES = 6
_CURVE_POINTS = 300
_MOST_TILES = 64


def periods(
    data: Any,
    *,
    box: Any = None,
    start: Any = None,
    end: Any = None,
    period: float | str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Find the periods with which an area's values rise and fall.

    Parameters
    ----------
    data : samples, field or ndarray
    box : (west, south, east, north), optional
        In degrees, or in columns and rows where the data has no place.
    start, end : date or frame index, optional
        Both are included.
    period : float, optional
        Test this period alone, in days, in place of a search.
    **options
        `transform` and `significance`.

    Returns
    -------
    pandas.DataFrame
        `days` (frames, where there are no dates), `power_ratio`, `p_value` and `significant`; the
        most significant first. `p_value` allows for red noise and for all the periods searched.
        It has no rows if the values do not change with time. `attrs` hold the shortest and longest
        period `searched`; and `slower`, a sentence, if something is too slow for the window.

    References
    ----------
    Cai et al. (2007), "Visual transformation for interactive spatio-temporal data mining".

    Examples
    --------
    >>> wave = np.sin(2 * np.pi * np.arange(200) / 16)[:, None, None]
    >>> table = periods(wave + np.random.default_rng(0).normal(size=(200, 4, 4)))
    >>> table.days[table.significant].round().tolist()
    [16.0]
    """
    table = PeriodFinder(data, **options).table(box, start, end, period)
    if "slower" in table.attrs:
        log.warning(table.attrs["slower"])
    return table


def power_map(
    data: Any,
    days: float | str,
    *,
    box: Any = None,
    start: Any = None,
    end: Any = None,
    cell: float | str | None = None,
    **options: Any,
) -> xr.DataArray:
    """Map the share of each cell's variance that repeats every `days`.

    Samples are binned into square cells, `cell` degrees wide. The rest is as for `periods`.

    Returns
    -------
    xarray.DataArray, shape (1, y, x)
        The power ratio, less what noise would give; NaN where there are too few values. Its
        coordinates `p_value` and `bins` give each cell's own test, and its number of values.
    """
    return PeriodFinder(data, **options).power_map(days, box, start, end, cell)


@dataclass(frozen=True)
class Rhythms:
    table: pd.DataFrame  # as `periods` gives it
    curve: pd.DataFrame  # power_ratio against days, ascending
    series: pd.DataFrame  # value against time: the area's mean, less its sites' levels


@dataclass(frozen=True)
class Periodogram:
    power_ratio: np.ndarray  # over (tiles y, tiles x, periods); NaN where a tile cannot tell
    days: np.ndarray  # evenly spaced in their logarithm
    x_edges: np.ndarray
    y_edges: np.ndarray


class PeriodFinder:
    """Data prepared once, so that any box and time window is answered at once.

    A grid is read by the first query. Several threads may share one finder.
    """

    def __init__(self, data: Any, **options: Any) -> None:
        self._how = updated(Periodicity(), options)
        kind = SampleRecord if isinstance(data, pd.DataFrame) else GridRecord
        self._record: SampleRecord | GridRecord = kind(data, self._how.transform)
        self.extent: Box = self._record.extent
        self.times: np.ndarray = self._record.times
        self._unit = "days" if is_dated(self.times) else "frames"

    def _selected(self, box: Any, start: Any, end: Any) -> tuple[Box, slice]:
        record, times = self._record, slice(0, len(self.times))
        if box is None:
            box = self.extent
        elif record.placed:
            box = box_near(updated(Selection(), {"box": box}).box or self.extent, self.extent)
        else:
            try:
                box = numbers("0,0,40,30")(box)
            except ValueError as error:
                raise SettingError(f"box cannot be {box!r}: {error}.") from None
        if not record.holds_some(box):
            raise empty_box_error(box, self.extent)
        if start is not None or end is not None:
            times = _window(record.times, start, end)
        return box, times

    def _series(self, box: Box, times: slice, once: bool = False) -> Series:
        record = self._record
        if once and isinstance(record, GridRecord):
            series = record.series_alone(box, times)
        else:
            series = record.series(box, times)
        if len(series.days) < _LEAST_TIMES or series.limits[0] >= series.limits[1]:
            raise DataError(
                f"The box and window are too short or too empty to show a period: they hold values "
                f"at {len(series.days)} times, and {_LEAST_TIMES} or more are needed. Widen them."
            )
        return series

    def _checked(self, period: Any, series: Series, times: slice) -> float:
        days, (shortest, longest) = updated(Rhythm(), {"period": period}).period, series.limits
        unit = self._unit
        if days is None:
            raise SettingError("Give the period to map, in days.")
        if days > longest:
            raise SettingError(
                f"The window is too short for a period of {days:g} {unit}: its values span "
                f"{series.span:.4g} {unit}, within {span_text(self._record.times[times])}, and two "
                f"cycles are needed. Widen it, or choose a period up to {series.span / 2:.4g}."
            )
        if days < shortest * LEAST_CYCLES / 2:
            raise SettingError(
                f"A period of {days:g} {unit} is too short for values {shortest / 2:.3g} {unit} "
                f"apart. Choose one from {shortest:.3g} up."
            )
        return days

    def table(
        self, box: Any = None, start: Any = None, end: Any = None, period: Any = None
    ) -> pd.DataFrame:
        """As `periods`. It reads only what it is asked about, and keeps nothing for `query`."""
        box, times = self._selected(box, start, end)
        series = self._series(box, times, once=True)
        if period is None:
            return self._searched(series)
        days = self._checked(period, series, times)
        return self._table(series, [(days, chance_of(series, 1 / days))])

    def _searched(self, series: Series) -> pd.DataFrame:
        finds, slower = search(series, self._how.significance, is_dated(self.times))
        table = self._table(series, [(find.days, find.p_value) for find in finds])
        if slower:
            table.attrs["slower"] = (
                f"Something slower than {series.limits[1]:.4g} {self._unit} is there, and the "
                "window is too short to give its period: two cycles are needed."
            )
        return table

    def _table(self, series: Series, finds: list[tuple[float, float]]) -> pd.DataFrame:
        """Each period's ratio is of what the other significant ones leave."""
        rest, cycles, ratios = series, {}, []
        for days in (days for days, chance in finds if chance < self._how.significance):
            cycles[days] = cycle_of(rest, days)[0]
            rest = replace(rest, values=rest.values - cycles[days])
        for days, _ in finds:
            own = replace(rest, values=rest.values + cycles.get(days, 0))
            share = own.values.var() / (series.values.var() or 1)
            ratios.append(min(power_ratios(own, np.array([days]))[0] * share, 1))
        days, chances = np.reshape(finds, (-1, 2)).T
        table = pd.DataFrame({"days": days, "power_ratio": np.array(ratios), "p_value": chances})
        table["significant"] = chances < self._how.significance
        table.attrs = {"searched": series.limits, "transform": self._record.transform.name}
        return table

    def query(self, box: Any = None, start: Any = None, end: Any = None) -> Rhythms:
        """The periods of a box and a time window, and the curves that go with them."""
        series = self._series(*self._selected(box, start, end))
        table = self._searched(series)
        days, ratios = band_ratios(series, np.geomspace(*series.limits, _CURVE_POINTS))
        days, ratios = np.r_[days, table.days], np.r_[ratios, power_ratios(series, table.days)]
        order = np.argsort(days)
        times = self._record.times[np.searchsorted(self._record.days, series.days)]
        return Rhythms(
            table,
            pd.DataFrame({"days": days[order], "power_ratio": ratios[order]}),
            pd.DataFrame({"time": times, "value": series.values}),
        )

    def power_map(
        self, days: Any, box: Any = None, start: Any = None, end: Any = None, cell: Any = None
    ) -> xr.DataArray:
        box, times = self._selected(box, start, end)
        period = self._checked(days, self._schedule(box, times), times)
        return ratio_map(self._record, period, box, times, updated(Gridding(), {"cell": cell}).cell)

    def _schedule(self, box: Box, times: slice) -> Series:
        """A series with the selection's times. A grid's are known without reading it."""
        days = self._record.days[times]
        if isinstance(self._record, GridRecord) and len(days) >= _LEAST_TIMES:
            return Series(days, days, days)
        return self._series(box, times)

    def periodogram(
        self,
        box: Any = None,
        start: Any = None,
        end: Any = None,
        tiles: tuple[int, int] = (6, 8),
        bands: int = 48,
    ) -> Periodogram:
        """The power ratio against period in each of `tiles` (along y, along x)."""
        if not (1 <= min(tiles) <= max(tiles) <= _MOST_TILES and 2 <= bands <= 1000):
            raise SettingError(f"Give 1 to {_MOST_TILES} tiles along a side, and 2 to 1000 bands.")
        box, times = self._selected(box, start, end)
        days = np.geomspace(*self._schedule(box, times).limits, bands)
        y_edges = np.linspace(box[1], box[3], tiles[0] + 1)
        x_edges = np.linspace(box[0], box[2], tiles[1] + 1)
        ratios = np.full((*tiles, bands), np.nan, np.float32)
        for row, (south, north) in enumerate(pairwise(y_edges)):
            for column, (west, east) in enumerate(pairwise(x_edges)):
                tile = west, south, east, north
                series = self._record.holds_some(tile) and self._record.series(tile, times)
                if series and len(series.days) >= 4 * _LEAST_TIMES:
                    shown = (days >= 0.99 * series.limits[0]) & (days <= 1.01 * series.limits[1])
                    ratios[row, column, shown] = band_ratios(series, days)[1][shown]
        return Periodogram(ratios, days, x_edges, y_edges)


def _window(times: np.ndarray, start: Any, end: Any) -> slice:
    selection = updated(Selection(), {"start": start, "end": end})
    if is_dated(times):
        kept = within_dates(times, selection)
    elif all(side is None or isinstance(side, int | np.integer) for side in (start, end)):
        index = np.arange(len(times))
        kept = (index >= (start or 0)) & (index <= (len(times) if end is None else end))
    else:
        raise SettingError("The data has no dates, so give start and end as frame indices.")
    if not kept.any():
        raise no_dates_error(times, selection)
    return slice(int(kept.argmax()), len(kept) - int(kept[::-1].argmax()))
