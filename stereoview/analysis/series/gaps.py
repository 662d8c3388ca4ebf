"""Estimate what a series did while it was not seen. A gap never counts as zero."""

import numpy as np

from stereoview.kernels import kernel

_FEWEST_TO_LEARN_FROM, _MOST_TO_LEARN_FROM = 30, 2000
_MOST_PATTERNS, _ROUNDS = 12, 4
_BLOCK_VALUES = 4_000_000


def bridged(values: np.ndarray, memory: float = 1.0) -> np.ndarray:
    """With a straight line across each gap, and level ends.

    The line fades towards zero by the factor `memory` for each step from the nearest value.

    Examples
    --------
    >>> bridged(np.array([[np.nan, 1, np.nan, np.nan, 4]])).tolist()
    [[1.0, 1.0, 2.0, 3.0, 4.0]]
    """
    return _bridged(values.copy(), memory) if np.isnan(values).any() else values


@kernel
def _bridged(values: np.ndarray, memory: float) -> np.ndarray:
    steps = values.shape[1]
    for row in values:
        last = -1
        for at in range(steps + 1):
            if at < steps and np.isnan(row[at]):
                continue
            for gap in range(last + 1, at):
                if last >= 0 and at < steps:
                    line = row[last] + (row[at] - row[last]) * (gap - last) / (at - last)
                    row[gap] = line * memory ** min(gap - last, at - gap)
                elif last >= 0 or at < steps:
                    end = last if last >= 0 else at
                    row[gap] = row[end] * memory ** abs(gap - end)
            last = at
    return values


def completed(values: np.ndarray, seed: int) -> np.ndarray:
    """Series on one axis, with their gaps filled from the patterns that the others show.

    A line across a cloudy season would miss its bloom. So each series is fitted, where it was seen,
    with the collection's principal components, and only what they leave is bridged.
    """
    gapped = np.flatnonzero(np.isnan(values).any(axis=1))
    if not len(gapped) or len(values) < _FEWEST_TO_LEARN_FROM or values.shape[1] < 8:
        return bridged(values)
    most = np.clip(_BLOCK_VALUES // values.shape[1], _FEWEST_TO_LEARN_FROM, _MOST_TO_LEARN_FROM)
    sample = _standard(values[np.random.default_rng(seed).permutation(len(values))[:most]])[0]
    seen, filled = ~np.isnan(sample), np.nan_to_num(sample)
    if not filled.any():
        return bridged(values)
    from sklearn.utils.extmath import randomized_svd

    for _ in range(_ROUNDS):
        count = min(_MOST_PATTERNS, min(sample.shape) // 4)
        scores, sizes, patterns = randomized_svd(filled, count, n_iter=2, random_state=seed)
        noise = np.mean((sample - (scores * sizes) @ patterns)[seen] ** 2) + 1e-3
        patterns *= sizes[:, None] / np.sqrt(len(sample))
        fitted = _fitted(sample, patterns, noise)
        filled = np.where(seen, sample, fitted)
    left = sample - fitted
    pairs = (left[:, 1:] * left[:, :-1])[seen[:, 1:] & seen[:, :-1]]
    memory = float(np.clip(pairs.sum() / max(len(pairs), 1) / (np.nanmean(left**2) + 1e-9), 0, 1))
    values = values.copy()
    for rows in np.array_split(gapped, len(gapped) * values.shape[1] // _BLOCK_VALUES + 1):
        own, level, spread = _standard(values[rows])
        fitted = _fitted(own, patterns, noise)
        guess = level + spread * (fitted + bridged(own - fitted, memory))
        values[rows] = np.where(np.isnan(own), guess, values[rows])
    return values


def _standard(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values = values.astype(float)
    level, spread = np.nanmean(values, 1, keepdims=True), np.nanstd(values, 1, keepdims=True)
    spread[spread <= 1e-14 * np.abs(level)] = 0
    return (values - level) / np.where(spread > 0, spread, np.inf), level, spread


def _fitted(values: np.ndarray, patterns: np.ndarray, noise: float) -> np.ndarray:
    """Ridge regression over the values seen. The level is free, since gaps bias the mean."""
    basis = np.vstack([patterns, np.ones(values.shape[1])])
    products = (basis[:, None] * basis).reshape(-1, basis.shape[1])
    normal = (~np.isnan(values) @ products.T).reshape(-1, len(basis), len(basis))
    normal += np.diag([noise] * len(patterns) + [1e-6])
    return np.linalg.solve(normal, (np.nan_to_num(values) @ basis.T)[..., None])[..., 0] @ basis
