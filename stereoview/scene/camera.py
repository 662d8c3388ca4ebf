"""Cameras. Matrices follow vispy: a point is a row, and multiplies from the left."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from stereoview.errors import LINUX_PACKAGES, DisplayError
from stereoview.scene.settings import Camera

try:
    from vispy.util import transforms
except ImportError as error:  # on Linux, all of vispy needs the system's fontconfig
    raise DisplayError(
        f"A system library is missing ({error}). On Debian or Ubuntu: {LINUX_PACKAGES}"
    ) from error

DISTANCE = 3.4
FIELD_OF_VIEW = 30.0
_HALF_HEIGHT = DISTANCE * np.tan(np.radians(FIELD_OF_VIEW / 2))


class Rect(NamedTuple):
    """In pixels, from the top left."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def overlap(self, other: "Rect") -> "Rect":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(x, y, max(right - x, 0), max(bottom - y, 0))

    def fitting(self, size: tuple[float, float]) -> "Rect":
        """The largest rectangle of that shape, in whole pixels, centred in this one."""
        scale = min(self.width / max(size[0], 1), self.height / max(size[1], 1))
        width, height = round(size[0] * scale), round(size[1] * scale)
        return Rect(
            self.x + (self.width - width) // 2, self.y + (self.height - height) // 2, width, height
        )

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


@dataclass(frozen=True, eq=False)
class View:
    size: tuple[int, int]
    to_eye: np.ndarray
    projection: np.ndarray

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.to_eye @ self.projection

    @cached_property
    def position(self) -> np.ndarray:
        return np.linalg.inv(self.to_eye)[3, :3]

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where (..., 3) points fall in the picture."""
        clip = np.asarray(points) @ self.matrix[:3] + self.matrix[3]
        return (clip[..., :2] / clip[..., 3:] * (1, -1) + 1) / 2 * self.size

    def ray(self, x: float, y: float) -> np.ndarray:
        """The (2, 3) points under a pixel on the near and the far clipping plane."""
        across, up = 2 * x / self.size[0] - 1, 1 - 2 * y / self.size[1]
        ends = [[across, up, -1, 1], [across, up, 1, 1]] @ np.linalg.inv(self.matrix)
        return ends[:, :3] / ends[:, 3:]


def corners_of(box: np.ndarray) -> np.ndarray:
    return np.array(list(product(*box.T)))


def flat_view(
    size: tuple[int, int], scale: tuple[float, float], origin: tuple[float, float]
) -> View:
    """A view straight down, in which (x, y) falls on the pixel `origin + scale * (x, y)`."""
    to_eye = transforms.scale((*scale, 1)) @ transforms.translate((*origin, 0))
    return View(size, to_eye, transforms.ortho(0, size[0], size[1], 0, -1, 1))


@lru_cache(8)
def pixel_view(size: tuple[int, int]) -> View:
    return flat_view(size, (1, 1), (0, 0))


def orbit_view(camera: Camera, extent: np.ndarray, size: tuple[int, int], eye: float = 0) -> View:
    """The camera on a box's middle, which lies in the screen's plane.

    Parameters
    ----------
    eye : float
        How far right of the middle this eye stands, in widths of the picture at the screen. The
        eyes stay parallel, and each frustum is sheared onto the screen.
    """
    pan = 2 * _HALF_HEIGHT * np.array(camera.pan)
    to_eye = (
        transforms.translate(-extent / 2, float)
        @ transforms.rotate(-camera.azimuth, (0, 0, 1), float)
        @ transforms.rotate(camera.elevation - 90, (1, 0, 0), float)
        @ transforms.translate((*pan, -DISTANCE), float)
    )
    half_height = _HALF_HEIGHT / camera.zoom
    half_width = half_height * size[0] / size[1]
    radius = float(np.linalg.norm(extent)) / 2
    offset = 2 * half_width * eye

    near, far = DISTANCE - radius - 0.5, DISTANCE + radius + 0.5
    sides = np.array([-half_width - offset, half_width - offset, -half_height, half_height])
    projection = transforms.frustum(*sides * near / DISTANCE, near, far)
    return View(size, to_eye @ transforms.translate((-offset, 0, 0), float), projection)
