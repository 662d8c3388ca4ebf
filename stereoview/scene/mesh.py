"""A triangle mesh, as the mesher makes it and the renderer draws it."""

from dataclasses import dataclass

import numpy as np

# Bits of a tag, which a volume may carry per sample and a mesh carries per vertex.
MISSING = 1  # the face borders, or lies in, cells that were not observed
SHARED = 126  # how much of the event around here the other field holds too; all set for all


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in scene units, grouped by the brick that they lie in."""

    positions: np.ndarray  # (V, 3) float32
    traits: np.ndarray  # (V, 4) int8: the outward normal times 127, then the tag
    indices: np.ndarray  # (3 T,) uint32, anticlockwise from outside
    offsets: np.ndarray  # (B + 1, 2): each brick's first vertex and first index, then the totals
    boxes: np.ndarray  # (B, 2, 3): each brick's least and greatest corner

    def bricks_within(self, box: np.ndarray) -> np.ndarray:
        """Which bricks reach into a (2, 3) box."""
        return ((self.boxes[:, 1] >= box[0]) & (self.boxes[:, 0] <= box[1])).all(axis=1)
