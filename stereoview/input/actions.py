"""The one table of actions. Keyboard, mouse, gamepad, the help card and the docs all read it.

A control is named by its modifiers and itself: `shift+left`, `ctrl+wheel`, `lb+dpad-up`. A row
names one control for its positive sense, or a `negative positive` pair. Drags, the wheel and
sticks carry their own sign.
"""

import re
from dataclasses import dataclass

from stereoview.input import changes, knobs, pointing
from stereoview.input.changes import Change, cycle, restore, slide

DEVICES = ("keys", "mouse", "pad")
ALL_DEVICES = (*DEVICES, "hands")  # a headset's controllers have a help card of their own


@dataclass(frozen=True)
class Action:
    """`rate` is the amount per second while a control is held; without one, a press acts once."""

    name: str
    label: str
    effect: Change | str  # a change of settings, or a command to the app
    keys: str = ""
    mouse: str = ""
    pad: str = ""
    rate: float = 0
    whole: bool = False  # moves in whole steps, and repeats like a key in a text box
    hint: str = ""  # its word in the line of hints
    hands: str = ""

    def bindings(self, device: str) -> dict[str, int]:
        """Each of its controls on a device, with its sense."""
        controls = getattr(self, device).split()
        return dict(zip(controls, (-1, 1)[-len(controls) :], strict=False))


