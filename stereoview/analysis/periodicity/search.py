"""Find a series' periods one after another, and say how easily noise would give each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stereoview.analysis.periodicity.red_noise import (
    Fit,
    Noise,
    chance_of,
    left_by,
    sinusoid,
    slopes,
    waves,
)
from stereoview.analysis.periodicity.series import APART, Series
from stereoview.analysis.periodicity.slower import is_at_limit, is_mostly_slow, slower_behind

YEAR = 365.25
# The chance of a false find is shared out before any data is seen. Nature's two clocks are named
# beforehand, and take a fixed share. A margin stays unspent, since the tests are approximate.
_CLOCKS = {YEAR: 0.6, 1.0: 0.05}
_SPENT = 0.85
_RUNNERS_UP = 4
_MOST_FINDS = 8
_MOST_HARMONICS = 60
_FAINT = 0.02
_COMPARABLE = 0.6  # of a harmonic's power, which its fundamental needs to stand for both


@dataclass(frozen=True)
class Find:
    days: float
    expected: float  # how many as strong noise would give, among all the periods searched

    @property
    def p_value(self) -> float:
        return float(-np.expm1(-self.expected))


def search(series: Series, significance: float, dated: bool) -> tuple[list[Find], bool]:
    """The significant periods, then a few that are not; and whether something slower is there.

    The most significant comes first, but never a weak multiple before the period that it repeats.
    """
    shortest, longest = series.limits
    clocks = {days: s for days, s in _CLOCKS.items() if dated and shortest < days <= longest}
    finds: list[Find] = []
    rest, taken, least, slower = series, [0.0], 0.0, False
    runners_up: list[Find] = []
    while len(finds) < _MOST_FINDS and rest.values.var() > 1e-4 * series.values.var():
        runners_up = _candidates(rest, taken, clocks, significance)
        if not runners_up or runners_up[0].p_value >= significance:
            break
        found = _dominant(rest, [find for find in runners_up if find.p_value < significance])
        runners_up = []
        if slow := slower_behind(rest, found.days, named=found.days in clocks):
            rest = replace(rest, values=rest.values - sinusoid(rest, slow))
            taken, slower = [*taken, slow], True
            continue
        cycle, harmonics = cycle_of(rest, found.days)
        if cycle.var() < least:
            break
        # A cycle with sharp edges has faint harmonics without end, which alias to anywhere.
        least = max(least, _FAINT * cycle.var() * (len(harmonics) > 5))
        finds = _joined(finds, found, round(max(harmonics) * found.days), series)
        rest, taken = replace(rest, values=rest.values - cycle), [*taken, *harmonics]
    slower = slower or (rest.values.var() > _FAINT * series.values.var() and is_mostly_slow(rest))
    finds += [find for find in runners_up if not is_at_limit(series, find.days)]
    return sorted(finds, key=lambda find: find.expected), bool(slower)


def _power(series: Series, find: Find) -> float:
    return float(sinusoid(series, 1 / find.days).var())


def _dominant(series: Series, finds: list[Find]) -> Find:
    """The first, unless another is far stronger, and might be subtracted as its harmonic."""
    powers = np.array([_power(series, find) for find in finds])
    return finds[int(np.argmax(powers >= _COMPARABLE * powers.max()))]


def _joined(finds: list[Find], new: Find, highest: int, series: Series) -> list[Find]:
    """The finds with a new one, which takes in those that are only its harmonics.

    They are no stronger than it by much, and lie near its others, which go up to `highest`.
    """
    kept, outweighing = list(finds), [0.0]
    for find in sorted(finds, key=lambda find: -find.days):
        times = round(new.days / find.days)
        if times < 2 or abs(1 / find.days - times / new.days) * series.span >= 0.5:
            continue
        own, other = _power(series, new), _power(series, find)
        if times <= highest + 2 and own >= _COMPARABLE * other:
            kept.remove(find)
            new, highest = (
                replace(new, expected=min(new.expected, find.expected)),
                max(highest, times),
            )
        elif other > own:
            outweighing.append(find.expected)
    # A multiple shows only once the stronger period is subtracted, so it is no surer than that.
    return [*kept, replace(new, expected=max(new.expected, *outweighing))]


def _candidates(
    series: Series, taken: list[float], clocks: dict[float, float], significance: float
) -> list[Find]:
    """The highest peaks above the noise, tested in turn until one is significant."""
    fit = Fit(series.tamed())
    frequencies, powers = series.spectrum(fit.noise.weighed(fit.errors()))
    if not len(frequencies):
        return []
    some = np.geomspace(frequencies[0], frequencies[-1], 16)
    usual = (fit.noise.whitened(waves(series.days, some)) ** 2).sum(0).reshape(2, -1).sum(0)
    powers /= np.exp(np.interp(np.log(frequencies), np.log(some), np.log(usual)))
    peaks = np.flatnonzero((powers >= np.r_[0, powers[:-1]]) & (powers > np.r_[powers[1:], 0]))
    merit = powers[peaks] - np.log(_trials(series, frequencies[peaks]))

    def is_free(frequency: float, others: list[float]) -> bool:
        return bool(np.abs(np.subtract(others, frequency)).min() * series.span >= APART)

    named = [
        Find(days, chance_of(series, 1 / days) / share)
        for days, share in clocks.items()
        if is_free(1 / days, taken)
    ]
    share = _SPENT - sum(clocks.values())
    found: list[Find] = []
    for frequency in (_strongest(series), *frequencies[peaks[np.argsort(-merit)[:200]]]):
        if is_free(frequency, taken + [1 / find.days for find in found]):
            frequency = _refined(series, fit.noise, frequency)
            chance = chance_of(series, frequency)
            # Rice's formula: a continuous search crosses a height z about √z times per cycle.
            trials = _trials(series, frequency) * np.sqrt(-np.log(np.clip(chance, 1e-300, 0.3)))
            found.append(Find(float(1 / frequency), float(chance * max(trials, 1) / share)))
            if len(found) == _RUNNERS_UP or found[-1].p_value < significance:
                break
    best: list[Find] = []
    for find in sorted(named + found, key=lambda find: find.expected):
        if is_free(1 / find.days, [0.0] + [1 / other.days for other in best]):
            best.append(find)
    return best


def _strongest(series: Series) -> float:
    """The frequency with the most power. Over red noise, its harmonics may stand higher."""
    frequencies, powers = series.spectrum(left_by(series.line, series.values))
    top = frequencies[powers.argmax()]
    lower = np.interp(top / np.arange(1, 7), frequencies, powers, left=0)
    return float(top / (1 + np.flatnonzero(lower >= _COMPARABLE * lower[0])[-1]))


def _trials(series: Series, frequency: Any) -> Any:
    """How many independent frequencies one is charged for.

    Half the search's share is spread evenly over frequency, and half evenly over its logarithm:
    otherwise the many short periods would leave the long ones nothing.
    """
    high, low = 1 / np.array(series.limits)
    density = 0.5 / (high - low) + 0.5 / (frequency * np.log(high / low))
    return np.sqrt(4 * np.pi * series.days.var()) / density


def _refined(series: Series, noise: Noise, frequency: float) -> float:
    """The best frequency between the FFT's, by Gauss-Newton steps."""
    for _ in range(2):
        wave = waves(series.days, frequency)
        drifts = wave * series.line[:, 1:]
        columns = noise.whitened(np.column_stack([series.line, wave, drifts, series.values]))
        cos, sin, cos_drift, sin_drift = slopes(columns[:, :-1], columns[:, -1])[2:]
        turn = (sin * cos_drift - cos * sin_drift) / max(cos**2 + sin**2, 1e-300)
        frequency += np.clip(turn / (2 * np.pi), -0.15, 0.15) / series.span
    return float(np.clip(frequency, *1 / np.array(series.limits[::-1])))


def cycle_of(series: Series, period: float) -> tuple[np.ndarray, list[float]]:
    """The part of a series that repeats with a period, and the harmonics that make it up.

    It is fitted at the samples' own times, so its aliases go with it when it is subtracted.
    """
    days, weights = series.days, np.sqrt(series.counts / (series.counts + 2))[:, None]
    columns, kept = [series.line, waves(days, 1 / period)], [1]
    left = left_by(np.hstack(columns) * weights, series.values * weights[:, 0])
    for times in range(2, min(_MOST_HARMONICS, len(days) // 6) + 1):
        if times > 1.5 * kept[-1] + 2:
            break
        wave = waves(days, times / period)
        less = left_by(wave * weights, left)
        if left @ left - less @ less > 6 * (left @ left) / len(days):
            columns, kept, left = [*columns, wave], [*kept, times], less
    # These take up a slight error in the period, which would otherwise be found as another.
    columns += [wave * series.line[:, 1:] for wave in columns[1 : len(days) // 12]]
    regressors = np.hstack(columns)
    fitted = slopes(regressors * weights, series.values * weights[:, 0])
    return regressors[:, 2:] @ fitted[2:], [times / period for times in {*kept, 2, 3}]
