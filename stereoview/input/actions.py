"""The one table of actions. Keyboard, mouse, gamepad, the help card and the docs all read it.

A control is named by its modifiers and itself: `shift+left`, `ctrl+wheel`, `lb+dpad-up`. A row
names one control for its positive sense, or a `negative positive` pair. Drags, the wheel and
sticks carry their own sign.
"""

from dataclasses import dataclass
from typing import Literal

from stereoview.input import changes
from stereoview.input.changes import Change

Command = Literal["screenshot", "full screen", "help", "dismiss", "quit"]
DEVICES = ("keys", "mouse", "pad")


@dataclass(frozen=True)
class Action:
    """`rate` is the amount per second while a control is held; without one, a press acts once."""

    label: str
    effect: Change | Command
    keys: str = ""
    mouse: str = ""
    pad: str = ""
    rate: float = 0
    whole: bool = False  # moves in whole steps, and repeats like a key in a text box
    hint: str = ""  # its word in the line of hints

    def bindings(self, device: str) -> dict[str, int]:
        """Each of its controls on a device, with its sense."""
        controls = getattr(self, device).split()
        return dict(zip(controls, (-1, 1)[-len(controls) :], strict=False))


ACTIONS = (
    Action("Play, pause", changes.cycle("play"), "space", "middle-click", "a", hint="play"),
    Action(
        "Time", changes.step_time, ", .", "shift+wheel", "dpad-left dpad-right", 12, True, "time"
    ),
    Action("Level", changes.step_level, "[ ]", "ctrl+wheel", "dpad-down dpad-up", 8, True, "level"),
    Action("Probability", changes.step_probability, "shift+[ shift+]", "", "", 8, True),
    Action("Map or cube", changes.cycle("scene"), "tab", "double-click", "b", hint="map or cube"),
    Action("Turn", changes.turn(0), "left right", "drag-x", "left-stick-x", 0.45),
    Action("Tilt", changes.turn(1), "down up", "drag-y", "left-stick-y", 0.35),
    Action("Pan across", changes.pan(0), "a d", "right-drag-x", "right-stick-x", 0.6),
    Action("Pan up and down", changes.pan(1), "s w", "right-drag-y", "right-stick-y", 0.6),
    Action("Zoom", changes.zoom, "- =", "wheel", "lt rt", 1.5),
    Action("Reset the view", changes.reset_view, "r", "", "left-stick-click"),
    Action(
        "Move the cutting plane",
        changes.move_cut,
        "c v",
        "shift+drag-y",
        "lb+dpad-down lb+dpad-up",
        0.3,
    ),
    Action("Next cutting plane", changes.cycle("plane"), "x", "", "rb"),
    Action("Clear the cuts", changes.restore("cut"), "z", "", "lb+rb"),
    Action(
        "Balance",
        changes.slide("balance", -1, 1),
        "1 3",
        "ctrl+drag-x",
        "lb+dpad-left lb+dpad-right",
        1,
    ),
    Action("Even balance", changes.restore("balance"), "2", "", "right-stick-click"),
    Action("Eyes", changes.cycle("eyes"), "e", "", "x", hint="eyes"),
    Action("Mode", changes.cycle("mode"), "m", "", "y", hint="stereo mode"),
    Action("Swap the eyes", changes.cycle("swap"), "shift+e", "", "lb+x"),
    Action("Depth", changes.slide("depth", 0, 4), "9 0", "", "lb+lt lb+rt", 0.8),
    Action("Labels and guides", changes.cycle("overlay"), "o", "", "lb+b"),
    Action("Full screen", "full screen", "f", "", "lb+y"),
    Action("Screenshot", "screenshot", "p", "", "start"),
    Action("Help", "help", "h", "right-click", "back", hint="all controls"),
    Action("Close the help", "dismiss", "escape"),
    Action("Quit", "quit", "q", hint="quit"),
)

_SPELLINGS = {"lb": "LB", "rb": "RB", "lt": "LT", "rt": "RT", "escape": "Esc"}


def spelled(controls: str) -> str:
    """Controls as the help card and the docs show them.

    Examples
    --------
    >>> spelled("lb+dpad-down lb+dpad-up"), spelled("shift+drag-y"), spelled(", .")
    ('LB + D-pad down / up', 'Shift + Drag up, down', ',  .')
    """
    names = controls.split()
    if len(names) == 2 and not names[1][-1].isalnum():  # a stroke would pass for a third key
        return f"{spelled(names[0])}  {names[1][-1]}"
    if len(names) == 2 and (shared := max(names[0].rfind("+"), names[0][1:].rfind("-") + 1)) > 0:
        return f"{spelled(names[0])} / {_SPELLINGS.get(tail := names[1][shared + 1 :], tail)}"

    def word(part: str) -> str:
        part = part.replace("-x", " sideways").replace("-y", " up, down")
        part = part.replace("-", " ").replace("dpad", "d-pad") if len(part) > 1 else part
        return _SPELLINGS.get(part, part.capitalize())

    return " / ".join(" + ".join(map(word, name.split("+"))) for name in names)
