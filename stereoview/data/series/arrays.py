"""Python's own containers as collections: arrays, lists, mappings, DataFrames and fields."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.comparing import Series
from stereoview.data.field import as_field
from stereoview.data.load import load
from stereoview.data.samples import COLUMNS
from stereoview.data.series.cells import cells_of
from stereoview.data.series.collection import Collection, check_values, collection_of, padded
from stereoview.errors import DataError, SettingError

_EXPECTED = "Give an array with a series in each row, a list of series, a DataFrame or a field."


def from_python(data: Any, options: Series) -> Collection:
    are_samples = isinstance(data, pd.DataFrame) and set(COLUMNS) <= set(data.columns)
    if are_samples and options.series_in in ("auto", "cells") and not options.name_column:
        return cells_of(load(data), options.coverage)
    if options.name_column or options.series_in in ("long", "cells"):
        raise SettingError(
            "Long tables and samples are read from files. Reshape a DataFrame with its pivot "
            "method, or grid samples with stereoview.load."
        )
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, options)
    if getattr(data, "ndim", 0) == 3:
        return cells_of(as_field(data), options.coverage)
    if isinstance(data, xr.DataArray) and data.ndim == 2:
        return _from_frame(data.transpose(..., "time", missing_dims="ignore").to_pandas(), Series())
    if getattr(data, "ndim", 0) == 2:
        values = _numbers(data.T if options.series_in == "columns" else data, "The array")
        return collection_of(values)
    if getattr(data, "ndim", 1) > 3:
        raise DataError(f"The array has the shape {data.shape}. {_EXPECTED}")
    if isinstance(data, xr.Dataset) or not np.iterable(data):
        raise DataError(f"A {type(data).__name__} is not a collection of series. {_EXPECTED}")
    if not isinstance(data, Mapping) and len(data := list(data)) and np.isscalar(data[0]):
        raise DataError(f"That is one series, with nothing to compare it to. {_EXPECTED}")
    named = data if isinstance(data, Mapping) else dict(enumerate(data))
    if all(isinstance(row, pd.Series) and _has_dates(row) for row in named.values()) and named:
        return _from_frame(pd.DataFrame(named), Series())
    if not named:
        raise DataError(f"There are no series. {_EXPECTED}")
    rows = [_numbers(row, f"Series {name}") for name, row in named.items()]
    if odd := [(name, row) for name, row in zip(named, rows, strict=True) if row.ndim != 1]:
        raise DataError(f"Series {odd[0][0]} has the shape {odd[0][1].shape}. {_EXPECTED}")
    values, lengths = padded(rows)
    return collection_of(values, named, lengths=lengths if np.ptp(lengths) else None)


def _numbers(data: Any, what: str) -> np.ndarray:
    try:
        array = np.asanyarray(data)
        if array.ndim == 2:
            check_values(*array.shape)
        if array.dtype.kind in "cMm":
            raise TypeError(f"it holds {array.dtype}")
        array = array if array.dtype == np.float32 else array.astype(float, copy=False)
        return np.asarray(np.ma.filled(array, np.nan))
    except DataError:
        raise
    except (TypeError, ValueError) as error:
        raise DataError(f"{what} is not all numbers ({error}). Use NaN for a gap.") from error


def _has_dates(table: pd.DataFrame | pd.Series) -> bool:
    return isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)


def _from_frame(table: pd.DataFrame, options: Series) -> Collection:
    """A series in each row, unless the index holds dates."""
    if options.series_in == "columns" or (_has_dates(table) and options.series_in == "auto"):
        table = table.select_dtypes(["number", "bool"]).T
    numeric = table.select_dtypes(["number", "bool"])
    steps = numeric.columns
    steps = steps.to_timestamp() if isinstance(steps, pd.PeriodIndex) else steps
    x = steps.to_numpy() if steps.dtype.kind in "iuf" else None
    if isinstance(steps, pd.DatetimeIndex):
        x = steps.to_numpy("M8[s]")
    values = _numbers(numeric.to_numpy(float, na_value=np.nan), "The table")
    return collection_of(values, table.index, x, details=table.drop(columns=numeric.columns))
