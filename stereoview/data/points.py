"""Places to predict at: a table with a longitude and a latitude, and no value."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from stereoview.data.sources import Paths, find_files
from stereoview.data.table import read_tables
from stereoview.data.tabular.cells import each, is_blank
from stereoview.data.tabular.layout import Layout, on_earth, place_columns
from stereoview.data.tabular.names import role
from stereoview.data.tabular.tally import Tally
from stereoview.errors import DataError
from stereoview.options import updated
from stereoview.reading import Tables

log = logging.getLogger(__name__)

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|(nov|dec)(ember)?)\.?"
)
# Only what can hardly be anything else: a count of days, or a week's number, is not among them.
_PLAIN_DATE = re.compile(
    r"([a-z]+,? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})(?![-/.]?\d)"
    r"|(19|20)\d\d((0\d|1[0-2])[0-3]\d|[-/](0\d|1[0-2])|-W\d\d)$"
    rf"|([a-z]+,? )?({_MONTH}[- ]\d|\d\d?[a-z]*[- ]{_MONTH}\b)",
    re.IGNORECASE,
)
_CELLS_JUDGED = 200


def read_points(path: Paths, **options: Any) -> pd.DataFrame:
    """Read every row that is not empty, in order.

    Parameters
    ----------
    **options
        `sheet`, `dates`, `date_column`, `lon_column` and `lat_column`, as for samples.

    Returns
    -------
    pandas.DataFrame
        `lon` and `lat`; `time` (UTC, NaT where blank) and `site`, if the file has them; then its
        other columns, as text. A place or date that cannot be read is an error, since a row left
        out would shift the answers under it.
    """
    tables = updated(Tables(), options)
    found = read_tables(
        find_files(path), tables, lambda names: bool(place_columns(names, tables)), "places"
    )
    points = pd.concat([_points(Layout.of(t, tables), tables) for t in found], ignore_index=True)
    if points.empty:
        raise DataError(f"{path} has no places under its header. Add a row for each.")
    return points


def date_column(columns: Mapping[Any, Iterable[Any]], usual: str) -> Any:
    """The name of the column that plainly holds dates, if any, in a table with no `usual` one."""

    def holds_dates(cells: Iterable[Any]) -> bool:
        texts = list(islice(filter(None, (str(cell).strip() for cell in cells)), _CELLS_JUDGED))
        return 2 * sum(bool(_PLAIN_DATE.match(text)) for text in texts) >= max(len(texts), 1)

    found = [name for name, cells in columns.items() if holds_dates(cells)]
    if len(found) > 1:
        raise DataError(
            f"The points have dates in {' and '.join(map(repr, found))}. Rename the one to "
            f"predict for to {usual!r}."
        )
    if found:
        log.warning("The points' dates are taken from %r.", found[0])
    return next(iter(found), None)


def _points(layout: Layout, tables: Tables) -> pd.DataFrame:
    names, tally = layout.table.names, Tally()
    cells = layout.table.read(range(len(names)), blanks=("",))
    texts = {index: each(cells[index], str, object) for index in range(len(names))}
    filled = np.logical_or.reduce([text != "" for text in texts.values()])
    points = {axis: layout.degrees(cells, axis) for axis in ("lon", "lat")}
    faults = {
        "does not fit the header": np.isin(np.arange(cells.count), cells.misfits),
        "has no longitude and latitude in degrees": filled & ~on_earth(*points.values()),
    }
    if not layout.dates:
        others = {names[i] or f"column {i + 1}": i for i in texts if i not in layout.columns}
        if name := date_column({name: texts[i] for name, i in others.items()}, "date"):
            layout = replace(layout, dates=(others[name],))
    if layout.dates:
        points["time"] = layout.times(cells, tables.dates, tally)
        unread = np.isnat(points["time"]) & ~is_blank(layout.date_cells(cells))
        faults[f"has no date in {layout.date_name!r}"] = unread
    for fault, rows in faults.items():
        if rows.any():
            raise DataError(f"{cells.place(int(rows.argmax()))} {fault}. Mend or remove it.")
    tally.reported()
    if (site := role(names, "site")) is not None:
        points["site"] = texts[site]
    for index, name in enumerate(names):
        if index not in (*layout.dates, *layout.places.values(), site) and (
            name or any(texts[index])
        ):
            free = name and name not in (*points, "time")
            points[name if free else f"{name or 'column'} {index + 1}"] = texts[index]
    return pd.DataFrame(points)[filled]
