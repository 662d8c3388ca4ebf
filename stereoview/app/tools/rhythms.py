"""Find the periods of a box and a time window, and map where they are strong."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.analysis.periodicity import PeriodFinder, Periodogram
from stereoview.app.comparison import Comparison
from stereoview.app.page import Key
from stereoview.app.plot import Curve, Plot, joined
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool, edged
from stereoview.data.field import DIMS, is_placed, on_grid_of
from stereoview.data.spans import spans_of
from stereoview.data.writing import write_csv
from stereoview.dates import frame_text, is_dated, iso
from stereoview.errors import DataError, SettingError
from stereoview.files import unused_name
from stereoview.scene import colours
from stereoview.scene.camera import corners_of
from stereoview.scene.drawables import Lines
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.workers import Progress

_SIGNIFICANCE = 0.05
_MOST_TOLD = 4
_TILES_ALONG = 8


class Rhythms(Tool):
    title = "Find periods"

    def _finder(self, comparison: Comparison) -> PeriodFinder:
        """Samples are taken as they are, since gridding has smeared them through time."""
        points = comparison.points
        data = points.table if points and points.are_truth else comparison.truth.field
        return self._memo.get("finder", None, lambda: PeriodFinder(data))

    def _query(self, comparison: Comparison, settings: Settings) -> Any:
        where = settings.tools.area, *_window(comparison, settings)
        return self._memo.get("query", where, lambda: self._finder(comparison).query(*where))

    def _period(self, comparison: Comparison, settings: Settings) -> float:
        days = settings.tools.period or next(
            iter(self._query(comparison, settings).table.days), None
        )
        if days is None:
            raise DataError("Nothing here varies, so it has no period. Move the box.")
        return days

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        if settings["rhythm"] != "power" or settings["scene"] != "map":
            return comparison, settings.but(eyes="truth")
        days, window = self._period(comparison, settings), _window(comparison, settings)

        def mapped() -> Comparison:
            power = self._finder(comparison).power_map(days, None, *window)
            return comparison.showing(_on_grid(power, comparison.truth.field))

        shown = self._memo.get("map", (days, window), mapped)
        return shown, settings.but(eyes="truth", level=0.5, points=False, scale="auto")

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        space, tools = comparison.space, settings.tools
        span, on_map = space.frames_in(tools.during), settings["scene"] == "map"
        result = Result(_box(space, tools.area, span, on_map), span=span if tools.during else None)
        when = " to ".join(frame_text(space.times, frame) for frame in span)
        try:
            found = self._query(comparison, settings)
            if on_map and tools.rhythm == "cells":
                marks, subtitle = self._cells(comparison, settings)
                result = replace(result, marks=marks + result.marks, subtitle=subtitle)
        except (DataError, SettingError) as error:
            return replace(result, trouble=str(error))
        if on_map and tools.rhythm == "power":
            sites = [comparison.points.sites] if comparison.points else []
            result = replace(
                result,
                marks=[*sites, *result.marks],
                keys=[Key(dots.colour, "Sample site", "dot") for dots in sites],
                subtitle=f"The share of each cell's variation that repeats, {when}",
            )

        def save(stem: str) -> list[Path]:
            write_csv(found.table, path := unused_name(f"{stem}-periods", ".csv"))
            return [path]

        unit, sure = "days" if is_dated(space.times) else "frames", found.table.query("significant")
        curves = [
            Curve(sure.days, sure.power_ratio, colours.EVENT, "significant", 0, 12),
            Curve(found.curve.days, found.curve.power_ratio, colours.FALSE_ALARM, width=2),
        ]
        words = [
            f"{row.days:.4g} {unit}: ratio {row.power_ratio:.2f}, p {_chance_text(row.p_value)}"
            for row in sure.head(_MOST_TOLD).itertuples()
        ]
        words = words or ["No period is significant here."]
        words += [] if tools.area else ["Drag a box on the map, or a window on the timeline."]
        plot = Plot("Power ratio", f"period, {unit}", curves, tools.period, logarithmic=True)
        return replace(result, plot=plot, words=words, save=save)

    def _cells(self, comparison: Comparison, settings: Settings) -> tuple[list[Any], str]:
        space, where = comparison.space, (settings.tools.area, *_window(comparison, settings))
        box = np.reshape(where[0] or self._finder(comparison).extent, (2, 2))
        sides = np.ptp(box, axis=0) / space.longer_side
        columns, rows = (
            np.maximum(np.round(_TILES_ALONG * sides / sides.max()), 1).astype(int).tolist()
        )
        tiles = self._memo.get(
            "tiles", where, lambda: self._finder(comparison).periodogram(*where, (rows, columns))
        )
        top = float(np.fmax.reduce(tiles.power_ratio, None, initial=0.01))
        subtitle = (
            f"In each cell: the power ratio, 0 to {top:.2f}, against the period, "
            f"{tiles.days[0]:.3g} to {tiles.days[-1]:.4g} on a log axis"
        )
        return _tiles(tiles, top, space), subtitle


def _window(comparison: Comparison, settings: Settings) -> tuple[Any, Any]:
    if not settings.tools.during:
        return None, None
    field = comparison.truth.field
    first, last = np.minimum(
        comparison.space.frames_in(settings.tools.during), len(field) - 1
    ).tolist()
    if not is_dated(comparison.times):
        return first, last
    # A gridded frame holds the samples of the days before it.
    starts = spans_of(field) if "gridding_cell" in field.attrs else None
    return iso((starts[0] if starts else comparison.times)[first]), iso(comparison.times[last])


def _chance_text(chance: float) -> str:
    return "< 0.001" if chance < 0.001 else f"= {chance:.3f}"


def _on_grid(power: xr.DataArray, truth: xr.DataArray) -> xr.DataArray:
    """The map on the truth's cells, unblended, and dotted where it is not significant."""
    if power.shape[1:] != truth.shape[1:] and is_placed(truth):
        reach = max(np.diff(power[name]).max(initial=1e-3) for name in ("lon", "lat")) / 2
        lon = truth.lon.values + 360 * round(float(power.lon.mean() - truth.lon.mean()) / 360)
        power = power.swap_dims(x="lon", y="lat").reindex(
            lon=lon, lat=truth.lat.values, method="nearest", tolerance=reach
        )
    still = on_grid_of(truth, power.values, truth.time.values[:1]).assign_attrs(power.attrs)
    doubtful = power.p_value.values >= _SIGNIFICANCE
    return still.assign_coords(support=(DIMS, 1 - np.float32(doubtful))).assign_attrs(
        doubt="Not significant"
    )


