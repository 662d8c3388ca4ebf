"""A selection laid out on the page, as the four panels, the dendrogram or the 3D layout."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from stereoview.analysis.arranging import branches_of, typical
from stereoview.app.exhibits.base import room_of
from stereoview.app.exhibits.cards import cards_of, cluster_inks
from stereoview.app.exhibits.cloud import RIM_PLACES, Cloud, in_ball
from stereoview.app.exhibits.dendrogram import Dendrogram
from stereoview.app.exhibits.explorer import lists
from stereoview.app.exhibits.explorer.curves import Axes, Curves
from stereoview.app.exhibits.explorer.entries import PLAIN, Entries, entries_of
from stereoview.app.exhibits.explorer.overlay import GROUND, axis_labels, line, overlay
from stereoview.app.exhibits.explorer.selection import Selection
from stereoview.app.exhibits.explorer.sidebar import CellMap, cluster_list
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Lines
from stereoview.scene.exploring import ExplorerSettings

_CARD = 116, 60
_CARDS = 14  # series that the layout draws as pictures, besides those asked for


@dataclass(eq=False)
class Shown:
    """The explorer's content. What a view lacks is None."""

    settings: ExplorerSettings  # that it was made for
    entries: Entries
    board: lists.Board
    scene: Rect  # the overlay's, the dendrogram's or the layout's
    names: Rect | None = None
    back: Rect | None = None  # the button that leaves a cluster
    cell_map: CellMap | None = None
    dendrogram: Dendrogram | None = None
    cloud: Cloud | None = None
    fidelity: float = 1

    @property
    def selection(self) -> Selection:
        return self.entries.selection


def shown_of(selection: Selection, settings: ExplorerSettings, page: Page, knobs: Rect) -> Shown:
    """`knobs` is the first row that the column's values take."""
    own, room = settings.explorer, room_of(page, settings)
    entries = entries_of(selection, own.lines == "patterns" and own.view == "panels")
    shown = Shown(settings, entries, lists.Board(page), room)
    {"panels": _panels, "dendrogram": _dendrogram, "layout": _layout}[own.view](shown, room)
    if settings.subject.overlay:
        top = page.column.y + 34 * page.unit
        _sidebar(shown, page.column._replace(y=top, height=knobs.y - top - 14 * page.unit))
    return shown


def _whole(*sides: float) -> Rect:
    x, y, width, height = map(round, sides)
    return Rect(x, y, max(width, 1), max(height, 1))


def _panels(shown: Shown, room: Rect) -> None:
    board, entries, curves = shown.board, shown.entries, shown.selection.curves
    page, unit, labelled = board.page, board.page.unit, shown.settings.subject.overlay
    lower = min(12 * lists.ROW * unit, 0.42 * room.height)
    if labelled:
        height = room.height - lower - 54 * unit
        shown.scene = _whole(room.x + 64 * unit, room.y + 4 * unit, room.width - 76 * unit, height)
    axes = curves.axes(shown.scene, shown.settings)
    board.add(*overlay(entries, axes, page), clip=shown.scene)
    if not labelled:
        return
    board.add(*axis_labels(axes, curves, page))
    gap, top, width = 16 * unit, room.bottom - lower, 0.225 * room.width
    right = Rect(room.right - 12 * unit - width, top, width, lower)
    shown.names = right._replace(x=right.x - gap - width)
    lists.single_plots(board, entries, axes, Rect(room.x, top, shown.names.x - gap - room.x, lower))
    lists.name_list(board, entries, shown.names)
    lists.details(board, entries, right)


def _beside(shown: Shown, room: Rect) -> None:
    """The series in focus, at the right of the dendrogram or the layout."""
    board, entries, unit = shown.board, shown.entries, shown.board.page.unit
    if not shown.settings.subject.overlay:
        return
    width, gap, height = 0.225 * room.width, 12 * unit, room.height / 5
    shown.scene = _whole(*room[:2], room.width - width - 2 * gap, room.height)
    plot = Rect(room.right - width, room.y, width, height)
    if len(entries):
        axes = shown.selection.curves.axes(plot, shown.settings)
        lists.single_plot(board, entries, entries.current, axes, plot)
    shown.names = plot._replace(y=plot.bottom + gap, height=2 * height - gap)
    lists.name_list(board, entries, shown.names)
    lists.details(board, entries, shown.names._replace(y=shown.names.bottom + gap))


