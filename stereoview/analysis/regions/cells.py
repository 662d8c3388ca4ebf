"""What the cases have in common at each cell, and each case's sums over sets of cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stereoview.data.cases import Cases
from stereoview.errors import DataError
from stereoview.kernels import kernel
from stereoview.workers import Progress


@dataclass(frozen=True, eq=False)
class Cells:
    """Nothing here depends on the groups, so it holds under every shuffle of their labels."""

    shape: tuple[int, ...]
    mean: np.ndarray  # of every cell, flattened; NaN where no case has a value
    varying: np.ndarray  # the flat indices of the cells whose value is not always the same
    scale: np.ndarray  # one over the standard deviation of each of those
    has_gaps: bool  # whether some case lacks one of those
    is_binary: bool

    @classmethod
    def of(cls, cases: Cases, progress: Progress = None) -> "Cells":
        size = int(np.prod(cases.shape))
        gaps, means, squares = np.zeros(size, np.int32), np.zeros(size), np.zeros(size)
        each = enumerate(cases.each(progress), 1)
        graded = [_add_moments(values, count, gaps, means, squares) for count, values in each]
        counts = len(cases) - gaps
        if not counts.any():
            raise DataError("Every cell of every case is missing. Check the variable and the box.")
        varying = np.flatnonzero(squares)
        means[counts == 0] = np.nan
        scale = np.sqrt(counts[varying] / squares[varying])
        has_gaps = bool((counts[varying] < len(cases)).any())
        return cls(cases.shape, means, varying, scale, has_gaps, not any(graded))

    def departures(self, cases: Cases, scaled: bool) -> Iterator[np.ndarray]:
        """Each case's varying cells, less their means.

        Means of these are not moved by which cells a case lacks, as means of the values would be.
        """
        means = self.mean[self.varying]
        scale = self.scale if scaled else np.ones(len(means))
        return (_departures(values, self.varying, means, scale) for values in cases.each())

    def values(self, cases: Cases) -> Iterator[np.ndarray]:
        zeros, ones = np.zeros(len(self.varying)), np.ones(len(self.varying))
        return (_departures(values, self.varying, zeros, ones) for values in cases.each())


@kernel
def _add_moments(
    values: np.ndarray, count: int, gaps: np.ndarray, means: np.ndarray, squares: np.ndarray
) -> bool:
    """Welford's update, for the case with that count. Says whether any value is not 0 or 1."""
    graded = False
    for cell in range(len(values)):
        value = np.float64(values[cell])
        step = value - means[cell]
        if step == 0:
            continue
        if np.isfinite(value):
            graded |= (value != 0) & (value != 1)
            means[cell] += step / (count - gaps[cell])
            squares[cell] += step * (value - means[cell])
        else:
            gaps[cell] += 1
    return graded


@kernel
def _departures(
    values: np.ndarray, cells: np.ndarray, means: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    result = np.empty(len(cells))
    for at in range(len(cells)):
        value = np.float64(values[cells[at]])
        result[at] = (value - means[at]) * scale[at] if np.isfinite(value) else np.nan
    return result


@kernel
def add_by_leaf(
    values: np.ndarray, leaves: np.ndarray, sums: np.ndarray, counts: np.ndarray
) -> None:
    """Sum and count the values of each leaf. A leaf of -1 is none."""
    for at in range(len(values)):
        if leaves[at] >= 0 and not np.isnan(values[at]):
            sums[leaves[at]] += values[at]
            counts[leaves[at]] += 1
