"""Which way a table's series lie, and which columns name them and give their steps."""

import re
import unicodedata
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stereoview.comparing import Series
from stereoview.data.series.heading import counts_up, heading_of, kind_of
from stereoview.data.series.sheet import Block
from stereoview.data.tabular.cells import spellings
from stereoview.data.tabular.layout import date_columns, place_columns
from stereoview.data.tabular.names import first, matches, named, no_column, role
from stereoview.data.tabular.numbers import to_numbers
from stereoview.errors import DataError
from stereoview.reading import Selection

_STEP = r"t|x|time(?: ?step)?|step|year|month|week|day|hour|minute|second|sec|frame|beat|frequency"
_AXIS = (rf"^({_STEP})s?( (in )?(s|ms|sec|min|h|d|days))?$",)
_NAME = (
    r"^(series|name|site|station|sensor|subject|record|item|unique)( (id|name|no|code))?$",
    r"^id$",
)
_DETAIL = (r"^(class|label|group|cluster|target|members|id|index|unnamed|lon\w*|lat\w*)$",)
NUMBERED = re.compile(rf"(?i)({_STEP}|[vdhmw]|val|value|att|)[ _.]?(\d+(?:\.\d+)?)")


class TableLayout:
    def __init__(self, block: Block, options: Series, selection: Selection) -> None:
        heading = heading_of(block)
        self.body, self.kinds, self.names = heading.body, heading.kinds, heading.names or ()
        self._options, self.selection, self.label = options, selection, block.label

    def column(self, wanted: str) -> int:
        """By its name, or its place from 1."""
        if (found := named(self.names, wanted)) is not None:
            return found
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.kinds):
            return int(wanted) - 1
        raise no_column(self.label, wanted, self.names or [f"1 to {len(self.kinds)}"])

    def _of_kind(self, kind: str) -> list[int]:
        return [column for column, own in enumerate(self.kinds) if own == kind]

    def _named_like(self, patterns: tuple[str, ...]) -> list[int]:
        """Among the columns at the edges, and not numbered ones such as t1."""
        plain = tuple("?" if NUMBERED.fullmatch(n) else n for n in self.names[:40])
        return [c for c in matches(plain, patterns) if not re.search(r"\d", plain[c])]

    def texts(self, column: int) -> np.ndarray:
        texts, codes = spellings(self.body.cells(column))
        return np.array([unicodedata.normalize("NFC", text) for text in texts], object)[codes]

    @cached_property
    def axis(self) -> tuple[int, ...]:
        """The columns that tell each row's date or step."""
        if wanted := self.selection.tables.date_column:
            return (self.column(wanted),)
        edge = tuple("?" if re.search(r"\d", name) else name for name in self.names[:40])
        dates = date_columns(edge, self.selection.tables)
        found = (
            dates
            if dates[1:]
            else self._of_kind("date")[:1] or dates or self._named_like(_AXIS)[:1]
        )
        return tuple(found)

    @cached_property
    def index(self) -> int | None:
        """An unnamed first column that only counts the rows, or the seconds."""
        if (
            len(self.kinds) < 2
            or self.kinds[0] != "number"
            or (self.names and first(self.names[:1], r"^(index|unnamed)?$") is None)
            or (self.names and self.names[0][:1].isdigit())
        ):
            return None
        values = to_numbers(self.body.cells(0), self.body.mark)
        rising = len(self.kinds) == 2 and len(values) > 8 and (np.diff(values) > 0).all()
        return 0 if (counts_up(values) and (self.names or len(values) > 8)) or rising else None

    @cached_property
    def namer(self) -> int | None:
        if self._options.name_column:
            return self.column(self._options.name_column)
        texts = [
            c
            for c in self._of_kind("text")
            if c not in (*self.axis, role(self.names[:40], "clock"))
        ]
        return next(iter([*self._named_like(_NAME), *texts]), None)

    @cached_property
    def numbered(self) -> list[int]:
        """The columns that are headed by dates, or by rising numbers as in t1, t2."""
        found = [c for c, name in enumerate(self.names) if NUMBERED.fullmatch(name)]
        found = found or [c for c, name in enumerate(self.names) if kind_of(name) == "date"]
        return found if len(found) > max(1, len(self._of_kind("number")) / 2) else []

    def _repeats(self, columns: tuple[int, ...]) -> bool:
        return self._distinct(*columns) <= 0.7 * len(self.body)

    @cached_property
    def layout(self) -> str:
        if self._options.series_in != "auto":
            return self._options.series_in
        namer, axis, width = self.namer, self.axis, len(self.kinds)
        repeated = namer is not None and self._repeats((namer,))
        placed = axis and place_columns(self.names[:60], self.selection.tables)
        if placed and not (
            self.numbered or self._options.name_column or (repeated and self._are_stations(placed))
        ):
            return "cells"
        if repeated and not self.numbered:
            titled = self._options.name_column or namer in self._named_like(_NAME)
            if (titled or self._repeats(axis)) if axis else len(self.values(namer)) == 1:
                return "long"
        if axis:
            return "rows" if namer is not None and self.numbered else "columns"
        if namer is not None and self.names and namer not in self._of_kind("number"):
            return "rows"
        tall = width == 1 or (len(self.body) > 10 * width and width <= 4 and namer is None)
        if tall or (self.names and not self.numbered and namer is None):
            return "columns"
        timed = self.index is not None and not self.names and len(self.body) > 5 * width <= 100
        return "columns" if timed else "rows"

    def _distinct(self, *columns: Any) -> int:
        cells = pd.DataFrame({c: spellings(self.body.cells(c))[1] for c in columns})
        return int((~cells.duplicated()).sum())

    def _are_stations(self, places: dict[str, int]) -> bool:
        """Whether the names are of stations or drifters that share their dates.

        A species or a satellite is repeated too, but is at many places at once.
        """
        names = self._distinct(self.namer)
        stay = self._distinct(self.namer, *places.values()) < 2 * names
        drift = names > 1 and self._distinct(self.namer, *self.axis) >= 0.9 * len(self.body)
        return (stay or drift) and len(self.body) >= names * self._distinct(self.axis[0]) / 2

    def values(self, *taken: int | None) -> list[int]:
        aside = {*taken, *self._named_like(_DETAIL)}
        columns = [column for column in self._of_kind("number") if column not in aside]
        while (
            columns
            and not (self.names and self.names[columns[-1]])
            and self.body.cells(columns[-1]).null_count == len(self.body)
        ):
            columns.pop()  # a separator at the end of each line
        if not columns:
            raise DataError(f"{self.label} has no column of values. Check --series-in.")
        return columns
