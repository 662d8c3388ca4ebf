"""Time the cube beside VTK: turning, a new level, and moving a cut.

Both draw the same two volumes at 2 x 1920 x 1080 through the same camera, with no antialiasing or
overlay, and read the pixels back. They take turns, step by step, so both meet the same load.

    python benchmarks/drawing.py [CASE ...]

The peer is `vtk_stereo.py` in ../shared/peers, or in the folder STEREOVIEW_PEERS. The real files
are read from ../shared/data, or from the folder STEREOVIEW_TEST_DATA.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import ndimage

import stereoview

SHARED = Path(__file__).resolve().parents[2] / "shared"
PEERS = Path(os.environ.get("STEREOVIEW_PEERS", SHARED / "peers"))
DATA = Path(os.environ.get("STEREOVIEW_TEST_DATA", SHARED / "data"))
SIZE = (1920, 1080)
RUNS = 9
TARGET = 1.25
MOST_STRAY = 0.001  # of the lit pixels
REAL = {
    "gulf": ("grids/gulf_modis_chl_monthly_2003-2022.nc", 1),
    "florence": ("grids/stageiv_florence_hourly.nc", 5),
    "red-tide": ("samples/habsos_SWFL_2017-2020.csv", 1e5),
    "brisbane": ("grids/radar_bom_brisbane", 0.5),
}

if not (PEERS / "vtk_stereo.py").exists():
    sys.exit(f"The peer, vtk_stereo.py, is not in {PEERS}. Set STEREOVIEW_PEERS to its folder.")
sys.path.insert(0, str(PEERS))
peer = importlib.import_module("vtk_stereo")


def volumes(case: str) -> tuple[np.ndarray, np.ndarray]:
    """The left and right volume, with the event at the peer's level."""
    if case in peer.SHAPES:
        return peer.blobs(peer.SHAPES[case], 1), peer.blobs(peer.SHAPES[case], 2)
    name, level = REAL[case]
    # VTK knows nothing of missing cells or open sides, so both get zeros there. The left eye is
    # the frame before: a forecast of no change.
    values = np.nan_to_num(stereoview.load(DATA / name).values) * np.float32(peer.LEVEL / level)
    return np.pad(values[:-1], 1), np.pad(values[1:], 1)


def stray_share(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of lit pixels that lie over a pixel outside the other picture's outline."""
    lit = [picture.any(axis=2) for picture in (ours, theirs)]
    near = [ndimage.binary_dilation(mask, np.ones((3, 3))) for mask in lit]
    return float(((lit[0] & ~near[1]) | (lit[1] & ~near[0])).sum() / lit[1].sum())


def race(*steps: Callable[[int], np.ndarray]) -> tuple[float, float, float]:
    """Each side's median milliseconds after one warm-up, and how far the last pictures differ."""
    times = np.empty((RUNS + 1, 2))
    for run in range(RUNS + 1):
        pictures = []
        for side, step in enumerate(steps):
            start = time.perf_counter()
            pictures.append(step(run))
            times[run, side] = 1000 * (time.perf_counter() - start)
    return *np.median(times[1:], axis=0).tolist(), stray_share(*pictures)


def measure(case: str) -> dict[str, tuple[float, float, float]]:
    left, right = volumes(case)
    vtk = peer.VtkStereo(left, right, SIZE)
    plain = {"overlay": False, "antialias": False}
    scene = {"scene": "cube", "mode": "sbs", "size": SIZE, "level": peer.LEVEL, "elevation": 30}
    steps = {
        "turn": (lambda i: 35 + 5 * i, lambda x: {"azimuth": x}, vtk.look),
        "level": (lambda i: peer.LEVEL + 0.01 * i, lambda x: {"level": x}, vtk.set_level),
        "cut": (lambda i: 0.8 - 0.02 * i, lambda x: {"cut": f"time=..{100 * x}%"}, vtk.cut),
    }
    with stereoview.Viewer(right, left, **plain, **scene) as viewer:

        def timed(
            value: Callable, settings: Callable, apply: Callable
        ) -> tuple[float, float, float]:
            return race(
                lambda run: (viewer.set(**settings(value(run))), viewer.snapshot())[1],
                lambda run: (apply(value(run)), vtk.snapshot())[1],
            )

        return {name: timed(*step) for name, step in steps.items()}


def main(cases: list[str]) -> int:
    print("| case | step | stereoview, ms | VTK, ms | times as fast | outline differs |")
    print("|---|---|--:|--:|--:|--:|")
    missed = []
    for case in cases or [*peer.SHAPES, *REAL]:
        if case in REAL and not (DATA / REAL[case][0]).exists():
            print(f"Skipping {case}: {DATA / REAL[case][0]} is absent.", file=sys.stderr)
            continue
        for step, (ours, theirs, stray) in measure(case).items():
            cells = (
                case,
                step,
                f"{ours:.0f}",
                f"{theirs:.0f}",
                f"{theirs / ours:.2f}",
                f"{stray:.3%}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
            missed += [f"{case} {step}: speed"] * (theirs / ours < TARGET)
            missed += [f"{case} {step}: outline"] * (stray > MOST_STRAY)
    print(f"\nMissed: {'; '.join(missed)}." if missed else "\nEvery target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
