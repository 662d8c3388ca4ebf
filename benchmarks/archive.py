"""Write a 10 GB archive of daily files into a folder, and time the commands on it.

Usage: archive.py FOLDER [SIDE]. The files are kept, and used again. Linux and macOS only.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage

BYTES = 10e9


def write_archive(folder: Path, side: int) -> None:
    """Patches that drift east and swell in summer, under clouds."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    patches, clouds = (
        ndimage.gaussian_filter(random.standard_normal((side, side), "f4"), side / n, mode="wrap")
        for n in (40, 100)
    )
    patches, clouds = patches / patches.std(), clouds > 0.8 * clouds.std()
    place = {"lat": np.linspace(31, 18, side), "lon": np.linspace(-98, -80, side)}
    for index, day in enumerate(pd.date_range("2015", periods=int(BYTES / 4 / side**2) + 1)):
        if not (path := folder / f"chl_{day:%Y%m%d}.nc").exists():
            season = np.float32(np.sin(2 * np.pi * index / 365))
            values = np.exp(np.roll(patches, index * side // 400, axis=1) + season - 1)
            values[np.roll(clouds, random.integers(side, size=2), (0, 1))] = np.nan
            attrs = {"units": "mg m-3"}
            xr.DataArray(values[None], {"time": [day]} | place, None, "chlor_a", attrs).to_netcdf(
                path
            )


def measure(name: str, *arguments: object) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "stereoview", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"| {name} | {time.perf_counter() - start:.1f} s | {megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    archive = Path(sys.argv[1])
    write_archive(archive, int(sys.argv[2]) if sys.argv[2:] else 2048)
    print("| job | time | peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        render = "render", archive, "-o", Path(scratch, "picture.png")
        measure("info", "info", archive)
        measure("the first map", *render, "--sim", "none")
        measure("with the automaton", *render)
        measure("monthly means of it all", *render, "--sim", "none", "--average", "month")
        measure("info --scan", "info", archive, "--scan")
        measure("the cube", *render, "--sim", "none", "--scene", "cube")
        measure("the cube with the automaton", *render, "--scene", "cube")
