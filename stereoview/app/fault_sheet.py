"""Where and when a simulation is wrong, as a picture."""

import calendar
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.app.marks import Label, Mark
from stereoview.app.page import outline_of
from stereoview.app.plot import Curve, Plot
from stereoview.app.score_sheet import scored_text
from stereoview.app.sheets import ROOM, ColourBar, SmallMap, columns, plotted, rows, save_sheet
from stereoview.app.tools.base import edged
from stereoview.data.field import on_grid_of
from stereoview.data.quantity import Quantity, number_text
from stereoview.dates import DAY, is_dated
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Layer
from stereoview.scene.space import Space

_OUTCOMES = {"misses": colours.MISS, "false_alarms": colours.FALSE_ALARM, "hits": colours.HIT}
_LEAST_DAYS_FOR_SEASONS = 600


def save_fault_sheet(
    result: dict[str, Any], observed: Quantity, of_values: bool, heading: str, path: Path
) -> None:
    """`of_values` says whether the simulation holds values, and not probabilities."""
    (above, below), plots = rows(ROOM, 0.58, 0.42), _plots(result)
    drawn, maps = plotted(plots, columns(below, *(2, 1)[: len(plots)])), []
    if observed.field[0].size > 1:
        maps = _maps(result, observed, of_values, above)
    else:  # a station
        frames = result["by_time"]
        bias = Curve(frames.time, frames.bias, colours.FALSE_ALARM)
        drawn += plotted([Plot(_bias_title(observed, of_values), "", [bias])], [above])
    facts = [scored_text(result)]
    for words, csi in (("CSI", result["csi"]), ("Persistence's", result["persistence_csi"])):
        facts += [f"{words} {csi:.2f}"] * bool(np.isfinite(csi))
    facts += ["Synthetic data"] * bool(observed.field.attrs.get("synthetic"))
    save_sheet(heading, ". ".join(facts), drawn, path, maps)


def _maps(result: dict[str, Any], observed: Quantity, of_values: bool, room: Rect) -> list[Layer]:
    cells, (left, right) = result["by_cell"], columns(room, 1, 1)
    scored = cells.frames.where(cells.frames > 0).values.astype(np.float32)
    area = SmallMap(on_grid_of(observed.field, scored[None], np.arange(1)))
    errors = area.layers(*_errors(cells, scored), left, _boxes(result["by_place"], area.space))
    return errors + area.layers(*_offsets(cells, observed, of_values), right)


def _bias_title(observed: Quantity, of_values: bool) -> str:
    units = f", {observed.units}" * bool(observed.units)
    return f"The model less the observations{units}" if of_values else "Probability less outcome"


def _palette() -> np.ndarray:
    """Orange where the simulation has too little, as a miss is; blue where it has too much."""
    return np.ascontiguousarray(colours.value_palette(None, diverging=True)[:, ::-1])


def _reach(values: np.ndarray) -> float:
    """A round size that all but a few of the values stay within."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(f"{np.quantile(sizes, 0.98):.1g}") if sizes.size else 1


def _errors(cells: xr.Dataset, frames: np.ndarray) -> tuple[str, np.ndarray, ColourBar]:
    misses, false_alarms = cells.misses.values, cells.false_alarms.values
    shares = np.where(misses > false_alarms, -1, 1) * (misses + false_alarms) / frames
    reach = _reach(shares)
    whole, half = (f"{number_text(100 * share)}%" for share in (reach, reach / 2))
    ticks = f"{whole}, misses", half, "never", half, f"{whole}, false alarms"
    title = "Where: how often each cell is wrong"
    return title, 0.5 + shares / reach / 2, ColourBar(_palette(), ticks)


def _offsets(
    cells: xr.Dataset, observed: Quantity, of_values: bool
) -> tuple[str, np.ndarray, ColourBar]:
    ticks: tuple[str, ...]
    if of_values and observed.is_factor:
        doublings = np.log2(cells.ratio.values)
        reach = 2 * np.ceil(_reach(doublings) / 2)
        whole, half = (number_text(2**power) for power in (reach, reach / 2))
        ticks = f"1/{whole}", f"1/{half}", "1", half, whole
        title, shades = "The model as a multiple of the observations", doublings / reach
    else:
        reach = _reach(cells.bias.values)
        ticks = tuple(f"{side * reach:+.3g}" if side else "0" for side in (-1, -0.5, 0, 0.5, 1))
        title, shades = _bias_title(observed, of_values), cells.bias / reach
    return title, 0.5 + np.asarray(shades) / 2, ColourBar(_palette(), ticks)


def _boxes(places: Any, space: Space) -> list[Mark]:
    marks: list[Mark] = []
    for place in places.itertuples():
        low, high = space.on_floor([(place.west, place.south), (place.east, place.north)])
        marks += edged(np.array(outline_of(Rect(*low, *(high - low)))), colours.INK, 1.5)
        marks.append(Label(str(place.place), np.array([*low, 0]), colours.INK))
    return marks


def _plots(result: dict[str, Any]) -> list[Plot]:
    def curves(table: Any, x: Any) -> list[Curve]:
        dots = 8 * (len(table) <= 40)
        return [
            Curve(x, 100 * table[name] / table.cells, colour, name.replace("_", " "), 3, dots)
            for name, colour in _OUTCOMES.items()
        ]

    frames, months = result["by_time"], result["by_month"]
    times = frames.time.to_numpy()
    along = "" if is_dated(times) else "frame"
    plots = [Plot("When: % of the observed cells", along, curves(frames, times))]
    if is_dated(times) and np.ptp(times) >= _LEAST_DAYS_FOR_SEASONS * DAY:
        names = list(enumerate(calendar.month_abbr))[1::2]
        plots.append(Plot("By month of the year", "", curves(months, months.month), x_ticks=names))
    return plots
