"""The power ratio: the share of a series' variance that its means at each phase explain."""

from typing import Any

import numpy as np

from stereoview.analysis.periodicity.red_noise import left_by
from stereoview.analysis.periodicity.series import Series
from stereoview.kernels import kernel

PHASES = 12


def adjusted(ratio: Any, count: Any, phases: Any) -> Any:
    """A power ratio less what white noise would give, which is (phases - 1) / (count - 1).

    Examples
    --------
    >>> round(adjusted(0.4, count=6, phases=3), 9)
    0.0
    """
    return 1 - (1 - ratio) * (count - 1) / (count - phases)


def power_ratios(series: Series, periods: np.ndarray) -> np.ndarray:
    """The adjusted ratio at each period, from 0 to 1. A trend counts as variance unexplained."""
    left = left_by(series.line, series.values)
    if not left.any():
        return np.zeros(len(periods))
    explained, phases = _folded(series.days - series.days[0], left, np.asarray(periods, float))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = adjusted(explained / (left @ left), len(left), phases)
    return (np.where(phases < len(left), ratios, 0) * left.var() / series.values.var()).clip(0, 1)


def band_ratios(series: Series, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strongest period in the band around each log-spaced centre, and its power ratio.

    Peaks at short periods are far narrower than the bands, and would fall between the centres.
    """
    frequencies, powers = series.spectrum(left_by(series.line, series.values))
    half = np.sqrt(centres[1] / centres[0])
    firsts, lasts = (np.searchsorted(frequencies, side / centres) for side in (1 / half, half))
    periods = np.array(
        [
            1 / frequencies[first + powers[first:last].argmax()] if last - first > 1 else centre
            for first, last, centre in zip(firsts, lasts, centres, strict=True)
        ]
    )
    return periods, power_ratios(series, periods)


@kernel
def _folded(
    days: np.ndarray, values: np.ndarray, periods: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At each period, the sum of squares of the phases' means, and how many phases have one."""
    explained, phases = np.zeros(len(periods)), np.zeros(len(periods))
    sums, counts, at = np.empty(PHASES), np.empty(PHASES), np.empty(len(days), np.uint8)
    for index, period in enumerate(periods):
        sums[:], counts[:] = 0, 0
        for i in range(len(days)):
            turns = days[i] / period + 0.5 / PHASES
            at[i] = min((turns - np.floor(turns)) * PHASES, PHASES - 1)
        for i in range(len(days)):
            sums[at[i]] += values[i]
            counts[at[i]] += 1
        for phase in range(PHASES):
            if counts[phase]:
                explained[index] += sums[phase] ** 2 / counts[phase]
                phases[index] += 1
    return explained, phases
