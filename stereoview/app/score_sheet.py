"""The results of `score` as a picture."""

from pathlib import Path
from typing import Any

from stereoview.app.export import save_picture
from stereoview.app.page import Page
from stereoview.app.plot import Curve, Plot, plot_drawables
from stereoview.render.offscreen import Offscreen
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Picture
from stereoview.scene.fonts import fitted
from stereoview.scene.layouts import frame_of
from stereoview.scene.settings import Output

_BY_LEAD = {
    "brier": "Brier score (lower is better)",
    "csi": "Critical success index",
    "heidke": "Heidke skill score",
    "displacement": "Displacement, cells (lower is better)",
}


def beside_persistence(x: Any, ours: Any, held: Any) -> list[Curve]:
    return [
        Curve(x, ours, colours.FALSE_ALARM, "simulation", dots=9),
        Curve(x, held, colours.SOFT_INK, "persistence", 2, 7),
    ]


def score_plots(result: dict[str, Any]) -> list[Plot]:
    leads, scales, bins = (result[name] for name in ("by_lead", "by_scale", "reliability"))
    ahead = "frames ahead" if leads.lead.any() else "all frames (persistence: one frame ahead)"
    plots = [
        Plot(
            title, ahead, beside_persistence(leads.lead, leads[name], leads[f"persistence_{name}"])
        )
        for name, title in _BY_LEAD.items()
    ]
    by_scale = beside_persistence(scales.scale, scales.fss, scales.persistence_fss)
    bins = bins[bins.cells > 0]
    reliability = [
        Curve(bins.forecast, bins.observed, colours.FALSE_ALARM, "simulation", dots=9),
        Curve([0.0, 1.0], [0, 1], colours.SOFT_INK, "perfect", 1.5),
    ]
    return [
        *plots,
        Plot("Fractions skill score", "window, cells", by_scale, top=1, logarithmic=True),
        Plot("Reliability: how often it happened", "probability given", reliability, top=1),
    ]


def save_score_sheet(result: dict[str, Any], heading: str, path: Path) -> None:
    page = Page(*Output().size)
    room = page.width - 2 * page.margin
    facts = (
        f"{result['cells']:,} observed cells in {result['frames']:,} frames; the event is in "
        f"{result['base_rate']:.1%} of them"
    )
    drawables: list[Drawable] = []
    for index, plot in enumerate(score_plots(result)):
        row, column = divmod(index, 3)
        cell = Rect(page.margin + column * (room + 50) / 3, 165 + 455 * row, (room - 100) / 3, 420)
        drawables += plot_drawables(plot, cell, page, 23)
    save_sheet(heading, facts, drawables, path)


def save_sheet(heading: str, facts: str, drawables: list[Drawable], path: Path) -> None:
    """Drawables in pixels, under two lines of words."""
    output = Output()
    page = Page(*output.size)
    room = page.width - 2 * page.margin
    drawables = [
        page.text(fitted(heading, 40, room, True), page.margin, 56, 40, colours.INK, bold=True),
        page.text(facts, page.margin, 106, 26),
        *drawables,
    ]
    picture = Picture(output.size, colours.BACKGROUND, [Layer(pixel_view(output.size), drawables)])
    screen = Offscreen()
    try:
        screen.open()
        save_picture(screen.pixels(frame_of((picture, picture), output, False)), path)
    finally:
        screen.close()
