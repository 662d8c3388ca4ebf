"""One glfw window and its OpenGL context."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import glfw

from stereoview.errors import DisplayError
from stereoview.render.context import announce_current, forget_current, no_opengl


def has_display() -> bool:
    """Whether a window system answers."""
    if sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    ):
        return False
    try:
        with _errors_raised():
            return bool(glfw.init())
    except glfw.GLFWError:
        return False


def require_display() -> None:
    if not has_display():
        raise DisplayError(
            "There is no display to open a window on. Run it on a desktop, or write the picture "
            "to a file with `stereoview render ... -o picture.png`."
        )


def release_current() -> Callable[[], object]:
    """Release glfw's current context, and return a function that restores it."""
    require_display()
    window = glfw.get_current_context()
    glfw.make_context_current(None)
    return lambda: glfw.make_context_current(window)


@contextmanager
def _errors_raised() -> Iterator[None]:
    reporting, glfw.ERROR_REPORTING = glfw.ERROR_REPORTING, "raise"
    try:
        yield
    finally:
        glfw.ERROR_REPORTING = reporting


class Window:
    def __init__(
        self,
        size: tuple[int, int],
        position: tuple[int, int] | None = None,
        share: "Window | None" = None,
        visible: bool = True,
    ) -> None:
        require_display()
        hints = {
            glfw.CONTEXT_VERSION_MAJOR: 3,
            glfw.CONTEXT_VERSION_MINOR: 3,
            glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
            glfw.OPENGL_FORWARD_COMPAT: sys.platform == "darwin",
            glfw.DEPTH_BITS: 0,
            glfw.STENCIL_BITS: 0,
            glfw.AUTO_ICONIFY: False,  # a projector must stay lit while the other has the focus
            glfw.VISIBLE: visible,
        }
        if position:
            hints |= {glfw.POSITION_X: position[0], glfw.POSITION_Y: position[1]}
        glfw.default_window_hints()
        for hint, value in hints.items():
            glfw.window_hint(hint, value)
        try:
            with _errors_raised():
                self.handle: Any = glfw.create_window(
                    *size, "stereoview", None, share and share.handle
                )
        except glfw.GLFWError as error:
            raise no_opengl(error) from error
        finally:
            glfw.default_window_hints()
        self._windowed = (*(position or (40, 40)), *size)

    def make_current(self) -> None:
        glfw.make_context_current(self.handle)
        announce_current()

    @property
    def pixels(self) -> tuple[int, int]:
        """The size in physical pixels, which a HiDPI screen has more of than the window's units."""
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    @property
    def is_full_screen(self) -> bool:
        return bool(glfw.get_window_monitor(self.handle))

    def fill(self, monitor: Any) -> None:
        """Go full screen on a monitor, or back to a window with None."""
        if monitor is None:
            if self.is_full_screen:
                glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)
            return
        position, mode = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor)
        # Some window managers fill the monitor that the window is on, whichever was asked for.
        self.fill(None)
        self._windowed = (*glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle))
        glfw.set_window_pos(self.handle, *position)
        glfw.set_window_monitor(self.handle, monitor, *position, *mode.size, mode.refresh_rate)

    def monitor(self) -> Any:
        """The monitor nearest the window's middle."""

        def middle(corner: tuple[int, int], size: tuple[int, int]) -> complex:
            return complex(*corner) + complex(*size) / 2

        own = middle(glfw.get_window_pos(self.handle), glfw.get_window_size(self.handle))
        return min(
            glfw.get_monitors(),
            key=lambda m: abs(middle(glfw.get_monitor_pos(m), glfw.get_video_mode(m).size) - own),
            default=None,
        )

    def close(self) -> None:
        self.make_current()
        forget_current()
        glfw.make_context_current(None)
        glfw.destroy_window(self.handle)
