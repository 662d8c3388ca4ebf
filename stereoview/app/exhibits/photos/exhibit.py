"""The browser as an exhibit: what it draws, and what the pointer does."""

from collections.abc import Sequence
from functools import partial, reduce
from pathlib import Path

import numpy as np

from stereoview.analysis.arranging import Branches, branches_of
from stereoview.analysis.photos.album import Album
from stereoview.analysis.photos.events import Grouping
from stereoview.app.exhibits.base import Drag, Exhibit, Pixel, room_of
from stereoview.app.exhibits.cloud import EXTENT
from stereoview.app.exhibits.photos import controls
from stereoview.app.exhibits.photos.board import Board
from stereoview.app.exhibits.photos.closeup import show_photo
from stereoview.app.exhibits.photos.controls import Seen
from stereoview.app.exhibits.photos.eigen import fitted_eigenfaces, show_eigenfaces
from stereoview.app.exhibits.photos.islands import show_groups
from stereoview.app.exhibits.photos.people import keyboard_over, show_people
from stereoview.app.exhibits.photos.places import show_map
from stereoview.app.exhibits.photos.selection import Selection
from stereoview.app.exhibits.photos.shelf import Shelf, counted
from stereoview.app.exhibits.photos.times import show_faces, show_timeline
from stereoview.app.exhibits.photos.trees import cut_line, show_events, show_matrix
from stereoview.app.furniture import tooltip
from stereoview.app.memo import Memo
from stereoview.app.tools.base import Result
from stereoview.data.photos.export import write_photos
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.input.knobs import Knob
from stereoview.scene.browsing import BrowserSettings as Settings
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Text
from stereoview.workers import Progress

_OF_PICTURES = {
    "groups": show_groups,
    "events": show_events,
    "matrix": show_matrix,
    "timeline": show_timeline,
    "map": show_map,
    "faces": show_faces,
}


