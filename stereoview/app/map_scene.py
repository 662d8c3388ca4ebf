"""The map: one moment, seen straight down, with its axes and a timeline."""

from typing import TYPE_CHECKING

import numpy as np

from stereoview.app.marks import marks_of
from stereoview.app.page import Page, outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect, View, flat_view, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Patch, Sheet
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

if TYPE_CHECKING:
    from stereoview.app.content import Content, Role

_STRIPE_SPACING = 15


def map_view(space: Space, settings: Settings, page: Page) -> View:
    size, cells, camera = (page.width, page.height), space.cell_edges, settings.camera
    room = page.map if settings.subject.overlay else Rect(0, 0, *size)
    # A bare array's cube is a unit cube, but its map keeps square cells.
    shape = space.floor_shape / space.extent[:2]
    scale = shape * np.min(room[2:] / (np.ptp(cells, axis=0) * shape)) * camera.zoom * (1, -1)
    moved = np.array(camera.pan) * (1, -1) * page.height * camera.zoom
    origin = np.add(room[:2], np.divide(room[2:], 2)) + moved - scale * cells.mean(axis=0)
    return flat_view(size, tuple(scale), tuple(origin))


def map_layers(content: "Content", role: "Role", view: View, page: Page) -> list[Layer]:
    space, ground, settings = content.comparison.space, content.comparison.ground, content.settings
    size, paint, cells, room = view.size, content.paints[role], content.cells, page.map
    assert cells is not None
    marks, labels = marks_of([*content.points, *content.tool.marks], view, page)
    if not settings.subject.overlay:
        return [Layer(view, [Sheet(paint, cells, space.cell_edges), *marks])]

    scale, origin = view.to_eye.diagonal()[:2], view.to_eye[3, :2]
    corners = np.sort(origin + scale * ground.surroundings, axis=0)
    low, high = np.clip(corners, room[:2], (room.right, room.bottom)).round()
    frame = Rect(*low, *(high - low))
    shown = np.sort((np.array([low, high]) - origin) / scale, axis=0)
    stripes = tuple(np.abs(scale) / max(_STRIPE_SPACING * page.unit, 6))
    sheet = Sheet(paint, cells, ground.surroundings, land=ground.land, stripes=stripes)
    coast = [
        page.lines(ground.coast, *pen) for pen in ((colours.COAST_SHADOW, 3), (colours.COAST, 1.2))
    ]

    def made() -> list[Drawable]:
        axes = map_axes(space, view, frame, shown, page) if frame.width and frame.height else []
        return timeline(content, page) + axes

    guides = content.drawn.get("guides", (view, page), made)
    return [
        Layer(view, [sheet, *coast, *marks], frame),
        Layer(pixel_view(size), labels, frame),
        Layer(pixel_view(size), guides),
    ]


def map_axes(
    space: Space, view: View, frame: Rect, shown: np.ndarray, page: Page
) -> list[Drawable]:
    unit, segments = page.unit, outline_of(frame)
    labels: list[Drawable] = []
    for position, label in space.ticks(0, int(frame.width / (130 * unit)) + 1, tuple(shown[:, 0])):
        x = view.pixels(np.array([position, 0, 0]))[0]
        segments.append(((x, frame.bottom), (x, frame.bottom + 8 * unit)))
        labels.append(page.text(label, x, frame.bottom + 26 * unit, 22, anchor="mm"))
    for position, label in space.ticks(1, int(frame.height / (90 * unit)) + 1, tuple(shown[:, 1])):
        y = view.pixels(np.array([0, position, 0]))[1]
        segments.append(((frame.x, y), (frame.x - 8 * unit, y)))
        labels.append(page.text(label, frame.x - 14 * unit, y, 22, anchor="rm"))
    return [page.lines(segments), *labels]


def timeline(content: "Content", page: Page) -> list[Drawable]:
    space, frame = content.comparison.space, content.settings["time"]
    if len(space.times) < 2:
        return []
    unit, y = page.unit, page.timeline.y + page.timeline.height / 2

    def across(height: float) -> float:
        return page.map.x + page.map.width * height / space.extent[2]

    now = across(space.axes[2][frame])
    ticks = space.ticks(2, int(page.map.width / (140 * unit)) + 1)
    marks = [((across(at), y), (across(at), y + 9 * unit)) for at, _ in ticks]
    bands = [
        Patch(Rect(first, y - 9 * unit, max(last - first, 2), 18 * unit), (*colour[:3], 110))
        for span, colour in (
            (content.tool.span, colours.OBJECTS[0]),
            (content.comparison.forecast, colours.FALSE_ALARM),
        )
        if span
        for first, last in [map(across, space.axes[2][list(span)])]
    ]
    return [
        *bands,
        page.lines([((page.map.x, y), (page.map.right, y)), *marks]),
        page.lines([((page.map.x, y), (now, y))], colours.SOFT_INK, 4),
        Patch(Rect(now - 3 * unit, y - 12 * unit, max(6 * unit, 2), 24 * unit), colours.INK),
        *(page.text(label, across(at), y + 27 * unit, 20, anchor="mm") for at, label in ticks),
    ]
