"""A table whose series lie in its rows, in its columns, or one value to a row."""

import logging
import math
import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stereoview.comparing import Series
from stereoview.data.series.collection import Collection, collection_of, gathered
from stereoview.data.series.heading import counts_up, heading_of, kind_of
from stereoview.data.series.sheet import Block
from stereoview.data.tabular.cells import column_of, spellings
from stereoview.data.tabular.days import to_stamps
from stereoview.data.tabular.layout import date_columns, place_columns
from stereoview.data.tabular.names import first, listed, matches, named, no_column, role
from stereoview.data.tabular.numbers import to_numbers
from stereoview.errors import DataError
from stereoview.reading import Selection

_STEP = r"t|x|time( ?step)?|step|year|month|week|day|hour|minute|second|sec|frame|beat|frequency"
_AXIS = (rf"^({_STEP})s?( (in )?(s|ms|sec|min|h|d|days))?$",)
_NAME = (
    r"^(series|name|site|station|sensor|subject|record|item|unique)( (id|name|no|code))?$",
    r"^id$",
)
_DETAIL = (r"^(class|label|group|cluster|target|members|id|index|unnamed|lon\w*|lat\w*)$",)
_NUMBERED = re.compile(rf"(?i)({_STEP}|[vdhmw]|val|value|att|)[ _.]?(\d+(?:\.\d+)?)")

log = logging.getLogger(__name__)


