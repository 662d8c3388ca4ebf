"""The panels that list: single plots, names and details."""

from dataclasses import dataclass, field

import numpy as np

from stereoview.app.exhibits.explorer.curves import Axes
from stereoview.app.exhibits.explorer.entries import Entries
from stereoview.app.exhibits.explorer.overlay import GROUND, line
from stereoview.app.page import Page, outline_of
from stereoview.data.quantity import number_text
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Drawable, Patch
from stereoview.scene.fonts import fitted, text_width

CHOSEN: Colour = (52, 61, 80, 255)
ROW, SIZE = 30, 21


@dataclass(eq=False)
class Board:
    """Flat drawables in the order painted, and where a click gives a series the focus."""

    page: Page
    parts: list[tuple[list[Drawable], Rect | None]] = field(default_factory=list)  # and their clips
    spots: list[tuple[Rect, int]] = field(default_factory=list)

    def add(self, *drawables: Drawable, clip: Rect | None = None) -> None:
        if not self.parts or self.parts[-1][1] != clip:
            self.parts.append(([], clip))
        self.parts[-1][0].extend(drawables)

    def row(
        self,
        rect: Rect,
        words: str,
        note: str = "",
        ink: Colour | None = None,
        bold: bool = False,
        inks: tuple[Colour, Colour] = (colours.INK, colours.SOFT_INK),
    ) -> None:
        """A chip of colour, some words, and a note at the right."""
        page, unit, y = self.page, self.page.unit, rect.y + rect.height / 2
        left, right = rect.x + (34 if ink else 10) * unit, rect.right - 10 * unit
        words = fitted(words, SIZE * unit, right - left, bold)
        wanted = text_width(words, SIZE * unit, bold) + 14 * unit
        note = fitted(note, SIZE * unit, max(right - left - wanted, 0.5 * (right - left)))
        taken = text_width(note, SIZE * unit) + 10 * unit * bool(note)
        words = fitted(words, SIZE * unit, right - left - taken, bold)
        if ink:
            self.add(Patch(Rect(rect.x + 10 * unit, y - 8 * unit, 16 * unit, 16 * unit), ink))
        self.add(page.text(words, left, y, SIZE, inks[0], bold=bold))
        if note:
            self.add(page.text(note, right, y, SIZE, inks[1], "rm"))

    def rows(self, rect: Rect) -> list[Rect]:
        """As many as fit."""
        pitch = ROW * self.page.unit
        count = max(int(rect.height / pitch + 0.01), 1)
        return [Rect(rect.x, rect.y + i * pitch, rect.width, pitch) for i in range(count)]


def own_axes(axes: Axes, steps: np.ndarray, values: np.ndarray, rect: Rect) -> Axes:
    """The overlay's times, and the range of one series' values that it shows in them."""
    seen = values[axes.steps(steps)]
    seen = np.clip(seen[~np.isnan(seen)], *axes.y.at([0, 1]))
    return Axes(rect, axes.x, axes.y.showing(seen.min(), seen.max()) if seen.size else axes.y)


def single_plot(board: Board, entries: Entries, entry: int, axes: Axes, rect: Rect) -> None:
    page, unit, steps = board.page, board.page.unit, entries.selection.curves.steps
    values, current = entries.values(entry), entry == entries.current
    inner = Rect(
        rect.x + 8 * unit, rect.y + 34 * unit, rect.width - 16 * unit, rect.height - 42 * unit
    )
    inner = inner._replace(width=max(inner.width, 1), height=max(inner.height, 1))
    own = own_axes(axes, steps, values, inner)
    seen = values[axes.steps(steps)]
    ends = [end.reduce(seen) for end in (np.fmin, np.fmax)] * bool(np.isfinite(seen).any())
    reach = " to ".join(dict.fromkeys(number_text(float(f"{end:.3g}")) for end in ends))
    board.add(Patch(rect, GROUND))
    name = fitted(entries.name(entry), SIZE * unit, rect.width, current)
    has_room = text_width(f"{name} {reach}", SIZE * unit, current) < rect.width - 34 * unit
    board.row(rect._replace(height=ROW * unit), name, reach * has_room, None, current)
    clip = inner._replace(y=inner.y - 3 * unit, height=inner.height + 6 * unit)
    board.add(*line(own, steps, values, entries.ink(entry), 2, page), clip=clip)
    if current:
        board.add(page.lines(outline_of(rect), colours.INK, 2))
    board.spots.append((rect, int(entries.series[entry])))


def single_plots(board: Board, entries: Entries, axes: Axes, room: Rect) -> None:
    gap = 10 * board.page.unit
    width, height = (room.width - gap) / 2, (room.height - 2 * gap) / 3
    for slot, entry in enumerate(entries.page(6)):
        x, y = room.x + slot % 2 * (width + gap), room.y + slot // 2 * (height + gap)
        single_plot(board, entries, entry, axes, Rect(x, y, width, height))


def scroll_bar(names: Rect, page: Page) -> Rect:
    return Rect(names.right - 18 * page.unit, names.y, 18 * page.unit, names.height)


def name_list(board: Board, entries: Entries, room: Rect) -> None:
    bar, unit = scroll_bar(room, board.page), board.page.unit
    rows = board.rows(room._replace(width=room.width - bar.width))
    board.add(Patch(room, GROUND))
    for row, entry in zip(rows, entries.page(len(rows)), strict=False):
        if entry == entries.current:
            board.add(Patch(row, CHOSEN))
        board.row(row, entries.name(entry), entries.note(entry), entries.ink(entry))
        board.spots.append((row, int(entries.series[entry])))
    if len(entries) > len(rows):
        length = max(bar.height * len(rows) / len(entries), 30 * unit)
        top = bar.y + (bar.height - length) * entries.current / (len(entries) - 1)
        board.add(Patch(Rect(bar.x + 4 * unit, top, bar.width - 8 * unit, length), colours.RULE))


def details(board: Board, entries: Entries, room: Rect) -> None:
    board.add(Patch(room, GROUND))
    if not len(entries):
        return
    heading, *rows = board.rows(room)
    board.row(heading, entries.name(entries.current), "", entries.ink(entries.current), True)
    for row, (name, value) in zip(rows, entries.details(), strict=False):
        board.row(row, name, value, inks=(colours.SOFT_INK, colours.INK))
