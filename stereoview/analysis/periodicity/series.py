"""An area's values as one series in time, with each site's own level taken out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import fft

from stereoview.dates import DAY, is_dated
from stereoview.errors import SettingError

LEAST_CYCLES = 1.9  # two, less the slack of a calendar
APART = 1.5  # cycles over the span, within which two frequencies are one

_SKEWED = 1.5
_ROUNDS = 15
_MOST_SPELLS = 200
_OVERSAMPLING = 4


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


def days_of(times: np.ndarray) -> np.ndarray:
    return (times - times[0]) / DAY if is_dated(times) else (times - times[0]).astype(float)


@dataclass(frozen=True, eq=False)
class Series:
    days: np.ndarray  # ascending
    values: np.ndarray
    counts: np.ndarray  # the sites behind each value

    @cached_property
    def gap(self) -> float:
        return float(np.median(np.diff(self.days)))

    @cached_property
    def span(self) -> float:
        return float(self.days[-1] - self.days[0] + self.gap)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The shortest and longest period that the times can show."""
        gaps = np.diff(self.days)
        return 2 * float(max(np.quantile(gaps, 0.1), gaps.mean() / 6)), self.span / LEAST_CYCLES

    @cached_property
    def line(self) -> np.ndarray:
        """Columns for a constant and a trend."""
        return np.column_stack(
            [np.ones(len(self.days)), (self.days - self.days.mean()) / self.span]
        )

    def binned(self, width: float, offset: float) -> "Series":
        """The means over bins of `width` days, whose edges are shifted by a share of a bin."""
        _, bins = np.unique(
            np.floor((self.days - self.days[0]) / width + offset), return_inverse=True
        )
        total = np.bincount(bins, self.counts)
        days, values = (
            np.bincount(bins, self.counts * v) / total for v in (self.days, self.values)
        )
        return Series(days, values, total)

    def tamed(self) -> "Series":
        """With outliers pulled in, so that no test rests on one or two values."""
        middle, reach = self.values.mean(), 3 * self.values.std()
        return replace(self, values=self.values.clip(middle - reach, middle + reach))

    def spectrum(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Frequencies within the limits, and |Σ value exp(iωt)|² at each."""
        shortest, longest = self.limits
        step = shortest / 6
        size = fft.next_fast_len(int(_OVERSAMPLING * self.span / step), real=True)
        slots = np.rint((self.days - self.days[0]) / step).astype(int)
        sums = fft.rfft(np.bincount(slots, values).astype(np.float32), size)
        kept = slice(int(np.ceil(size * step / longest)), size // 6 + 1)
        return fft.rfftfreq(size, step)[kept], np.abs(sums[kept]).astype(float) ** 2


def site_levels(
    weights: Any, by_time: np.ndarray, by_site: np.ndarray, days: np.ndarray, variance: float
) -> np.ndarray:
    """Each site's own level, in the model: value = site + spell of time + noise.

    A difference that could be either goes to the sites, so that visiting rich sites in summer does
    not make summer rich. Only sites seen in the same spell can show that the spell was the cause.

    Parameters
    ----------
    weights : dense or sparse matrix, shape (times, sites)
    by_time, by_site : ndarray
        The weighted sums of the values.
    variance : float
        Of one value about its site's level.
    """
    spells = ((days - days[0]) / (np.ptp(days) or 1) * (_MOST_SPELLS - 1)).astype(int)
    visits = np.maximum(np.ones(len(days), weights.dtype) @ weights, 1e-9)
    counts = np.bincount(spells, weights @ np.ones(len(visits), weights.dtype))

    def left_in_spells(levels: np.ndarray) -> np.ndarray:
        return np.bincount(spells, by_time - weights @ levels.astype(weights.dtype))

    levels, used = by_site / visits, counts > 0
    # How much spells truly differ, less two standard errors: noise alone must move no level.
    scatter = (left_in_spells(levels)[used] ** 2 / counts[used]).sum()
    between = (scatter - variance * (used.sum() + np.sqrt(8 * used.sum()))) / max(counts.sum(), 1)
    for _ in range(_ROUNDS if between > 0 else 0):
        effects = left_in_spells(levels) / (counts + variance / between + 1e-9)
        levels = (by_site - effects[spells].astype(weights.dtype) @ weights) / visits
    return levels


def site_adjusted(
    weights: Any, by_time: np.ndarray, by_site: np.ndarray, days: np.ndarray, variance: float
) -> Series:
    """The mean at each time of the values less their `site_levels`."""
    levels = site_levels(weights, by_time, by_site, days, variance).astype(weights.dtype)
    counts = (weights @ np.ones(len(levels), weights.dtype)).astype(float)
    used = counts > 0
    values = (by_time - weights @ levels)[used] / counts[used]
    # What is left of values that never change is rounding.
    flat = not used.any() or np.ptp(values) <= 1e-5 * np.abs(levels).max()
    return Series(days[used], values * (not flat), counts[used])
