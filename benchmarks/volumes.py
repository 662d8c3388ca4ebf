"""The volumes that the drawing benchmarks share, and VTK's script for them.

The peer is `vtk_stereo.py` in ../shared/peers, or in the folder STEREOVIEW_PEERS. The real files
are read from ../shared/data, or from the folder STEREOVIEW_TEST_DATA.
"""

import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

import stereoview

SHARED = Path(__file__).resolve().parents[2] / "shared"
PEERS = Path(os.environ.get("STEREOVIEW_PEERS", SHARED / "peers"))
DATA = Path(os.environ.get("STEREOVIEW_TEST_DATA", SHARED / "data"))
SIZE = (1920, 1080)

if not (PEERS / "vtk_stereo.py").exists():
    sys.exit(f"The peer, vtk_stereo.py, is not in {PEERS}. Set STEREOVIEW_PEERS to its folder.")
sys.path.insert(0, str(PEERS))
peer = importlib.import_module("vtk_stereo")

REAL = {
    "gulf": ("grids/gulf_modis_chl_monthly_2003-2022.nc", 1),
    "florence": ("grids/stageiv_florence_hourly.nc", 5),
    "red-tide": ("samples/habsos_SWFL_2017-2020.csv", 1e5),
    "brisbane": ("grids/radar_bom_brisbane", 0.5),
}
_SHAPE = (150, 200, 180)


def _noisy(seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).standard_normal(_SHAPE, np.float32)
    return peer.blobs(_SHAPE, seed) + 0.3 * noise


def _clouded(seed: int) -> np.ndarray:
    cloud = np.stack([peer.blobs((24, *_SHAPE[1:]), 100 * seed + i)[1:-1] for i in range(7)])
    cloud = np.random.default_rng(seed).permutation(cloud.reshape(-1, *_SHAPE[1:]))[: _SHAPE[0]]
    return np.where(cloud < np.quantile(cloud, 0.8), np.nan, peer.blobs(_SHAPE, seed))


MADE: dict[str, Callable[[int], np.ndarray]] = {
    "noisy": _noisy,
    "sparse": lambda seed: peer.blobs(_SHAPE, seed) - 1.5,
    "flat": lambda seed: peer.blobs((12, 700, 900), seed),
    "missing": _clouded,
}


def volumes(case: str) -> tuple[np.ndarray, np.ndarray]:
    """The left and right volume, with the event at the peer's level, and a rim that closes it."""
    if case in peer.SHAPES:
        return peer.blobs(peer.SHAPES[case], 1), peer.blobs(peer.SHAPES[case], 2)
    if case in MADE:
        left, right = MADE[case](11), MADE[case](12)
    else:  # the left eye is the frame before: a forecast of no change
        name, level = REAL[case]
        values = stereoview.load(DATA / name).values * np.float32(peer.LEVEL / level)
        left, right = values[:-1], values[1:]
    # VTK knows nothing of missing cells or open sides, so both get zeros there.
    return np.pad(np.nan_to_num(left), 1), np.pad(np.nan_to_num(right), 1)


def plain_viewer(left: np.ndarray, right: np.ndarray, **settings: object) -> stereoview.Viewer:
    """Shows what the peer shows."""
    scene = {"scene": "cube", "mode": "sbs", "size": SIZE, "level": peer.LEVEL, "elevation": 30}
    plain = {"overlay": False, "antialias": False}
    return stereoview.Viewer(right, left, **scene | plain | settings)