def _box(space: Space, area: Any, span: tuple[int, int], on_map: bool) -> list[Any]:
    if area is None and (on_map or span == (0, len(space.times) - 1)):
        return []
    floor = space.cell_edges
    if area:
        floor = space.on_floor(np.column_stack(space.near((np.array(area[::2]), area[1::2]))))
    heights = space.axes[2][list(span)] * (not on_map)
    corners = corners_of(np.column_stack([floor, heights]))
    edges = [(corners[a], corners[a | bit]) for a in range(8) for bit in (1, 2, 4) if not a & bit]
    return edged(np.array(edges), colours.OBJECTS[0], 3)


def _tiles(tiles: Periodogram, top: float, space: Space) -> list[Any]:
    x, y = space.position(0, space.near((tiles.x_edges, 0))[0]), space.position(1, tiles.y_edges)
    grid = [((at, y[0]), (at, y[-1])) for at in x] + [((x[0], at), (x[-1], at)) for at in y]
    along, curves = np.linspace(0.06, 0.94, len(tiles.days)), []
    for row, column in product(range(len(y) - 1), range(len(x) - 1)):
        up = 0.08 + 0.84 * np.clip(tiles.power_ratio[row, column] / top, 0, 1)
        points = np.column_stack([along, up]) * (x[1] - x[0], y[1] - y[0]) + (x[column], y[row])
        curves.append(joined(points))
    return [
        Lines(np.array(grid), colours.SOFT_INK, 1),
        *edged(np.concatenate(curves), colours.INK, 2.5),
    ]
