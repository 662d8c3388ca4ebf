"""Time frames sent to a headset beside the same two views drawn headless, turn about.

A headset's frame is all that follows the runtime's beat: events, both hands, the eyes' poses,
staging, drawing into the swapchains, and ending the frame. A headless one is staging and drawing.
The compositor runs on the same cores, so the fastest frames are compared as well as the medians.

    make test-vr    # once, to set Monado up
    sudo .venv/bin/python tests/rigs/chroot.py .venv/bin/python benchmarks/headset.py
"""

import importlib
import math
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from OpenGL import GL

from stereoview.app.comparison import Comparison
from stereoview.app.content import ContentMaker
from stereoview.app.headset.outlook import Outlook, Presence
from stereoview.app.headset.stage import content_settings
from stereoview.app.settling import settled
from stereoview.app.staging import Moment
from stereoview.data.synthetic import LEVEL, demo_model, demo_observations
from stereoview.render.context import headless_context
from stereoview.render.gl import Target
from stereoview.render.headset.runtime import Runtime
from stereoview.render.headset.session import Headset
from stereoview.render.renderer import Renderer
from stereoview.scene.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
rig = importlib.import_module("rigs.monado")
FRAMES, WARM_UP, TARGET = 30, 4, 1.1
SCALE = 140  # Monado's own default, which asks for 1344 x 1512 pixels an eye
CASES = {
    "map": {},
    "cube": {"scene": "cube"},
    "cube, through OpenGL": {"scene": "cube", "surfaces": "gl"},
}


def clocks() -> np.ndarray:
    GL.glFinish()
    return np.array([time.perf_counter(), time.process_time()])


def measure(
    monado: object, headset: Headset, renderer: Renderer, comparison: Comparison, case: dict
) -> np.ndarray:
    """Each frame's seconds, headless and then sent, by the clock and of processor time."""
    settings = Settings().but(mode="vr", level=LEVEL, antialias=False, **case)
    settings = renderer.settled(settled(comparison, settings))
    content = ContentMaker(comparison).make(content_settings(settings))
    outlooks, targets = (Outlook(), Outlook()), [Target(headset.size, False) for _ in range(2)]
    moment, times = Moment(live=True), []
    for number in range(WARM_UP + FRAMES):
        monado.move(head={"position": (0.2 * math.sin(number / 9), 1.6, 0)})
        headset.wait()
        started = clocks()
        headset.poll()
        presence = Presence(hands=[hand.pose for hand in headset.hands()])
        sights = headset.sights()
        headset.submit(outlooks[0].frame(content, settings, sights, moment, presence))
        sent = clocks() - started

        headset.wait()  # so that this one too starts on the runtime's beat
        started = clocks()
        frame = outlooks[1].frame(content, settings, sights, moment, presence)
        renderer.draw_into(frame, targets)
        times.append((clocks() - started, sent))
        headset.submit(frame)
    return np.array(times[WARM_UP:])


def main() -> None:
    comparison = Comparison(demo_observations(), demo_model())
    with tempfile.TemporaryDirectory() as folder, rig.monado_in(Path(folder), SCALE) as monado:
        os.environ |= monado.env
        monado.move(head={"orientation": rig.turn(-15, (1, 0, 0))})
        headless_context().make_current()
        renderer = Renderer()
        headset = Headset(Runtime(), renderer)
        while not headset.life.listening:
            headset.poll()
            if headset.life.running:
                headset.wait()
                headset.submit(None)
        print("{} x {} pixels an eye, on {}".format(*headset.size, renderer.driver))
        ratios = []
        for name, case in CASES.items():
            times = 1000 * measure(monado, headset, renderer, comparison, case)
            headless, sent = times[..., 0].min(axis=0)
            by_clock, of_processor = np.divide(*np.median(times, axis=0)[::-1]) - 1
            ratios += [1 + by_clock, sent / headless]
            print(
                f"{name:22} headless {headless:6.1f} ms, headset {sent:6.1f} ms: "
                f"{ratios[-1] - 1:+.1%}. Medians: {by_clock:+.1%}, "
                f"and {of_processor:+.1%} of processor time"
            )
        headset.close()
    sys.exit(int(max(ratios) > TARGET))


if __name__ == "__main__":
    main()
