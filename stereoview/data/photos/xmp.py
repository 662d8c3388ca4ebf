"""Tags, people's names and their places in a picture, from an XMP packet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from stereoview.data.photos.exif import Moment, Place, moment_of, place_of
from stereoview.errors import DataError

MOST_BYTES = 10_000_000
Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture

_ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
_PATHS = "hierarchicalSubject", "TagsList", "LastKeywordXMP"  # Lightroom, digiKam, Windows
_DATES = "DateTimeOriginal", "DateCreated", "CreateDate"


@dataclass
class Packet:
    tags: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    regions: list[tuple[str, Box]] = field(default_factory=list)  # a name may be empty
    moment: Moment | None = None
    place: Place | None = None


def read_packet(packet: bytes, orientation: int = 1) -> Packet:
    """Regions are written for the picture as it is stored, and come back for it upright."""
    if len(packet) > MOST_BYTES:
        raise DataError(f"past the limit of {MOST_BYTES:,} bytes")
    if not packet.strip(b"\0 \r\n"):
        return Packet()
    try:
        # UTF-16 may end in a zero of its own, and other packets are padded with them.
        root = fromstring(packet if b"\0" in packet[:4] else packet.strip(b"\0 \t\r\n"))
    except (ParseError, ValueError, LookupError) as error:
        raise DataError(f"not plain XML: {error}") from error
    found = Packet(_values(root, "subject"), _values(root, "PersonInImage"))
    for name in _PATHS:
        for path in _values(root, name):
            *above, leaf = path.split("|" if name == _PATHS[0] else "/")
            is_person = above and above[0].casefold() in ("people", "persons")
            (found.names if is_person else found.tags).append(leaf)
    for name, box in _regions(root):
        if box and (upright := _upright(box, orientation)):
            found.regions.append((name, upright))
        found.names.append(name)
    found.moment = next(filter(None, (moment_of(_value(root, name)) for name in _DATES)), None)
    lat, lon = _value(root, "GPSLatitude"), _value(root, "GPSLongitude")
    found.place = place_of(lat, lat[-1:], lon, lon[-1:])
    return found


def _named(root: Element, name: str) -> Iterator[Element]:
    return root.iterfind(f".//{{*}}{name}")


def _values(root: Element, name: str) -> list[str]:
    """A property may be an attribute, an element's text, or a list within the element."""
    texts = [
        text
        for element in root.iter()
        for key, text in element.items()
        if key.endswith(f"}}{name}")
    ]
    for element in _named(root, name):
        texts += [item.text or "" for item in [*element.iter(_ITEM)] or [element]]
    return [text.strip() for text in texts if text.strip()]


def _value(root: Element, name: str) -> str:
    return next(iter(_values(root, name)), "")


def _regions(root: Element) -> Iterator[tuple[str, Box | None]]:
    """The Metadata Working Group's, by their middles; and Microsoft's, by their corners."""
    for listing in _named(root, "RegionList"):
        for region in listing.iterfind(f"*/{_ITEM}"):
            if _value(region, "Type").casefold() in ("face", ""):
                area = " ".join(_value(region, key) for key in "xywh")
                yield _value(region, "Name"), _box(area, 0.5)
    for listing in _named(root, "Regions"):
        for region in listing.iterfind(f"*/{_ITEM}"):
            yield _value(region, "PersonDisplayName"), _box(_value(region, "Rectangle"), 0)


def _box(numbers: str, anchor: float) -> Box | None:
    try:
        x, y, width, height = map(float, re.split(r"[,\s]+", numbers))
    except ValueError:
        return None
    if not (0 < width <= 1 and 0 < height <= 1 and -1 < x < 1 and -1 < y < 1):
        return None
    left, top = x - anchor * width, y - anchor * height
    return max(left, 0), max(top, 0), min(left + width, 1), min(top + height, 1)


def _upright(box: Box, orientation: int) -> Box | None:
    left, top, right, bottom = box
    if orientation > 4:
        left, top, right, bottom = top, left, bottom, right
    if orientation in (2, 3, 6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (3, 4, 7, 8):
        top, bottom = 1 - bottom, 1 - top
    return (left, top, right, bottom) if left < right and top < bottom else None
