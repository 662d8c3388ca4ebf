"""Compare and convert units as files spell them."""

import re
import warnings
from collections.abc import Mapping
from functools import cache
from typing import Any

_RESPELT = (
    (r"(?i)^(°|º|deg(rees?)?)?[ _.]*(c|celsius|centigrade)$", "degC"),
    (r"(?i)^(°|º|deg(rees?)?)[ _.]*(f|fahrenheit)$|^fahrenheit$", "degF"),
    (r"(?i)^(°|º|deg(rees?)?)?[ _.]*(k|kelvin)$", "K"),
    (r"(?i)^(psu|pss(-78)?|ppt|0\.001)$", "1e-3"),
    (r"^mb$", "mbar"),
    (r"(?i)^fraction$", "1"),
    (r"(?i)\b(cells?|count)\b", "count"),
    (r"(?i) ?\bchl(orophyll)?[ _-]?a?\b", ""),
    (r"(?i)(?<=/)l\b", "L"),
    (r"[µμ]", "u"),
    (r"²", "2"),
    (r"³", "3"),
    (r"\*\*|\^", ""),
)
_WATER = re.compile(r"precip|rain|snow|runoff|evapor|\b(pr|tp|prcp|prate)\b")


def _respelt(units: Any) -> str:
    text = str(units or "").strip()
    for spelling, usual in _RESPELT:
        text = re.sub(spelling, usual, text)
    return text


def same_units(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether two fields' attributes state one unit, however they spell it."""
    own, other = first.get("units", ""), second.get("units", "")
    return own == other or (bool(own and other) and conversion(own, other) == (1, 0))


@cache
def conversion(own: str, wanted: str, about: str = "") -> tuple[float, float] | None:
    """The factor and the offset from one unit to another, or None if there are none.

    Where `about` speaks of rain, a kilogram on a square metre is a millimetre.

    Examples
    --------
    >>> conversion("K", "degrees C"), conversion("µg/l", "mg m^-3"), conversion("m", "m/s")
    ((1.0, -273.15), (1.0, 0.0), None)
    """
    own, wanted = _respelt(own), _respelt(wanted)
    # CF has called one salinity 1e-3, and later 1.
    is_salinity = "sal" in about or "1e-3" in (own, wanted)
    if own == wanted or (is_salinity and {own, wanted} <= {"1", "1e-3", "g/kg", "g kg-1"}):
        return 1.0, 0.0
    with warnings.catch_warnings(action="ignore"):  # about plotting, which is not used
        from cf_xarray.units import units  # reads CF's spellings, and is slow to import

    water = units.Quantity(1000, "kg/m**3")
    for power in (0, 1, -1) if _WATER.search(about.lower()) else (0,):
        try:
            sides = [units.Quantity(number, own) for number in (0.0, 1.0)]
            zero, one = ((side * water**power if power else side).m_as(wanted) for side in sides)
        except Exception:  # pint's parser raises many kinds of error on free text
            continue
        return float(f"{one - zero:.12g}"), float(f"{zero:.12g}")
    return None
