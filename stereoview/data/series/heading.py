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

    def kinds(row: int) -> list[Kind]:
        return [kind_of(text, block.mark) for text in block.row(row, 2 * _EDGE_COLUMNS)]

    def filled(row: int) -> int:
        return sum(map(bool, block.row(row, 2 * _EDGE_COLUMNS)))

    usual = np.median([filled(row) for row in np.linspace(0, len(block) - 1, 9).astype(int)])

    def is_data(row: int) -> bool:
        found = kinds(row)
        is_note = found[0] == "text" and found.count("number") < 2 and filled(row) < usual / 2
        return (
            "number" in found
            or (found[0] == "date" and found.count("date") == 1 and "text" not in found)
        ) and not is_note

    first = next(filter(is_data, range(min(len(block), _MOST_TITLE_LINES))), None)
    if first is None:
        raise DataError(f"{block.label} holds no numbers. Leave it out.")
    last = next(filter(is_data, range(len(block) - 1, -1, -1)))
    while (
        last + 1 < len(block)
        and usual > 1
        and (filled(last + 1) > 1 or "blank" in kinds(last + 1))
        and " " not in block.row(last + 1, 1)[0]
    ):
        last += 1
    above = max(
        range(first),
        key=lambda row: (min(filled(row), usual), -row if usual > 1 else row),
        default=None,
    )
    if (
        above is not None
        and block.widths[above] not in (block.widths[first] - 1, *block.widths[first : first + 9])
        and block.widths[above] < block.widths[first]
    ):
        above = None
    if above is not None and filled(above) < min(usual / 2 + 0.1, 2):
        above = None
    if (
        (above is None or filled(above) < filled(first) - 1)
        and first < last
        and _is_header(block.rows(slice(first, last + 1)))
    ):
        above, first = first, first + 1
    body = block.rows(slice(first, last + 1))
    width, names = int(body.widths.max()), None
    if above is not None:
        names = block.row(above)
        if len(names) == body.widths.min() - 1 and body.row(0)[-1]:  # R leaves row names unheaded
            names.insert(0, "")
        body = body.rows(~_repeats(body, block, above))
        width = len(names)
        _check_widths(body, width)
    return Heading(None if names is None else tuple(names), _column_kinds(body, width), body)


def _is_header(block: Block) -> bool:
    """Whether a first row with numbers names the columns, as `site,2001,2002` and `0,1,2` do."""
    cells, below = block.row(0, 2 * _EDGE_COLUMNS), block.rows(slice(1, None))
    own = [kind_of(text, block.mark) for text in cells]
    under = _column_kinds(below, len(cells))
    if any(a == "text" and b in ("number", "date") for a, b in zip(own[:1], under, strict=False)):
        return True
    steps = np.array(
        [measurement(t, block.mark)[0] for t, k in zip(cells, own, strict=True) if k == "number"]
    )
    if not (np.diff(steps) > 0).all() or len(steps) < 2:
        return False
    if re.fullmatch(r"(?i)|names?|id|series|site|station|label|class", cells[0]):
        return counts_up(steps) or bool(cells[0])
    if not counts_up(steps) or (steps % 1).any():
        return False
    following = np.array([measurement(text, block.mark)[0] for text in below.row(0, len(cells))])
    return 1700 < steps[0] < steps[-1] < 2200 or (
        steps[0] in (0, 1)
        and steps[1] == steps[0] + 1
        and (following % 1 > 0).any()
        and not counts_up(following[np.isfinite(following)])
    )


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
    if len(long) and (spare := long.cells(np.arange(width, long.widths.max()))).null_count < len(
        spare
    ):
        row = np.argmax(spare.is_valid()) // (len(spare) // len(long))
        raise DataError(
            f"{body.label}, line {long.lines[row]} has more cells than the header's {width}. Mend "
            "it, or put quotation marks around a cell that holds the separator."
        )


def _column_kinds(body: Block, width: int) -> tuple[Kind, ...]:
    """Names and details stand at a wide table's edges, so its middle is taken to be numbers."""
    preview = body.rows(np.unique(np.linspace(0, len(body) - 1, _PREVIEW_ROWS).astype(int)))
    kinds: list[Kind] = ["number"] * width
    for column in {*range(width)[:_EDGE_COLUMNS], *range(width)[-_EDGE_COLUMNS:]}:
        texts = preview.cells(column).drop_null().to_pylist()
        found: list[Kind] = [
            kind for text in texts if (kind := kind_of(tidy(text), body.mark)) != "blank"
        ]
        kinds[column] = max(_FILLED, key=found.count)
    return tuple(kinds)
