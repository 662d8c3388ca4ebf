"""The part of the cube that the cuts keep: a box, less what lies beyond a tilted plane."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from stereoview.scene.camera import corners_of
from stereoview.scene.settings import Subject
from stereoview.scene.space import Space

# A plane (a, b, c, d) keeps the points where a x + b y + c z + d >= 0.
_KEEPS_ALL = np.array([0.0, 0, 0, 1])


def direction(azimuth: float, elevation: float) -> np.ndarray:
    """The way from the cube's middle to a camera at these angles."""
    around, up = np.radians([azimuth, elevation])
    return np.array([np.sin(around) * np.cos(up), -np.cos(around) * np.cos(up), np.sin(up)])


@dataclass(frozen=True, eq=False)
class Region:
    box: np.ndarray  # (2, 3)
    tilted: np.ndarray | None = None

    @cached_property
    def planes(self) -> np.ndarray:
        """(7, 4): the box's lesser sides, its greater sides, and the tilted plane."""
        lesser = np.column_stack([np.eye(3), -self.box[0]])
        greater = np.column_stack([-np.eye(3), self.box[1]])
        return np.vstack([lesser, greater, _KEEPS_ALL if self.tilted is None else self.tilted])

    def planes_across(self, box: np.ndarray) -> np.ndarray:
        """Those of the planes that take something from a (2, 3) box."""
        normals = self.planes[:, :3]
        lowest = np.minimum(normals * box[0], normals * box[1]).sum(axis=1) + self.planes[:, 3]
        return self.planes[lowest < -1e-9]

    def holds(self, points: np.ndarray) -> np.ndarray:
        return (points @ self.planes[:, :3].T + self.planes[:, 3] >= -1e-7).all(axis=-1)

    def tilted_frame(self) -> np.ndarray:
        """(3, 3): two directions in the tilted plane, and a point of it."""
        assert self.tilted is not None
        normal = self.tilted[:3]
        across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
        across /= np.linalg.norm(across)
        return np.array([across, np.cross(normal, across), -self.tilted[3] * normal])

    def tilted_outline(self) -> np.ndarray:
        """(N, 3) corners, in order, of the polygon where the tilted plane crosses the box."""
        if self.tilted is None:
            return np.empty((0, 3))
        corners = corners_of(self.box)
        sides = corners @ self.tilted[:3] + self.tilted[3]
        crossed = [
            corners[a] + (corners[b] - corners[a]) * sides[a] / (sides[a] - sides[b])
            for a, b in combinations(range(8), 2)
            if a ^ b in (1, 2, 4) and (sides[a] < 0) != (sides[b] < 0)
        ]
        if not crossed:
            return np.empty((0, 3))
        flat = (crossed - np.mean(crossed, axis=0)) @ self.tilted_frame()[:2].T
        return np.array(crossed)[np.arctan2(*flat.T).argsort()]


def region_of(space: Space, subject: Subject) -> Region:
    if subject.tilt is None:
        return Region(space.kept(subject.cut))
    *angles, offset = subject.tilt
    outward = direction(*angles)
    # A hair off, so that the plane never lies exactly in one of the surface's flat sides.
    reach = outward @ space.extent / 2 + offset - 1e-5
    return Region(space.kept(subject.cut), np.append(-outward, reach))
