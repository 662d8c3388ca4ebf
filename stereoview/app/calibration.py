"""Calibration's steps: what each shows, and how the controls change the room. No windows."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from stereoview.app import patterns
from stereoview.app.page import Page
from stereoview.errors import SettingError
from stereoview.input.actions import Action
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Patch, Picture
from stereoview.scene.fonts import wrapped
from stereoview.scene.room import Room, save_room

# fmt: off
ACTIONS = (
    Action("across", "Adjust", "across", "left right", "", "dpad-left dpad-right", 25, whole=True),
    Action("down", "Adjust", "down", "up down", "", "dpad-up dpad-down", 25, whole=True),
    Action("fine-across", "Finely", "fine across",
           "shift+left shift+right", "", "lb+dpad-left lb+dpad-right", 10, whole=True),
    Action("fine-down", "Finely", "fine down",
           "shift+up shift+down", "", "lb+dpad-up lb+dpad-down", 10, whole=True),
    Action("item", "Next item", "item", "shift+tab tab", "", "y x"),
    Action("yes", "Go on", "yes", "enter", "", "a"),
    Action("no", "No", "no", "n", "", "b"),
    Action("back", "Back", "back", "backspace", "", "back"),
    Action("quit", "Quit", "quit", "q"),
)
# fmt: on
_EYES, _CHANNELS = ("left", "right"), ("red", "green", "blue")
_CORNERS = ("top left", "top right", "bottom right", "bottom left")
_ADJUSTING = "Arrows or D-pad adjust; with Shift or LB, finely. Tab or X: next item. "
_MOVING_ON = "Enter or A: save and go on. Backspace or Back: go back. Q: quit."


@dataclass(frozen=True)
class Step:
    title: str
    advice: str
    pattern: Callable[[int, Page], list[Drawable]]
    items: int = 1
    label: Callable[[], str] = str
    adjust: Callable[[float, float], None] | None = None


def _linear(grey: float) -> float:
    share = grey / 255
    return share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4


class Guide:
    """Steps shown one at a time, each with its words at the foot of both eyes' pictures."""

    def __init__(self, room: Room, steps: list[Step]) -> None:
        self.room, self.steps = room, steps
        self.step = self.item = 0
        self.size, self.quit, self.trouble = (1920, 1080), False, ""

    @property
    def finished(self) -> bool:
        return self.step == len(self.steps)

    @property
    def shown_room(self) -> Room:
        return self.room

    def perform(self, command: str, amount: float) -> None:
        raise NotImplementedError

    def _keys(self) -> str:
        raise NotImplementedError

    def pictures(self) -> tuple[Picture, Picture]:
        step, page = self.steps[self.step], Page(*self.size)
        width, pitch = 0.8 * page.width, 36 * page.unit
        heading = f"{self.step + 1} of {len(self.steps)}: {step.title}. {step.label()}".strip()
        lines = [(heading, colours.EVENT)] + [
            (line, ink)
            for text, ink in (
                (self.trouble, colours.MISS),
                (step.advice, colours.INK),
                (self._keys(), colours.SOFT_INK),
            )
            for line in wrapped(text, 26 * page.unit, width - pitch)
        ]
        box = Rect(
            0.1 * page.width,
            0.95 * page.height - pitch * (len(lines) + 0.6),
            width,
            pitch * (len(lines) + 0.6),
        )
        words = [
            page.text(line, page.width / 2, box.y + pitch * (i + 0.8), 26, ink, "mm")
            for i, (line, ink) in enumerate(lines)
        ]
        left, right = (
            Picture(
                self.size,
                colours.BLACK,
                [
                    Layer(
                        pixel_view(self.size),
                        [*step.pattern(eye, page), Patch(box, colours.BLACK), *words],
                    )
                ],
            )
            for eye in (0, 1)
        )
        return left, right


