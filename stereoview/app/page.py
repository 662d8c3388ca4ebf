"""Where things go in a picture, at any size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Lines, Text
from stereoview.scene.fonts import wrapped


@dataclass(frozen=True)
class Page:
    width: int
    height: int
    caption: str | None = None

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
        return self._rect(132 * self.unit, 156, self.width - 396 * self.unit, 156)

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


def outline_of(rect: Rect) -> list[tuple[tuple[float, float], ...]]:
    corners = [
        (rect.x, rect.y),
        (rect.right, rect.y),
        (rect.right, rect.bottom),
        (rect.x, rect.bottom),
    ]
    return [(corners[i - 1], corners[i]) for i in range(4)]
