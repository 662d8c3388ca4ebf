"""The sets of cells that a method tests, and each case's mean in each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import numpy as np
from scipy import sparse

from stereoview.analysis.regions.cells import Cells, add_by_leaf
from stereoview.data.cases import Cases
from stereoview.errors import DataError

MOST_MEANS = 250_000_000  # cases times parts
_BATCH_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Parts:
    """Cells belong to leaves, which do not overlap. A part is a leaf, or a weighted set of them."""

    leaves: np.ndarray  # of each cell, flattened; -1 for none
    leaf_count: int
    weights: sparse.csc_array | None = None  # (leaves, parts)
    steps: np.ndarray | None = None  # how often the volume was halved to give each part
    grid: tuple[int, ...] = ()  # the leaves along each axis, if they are boxes

    def __len__(self) -> int:
        return self.leaf_count if self.weights is None else self.weights.shape[1]

    def leaves_of(self, part: int) -> tuple[np.ndarray, np.ndarray]:
        """Its leaves and their weights."""
        if self.weights is None:
            return np.array([part]), np.ones(1)
        span = slice(*self.weights.indptr[part : part + 2])
        return self.weights.indices[span], self.weights.data[span]

    def means(self, cases: Cases, cells: Cells, scaled: bool = False) -> np.ndarray:
        """(cases, parts): mean departures from the cells' own means. NaN where none is seen."""
        return self._table(cells.departures(cases, scaled), len(cases), cells)

    def usual(self, cells: Cells) -> np.ndarray:
        """What `means` depart from."""
        return self._table(iter([cells.mean[cells.varying]]), 1, cells)[0]

    def hits(self, cases: Cases, cells: Cells) -> np.ndarray:
        """(cases, parts): 1 where a mask marks any cell of the part, and otherwise 0."""
        marked = np.sign(self._table(cells.values(cases), len(cases), cells))
        always = np.zeros(self.leaf_count + 1)
        always[self.leaves[cells.mean == 1]] = 1
        marked[:, (always[:-1] if self.weights is None else always[:-1] @ self.weights) > 0] = 1
        return marked

    def _table(self, rows: Iterator[np.ndarray], count: int, cells: Cells) -> np.ndarray:
        check_means(count, len(self))
        table, leaves = np.empty((count, len(self)), np.float32), self.leaves[cells.varying]
        batch = max(_BATCH_VALUES // max(self.leaf_count, 1), 1)
        for start in range(0, count, batch):
            sums, counts = np.zeros((2, min(batch, count - start), self.leaf_count))
            for row, values in enumerate(islice(rows, len(sums))):
                add_by_leaf(values, leaves, sums[row], counts[row])
            if self.weights is not None:
                alike = (counts == counts[0]).all()
                sums, counts = sums @ self.weights, counts[: 1 if alike else None] @ self.weights
            with np.errstate(invalid="ignore"):
                table[start : start + batch] = sums / counts
        return table

    def painted(self, kept: np.ndarray) -> np.ndarray:
        """For each cell, the place in `kept` of the first part that covers it, or -1."""
        owners = np.full(self.leaf_count + 1, -1, np.int32)
        if self.weights is None:
            owners[kept] = np.arange(len(kept))
        else:
            for place, part in reversed(list(enumerate(kept))):
                leaves, weights = self.leaves_of(part)
                owners[leaves[weights >= weights.max() / 2]] = place
        return owners[self.leaves]


def check_means(cases: int, parts: int) -> None:
    if cases * parts > MOST_MEANS:
        raise DataError(
            f"{cases:,} cases by {parts:,} tests is past the limit of {MOST_MEANS:,} values. Use "
            "the pyramid method, a smaller tree_depth, larger bins or fewer cases."
        )


def boxes(edges: list[np.ndarray]) -> Parts:
    """The boxes between edges along each axis, numbered as the cells of an array are."""
    leaves = np.zeros((), np.int32)
    for along in edges:
        numbers = np.repeat(np.arange(len(along) - 1, dtype=np.int32), np.diff(along))
        leaves = leaves[..., None] * np.int32(len(along) - 1) + numbers
    grid = tuple(len(along) - 1 for along in edges)
    return Parts(leaves.ravel(), int(np.prod(grid)), grid=grid)


def even_edges(shape: tuple[int, ...], side: float) -> list[np.ndarray]:
    """Edges of boxes of about that side."""
    return [np.linspace(0, n, max(round(n / side), 1) + 1).round().astype(int) for n in shape]


def stacked_boxes(edges: list[np.ndarray], steps: dict[int, list[sparse.sparray]]) -> Parts:
    """Boxes made of the finest ones. Each step has a (finest, own) matrix for each axis."""
    each = [reduce(sparse.kron, along).tocsc() for along in steps.values()]
    weights = sparse.csc_array(sparse.hstack(each, "csc"))
    weights.eliminate_zeros()
    depths = np.repeat(list(steps), [matrix.shape[1] for matrix in each])
    return replace(boxes(edges), weights=weights, steps=depths)


def single_cells(cells: Cells) -> Parts:
    leaves = np.full(len(cells.mean), -1, np.int32)
    leaves[cells.varying] = np.arange(len(cells.varying))
    return Parts(leaves, len(cells.varying))
