"""Every cell of a field as a series."""

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.field import is_placed
from stereoview.data.lazy import blocks, frames_of, observed
from stereoview.data.quantity import Quantity
from stereoview.data.series.collection import Collection, check_values, collection_of
from stereoview.errors import DataError

_FEWEST_SEEN = 3


def cells_of(field: xr.DataArray, coverage: float) -> Collection:
    """The cells that were seen often enough to have a course. Land and lasting cloud have none."""
    if len(field) < _FEWEST_SEEN:
        raise DataError(
            f"The field has {len(field)} frame{'s' * (len(field) > 1)}, too few to make series. "
            f"Give {_FEWEST_SEEN} or more."
        )
    cure = "Narrow the field with --box, --start or --end, or take means with --average."
    check_values(field[0].size, len(field), cure)
    frames, values = frames_of(observed(field)), np.empty((field[0].size, len(field)), np.float32)
    for run in blocks(len(field), field[0].size):
        span = slice(run[0], run[-1] + 1)
        values[:, span] = frames[span].reshape(len(run), -1).T
    seen = np.isfinite(values).sum(axis=1)
    kept = seen >= max(coverage * seen.max(), _FEWEST_SEEN)
    if not kept.any():
        raise DataError(
            f"No cell of the field was observed {_FEWEST_SEEN} times. Give more frames."
        )
    kept_map = kept.reshape(field.shape[1:])
    rows, columns = np.nonzero(kept_map)
    places = {"x": columns, "y": rows}
    if is_placed(field):
        places = {"lon": field.lon.values[columns], "lat": field.lat.values[rows]}
    coords = field.drop_vars([name for name, c in field.coords.items() if "time" in c.dims]).coords
    return collection_of(
        values if kept.all() else values[kept],
        [f"{x:.7g},{y:.7g}" for x, y in zip(*(p.tolist() for p in places.values()), strict=True)],
        field.time.values,
        details=pd.DataFrame(places),
        quantity=str(field.name or ""),
        title=Quantity(field).title,
        units=field.attrs.get("units", ""),
        cells=np.column_stack([rows, columns]),
        grid=xr.DataArray(kept_map, coords, ("y", "x")),
    )
