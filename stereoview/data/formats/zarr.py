"""Zarr stores of format 2 or 3, groups included."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.cf import describe_file
from stereoview.data.formats.packing import unpacked
from stereoview.data.part import Part
from stereoview.data.sources import damaged
from stereoview.data.variables import Variable
from stereoview.errors import StereoviewError
from stereoview.extras import optional
from stereoview.reading import Selection


def describe(path: Path, selection: Selection) -> Part:
    # Format 3 of the library has no codec that unpickles.
    optional("zarr", "formats", "Reading Zarr")
    with _named(path):
        groups = xr.open_groups(
            path.absolute(),
            engine="zarr",
            chunks=None,
            cache=False,
            decode_cf=False,
            consolidated=False,
            create_default_indexes=False,
        )
    variables = [
        Variable(
            f"{prefix}/{name}".strip("/"),
            tuple(map(str, stored.dims)),
            stored.shape,
            stored.dtype.kind,
            stored.attrs,
            partial(_read, path, stored),
        )
        for prefix, group in groups.items()
        for name, stored in group.variables.items()
    ]
    return describe_file(variables, groups["/"].attrs, selection)


def _read(path: Path, variable: xr.Variable, index: Any, is_axis: bool) -> np.ndarray:
    with _named(path):
        stored = np.atleast_1d(variable[index].values)
    return unpacked(stored, variable.attrs, is_axis) if stored.dtype.kind in "biuf" else stored


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except (StereoviewError, MemoryError):
        raise
    except Exception as error:  # each codec has errors of its own
        raise damaged(path, error) from error
