"""Tables of attributes: a row for each object, and any columns."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stereoview.data.table import read_tables
from stereoview.data.tabular.cells import Column, Table, each, is_blank
from stereoview.data.tabular.choosing import Chooser
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.layout import Layout
from stereoview.data.tabular.numbers import number, to_numbers
from stereoview.data.tabular.tally import Tally
from stereoview.errors import DataError
from stereoview.reading import Selection


def is_heading(names: Names) -> bool:
    """Words over most columns, and two at least. A title has fewer, and a row of numbers none."""
    worded = sum(bool(name) and np.isnan(number(name)) for name in names)
    return worded >= max(2, 0.6 * len(names))


def read_attributes(files: list[Path], selection: Selection) -> pd.DataFrame:
    """The rows that `where` chooses, numbered from 1 as they stand in the files.

    A column that is mostly numbers is numbers, and the date is a date. The rest is text, in which
    spellings that differ only in case become one.
    """
    tally, parts, count = Tally(), [], 0
    chooser = Chooser(selection, tally)
    tables = read_tables(files, selection.tables, is_heading, "attributes")
    for table in tables:
        layout = replace(Layout.of(table, selection.tables), mark=_decimal_mark(table))
        cells = table.read(range(len(table.names)))
        if cells.misfits:
            raise DataError(
                f"{cells.place(cells.misfits[0])} does not fit the header. Mend or remove it."
            )
        columns = {
            name: _typed(cells[index], name, layout.mark, tally)
            for index, name in enumerate(_distinct(table.names))
        }
        times = np.full(cells.count, np.datetime64("NaT", "s"))
        if layout.dates and cells.count:
            times = layout.times(cells, selection.tables.dates, tally)
            if len(layout.dates) == 1 and np.isnat(times).mean() < 0.5:
                columns[list(columns)[layout.dates[0]]] = times
        rows = pd.DataFrame(columns)
        filled = rows.notna().any(axis=1)
        rows = rows.loc[:, rows.notna().any() | np.array(table.names, bool)]
        rows = rows.set_axis(count + filled.cumsum())
        parts.append(rows[filled.to_numpy() & chooser.chosen(layout, cells, times)])
        count += filled.sum()
    if not count:
        raise DataError(f"{files[0]} has no rows under its header. Add one for each object.")
    chooser.check(tables[0].label, any(map(len, parts)))
    tally.reported()
    return pd.concat(parts).rename_axis("row")


def _decimal_mark(table: Table) -> str:
    cells = (cell for index in range(len(table.names)) for cell in table.preview(index))
    return "," if any(re.fullmatch(r"-?[\d. ]+,\d\d?", cell) for cell in cells) else "."


def _typed(column: Column, name: str, mark: str, tally: Tally) -> np.ndarray:
    numbers = to_numbers(column, mark)
    unread = np.sum(np.isnan(numbers) & ~is_blank(column))
    if np.isfinite(numbers).sum() >= unread:
        tally.note(f"with no number in {name!r}, taken as empty there", unread)
        return numbers
    firsts: dict[str, str] = {}

    def first_spelling(text: str) -> str | None:
        key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        return firsts.setdefault(key, text) or None  # `none` and `-` are answers here

    return each(column, first_spelling, object)


def _distinct(names: Names) -> list[str]:
    return [
        name if name and names.index(name) == index else f"{name or 'unnamed'} {index + 1}"
        for index, name in enumerate(names)
    ]
