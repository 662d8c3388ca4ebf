"""Compass directions, which are averaged as arrows: halfway from 350 to 10 degrees is 0."""

import re
from collections.abc import Callable

import numpy as np
import xarray as xr

from stereoview.data.lazy import Frames, Reader, derived, frames_of


def is_direction(field: xr.DataArray) -> bool:
    told = f"{field.attrs.get('long_name')} {field.attrs.get('standard_name')} {field.name}"
    in_degrees = re.fullmatch(r"(?i)deg(rees?)?[ _]?(true|t|n)?|°", str(field.attrs.get("units")))
    return bool(in_degrees and re.search(r"(?i)dir|bearing|heading", told))


def blending(field: xr.DataArray, reader_of: Callable[[np.ndarray | Frames], Reader]) -> Reader:
    """A reader that averages or interpolates a field's frames, in the way that its values need."""
    values = frames_of(field)
    if not is_direction(field):
        return reader_of(values)

    def part(side: np.ufunc) -> Reader:
        return reader_of(frames_of(derived(field, lambda at: side(np.radians(values[at])))))

    east, north = part(np.sin), part(np.cos)
    return lambda frames: np.degrees(np.arctan2(east(frames), north(frames))).round(4) % 360
