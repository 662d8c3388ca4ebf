"""Measure a real window on a virtual screen: frames a second, and its load when left alone.

It needs Xvfb, xdotool and umockdev, which `make test-rigs` installs.

    python benchmarks/window.py
"""

import importlib
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
rig, gamepad = (importlib.import_module(f"rigs.{name}") for name in ("desk", "gamepad"))
SECONDS = 6


def load(desk: object) -> str:
    time.sleep(4)
    before = desk.ask("time.process_time()")
    time.sleep(SECONDS)
    return f"{(desk.ask('time.process_time()') - before) / SECONDS:.1%} of a core"


def frame_rate(desk: object) -> str:
    time.sleep(2)
    desk.ask("swaps.clear()")
    time.sleep(SECONDS)
    return f"{desk.ask('len(swaps)') / len(desk.windows()) / SECONDS:.0f} frames a second"


def main() -> None:
    screen = rig.x_server("Xvfb", "-screen", "0", "4000x1200x24")
    with tempfile.TemporaryDirectory() as folder, screen as display:
        os.environ["XDG_CONFIG_HOME"] = folder
        desk = rig.Desk(display, Path(folder))
        with desk.showing(size=(1920, 1080), mode="dual"):
            print("paused:", load(desk))
        with desk.showing(gamepad.command_prefix(desk.folder), size=(1920, 1080), mode="dual"):
            print("paused, with a gamepad:", load(desk))
        for mode in ("mono", "sbs", "dual"):
            with desk.showing(size=(1920, 1080), mode=mode, play=True, speed=120):
                desk.ask("(swaps := spy(glfw, 'swap_buffers'))")
                print(f"{mode}, the map playing:", frame_rate(desk))
                desk.xdotool("key space Tab sleep 2 keydown Left")
                print(f"{mode}, the cube turning:", frame_rate(desk))
                desk.xdotool("keyup Left")


if __name__ == "__main__":
    main()
