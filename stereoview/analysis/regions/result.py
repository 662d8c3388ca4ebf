"""What was found: maps of it, and a table."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from stereoview.analysis.regions.judging import Verdict
from stereoview.analysis.regions.parts import Parts
from stereoview.contrasting import Contrast
from stereoview.data.cases import Groups
from stereoview.data.field import is_placed

if TYPE_CHECKING:
    from stereoview.analysis.regions.finding import Study


@dataclass(frozen=True, eq=False)
class Regions:
    """Where two groups differ. The maps are shaped like a case."""

    tests: int  # how many were made
    voxel_tests: int  # how many testing each cell takes: those that vary between cases
    contrast: Contrast = field(repr=False)
    labels: np.ndarray = field(repr=False)  # each cell's region from 1, strongest first; 0 for none
    p: np.ndarray = field(repr=False)  # uncorrected, of the test nearest a cell; NaN elsewhere
    signs: np.ndarray = field(repr=False)  # 1 where the first group is higher, -1 where lower, or 0
    is_series: bool = field(repr=False)  # whether memory from case to case was allowed for
    study: "Study" = field(repr=False)
    _strongest: pd.DataFrame = field(repr=False)  # each region's best test
    _trials: dict[str, np.ndarray] = field(repr=False)

    @classmethod
    def of(
        cls,
        study: "Study",
        contrast: Contrast,
        parts: Parts,
        verdict: Verdict,
        tested: np.ndarray,
        kept: np.ndarray,
        owners: np.ndarray,
        labels: np.ndarray,
        signs: np.ndarray,
        tellers: np.ndarray,
    ) -> "Regions":
        """`owners` has each cell's place in `kept`, or -1, and `labels` joins cells into regions.

        `tellers` has the part whose p-value each cell is given.
        """
        cells, atlas = study.cells, study.atlas if contrast.method == "atlas" else None
        inside = labels > 0
        sizes = np.bincount(labels[inside], minlength=1)
        best = np.full(len(sizes), len(kept))
        np.minimum.at(best, labels[inside], owners[inside])
        order = np.argsort(best, kind="stable")
        order = order[sizes[order] >= contrast.least_cells]
        numbers = np.zeros(len(sizes), np.int32)
        numbers[order] = np.arange(1, len(order) + 1)
        labels = numbers[labels]
        p = np.full(cells.shape, np.nan)
        p[labels > 0] = verdict.p[tellers[labels > 0]]

        each = {"part": np.arange(len(parts))} if atlas is None else {"atlas": atlas.codes}
        if contrast.method in ("drp", "static"):
            each["depth"] = np.asarray(parts.steps)
        each |= {"statistic": verdict.statistic, "p_value": verdict.p}
        each |= {"p_corrected": verdict.corrected}
        strongest = pd.DataFrame({name: of[kept[best[order]]] for name, of in each.items()})
        strongest.insert(0, "cells", sizes[order])
        strongest.insert(0, "region", numbers[order])
        trials = {name: of[tested] for name, of in each.items()}
        trials["significant"] = verdict.significant[tested]
        counts, maps = (int(tested.sum()), len(cells.varying)), (labels, p, signs * (labels > 0))
        return cls(*counts, contrast, *maps, verdict.is_series, study, strongest, trials)

    @property
    def groups(self) -> Groups:
        return self.study.groups

    @cached_property
    def mask(self) -> np.ndarray:
        return self.labels > 0

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each test that was made."""
        return pd.DataFrame(self._trials)

    @cached_property
    def means(self) -> np.ndarray:
        """(cases, regions): each case's mean. Its gaps depart from usual as its other cells do."""
        count, cells = len(self._strongest), self.study.cells
        if not count:
            return np.zeros((len(self.groups.cases), 0))
        leaves = self.labels.ravel() - 1
        departures = Parts(leaves, count).means(self.groups.cases, cells).astype(float)
        varying = np.bincount(leaves[cells.varying] + 1, minlength=count + 1)[1:]
        usual = np.bincount(leaves[leaves >= 0], cells.mean[leaves >= 0])
        return (usual + departures * varying) / self._strongest.cells.to_numpy()

    @cached_property
    def sequences(self) -> np.ndarray:
        """`means`, with the regions in the order of their parts: for hilbert, along the curve."""
        return self.means[:, np.argsort(self._strongest.iloc[:, 2].to_numpy(), kind="stable")]

    def clusters(self, reduction: str = "svd", count: int = 2, size: int = 4) -> np.ndarray:
        """A cluster for each case, from `size` numbers of its sequence: svd, dft, dwt or paa."""
        from stereoview.analysis.regions.sequences import clustered

        return clustered(self.sequences, reduction, count, size)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each region: its size and centre, the groups' means, and its best test."""
        means = pd.DataFrame(self.means)
        a, b = (means[rows].mean().to_numpy() for rows in (self.groups.in_a, ~self.groups.in_a))
        higher = np.where(a > b, *self.groups.names)
        known = self._strongest.drop(columns="part", errors="ignore")
        added = pd.DataFrame(self._centres() | {"higher": higher, "mean_a": a, "mean_b": b})
        return pd.concat([known.iloc[:, :-3], added, known.iloc[:, -3:]], axis=1)

    def _centres(self) -> dict[str, Any]:
        """In degrees on a map, in millimetres in a NIfTI volume, and otherwise as indices."""
        cases, sizes = self.groups.cases, self._strongest.cells.to_numpy()
        owners = self.labels[self.mask] - 1
        at = [np.bincount(owners, along, len(sizes)) / sizes for along in np.nonzero(self.mask)][
            ::-1
        ]
        if cases.ground is not None and is_placed(cases.ground):
            axes = {name: cases.ground[name].values for name in ("lon", "lat")}
            return {
                name: np.interp(index, np.arange(len(axis)), axis)
                for index, (name, axis) in zip(at, axes.items(), strict=True)
            }
        if cases.affine is None:
            return dict(zip("xyz", at, strict=False))
        placed = cases.affine[:3, : len(at)] @ at + cases.affine[:3, 3:]
        return dict(zip(("x_mm", "y_mm", "z_mm"), placed, strict=True))
