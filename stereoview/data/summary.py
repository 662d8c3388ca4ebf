"""What was read, as plain values."""

from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.field import cell_degrees, edges_of, is_placed
from stereoview.data.lazy import blocks, frames_of
from stereoview.data.quantity import Quantity
from stereoview.data.selection import box_text
from stereoview.dates import duration_text, frame_at, iso, typical_step
from stereoview.errors import SettingError
from stereoview.options import numbers
from stereoview.workers import Progress, spread

# What the readers say of how they read.
_NOTES = "resampled_from time_from vertical land_mask prepared left_out read_by_rule"


def summary(field: xr.DataArray, scan: "Scan | None" = None) -> dict[str, Any]:
    """Values that JSON can hold; None stands for what is unknown or missing."""
    quantity, times, attrs = Quantity(field), field.time.values, field.attrs
    low, high, missing, frames_read = scan or _scan_of(quantity.glimpse[0])
    found = {
        "variable": field.name,
        "title": quantity.title,
        "units": attrs.get("units") or None,
        "shape": list(field.shape),
        "start": iso(times[0]),
        "end": iso(times[-1]),
        "step": duration_text(typical_step(times)) if len(times) > 1 else None,
        "box": [round(float(side), 4) for side in edges_of(field)] if is_placed(field) else None,
        "cell": [float(f"{side:.4g}") for side in cell_degrees(field)]
        if is_placed(field)
        else None,
        "min": _plain(low),
        "max": _plain(high),
        "missing": round(missing / frames_read, 4),
        "frames_read": frames_read,
        "level": float(attrs.get("event_level", quantity.default_level)),
        "scale": "log" if quantity.is_logarithmic else "linear",
        "other_variables": str(attrs.get("other_variables", "")).split(),
    }
    found |= {name: attrs[name] for name in _NOTES.split() if attrs.get(name)}
    if "filled" in field.coords:
        marks = frames_of(field.filled)
        found["filled"] = round(float(np.mean([marks[i].mean() for i in quantity.glimpse[1]])), 4)
    if "samples" in attrs:
        found |= {name: int(attrs.get(name, 0)) for name in ("samples", "rows_left_out")}
    for prefix in ("gridding", "matched"):
        if own := [key for key in attrs if key.startswith(f"{prefix}_")]:
            found[prefix] = {key.partition("_")[2]: np.asarray(attrs[key]).item() for key in own}
    return found


class Scan(NamedTuple):
    low: float
    high: float
    missing: float  # the frames' missing shares, added up
    frames: int


def scanned(field: xr.DataArray, scheduler: str | None, progress: Progress = None) -> Scan:
    """Read every frame of a field, however large."""
    frames, runs = frames_of(field), blocks(len(field), field[0].size)
    lows, highs, missing, counts = zip(
        *spread(lambda run: _scan_of(frames[run]), runs, scheduler, progress), strict=True
    )
    return Scan(np.fmin.reduce(lows), np.fmax.reduce(highs), sum(missing), sum(counts))


def _scan_of(values: np.ndarray) -> Scan:
    missing = sum(np.count_nonzero(np.isnan(frame)) / frame.size for frame in values)
    return Scan(
        np.fmin.reduce(values, None), np.fmax.reduce(values, None), float(missing), len(values)
    )


def reading_at(field: xr.DataArray, place: str) -> dict[str, Any]:
    """The value in the cell and frame nearest to `LON,LAT,TIME`, and where those are."""
    parts, times = [part.strip() for part in place.split(",")], field.time.values
    try:
        x, y = numbers("0,0")(parts[:2])
        (when,) = parts[2:] or ["0"] * (len(times) == 1)
    except ValueError:
        raise SettingError(
            f"at cannot be {place!r}: expected LON,LAT,TIME, as in -82.8,27.5,2018-09-14."
        ) from None
    frame = frame_at(times, int(when) if when.removeprefix("-").isdecimal() else when)

    if is_placed(field):
        across, down, edges = field.lon.values, field.lat.values, edges_of(field)
        x = wrapped(x, across.mean())
    else:
        across, down = field.x.values, field.y.values
        edges = (-0.5, -0.5, across[-1] + 0.5, down[-1] + 0.5)
    if not (edges[0] <= x <= edges[2] and edges[1] <= y <= edges[3]):
        raise SettingError(
            f"{parts[0]},{parts[1]} is outside the data, which covers {box_text(edges)} "
            "(WEST,SOUTH,EAST,NORTH). Give longitude first."
        )
    column, row = np.abs(across - x).argmin(), np.abs(down - y).argmin()
    at = [round(float(across[column]), 4), round(float(down[row]), 4), iso(times[frame])]
    found = {"value": _plain(field[frame, row, column].values), "at": at}
    if "filled" in field.coords:
        found["value_is_filled"] = bool(field.filled[frame, row, column])
    return found


def _plain(value: Any) -> float | None:
    """The shortest decimal that gives the same float32."""
    return None if np.isnan(value) else float(str(np.float32(value)))
