"""Turn a table's rows into points, between which distances are Euclidean."""

import logging
import re

import numpy as np
import pandas as pd

from stereoview.analysis.outliers.rough import amounts, column_named, unit_range
from stereoview.analysis.prediction.history import as_numbers, as_times
from stereoview.data.axes import wrapped
from stereoview.data.regrid import on_sphere
from stereoview.data.tabular.layout import date_columns, on_earth
from stereoview.data.tabular.names import listed, words
from stereoview.errors import DataError
from stereoview.reading import Tables

log = logging.getLogger(__name__)

MOST_CATEGORIES = 100
MOST_NUMBERS = 100_000_000
_BULK = 0.99  # of the rows set the scale, so that one mistyped date cannot
_IDENTIFIER = re.compile(r"\b(id|index|unnamed)\b|^(object|f|u)id$")


def coordinates(table: pd.DataFrame) -> np.ndarray:
    """(rows, 3): longitude, latitude and time, which is 0 throughout if the table has none."""
    if "time" not in table and isinstance(table.index, pd.DatetimeIndex):
        table = table.assign(time=table.index)
    names = list(table.columns)
    wrong = [name for name in ("lon", "lat") if name not in names]
    if "time" not in names and date_columns(tuple(map(str, names)), Tables()):
        wrong.append("time")
    if wrong := wrong + [name for name in ("time", "lon", "lat") if names.count(name) > 1]:
        raise DataError(
            "Samples must have the columns time, lon and lat, each once. Add or rename "
            f"{' and '.join(wrong)}. For a table of attributes, name the columns, or give "
            "columns='all'."
        )
    lon, lat = (as_numbers(table[name], "samples") for name in ("lon", "lat"))
    if (off := np.isfinite(lon + lat) & ~on_earth(lon, lat)).any():
        row = off.argmax()
        raise DataError(
            f"Row {table.index[row]} has longitude {lon[row]:g} and latitude {lat[row]:g}, which "
            "is no place on Earth. Give degrees, or judge by columns='lon,lat,time'."
        )
    if "time" not in names:
        log.warning("No column of times was found, so only the places count.")
        return np.column_stack([lon, lat, np.zeros(len(table))])
    if (time := amounts(table.time)) is None:
        time = amounts(pd.Series(as_times(table.time, "times of the samples")))
    return np.column_stack([lon, lat, np.asarray(time)])


def true_to_scale(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places on a sphere, and times, each scaled so that the bulk of the rows is 1 across."""

    def scaled(points: np.ndarray) -> np.ndarray:
        points = points - points.mean(axis=0)
        radii = np.sqrt(np.einsum("ij,ij->i", points, points))
        return points / (2 * (np.quantile(radii, _BULK) or radii.max() or 1))

    return scaled(on_sphere(wrapped(rows[:, 0], 0), rows[:, 1])), scaled(rows[:, 2:])


def in_unit_cube(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places and times as the paper has them. Longitude starts after its widest gap."""
    lon = wrapped(rows[:, 0], 0)
    around = np.unique(lon)
    west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
    cube = unit_range(np.column_stack([lon + 360 * (lon < west), rows[:, 1:]]))
    return cube[:, :2], cube[:, 2:]


def attribute_points(table: pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    """Numbers and dates run from 0 to 1, and different texts are 1 apart. A gap is NaN."""
    if names == ("all",):
        columns = _telling(table)
    else:
        columns = [column_named(table, name) for name in names]
    widths = [1 if amounts(column) is not None else column.nunique() for column in columns]
    if max(widths) > MOST_CATEGORIES:
        raise DataError(
            f"The column {columns[np.argmax(widths)].name!r} holds {max(widths):,} different "
            f"texts, past the limit of {MOST_CATEGORIES}. Leave it out of the columns."
        )
    if len(table) * sum(widths) > MOST_NUMBERS:
        raise DataError(
            f"These rows and columns make {len(table) * sum(widths):,} numbers, past the limit of "
            f"{MOST_NUMBERS:,}. Name fewer columns."
        )
    whole = np.logical_and.reduce([column.notna() for column in columns])
    return np.column_stack([_axes(column.where(whole)) for column in columns])


def _axes(column: pd.Series) -> np.ndarray:
    if (values := amounts(column)) is not None:
        return unit_range(values)
    codes, texts = pd.factorize(column)
    # A gap's code is -1, which finds the last row.
    width = max(len(texts), 1)
    return np.vstack([np.eye(width) / np.sqrt(2), np.full(width, np.nan)])[codes]


def _telling(table: pd.DataFrame) -> list[pd.Series]:
    """Every column but those that name the rows, or are mostly empty."""

    def tells(column: pd.Series) -> bool:
        if column.isna().mean() > 0.5 or _IDENTIFIER.search(words(str(column.name))):
            return False
        if (values := amounts(column)) is None:
            return bool(column.nunique() <= min(MOST_CATEGORIES, column.count() - 1))
        return not np.array_equal(values, np.arange(len(values)) + (values[0] == 1))

    columns = [column for _, column in table.items()]
    used = [tells(column) for column in columns]
    if not any(used):
        raise DataError("Every column names the rows or is mostly empty. Choose with --columns.")
    if not all(used):
        others = (str(column.name) for column, use in zip(columns, used, strict=True) if not use)
        log.warning("Columns left out, as names or mostly empty: %s.", listed(others))
    return [column for column, use in zip(columns, used, strict=True) if use]
