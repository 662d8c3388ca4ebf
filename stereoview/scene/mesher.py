"""Iso-surfaces of a volume, meshed brick by brick on all cores."""

from collections.abc import Sequence

import numpy as np

from stereoview.kernels import pool
from stereoview.scene.bricks import BRICK, MOST_INDICES, MOST_VERTICES, measure_layer, mesh_bricks
from stereoview.scene.mesh import Mesh

_BRICKS_PER_JOB = 256
_NO_TAGS = np.empty((0, 0, 0), np.uint8)


class Volume:
    """Samples on a rectilinear grid, with each brick's range so that most are never visited.

    Parameters
    ----------
    values : ndarray, shape (Z, Y, X)
        At least two samples along each axis. NaN is missing, and outside every surface.
    axes : three ndarrays
        Ascending positions along x, y and z.
    """

    def __init__(self, values: np.ndarray, axes: Sequence[np.ndarray]) -> None:
        self.values = np.ascontiguousarray(values, np.float32)
        self.axes = tuple(axes)
        longest = max(values.shape)
        self._axis_table = np.array([np.pad(a, (0, longest - len(a)), "edge") for a in axes], float)
        shape = [-((1 - length) // BRICK) for length in values.shape]
        self._low, self._high = np.empty(shape, np.float32), np.empty(shape, np.float32)
        measure = lambda layer: measure_layer(self.values, layer, self._low, self._high)  # noqa: E731
        list(pool.map(measure, range(shape[0])))

    def mesh(self, level: float, tags: np.ndarray | None = None) -> Mesh:
        """The surface around all samples at or above `level`, open at the volume's sides."""
        level = float(np.float32(level))
        bricks = np.ascontiguousarray(np.argwhere((self._low < level) & (self._high >= level)))
        batches = np.array_split(bricks, len(bricks) // _BRICKS_PER_JOB + 1)
        positions, traits, indices, ends = zip(
            *pool.map(lambda batch: self._mesh_batch(batch, level, tags), batches), strict=True
        )
        totals = np.zeros(2, int)
        for part, part_indices, part_ends in zip(positions, indices, ends, strict=True):
            part_indices += np.uint32(totals[0])
            part_ends += totals
            totals += len(part), len(part_indices)
        first = bricks[:, ::-1] * BRICK
        corners = np.minimum(np.stack([first, first + BRICK], 1), self._axis_table.shape[1] - 1)
        return Mesh(
            np.concatenate(positions),
            np.concatenate(traits),
            np.concatenate(indices),
            np.concatenate([[(0, 0)], *ends]),
            self._axis_table[np.arange(3), corners],
        )

    def _mesh_batch(
        self, bricks: np.ndarray, level: float, tags: np.ndarray | None
    ) -> tuple[np.ndarray, ...]:
        positions = np.empty((len(bricks) * MOST_VERTICES, 3), np.float32)
        traits = np.empty((len(bricks) * MOST_VERTICES, 4), np.int8)
        indices = np.empty(len(bricks) * MOST_INDICES, np.uint32)
        ends = np.empty((len(bricks), 2), np.int64)
        tags = _NO_TAGS if tags is None else tags
        mesh_bricks(
            self.values, tags, self._axis_table, level, bricks, positions, traits, indices, ends
        )
        count, used = ends[-1] if len(ends) else (0, 0)
        return positions[:count].copy(), traits[:count].copy(), indices[:used].copy(), ends

    def layer_at(self, axis: int, position: float) -> tuple[int, float]:
        """The layer of cells across an axis that holds a position, and how far through it."""
        along = self.axes[axis]
        layer = int(np.clip(np.searchsorted(along, position) - 1, 0, len(along) - 2))
        return layer, float((position - along[layer]) / (along[layer + 1] - along[layer]))

    def closed_layer(self, axis: int, layer: int, level: float) -> Mesh:
        """One layer of cells as a watertight solid.

        Cut through, it has exactly the outline that the whole surface has there.
        """
        axes = list(self.axes)
        axes[axis] = axes[axis][layer : layer + 2]
        return closed(layer_of(self.values, axis, layer), axes).mesh(level)


def layer_of(values: np.ndarray, axis: int, layer: int) -> np.ndarray:
    """The two slices of a (Z, Y, X) array that bound a layer of cells across x, y or z."""
    return values[(slice(None),) * (2 - axis) + (slice(layer, layer + 2),)]


def closed(values: np.ndarray, axes: Sequence[np.ndarray]) -> Volume:
    """A volume whose surfaces are capped at its sides, by a rim of missing samples set on them."""
    rimmed = np.pad(values.astype(np.float32), 1, constant_values=np.nan)
    return Volume(rimmed, [np.pad(along, 1, "edge") for along in axes])
