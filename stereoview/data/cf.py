"""Work out a variable's times, levels and cells from the variables beside it."""

from dataclasses import replace
from typing import Any

import numpy as np

from stereoview.data.axes import role_of
from stereoview.data.calendars import dates_of
from stereoview.data.cells import grid_of
from stereoview.data.formats.packing import STORAGE_ATTRS
from stereoview.data.levels import fixed_indices
from stereoview.data.masks import Masked, land_of
from stereoview.data.part import (
    MOST_ALONG_AXIS,
    Part,
    Window,
    check_cells,
)
from stereoview.data.stamps import stamp_in
from stereoview.data.variables import COMPANIONS, Slab, Variable, choose
from stereoview.dates import DAY
from stereoview.errors import DataError
from stereoview.reading import Selection


def describe_file(variables: list[Variable], attrs: dict[str, Any], selection: Selection) -> Part:
    variable, others = choose(variables, selection.var)
    part = describe_variable(variable, variables, attrs, selection)
    kept = {k: v for k, v in part.attrs.items() if k not in STORAGE_ATTRS and k[0] != "_"}
    kept["other_variables"] = " ".join(others)
    if part.count == 1 and (part.times is None or part.times.dtype.kind not in "MO"):
        times, days = stamp_in(attrs | variable.attrs)
        if times is not None:
            kept |= {"time_from": "attributes"}
            kept |= {"stamped": "start", "period_days": days} if days else {}
            part = replace(part, times=times)
    return replace(part, attrs=kept)


def describe_variable(
    variable: Variable, variables: list[Variable], attrs: dict[str, Any], selection: Selection
) -> Part:
    if 0 in variable.shape:
        raise DataError(f"{variable.short_name} holds no values: its shape is {variable.shape}.")
    check_cells((max(variable.shape),), MOST_ALONG_AXIS, f"Split {variable.short_name} in pieces.")
    declared = [*variable.dims, *str(variable.attrs.get("coordinates", "")).split()]
    beside = sorted(
        (other for other in variables if other is not variable),
        key=lambda other: (other.short_name not in declared, other.group != variable.group),
    )
    own = {other.short_name: other for other in reversed(beside) if other.fits(variable)}
    time = _time_axis(variable, [*map(_squeezed, beside)])
    frame_dim = next((dim for dim in variable.dims if time and dim in time.dims), None)
    map_dims, grid = grid_of(variable, beside, frame_dim, attrs)

    rest = [dim for dim in variable.dims if dim not in (*map_dims, frame_dim)]
    fixed, notes = fixed_indices(variable, rest, own, selection, frame_dim is None)
    frame_dim = frame_dim or next((dim for dim in rest if dim not in fixed), None)
    count = variable.sizes.get(frame_dim or "", 1)
    times = dates_of(time.axis(), time.attrs) if time else None
    if time and times is not None:
        times, stated = _stamping(time, variables, times)
        notes |= stated

    def window(of: Variable, is_axis: bool = False) -> Window:
        return Slab(of, (frame_dim, *map_dims), fixed, is_axis)

    read = window(variable)
    for mask in own.values():
        if set(map_dims) <= set(mask.dims) and (land := land_of(mask, variable)):
            read = Masked(read, window(mask, True), land)
            notes["land_mask"] = mask.short_name
    lead = own.get("lead")
    return Part(
        variable.short_name or None,
        variable.attrs | notes,
        grid,
        count,
        read,
        times if times is not None and len(times) == count else None,
        lead=(lead.axis().astype(int), lead.attrs) if lead and lead.dims == (frame_dim,) else None,
        companions={name: window(own[name]) for name in COMPANIONS if name in own},
    )


def _squeezed(time: Variable) -> Variable:
    """A forecast's valid times also run along its one time of issue."""
    if time.role != "time" or len(time.dims) < 2 or time.kind == "S" or 1 not in time.shape:
        return time
    sizes = {dim: size for dim, size in time.sizes.items() if size > 1}
    values = time.axis().ravel()
    return replace(time, dims=tuple(sizes), shape=tuple(sizes.values()), read=lambda *_: values)


def _time_axis(variable: Variable, beside: list[Variable]) -> Variable | None:
    def is_usable(time: Variable) -> bool:
        dims = time.dims[:-1] if time.kind == "S" else time.dims
        sizes = [time.sizes[dim] for dim in dims]
        along = len(dims) == 1 and variable.sizes.get(dims[0]) == sizes[0]
        # A swath times each of its scan lines.
        is_line = along and len(variable.dims) == 2 and role_of(dims[0], {}) != "time"
        return time.role == "time" and ((along and not is_line) or np.prod(sizes) == 1)

    return max(
        filter(is_usable, beside),
        key=lambda time: (
            time.shape[:1] > (1,),
            time.attrs.get("standard_name") == "time",
            time.dims == (time.short_name,),
            role_of(time.name, {}) == "time",
        ),
        default=None,
    )


def _stamping(
    time: Variable, variables: list[Variable], times: np.ndarray
) -> tuple[np.ndarray, dict[str, Any]]:
    """The times, and each frame's period and its time's place in it, if the file gives bounds.

    A month's mean that is stamped at its end is moved to its middle, or it would pass for the next.
    """
    bounds = next((v for v in variables if v.short_name == time.attrs.get("bounds")), None)
    if bounds is None or bounds.shape != (*time.shape, 2) or times.dtype.kind not in "MO":
        return times, {}
    ends, stamp = bounds.axis().reshape(-1, 2), time.axis().flat[0]
    if time.kind not in "iuf" or not (ends[:, 0] < ends[:, 1]).all():
        return times, {}
    start, end = dates_of(ends[0], time.attrs)  # type: ignore[misc]
    days = np.timedelta64(end - start) / DAY
    third = np.digitize((stamp - ends[0, 0]) / np.ptp(ends[0]), (0.25, 0.75))
    if third == 2 and days > 27:
        times, third = dates_of(ends.mean(axis=1), time.attrs), 1  # type: ignore[assignment]
    # Some producers give every frame the bounds of the whole record, or of nothing.
    if len(ends) > 1 and ends[1, 0] < ends[0, 1] - np.ptp(ends[0]) * 0.999:
        return times, {}
    return times, {"stamped": ("start", "middle", "end")[third], "period_days": float(days)}
