"""Count the rows that were left out or read by a rule, so that none goes unreported."""

import logging
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from stereoview.data.tabular.cells import Cells, Column, each, is_blank
from stereoview.data.tabular.numbers import MISSING_CODES, number
from stereoview.errors import DataError

log = logging.getLogger(__name__)


class Needed(NamedTuple):
    """A column that every row needs, and the rows in which it gave nothing."""

    what: str  # date, longitude, latitude or value
    name: str
    column: Column
    missing: np.ndarray


_FLAGS = {"date": "--date-column", "longitude": "--lon-column", "latitude": "--lat-column"}


class Tally:
    def __init__(self) -> None:
        self._left_out, self._notes = Counter[str](), Counter[str]()
        self._firsts: dict[str, str] = {}

    def note(self, rule: str, count: int) -> None:
        self._notes += Counter({rule: int(count)})

    def leave_out(
        self, reason: str, rows: np.ndarray, cells: Cells, column: Column | None = None
    ) -> None:
        if len(rows):
            self._left_out[reason] += len(rows)
            if reason not in self._firsts:
                text = "" if column is None else f": {str(column[int(rows[0])])[:40]!r}"
                self._firsts[reason] = cells.place(int(rows[0])) + text

    def sift(self, cells: Cells, chosen: np.ndarray, needs: list[Needed]) -> np.ndarray:
        """The chosen rows that have all they need. A column that is mostly unreadable stops all."""
        lacking = np.logical_or.reduce([need.missing for need in needs])
        self.leave_out("cells that do not fit the header", np.array(cells.misfits), cells)
        rows = np.flatnonzero(lacking & chosen)
        if not rows.size:
            return chosen
        blanks = [is_blank(need.column.take(rows)) for need in needs]
        open_ = ~np.logical_and.reduce(blanks)  # an empty row is no row
        if len(needs) > 2:
            aside = open_ & np.logical_and.reduce([need.missing[rows] for need in needs[:3]])
            self.leave_out("no date or place, as a total or a note has", rows[aside], cells)
            open_ &= ~aside
        judged = open_.copy()
        for need, blank in zip(needs, blanks, strict=True):
            missing = need.missing[rows]
            unread = missing & ~blank & judged
            if unread.any():
                unread &= ~_is_code(need.column.take(rows))
            if unread.sum() > np.count_nonzero(chosen & ~need.missing):
                raise _unreadable(need, rows[unread], cells)
            self.leave_out(f"an unreadable {need.what}", rows[unread & open_], cells, need.column)
            self.leave_out(f"no {need.what}", rows[missing & ~unread & open_], cells)
            open_ &= ~missing
        return chosen & ~lacking

    @property
    def reasons(self) -> str:
        return "; ".join(
            f"{count:,} with {reason} ({'first in ' * (count > 1)}{self._firsts[reason]})"
            for reason, count in self._left_out.items()
        )

    def reported(self) -> dict[str, Any]:
        """Warn of what was counted, and give it as attributes."""
        notes = "; ".join(f"{count:,} {rule}" for rule, count in self._notes.items())
        if self._left_out:
            log.warning("Rows left out: %s.", self.reasons)
        if notes:
            log.warning("Rows read by a rule: %s.", notes)
        count = self._left_out.total()
        return {"rows_left_out": count, "left_out": self.reasons, "read_by_rule": notes}


def _is_code(column: Column) -> np.ndarray:
    return each(column, lambda text: number(text) in MISSING_CODES, bool)


def _unreadable(need: Needed, rows: np.ndarray, cells: Cells) -> DataError:
    text = str(need.column[int(rows[0])])[:40]
    return DataError(
        f"{cells.place(int(rows[0]))}: {text!r} in {need.name!r} is not a "
        f"{'number' if need.what == 'value' else need.what}, nor is most of that column. Mend it, "
        f"or name another with {_FLAGS.get(need.what, '--var')}."
    )
