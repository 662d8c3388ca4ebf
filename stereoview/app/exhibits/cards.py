"""Small pictures of items, framed in their clusters' colours, and dots for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stereoview.scene import colours
from stereoview.scene.drawables import Sprites

# From an item and a (width, height), its picture as (height, width, 4) bytes.
Draw = Callable[[int, tuple[int, int]], np.ndarray]

_DOT = 32  # its side in the atlas
_GAP = 2  # keeps a card's edge from being smoothed with its neighbour's


def cluster_inks(labels: np.ndarray) -> np.ndarray:
    """An RGBA row for each label. Past the last colour they begin again."""
    return np.array(colours.CLUSTERS, np.uint8)[labels % len(colours.CLUSTERS)]


@dataclass(frozen=True, eq=False)
class Cards:
    """An atlas. The cells after the items' own are a dot and then plain white."""

    items: np.ndarray
    size: tuple[int, int]
    atlas: np.ndarray
    cells: np.ndarray

    def sprites(
        self,
        middles: np.ndarray,
        halves: np.ndarray,
        cards: np.ndarray,
        inks: np.ndarray,
        frames: np.ndarray,
    ) -> Sprites:
        """In the order given. `cards` is each one's place in `items`, or -1 for a dot.

        `halves` is half of each one's width and height, and `frames` its frame's width.
        """
        has_card = cards >= 0
        each = np.repeat(np.arange(len(cards)), 1 + has_card)
        is_picture = np.diff(each, prepend=-1) == 0  # follows its frame
        is_frame = has_card[each] & ~is_picture
        reach = halves[each] + (frames[each] * is_frame)[:, None]
        boxes = middles[each, None] + reach[:, None] * [[-1], [1]]
        cells = self.cells[np.where(is_picture, cards[each], np.where(is_frame, -1, -2))]
        return Sprites(self.atlas, cells, boxes, np.where(is_picture[:, None], 255, inks[each]))


def cards_of(items: Sequence[int] | np.ndarray, draw: Draw, size: tuple[int, int]) -> Cards:
    pitch = np.maximum(size, _DOT) + _GAP
    across = int(np.sqrt((len(items) + 2) * pitch[1] / pitch[0])) + 1
    down, along = np.divmod(np.arange(len(items) + 2), across)
    corners = np.column_stack([along, down]) * pitch
    atlas = np.zeros(((down[-1] + 1) * pitch[1], across * pitch[0], 4), np.uint8)
    pictures = [*(draw(int(item), size) for item in items), _dot(), np.full((4, 4, 4), 255)]
    for (x, y), picture in zip(corners, pictures, strict=True):
        atlas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    sizes = np.array([picture.shape[1::-1] for picture in pictures])
    cells = np.stack([corners, corners + sizes], axis=1).astype(float)
    cells[-1] += [[1], [-1]]
    return Cards(np.asarray(items, int), size, atlas, cells)


def _dot() -> np.ndarray:
    """A lit ball with a dark rim, which keeps it apart from those behind it."""
    y, x = np.mgrid[-1 : 1 : _DOT * 1j, -1 : 1 : _DOT * 1j]
    radius = np.hypot(x, y)
    light = (1 - 0.3 * np.hypot(x + 0.3, y + 0.3)) * np.interp(radius, (0.68, 0.86), (1, 0.15))
    cover = np.interp(radius, (0.82, 1), (1, 0))
    return np.rint(255 * np.dstack([light, light, light, cover])).astype(np.uint8)
