"""The axes' labels and a tool's, on small signs that stand at their places and face the head."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from stereoview.app.content import Content
from stereoview.app.marks import Label
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import pixel_view
from stereoview.scene.drawables import Colour, Drawable, Layer, Picture, Signs, Text
from stereoview.scene.fonts import fitted, text_width
from stereoview.scene.poses import carry
from stereoview.scene.table import Table

_LETTERS = 0.027  # metres: their size at zoom 1
_SIZE, _CELL, _COLUMNS = 40, (400, 64), 4  # pixels: the letters, and each label's room
_SPACING = (5.2, 5.2, 2.4)  # between ticks along each axis, in letters
_MOST_TICKS, _MOST_NAMES = 16, 48
_SLACK = 0.08  # radians that a head goes past the point where labels change sides
_INK: Colour = (214, 220, 230, 255)
_RUNG = (*colours.RULE[:3], 80)
# The floor's sides: the axis along each, and the way out of it. Then its corners, in order.
_SIDES = ((0, (0, -1)), (1, (1, 0)), (0, (0, 1)), (1, (-1, 0)))
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


@dataclass(frozen=True, eq=False)
class Ticks:
    """Every label that may show, wherever the head is. Places are in the scene."""

    picture: Picture
    parts: np.ndarray  # (N, 4)
    places: np.ndarray  # (N, 3)
    outward: np.ndarray  # (N, 3)
    groups: np.ndarray  # (N,): a side of the floor, 4 + an upright edge, or 8 for a name
    marks: np.ndarray  # (M, 2, 3)
    rungs: list[np.ndarray]  # across each wall, at the times that are labelled


def letter_size(table: Table) -> float:
    return _LETTERS * float(np.clip(np.sqrt(table.zoom), 0.8, 2.5))


def tick_counts(table: Table) -> tuple[int, ...]:
    lengths = np.ptp(table.box, axis=0) * np.linalg.norm(table.to_room[:3, :3], axis=1)
    counts = np.ceil(lengths / letter_size(table) / _SPACING).clip(0, _MOST_TICKS)
    return tuple(counts.astype(int).tolist())


def ticks_of(content: Content, table: Table) -> Ticks:
    space, (low, high) = table.space, table.box
    along = [space.ticks(axis, n) if n else [] for axis, n in enumerate(tick_counts(table))]
    corners = np.column_stack([low[:2] + _CORNERS * (high - low)[:2], np.zeros(4)])
    rows: list[tuple[tuple[str, Colour], np.ndarray, tuple[float, ...], int]] = []
    for side, (axis, (x, y)) in enumerate(_SIDES):
        for position, text in along[axis]:
            place = np.where(np.arange(3) == axis, position, corners[side])
            rows.append(((text, _INK), place, (x, y, 0), side))
        rows += [
            ((text, _INK), corners[side] + (0, 0, height), (0, 0, 0), 4 + side)
            for height, text in along[2]
            if height > 0.04 * high[2]  # lower, it would run into the floor's
        ]
    names = [mark for mark in content.tool.marks if isinstance(mark, Label)][:_MOST_NAMES]
    if (forecast := content.comparison.forecast) and high[2]:
        place = np.append(high[:2] / 2, space.axes[2][forecast[1]])
        names.append(Label("Forecast", place, colours.FALSE_ALARM))
    rows += [((name.text, name.colour), name.place, (0, 0, 0), 8) for name in names]

    picture, parts = _sheet_of(tuple(dict.fromkeys(row[0] for row in rows)))
    places, outward = (np.reshape([row[i] for row in rows], (-1, 3)) for i in (1, 2))
    groups = np.array([row[3] for row in rows], int)
    length = 0.4 * letter_size(table) / table.to_room[2, 2]
    marks = np.stack([places, places + length * outward], axis=1)[groups < 4]
    heights = np.reshape([(0, 0, height) for height, _ in along[2]], (-1, 1, 3))
    rungs = [corners[[side, (side + 1) % 4]] + heights for side in range(4)]
    own = np.reshape([parts[row[0]] for row in rows], (-1, 4))
    return Ticks(picture, own, places, outward, groups, marks, rungs)


@lru_cache(4)
def _sheet_of(
    words: tuple[tuple[str, Colour], ...],
) -> tuple[Picture, dict[tuple[str, Colour], tuple[float, ...]]]:
    """A picture of them all, and the part that each takes."""
    width, height = _CELL
    parts: dict[tuple[str, Colour], tuple[float, ...]] = {}
    texts: list[Drawable] = []
    for index, (text, ink) in enumerate(words):
        x, y = width * (index % _COLUMNS), height * (index // _COLUMNS)
        short = fitted(text, _SIZE, width - 32, True)
        texts.append(Text(short, x + 16, y + height / 2, _SIZE, ink, bold=True))
        parts[text, ink] = x + 8, y, text_width(short, _SIZE, True) + 16, height
    size = width * _COLUMNS, height * (len(words) // _COLUMNS + 1)
    return Picture(size, colours.CLEAR, [Layer(pixel_view(size), texts)]), parts


def facing(places: np.ndarray, head: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 3) ways across and down of signs that face a head, with their lines level."""
    sight = places - head
    sight /= np.linalg.norm(sight, axis=1, keepdims=True) + 1e-9
    across = np.column_stack([sight[:, 1] + 1e-9, -sight[:, 0], np.zeros(len(sight))])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    level = (sight[:, :1] * across[:, 1:2]) - (sight[:, 1:2] * across[:, :1])
    return across, np.column_stack([-sight[:, 2] * across[:, 1], sight[:, 2] * across[:, 0], level])


