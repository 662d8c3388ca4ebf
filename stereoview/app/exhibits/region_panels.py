"""Lay out and draw the panels of the regions' scene, and the key to their colours."""

from dataclasses import replace
from typing import Any

import numpy as np

from stereoview.app.cube_scene import box_axes, box_edges
from stereoview.app.exhibits.base import Stage
from stereoview.app.exhibits.region_bodies import Body, ramp
from stereoview.app.map_scene import map_axes
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import Rect, flat_view, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Patch
from stereoview.scene.fonts import fitted
from stereoview.scene.scale import Scale
from stereoview.scene.ticks import round_numbers

_HEADING, _KEY = 88, 104  # heights, in page units
_MAP_MARGINS = (84, 44)  # for the labels at the left and below


def rooms_in(stage: Stage[Any, Any], bodies: list[Body]) -> tuple[list[tuple[Rect, Rect]], Rect]:
    """Each panel's heading and picture, and the room for the key."""
    room, unit = stage.room, stage.page.unit * stage.settings["overlay"]
    height, count = max(room.height - _KEY * unit, 1), len(bodies)
    shape = bodies[0].site.space.extent[:2]

    def panels(columns: int, rows: int) -> list[tuple[Rect, Rect]]:
        width, pitch = room.width // columns, height // rows
        inner = max(pitch - round(_HEADING * unit), 1)
        corners = [(room.x + width * c, room.y + pitch * r) for r, c in np.ndindex(rows, columns)]
        return [
            (Rect(x, y, width, pitch - inner), Rect(x, y + pitch - inner, max(width, 1), inner))
            for x, y in corners
        ]

    chosen = panels(count, 1)
    if stage.extent is None:
        layouts = chosen, panels(1, count)
        chosen = max(layouts, key=lambda rooms: _map_frame(rooms[0][1], shape, unit).width)
        for at, (heading, picture) in enumerate(chosen):
            frame = _map_frame(picture, shape, unit)
            middle = frame.x + (frame.width - heading.width) / 2
            chosen[at] = heading._replace(x=middle, y=frame.y - heading.height), frame
    return chosen, Rect(room.x, room.y + height, room.width, _KEY * unit)


def _map_frame(room: Rect, shape: np.ndarray, unit: float) -> Rect:
    left, below = (round(margin * unit) for margin in _MAP_MARGINS)
    inner = Rect(room.x + left, room.y, max(room.width - left, 1), max(room.height - below, 1))
    return inner.fitting((1000 * shape[0], 1000 * shape[1]))


def _coast(body: Body, page: Page) -> list[Drawable]:
    if not (ground := body.site.ground):
        return []
    pens = (colours.COAST_SHADOW, 3), (colours.COAST, 1.4)
    return [page.lines(ground.floor_coast, *pen) for pen in pens]


def map_layers(stage: Stage[Any, Any], body: Body, frame: Rect) -> list[Layer]:
    page, space = stage.page, body.site.space
    if not frame.width or not frame.height:
        return []
    size, edges = (page.width, page.height), space.cell_edges
    scale = np.divide(frame[2:], np.ptp(edges, axis=0)) * (1, -1)
    view = flat_view(size, tuple(scale), tuple((frame.x, frame.bottom) - scale * edges[0]))
    if not stage.settings["overlay"]:
        return [Layer(view, [body.sheet], frame)]
    return [
        Layer(view, [body.site.backdrop, body.sheet, *_coast(body, page)], frame),
        Layer(pixel_view(size), map_axes(space, view, frame, edges, page)),
    ]


def solid_layers(stage: Stage[Any, Any], body: Body, room: Rect) -> list[Layer]:
    page, site, overlay = stage.page, body.site, stage.settings["overlay"]
    inset = round(room.width * 0.05 * overlay)  # for the axes' labels
    view = stage.view(room._replace(x=room.x + inset, width=room.width - 2 * inset))
    solids = body.solids(stage.settings["slice"], overlay)
    middle: list[Drawable] = [stage.solids(solids)] if solids else []
    if not overlay:
        return [Layer(view, middle, room)]
    under, over = list[Drawable](), list[Drawable]()
    if view.position[2] > 0:
        under = [site.backdrop, *[replace(body.sheet, brightness=0.6)] * site.is_volume]
    under += _coast(body, page)
    if site.is_volume:
        far, near = box_edges(np.array([np.zeros(3), site.space.extent]), view)
        under.append(page.lines(far))
        over.append(page.lines(near, (*colours.RULE[:3], 80)))
    labels, marks, _ = box_axes(site.space, view, page)
    wider = room._replace(x=room.x - inset, width=room.width + inset, height=room.height + inset)
    return [
        Layer(view, [*under, *middle, *over], room),
        Layer(pixel_view(view.size), [page.lines(marks), *labels], wider),
    ]


def colour_key(scale: Scale, names: tuple[str, str], room: Rect, page: Page) -> list[Drawable]:
    """A bar for each group, of the p-values where it is the higher."""
    unit, drawables = page.unit, list[Drawable]()
    width = min(400 * unit, 0.38 * room.width)
    for side, (sign, name) in enumerate(zip((1, -1), names, strict=True)):
        x = room.x + room.width / 2 + (side - 0.5) * (width + 70 * unit) - width / 2
        bar = Rect(x, room.y + 44 * unit, width, 24 * unit)
        words = fitted(f"Higher in {name}", 26 * unit, width + 50 * unit)
        drawables += [
            page.text(words, x + width / 2, room.y + 22 * unit, 26, colours.INK, "mm"),
            Patch(bar, ramp(sign)[None]),
            page.text("p", x - 14 * unit, bar.y + 10 * unit, 24, anchor="rm"),
        ]
        for power in round_numbers(scale.low, scale.high, 4, True):
            at, text = x + width * float(scale.position(power)), f"{10**-power:.1g}"
            drawables.append(page.lines([((at, bar.bottom), (at, bar.bottom + 6 * unit))]))
            drawables.append(page.text(text, at, bar.bottom + 22 * unit, 22, anchor="mm"))
    return drawables
