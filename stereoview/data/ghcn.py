"""GHCN-Daily station files, which come in three systems of units and do not say which."""

import re

import numpy as np

from stereoview.data.flows import MPH
from stereoview.data.tabular.header import Names

# The day's mean direction, which few stations give; then those of its fastest winds.
DIRECTIONS = ("AWDR", "WDF2", "WDF1", "WDF5", "WDFG")
SPEED = re.compile(r"AWND|WSF[125GIM]")
_ELEMENTS = {"AWND", "PRCP", "TMAX", "TMIN", "TAVG", "SNOW", "WSF2"}
_MOST_CHANCE = 0.01
_LEAST_TYPICAL_TENTHS = 15  # no station's usual wind is 15 m/s


def is_ghcn(names: Names) -> bool:
    upper = {name.upper() for name in names}
    return "AWND" in upper or ("STATION" in upper and bool(upper & _ELEMENTS))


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
