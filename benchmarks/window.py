"""Measure a real window on a virtual screen: frames a second, its first start, and its idle load.

It needs Xvfb, xdotool and umockdev, which `make test-rigs` installs.

    python benchmarks/window.py [rates [CASE ...] | start | idle]
"""

import importlib
import os
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from volumes import SIZE, peer, volumes

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
rig, gamepad = (importlib.import_module(f"rigs.{name}") for name in ("desk", "gamepad"))
SECONDS = 3


def load(desk: object) -> str:
    time.sleep(4)
    before = desk.ask("time.process_time()")
    time.sleep(SECONDS)
    return f"{(desk.ask('time.process_time()') - before) / SECONDS:.1%} of a core"


def idle(desk: object) -> None:
    with desk.showing(size=SIZE, mode="dual"):
        print("paused:", load(desk))
    with desk.showing(gamepad.command_prefix(desk.folder), size=SIZE, mode="dual"):
        print("paused, with a gamepad:", load(desk))


def rate(
    desk: object, key: str | None = None, slider: str | None = None, **settings: object
) -> str:
    """How often the picture changes while a key or slider is held, once it has found its pace."""
    desk.ask(f"viewer.set(**{settings!r})")
    time.sleep(2)
    desk.xdotool(f"keydown {key}" if key else "")
    desk.ask(f"drag({slider!r}, {SECONDS + 1.2})" if slider else "0")
    time.sleep(1)
    desk.ask("(swaps.clear(), shown.clear())")
    time.sleep(SECONDS)
    swaps, contents = desk.ask("len(swaps), len({id(call[0]) for call in shown})")
    desk.xdotool(f"keyup {key}" if key else "")
    return f"{(swaps / len(desk.windows()) if key == 'Left' else contents) / SECONDS:.0f}"


def rates(desk: object, *cases: str) -> None:
    print(
        "| case | mode | map playing | turning | at zoom 4 | level | cut |\n|---|---"
        + "|--:" * 5
        + "|"
    )
    for case, mode in product(cases or peer.SHAPES, ("mono", "dual")):
        files = [str(desk.folder / name) for name in ("truth.npy", "sim.npy")]
        for name, values in zip(files, volumes(case), strict=True):
            np.save(name, values)
        with desk.showing(files=files, size=SIZE, mode=mode, speed=120):
            desk.ask("(swaps := spy(glfw, 'swap_buffers'), shown := spy(venue, 'staged'))")
            cells = (
                rate(desk, play=True),
                rate(desk, "Left", play=False, scene="cube"),
                rate(desk, "Left", zoom=4),
                rate(desk, slider="level", zoom=1),
                rate(desk, slider="cut", level=1),
            )
        print(f"| {case} | {mode} | {' | '.join(cells)} |", flush=True)


def start(desk: object) -> None:
    """With nothing compiled: when the demo's map is up, and when it first has its simulation."""
    desk.env |= dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(desk.folder / "cache"))
    began = time.monotonic()
    with desk.started(sys.executable, "-m", "stereoview", "demo", "--size", "1920x1080"):
        print(f"first start: the map is up after {time.monotonic() - began:.1f} s")
        for stage in ("automaton", "cube"):
            rig.until(lambda stage=stage: any(desk.folder.rglob(f"compiled/*-{stage}")), 120)
            print(f"the {stage} is compiled after {time.monotonic() - began:.0f} s")


def main(words: list[str]) -> None:
    screen = rig.x_server("Xvfb", "-screen", "0", "4000x1200x24")
    with tempfile.TemporaryDirectory() as folder, screen as display:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = folder
        for part in (rates, idle, start):
            if words[:1] in ([], [part.__name__]):
                part(rig.Desk(display, Path(folder)), *words[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
