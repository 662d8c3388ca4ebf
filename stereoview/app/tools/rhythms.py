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
from stereoview.app.tools.base import SEARCHING, Result, Tool, edged
from stereoview.data.axes import wrapped
from stereoview.data.field import DIMS, cell_degrees, is_placed, on_grid_of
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


def _finder(comparison: Comparison) -> PeriodFinder:
    """Samples are taken as they are, since gridding has smeared them through time."""
    points = comparison.points
    data = points.table if points and points.are_truth else comparison.truth.field
    with SEARCHING:
        return comparison.findings.get("finder", None, lambda: PeriodFinder(data))


def _query(comparison: Comparison, settings: Settings) -> Any:
    where = settings.tools.area, *_window(comparison, settings)
    with SEARCHING:
        return comparison.findings.get("query", where, lambda: _finder(comparison).query(*where))


def period_range(comparison: Comparison, settings: Settings) -> tuple[float, float | None, float]:
    """The shortest period that the box and window can show, the likeliest, and the longest."""
    table = _query(comparison, settings).table
    shortest, longest = table.attrs["searched"]
    return shortest, next(iter(table.days), None), longest


class Rhythms(Tool):
    title = "Find periods"

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        if settings["rhythm"] != "power" or settings["scene"] != "map":
            return comparison, settings.but(eyes="truth")
        days = settings.tools.period or period_range(comparison, settings)[1]
        if days is None:
            raise DataError("Nothing here varies, so it has no period. Move the box.")
        window = _window(comparison, settings)

        def mapped() -> Comparison:
            power = _finder(comparison).power_map(days, None, *window)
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
            found = _query(comparison, settings)
            if on_map and tools.rhythm == "cells":
                marks, subtitle = self._cells(comparison, settings)
                result = replace(result, marks=marks + result.marks, subtitle=subtitle)
        except (DataError, SettingError) as error:
            return replace(result, trouble=str(error))
        if on_map and tools.rhythm == "power":
            sites = [comparison.points.sites(settings["points"])] if comparison.points else []
            label = "Sample site" if settings["points"] else "Much sampled site"
            result = replace(
                result,
                marks=[*sites, *result.marks],
                keys=[Key(dots.colour, label, "dot") for dots in sites],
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
        words += [found.table.attrs["slower"]] if "slower" in found.table.attrs else []
        words += [] if tools.area else ["Drag a box on the map, or a window on the timeline."]
        plot = Plot("Power ratio", f"period, {unit}", curves, tools.period, logarithmic=True)
        return replace(result, plot=plot, words=words, save=save)

    def _cells(self, comparison: Comparison, settings: Settings) -> tuple[list[Any], str]:
        space, where = comparison.space, (settings.tools.area, *_window(comparison, settings))
        box = np.reshape(where[0] or _finder(comparison).extent, (2, 2))
        sides = np.ptp(box, axis=0) / space.longer_side
        columns, rows = (
            np.maximum(np.round(_TILES_ALONG * sides / sides.max()), 1).astype(int).tolist()
        )
        tiles = self._memo.get(
            "tiles", where, lambda: _finder(comparison).periodogram(*where, (rows, columns))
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
    values, doubtful = power.values, power.p_value.values[None] >= _SIGNIFICANCE
    if is_placed(truth):  # samples are mapped on cells of their own
        sizes, lon = cell_degrees(power), wrapped(truth.lon.values, float(power.lon.mean()))
        columns, rows = (
            np.clip(np.rint((wanted - own.values[0]) / size), -1, len(own)).astype(int)
            for wanted, own, size in zip(
                (lon, truth.lat.values), (power.lon, power.lat), sizes, strict=True
            )
        )
        rim = (0, 0), (0, 1), (0, 1)  # the index -1 finds it too
        values = np.pad(values, rim, constant_values=np.nan)[:, rows][:, :, columns]
        doubtful = np.pad(doubtful, rim)[:, rows][:, :, columns]
    still = on_grid_of(truth, values, truth.time.values[:1]).assign_attrs(
        power.attrs, doubt="Not significant"
    )
    return still.assign_coords(support=(DIMS, (~doubtful).astype(np.float32)))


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
