"""Each method as the parts that it tests, and its rule for which of them to keep."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.criteria import COUNTING
from stereoview.analysis.regions.halving import halves, recursive, stepwise
from stereoview.analysis.regions.hilbert import hilbert_bins
from stereoview.analysis.regions.judging import Verdict
from stereoview.analysis.regions.parts import Parts, single_cells
from stereoview.analysis.regions.pyramid import budget_of, finest_edges, most_windows, windows
from stereoview.contrasting import Contrast
from stereoview.data.cases import Cases, shape_text
from stereoview.errors import DataError, SettingError
from stereoview.options import updated

_OWN_OPTIONS = {
    "tree_depth": ("drp", "static"),
    "least_depth": ("drp", "static"),
    "bin_cells": ("hilbert",),
    "outline": ("pyramid",),
}


def contrast_of(options: dict[str, Any], has_atlas: bool) -> Contrast:
    contrast = updated(Contrast(method="atlas" if has_atlas else "pyramid"), options)
    if has_atlas != (contrast.method == "atlas"):
        raise SettingError("An atlas goes with the atlas method. Give both, or neither.")
    for name, methods in _OWN_OPTIONS.items():
        if getattr(contrast, name) != getattr(Contrast, name) and contrast.method not in methods:
            raise SettingError(
                f"{name} applies to the method {' or '.join(methods)}. Choose that, or drop it."
            )
    if contrast.correlation != Contrast.correlation and contrast.test != "correlation":
        raise SettingError("correlation applies to the correlation test. Choose that test.")
    return contrast


@dataclass(frozen=True, eq=False)
class Atlas:
    parts: Parts
    codes: np.ndarray  # each part's number in the atlas

    @classmethod
    def of(cls, atlas: Any, shape: tuple[int, ...]) -> "Atlas":
        codes = np.ma.filled(np.asanyarray(atlas), 0)
        if codes.shape != shape:
            raise DataError(
                f"The shape of the atlas is {shape_text(codes.shape) or 'none'}, but that of the "
                f"cases is {shape_text(shape)}. Resample it to their grid."
            )
        if codes.dtype.kind not in "biuf" or ((codes := np.nan_to_num(codes)) % 1).any():
            raise DataError("An atlas holds a whole number for each region, and 0 for none.")
        if not codes.any():
            raise DataError("The atlas is 0 everywhere. Give each region a number above 0.")
        leaves = np.full(codes.size, -1, np.int32)
        known, leaves[codes.ravel() != 0] = np.unique(codes[codes != 0], return_inverse=True)
        return cls(Parts(leaves, len(known)), known.astype(int))


def parts_for(
    contrast: Contrast, cells: Cells, cases: int, atlas: Atlas | None, to_learn: bool = False
) -> Parts:
    """A classifier counts no tests, so it gets as many windows as there is room for, and sharp."""
    if contrast.test in COUNTING and not cells.is_binary:
        raise DataError(
            f"The {contrast.test} test counts marks, but these values are not all 0 or 1. Give "
            "the level that makes a mark, or choose the t or ranksum test."
        )
    if contrast.method == "atlas":
        if atlas is None:
            raise SettingError("The atlas method needs an atlas. Give one.")
        return atlas.parts
    if contrast.method == "pyramid":
        budget = most_windows(cases) if to_learn else budget_of(cells, cases)
        soft = not to_learn and contrast.test not in COUNTING
        return windows(finest_edges(cells.shape, budget), soft)
    if contrast.method == "voxels":
        return single_cells(cells)
    if contrast.method == "hilbert":
        return hilbert_bins(cells.shape, contrast.bin_cells)
    return halves(cells.shape, contrast.least_depth, contrast.tree_depth, cases)


def measured(
    contrast: Contrast, parts: Parts, cases: Cases, cells: Cells, scaled: bool = False
) -> np.ndarray:
    if contrast.test in COUNTING:
        return parts.hits(cases, cells)
    return parts.means(cases, cells, scaled)


def chosen(contrast: Contrast, parts: Parts, verdict: Verdict) -> tuple[np.ndarray, np.ndarray]:
    """The parts kept, strongest first, and whether each part counts as a test."""
    kept, tested = verdict.significant, verdict.testable
    if contrast.method == "drp":
        kept, tested = recursive(parts, kept)
    elif contrast.method == "static":
        kept, tested = stepwise(parts, kept, verdict.score)
    indices = np.flatnonzero(kept)
    return indices[np.argsort(-np.abs(verdict.score[indices]), kind="stable")], tested
