"""When and where a picture was taken, from EXIF as cameras and phones write it."""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, Base

Directories = Mapping[str, Mapping[int, Any]]
Place = tuple[float, float]  # latitude, longitude

_STAMP = re.compile(
    r"(\d{4})[-:/.] ?(\d\d?)[-:/.] ?(\d\d?)"
    r"(?:[ T:]+(\d\d?)[:.] ?(\d\d?)(?:[:.] ?(\d\d?(?:\.\d+)?))?)?\s*(.*)",
    re.ASCII,
)
_YEARS = range(1826, 2200)
# Where clocks that were never set begin: QuickTime's, Unix's and DOS's.
_UNSET = datetime(1904, 1, 1), datetime(1970, 1, 1), datetime(1980, 1, 1)


class Moment(NamedTuple):
    clock: datetime  # as the camera's clock read
    offset: float | None = None  # the hours by which that is ahead of UTC


def text_of(value: Any) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    return text.partition("\0")[0].strip() if isinstance(text, str) else ""


def moment_of(stamp: Any, zone: Any = None, fraction: Any = None) -> Moment | None:
    """
    Examples
    --------
    >>> moment_of("2008:10:22 16:28:39", "-03:30")
    Moment(clock=datetime.datetime(2008, 10, 22, 16, 28, 39), offset=-3.5)
    >>> moment_of("0000:00:00 00:00:00"), moment_of("1970:01:01 00:00:12")
    (None, None)
    """
    if not (found := _STAMP.match(text_of(stamp))):
        return None
    hour, minute, second = (float(part or 0) for part in found.groups()[3:6])
    if found[7].upper().startswith(("AM", "PM")):
        hour = hour % 12 + 12 * found[7].upper().startswith("PM")
    if digits := re.fullmatch(r"[0-9]+", text_of(fraction)):
        second = int(second) + float(f"0.{digits[0]}")
    try:
        day = datetime(int(found[1]), int(found[2]), int(found[3]))
    except ValueError:
        return None
    if day.year not in _YEARS or day in _UNSET or hour > 24 or minute > 59 or second >= 61:
        return None
    # Some phones write the hour after midnight as 24, on the right day.
    clock = day + timedelta(hours=hour % 24, minutes=minute, seconds=second)
    return Moment(clock, _offset(text_of(zone) or found[7]))


def _offset(zone: str) -> float | None:
    if not (found := re.fullmatch(r"([-+])([01]\d):?([0-5]\d)", zone, re.ASCII)):
        return 0.0 if zone == "Z" else None
    hours = int(found[2]) + int(found[3]) / 60
    return None if hours > 14 else -hours if found[1] == "-" else hours


def taken(exif: Directories) -> Moment | None:
    tags = {**exif["main"], **exif["Exif"]}  # some programs put these in the main directory
    original = Base.DateTimeOriginal, Base.OffsetTimeOriginal, Base.SubsecTimeOriginal
    digitised = Base.DateTimeDigitized, Base.OffsetTimeDigitized, Base.SubsecTimeDigitized
    return moment_of(*map(tags.get, original)) or moment_of(*map(tags.get, digitised))


def last_resort(exif: Directories) -> Moment | None:
    """The satellites' time, which is UTC; or else when the picture was last changed."""
    gps = exif["GPSInfo"]
    day, hours = moment_of(gps.get(GPS.GPSDateStamp)), sexagesimal(gps.get(GPS.GPSTimeStamp))
    if day and 0 <= hours < 24:
        return Moment(day.clock + timedelta(seconds=round(3600 * hours)), 0.0)
    return moment_of(exif["main"].get(Base.DateTime), exif["Exif"].get(Base.OffsetTime))


def sexagesimal(value: Any) -> float:
    """Degrees or hours from up to three parts, or from text that holds them; or NaN."""
    if isinstance(value, str | bytes):
        value = re.findall(r"-?[0-9]+(?:\.[0-9]*)?", text_of(value))
    try:
        whole, *parts = map(float, value if isinstance(value, tuple | list) else [value])
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan
    # A camera that writes decimal minutes may leave the seconds as 0/0.
    rest = sum(abs(part) / 60**n for n, part in enumerate(parts[:2], 1) if not math.isnan(part))
    return math.copysign(abs(whole) + rest, whole) if rest <= 1.02 else math.nan


def place_of(lat: Any, lat_side: Any, lon: Any, lon_side: Any) -> Place | None:
    """A receiver with no fix writes zeros, so 0, 0 is nowhere."""
    north, east = sexagesimal(lat), sexagesimal(lon)
    north = -abs(north) if text_of(lat_side).upper().startswith("S") else north
    east = -abs(east) if text_of(lon_side).upper().startswith("W") else east
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


def position(exif: Directories) -> Place | None:
    gps = exif["GPSInfo"]
    if text_of(gps.get(GPS.GPSStatus)).upper() == "V":  # void
        return None
    tags = GPS.GPSLatitude, GPS.GPSLatitudeRef, GPS.GPSLongitude, GPS.GPSLongitudeRef
    return place_of(*map(gps.get, tags))


def keywords(exif: Directories) -> list[str]:
    """Those that Windows writes."""
    value = exif["main"].get(Base.XPKeywords)
    text = value.decode("utf-16-le", "replace") if isinstance(value, bytes) else ""
    return text_of(text).split(";")
