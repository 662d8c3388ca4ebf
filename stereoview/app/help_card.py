"""The help card and the line of hints, both made from the table of actions."""

from stereoview.app.page import Page
from stereoview.input.actions import ACTIONS, DEVICES, Action, spelled
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import text_width

_HEADINGS = ("Click a row, or use:", "Keyboard", "Mouse", "Gamepad")
_COLUMNS = (36, 380, 600, 930)
_WIDTH, _ROW = 1260, 35


def _card(page: Page) -> tuple[Rect, float]:
    """The card, and its unit: smaller than the page's where it would not fit."""
    height = _ROW * (len(ACTIONS) + 2.5)
    unit = min(page.unit, page.width / _WIDTH, page.height / height)
    size = _WIDTH * unit, height * unit
    return Rect((page.width - size[0]) / 2, (page.height - size[1]) / 2, *size), unit


def help_card(page: Page) -> list[Drawable]:
    card, unit = _card(page)
    rows = [(a.label, *(spelled(getattr(a, device)) for device in DEVICES)) for a in ACTIONS]
    drawables: list[Drawable] = [Patch(card, colours.PANEL)]
    for index, row in enumerate([_HEADINGS, *rows]):
        y = card.y + _ROW * unit * (index + 1.25)
        if index % 2:
            drawables.append(
                Patch(
                    Rect(card.x, y - _ROW * unit / 2, card.width, _ROW * unit), (255, 255, 255, 9)
                )
            )
        for column, words in zip(_COLUMNS, row, strict=True):
            colour = (
                colours.EVENT
                if not index
                else colours.INK
                if column == _COLUMNS[0]
                else colours.SOFT_INK
            )
            drawables.append(
                page.text(
                    words, card.x + column * unit, y, 22 * unit / page.unit, colour, bold=not index
                )
            )
    return drawables


def action_at(page: Page, x: float, y: float) -> Action | None:
    card, unit = _card(page)
    row = (y - card.y) / (_ROW * unit) - 1.75
    return ACTIONS[int(row)] if card.holds(x, y) and 0 <= row < len(ACTIONS) else None


def hints(page: Page) -> list[Drawable]:
    pairs = [
        (spelled(action.keys).replace(" / ", " "), action.hint) for action in ACTIONS if action.hint
    ]
    size, y = 20 * page.unit, page.height - 22 * page.unit
    drawables: list[Drawable] = []
    x = page.margin
    for keys, hint in pairs:
        after_keys = x + text_width(keys, size, True) + size / 2
        drawables += [
            page.text(keys, x, y, 20, colours.EVENT, bold=True),
            page.text(hint, after_keys, y, 20),
        ]
        x = after_keys + text_width(hint, size) + 2 * size
    return drawables
