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
    """A window with a context. `hints` are glfw's; with a `monitor` it is full screen there."""

    def __init__(
        self,
        size: tuple[int, int],
        hints: dict[int, int],
        title: str = "stereoview",
        monitor: Any = None,
        share: "Window | None" = None,
    ) -> None:
        require_display()
        usual = {
            glfw.CONTEXT_VERSION_MAJOR: 3,
            glfw.CONTEXT_VERSION_MINOR: 3,
            glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
            glfw.OPENGL_FORWARD_COMPAT: sys.platform == "darwin",
            glfw.DEPTH_BITS: 0,
            glfw.STENCIL_BITS: 0,
            glfw.AUTO_ICONIFY: False,  # a projector must stay lit while another has the focus
        }
        glfw.default_window_hints()
        for hint, value in (usual | hints).items():
            glfw.window_hint(hint, value)
        try:
            with _errors_raised():
                self.handle: Any = glfw.create_window(*size, title, monitor, share and share.handle)
        except glfw.GLFWError as error:
            raise no_opengl(error) from error
        finally:
            glfw.default_window_hints()

    @classmethod
    def hidden(cls) -> "Window":
        return cls((16, 16), {glfw.VISIBLE: False}, "hidden stereoview context")

    def make_current(self) -> None:
        glfw.make_context_current(self.handle)
        announce_current()

    @property
    def pixels(self) -> tuple[int, int]:
        """The size in physical pixels."""
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    @property
    def density(self) -> float:
        """Physical pixels per unit of the desktop's coordinates: 2 on many HiDPI screens."""
        return float(self.pixels[0] / max(glfw.get_window_size(self.handle)[0], 1))

    @property
    def position(self) -> tuple[int, int] | None:
        """Of the content, on the desktop. Wayland does not tell."""
        if glfw.get_platform() == glfw.PLATFORM_WAYLAND:
            return None
        x, y = glfw.get_window_pos(self.handle)
        return x, y

    def close(self) -> None:
        self.make_current()
        forget_current()
        glfw.make_context_current(None)
        glfw.destroy_window(self.handle)
