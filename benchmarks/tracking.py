"""How often the tracker has the right object, and its speed beside scikit-image.

python benchmarks/tracking.py [SEEDS]

The first two cases come from `tracking_cases.py` in ../shared/peers, or in the folder that
STEREOVIEW_PEERS names, and are left out without it. The run fails if a target is missed.
"""

import os
import runpy
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.registration import phase_cross_correlation

import stereoview

PEERS = Path(os.environ.get("STEREOVIEW_PEERS", Path(__file__).parents[2] / "shared/peers"))
TOLERANCE = 10
TARGETS = {"whole": 0.97, "split": 0.92}
LEAST_SPEED_UP = 2

Case = Callable[[int], tuple[np.ndarray, np.ndarray]]


def sequence(
    seed: int,
    *,
    noise: float = 0.1,
    cloud: float = 0.3,
    speed: float = 3,
    size: float = 11,
    growth: float = 0,
    pieces: int = 1,
    rival: str = "",
    blackout: int = 0,
    edge: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Frames of a deforming patch that reaches 2, and its centres over (time, piece, xy)."""
    random, count = np.random.default_rng(seed), min(50, int(200 / speed))
    t, (y, x) = np.arange(count), np.indices((160, 256), np.float32)
    phase = random.uniform(0, 2 * np.pi, 3)
    path = np.c_[
        25 + speed * t, (8 if edge else 80) + (6 if edge else 15) * np.sin(t / 9 + phase[0])
    ]
    turns = phase[1] + 2 * np.pi * np.arange(pieces) / pieces
    apart = 1.2 * (pieces > 1) * np.clip(t - 15, 0, 22)
    centres = path[:, None] + apart[:, None, None] * np.c_[np.cos(turns), np.sin(turns)]
    others = {
        "": path + 1e3,
        "crossing": path[25 % count] + np.outer(t - 25, [-1, 2.5]),
        "twin": path + np.array([0, 30]),
    }[rival]
    frames = random.normal(0, noise, (count, *x.shape)).astype(np.float32)
    for i in t:
        across, down = size * (1 + growth) ** i * (1 + 0.25 * np.sin(i / 5 + phase[1:]))
        across, down = np.array([across, down]) * (1 - apart[i] / 90)
        patches = [
            height * np.exp(-(((x - at[0]) / across) ** 2) - ((y - at[1]) / down) ** 2)
            for height, at in [*((2, at) for at in centres[i]), (2 + (rival != "twin"), others[i])]
        ]
        frames[i] += np.max(patches, axis=0)
    sky = ndimage.gaussian_filter(random.standard_normal(frames.shape, np.float32), (0, 5, 5))
    frames[1:][sky[1:] > np.quantile(sky[0], 1 - cloud)] = np.nan
    frames[20 : 20 + blackout] = np.nan
    return frames, centres


def cases() -> dict[str, Case]:
    found: dict[str, Case] = {}
    if (script := PEERS / "tracking_cases.py").exists():
        bloom = runpy.run_path(str(script))["drifting_bloom"]
        found = {"whole": partial(bloom, split=False), "split": partial(bloom, split=True)}
    return found | {
        "four times the noise": partial(sequence, noise=0.4),
        "60% cloud": partial(sequence, cloud=0.6),
        "six frames missing": partial(sequence, blackout=6),
        "small, 12 cells a frame": partial(sequence, speed=12, size=6),
        "growing 3% a frame": partial(sequence, growth=0.03, size=6),
        "along the edge": partial(sequence, edge=True),
        "beside a twin": partial(sequence, rival="twin"),
        "through a brighter patch": partial(sequence, rival="crossing"),
        "split in three": partial(sequence, pieces=3),
    }


def share_right(tracks: pd.DataFrame, centres: np.ndarray) -> float:
    """Frames with a position near every piece, and none that is far from them all."""
    right = 0
    for frame, rows in tracks.groupby("frame"):
        gaps = np.linalg.norm(rows[["x", "y"]].to_numpy()[:, None] - centres[frame], axis=2)
        right += gaps.min(0).max() <= TOLERANCE and gaps.min(1).max() <= 2 * TOLERANCE
    return right / len(centres)


def follow(frames: np.ndarray, centres: np.ndarray) -> pd.DataFrame:
    return stereoview.track(frames, pick=(*centres[0, 0], 0), level=1)


def register(frames: np.ndarray, centres: np.ndarray) -> None:
    seen, values = ~np.isnan(frames), np.nan_to_num(frames)
    for i in range(1, len(frames)):
        phase_cross_correlation(
            values[i - 1], values[i], reference_mask=seen[i - 1], moving_mask=seen[i]
        )


def milliseconds(work: Callable[..., object], case: tuple[np.ndarray, np.ndarray]) -> float:
    start = time.process_time()
    work(*case)
    return (time.process_time() - start) * 1000 / len(case[0])


def main(seeds: int = 20) -> None:
    missed = []
    print("| case | frames right | worst seed | breaks per run |\n|---|--:|--:|--:|")
    for name, make in cases().items():
        runs = [(follow(*case), case[1]) for case in map(make, range(seeds))]
        shares = [share_right(*run) for run in runs]
        breaks = np.mean([tracks.frame[tracks.broke].nunique() for tracks, _ in runs])
        print(f"| {name} | {np.mean(shares):.1%} | {min(shares):.1%} | {breaks:.1f} |", flush=True)
        missed += [name] * bool(np.mean(shares) < TARGETS.get(name, 0))
    print("\n| ms a frame | stereoview | scikit-image | times as fast |\n|---|--:|--:|--:|")
    for name, make in list(cases().items())[:2]:
        turns = [[milliseconds(w, make(seed)) for w in (follow, register)] for seed in range(3)]
        ours, theirs = np.median(turns, axis=0)
        print(f"| {name} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")
        missed += [f"speed on {name}"] * bool(theirs < LEAST_SPEED_UP * ours)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
