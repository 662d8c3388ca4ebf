"""Read and write CF NetCDF."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cftime
import netCDF4
import numpy as np
import xarray as xr

from stereoview.data.axes import real_dates, role_of, surface_index
from stereoview.data.field import check_size
from stereoview.data.quantity import is_founding_quantity
from stereoview.data.selection import within_dates
from stereoview.errors import DataError
from stereoview.reading import Selection

LOCK = threading.Lock()  # the C library is not thread-safe
_STORAGE_ATTRS = {
    *("scale_factor", "add_offset", "missing_value", "valid_range", "valid_min", "valid_max"),
    *("coordinates", "grid_mapping", "ancillary_variables", "actual_range"),
}


def read_netcdf(path: Path, selection: Selection) -> tuple[xr.DataArray | None, np.ndarray]:
    """One variable as stored, with the frames that `selection` keeps, and the file's times.

    Packing, fill values and valid ranges are applied. The variable is None if no frame is kept.
    """
    with _opened(path) as file:
        variable = _choose_variable(file, selection.var, path)
        coords = _coordinates(file, variable)
        times = np.atleast_1d(coords["time"].values) if "time" in coords else np.arange(1)
        kept = np.flatnonzero(within_dates(times, selection))
        if not kept.size:
            return None, times

        window = {dim: slice(0, file.dimensions[dim].size) for dim in variable.dimensions}
        for name, coord in coords.items():
            if name == "time" and coord.ndim:
                window[str(coord.dims[0])] = slice(kept[0], kept[-1] + 1)
            elif coord.dims == (name,) and role_of(name, coord.attrs) == "level":
                surface = surface_index(coord.values, coord.attrs)
                window[name] = slice(surface, surface + 1)
        check_size(
            tuple(w.stop - w.start for w in window.values()), "Narrow it with start and end."
        )
        data = xr.DataArray(
            _numbers(variable[tuple(window.values())], np.float32),
            {name: c.isel(window, missing_dims="ignore") for name, c in coords.items()},
            variable.dimensions,
            variable.name,
            {k: v for k, v in vars(variable).items() if k not in _STORAGE_ATTRS and k[0] != "_"},
        )
        # An ocean model writes plausible numbers on land, and says where that is in a mask.
        for name in ("mask_rho", "mask_u", "mask_v", "mask_psi"):
            mask = file.variables.get(name)
            if mask is not None and mask is not variable and mask.dimensions == data.dims[-2:]:
                data.values[..., _numbers(mask[...], float) < 0.5] = np.nan
        data.attrs["other_variables"] = " ".join(n for n in _maps(file) if n != variable.name)
    if len(kept) <= kept[-1] - kept[0]:
        data = data.isel({coords["time"].dims[0]: kept - kept[0]})
    return data, times


@contextmanager
def _opened(path: Path) -> Iterator[netCDF4.Dataset]:
    try:
        with LOCK, netCDF4.Dataset(path) as file, warnings.catch_warnings():
            warnings.simplefilter(
                "ignore"
            )  # about attributes that do not fit their variable's type
            if file.data_model.startswith("NETCDF3") and path.stat().st_size < _classic_size(file):
                raise OSError("it is shorter than its header says")
            yield file
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(
            f"{path} is truncated or damaged ({reason}). Copy or download it again."
        ) from error


def _classic_size(file: netCDF4.Dataset) -> int:
    """The least size of a classic file. The library reads zeros past the end of a short one."""

    def padded(size: int) -> int:
        return -(-size // 4) * 4

    def attributes_size(owner: Any) -> int:
        sizes = (
            len(v) if isinstance(v, str) else np.asarray(v).nbytes for v in vars(owner).values()
        )
        return sum(12 + padded(len(key)) for key in vars(owner)) + sum(map(padded, sizes))

    entry = 28 if file.data_model == "NETCDF3_CLASSIC" else 32  # its offset takes 4 or 8 bytes
    header = 32 + attributes_size(file) + sum(8 + padded(len(name)) for name in file.dimensions)
    return header + sum(
        entry + padded(len(name)) + 4 * v.ndim + attributes_size(v) + int(v.size) * v.dtype.itemsize
        for name, v in file.variables.items()
    )


def _numbers(stored: Any, dtype: type) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(stored).astype(dtype, copy=False), np.nan)


def _is_numeric(variable: netCDF4.Variable) -> bool:
    return getattr(variable.dtype, "kind", "O") in "iuf"


def _maps(file: netCDF4.Dataset) -> dict[str, netCDF4.Variable]:
    """The variables that could be drawn."""
    bounds = {vars(variable).get("bounds") for variable in file.variables.values()}
    return {
        name: variable
        for name, variable in file.variables.items()
        if variable.ndim >= 2
        and _is_numeric(variable)
        and name not in {*bounds, "footprint"}
        and role_of(name, vars(variable)) not in ("lon", "lat", "time")
    }


def _choose_variable(file: netCDF4.Dataset, wanted: str | None, path: Path) -> netCDF4.Variable:
    maps = _maps(file)
    if not maps:
        present = ", ".join([*file.variables, *(f"the group {name}" for name in file.groups)])
        raise DataError(f"{path} holds no gridded variable. It has: {present or 'nothing'}.")
    if wanted is not None:
        for name in sorted(maps, key=lambda name: name != wanted):
            if name.lower() == wanted.lower():
                return maps[name]
        raise DataError(f"{path} has no variable {wanted!r}. Choose from: {', '.join(maps)}.")

    def promise(variable: netCDF4.Variable) -> tuple[bool, ...]:
        attrs = vars(variable)
        words = f"{variable.name} {attrs.get('long_name', '')} {attrs.get('units', '')}".lower()
        aside = re.search(r"flag|mask|qual|error|uncert|bias|rmsd|count of|direction|bnds", words)
        measured = not aside and "flag_meanings" not in attrs
        return measured, variable.ndim > 2, is_founding_quantity(words)

    ranked = sorted(maps.values(), key=promise, reverse=True)
    return next(filter(_holds_values, ranked), ranked[0]) if ranked[1:] else ranked[0]


def _holds_values(variable: netCDF4.Variable) -> bool:
    """Look at up to five slices, so that an empty variable is not the one chosen."""
    sample = variable[:: max(1, len(variable) // 4)]
    return bool(np.isfinite(_numbers(sample, np.float32)).any())


def _coordinates(file: netCDF4.Dataset, variable: netCDF4.Variable) -> dict[str, xr.Variable]:
    """The variable's coordinates, with time, longitude and latitude under those names."""
    dims = variable.dimensions
    declared = [*dims, *str(vars(variable).get("coordinates", "")).split()]
    coords: dict[str, xr.Variable] = {}
    for name in sorted(file.variables, key=lambda n: declared.index(n) if n in declared else 99):
        stored, attrs = file[name], vars(file[name])
        if name == variable.name or not _is_numeric(stored):
            continue
        role = role_of(name, attrs)
        key = role if role in ("time", "lon", "lat") else name
        wanted = key in ("time", "lon", "lat", "lead", "footprint") or name in dims
        if not wanted or key in coords or (key == "time" and stored.ndim > 1):
            continue
        if key == "time" and stored.size == 1 and not set(stored.dimensions) <= set(dims):
            coords[key] = xr.Variable((), _dates(stored).ravel()[0])
        elif set(stored.dimensions) <= set(dims):
            values = _dates(stored) if key == "time" else _numbers(stored[...], float)
            coords[key] = xr.Variable(stored.dimensions, values, {} if key == "time" else attrs)
    if "time" not in coords and "time_coverage_start" in vars(file):
        start = re.match(r"\d{4}-\d\d-\d\d(T\d\d:\d\d)?", str(file.time_coverage_start))
        if start and len(dims) == 2:
            coords["time"] = xr.Variable((), np.datetime64(start[0], "s"))
    mapping = vars(variable).get("grid_mapping")
    if "lon" not in coords and mapping in file.variables:
        coords["crs"] = xr.Variable((), 0, vars(file[mapping]))
    return coords


def _dates(stored: netCDF4.Variable) -> np.ndarray:
    attrs, numbers = vars(stored), _numbers(stored[...], float)
    units = str(attrs.get("units", ""))
    if " since " not in units:
        return numbers
    if np.isnan(numbers).any():
        raise DataError(f"Some values of {stored.name} are missing. Mend the file's time axis.")
    calendar = str(attrs.get("calendar", "standard")).lower()
    # cftime counts months only where they are equally long.
    calendar = "360_day" if units.lower().startswith("month") else calendar
    try:
        dates = cftime.num2date(numbers.ravel(), units, calendar)
    except (ValueError, OverflowError) as error:
        raise DataError(f"The time units {units!r} cannot be read: {error}.") from error
    return real_dates(dates).reshape(numbers.shape)
