"""The wall's heading, legend and column, on cards that stand around the table; and a help card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from stereoview.app.captions import captions
from stereoview.app.content import Content, Role
from stereoview.app.headset.labels import facing
from stereoview.app.legend import legend
from stereoview.app.map_scene import timeline
from stereoview.app.page import Page
from stereoview.app.series_scene import series_layers
from stereoview.app.tools.column import column
from stereoview.input.actions import Action
from stereoview.input.hands import CONTROLS
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Patch, Picture, Signs, Text
from stereoview.scene.fonts import text_width, wrapped
from stereoview.scene.poses import placed
from stereoview.scene.profiles import SIMPLE, source_of
from stereoview.scene.settings import Settings
from stereoview.scene.table import RADIUS, Table

UNIT = 1.25  # a card's pixels for each of the wall's
_BOARD = 1400, 420
_HEADING = 214  # of the board's height. Below it hangs the note on an empty scene
_PANEL = (22, 28, 40, 255)
_WORDS = {"thumbstick": "stick", "trackpad": "pad", "squeeze": "grip"}
_ARROWS = {"left": "sideways", "down": "up, down"}


@dataclass(frozen=True)
class _Card(Page):
    """A page that one part of the wall's has to itself."""

    @cached_property
    def unit(self) -> float:
        return UNIT

    @property
    def column(self) -> Rect:
        return Rect(26 * UNIT, 28 * UNIT, self.width - 44 * UNIT, self.height - 46 * UNIT)

    @property
    def legend(self) -> Rect:
        return self.column if self.width < self.height else super().legend

    @property
    def map(self) -> Rect:
        return Rect(90 * UNIT, 204 * UNIT, self.width - 180 * UNIT, self.height - 204 * UNIT)

    @property
    def timeline(self) -> Rect:
        return self.map._replace(y=138 * UNIT, height=44 * UNIT)


def _card(width: float, height: float) -> _Card:
    return _Card(round(width * UNIT), round(height * UNIT))


def _picture(page: Page, drawables: list[Drawable], filled: float | None = None) -> Picture:
    """With a panel behind all of it, or behind that much of its top."""
    size = page.width, page.height
    panel = [] if filled is None else [Patch(Rect(0, 0, page.width, filled), _PANEL)]
    background = _PANEL if filled is None else colours.CLEAR
    return Picture(size, background, [Layer(pixel_view(size), [*panel, *drawables])])


def heading(content: Content, settings: Settings, speaker: Role) -> Picture:
    page = _card(*_BOARD)
    words = [*captions(content, settings, speaker, page), *timeline(content, page)]
    return _picture(page, words, _HEADING * UNIT)


def key(content: Content) -> Picture:
    page = _card(370, 720)
    return _picture(page, legend(content, page))


def tool(content: Content, settings: Settings) -> Picture:
    page = _card(444, 860)
    return _picture(page, column(content.tool, settings, content.comparison.space, page, True))


def record(content: Content, role: Role) -> Picture:
    """A station's, which has no map to lay on the table."""
    page = Page(1700, 1080)
    return Picture((1700, 1080), _PANEL, series_layers(content, role, page))


@lru_cache(8)
def message(text: str, ink: tuple[int, int, int, int] = colours.INK) -> Picture:
    lines = wrapped(text, 30 * UNIT, 1200 * UNIT)[:5] or [""]
    page = _card(max(text_width(line, 30) for line in lines) + 60, 42 * len(lines) + 22)
    rows = (
        page.text(line, page.width / 2, (32 + 42 * i) * UNIT, 30, ink, "mm")
        for i, line in enumerate(lines)
    )
    return _picture(page, [*rows])


def readout(lines: Sequence[str]) -> Picture:
    page = _card(max(420, *(text_width(line, 24) + 32 for line in lines)), 34 * len(lines) + 16)
    rows = (
        page.text(line, 16 * UNIT, (25 + 34 * i) * UNIT, 24, colours.INK)
        for i, line in enumerate(lines)
    )
    return _picture(page, [*rows])


