"""A classifier that learns from the regions in which its training cases differ."""

import numpy as np
from scipy import optimize, special
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.criteria import COUNTING
from stereoview.analysis.regions.judging import judge
from stereoview.analysis.regions.methods import Atlas, chosen, measured, parts_for
from stereoview.contrasting import Classifying, Contrast
from stereoview.data.cases import Cases

_FEWEST, _MOST = 10, 4000  # regions to learn from
_TREES = 300
_LASSO, _RIDGE = 1.5, 5.0


class FromRegions:
    """`table` knows nothing of the groups. Everything that does happens in `chances`."""

    def __init__(
        self, cases: Cases, cells: Cells, atlas: Atlas | None, contrast: Contrast, how: Classifying
    ) -> None:
        self._cells, self._contrast, self._how = cells, contrast, how
        self._dated = cases.times is not None
        self._parts = parts_for(contrast, cells, len(cases), atlas, to_learn=True)
        self._usual = 0 if contrast.test in COUNTING else self._parts.usual(cells)

    def table(self, cases: Cases) -> np.ndarray:
        return measured(self._contrast, self._parts, cases, self._cells)

    def chances(self, known: np.ndarray, in_a: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The probability that each new row is of the first group."""
        verdict = judge(known, in_a, self._contrast, self._dated)
        kept = chosen(self._contrast, self._parts, verdict)[0][:_MOST]
        if not len(kept) or (len(kept) < _FEWEST and self._contrast.method == "pyramid"):
            # Too little is significant, so the strongest parts stand in.
            ranked = np.argsort(-np.abs(verdict.score), kind="stable")[:_FEWEST]
            kept = ranked[verdict.testable[ranked]]
        if not len(kept):
            return np.full(len(new), in_a.mean())
        rows = np.vstack([known[:, kept], new[:, kept]]).astype(float)
        if self._cells.is_binary:
            # The first marks in a region tell more than the last.
            usual = np.broadcast_to(self._usual, len(self._parts))[kept]
            rows = np.sqrt(np.maximum(rows + usual, 0)).round(3)
        count = len(known)
        rows -= np.nanmean(rows[:count], axis=0)
        rows *= np.sign(verdict.score[kept]) / np.maximum(np.nanstd(rows[:count], axis=0), 1e-30)
        rows = np.nan_to_num(rows).clip(-1e6, 1e6)
        if self._how.classifier == "logistic":
            model = LogisticRegression(max_iter=1000).fit(rows[:count], in_a)
            return model.predict_proba(rows[count:])[:, 1]
        forest = RandomForestClassifier(_TREES, random_state=self._contrast.seed)
        votes = forest.fit(rows[:count], in_a).predict_proba(rows[count:])[:, 1]
        line = _one_way_logistic(rows[:count], in_a)
        return (votes + special.expit(line[0] + rows[count:] @ line[1:])) / 2


def _one_way_logistic(rows: np.ndarray, in_a: np.ndarray) -> np.ndarray:
    """An elastic net in which each region can only count for the group that is higher in it."""

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds, weights = line[0] + rows @ line[1:], line[1:]
        errors = special.expit(odds) - in_a
        penalty = _LASSO * weights.sum() + _RIDGE / 2 * weights @ weights
        slopes = np.r_[errors.sum(), errors @ rows + _LASSO + _RIDGE * weights]
        return np.logaddexp(0, odds).sum() - odds @ in_a + penalty, slopes

    start = np.zeros(rows.shape[1] + 1)
    bounds = optimize.Bounds(np.r_[-np.inf, start[1:]], np.inf)
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
