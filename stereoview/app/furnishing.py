"""What every window lays over its picture: hints, messages, the help card and the pointer."""

from typing import TYPE_CHECKING, Any

import numpy as np

from stereoview.app import help_card
from stereoview.app.captions import notice
from stereoview.app.page import Page, ring
from stereoview.app.presenter import Lectern
from stereoview.app.probe import Reading
from stereoview.app.staging import Eye
from stereoview.app.talk import Talk
from stereoview.input.controls import Controls
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer

if TYPE_CHECKING:
    from stereoview.app.panel import Panel
    from stereoview.render.display import Display

_POINTER_SECONDS = 3.0  # a resting pointer leaves the wall
_HINT_SECONDS = 8.0  # and so do the hints


class Furnishing:
    """What the viewer's window and an exhibit's have alike."""

    handling: Any  # takes the pointer on the picture's own controls, as `Handling` does

    def __init__(self, session: Talk[Any], controls: Controls, display: "Display") -> None:
        self.session, self.controls, self.display = session, controls, display
        self.pointer: tuple[int, float, float] | None = (
            None  # the eye, and the place in its picture
        )
        self.pointed_at = -np.inf
        self.lectern: Lectern | None = None
        self.shift = 0  # of what floats in the left eye
        self.panel: Panel | None = None
        self._hinted: tuple[object, float] = (None, 0)

    @property
    def page(self) -> Page:
        raise NotImplementedError

    def panel_rect(self) -> Rect | None:
        return None

    def hint_words(self) -> dict[str, str]:
        return {action.name: action.hint for action in self.controls.actions}

    @property
    def draws_pointer(self) -> bool:
        return self.display.draws_pointer

    def rings_pointer(self, now: float) -> bool:
        return self.draws_pointer and now - self.pointed_at < _POINTER_SECONDS

    def live_pointer(self, now: float) -> tuple[int, float, float] | None:
        """The pointer, if anything on screen depends on where it is."""
        reading = self.session.settings.window.probe or self.panel_rect()
        return self.pointer if reading or self.rings_pointer(now) else None

    def hinting(self, now: float) -> str | None:
        """The device whose hints show. On the wall they fade, and return with another device."""
        settings, device = (
            self.session.settings,
            "pad" if self.controls.last_device == "pad" else "keys",
        )
        if device != self._hinted[0]:
            self._hinted = device, now
        faded = self.display.full_screen and now - self._hinted[1] > _HINT_SECONDS
        wanted = settings.window.hints and settings.subject.overlay and not settings.output.caption
        return device if wanted and not faded and not self.lectern else None

    def layers(
        self,
        eye: Eye,
        now: float,
        status: str,
        letters: bool,
        reading: Reading | None,
        panel: list[Drawable],
    ) -> list[Layer]:
        page, actions = self.page, self.controls.actions
        drawables: list[Drawable] = []
        if device := self.hinting(now):
            drawables += help_card.hints(actions, device, page, self.hint_words())
        if letters:
            drawables.append(
                page.text(
                    "LR"[eye.index],
                    page.width * (0.35, 0.65)[eye.index],
                    page.height / 2,
                    420,
                    colours.INK,
                    "mm",
                    True,
                )
            )
        if not self.lectern:
            drawables += panel
        if self.session.helping:
            drawables += help_card.help_card(actions, page)
        if status and not self.lectern:
            drawables += notice(status, page.width / 2, page.map.bottom - 60 * page.unit, page)
        layers = [eye.floating(drawables)]
        if pointer := self.live_pointer(now):
            layers += self._pointer(eye, pointer, reading, now)
        return layers

    def floating_place(self, pointer: tuple[int, float, float]) -> tuple[float, float]:
        """Where the pointer is among the things that float in front."""
        index, x, y = pointer
        return x - self.shift * (1 - 2 * index), y

    def _pointer(
        self, eye: Eye, pointer: tuple[int, float, float], reading: Reading | None, now: float
    ) -> list[Layer]:
        """A ring that lies on what it points at, or else in front of everything."""
        page, (x, y) = self.page, self.floating_place(pointer)
        layers = []
        if self.rings_pointer(now):
            middle = eye.view.pixels(reading.point) if reading else (x + eye.shift, y)
            segments = ring(np.asarray(middle), max(11 * page.unit, 4))
            pens = (colours.BLACK, 6), (colours.INK, 3)
            layers.append(
                Layer(pixel_view(eye.view.size), [page.lines(segments, *pen) for pen in pens])
            )
        return layers

    def covers(self, pointer: tuple[int, float, float]) -> bool:
        rect = None if self.lectern else self.panel_rect()
        return self.session.helping or bool(rect and rect.holds(*self.floating_place(pointer)))
