"""Time a dragged timebox, picture included, against drawing the same series as OpenGL lines.

Run: python benchmarks/explorer.py [SERIES]
"""

import sys
import time
from statistics import median

import numpy as np

import stereoview
from stereoview.app.plot import joined
from stereoview.render.offscreen import Offscreen
from stereoview.scene import colours
from stereoview.scene.camera import pixel_view
from stereoview.scene.drawables import Layer, Lines, Picture
from stereoview.scene.layouts import frame_of
from stereoview.scene.settings import Output

SIZE = 1920, 1080


def walks(count, steps):
    """Six families of noisy random walks."""
    random = np.random.default_rng(0)
    courses = random.normal(size=(6, steps)).cumsum(axis=1)[random.integers(6, size=count)]
    values = courses + 0.5 * random.normal(size=(count, steps)).cumsum(axis=1)
    return (values / np.sqrt(steps)).astype(np.float32)


def milliseconds(draw, arguments):
    """By the clock, and of the processor over all threads."""
    times = []
    for argument in arguments:
        clock, processor = time.perf_counter(), time.process_time()
        draw(argument)
        times.append((time.perf_counter() - clock, time.process_time() - processor))
    return 1000 * np.array(times).T


def as_lines(offscreen, values, rect):
    """Only the overlay, with no filtering, panels or text."""
    x = np.linspace(rect.x, rect.right, values.shape[1])
    y = rect.bottom - rect.height * (values - values.min()) / np.ptp(values)
    points = np.stack(np.broadcast_arrays(np.r_[x, np.nan], np.c_[y, y[:, 0]]), axis=2)
    lines = Lines(joined(points.reshape(-1, 2)), (*colours.FALSE_ALARM[:3], 60), 1)
    picture = Picture(SIZE, colours.BACKGROUND, [Layer(pixel_view(SIZE), [lines])])
    offscreen.pixels(frame_of((picture, picture), Output(), False))


def measure(count, steps):
    values, offscreen = walks(count, steps), Offscreen()
    with stereoview.Explorer(values, method="euclidean", clusters=6, size=SIZE) as explorer:

        def drag(box):
            explorer.set(timeboxes=box)
            explorer.snapshot()

        span = steps // 4, 3 * steps // 4
        least = values[:, span[0] : span[1] + 1].min(axis=1)
        # The shares that the box leaves out. The worst case is a leap from none shown to all.
        moves = {"a drag, 2% a step": np.arange(40, 0, -2) / 100, "none to all": [0.999, 0] * 10}
        for kind, shares in moves.items():
            times = milliseconds(drag, [(*span, low, 99) for low in np.quantile(least, shares)])
            clock, processor = times[:, 1::2] if kind == "none to all" else times[:, 1:]
            kept, rect = values[explorer.matches], explorer.content.scene
            lines = milliseconds(lambda _: as_lines(offscreen, kept, rect), range(2))[0, 1]  # noqa: B023
            print(
                f"| {count:,} x {steps:,} | {kind} | {median(clock):.0f} | {median(processor):.0f} "
                f"| {lines:,.0f} | {lines / median(clock):.0f} |"
            )
    offscreen.close()


if __name__ == "__main__":
    print("| series x steps | move | ms | processor ms | as lines, ms | ratio |")
    print("|---|---|---|---|---|---|")
    for length in (60, 240):
        measure(int(sys.argv[1]) if sys.argv[1:] else 10_000, length)
