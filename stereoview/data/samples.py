"""Samples: a table with a row per measurement, and the columns time, lon, lat and value."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stereoview.data.axes import middle_longitude, wrapped
from stereoview.data.coast import Box
from stereoview.data.flows import in_metres_per_second, speeds
from stereoview.data.quantity import CELLS_PER_LITRE
from stereoview.data.selection import box_near, empty_box_error, no_dates_error, within_dates
from stereoview.data.sources import Paths, find_sources
from stereoview.data.table import read_tables
from stereoview.data.tabular.cells import BLANKS, Cells, Column, each, spellings
from stereoview.data.tabular.choosing import Chooser, loosely_named
from stereoview.data.tabular.days import shared_order
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.layout import Layout, date_columns, on_earth, place_columns
from stereoview.data.tabular.names import GENERA, VALUES, listed, matches, no_column, role, words
from stereoview.data.tabular.numbers import UNDER, to_measurements, to_numbers
from stereoview.data.tabular.tally import Needed, Tally
from stereoview.data.tabular.values import heading_units, units_column, usual_units, value_column
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.reading import Selection

COLUMNS = ("time", "lon", "lat", "value")
NO_VALUES = "none"  # as `var`: each row is a detection, and counts as 1
DETECTIONS = "detections"  # their name then


def load_samples(
    paths: Paths, var: str | None = None, *, keep: Iterable[str] = (), **options: Any
) -> pd.DataFrame:
    """Read tables of samples, keeping every row that has a date, a place and a value.

    Parameters
    ----------
    paths : path or sequence of paths
        Text tables, workbooks, folders or patterns.
    var : str, optional
        The column of values. By default, the likeliest. With `none`, every value is 1.
    keep : sequence of str, optional
        More columns to give as numbers, such as `salinity`; NaN where a row has none.
    **options
        `start`, `end`, `box`, `where`, `max_depth` and `sheet` choose rows. `dates`, `units`,
        `position`, `date_column`, `lon_column` and `lat_column` say what the file does not.

    Returns
    -------
    pandas.DataFrame
        Columns `time` (UTC), `lon`, `lat` and `value`, in the files' order, repeats included.
    """
    selection = updated(Selection(), {"var": var, **options})
    kind, files = find_sources(paths)
    if kind != "table":
        raise DataError(
            f"{files[0]} is a grid, not a table of samples. Give a CSV or a spreadsheet. A grid "
            "is read by stereoview.load, and predicted by `stereoview forecast`."
        )
    keep = [keep] if isinstance(keep, str) else list(keep or ())
    return select_samples(read_samples(files, selection, keep), selection)


def read_samples(files: list[Path], selection: Selection, keep: Sequence[str] = ()) -> pd.DataFrame:
    """Every usable row that `where` and `max_depth` choose.

    `attrs` hold the value's `name` and `units`, the number of `rows_left_out`, and as text the
    reasons (`left_out`) and the rows `read_by_rule`.
    """
    options, tally = selection.tables, Tally()

    def is_header(names: Names) -> bool:
        placed = place_columns(names, options) or (options.position and len(names) > 1)
        return bool(placed and date_columns(names, options))

    tables = read_tables(files, options, is_header, "samples")
    for name in keep:
        if name in COLUMNS:
            raise SettingError(f"keep cannot hold {name!r}, which samples always have.")
        if all(loosely_named(table, name) is None for table in tables):
            raise no_column(tables[0].label, name, tables[0].names)
    chooser = Chooser(selection, tally)
    parts = [_Part(Layout.of(table, options), selection, keep, chooser) for table in tables]
    order = options.dates
    if len(parts) > 1:
        dates = (part.layout.date_cells(part.cells) for part in parts)
        order = shared_order(dates, order, parts[0].layout.date_name)  # type: ignore[assignment]
    found = [(part, part.rows(order, tally)) for part in parts]
    found = [(part, rows) for part, rows in found if len(rows["time"])]
    chooser.check(tables[0].label if len(files) == 1 else "The set of files", bool(found))
    if not found:
        raise DataError(
            f"{files[0]} has no usable rows{': ' * bool(tally.reasons)}{tally.reasons}."
        )
    _check_alike([part for part, _ in found])
    joined = {name: np.concatenate([rows[name] for _, rows in found]) for name in found[0][1]}
    samples = pd.DataFrame(joined, copy=False)
    samples.attrs = {"name": found[0][0].name, "units": found[0][0].units, **tally.reported()}
    return samples


class _Part:
    """The samples in one table."""

    def __init__(
        self, layout: Layout, selection: Selection, keep: Sequence[str], chooser: Chooser
    ) -> None:
        table = layout.table
        self.layout, self._selection, self._chooser = layout, selection, chooser
        self._value = self._units = None
        self.name, self.units = DETECTIONS, ""
        if selection.var != NO_VALUES:
            self._value = value_column(table, selection.var, layout.columns)
            self._units, self.name = units_column(table, self._value), table.names[self._value]
        self._qualifier = role(table.names, "qualifier")
        self._kept = {name: loosely_named(table, name) for name in keep}
        more = [self._value, self._units, self._qualifier, *self._kept.values()]
        self.cells = table.read(
            [*layout.columns, *chooser.columns(layout), *(i for i in more if i is not None)]
        )

    def rows(self, order: str, tally: Tally) -> dict[str, np.ndarray]:
        layout, cells, names = self.layout, self.cells, self.layout.table.names
        rows = {"time": layout.times(cells, order, tally)}
        needs = [Needed("date", layout.date_name, layout.date_cells(cells), np.isnat(rows["time"]))]
        for side, (axis, what) in enumerate({"lon": "longitude", "lat": "latitude"}.items()):
            if (index := layout.places.get(axis)) is not None:
                rows[axis] = layout.degrees(cells, axis)
                needs.append(Needed(what, names[index], cells[index], np.isnan(rows[axis])))
            elif position := self._selection.tables.position:
                rows[axis] = np.full(cells.count, float(position[side]))
        chosen = self._chooser.chosen(layout, cells, rows["time"])
        if self._value is None:
            rows["value"] = np.ones(cells.count)
        else:
            rows["value"] = self._values(cells[self._value], chosen, tally)
            needs.append(Needed("value", self.name, cells[self._value], np.isnan(rows["value"])))
        for name, index in self._kept.items():
            empty = np.full(cells.count, np.nan)
            rows[name] = empty if index is None else to_numbers(cells[index], layout.mark)

        kept = tally.sift(cells, chosen, needs)
        off_earth = kept & ~on_earth(rows["lon"], rows["lat"])
        if off_earth.sum() > kept.sum() / 2:
            raise _not_degrees(cells, rows, int(off_earth.argmax()))
        tally.leave_out("no place on Earth", np.flatnonzero(off_earth), cells)
        kept = self._chooser.shallow(layout, cells, kept & ~off_earth)
        self._chooser.note_species(layout, cells, kept)
        self.units = self._selection.units or self._stated_units(kept)
        if self.units in (CELLS_PER_LITRE, "cells/mL"):
            negative = kept & (rows["value"] < 0)
            tally.leave_out("a negative count", np.flatnonzero(negative), cells)
            kept = kept & ~negative
        if matches((self.name,), VALUES[-1:]):
            coded = kept & np.isnan(speeds(rows["value"], in_metres_per_second(self.units) or 0.1))
            tally.leave_out("a code such as 999 for a speed", np.flatnonzero(coded), cells)
            kept = kept & ~coded
        return rows if kept.all() else {name: values[kept] for name, values in rows.items()}

    def _values(self, column: Column, chosen: np.ndarray, tally: Tally) -> np.ndarray:
        values, rules = to_measurements(column, self.layout.mark)
        if rules and not chosen.all():
            rules = to_measurements(column.filter(chosen), self.layout.mark)[1]
        if self._qualifier is not None:
            under = each(self.cells[self._qualifier], lambda text: text in ("<", "<="), bool)
            under &= to_numbers(column, self.layout.mark) > 0
            values = np.where(under, values / 2, values)
            rules[UNDER] += int((under & chosen).sum())
        for rule, count in rules.items():
            tally.note(rule, count)
        return values

    def _stated_units(self, kept: np.ndarray) -> str:
        if self._value is None:
            return ""
        table = self.layout.table
        stated = [heading_units(table, self._value)]
        if self._units is not None:
            texts = spellings(self.cells[self._units].filter(kept).unique())[0]
            stated = [text for text in texts if text.lower() not in BLANKS] or stated
        usual = (usual_units(self.name, text, table.mentions("karenia")) for text in stated)
        units = list({text.lower(): text for text in usual}.values())
        if self._units is not None and len(units) > 1:
            self._chooser.check(table.label, True)  # several species explain several units
            raise DataError(
                f"{table.label} gives {self.name!r} in {listed(units)}. Convert them to one unit, "
                f'or choose as in --where "{table.names[self._units]}={stated[0]}".'
            )
        return units[0]


def _not_degrees(cells: Cells, rows: dict[str, np.ndarray], row: int) -> DataError:
    return DataError(
        f"{cells.place(row)}: longitude {rows['lon'][row]:g} and latitude {rows['lat'][row]:g} "
        "are no place on Earth, nor are most others. Check --position, or name the columns of "
        "degrees with --lon-column and --lat-column."
    )


def _check_alike(parts: list[_Part]) -> None:
    """Files may spell one quantity differently, but not hold two."""
    counted = all(part.units.startswith("cells/") for part in parts)
    names = {words(part.name.partition("(")[0]) for part in parts}
    if counted:
        taxa = [parts[i].name for i in matches(tuple(part.name for part in parts), (GENERA,))]
        names = {words(name)[:1] + "".join(words(name).split()[1:2])[:2] for name in taxa}
    if len(names) > 1 or len({part.units.lower() for part in parts}) > 1:
        held = {
            (p.name, p.units): f"{p.name} in {p.units or 'no units'} ({p.layout.table.label})"
            for p in parts
        }
        raise DataError(
            f"The tables hold different quantities: {'; '.join(held.values())}. Open them "
            "separately, or choose one with --var."
        )


def select_samples(samples: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    if len(samples) and not (selection.start or selection.end or selection.box):
        return samples
    kept = samples[within_dates(samples.time.to_numpy(), selection)]
    if kept.empty:
        raise no_dates_error(samples.time.to_numpy(), selection)
    if selection.box:
        west, south, east, north = box_near(selection.box, extent_of(samples))
        lon = wrapped(kept.lon, (west + east) / 2)
        kept = kept[lon.between(west, east) & kept.lat.between(south, north)]
        if kept.empty:
            raise empty_box_error(selection.box, extent_of(samples))
    return kept.reset_index(drop=True)


def extent_of(samples: pd.DataFrame) -> Box:
    lon = wrapped(samples.lon, middle_longitude(samples.lon.to_numpy()))
    turn = wrapped(lon.min(), 0) - lon.min()
    return lon.min() + turn, samples.lat.min(), lon.max() + turn, samples.lat.max()