# fmt: off
ACTIONS = (
    # name, label, effect, then keys, mouse, gamepad, and the rate
    Action("next", "Next stop", "next stop", "pagedown", "", "start", hands="left-stick-up"),
    Action("previous", "Previous stop", "previous stop", "pageup", "", "back",
           hands="left-stick-down"),
    Action("store", "Store this view as a stop", "store stop", "enter", "", "lb+start"),
    Action("play", "Play, pause", cycle("play"), "space", "middle-click", "a", hint="play",
           hands="right-stick-click"),
    Action("time", "Time", changes.step_time,
           ", .", "shift+wheel", "dpad-left dpad-right", 12, whole=True, hint="time",
           hands="right-stick-left right-stick-right"),
    Action("level", "Level", changes.step_level,
           "[ ]", "ctrl+wheel", "dpad-down dpad-up", 8, whole=True, hint="level",
           hands="right-stick-down right-stick-up"),
    Action("probability", "Probability", changes.step_probability,
           "shift+[ shift+]", "", "rb+dpad-down rb+dpad-up", 8, whole=True),
    Action("scene", "Map or cube", cycle("scene"), "tab", "double-click", "b", hint="map or cube",
           hands="left-b"),
    Action("turn", "Turn; point across", pointing.turn_or_point(0),
           "left right", "drag-x", "left-stick-x", 0.45),
    Action("tilt", "Tilt; point up, down", pointing.turn_or_point(1),
           "down up", "drag-y", "left-stick-y", 0.35),
    Action("pan-x", "Pan across", changes.pan(0), "a d", "right-drag-x", "right-stick-x", 0.6),
    Action("pan-y", "Pan up, down", changes.pan(1), "s w", "right-drag-y", "right-stick-y", 0.6),
    Action("zoom", "Zoom", changes.zoom, "- =", "wheel", "lt rt", 1.5),
    Action("reset", "Reset the view", changes.reset_view, "r", "", "left-stick-click"),
    Action("undo", "Undo", "undo", "u", "", "lb+back", hands="left-a"),
    Action("cut", "Move the cutting plane", changes.move_cut,
           "c v", "shift+drag-y", "lb+dpad-down lb+dpad-up", 0.3),
    Action("cut-turn", "Turn a free plane", changes.tilt_cut(0),
           "j l", "shift+right-drag-x", "lb+left-stick-x", 0.3),
    Action("cut-tilt", "Tilt a free plane", changes.tilt_cut(1),
           "k i", "shift+right-drag-y", "lb+left-stick-y", 0.3),
    Action("plane", "Next cutting plane", cycle("plane"), "x", "", "lb+a"),
    Action("uncut", "Clear the cuts", restore("cut", "tilt"), "z", "", "lb+b"),
    Action("tool", "Next tool", knobs.next_tool, "4", "", "lb+y", hint="tools", hands="right-a"),
    Action("knob", "Choose a tool's value", knobs.next_knob, "5", "", "rb+right-stick-click"),
    Action("adjust", "Adjust it", knobs.adjust,
           "; '", "ctrl+shift+wheel", "rb+lt rb+rt", 6, whole=True),
    Action("use", "Pick, paint or box", pointing.press, "/", "", "lb+rb"),
    Action("clear", "Clear the tool's work", pointing.clear,
           "backspace", "", "lb+left-stick-click"),
    Action("save", "Save the tool's result", "save result",
           "shift+p", "", "rb+left-stick-click"),
    Action("points", "Samples as dots", "points", "6", "", "lb+right-stick-click"),
    Action("eyes", "Eyes", cycle("eyes"), "e", "", "y", hint="eyes"),
    Action("rest", "Agreement, wipe, blink", changes.rest, "g", "", "x", hint="blend"),
    Action("wipe", "Move the wipe", slide("wipe", 0, 1),
           "7 8", "ctrl+right-drag-x", "lb+right-stick-x", 0.5),
    Action("balance", "Balance", slide("balance", -1, 1),
           "1 3", "ctrl+drag-x", "lb+dpad-left lb+dpad-right", 1,
           hands="left-stick-left left-stick-right"),
    Action("even", "Even balance", restore("balance"), "2", "", "lb+x", hands="left-stick-click"),
    Action("depth", "Depth", slide("depth", 0, 4), "9 0", "", "lb+lt lb+rt", 0.8),
    Action("mode", "Mode", changes.next_mode,
           "shift+m m", "", "rb+dpad-left rb+dpad-right", hint="stereo mode"),
    Action("headset", "Headset on, off", "headset", "shift+h"),
    Action("recentre", "Recentre the table", "recentre", "shift+r", hands="right-b"),
    Action("swap", "Swap the eyes", cycle("swap"), "y", "", "rb+x"),
    Action("flat", "2D", cycle("flat"), "n", "", "rb+b"),
    Action("blank", "Blank the wall", cycle("blank"), "b", "", "rb+a"),
    Action("overlay", "Labels and guides", cycle("overlay"), "o", "", "rb+back"),
    Action("panel", "Panel", cycle("panel"), "t", "", ""),
    Action("probe", "Probe", cycle("probe"), "shift+t", "", ""),
    Action("fullscreen", "Full screen", "full screen", "f", "", "rb+start"),
    Action("screenshot", "Screenshot", "screenshot", "p", "", "rb+y"),
    Action("help", "Help", "help", "h", "right-click", "right-stick-click", hint="all controls"),
    Action("dismiss", "Close the help", "dismiss", "escape"),
    Action("quit", "Quit; twice on the wall", "quit", "q", hint="quit"),
)
# fmt: on

_SPELLINGS = {"lb": "LB", "rb": "RB", "lt": "LT", "rt": "RT", "escape": "Esc"}
_SPELLINGS |= {"pageup": "Page Up", "pagedown": "Page Down"}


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
    stem = re.match(r".*[-+]", names[0]) if len(names) == 2 else None
    if stem and names[1].startswith(stem[0]):
        tail = names[1].removeprefix(stem[0])
        return f"{spelled(names[0])} / {_SPELLINGS.get(tail, tail)}"

    def word(part: str) -> str:
        part = part.replace("-x", " sideways").replace("-y", " up, down")
        part = part.replace("-", " ").replace("dpad", "d-pad") if len(part) > 1 else part
        return _SPELLINGS.get(part, part.capitalize())

    return " / ".join(" + ".join(map(word, name.split("+"))) for name in names)
