"""Wind and currents, as east and north components in m/s."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.field import cell_degrees, is_placed
from stereoview.data.flows import (
    Flow,
    Kind,
    chosen_flow,
    comes_from,
    components,
    flows_among,
    in_metres_per_second,
    option_name,
    part_of,
    speed_scale,
    speeds,
    spelt,
)
from stereoview.data.formats import describe
from stereoview.data.lazy import Reader, derived, frames_of, is_lazy
from stereoview.data.load import load
from stereoview.data.sources import Paths, find_sources
from stereoview.data.stations import station_field, station_flow
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.reading import Selection

__all__ = ["load_forcing", "station_field"]

_KINDS: dict[str, Kind] = {
    "wind": "wind",
    "winds": "wind",
    "current": "currents",
    "currents": "currents",
}
_SIDES = ("east", "north")


def load_forcing(paths: Paths, kind: str | None = None, **options: Any) -> xr.Dataset:
    """Read wind or currents from grids, NDBC files or stations' tables.

    Parameters
    ----------
    paths : path or sequence of paths
        Files, folders or patterns.
    kind : {"wind", "currents"}, optional
        By default, whichever the files hold.
    **options
        As for `load`. `units` gives the speed's units, and `var` names the two parts: `"u,v"`.

    Returns
    -------
    xarray.Dataset
        `east` and `north`, the velocity in m/s, NaN where missing; `attrs["kind"]`. They are
        fields for a grid, and over `time` alone for a station, with `lon` and `lat` if known.
    """
    if kind is not None and str(kind).lower() not in _KINDS:
        raise SettingError(f"kind cannot be {kind!r}: expected wind or currents.")
    wanted, selection = _KINDS.get(str(kind).lower()), updated(Selection(), options)
    source, files = find_sources(paths)
    if source == "table":
        flow = station_flow(files, wanted, selection)
    else:
        flow = _grid_flow(files, wanted, selection, options)
    for side in _SIDES:
        flow[side].attrs = {"units": "m/s", "long_name": f"{side}ward {flow.attrs['kind']}"}
    return flow


def _grid_flow(
    files: list[Path], kind: Kind | None, selection: Selection, options: dict[str, Any]
) -> xr.Dataset:
    options = {name: value for name, value in options.items() if name not in ("var", "units")}
    described = _described(files[0], kind)
    holders = dict.fromkeys(described, files)
    if not flows_among(described):  # reanalyses often keep each component in files of its own
        holders = {}
        for file in files:
            described |= (own := _described(file, kind))
            holders |= {name: [*holders.get(name, ()), file] for name in own}
    flow = chosen_flow(described, kind, selection.var, files[0])

    @cache
    def field_of(name: str) -> xr.DataArray:
        return load(holders[name], name, **options)

    first, second = field_of(flow.first), field_of(flow.second)
    if not np.array_equal(first.time.values, second.time.values):
        raise DataError(
            f"{flow.first} and {flow.second} in {files[0]} have different times. Give both for "
            "the same dates, or narrow them with start and end."
        )
    one, other = frames_of(first), _reader_on(first, second)
    scale = _scale(first, selection, files[0])
    if flow.is_polar:
        goes_to = re.search(
            r"(?i)oceanographic|(blow|flow)(s|ing)? to", str(second.attrs.get("comment"))
        )
        is_from = comes_from(described[flow.second], flow.kind) and not goes_to
        turn = 180 / np.pi if str(second.attrs.get("units")).startswith("rad") else 1

        def read(at: np.ndarray) -> np.ndarray:
            return components(speeds(one[at], scale), other(at) * turn, is_from)
    else:
        unstated = not (first.attrs.get("units") or second.attrs.get("units"))
        other_scale = scale if unstated else _scale(second, selection, files[0])
        angle = _grid_angle(flow, first, described, field_of, files[0])
        cos, sin = np.cos(angle), np.sin(angle)

        def read(at: np.ndarray) -> np.ndarray:
            u, v = speeds(one[at], scale), speeds(other(at), other_scale)
            return np.stack([u * cos - v * sin, u * sin + v * cos])

    east = derived(first, lambda at: read(at)[0].astype(np.float32))
    north = derived(first, lambda at: read(at)[1].astype(np.float32))
    found = east.to_dataset(name="east").assign(north=north.variable).assign_attrs(kind=flow.kind)
    if not is_lazy(east) and east.isnull().all():
        raise DataError(
            f"{flow.first} and {flow.second} in {files[0]} have no values in the same place and "
            f"time. Check their coordinates, or name another pair with {option_name('var')}."
        )
    if first.shape[1:] != (1, 1):
        return found
    place = {axis: first[axis].item() for axis in ("lon", "lat") if is_placed(first)}
    series = {side: ("time", found[side].values[:, 0, 0]) for side in _SIDES}
    return xr.Dataset(series, {"time": first.time.values, **place}, found.attrs)


def _described(file: Path, kind: Kind | None) -> dict[str, str]:
    """Each variable's standard name, or else its name and long name."""
    likeliest = describe(file, Selection())
    names = [str(likeliest.name), *str(likeliest.attrs.get("other_variables", "")).split()]
    described = {name: name for name in names}
    # A model writes dozens of variables. The rest are opened only if the usual names fail.
    for name in sorted(names, key=lambda name: not part_of(name)):
        if not part_of(name) and kind and any(f.kind == kind for f in flows_among(described)):
            break
        try:
            attrs = (
                likeliest if name == likeliest.name else describe(file, Selection(var=name))
            ).attrs
        except DataError:
            continue  # bounds, coefficients and the like, which are no maps
        standard = str(attrs.get("standard_name", ""))
        described[name] = standard if "_" in standard else f"{name} {attrs.get('long_name', '')}"
    return described


