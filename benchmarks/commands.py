"""Time whole commands, from start to exit, on small and large generated inputs.

python benchmarks/commands.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage

COMMANDS = (
    "info {}",
    "render {} -o a.png",
    "render {} --scene cube --mode sbs -o a.png",
    "simulate {} -o a.nc",
)


def write_grid(path: Path, frames: int, side: int) -> None:
    """Smooth patches that drift east, beside a coast."""
    noise = np.random.default_rng(0).standard_normal((frames // 6, 12, 12), np.float32)
    values = np.exp(ndimage.zoom(noise, (6, side / 12, side / 12), order=1))
    values = np.stack([np.roll(frame, index, axis=1) for index, frame in enumerate(values)])
    values[:, :, -side // 10 :] = np.nan
    coords = {
        "time": pd.date_range("2020-01-01", periods=len(values)),
        "lat": np.linspace(24, 30, side),
        "lon": np.linspace(-89, -82, side),
    }
    xr.DataArray(values, coords, name="chlor_a").to_netcdf(path)


def write_table(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    lon, lat, day = (
        random.uniform(-85, -83, rows),
        random.uniform(25, 28, rows),
        random.integers(0, 1000, rows),
    )
    counts = 10 ** (7 - 3 * np.hypot(lon + 84, lat - 25 - day / 333))
    dates = np.datetime64("2020-01-01") + day
    table = {"date": dates, "lon": lon.round(4), "lat": lat.round(4), "cellcount": counts.round()}
    pd.DataFrame(table).to_csv(path, index=False)


def seconds(command: str, folder: str) -> float:
    start = time.perf_counter()
    words = [sys.executable, "-m", "stereoview", *command.split()]
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    inputs = {
        "60 x 120 x 120": ("small.nc", write_grid, 60, 120),
        "360 x 480 x 480": ("large.nc", write_grid, 360, 480),
        "10,000 rows": ("small.csv", write_table, 10_000),
        "1,000,000 rows": ("large.csv", write_table, 1_000_000),
    }
    print("| seconds |", " | ".join(inputs), "|\n|---|" + "--:|" * len(inputs))
    with tempfile.TemporaryDirectory() as folder:
        for name, write, *size in inputs.values():
            write(Path(folder, name), *size)
        seconds(COMMANDS[2].format("small.nc"), folder)  # compiles the kernels, if they are not yet
        for command in COMMANDS:
            times = (f"{seconds(command.format(name), folder):.1f}" for name, *_ in inputs.values())
            print(f"| `{command.format('FILE')}` |", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    main()
