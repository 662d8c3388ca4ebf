"""What lifts a whole case, such as a scanner's drift, is noise that no window averages out."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.criteria import Columns
from stereoview.analysis.regions.judging import Verdict
from stereoview.analysis.regions.parts import Parts
from stereoview.data.cases import Cases

_FEWEST_CASES = 12  # fewer line up with the groups by chance, and take the difference with them
_LEAST_SHARE = 0.1  # of a box's variance
_BEYOND_CHANCE = 8  # times the variance of the mean of unrelated boxes
_WIDEST = 0.1  # a window with more of the boxes is too much of its own baseline
_ALIKE = 2.5  # in standard deviations


def without_offsets(
    table: np.ndarray, parts: Parts, in_a: np.ndarray, judged: Callable[[np.ndarray], Verdict]
) -> tuple[Verdict, np.ndarray] | None:
    """The verdict on a pyramid's windows, and the cases' offsets; or None if they must stay in.

    The first verdict takes its offsets without the labels, so its shuffles are exact. All else
    follows only upon a finding there, and so adds no false ones.
    """
    boxes = table[:, : parts.leaf_count]
    seen, offsets = ~np.isnan(boxes).all(axis=0), _medians(boxes)
    if len(table) < _FEWEST_CASES or offsets is None:
        return None
    if offsets.var() <= max(_LEAST_SHARE, _BEYOND_CHANCE / seen.sum()) * np.nanvar(boxes):
        return None
    narrow = seen @ parts.weights <= _WIDEST * seen.sum()
    verdict = judged(_levelled(table, offsets, narrow))
    if not verdict.significant.any():
        return verdict, offsets
    # A region pulls the median its way, and everything else would seem to differ the other way.
    found = verdict.significant[: parts.leaf_count].reshape(parts.grid)
    offsets = _medians(boxes[:, ~ndimage.maximum_filter(found, 3).ravel()])
    # Where the offsets go with the groups, these may differ over most of a case.
    if offsets is None or abs(Columns.of(offsets[:, None]).scores(in_a)[0]) > _ALIKE:
        return None
    return judged(_levelled(table, offsets, narrow)), offsets


def _medians(boxes: np.ndarray) -> np.ndarray | None:
    if np.isnan(boxes).all(axis=1).any():
        return None
    medians = np.nanmedian(boxes, axis=1)
    return medians - medians.mean()


def _levelled(table: np.ndarray, offsets: np.ndarray, columns: np.ndarray) -> np.ndarray:
    slopes = offsets @ np.nan_to_num(table) / np.maximum(offsets**2 @ ~np.isnan(table), 1e-30)
    return table - np.outer(offsets, slopes * columns)


def levelled_cells(cases: Cases, cells: Cells, offsets: np.ndarray) -> Iterator[np.ndarray]:
    """Each case's scaled departures, less what follows its offset."""
    products, squares = np.zeros((2, len(cells.varying)))
    for offset, values in zip(offsets, cells.departures(cases, True), strict=True):
        products += offset * np.nan_to_num(values)
        squares += offset**2 * (values == values)
    slopes, rows = products / np.maximum(squares, 1e-30), cells.departures(cases, True)
    return (values - offset * slopes for offset, values in zip(offsets, rows, strict=True))
