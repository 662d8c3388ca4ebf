"""Columns of text as dates, in the spellings that agencies and spreadsheets use."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.tabular.cells import Column, column_of
from stereoview.data.tabular.clocks import CLOCK, clock_and_offset, clocks_in
from stereoview.data.tabular.content import tidy
from stereoview.errors import DataError

_NUMERIC = (
    r"^(?P<a>\d{4}|\d\d?)[-/. ](?P<b>\d\d?)[-/. ](?P<c>\d{4}|\d\d?)(?:[Tt ,_]+(?P<clock>.*))?$"
)
# The starts of the months' names in English, Spanish, French and German.
_MONTHS = (
    *("jan|ene", "feb|f[eé]v", "mar(?!di|tes)|mär|mrz", "apr|abr|avr", "ma[yi]", "jun|juin"),
    *("jul|juil", "aug|ago|ao[uû]", "sep", "o[ck]t", "nov", "d[eé][cz]|dic"),
)
_MONTH = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(f'({starts})' for starts in _MONTHS)})")
_COMPACT = re.compile(r"((?:18|19|20)\d\d)([01]\d)([0-3]\d)(?:[T _]?(\d\d)(\d\d)?(\d\d)?(Z)?)?")
_YEARS = 1700, 2200
_SECONDS = np.array([str(year) for year in _YEARS], "M8[s]").view(np.int64)
_NOT_A_TIME = np.datetime64("NaT", "s")


class Stamps(NamedTuple):
    local: np.ndarray  # datetime64[s], as written
    offsets: np.ndarray | None  # seconds ahead of UTC, NaN where a cell states none

    @property
    def utc(self) -> np.ndarray:
        return self.local if self.offsets is None else shifted(self.local, -self.offsets)


def shifted(times: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return times + np.where(np.isnan(seconds), 0, seconds).astype("m8[s]")


def to_stamps(column: Column, order: str, name: str) -> Stamps:
    """NaT where a cell holds no date. `order` is a value of the setting `dates`."""
    if stamps := _iso(column):
        return stamps
    coded = column.dictionary_encode(null_encoding="encode")
    texts, codes = coded.dictionary, coded.indices.to_numpy()
    (a, b, c), clocks = _parts(texts)
    days = _days(a, b, c, _order_of(texts, a, b, c, name) if order == "auto" else order)
    seconds, offsets = clocks_in(clocks, lambda text: clock_and_offset(text or "0:00"))
    local = np.where(np.isnan(seconds), _NOT_A_TIME, shifted(days, seconds))
    return Stamps(local[codes], None if np.isnan(offsets).all() else offsets[codes])


def _days(a: np.ndarray, b: np.ndarray, c: np.ndarray, order: str) -> np.ndarray:
    """The dates whose three numbers were written in that order. A year of four digits may lead."""
    year_last = (a < 100) & (order != "year-first")
    year = np.where(year_last, c, a)
    month = np.where(year_last & (order == "month-first"), a, b)
    day = np.where(year_last, a if order == "day-first" else b, c)
    year = np.where(year < 100, _full_year(year), year)

    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    real = (days.astype("M8[M]") == months) & (month >= 1) & (month <= 12)
    real &= (year >= _YEARS[0]) & (year < _YEARS[1])
    return np.where(real, days.astype("M8[s]"), _NOT_A_TIME)


def shared_order(columns: Iterable[Column], order: str, name: str) -> str:
    """Which number comes first, where one file of a folder may settle it for the rest."""
    if order != "auto":
        return order
    texts = pa.concat_arrays([column.unique() for column in columns]).unique()
    (a, b, c), _ = _parts(texts)
    return _order_of(texts, a, b, c, name)


def _iso(column: Column) -> Stamps | None:
    for zone in (None, "UTC"):
        try:
            pc.cast(column[:20], pa.timestamp("s", zone))  # a cast that fails is slow to say so
            times = pc.cast(column, pa.timestamp("s", zone)).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            continue
        real = (times.view(np.int64) >= _SECONDS[0]) & (times.view(np.int64) < _SECONDS[1])
        times = times if real.all() else np.where(real, times, _NOT_A_TIME)
        return Stamps(times, np.zeros(len(times)) if zone else None)
    return None


def _parts(texts: Column) -> tuple[list[np.ndarray], Column]:
    """Each date's three numbers as written, or zeros, and the text after them."""
    parts = pc.extract_regex(texts, _NUMERIC)
    if parts.null_count > texts.null_count:
        odd = pc.is_null(parts)
        respelt = column_of(_respelt(tidy(text or "")) for text in texts.filter(odd).to_pylist())
        parts = pc.extract_regex(pc.replace_with_mask(texts, odd, respelt), _NUMERIC)
    *numbers, clocks = parts.flatten()
    return [pc.cast(part, pa.int64()).fill_null(0).to_numpy() for part in numbers], clocks


