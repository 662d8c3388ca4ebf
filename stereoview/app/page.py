"""Where things go in a picture, at any size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Lines, Text
from stereoview.scene.fonts import wrapped
from stereoview.scene.settings import Settings


class Key(NamedTuple):
    """A line of the legend."""

    fill: Colour | np.ndarray
    label: str
    shape: Literal["patch", "dot"] = "patch"


@dataclass(frozen=True)
class Page:
    width: int
    height: int
    caption: str | None = None
    has_column: bool = False  # a tool's, left of the scene

    @cached_property
    def unit(self) -> float:
        """One pixel of a 1920 x 1080 picture. Small pictures shrink less, to stay legible."""
        unit = min(self.width / 1700, self.height / 1080)
        return max(unit, min(unit**0.8, 1.35 * unit))

    @cached_property
    def caption_lines(self) -> list[str]:
        lines = wrapped(self.caption or "", 32 * self.unit, self.width - 4 * self.margin)
        return [*lines[:3], f"{lines[3]} …"] if len(lines) > 4 else lines

    @property
    def foot(self) -> float:
        """The height that the caption takes from the scene."""
        return 44 * self.unit * (len(self.caption_lines) + 0.7) if self.caption else 0

    @property
    def margin(self) -> float:
        return 48 * self.unit

    @property
    def legend(self) -> Rect:
        return self._rect(self.width - 356 * self.unit, 160, self.width - 24 * self.unit, 130)

    @property
    def map(self) -> Rect:
        left = 132 * self.unit + (self.column.right - 16 * self.unit) * self.has_column
        return self._rect(left, 156, self.width - 396 * self.unit, 156)

    @property
    def column(self) -> Rect:
        return self._rect(self.margin, 160, self.margin + min(400 * self.unit, self.width / 4), 70)

    @property
    def timeline(self) -> Rect:
        """Around the line under the map."""
        middle = self.height - self.foot - 88 * self.unit
        return Rect(self.map.x, middle - 22 * self.unit, self.map.width, 44 * self.unit)

    def _rect(self, left: float, top: float, right: float, bottom: float) -> Rect:
        height = self.height - self.foot - (top + bottom) * self.unit
        return Rect(
            round(left), round(top * self.unit), max(round(right - left), 1), max(round(height), 1)
        )

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = 24,
        colour: Colour = colours.SOFT_INK,
        anchor: str = "lm",
        bold: bool = False,
    ) -> Text:
        return Text(text, x, y, size * self.unit, colour, anchor, bold)

    def lines(self, segments: object, colour: Colour = colours.RULE, width: float = 1.5) -> Lines:
        return Lines(np.asarray(segments, float), colour, max(width * self.unit, 1))


def page_of(settings: Settings) -> Page:
    return Page(*settings.output.size, settings.output.caption, settings.tools.tool != "none")


def ring(middle: np.ndarray, radius: float) -> np.ndarray:
    turns = np.linspace(0, 2 * np.pi, int(np.clip(radius, 24, 96)) + 1)
    points = middle + radius * np.column_stack([np.cos(turns), np.sin(turns)])
    return np.stack([points[:-1], points[1:]], axis=1)


def outline_of(rect: Rect) -> list[tuple[tuple[float, float], ...]]:
    corners = [
        (rect.x, rect.y),
        (rect.right, rect.y),
        (rect.right, rect.bottom),
        (rect.x, rect.bottom),
    ]
    return [(corners[i - 1], corners[i]) for i in range(4)]
