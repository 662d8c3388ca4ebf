"""Read a text table as people save it, and turn its columns into numbers and dates."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from stereoview.errors import DataError

MOST_BYTES = 2_000_000_000
_LINES_TO_SEARCH = 200
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # what spreadsheets write
_BLANKS = ("", "na", "n/a", "nan", "null", "none", "-", "#n/a")
_NUMERIC_DATE = r"^(\d{1,2})[-/. ](\d{1,2})[-/. ](\d{4}|\d{2})(?!\d)(.*)$"


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> pd.DataFrame | None:
    """All cells as text, under the first line that `is_header` accepts; None if there is none.

    The index is each row's line in the file. Empty rows are left out.
    """
    if path.stat().st_size > MOST_BYTES:
        raise DataError(f"{path} is past the limit of {MOST_BYTES:,} bytes. Split it by year.")
    text = io.StringIO(
        str(charset_normalizer.from_path(path, cp_isolation=_ENCODINGS).best() or ""), newline=None
    )
    for number, line in enumerate(islice(text, _LINES_TO_SEARCH), 1):
        for separator in ",;\t|":
            fields = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            names = [name.strip(' \ufeff#"') for name in fields]
            if is_header(names):
                return _rows(text, separator, names, number, path)
    return None


def _rows(
    text: io.StringIO, separator: str, names: list[str], line: int, path: Path
) -> pd.DataFrame:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            table = pd.read_csv(
                text,
                sep=separator,
                names=range(len(names)),
                index_col=False,
                dtype=object,
                na_values=[""],
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        where = re.search(r"(?:line|row) (\d+)", str(error))
        raise DataError(
            f"{path} has a row that does not fit its {len(names)} columns, near line "
            f"{line + (int(where[1]) if where else 1)}. Look there for a stray {separator!r} or "
            "quotation mark, or a file that was cut short."
        ) from error
    table = table.set_axis(names, axis=1).set_axis(table.index + line + 1)
    return table.dropna(how="all")


def _by_spelling(column: pd.Series, parse: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Parse each distinct text once: agencies repeat dates and places thousands of times."""
    codes, spellings = pd.factorize(column.fillna(""))
    text = pd.Series(spellings, dtype=object, name=column.name).str.strip()
    return parse(text).take(codes).set_axis(column.index)


def is_blank(column: pd.Series) -> pd.Series:
    return _by_spelling(column, lambda text: text.str.lower().isin(_BLANKS))


def decimal_mark(column: pd.Series) -> str:
    """The mark that a column of degrees uses, which holds for the whole table."""
    return "," if column.head(1000).str.contains(r"\d,\d", na=False).any() else "."


def to_numbers(column: pd.Series, mark: str = ".") -> pd.Series:
    """NaN where a cell holds no number. Thousands may be grouped by space or the other mark."""
    grouping = "." if mark == "," else ","

    def parse(text: pd.Series) -> pd.Series:
        plain = pd.to_numeric(text, errors="coerce") if mark == "." else text.map(lambda _: np.nan)
        odd = text[plain.isna()].str.replace("−", "-").str.replace(r"[\s'’]", "", regex=True)  # noqa: RUF001
        grouped = odd.str.fullmatch(
            rf"-?[1-9]\d{{0,2}}(\{grouping}\d{{2,3}})*\{grouping}\d{{3}}(\{mark}\d*)?"
        )
        odd = odd.mask(grouped, odd.str.replace(grouping, "")).str.replace(",", ".")
        numbers = plain.astype(float).fillna(pd.to_numeric(odd, errors="coerce"))
        return numbers.mask(np.isinf(numbers))

    return _by_spelling(column, parse)


def to_dates(column: pd.Series, order: str) -> pd.Series:
    """Dates in UTC, NaT where a cell holds none. `order` is auto, day-first or month-first."""

    def parse(text: pd.Series) -> pd.Series:
        parts = text.str.extract(_NUMERIC_DATE).dropna()
        if len(parts):
            day, month = (0, 1) if _is_day_first(text, parts, order) else (1, 0)
            year = parts[2].astype(int)
            this_year = pd.Timestamp.now().year
            year = year.mask(year < 100, this_year - (this_year - year) % 100).astype(str)
            text = text.copy()
            text[parts.index] = year + "-" + parts[month] + "-" + parts[day] + parts[3]
        # Without a year, a parser would supply this one. A spreadsheet counts days from 1900.
        serial = pd.to_numeric(text.where(text.str.fullmatch(r"\d{5}(\.\d+)?")))
        text = text.where(text.str.contains(r"\d{4}|[a-zA-Z]{3}.*\d\d$") & serial.isna())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
            spelt = pd.to_datetime(text[dates.isna()], format="mixed", errors="coerce", utc=True)
        counted = pd.to_datetime(serial, unit="D", origin="1899-12-30", utc=True)
        readings = [found.dt.tz_localize(None).dt.round("s") for found in (dates, spelt, counted)]
        dates, spelt, counted = (found.astype("datetime64[s]") for found in readings)
        return dates.fillna(spelt).fillna(counted)

    return _by_spelling(column, parse)


def _is_day_first(text: pd.Series, parts: pd.DataFrame, order: str) -> bool:
    if order != "auto":
        return order == "day-first"
    first, second = parts[0].astype(int), parts[1].astype(int)
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first != month_first or (first == second).all():
        return bool(day_first)
    if day_first:
        raise DataError(
            f"The column {text.name!r} mixes day-first and month-first dates, as in "
            f"{text[(first > 12).idxmax()]} and {text[(second > 12).idxmax()]}. Spell them one way."
        )
    raise DataError(
        f"The dates in {text.name!r}, such as {text[(first != second).idxmax()]}, could be "
        "day-first or month-first. Add --dates day-first or --dates month-first."
    )
