"""The help card and the line of hints, both made from the table of actions."""

from stereoview.app.page import Page
from stereoview.input.actions import DEVICES, Action, spelled
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import text_width
from stereoview.scene.settings import Settings

_HEADINGS = ("Click a row, or use:", "Keyboard", "Mouse", "Gamepad")
_COLUMNS = (30, 330, 500, 820)
_TOOL_HINTS = {"knob": "choose", "adjust": "adjust", "clear": "clear", "save": "save"}
_USES = {
    "paint": "brush down, up",
    "track": "pick",
    "periods": "box's corner",
    "clusters": "cell, or follow",
}
_WIDTH, _ROW, _SIZE = 1120, 26, 19


def _card(actions: tuple[Action, ...], page: Page) -> tuple[Rect, float]:
    """The card, and its unit: smaller than the page's where it would not fit."""
    height = _ROW * (len(actions) + 2.5)
    unit = min(page.unit, page.width / _WIDTH, page.height / height)
    size = _WIDTH * unit, height * unit
    return Rect((page.width - size[0]) / 2, (page.height - size[1]) / 2, *size), unit


def help_card(actions: tuple[Action, ...], page: Page) -> list[Drawable]:
    card, unit = _card(actions, page)
    rows = [(a.label, *(spelled(getattr(a, device)) for device in DEVICES)) for a in actions]
    drawables: list[Drawable] = [Patch(card, colours.PANEL)]
    for index, row in enumerate([_HEADINGS, *rows]):
        y = card.y + _ROW * unit * (index + 1.25)
        if index % 2:
            drawables.append(
                Patch(
                    Rect(card.x, y - _ROW * unit / 2, card.width, _ROW * unit), (255, 255, 255, 9)
                )
            )
        inks = (colours.INK, *[colours.SOFT_INK] * 3) if index else [colours.EVENT] * 4
        drawables += [
            page.text(
                words, card.x + column * unit, y, _SIZE * unit / page.unit, ink, bold=not index
            )
            for column, words, ink in zip(_COLUMNS, row, inks, strict=True)
            if words
        ]
    return drawables


def action_at(actions: tuple[Action, ...], page: Page, x: float, y: float) -> Action | None:
    card, unit = _card(actions, page)
    row = (y - card.y) / (_ROW * unit) - 1.75
    return actions[int(row)] if card.holds(x, y) and 0 <= row < len(actions) else None


def hint_words(actions: tuple[Action, ...], settings: Settings) -> dict[str, str]:
    """The viewer's hints, by their actions' names."""
    words = {action.name: action.hint for action in actions}
    if (tool := settings.tools.tool) != "none":
        words = {name: words[name] for name in ("play", "time", "scene", "tool", "help")}
        words |= _TOOL_HINTS | ({"use": _USES[tool]} if tool in _USES else {})
    return words


def hints(
    actions: tuple[Action, ...], device: str, page: Page, words: dict[str, str]
) -> list[Drawable]:
    """The main controls along the foot: the gamepad's while it is in use, or else the keys."""
    named = [
        ((a.pad if device == "pad" else a.keys).split(), a) for a in actions if words.get(a.name)
    ]
    # For a setting that cycles, the way forward is enough.
    pairs = [(spelled(" ".join(c if a.rate else c[-1:])), words[a.name]) for c, a in named if c]
    natural = sum(
        text_width(controls, 20, True) + text_width(hint, 20) + 46 for controls, hint in pairs
    )
    size = 20 * min(page.unit, (page.width - 1.5 * page.margin) / max(natural, 1))
    x, y = page.margin, page.height - 22 * page.unit
    drawables: list[Drawable] = []
    for controls, hint in pairs:
        after = x + text_width(controls, size, True) + size / 2
        drawables.append(page.text(controls, x, y, size / page.unit, colours.EVENT, bold=True))
        drawables.append(page.text(hint, after, y, size / page.unit))
        x = after + text_width(hint, size) + 1.8 * size
    return drawables
