"""Iso-surfaces of a volume, meshed brick by brick: whole on all cores, or only where needed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.kernels import pool
from stereoview.scene.bricks import (
    BRICK,
    MOST_INDICES,
    MOST_VERTICES,
    Source,
    measure_layer,
    mesh_bricks,
)
from stereoview.scene.mesh import Mesh

_BRICKS_PER_JOB = 256
_CELLS_WORTH_SHARING = 300_000  # for fewer, handing work to a thread takes longer than doing it
_NO_TAGS = np.empty((0, 0, 0), np.uint8)


def read_only(values: np.ndarray) -> np.ndarray:
    """numba compiles apart for arrays that may be written to, and a user's can be either."""
    view = np.ascontiguousarray(values, np.float32).view()
    view.flags.writeable = False
    return view


_NO_OTHER = read_only(np.empty((0, 0, 0))), 0.0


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
        self.values = read_only(values)
        self.axes = tuple(axes)
        self.box = np.array([(along[0], along[-1]) for along in axes]).T
        steps = np.arange(max(values.shape)) + np.arange(-1, 2)[:, None]
        around = np.array([along.take(steps, mode="clip") for along in axes], float)
        spacings = np.maximum(around[:, 2] - around[:, 0], 1e-9)
        self.axis_table = np.concatenate([around[:, 1], 1 / spacings]).astype(np.float32)
        shape = [-((1 - length) // BRICK) for length in values.shape]
        self.low, self.high = np.empty(shape, np.float32), np.empty(shape, np.float32)
        self.each(lambda at: measure_layer(self.values, at, self.low, self.high), range(shape[0]))

    def each(self, work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
        return [*(pool.map if self.values.size > _CELLS_WORTH_SHARING else map)(work, pieces)]

    def mesh(self, level: float, tags: np.ndarray | None = None) -> Mesh:
        return Surface(self, level, tags).mesh

    def boxes_of(self, bricks: np.ndarray) -> np.ndarray:
        """The (N, 2, 3) corners of bricks, given as rows of layer, row and column."""
        first = bricks[:, ::-1] * BRICK
        corners = np.minimum(np.stack([first, first + BRICK], 1), self.axis_table.shape[1] - 1)
        return self.axis_table[np.arange(3), corners]

    def layer_at(self, axis: int, position: float) -> tuple[int, float]:
        """The layer of cells across an axis that holds a position, and how far through it."""
        along = self.axes[axis]
        layer = min(max(int(along.searchsorted(position)) - 1, 0), len(along) - 2)
        return layer, float((position - along[layer]) / (along[layer + 1] - along[layer]))

    @cached_property
    def closed(self) -> "Volume":
        return closed(self.values, self.axes, range(3))


class Surface:
    """The surface around all of a volume's samples at or above a level, open at its sides.

    With an `other` volume and level, its vertices are tagged where the two solids overlap.
    """

    def __init__(
        self,
        volume: Volume,
        level: float,
        tags: np.ndarray | None = None,
        other: tuple[Volume, float] | None = None,
    ) -> None:
        self.volume, self.level = volume, float(np.float32(level))
        self.crossed = (volume.low < self.level) & (volume.high >= self.level)
        self.source = Source(
            volume.values,
            self.level,
            volume.axis_table,
            _NO_TAGS if tags is None else tags,
            *(_NO_OTHER if other is None else (other[0].values, float(other[1]))),
        )

    @cached_property
    def mesh(self) -> Mesh:
        bricks = np.argwhere(self.crossed)
        positions, traits, indices, ends = zip(*self.mesh_batches(bricks), strict=True)
        totals = np.zeros(2, int)
        for part, part_indices, part_ends in zip(positions, indices, ends, strict=True):
            part_indices += np.uint32(totals[0])
            part_ends += totals
            totals += len(part), len(part_indices)
        return Mesh(
            np.concatenate(positions),
            np.concatenate(traits),
            np.concatenate(indices),
            np.concatenate([[(0, 0)], *ends]),
            self.volume.boxes_of(bricks),
        )

    def mesh_batches(self, bricks: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        """The positions, traits, indices and ends of some bricks, as `mesh_bricks` gives them."""
        starts = range(0, max(len(bricks), 1), _BRICKS_PER_JOB)
        return self.volume.each(
            self._mesh_batch, (bricks[at : at + _BRICKS_PER_JOB] for at in starts)
        )

    def any_vertex(self, among: np.ndarray, test: Callable[[np.ndarray, np.ndarray], Any]) -> bool:
        """Whether `test(positions, traits)` holds for a vertex in the bricks marked in `among`."""
        numbers, start = np.flatnonzero(self.crossed & among), 0
        while start < len(numbers):
            some = numbers[start : start + min(start + 2, _BRICKS_PER_JOB)]
            bricks = np.column_stack(np.unravel_index(some, self.crossed.shape))
            if test(*self._mesh_batch(bricks)[:2]).any():
                return True
            start += len(some)
        return False

    def within(self, box: np.ndarray) -> np.ndarray:
        """Marks the bricks that reach into a (2, 3) box."""
        marks = np.zeros(self.crossed.shape, bool)
        ends = [[self.volume.layer_at(a, end)[0] // BRICK for end in box[:, a]] for a in (2, 1, 0)]
        marks[tuple(slice(first, last + 1) for first, last in ends)] = True
        return marks

    def _mesh_batch(self, bricks: np.ndarray) -> tuple[np.ndarray, ...]:
        positions = np.empty((len(bricks) * MOST_VERTICES, 3), np.float32)
        traits = np.empty((len(bricks) * MOST_VERTICES, 4), np.int8)
        indices = np.empty(len(bricks) * MOST_INDICES, np.uint32)
        ends = np.empty((len(bricks), 2), np.int64)
        mesh_bricks(self.source, np.ascontiguousarray(bricks), positions, traits, indices, ends)
        count, used = ends[-1] if len(ends) else (0, 0)
        return positions[:count].copy(), traits[:count].copy(), indices[:used].copy(), ends


def layer_of(values: np.ndarray, axis: int, layer: int) -> np.ndarray:
    """The two slices of a (Z, Y, X) array that bound a layer of cells across x, y or z."""
    return values.transpose(((2, 0, 1), (1, 0, 2), (0, 1, 2))[axis])[layer : layer + 2]


def closed(values: np.ndarray, axes: Sequence[np.ndarray], capped: Collection[int]) -> Volume:
    """A volume whose surfaces are capped at the ends of some axes, by missing samples set there."""
    rims = [int(axis in capped) for axis in range(3)]
    rimmed = np.full(
        [n + 2 * rim for n, rim in zip(values.shape, rims[::-1], strict=True)], np.nan, np.float32
    )
    rimmed[tuple(slice(rim, -rim or None) for rim in rims[::-1])] = values
    places = [
        np.concatenate([along[:rim], along, along[len(along) - rim :]])
        for along, rim in zip(axes, rims, strict=True)
    ]
    return Volume(rimmed, places)
