"""What the others see: the table from a steadied camera, in the wall's own mode and words."""

from dataclasses import replace

import numpy as np

from stereoview.app.content import Content
from stereoview.app.headset.stage import Stage, table_of
from stereoview.app.page import page_of
from stereoview.app.probe import Reading
from stereoview.app.staging import Eye, Moment, role_of, veils, words_of
from stereoview.scene.depth import parallax_at_infinity
from stereoview.scene.drawables import Layer, Picture
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.mirror import Steadied, framing, sights_from
from stereoview.scene.poses import Sight, looking
from stereoview.scene.settings import Settings
from stereoview.scene.table import RADIUS, Table

_HALF_HEIGHT = 0.52  # the tangent of half the field of view
_CLOSER = 0.8  # of that, for a map with no column beside it, since it lies flat
_WIDE = 1.55  # a narrower picture keeps the width of this one
_NEAREST = 0.35  # metres: the depth of the wall's stereo allows for nothing nearer


class Audience:
    def __init__(self, table: Table) -> None:
        self._stage, self._eye_height = Stage(), table.eye_height
        self._reading: Reading | None = None
        self.camera = Steadied.at(_framed(table, None))

    def follow(
        self, table: Table, head: np.ndarray | None, reading: Reading | None, seconds: float
    ) -> None:
        """With no head, the camera returns to the table's front."""
        self.camera = self.camera.towards(_framed(table, head), seconds)
        self._eye_height, self._reading = table.eye_height, reading

    @property
    def state(self) -> object:
        """Unequal once the picture would differ."""
        return self.camera, self._reading and self._reading.point.round(3).tolist()

    def eyes(self, content: Content, settings: Settings) -> tuple[Eye, Eye]:
        return self._cameras(content, table_of(content, settings, self._eye_height))[1]

    def _cameras(
        self, content: Content, table: Table
    ) -> tuple[tuple[Sight, Sight], tuple[Eye, Eye]]:
        """With the table in the screen's plane, and as far apart as the room allows."""
        settings, output = table.settings, table.settings.output
        (width, height), apart = output.size, 0.0
        half_height = _HALF_HEIGHT * max(1, _WIDE * height / width)
        if settings.subject.scene == "map" and settings.tools.tool == "none":
            half_height *= _CLOSER
        focus = max(float(np.linalg.norm(table.middle - self.camera.place)), 1.5 * _NEAREST)
        near = max(focus - max(table.reach, RADIUS * table.zoom), _NEAREST)
        if not (output.mode == "mono" or output.flat or content.plan.comparing):
            apart = parallax_at_infinity(output.room, focus, near, np.inf, output.depth)
        metres = apart * 2 * focus * half_height * width / height
        free = page_of(settings).map  # between the column and the legend
        middle = (free.x + free.width / 2) / width if settings.subject.overlay else 0.5
        left, right = sights_from(self.camera.pose, output.size, half_height, metres, focus, middle)
        shift = int(apart * width * (focus / near - 1) / 2)
        eyes = Eye(0, table.view(left), shift), Eye(1, table.view(right), -shift)
        return (left, right if apart else left), eyes

    def frame(self, content: Content, settings: Settings, moment: Moment) -> Frame:
        table, page = table_of(content, settings, self._eye_height), page_of(settings)
        sights, eyes = self._cameras(content, table)
        output, comparing = settings.output, content.plan.comparing
        alike = sights[0] is sights[1] and not comparing and not moment.eyes_differ
        scenes = self._stage.pictures(content, table, sights[: 2 - alike], moment, self._reading)
        pictures = []
        for eye, scene in zip(eyes, scenes, strict=False):
            words = words_of(content, settings, role_of(content, eye.index, moment), page, moment)
            words = [*veils(page) * table.settings.subject.overlay, *words]
            pictures.append(_covered(scene, [eye.floating(words), *moment.on_top(eye)]))
        if not comparing:  # the pictures have faded already
            output = replace(output, balance=0)
        elif output.mode == "mono":  # what two eyes would make of them
            output = replace(output, balance=(1 + output.balance) / 2)
        return frame_of((pictures[0], pictures[-1]), output, comparing, moment.offset)


def _framed(table: Table, head: np.ndarray | None) -> np.ndarray:
    pose = looking((0, 0, table.eye_height)) if head is None else head
    return framing(pose, table.middle, table.reach)


def _covered(picture: Picture, layers: list[Layer]) -> Picture:
    fading = picture.fading and (_covered(picture.fading[0], layers), picture.fading[1])
    return replace(picture, layers=[*picture.layers, *layers], fading=fading)