def _sketch(curves: Curves, axes: Axes, series: int, size: tuple[int, int]) -> np.ndarray:
    """One series as a small picture, drawn large and reduced to smooth it."""
    (width, height), values = np.multiply(size, 3).tolist(), curves.values[series]
    own = lists.own_axes(
        axes, curves.steps, values, Rect(6, 0.12 * height, width - 11, 0.76 * height)
    )
    lines = line(own, curves.steps, values, colours.INK, 1, Page(1, 1))[0]
    assert isinstance(lines, Lines)
    image = Image.new("RGBA", (width, height), GROUND)
    pen, thick = ImageDraw.Draw(image), 2 + 3 * (len(lines.segments) < width / 3)
    for segment in lines.segments.reshape(-1, 4).tolist():
        pen.line(segment, colours.INK, thick)
    return np.asarray(image.reduce(3))


def _dendrogram(shown: Shown, room: Rect) -> None:
    _beside(shown, room)
    selection, page = shown.selection, shown.board.page
    clusters, curves, level = selection.clusters, selection.curves, selection.level
    assert clusters
    axes = curves.axes(shown.scene, shown.settings)

    def make() -> Dendrogram:
        draw, name = partial(_sketch, curves, axes), level.series.names.__getitem__
        aspect = 4 if len(level.rows) <= 30 else 2
        return Dendrogram(branches_of(clusters.tree), draw, name, shown.scene, page, aspect)

    shown.dendrogram = level.memo.get("dendrogram", (clusters.tree, curves, axes, page), make)
    shown.board.add(*shown.dendrogram.drawables(clusters.labels, selection.focus, selection.kept))


def _layout(shown: Shown, room: Rect) -> None:
    _beside(shown, room)
    selection, unit = shown.selection, shown.board.page.unit
    level, curves, listed = selection.level, selection.curves, selection.listed
    layout, axes = level.layout(shown.settings), curves.axes(shown.scene, shown.settings)
    places = level.memo.get("ball", layout, lambda: in_ball(layout.places))
    pictured = listed[: RIM_PLACES - 1]
    if selection.like is None and len(listed) >= RIM_PLACES:
        inputs = layout, listed.tobytes()
        pictured = listed[
            level.memo.get("typical", inputs, lambda: typical(places[listed], _CARDS))
        ]
    if selection.focus is not None:
        pictured = np.union1d(pictured, [selection.focus])
    size = max(round(_CARD[0] * unit), 4), max(round(_CARD[1] * unit), 4)
    cards = cards_of(pictured, partial(_sketch, curves, axes), size)
    clusters = selection.clusters
    inks = cluster_inks(clusters.labels) if clusters else np.tile(PLAIN, (len(places), 1))
    shown.cloud = Cloud(places, inks, cards, selection.kept, selection.focus, aside=True)
    shown.fidelity = layout.fidelity


def _sidebar(shown: Shown, room: Rect) -> None:
    board, selection, unit = shown.board, shown.selection, shown.board.page.unit

    def below(rect: Rect) -> Rect:
        top = rect.bottom + 8 * unit
        return room._replace(y=top, height=room.bottom - top)

    if shown.settings.explorer.inside:
        shown.back = board.rows(room)[0]
        board.row(shown.back, "‹ Back out", inks=(colours.EVENT, colours.INK))  # noqa: RUF001
        room = below(shown.back)
    if selection.level.series.grid is not None:
        count = min(len(selection.clusters.sizes), 7) if selection.clusters else 0
        height = max(room.height - (count * lists.ROW + 10) * unit, room.height / 2)
        place = _whole(*room[:3], height)
        shown.cell_map = selection.level.memo.get("map", place, lambda: CellMap(selection, place))
        shown.cell_map.draw(board, selection)
        room = below(shown.cell_map.rect)
    cluster_list(board, selection, room)
