"""Clock times and time zones, as seconds after midnight and seconds ahead of UTC."""

import math
import re
import zoneinfo
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.tabular.cells import Column, spellings
from stereoview.data.tabular.content import tidy

# Where an abbreviation has several meanings, the North American one is taken.
_HOURS_AHEAD = {
    **dict.fromkeys(("UTC", "GMT", "UT", "Z", "ZULU", "WET"), 0),
    **{"AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10, "NST": -3.5, "NDT": -2.5},
    **{"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SAST": 2, "JST": 9},
    **{"KST": 9, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}
_REGIONS = {
    **dict.fromkeys(("ET", "EASTERN"), "America/New_York"),
    **dict.fromkeys(("CT", "CENTRAL"), "America/Chicago"),
    **dict.fromkeys(("MT", "MOUNTAIN"), "America/Denver"),
    **dict.fromkeys(("PT", "PACIFIC"), "America/Los_Angeles"),
}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+]?)(\d\d?(?:\.\d+)?)(?::?(\d\d))?")
_PLAIN_CLOCK = r"^(?P<hours>[01]?\d|2[0-3]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?$"
CLOCK = re.compile(
    r"(?i)(?<!\d)(\d\d?)(?:[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\.?)?"
)


def zone_offset(text: str) -> float:
    """NaN unless the text is a fixed zone, such as EDT or -05:00."""
    text = text.strip("() ").upper().replace("−", "-")
    if text in _HOURS_AHEAD:
        return _HOURS_AHEAD[text] * 3600
    found = _OFFSET.fullmatch(text)
    if not found or float(found[2]) > 14:
        return math.nan
    return (float(found[2]) * 3600 + int(found[3] or 0) * 60) * (-1 if found[1] == "-" else 1)


def zone_in(heading: str) -> str:
    """The zone that a heading such as `Time (EST)` names, or nothing."""
    words = re.findall(r"(?:UTC|GMT) ?[-+]\d[\d:]*|[A-Z]{2,}", heading.upper())
    return next((word for word in words if not math.isnan(zone_offset(word))), "")


def offsets_at(zones: Column, local: np.ndarray) -> np.ndarray:
    """Each row's offset. That of a region, such as America/New_York, follows the season."""
    texts, codes = spellings(zones)
    fixed = np.array([zone_offset(text) for text in texts], float)
    offsets = fixed[codes]
    named = [code for code in np.flatnonzero(np.isnan(fixed)) if texts[code]]
    regions = {name.upper(): name for name in zoneinfo.available_timezones()} if named else {}
    for code in named:
        if region := (_REGIONS.get(texts[code].upper()) or regions.get(texts[code].upper())):
            rows = codes == code
            times = pd.DatetimeIndex(local[rows])
            placed = times.tz_localize(region, np.ones(len(times), bool), "shift_forward")
            offsets[rows] = (times - placed.tz_convert(None)).total_seconds()
    return offsets


def clock_and_offset(text: str) -> tuple[float, float]:
    """From text such as `1:30 PM EST`. Either is NaN where it is not there to be read."""
    if not (found := CLOCK.match(text)):
        return math.nan, math.nan
    hour, minute = int(found[1]), int(found[2] or 0)
    second = round(float((found[3] or "0").replace(",", ".")))
    if found[4] and hour <= 12:
        hour = hour % 12 + 12 * (found[4].lower() == "p")
    seconds, zone = hour * 3600 + minute * 60 + second, text[found.end() :].strip()
    offset = zone_offset(zone) if zone else math.nan
    if seconds > 86400 or minute > 59 or second > 60 or (zone and math.isnan(offset)):
        return math.nan, math.nan
    return seconds, offset


def clocks_in(
    column: Column, parse: Callable[[str], tuple[float, float]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's seconds and offset. `parse` reads the spellings other than 13:30 and 13:30:00."""
    coded = column.dictionary_encode(null_encoding="encode")
    texts, codes = coded.dictionary, coded.indices.to_numpy()
    parts = pc.extract_regex(texts, _PLAIN_CLOCK).flatten()
    hours, minutes, seconds = (
        pc.cast(pc.ascii_lpad(part, 1, "0"), pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts
    )
    found = np.array([hours * 3600 + minutes * 60 + seconds, np.full(len(texts), np.nan)])
    if (odd := np.flatnonzero(np.isnan(hours))).size:
        found[:, odd] = np.transpose(
            [parse(tidy(text or "")) for text in texts.take(odd).to_pylist()]
        )
    return found[0][codes], found[1][codes]


def to_clocks(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Seconds and offsets, from 13:30, 1:30 PM, 1330, whole hours or a spreadsheet's fraction."""

    @cache
    def is_hhmm() -> bool:
        return pc.any(pc.match_substring_regex(column.unique(), r"^\s*\d{3,4}\s*$")).as_py()

    def parse(text: str) -> tuple[float, float]:
        if re.fullmatch(r"0?[.,]\d+", text):
            return round(float(text.replace(",", ".")) * 86400), math.nan
        if re.fullmatch(r"\d{1,4}", text):
            text = "{}:{:02}".format(*divmod(int(text), 100)) if is_hhmm() else f"{text}:00"
        # Spreadsheets and databases put a dummy date before a lone time.
        return clock_and_offset(re.sub(r"^\d+[-/]\d+[-/]\d+[T ]", "", text))

    return clocks_in(column, parse)
