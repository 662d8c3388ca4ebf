"""Noise that remembers: a decaying process plus white noise, at uneven times.

A Kalman filter turns such noise into independent errors in one pass, so a sinusoid is tested by
generalised least squares. The noise's parameters are unknown: a grid of them is weighed.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from stereoview.analysis.periodicity.series import Series
from stereoview.kernels import kernel

_MEMORIES = (0.6, 1.2, 2.5, 5, 10, 25, 80, 400)  # in typical gaps
_RED_SHARES = (0, 0.04, 0.12, 0.3, 0.55, 0.8, 0.93, 0.985, 0.999)
# Each model: which memory, the red share of the variance, and whether thin bins are noisier.
_MODELS = np.array(list(product(range(len(_MEMORIES)), _RED_SHARES, (0, 1)))).T
_BINS_PER_CYCLE, _LEAST_BINS = 6, 72
_NEIGHBOURS = np.r_[-13:-1, 2:14]  # in cycles over the span


@dataclass(frozen=True)
class Noise:
    """One model of a series' noise."""

    decay: np.ndarray  # what is left of the red part after each gap
    white: np.ndarray  # variance at each time
    red: float

    def whitened(self, columns: np.ndarray) -> np.ndarray:
        return _innovations(np.ascontiguousarray(columns), self.decay, *self._gains())

    def weighed(self, errors: np.ndarray) -> np.ndarray:
        """The transpose of `whitened`. After it, this divides by the noise's covariance."""
        return _transposed(np.ascontiguousarray(errors), self.decay, *self._gains())

    def _gains(self) -> tuple[np.ndarray, np.ndarray]:
        return _gains(self.decay, self.white, self.red)


class Fit:
    """A series regressed on a line and some more columns, under every model of its noise."""

    def __init__(self, series: Series, *more: np.ndarray) -> None:
        self.columns = np.column_stack([series.line, *more, series.values / series.values.std()])
        gaps = np.diff(series.days, prepend=series.days[0])
        decay = np.exp(-gaps[:, None] / (np.array(_MEMORIES) * np.median(gaps[1:])))
        thin = 1 / series.counts
        white = np.column_stack([np.ones(len(thin)), 0.1 + 0.9 * thin / thin.mean()])
        memory, red, kind = _MODELS[0].astype(int), _MODELS[1].copy(), _MODELS[2].astype(int)
        grams, spread = _grams(self.columns, decay, white, memory, red, kind)
        count, regressors = len(gaps), self.columns.shape[1] - 1
        self.freedom = count - regressors
        grams += 1e-12 * np.trace(grams, axis1=1, axis2=2)[:, None, None] * np.eye(regressors + 1)
        self._roots = roots = np.linalg.cholesky(grams)
        # The restricted likelihood, which allows for what the regressors take out of the noise.
        sizes = np.log(np.diagonal(roots, axis1=1, axis2=2))
        fit = -spread / 2 - sizes[:, :-1].sum(axis=1) - self.freedom * sizes[:, -1]
        self.weights = np.exp(fit - fit.max()) / np.exp(fit - fit.max()).sum()
        best = fit.argmax()
        self.noise = Noise(
            decay[:, memory[best]].copy(), (1 - red[best]) * white[:, kind[best]], red[best]
        )

    def errors(self) -> np.ndarray:
        """What the regressors leave, whitened by the likeliest model, with unit variance."""
        columns = self.noise.whitened(self.columns)
        errors = left_by(columns[:, :-1], columns[:, -1])
        return errors / max(np.sqrt(errors @ errors / self.freedom), 1e-30)

    def chance(self) -> float:
        """That noise alone fits the last two regressors as well, averaged over the models."""
        parts = self._roots[:, -1] ** 2
        return float(self.weights @ (parts[:, -1] / parts[:, -3:].sum(1)) ** (self.freedom / 2))


