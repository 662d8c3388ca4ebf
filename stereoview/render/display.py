"""The windows that show the output: one, or in `dual` one for each projector."""

from collections.abc import Callable
from typing import Any

import glfw
import numpy as np
from OpenGL import GL

from stereoview.render.gl import Target, framebuffer_of
from stereoview.render.renderer import Renderer
from stereoview.render.window import Window, require_display
from stereoview.scene.camera import Rect
from stereoview.scene.layouts import Frame, pictures_across
from stereoview.scene.settings import Output


class Display:
    """Draws in the first window's context. A second window only copies its half of the result.

    Parameters
    ----------
    on_open : callable
        Given each new window, to listen to its keys and pointer.
    """

    def __init__(self, output: Output, on_open: Callable[[Window], None]) -> None:
        require_display()
        self._on_open, self._mode = on_open, output.mode
        self._frame: Frame | None = None
        projectors = _projectors() if output.mode == "dual" else []
        size = _fitted(output.size[0] * pictures_across(output.mode), output.size[1])
        if output.mode == "dual":
            size = max(size[0] // 2, 1), size[1]
        corner = _work_area(projectors[0] if projectors else glfw.get_primary_monitor())[:2]
        self.windows = [self._open(size, corner if output.mode == "dual" else None)]
        self.windows[0].make_current()
        self.renderer = Renderer()
        self._arrange()

    def _open(self, size: tuple[int, int], position: Any, share: Window | None = None) -> Window:
        window = Window(size, position, share)
        window.make_current()
        # Only the first window waits for the screen's refresh, or two would halve the frame rate.
        glfw.swap_interval(0 if share else 1)
        self._on_open(window)
        return window

    def set_mode(self, mode: Any) -> None:
        changes_windows = (mode == "dual") != (self._mode == "dual")
        self._mode = mode
        if changes_windows:
            self._arrange()

    def _arrange(self) -> None:
        first = self.windows[0]
        if self._mode != "dual":
            for window in self.windows[1:]:
                window.close()
            del self.windows[1:]
            first.fill(None)
            glfw.set_window_title(first.handle, "stereoview")
            return
        projectors, size = _projectors(), glfw.get_window_size(first.handle)
        if projectors:
            corner = glfw.get_monitor_pos(projectors[1])
        else:
            first.fill(None)
            x, y, width, _ = _work_area(glfw.get_primary_monitor())
            if 2 * size[0] > width:
                size = width // 2, max(size[1] * width // (2 * size[0]), 1)
                glfw.set_window_size(first.handle, *size)
            glfw.set_window_pos(first.handle, x, y + 40)
            corner = x + size[0], y + 40
        self.windows.append(self._open(size, corner, first))
        for window, side in zip(self.windows, ("left", "right"), strict=True):
            glfw.set_window_title(window.handle, f"stereoview: {side}")
        for window, monitor in zip(self.windows, projectors, strict=False):
            window.fill(monitor)

    def toggle_full_screen(self) -> None:
        leaving = any(window.is_full_screen for window in self.windows)
        monitors = _projectors() if self._mode == "dual" else [self.windows[0].monitor()]
        for window, monitor in zip(self.windows, monitors, strict=False):
            window.fill(None if leaving else monitor)

    @property
    def closing(self) -> bool:
        return any(glfw.window_should_close(window.handle) for window in self.windows)

    @property
    def eye_size(self) -> tuple[int, int]:
        width, height = self.windows[0].pixels
        width = width * len(self.windows) // pictures_across(self._mode)
        return min(max(width, 1), 8192), min(max(height, 1), 8192)

    def show(self, frame: Frame) -> None:
        """Draw once, copy to every window, and only then swap them: they change together."""
        self._frame = frame
        self.windows[0].make_current()
        output = self.renderer.draw(frame)
        GL.glFinish()  # another context may read the result only once it is complete
        for index, window in enumerate(self.windows):
            window.make_current()
            _copy(output, *self._placement(index), window.pixels[1])
        for window in self.windows:
            window.make_current()
            glfw.swap_buffers(window.handle)

    def pixels(self, frame: Frame) -> np.ndarray:
        self.windows[0].make_current()
        return self.renderer.pixels(frame)

    def _placement(self, index: int) -> tuple[Rect, Rect]:
        """The part of the output that a window shows, and where: centred, in its own shape."""
        assert self._frame
        source = (
            self._frame.panes[index].rect if self.windows[1:] else Rect(0, 0, *self._frame.size)
        )
        width, height = self.windows[index].pixels
        scale = min(width / source.width, height / source.height)
        shown = round(source.width * scale), round(source.height * scale)
        return source, Rect((width - shown[0]) // 2, (height - shown[1]) // 2, *shown)

    def to_picture(self, window: Window, x: float, y: float) -> tuple[float, float]:
        """The pixel of the eye's picture under a pointer."""
        if self._frame is None or window not in self.windows:
            return x, y
        source, place = self._placement(self.windows.index(window))
        density = window.pixels[0] / max(glfw.get_window_size(window.handle)[0], 1)
        scale = source.width / max(place.width, 1)
        return self._frame.to_picture(
            source.x + (x * density - place.x) * scale, source.y + (y * density - place.y) * scale
        )

    def close(self) -> None:
        for window in reversed(self.windows):
            window.close()
        glfw.poll_events()  # macOS takes a window down only when events are next handled


def _copy(output: Target, source: Rect, place: Rect, window_height: int) -> None:
    # Contexts share textures, but not framebuffers.
    framebuffer = framebuffer_of(output.texture)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
    GL.glClearColor(0, 0, 0, 1)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
    corners = [
        int(side)
        for rect, height in ((source, output.size[1]), (place, window_height))
        for side in (rect.x, height - rect.bottom, rect.right, height - rect.y)
    ]
    smoothing = GL.GL_NEAREST if source[2:] == place[2:] else GL.GL_LINEAR
    GL.glBlitFramebuffer(*corners, GL.GL_COLOR_BUFFER_BIT, smoothing)
    GL.glDeleteFramebuffers(1, [framebuffer])


def _projectors() -> list[Any]:
    """Two monitors from left to right, sparing the primary one if there are three; or none."""
    monitors = glfw.get_monitors()
    return sorted(monitors[-2:], key=glfw.get_monitor_pos) if len(monitors) > 1 else []


def _work_area(monitor: Any) -> tuple[int, int, int, int]:
    return glfw.get_monitor_workarea(monitor) if monitor else (0, 0, 1920, 1080)


def _fitted(width: int, height: int) -> tuple[int, int]:
    """The size itself if the screen has room for it, or else the same shape, smaller."""
    *_, room_across, room_down = _work_area(glfw.get_primary_monitor())
    scale = min(room_across / width, room_down / height)
    scale = 1 if scale > 1 else 0.9 * scale
    return max(round(width * scale), 1), max(round(height * scale), 1)
