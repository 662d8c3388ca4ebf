"""How well each method finds known kinds of series, and the default's speed beside dtaidistance.

python benchmarks/series.py [quality|families|speed]

The control charts and heart records are read from ../shared/data, or the folder that
STEREOVIEW_TEST_DATA names. The run fails if a target is missed.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from dtaidistance import dtw

import stereoview
from stereoview.analysis.series.comparison import Comparison
from stereoview.analysis.series.methods import WARP
from stereoview.analysis.series.quality import cluster_similarity, precision_recall

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

import families  # noqa: E402

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", ROOT.parent / "shared/data"))
TARGETS = {"auto": (0.85, 0.95), "mvq": (0.81, 0.80)}
LEAST_HEART_SIMILARITY, LEAST_SPEED_UP = 0.9, 10


def search_accuracy(neighbours: np.ndarray, kinds: np.ndarray) -> float:
    return precision_recall(neighbours, kinds).precision.iloc[-1]


def scores(series: Any, kinds: np.ndarray, **options: Any) -> tuple[float, float]:
    """Search accuracy with k as large as a class, and the clusters' similarity to the classes."""
    found, sizes = Comparison(series, **options), np.bincount(kinds)
    return (
        search_accuracy(found.neighbours(sizes.min() - 1)[0], kinds),
        cluster_similarity(found.labels(len(sizes)), kinds),
    )


def quality() -> bool:
    charts, met = stereoview.load_series(SHARED / "series/synthetic_control.txt"), True
    for method in ("auto", "mvq", "dtw", "euclidean", "dft", "paa", "sax"):
        seeds = range(10 if method in TARGETS else 1)
        runs = np.array(
            [scores(charts, np.arange(600) // 100, method=method, seed=s) for s in seeds]
        )
        print(f"charts, {method}: {runs.mean(axis=0).round(3)}, least {runs.min(axis=0).round(3)}")
        met &= bool((runs.mean(axis=0) >= TARGETS.get(method, 0)).all())
    hearts = stereoview.load_series(SHARED / "series/rr")
    for method in ("normalised-rms", "rms", "auto"):
        found = cluster_similarity(
            stereoview.cluster(hearts, 2, method=method), hearts.details.folder
        )
        print(f"heart records, {method}: {found:.3f}")
    return met and found >= LEAST_HEART_SIMILARITY


def made_up() -> bool:
    """On seeds that the default's constants were not chosen with."""
    for family in families.FAMILIES:
        made = [family(each=40, seed=seed) for seed in range(100, 103)]
        means = {
            method: np.mean([scores(*one, method=method) for one in made], axis=0).round(2).tolist()
            for method in ("auto", "mvq", "dtw", "euclidean")
        }
        print(f"{family.__name__}: {means}")
    return True


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """Of processor time, so that threads give neither side an advantage."""
    start, result = time.process_time(), work()
    return time.process_time() - start, result


def speed() -> bool:
    series, kinds = families.control_charts(each=16_667)
    series, kinds = series[:100_000], kinds[:100_000]
    stereoview.similar(series[::20], k=1)  # compiles the kernels
    standard = (series - series.mean(axis=1, keepdims=True)) / series.std(axis=1, keepdims=True)
    search = {"block": ((0, 1), (1, len(series))), "compact": True, "parallel": False}
    peer = min(
        seconds(
            lambda p=p: dtw.distance_matrix_fast(
                standard, window=round(60 * WARP) + 1, use_pruning=p, **search
            )
        )[0]
        for p in (False, True)
    )
    preparing, found = seconds(lambda: Comparison(series))
    asked = np.arange(0, len(series), 2000)
    one = seconds(lambda: [found.nearest(row, 10) for row in asked[:10]])[0] / 10
    every, near = seconds(lambda: stereoview.similar(series, k=10))
    exact, least = found.neighbours(10, asked)
    recall = np.mean([np.isin(a, b).mean() for a, b in zip(exact, near[asked], strict=True)])
    farther = (found.measure.listed(asked, near[asked]) / least).mean() - 1
    clustering, labels = seconds(lambda: stereoview.cluster(series, n=6))
    print(
        f"dtaidistance, one query with the same band: {peer:.2f} s\n"
        f"one query, exact: {one:.3f} s ({peer / one:.0f} times), "
        f"after {preparing:.2f} s to prepare\n"
        f"every series, k = 10: {every:.1f} s ({peer * len(series) / 2 / every:.0f} times half the "
        f"matrix); accuracy {search_accuracy(near, kinds):.3f}, {recall:.0%} of the exact ten, "
        f"{farther:.1%} farther\n"
        f"6 clusters: {clustering:.1f} s; similarity {cluster_similarity(labels, kinds):.3f}"
    )
    return peer / one >= LEAST_SPEED_UP


if __name__ == "__main__":
    parts = {"quality": quality, "families": made_up, "speed": speed}
    sys.exit(not all([parts[name]() for name in sys.argv[1:] or parts]))  # noqa: C419