def chosen_for(table: Table, head: np.ndarray, before: np.ndarray | None) -> np.ndarray:
    """Which groups show to a head in the room. Those that did `before` stay a little longer.

    A side of the floor is labelled unless it is the far one. Time is on an edge at the left: the
    farther of two, since the nearer one's labels would run into the floor's.
    """
    before = np.zeros(9, bool) if before is None else before
    (low, high), head = table.box[:, :2], carry(head, table.to_scene)
    to_middle = (low + high) / 2 - head[:2]
    slack = _SLACK * np.hypot(*to_middle) * np.where(before[:4], 1, 0.5)
    x, y = (low + _CORNERS * (high - low) - head[:2]).T
    bearings = np.arctan2(to_middle[0] * y - to_middle[1] * x, to_middle[0] * x + to_middle[1] * y)
    depths = np.hypot(x, y) / (np.hypot(*to_middle) + 1e-9)
    edges = np.arange(4) == (bearings + depths / 2 + _SLACK * before[4:8]).argmax()
    return np.array([*(np.roll(_beyond(table, head), 2) < slack), *edges, True])


def _beyond(table: Table, head: np.ndarray) -> np.ndarray:
    """How far outside each side of the floor a place in the scene is."""
    low, high = table.box
    return np.array([low[1] - head[1], head[0] - high[0], head[1] - high[1], low[0] - head[0]])


def signs_of(
    ticks: Ticks, table: Table, head: np.ndarray, chosen: np.ndarray
) -> tuple[Signs, Signs]:
    """In the room: those that the solids may hide from a head, and those in front of them."""
    shown = chosen[ticks.groups]
    groups, parts, letters = ticks.groups[shown], ticks.parts[shown], letter_size(table)
    places, sizes = carry(ticks.places[shown], table.to_room), parts[:, 2:] * letters / _SIZE
    across, down = facing(places, head)
    outward = ticks.outward[shown] @ table.to_room[:3, :3]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    outward -= across * (groups[:, None] // 4 == 1) + down * (groups[:, None] == 8)
    # Far enough out that no corner of it covers its own edge of the box.
    spans = np.abs([(outward * across).sum(axis=1), (outward * down).sum(axis=1)]).T
    clear = (spans * sizes).sum(axis=1) / 2 / np.maximum((spans**2).sum(axis=1), 0.3)
    middles = places + outward * (clear + 0.4 * letters)[:, None]
    across, down = across * sizes[:, :1], down * sizes[:, 1:]
    frames = np.stack([middles - (across + down) / 2, across, down], axis=1)
    near_sides = (_beyond(table, carry(head, table.to_scene)) > 0) | (table.box[1, 2] == 0)
    in_front = np.array([*near_sides, *[False] * 4, True])[groups]
    behind, before = (
        Signs("labels", ticks.picture, parts[some], frames[some]) for some in (~in_front, in_front)
    )
    return behind, before


def guides(ticks: Ticks, table: Table, head: np.ndarray, page: Page) -> list[Drawable]:
    """The ticks' marks, and their lines across the far walls. `head` is in the scene."""
    walls = np.array(ticks.rungs)[_beyond(table, head) <= 0]
    return [page.lines(ticks.marks), page.lines(walls.reshape(-1, 2, 3), _RUNG, 1)]
