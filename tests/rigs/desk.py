"""A private X server, and a viewer's real window on it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

TESTS = Path(__file__).parents[1]


def need(*programs):
    if sys.platform != "linux" and {"Xorg", "Xvfb"} & {*programs}:
        pytest.skip("windows are driven through X11, which glfw uses only on Linux")
    if absent := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(absent)}, which the Makefile installs on Debian and Ubuntu")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def x_server(*command):
    """Yields the name of its display."""
    command = [*command, "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{server.stdout.readline().strip()}"


def until(condition, seconds=120):
    """The limit is for a busy machine that is still compiling. Only a failure waits it out."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Desk:
    def __init__(self, display, folder):
        self.display, self.folder, self.errors = display, folder, folder / "errors.txt"
        path = os.pathsep.join(map(str, (TESTS, TESTS.parent)))
        self.env = os.environ | {"DISPLAY": display, "PYTHONPATH": path}
        self.env.pop("WAYLAND_DISPLAY", None)

    def run(self, *command):
        words = map(str, command)
        return subprocess.run([*words], env=self.env, capture_output=True, text=True).stdout

    def xdotool(self, words):
        return self.run("xdotool", *words.split())

    def plug(self, output, on=True, primary=False):
        place = ["--mode", "small", "--pos", f"{640 * output}x0"] if on else ["--off"]
        self.run("xrandr", "--output", f"DUMMY{output}", *place, *["--primary"] * primary)
        self.run("xrandr", "--query")  # an output counts as connected only once probed again

    def windows(self):
        return self.xdotool("search --onlyvisible --name ^stereoview").split()

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))

    @contextmanager
    def started(self, *command):
        pipes = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": self.errors.open("w"),
        }
        with running(command, env=self.env, cwd=self.folder, **pipes) as self.process:
            until(
                lambda: self.process.poll() is not None or (self.windows() and self.screen().any())
            )
            assert self.process.poll() is None, self.errors.read_text()
            self.xdotool(
                f"mousemove --window {self.windows()[0]} 100 100 windowfocus {self.windows()[0]}"
            )
            yield self

    def showing(self, prefix=(), **settings):
        return self.started(*prefix, sys.executable, "-m", "rigs.driven", json.dumps(settings))

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def __getitem__(self, setting):
        return self.ask(f"viewer.settings[{setting!r}]")
