"""A table's cells as a block of text. Unlike samples, it may be ragged, very wide, or headless."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.series.collection import check_values
from stereoview.data.table import WORKBOOKS
from stereoview.data.tabular.cells import Column, is_blank
from stereoview.data.tabular.content import text_of, tidy
from stereoview.data.tabular.header import as_csv
from stereoview.data.tabular.numbers import MISSING_CODES, number, to_measurements
from stereoview.errors import DataError

_SAMPLED_LINES, _BATCH_LINES = 200, 5000
_WORDS = re.compile(r'"[^"]*"|\S+')


@dataclass(frozen=True)
class Block:
    label: str
    texts: Column  # every cell, row after row
    starts: np.ndarray  # where each row begins in `texts`
    widths: np.ndarray
    lines: np.ndarray  # each row's line in the file
    mark: str

    def __len__(self) -> int:
        return len(self.starts)

    def rows(self, kept: Any) -> "Block":
        return replace(
            self, starts=self.starts[kept], widths=self.widths[kept], lines=self.lines[kept]
        )

    def row(self, index: int, most: int | None = None) -> list[str]:
        cells = self.texts.slice(self.starts[index], min(self.widths[index], most or np.inf))
        return [tidy(text or "") for text in cells.to_pylist()]

    def cells(self, columns: Any) -> Column:
        """Some columns' texts, row after row; null where empty or past a row's end."""
        columns = np.atleast_1d(columns)
        absent = (columns >= self.widths[:, None]).ravel()
        return self.texts.take(pa.array((self.starts[:, None] + columns).ravel(), mask=absent))

    def numbers(self, columns: Any) -> np.ndarray:
        """Over (rows, columns), NaN where blank. Any other text is refused."""
        check_values(len(self), len(columns))
        texts = self.cells(columns)
        values = to_measurements(texts, self.mark)[0]
        gaps = np.flatnonzero(np.isnan(values))
        unread = texts.take(gaps).filter(~is_blank(texts.take(gaps))) if len(gaps) else texts[:0]
        for text in unread.unique().to_pylist():
            if not _means_missing(tidy(text), self.mark):
                line = self.lines[pc.index(texts, text).as_py() // len(columns)]
                raise DataError(
                    f"{self.label}, line {line}: {tidy(text)[:40]!r} is not a number. Mend it, or "
                    "leave the cell empty. If the table was read the wrong way round, add "
                    "--series-in rows, columns or long."
                )
        return values.reshape(len(self), len(columns))


def _means_missing(text: str, mark: str) -> bool:
    return number(text, mark) in MISSING_CODES or bool(
        re.fullmatch(r"(?i)[-+]?inf\w*|#.+[!?]", text)
    )


def block_of(path: Path, sheet: str | None) -> Block:
    """Its rows, but for comments and empty ones. In a single column, an empty line is a gap."""
    text = _workbook_text(path, sheet) if path.suffix.lower() in WORKBOOKS else text_of(path)
    lines = pc.split_pattern(pa.array([text.decode()], pa.large_string()), "\n").flatten()
    lines = pc.utf8_trim(lines, " \r\x1a")
    filled = _matching(lines, r"^([^#%]|#\d|#N/A|#\S+[!?])") & _matching(lines, r'[^\s,;|"]')
    if not len(at := np.flatnonzero(filled)):
        raise DataError(f"{path} holds no values. Leave it out.")
    sample = lines.take(at[np.unique(np.linspace(0, len(at) - 1, _SAMPLED_LINES).astype(int))])
    sample = [re.sub(r'"[^"]*"', "q", line[:2000]) for line in sample.to_pylist()]
    separator = _separator(sample)
    if sum(bool(re.search(rf"[\s{separator}]", line)) for line in sample) < len(sample) / 2:
        filled[at[0] : at[-1]] |= _matching(lines[at[0] : at[-1]], r'^("")?$')
    cells, numbers = _split(lines.filter(filled), separator, str(path)), np.flatnonzero(filled) + 1
    if at[0] and re.fullmatch(r"[\W\deE]*", sample[0]):  # numpy.savetxt's header is a comment
        comment = pc.utf8_ltrim(lines[at[0] - 1 : at[0]], "#% ")
        names = _split(pc.replace_substring(comment, '"', ""), separator, str(path))
        if len(names[0]) == len(cells[0]) > 1:
            cells, numbers = pa.concat_arrays([names, cells]), np.r_[at[0], numbers]
    if len(cells) != len(numbers):  # cells hold line breaks, so a row's line is only near this
        numbers = numbers[: len(cells)]
    texts, offsets = pc.utf8_trim_whitespace(cells.values), cells.offsets.to_numpy()
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    return Block(
        str(path), texts, offsets[:-1], np.diff(offsets), numbers, _mark(sample, separator)
    )


def _matching(lines: Column, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(lines, pattern))


def _mark(lines: list[str], separator: str) -> str:
    """The decimal mark. Only beside semicolons is 1,500 taken for one and a half."""
    text = "\n".join(lines)
    decimal = r"\d,\d" if separator == ";" else r"\d,(?!\d{3}\b)\d"
    grouped = re.search(r"\d,\d{3}[,.]\d", text)
    return "," if separator != "," and re.search(decimal, text) and not grouped else "."


def _workbook_text(path: Path, sheet: str | None) -> bytes:
    from stereoview.data.tabular.workbook import worksheets

    sheets = worksheets(path, sheet, any)
    if not sheets:
        raise DataError(f"{path} holds no table of two columns or more. Save it as CSV.")
    return b"".join(
        b"\n" * max(s.first_line - 2, 0) + as_csv([s.header.names]) + s.body for s in sheets
    )


def _separator(lines: list[str]) -> str:
    for separator in "\t;|,":
        if sum(separator in line for line in lines) > len(lines) / 2:
            spaced = sum(bool(re.search(r"\d,\d+ +-?\d+,\d", line)) for line in lines)
            return " " if separator == "," and spaced > len(lines) / 2 else separator
    return " "


def _split(lines: Column, separator: str, label: str) -> Column:
    """A list of cells for each line."""
    kind = pa.list_(pa.string())
    if not pc.any(pc.match_substring(lines, '"')).as_py():
        if separator == " ":
            return pc.utf8_split_whitespace(lines).cast(kind)
        return pc.split_pattern(lines, separator).cast(kind)
    texts = (line.as_py() + "\n" for line in lines)
    rows: Any = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    if separator == " ":
        rows = ([word.strip('"') for word in _WORDS.findall(text)] for text in texts)
    try:
        batches = [
            pa.array(batch, kind) for batch in iter(lambda: [*islice(rows, _BATCH_LINES)], [])
        ]
    except csv.Error as error:
        raise DataError(f"{label}: a quotation mark is not closed. Mend it.") from error
    return pa.concat_arrays(batches)
