"""Columns of text as numbers: plain, grouped, under a detection limit, or in degrees."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.tabular.cells import Column, spellings

MISSING_CODES = (-999, -999.9, -999.99, -9999, -9999.9, -99999, -999999)
UNDER, OVER, ABSENT = (
    "under a detection limit, taken as half of it",
    "over a limit, taken as that limit",
    "not detected, taken as 0",
)
_FLOAT = pa.float64()
_PLAIN = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{2,3}})*\{other}\d{{3}}(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
_SIGNS = str.maketrans("−–\uff0d\uff0e\uff0c", "---.,")
_SPACERS = str.maketrans("", "", " '\u2019")
_LIMIT = re.compile(r"(?i)(?:(<=?|≤|less than|below|under)|>=?|≥|(?:more|greater) than|over)(.+)")
_ABSENT = re.compile(
    r"(?i)n\.?d\.?|b\.?d\.?l?\.?|absent|zero|nil|negative|(<|below) ?(m?dl|lo[dq]|rl|detection.*)"
    r"|(not?|none?|un)[ _-]?(present|detect(ed|able|s)?|observed|found|seen)( ?[/(].*)?"
)
_PART = r"(\d+(?:\.\d*)?)"
_MARKS = r"[°º˚d:'\"\u2018\u2019\u201d\u2032\u2033 -]"
_ANGLE = re.compile(
    rf"([NSEW]?) ?([-+]?){_PART}(?:{_MARKS}+{_PART}(?:(?:{_MARKS}|m)+{_PART})?)?{_MARKS}*([NSEW]?)",
    re.IGNORECASE,
)


def decimal_mark(degrees: Iterable[str]) -> str:
    """The mark that cells of degrees use. They are never grouped, so a comma is decimal."""
    return "," if any(re.search(r"\d,\d", text) for text in degrees) else "."


def _signed(text: str) -> str:
    """With a plain minus in front, where a spreadsheet has (5) or 5-."""
    text = text.translate(_SIGNS)
    found = re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", text)
    return f"-{found[1] or found[2]}" if found else text


def number(text: str, mark: str = ".") -> float:
    """NaN unless the text is a number. Thousands may be grouped by space or the other mark.

    Examples
    --------
    >>> number("1,500"), number("1,500", ","), number("1 500,5"), number("2 x 10^3")
    (1500.0, 1.5, 1500.5, 2000.0)
    """
    if re.search(r"\d (?!\d{3}(?!\d))\d", text):
        return math.nan
    text = re.sub(r"[x×*]10\^", "e", _signed(text).translate(_SPACERS))
    for decimal in (mark, "." if mark == "," else ","):
        if _GROUPED[decimal].fullmatch(text):
            text = text.replace("." if decimal == "," else ",", "")
        if _NUMBER.fullmatch(plain := text.replace(decimal, ".")):
            return float(plain)
    return math.nan


def _own_mark(texts: list[str], mark: str) -> str:
    """A column that has 0,5 and nothing like 0.5 has decimal commas, whatever the rest has."""
    sure = {
        found[1]
        for text in texts
        if (found := re.fullmatch(r"[-<> ]*\d+([.,])\d+", text))
        and not _GROUPED["." if found[1] == "," else ","].fullmatch(text.lstrip("<> "))
    }
    return sure.pop() if len(sure) == 1 else mark


def _parsed(
    column: Column, mark: str, parse: Callable[[str, str], float]
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The numbers; and the texts that were not plain ones, with how often each occurs."""
    # Among decimal commas, 1.500 is not plain.
    dotted = mark == "," and pc.any(pc.match_substring(column, ".")).as_py()
    simple = column if mark == "." or dotted else pc.replace_substring(column, ",", ".")
    if not dotted:
        try:
            simple[:100].cast(_FLOAT)  # a whole cast that fails is slow to say so
            return _floats(simple), [], np.zeros(0, int)
        except pa.ArrowInvalid:
            simple = pc.ascii_trim_whitespace(simple)
    plain = pc.match_substring_regex(simple, r"^\d+$" if dotted else _PLAIN)
    values = _floats(pc.if_else(plain, simple, None)).copy()
    odd = np.flatnonzero(np.isnan(values))
    texts, codes = spellings(column.take(odd))
    own = _own_mark(texts, mark)
    values[odd] = np.array([parse(text, own) for text in texts], float)[codes]
    return values, texts, np.bincount(codes)


def _floats(column: Column) -> np.ndarray:
    return column.cast(_FLOAT).to_numpy(zero_copy_only=False)


def _without_codes(values: np.ndarray) -> np.ndarray:
    if not len(values) or (np.fmin.reduce(values) > -999 and np.fmax.reduce(values) < np.inf):
        return values
    return np.where(np.isin(values, MISSING_CODES) | np.isinf(values), np.nan, values)


def to_numbers(
    column: Column, mark: str = ".", parse: Callable[[str, str], float] = number
) -> np.ndarray:
    """NaN where a cell holds no number, or a code such as -9999."""
    return _without_codes(_parsed(column, mark, parse)[0])


def measurement(text: str, mark: str = ".") -> tuple[float, str]:
    """A laboratory's result, and the rule that gave it if it is not a plain number."""
    if _ABSENT.fullmatch(text):
        return 0.0, ABSENT
    if not (limit := _LIMIT.fullmatch(text)):
        return number(text, mark), ""
    value = number(limit[2].strip(), mark)
    if limit[1]:
        return (value / 2, UNDER) if value > 0 else (math.nan, "")
    return value, "" if math.isnan(value) else OVER


def to_measurements(column: Column, mark: str) -> tuple[np.ndarray, Counter[str]]:
    """The results, and how many each rule gave."""
    values, texts, counts = _parsed(column, mark, lambda text, own: measurement(text, own)[0])
    rules = Counter[str]()
    for text, count in zip(texts, counts, strict=True):
        if rule := measurement(text, mark)[1]:
            rules[rule] += int(count)
    return _without_codes(values), rules


def angle(text: str, sides: str) -> float:
    """Degrees, perhaps with minutes, seconds and one of `sides`: NS or EW.

    Examples
    --------
    >>> angle("82°30'W", "EW"), angle("S 27 15 36", "NS"), angle("82.5W", "NS")
    (-82.5, -27.26, nan)
    """
    text = re.sub(r"(?i)(?<=[nsew])(orth|outh|ast|est)", "", _signed(text).replace(",", "."))
    text = re.sub(r"(?i) ?deg(rees?)?", "°", text)
    if not (found := _ANGLE.fullmatch(text)):
        return math.nan
    side = (found[1] + found[6]).upper()
    degrees, minutes, seconds = (float(part or 0) for part in found.group(3, 4, 5))
    if side not in ("", *sides) or max(minutes, seconds) > 60 or (found[4] and degrees % 1):
        return math.nan
    sign = -1 if found[2] == "-" or side in ("S", "W") else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)


def to_degrees(column: Column, mark: str, sides: str) -> np.ndarray:
    return to_numbers(column, mark, lambda text, _: angle(text, sides))
