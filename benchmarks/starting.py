"""Whole programs beside VTK's: the time to a first picture, and the peak memory on the large case.

python benchmarks/starting.py [first | memory]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr
from volumes import DATA, PEERS, REAL, peer, volumes

RUNS = 5
MOST_MEMORY = 2 / 3

PYVISTA = """
import sys, pyvista, xarray
*paths, level = sys.argv[1:]
plotter = pyvista.Plotter(shape=(1, 2), off_screen=True, window_size=(3840, 1080), border=False)
for eye, path in enumerate(paths):
    field = next(v for v in xarray.open_dataset(path).values() if v.ndim == 3).fillna(0)
    sides = field.shape[::-1]
    grid = pyvista.ImageData(dimensions=sides, spacing=[1 / n for n in sides])
    grid["value"] = field.values.ravel()
    plotter.subplot(0, eye)
    plotter.add_mesh(grid.contour([float(level)], method="flying_edges"), color="orange")
plotter.screenshot("theirs.png")
"""
STEPS = """
import numpy
left, right = numpy.load("left.npy"), numpy.load("right.npy")
{start}
for step in range(3):
    {turn}; shown.snapshot()
for step in range(3):
    {level}; shown.snapshot()
for step in range(3):
    {cut}; shown.snapshot()
"""
OURS = STEPS.format(
    start="import stereoview; shown = stereoview.Viewer(right, left, scene='cube', mode='sbs', "
    "level=1, elevation=30, overlay=False, antialias=False)",
    turn="shown.set(azimuth=35 + 5 * step)",
    level="shown.set(level=1 + step / 100)",
    cut="shown.set(cut=f'time=..{80 - 2 * step}%')",
)
THEIRS = STEPS.format(
    start="import vtk_stereo; shown = vtk_stereo.VtkStereo(left, right, (1920, 1080))",
    turn="shown.look(35 + 5 * step)",
    level="shown.set_level(1 + step / 100)",
    cut="shown.cut(0.8 - step / 50)",
)


def run(*words: object) -> float:
    """Seconds from start to exit."""
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - began


def first() -> bool:
    cases = dict.fromkeys(peer.SHAPES, ("left.nc", "right.nc", peer.LEVEL))
    for name in ("gulf", "florence"):
        if (path := DATA / REAL[name][0]).exists():
            cases[name] = path, path, REAL[name][1]
    print("| case | stereoview, s | PyVista, s | times as fast |\n|---|--:|--:|--:|")
    ratios = []
    for name, (left, right, level) in cases.items():
        if name in peer.SHAPES:
            for path, values in zip((left, right), volumes(name), strict=True):
                xr.DataArray(values, dims=("time", "y", "x"), name="value").to_netcdf(path)
        flags = "--scene", "cube", "--mode", "sbs", "--level", level, "-o", "ours.png"
        ours = "-m", "stereoview", "render", right, "--sim", left, *flags
        theirs = "-c", PYVISTA, left, right, level
        times = np.median([(run(*ours), run(*theirs)) for _ in range(RUNS + 1)][1:], axis=0)
        ratios.append(times[1] / times[0])
        print(f"| {name} | {times[0]:.2f} | {times[1]:.2f} | {ratios[-1]:.2f} |", flush=True)
    return min(ratios) >= 1


def memory() -> bool:
    for name, values in zip(("left", "right"), volumes("large"), strict=True):
        np.save(name, values)
    # A child's rusage would count the memory of the process that started it.
    peak = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    start = f"import sys; sys.path.append({str(PEERS)!r})"
    ours, theirs = (
        int(subprocess.check_output([sys.executable, "-c", start + steps + peak])) / 1024
        for steps in (OURS, THEIRS)
    )
    print(f"Peak memory, large: {ours:.0f} MB against VTK's {theirs:.0f} MB, {ours / theirs:.2f}")
    return ours / theirs <= MOST_MEMORY


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = [part() for part in (first, memory) if sys.argv[1:] in ([], [part.__name__])]
        os.chdir(Path(folder).parent)
    sys.exit(not all(met))
