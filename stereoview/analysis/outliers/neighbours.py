"""Weighted sums of the distances to nearest neighbours, and the rows where they are greatest."""

import os
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from stereoview.analysis.outliers.rough import classes
from stereoview.errors import DataError

MOST_TREE_COLUMNS = 12  # with more, a tree visits most rows anyway
MOST_WIDE_ROWS = 100_000
_DECIMALS = 10  # weights that differ only by rounding are ties
_LEAST_REACH = 8
_PIECE = 2**19  # distances in memory at a time


class Neighbours:
    """Each row's sum of `ranks[j]` times the distance to its j-th nearest other row, to a `power`.

    A sum is held as an upper bound until it is asked for. Equal rows share a site and its sum.
    """

    def __init__(self, points: np.ndarray, ranks: np.ndarray, power: float = 1) -> None:
        self._ranks, self._power, site = ranks, power, classes(points.T)
        counts, first = np.bincount(site), np.empty(site.max() + 1, int)
        first[site] = np.arange(len(site))
        # A row needs no more of its copies than this, and a tree cannot part them.
        copies = np.repeat(np.arange(len(counts)), np.minimum(counts, len(ranks) + 1))
        points, self._tree = points[first[copies]], None
        if points.shape[1] > MOST_TREE_COLUMNS:
            order, sums = np.arange(len(points)), _compared(points, len(ranks)) ** power @ ranks
        else:
            if points.shape[1] > 1:
                self._tree = KDTree(points, balanced_tree=False, compact_nodes=False)
            order = self._tree.indices if self._tree else np.argsort(points[:, 0])
            points = points[order]
            sums = _along(points, ranks, power)
        # Numbered in the tree's order, sites that are asked for together lie together.
        place = np.empty(len(counts), int)
        place[copies[order]] = np.arange(len(order))
        self._points, self._site, self._sums = points, place[site], sums
        self._is_exact = np.full(len(sums), self._tree is None)

    def bounds(self) -> np.ndarray:
        return self._sums[self._site]

    def exact(self, rows: np.ndarray) -> np.ndarray:
        sites = self._site[rows]
        wanted, count = np.unique(sites[~self._is_exact[sites]]), len(self._ranks) + 1
        for start in range(0, len(wanted), step := _PIECE // count):
            assert self._tree
            some = wanted[start : start + step]
            workers = min(os.cpu_count() or 1, 1 + len(some) // 2000)
            distances, _ = self._tree.query(self._points[some], count, workers=workers)
            self._sums[some] = distances[:, 1:] ** self._power @ self._ranks
            self._is_exact[some] = True
        return self._sums[sites]


def _along(points: np.ndarray, ranks: np.ndarray, power: float) -> np.ndarray:
    """The sums over the nearest of the rows just before and after: exact for sorted numbers."""
    reach = len(ranks) if points.shape[1] == 1 else max(len(ranks), _LEAST_REACH)
    padded = np.pad(points.T, ((0, 0), (reach, reach)), constant_values=1e150).copy()
    sums, step = np.empty(len(points)), max(_PIECE // (16 * reach), 8 * reach)
    for start in range(0, len(points), step):
        piece = padded[:, start : start + step + 2 * reach]
        squares = np.empty((piece.shape[1] - 2 * reach, 2 * reach))
        for shift in range(1, reach + 1):
            apart = piece[:, shift:] - piece[:, :-shift]
            square = np.einsum("ij,ij->j", apart, apart)
            squares[:, shift - 1] = square[reach:][: len(squares)]
            squares[:, -shift] = square[reach - shift :][: len(squares)]
        squares.sort()
        sums[start : start + step] = np.sqrt(squares[:, : len(ranks)]) ** power @ ranks
    return sums


def _compared(points: np.ndarray, k: int) -> np.ndarray:
    """The distances to the k nearest, from every pair, a block at a time."""
    if len(points) > MOST_WIDE_ROWS:
        raise DataError(
            f"{len(points):,} rows of {points.shape[1]} numbers is past the limit of "
            f"{MOST_WIDE_ROWS:,}. Give fewer rows, or at most {MOST_TREE_COLUMNS} --columns."
        )
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=k, algorithm="brute")
    nearest = search.fit(points - points.mean(axis=0)).kneighbors(return_distance=False)
    # Its own distances come from dot products, which leave equal rows slightly apart.
    return np.sort([np.linalg.norm(points[j] - points, axis=1) for j in nearest.T], 0).T


Mixture = Sequence[tuple[float, Neighbours]]


def weights_of(mixture: Mixture, rows: np.ndarray) -> np.ndarray:
    return np.round(sum(share * term.exact(rows) for share, term in mixture), _DECIMALS)


def heaviest(mixture: Mixture, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` rows of greatest weight, then any tied with the last; and their weights.

    Among equals, the earlier row comes first. Rows are weighed a working set at a time, the
    greatest bounds first. Those whose bound falls below the threshold so far are never weighed,
    but stay as neighbours.
    """
    bounds = np.asarray(sum(share * term.bounds() for share, term in mixture)) + 10.0**-_DECIMALS
    waiting, size = np.arange(len(bounds)), 2 * count + 256
    rows, weights = waiting[:0], bounds[:0]
    while len(waiting):
        if len(waiting) > size:
            waiting = waiting[np.argpartition(bounds[waiting], -size)]
        working, waiting, size = waiting[-size:], waiting[:-size], 3 * size
        rows, weights = np.r_[rows, working], np.r_[weights, weights_of(mixture, working)]
        threshold = np.partition(weights, last := max(len(weights) - count, 0))[last]
        rows, weights = rows[weights >= threshold], weights[weights >= threshold]
        waiting = waiting[bounds[waiting] >= threshold]
    order = np.lexsort((rows, -weights))
    return rows[order], weights[order]
