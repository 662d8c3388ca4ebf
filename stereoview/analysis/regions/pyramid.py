"""Windows of every size: a grid of boxes, and coarser grids of soft windows that overlap."""

import numpy as np
from scipy import sparse

from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.parts import MOST_MEANS, Parts, even_edges, stacked_boxes

SHARE = 0.045  # of the number of voxel-wise tests
MOST_WINDOWS = 45_000
_FEWEST_CELLS = 8000  # that a budget is drawn from, where most cells never change
_TAPER = (1, 3, 3, 1)
_SKIRT = 0.2  # a neighbour's weight in a soft box, for a region that lies across two


def most_windows(cases: int) -> int:
    return min(MOST_WINDOWS, MOST_MEANS // 8 // cases)


def budget_of(cells: Cells, cases: int) -> int:
    counted = max(len(cells.varying), min(int(np.isfinite(cells.mean).sum()), _FEWEST_CELLS))
    return min(int(np.ceil(SHARE * counted)), most_windows(cases))


def finest_edges(shape: tuple[int, ...], budget: int) -> list[np.ndarray]:
    """Those of the finest grid whose pyramid has no more windows than the budget."""
    side = max((np.prod(shape) / budget) ** (1 / 3), 1)
    while _window_count([max(round(n / side), 1) for n in shape]) > budget:
        side *= 1.01
    return even_edges(shape, side)


def _window_count(counts: list[int]) -> int:
    coarser = _window_count([-(-n // 2) for n in counts]) if max(counts) > 1 else 0
    return int(np.prod(counts)) + coarser


def windows(edges: list[np.ndarray], soft: bool) -> Parts:
    """Each grid has half as many windows along an axis as the last, down to a single one."""
    grids = [[sparse.eye_array(len(along) - 1) for along in edges]]
    while max(along.shape[1] for along in grids[-1]) > 1:
        grids.append([along @ _halving(along.shape[1]) for along in grids[-1]])
    if soft:
        grids[0] = [
            sparse.diags_array([_SKIRT, 1, _SKIRT], offsets=(-1, 0, 1), shape=along.shape)
            for along in grids[0]
        ]
    return stacked_boxes(edges, {len(grids) - 1 - at: grid for at, grid in enumerate(grids)})


def _halving(count: int) -> sparse.csr_array:
    columns = np.repeat(np.arange(-(-count // 2)), len(_TAPER))
    rows = 2 * columns + np.resize(np.arange(len(_TAPER)) - 1, len(columns))
    inside = (rows >= 0) & (rows < count)
    weights = np.resize(_TAPER, len(columns)) / max(_TAPER)
    return sparse.csr_array((weights[inside], (rows[inside], columns[inside])))
