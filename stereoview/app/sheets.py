"""A sheet: a command's results as one picture of plots and small maps, under a heading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from stereoview.app.comparison import Comparison
from stereoview.app.export import save_picture
from stereoview.app.map_scene import map_axes
from stereoview.app.marks import Mark, marks_of
from stereoview.app.page import Page, outline_of
from stereoview.app.plot import Plot, plot_drawables
from stereoview.render.offscreen import Offscreen
from stereoview.scene import colours
from stereoview.scene.camera import Rect, flat_view, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Paint, Patch, Picture, Sheet
from stereoview.scene.fonts import fitted
from stereoview.scene.layouts import frame_of
from stereoview.scene.painting import NOTHING, cells_of
from stereoview.scene.settings import Output

PAGE = Page(*Output().size)
ROOM = Rect(PAGE.margin, 160, PAGE.width - 2 * PAGE.margin, PAGE.height - 185)
_LABELS = 23  # their size
_MOST_CELLS_ALONG = 2048
_STRIPE_SPACING = 15


@dataclass(frozen=True, eq=False)
class ColourBar:
    palette: np.ndarray
    ticks: Sequence[str]  # evenly spaced, from one end to the other


class SmallMap:
    """A map of a field's area, whose cells are given as positions along a colour bar."""

    def __init__(self, field: xr.DataArray) -> None:
        site = Comparison(field, None)
        self.space, self._ground = site.space, site.ground

    def layers(
        self, title: str, shades: np.ndarray, bar: ColourBar, room: Rect, marks: Iterable[Mark] = ()
    ) -> list[Layer]:
        space, ground, size = self.space, self._ground, Output().size
        inner = Rect(room.x + 72, room.y + 40, room.width - 80, room.height - 152)
        edges, shape = space.cell_edges, space.floor_shape / space.extent[:2]
        scale = shape * np.min(inner[2:] / (np.ptp(edges, axis=0) * shape)) * (1, -1)
        origin = np.add(inner[:2], np.divide(inner[2:], 2)) - scale * edges.mean(axis=0)
        view = flat_view(size, tuple(scale), tuple(origin))
        corners = np.sort(origin + scale * ground.surroundings, axis=0)
        low, high = np.clip(corners, inner[:2], (inner.right, inner.bottom)).round()
        frame, shown = Rect(*low, *(high - low)), (np.array([low, high]) - origin) / scale

        step = max(shades.shape) // _MOST_CELLS_ALONG + 1
        shades = shades[::step, ::step].astype(np.float32).clip(0, 1)
        paint = Paint(cells_of(shades, np.full_like(shades, -1)), NOTHING, bar.palette)
        stripes = tuple(np.abs(scale) / _STRIPE_SPACING)
        sheet = Sheet(paint, edges, ground.surroundings, ground.land, stripes)
        drawn, labels = marks_of(marks, view, PAGE)
        words = [
            *map_axes(space, view, frame, np.sort(shown, axis=0), PAGE),
            *_key(bar, Rect(inner.x + 60, room.bottom - 56, inner.width - 120, 20)),
            PAGE.text(title, room.x, room.y + _LABELS / 2, 1.1 * _LABELS, colours.INK, bold=True),
        ]
        return [
            Layer(view, [sheet, PAGE.lines(ground.coast, colours.COAST, 1), *drawn], frame),
            Layer(pixel_view(size), [*words, *labels]),
        ]


def _key(bar: ColourBar, rect: Rect) -> list[Drawable]:
    places = np.linspace(rect.x, rect.right, len(bar.ticks))
    marks = [((x, rect.bottom), (x, rect.bottom + 7)) for x in places]
    return [
        Patch(rect, bar.palette[:1]),
        PAGE.lines(outline_of(rect) + marks, width=1),
        *(
            PAGE.text(tick, x, rect.bottom + 23, 0.9 * _LABELS, anchor="mm")
            for tick, x in zip(bar.ticks, places, strict=True)
        ),
    ]


def columns(room: Rect, *weights: float, gap: float = 50) -> list[Rect]:
    widths = np.divide(weights, sum(weights)) * (room.width - gap * (len(weights) - 1))
    lefts = room.x + np.cumsum(widths + gap) - widths - gap
    return [room._replace(x=x, width=width) for x, width in zip(lefts, widths, strict=True)]


def rows(room: Rect, *weights: float, gap: float = 35) -> list[Rect]:
    turned = Rect(room.y, room.x, room.height, room.width)
    return [Rect(r.y, r.x, r.height, r.width) for r in columns(turned, *weights, gap=gap)]


def plotted(plots: Sequence[Plot], rooms: list[Rect], size: float = _LABELS) -> list[Drawable]:
    pairs = zip(plots, rooms, strict=True)
    return [part for plot, room in pairs for part in plot_drawables(plot, room, PAGE, size)]


def save_sheet(
    heading: str, facts: str, drawables: list[Drawable], path: Path, maps: Iterable[Layer] = ()
) -> None:
    """Drawables in pixels, and maps, under two lines of words."""
    output = Output()
    drawables = [
        PAGE.text(fitted(heading, 40, ROOM.width, True), ROOM.x, 56, 40, colours.INK, bold=True),
        PAGE.text(fitted(facts, 26, ROOM.width), ROOM.x, 106, 26),
        *drawables,
    ]
    layers = [*maps, Layer(pixel_view(output.size), drawables)]
    picture, screen = Picture(output.size, colours.BACKGROUND, layers), Offscreen()
    try:
        screen.open()
        save_picture(screen.pixels(frame_of((picture, picture), output, False)), path)
    finally:
        screen.close()