class PhotoExhibit(Exhibit[Settings, Board]):
    kind, hovers, clipped, actions = Settings, True, True, controls.ACTIONS

    def __init__(self, album: Album) -> None:
        self.shelf, self.title, self._memo = Shelf(album), album.scan.folder.resolve().name, Memo()
        self.is_naming = False

    def settled(self, settings: Settings) -> Settings:
        own, faces = settings.browser, len(self.shelf.album.scan.face_photos)
        for file in filter(None, (own.photo, *(own.inside or ()))):
            self.shelf.number(file)
        if own.face is not None and own.face >= faces:
            cure = f"Give a number from 0 to {faces - 1}." if faces else "Leave it out."
            raise SettingError(f"There is no face {own.face} in these pictures. {cure}")
        if settings["events"] and settings["event_cut"] is not None:
            raise SettingError("events and event_cut both set the cut. Drop one.")
        return settings

    def inputs(self, settings: Settings) -> object:
        hand = settings.hand
        editing = self.shelf.album, hand.marked, hand.merging, hand.leafed
        return super().inputs(settings), self.page(settings), settings.subject, editing

    def select(self, settings: Settings) -> Selection:
        shelf, album, cutting = self.shelf, self.shelf.album, settings.cutting
        inputs = album, settings.weights
        grouping = self._memo.get("grouping", inputs, lambda: album.grouped(settings.weights))
        branches = self._memo.get("branches", inputs, lambda: _branches(grouping))

        def whole() -> Selection:
            labels = grouping.events(cutting), grouping.sub_events(cutting)
            return Selection(shelf, grouping, branches, *labels, len(branches.spans) - 1)

        inside = map(shelf.number, settings.browser.inside or ())
        return reduce(Selection.inside, inside, self._memo.get("cut", (inputs, cutting), whole))

    def make(self, settings: Settings, progress: Progress) -> Board:
        page, own, shelf = self.page(settings), settings.browser, self.shelf
        board = Board(shelf, settings, page, room_of(page, settings))
        if own.photo or own.view in _OF_PICTURES:
            board.selection = self.select(settings)
            _describe(board, board.selection)
            (show_photo if own.photo else _OF_PICTURES[own.view])(board)
        elif own.view == "people":
            show_people(board)
        else:
            colour = own.eigenfaces == "colour"
            found = self._memo.get(("eigen", colour), 0, lambda: fitted_eigenfaces(shelf, colour))
            show_eigenfaces(board, found)
        return board

    def extent(self, settings: Settings, content: Board) -> np.ndarray | None:
        return EXTENT if content.islands else None

    def knobs(self, settings: Settings) -> Sequence[Knob]:
        return controls.knobs_of(settings)

    def layers(self, stage: Seen) -> list[Layer]:
        board, settings = stage.content, stage.settings
        drawables = [*board.drawables, *controls.slider_drawables(stage)]
        if board.dendrogram:
            drawables += cut_line(board, settings.cutting.event_cut)
        if self.is_naming:
            drawables += keyboard_over(board).drawables

        def layer(parts: list[Drawable], clip: Rect | None = None) -> Layer:
            kept = [d for d in parts if settings.subject.overlay or not isinstance(d, Text)]
            return Layer(pixel_view(settings.output.size), kept, clip)

        layers = [layer(board.islands.drawables(stage), stage.room)] if board.islands else []
        layers.append(layer(drawables))
        if stage.pointer and isinstance(photo := controls.target_at(stage, stage.pointer), int):
            layers.append(stage.flat(tooltip(self.shelf.about(photo), stage.pointer, stage.page)))
        return layers

    def grab(self, stage: Seen, at: Pixel) -> Drag[Settings] | None:
        reach = 10 * stage.page.unit
        for name, rect in controls.sliders_of(stage).items():
            if rect._replace(x=rect.x - reach, width=rect.width + 2 * reach).holds(*at):
                return partial(_slid, name, rect)
        if (dendrogram := stage.content.dendrogram) and dendrogram.holds_cut(at):
            return lambda now, to: now.but(event_cut=dendrogram.height_at(to))
        return None

    def scroll(self, stage: Seen, at: Pixel, amount: float) -> Settings | None:
        board, settings, own = stage.content, stage.settings, stage.settings.browser
        if board.islands or not stage.room.holds(*at):
            return None
        if own.photo or own.view == "people":
            return controls.step_item(settings, -amount, stage)
        if own.view == "eigenfaces":
            return controls.step_components(settings, amount, stage)
        if board.dendrogram:
            return controls.step_events(settings, amount, stage)
        if amount < 0:
            return controls.back(settings)
        target = board.target_at(at)
        return controls.entered(settings, board, target if isinstance(target, int) else None)

    def report(self, stage: Seen) -> Result:
        board = stage.content
        return Result(
            title=board.title,
            subtitle=board.subtitle,
            words=board.words,
            notice=board.notice,
            save=partial(self._save, stage.settings),
        )

    def _save(self, settings: Settings, stem: str) -> list[Path]:
        table = self.shelf.album.report(self.select(settings).grouping, settings.cutting)
        paths = [unused_name(stem, suffix) for suffix in (".csv", ".xml")]
        for path in paths:
            write_photos(table, path)
        return paths


def _slid(name: str, slider: Rect, settings: Settings, to: Pixel) -> Settings:
    share = np.clip((to[0] - slider.x) / slider.width, 0, 1)
    return settings.but(**{name: round(20 * share) / 20}, knob=controls.WEIGHTS.index(name) + 1)


def _branches(grouping: Grouping) -> Branches:
    if len(grouping.likeness) > 1:
        return branches_of(grouping.tree)
    zero = np.zeros(1, int)
    return Branches(zero, np.array([[0, 1]]), zero + 0.5, zero * 0.0, np.empty((0, 2), int))


def _describe(board: Board, selection: Selection) -> None:
    shelf, photos = board.shelf, selection.photos
    events = counted(selection.count(selection.events), "event")
    if selection.noun == "group" and board.settings.browser.view != "events":
        events += f" in {counted(len(selection.groups), 'group')}"
    told = [events, counted(selection.count(selection.sub_events), "sub-event")]
    told += [shelf.when(photos)] * bool(shelf.is_dated[photos].any())
    part = f"{len(photos):,} of " * (len(photos) < len(shelf))
    board.title, board.subtitle = part + counted(len(shelf), "picture"), "  ·  ".join(told)
    if lacking := shelf.lacking(photos):
        board.words.append(f"{' and '.join(lacking)}: grouped by what they have.")
    if part and board.settings.subject.overlay and not board.settings.browser.photo:
        unit = board.page.unit
        rect = Rect(board.room.right - 200 * unit, board.room.y - 56 * unit, 200 * unit, 42 * unit)
        board.button("‹ Out of group", rect, "back")  # noqa: RUF001
