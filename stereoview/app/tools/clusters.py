"""Paint the cells that behave alike in one colour, or show how like one of them the others are."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.series.comparison import Comparison as Cells
from stereoview.analysis.series.preparing import scaled
from stereoview.app.comparison import Comparison
from stereoview.app.marks import Mark
from stereoview.app.page import Key
from stereoview.app.plot import Curve, Plot
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool
from stereoview.comparing import Likeness, Merging, Series
from stereoview.data.field import on_grid_of
from stereoview.data.series.load import load_series
from stereoview.data.series.writing import averages, write_cluster_map
from stereoview.dates import frame_text
from stereoview.errors import DataError
from stereoview.files import unused_name
from stereoview.options import options_of
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Dots, Lines, Paint
from stereoview.scene.painting import NOTHING, cells_of
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.scene.ticks import place_text
from stereoview.workers import Progress

_MOST_ALIKE = 0.05  # the share of the cells that is outlined
_MOST_TOLD = 12
_PAINT_SIDE, _MOST_BORDERS = 1200, 40_000
_YEAR = np.timedelta64(365, "D")


def _colour(label: int) -> Colour:
    return colours.CLUSTERS[label % len(colours.CLUSTERS)]


def _options(settings: Settings, group: type) -> dict[str, Any]:
    pairs = (text.split("=", 1) for text in settings.tools.clustering or ())
    return {name: value for name, value in pairs if name in options_of(group)}


class Clusters(Tool):
    title = "What behaves alike"

    def _cells(self, comparison: Comparison, settings: Settings, progress: Progress) -> Cells:
        reading = _options(settings, Series)
        series = self._memo.get(
            "series", reading, lambda: load_series(comparison.truth.field, **reading)
        )
        own = {"method": settings.tools.method, **_options(settings, Likeness)}
        return self._memo.get(
            "cells", (reading, own), lambda: Cells(series, progress=progress, **own)
        )

    def _labels(self, cells: Cells, settings: Settings) -> np.ndarray:
        merging, n = _options(settings, Merging), settings.tools.clusters
        if n:  # the knob takes over from a threshold
            merging.pop("threshold", None)
        return self._memo.get(
            "labels", (cells, n, merging), lambda: cells.labels(n and min(n, len(cells)), **merging)
        )

    def _likeness(self, cells: Cells, settings: Settings) -> tuple[int, np.ndarray, float] | None:
        """The cell pointed at, how like it each one is, and the likeness of the most alike."""
        if settings.tools.alike != "cell" or not settings.tools.like:
            return None
        try:
            row = cells.series.index_of("{},{}".format(*settings.tools.like))
        except DataError:
            return None

        def measured() -> tuple[int, np.ndarray, float]:
            distances = cells.distances([row], slice(None))[0]
            likeness = (1 - distances / (distances.max() or 1)).astype(np.float32)
            level = np.quantile(likeness, 1 - _MOST_ALIKE, method="lower")
            return row, likeness, math.floor(100 * level) / 100

        return self._memo.get("likeness", (cells, row), measured)

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        if settings["scene"] != "map":
            return comparison, settings.but(eyes="truth")
        cells, field = self._cells(comparison, settings, progress), comparison.truth.field
        found = self._likeness(cells, settings)
        values = found[1] if found else self._labels(cells, settings)
        attrs = {"long_name": comparison.truth.title, "reading": "Likeness" if found else "Cluster"}
        attrs |= {name: value for name, value in field.attrs.items() if name == "synthetic"}
        still = on_grid_of(
            field, np.float32(cells.series.on_map(values).values[None]), field.time.values[:1]
        )
        shown = comparison.showing(still.assign_attrs(attrs))
        return shown, settings.but(eyes="truth", level=found[2] if found else 0.5, scale="auto")

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        cells, space = self._cells(comparison, settings, progress), comparison.space
        series, labels = cells.series, self._labels(cells, settings)
        sizes, on_map = np.bincount(labels), settings["scene"] == "map"

        def save(stem: str) -> list[Path]:
            path = unused_name(f"{stem}-clusters", ".nc")
            write_cluster_map(series, labels, cells.description, path)
            return [path]

        how = " to ".join(frame_text(space.times, end) for end in (0, len(series.x) - 1))
        how += f", by {cells.description}"
        if on_map and (found := self._likeness(cells, settings)):
            return replace(_around(cells, *found, settings, space, how), save=save)
        means = self._memo.get(
            "means", (cells, labels.tobytes()), lambda: averages(series, labels).values
        )
        told = range(min(len(sizes), _MOST_TOLD))
        plot = _stacked("Each cluster's mean", means[told], [*map(_colour, told)], settings, space)
        if not on_map:
            return Result(plot=plot, words=["The clusters are painted on the map."], save=save)
        keys = [Key(_colour(i), f"{i}: {sizes[i]:,} cell{'s' * (int(sizes[i]) > 1)}") for i in told]
        words = ["Pick a cell to see which behave like it."]
        if settings.tools.alike == "cell" and settings.tools.like:
            words = ["That place was seldom or never observed. Pick a coloured cell."]
        if len(sizes) > _MOST_TOLD:
            words.append(
                f"Only the {_MOST_TOLD} largest are listed. The rest repeat their colours."
            )
        paint, borders = self._memo.get(
            "paint", (cells, labels.tobytes()), lambda: _painted(series.on_map(labels, -1), space)
        )
        count = f"{len(sizes)} cluster{'s' * (len(sizes) > 1)}"
        paint = replace(paint, marks=settings["overlay"])
        subtitle = f"{count} of the cells that behave alike, {how}"
        return Result(borders, keys, plot, words, subtitle=subtitle, paint=paint, save=save)


def _around(
    cells: Cells,
    row: int,
    likeness: np.ndarray,
    level: float,
    settings: Settings,
    space: Space,
    how: str,
) -> Result:
    assert cells.series.cells is not None
    y, x = cells.series.cells[row]
    place = place_text(space.x[x], space.y[y]) if space.placed else f"x {x}, y {y}"
    fellows = cells.series.take((likeness >= level) & (np.arange(len(cells)) != row))
    courses = np.vstack(
        [cells.series.values[[row]], averages(fellows, np.zeros(len(fellows), int)).values]
    )
    pens = [colours.SAMPLE_HIGH, colours.EVENT]
    plot = _stacked("The cell, over the most alike", courses, pens, settings, space)
    spot = space.on_floor(np.array([[space.x[x], space.y[y]]]))
    return Result(
        [Dots(spot, colours.INK, 20), Dots(spot, pens[0], 14)],
        [Key(pens[0], place, "dot")],
        plot,
        [
            f"The {len(fellows):,} most alike are outlined. "
            "Likeness runs from 0, for the least alike, to 1."
        ],
        subtitle=f"How like {place} each cell behaves, {how}",
    )


def _stacked(
    title: str, courses: np.ndarray, pens: list[Colour], settings: Settings, space: Space
) -> Plot:
    """A lane for each course, on its own scale."""
    x, now, label = space.times, space.times[settings["time"]], "each on its own scale"
    if settings.tools.yearly and x.dtype.kind == "M" and np.ptp(x) >= _YEAR:
        months = pd.DataFrame(courses.T).groupby(pd.DatetimeIndex(x).month).mean()
        courses, x, now = months.T.to_numpy(), months.index.to_numpy(), pd.Timestamp(now).month
        label = f"month; {label}"
    lanes = scaled(courses, "range") * 0.86 - 0.43 + np.arange(len(courses))[::-1, None]
    width, gapped = 3.5 if len(x) <= 40 else 2, np.isnan(lanes).any(axis=1)
    curves = [
        Curve(x, y, pen, "", width, 3 * g) for y, pen, g in zip(lanes, pens, gapped, strict=True)
    ]
    return Plot(title, label, curves, now, len(courses) - 0.5, -0.5, y_ticks=False, height=560)


def _painted(labels: xr.DataArray, space: Space) -> tuple[Paint, list[Mark]]:
    """Colours blend from cell to cell, so each is cut finer, and a line hides the rest."""
    codes, count = labels.values, len(colours.CLUSTERS)
    stride = -(-max(codes.shape) // (3 * _PAINT_SIDE))
    finer = int(np.clip(_PAINT_SIDE // max(codes.shape), 1, 24))
    shade = np.where(codes < 0, np.nan, (codes % count + 0.5) / count).astype(np.float32)
    shade = shade[::stride, ::stride].repeat(finer, 0).repeat(finer, 1)
    palette = np.stack([np.array(colours.CLUSTERS, np.uint8).repeat(16, 0)] * 4)
    paint = Paint(cells_of(shade, np.full_like(shade, -1)), NOTHING, palette)
    corners = []
    for across, (a, b) in enumerate(((codes[:, :-1], codes[:, 1:]), (codes[:-1], codes[1:]))):
        far = np.argwhere((a != b) & (a >= 0) & (b >= 0))[:, ::-1] + 1
        corners.append(np.stack([far - (across, 1 - across), far], axis=1))
    edges = space.cell_edges
    segments = edges[0] + np.concatenate(corners) / codes.shape[::-1] * np.ptp(edges, axis=0)
    return paint, [Lines(segments, colours.PANEL, 1.2)] * (
        0 < len(segments) <= _MOST_BORDERS and finer > 3
    )
