"""Many series on one axis, with their names and what else is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.tabular.names import listed
from stereoview.errors import DataError

MOST_VALUES = 250_000_000


@dataclass(frozen=True, eq=False)
class Collection:
    values: np.ndarray  # float32 (series, steps), NaN in gaps and past a shorter series' end
    names: np.ndarray  # text, a name for each series
    x: np.ndarray  # each step's date, or number; ascending
    lengths: np.ndarray  # each series' steps, its gaps included
    details: pd.DataFrame  # a row for each series: its folder, class, lon, lat...
    quantity: str = ""
    units: str = ""
    cells: np.ndarray | None = None  # of a field: each series' row and column, (series, 2)
    grid: xr.DataArray | None = None  # of a field: its (y, x) map, true at the cells that are here

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_dated(self) -> bool:
        return self.x.dtype.kind == "M"

    def take(self, rows: Any) -> "Collection":
        """Some of the series, by their indices or a mask."""
        rows = np.arange(len(self))[rows]
        steps = int(self.lengths[rows].max(initial=1))
        return replace(
            self,
            values=self.values[rows, :steps],
            names=self.names[rows],
            x=self.x[:steps],
            lengths=self.lengths[rows],
            details=self.details.iloc[rows].reset_index(drop=True),
            cells=None if self.cells is None else self.cells[rows],
        )

    def index_of(self, name: str) -> int:
        for names in (self.names, pd.Index(self.names).str.casefold()):
            if len(found := np.flatnonzero((names == name) | (names == name.casefold()))):
                return int(found[0])
        near = get_close_matches(name, self.names[:5000].tolist()) or self.names[:5]
        raise DataError(f"No series is named {name!r}. The names are like: {listed(near)}.")

    def on_map(self, values: np.ndarray, missing: float = np.nan) -> xr.DataArray:
        """A value for each series of a field, put in its cell."""
        if self.grid is None or self.cells is None:
            raise DataError("Only the cells of a field can be mapped. These series have no grid.")
        painted = np.full(self.grid.shape, missing, np.result_type(values, missing))
        painted[tuple(self.cells.T)] = values
        return self.grid.copy(data=painted)


def check_values(count: int, steps: int, cure: str = "Give fewer or shorter series.") -> None:
    if count * steps > MOST_VALUES:
        raise DataError(
            f"{count:,} series of up to {steps:,} steps are past the limit of {MOST_VALUES:,} "
            f"values. {cure}"
        )


def collection_of(
    values: np.ndarray,
    names: Any = None,
    x: np.ndarray | None = None,
    lengths: np.ndarray | None = None,
    details: pd.DataFrame | None = None,
    **rest: Any,
) -> Collection:
    """With the parts that are not given made up. Names count from 0, like the rows."""
    count, steps = values.shape
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, np.float32)
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.float32("nan"), values)
    if x is not None and (x[1:] < x[:-1]).any():
        order = np.argsort(x, kind="stable")
        x, values = x[order], np.ascontiguousarray(values[:, order])
    return Collection(
        values,
        np.array([str(name) for name in (range(count) if names is None else names)], object),
        np.arange(steps) if x is None else x,
        np.full(count, steps) if lengths is None else lengths,
        pd.DataFrame(index=range(count)) if details is None else details.reset_index(drop=True),
        **rest,
    )


def padded(rows: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Series of any lengths as one array, and those lengths."""
    lengths = np.array([len(row) for row in rows])
    check_values(len(rows), lengths.max())
    values = np.full((len(rows), lengths.max()), np.nan, np.float32)
    values[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return values, lengths
