"""Any items in a ball, near those that they are like: some as pictures, and the rest as dots."""

from dataclasses import dataclass

import numpy as np

from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.cards import Cards
from stereoview.app.page import Page, ring
from stereoview.scene import colours
from stereoview.scene.camera import DISTANCE, Rect, View, pixel_view
from stereoview.scene.drawables import Layer

_RADIUS = 0.8
EXTENT = np.full(3, 2 * _RADIUS / np.sqrt(3))  # the box whose corners lie on the ball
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


@dataclass(frozen=True, eq=False)
class Cloud:
    """Its exhibit's extent is `EXTENT`, and the views come from `Stage.view`."""

    places: np.ndarray  # from `in_ball`
    inks: np.ndarray  # an RGBA row for each item
    cards: Cards
    kept: np.ndarray  # false where an item is only a faint dot, and cannot be picked
    focus: int | None = None
    links: tuple[tuple[int, int], ...] = ()  # pairs of items to join

    def _seen(self, view: View, page: Page) -> tuple[np.ndarray, ...]:
        """What is drawn, the farthest first: the items, their pixels, half sizes and cards."""
        count = len(self.places)
        cards = np.full(count, -1)
        cards[self.cards.items] = np.arange(len(self.cards.items))
        drawn = cards >= 0
        for part in (self.kept, ~self.kept):
            drawn[np.flatnonzero(part)[:: part.sum() // MOST_DOTS + 1]] = True
        items = np.flatnonzero(drawn)
        depths = -(self.places[items] @ view.to_eye[:3, 2] + view.to_eye[3, 2])
        order = np.argsort(-depths, kind="stable")
        items, nearness = items[order], DISTANCE / depths[order]
        radius = np.clip(60 * len(items) ** -0.32, 3, 12) * page.unit
        dots = np.maximum(radius * np.where(self.kept[items], 1, 0.55), 1.2)[:, None]
        halves = np.where(cards[items, None] >= 0, np.divide(self.cards.size, 2), dots)
        return items, view.pixels(self.places[items]), halves * nearness[:, None], cards[items]

    def item_at(self, view: View, page: Page, at: Pixel) -> int | None:
        """The item in front at a pixel, or else the nearest one close by."""
        items, middles, halves, _ = self._seen(view, page)
        outside = np.where(self.kept[items], (np.abs(middles - at) - halves).max(axis=1), np.inf)
        if (under := np.flatnonzero(outside <= 0)).size:
            return int(items[under[-1]])
        return int(items[outside.argmin()]) if outside.min() < 12 * page.unit else None

    def layers(self, view: View, page: Page, clip: Rect) -> list[Layer]:
        items, middles, halves, cards = self._seen(view, page)
        inks = np.where(self.kept[items, None], self.inks[items], colours.RULE)
        inks[items == self.focus] = colours.INK
        frames = np.maximum(np.where(items == self.focus, 5, 2.5) * page.unit, 1)
        level = np.pad(ring(np.zeros(2), 96) / 96, ((0, 0), (0, 0), (0, 1))) * _RADIUS
        axes = np.eye(3)[:, None] * [[-_RADIUS], [_RADIUS]]
        behind = [
            page.lines(EXTENT / 2 + np.concatenate([level, axes]), _FAINT),
            page.lines(self.places[np.array(self.links, int).reshape(-1, 2)], colours.SOFT_INK, 2),
        ]
        sprites = self.cards.sprites(middles, halves, cards, inks, frames)
        return [Layer(view, [*behind], clip), Layer(pixel_view(view.size), [sprites], clip)]