def left_by(regressors: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - regressors @ slopes(regressors, values)


def slopes(regressors: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(regressors.T @ regressors, regressors.T @ values, rcond=1e-10)[0]


def waves(days: np.ndarray, frequencies: float | np.ndarray) -> np.ndarray:
    """A column of cosines for each frequency, then one of sines."""
    turns = np.outer(days, frequencies)
    angles = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    return np.hstack([np.cos(angles), np.sin(angles)], dtype=float)


def sinusoid(series: Series, frequency: float) -> np.ndarray:
    """The sinusoid that fits a series best beside a line, less what a line would fit of it."""
    wave = left_by(series.line, waves(series.days, frequency))
    return wave @ slopes(wave, series.values)


def chance_of(series: Series, frequency: float) -> float:
    """The p-value of one sinusoid that was named beforehand."""
    # Noise much faster than the period would decide a model that is to describe the period.
    width = min(1 / (_BINS_PER_CYCLE * frequency), series.span / _LEAST_BINS)
    if width < 1.5 * series.gap:
        return _chance_unbinned(series.tamed(), frequency)
    # Where the bins happen to start should not decide either.
    binnings = (series.binned(width, offset).tamed() for offset in (1 / 6, 3 / 6, 5 / 6))
    return float(np.prod([_chance_unbinned(binned, frequency) ** (1 / 3) for binned in binnings]))


def _chance_unbinned(series: Series, frequency: float) -> float:
    if len(series.days) < 6 or not series.values.std():
        return 1.0
    fit = Fit(series, waves(series.days, frequency))
    # Means over bins are smoother than any of the models, which therefore put the noise too low:
    # by a quarter for a random walk at six bins a cycle, and by less for shorter memories.
    persistence = fit.noise.red * np.median(fit.noise.decay)
    chance = float(fit.chance() ** (1 / max(1 + 0.27 * persistence, 1.1)))
    near = frequency + _NEIGHBOURS / series.span
    near = near[(near > frequency / 2) & (near < 2 * frequency)]
    if len(near) < 3 or chance > 0.2:
        return chance
    # Where the frequencies nearby show that the model falls short, they set the noise instead.
    columns = fit.noise.whitened(waves(series.days, near))
    powers = ((fit.errors() @ columns) ** 2).reshape(2, -1).sum(0)
    powers /= (columns**2).sum(0).reshape(2, -1).sum(0)
    level = np.minimum(powers, 6 * np.median(powers)).mean()
    if level < 1 + 1.3 / np.sqrt(len(near)):
        return chance
    power = fit.freedom / 2 * (max(chance, 1e-300) ** (-2 / fit.freedom) - 1)
    return max(chance, float((1 + power / level / len(near)) ** -len(near)))


@kernel
def _grams(
    columns: np.ndarray,
    decays: np.ndarray,
    whites: np.ndarray,
    memory: np.ndarray,
    red: np.ndarray,
    kind: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each model, the whitened columns' products, and the covariance's log determinant."""
    (count, width), models = columns.shape, len(red)
    grams, spread = np.zeros((width, width, models)), np.zeros(models)
    state, error = np.zeros((width, models)), np.empty((width, models))
    doubt, running = red.copy(), np.ones(models)
    decay, gain, weight = np.empty(models), np.empty(models), np.empty(models)
    for i in range(count):
        for m in range(models):
            decay[m], weight[m] = decays[i, memory[m]], whites[i, kind[m]]
        for m in range(models):
            ahead = red[m] + decay[m] ** 2 * (doubt[m] - red[m])
            variance = ahead + (1 - red[m]) * weight[m]
            weight[m] = 1 / variance
            gain[m] = ahead * weight[m]
            doubt[m], running[m] = ahead * (1 - gain[m]), running[m] * variance
        if i % 32 == 31 or i == count - 1:  # a logarithm at every step would take most of the time
            spread += np.log(running)
            running[:] = 1
        for a in range(width):
            value, states, errors = columns[i, a], state[a], error[a]
            for m in range(models):
                errors[m] = value - decay[m] * states[m]
                states[m] = decay[m] * states[m] + gain[m] * errors[m]
            for b in range(a + 1):
                sums, others = grams[a, b], error[b]
                for m in range(models):
                    sums[m] += errors[m] * others[m] * weight[m]
    for a in range(width):
        for b in range(a):
            for m in range(models):
                grams[b, a, m] = grams[a, b, m]
    return grams.transpose(2, 0, 1), spread


@kernel
def _gains(decay: np.ndarray, white: np.ndarray, red: float) -> tuple[np.ndarray, np.ndarray]:
    gain, scale, doubt = np.empty(len(decay)), np.empty(len(decay)), red
    for i in range(len(decay)):
        ahead = red + decay[i] ** 2 * (doubt - red)
        gain[i], scale[i] = ahead / (ahead + white[i]), 1 / np.sqrt(ahead + white[i])
        doubt = ahead * (1 - gain[i])
    return gain, scale


@kernel
def _innovations(
    columns: np.ndarray, decay: np.ndarray, gain: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    errors, state = np.empty(columns.shape), np.zeros(columns.shape[1])
    for i in range(len(columns)):
        for a in range(len(state)):
            error = columns[i, a] - decay[i] * state[a]
            errors[i, a], state[a] = error * scale[i], decay[i] * state[a] + gain[i] * error
    return errors


@kernel
def _transposed(
    errors: np.ndarray, decay: np.ndarray, gain: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    weighed, later = np.empty(len(errors)), 0.0
    for i in range(len(errors) - 1, -1, -1):
        weighed[i] = errors[i] * scale[i] + gain[i] * later
        later = decay[i] * (later - weighed[i])
    return weighed
