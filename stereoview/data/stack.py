"""Join parts into one field: in time order, on one regular grid, read now or when needed."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.calendars import real_dates
from stereoview.data.field import DIMS, make_field
from stereoview.data.lazy import MOST_CELLS_IN_MEMORY, values_from
from stereoview.data.part import Part, check_cells
from stereoview.data.placing import Placing
from stereoview.data.selection import no_dates_error, within_dates
from stereoview.data.units import same_units
from stereoview.dates import iso
from stereoview.errors import DataError
from stereoview.reading import Selection

MOST_CELLS = 10**13


def stacked(parts: list[Part], selection: Selection, lazy: bool | None = None) -> xr.DataArray:
    """By default, the field is lazy if it is too large to keep in memory."""
    times = _times(parts)
    order = np.argsort(times, kind="stable")
    kept = order[within_dates(times[order], selection)]
    if not kept.size:
        raise no_dates_error(times, selection)
    counts = [part.count for part in parts]
    owners = np.repeat(np.arange(len(parts)), counts)
    places = np.arange(len(times)) - np.repeat(np.cumsum(counts) - counts, counts)
    used, owners = np.unique(owners[kept], return_inverse=True)
    parts, times, places = [parts[index] for index in used], times[kept], places[kept]
    for part in parts[1:]:
        if not selection.units and not same_units(part.attrs, parts[0].attrs):
            raise DataError(
                f"{part.path} is in {part.attrs.get('units')}, and {parts[0].path} in "
                f"{parts[0].attrs.get('units')}. Open them separately, or name a model's files "
                "with --sim."
            )

    placing = Placing(parts, selection)
    stack = _Stack(parts, placing, owners, places)
    new = _unrepeated(stack, times)
    stack = _Stack(parts, placing, owners[new], places[new])
    shape = (int(new.sum()), *placing.shape)
    check_cells(shape, MOST_CELLS, "Narrow it with start, end or box.")
    lazy = bool(np.prod(shape) > MOST_CELLS_IN_MEMORY) if lazy is None else lazy

    def values(read: Any, dtype: type = np.float32) -> Any:
        if lazy:
            return values_from(read, shape, dtype)
        return np.ascontiguousarray(read(np.arange(shape[0])))

    first = parts[0]
    attrs = first.attrs | placing.notes | ({"units": selection.units} if selection.units else {})
    field = make_field(values(stack.read), times[new], placing.lon, placing.lat, first.name, attrs)
    if all(part.lead for part in parts):
        leads = [part.lead[0] for part in parts if part.lead]
        lead = [leads[owner][place] for owner, place in zip(owners[new], places[new], strict=True)]
        field.coords["lead"] = "time", lead, first.lead and first.lead[1]
    for name in set(first.companions).intersection(*(part.companions for part in parts)):
        marks = _Marks(stack, name)
        if name == "footprint":
            field.coords[name] = DIMS[1:], marks(np.arange(1))[0]
        else:
            field.coords[name] = xr.Variable(DIMS, values(marks, marks.dtype))
    if "footprint" not in field.coords and (footprint := placing.footprint()):
        field.coords["footprint"] = footprint
    return field


def _times(parts: list[Part]) -> np.ndarray:
    """Frames with no times, or with numbers that start afresh in each file, are counted."""
    known = [part.times for part in parts if part.times is not None]
    if len(known) == len(parts):
        if any(times.dtype.kind == "O" for times in known):
            # Whether a model calendar's days can keep their names depends on all of them.
            if any(times.dtype.kind != "O" for times in known):
                raise DataError("The files use different calendars. Open them separately.")
            return real_dates(np.concatenate(known))
        times = np.concatenate(known)
        if times.dtype.kind == "M" or len(np.unique(times)) == len(times):
            return times.astype(int) if times.dtype.kind == "f" and not (times % 1).any() else times
    return np.arange(sum(part.count for part in parts))


def _unrepeated(stack: "_Stack", times: np.ndarray) -> np.ndarray:
    """Mark the frames that do not repeat the one before, as they do where two files overlap."""
    new = np.r_[True, times[1:] != times[:-1]]
    for frame in np.flatnonzero(~new):
        one, other = stack.read(np.array([frame - 1, frame]))
        if not np.array_equal(one, other, equal_nan=True):
            paths = {stack.parts[stack.owners[at]].path: 0 for at in (frame - 1, frame)}
            where = f", in {' and '.join(map(str, paths))}" if all(paths) else ""
            raise DataError(
                f"Two different frames have the time {iso(times[frame])}{where}. "
                "Give only one of them, or name a model's files with --sim."
            )
    return new


@dataclass(frozen=True, eq=False)
class _Stack:
    parts: list[Part]
    placing: Placing
    owners: np.ndarray  # each frame's part
    places: np.ndarray  # and its index there

    def read(self, frames: np.ndarray, companion: str = "") -> np.ndarray:
        """Frames that follow one another in a file are read in one go."""
        order = np.lexsort((self.places[frames], self.owners[frames]))
        owners, places = self.owners[frames][order], self.places[frames][order]
        breaks = np.flatnonzero((np.diff(owners) != 0) | (np.diff(places) != 1)) + 1
        in_one = not breaks.size and (np.diff(order) > 0).all()
        values = np.empty((0 if in_one else len(frames), *self.placing.shape), np.float32)
        for start, stop in pairwise([0, *breaks.tolist(), len(frames)]):
            part, first = self.parts[owners[start]], int(places[start])
            run = self.placing.layout(owners[start]).read(
                part.companions[companion] if companion else part.read,
                slice(first, first + stop - start),
            )
            if in_one:
                return run
            values[order[start:stop]] = run
        return values


@dataclass(frozen=True, eq=False)
class _Marks:
    stack: _Stack
    name: str

    @property
    def dtype(self) -> type:
        return np.float32 if self.name == "support" else np.bool_

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        values = self.stack.read(frames, self.name)
        return values if self.name == "support" else values > 0