def control_name(profile: str, control: str) -> str | None:
    """As that kind of controller has it, if it does.

    Examples
    --------
    >>> [control_name("htc/vive_controller", c) for c in ("left-stick-down", "right-b", "left-a")]
    ['Left pad down', 'Right menu', None]
    """
    side, name = control.split("-", 1)
    way = name.removeprefix("stick-") if name != "stick-click" and "-" in name else ""
    if not (source := source_of(profile, side, "stick" if way else name)):
        return None
    part = source.partition("/")[0]
    part = _WORDS.get(part, part.upper() if len(part) == 1 else part)
    return f"{side.capitalize()} {part} {'click' if name == 'stick-click' else way}".strip()


def help_rows(actions: Sequence[Action], profile: str) -> list[tuple[str, str]]:
    grip, point = (
        ("Select, near", "Select, afar") if profile == SIMPLE else ("Grip", "Right trigger")
    )
    rows = [
        (grip, "Move and turn"),
        ("With both hands", "Scale"),
        (point, "Probe, pick"),
        (f"{control_name(profile, 'left-trigger')}", "Cut; a tap clears"),
    ]
    bound = (action for action in actions if action.hands)
    for action in sorted(bound, key=lambda one: CONTROLS.index(one.hands.split()[0])):
        names = [control_name(profile, control) for control in action.hands.split()]
        if all(names):
            start, _, way = f"{names[0]}".rpartition(" ")
            is_axis = len(names) == 2 and way in _ARROWS and f"{names[1]}".startswith(start)
            words = f"{start} {_ARROWS[way]}" if is_axis else " / ".join(map(str, names))
            rows.append((words, action.label))
    return rows


@lru_cache(2)
def help_card(actions: tuple[Action, ...], profile: str) -> Picture:
    rows = help_rows(actions, profile)
    second = 48 + max(text_width(control, 22, True) for control, _ in rows)
    page = _card(second + max(text_width(use, 22) for _, use in rows) + 24, 36 * len(rows) + 28)
    words: list[Drawable] = []
    for index, (control, use) in enumerate(rows):
        first: Text = page.text(control, 24 * UNIT, (32 + 36 * index) * UNIT, 22, colours.EVENT)
        words += [
            replace(first, bold=True),
            replace(first, text=use, x=second * UNIT, colour=colours.INK),
        ]
    return _picture(page, words)


def _sign(name: str, picture: Picture, frame: np.ndarray) -> Signs:
    return Signs(name, picture, np.array([(0, 0, *picture.size)]), frame[None])


def pixel_size(distance: float, degrees: float = 1.3) -> float:
    """In metres, where letters of the wall's usual size span `degrees` from that distance."""
    return float(distance * np.radians(degrees) / 24 / UNIT)


def _upright(size: np.ndarray, top: float) -> np.ndarray:
    width, height = size
    return np.array([(-width / 2, 0, top), (width, 0, 0), (0, 0, -height)])


def _moved(frame: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.column_stack([frame, (1, 0, 0)]) @ matrix[:, :3]


def standing(
    name: str, picture: Picture, bearing: float, distance: float, top: float, degrees: float = 1.3
) -> Signs:
    """An upright card that faces the room's origin."""
    frame = _upright(np.multiply(picture.size, pixel_size(distance, degrees)), top)
    return _sign(
        name, picture, _moved(frame, placed((0, distance, 0)) @ placed((0, 0, 0), bearing))
    )


def on_table(name: str, picture: Picture, table: Table) -> Signs:
    size = np.multiply(picture.size, 1.7 * RADIUS * table.zoom / picture.size[0])
    return _sign(name, picture, _moved(_upright(size, size[1]), placed(table.foot, table.turn)))


def above(name: str, picture: Picture, place: np.ndarray, head: np.ndarray) -> Signs:
    """A card over a place, which faces a head and looks the same size from anywhere."""
    place = place + 0.15 * (head - place)  # clear of the surface that it covers
    per_pixel = pixel_size(float(np.linalg.norm(place - head)), 1.4)
    across, down = (way[0] * per_pixel for way in facing(place[None], head))
    width, height = picture.size
    corner = place - width / 2 * across - (height + 40 * UNIT) * down
    return _sign(name, picture, np.array([corner, width * across, height * down]))


def faces(sign: Signs, head: np.ndarray) -> bool:
    """From behind, a card would only stand in the way."""
    corner, across, _ = sign.frames[0]
    return bool(across[0] * (corner[1] - head[1]) > across[1] * (corner[0] - head[0]))
