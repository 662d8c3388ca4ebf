"""What an exhibit gives its host, and the stage that the host gives it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np

from stereoview.app.page import Page
from stereoview.app.staging import Eye, stereo_eyes
from stereoview.app.tools.base import Result
from stereoview.input.actions import Action
from stereoview.input.knobs import Knob
from stereoview.scene.camera import DISTANCE, FIELD_OF_VIEW, Rect, View, orbit_view, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Solid, Solids
from stereoview.scene.exhibiting import ExhibitSettings
from stereoview.workers import Progress

Own = TypeVar("Own", bound=ExhibitSettings)
Content = TypeVar("Content")
Pixel = tuple[float, float]
Drag = Callable[[Own, Pixel], Own]  # the settings, with the pointer now here


@dataclass(frozen=True, eq=False)
class Stage(Generic[Own, Content]):
    """One eye's look at an exhibit. In a window, `content` may be a moment behind `settings`."""

    content: Content
    settings: Own  # with the size that the picture really has
    page: Page
    extent: np.ndarray | None  # of the 3D scene's box; None where all is flat
    side: int | None = None  # the left eye is 0, the right 1, and None lies between them
    pointer: Pixel | None = None  # in a window
    detail: float = 1  # samples per pixel along each side

    @property
    def room(self) -> Rect:
        return room_of(self.page, self.settings)

    def _eye(self, zoom: float) -> Eye:
        output, index = self.settings.output, self.side or 0
        if self.extent is None:
            return Eye(index, pixel_view(output.size), 0)
        camera = replace(self.settings.camera, zoom=self.settings.camera.zoom * zoom)
        if self.side is None:
            return Eye(0, orbit_view(camera, self.extent, output.size), 0)
        radius = float(np.linalg.norm(self.extent)) / 2
        return stereo_eyes(camera, self.extent, radius, output)[index]

    @property
    def between(self) -> Self:
        """Seen from between the eyes, as the pointer is."""
        return replace(self, side=None)

    @cached_property
    def eye(self) -> Eye:
        return self._eye(1)

    def view(self, room: Rect | None = None) -> View:
        """This eye's camera on the box from 0 to `extent`, which fills a room at zoom 1.

        The lens is shifted to the room, so boxes in several rooms are seen from the same side.
        """
        assert self.extent is not None
        room, page = room or self.room, self.page
        seen = 2 * DISTANCE * np.tan(np.radians(FIELD_OF_VIEW / 2)) / page.height
        view = self._eye(min(room[2:]) * seen / float(np.linalg.norm(self.extent))).view
        lens = np.eye(4)
        lens[3, 0] = (2 * room.x + room.width) / page.width - 1
        lens[3, 1] = 1 - (2 * room.y + room.height) / page.height
        return View(view.size, view.to_eye, view.projection @ lens)

    def solids(self, solids: Sequence[Solid]) -> Solids:
        return Solids(tuple(solids), self.detail, self.settings.output.surfaces == "cpu")

    def flat(self, drawables: list[Drawable], clip: Rect | None = None) -> Layer:
        """Drawables in pixels, which float in front of the 3D scene."""
        return replace(self.eye.floating(drawables), clip=clip)


def room_of(page: Page, settings: ExhibitSettings) -> Rect:
    """What the heading, the column and the caption leave to the scene, in whole pixels."""
    if not settings.subject.overlay:
        return Rect(0, 0, page.width, max(round(page.height - page.foot), 1))
    left = round(page.column.right + 28 * page.unit if page.has_column else page.margin)
    top, right = round(140 * page.unit), page.width - 0.75 * page.margin
    bottom = page.height - page.foot - (16 if page.caption else 52) * page.unit
    return Rect(left, top, max(round(right - left), 1), max(round(bottom - top), 1))


class Exhibit(ABC, Generic[Own, Content]):
    """Data, and how to show it. All that a user does to it is a change of its settings.

    Only `make` may be slow, and only it runs off the main thread. The changes of its actions and
    knobs, and the knobs' texts, get a `Stage` as their last argument.
    """

    kind: type[Own]
    title = ""
    actions: tuple[Action, ...] = ()  # one that has a host's name or control takes it over
    flat_actions: tuple[Action, ...] = ()  # in place of the camera's, while all is flat
    clipped = False  # its 3D scene keeps to its room, so the words can lie on the screen
    hovers = False  # whether the picture depends on `Stage.pointer`

    def settled(self, settings: Own) -> Own:
        """Quickly refuse settings that this data cannot be shown with, or fill them in."""
        return settings

    def opening(self, settings: Own) -> Own:
        """Settings that are quick to make, for a window to show while the real ones are made."""
        return settings

    def inputs(self, settings: Own) -> object:
        """What `make` depends on: by default, the groups that its own settings add."""
        own = fields(settings)[len(fields(ExhibitSettings)) :]
        return [getattr(settings, group.name) for group in own]

    @abstractmethod
    def make(self, settings: Own, progress: Progress) -> Content:
        """The slow work. Reporting progress lets a job that is superseded be dropped."""

    def extent(self, settings: Own, content: Content) -> np.ndarray | None:
        """The sides of the box that holds the 3D scene, each about 1; None for a flat picture."""
        return None

    @abstractmethod
    def layers(self, stage: Stage[Own, Content]) -> list[Layer]:
        """One eye's scene, within `stage.room`."""

    def report(self, stage: Stage[Own, Content]) -> Result:
        """The subtitle, a notice, the column's title, words and plot, and how to save."""
        return Result()

    def knobs(self, settings: Own) -> Sequence[Knob]:
        """With none, there is no column."""
        return ()

    def grab(self, stage: Stage[Own, Content], at: Pixel) -> Drag[Own] | None:
        """What a press here begins. With None, a drag turns the camera, and a click is `click`."""
        return None

    def click(self, stage: Stage[Own, Content], at: Pixel) -> Own | None:
        return None

    def scroll(self, stage: Stage[Own, Content], at: Pixel, amount: float) -> Own | None:
        """With None, the wheel zooms."""
        return None

    def page(self, settings: Own) -> Page:
        return Page(*settings.output.size, settings.output.caption, bool(self.knobs(settings)))

    def stage(self, settings: Own, content: Content, **more: Any) -> Stage[Own, Content]:
        extent = self.extent(settings, content)
        return Stage(content, settings, self.page(settings), extent, **more)