def _full_year(short: np.ndarray | int) -> np.ndarray | int:
    """The latest year up to the next that ends in these two digits."""
    latest = date.today().year + 1
    return latest - (latest - short) % 100


def _respelt(text: str) -> str:
    """A date in words, without separators or as a count, as year-month-day and a clock time.

    Examples
    --------
    >>> [_respelt(text) for text in ("Mon, 3rd Sep 2018 1:30 PM", "20180903", "43346.5")]
    ['2018-9-3 1:30 PM', '2018-09-03', '2018-09-03 12:00:00']
    """
    if found := _COMPACT.fullmatch(re.sub(r"[.,]0+$", "", text)):  # a column of floats ends so
        year, month, day, hour, minute, second, zone = found.groups("")
        clock = f" {hour}:{minute or '00'}:{second or '00'}{zone}" if hour else ""
        return f"{year}-{month}-{day}{clock}"
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
        seconds = round(float(text.replace(",", ".")) * 86400)
        return str(datetime(1899, 12, 30) + timedelta(seconds=seconds))
    if re.fullmatch(r"\d{9,10}|-?\d{11,13}", text):  # Unix seconds, or ArcGIS's milliseconds
        return str(datetime(1970, 1, 1) + timedelta(seconds=int(text[:-3] if text[10:] else text)))
    if re.fullmatch(r"\d{4}[-/]\d\d?", text):
        return f"{text}-1"
    text = re.sub(r" (\d\d?)\.(\d\d)\.(\d\d[.\d]* ?[AP]M)", r" \1:\2:\3", text)  # as Oracle exports
    split = found.start() if (found := CLOCK.search(text)) else len(text)
    days, rest = text[:split], text[split:]
    if not (named := _MONTH.search(days)):
        return re.sub(r"^[A-Za-z]+,? |(?<=[-/.]) ", "", text)
    numbers = re.findall(r"\d+", days)
    if len(numbers) == 1 and (late := re.fullmatch(r"(.+) (\d{4})", rest)):  # Sep 3 13:30 2018
        rest, numbers = late[1], [*numbers, late[2]]
    if len(numbers) == 1 and len(numbers[0]) == 4:
        numbers.append("1")
    if len(numbers) != 2 or len(numbers[0] + numbers[1]) > 6:
        return ""
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    year = str(_full_year(int(year))) if len(year) == 2 else year
    return f"{year}-{named.lastindex}-{day} {rest}".strip()


def _order_of(texts: Column, a: np.ndarray, b: np.ndarray, c: np.ndarray, name: str) -> str:
    short = (a < 100) & (b > 0)
    numbers = a[short], b[short], c[short]
    if not short.any() or np.isnat(year_first := _days(*numbers, "year-first")).any():
        return _day_or_month(texts, a, b, name)
    # Year first fits every date. It is passed over unless only it fits, or it fits far better.
    usual = [_days(*numbers, order) for order in ("day-first", "month-first")]
    if not (usual := [days for days in usual if not np.isnat(days).any()]):
        return "year-first"
    if all(_fits_better(year_first, days) for days in usual):
        raise DataError(
            f"The dates in {name!r}, such as {texts[short.argmax()]}, could have the year first. "
            "Add --dates year-first, --dates day-first or --dates month-first."
        )
    return _day_or_month(texts, a, b, name)


def _fits_better(days: np.ndarray, others: np.ndarray) -> bool:
    """Days taken for years scatter over decades. Rows in order of time outweigh that."""

    def are_in_order(times: np.ndarray) -> bool:
        return bool((times[1:] >= times[:-1]).all() or (times[1:] <= times[:-1]).all())

    return 2 * np.ptp(days) < np.ptp(others) and are_in_order(days) >= are_in_order(others)


def _day_or_month(texts: Column, a: np.ndarray, b: np.ndarray, name: str) -> str:
    day_first, month_first = (a > 12) & (a <= 31) & (b <= 12), (b > 12) & (b <= 31) & (a <= 12)
    month_first &= a > 0
    either = (a > 0) & (a <= 12) & (b <= 12) & (a != b)
    if day_first.any() and month_first.any():
        raise DataError(
            f"The column {name!r} mixes day-first and month-first dates, as in "
            f"{texts[day_first.argmax()]} and {texts[month_first.argmax()]}. Spell them one way, "
            "or give --dates to leave out those that do not fit."
        )
    if either.any() and not (day_first | month_first).any():
        raise DataError(
            f"The dates in {name!r}, such as {texts[either.argmax()]}, could be "
            "day-first or month-first. Add --dates day-first or --dates month-first."
        )
    return "day-first" if day_first.any() else "month-first"
