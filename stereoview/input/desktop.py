"""Report a window's keyboard and mouse to the controls, after a listener has had its pick."""

import time
from typing import Any

import glfw

from stereoview.input.controls import Controls

_SPECIAL = "space tab escape enter backspace left right up down page_up page_down home end".split()  # noqa: SIM905
KEY_NAMES = {
    getattr(glfw, f"KEY_{name.upper()}"): name.replace("_", "")
    for name in (*_SPECIAL, *(f"f{number}" for number in range(1, 13)))
} | {glfw.KEY_KP_ADD: "=", glfw.KEY_KP_SUBTRACT: "-", glfw.KEY_KP_ENTER: "enter"}
_EDITING = {"backspace": "\b", "escape": "\x1b"} | dict.fromkeys(
    ("enter", "pageup", "pagedown"), "\n"
)
_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "",
    glfw.MOUSE_BUTTON_RIGHT: "right-",
    glfw.MOUSE_BUTTON_MIDDLE: "middle-",
}
_MODIFIERS = {
    "ctrl+": (glfw.MOD_CONTROL, glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL),
    "shift+": (glfw.MOD_SHIFT, glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT),
}
_CLICK_SLACK = 4  # pixels that a click may move
_DOUBLE_CLICK = 0.35  # seconds


class Listener:
    """Sees events first. Each method that returns True keeps its event from the controls."""

    def moved(self, x: float, y: float) -> None:
        """The pointer is here, in the window's own units."""

    def left(self) -> None:
        """The pointer has left the window."""

    def button(self, down: bool) -> bool:
        """The left button."""
        return False

    def scrolled(self, amount: float) -> bool:
        return False

    def typed(self, text: str) -> bool:
        """A character; a newline, backspace or escape; or nothing, for any other key."""
        return False


def _key_name(key: int, scancode: int) -> str:
    """Letters go by what is printed on the key. The rest go by their place on a US keyboard."""
    if key in KEY_NAMES:
        return KEY_NAMES[key]
    printed = glfw.get_key_name(key, scancode) or ""
    if printed.isascii() and printed.isalpha():
        return printed.lower()
    return chr(key).lower() if 32 < key < 127 else ""


class Desktop:
    def __init__(self, window: Any, controls: Controls, listener: Listener) -> None:
        self._controls, self._listener = controls, listener
        self._button: str | None = None
        self._pointer = self._pressed_at = (0.0, 0.0)
        self._dragging, self._clicked_at = False, -_DOUBLE_CLICK
        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, lambda _, code: listener.typed(chr(code)))
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_cursor_pos_callback(window, self._on_motion)
        glfw.set_cursor_enter_callback(
            window, lambda _, entered: None if entered else listener.left()
        )
        glfw.set_scroll_callback(window, self._on_scroll)

    def _on_key(self, window: Any, key: int, scancode: int, event: int, mods: int) -> None:
        name = _key_name(key, scancode)
        if event == glfw.REPEAT and name == "enter":  # a long press must not end the caption
            return
        if event != glfw.RELEASE and self._listener.typed(_EDITING.get(name, "")):
            return
        # Alt and the system key belong to the desktop, as in Alt+Tab.
        if event == glfw.RELEASE or (
            event == glfw.PRESS and not mods & (glfw.MOD_ALT | glfw.MOD_SUPER)
        ):
            modifiers = "".join(word for word, (bit, *_) in _MODIFIERS.items() if mods & bit)
            self._controls.hold("keys", name, event == glfw.PRESS, time.monotonic(), modifiers)

    def _on_button(self, window: Any, button: int, event: int, mods: int) -> None:
        taken = button == glfw.MOUSE_BUTTON_LEFT and self._listener.button(event == glfw.PRESS)
        if event == glfw.PRESS:
            self._button, self._dragging = None if taken else _BUTTONS.get(button), False
            self._pressed_at = self._pointer
            return
        name, self._button = self._button, None
        if name is None or self._dragging:
            return
        if not name:
            double = time.monotonic() - self._clicked_at < _DOUBLE_CLICK
            name, self._clicked_at = ("double-", 0) if double else ("", time.monotonic())
        self._controls.move(f"{name}click", 1)

    def _on_motion(self, window: Any, x: float, y: float) -> None:
        before, self._pointer = self._pointer if self._dragging else self._pressed_at, (x, y)
        self._listener.moved(x, y)
        if self._button is None:
            return
        self._dragging |= abs(x - before[0]) + abs(y - before[1]) > _CLICK_SLACK
        if self._dragging:
            height = max(glfw.get_window_size(window)[1], 1)
            drag = f"{_held_modifiers(window)}{self._button}drag"
            self._controls.move(f"{drag}-x", (x - before[0]) / height)
            self._controls.move(f"{drag}-y", (before[1] - y) / height)

    def _on_scroll(self, window: Any, across: float, up: float) -> None:
        if not self._listener.scrolled(up):
            modifiers = _held_modifiers(window)
            # macOS turns the wheel sideways while Shift is down.
            self._controls.move(f"{modifiers}wheel", up or (across if "shift" in modifiers else 0))


def _held_modifiers(window: Any) -> str:
    return "".join(
        name
        for name, (_, *keys) in _MODIFIERS.items()
        if any(glfw.get_key(window, key) for key in keys)
    )
