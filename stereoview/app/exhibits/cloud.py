"""Any items in a ball, near those that they are like: some as pictures, and the rest as dots."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from stereoview.app.exhibits.base import Pixel, Stage
from stereoview.app.exhibits.cards import Cards
from stereoview.app.page import ring
from stereoview.scene import colours
from stereoview.scene.camera import DISTANCE, Rect, View, pixel_view
from stereoview.scene.drawables import Drawable, Layer

_RADIUS = 0.8
EXTENT = np.full(3, 2 * _RADIUS / np.sqrt(3))  # the box whose corners lie on the ball
RIM_PLACES = 22
MOST_DOTS = 20_000
_FAINT = (*colours.RULE[:3], 90)


def in_ball(places: np.ndarray) -> np.ndarray:
    """Scaled alike along each axis. The few farthest are drawn in, or they would shrink the rest.

    The second axis goes up, so that the camera starts by facing the two that spread most.
    """
    places = places - (places.min(axis=0) + places.max(axis=0) + 2 * places.mean(axis=0)) / 4
    away = np.linalg.norm(places, axis=1, keepdims=True)
    scaled = 0.9 * away / (np.quantile(away, 0.98, method="higher") or 1)
    scaled = np.where(scaled > 0.9, 0.9 + 0.1 * np.tanh(10 * (scaled - 0.9)), scaled)
    return EXTENT / 2 + _RADIUS * (places * scaled / np.where(away, away, 1))[:, [0, 2, 1]]


class _Seen(NamedTuple):
    """What one eye is shown, the farthest first."""

    items: np.ndarray
    middles: np.ndarray
    halves: np.ndarray  # of the widths and heights
    cards: np.ndarray  # places in the atlas, or -1 for a dot


@dataclass(frozen=True, eq=False)
class Cloud:
    """Its exhibit's extent is `EXTENT`."""

    places: np.ndarray  # from `in_ball`
    inks: np.ndarray  # an RGBA row for each item
    cards: Cards
    kept: np.ndarray  # false where an item is only a faint dot, and cannot be picked
    focus: int | None = None
    aside: bool = False  # the pictures stand around the rim, each tied to its dot, and hide none

    @cached_property
    def _dots(self) -> np.ndarray:
        drawn = np.zeros(len(self.places), bool)
        for part in (self.kept, ~self.kept):
            drawn[np.flatnonzero(part)[:: part.sum() // MOST_DOTS + 1]] = True
        drawn[self.cards.items] = self.aside
        return np.flatnonzero(drawn)

    def _view(self, stage: Stage[Any, Any], room: Rect) -> View:
        x, y = (self.aside * min(0.8 * side, min(room[2:]) / 4) for side in self.cards.size)
        return stage.view(Rect(room.x + x, room.y + y, room.width - 2 * x, room.height - 2 * y))

    def _to_the_rim(self, stage: Stage[Any, Any], room: Rect) -> np.ndarray:
        """Each picture's way from its dot: alike in both eyes, so that it stays at that depth."""
        count = max(RIM_PLACES, len(self.cards.items))
        turns = 2 * np.pi * np.arange(count) / count
        around = np.column_stack([np.sin(turns), np.cos(turns)])
        around /= (around**4).sum(axis=1, keepdims=True) ** 0.25  # between a circle and a square
        halves = np.divide(room[2:], 2)
        rim = room[:2] + halves + around * (halves - 0.65 * np.array(self.cards.size))
        dots = self._view(stage.between, room).pixels(self.places[self.cards.items])
        # The shortest ties in all never cross.
        return rim[linear_sum_assignment(cdist(dots, rim))[1]] - dots

    def _seen(self, stage: Stage[Any, Any], room: Rect) -> _Seen:
        view, dots = self._view(stage, room), len(self._dots)
        items = np.r_[self._dots, self.cards.items]
        cards = np.r_[np.full(dots, -1), : len(self.cards.items)]
        middles = view.pixels(self.places[items])
        depths = -(self.places[items] @ view.to_eye[:3, 2] + view.to_eye[3, 2])
        crowds = np.where(self.kept[items], self.kept[items].sum(), 6 * len(items))
        radii = np.clip(50 * crowds**-0.32, 2, 11) * stage.page.unit
        radii[items == self.focus] = 13 * stage.page.unit
        halves = np.where(cards[:, None] < 0, radii[:, None], np.divide(self.cards.size, 2))
        halves = np.maximum(halves * (DISTANCE / depths)[:, None], 1.2)
        if self.aside:
            middles[dots:] += self._to_the_rim(stage, room)
            halves[dots:] = np.divide(self.cards.size, 2)
        order = np.argsort(-depths, kind="stable")
        return _Seen(items[order], middles[order], halves[order], cards[order])

    def item_at(self, stage: Stage[Any, Any], room: Rect, at: Pixel) -> int | None:
        """The item in front at a pixel, or else the nearest one close by."""
        items, middles, halves, _ = self._seen(stage.between, room)
        outside = np.where(self.kept[items], (np.abs(middles - at) - halves).max(axis=1), np.inf)
        if (under := np.flatnonzero(outside <= 0)).size:
            return int(items[under[-1]])
        return int(items[outside.argmin()]) if outside.min() < 12 * stage.page.unit else None

    def layers(self, stage: Stage[Any, Any], room: Rect) -> list[Layer]:
        view, page, (items, middles, halves, cards) = (
            self._view(stage, room),
            stage.page,
            self._seen(stage, room),
        )
        inks = np.where(self.kept[items, None], self.inks[items], colours.RULE)
        inks[items == self.focus] = colours.INK
        frames = np.maximum(np.where(items == self.focus, 4, 2.5) * page.unit, 1)
        level = np.pad(ring(np.zeros(2), 96) / 96, ((0, 0), (0, 0), (0, 1))) * _RADIUS
        axes = np.eye(3)[:, None] * [[-_RADIUS], [_RADIUS]]
        guides = page.lines(EXTENT / 2 + np.concatenate([level, axes]), _FAINT)
        drawables: list[Drawable] = []
        for at in np.flatnonzero(cards >= 0) if self.aside else ():
            tie = view.pixels(self.places[items[at]]), middles[at]
            red, green, blue, _ = inks[at].tolist()
            drawables.append(page.lines([tie], (red, green, blue, 150)))
        drawables.append(self.cards.sprites(middles, halves, cards, inks, frames))
        return [
            Layer(view, [guides] if stage.settings.subject.overlay else [], room),
            Layer(pixel_view(view.size), drawables, room),
        ]
