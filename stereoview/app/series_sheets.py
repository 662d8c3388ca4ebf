"""MVQ's codebooks, and a search's precision and recall, as pictures."""

from pathlib import Path

import numpy as np
import pandas as pd

from stereoview.analysis.series.mvq import MVQ, Level
from stereoview.app.plot import Curve, Plot, joined
from stereoview.app.sheets import PAGE, ROOM, columns, plotted, save_sheet
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch

_TILES_ALONG, _MOST_SHOWN, _LEFT = 16, 32, 190
_TILE = (255, 255, 255, 16)


def save_curve(scores: pd.DataFrame, about: str, path: Path) -> None:
    dots = 9 * (len(scores) <= 30)
    precision = Curve(scores.recall, scores.precision, colours.EVENT, width=5, dots=dots)
    by_k = [
        Curve(scores.k, scores.precision, colours.EVENT, "precision", 5, dots),
        Curve(scores.k, scores.recall, colours.FALSE_ALARM, "recall", 5, dots),
    ]
    plots = (
        Plot(
            "Precision: the share of the neighbours in the class",
            "recall: the share of the class found",
            [precision],
            top=1,
        ),
        Plot("By the number of neighbours", "k", by_k, top=1),
    )
    drawn = plotted(plots, columns(ROOM, 1, 1), 28)
    save_sheet("Finding series of the same class", about, drawn, path)


def save_codebooks(mvq: MVQ, path: Path) -> None:
    """A tile for each of a level's commonest codewords, all on one scale."""
    shown = [min(len(level.codebook), _MOST_SHOWN) for level in mvq.levels]
    rows = [-(-count // _TILES_ALONG) for count in shown]
    pitch = min((ROOM.height - 14 * len(rows)) / sum(rows), 170)
    values = np.concatenate([level.codebook.ravel() for level in mvq.levels])
    drawables: list[Drawable] = []
    y = ROOM.y
    for number, (level, count) in enumerate(zip(mvq.levels, shown, strict=True)):
        colour = (colours.EVENT, colours.FALSE_ALARM)[number % 2]
        drawables += [
            PAGE.text(f"Level {number + 1}", ROOM.x, y + 20, 28, colour, bold=True),
            PAGE.text(f"{level.codebook.shape[1]} steps", ROOM.x, y + 54, 24),
        ]
        along = min(max(count, 6), _TILES_ALONG)
        width = (ROOM.width - _LEFT) / along
        for code in range(count):
            row, column = divmod(code, along)
            tile = Rect(ROOM.x + _LEFT + column * width, y + row * pitch, width - 6, pitch - 6)
            drawables += _tile(level, code, (values.min(), np.ptp(values) or 1), tile, colour)
        y += rows[number] * pitch + 14
    about = f"The patterns that {len(mvq):,} series are cut into, with their share of the segments"
    save_sheet("Codebooks", about, drawables, path)


def _tile(
    level: Level, code: int, scale: tuple[float, float], tile: Rect, colour: colours.Colour
) -> list[Drawable]:
    heights = (level.codebook[code] - scale[0]) / scale[1]
    heights = heights.repeat(2) if len(heights) == 1 else heights
    x = np.linspace(tile.x + 6, tile.right - 6, len(heights))
    points = np.column_stack([x, tile.bottom - 5 - heights * (tile.height - 30)])
    share = np.mean(level.codes == code)
    return [
        Patch(tile, _TILE),
        PAGE.lines(joined(points), colour, 3),
        PAGE.text(level.letter(code), tile.x + 6, tile.y + 13, 21, colours.INK, bold=True),
        PAGE.text(f"{share:.0%}", tile.right - 6, tile.y + 13, 19, anchor="rm"),
    ]
