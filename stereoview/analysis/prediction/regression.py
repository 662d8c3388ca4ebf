"""A logistic regression that takes in later cases at a small part of the cost of a refit."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit

_TOLERANCE, _MOST_STEPS = 1e-3, 100
_CALIBRATION_DOUBT = np.diag([0.05, 2.0])  # standard deviations of its slope and its shift


class Regression:
    """It learns `grades`, from 0 to 1, which say more than `events`, and is calibrated to those.

    `cases` has shape (cases, features), in single precision, and ends with a column of ones.
    """

    def __init__(
        self, cases: np.ndarray, grades: np.ndarray, events: np.ndarray, penalty: float
    ) -> None:
        penalties = np.r_[np.full(cases.shape[1] - 1, penalty), 0]
        self._weights = _fitted(cases, grades, penalties)
        odds = cases @ self._weights
        certainty = _curvature(cases, odds) + np.diag(np.r_[penalties[:-1], 1])
        self._doubt = solve_triangular(cholesky(certainty), np.eye(len(certainty)))
        line = np.column_stack([odds, np.ones_like(odds)])
        self._slope, self._shift = _updated(np.array([1, 0]), _CALIBRATION_DOUBT, line, events)

    def weights(self, later: np.ndarray, grades: np.ndarray) -> np.ndarray:
        """Of the log-odds of an event: nearly those of a refit that took in the `later` cases."""
        weights = self._slope * _updated(self._weights, self._doubt, later, grades)
        weights[-1] += self._shift
        return weights


def _curvature(cases: np.ndarray, odds: np.ndarray) -> np.ndarray:
    scaled = cases * np.sqrt(expit(odds) * expit(-odds))[:, None]
    return scaled.T @ scaled


def _misfit(odds: np.ndarray, targets: np.ndarray) -> float:
    return np.sum(np.logaddexp(0, odds) - targets * odds, dtype=float)


def _fitted(cases: np.ndarray, grades: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Newton's method. scikit-learn's takes no grades, and does twice the work for a curvature."""

    def loss(weights: np.ndarray) -> float:
        return _misfit(cases @ weights, grades) + penalties @ weights**2 / 2

    weights, gain = np.zeros(cases.shape[1], np.float32), np.inf
    for _ in range(_MOST_STEPS):
        odds = cases @ weights
        slope = (expit(odds) - grades) @ cases + penalties * weights
        if max(np.abs(slope).max(), gain) <= _TOLERANCE * len(cases):
            break
        step = np.linalg.solve(_curvature(cases, odds) + np.diag(penalties), slope)
        gain, before = slope @ step / 2, loss(weights)
        tries = ((weights - step / 2**halvings).astype(np.float32) for halvings in range(20))
        if (better := next((tried for tried in tries if loss(tried) < before), None)) is None:
            break
        weights = better
    return weights


def _updated(
    weights: np.ndarray, doubt: np.ndarray, cases: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The likeliest weights, from a Gaussian prior whose covariance is `doubt @ doubt.T`."""

    def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
        odds = (cases @ (weights + doubt @ step).astype(np.float32)).astype(float)
        slope = (expit(odds) - targets).astype(np.float32) @ cases
        return _misfit(odds, targets) + step @ step / 2, slope @ doubt + step

    start = np.zeros(len(weights))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 0.05})
    return weights + doubt @ best.x
