"""The column beside the scene: a tool's plot, its findings, and the values that can be adjusted."""

from collections.abc import Sequence
from typing import Any

from stereoview.app.page import Page
from stereoview.app.plot import plot_drawables
from stereoview.app.tools.base import Result
from stereoview.input.knobs import KNOBS, Knob
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import fitted, text_width, wrapped
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

_ROW, _SIZE = 32, 21
_CHOSEN = (255, 255, 255, 26)


def knob_rows(settings: Settings, page: Page) -> list[Rect]:
    return rows_of(len(KNOBS[settings.tools.tool]), page)


def rows_of(count: int, page: Page) -> list[Rect]:
    room = page.column
    pitch = min(_ROW * page.unit, 0.33 * room.height / max(count, 1))
    return [
        Rect(room.x, room.bottom - pitch * (count - i), room.width, pitch) for i in range(count)
    ]


def knob_under(
    rows: list[Rect], chosen: int, at: tuple[float, float], amount: float
) -> tuple[int, float] | None:
    """The knob under the pointer and its step. A click is down at its left and up at its right."""
    for index, row in enumerate(rows):
        if row.holds(*at):
            step = amount or (1 if at[0] > row.right - row.width / 7 else -1)
            return index, step * (bool(amount) or index == chosen)  # a first click only chooses
    return None


def column(
    result: Result, settings: Settings, space: Space, page: Page, live: bool
) -> list[Drawable]:
    return column_of(result, KNOBS[settings.tools.tool], settings, space, page, live)


def column_of(
    result: Result, knobs: Sequence[Knob], settings: Any, about: object, page: Page, live: bool
) -> list[Drawable]:
    """`about` is what the knobs' texts are told of the data. Unless `live`, none is in hand."""
    if not knobs:
        return []
    in_hand = knobs[settings.hand.knob % len(knobs)] if live else None
    knobs = [knob for knob in knobs if live or knob.is_told]
    rows, room, unit = rows_of(len(knobs), page), page.column, page.unit
    bottom = rows[0].y if rows else room.bottom
    drawables: list[Drawable] = [
        page.text(result.title, room.x, room.y + 10 * unit, 26, colours.EVENT, bold=True)
    ]
    told = [(words, colours.INK) for words in result.words]
    told.append((result.hints.get(in_hand.label, "") if in_hand else "", colours.EVENT))
    lines = [
        (line, ink)
        for words, ink in ([(result.trouble, colours.EVENT)] if result.trouble else told)
        for line in wrapped(words, _SIZE * unit, room.width)
    ]
    y, pitch = room.y + 50 * unit, 28 * unit
    if result.plot:
        height = min(bottom - y - pitch * (len(lines) + 1), result.plot.height * unit)
        drawables += plot_drawables(result.plot, Rect(room.x, y, room.width, height), page)
        y += max(height, pitch)
    for index, (line, ink) in enumerate(lines[: max(int((bottom - y) / pitch), 0)]):
        drawables.append(page.text(line, room.x, y + pitch * (index + 0.5), _SIZE, ink))
    for knob, row in zip(knobs, rows, strict=True):
        chosen, middle = knob is in_hand, row.y + row.height / 2
        size = min(_SIZE, 0.75 * row.height / unit)
        value = knob.text(settings, about)
        value = f"‹ {value} ›" if chosen else value  # noqa: RUF001
        label = fitted(
            knob.label, size * unit, row.width - text_width(value, size * unit) - 24 * unit
        )
        drawables += [Patch(row, _CHOSEN)] * chosen
        drawables.append(page.text(label, row.x + 8 * unit, middle, size))
        ink = colours.EVENT if chosen else colours.INK
        drawables.append(page.text(value, row.right - 8 * unit, middle, size, ink, "rm"))
    return drawables
