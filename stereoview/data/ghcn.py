"""GHCN-Daily station files, which come in three systems of units and do not say which."""

import re

import numpy as np

from stereoview.data.flows import MPH
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.names import first

# The day's mean direction, which few stations give; then those of its fastest winds.
DIRECTIONS = ("AWDR", "WDF2", "WDF1", "WDF5", "WDFG")
SPEED = re.compile(r"AWND|WSF[125GIM]")
_ELEMENTS = {"AWND", "PRCP", "TMAX", "TMIN", "TAVG", "SNOW", "WSF2"}
_MOST_CHANCE = 0.01
_LEAST_TYPICAL_TENTHS = 15  # no station's usual wind is 15 m/s

# The archive's own form has a row for each element of each day, and often no header.
_LONG_ROW = re.compile(rb'\s*"?[A-Z]{2}\w{9}"?([,;\t|])"?\d.{5,20}?\1"?[A-Z]\w{3}"?\1"? *-?\d+"?\1')
_LONG_HEADER = (b"STATION", b"DATE", b"ELEMENT", b"VALUE", b"M_FLAG", b"Q_FLAG", b"S_FLAG", b"OBS")
_LONG_ROLES = {
    "station": "^(id|station|station id)$",
    "element": "^element$",
    "value": "^(data )?value$",
    "quality": "^q ?flag$",
}
_ARCHIVED = {
    SPEED.pattern: (10, "m/s"),
    "PRCP|EVAP": (10, "mm"),
    "SNOW|SNWD": (1, "mm"),
    "TMAX|TMIN|TAVG|TOBS": (10, "degC"),
    "AWDR|WDF.": (1, "degrees"),
}


def is_ghcn(names: Names) -> bool:
    upper = {name.upper() for name in names}
    is_wide = "AWND" in upper or ("STATION" in upper and bool(upper & _ELEMENTS))
    return is_wide or bool(long_columns(names))


def headed(text: bytes) -> bytes:
    """Any table's text, with a header added if it is the archive's own."""
    row = _LONG_ROW.match(text)
    return row[1].join(_LONG_HEADER) + b"\n" + text if row else text


def long_columns(names: Names) -> dict[str, int]:
    """The `station`, `element`, `value` and `quality` of the archive's own form, or nothing."""
    found = {role: i for role, name in _LONG_ROLES.items() if (i := first(names, name)) is not None}
    return found if len(found) == len(_LONG_ROLES) else {}


def as_archived(element: str) -> tuple[int, str]:
    """How many of the archive's whole numbers make one unit of an element, and that unit."""
    return next((v for name, v in _ARCHIVED.items() if re.fullmatch(name, element)), (1, ""))


def speed_units(values: np.ndarray) -> str:
    """`mph`, `m/s` or `tenths`, where the numbers show which; otherwise nothing.

    The archive holds whole tenths of m/s. So metric files have one decimal, and US files only
    have multiples of 0.2237 mph, to one decimal or two.

    Examples
    --------
    >>> [speed_units(np.array(v)) for v in ([10.07, 12.53], [4.4, 5.5], [45.0, 56.0], [4.5])]
    ['mph', 'm/s', 'tenths', '']
    """
    usable = values[(values > 0) & (values < 999)]
    distinct, step = np.unique(usable), 0.1 / MPH
    if not distinct.size:
        return ""
    decimals = next((n for n in (0, 1) if np.allclose(distinct, distinct.round(n), 0)), 2)
    if decimals == 0:
        return "tenths" if np.median(usable) >= _LEAST_TYPICAL_TENTHS else ""
    slack = 0.55 * 10.0**-decimals
    if np.mean(np.abs(distinct - np.round(distinct / step) * step) <= slack) > 0.95:
        return "mph" if (2 * slack / step) ** len(distinct) < _MOST_CHANCE else ""
    return "m/s" if decimals == 1 and np.median(usable) < _LEAST_TYPICAL_TENTHS else ""
