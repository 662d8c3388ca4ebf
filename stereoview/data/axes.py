"""Tell which coordinate is which, by the CF conventions and then by the usual names."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

_NAMES = {
    "lon": {"lon", "long", "longitude", "nav_lon", "lon_rho", "xlong"},
    "lat": {"lat", "latitude", "nav_lat", "lat_rho", "xlat"},
    "time": {"time", "t", "date", "valid_time", "ocean_time", "time_counter"},
    "x": {"x", "projection_x_coordinate", "grid_longitude"},
    "y": {"y", "projection_y_coordinate", "grid_latitude"},
    "level": {"depth", "z", "lev", "level", "zlev", "altitude", "height", "s_rho"},
}
_CF_AXES = {"X": "x", "Y": "y", "Z": "level", "T": "time"}


def role_of(name: Hashable, attrs: Mapping[Any, Any]) -> str | None:
    """One of lon, lat, time, x, y and level, or None for any other variable."""
    units = str(attrs.get("units", "")).lower().replace("degrees", "degree").replace("_", "")
    standard_name = str(attrs.get("standard_name", ""))
    if units in ("degreeeast", "degreee"):
        return "lon"
    if units in ("degreenorth", "degreen"):
        return "lat"
    for label in (standard_name, str(name).lower()):
        for role, names in _NAMES.items():
            if label in names:
                return role
    if " since " in units and not standard_name:
        return "time"
    return "level" if "positive" in attrs else _CF_AXES.get(str(attrs.get("axis")))


def surface_index(levels: np.ndarray, attrs: Mapping[Any, Any]) -> int:
    """The level nearest the ground or the sea's surface."""
    pressure = str(attrs.get("units", "")).lower() in ("pa", "hpa", "mb", "mbar", "millibars")
    return int(levels.argmax() if pressure else np.abs(levels).argmin())


def real_dates(dates: np.ndarray) -> np.ndarray:
    """Turn cftime dates of any calendar into datetime64.

    A 360-day or all-leap year holds dates that no real one does, so its days are spread evenly
    over the real year unless they all exist.
    """
    try:
        return np.array([date.isoformat() for date in dates], "datetime64[us]").astype("M8[s]")
    except ValueError:
        starts = [date.replace(month=1, day=1, hour=0, minute=0, second=0) for date in dates]
        shares = [
            (date - start) / (start.replace(year=start.year + 1) - start)
            for date, start in zip(dates, starts, strict=True)
        ]
        years = np.array([date.year - 1970 for date in dates], "datetime64[Y]")
        first, following = years.astype("M8[s]"), (years + 1).astype("M8[s]")
        return first + (following - first) * np.array(shares)


def wrapped(lon: Any, middle: float) -> Any:
    """The same longitudes, within half a turn of `middle`."""
    return lon - 360 * np.floor((lon - middle + 180) / 360)


def middle_longitude(lon: np.ndarray) -> float:
    """The mean of longitudes as directions, which holds across the antimeridian."""
    return float(np.degrees(np.angle(np.nanmean(np.exp(1j * np.radians(lon))))))
