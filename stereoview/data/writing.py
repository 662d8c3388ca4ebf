"""Save fields as CF NetCDF, and tables as CSV."""

from pathlib import Path

import pandas as pd
import xarray as xr

from stereoview.data.formats.netcdf import LOCK
from stereoview.data.lazy import is_lazy
from stereoview.files import written_whole

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"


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
    with LOCK, written_whole(path) as scratch:
        if any(map(is_lazy, dataset.values())):
            # Frame by frame, and on this thread, which holds the lock that reading needs.
            writing = dataset.chunk(time=1).to_netcdf(scratch, encoding=encoding, compute=False)
            writing.compute(scheduler="synchronous")
        else:
            dataset.to_netcdf(scratch, engine="netcdf4", encoding=encoding)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a table. Text that a spreadsheet would run as a formula gains a leading apostrophe."""

    def inert(text: pd.Series | pd.Index) -> pd.Series | pd.Index:
        return text.astype("string").str.replace(_FORMULA, "'", regex=True)

    safe = table.set_axis(inert(table.columns), axis=1)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[name] = inert(safe[name])
    with written_whole(path) as scratch:
        safe.to_csv(scratch, index=False)