class SeriesTable:
    def __init__(self, block: Block, options: Series, selection: Selection) -> None:
        heading = heading_of(block)
        self._body, self._kinds, self._names = heading.body, heading.kinds, heading.names or ()
        self._options, self._selection, self.label = options, selection, block.label

    def _column(self, wanted: str) -> int:
        """By its name, or its place from 1."""
        if (found := named(self._names, wanted)) is not None:
            return found
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self._kinds):
            return int(wanted) - 1
        raise no_column(self.label, wanted, self._names or [f"1 to {len(self._kinds)}"])

    def _of_kind(self, kind: str) -> list[int]:
        return [column for column, own in enumerate(self._kinds) if own == kind]

    def _named_like(self, patterns: tuple[str, ...]) -> list[int]:
        """Among the columns at the edges, and not numbered ones such as t1."""
        plain = tuple("?" if _NUMBERED.fullmatch(n) else n for n in self._names[:40])
        return [c for c in matches(plain, patterns) if not re.search(r"\d", plain[c])]

    def _texts(self, column: int) -> np.ndarray:
        texts, codes = spellings(self._body.cells(column))
        return np.array(texts, object)[codes]

    @cached_property
    def _axis(self) -> tuple[int, ...]:
        """The columns that tell each row's date or step."""
        if wanted := self._selection.tables.date_column:
            return (self._column(wanted),)
        edge = tuple("?" if re.search(r"\d", name) else name for name in self._names[:40])
        dates = date_columns(edge, self._selection.tables)
        found = (
            dates
            if dates[1:]
            else self._of_kind("date")[:1] or dates or self._named_like(_AXIS)[:1]
        )
        return tuple(found)

    @cached_property
    def _index(self) -> int | None:
        """An unnamed first column that only counts the rows, or the seconds."""
        if (
            len(self._kinds) < 2
            or self._kinds[0] != "number"
            or (self._names and first(self._names[:1], r"^(index|unnamed)?$") is None)
            or (self._names and self._names[0][:1].isdigit())
        ):
            return None
        values = to_numbers(self._body.cells(0), self._body.mark)
        rising = len(self._kinds) == 2 and len(values) > 8 and (np.diff(values) > 0).all()
        return 0 if (counts_up(values) and (self._names or len(values) > 8)) or rising else None

    @cached_property
    def _namer(self) -> int | None:
        if self._options.name_column:
            return self._column(self._options.name_column)
        texts = [
            c
            for c in self._of_kind("text")
            if c not in (*self._axis, role(self._names[:40], "clock"))
        ]
        return next(iter([*self._named_like(_NAME), *texts]), None)

    @cached_property
    def _numbered(self) -> list[int]:
        """The columns that are headed by dates, or by rising numbers as in t1, t2."""
        found = [c for c, name in enumerate(self._names) if _NUMBERED.fullmatch(name)]
        found = found or [c for c, name in enumerate(self._names) if kind_of(name) == "date"]
        return found if len(found) > max(1, len(self._of_kind("number")) / 2) else []

    def _repeats(self, columns: tuple[int, ...]) -> bool:
        cells = pd.DataFrame({c: spellings(self._body.cells(c))[1] for c in columns})
        return bool(cells.duplicated().mean() >= 0.3)

    @cached_property
    def layout(self) -> str:
        if self._options.series_in != "auto":
            return self._options.series_in
        namer, axis, width = self._namer, self._axis, len(self._kinds)
        repeated = namer is not None and self._repeats((namer,))
        placed = axis and place_columns(self._names[:60], self._selection.tables)
        if placed and not (
            self._numbered or self._options.name_column or (repeated and self._is_dense())
        ):
            return "cells"
        if repeated and not self._numbered:
            titled = self._options.name_column or namer in self._named_like(_NAME)
            if (titled or self._repeats(axis)) if axis else len(self._values(namer)) == 1:
                return "long"
        if axis:
            return "rows" if namer is not None and self._numbered else "columns"
        if namer is not None and self._names and namer not in self._of_kind("number"):
            return "rows"
        tall = width == 1 or (len(self._body) > 10 * width and width <= 4 and namer is None)
        if tall or (self._names and not self._numbered and namer is None):
            return "columns"
        timed = self._index is not None and not self._names and len(self._body) > 5 * width <= 100
        return "columns" if timed else "rows"

    def _is_dense(self) -> bool:
        """Whether the sites are stations that share their dates, and not scattered samples."""
        counts = (len(self._body.cells(c).unique()) for c in (self._namer, self._axis[0]))
        return len(self._body) >= math.prod(counts) / 2

    def _values(self, *taken: int | None) -> list[int]:
        aside = {*taken, *self._named_like(_DETAIL)}
        columns = [column for column in self._of_kind("number") if column not in aside]
        while (
            columns
            and not (self._names and self._names[columns[-1]])
            and self._body.cells(columns[-1]).null_count == len(self._body)
        ):
            columns.pop()  # a separator at the end of each line
        if not columns:
            raise DataError(f"{self.label} has no column of values. Check --series-in.")
        return columns

    def _details(self, columns: list[int]) -> pd.DataFrame:
        def detail(column: int) -> np.ndarray:
            if self._kinds[column] != "number":
                return self._texts(column)
            values = to_numbers(self._body.cells(column), self._body.mark)
            return values.astype(int) if (values % 1 == 0).all() else values

        names = self._names or ["class"] + [f"column {c + 1}" for c in range(1, len(self._kinds))]
        found = {names[c]: detail(c) for c in columns if names[c]}
        return pd.DataFrame(found, index=range(len(self._body)))

    def _x(self, axis: tuple[int, ...]) -> np.ndarray:
        """Each row's date or step. Rows without one, such as totals, leave the body."""
        name = self._names[axis[0]] if self._names else str(axis[0] + 1)
        parts = [self._body.cells(column) for column in axis]
        texts = pc.binary_join_element_wise(*parts, "-")
        clock = role(self._names[:40], "clock")
        if clock is not None and clock not in axis and self._kinds[clock] == "text":
            texts = pc.binary_join_element_wise(
                texts, self._body.cells(clock), " ", null_handling="skip"
            )
        counted = len(axis) == 1 and self._kinds[axis[0]] == "number"
        x = to_numbers(texts, self._body.mark) if counted else None
        if x is None or (re.search(r"(?i)date|stamp", name) and np.nanmin(x) > 9999):
            x = to_stamps(texts, self._selection.tables.dates, name).utc
        known = x == x
        if not known.any():  # month names, or clock times: the order is all there is
            return np.arange(len(x))
        if not known.all():
            line = self._body.lines[known.argmin()]
            log.warning(
                "%s: left out %d row(s) with no %s, as on line %d.",
                self.label,
                (~known).sum(),
                name,
                line,
            )
            self._body = self._body.rows(known)
        return (
            x[known].astype(int) if x.dtype.kind == "f" and not (x[known] % 1).any() else x[known]
        )

    def read(self) -> Collection:
        return {"rows": self._rows, "columns": self._columns, "long": self._long}[self.layout]()

    def _rows(self) -> Collection:
        namer = self._index if self._namer is None else self._namer
        columns = self._numbered or self._values(namer, self._index, *self._axis)
        values = self._body.numbers(columns)
        if not self._names and columns[0] == 0 and _are_classes(values):
            columns, values = columns[1:], values[:, 1:]
        edges = {*range(columns[0]), *range(columns[-1] + 1, len(self._names))} - {namer}
        texts = column_of(self._names[column] for column in self._numbered)
        x = None
        if self._numbered and (found := [*map(_NUMBERED.fullmatch, texts.to_pylist())])[0]:
            x = pd.to_numeric([match[2] for match in found if match])
        elif self._numbered:
            x = to_stamps(texts, self._selection.tables.dates, "the header").utc
        x = x if x is not None and (x == x).all() and len(np.unique(x)) == len(x) else None
        ragged = np.ptp(self._body.widths) > 0 and not self._names
        lengths = np.searchsorted(columns, self._body.widths) if ragged else None
        names = None if namer is None else self._texts(namer)
        return collection_of(values, names, x, lengths, self._details(sorted(edges)))

    def _columns(self) -> Collection:
        axis = self._axis or (() if self._index is None else (self._index,))
        x = self._x(axis) if axis else None
        var = self._selection.var
        columns = [self._column(var)] if var else self._values(self._index, *axis)
        names = [self._names[column] or column for column in columns] if self._names else None
        values = self._body.numbers(columns)
        if x is not None and len(np.unique(x)) < len(x):
            log.warning("%s: rows with the same date or step were averaged.", self.label)
            means = pd.DataFrame(values).groupby(x).mean()
            values, x = means.to_numpy(), np.unique(x)
        return collection_of(values.T, names, x)

    def _long(self) -> Collection:
        if (namer := self._namer) is None:
            raise DataError(
                f"Which column of {self.label} names the series? Give it with --name-column: "
                f"{listed(self._names) or 'its place, from 1'}."
            )
        numeric = self._values(namer, self._index, *self._axis)
        axis = self._axis or (tuple(numeric[:1]) if len(numeric) == 2 and not self._names else ())
        columns = [c for c in numeric if c not in axis]
        if self._selection.var:
            columns = [self._column(self._selection.var)]
        elif (plain := first(self._names, r"^(value|y)$")) in columns:
            columns = [plain]
        if len(columns) > 1:
            raise DataError(
                f"Which column of {self.label} holds the values? Name it with --var: "
                f"{listed(self._names[c] if self._names else str(c + 1) for c in columns)}."
            )
        x = self._x(axis) if axis else None
        owners, names = pd.factorize(self._texts(namer))
        x = pd.Series(owners).groupby(owners).cumcount().to_numpy() if x is None else x
        others = sorted({*range(len(self._names))} - {namer, *axis, *columns})
        groups = self._details(others).groupby(owners)
        details = groups.first().loc[:, groups.nunique().max() <= 1]
        found = gathered(owners, x, self._body.numbers(columns)[:, 0], names, details)
        return replace(found, quantity=self._names[columns[0]] if self._names else "")


def _are_classes(values: np.ndarray) -> bool:
    """The UCR archive's files begin each row with a class: a few whole numbers, unlike the rest."""
    classes, next_ = values[:, 0], values[:, 1:2]
    few = 1 < len(np.unique(classes)) <= len(values) / 2
    return few and not (classes % 1).any() and next_.size > 0 and (next_ % 1 > 0).mean() > 0.9
