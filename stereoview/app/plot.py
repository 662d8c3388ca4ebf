"""Small line plots, for the tools' column and for files."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.app.page import Page
from stereoview.data.quantity import number_text
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Dots, Drawable, Patch
from stereoview.scene.fonts import fitted, text_width
from stereoview.scene.ticks import round_numbers, round_powers, time_ticks

_FAINT = (*colours.RULE[:3], 70)


@dataclass(frozen=True, eq=False)
class Curve:
    """NaN breaks the line."""

    x: Any
    y: Any
    colour: Colour
    label: str = ""
    width: float = 3
    dots: float = 0  # their size


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    curves: list[Curve]
    now: Any = None  # an x to mark
    top: float | None = None
    bottom: float = 0
    logarithmic: bool = False  # along x
    y_ticks: bool = True
    x_ticks: list[tuple[Any, str]] | None = None  # by default, round numbers or dates
    height: float = 340  # the most that it takes of a tool's column


def plot_drawables(plot: Plot, room: Rect, page: Page, size: float = 20) -> list[Drawable]:
    """`size` is that of the labels."""
    em = size * page.unit
    left, above = (2.6 * em, 3.4 * em) if plot.y_ticks else (0.6 * em, 1.6 * em)
    frame = Rect(
        room.x + left, room.y + above, room.width - left - 0.6 * em, room.height - above - 2.8 * em
    )
    title = fitted(plot.title, 1.1 * em, room.width, True)
    drawables: list[Drawable] = [
        page.text(title, room.x, room.y + em / 2, 1.1 * size, colours.INK, bold=True)
    ]
    if frame.width < em or frame.height < em:
        return drawables
    x = room.x
    for curve in (curve for curve in plot.curves if curve.label):
        drawables.append(Patch(Rect(x, room.y + 1.9 * em, 0.9 * em, max(em / 5, 1)), curve.colour))
        drawables.append(page.text(curve.label, x + 1.2 * em, room.y + 2 * em, size))
        x += 2 * em + text_width(curve.label, em)

    xs = np.concatenate([np.asarray(curve.x) for curve in plot.curves])
    ys = np.concatenate([np.asarray(curve.y, float) for curve in plot.curves])
    top = plot.top or 1.1 * np.fmax.reduce(ys, initial=0) or 1
    bottom = (
        min(plot.bottom, np.fmin.reduce(ys, initial=top - 1e-9))
        if plot.top is None
        else plot.bottom
    )
    along = _Axis(xs, plot.logarithmic, frame)
    grid = []
    ticks = round_numbers(bottom, top, max(int(frame.height / (2.2 * em)), 2))
    for value in ticks if plot.y_ticks else ():
        y = frame.bottom - frame.height * (value - bottom) / (top - bottom)
        grid.append(((frame.x, y), (frame.right, y)))
        drawables.append(
            page.text(number_text(round(value, 12)), frame.x - em / 3, y, 0.9 * size, anchor="rm")
        )
    marks = [((frame.x, frame.bottom), (frame.right, frame.bottom))]
    for value, label in plot.x_ticks or along.ticks(max(int(frame.width / (4.5 * em)), 2)):
        x = float(along.pixels(value))
        marks.append(((x, frame.bottom), (x, frame.bottom + em / 3)))
        drawables.append(page.text(label, x, frame.bottom + em, 0.9 * size, anchor="mm"))
    middle = frame.x + frame.width / 2
    drawables += [page.lines(grid, _FAINT, 1)] * bool(grid) + [page.lines(marks)]
    drawables.append(
        page.text(plot.x_label, middle, frame.bottom + 2.2 * em, 0.9 * size, anchor="mm")
    )
    if (
        plot.now is not None
        and xs.size
        and frame.x <= (x := float(along.pixels(plot.now))) <= frame.right
    ):
        drawables.append(page.lines([((x, frame.y), (x, frame.bottom))], colours.SOFT_INK))
    for curve in reversed(plot.curves):
        shares = (np.asarray(curve.y, float) - bottom) / (top - bottom)
        heights = frame.bottom - frame.height * shares.clip(0, 1)
        points = np.column_stack([along.pixels(np.asarray(curve.x)), heights])
        if curve.width:
            drawables.append(page.lines(joined(points), curve.colour, curve.width))
        if curve.dots:
            known = points[np.isfinite(points).all(axis=1)]
            drawables.append(Dots(known, curve.colour, curve.dots * page.unit))
    return drawables


def joined(points: np.ndarray) -> np.ndarray:
    """The segments from each point to the next, but for those with an unknown end."""
    segments = np.stack([points[:-1], points[1:]], axis=1)
    return segments[np.isfinite(segments).all(axis=(1, 2))]


class _Axis:
    def __init__(self, values: np.ndarray, logarithmic: bool, frame: Rect) -> None:
        self._logarithmic, self._frame, self._kind = logarithmic, frame, values.dtype
        values = values[values == values]
        self._ends = np.array([values.min(), values.max()]) if values.size else np.arange(1, 3)

    def _number(self, values: Any) -> Any:
        values = np.asarray(values, self._kind if self._kind.kind == "M" else float).astype(float)
        return np.log(values) if self._logarithmic else values

    def pixels(self, values: Any) -> Any:
        low, high = self._number(self._ends)
        share = (
            (self._number(values) - low) / (high - low)
            if high > low
            else 0 * self._number(values) + 0.5
        )
        return self._frame.x + self._frame.width * (0.03 + 0.94 * share)

    def ticks(self, most: int) -> list[tuple[Any, str]]:
        low, high = self._ends
        if self._ends.dtype.kind == "M":
            return time_ticks(self._ends, most)
        if self._logarithmic and high >= 5 * low:
            values = round_powers(float(low), float(high), most + 2)
        else:
            values = round_numbers(float(low), float(high), most + 1, self._kind.kind != "f")
        return [(value, number_text(value)) for value in values]
