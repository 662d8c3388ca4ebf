"""Time `load` and `info` beside xarray.open_mfdataset doing the same job, turn about.

The job is one variable in memory; for `info`, also its range and its share of missing cells.
The commands are timed as whole processes.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import stereoview

DATA = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
REAL = {
    "grids/gulf_modis_chl_monthly_2003-2022.nc": "chlor_a",
    "grids/occci_oahu_monthly_1998-2022.nc": "chlor_a",
    "grids/northsea_waves/CMEMS*": "VHM0",
    "awkward/A2016241.L3m_DAY_POC_poc_4km.nc": "poc",
    "awkward/tos_O1_2001-2002_360day.nc": "tos",
    "awkward/erddap_MWsstd1day.nc": "sst",
}
PEER_INFO = """
import sys, xarray
data = xarray.open_mfdataset(sys.argv[1])[sys.argv[2]].load()
print(data.shape, float(data.min()), float(data.max()), float(data.isnull().mean()))
"""


def write_days(folder: Path, files: int, frames: int, shape: tuple[int, int]) -> str:
    folder.mkdir()
    random = np.random.default_rng(0)
    place = {"lat": np.linspace(30, 24, shape[0]), "lon": np.linspace(-98, -80, shape[1])}
    for index, days in enumerate(np.split(pd.date_range("2003", periods=files * frames), files)):
        values = random.lognormal(size=(frames, *shape)).astype("f4")
        values[values < 0.5] = np.nan
        data = xr.DataArray(values, {"time": days} | place, name="chlor_a")
        data.to_netcdf(folder / f"{index:04}.nc", encoding={"chlor_a": {"zlib": True}})
    return str(folder / "*.nc")


def turn_about(ours, peer) -> tuple[float, float]:
    seconds = ([], [])
    for round_ in range(6):
        for kept, job in zip(seconds, (ours, peer), strict=True):
            start = time.perf_counter()
            job()
            kept.append(time.perf_counter() - start)
        if round_ and sum(seconds[1]) > 15:
            break
    return statistics.median(seconds[0][1:]), statistics.median(seconds[1][1:])


def compare(name: str, pattern: str, var: str) -> None:
    def peer_load() -> None:
        with xr.open_mfdataset(pattern) as dataset:
            dataset[var].load()

    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    load = turn_about(lambda: stereoview.load(pattern, var), peer_load)
    info = turn_about(
        lambda: run("-m", "stereoview", "info", pattern, "--var", var),
        lambda: run("-c", PEER_INFO, pattern, var),
    )
    cells = (f"{ours:.3f} s | {ours / peer:.2f}" for ours, peer in (load, info))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("| input | load | of xarray's time | info | of xarray's time |\n|---|---|---|---|---|")
    for name, var in REAL.items() if DATA.is_dir() else ():
        compare(Path(name).name, str(DATA / name), var)
    made = {
        "235 x 53 x 131": (1, 235, (53, 131)),
        "ten times the frames": (1, 2350, (53, 131)),
        "ten times the cells": (1, 235, (168, 414)),
        "100 small files": (100, 1, (53, 131)),
        "1,000 small files": (1000, 1, (53, 131)),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for index, (name, sizes) in enumerate(made.items()):
            compare(name, write_days(Path(scratch, str(index)), *sizes), "chlor_a")
