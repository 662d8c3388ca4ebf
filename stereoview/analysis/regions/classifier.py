"""Which group a new case belongs to, and how often that answer is right."""

from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

from stereoview.analysis.regions.distributions import FromDistributions
from stereoview.analysis.regions.finding import Study
from stereoview.analysis.regions.judging import is_series
from stereoview.analysis.regions.learning import FromRegions
from stereoview.analysis.regions.methods import contrast_of
from stereoview.analysis.regions.result import Regions
from stereoview.contrasting import Classifying
from stereoview.data.cases import as_cases, as_groups
from stereoview.errors import DataError, SettingError
from stereoview.options import options_of, updated
from stereoview.workers import Progress

MOST_FITS = 2000


class RegionClassifier:
    """Tell cases of two groups apart.

    Parameters
    ----------
    group_a, group_b, atlas
        As for `regions`. Or its result alone, which spares reading the groups again.
    **options
        `classifier`, `density` and `components`, and those of `regions`.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 12, 16, 16))
    >>> a[:, 4:10, 4:10] += 2
    >>> RegionClassifier(a[1:], b[1:]).predict([b[0], a[0]]).tolist()
    ['group_b', 'group_a']
    """

    def __init__(
        self, group_a: Any, group_b: Any = None, *, atlas: Any = None, **options: Any
    ) -> None:
        own = {name: options.pop(name) for name in options_of(Classifying) if name in options}
        how = updated(Classifying(), own)
        if set(own) - {"classifier"} and how.classifier not in ("likelihood", "kl"):
            raise SettingError("density and components need the classifier likelihood or kl.")
        if isinstance(group_a, Regions):
            if options or atlas is not None or group_b is not None:
                raise SettingError("A result brings its own groups and options. Leave them out.")
            self._contrast, study = group_a.contrast, group_a.study
        else:
            self._contrast = contrast_of(options, atlas is not None)
            study = Study(as_groups(group_a, group_b), self._contrast.level, atlas)
        self.groups, cases, cells = study.groups, study.groups.cases, study.cells
        self._model: FromRegions | FromDistributions
        if how.classifier in ("regions", "logistic"):
            self._model = FromRegions(cases, cells, study.atlas, self._contrast, how)
        else:
            self._model = FromDistributions(cases, cells, how, self._contrast.seed)
        self._table = self._model.table(cases)

    def probability(self, cases: Any) -> np.ndarray:
        """For each case of a stack, or for one case, the chance that it is of the first group."""
        alone = getattr(cases, "ndim", 0) and cases.shape == self.groups.cases.shape
        cases = as_cases([cases] if alone else cases, "the new cases")
        cases.check_like(self.groups.cases, "the new cases", "the groups")
        new = self._model.table(cases.reaching(self._contrast.level))
        return self._model.chances(self._table, self.groups.in_a, new)

    def predict(self, cases: Any) -> np.ndarray:
        """The name of each case's group."""
        return np.where(self.probability(cases) > 0.5, *self.groups.names)

    def cross_validate(
        self, folds: int = 5, repeats: int = 1, progress: Progress = None
    ) -> dict[str, Any]:
        """Classify each case from the other folds alone, finding the regions anew each time.

        The folds of a series are runs of frames, since a frame's neighbours would give it away.

        Returns
        -------
        dict
            `accuracy`, overall and as `accuracy_a` and `accuracy_b` in each group; `fold_sd`,
            its spread between folds; and `chance`, that of always naming the larger group.
        """
        in_a, table, fewest = self.groups.in_a, self._table, min(self.groups.sizes)
        if folds < 2 or repeats < 1 or folds * repeats > MOST_FITS:
            raise SettingError(
                f"Give 2 folds or more and 1 repeat or more, with at most {MOST_FITS:,} in all."
            )
        if fewest < folds or fewest - -(-fewest // folds) < 2:
            raise DataError(
                f"A group of {fewest} is too small for {folds} folds. Use fewer, or add cases."
            )
        splitter = RepeatedStratifiedKFold(
            n_splits=folds, n_repeats=repeats, random_state=self._contrast.seed
        )
        if is_series(table, in_a, self._contrast, self.groups.cases.times is not None):
            splitter, repeats = StratifiedKFold(folds), 1
        right, each = np.zeros(len(in_a)), []
        for known, held in splitter.split(table, in_a):
            hits = (self._model.chances(table[known], in_a[known], table[held]) > 0.5) == in_a[held]
            right[held] += hits / repeats
            each.append(hits.mean())
            if progress:
                progress(len(each) / (folds * repeats))
        return {
            "accuracy": float(right.mean()),
            "accuracy_a": float(right[in_a].mean()),
            "accuracy_b": float(right[~in_a].mean()),
            "fold_sd": float(np.std(each, ddof=1)),
            "chance": max(self.groups.sizes) / len(in_a),
            "folds": folds,
            "repeats": repeats,
        }
