"""What every method comes down to, and the classic reductions: DFT, PAA and SAX."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import fft, special
from scipy.spatial.distance import cdist

from stereoview.analysis.series.preparing import resampled
from stereoview.kernels import kernel
from stereoview.workers import Progress, spread

_PIECE_NANOSECONDS, _PIECE_PAIRS = 5e7, 1_000_000


class Measure(ABC):
    """Distances between series, which are named by their rows in `values`."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = np.ascontiguousarray(values)
        self.cost = float(values.shape[1])  # of one pair, roughly in nanoseconds

    def __len__(self) -> int:
        return len(self.values)

    @abstractmethod
    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From each of `rows` to those in its row of `others`, which may have one row for all."""

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From each of `rows` to each of `others`, on all cores."""
        pieces = self.pieces(len(others), len(rows), 64)
        if len(pieces) == 1:
            return self.listed(rows, others[None])
        return np.hstack([*spread(lambda piece: self.listed(rows, others[None, piece]), pieces)])

    def among(self, rows: np.ndarray, progress: Progress = None) -> np.ndarray:
        """The square matrix, with each pair worked out about once."""

        def strip(piece: slice) -> np.ndarray:
            return self.listed(rows[: piece.stop], rows[None, piece])

        pieces = [slice(first, first + 64) for first in range(0, len(rows), 64)]
        matrix = np.zeros((len(rows), len(rows)), np.float32)
        for piece, found in zip(pieces, spread(strip, pieces, None, progress), strict=True):
            matrix[: piece.stop, piece] = found
        matrix = np.triu(matrix, 1)
        return matrix + matrix.T

    def pieces(self, count: int, pairs_each: int, unit: int = 1) -> list[slice]:
        """Runs of `count` things, each short enough in time and memory."""
        pairs = min(_PIECE_NANOSECONDS / self.cost, _PIECE_PAIRS)
        size = max(int(pairs / max(pairs_each, 1)) // unit, 1) * unit
        return [slice(first, first + size) for first in range(0, max(count, 1), size)]


class Points(Measure):
    """The root mean square difference of the rows."""

    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        values, root = self.values, self.values.shape[1] ** 0.5
        if len(others) == 1:
            return cdist(values[rows], values[others[0]]) / root
        pairs = zip(rows[:, None], others, strict=True)
        return np.vstack([cdist(values[row], values[own]) for row, own in pairs]) / root


def fourier(values: np.ndarray, frequencies: int) -> Points:
    """The mean and the lowest frequencies, sized so that all would give the Euclidean distance."""
    steps = values.shape[1]
    terms = fft.rfft(values)[:, : frequencies + 1] / steps
    terms[:, 1 : (steps + 1) // 2] *= np.sqrt(2)
    return Points(np.hstack([terms.real, terms.imag]) * np.float32(np.sqrt(2 * terms.shape[1])))


class Symbols(Measure):
    """SAX: a letter for each segment's mean, and the distance that never exceeds the Euclidean."""

    def __init__(self, values: np.ndarray, segments: int, alphabet: int) -> None:
        cuts = special.ndtri(np.arange(alphabet + 1) / alphabet)
        super().__init__(np.searchsorted(cuts[1:-1], resampled(values, segments), "right"))
        apart = np.maximum(cuts[:-1, None] - cuts[1:], 0)
        self._squares = np.maximum(apart, apart.T) ** 2 / segments

    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.sqrt(looked_up(self.values, rows, others, self._squares))

    def words(self) -> list[str]:
        return [bytes(row).decode() for row in (self.values + ord("a")).astype(np.uint8)]


@kernel
def looked_up(
    codes: np.ndarray, rows: np.ndarray, others: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """For each pair, as in `Measure.listed`, the sum over their columns of `table[a, b]`."""
    sums = np.empty((len(rows), others.shape[1]), np.float32)
    for r in range(len(rows)):
        own = codes[rows[r]]
        for o, index in enumerate(others[min(r, len(others) - 1)]):
            other, total = codes[index], 0.0
            for column in range(len(own)):
                total += table[own[column], other[column]]
            sums[r, o] = total
    return sums
