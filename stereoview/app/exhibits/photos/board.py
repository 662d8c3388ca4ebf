"""What a view makes: drawables in pixels, and what lies under the pointer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.cards import Draw, cards_of
from stereoview.app.exhibits.dendrogram import Dendrogram
from stereoview.app.exhibits.photos.selection import Selection
from stereoview.app.exhibits.photos.shelf import Shelf, counted
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.browsing import BrowserSettings
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Drawable, Patch
from stereoview.scene.fonts import fitted

if TYPE_CHECKING:
    from stereoview.app.exhibits.photos.islands import Islands

GROUND: Colour = (255, 255, 255, 12)
FAINT: Colour = (*colours.RULE[:3], 70)

# What picking does: show a photo, change settings, or give the talk a command.
Target = int | dict[str, Any] | str


class Spot(NamedTuple):
    rect: Rect
    target: Target


def square(middle: np.ndarray, side: float) -> Rect:
    return Rect(float(middle[0]) - side / 2, float(middle[1]) - side / 2, side, side)


def tiles(room: Rect, count: int, largest: float, foot: float = 0) -> tuple[np.ndarray, float]:
    """The middles and the side of the largest squares that fit in rows, with `foot` under each."""
    columns = np.arange(1, max(count, 1) + 1)
    pitches = np.minimum(
        room.width / columns, room.height / np.ceil(count / columns).clip(1) - foot
    )
    pitch = max(min(float(pitches.max()), largest), 2)
    down, along = np.divmod(np.arange(count), max(int(room.width / pitch + 1e-6), 1))
    corners = np.column_stack([room.x + along * pitch, room.y + down * (pitch + foot)])
    return corners + 0.46 * pitch, 0.88 * pitch


@dataclass(eq=False)
class Board:
    shelf: Shelf
    settings: BrowserSettings
    page: Page
    room: Rect
    selection: Selection | None = None
    drawables: list[Drawable] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    finders: list[Callable[[Pixel], int | None]] = field(default_factory=list)  # of photos
    islands: "Islands | None" = None
    dendrogram: Dendrogram | None = None
    most_components: int = 0
    title: str = ""
    subtitle: str = ""
    words: list[str] = field(default_factory=list)
    notice: str = ""

    def target_at(self, at: Pixel) -> Target | None:
        spotted = [spot.target for spot in self.spots if spot.rect.holds(*at)]
        found = (find(at) for find in self.finders)
        return spotted[-1] if spotted else next((each for each in found if each is not None), None)

    def text(
        self,
        words: str,
        x: float,
        y: float,
        size: float = 22,
        ink: Colour = colours.SOFT_INK,
        anchor: str = "lm",
        bold: bool = False,
        width: float = np.inf,
    ) -> None:
        words = fitted(words, size * self.page.unit, width, bold)
        self.drawables.append(self.page.text(words, x, y, size, ink, anchor, bold))

    def heading(self, words: str, x: float, y: float) -> None:
        self.text(words, x, y, 24, colours.INK, bold=True, width=self.room.right - x)

    def lines(self, segments: object, ink: Colour = colours.RULE, width: float = 1.5) -> None:
        if np.size(segments):  # type: ignore[arg-type]
            self.drawables.append(self.page.lines(segments, ink, width))

    def cards(
        self, items: np.ndarray, draw: Draw, middles: np.ndarray, side: float, inks: Any
    ) -> None:
        """Square pictures in frames, on whole pixels so that they are sharp."""
        count, half = len(items), max(round(side / 2), 1)
        self.drawables.append(
            cards_of(items, draw, (2 * half, 2 * half)).sprites(
                middles.round(),
                np.full((count, 2), half),
                np.arange(count),
                np.broadcast_to(inks, (count, 4)),
                np.full(count, max(round(min(3 * self.page.unit, side / 20)), 1)),
            )
        )

    def pictures(self, photos: np.ndarray, middles: np.ndarray, side: float) -> None:
        """In their groups' colours. Each can be picked."""
        assert self.selection
        inks = np.where(self.selection.labels[photos, None] < 0, 128, self.selection.inks[photos])
        self.cards(photos, self.shelf.draw, middles, side, inks)
        self.spots += map(Spot, (square(middle, side) for middle in middles), photos.tolist())

    def dots(self, photos: np.ndarray, middles: np.ndarray, inks: np.ndarray) -> None:
        """Smaller where there are many. Each can be picked."""
        count, unit = len(photos), self.page.unit
        if not count:
            return
        halves = np.full((count, 2), max(np.clip(44 * count**-0.25, 5, 13) * unit, 1.5))
        dot = cards_of([], self.shelf.draw, (2, 2))
        self.drawables.append(dot.sprites(middles, halves, np.full(count, -1), inks, halves[:, 0]))

        def find(at: Pixel) -> int | None:
            away = np.hypot(*(middles - at).T)
            return int(photos[away.argmin()]) if away.min() < 16 * unit else None

        self.finders.append(find)

    def button(self, words: str, rect: Rect, target: Target, lit: bool = False) -> None:
        self.drawables.append(Patch(rect, colours.FADED if lit else colours.HATCH))
        x, y = rect.x + rect.width / 2, rect.y + rect.height / 2
        self.text(words, x, y, 22, colours.INK, "mm", True, rect.width)
        self.spots.append(Spot(rect, target))

    def tray(self, photos: np.ndarray, lack: str) -> Rect:
        """Sets apart, along the foot, the pictures that lack something. Returns the room left."""
        room, unit = self.room, self.page.unit
        if not len(photos):
            return room
        is_all = self.selection is not None and len(photos) == len(self.selection.photos)
        height = room.height if is_all else min(140 * unit, room.height / 3)
        tray = Rect(room.x, room.bottom - height, room.width, height)
        inner = Rect(tray.x + 14 * unit, tray.y + 48 * unit, tray.width - 20 * unit, height)
        inner = inner._replace(height=height - 52 * unit)
        shown = self.shelf.some(photos, 96 if is_all else max(int(inner.width / 88 / unit), 1))
        words = f"{counted(len(photos), 'picture')} with no {lack}"
        words += f", of which {len(shown)} are shown" * (len(shown) < len(photos))
        self.drawables.append(Patch(tray, GROUND))
        self.heading(words, inner.x, tray.y + 24 * unit)
        self.pictures(shown, *tiles(inner, len(shown), 260 * unit))
        return room._replace(height=max(room.height - height - 12 * unit, 1))
