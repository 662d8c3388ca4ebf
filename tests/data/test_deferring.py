import subprocess
import sys

from shapes import discs, placed

SCRIPT = """
import sys, xarray as xr, stereoview

field = stereoview.load(sys.argv[1])
assert not {"dask.array", "pint"} & set(sys.modules)

import dask.array, pint

assert xr.namedarray.pycompat.array_type("dask") == (dask.array.Array,)
assert field.chunk().sum().compute() == field.sum()
assert xr.Variable("x", pint.Quantity([1.0], "m")).to_numpy().tolist() == [1]
"""


def test_array_libraries_stay_unloaded_and_xarray_knows_them_once_they_are_used(tmp_path):
    placed(discs()).to_netcdf(tmp_path / "a.nc")
    strict = ["-W", "error:The unit of the quantity is stripped"]
    subprocess.run([sys.executable, *strict, "-c", SCRIPT, tmp_path / "a.nc"], check=True)
