"""Stations' records, from NDBC files and tables alike, as named columns over time."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from stereoview.data import ghcn
from stereoview.data.flows import flows_among, in_metres_per_second, option_name
from stereoview.data.ndbc import is_ndbc, read_ndbc
from stereoview.data.table import WORKBOOKS, read_tables
from stereoview.data.tabular.cells import Cells, Table, each, is_blank
from stereoview.data.tabular.choosing import Chooser
from stereoview.data.tabular.content import first_line
from stereoview.data.tabular.days import shared_order
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.layout import Layout, date_columns
from stereoview.data.tabular.names import first, named
from stereoview.data.tabular.numbers import number, to_numbers
from stereoview.data.tabular.tally import Needed, Tally
from stereoview.data.tabular.values import heading_units, units_column
from stereoview.errors import DataError
from stereoview.reading import Selection

log = logging.getLogger(__name__)

Pick = Callable[[Names, str], list[str]]  # the columns to read, given a file's names and label

_POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
_COMPASS = {point: 22.5 * index for index, point in enumerate(_POINTS.split())}
_NDBC_NAME = re.compile(r"([a-z\d]{5})(?:[a-z\d]\d{4})?\.")  # 42036h2008.txt, or 42036.txt


@dataclass(frozen=True)
class Record:
    label: str
    rows: pd.DataFrame  # time, station, lon and lat
    columns: dict[str, np.ndarray]
    units: dict[str, str]
    names: Names


def is_buoy_file(path: Path) -> bool:
    return path.suffix.lower() not in WORKBOOKS and is_ndbc(first_line(path))


def is_record_header(names: Names, selection: Selection) -> bool:
    if not date_columns(names, selection.tables):
        return False
    return ghcn.is_ghcn(names) or bool(flows_among({name: name for name in names}))


def read_records(files: list[Path], selection: Selection, pick: Pick, tally: Tally) -> list[Record]:
    buoys = dict.fromkeys(filter(is_buoy_file, files))
    records = [_buoy(path, selection, pick) for path in buoys]
    if not (others := [path for path in files if path not in buoys]):
        return records

    def is_header(names: Names) -> bool:
        asked = selection.var and named(names, selection.var.split(",")[0]) is not None
        return bool(asked and date_columns(names, selection.tables)) or is_record_header(
            names, selection
        )

    tables = read_tables(others, selection.tables, is_header, "wind or currents")
    layouts, chooser = (
        [Layout.of(table, selection.tables) for table in tables],
        Chooser(selection, tally),
    )
    everything = [table.read(range(len(table.names))) for table in tables]
    dates = map(Layout.date_cells, layouts, everything)
    order = shared_order(dates, selection.tables.dates, layouts[0].date_name)
    for layout, cells in zip(layouts, everything, strict=True):
        is_long = bool(ghcn.long_columns(layout.table.names))
        # Each of a day's elements may have been read at another hour.
        times = (replace(layout, clock={}) if is_long else layout).times(cells, order, tally)
        dated = Needed("date", layout.date_name, layout.date_cells(cells), np.isnat(times))
        kept = tally.sift(cells, chooser.chosen(layout, cells, times), [dated])
        kept = chooser.shallow(layout, cells, kept)
        records.append((_long_table if is_long else _table)(layout, cells, times, kept, pick))
    chooser.check(tables[0].label, any(len(record.rows) for record in records))
    return records


def _buoy(path: Path, selection: Selection, pick: Pick) -> Record:
    if selection.where:
        raise DataError(f"{path} is an NDBC file, to which --where does not apply. Leave it out.")
    table = read_ndbc(path)
    units, station = table.attrs["units"], _NDBC_NAME.match(path.name.lower())
    # A current profiler numbers its depths from the top.
    spelt = {"SPD01": "current speed", "DIR01": "current direction"}
    names = tuple(spelt.get(name, name) for name in table.columns)
    own = {name: table.columns[names.index(name)] for name in pick(names, str(path))}
    rows = {
        "time": table.index,
        "station": station[1] if station else "",
        "lon": np.nan,
        "lat": np.nan,
    }
    return Record(
        str(path),
        pd.DataFrame(rows),
        {name: table[column].to_numpy() for name, column in own.items()},
        {name: units[column] for name, column in own.items()},
        names,
    )


def _rows(layout: Layout, cells: Cells, times: np.ndarray, station: int | None) -> pd.DataFrame:
    rows = pd.DataFrame({"time": times, "station": "", "lon": np.nan, "lat": np.nan})
    for axis in layout.places:
        rows[axis] = layout.degrees(cells, axis)
    if station is not None:
        rows["station"] = each(cells[station], str, object)
    return rows


def _long_table(
    layout: Layout, cells: Cells, times: np.ndarray, kept: np.ndarray, pick: Pick
) -> Record:
    """GHCN's rows of one element each, gathered into days."""
    label, at = layout.table.label, ghcn.long_columns(layout.table.names)
    elements = each(cells[at["element"]], str.upper, object)
    names = tuple(sorted(set(elements) - {""}))
    values = to_numbers(cells[at["value"]], layout.mark)
    is_sound = is_blank(cells[at["quality"]]) & (values != -9999)
    rows = _rows(layout, cells, times, at["station"])
    units = {}
    for name in pick(names, label):
        steps, units[name] = ghcn.as_archived(name)
        rows[name] = np.where((elements == name) & is_sound, values / steps, np.nan)
    rows = rows[kept & np.isin(elements, list(units))]
    days = rows.groupby(["station", "time"], as_index=False).first()
    columns = {name: days[name].to_numpy() for name in units}
    return Record(label, days.drop(columns=list(units)), columns, units, names)


