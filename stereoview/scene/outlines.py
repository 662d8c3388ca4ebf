"""The outline of some cells, as line segments."""

import numpy as np

# For each pattern of a square's corners (bits: low left, low right, high left, high right), the
# midpoints of the sides that the outline joins. Cells that touch at a corner stay joined.
_SIDES = np.array([(0.5, 0), (0, 0.5), (1, 0.5), (0.5, 1)])
_JOINS = {(0, 1): (1, 14, 6), (0, 2): (2, 13, 9), (1, 3): (4, 11, 9), (2, 3): (8, 7, 6)}
_JOINS |= {(1, 2): (3, 12), (0, 3): (5, 10)}  # type: ignore[dict-item]


def outline_of_cells(inside: np.ndarray) -> np.ndarray:
    """(N, 2, 2) segments of (column, row), halfway between the marked cells and the others.

    Examples
    --------
    >>> sorted(set(map(tuple, outline_of_cells(np.ones((1, 1), bool)).reshape(-1, 2).tolist())))
    [(-0.5, 0.0), (0.0, -0.5), (0.0, 0.5), (0.5, 0.0)]
    """
    cells = np.pad(inside, 1).astype(np.uint8)
    patterns = cells[:-1, :-1] + 2 * cells[:-1, 1:] + 4 * cells[1:, :-1] + 8 * cells[1:, 1:]
    return np.concatenate(
        [
            np.argwhere(np.isin(patterns, own))[:, None, ::-1] + _SIDES[list(sides)] - 1
            for sides, own in _JOINS.items()
        ]
    )
