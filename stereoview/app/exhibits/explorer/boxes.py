"""Timeboxes under the pointer: draw one, move it, stretch it by an edge, or close it."""

import numpy as np

from stereoview.app.exhibits.base import Drag, Pixel
from stereoview.app.exhibits.explorer.curves import BOXES, Axes, boxes_of
from stereoview.app.page import Page, outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.exploring import ExplorerSettings

_GRIP = 9  # how near an edge a press takes hold of it
_BUTTON = 26


def _rects(axes: Axes, settings: ExplorerSettings) -> list[Rect]:
    rects = []
    for box in boxes_of(settings[BOXES[settings.explorer.domain]], axes.x.dated):
        left, right = np.clip(axes.across(box[:2]), -1e6, 1e6)
        bottom, top = axes.down(box[2:])
        rects.append(Rect(left, top, right - left, bottom - top))
    return rects


def _button(rect: Rect, axes: Axes, page: Page) -> Rect | None:
    """At the top right of as much of the box as is in view."""
    seen, side, room = rect.overlap(axes.rect), _BUTTON * page.unit, axes.rect
    if seen.x > min(rect.right, room.right) or seen.y > min(rect.bottom, room.bottom):
        return None
    return Rect(min(seen.right, room.right - side), max(seen.y - side, room.y), side, side)


def box_drawables(axes: Axes, settings: ExplorerSettings, page: Page) -> list[Drawable]:
    drawables: list[Drawable] = []
    for rect in _rects(axes, settings):
        drawables += [
            Patch(rect.overlap(axes.rect), (*colours.INK[:3], 36)),
            page.lines(outline_of(rect), colours.BLACK, 6),
            page.lines(outline_of(rect), colours.INK, 3),
        ]
        if button := _button(rect, axes, page):
            corners = np.array([(0.28, 0.28), (0.72, 0.72), (0.28, 0.72), (0.72, 0.28)])
            cross = (button[:2] + corners * button.width).reshape(2, 2, 2)
            drawables += [Patch(button, colours.INK), page.lines(cross, colours.BLACK, 2.5)]
    return drawables


def grab_box(
    axes: Axes, begun: ExplorerSettings, page: Page, at: Pixel, clicked: ExplorerSettings
) -> Drag[ExplorerSettings]:
    """`clicked` is what the press comes to if the pointer does not move."""
    name, grip, rects = BOXES[begun.explorer.domain], _GRIP * page.unit, _rects(axes, begun)
    texts = begun[name] or ()
    index, sides, moves = len(texts), np.array([*at, *at]), np.array([0, 0, 1, 1])
    for place, rect in enumerate(rects):
        if (button := _button(rect, axes, page)) and button.holds(*at):
            return lambda now, _: now.but(**{name: texts[:place] + texts[place + 1 :]})
    for place, rect in sorted(enumerate(rects), key=lambda pair: -pair[1].width * pair[1].height):
        own = np.array([rect.x, rect.y, rect.right, rect.bottom])
        inward = (np.array([*at, *at]) - own) * (1, 1, -1, -1)
        if inward.min() > -grip:  # the smallest box comes last, and wins
            near = inward < np.minimum(grip, np.tile(rect[2:], 2) / 4)
            index, sides, moves = place, own, near if near.any() else np.ones(4)

    def drag(now: ExplorerSettings, to: Pixel) -> ExplorerSettings:
        room = axes.rect
        moved = np.clip(to, room[:2], (room.right, room.bottom)) - at
        if np.abs(moved).max() < grip / 2:
            return now.but(**{name: texts}, focus=clicked["focus"])
        corners = np.sort((sides + moves * np.tile(moved, 2)).reshape(2, 2), axis=0)
        (left, high), (right, low) = (axes.shares(corner) for corner in corners)
        parts = [
            *map(axes.x.text, axes.x.at([left, right])),
            *map(axes.y.text, axes.y.at([low, high])),
        ]
        boxes = (*texts[:index], ",".join(parts), *texts[index + 1 :])
        return now.but(**{name: boxes}, focus=begun["focus"])

    return drag
