"""Compile the kernels behind a window's first map.

The compiler is mostly Python, and on a thread it would hold up every call to OpenGL. So another
process fills numba's cache on disk, which this one then only reads.
"""

import os
import subprocess
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Thread

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.folders import user_folder
from stereoview.scene.settings import Settings

_STAGES = ("automaton", "cube")


def _stamps() -> dict[str, Path]:
    """For each stage, a file that exists once this code's kernels are compiled."""
    newest = max(path.stat().st_mtime for path in Path(__file__).parents[1].rglob("*.py"))
    compiler = sys.version, version("numba"), os.environ.get("NUMBA_CACHE_DIR")
    code = zlib.crc32(repr((__file__, newest, compiler)).encode())
    return {name: user_folder("cache") / f"compiled/{code:x}-{name}" for name in _STAGES}


def stages_of(comparison: Comparison, settings: Settings) -> set[str]:
    """Which kernels these settings use."""
    simulates = comparison.runs_automaton and settings["eyes"] != "truth"
    return {*["automaton"] * simulates, *["cube"] * (settings["scene"] == "cube")}


class Warming:
    def __init__(self, first: set[str]) -> None:
        self._due, self._child = {name for name, at in _stamps().items() if not at.exists()}, None
        if self._due:
            stages = sorted(self._due, key=lambda stage: stage not in first)
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *stages],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            Thread(target=self._follow, args=[self._child.stdout], daemon=True).start()

    def _follow(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._due = self._due - {line.strip()}
        self._due = set()  # if it failed, the kernels are compiled here when they are used

    def is_busy_with(self, stages: set[str]) -> bool:
        return bool(stages & self._due)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()


def _end_with_the_window() -> None:
    """Standard input ends when the window's process does, however that goes."""
    # On Windows, a read of standard input itself would block the loading of some libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Thread(target=lambda: os.read(pipe, 1) or os._exit(0), daemon=True).start()


def _compile(stage: str) -> None:
    """Use the kernels on a small drifting disc, under a cloud."""
    from stereoview.app.viewer import Viewer
    from stereoview.render.cpu import load_kernels

    time, y, x = np.indices((12, 32, 32), np.float32)
    field = np.where((time == 3) & (x < 12), np.nan, 9 - np.hypot(x - 8 - time, y - 16))
    if stage == "automaton":
        Viewer(field, level=2, time=11).frame()
    else:
        load_kernels()


if __name__ == "__main__":
    _end_with_the_window()
    for name in sys.argv[1:]:
        _compile(name)
        with suppress(OSError):
            (stamp := _stamps()[name]).parent.mkdir(parents=True, exist_ok=True)
            stamp.touch()
        print(name, flush=True)
