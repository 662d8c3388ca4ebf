"""Find the header, the separator and the units row in a table's text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from stereoview.data.tabular.content import tidy

Names = tuple[str, ...]
IsHeader = Callable[[Names], bool]

MOST_TITLE_LINES = 1000
MOST_COLUMNS = 16_384  # as many as a spreadsheet has
_LONGEST_LINE = 1_000_000
_MOST_HEADER_LINES = 40
_SEPARATORS = ",;\t|"
_DATUM = re.compile(r"\W*(-\d|\d+[.,/:° -]\w|\d{4})")
_UNIT = re.compile(
    r"(?i)deg|°|\butc\b|yy|\bdd\b|cells|^[(\[].*[)\]]$|^(?!n/a)\w{1,5}/\w{1,5}$|-[123]$"
    r"|^(units?|text|date|m|mw|mm|psu|ppt|knots|mph)$"
)
# Cells parted by two spaces or more, and by any space that is not before a clock time.
_WIDE_CELL = re.compile(r'"[^"]*"|\S+(?: \S+)*')
_STAMPED_CELL = re.compile(r'"[^"]*"|\S+(?: \d\d?:\d\d\S*(?: [AP]M)?)?')
_WORD = re.compile(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?')


class Header(NamedTuple):
    names: Names
    units: Names  # a cell for each name, empty without a units row
    separator: str


@dataclass(frozen=True)
class Sheet:
    """A file's or a worksheet's rows, not yet parsed."""

    label: str
    header: Header
    body: memoryview
    first_line: int


def find_sheet(
    text: bytes, label: str, is_header: IsHeader, separators: str = _SEPARATORS + " "
) -> Sheet | None:
    """What lies under the first line that `is_header` accepts."""
    stream = io.BytesIO(text)
    for number in range(1, MOST_TITLE_LINES + 2):
        if stream.tell() >= min(len(text), _LONGEST_LINE):
            break
        if sheet := _sheet_at(stream, text, label, number, separators, is_header):
            return sheet
    return None


def _lines(stream: io.BytesIO) -> Iterator[str]:
    while line := stream.readline(_LONGEST_LINE):
        yield line.decode(errors="replace")


def _record(stream: io.BytesIO, separator: str) -> tuple[Names, int]:
    """The next row's cells, and how many lines it takes."""
    lines = islice(_lines(stream), _MOST_HEADER_LINES)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader, [])[: MOST_COLUMNS + 1]
    except csv.Error:
        cells = []
    return tuple(tidy(cell).strip(" #") for cell in cells), reader.line_num


def _sheet_at(
    stream: io.BytesIO, text: bytes, label: str, number: int, separators: str, is_header: IsHeader
) -> Sheet | None:
    """The sheet whose header is the stream's next line; if none, the stream moves on a line."""
    start, line = stream.tell(), next(_lines(stream), "")
    following = stream.tell()
    for separator in sorted(separators.replace(" ", ""), key=line.count, reverse=True):
        if separator in line or '"' in line:
            stream.seek(start)
            names, height = _record(stream, separator)
            if is_header(names) and not _is_title(names):
                return _under(names, stream, text, label, number + height, separator)
    stream.seek(following)
    if " " not in separators:
        return None
    line = re.sub(r"^\s*#", lambda mark: " " * len(mark[0]), line)
    splits = [list(islice(cell.finditer(line), MOST_COLUMNS)) for cell in (_WIDE_CELL, _WORD)]
    splits = [split for split in splits if is_header(tuple(m[0].strip('"') for m in split))]
    # A sentence may name a date and a place, but has no row of as many cells under it.
    near = list(islice(_lines(stream), 5))
    stream.seek(following)
    for heads in splits:
        fits = any(_split(row, len(heads)) and re.search(r"\d", row) for row in near)
        if fits or heads[0].re is _WIDE_CELL:
            rows = (_aligned(row, heads) for row in _lines(stream))
            text = as_csv([[head[0].strip('"') for head in heads], *rows])
            names, _ = _record(stream := io.BytesIO(text), ",")
            return _under(names, stream, text, label, number + 1, ",")
    return None


def _is_title(names: Names) -> bool:
    """Whether this is a note that lists the columns, such as `Columns: date, lat, lon`."""
    return bool(re.search(r": \D", names[0])) or len(names[0].split()) > 8


def _under(
    names: Names, stream: io.BytesIO, text: bytes, label: str, line: int, separator: str
) -> Sheet:
    start, units = stream.tell(), ("",) * len(names)
    cells, height = _record(stream, separator)
    if stream.tell() > start and not any(cells):
        cells, more = _record(stream, separator)
        height += more
    if len(cells) == len(names) + 1 and cells[0] == "1" and cells[-1]:  # R numbers its rows
        names, units = ("", *names), ("", *units)
    if not any(map(_DATUM.match, cells)) and cells != names and any(map(_UNIT.search, cells)):
        stated = [re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for cell in cells]
        start, line, units = stream.tell(), line + height, (*stated, *units)[: len(names)]
    return Sheet(label, Header(names, units, separator), memoryview(text)[start:], line)


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")


def _split(line: str, count: int) -> list[str] | None:
    splits = (cell.findall(line) for cell in (_WIDE_CELL, _WORD, _STAMPED_CELL))
    return next((cells for cells in splits if len(cells) == count), None)


def _aligned(line: str, heads: list[re.Match[str]]) -> list[str]:
    """A line's cells. Where some are empty or hold spaces, each word joins the nearest heading."""
    cells = _split(line, len(heads))
    if cells is None:
        cells = [""] * len(heads)
        for word in _WORD.finditer(line):
            overlaps = [min(h.end(), word.end()) - max(h.start(), word.start()) for h in heads]
            cells[overlaps.index(max(overlaps))] += " " + word[0]
    return [cell.strip(' "') for cell in cells]
