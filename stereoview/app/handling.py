"""The mouse on the picture's own controls: a tool's map and knobs, and the timeline."""

from collections.abc import Callable

import numpy as np

from stereoview.app.page import page_of
from stereoview.app.session import Session
from stereoview.app.tools.column import knob_rows, knob_under
from stereoview.input import knobs, pointing
from stereoview.scene.camera import Rect, View
from stereoview.scene.settings import Settings

Pixel = tuple[float, float]


class Handling:
    """`shown` is the settings as last drawn, in the window's size, and the left eye's view."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.shown: tuple[Settings, View] | None = None
        self._drag: Callable[[Pixel, float], None] | None = None
        self._gesture = object()

    def press(self, at: Pixel, now: float) -> bool:
        """Whether the press was on one of those controls."""
        if not self.shown:
            return False
        settings, page, self._gesture = self.shown[0], page_of(self.shown[0]), object()
        if self.adjust(at, 0, now):
            return True
        if settings["scene"] == "map" and settings["overlay"] and page.timeline.holds(*at):
            first = self._frame_under(at)
            self._drag = lambda to, when: self._along_timeline(first, to, when)
            self._drag(at, now)
        elif self._is_on_map(at):
            self._point(at, now)
            self._change(now, lambda old: pointing.press(old, 1, self._session.bounds()))
            self._drag = self._point
        return self._drag is not None

    def move(self, at: Pixel, now: float) -> None:
        if self._drag:
            self._drag(at, now)
        elif self._is_on_map(at) and not self._session.settings.hand.pen:
            bounds = self._session.bounds()  # hovering is no step to undo
            self._session.settings = pointing.moved(self._session.settings, self._place(at), bounds)

    def release(self) -> bool:
        dragged, self._drag = self._drag is not None, None
        if dragged:
            self._session.settings = pointing.release(self._session.settings)
        return dragged

    def adjust(self, at: Pixel, amount: float, now: float) -> bool:
        """Step the knob under the pointer; with no amount, down at its left and up at its right."""
        if not self.shown or not self.shown[0]["overlay"]:
            return False
        rows = knob_rows(self.shown[0], page_of(self.shown[0]))
        if found := knob_under(rows, self._session.settings.hand.knob, at, amount):
            self._change(now, lambda old: self._stepped(old.but(knob=found[0]), found[1]))
        return found is not None

    def _stepped(self, settings: Settings, step: float) -> Settings:
        return knobs.adjust(settings, step, self._session.bounds()) if step else settings

    def _change(self, now: float, make: Callable[[Settings], Settings]) -> None:
        self._session.change(self._gesture, now, make, lasting=True)

    def _is_on_map(self, at: Pixel) -> bool:
        if not self.shown or not pointing.is_pointing(self._session.settings):
            return False
        settings, view = self.shown
        room = page_of(settings).map if settings["overlay"] else Rect(0, 0, *view.size)
        return settings["scene"] == "map" and room.holds(*at)

    def _place(self, at: Pixel) -> pointing.Place:
        assert self.shown
        space, (x, y, _) = self._session.comparison.space, self.shown[1].ray(*at)[0]
        return space.coordinate(0, x), space.coordinate(1, y)

    def _point(self, at: Pixel, now: float) -> None:
        self._change(now, lambda old: pointing.moved(old, self._place(at), self._session.bounds()))

    def _frame_under(self, at: Pixel) -> int:
        assert self.shown
        line, space = page_of(self.shown[0]).timeline, self._session.comparison.space
        height = (at[0] - line.x) / line.width * space.extent[2]
        return min(int(np.abs(space.axes[2] - height).argmin()), len(space.times) - 1)

    def _along_timeline(self, first: int, at: Pixel, now: float) -> None:
        frame, space = self._frame_under(at), self._session.comparison.space
        changes: dict[str, object] = {"time": frame, "play": False}
        if self._session.settings["tool"] == "periods" and frame != first:
            changes["during"] = [*map(space.time_text, sorted((first, frame)))]
        self._change(now, lambda old: old.but(**changes))