class Calibration(Guide):
    """Each step is saved as it is left, so that an interruption loses that step at most."""

    def __init__(self, room: Room, path: Path) -> None:
        self._path = path
        greys = np.interp(room.crosstalk, [_linear(grey) for grey in range(256)], range(256))
        self._greys = np.array([greys, greys])  # by the open eye, then the colour
        steps = [
            Step(
                "Which eye is which",
                "Put the glasses on and shut your right eye. If you see R, press Left or Right.",
                patterns.letter,
                adjust=self._exchange,
            ),
            Step(
                "Mirror images",
                "Both letters must read the right way round. Left or Right mirrors this eye's, "
                "as rear projection and mirror rigs need. Up or Down turns it over.",
                patterns.letter,
                2,
                lambda: f"The {_EYES[self.item]} eye",
                self._flip,
            ),
            Step(
                "Alignment",
                "Glasses off. Move each ringed corner inward until the two grids make a white one.",
                lambda eye, page: patterns.grid(
                    eye, page, self.item // 2 if eye == self.item % 2 else None
                ),
                8,
                lambda: f"The {_EYES[self.item % 2]} eye's {_CORNERS[self.item // 2]} corner",
                self._move_corner,
            ),
            Step(
                "Brightness and colour",
                "Glasses on. Shut each eye in turn. Left dims the left eye's bars and Right the "
                "right eye's, until both whites look the same.",
                patterns.whites,
                4,
                self._gain_label,
                self._dim,
            ),
            Step(
                "Ghosting",
                "Glasses on, head level, and only the named eye open. Adjust the right patch until "
                "it is as bright as the faint left one.",
                lambda eye, page: patterns.leak(
                    eye, page, *divmod(self.item, 3), round(self._greys.flat[self.item])
                ),
                6,
                self._leak_label,
                self._match_leak,
            ),
            Step(
                "The room",
                "Measure the lit picture's width, and the distance from it to the nearest seat.",
                patterns.grid,
                2,
                lambda: (
                    f"Width: {self.room.screen_width:.2f} m",
                    f"Nearest seat: {self.room.nearest_seat:.2f} m",
                )[self.item],
                self._measure,
            ),
        ]
        self._unsaved = ""
        # Anaglyph is one picture, whose glasses decide the rest.
        super().__init__(room, steps[-1:] if room.mode == "anaglyph" else steps)

    @property
    def shown_room(self) -> Room:
        """Leakage can be measured only while it is not being cancelled."""
        return replace(self.room, crosstalk=(0, 0, 0))

    def _keys(self) -> str:
        return _ADJUSTING * (self.steps[self.step].items > 1) + _MOVING_ON

    def perform(self, command: str, amount: float) -> None:
        step = self.steps[self.step]
        if command in ("yes", "back"):
            if self._saved():
                self.step, self.item = max(self.step + (1 if command == "yes" else -1), 0), 0
        elif command == "item":
            self.item = (self.item + int(amount)) % step.items
        elif command == "quit":
            self.quit = True
        elif command != "no" and step.adjust:
            amount *= 0.1 if command.startswith("fine") else 1
            step.adjust(*((amount, 0) if command.endswith("across") else (0, amount)))

    def _saved(self) -> bool:
        """If not, the step stays as it was adjusted, to be saved once that is put right."""
        try:
            save_room(self.room, self._path)
        except SettingError as error:
            self.trouble = self._unsaved = str(error)
            return False
        self.trouble = "" if self.trouble == self._unsaved else self.trouble
        return True

    def _change_projector(self, eye: int, **changes: Any) -> None:
        changed = replace(getattr(self.room, _EYES[eye]), **changes)
        changed.__post_init__()
        self.room = replace(self.room, **{_EYES[eye]: changed})

    def _exchange(self, across: float, down: float) -> None:
        room = self.room
        self.room = replace(
            room, left=room.right, right=room.left, right_first=not room.right_first
        )

    def _flip(self, across: float, down: float) -> None:
        name = "flip_x" if across else "flip_y"
        self._change_projector(
            self.item, **{name: not getattr(getattr(self.room, _EYES[self.item]), name)}
        )

    def _move_corner(self, across: float, down: float) -> None:
        corner, eye = divmod(self.item, 2)
        corners = np.array(getattr(self.room, _EYES[eye]).corners)
        corners[corner] = np.clip(corners[corner] + np.divide((across, down), self.size), -0.5, 1.5)
        try:
            self._change_projector(eye, corners=tuple(map(tuple, corners.round(7).tolist())))
        except ValueError:
            return  # a corner stops where the shape would fold

    def _gain_label(self) -> str:
        left, right = (
            "/".join(f"{gain:.0%}" for gain in p.gain) for p in (self.room.left, self.room.right)
        )
        return f"{('All colours', *_CHANNELS)[self.item].capitalize()}. Left {left}, right {right}"

    def _dim(self, across: float, down: float) -> None:
        """Only the brighter projector is dimmed, so that no light is wasted."""
        ratio = np.divide(self.room.left.gain, self.room.right.gain)
        ratio[slice(None) if self.item == 0 else self.item - 1] *= 1.01 ** (across - down)
        for eye, gains in enumerate((ratio, 1 / ratio)):
            self._change_projector(eye, gain=tuple(gains.clip(0.05, 1).round(5).tolist()))

    def _leak_label(self) -> str:
        eye, channel = divmod(self.item, 3)
        leak = _linear(round(self._greys[eye, channel]))
        return f"{_EYES[eye].capitalize()} eye open, {_CHANNELS[channel]}: {leak:.1%}"

    def _match_leak(self, across: float, down: float) -> None:
        self._greys.flat[self.item] = np.clip(self._greys.flat[self.item] + across - down, 0, 187)
        leaks = np.vectorize(_linear)(self._greys.round())
        # An eye that was left at zero has not been measured.
        measured = leaks.sum(axis=0) / np.maximum((leaks > 0).sum(axis=0), 1)
        self.room = replace(self.room, crosstalk=tuple(measured.round(5).tolist()))

    def _measure(self, across: float, down: float) -> None:
        name = ("screen_width", "nearest_seat")[self.item]
        metres = min(max(getattr(self.room, name) + (across - down) / 10, 0.1), 200)
        self.room = replace(self.room, **{name: round(metres, 2)})


class Check(Guide):
    """Three questions before a talk. It changes nothing."""

    def __init__(self, room: Room) -> None:
        self.failed: list[str] = []
        steps = [
            Step(
                "Eye order",
                "Glasses on, right eye shut. Do you see L, the right way round?",
                patterns.letter,
            ),
            Step(
                "Alignment", "Glasses off. Is there one white grid, in every corner?", patterns.grid
            ),
            Step(
                "Ghosting",
                "Glasses on, one eye shut. Is the other eye's box empty?",
                patterns.ghosts,
            ),
        ]
        super().__init__(room, steps)

    def _keys(self) -> str:
        return "Enter or A: yes. N or B: no. Q: quit."

    def perform(self, command: str, amount: float) -> None:
        self.quit = command == "quit"
        if command in ("yes", "no"):
            self.failed += [self.steps[self.step].title.lower()] * (command == "no")
            self.step += 1
