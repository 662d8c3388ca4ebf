"""Find the worksheets that hold a table, and hand them on as text."""

import calendar
import re
import zipfile
import zlib
from datetime import timedelta
from pathlib import Path
from typing import IO

import python_calamine as calamine

from stereoview.data.sources import damaged
from stereoview.data.tabular.content import check_unpacked
from stereoview.data.tabular.header import IsHeader, Sheet, as_csv, find_sheet
from stereoview.errors import DataError

MOST_SHEET_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]*>""")
_PERIOD = re.compile(
    rf"(?i)\b({'|'.join([*calendar.month_name[1:], *calendar.month_abbr[1:]])})\b|[\d\W_]"
)


def worksheets(path: Path, wanted: str | None, is_header: IsHeader) -> list[Sheet]:
    """The sheets named by `wanted`, or else the one with data, or a run such as 2018, 2019."""
    try:
        _check_size(path)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
        shown = [tab.name for tab in tabs if tab.visible == calamine.SheetVisibleEnum.Visible]
        names = _named(wanted, [tab.name for tab in tabs], path) if wanted else shown
        found = {
            name: find_sheet(_as_text(book, name), f"{path}, sheet {name}", is_header, ",")
            for name in names
        }
    except calamine.PasswordError as error:
        raise DataError(f"{path} is locked with a password. Save a copy without it.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise damaged(path, error) from error
    sheets = {name: sheet for name, sheet in found.items() if sheet}
    if wanted and wanted.lower() != "all" and len(sheets) < len(names):
        return []
    filled = {name: sheet for name, sheet in sheets.items() if re.search(rb"\d", sheet.body)}
    if not wanted and len(filled) > 1 and not _is_series(filled):
        raise DataError(
            f"{path} has a table on several sheets: {', '.join(filled)}. Choose with --sheet "
            "NAME, or join them with --sheet all."
        )
    return list((filled or sheets).values())


def _is_series(sheets: dict[str, Sheet]) -> bool:
    """Sheets for years or months belong together. Those for species, or a copy, do not."""
    kinds = {(_PERIOD.sub("", name).lower(), sheet.header.names) for name, sheet in sheets.items()}
    return len(kinds) == 1 and all(re.search(r"\d{4}|^[A-Za-z]+$", name) for name in sheets)


def _named(wanted: str, names: list[str], path: Path) -> list[str]:
    known = {"all": names}
    known |= {str(number): [name] for number, name in enumerate(names, 1)}
    known |= {name.strip().lower(): [name] for name in names}
    whole = wanted.strip().lower()
    parts = [whole] if whole in known else [part.strip() for part in whole.split(",")]
    if not set(parts) <= set(known):
        raise DataError(
            f"{path} has no sheet {wanted!r}. Give a number from 1, or one of: {', '.join(names)}."
        )
    return list(dict.fromkeys(name for part in parts for name in known[part]))


def _as_text(book: calamine.CalamineWorkbook, name: str) -> bytes:
    def spelt(cell: object) -> object:
        if isinstance(cell, float):
            return int(cell) if cell.is_integer() else cell
        if isinstance(cell, str):
            return " ".join(cell.split())
        return cell / timedelta(days=1) if isinstance(cell, timedelta) else cell

    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    return as_csv(map(spelt, row) for row in rows)


def _check_size(path: Path) -> None:
    """The reader holds the whole rectangle from A1 to the last cell, however few are filled."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            try:
                with archive.open(part) as content:
                    rows, columns = _reach(content)
            except (NotImplementedError, RuntimeError) as error:
                raise damaged(path, error) from error
            if rows * columns > MOST_SHEET_CELLS:
                raise DataError(
                    f"A sheet of {path} spans {rows:,} rows by {columns:,} columns, past the limit "
                    f"of {MOST_SHEET_CELLS:,} cells. Clear stray cells, or save it as CSV."
                )


def _reach(content: IO[bytes]) -> tuple[int, int]:
    rows, letters, tail = 0, {b"A"}, b""
    while block := content.read(4_000_000):
        cells = _FILLED_CELL.findall(tail + block)
        rows = max([rows, *map(int, {row for _, row in cells})])
        letters |= {column for column, _ in cells}
        tail = block[-200:]
    widths = (sum((c - 64) * 26**i for i, c in enumerate(word.upper()[::-1])) for word in letters)
    return rows, max(widths)
