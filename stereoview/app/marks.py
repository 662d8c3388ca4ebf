"""Lines, dots and labels that lie in the scene, brought to a page's scale."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import Rect, View
from stereoview.scene.drawables import Colour, Dots, Drawable, Lines, Patch
from stereoview.scene.fonts import text_width

_MOST_STEPS = 120


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    place: np.ndarray  # in the scene
    colour: Colour
    aside: bool = False  # clear of the other labels, with a line to its place


Mark = Lines | Dots | Label  # with widths in the page's units


def marks_of(
    marks: Iterable[Mark], view: View, page: Page
) -> tuple[list[Drawable], list[Drawable]]:
    """What to draw through the view, and what in pixels."""
    drawn: list[Drawable] = []
    labels: list[Drawable] = []
    leaders: list[Drawable] = []
    taken: list[Rect] = []
    unit = page.unit
    for mark in marks:
        if not isinstance(mark, Label):
            drawn.append(replace(mark, width=max(mark.width * unit, 1.2)))
            continue
        x, y = view.pixels(mark.place)
        width = text_width(mark.text, 22 * unit, True) + 10 * unit
        back = Rect(x + 7 * unit, y - 34 * unit, width, 28 * unit)
        if mark.aside:
            back = _free_place(back._replace(y=y - 14 * unit), x, taken, page)
            end = back.x if back.x > x else back.right, back.y + 14 * unit
            pens = (colours.COAST_SHADOW, 4), (mark.colour, 1.5)
            leaders += [page.lines([((x, y), end)], *pen) for pen in pens]
        taken.append(back)
        labels += [
            Patch(back, (*colours.PANEL[:3], 210)),
            page.text(mark.text, back.x + 5 * unit, back.y + 14 * unit, 22, mark.colour, bold=True),
        ]
    return drawn, leaders + labels


def _free_place(back: Rect, x: float, taken: list[Rect], page: Page) -> Rect:
    """The nearest place beside `x` that is on the map and under no other label."""
    room, gap = page.map, 70 * page.unit
    back = back._replace(x=x + gap if x + gap + back.width < room.right else x - gap - back.width)
    for step in sorted(range(-_MOST_STEPS, _MOST_STEPS), key=abs):
        place = back._replace(y=back.y + step * 8 * page.unit)
        is_free = not any(min(place.overlap(other)[2:]) > 0 for other in taken)
        if is_free and room.y <= place.y and place.bottom <= room.bottom:
            return place
    return back
