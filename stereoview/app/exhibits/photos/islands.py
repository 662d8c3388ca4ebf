"""Groups of pictures that float at their own depths, and glide when they are regrouped."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stereoview.app.exhibits.base import Pixel, Stage
from stereoview.app.exhibits.cards import Cards, cards_of
from stereoview.app.exhibits.cloud import EXTENT
from stereoview.app.exhibits.photos.board import Board, Target, square
from stereoview.app.exhibits.photos.packing import packed, wanted_places
from stereoview.app.exhibits.photos.selection import Selection
from stereoview.app.exhibits.photos.shelf import counted
from stereoview.scene import colours
from stereoview.scene.camera import DISTANCE, Rect, View
from stereoview.scene.drawables import Drawable, Text
from stereoview.scene.easing import smooth_step
from stereoview.scene.fonts import fitted, text_width

GLIDE_SECONDS = 1.0
_DEPTH, _DOME = 0.9, 0.06  # between the nearest and the farthest group; and within one
_FILLED = 0.88  # of the pitch
_LACKS = "No time", "No place", "Nobody", "No tag"


class Label(NamedTuple):
    words: str
    place: np.ndarray  # of its left end
    size: float
    photo: int  # any of its group


@dataclass(frozen=True, eq=False)
class Islands:
    """Arrays have a row for every photo. One that is not shown lies in its group, with no size."""

    places: np.ndarray  # NaN for those out of view
    halves: np.ndarray
    inks: np.ndarray
    cards: Cards
    labels: list[Label]
    leaving: Cards | None = None

    def coming_from(self, start: "Islands", share: float) -> "Islands":
        eased = smooth_step(share)
        first = np.where(np.isnan(start.places), self.places, start.places)
        last = np.where(np.isnan(self.places), first, self.places)
        stays = np.abs(last - first).max(axis=1) < 0.02
        staying = {each.words for each in start.labels if stays[each.photo]}
        return replace(
            self,
            places=first + eased * (last - first),
            halves=start.halves + eased * (self.halves - start.halves),
            inks=start.inks + eased * (self.inks.astype(float) - start.inks),
            labels=[each for each in self.labels if share > 0.85 or each.words in staying],
            leaving=start.cards,
        )

    def _seen(self, view: View, cards: Cards) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cards' places in the atlas, the farthest first; their middles; their half sides."""
        places = self.places[cards.items]
        order = np.argsort(places @ view.to_eye[:3, 2], kind="stable")
        places, halves = places[order], self.halves[cards.items[order]]
        return order, view.pixels(places), halves * _magnified(view, places)

    def _texts(self, view: View) -> list[Text]:
        return [
            Text(words, x, y, size * _magnified(view, place), colours.INK)
            for words, place, size, _ in self.labels
            for x, y in [view.pixels(place).tolist()]
        ]

    def _label_rects(self, view: View) -> list[Rect | None]:
        """None for one behind a picture: drawn over it, it would contradict its own depth."""
        order, middles, halves = self._seen(view, self.cards)
        scales, rects = _magnified(view, self.places[self.cards.items[order]]), []
        for label, text in zip(self.labels, self._texts(view), strict=True):
            half = text_width(text.text, round(text.size)) / 2
            beside = (np.abs(middles - (text.x + half, text.y)) - (half, 0)).max(axis=1)
            is_hidden = ((beside < halves) & (scales > _magnified(view, label.place))).any()
            rect = Rect(text.x, text.y - 0.7 * text.size, 2 * half, 1.4 * text.size)
            rects.append(None if is_hidden else rect)
        return rects

    def drawables(self, stage: Stage[Any, Any]) -> list[Drawable]:
        view, drawables = _view(stage), list[Drawable]()
        for cards in filter(None, (self.leaving, self.cards)):
            order, middles, halves = self._seen(view, cards)
            if cards is self.leaving and cards is not self.cards:
                halves = halves * ~np.isin(cards.items[order], self.cards.items)
            frames = np.minimum(halves / 10, 3 * stage.page.unit)
            inks = self.inks[cards.items[order]]
            drawables.append(cards.sprites(middles, np.c_[halves, halves], order, inks, frames))
        # Far enough in, a label would be an image larger than the picture.
        texts = zip(self._texts(view), self._label_rects(_view(stage.between)), strict=True)
        return [*drawables, *(t for t, seen in texts if seen and t.size < stage.page.height / 8)]

    def target_at(self, stage: Stage[Any, Any], at: Pixel) -> Target | None:
        """A picture, or the way into the group whose label is here."""
        view = _view(stage.between)
        for label, rect in zip(self.labels, self._label_rects(view), strict=True):
            if rect and rect.holds(*at):
                return f"enter {label.photo}"
        order, middles, halves = self._seen(view, self.cards)
        under = order[np.abs(middles - at).max(axis=1) <= halves / _FILLED]
        return int(self.cards.items[under[-1]]) if len(under) else None


