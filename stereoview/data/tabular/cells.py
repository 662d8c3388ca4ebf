"""Parse sheets into columns of text, and remember where each row came from."""

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from stereoview.data.sources import damaged
from stereoview.data.tabular.content import tidy
from stereoview.data.tabular.header import MOST_COLUMNS, Sheet
from stereoview.errors import DataError

Column = Any  # a pyarrow array of strings, null where a cell is empty

BLANKS = {"", "na", "n/a", "n.a.", "nan", "null", "none", "-", "--", "–", "—", ".", "?", "#n/a"}
BLANKS |= {"missing", "no data", "not sampled", "mm", "nat", "<null>", "<na>", "\\n"}
_PREVIEW_BYTES = 8000
_PREVIEW_ROWS = 10
_BLOCK_BYTES = 4_000_000


def spellings(column: Column) -> tuple[list[str], np.ndarray]:
    """The distinct texts, and each row's index among them: agencies repeat most cells."""
    coded = column.dictionary_encode(null_encoding="encode")
    return [tidy(text or "") for text in coded.dictionary.to_pylist()], coded.indices.to_numpy()


def each(column: Column, parse: Callable[[str], Any], dtype: type = float) -> np.ndarray:
    texts, codes = spellings(column)
    return np.array([parse(text) for text in texts], dtype)[codes]


def is_blank(column: Column) -> np.ndarray:
    return each(column, lambda text: text.lower() in BLANKS, bool)


def column_of(texts: Iterable[str | None]) -> Column:
    return pa.array(texts, pa.string())


@dataclass(frozen=True)
class Cells:
    columns: dict[int, Column]
    count: int
    misfits: list[int]  # rows with more cells than the header, or cut short; left empty
    place: Callable[[int], str]  # a row's file and line

    def __getitem__(self, index: int) -> Column:
        return self.columns[index]


class Table:
    """Sheets that share a header. They are parsed as one, which is what makes a folder quick."""

    def __init__(self, sheets: list[Sheet]) -> None:
        self.label, self._sheets = sheets[0].label, sheets
        self.names, self.units, self._separator = sheets[0].header
        if len(self.names) > MOST_COLUMNS:
            raise DataError(f"{self.label} is past the limit of {MOST_COLUMNS:,} columns.")
        self._body = sheets[0].body
        if len(sheets) > 1:
            ends = (b"\n" * _is_open(sheet.body) for sheet in sheets)
            parts = zip((sheet.body for sheet in sheets), ends, strict=True)
            self._body = memoryview(b"".join(piece for part in parts for piece in part))
        self._start = str(self._body[:_PREVIEW_BYTES], "utf-8", "ignore")
        self.line_count = _line_count(self._body)

    @cached_property
    def _preview(self) -> list[list[str]]:
        lines = self._start.split("\n")
        whole = lines[: -1 if len(self._body) > _PREVIEW_BYTES else None]
        filled = (line for line in whole if line.strip(f"{self._separator}\r "))
        return [self._cells_of(line) for line in islice(filled, _PREVIEW_ROWS)]

    def preview(self, index: int) -> list[str]:
        """The first few cells of a column, without the blank ones."""
        cells = (tidy(row[index]) for row in self._preview if index < len(row))
        return [cell for cell in cells if cell.lower() not in BLANKS]

    def mentions(self, words: str) -> bool:
        """Whether its start holds one of some words, which have bars between them."""
        start = " ".join([*self.names, self._start]).lower()
        return any(word in start for word in words.split("|"))

    def read(self, indices: Iterable[int], *, blanks: tuple[str, ...] = ("", "NA")) -> Cells:
        """Some columns of every row, the empty rows included."""
        indices = sorted(set(indices))
        names, uneven = [str(index) for index in indices], {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            uneven[row.number - 1] = row.text
            return "skip"

        if not self.line_count:
            return Cells(dict.fromkeys(indices, column_of([])), 0, [], str)
        try:
            parsed = pyarrow.csv.read_csv(
                pa.BufferReader(self._body),
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # with threads, an uneven row has no number
                    block_size=_BLOCK_BYTES,
                    column_names=[str(index) for index in range(len(self.names))],
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=blanks,
                    strings_can_be_null=True,
                    include_columns=names,
                ),
            )
        except pa.ArrowInvalid as error:
            self._first_lines()
            raise damaged(self.label, error) from error
        count = parsed.num_rows + len(uneven)
        lines = range(count) if count == self.line_count else self._first_lines()
        columns = {int(n): _whole(column) for n, column in zip(names, parsed.columns, strict=True)}
        misfits = self._put_back(uneven, columns, count) if uneven else []
        return Cells(columns, count, misfits, lambda row: self._place(lines[row]))

    def _cells_of(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self._separator, skipinitialspace=True), [])
        except csv.Error:
            return []

    def _put_back(
        self, uneven: dict[int, str], columns: dict[int, Column], count: int
    ) -> list[int]:
        """Rows may lack their last empty cells, or have spare ones. Any other does not fit."""
        width = len(self.names)
        rows = {number: self._cells_of(text) for number, text in uneven.items()}
        misfits = [number for number, row in rows.items() if any(map(tidy, row[width:]))]
        if list(rows) == [count - 1] and _is_open(self._body) and 2 < len(rows[count - 1]) < width:
            misfits = [count - 1]  # its last number may have lost digits
        rows |= {number: [] for number in misfits}
        aside = np.zeros(count, bool)
        aside[list(rows)] = True
        order = np.argsort(np.argsort(aside, kind="stable"), kind="stable")
        for index, column in columns.items():
            cells = column_of(row[index] or None if row[index:] else None for row in rows.values())
            columns[index] = pa.concat_arrays([column, cells]).take(order)
        return misfits

    def _first_lines(self) -> list[int]:
        """Each row's line, where cells hold line breaks. A stray quote would swallow rows."""
        lines = io.TextIOWrapper(io.BytesIO(self._body), "utf-8", newline="")
        reader, firsts = csv.reader(lines, delimiter=self._separator, strict=True), [0]
        try:
            for _ in reader:
                firsts.append(reader.line_num)
        except csv.Error as error:
            raise DataError(
                f"{self._place(firsts[-1])}: a quotation mark is not closed. Mend it, or copy the "
                "file again if it was cut short."
            ) from error
        return firsts

    def _place(self, line: int) -> str:
        for sheet in self._sheets:
            if sheet is self._sheets[-1] or line < (count := _line_count(sheet.body)):
                break
            line -= count
        return f"{sheet.label}, line {sheet.first_line + line}"


def _whole(chunks: Any) -> Column:
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def _is_open(body: memoryview) -> bool:
    return bool(body) and body[-1] != ord("\n")


def _line_count(body: memoryview) -> int:
    blocks = (body[at : at + 2**18] for at in range(0, len(body), 2**18))
    feeds = (np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) for block in blocks)
    return int(sum(feeds)) + _is_open(body)
