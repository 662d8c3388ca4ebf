"""What was read, as plain values."""

from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.field import cell_degrees, edges_of, is_placed
from stereoview.data.quantity import Quantity
from stereoview.data.selection import box_text
from stereoview.dates import duration_text, frame_at, iso, typical_step
from stereoview.errors import SettingError
from stereoview.options import numbers


def summary(field: xr.DataArray) -> dict[str, Any]:
    """Values that JSON can hold; None stands for what is unknown or missing."""
    quantity, times, attrs = Quantity(field), field.time.values, field.attrs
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
        "resampled": "footprint" in field.coords,
        "min": _plain(quantity.extremes[0]),
        "max": _plain(quantity.extremes[1]),
        "missing": round(float(np.mean([np.isnan(frame).mean() for frame in field.values])), 4),
        "level": float(attrs.get("event_level", quantity.default_level)),
        "scale": "log" if quantity.is_logarithmic else "linear",
        "other_variables": str(attrs.get("other_variables", "")).split(),
    }
    if "gridding_cell" in attrs:
        found |= {
            "samples": int(attrs["samples"]),
            "rows_left_out": int(attrs.get("rows_left_out", 0)),
        }
        found["gridding"] = {
            key.removeprefix("gridding_"): np.asarray(value).item()
            for key, value in attrs.items()
            if key.startswith("gridding_")
        }
    return found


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
    frame = frame_at(times, int(when) if when.lstrip("-").isdigit() else when)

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
    return {"value": _plain(field.values[frame, row, column]), "at": at}


def _plain(value: float) -> float | None:
    """The shortest decimal that gives the same float32."""
    return None if np.isnan(value) else float(str(np.float32(value)))
