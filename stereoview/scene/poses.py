"""Heads and hands in a room, in metres, with z up.

A pose is a matrix from a device's own frame, in which x is right, y is up and -z is ahead, to the
room. A heading is in degrees anticlockwise from y, seen from above.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stereoview.scene.camera import View, transforms

STANDING = 1.6  # the eyes' height, where the runtime knows no floor
NEAREST = 0.04  # what is nearer to an eye is not drawn
_LOWEST_HEAD = 0.8
_UPRIGHT = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # y up to z up


def placed(position: Sequence[float] | np.ndarray, heading: float = 0) -> np.ndarray:
    """Turn about the vertical, then move."""
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    return np.array([[cos, sin, 0, 0], [-sin, cos, 0, 0], [0, 0, 1, 0], [*position, 1]], float)


def looking(
    position: Sequence[float] | np.ndarray, heading: float = 0, pitch: float = 0
) -> np.ndarray:
    """A pose with a level horizon. `pitch` is in degrees upward."""
    cos, sin = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    raised = np.array([[1, 0, 0, 0], [0, cos, sin, 0], [0, -sin, cos, 0], [0, 0, 0, 1]])
    return raised @ _UPRIGHT @ placed(position, heading)


def from_openxr(position: Sequence[float], orientation: Sequence[float]) -> np.ndarray:
    """A pose from a place with y up, and a unit quaternion (x, y, z, w).

    Examples
    --------
    >>> np.allclose(from_openxr((1, 1.6, -2), (0, 0.5**0.5, 0, 0.5**0.5)), looking((1, 2, 1.6), 90))
    True
    """
    x, y, z, w = orientation
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0],
        [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0],
        [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0],
        [*position, 1],
    ]
    return np.array(rows) @ _UPRIGHT


def place_of(pose: np.ndarray) -> np.ndarray:
    return pose[3, :3]


def ahead_of(pose: np.ndarray) -> np.ndarray:
    return -pose[2, :3]


def heading_of(pose: np.ndarray) -> float:
    """For one who looks straight down or up, the way that the body faces."""
    ahead = ahead_of(pose)
    x, y = ahead[:2] - ahead[2] ** 9 * pose[1, :2]
    return math.degrees(math.atan2(-x, y))


def pitch_of(pose: np.ndarray) -> float:
    return math.degrees(math.asin(min(max(ahead_of(pose)[2], -1), 1)))


def carry(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Take (..., 3) points through a matrix."""
    return points @ matrix[:3, :3] + matrix[3, :3]


def stance_of(head: np.ndarray) -> tuple[np.ndarray, float]:
    """The matrix to a room whose origin is under this head, which looks along y; and its height."""
    x, y, z = place_of(head)
    height = float(z) if z >= _LOWEST_HEAD else STANDING
    return np.linalg.inv(placed((x, y, z - height), heading_of(head))), height


@dataclass(frozen=True, eq=False)
class Sight:
    """One eye."""

    pose: np.ndarray
    tangents: tuple[float, float, float, float]  # of the view's left, right, lower and upper edge
    size: tuple[int, int]

    def view(self, to_room: np.ndarray | None = None, farthest: float = 500) -> View:
        """Of the room, or of a scene that a matrix sets in it.

        It measures in the scene's own units, since the shading takes its matrix for a rotation.
        """
        to_eye, scale = np.linalg.inv(self.pose), 1.0
        if to_room is not None:
            scale = float(to_room[2, 2])
            to_eye = to_room @ to_eye / (scale, scale, scale, 1)
        near = NEAREST / scale
        sides = (near * tangent for tangent in self.tangents)
        return View(self.size, to_eye, transforms.frustum(*sides, near, farthest / scale))


def head_of(sights: Sequence[Sight]) -> np.ndarray:
    """The pose between two eyes, whose screens may be turned outward."""
    mean = (sights[0].pose + sights[1].pose) / 2
    mean[:3, :3] /= np.linalg.norm(mean[:3, :3], axis=1, keepdims=True)
    return mean


@dataclass(frozen=True, eq=False)
class Controller:
    """One hand. Without a pose, it is switched off or out of sight."""

    pose: np.ndarray | None = None
    inputs: Mapping[str, float] = field(default_factory=dict)  # from 0, or -1, to 1
