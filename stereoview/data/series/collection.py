"""Many series on one axis, with their names and what else is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.tabular.names import listed
from stereoview.dates import span_text
from stereoview.errors import DataError
from stereoview.options import numbers

MOST_VALUES = 250_000_000


@dataclass(frozen=True, eq=False)
class Collection:
    values: np.ndarray  # (series, steps), NaN in gaps and past a shorter series' end
    names: np.ndarray  # text, a name for each series
    x: np.ndarray  # each step's date, or number; ascending
    lengths: np.ndarray  # each series' steps, its gaps included
    details: pd.DataFrame  # a row for each series: its folder, class, lon, lat...
    quantity: str = ""
    units: str = ""
    title: str = ""  # of a field: its heading in pictures
    cells: np.ndarray | None = None  # of a field: each series' row and column, (series, 2)
    grid: xr.DataArray | None = None  # of a field: its (y, x) map, true at the cells that are here

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_dated(self) -> bool:
        return self.x.dtype.kind == "M"

    @property
    def description(self) -> str:
        shortest, longest = self.lengths.min(initial=len(self.x)), len(self.x)
        steps = f"{shortest:,} to " * int(shortest < longest) + f"{longest:,} steps"
        gaps = 1 - np.count_nonzero(self.values == self.values) / max(self.lengths.sum(), 1)
        steps += f", {span_text(self.x)}" if self.is_dated else ""
        steps += f", with {max(gaps, 0.001):.1%} missing" if gaps else ""
        what = "series" if self.grid is None else "cells"
        return f"{len(self):,} {what} of {steps}"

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
        if self.grid is not None:
            return self._cell_at(name)
        for names in (self.names, pd.Index(self.names).str.casefold()):
            if len(found := np.flatnonzero((names == name) | (names == name.casefold()))):
                return int(found[0])
        near = get_close_matches(name, self.names[:5000].tolist()) or self.names[:5]
        raise DataError(f"No series is named {name!r}. The names are like: {listed(near)}.")

    def rows_of(self, wanted: Any) -> np.ndarray:
        """The indices of one series or several, given by index or by name."""
        rows = [wanted] if isinstance(wanted, str) or not np.iterable(wanted) else list(wanted)
        rows = [self.index_of(row) if isinstance(row, str) else row for row in rows]
        if not rows or not all(
            isinstance(r, int | np.integer) and 0 <= r < len(self) for r in rows
        ):
            raise DataError(f"Give series by their names, or as indices from 0 to {len(self) - 1}.")
        return np.array(rows)

    def _cell_at(self, place: str) -> int:
        """A field's cells are named LON,LAT, and any place in one will do."""
        assert self.grid is not None and self.cells is not None
        try:
            x, y = numbers("-83.2,27.5")(place)
        except (TypeError, ValueError) as error:
            raise DataError(f"A cell is named by its place, as {self.names[0]} is.") from error
        axes = ("lat", "lon") if "lon" in self.grid.coords else ("y", "x")
        cell = []
        for axis, at in zip(axes, (y, x), strict=True):
            along = self.grid[axis].values
            away = np.abs((wrapped(at, along.mean()) if axis == "lon" else at) - along)
            cell.append(
                away.argmin()
                if away.min() <= np.diff(along).max(initial=0) or len(along) == 1
                else -1
            )
        if not len(found := np.flatnonzero((self.cells == cell).all(axis=1))):
            raise DataError(
                f"There is no series at {place}: it is outside the field, on land, or seldom "
                f"observed. One is at {self.names[len(self) // 2]}."
            )
        return int(found[0])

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
    """With the parts that are not given made up. Names count from 0, like the rows.

    Where nothing is missing but the ends of undated series, those are shorter series.
    """
    count, steps = values.shape
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    values = np.ascontiguousarray(values, _precision(values))
    if x is not None and (x[1:] < x[:-1]).any():
        order = np.argsort(x, kind="stable")
        x, values = x[order], np.ascontiguousarray(values[:, order])
    if lengths is None and "grid" not in rest and (x is None or x.dtype.kind != "M"):
        missing = np.isnan(values)
        if missing.any() and not (missing[:, :-1] & ~missing[:, 1:]).any():
            lengths = steps - missing.sum(axis=1)
            values, x = values[:, : lengths.max()], x if x is None else x[: lengths.max()]
            steps = values.shape[1]
    return Collection(
        values,
        np.array([str(name) for name in (range(count) if names is None else names)], object),
        np.arange(steps) if x is None else x,
        np.full(count, steps) if lengths is None else lengths,
        pd.DataFrame(index=range(count)) if details is None else details.reset_index(drop=True),
        **rest,
    )


def _precision(values: np.ndarray) -> type:
    """Single, unless that would flatten a series that varies little for its size, or overflow."""
    if values.dtype == np.float32 or not values.size:
        return np.float32
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    size = np.maximum(-low, high)
    lost = (high > low) & ((high - low < 1e-4 * size) | (size < 1e-30))
    return np.float64 if (lost | (size > 1e30)).any() else np.float32


def gathered(
    owners: np.ndarray, x: np.ndarray, values: np.ndarray, names: Any, details: pd.DataFrame
) -> Collection:
    """From single values, each with its series' index and its date or step. Repeats are averaged.

    Series that have few of their steps in common, as recordings on different days have, are laid
    side by side from their starts.
    """
    steps, axis = pd.factorize(x, sort=True)
    means = pd.Series(values).groupby(owners.astype(np.int64) * len(axis) + steps).mean()
    owners, steps = np.divmod(means.index.to_numpy(), len(axis))
    lengths = np.bincount(owners, minlength=len(names))
    if len(names) > 1 and len(means) < max(len(axis) * len(names) / 10, 1.1 * len(axis)):
        table, lengths = padded(np.split(means.to_numpy(), lengths.cumsum()[:-1]))
        return collection_of(table, names, None, lengths, details)
    check_values(len(names), len(axis))
    table = np.full((len(names), len(axis)), np.nan)
    table[owners, steps] = means
    return collection_of(table, names, axis, None, details)


def stacked(first: Collection, second: Collection) -> Collection:
    """One after the other: by date where both have dates, and otherwise from their starts."""
    parts = first, second
    dated = first.is_dated and second.is_dated
    x = np.union1d(first.x, second.x) if dated else max(first.x, second.x, key=len)
    check_values(len(first) + len(second), len(x))
    values = np.full(
        (len(first) + len(second), len(x)), np.nan, np.result_type(first.values, second.values)
    )
    for part, rows in zip(parts, np.split(values, [len(first)]), strict=True):
        rows[:, np.searchsorted(x, part.x) if dated else slice(len(part.x))] = part.values
    return replace(
        first,
        values=values,
        names=np.concatenate([part.names for part in parts]),
        x=x,
        lengths=np.full(len(values), len(x)) if dated else np.r_[first.lengths, second.lengths],
        details=pd.concat([part.details for part in parts], ignore_index=True),
        cells=None,
    )


def padded(rows: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Series of any lengths as one array, and those lengths."""
    lengths = np.array([len(row) for row in rows])
    check_values(len(rows), lengths.max())
    values = np.full((len(rows), lengths.max()), np.nan)
    values[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return values, lengths
