"""A table that gives each case a label: by its file's name, by its date, or in order."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from unicodedata import normalize

import numpy as np
import pandas as pd

from stereoview.data.table import WORKBOOKS, sheets_of, to_dates
from stereoview.data.tabular.cells import BLANKS, Table, column_of, each
from stereoview.data.tabular.content import text_of, tidy
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.names import ROLES, first, listed, matches, named, no_column
from stereoview.data.tabular.numbers import decimal_mark, number, to_numbers
from stereoview.dates import period
from stereoview.errors import DataError, SettingError
from stereoview.reading import Tables

MOST_BYTES = 50_000_000
_KEY = r"^((file|image|scan|subject|participant|case) ?(name|id|path)?|patient ?id|path|name|id)$"
_LABEL = r"^(groups?|labels?|class|category|condition|diagnosis|state|status|outcome|score)$"
_WHEN = (r"^(start|from)( date)?$", *ROLES["date"], *ROLES["year"])
_UNTIL = r"^(end|to|until)( date)?$"
_DECIMAL = re.compile(r"\W?\d+,\d{2,}(e[-+]?\d+)?", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labels:
    path: Path
    names: Names
    columns: list[list[str]]
    wanted: str | None

    def of_files(self, files: list[Path]) -> list[str] | None:
        """Each file's label, blank if it has none. None if the table is by date."""
        aliases = _aliases(files)
        found = [[aliases.get(_key(text), -1) for text in column] for column in self.columns]
        counts = [len(set(rows) - {-1}) for rows in found]
        keys = self._keys()
        key = max(keys or range(len(counts)), key=counts.__getitem__)
        is_key = len(counts) > 1 and counts[key] > (0 if keys else len(found[key]) / 2)
        if not is_key and self._when() is not None:
            return None
        if not is_key and not keys:
            return self.in_order(len(files), "files")
        if not is_key:
            raise DataError(
                f"No label in {self.path} matches a file: it has {listed(self.columns[key], 3)}, "
                f"and the files are {listed((file.name for file in files), 3)}. Give each "
                "file's name beside its label."
            )
        labels, texts = [""] * len(files), self._labels([key])
        for row, text in zip(found[key], texts, strict=True):
            if row >= 0:
                labels[row] = self._agreed(labels[row], text, files[row].name)
        rows = zip(self.columns[key], found[key], strict=True)
        if strays := [name for name, row in rows if row < 0 and name]:
            log.warning("These rows of %s match no file: %s.", self.path, listed(strays, 5))
        return labels

    def of_frames(self, times: np.ndarray | None, count: int) -> list[str]:
        """Each frame's label, blank if no row's date covers it."""
        start = self._when()
        if start is None or times is None:
            return self.in_order(count, "cases")
        until, month = first(self.names, _UNTIL), first(self.names, *ROLES["month"])
        dates, used = self.columns[start], [start, until]
        if month is not None and matches((self.names[start],), ROLES["year"]):
            dates, used = (
                [*map("-".join, zip(dates, self.columns[month], strict=True))],
                [*used, month],
            )
        firsts = self._spans(dates)
        lasts = firsts if until is None else self._spans(self.columns[until])
        labels = [""] * count
        for text, (begin, _), (_, end) in zip(self._labels(used), firsts, lasts, strict=True):
            for frame in range(np.searchsorted(times, begin), np.searchsorted(times, end, "right")):
                labels[frame] = self._agreed(labels[frame], text, str(times[frame]))
        if not any(labels):
            raise DataError(
                f"No date in {self.path} matches a frame: it has {listed(dates, 3)}, and the "
                f"frames run from {times[0]} to {times[-1]}. Check the dates."
            )
        return labels

    def in_order(self, count: int, what: str) -> list[str]:
        labels = self._labels([*self._keys(), self._when()])
        if len(labels) != count:
            raise DataError(
                f"{self.path} has {len(labels):,} labels for {count:,} {what}. Give one for each, "
                "in order, or add a column of file names or dates."
            )
        log.warning("The labels are taken to be in the order of the %s.", what)
        return labels

    def _keys(self) -> list[int]:
        """The columns that may name files: by their heading, or as text that never repeats."""
        distinct = (
            index
            for index, column in enumerate(self.columns)
            if len(set(column)) == len(column) > 2 and np.isnan(numbers_in(column)).all()
        )
        return [*matches(self.names, (_KEY,))] or [i for i in distinct if i != self._when()]

    def _when(self) -> int | None:
        return first(self.names, *_WHEN) if self.names[1:] else None

    def _labels(self, taken: list[int | None]) -> list[str]:
        if self.wanted:
            if (index := named(self.names, self.wanted)) is None:
                raise no_column(str(self.path), self.wanted, self.names)
            return self.columns[index]
        free = [i for i, column in enumerate(self.columns) if i not in taken and any(column)]
        free = [i for i in free if self.names[i] or not any(self.names)] or free
        headed = [i for i in matches(self.names, (_LABEL,)) if i not in taken]
        likely = headed or free
        if len(likely) > 1:
            raise DataError(
                f"{self.path} has several columns that could be the labels. Choose with "
                f"--label-column: {listed(self.names[i] for i in likely) or 'add a header'}."
            )
        if not likely:
            raise DataError(f"{self.path} has no column of labels. Add one, headed group.")
        if not headed and self.names[likely[0]]:
            log.warning("Using the column %s for the labels.", self.names[likely[0]])
        return self.columns[likely[0]]

    def _agreed(self, old: str, new: str, case: str) -> str:
        if old and new and old.casefold() != new.casefold():
            raise DataError(f"{self.path} labels {case} both {old!r} and {new!r}. Keep one.")
        return old or new

    def _spans(self, dates: list[str]) -> list[tuple[np.datetime64, np.datetime64]]:
        if not all(re.fullmatch(r"\d{4}([-/]\d.*)?", date) for date in dates):
            stamps = to_dates(pd.Series(dates, name=self.path.name), "auto")
            spelt = stamps.dt.strftime("%Y-%m-%dT%H:%M:%S").str.removesuffix("T00:00:00")
            dates = spelt.where(stamps.notna(), pd.Series(dates)).tolist()
        try:
            return [period(date) for date in dates]
        except SettingError as error:
            raise DataError(f"{self.path}: {error}") from error


