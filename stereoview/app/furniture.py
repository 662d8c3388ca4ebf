"""The viewer's panel and probe, tooltips, and the routing of a window's pointer to them."""

import time
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from stereoview.app import help_card
from stereoview.app.furnishing import Furnishing
from stereoview.app.handling import Handling
from stereoview.app.page import Page, page_of
from stereoview.app.presenter import panel_rect
from stereoview.app.probe import Reading, reading_lines
from stereoview.app.session import Session
from stereoview.app.staging import Eye
from stereoview.input.controls import Controls
from stereoview.input.desktop import Listener
from stereoview.render.arrangement import Place
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Layer, Patch
from stereoview.scene.fonts import fitted, text_width

if TYPE_CHECKING:
    from stereoview.render.display import Display


def tooltip(lines: list[str], at: tuple[float, float], page: Page) -> list[Drawable]:
    """Some words on a panel beside the pointer."""
    pitch, lines = 32 * page.unit, [fitted(line, 22 * page.unit, page.width / 2) for line in lines]
    width = max(text_width(line, 22 * page.unit) for line in lines) + pitch
    height = pitch * (len(lines) + 0.5)
    x, y = min(at[0] + pitch, page.width - width), min(at[1] + pitch, page.height - height)
    words = [
        page.text(line, x + pitch / 2, y + pitch * (i + 0.75), 22, colours.INK)
        for i, line in enumerate(lines)
    ]
    return [Patch(Rect(x, y, width, height), colours.PANEL), *words]


class Furniture(Furnishing):
    session: Session

    def __init__(self, session: Session, controls: Controls, display: "Display") -> None:
        super().__init__(session, controls, display)
        self.handling, self.comparison = Handling(session), session.comparison  # as shown

    @property
    def page(self) -> Page:
        width, height = self.display.eye_size
        return replace(page_of(self.session.settings), width=width, height=height)

    def panel_rect(self) -> Rect | None:
        """In the presenter's window if there is one, or else in the picture if it is asked for."""
        if not (self.lectern or self.session.settings.window.panel):
            return None
        if self.panel is None:
            if not find_spec("slimgui"):
                self.session.say("The panel needs slimgui: pip install slimgui", time.monotonic())
                return None
            from stereoview.app.panel import Panel

            self.panel = Panel(self.session)
        if self.lectern:
            return panel_rect(self.lectern.page)
        rect = panel_rect(self.page)
        return rect._replace(x=rect.x - self.shift)

    def hint_words(self) -> dict[str, str]:
        return help_card.hint_words(self.controls.actions, self.session.settings)

    def _pointer(
        self, eye: Eye, pointer: tuple[int, float, float], reading: Reading | None, now: float
    ) -> list[Layer]:
        """The ring, and the probe."""
        layers = super()._pointer(eye, pointer, reading, now)
        # A panel in the picture shows the reading itself.
        if (
            reading
            and self.session.settings.window.probe
            and (self.lectern or not self.panel_rect())
        ):
            lines = reading_lines(self.comparison, reading)
            layers.append(eye.floating(tooltip(lines, self.floating_place(pointer), self.page)))
        return layers


class WindowListener(Listener):
    """Routes one window's pointer and typing to the furniture."""

    def __init__(self, furniture: Furnishing, place: Place) -> None:
        self._furniture, self._place = furniture, place
        self._on_panel = self._holding_panel = False

    def moved(self, x: float, y: float) -> None:
        furniture, on_lectern = self._furniture, self._place.role == "presenter"
        if on_lectern and furniture.lectern and (window := furniture.display.presenter):
            x, y = x * window.density, y * window.density
            furniture.pointer = furniture.lectern.to_picture(x, y)
        elif pointer := furniture.display.to_picture(self._place, x, y):
            furniture.pointer, (x, y) = pointer, furniture.floating_place(pointer)
        furniture.pointed_at = time.monotonic()
        rect = furniture.panel_rect() if on_lectern == bool(furniture.lectern) else None
        was_on_panel, self._on_panel = self._on_panel, bool(rect and rect.holds(x, y))
        if rect and furniture.panel and (self._on_panel or was_on_panel or self._holding_panel):
            furniture.panel.point(x - rect.x, y - rect.y)
        elif in_picture := self._place_in_picture():
            furniture.handling.move(in_picture, time.monotonic())

    def _place_in_picture(self) -> tuple[float, float] | None:
        pointer = self._furniture.pointer
        return self._furniture.floating_place(pointer) if pointer else None

    def left(self) -> None:
        self._furniture.pointer = None

    def button(self, down: bool) -> bool:
        furniture, session = self._furniture, self._furniture.session
        if down and session.helping and furniture.pointer:
            place = furniture.floating_place(furniture.pointer)
            if action := help_card.action_at(furniture.controls.actions, furniture.page, *place):
                furniture.controls.trigger(action, 1, 0.25)
            session.helping = action is not None and action.effect == "help"
            return True
        wanted = self._on_panel and furniture.panel_rect() if down else self._holding_panel
        if furniture.panel and wanted:
            furniture.panel.press(down)
        self._holding_panel = down and bool(wanted)
        if wanted or not down:
            return furniture.handling.release() or bool(wanted)
        at = self._place_in_picture()
        return bool(at and furniture.handling.press(at, time.monotonic()))

    def scrolled(self, amount: float) -> bool:
        if self._on_panel and self._furniture.panel_rect() and self._furniture.panel:
            self._furniture.panel.scroll(amount)
            return True
        place = self._place_in_picture()
        return bool(
            place and amount and self._furniture.handling.adjust(place, amount, time.monotonic())
        )

    def typed(self, text: str) -> bool:
        session = self._furniture.session
        if session.typing is None:
            return False
        if text:
            session.type(text, time.monotonic())
        return True
