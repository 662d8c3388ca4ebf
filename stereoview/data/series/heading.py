"""Where a table of series begins, and what each of its columns holds."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from stereoview.data.series.sheet import Block
from stereoview.data.tabular.cells import BLANKS
from stereoview.data.tabular.content import tidy
from stereoview.data.tabular.numbers import measurement
from stereoview.errors import DataError

Kind = Literal["number", "date", "text", "blank"]

_FILLED: tuple[Kind, ...] = ("number", "date", "text")
_MOST_TITLE_LINES, _PREVIEW_ROWS, _EDGE_COLUMNS = 100, 40, 30
_FIRST_CELLS = 60
_CORNER = re.compile(r"(?i)|names?|id|series|site|station|label|class")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)([a-z]+,? )?(\d{{1,4}}[-/. ]+\d\d?[-/. ]+\d{{1,4}}|\d{{4}}[-/]\d\d?$"
    rf"|\d{{1,4}}[a-z]{{0,2}}[-/. ]*{_MONTH}[-/., ]*\d|{_MONTH}[-/. ]+\d)"
)


def kind_of(text: str, mark: str = ".") -> Kind:
    if text.lower() in BLANKS:
        return "blank"
    if re.search(r"\d", text) and not math.isnan(measurement(text, mark)[0]):
        return "number"
    return "date" if _DATE.match(text) else "text"


def counts_up(values: np.ndarray) -> bool:
    """Whether these rise in even steps, as an axis or an index does."""
    steps = np.diff(values)
    return len(steps) > 1 and bool(steps.min() > 0 and steps.max() < 1.02 * steps.min())


@dataclass(frozen=True)
class Heading:
    names: tuple[str, ...] | None
    kinds: tuple[Kind, ...]  # of each column's cells
    body: Block


def heading_of(block: Block) -> Heading:
    """Titles, a row of units, repeats of the header and closing notes are left out of the body."""
    usual = float(np.median([_filled(block, row) for row in _spread(len(block), 9)]))
    rows = range(len(block))
    first = next((row for row in rows[:_MOST_TITLE_LINES] if _is_data(block, row, usual)), None)
    if first is None:
        raise DataError(f"{block.label} holds no numbers. Leave it out.")
    last = next(row for row in reversed(rows) if _is_data(block, row, usual))
    above = _names_row(block, first, usual)
    is_thin = above is None or _filled(block, above) < _filled(block, first) - 1
    if is_thin and first < last and _is_header(block.rows(slice(first, last + 1))):
        above, first = first, first + 1
    body = block.rows(slice(first, last + 1))
    if above is None:
        return Heading(None, _column_kinds(body, int(body.widths.max())), body)
    names = block.row(above)
    if len(names) == body.widths.min() - 1 and body.row(0)[-1]:  # R leaves row names unheaded
        names.insert(0, "")
    body = body.rows(~_repeats(body, block, above))
    _check_widths(body, len(names))
    return Heading(tuple(names), _column_kinds(body, len(names)), body)


def _spread(count: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, most).astype(int))


def _filled(block: Block, row: int) -> int:
    return sum(map(bool, block.row(row, _FIRST_CELLS)))


def _is_data(block: Block, row: int, usual: float) -> bool:
    """`usual` is how many of a row's first cells are filled."""
    cells = block.row(row, _FIRST_CELLS)
    kinds = [kind_of(text, block.mark) for text in cells if text]
    if kinds[:1] == ["text"] and kinds.count("number") < 2 and len(kinds) < usual / 2:
        return False  # as in "Year:, 2020"
    is_dated = kinds.count("date") == 1 and (kinds[0] == "date" or len(kinds) >= usual > 2)
    is_unobserved = kinds.count("blank") >= max(len(kinds) - 1, 1) and "-" not in cells
    return "number" in kinds or is_dated or is_unobserved


def _names_row(block: Block, first: int, usual: float) -> int | None:
    """Of the rows above the data, the fullest; a row of units comes after its names."""
    wide = (r for r in range(first) if block.widths[r] >= block.widths[first : first + 9].min() - 1)
    rows = [row for row in wide if _filled(block, row) >= min(usual, 2)]
    if usual <= 1:
        return max(rows, default=None)
    return max(rows, key=lambda row: min(_filled(block, row), usual), default=None)


def _is_header(block: Block) -> bool:
    """Whether a first row with numbers names the columns, as `site,2001,2002` and `0,1,2` do."""

    def numbers(row: int) -> np.ndarray:
        found = np.array([measurement(t, block.mark)[0] for t in block.row(row, _FIRST_CELLS)])
        return found[np.isfinite(found)]

    corner, steps, following = block.row(0, 1)[0], numbers(0), numbers(1)
    if kind_of(corner) == "text" and _column_kinds(block.rows(slice(1, None)), 1) != ("text",):
        return True
    if _CORNER.fullmatch(corner):
        return counts_up(steps) or (bool(corner) and bool((np.diff(steps) > 0).all()))
    if not counts_up(steps) or (steps % 1).any():
        return False
    are_places = steps[0] in (0, 1) and steps[1] == steps[0] + 1
    are_years = 1700 < steps[0] < steps[-1] < 2200
    return are_years or (are_places and bool((following % 1).any()) and not counts_up(following))


def _repeats(body: Block, block: Block, header: int) -> np.ndarray:
    cells = block.rows([header]).cells(np.arange(min(block.widths[header], 3))).to_pylist()
    same = np.ones(len(body), bool)
    for column, text in enumerate(cells):
        if text is None:
            same &= np.array(body.cells(column).is_null())
        else:
            same &= np.array(pc.equal(body.cells(column), text).fill_null(False))
    return same & any(kind_of(tidy(text or "")) in ("text", "blank") for text in cells)


def _check_widths(body: Block, width: int) -> None:
    long = body.rows(body.widths > width)
    spare = long.cells(np.arange(width, body.widths.max(initial=0)))
    if spare.null_count < len(spare):
        row = np.argmax(spare.is_valid()) // (len(spare) // len(long))
        raise DataError(
            f"{body.label}, line {long.lines[row]} has more cells than the header's {width}. Mend "
            "it, or put quotation marks around a cell that holds the separator."
        )


def _column_kinds(body: Block, width: int) -> tuple[Kind, ...]:
    """Names and details stand at a wide table's edges, so its middle is taken to be numbers."""
    preview = body.rows(_spread(len(body), _PREVIEW_ROWS))
    kinds: list[Kind] = ["number"] * width
    for column in {*range(width)[:_EDGE_COLUMNS], *range(width)[-_EDGE_COLUMNS:]}:
        texts = preview.cells(column).drop_null().to_pylist()
        found: list[Kind] = [
            kind for text in texts if (kind := kind_of(tidy(text), body.mark)) != "blank"
        ]
        kinds[column] = max(_FILLED, key=found.count)
    return tuple(kinds)
