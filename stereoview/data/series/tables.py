"""Read a table whose series lie in its rows, in its columns, or one value to a row."""

import logging
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stereoview.data.series.collection import Collection, collection_of, gathered
from stereoview.data.series.layout import NUMBERED, TableLayout
from stereoview.data.tabular.cells import column_of
from stereoview.data.tabular.days import to_stamps
from stereoview.data.tabular.names import first, listed, role
from stereoview.data.tabular.numbers import to_numbers
from stereoview.errors import DataError

_SUMMARY = re.compile(r"(?i)(grand )?(total|sum|mean|average)s?:?")

log = logging.getLogger(__name__)


class SeriesTable(TableLayout):
    def _details(self, columns: list[int]) -> pd.DataFrame:
        def detail(column: int) -> np.ndarray:
            if self.kinds[column] != "number":
                return self.texts(column)
            values = to_numbers(self.body.cells(column), self.body.mark)
            return values.astype(int) if (values % 1 == 0).all() else values

        names = self.names or ["class"] + [f"column {c + 1}" for c in range(1, len(self.kinds))]
        found = {names[c]: detail(c) for c in columns if names[c]}
        return pd.DataFrame(found, index=range(len(self.body)))

    def _x(self, axis: tuple[int, ...]) -> np.ndarray:
        """Each row's date or step. Rows without one, such as totals, leave the body."""
        name = self.names[axis[0]] if self.names else str(axis[0] + 1)
        parts = [self.body.cells(column) for column in axis]
        texts = pc.binary_join_element_wise(*parts, "-")
        clock = role(self.names[:40], "clock")
        if clock is not None and clock not in axis and self.kinds[clock] == "text":
            texts = pc.binary_join_element_wise(
                texts, self.body.cells(clock), " ", null_handling="skip"
            )
        counted = len(axis) == 1 and self.kinds[axis[0]] == "number"
        x = to_numbers(texts, self.body.mark) if counted else None
        if x is None or (re.search(r"(?i)date|stamp", name) and np.nanmin(x) > 9999):
            x = to_stamps(texts, self.selection.tables.dates, name).utc
        known = x == x
        if not known.any():  # month names, or clock times: the order is all there is
            return np.arange(len(x))
        if not known.all():
            line = self.body.lines[known.argmin()]
            log.warning(
                "%s: left out %d row(s) with no %s, as on line %d.",
                self.label,
                (~known).sum(),
                name,
                line,
            )
            self.body = self.body.rows(known)
        return (
            x[known].astype(int) if x.dtype.kind == "f" and not (x[known] % 1).any() else x[known]
        )

    def read(self) -> Collection:
        return {"rows": self._rows, "columns": self._columns, "long": self._long}[self.layout]()

    def _rows(self) -> Collection:
        namer = self.index if self.namer is None else self.namer
        if (
            namer is not None
            and _SUMMARY.fullmatch(last := self.texts(namer)[-1])
            and len(self.body) > 2
        ):
            log.warning("%s: left out the row %s.", self.label, last)
            self.body = self.body.rows(slice(-1))
        columns = self.numbered or self.values(namer, self.index, *self.axis)
        values = self.body.numbers(columns)
        if not self.names and columns[0] == 0 and _are_classes(values):
            columns, values = columns[1:], values[:, 1:]
        edges = {*range(columns[0]), *range(columns[-1] + 1, len(self.names))} - {namer}
        texts = column_of(self.names[column] for column in self.numbered)
        x = None
        if self.numbered and (found := [*map(NUMBERED.fullmatch, texts.to_pylist())])[0]:
            x = pd.to_numeric([match[2] for match in found if match])
        elif self.numbered:
            x = to_stamps(texts, self.selection.tables.dates, "the header").utc
        x = x if x is not None and (x == x).all() and len(np.unique(x)) == len(x) else None
        ragged = np.ptp(self.body.widths) > 0 and not self.names
        lengths = np.searchsorted(columns, self.body.widths) if ragged else None
        names = None if namer is None else [n or i for i, n in enumerate(self.texts(namer))]
        return collection_of(values, names, x, lengths, self._details(sorted(edges)))

    def _columns(self) -> Collection:
        axis = self.axis or (() if self.index is None else (self.index,))
        x = self._x(axis) if axis else None
        var = self.selection.var
        columns = [self.column(var)] if var else self.values(self.index, *axis)
        names = [self.names[column] or column for column in columns] if self.names else None
        values = self.body.numbers(columns)
        if x is not None and len(np.unique(x)) < len(x):
            log.warning("%s: rows with the same date or step were averaged.", self.label)
            means = pd.DataFrame(values).groupby(x).mean()
            values, x = means.to_numpy(), np.unique(x)
        return collection_of(values.T, names, x)

    def _long(self) -> Collection:
        if (namer := self.namer) is None:
            raise DataError(
                f"Which column of {self.label} names the series? Give it with --name-column: "
                f"{listed(self.names) or 'its place, from 1'}."
            )
        numeric = self.values(namer, self.index, *self.axis)
        axis = self.axis or (tuple(numeric[:1]) if len(numeric) == 2 and not self.names else ())
        columns = [c for c in numeric if c not in axis]
        if self.selection.var:
            columns = [self.column(self.selection.var)]
        elif (plain := first(self.names, r"^(value|y)$")) in columns:
            columns = [plain]
        if len(columns) > 1:
            raise DataError(
                f"Which column of {self.label} holds the values? Name it with --var: "
                f"{listed(self.names[c] if self.names else str(c + 1) for c in columns)}."
            )
        x = self._x(axis) if axis else None
        owners, names = pd.factorize(self.texts(namer))
        spelt = pd.Index(names, dtype=str).str.normalize("NFKC").str.casefold().str.rstrip(".")
        if len(twins := names[spelt.duplicated(keep=False)]):
            log.warning(
                "%s: these are taken as different series: %s.", self.label, listed(twins, 6)
            )
        x = pd.Series(owners).groupby(owners).cumcount().to_numpy() if x is None else x
        others = sorted({*range(len(self.names))} - {namer, *axis, *columns})
        groups = self._details(others).groupby(owners)
        details = groups.first().loc[:, groups.nunique().max() <= 1]
        found = gathered(owners, x, self.body.numbers(columns)[:, 0], names, details)
        return replace(found, quantity=self.names[columns[0]] if self.names else "")


def _are_classes(values: np.ndarray) -> bool:
    """The UCR archive's files begin each row with a class: a few whole numbers, unlike the rest."""
    classes, next_ = values[:, 0], values[:, 1:2]
    few = 1 < len(np.unique(classes)) <= len(values) / 2
    return few and not (classes % 1).any() and next_.size > 0 and (next_ % 1 > 0).mean() > 0.9
