"""Where a solid meets the sides of its region, and how to read a volume's values there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stereoview.kernels import kernel
from stereoview.scene.mesher import Surface, Volume, closed, layer_of, read_only
from stereoview.scene.region import Region

# A section lies this share of a cell inside its layer, so that it never lies in the layer's lid.
_INSET = 1e-3
_MOST_TILTED_SAMPLES = 400  # a side


@dataclass(frozen=True, eq=False)
class Section:
    side: int  # which of the region's planes
    frame: np.ndarray  # (3, 3): two directions in the plane, and its origin
    segments: np.ndarray  # (N, 2, 2): closed curves around the solid, along those directions
    cells: np.ndarray  # (2, 2): what the samples' cells cover
    sample: Callable[[np.ndarray], np.ndarray]  # any array of the volume's shape, in the plane


def _segments(
    surface: Surface, bricks: np.ndarray, frame: np.ndarray, normal: np.ndarray
) -> np.ndarray:
    """Where some bricks' triangles meet a plane: exactly the outline that the surface has there."""
    axes = np.array([frame[0], frame[1], normal, frame[2]])
    parts = surface.mesh_batches(bricks)
    return np.concatenate([_crossings(places, indices, axes) for places, _, indices, _ in parts])


@kernel
def _crossings(positions: np.ndarray, indices: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """`frame` holds the plane's two directions, its normal and its origin."""
    along = np.zeros((len(positions), 3))
    for vertex in range(len(positions)):
        for direction in range(3):
            for axis in range(3):
                offset = positions[vertex, axis] - frame[3, axis]
                along[vertex, direction] += offset * frame[direction, axis]
    ends, count = np.empty((len(indices), 2)), 0
    for first in range(0, len(indices), 3):
        for side in range(3):
            # Always from the lower end, so that both triangles on an edge get the same point.
            low, high = indices[first + side], indices[first + (side + 1) % 3]
            low, high = (low, high) if along[low, 2] < 0 else (high, low)
            if along[low, 2] < 0 <= along[high, 2]:
                share = along[low, 2] / (along[low, 2] - along[high, 2])
                for direction in range(2):
                    run = along[high, direction] - along[low, direction]
                    ends[count, direction] = along[low, direction] + share * run
                count += 1
    return ends[:count].copy().reshape(count // 2, 2, 2)


def axis_section(volume: Volume, level: float, side: int, position: float) -> Section | None:
    """The section across the axis of one of a box's sides, or None where the solid is not there."""
    axis = side % 3
    across = [other for other in range(3) if other != axis]
    layer, share = volume.layer_at(axis, position)
    slices = layer_of(volume.values, axis, layer)
    if not (slices[int(share > 1 - _INSET) : 1 + int(share > _INSET)] >= np.float32(level)).any():
        return None
    share = min(max(share, _INSET), 1 - _INSET)
    even_rows = _evenly(volume.axes[across[1]])

    def sample(values: np.ndarray) -> np.ndarray:
        near, far = layer_of(values, axis, layer)
        blended = near + np.float32(share) * (far - near)
        return np.where(np.isnan(blended), far if share > 0.5 else near, blended)[even_rows]

    frame = np.eye(3)[[*across, axis]]
    frame[2] *= np.interp(share, (0, 1), volume.axes[axis][layer : layer + 2])
    ends = np.array([volume.axes[a][[0, -1]] for a in across]).T
    cells = _cells(ends, (len(volume.axes[across[0]]), len(even_rows)))
    axes = list(volume.axes)
    axes[axis] = axes[axis][layer : layer + 2]
    walls = Surface(closed(np.moveaxis(slices, 0, 2 - axis), axes, across), level)
    segments = _segments(walls, np.argwhere(walls.crossed), frame, np.eye(3)[axis])
    return Section(side, frame, segments, cells, sample)


def tilted_section(volume: Volume, level: float, region: Region) -> Section | None:
    """The section in the tilted plane."""
    corners, frame = region.tilted_outline(), region.tilted_frame()
    flat = (corners - frame[2]) @ frame[:2].T
    if not len(corners) or not np.ptp(flat, axis=0).all():
        return None
    surface, normal = Surface(volume.closed, level), region.planes[6, :3]
    bricks = np.argwhere(surface.crossed)
    heights = (surface.volume.boxes_of(bricks) - frame[2]) * normal
    met = (heights.min(1).sum(1) <= 1e-6) & (heights.max(1).sum(1) >= -1e-6)
    if not len(segments := _segments(surface, bricks[met], frame, normal)):
        return None
    box = np.array([flat.min(axis=0), flat.max(axis=0)])
    count = min(2 * max(volume.values.shape), _MOST_TILTED_SAMPLES)
    across, up = np.linspace(box[0], box[1], count).T
    places = (across * frame[0, a] + up[:, None] * frame[1, a] + frame[2, a] for a in range(3))
    indices = np.array(
        [
            np.interp(at.ravel(), axis, np.arange(len(axis)))
            for at, axis in zip(places, volume.axes, strict=True)
        ]
    )

    def sample(values: np.ndarray) -> np.ndarray:
        return _blended(read_only(values), indices).reshape(count, count)

    return Section(6, frame, segments, _cells(box, (count, count)), sample)


@kernel
def _blended(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """At (3, N) fractional x, y and z. Beside a gap, the nearest sample stands for them."""
    found, (depth, height, width) = np.empty(indices.shape[1], np.float32), values.shape
    for at in range(len(found)):
        x, y, z = indices[0, at], indices[1, at], indices[2, at]
        i, j, k, total = (
            min(int(x), width - 2),
            min(int(y), height - 2),
            min(int(z), depth - 2),
            0.0,
        )
        for corner in range(8):
            u, v, w = i + (corner & 1), j + (corner >> 1 & 1), k + (corner >> 2)
            total += values[w, v, u] * (1 - abs(x - u)) * (1 - abs(y - v)) * (1 - abs(z - w))
        found[at] = total if total == total else values[int(z + 0.5), int(y + 0.5), int(x + 0.5)]
    return found


def _cells(ends: np.ndarray, counts: tuple[int, int]) -> np.ndarray:
    return ends + np.outer((-0.5, 0.5), (ends[1] - ends[0]) / (np.array(counts) - 1))


def _evenly(positions: np.ndarray) -> np.ndarray:
    """The nearest index to each of some evenly spaced positions, for uneven time steps."""
    even = np.linspace(positions[0], positions[-1], len(positions))
    if np.abs(positions - even).max() > (even[1] - even[0]) / 4:
        even = np.linspace(positions[0], positions[-1], min(4 * len(positions), 4096))
    return np.searchsorted((positions[1:] + positions[:-1]) / 2, even)
