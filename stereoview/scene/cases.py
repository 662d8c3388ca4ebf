"""The 256 cases of marching cubes, derived from one rule for a cell's faces.

Corner `c` of a cell lies at x = bit 0, y = bit 1, z = bit 2. A case is the set of corners inside
the surface, as bits. An edge is `8 * axis + c`, with `c` its lower corner.

Where a face's inside corners lie on a diagonal they are kept apart, as VTK keeps them. The rule
reads that face alone, so neighbouring cells agree and no hole opens.

The compiled kernels hold a copy of the table: after changing it, touch bricks.py to rebuild them.
"""

from itertools import product

import numpy as np


def _face_corners(axis: int, side: int) -> list[int]:
    """Anticlockwise, seen from outside the cell."""
    base, u, v = side << axis, 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
    ring = [base, base | u, base | u | v, base | v]
    return ring if side else ring[::-1]


def _edge(a: int, b: int) -> int:
    return 8 * ((a ^ b).bit_length() - 1) + min(a, b)


_FACES = [
    [(a, b, _edge(a, b)) for a, b in zip(ring, ring[1:] + ring[:1], strict=True)]
    for ring in (_face_corners(axis, side) for axis, side in product(range(3), range(2)))
]
_SHARE_A_FACE = {(a[2], b[2]) for face in _FACES for a, b in product(face, face)}


def _loops(case: int) -> list[list[int]]:
    """The closed paths that the surface traces over the cell's faces, as edges."""
    following = {}
    for face in _FACES:
        crossed = [(edge, case >> b & 1) for a, b, edge in face if (case >> a ^ case >> b) & 1]
        for index, (edge, entering) in enumerate(crossed):
            if entering:
                following[edge] = crossed[(index + 1) % len(crossed)][0]
    loops = []
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


def _fan(loop: list[int]) -> list[int]:
    """Triangles over a loop, from the corner that lays the fewest diagonals flat in a face."""
    turns = [loop[i:] + loop[:i] for i in range(len(loop))]
    apex, *rim = min(turns, key=lambda t: sum((t[0], far) in _SHARE_A_FACE for far in t[2:-1]))
    return [edge for i in range(len(rim) - 1) for edge in (apex, rim[i], rim[i + 1])]


def _table() -> tuple[np.ndarray, np.ndarray]:
    cases = [[edge for loop in _loops(case) for edge in _fan(loop)] for case in range(256)]
    width = max(map(len, cases))
    padded = [edges + [0] * (width - len(edges)) for edges in cases]
    return np.array(padded, np.uint8), np.array([len(edges) for edges in cases], np.uint8)


# Per case: the edges that hold its triangles' corners, anticlockwise from outside, and how many.
CASE_EDGES, CASE_LENGTHS = _table()
