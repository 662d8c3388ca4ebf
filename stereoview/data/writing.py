"""Save fields as CF NetCDF, and tables as CSV."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import netCDF4
import pandas as pd
import xarray as xr
from xarray.backends import NetCDF4DataStore
from xarray.backends.common import ArrayWriter

from stereoview.data.formats.netcdf import LOCK, dataset_at
from stereoview.data.lazy import is_lazy
from stereoview.files import written_whole

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"

# Kept, or the garbage collector would try to close them again, on any thread and without the lock.
_unclosable: list[netCDF4.Dataset] = []


def write_netcdf(data: xr.DataArray | xr.Dataset, path: Path) -> None:
    """Save a field, or maps on one grid, so that `load` gives each back, attributes included."""
    dataset = data if isinstance(data, xr.Dataset) else data.to_dataset(name=data.name or "value")
    dataset = dataset.drop_indexes(["lon", "lat"], errors="ignore")
    if "lon" in dataset.coords:
        dataset = dataset.swap_dims(x="lon", y="lat")
    dataset = dataset.assign_attrs(Conventions="CF-1.8")
    encoding = {
        name: {"zlib": True, "chunksizes": (1, *values.shape[-2:])[-values.ndim :]}
        for name, values in dataset.items()
    }
    lazy = any(map(is_lazy, dataset.values()))
    write_dataset(dataset.chunk(time=1) if lazy else dataset, path, encoding)


def write_dataset(dataset: xr.Dataset, path: Path, encoding: Mapping[Any, Any]) -> None:
    """Like `to_netcdf`, which on a full disk leaves its file to fail again when it is collected."""
    with LOCK, written_whole(path) as scratch:
        file, writer = dataset_at(scratch, "w"), ArrayWriter()
        try:
            with file:
                dataset.dump_to_store(NetCDF4DataStore(file), writer=writer, encoding=encoding)
                # Chunk by chunk, and on this thread, which holds the lock that reading needs.
                writer.sync(chunkmanager_store_kwargs={"scheduler": "synchronous"})
        finally:
            if file.isopen():
                _unclosable.append(file)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a table. Text that a spreadsheet would run as a formula gains a leading apostrophe."""

    def inert(text: pd.Series | pd.Index) -> pd.Series | pd.Index:
        return text.astype("string").str.replace(_FORMULA, "'", regex=True)

    safe = table.set_axis(inert(table.columns), axis=1)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[name] = inert(safe[name])
    with written_whole(path) as scratch:
        safe.to_csv(scratch, index=False)
