"""Report gamepads to the controls. One that is unplugged releases all that it held."""

import math

import glfw

from stereoview.input.controls import Controls

DEAD_ZONE = 0.15
PAD_TICK = 1 / 30  # gamepads send no events, so they are polled this often
_BUTTONS = {
    name: getattr(glfw, f"GAMEPAD_BUTTON_{code.upper()}")
    for name, code in {
        **{name: name for name in ("a", "b", "x", "y", "back", "start")},
        **{f"dpad-{way}": f"dpad_{way}" for way in ("up", "down", "left", "right")},
        **{f"{side}-stick-click": f"{side}_thumb" for side in ("left", "right")},
        **{f"{side[0]}b": f"{side}_bumper" for side in ("left", "right")},
    }.items()
}
# Each axis, and the factor that makes right and up positive.
_STICKS = {
    "left-stick-x": (glfw.GAMEPAD_AXIS_LEFT_X, 1),
    "left-stick-y": (glfw.GAMEPAD_AXIS_LEFT_Y, -1),
    "right-stick-x": (glfw.GAMEPAD_AXIS_RIGHT_X, 1),
    "right-stick-y": (glfw.GAMEPAD_AXIS_RIGHT_Y, -1),
}
_TRIGGERS = {"lt": glfw.GAMEPAD_AXIS_LEFT_TRIGGER, "rt": glfw.GAMEPAD_AXIS_RIGHT_TRIGGER}
CONTROLS = (*_BUTTONS, *_STICKS, *_TRIGGERS)


def _eased(deflection: float) -> float:
    """Nothing within the dead zone, then a curve that gives fine control near the middle."""
    beyond = max(abs(deflection) - DEAD_ZONE, 0) / (1 - DEAD_ZONE)
    return math.copysign(beyond**1.5, deflection)


def poll_gamepads(controls: Controls, now: float) -> bool:
    """Return whether any is connected."""
    pads = filter(glfw.joystick_is_gamepad, range(glfw.JOYSTICK_LAST + 1))
    states = [state for pad in pads if (state := glfw.get_gamepad_state(pad))]
    strengths = dict.fromkeys(CONTROLS, 0.0)
    for state in states:
        pressed = {name: float(state.buttons[code]) for name, code in _BUTTONS.items()}
        pressed |= {name: _eased(sign * state.axes[code]) for name, (code, sign) in _STICKS.items()}
        pressed |= {name: _eased((state.axes[code] + 1) / 2) for name, code in _TRIGGERS.items()}
        strengths |= {name: strength for name, strength in pressed.items() if strength}
    modifier = "lb+" if strengths["lb"] else "rb+" if strengths["rb"] else ""
    for name, strength in strengths.items():
        controls.hold("pad", name, strength, now, modifier)
    return bool(states)
