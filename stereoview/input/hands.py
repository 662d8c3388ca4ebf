"""A headset's controllers: buttons and sticks are actions, grips and triggers are gestures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stereoview.input.controls import Controls
from stereoview.scene.poses import Controller, place_of
from stereoview.scene.profiles import SIDES

_PRESSED, _RELEASED = 0.6, 0.4  # between them nothing changes, so a shaky finger does not chatter
_TAP_SECONDS = 0.25
_WAYS = {"left": ("x", -1), "right": ("x", 1), "down": ("y", -1), "up": ("y", 1)}
# A stick comes first, so that the last of its motion does not follow its click.
_BUTTONS = (*(f"stick-{way}" for way in _WAYS), "stick-click", "a", "b")
CONTROLS = tuple(f"{side}-{name}" for side in SIDES for name in _BUTTONS)


@dataclass(frozen=True, eq=False)
class Gestures:
    """What the hands do in one frame."""

    grips_were: Sequence[np.ndarray] = ()  # the poses, a frame ago, of the hands that hold on
    grips: Sequence[np.ndarray] = ()
    blade: np.ndarray | None = None  # the hand that holds the cutting plane
    pointer: np.ndarray | None = None  # the hand that points, with its trigger pulled
    uncuts: bool = False  # the cutting hand's trigger was only tapped


class Hands:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._down: set[str] = set()
        self._grips: dict[str, np.ndarray] = {}
        self._selects_by: dict[str, str] = {}
        self._cutting_since: float | None = None

    def report(
        self,
        controllers: Sequence[Controller],
        now: float,
        can_cut: bool,
        is_near: Callable[[np.ndarray], bool],
    ) -> Gestures:
        """A controller with no inputs lets go of everything.

        A simple controller's one button grips where the hand `is_near` the scene, and else points.
        """
        poses = {side: one.pose for side, one in zip(SIDES, controllers, strict=True)}
        for side, one in zip(SIDES, controllers, strict=True):
            self._press(side, one)
        for control in CONTROLS:
            self._controls.hold("hands", control, float(control in self._down), now)

        doing: dict[str, dict[str, np.ndarray]] = {"grip": {}, "trigger": {}, "point": {}}
        for side, pose in poses.items():
            if f"{side}-select" not in self._down:
                self._selects_by.pop(side, None)
            elif pose is not None:
                use = "grip" if is_near(place_of(pose)) else "point"
                doing[self._selects_by.setdefault(side, use)][side] = pose
            for name in ("grip", "trigger"):
                if pose is not None and f"{side}-{name}" in self._down:
                    doing[name][side] = pose
        # A hand that comes back into sight takes hold afresh, so nothing jumps.
        were, self._grips = self._grips, doing["grip"]
        held = [side for side in self._grips if side in were]
        blade = doing["trigger"].pop("left", None) if can_cut else None
        pointers = doing["point"] | doing["trigger"]
        since = self._cutting_since
        is_brief = since is None or now - since < _TAP_SECONDS
        self._cutting_since = None if blade is None else now if since is None else since
        let_go = since is not None and blade is None and poses["left"] is not None
        return Gestures(
            [were[side] for side in held],
            [self._grips[side] for side in held],
            None if is_brief else blade,
            pointers.get("right", pointers.get("left")),
            let_go and is_brief and can_cut,
        )

    def let_go(self) -> None:
        """For when the room itself has been moved. A grip takes hold afresh."""
        self._grips = {}

    def _press(self, side: str, controller: Controller) -> None:
        strengths = {
            name: controller.inputs.get(name, 0)
            for name in ("trigger", "grip", "select", "a", "b", "stick-click")
        }
        # A stick keeps to the way that it was first pushed: time never nudges the level.
        pushes = {
            f"stick-{way}": sign * controller.inputs.get(f"stick-{axis}", 0)
            for way, (axis, sign) in _WAYS.items()
        }
        chosen = max(pushes, key=lambda name: (f"{side}-{name}" in self._down, pushes[name]))
        strengths |= {name: push * (name == chosen) for name, push in pushes.items()}
        for name, strength in strengths.items():
            if strength > _PRESSED:
                self._down.add(f"{side}-{name}")
            elif strength < _RELEASED:
                self._down.discard(f"{side}-{name}")
