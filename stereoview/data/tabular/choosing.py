"""Choose rows by `where` and `max_depth`, and keep species apart."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.tabular.cells import BLANKS, Cells, Column, Table, each, spellings
from stereoview.data.tabular.days import to_stamps
from stereoview.data.tabular.layout import Layout
from stereoview.data.tabular.names import GENERA, first, listed, named, no_column, role, words
from stereoview.data.tabular.numbers import measurement, number, to_numbers
from stereoview.data.tabular.tally import Tally
from stereoview.data.tabular.values import heading_units, units_column
from stereoview.dates import period
from stereoview.errors import DataError, SettingError
from stereoview.reading import Selection

_CONDITION = re.compile(r"(.+?)(<=|>=|!=|<>|==?|<|>)(.*)", re.DOTALL)
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_IN_METRES = {"ft|feet|foot": 0.3048, "cm|centimet": 0.01, "fathom|fm": 1.8288, "m|met": 1.0}


@dataclass(frozen=True)
class Condition:
    name: str
    sign: str
    wanted: str

    @classmethod
    def of(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text.strip().replace("≤", "<=").replace("≥", ">="))):
            raise SettingError(
                f"where cannot be {text!r}: expected a column, one of = != < <= > >=, and a "
                "value, as in 'species=Karenia brevis' or 'salinity>30'."
            )
        sign = {"==": "=", "<>": "!="}.get(found[2], found[2])
        name, wanted = (side.strip().strip("'\"") for side in (found[1], found[3]))
        return cls(name, sign, " ".join(wanted.split()))

    def holds(self, column: Column, mark: str) -> np.ndarray:
        amount, wanted = number(self.wanted), self.wanted.casefold()
        if self.sign not in _ORDERS:
            spelt = BLANKS if wanted in ("", "na") else {wanted}
            same = each(column, lambda text: text.casefold() in spelt, bool)
            if not math.isnan(amount):
                same |= to_numbers(column, mark) == amount
            return same == (self.sign == "=")
        if not math.isnan(amount):
            values = to_numbers(column, mark, lambda text, own: measurement(text, own)[0])
            return _ORDERS[self.sign](values, amount)
        if re.match(r"\d{4}[-/]", wanted):
            return self.holds_at(to_stamps(column, "auto", self.name).utc)
        raise SettingError(
            f"In where, {self.sign} needs a number or a date, not {self.wanted!r}. "
            "For text, use = or !=."
        )

    def holds_at(self, times: np.ndarray) -> np.ndarray:
        start, end = period(self.wanted)
        if self.sign in _ORDERS:
            return _ORDERS[self.sign](times, start if self.sign in ("<", ">=") else end)
        return ((times >= start) & (times <= end)) == (self.sign == "=")


class Chooser:
    """Applies a selection to each table in turn, then judges what they gave together."""

    def __init__(self, selection: Selection, tally: Tally) -> None:
        self._conditions = [Condition.of(text) for text in selection.where or ()]
        self._max_depth, self._tally = selection.tables.max_depth, tally
        self._met = dict.fromkeys(self._conditions, False)
        self._seen: dict[Condition, dict[str, None]] = {c: {} for c in self._conditions}
        self._species: dict[str, tuple[str, str]] = {}
        self._shallowest = math.inf

    def columns(self, layout: Layout) -> list[int]:
        table = layout.table
        found = [*_species_columns(table), *(_column_of(c, layout) for c in self._conditions)]
        return found + (_depth_columns(table) if self._max_depth is not None else [])

    def chosen(self, layout: Layout, cells: Cells, times: np.ndarray) -> np.ndarray:
        """Every condition must hold, but several `=` on one column are alternatives."""
        chosen, either = np.ones(cells.count, bool), dict[int, np.ndarray]()
        for condition in self._conditions:
            index = _column_of(condition, layout)
            if (index,) == layout.dates:
                holds = condition.holds_at(times)
            else:
                holds = condition.holds(cells[index], layout.mark)
            if len(taxon := _species_columns(layout.table)) == 2 and index == taxon[1]:
                whole = condition.holds(_joined(cells, taxon), layout.mark)
                holds = holds | whole if condition.sign == "=" else holds & whole
            self._met[condition] |= bool(holds.any())
            if not self._met[condition]:
                self._seen[condition] |= dict.fromkeys(spellings(cells[index])[0])
            if condition.sign == "=":
                either[index] = either.get(index, False) | holds
            else:
                chosen &= holds
        return np.logical_and.reduce([chosen, *either.values()]) if either else chosen

    def shallow(self, layout: Layout, cells: Cells, kept: np.ndarray) -> np.ndarray:
        if self._max_depth is None:
            return kept
        depths = _depths(layout, cells)
        self._tally.leave_out("no depth", np.flatnonzero(kept & np.isnan(depths)), cells)
        self._shallowest = np.fmin.reduce(depths[kept], initial=self._shallowest)
        return kept & (depths <= self._max_depth + 1e-9)

    def note_species(self, layout: Layout, cells: Cells, kept: np.ndarray) -> None:
        taxon = _species_columns(layout.table)
        asked = {_column_of(c, layout) for c in self._conditions if c.sign == "="}
        if not taxon or taxon[-1] in asked:
            return
        column = _joined(cells, taxon)
        texts = spellings((column if kept.all() else column.filter(kept)).unique())[0]
        heading = layout.table.names[taxon[-1]]
        # A column headed `name` holds sites as often as species.
        if words(heading) != "name" or re.search(GENERA, " ".join(texts).lower()):
            for text in texts:
                if text.lower() not in BLANKS:
                    self._species.setdefault(text.casefold().replace("_", " "), (text, heading))

    def check(self, label: str, any_kept: bool) -> None:
        for condition in self._conditions:
            if not self._met[condition] and self._seen[condition]:
                raise DataError(
                    f"No row of {label} has {condition.name}{condition.sign}{condition.wanted}. "
                    f"That column holds: {_described(self._seen[condition])}."
                )
        if not any_kept and math.isfinite(self._shallowest):
            raise DataError(
                f"No sample lies within {self._max_depth:g} m of the surface: the shallowest is "
                f"at {self._shallowest:g} m. Raise --max-depth."
            )
        if not any_kept and len(self._conditions) > 1 and not self._tally.reasons:
            raise DataError(f"No row of {label} meets every --where at once. Leave one out.")
        # K. brevis is Karenia brevis.
        short = {re.sub(r"^(\w)\w+ ", r"\1 ", name) for name in self._species if "." not in name}
        found = [
            spelt
            for name, spelt in self._species.items()
            if not ("." in name and re.sub(r"^(\w)\. ?", r"\1 ", name) in short)
        ]
        if len(found) > 1:
            raise DataError(
                f"{label} holds several species or quantities: "
                f"{listed(sorted(text for text, _ in found))}. "
                f'Choose one, as in --where "{found[0][1]}={found[0][0]}".'
            )


def _described(texts: Iterable[str]) -> str:
    texts = sorted(text for text in texts if text.lower() not in BLANKS)
    amounts = np.array([number(text) for text in texts[:: len(texts) // 100_000 + 1]])
    if len(texts) > 20 and not np.isnan(amounts).any():
        return f"numbers from {amounts.min():g} to {amounts.max():g}"
    return listed(texts) or "nothing"


def _joined(cells: Cells, indices: list[int]) -> Column:
    if len(indices) == 1:
        return cells[indices[0]]
    parts = [cells[index] for index in indices]
    joined = pc.binary_join_element_wise(*parts, pa.scalar(" "), null_handling="replace")
    return pc.if_else(pc.match_substring(parts[1], " ").fill_null(False), parts[1], joined)


def _species_columns(table: Table) -> list[int]:
    found = [role(table.names, "genus"), role(table.names, "species")]
    if found == [None, None]:
        found = [first(table.names, r"^name$")]
    if found == [None] and table.mentions(GENERA):  # whatever its heading, a column of taxa
        found = [next((i for i in range(len(table.names)) if _are_taxa(table.preview(i))), None)]
    return [index for index in found if index is not None]


def _are_taxa(texts: list[str]) -> bool:
    taxa = [
        re.match(rf"(?i)(\w\. ?|pseudo-?)?({GENERA})\b[ _.\w()-]{{0,30}}$", text) for text in texts
    ]
    return 3 * sum(map(bool, taxa)) > len(taxa)


def loosely_named(table: Table, wanted: str) -> int | None:
    """A column by its name, by what it holds, or by a word that only its name has."""
    if (index := named(table.names, wanted)) is not None:
        return index
    word = words(wanted)
    if word == "species" and _species_columns(table):
        return _species_columns(table)[-1]
    if word in ("date", "lon", "lat", "depth", "site"):
        return role(table.names, word)
    found = [
        index
        for index, name in enumerate(map(words, table.names))
        if word and re.search(rf"\b{word}", name) and not re.search(r"\b(units?|qa|flag)$", name)
    ]
    return found[0] if len(found) == 1 and not re.search(r"\d", wanted) else None


def _column_of(condition: Condition, layout: Layout) -> int:
    if (index := loosely_named(layout.table, condition.name)) is None:
        raise no_column(layout.table.label, condition.name, layout.table.names)
    return index


def _depth_columns(table: Table) -> list[int]:
    if (index := role(table.names, "depth")) is None:
        raise DataError(
            f"{table.label} has no column of sample depths, so --max-depth cannot apply. Name one "
            f"as in --where 'COLUMN<=5', from: {listed(table.names, 60)}."
        )
    units = units_column(table, index, shared=False)
    return [index] if units is None else [index, units]


def _metres_in(units: str, default: float) -> float:
    found = (m for names, m in _IN_METRES.items() if re.search(rf"\b({names})", words(units)))
    return next(found, default)


def _depths(layout: Layout, cells: Cells) -> np.ndarray:
    """In metres, downward whichever sign the table uses."""
    table = layout.table
    index, *units = _depth_columns(table)
    usual = _metres_in(heading_units(table, index) or table.names[index], 1.0)
    scale = each(cells[units[0]], lambda text: _metres_in(text, usual)) if units else usual

    def depth(text: str, mark: str) -> float:
        at_surface = re.fullmatch(r"(?i)surf(ace)?|sfc|s", text)
        return 0.0 if at_surface else measurement(re.sub(r" ?[a-zA-Z]+$", "", text), mark)[0]

    own = each(cells[index], lambda text: _metres_in(text, math.nan))
    return np.abs(to_numbers(cells[index], layout.mark, depth)) * np.where(own > 0, own, scale)
