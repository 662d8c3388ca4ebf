"""The windows that show the output, kept in step with the settings and the monitors."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property

import glfw
import numpy as np
from OpenGL import GL

from stereoview.errors import DisplayError
from stereoview.render import monitors
from stereoview.render.arrangement import Arrangement, Place, windowed_area
from stereoview.render.copying import from_bottom
from stereoview.render.gl import Texture, framebuffer_of
from stereoview.render.renderer import Renderer
from stereoview.render.window import Window
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Picture
from stereoview.scene.layouts import Frame
from stereoview.scene.modes import INTERLEAVED, Mode, eye_size
from stereoview.scene.room import Area
from stereoview.scene.settings import Settings

_TITLES = {
    "first": "stereoview: left",
    "second": "stereoview: right",
    "presenter": "stereoview: presenter",
}
_LOOK_FOR_MONITORS = 0.5  # seconds between looks
_NO_QUAD = (
    "Quad-buffer stereo is unavailable, so this is anaglyph. Enable stereo in the graphics driver, "
    "or choose another mode."
)


class Display:
    """Draws in a hidden context of its own. Windows only copy from it, so any may come and go.

    Parameters
    ----------
    on_open : callable
        Given each new window, to listen to its keys and pointer.
    """

    def __init__(self, on_open: Callable[[Window, Place], object]) -> None:
        self._on_open, self._context = on_open, Window.hidden()
        self._context.make_current()
        self.renderer, self.arrangement = Renderer(), Arrangement()
        self.windows: dict[Place, Window] = {}
        self.mode: Mode = "mono"  # what is shown, which for `quad` may be its fallback
        self.stale = False  # a window needs its picture again
        self._frame: Frame | None = None
        self._arranged: object = None
        self._present: list[Area] = []
        self._looked_at, self._has_quad, self._awake = -np.inf, True, ExitStack()
        self._in_step = True

    def make_current(self) -> None:
        self._context.make_current()

    @cached_property
    def second_renderer(self) -> Renderer:
        """For a headset, in the same context: pictures of two sizes would evict one another."""
        self.make_current()
        return Renderer()

    def keep_step(self, with_screen: bool) -> None:
        """A loop that a headset paces must not wait for a slower screen as well."""
        if with_screen != self._in_step:
            self._in_step = with_screen
            self._settle_windows()

    def arrange(self, settings: Settings) -> str | None:
        """Open and close windows as needed. If anything changed, returns what is amiss, or ""."""
        # glfw takes a window out of full screen when its monitor goes, however briefly.
        fallen = [
            p
            for p, w in self.windows.items()
            if p.fills_one and not glfw.get_window_monitor(w.handle)
        ]
        if fallen or time.monotonic() - self._looked_at > _LOOK_FOR_MONITORS:
            self._looked_at, self._present = time.monotonic(), list(monitors.connected())
        room, names = settings.output.room, ("mode", "fullscreen", "span", "presenter", "monitors")
        inputs = (
            [settings[name] for name in names],
            room and [p.monitor for p in room.outputs],
            self._present,
        )
        if inputs == self._arranged and not fallen:
            return None
        self._arranged, self.mode = inputs, settings.output.mode
        if self.mode == "quad" and not self._has_quad:
            self.mode = "anaglyph"
        places, trouble = self.arrangement.places(
            settings.but(mode=self.mode), self._present, self._monitor()
        )
        for place in [place for place in self.windows if place not in places or place in fallen]:
            self.windows.pop(place).close()
        try:
            for place in places:
                self.windows[place] = self.windows.get(place) or self._open(place, settings)
        except DisplayError:
            if self.mode != "quad":
                raise
            self._has_quad, self._arranged = False, None
            return self.arrange(settings)
        self._settle_windows()
        if self.mode in INTERLEAVED and not self.full_screen and self._wall.position is None:
            return "This desktop hides a window's position, so interleaved modes need full screen."
        return _NO_QUAD if self.mode != settings.output.mode else trouble

    def _open(self, place: Place, settings: Settings) -> Window:
        position, size = windowed_area(place, settings)
        hints: dict[int, int] = {glfw.STEREO: place.quad}
        monitor = None
        if place.areas:
            position, size = _union(place.areas)
            if place.fills_one:
                monitor = monitors.connected().get(place.areas[0])
            elif len(place.areas) == 2:
                hints |= {glfw.DECORATED: False, glfw.FLOATING: True, glfw.RESIZABLE: False}
            else:
                hints[glfw.MAXIMIZED] = True
        # Some window managers fill the monitor where a window starts, whichever was asked for.
        if position:
            hints |= {glfw.POSITION_X: position[0], glfw.POSITION_Y: position[1]}
        window = Window(size, hints, _TITLES.get(place.role, "stereoview"), monitor, self._context)
        glfw.set_window_refresh_callback(window.handle, lambda _: setattr(self, "stale", True))
        self._on_open(window, place)
        return window

    def _settle_windows(self) -> None:
        self.stale = True
        for place, window in self.windows.items():
            window.make_current()
            # One wait for the screen's refresh per frame: more would divide the frame rate.
            glfw.swap_interval(int(window is self._wall and self._in_step))
            hidden = self.draws_pointer and place.role != "presenter"
            glfw.set_input_mode(
                window.handle, glfw.CURSOR, glfw.CURSOR_HIDDEN if hidden else glfw.CURSOR_NORMAL
            )
        self._awake.close()
        if self.full_screen:
            from wakepy import keep

            self._awake.enter_context(keep.presenting(on_fail="pass"))

    @property
    def _wall_place(self) -> Place:
        return min(
            (place for place in self.windows if place.role != "presenter"),
            key=lambda place: place.role,
        )

    @property
    def _wall(self) -> Window:
        return self.windows[self._wall_place]

    @property
    def presenter(self) -> Window | None:
        return next((w for place, w in self.windows.items() if place.role == "presenter"), None)

    def _monitor(self) -> Area | None:
        """The monitor that the output is on, or will open on."""
        if (
            self.windows
            and len(self._wall_place.areas) == 1
            and self._wall_place.areas[0] in self._present
        ):
            return self._wall_place.areas[0]
        x, y = (self.windows and self._wall.position) or monitors.work_area()[:2]
        width, height = glfw.get_window_size(self._wall.handle) if self.windows else (0, 0)
        return monitors.nearest(x + width / 2, y + height / 2)

    @property
    def full_screen(self) -> bool:
        return any(place.areas for place in self.windows if place.role != "presenter")

    @property
    def draws_pointer(self) -> bool:
        """The system's pointer would reach one eye only, so it is hidden and another is drawn."""
        return self.full_screen or self.mode != "mono"

    @property
    def closing(self) -> bool:
        walls = (window for window in self.windows.values() if window is not self.presenter)
        return any(glfw.window_should_close(window.handle) for window in walls)

    @property
    def eye_size(self) -> tuple[int, int]:
        place = self._wall_place
        room = self._rooms(place)[0]
        one_each = place.role != "whole" or place.quad or len(place.areas) == 2
        return eye_size("mono" if one_each else self.mode, (int(room.width), int(room.height)))

    @property
    def offset(self) -> tuple[int, int]:
        """Where the output starts on its monitor, in physical pixels."""
        if (
            self.mode not in INTERLEAVED
            or not (at := self._wall.position)
            or not (area := self._monitor())
        ):
            return 0, 0
        return round((at[0] - area[0]) * self._wall.density), round(
            (at[1] - area[1]) * self._wall.density
        )

    def _rooms(self, place: Place) -> list[Rect]:
        """The parts of a window that each take one part of the output."""
        window = self.windows[place]
        if len(place.areas) < 2:
            return [Rect(0, 0, *window.pixels)] * (2 if place.quad else 1)
        (x, y), _ = _union(place.areas)
        return [
            Rect(*np.multiply((a[0] - x, a[1] - y, *a[2:]), window.density)) for a in place.areas
        ]

    def _parts(self, place: Place, frame: Frame) -> list[tuple[Rect, Rect]]:
        """Each part of the output that a window shows, and where: centred, in its own shape."""
        rooms, sources = self._rooms(place), [pane.rect for pane in frame.panes]
        if len(rooms) == 1:
            sources = [
                Rect(0, 0, *frame.size)
                if place.role == "whole"
                else sources[-(place.role == "second")]
            ]
        return [
            (source, room.fitting(source[2:])) for source, room in zip(sources, rooms, strict=False)
        ]

    def show(self, frame: Frame, for_presenter: Picture | None = None) -> None:
        """Draw once, copy to every window, and only then swap them: they change together."""
        self._frame, self.stale = frame, False
        self._context.make_current()
        output = self.renderer.for_windows(frame)
        aside = for_presenter and self.renderer.draw_picture(for_presenter, "presenter")
        GL.glFinish()  # another context may read the result only once it is complete
        for place, window in self.windows.items():
            window.make_current()
            if place.role != "presenter":
                height = None if self.renderer.is_software else frame.size[1]
                _copy(output, height, self._parts(place, frame), window, place.quad)
            elif aside:
                _copy(
                    aside.texture,
                    aside.size[1],
                    [(Rect(0, 0, *aside.size), Rect(0, 0, *window.pixels))],
                    window,
                )
        for window in sorted(self.windows.values(), key=lambda window: window is not self._wall):
            window.make_current()
            glfw.swap_buffers(window.handle)

    def pixels(self, frame: Frame) -> np.ndarray:
        self._context.make_current()
        return self.renderer.pixels(frame)

    def to_picture(self, place: Place, x: float, y: float) -> tuple[int, float, float] | None:
        """The eye, and the place in its picture, under a pointer in a window's own units."""
        if self._frame is None or place not in self.windows:
            return None
        x, y = x * self.windows[place].density, y * self.windows[place].density
        parts = self._parts(place, self._frame)
        source, shown = next((part for part in parts if part[1].holds(x, y)), parts[0])
        scale = source.width / max(shown.width, 1)
        return self._frame.to_picture(
            source.x + (x - shown.x) * scale, source.y + (y - shown.y) * scale
        )

    def close(self) -> None:
        self._awake.close()
        for window in (*self.windows.values(), self._context):
            window.close()
        glfw.poll_events()  # macOS takes a window down only when events are next handled


