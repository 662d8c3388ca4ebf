"""Tell which coordinate is which, by the CF conventions and then by the usual names."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

_NAMES = {
    "lon": r"(grid|nav_|geo|x)?lon(g|s|gitudes?)?(_(rho|psi|[uvt]|\d+))?|tlong|glam[tuv]",
    "lat": r"(grid|nav_|geo|x)?lat(s|itudes?)?(_(rho|psi|[uvt]|\d+))?|tlat|gphi[tuv]",
    "time": r"x?times?\d*|t|date|day|valid_time|ocean_time|time_counter",
    "x": r"x|xgrid|easting|projection_x_coordinate|grid_longitude",
    "y": r"y|ygrid|northing|projection_y_coordinate|grid_latitude",
    "level": r"depth[tuvw]?|z(_[lit])?|[zp]?lev(el)?s?|layer|altitude|height|s_(rho|w)|bottom_top"
    r"|pres(sure(_level)?)?|isobaric\w*",
}
_ROLES = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _NAMES.items()))
_CF_AXES = {"X": "x", "Y": "y", "Z": "level", "T": "time"}


def role_of(name: Hashable, attrs: Mapping[Any, Any]) -> str | None:
    """One of lon, lat, time, x, y and level, or None for any other variable."""
    units = re.sub(r"(?<=degree)s|[_ ]", "", str(attrs.get("units", "")).lower())
    standard_name = str(attrs.get("standard_name", ""))
    if not standard_name.startswith("grid_"):  # a rotated pole's degrees are not the Earth's
        if units in ("degreeeast", "degreee"):
            return "lon"
        if units in ("degreenorth", "degreen"):
            return "lat"
    for label in (standard_name, str(name).lower().rpartition("/")[2]):
        if match := _ROLES.fullmatch(label):
            return next(role for role in _NAMES if match[role])
    if " since " in str(attrs.get("units", "")).lower() and not standard_name:
        return "time"
    return "level" if "positive" in attrs else _CF_AXES.get(str(attrs.get("axis")))


def surface_index(levels: np.ndarray, attrs: Mapping[Any, Any]) -> int:
    """The level nearest the ground or the sea's surface."""
    told = f"{attrs.get('standard_name', '')} {attrs.get('long_name', '')}".lower()
    is_pressure = re.fullmatch(r"h?pa|mb(ar)?|millibars?", str(attrs.get("units", "")).lower())
    # A weather model's own levels count down from the top of the air.
    is_aloft = re.search(r"atmosphere|hybrid|model.level", told) and not re.search(
        r"ocean|height", told
    )
    counts_down = is_pressure or (is_aloft and str(attrs.get("positive")).lower() != "up")
    return int(levels.argmax() if counts_down else np.abs(levels).argmin())


def wrapped(lon: Any, middle: float) -> Any:
    """The same longitudes, within half a turn of `middle`."""
    return lon - 360 * np.floor((lon - middle + 180) / 360)


def middle_longitude(lon: np.ndarray) -> float:
    """The mean of longitudes as directions, which holds across the antimeridian."""
    return float(np.degrees(np.angle(np.nanmean(np.exp(1j * np.radians(lon))))))
