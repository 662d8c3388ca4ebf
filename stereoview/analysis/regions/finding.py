"""Find where two groups differ."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.criteria import COUNTING
from stereoview.analysis.regions.judging import attainable, judge
from stereoview.analysis.regions.memory import is_clumped, months_to_remove, remove_means
from stereoview.analysis.regions.methods import Atlas, chosen, contrast_of, measured, parts_for
from stereoview.analysis.regions.outline import traced
from stereoview.analysis.regions.parts import Parts
from stereoview.analysis.regions.result import Regions
from stereoview.contrasting import Contrast
from stereoview.data.cases import Groups, as_groups
from stereoview.errors import DataError
from stereoview.workers import Progress

log = logging.getLogger(__name__)


def regions(group_a: Any, group_b: Any = None, *, atlas: Any = None, **options: Any) -> Regions:
    """Find where two groups of images or volumes differ.

    By default, groups that do not differ give a finding in under 5% of analyses.

    Parameters
    ----------
    group_a, group_b : array_like, shape (cases, y, x) or (cases, z, y, x)
        Stacks, lists of arrays, or frames of a field in their order of time. NaN is missing.
        What `load_groups` gives stands for both.
    atlas : array_like of int, optional
        A region's number for each cell, or 0. These regions are then what is tested.
    **options
        Those in docs/regions.md, such as `method`, `test`, `correction` and `significance`.

    Returns
    -------
    Regions
        With `mask`, shaped like a case; `tests`, their number; and a `table` of the regions.

    References
    ----------
    V. Megalooikonomou, "Clustering and Partitioning for Spatial and Temporal Data Mining".

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 20, 40, 40))
    >>> a[:, 10:20, 5:15] += 4
    >>> found = regions(a, b)
    >>> int(found.mask.sum()), bool(found.mask[10:20, 5:15].all()), found.tests < 0.05 * 40 * 40
    (100, True, True)
    """
    contrast = contrast_of(options, atlas is not None)
    return Study(as_groups(group_a, group_b), contrast.level, atlas).found(contrast)


class Study:
    """Two groups, read once for as many methods as are tried on them."""

    def __init__(
        self, groups: Groups, level: float | None, atlas: Any = None, progress: Progress = None
    ) -> None:
        self.given, self.level, self.given_atlas = groups, level, atlas
        self.atlas = None if atlas is None else Atlas.of(atlas, groups.cases.shape)
        self.groups = replace(groups, cases=groups.cases.reaching(level))
        self.cells = Cells.of(self.groups.cases, progress)
        if not len(self.cells.varying):
            cure = "" if level is None else " Choose a level within the values."
            log.warning("Every case is the same, so nothing can differ.%s", cure)

    def _months(self, contrast: Contrast) -> np.ndarray | None:
        """Each frame's month, if the seasons are to be taken out."""
        times, in_a = self.groups.cases.times, self.groups.in_a
        wanted = contrast.seasons and contrast.order != "independent"
        if times is None or not wanted or contrast.test in COUNTING or not is_clumped(in_a):
            return None
        return months_to_remove(times, in_a)

    def found(self, contrast: Contrast, progress: Progress = None) -> Regions:
        groups, cells, cases = self.groups, self.cells, self.groups.cases
        contrast = attainable(contrast, groups.sizes)
        is_pyramid = contrast.method == "pyramid"
        parts = parts_for(contrast, cells, len(cases), self.atlas)
        table = measured(contrast, parts, cases, cells, scaled=is_pyramid)
        _check_seen(table, groups)
        months, spent = self._months(contrast), 0
        if months is not None:
            remove_means(table, months)
            spent = int(months.max())
        verdict = judge(table, groups.in_a, contrast, cases.times is not None, progress, spent)
        del table
        kept, tested = chosen(contrast, parts, verdict)
        if contrast.method == "drp" and not contrast.least_depth and kept[:1].tolist() == [0]:
            log.warning("The whole volume differs, so it was not split. Set least_depth to 1.")
        if is_pyramid and contrast.outline and len(kept):
            owners = traced(groups, cells, months, parts, verdict, kept)
            # A cell whose own box is not significant counts as only just so.
            tellers = np.where(verdict.significant[parts.leaves], parts.leaves, np.int32(kept[-1]))
        else:
            kept = _finest(parts, kept) if is_pyramid else kept
            owners = parts.painted(kept)
            tellers = np.r_[kept, -1].astype(np.int32)[owners]
        owners[np.isnan(cells.mean)] = -1
        owners, tellers = owners.reshape(cells.shape), tellers.reshape(cells.shape)
        signs = np.r_[np.sign(verdict.score[kept]), 0].astype(np.int8)[owners]
        labels = _connected(signs) if is_pyramid or contrast.method == "voxels" else owners + 1
        maps = owners, labels, signs, tellers
        return Regions.of(self, contrast, parts, verdict, tested, kept, *maps)


def _check_seen(table: np.ndarray, groups: Groups) -> None:
    seen = ~np.isnan(np.fmax.reduce(table, axis=1, initial=np.nan))
    for name, rows in zip(groups.names, (groups.in_a, ~groups.in_a), strict=True):
        if seen.any() and seen[rows].sum() < 2:
            raise DataError(
                f"Fewer than 2 cases of the group {name!r} have any value: the others are missing "
                "throughout. Choose other cases."
            )


def _finest(parts: Parts, kept: np.ndarray) -> np.ndarray:
    """Without the windows that hold a smaller significant one."""
    assert parts.weights is not None and parts.steps is not None
    covered, finest = np.zeros(parts.leaf_count), []
    for step in np.unique(parts.steps[kept])[::-1]:
        now = kept[(parts.steps[kept] == step) & ((covered @ parts.weights)[kept] == 0)]
        covered += parts.weights[:, now].sum(axis=1)
        finest += now.tolist()
    return kept[np.isin(kept, finest)]


def _connected(signs: np.ndarray) -> np.ndarray:
    """A number for each cluster of touching cells in which the same group is higher."""
    touching = np.ones((3,) * signs.ndim)
    labels, count = ndimage.label(signs > 0, touching)
    lower = signs < 0
    if lower.any():
        labels[lower] = ndimage.label(lower, touching)[0][lower] + count
    return labels
