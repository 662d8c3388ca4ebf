"""Which column holds the values, and in what units."""

import math
import re

from stereoview.data.quantity import CELLS_PER_LITRE
from stereoview.data.tabular.cells import Table
from stereoview.data.tabular.names import (
    NOT_VALUES,
    VALUES,
    first,
    listed,
    matches,
    named,
    no_column,
    words,
)
from stereoview.data.tabular.numbers import measurement
from stereoview.errors import DataError


class UnknownValuesError(DataError):
    """No one column is the likeliest to hold the values."""


def value_column(table: Table, wanted: str | None, taken: list[int]) -> int:
    """The column named, or the likeliest. Between equals, such as two species, the user chooses."""
    names = table.names
    others = [index for index in range(len(names)) if index not in taken]
    if wanted is not None:
        if (index := named(names, wanted)) is None:
            raise no_column(table.label, wanted, (names[index] for index in others))
        return index

    def holds_numbers(index: int) -> bool:
        cells = table.preview(index)
        return not cells or any(not math.isnan(measurement(cell)[0]) for cell in cells)

    # Units in brackets may hold any word, as mg/day does.
    aside = matches(tuple(re.sub(r"[(\[].*", "", name) for name in names), (NOT_VALUES,))
    measured = [index for index in others if index not in aside]
    tiers = [[i for i in matches(names, (pattern,)) if i in measured] for pattern in VALUES]
    numeric = ([i for i in tier if holds_numbers(i)] for tier in (*tiers, measured))
    found = next(filter(None, numeric), None) or next(filter(None, tiers), [])
    if len(found) != 1:
        choices = listed((names[index] for index in found or others), 60) or "it has no other"
        raise UnknownValuesError(
            f"Which column of {table.label} holds the values? Name it with --var: {choices}. "
            "If each row is only a detection, give --var none."
        )
    return found[0]


def units_column(table: Table, index: int, *, shared: bool = True) -> int | None:
    """The column that gives another's units, row by row. A plain `units` is `shared`."""
    stem = re.escape(re.sub(r" ?(measure )?value$", "", words(table.names[index])))
    own = rf"^{stem}( value| measure)* (units?|uom)( code)?$"
    return first(table.names, own, *[r"^(result )?(units?|uom)$"] * shared)


def heading_units(table: Table, index: int) -> str:
    """As the units row or the brackets in the name state them."""
    bracketed = re.findall(r"[(\[]([^)\]]+)[)\]]", table.names[index])
    return table.units[index] or (bracketed[-1].strip() if bracketed else "")


def usual_units(name: str, stated: str, about_karenia: bool) -> str:
    """Counts of cells have one spelling, and are per litre unless the table says otherwise."""
    if not re.search("|".join(VALUES[: 1 + about_karenia]), words(f"{name} {stated}")):
        return stated
    if not stated:
        scaled = re.search(r"\blog|\bln\b|percent|\bpct\b|\bm\b", words(name))
        return "" if scaled else "cells/mL" if "ml" in words(name).split() else CELLS_PER_LITRE
    volume = re.fullmatch(
        r"(?i)(?:cells?|no\.?|n|#|count)?[ ._]?(?:/|per|)[ _]?"
        r"(m|milli)?l(?:itre|iter)?(?:\^?-1|⁻¹)?",
        stated,
    )
    if not volume:
        return stated
    return "cells/mL" if volume[1] else CELLS_PER_LITRE
