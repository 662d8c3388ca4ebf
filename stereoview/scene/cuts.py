"""Cuts: the ranges of longitude, latitude and time that the cube keeps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

AXIS_NAMES = ("lon", "lat", "time")
_AXES = {"lon": 0, "longitude": 0, "x": 0, "lat": 1, "latitude": 1, "y": 1, "time": 2, "t": 2}
_FORM = "expected ranges such as time=..60%, lon=-84..-82 or time=2005-06-01.."


@dataclass(frozen=True)
class Cut:
    """A range along one axis. Each end is a percentage, a coordinate, or empty for no limit."""

    axis: int
    low: str
    high: str

    def __str__(self) -> str:
        return f"{AXIS_NAMES[self.axis]}={self.low}..{self.high}"


def parse_cuts(value: Any) -> tuple[Cut, ...]:
    """Read one range or several: as text, as a sequence, or as a mapping from axis to range.

    Examples
    --------
    >>> [str(cut) for cut in parse_cuts("time=..60%, X = -84..-82.5")]
    ['time=..60%', 'lon=-84..-82.5']
    """
    if isinstance(value, Cut):
        return (value,)
    if isinstance(value, Mapping):
        value = [f"{axis}={span}" for axis, span in value.items()]
    if isinstance(value, list | tuple):
        return tuple(cut for part in value for cut in parse_cuts(part))
    if str(value).strip().lower() in ("", "none"):
        return ()
    cuts = []
    for part in re.split(r"[,;\s]+(?=[a-z]+\s*=)", str(value).strip().lower()):
        match = re.fullmatch(r"([a-z]+)\s*=(.*?)\.\.(.*)", part)
        if not match or match[1] not in _AXES or len(re.findall(r"\.(?=\.)", part)) > 1:
            raise ValueError(_FORM)
        cuts.append(Cut(_AXES[match[1]], match[2].strip(), match[3].strip()))
    return tuple(cuts)
