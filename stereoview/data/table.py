"""Open text files and workbooks as tables, however people saved them."""

from functools import cache
from itertools import groupby
from pathlib import Path

import pandas as pd

from stereoview.data.ghcn import headed
from stereoview.data.tabular.cells import Table, column_of
from stereoview.data.tabular.content import check_bytes, text_of
from stereoview.data.tabular.days import to_stamps
from stereoview.data.tabular.header import IsHeader, Names, Sheet, find_sheet
from stereoview.data.tabular.layout import check_named, date_columns, place_columns
from stereoview.data.tabular.names import listed
from stereoview.errors import DataError
from stereoview.reading import Tables

MOST_ROWS = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def sheets_of(path: Path, tables: Tables, is_header: IsHeader) -> list[Sheet]:
    if path.suffix.lower() in WORKBOOKS:
        from stereoview.data.tabular.workbook import worksheets

        return worksheets(path, tables.sheet, is_header)
    sheet = find_sheet(headed(text_of(path)), str(path), is_header)
    return [sheet] if sheet else []


def read_tables(files: list[Path], tables: Tables, is_header: IsHeader, what: str) -> list[Table]:
    """A table for each run of files with one header. `what` says what they should hold."""
    if tables.sheet and not any(path.suffix.lower() in WORKBOOKS for path in files):
        raise DataError(f"{files[0]} is not a workbook, so --sheet cannot apply. Leave it out.")
    check_bytes(files, sum(path.stat().st_size for path in files))
    sheets, size, is_header = [], 0, cache(is_header)
    for path in files:
        if not (found := sheets_of(path, tables, is_header)):
            raise _no_header(path, tables, what)
        sheets += found
        size += sum(len(sheet.body) for sheet in found)
        check_bytes(files, size)
    joined = [Table(list(run)) for _, run in groupby(sheets, lambda sheet: sheet.header)]
    if (rows := sum(table.line_count for table in joined)) > MOST_ROWS:
        raise DataError(
            f"{files[0]}{' with the other files' * (len(files) > 1)} has {rows:,} rows, past the "
            f"limit of {MOST_ROWS:,}. Open fewer years at a time."
        )
    return joined


def _no_header(path: Path, tables: Tables, what: str) -> DataError:
    """Say what the line most like a header lacks."""
    seen: list[Names] = []

    def remember(names: Names) -> bool:
        seen.append(names)
        return False

    def likeness(names: Names) -> tuple[int, int]:
        roles = bool(date_columns(names, Tables())) + bool(place_columns(names, Tables()))
        return roles, sum(name[:1].isalpha() for name in names)

    sheets_of(path, tables, remember)
    names = max(seen, key=likeness, default=())
    if likeness(names)[1] > 1:
        check_named(names, tables, str(path))
    if what == "attributes":
        return DataError(f"{path} has no header. Add a line that names two columns or more.")
    if what == "samples" and names and not likeness(names)[1]:
        return DataError(
            f"{path} is not a table of samples: it has no header. Add one, such as "
            f"{_EXAMPLES[what]}. If it holds series, use `stereoview similar` or `cluster`."
        )
    cures = []
    if not date_columns(names, tables) and what != "places":
        cures.append("Name the dates with --date-column.")
    if not place_columns(names, tables) and not tables.position and what != "wind or currents":
        cures.append("Name the places with --lon-column and --lat-column.")
        cures += ["For one station, give --position LON,LAT."] * (what == "samples")
    return DataError(
        f"{path} is not a table of {what}: no line in it names the columns needed, as "
        f"{_EXAMPLES[what]} does. The nearest has: {listed(names, 30) or 'nothing'}. "
        + " ".join(cures or ["Add such a header."])
    )


_EXAMPLES = {
    "samples": "date,lon,lat,count",
    "places": "site,lon,lat",
    "wind or currents": "time,wind_speed (m/s),wind_from",
}


def to_dates(column: pd.Series, order: str) -> pd.Series:
    """Text as dates in UTC, NaT where it is none. `order` is a value of the setting `dates`."""
    texts = column_of(column.astype(str).to_numpy(object, na_value=None))
    times = to_stamps(texts, order, str(column.name)).utc
    return pd.Series(times, column.index, name=column.name, copy=True)
