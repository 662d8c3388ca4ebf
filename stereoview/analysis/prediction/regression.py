"""A logistic regression that takes in later cases at a small part of the cost of a refit."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

_TOLERANCE = 1e-3
_CALIBRATION_DOUBT = np.diag([0.05, 2.0])  # standard deviations of its slope and its shift


class Regression:
    """It learns `grades`, from 0 to 1, which say more than `events`, and is calibrated to those.

    `cases` has shape (cases, features), in single precision, and ends with a column of ones.
    """

    def __init__(
        self, cases: np.ndarray, grades: np.ndarray, events: np.ndarray, penalty: float
    ) -> None:
        # A case between the classes goes in twice, with its weight shared between them.
        yes, no = np.flatnonzero(grades > 0), np.flatnonzero(grades < 1)
        model = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=_TOLERANCE)
        model.fit(
            cases[np.r_[yes, no], :-1],
            np.repeat([True, False], [len(yes), len(no)]),
            np.r_[grades[yes], 1 - grades[no]],
        )
        self._weights = np.r_[model.coef_[0], model.intercept_].astype(np.float32)
        odds = cases @ self._weights
        scaled = cases * np.sqrt(expit(odds) * expit(-odds))[:, None]
        certainty = scaled.T @ scaled + np.diag(np.r_[np.full(cases.shape[1] - 1, penalty), 1])
        self._doubt = solve_triangular(cholesky(certainty), np.eye(len(certainty)))
        line = np.column_stack([odds, np.ones_like(odds)])
        self._slope, self._shift = _updated(np.array([1, 0]), _CALIBRATION_DOUBT, line, events)

    def weights(self, later: np.ndarray, grades: np.ndarray) -> np.ndarray:
        """Of the log-odds of an event: nearly those of a refit that took in the `later` cases."""
        weights = self._slope * _updated(self._weights, self._doubt, later, grades)
        weights[-1] += self._shift
        return weights


def _updated(
    weights: np.ndarray, doubt: np.ndarray, cases: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The likeliest weights, from a Gaussian prior whose covariance is `doubt @ doubt.T`."""

    def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
        odds = (cases @ (weights + doubt @ step).astype(np.float32)).astype(float)
        slope = (expit(odds) - targets).astype(np.float32) @ cases
        misfit = np.sum(np.logaddexp(0, odds) - targets * odds)
        return misfit + step @ step / 2, slope @ doubt + step

    start = np.zeros(len(weights))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 0.05})
    return weights + doubt @ best.x
