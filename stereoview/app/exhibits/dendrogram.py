"""A dendrogram of any items, with its root at the left, their pictures at the right, and a cut."""

from collections.abc import Callable

import numpy as np

from stereoview.analysis.arranging import Branches
from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.cards import Draw, cards_of, cluster_inks
from stereoview.app.page import Page, outline_of
from stereoview.data.quantity import number_text
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import fitted, text_width
from stereoview.scene.ticks import round_powers

_NAMED = 30  # up to this many items each have a row, and their name
_ROW = 60  # otherwise, rows of this height show some of the items beside them
_FINEST = 5  # a branch narrower than this is drawn as one line


class Dendrogram:
    """Making one draws the pictures, so do it in the background. A new cut does not need another.

    Parameters
    ----------
    aspect : float
        The pictures' width over their height.
    """

    def __init__(
        self,
        branches: Branches,
        draw: Draw,
        name: Callable[[int], str],
        room: Rect,
        page: Page,
        aspect: float = 1,
    ) -> None:
        self._branches, self._name, self._page = branches, name, page
        unit, count = page.unit, len(branches.order)
        height = max(room.height - 100 * unit, 1)
        self.frame = frame = Rect(room.x, room.y + 40 * unit, 0.6 * room.width, height)
        self._longest = 1.08 * branches.heights[-1] or 1
        self._is_named = count <= _NAMED
        rows = count if self._is_named else max(min(int(height / (_ROW * unit)), count), 1)
        tall = max(min(height / rows - 8 * unit, 120 * unit), 2)
        size, left = (max(round(tall * aspect), 2), round(tall)), frame.right + 34 * unit
        pitch = size[0] + 10 * unit
        fit = np.clip((room.right - left + 6 * unit) // pitch, 1, count // rows)
        across = 1 if self._is_named else int(fit)
        slots = np.arange(rows * across)
        shown = branches.order[((slots + 0.5) * count / len(slots)).astype(int)]
        self._cards = cards_of(shown, draw, size)
        corners = np.column_stack([left + slots % across * pitch, slots // across + 0.5])
        corners[:, 1] = frame.y + corners[:, 1] * height / rows - size[1] / 2
        self._middles, self._right = corners.round() + np.divide(size, 2), room.right
        self._rank = np.argsort(branches.order)

    def _x(self, heights: np.ndarray | float) -> np.ndarray:
        """By the square root, or the last few merges would take all the room."""
        return self.frame.right - self.frame.width * np.sqrt(np.asarray(heights) / self._longest)

    def _y(self, places: np.ndarray | float) -> np.ndarray:
        return self.frame.y + self.frame.height * np.asarray(places) / len(self._rank)

    def height_at(self, at: Pixel) -> float:
        """The cut that a pointer asks for."""
        share = np.clip((self.frame.right - at[0]) / self.frame.width, 0, 1)
        return float(f"{share**2 * self._longest:.4g}")

    def holds_cut(self, at: Pixel) -> bool:
        """Whether a press here takes hold of the cut: anywhere on the branches, or on its tag."""
        tag = 44 * self._page.unit
        return self.frame._replace(y=self.frame.y - tag, height=self.frame.height + tag).holds(*at)

    def item_at(self, at: Pixel) -> int | None:
        """The item whose picture or name is here, or else whose place along the leaves."""
        if not (self.frame.right <= at[0] and self.frame.y <= at[1] < self.frame.bottom):
            return None
        under = (np.abs(self._middles - at) <= np.divide(self._cards.size, 2)).all(axis=1)
        if under.any():
            return int(self._cards.items[under.argmax()])
        if not self._is_named and at[0] > self._middles[0, 0]:
            return None
        place = (at[1] - self.frame.y) / self.frame.height * len(self._rank)
        return int(self._branches.order[int(place)])

    def drawables(
        self, labels: np.ndarray, focus: int | None = None, kept: np.ndarray | None = None
    ) -> list[Drawable]:
        """`labels` come from a cut of the same tree. Items that are not `kept` are greyed."""
        page, unit, items = self._page, self._page.unit, self._cards.items
        inks = cluster_inks(labels)
        if kept is not None:
            inks[~kept] = colours.HATCH
        rims = np.where((items == focus)[:, None], colours.INK, inks[items])
        halves = np.tile(np.divide(self._cards.size, 2), (len(items), 1))
        widths = np.maximum(np.where(items == focus, 4, 2) * unit, 1).round()
        drawables = [
            *self._axis(),
            *self._lines(labels),
            Patch(self._strip, inks[self._branches.order[self._strip_items], None]),
            self._cards.sprites(self._middles, halves, np.arange(len(items)), rims, widths),
        ]
        if self._is_named:
            size = min(24, 0.8 * self.frame.height / len(items) / unit)
            x = self._middles[0, 0] + halves[0, 0] + 16 * unit
            for item, y in zip(items.tolist(), self._middles[:, 1], strict=True):
                words = fitted(self._name(item), size * unit, self._right - x, True)
                drawables.append(page.text(words, x, y, size, colours.INK, bold=item == focus))
        if focus is not None:
            y, strip = float(self._y(self._rank[focus] + 0.5)), self._strip
            mark = Rect(strip.x - 4 * unit, y - 3 * unit, strip.width + 8 * unit, 6 * unit)
            drawables += [Patch(mark, colours.INK), page.lines(outline_of(mark), colours.BLACK)]
        return drawables

    @property
    def _strip(self) -> Rect:
        unit = self._page.unit
        return Rect(self.frame.right + 6 * unit, self.frame.y, 16 * unit, self.frame.height)

    @property
    def _strip_items(self) -> np.ndarray:
        rows = int(self.frame.height) + 1
        return ((np.arange(rows) + 0.5) * len(self._rank) / rows).astype(int)

    def _axis(self) -> list[Drawable]:
        page, frame, unit = self._page, self.frame, self._page.unit
        heights = [0.0]
        for height in round_powers(self._longest / 200, self._longest, 99).tolist():
            heights += [height] * bool(self._x(heights[-1]) - self._x(height) > 75 * unit)
        y, xs = frame.bottom + 18 * unit, self._x(np.array(heights)).tolist()
        grid = [((x, frame.y), (x, frame.bottom)) for x in xs]
        title = "Distance at which they merge"
        return [
            page.lines(grid, (*colours.RULE[:3], 50), 1),
            *(
                page.text(number_text(round(height, 12)), x, y, 20, anchor="mm")
                for height, x in zip(heights, xs, strict=True)
            ),
            page.text(title, frame.x + frame.width / 2, y + 28 * unit, 20, anchor="mm"),
        ]

    def _lines(self, labels: np.ndarray) -> list[Drawable]:
        branches, page = self._branches, self._page
        ends = labels[branches.order[(branches.spans - (0, 1)).clip(0, len(labels) - 1)]]
        # A cluster's items lie together, so a node is within one if both its ends are.
        ink = np.where(ends[:, 0] == ends[:, 1], ends[:, 0] % len(colours.CLUSTERS), -1)
        wide = np.diff(self._y(branches.spans))[:, 0] >= _FINEST * page.unit
        x, y = self._x(branches.heights * wide), self._y(branches.places)
        leaves = len(branches.children) + 1
        merges = np.flatnonzero(wide[leaves:])
        parents, children = merges.repeat(2) + leaves, branches.children[merges].ravel()
        points = np.array(
            [x[parents], y[parents], x[parents], y[children], x[children], y[children]]
        )
        points = points.T.reshape(-1, 3, 2)
        segments = np.concatenate([points[:, :2], points[:, 1:]])
        inks = np.r_[ink[parents], ink[children]]
        palette = (*colours.CLUSTERS, colours.SOFT_INK)
        width = 3 if self._is_named else 2
        return [page.lines(segments[inks == i], palette[i], width) for i in np.unique(inks)]

    def cut(self, clusters: int, height: float | None = None) -> list[Drawable]:
        """The cut's line and its tag: at a height, or else where it leaves that many clusters."""
        page, frame, unit = self._page, self.frame, self._page.unit
        height = self._branches.cut_height(clusters) if height is None else height
        x = max(float(self._x(height)), frame.x)
        words = f"‹ {clusters:,} cluster{'s' * (clusters > 1)} ›"  # noqa: RUF001
        width = text_width(words, 22 * unit, True) + 24 * unit
        tag = Rect(max(x - width / 2, frame.x), frame.y - 40 * unit, width, 34 * unit)
        return [
            page.lines([((x, tag.bottom), (x, frame.bottom))], colours.INK, 3),
            Patch(tag, colours.HATCH),
            page.text(words, tag.x + width / 2, tag.y + 17 * unit, 22, colours.INK, "mm", True),
        ]
