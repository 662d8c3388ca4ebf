"""The panel: a timeline, the level over a histogram, and the other settings, in Dear ImGui."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import numpy as np
from msgspec import Meta
from slimgui import imgui

from stereoview.app.memo import Memo
from stereoview.app.session import Session
from stereoview.data.quantity import number_text
from stereoview.dates import frame_text
from stereoview.input.knobs import KNOBS
from stereoview.options import options_of
from stereoview.scene.camera import Rect
from stereoview.scene.cuts import AXIS_NAMES, Cut
from stereoview.scene.drawables import Widgets
from stereoview.scene.fonts import font_file
from stereoview.scene.settings import Settings

_SECTIONS = {
    "Show": (
        "scene",
        "eyes",
        "blend",
        "probability",
        "wipe",
        "scale",
        "overlay",
        "points",
        "probe",
    ),
    "Tools": ("tool",),
    "Cuts": (),
    "Camera": ("azimuth", "elevation", "zoom"),
    "Output": ("mode", "glasses", "balance", "depth", "swap", "flat", "blank", "antialias"),
    "Automaton": (
        *("growth", "shrinkage", "wind", "windage", "elasticity", "resistance", "dilation"),
        *("restart", "ahead", "calibration", "members", "seed"),
    ),
}
# Sliders' ends, where the setting's own limits are absent or far too wide.
_RANGES = {"azimuth": (-180, 180), "zoom": (0.2, 8), "restart": (0, 30), "members": (1, 64)}
_RANGES |= {"seed": (0, 20), "speed": (0.5, 30), "growth": (0, 1), "shrinkage": (0, 1)}
_RANGES |= {"dilation": (-3, 3), "ahead": (0, 24), "wind": (0, 30)}
# What a value that was left to the data starts from, once it is taken in hand.
_BY_HAND: dict[str, Any] = {"growth": 0.0, "shrinkage": 0.0, "wind": (5.0, 270.0)}
_BINS = 48
_FRAMES_TO_SETTLE = 3  # ImGui takes a press and its release in separate frames


class Panel:
    def __init__(self, session: Session) -> None:
        self._session, self._memo = session, Memo()
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._io = imgui.get_io()
        self._io.ini_filename = None
        self._io.backend_flags |= (
            imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        )
        self._font = self._io.fonts.add_font_from_memory_ttf(font_file().read_bytes())
        self.frames_due, self._now = _FRAMES_TO_SETTLE, 0.0

    def point(self, x: float, y: float) -> None:
        self._io.add_mouse_pos_event(x, y)
        self.frames_due = _FRAMES_TO_SETTLE

    def press(self, down: bool) -> None:
        self._io.add_mouse_button_event(0, down)
        self.frames_due = _FRAMES_TO_SETTLE

    def scroll(self, amount: float) -> None:
        self._io.add_mouse_wheel_event(0, amount)
        self.frames_due = _FRAMES_TO_SETTLE

    def draw(self, rect: Rect, reading: list[str], now: float) -> Widgets:
        """Run the widgets, which may change the session's settings."""
        imgui.set_current_context(self._context)
        self._io.display_size, self._io.delta_time = rect[2:], min(max(now - self._now, 1e-3), 0.1)
        self.frames_due, self._now = max(self.frames_due - 1, 0), now
        imgui.new_frame()
        imgui.push_font(self._font, max(round(rect.width / 19), 6))
        imgui.push_style_color(imgui.Col.WINDOW_BG, (0.067, 0.086, 0.125, 1))
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(rect[2:])
        imgui.begin(
            "panel",
            flags=imgui.WindowFlags.NO_TITLE_BAR
            | imgui.WindowFlags.NO_RESIZE
            | imgui.WindowFlags.NO_MOVE,
        )
        self._timeline(rect.width / 8)
        self._level(rect.width / 8)
        for line in [*reading, "", "", ""][:3]:
            imgui.text(line)
        for title, names in _SECTIONS.items():
            if title == "Automaton" and not self._session.comparison.runs_automaton:
                continue
            opened = (
                imgui.TreeNodeFlags.DEFAULT_OPEN if title == "Show" else imgui.TreeNodeFlags.NONE
            )
            if imgui.collapsing_header(title, flags=opened)[0]:
                for name in names:
                    self._setting(name)
                if title == "Cuts":
                    self._cuts()
                elif title == "Tools":
                    self._knobs()
        imgui.end()
        imgui.pop_style_color()
        imgui.pop_font()
        imgui.render()
        return Widgets(rect, imgui.get_draw_data())

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def _set(self, **changes: Any) -> None:
        session = self._session
        self._change(
            tuple(changes), lambda old: session.settled(session.in_range(old.but(**changes)))
        )

    def _change(self, gesture: object, make: Callable[[Settings], Settings]) -> None:
        self._session.change(gesture, self._now, make)
        self._session.moved_at, self.frames_due = self._now, _FRAMES_TO_SETTLE

    def _timeline(self, height: float) -> None:
        """The event's area through time, above the slider."""
        settings, comparison = self._session.settings, self._session.comparison
        frames, threshold = comparison.truth.glimpse[0], comparison.threshold("truth", settings)
        stride = int(np.sqrt(frames.size / 2e6)) + 1
        areas = self._memo.get(
            "areas",
            threshold,
            lambda: (frames[:, ::stride, ::stride] >= threshold).sum(axis=(1, 2)),
        )
        imgui.text(frame_text(comparison.times, settings["time"]))
        if not comparison.truth.is_glimpsed:
            areas = np.pad(areas, (0, len(comparison.times) - len(areas))).astype(np.float32)
            imgui.plot_lines("##areas", areas, scale_min=0, graph_size=(-1, height))
        imgui.set_next_item_width(-1)
        moved, frame = imgui.slider_int(
            "##time", settings["time"], 0, len(comparison.times) - 1, ""
        )
        if moved:
            self._set(time=frame, play=False)
        self._setting("play")
        self._setting("speed")

    def _level(self, height: float) -> None:
        settings, comparison = self._session.settings, self._session.comparison
        scale, values = comparison.scale(settings["scale"]), comparison.truth.above_floor
        counts = self._memo.get(
            "histogram", scale, lambda: np.histogram(scale.position(values), _BINS, (0, 1))[0]
        )
        imgui.text(f"Level {number_text(settings['level'])} {comparison.truth.units}")
        imgui.plot_histogram(
            "##values", np.sqrt(counts, dtype=np.float32), scale_min=0, graph_size=(-1, height)
        )
        imgui.set_next_item_width(-1)
        moved, place = imgui.slider_float(
            "##level", float(scale.position(settings["level"])), 0, 1, ""
        )
        if moved and comparison.fixed_level is None and not np.isnan(comparison.level_range[0]):
            self._set(
                level=np.clip(scale.stepped(scale.value(place), 0, 200), *comparison.level_range)
            )

    def _cuts(self) -> None:
        space = self._session.comparison.space
        for axis, name in enumerate(AXIS_NAMES):
            cuts = self._session.settings.subject.cut or ()
            span = 100 * space.kept(cuts)[:, axis] / space.extent[axis]
            moved, ends = imgui.slider_float2(name, tuple(span), 0, 100, "%.0f%%")
            if moved:
                own = Cut(axis, *(f"{end:.1f}%" for end in sorted(ends)))
                self._set(cut=[*(cut for cut in cuts if cut.axis != axis), own])
        if imgui.button("Clear the cuts"):
            self._set(cut=None, tilt=None)

    def _knobs(self) -> None:
        settings, bounds = self._session.settings, self._session.bounds()
        for knob in KNOBS[settings.tools.tool]:
            for sign, amount in (("-", -1), ("+", 1)):
                if imgui.button(f" {sign} ##{knob.label}"):
                    self._change(knob, lambda old: knob.step(old, amount, bounds))  # noqa: B023
                imgui.same_line()
            imgui.text(f"{knob.label}: {knob.text(settings, bounds.space)}")

    def _optional(self, name: str) -> None:
        """Sliders for a value that is left to the data until one is moved or its box is ticked."""
        value = self._session.settings[name]
        ticked, by_hand = imgui.checkbox(f"##by hand {name}", value is not None)
        parts = list(np.ravel(_BY_HAND[name] if value is None else value))
        sliders = [(name, _RANGES[name]), ("wind from", (0, 360))][: len(parts)]
        imgui.same_line()
        moved = False
        for index, (label, ends) in enumerate(sliders):
            imgui.set_next_item_width(0.5 * imgui.get_window_width())
            slid, parts[index] = imgui.slider_float(
                label, parts[index], *ends, "auto" if value is None else "%.3g"
            )
            moved |= slid
        if moved or ticked:
            self._set(**{name: (parts if parts[1:] else parts[0]) if moved or by_hand else None})

    def _setting(self, name: str) -> None:
        """A widget that suits the setting's type."""
        kind, value = options_of(Settings)[name].type, self._session.settings[name]
        if name in _BY_HAND:
            return self._optional(name)
        if kind is bool:
            moved, value = imgui.checkbox(name, value)
        elif get_origin(kind) is Literal:
            moved, index = imgui.combo(name, get_args(kind).index(value), get_args(kind))
            value = get_args(kind)[index]
        else:
            limits = (meta for meta in get_args(kind) if isinstance(meta, Meta))
            ends: Any = _RANGES.get(name) or next((meta.ge, meta.le) for meta in limits)
            if isinstance(value, int):
                moved, value = imgui.slider_int(name, min(value, 2**30), *ends)
            else:
                moved, value = imgui.slider_float(name, value, ends[0], ends[1], "%.3g")
        if moved:
            self._set(**{name: value})
