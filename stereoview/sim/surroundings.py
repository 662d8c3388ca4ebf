"""What acts on the body from outside: obstacles, resistance, wind, currents and temperature."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.field import as_field, laid_out_like
from stereoview.dates import frame_at, is_dated, iso
from stereoview.errors import DataError

_FLOWS = {"wind_field": "wind", "currents": "currents"}


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Each part is optional. A field may be on any grid; a bare array is on the truth's.

    Attributes
    ----------
    obstacles : field or ndarray, shape (y, x)
        Not zero where nothing may enter.
    resistance_map : field or ndarray, shape (y, x)
        The chance, from 0 to 1, that a cell is closed to growth.
    wind_field, currents : Dataset, or a pair of fields or arrays
        `east` and `north` in m/s, towards which the air or water moves: over (time,) for a
        station, (y, x) for a steady map, or (time, y, x).
    temperature : field or ndarray, shape (y, x) or (time, y, x)
        In °C, unless its units say kelvin or Fahrenheit. Any other units are refused.
    """

    obstacles: Any = None
    resistance_map: Any = None
    wind_field: Any = None
    currents: Any = None
    temperature: Any = None

    @property
    def names(self) -> list[str]:
        """The parts that are given."""
        return [name for name, part in vars(self).items() if part is not None]


def surroundings_of(truth: Any, keywords: Mapping[str, Any]) -> tuple[Surroundings, dict[str, Any]]:
    """The surroundings that some keywords name, and the keywords that are left.

    `truth` is as the user gave it, so that a bare array is laid out like it. A path is read.
    `wind` and `resistance` stand for `wind_field` and `resistance_map` when they hold a field.
    """
    rest = dict(keywords)
    if isinstance(wind := rest.get("wind"), xr.Dataset | PathLike) or _is_pair_of_arrays(wind):
        rest["wind_field"] = rest.pop("wind")
    if isinstance(resistance := rest.get("resistance", 0), PathLike) or np.ndim(resistance) > 1:
        rest["resistance_map"] = rest.pop("resistance")
    parts = {part.name: rest.pop(part.name, None) for part in fields(Surroundings)}
    given = {name: _part(name, part, truth) for name, part in parts.items() if part is not None}
    return Surroundings(**given), rest


def _is_pair_of_arrays(value: Any) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and np.ndim(value[0]) > 0


def _part(name: str, part: Any, truth: Any) -> Any:
    is_path = isinstance(part, str | PathLike)
    if name not in _FLOWS:
        from stereoview.data.load import load

        return load(part) if is_path else laid_out_like(truth, part)
    if is_path:
        from stereoview.data.forcing import load_forcing

        part = load_forcing(part, _FLOWS[name])
    if isinstance(part, xr.Dataset) and {"east", "north"} <= set(part.data_vars):
        return part.east, part.north
    if isinstance(part, tuple | list | np.ndarray) and len(part) == 2:
        return tuple(laid_out_like(truth, side) for side in part)
    raise DataError(
        f"{name} cannot be this {type(part).__name__}: expected a file, a Dataset with east and "
        "north in m/s, or a pair (east, north) of arrays."
    )


def start_of(start: Any, given: Any, truth: xr.DataArray, usual: int) -> tuple[int, Any] | None:
    """The frame and the map of a `start`. `given` is the truth as the user gave it."""
    if start is None:
        return None
    when, shape = start if isinstance(start, tuple) and len(start) == 2 else (None, start)
    if isinstance(shape, xr.DataArray):
        shape = as_field(shape)[-1:]
        if when is None and is_dated(shape.time.values) and is_dated(truth.time.values):
            when = iso(shape.time.values[0])
    when = int(when) if isinstance(when, np.integer) else when
    index = usual if when is None else frame_at(truth.time.values, when)
    return index, laid_out_like(given, shape)
