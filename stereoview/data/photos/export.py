"""Save a table of photos as Dodge's XML, as CSV or as JSON."""

import re
from datetime import UTC, timedelta, timezone
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import msgspec
import pandas as pd

from stereoview.files import check_output, written_whole

SUFFIXES = (".xml", ".csv", ".json")

_DAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
_LISTS = {"people": "Person", "names": "Name", "tags": "Tag"}
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Plain Python values, with None for what is missing."""
    columns = [
        (column.dt.to_pydatetime() if column.dtype.kind == "M" else column).tolist()
        for _, column in table.items()
    ]
    names = list(table)
    return [
        {name: value if value == value else None for name, value in zip(names, row, strict=True)}
        for row in zip(*columns, strict=True)
    ]


def write_photos(table: pd.DataFrame, path: str | Path) -> None:
    """Save what `stereoview.photos` gives, in the format that the name ends in."""
    check_output(path := Path(path), SUFFIXES)
    if (suffix := path.suffix.lower()) == ".csv":
        from stereoview.data.writing import write_csv

        cells = {name: ["; ".join(map(str, each)) for each in table[name]] for name in _LISTS}
        write_csv(table.assign(**cells), path)
        return
    with written_whole(path) as scratch:
        if suffix == ".json":
            encoded = msgspec.json.encode({"photos": rows_of(table)})
            scratch.write_bytes(msgspec.json.format(encoded) + b"\n")
        else:
            root = ElementTree.Element("Photos")
            root.extend([*map(_element, rows_of(table))])
            ElementTree.indent(root, "    ")
            ElementTree.ElementTree(root).write(scratch, "utf-8", xml_declaration=True)


def _element(row: dict[str, Any]) -> ElementTree.Element:
    """The paper's elements in the paper's order, empty where unknown; and then ours."""
    time, offset = row["time"], row["utc_offset"]
    zone = UTC if offset is None else timezone(timedelta(hours=offset))
    values = {
        "DayOfWeek": time and _DAYS[time.weekday()],
        "Month": time and time.month,
        "UnixTime": time and time.replace(tzinfo=zone).timestamp(),
        "NumFaces": row["faces"],
        "Longitude": row["lon"],
        "Filename": row["file"],
        "Latitude": row["lat"],
        "Year": time and time.year,
        "Date": time and time.day,
        "TimeOfDay": time and f"{time:%H:%M}",
        "Size": (row["width"], row["height"]),
        "Zone": time and ("unknown, taken as UTC" if offset is None else zone),
        "Event": row["event"],
        "SubEvent": row["sub_event"],
    }
    photo = ElementTree.Element("Photo")
    for name, value in values.items():
        _add(photo, name, value)
    for column, name in _LISTS.items():
        listing = ElementTree.SubElement(photo, column.capitalize())
        for value in row[column]:
            _add(listing, name, value)
    return photo


def _add(parent: ElementTree.Element, name: str, value: object) -> None:
    # XML cannot hold most control characters, even escaped.
    text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], "" if value is None else str(value))
    ElementTree.SubElement(parent, name).text = text
