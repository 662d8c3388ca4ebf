"""Save regions as a table, or as maps that other programs open."""

from pathlib import Path

import numpy as np
import xarray as xr

from stereoview.analysis.regions.result import Regions
from stereoview.data.field import is_placed
from stereoview.data.volumes import is_nifti, write_nifti
from stereoview.data.writing import write_csv, write_dataset


def write_regions(found: Regions, path: Path) -> None:
    """NIfTI holds each voxel's region. NetCDF also holds the significance of its test."""
    cases = found.groups.cases
    if is_nifti(path):
        return write_nifti(found.labels, cases.affine, path)
    if path.suffix.lower() == ".csv":
        return write_csv(found.table, path)
    dims, coords = ("z", "y", "x")[-len(cases.shape) :], {}
    if cases.ground is not None and is_placed(cases.ground):
        dims = ("lat", "lon")
        coords = {
            name: (name, cases.ground[name].values, cases.ground[name].attrs) for name in dims
        }
    significance = -np.log10(np.maximum(found.p, 1e-300)).astype(np.float32)
    maps = {
        "region": (dims, found.labels, {"long_name": "region, strongest first; 0 for none"}),
        "significance": (dims, significance, {"long_name": "-log10 of the uncorrected p-value"}),
    }
    attrs = {"Conventions": "CF-1.8", "method": found.contrast.method, "tests": found.tests}
    attrs |= dict(zip(("group_a", "group_b"), found.groups.names, strict=True))
    write_dataset(xr.Dataset(maps, coords, attrs), path, {name: {"zlib": True} for name in maps})