def _scale(field: xr.DataArray, selection: Selection, path: Path) -> float:
    bracketed = re.findall(r"\(([^)]+)\)", str(field.attrs.get("long_name", "")))
    hinted = next(filter(in_metres_per_second, bracketed), "")
    units = selection.units or str(field.attrs.get("units") or hinted)
    return speed_scale(units, str(field.name), path)


def _reader_on(target: xr.DataArray, field: xr.DataArray) -> Reader:
    """Reads a field's nearest cells to the target's: a model staggers its two components."""
    frames = frames_of(field)
    if not is_placed(target) or not is_placed(field):
        if field.shape[1:] != target.shape[1:]:
            raise DataError(
                f"{target.name} and {field.name} are on different grids with no longitude and "
                "latitude. Put them on one grid first."
            )
        return frames.__getitem__
    lon, lat = field.lon.values, field.lat.values
    if np.array_equal(lon, target.lon.values) and np.array_equal(lat, target.lat.values):
        return frames.__getitem__
    width, height = cell_degrees(field)
    columns = (wrapped(target.lon.values, lon.mean()) - lon[0]) / width
    rows = (target.lat.values - lat[0]) / height
    beyond = ((rows < -1) | (rows > len(lat)))[:, None] | (columns < -1) | (columns > len(lon))
    rows, columns = (
        np.rint(at).astype(int).clip(0, len(own) - 1) for at, own in ((rows, lat), (columns, lon))
    )
    return lambda at: np.where(beyond, np.nan, frames[at][:, rows[:, None], columns])


def _grid_angle(
    flow: Flow,
    field: xr.DataArray,
    described: dict[str, str],
    field_of: Callable[[str], xr.DataArray],
    path: Path,
) -> np.ndarray:
    """Radians anticlockwise from east to the axis along which the first component lies."""
    is_curved = "footprint" in field.coords or "resampled_from" in field.attrs
    is_eastward = re.search(r"\beast|zonal|earth", spelt(described[flow.first]))
    if not is_curved or (is_eastward and not field.attrs.get("GRIB_uvRelativeToGrid")):
        return np.zeros((), np.float32)
    if "angle" not in described:
        raise DataError(
            f"{flow.first} and {flow.second} in {path} may lie along its curved grid's own axes, "
            "and it has no variable `angle` to turn them by. Rotate them to east and north, and "
            "give them the standard names eastward_... and northward_..."
        )
    angle = field_of("angle")
    values = _reader_on(field, angle)(np.arange(1))[0]
    return np.radians(values) if "deg" in str(angle.attrs.get("units")).lower() else values