def _union(areas: tuple[Area, ...]) -> tuple[tuple[int, int], tuple[int, int]]:
    """The position and size of the least rectangle around some monitors."""
    x, y = (min(area[axis] for area in areas) for axis in (0, 1))
    right, bottom = (max(area[axis] + area[axis + 2] for area in areas) for axis in (0, 1))
    return (x, y), (right - x, bottom - y)


def _copy(
    image: Texture,
    height: int | None,
    parts: list[tuple[Rect, Rect]],
    window: Window,
    quad: bool = False,
) -> None:
    """An image with no `height` given has its top row first."""
    # Contexts share textures, but not framebuffers.
    framebuffer = framebuffer_of(image)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
    GL.glDrawBuffer(GL.GL_BACK)
    if quad or sum(place.width * place.height for _, place in parts) < np.prod(window.pixels):
        GL.glClearColor(0, 0, 0, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
    for (source, place), buffer in zip(parts, (GL.GL_BACK_LEFT, GL.GL_BACK_RIGHT), strict=False):
        if quad:
            GL.glDrawBuffer(buffer)
        rows = (height - source.bottom, height - source.y) if height else (source.bottom, source.y)
        x, y, across, up = from_bottom(place, window.pixels)
        corners = *map(int, (source.x, rows[0], source.right, rows[1])), x, y, x + across, y + up
        smoothing = GL.GL_NEAREST if source[2:] == place[2:] else GL.GL_LINEAR
        GL.glBlitFramebuffer(*corners, GL.GL_COLOR_BUFFER_BIT, smoothing)
    GL.glDeleteFramebuffers(1, [framebuffer])
