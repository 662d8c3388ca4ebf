"""Pawlak's rough sets: what the rows' attributes can say about a set of the rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from stereoview.data.tabular.names import named, no_column
from stereoview.errors import DataError
from stereoview.options import updated
from stereoview.outlying import Outlying


def classes(columns: Iterable[Any]) -> np.ndarray:
    """A number from 0 for each row, shared by the rows that are equal in every column."""
    labels = None
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        if labels is not None:
            codes, distinct = pd.factorize(labels * len(distinct) + codes)
        labels = codes
        if len(distinct) == len(labels):
            break
    return np.asarray(labels)


def column_named(table: pd.DataFrame, wanted: str) -> pd.Series:
    names = tuple(map(str, table.columns))
    if (index := named(names, wanted)) is None:
        raise no_column("The table", wanted, names)
    return table.iloc[:, index]


def amounts(column: pd.Series) -> np.ndarray | None:
    """Numbers or dates as floats, NaN where missing; None for anything else."""
    column = column.infer_objects()
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
    if column.dtype.kind not in "iuf":
        return None
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def unit_range(values: np.ndarray) -> np.ndarray:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return (values - low) / np.where(high > low, high - low, 1)


def indiscernible(table: pd.DataFrame, by: Iterable[str], bins: int | None) -> np.ndarray:
    def binned(column: pd.Series) -> Any:
        if not bins or (values := amounts(column)) is None:
            return column
        return np.minimum(np.floor(np.round(unit_range(values) * bins, 9)), bins - 1)

    return classes([binned(column_named(table, name)) for name in by])


def approximations(labels: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose class lies wholly inside the set, and those whose class meets it."""
    members = np.bincount(labels, inside)
    return (members == np.bincount(labels))[labels], (members > 0)[labels]


def rough_set(
    table: Any, target: Any, by: str | Iterable[str], bins: int | None = None
) -> pd.DataFrame:
    """Approximate a set of rows by what some of their attributes tell.

    Parameters
    ----------
    table : pandas.DataFrame
        A row per object. A missing cell equals only other missing cells.
    target : sequence
        The set: a boolean for each row, or labels of the index.
    by : sequence of str
        The attributes. Rows that are equal in all of them form a group.
    bins : int, optional
        Cut numbers and dates into this many equal ranges first.

    Returns
    -------
    pandas.DataFrame
        With the table's index: `group`; `lower`, where the whole group is in the set; `upper`,
        where some of it is; and `region`, which is positive, boundary or negative.
        `attrs["accuracy"]` is the size of the lower approximation over that of the upper.

    Examples
    --------
    >>> table = pd.DataFrame({"colour": ["red", "red", "blue", "green"]})
    >>> rough_set(table, [0, 2], "colour").region.tolist()
    ['boundary', 'boundary', 'positive', 'negative']
    """
    options, table = updated(Outlying(), {"by": by, "bins": bins}), as_table(table)
    if table.empty or not options.by:
        raise DataError("A rough set needs a table with rows, and columns to tell them apart by.")
    labels = indiscernible(table, options.by, options.bins)
    lower, upper = approximations(labels, _members(table, target))
    region = np.select([lower, upper], ["positive", "boundary"], "negative")
    found = pd.DataFrame(
        {"group": labels, "lower": lower, "upper": upper, "region": region}, table.index
    )
    found.attrs["accuracy"] = float(lower.sum() / upper.sum()) if upper.any() else np.nan
    return found


def as_table(given: Any) -> pd.DataFrame:
    try:
        return given if isinstance(given, pd.DataFrame) else pd.DataFrame(given)
    except (ValueError, TypeError) as error:
        raise DataError(
            f"Expected a table with a row for each object, not this {type(given).__name__}. "
            "For a file, call stereoview.load_samples."
        ) from error


def _members(table: pd.DataFrame, target: Any) -> np.ndarray:
    given = pd.Index(list(target) if pd.api.types.is_list_like(target) else [target])
    if given.dtype != bool:
        if len(unknown := given[~given.isin(table.index)]):
            raise DataError(f"The target {unknown.tolist()[0]!r} is not in the table's index.")
        return table.index.isin(given)
    if len(given) != len(table):
        raise DataError(f"The target has {len(given):,} booleans for {len(table):,} rows.")
    return given.to_numpy()
