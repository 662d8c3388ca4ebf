"""Named arrays with CF attributes, as NetCDF, Zarr and xarray all hold them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.data.axes import role_of
from stereoview.data.quantity import is_founding_quantity
from stereoview.errors import DataError

COMPANIONS = ("footprint", "filled", "support")

_ASIDE = re.compile(
    r"flag|mask|qual|error|uncert|bias|rmsd|count of|direction|bnds|palette|stdev|^wet "
)
_MOST_CELLS_TO_SAMPLE = 4_000_000


@dataclass(frozen=True, eq=False)
class Variable:
    """`read(index, is_axis)` gives the values that the stored ones stand for."""

    name: str  # with its groups, as in geophysical_data/chlor_a
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    kind: str  # numpy's letter for its type
    attrs: dict[str, Any]
    read: Callable[[Any, bool], np.ndarray]

    @cached_property
    def role(self) -> str | None:
        return "time" if self.kind == "M" else role_of(self.name, self.attrs)

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def group(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.dims, self.shape, strict=True))

    @property
    def words(self) -> str:
        told = (self.attrs.get(key, "") for key in ("long_name", "standard_name", "units"))
        return " ".join(map(str, (self.short_name, *told))).lower()

    def axis(self) -> np.ndarray:
        return self.read(..., True)

    def fits(self, other: "Variable") -> bool:
        """Whether all its dimensions are also the other's."""
        return self.sizes.items() <= other.sizes.items()


@dataclass(frozen=True, eq=False)
class Slab:
    """Reads a variable as (frames, rows, columns), whichever of those dimensions it has."""

    variable: Variable
    dims: tuple[str | None, ...]
    fixed: dict[str, int]  # the index along each other dimension
    is_axis: bool = False

    def __call__(self, frames: slice, rows: slice, columns: slice) -> np.ndarray:
        wanted = dict(zip(self.dims, (frames, rows, columns), strict=True))
        own = self.variable.dims
        index = tuple(wanted.get(dim, self.fixed.get(dim, 0)) for dim in own)
        kept = [dim for dim in own if dim in wanted]
        values = self.variable.read(index, self.is_axis)
        values = values.transpose([kept.index(dim) for dim in self.dims if dim in kept])
        return values[tuple(slice(None) if dim in kept else None for dim in self.dims)]


def drawable(variables: list[Variable]) -> list[Variable]:
    """The maps in a file, or else its time series."""
    bounds = {variable.attrs.get("bounds") for variable in variables}
    measured = [
        variable
        for variable in variables
        if variable.kind in "biuf"
        and variable.short_name not in {*bounds, *COMPANIONS, "lead"}
        and variable.role not in ("lon", "lat", "time")
        and variable.dims != (variable.short_name,)
    ]
    series = {variable.dims for variable in variables if variable.role == "time" and variable.dims}
    return [v for v in measured if len(v.dims) > 1] or [v for v in measured if v.dims in series]


class NoVariableError(DataError):
    """The file lacks the variable that was asked for."""


def choose(variables: list[Variable], wanted: str | None) -> tuple[Variable, list[str]]:
    """The variable that was asked for, or the likeliest; and the names of the others."""
    maps = drawable(variables)
    if not maps:
        present = ", ".join(variable.name for variable in variables)
        raise DataError(f"It holds no gridded variable. It has: {present or 'nothing'}.")
    shorts = [variable.short_name for variable in maps]
    names = {v: v.name if shorts.count(v.short_name) > 1 else v.short_name for v in maps}
    if wanted is None:
        ranked = sorted(maps, key=_promise, reverse=True)
        chosen = next(filter(_holds_values, ranked), ranked[0]) if ranked[1:] else ranked[0]
    else:
        asked = wanted.strip().strip("/")
        found = [v for v in maps if asked in (v.name, names[v])] or [
            v for v in maps if asked.lower() in (v.name.lower(), names[v].lower())
        ]
        if not found:
            raise NoVariableError(
                f"It has no variable {wanted!r}. Choose from: {', '.join(names.values())}."
            )
        chosen = found[0]
    return chosen, [name for variable, name in names.items() if variable is not chosen]


def _promise(variable: Variable) -> tuple[bool | int, ...]:
    is_flag = "flag_meanings" in variable.attrs and "units" not in variable.attrs
    measured = not (is_flag or _ASIDE.search(variable.words))
    founding = is_founding_quantity(variable.words)
    return measured, len(variable.dims) > 2, founding, len(variable.dims)


def _holds_values(variable: Variable) -> bool:
    """Look at a few slices, so that an empty variable is not the one chosen."""
    if np.prod(variable.shape[1:], dtype=float) > _MOST_CELLS_TO_SAMPLE or 0 in variable.shape:
        return 0 not in variable.shape
    count = variable.shape[0]
    small = np.prod(variable.shape) <= _MOST_CELLS_TO_SAMPLE and len(variable.shape) < 3
    rows = [...] if small else np.unique(np.linspace(0, count - 1, 5).astype(int)).tolist()
    return any(np.isfinite(variable.read(row, False)).any() for row in rows)
