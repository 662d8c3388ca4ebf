"""Time the cube beside VTK: turning, a new level, moving a cut, and turning with default settings.

Both draw the same two volumes at 2 x 1920 x 1080 through the same camera, and read the pixels back.
They take turns, step by step, so both meet the same load. VTK never has antialiasing or an overlay.

    python benchmarks/drawing.py [gl | cpu] [CASE ...]
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from scipy import ndimage
from volumes import DATA, MADE, REAL, SIZE, peer, plain_viewer, volumes

RUNS = 9
TARGETS = {"turn": 5, "level": 5, "cut": 10, "default": 2}
UNTUNED_SHARE = 0.8  # of each target, on other volumes than the peer's own
GL_TARGETS = {"turn": 1.25, "level": 1.25, "cut": 1.25, "default": 0}
MOST_STRAY = 0.001  # of the lit pixels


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


def measure(case: str, surfaces: str) -> dict[str, tuple[float, float, float]]:
    left, right = volumes(case)
    vtk = peer.VtkStereo(left, right, SIZE)
    turn = lambda i: 35 + 5 * i, lambda x: {"azimuth": x}, vtk.look
    level = lambda i: peer.LEVEL + 0.01 * i, lambda x: {"level": x}, vtk.set_level
    cut = lambda i: 0.8 - 0.02 * i, lambda x: {"cut": f"time=..{100 * x}%"}, vtk.cut

    def timed(value: Callable, settings: Callable, apply: Callable) -> tuple[float, float, float]:
        return race(
            lambda run: (viewer.set(**settings(value(run))), viewer.snapshot())[1],
            lambda run: (apply(value(run)), vtk.snapshot())[1],
        )

    with plain_viewer(left, right, surfaces=surfaces, overlay=True, antialias=True) as viewer:
        default = *timed(*turn)[:2], 0
    with plain_viewer(left, right, surfaces=surfaces) as viewer:
        return {
            "turn": timed(*turn),
            "level": timed(*level),
            "cut": timed(*cut),
            "default": default,
        }


def main(words: list[str]) -> int:
    surfaces = words.pop(0) if words[:1] in (["gl"], ["cpu"]) else "auto"
    print(f"| case | {' | '.join(TARGETS)} | outline differs |\n|---{'|--:' * 5}|")
    missed = []
    for case in words or [*peer.SHAPES, *MADE, *REAL]:
        if case in REAL and not (DATA / REAL[case][0]).exists():
            print(f"Skipping {case}: {DATA / REAL[case][0]} is absent.", file=sys.stderr)
            continue
        cells, steps = [], measure(case, surfaces)
        for step, (ours, theirs, _) in steps.items():
            target = TARGETS[step] * (1 if case in peer.SHAPES else UNTUNED_SHARE)
            cells.append(f"**{theirs / ours:.1f}** ({ours:.0f} / {theirs:.0f})")
            if theirs / ours < (GL_TARGETS[step] if surfaces == "gl" else target):
                missed.append(f"{case} {step}")
        stray = max(stray for _, _, stray in steps.values())
        missed += [f"{case} outline"] * (stray > MOST_STRAY)
        print(f"| {case} | {' | '.join(cells)} | {stray:.3%} |", flush=True)
    print(f"\nMissed: {'; '.join(missed)}." if missed else "\nEvery target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
