"""A station has one cell and so no map: its record is drawn through time instead."""

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.page import Page
from stereoview.app.plot import Curve, Plot, plot_drawables
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Layer
from stereoview.scene.ticks import place_text


def is_series(content: Content) -> bool:
    subject, shape = content.settings.subject, content.comparison.truth.field.shape
    return shape[0] > 1 and shape[1:] == (1, 1) and subject.scene == "map" and subject.overlay


def series_layers(content: Content, role: Role, page: Page) -> list[Layer]:
    comparison, level = content.comparison, content.settings["level"]
    times, space = comparison.times, comparison.space
    sides = [("truth", comparison.truth, colours.MISS, "observed")]
    if comparison.model and not comparison.sim_is_probability:
        sides.append(("sim", comparison.model, colours.FALSE_ALARM, "model"))
    curves = [
        # With a side in each eye they take one colour, so that what agrees fuses.
        Curve(
            times[: len(one.field)],
            one.field.values.ravel(),
            *(ink, label) if role == "both" else (colours.EVENT, ""),
            2,
        )
        for side, one, ink, label in sides
        if role in (side, "both") or not sides[1:]
    ]
    curves.append(Curve(times[[0, -1]], np.full(2, level), colours.SOFT_INK, "level", 1.5))
    low, high = np.nan_to_num(comparison.level_range)
    where = f" at {place_text(space.x[0], space.y[0])}" if space.placed else ""
    margin = 0.05 * (high - low)
    span = (0 if 0 <= low < high / 2 else low - margin), high + margin
    plot = Plot(
        f"{comparison.truth.units or 'Values'}{where}",
        "",
        curves,
        times[content.settings["time"]],
        span[1],
        span[0],
    )
    left = page.map.x - 84 * page.unit
    room = Rect(
        left, page.map.y, page.width - page.margin - left, page.timeline.bottom - page.map.y
    )
    return [Layer(pixel_view((page.width, page.height)), plot_drawables(plot, room, page, 24))]
