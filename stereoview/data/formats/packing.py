"""Turn stored numbers into measurements: fill values, valid ranges, scale and offset."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

STORAGE_ATTRS = {
    *("scale_factor", "add_offset", "missing_value", "valid_range", "valid_min", "valid_max"),
    *("coordinates", "grid_mapping", "ancillary_variables", "actual_range", "dtype"),
    *("flag_values", "flag_meanings"),
}
# What the NetCDF library leaves in cells that were never written. Floats get 9.97e36.
_DEFAULT_FILLS = {"i2": -32767, "u2": 65535, "i4": -2147483647, "u4": 4294967295}
_DEFAULT_FILLS |= {"i8": -9223372036854775806, "u8": 18446744073709551614}
_HUGE = 0.99e20  # no measurement is; 1e20, 1e30 and 3.4e38 are all fill values
_NINES = (999.9, 9999, 9999.9, 99999, 999999, 9.99e8, 9.999e9, 1e10, 32767, 32768)
_CODES = np.array([-99, -99.9, -99.99, -999, *_NINES, *np.negative(_NINES)], np.float32)


def unpacked(stored: np.ndarray, attrs: Mapping[str, Any], is_axis: bool = False) -> np.ndarray:
    """float32 values, or float64 for an axis, with NaN where missing. `stored` may be changed."""
    stored = np.atleast_1d(stored)
    if stored.dtype.kind == "i" and str(attrs.get("_Unsigned")).lower() == "true":
        signed, stored = stored.dtype, stored.view(stored.dtype.str.replace("i", "u"))
        attrs = {
            name: np.asarray(value).astype(signed).view(stored.dtype)
            if name.startswith(("_Fill", "valid_", "missing_", "flag_values"))
            else value
            for name, value in attrs.items()
        }
    scale, offset = _numbers(attrs, "scale_factor"), _numbers(attrs, "add_offset")
    limits = [*_numbers(attrs, "valid_range"), -np.inf, np.inf][:2]
    low, high = [*_numbers(attrs, "valid_min"), limits[0]][0], limits[1]
    high = [*_numbers(attrs, "valid_max"), high][0]
    # An axis's range is often that of the whole product, in another convention than its own.
    if is_axis and stored.ndim == 1:
        low, high = -np.inf, np.inf
    # A range of another type than packed integers is of the values that they stand for.
    stated = next((attrs[n] for n in ("valid_range", "valid_min", "valid_max") if n in attrs), 0)
    range_is_packed = stored.dtype.kind == "f" or np.asarray(stated).dtype.kind != "f"

    fills = [*_numbers(attrs, "_FillValue"), *_numbers(attrs, "missing_value")]
    undeclared = not is_axis and bool(np.isnan(fills).all())
    if undeclared and stored.dtype.str[1:] in _DEFAULT_FILLS:
        fills.append(_DEFAULT_FILLS[stored.dtype.str[1:]])
    if "units" in attrs and not str(attrs.get("standard_name")).endswith(("flag", "mask")):
        fills += _numbers(attrs, "flag_values") if len(scale) else []  # land, lake, pole hole

    with np.errstate(over="ignore", invalid="ignore"):
        missing = [stored == _like(fill, stored) for fill in set(fills) if not np.isnan(fill)]
        missing += _outside(stored, low, high) if range_is_packed else []
        # Four-byte integers, and a large offset, would lose figures in float32.
        wide = is_axis or (bool(scale or offset) and stored.dtype.itemsize > 2 and offset != [0])
        values = stored.astype(float if wide else np.float32, copy=not stored.flags.writeable)
        if scale and scale != [1]:
            values *= scale[0]
        if offset and offset != [0]:
            values += offset[0]
        missing += [] if range_is_packed else _outside(values, low, high)
        values = values.astype(float if is_axis else np.float32, copy=False)
    for marks in missing:
        np.copyto(values, np.nan, where=marks)
    return _without_codes(values, undeclared and not scale)


def _numbers(attrs: Mapping[str, Any], name: str) -> list[float]:
    with suppress(KeyError, ValueError, TypeError):
        if attrs[name] is not None:
            return np.asarray(attrs[name], float).ravel().tolist()
    return []


def _like(number: float, stored: np.ndarray) -> Any:
    """A float32 cell equals a float64 fill value only once both are rounded alike."""
    if stored.dtype.kind == "f":
        return stored.dtype.type(number)
    return int(number) if np.isfinite(number) and number == int(number) else number


def _outside(values: np.ndarray, low: float, high: float) -> list[np.ndarray]:
    tests = (np.less, low), (np.greater, high)
    return [test(values, _like(end, values)) for test, end in tests if np.isfinite(end)]


def _without_codes(values: np.ndarray, undeclared: bool) -> np.ndarray:
    """Drop the fill values that a file uses without saying so."""
    least, most = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    if max(-least, most) >= _HUGE:
        values[np.abs(values) >= _HUGE] = np.nan
        least, most = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    for end in (least, most) if undeclared else ():
        # A sea floor may well lie 999 m down, but then other cells come close to that.
        if end in _CODES and not ((values / end > 0.5) & (values != end)).any():
            values[values == end] = np.nan
    return values
