"""The table that carries the scene in a headset's room, and what hands do with it.

The room's origin is on the floor where the wearer began, facing along y. Nothing here tilts, so
time stays upright and the map stays level.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stereoview.scene.camera import View, corners_of
from stereoview.scene.easing import shortest_turn
from stereoview.scene.poses import (
    Sight,
    ahead_of,
    carry,
    place_of,
    placed,
)
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

AHEAD, BELOW_EYES = 0.9, 0.62  # where the table's middle stands
RADIUS = 0.56
BLADE = 0.1  # from a hand to the plane that it holds
_DIAGONALS = {"cube": 0.8, "map": 0.96}  # of the floor, at zoom 1
_PAN = 0.8  # metres for one of `pan`, which then moves the scene about as far as on the wall
_HAND_ZOOMS = (0.1, 30.0)
_LEAST_SPAN = 0.05  # hands closer than this give no direction and no scale


@dataclass(frozen=True, eq=False)
class Table:
    space: Space
    settings: Settings
    eye_height: float

    @property
    def zoom(self) -> float:
        return self.settings.camera.zoom

    @cached_property
    def _is_map(self) -> bool:
        return self.settings.subject.scene == "map"

    @property
    def _carried(self) -> tuple[float, float, float, float]:
        return self.settings.camera.carried or (0, 0, 0, 0)

    def _uncarried(self, zoom: float) -> np.ndarray:
        right, on = np.multiply(self.settings.camera.pan, _PAN * zoom)
        moved = (right, on, 0) if self._is_map else (right, 0, on)
        return np.add((0, AHEAD, max(self.eye_height - BELOW_EYES, 0.3)), moved)

    @cached_property
    def foot(self) -> np.ndarray:
        """The middle of its top, in the room."""
        return self._uncarried(self.zoom) + self._carried[:3]

    @cached_property
    def box(self) -> np.ndarray:
        """What the data fills, in the scene's units."""
        if self._is_map:
            return np.column_stack([self.space.cell_edges, (0, 0)])
        return np.array([np.zeros(3), self.space.extent])

    @property
    def turn(self) -> float:
        """The cube shows the side that `azimuth` shows on the wall."""
        return self._carried[3] - (0 if self._is_map else self.settings.camera.azimuth)

    @cached_property
    def to_room(self) -> np.ndarray:
        sides, stretch = self.box[1] - self.box[0], np.ones(3)
        if self._is_map:  # a bare array's map keeps square cells
            stretch[:2] = self.space.floor_shape / self.space.extent[:2]
            stretch /= (*[stretch[:2].max()] * 2, 1)
        diagonal = _DIAGONALS[self.settings.subject.scene]
        scale = stretch * self.zoom * diagonal / np.hypot(*(sides * stretch)[:2])
        middle = (*self.box[:, :2].mean(axis=0), 0)
        return placed(np.negative(middle)) @ np.diag([*scale, 1]) @ placed(self.foot, self.turn)

    @cached_property
    def to_scene(self) -> np.ndarray:
        return np.linalg.inv(self.to_room)

    @cached_property
    def middle(self) -> np.ndarray:
        return carry(self.box.mean(axis=0), self.to_room)

    @cached_property
    def reach(self) -> float:
        """The radius of a ball about `middle` that holds all the data."""
        return float(np.linalg.norm(carry(corners_of(self.box)[0], self.to_room) - self.middle))

    def view(self, sight: Sight) -> View:
        farthest = np.linalg.norm(self.middle - place_of(sight.pose)) + self.reach + 0.1
        return sight.view(self.to_room, float(farthest))

    def distance_to(self, place: np.ndarray) -> float:
        """From a place in the room to the box; 0 within it."""
        nearest = np.clip(carry(place, self.to_scene), *self.box)
        return float(np.linalg.norm(carry(nearest, self.to_room) - place))

    def ray(self, pose: np.ndarray) -> np.ndarray:
        """The (2, 3) ends, in the scene, of the stretch of a pointer that could meet the data."""
        start, way = place_of(pose), ahead_of(pose)
        beside = way @ (self.middle - start)
        lengths = np.maximum(beside + np.array([[-1.02], [1.02]]) * self.reach, 0)
        return carry(start + lengths * way, self.to_scene)

    def cut_by(self, pose: np.ndarray) -> tuple[float, float, float]:
        """The `tilt` of a plane held out like a shield, which takes away the hand's own side."""
        outward = -ahead_of(pose) @ self.to_scene[:3, :3]
        outward /= np.linalg.norm(outward)
        point = carry(place_of(pose) + BLADE * ahead_of(pose), self.to_scene)
        x, y, z = outward
        angles = math.atan2(x, -y), math.atan2(z, math.hypot(x, y))
        azimuth, elevation = (round(math.degrees(angle), 2) for angle in angles)
        return azimuth, elevation, round(float(outward @ (point - self.space.extent / 2)), 4)

    def held(self, before: Sequence[np.ndarray], after: Sequence[np.ndarray]) -> Settings:
        """The settings once one hand, or two, have moved it from some poses to others.

        One hand turns it by the wrist's twist about the vertical. Two turn it like a wheel, and
        scale it by their distance.
        """
        was, now = (np.array([*map(place_of, poses)]) for poses in (before, after))
        zoom, turn = self.zoom, 0.0
        if len(was) == 1:
            twist = before[0][:3, :3].T @ after[0][:3, :3]
            turn = math.atan2(twist[0, 1] - twist[1, 0], twist[0, 0] + twist[1, 1])
        else:
            spans = np.array([was[1] - was[0], now[1] - now[0]])
            if (lengths := np.linalg.norm(spans, axis=1)).min() > _LEAST_SPAN:
                low, high = min(zoom, _HAND_ZOOMS[0]), max(zoom, _HAND_ZOOMS[1])
                zoom = float(np.clip(zoom * lengths[1] / lengths[0], low, high))
            if np.hypot(*spans.T[:2]).min() > _LEAST_SPAN:
                turn = float(np.diff(np.arctan2(spans[:, 1], spans[:, 0]))[0])
        arm = (self.foot - was.mean(axis=0)) * zoom / self.zoom
        foot = carry(arm, placed(now.mean(axis=0), math.degrees(turn)))
        heading = shortest_turn(self._carried[3] + math.degrees(turn))
        return self.settings.but(zoom=zoom, carried=(*(foot - self._uncarried(zoom)), heading))
