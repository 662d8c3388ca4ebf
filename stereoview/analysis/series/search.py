"""Nearest neighbours, in pieces that never make an n by n matrix."""

import numpy as np

from stereoview.analysis.series.measures import Measure
from stereoview.analysis.series.sketches import Index
from stereoview.workers import Progress, spread

Found = tuple[np.ndarray, np.ndarray]  # indices and distances, (rows, k), nearest first

_SHORTLIST_NANOSECONDS = 1e5
_BLOCK_PAIRS = 4_000_000


def least(distances: np.ndarray, indices: np.ndarray, k: int) -> Found:
    """The k least of each row. `indices` names the columns, and may have one row for all."""
    kept = np.sort(np.argpartition(distances, k - 1)[:, :k])
    order = np.argsort(np.take_along_axis(distances, kept, 1), kind="stable")
    kept = np.take_along_axis(kept, order, 1)
    return np.take_along_axis(indices, kept, 1), np.take_along_axis(distances, kept, 1)


def _stacked(parts: list[Found]) -> Found:
    return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])


def exactly(
    measure: Measure, rows: np.ndarray, others: np.ndarray, k: int, progress: Progress = None
) -> Found:
    """Each row's nearest among `others`, itself left out, by trying them all."""
    parts, size = [], max(_BLOCK_PAIRS // len(others), 1)
    for first in range(0, len(rows), size):
        run = rows[first : first + size]
        distances = measure.between(run, others)
        distances[run[:, None] == others] = np.inf
        parts.append(least(distances, others[None], k))
        if progress:
            progress((first + len(run)) / len(rows))
    return _stacked(parts)


def shortlisted(
    measure: Measure,
    points: np.ndarray,
    rows: np.ndarray,
    others: np.ndarray,
    k: int,
    progress: Progress = None,
) -> Found:
    """As `exactly`, but measuring only those that are near in the sketch `points`."""
    affordable = int(np.clip(_SHORTLIST_NANOSECONDS / measure.cost, 96, 256))
    length = min(max(3 * k, affordable), len(others) // 40 + 3 * k, len(others) - 1)
    index = Index(points, others)

    def search(run: np.ndarray) -> Found:
        short = index.near(run, length)
        pieces = measure.pieces(len(run), length)
        return _stacked([least(measure.listed(run[p], short[p]), short[p], k) for p in pieces])

    runs = np.array_split(rows, len(rows) * max(length, 512) // _BLOCK_PAIRS + 1)
    return _stacked([*spread(search, runs, None, progress)])