def _view(stage: Stage[Any, Any]) -> View:
    """The ball of comfortable depths spans the room's longer side."""
    room = stage.room
    return stage.view(square(np.add(room[:2], np.divide(room[2:], 2)), max(room[2:])))


def _magnified(view: View, places: np.ndarray) -> Any:
    """Pixels to a unit of the scene."""
    depths = -(places @ view.to_eye[:3, 2] + view.to_eye[3, 2])
    return view.projection[1, 1] * view.size[1] / 2 / depths


def _called(selection: Selection, photos: np.ndarray) -> str:
    """By what weighs most; of equals, by one that they have. Colours speak for themselves."""
    shelf, weights = selection.shelf, selection.grouping.likeness.weights
    times = shelf.times[selection.photos[shelf.is_dated[selection.photos]]]
    is_one_day = len(times) and np.ptp(times) < np.timedelta64(1, "D")
    when = partial(shelf.when, by_clock=bool(is_one_day) and len(selection.groups) > 1)
    ways: dict[int, Callable[[np.ndarray], str]]
    ways = {0: when, 1: shelf.where, 3: shelf.who, 4: shelf.what, 2: lambda _: ""}
    names = [way(photos) for weighed, way in ways.items() if weights[weighed] == weights.max()]
    return min(names, key=_LACKS.__contains__)


def show_groups(board: Board) -> None:
    assert board.selection
    selection, shelf, room = board.selection, board.shelf, np.array(board.room[2:], float)
    wanted, scale = wanted_places(selection), room.max() / float(np.linalg.norm(EXTENT))
    packing = packed(np.array([*map(len, selection.groups)]), wanted, room, board.page.unit)
    pitch, size = packing.pitch, 0.66 * packing.label

    def lifted(pixels: np.ndarray, away: Any) -> tuple[np.ndarray, Any]:
        """What lies that far behind the screen and is seen there; and a pixel's size at it."""
        pixel = (DISTANCE + away) / DISTANCE / scale
        x, y = (pixels - room / 2).T * pixel
        return EXTENT / 2 + np.stack(np.broadcast_arrays(x, away, -y), axis=-1), pixel

    places, halves = np.full((len(shelf), 3), np.nan), np.zeros(len(shelf))
    labels = []
    for group, photos in enumerate(selection.groups):
        corner, box, away = packing.corners[group], packing.sizes[group], wanted[group, 2] - 0.5
        places[photos] = lifted(corner + box / 2, _DEPTH * away)[0]
        shown = shelf.some(photos, packing.counts[group])
        cells = np.column_stack(np.divmod(np.arange(len(shown)), packing.columns[group])[::-1])
        out = np.square(cells - cells.max(axis=0) / 2).sum(axis=1)
        middles = corner + (0, packing.label) + (cells + 0.5) * pitch
        places[shown], pixels = lifted(middles, _DEPTH * away + _DOME * (out / (out.max() + 1) - 1))
        halves[shown] = _FILLED * pitch / 2 * pixels
        count, name = f"{len(photos):,}", _called(selection, photos)
        name = fitted(name, size, box[0] + 0.4 * size - text_width(f" ({count})", size))
        place, pixel = lifted(corner + np.array([0.04 * pitch, packing.label / 2]), _DEPTH * away)
        words = f"{name} ({count})" if name else counted(len(photos), "picture")
        labels.append(Label(words, place, size * pixel, int(shown[0])))
    side = max(round(_FILLED * pitch * (1.5 if pitch < 120 else 1)), 2)  # with some to zoom into
    cards = cards_of(np.flatnonzero(halves), shelf.draw, (side, side))
    board.islands = Islands(places, halves, selection.inks, cards, labels)
    if len(cards.items) < len(selection.photos):
        board.words.append(f"{len(cards.items)} are shown.")
    board.words.append(
        "Pick a picture to see it large"
        + ", or a label to go into its group" * (len(labels) > 1)
        + "."
    )


class Glider:
    """Follows the boards as they are shown. A glide that is cut short goes on from where it is."""

    def __init__(self) -> None:
        self._start: Islands | None = None
        self._goal: Islands | None = None
        self._seen: Islands | None = None
        self._began = 0.0

    def at(self, board: Board, now: float) -> Board:
        """The board itself, once all has come to rest."""
        if board.islands is not self._goal:
            self._start, self._goal, self._began = self._seen, board.islands, now
        share = (now - self._began) / GLIDE_SECONDS
        if not (self._start and self._goal and share < 1):
            self._start, self._seen = None, self._goal
            return board
        self._seen = self._goal.coming_from(self._start, share)
        return replace(board, islands=self._seen)
