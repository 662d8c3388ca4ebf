"""Changes too slow for the window, whose power spills into the longest periods searched."""

import numpy as np

from stereoview.analysis.periodicity.red_noise import chance_of, left_by, sinusoid
from stereoview.analysis.periodicity.series import APART, LEAST_CYCLES, Series

_CYCLES = np.linspace(0.4, LEAST_CYCLES, 31)  # over the span
_BINS, _SHARE_BINS = 200, 50
_NAMED_ODDS = 20  # in favour of a period that was named beforehand
_LEAST_SHARE, _MOST_CHANCE = 0.4, 1e-3


def is_at_limit(series: Series, period: float) -> bool:
    return period >= series.limits[1] * (1 - 1e-6)


def slower_behind(series: Series, period: float, named: bool) -> float | None:
    """The frequency, at or beyond the search's limit, of which a period is only the flank."""
    if series.span / period >= LEAST_CYCLES + APART:
        return None
    frequency = _best_slow(series)
    if is_at_limit(series, period) and not named:
        return max(frequency, 1 / period - 0.9 * APART / series.span)  # so that it is not met again
    if frequency * series.span > _CYCLES[-2] + 1e-9:  # still rising into the periods searched
        return None
    odds = _NAMED_ODDS if named else 1
    return (
        frequency if odds * chance_of(series, frequency) < chance_of(series, 1 / period) else None
    )


def is_mostly_slow(series: Series) -> bool:
    """Whether a wave beyond the limit explains much of what a line leaves, unlike white noise."""
    series = series.binned(series.span / _SHARE_BINS, 0)
    left = left_by(series.line, series.values).var()
    if left <= 1e-9 * series.values.var():
        return False
    share = min(sinusoid(series, _best_slow(series)).var() / left, 1)
    return share > _LEAST_SHARE and (1 - share) ** ((len(series.days) - 4) / 2) < _MOST_CHANCE


def _best_slow(series: Series) -> float:
    binned, frequencies = series.binned(series.span / _BINS, 0), _CYCLES / series.span
    return float(frequencies[np.argmax([sinusoid(binned, f).var() for f in frequencies])])
