"""Images or volumes of one shape, read one at a time, and their split into two groups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.field import as_field, is_placed
from stereoview.data.lazy import frames_of, observed
from stereoview.data.part import alike, check_cells
from stereoview.dates import is_dated, iso
from stereoview.errors import DataError
from stereoview.workers import Progress, spread

MOST_CELLS = 40_000_000  # in one case
MOST_CASES = 100_000


@dataclass(frozen=True, eq=False)
class Cases:
    shape: tuple[int, ...]
    names: Sequence[str]
    read: Callable[[int], np.ndarray]
    times: np.ndarray | None = None  # of the frames of a field
    ground: xr.DataArray | None = None  # a field on whose grid each case is a map
    affine: np.ndarray | None = None  # from a voxel's indices to millimetres
    on_disk: bool = False

    def __post_init__(self) -> None:
        check_cells(self.shape, MOST_CELLS, "Crop the cases, or resample them more coarsely.")
        if len(self) > MOST_CASES:
            raise DataError(
                f"{len(self):,} cases is past the limit of {MOST_CASES:,}. Average them first."
            )

    def __len__(self) -> int:
        return len(self.names)

    def each(self, progress: Progress = None) -> Iterator[np.ndarray]:
        """Every case, flattened. What is not finite is missing."""

        def flat(index: int) -> np.ndarray:
            values = self.read(index)
            if np.ma.isMaskedArray(values):
                values = np.ma.filled(values.astype(np.result_type(values, np.float32)), np.nan)
            if values.dtype not in (np.uint8, np.float32, np.float64):
                values = values.astype(np.uint8 if values.dtype == bool else float)
            return values.ravel()

        if self.on_disk:
            return spread(flat, range(len(self)), progress=progress)
        return map(flat, range(len(self)))

    def taking(self, indices: np.ndarray) -> "Cases":
        return replace(
            self,
            names=[self.names[index] for index in indices],
            read=lambda index: self.read(int(indices[index])),
            times=None if self.times is None else self.times[indices],
        )

    def reaching(self, level: float | None) -> "Cases":
        """1 where a value is at or above the level, and 0 where it is below."""

        def read(index: int) -> np.ndarray:
            values = self.read(index)
            return np.ma.masked_where(~np.isfinite(values), values >= level)

        return self if level is None else replace(self, read=read)

    def check_like(self, other: "Cases", own: str, others: str) -> None:
        """Refuse cases whose cells are not the other's."""
        if self.shape != other.shape:
            raise DataError(
                f"The shape of {own} is {shape_text(self.shape)}, but that of {others} is "
                f"{shape_text(other.shape)}. Resample them to one grid."
            )
        affines, grounds = (self.affine, other.affine), (self.ground, other.ground)
        moved = all(a is not None for a in affines) and not np.allclose(*affines, atol=0.01)  # type: ignore[arg-type]
        if all(ground is not None and is_placed(ground) for ground in grounds):
            moved = not all(alike(*(g[name].values for g in grounds)) for name in ("lon", "lat"))  # type: ignore[index]
        if moved:
            raise DataError(
                f"The cells of {own} lie in other places than those of {others}. Resample them "
                "to one grid."
            )


@dataclass(frozen=True, eq=False)
class Groups:
    cases: Cases
    in_a: np.ndarray
    names: tuple[str, str] = ("group_a", "group_b")

    def __post_init__(self) -> None:
        for name, size in zip(self.names, self.sizes, strict=True):
            if size < 2:
                raise DataError(
                    f"The group {name!r} has {'only one case' if size else 'no case'}. Each group "
                    "needs at least 2, to show how much its cases vary."
                )

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.in_a.sum()), int((~self.in_a).sum())


def shape_text(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def frames_as_cases(field: xr.DataArray) -> Cases:
    field = observed(field)
    times, frames = field.time.values, frames_of(field)
    names = [iso(time) for time in times]
    return Cases(
        field.shape[1:], names, frames.__getitem__, times if is_dated(times) else None, field
    )


def as_cases(stack: Any, name: str) -> Cases:
    """Cases from an array whose first axis counts them, a list of arrays, or a field."""
    if isinstance(stack, Cases):
        return stack
    if isinstance(stack, xr.DataArray) and stack.ndim == 3 and "time" in stack.dims and stack.size:
        return _frames_as_given(stack)
    if isinstance(stack, str | Mapping) or not np.iterable(stack):
        raise DataError(
            f"{name} is a {type(stack).__name__}, not a stack of images or volumes. For files, "
            "call stereoview.load_groups."
        )
    if not hasattr(stack, "dtype") or stack.dtype == object:
        try:
            stack = [case if hasattr(case, "dtype") else np.asarray(case) for case in stack]
        except ValueError as error:
            raise DataError(
                f"A case of {name} has rows of unequal length. Pad it with NaN."
            ) from error
    if not len(stack):
        raise DataError(f"{name} has no case. Give it at least 2 images or volumes.")
    shape = stack[0].shape
    for number, case in enumerate(stack if isinstance(stack, list) else stack[:1]):
        if case.dtype.kind not in "biuf" or not 2 <= case.ndim <= 3 or not case.size:
            raise DataError(
                f"A case of {name} holds {case.dtype} of shape {case.shape}. Give a stack of "
                "numbers over (case, y, x) or (case, z, y, x)."
            )
        if case.shape != shape:
            raise DataError(
                f"The shape of case {number} of {name} is {shape_text(case.shape)}, but that of "
                f"its first is {shape_text(shape)}. Resample them to one grid."
            )
    names = [f"{name}[{number}]" for number in range(len(stack))]
    return Cases(shape, names, lambda index: np.asanyarray(stack[index]))


def _frames_as_given(stack: xr.DataArray) -> Cases:
    """The user's own rows and columns, so that a mask fits their array however it is stored."""
    stack = stack.transpose("time", ...)
    cases = frames_as_cases(stack)
    if {"lon", "lat"} <= set(stack.xindexes) and stack.dims[1:] == ("y", "x"):
        ascending = all(stack.indexes[axis].is_monotonic_increasing for axis in ("lon", "lat"))
        return replace(cases, ground=as_field(stack[:1]) if ascending else None)
    return replace(cases, ground=None)


def joined(a: Cases, b: Cases, names: tuple[str, str] = ("group_a", "group_b")) -> Groups:
    """Two stacks as one. Frames of one field are put back in their order of time."""
    b.check_like(a, names[1], names[0])
    cases = replace(
        a,
        names=[*a.names, *b.names],
        read=lambda index: a.read(index) if index < len(a) else b.read(index - len(a)),
        times=None if a.times is None or b.times is None else np.r_[a.times, b.times],
    )
    in_a = np.arange(len(cases)) < len(a)
    if cases.times is None:
        return Groups(cases, in_a, names)
    # Where both groups have the same dates, they are two series, and stay apart.
    apart = len(np.unique(cases.times)) < len(cases)
    order = np.lexsort((cases.times, ~in_a & apart))
    return Groups(cases.taking(order), in_a[order], names)


def as_groups(group_a: Any, group_b: Any) -> Groups:
    if isinstance(group_a, Groups) and group_b is None:
        return group_a
    return joined(as_cases(group_a, "group_a"), as_cases(group_b, "group_b"))