def _table(layout: Layout, cells: Cells, times: np.ndarray, kept: np.ndarray, pick: Pick) -> Record:
    table = layout.table
    rows = _rows(layout, cells, times, first(table.names, r"^(station|site|buoy)( id| name)?$"))
    columns, units = {}, {}
    for name in pick(table.names, table.label):
        index = table.names.index(name)
        values = to_numbers(
            cells[index],
            layout.mark,
            lambda text, mark: _COMPASS.get(text.upper(), number(text, mark)),
        )
        # GHCN marks a value that failed its checks with a letter, second among its flags.
        if (flags := named(table.names, f"{name}_ATTRIBUTES")) is not None:
            failed = each(cells[flags], lambda text: bool(re.match(r"[^,]*,[A-Z]", text)), bool)
            values = np.where(failed, np.nan, values)
        columns[name], units[name] = values[kept], _units(table, index, cells, kept)
    names = tuple(name for i, name in enumerate(table.names) if i not in layout.columns)
    return Record(table.label, rows[kept].reset_index(drop=True), columns, units, names)


def _units(table: Table, index: int, cells: Cells, kept: np.ndarray) -> str:
    """From a column of units, the units row, brackets, or a name's end as in `wind_speed_kts`."""
    if (column := units_column(table, index)) is not None:
        stated = set(each(cells[column], str, object)[kept]) - {""}
        if len({in_metres_per_second(text) for text in stated}) > 1:
            raise DataError(
                f"{table.label} gives {table.names[index]} in {' and '.join(sorted(stated))}. "
                "Convert them to one unit, or choose rows with --where."
            )
        if stated:
            return min(stated)
    parts = re.split(r"[ _]", table.names[index])
    endings = (" ".join(parts[start:]) for start in range(1, len(parts)))
    return heading_units(table, index) or next(filter(in_metres_per_second, endings), "")


def units_of(record: Record, name: str, given: str | None) -> str:
    """As given, as stated, or as a GHCN file's numbers show; otherwise nothing."""
    if given or record.units[name] or not ghcn.SPEED.fullmatch(name.upper()):
        return given or record.units[name]
    if units := ghcn.speed_units(record.columns[name]):
        log.warning(
            "%s states no units, and its numbers show that %s is in %s. If not, give %s.",
            *(record.label, name, "tenths of m/s" if units == "tenths" else units),
            option_name("--units"),
        )
    return units
