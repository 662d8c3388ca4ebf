"""Where a solid meets the sides of its region, and how to read a volume's values there."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stereoview.kernels import kernel
from stereoview.scene.mesh import Mesh
from stereoview.scene.mesher import Volume, layer_of
from stereoview.scene.region import Region

# A section lies this share of a cell inside its layer, so that it never lies in the layer's lid.
_INSET = 1e-3
_MOST_TILTED_SAMPLES = 400  # a side


@dataclass(frozen=True, eq=False)
class Section:
    side: int  # which of the region's planes
    outline: Mesh  # a closed solid with the surface's own outline in this plane
    frame: np.ndarray  # (3, 3): two directions in the plane, and its origin
    cells: np.ndarray  # (2, 2): what the samples' cells cover
    sample: Callable[[np.ndarray], np.ndarray]  # any array of the volume's shape, in the plane

    @cached_property
    def segments(self) -> np.ndarray:
        """(N, 2, 2): where the outline meets the plane, along its two directions."""
        mesh, (across, up, origin) = self.outline, self.frame
        normal = across[[1, 2, 0]] * up[[2, 0, 1]] - across[[2, 0, 1]] * up[[1, 2, 0]]
        heights = (mesh.boxes - origin) * normal
        met = np.flatnonzero((heights.min(1).sum(1) <= 1e-6) & (heights.max(1).sum(1) >= -1e-6))
        frame = np.array([across, up, normal, origin])
        return _crossings(mesh.positions, mesh.indices, mesh.offsets[:, 1].copy(), met, frame)


@kernel
def _crossings(
    positions: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    bricks: np.ndarray,
    frame: np.ndarray,
) -> np.ndarray:
    def along(vertex: int, direction: int) -> float:
        total = 0.0
        for axis in range(3):
            total += (positions[vertex, axis] - frame[3, axis]) * frame[direction, axis]
        return total

    room = 0
    for brick in bricks:
        room += (starts[brick + 1] - starts[brick]) // 3
    ends, count = np.empty((2 * room, 2)), 0
    for brick in bricks:
        for first in range(starts[brick], starts[brick + 1], 3):
            corners = indices[first], indices[first + 1], indices[first + 2]
            heights = along(corners[0], 2), along(corners[1], 2), along(corners[2], 2)
            for side in range(3 * (min(heights) < 0 <= max(heights))):
                # Always from the lower end, so that both triangles on an edge get the same point.
                low, high = side, (side + 1) % 3
                low, high = (low, high) if heights[low] < 0 else (high, low)
                if heights[low] < 0 <= heights[high]:
                    share = heights[low] / (heights[low] - heights[high])
                    for direction in range(2):
                        start = along(corners[low], direction)
                        ends[count, direction] = start + share * (
                            along(corners[high], direction) - start
                        )
                    count += 1
    return ends[:count].copy().reshape(count // 2, 2, 2)


def axis_section(volume: Volume, level: float, side: int, position: float) -> Section | None:
    """The section across the axis of one of a box's sides, or None where the solid is not there."""
    axis = side % 3
    across = [other for other in range(3) if other != axis]
    layer, share = volume.layer_at(axis, position)
    slices = np.moveaxis(layer_of(volume.values, axis, layer), 2 - axis, 0)
    if not (slices[int(share > 1 - _INSET) : 1 + int(share > _INSET)] >= np.float32(level)).any():
        return None
    share = min(max(share, _INSET), 1 - _INSET)
    even_rows = _evenly(volume.axes[across[1]])

    def sample(values: np.ndarray) -> np.ndarray:
        near, far = np.moveaxis(layer_of(values, axis, layer), 2 - axis, 0)
        blended = near + np.float32(share) * (far - near)
        return np.where(np.isnan(blended), far if share > 0.5 else near, blended)[even_rows]

    frame = np.eye(3)[[*across, axis]]
    frame[2] *= np.interp(share, (0, 1), volume.axes[axis][layer : layer + 2])
    ends = np.array([volume.axes[a][[0, -1]] for a in across]).T
    cells = _cells(ends, (len(volume.axes[across[0]]), len(even_rows)))
    outline = volume.closed_layer(axis, layer, level)
    return Section(side, outline, frame, cells, sample)


def tilted_section(volume: Volume, whole: Mesh, region: Region) -> Section | None:
    """The section in the tilted plane. `whole` is the volume's closed surface."""
    from scipy.ndimage import map_coordinates

    corners, frame = region.tilted_outline(), region.tilted_frame()
    flat = (corners - frame[2]) @ frame[:2].T
    if not len(corners) or not len(whole.indices) or not np.ptp(flat, axis=0).all():
        return None
    box = np.array([flat.min(axis=0), flat.max(axis=0)])
    count = min(2 * max(volume.values.shape), _MOST_TILTED_SAMPLES)
    points = (
        np.stack(np.meshgrid(*np.linspace(box[0], box[1], count).T), axis=-1) @ frame[:2] + frame[2]
    )
    indices = [
        np.interp(points[..., a], volume.axes[a], range(len(volume.axes[a]))) for a in (2, 1, 0)
    ]

    def sample(values: np.ndarray) -> np.ndarray:
        blended, nearest = (
            map_coordinates(values, indices, order=n, mode="nearest") for n in (1, 0)
        )
        return np.where(np.isnan(blended), nearest, blended)

    return Section(6, whole, frame, _cells(box, (count, count)), sample)


def _cells(ends: np.ndarray, counts: tuple[int, int]) -> np.ndarray:
    return ends + np.outer((-0.5, 0.5), (ends[1] - ends[0]) / (np.array(counts) - 1))


def _evenly(positions: np.ndarray) -> np.ndarray:
    """The nearest index to each of some evenly spaced positions, for uneven time steps."""
    even = np.linspace(positions[0], positions[-1], len(positions))
    if np.abs(positions - even).max() > (even[1] - even[0]) / 4:
        even = np.linspace(positions[0], positions[-1], min(4 * len(positions), 4096))
    return np.searchsorted((positions[1:] + positions[:-1]) / 2, even)
