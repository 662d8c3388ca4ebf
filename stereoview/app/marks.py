"""Lines, dots and labels that lie in the scene, brought to a page's scale."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import Rect, View
from stereoview.scene.drawables import Colour, Dots, Drawable, Lines, Patch
from stereoview.scene.fonts import text_width


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    place: np.ndarray  # in the scene
    colour: Colour


Mark = Lines | Dots | Label  # with widths in the page's units


def marks_of(
    marks: Iterable[Mark], view: View, page: Page
) -> tuple[list[Drawable], list[Drawable]]:
    """What to draw through the view, and what in pixels."""
    drawn: list[Drawable] = []
    labels: list[Drawable] = []
    for mark in marks:
        if not isinstance(mark, Label):
            drawn.append(replace(mark, width=max(mark.width * page.unit, 1.2)))
            continue
        (x, y), unit = view.pixels(mark.place) + np.array([12, -20]) * page.unit, page.unit
        back = Rect(
            x - 5 * unit,
            y - 14 * unit,
            text_width(mark.text, 22 * unit, True) + 10 * unit,
            28 * unit,
        )
        labels += [
            Patch(back, (*colours.PANEL[:3], 210)),
            page.text(mark.text, x, y, 22, mark.colour, bold=True),
        ]
    return drawn, labels
