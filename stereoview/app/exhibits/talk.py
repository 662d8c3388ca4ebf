"""An exhibit's session: its actions, and what the pointer does to it. No windows."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any, Generic

import numpy as np

from stereoview.app.exhibits.base import Content, Drag, Exhibit, Own, Pixel, Stage
from stereoview.app.talk import Talk
from stereoview.app.tools.column import knob_under, rows_of
from stereoview.errors import SettingError
from stereoview.input import changes
from stereoview.input.actions import ACTIONS, Action
from stereoview.input.bindings import with_action
from stereoview.scene.tour import Data, Tour

_CAMERA = "turn", "tilt", "pan-x", "pan-y", "zoom", "reset"
_AS_IN_THE_VIEWER = (
    *("next", "previous", "store", "undo"),
    *("knob", "adjust", "use", "save", "balance", "even", "depth", "mode", "swap", "flat", "blank"),
    *("overlay", "fullscreen", "screenshot", "help", "dismiss", "quit"),
)


def actions_of(exhibit: Exhibit[Any, Any], flat: bool = False) -> tuple[Action, ...]:
    """The viewer's controls wherever they have the same meaning, and then the exhibit's own."""

    def choose(settings: Any, amount: float, stage: object) -> Any:
        count = len(exhibit.knobs(settings)) or 1
        return settings.but(knob=(settings["knob"] % count + int(np.sign(amount))) % count)

    def adjust(settings: Any, amount: float, stage: object) -> Any:
        if not (knobs := exhibit.knobs(settings)):
            return settings
        return knobs[settings["knob"] % len(knobs)].step(settings, amount, stage)

    own: dict[str, dict[str, Any]] = {
        "turn": {"label": "Turn", "effect": changes.orbit(0)},
        "tilt": {"label": "Tilt", "effect": changes.orbit(1)},
        "pan-x": {"pad": "lb+left-stick-x"},
        "pan-y": {"pad": "lb+left-stick-y"},
        "knob": {"label": "Choose a value", "effect": choose, "hint": "choose"}
        | {"keys": "shift+5 5", "pad": "dpad-up dpad-down"},
        "adjust": {"effect": adjust, "pad": "dpad-left dpad-right", "hint": "adjust"},
        "use": {"label": "Pick; begin or end a drag", "effect": "use"}
        | {"mouse": "click", "pad": "a"},
        "save": {"label": "Save the result", "hint": "save"},
    }
    shared = _AS_IN_THE_VIEWER + _CAMERA * (not flat)
    table = [replace(a, **own.get(a.name, {})) for a in ACTIONS if a.name in shared]
    # Named for the viewer's actions with these keys, so that one file of bindings serves both.
    at = [action.name for action in table].index("use")
    table[at:at] = [
        Action("cut-turn", "Point across", "point across", "j l", "", "right-stick-x", 0.6),
        Action("cut-tilt", "Point up, down", "point up", "k i", "", "right-stick-y", 0.6),
    ]
    added = exhibit.actions + exhibit.flat_actions * flat
    names, merged = {action.name for action in added}, reduce(with_action, added, tuple(table))
    return tuple(sorted(merged, key=lambda action: action.name not in names))  # its own first


class ExhibitTalk(Talk[Own], Generic[Own, Content]):
    """Takes the pointer as `Handling` does. Places are those of what floats in front."""

    announced = ("mode", "swap", "flat", "balance", "depth")

    def __init__(
        self, exhibit: Exhibit[Own, Content], settings: Own, data: Data, tour: Tour | None
    ) -> None:
        self.exhibit = exhibit
        self.pointer: Pixel | None = None
        self.shown: tuple[Content, tuple[int, int]] | None = None  # and the picture's size
        self._drag: Drag[Own] | None = None
        self._pressed = object()
        super().__init__(settings, data, tour)

    def settled(self, settings: Own) -> Own:
        return self.exhibit.settled(settings)

    def bounds(self) -> Stage[Own, Content]:
        if not self.shown:
            raise SettingError("Wait for the first picture.")
        content, size = self.shown
        return self.exhibit.stage(self.settings.but(size=size), content, pointer=self.pointer)

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def press(self, at: Pixel, now: float) -> bool:
        """Whether the press is taken, by a knob or as the start of a drag."""
        self._pressed = object()
        if not self.shown or self._turn_knob(at, 0, now):
            return True
        self._drag = self.exhibit.grab(self.bounds(), at)
        self.move(at, now)
        return self.dragging

    def move(self, at: Pixel, now: float) -> None:
        self.pointer = at
        if drag := self._drag:
            self.change(self._pressed, now, lambda old: drag(old, at), lasting=True)

    def release(self) -> bool:
        dragged, self._drag = self.dragging, None
        return dragged

    def click(self, at: Pixel, now: float) -> None:
        self._answer(object(), now, lambda stage: self.exhibit.click(stage, at))

    def use(self, at: Pixel, now: float) -> None:
        """A button that reports no release: one press begins a drag, and the next ends it."""
        if not self.release() and not self.press(at, now):
            self.click(at, now)

    def adjust(self, at: Pixel, amount: float, now: float) -> bool:
        """Whether the wheel is taken."""
        return self._turn_knob(at, amount, now) or self._answer(
            "wheel", now, lambda stage: self.exhibit.scroll(stage, at, amount)
        )

    def _answer(
        self, gesture: object, now: float, ask: Callable[[Stage[Own, Content]], Own | None]
    ) -> bool:
        answers = []

        def changed(old: Own) -> Own:
            answers.append(new := ask(self.bounds()))
            return old if new is None else replace(new, output=old.output)

        self.change(gesture, now, changed)
        return answers != [None]

    def _turn_knob(self, at: Pixel, amount: float, now: float) -> bool:
        knobs = self.exhibit.knobs(self.settings)
        if not (self.shown and knobs and self.settings.subject.overlay):
            return False
        stage, chosen = self.bounds(), self.settings.hand.knob % len(knobs)
        if not (found := knob_under(rows_of(len(knobs), stage.page), chosen, at, amount)):
            return False
        index, step = found

        def turned(old: Own) -> Own:
            old = old.but(knob=index)
            return knobs[index].step(old, step, stage) if step else old

        self.change(("knob", index) if amount else object(), now, turned)
        return True