def numbers_in(texts: list[str]) -> np.ndarray:
    return to_numbers(column_of(texts), decimal_mark(texts))


def read_labels(path: Path, wanted: str | None, tables: Tables) -> Labels:
    if not path.is_file():
        raise DataError(f"There is no file {path}. Check its name and folder.")
    if path.stat().st_size > MOST_BYTES:
        raise DataError(f"{path} is past the limit of {MOST_BYTES:,} bytes for a table of labels.")

    def is_header(names: Names) -> bool:
        known = matches(names, (_KEY, _LABEL, *_WHEN)) or (
            wanted and named(names, wanted) is not None
        )
        return bool(known) and sum(map(bool, names)) > 1

    if path.suffix.lower() not in WORKBOOKS and (lone := _one_column(path)):
        return Labels(path, lone[0], [_unblanked(lone[1])], wanted)
    sheets = sheets_of(path, tables, is_header)
    headed = bool(sheets)
    sheets = sheets or sheets_of(path, tables, lambda names: sum(map(bool, names)) > 1)
    if not sheets:
        raise DataError(f"{path} is not a table of labels. Give it the columns file and group.")
    table = Table(sheets)
    cells = table.read(range(len(table.names)), blanks=("",))
    if cells.misfits:
        raise DataError(f"{cells.place(cells.misfits[0])} has more cells than the header. Mend it.")
    names, columns = table.names, [each(cells[i], str, object) for i in range(len(table.names))]
    # Labels have no units, so a first row that looks like them, as sub-1 does, is a case.
    rows = [row for row in (table.units, *zip(*columns, strict=True)) if any(row) and row != names]
    rows = [row for row in rows if not row[0].startswith("#")]
    if not headed and any(re.search(r"\d|\.\w+$", name) for name in names):
        names, rows = ("",) * len(names), [names, *rows]
    if not rows:
        raise DataError(f"{path} has a header and no labels. Add a row for each case.")
    return Labels(path, names, [_unblanked(column) for column in zip(*rows, strict=True)], wanted)


def _unblanked(texts: Iterable[str]) -> list[str]:
    # "none" is a fine label, as for a year with no bloom.
    return ["" if text.lower() in BLANKS - {"none"} else normalize("NFKC", text) for text in texts]


def _one_column(path: Path) -> tuple[Names, list[str]] | None:
    """The heading, if any, and the labels of a file that has one on each line."""
    lines = map(tidy, text_of(path).decode(errors="replace").replace("\t", ";").splitlines())
    texts = [line.rstrip(",;") for line in lines if line.strip(",; ") and line[0] != "#"]
    if not texts:
        raise DataError(f"{path} is empty. Give it a label for each case.")
    parted = sum(bool(re.search("[,;|]", text)) and not _DECIMAL.fullmatch(text) for text in texts)
    spaced = len(set(texts)) == len(texts) and sum(" " in text for text in texts)
    if max(parted, spaced) > len(texts) / 2:
        return None
    alone = texts.count(texts[0]) == 1 and np.isnan(number(texts[0]))
    headed = alone and texts[0].lower() not in BLANKS
    return ((texts[0],), texts[1:]) if headed else (("",), texts)


def _key(text: str) -> str:
    text = normalize("NFKC", text).casefold().replace("\\", "/").removeprefix("./")
    return str(int(text)) if text.isdecimal() and len(text) < 20 else text


def _aliases(files: list[Path]) -> dict[str, int]:
    """What a table may call each file: its path, name, folder, the name's start, or its number."""
    found = defaultdict[tuple[int, str], set[int]](set)
    for index, file in enumerate(files):
        parts = PurePath(file.absolute()).parts
        stem = re.sub(r"(\.[A-Za-z]\w*)+$", "", file.name)
        exact = [file.absolute().as_posix(), stem, *("/".join(parts[-n:]) for n in (1, 2, 3))]
        starts = [stem[: gap.start()] for gap in re.finditer(r"[_. -]", stem)]
        numbers = ([digits] for digits in re.findall(r"\d+", stem))
        for rank, names in enumerate((exact, starts, parts[-3:-1], *numbers)):
            for name in names:
                found[rank, _key(name)].add(index)
    surest_last = sorted(found.items(), key=lambda item: -item[0][0])
    return {name: min(which) for (_, name), which in surest_last if len(which) == 1}
