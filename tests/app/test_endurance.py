import ctypes
import gc
import sys
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from shapes import discs, placed

from stereoview.app.staging import Moment, staged
from stereoview.comparing import Method
from stereoview.input.actions import ACTIONS
from stereoview.render.context import others_set_aside


def gl_objects(viewer):
    from OpenGL import GL

    kinds = (
        GL.glIsTexture,
        GL.glIsBuffer,
        GL.glIsVertexArray,
        GL.glIsFramebuffer,
        GL.glIsRenderbuffer,
    )
    makers = (
        GL.glGenTextures,
        GL.glGenBuffers,
        GL.glGenVertexArrays,
        GL.glGenFramebuffers,
        GL.glGenRenderbuffers,
    )
    with others_set_aside():
        viewer._offscreen.open()[0].make_current()
        names = [range(int(make(1)) + 3000) for make in makers]
        return sum(
            bool(exists(name)) for exists, span in zip(kinds, names, strict=True) for name in span
        )


def resident_megabytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the freed peak of the largest job so far would count
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def load_every_tool(shown):
    """A tool's libraries and kernels come on its first use, which may be late and is no leak."""
    uses = [{"tool": "clusters", "method": method} for method in get_args(Method)]
    uses += [{"tool": "periods", "rhythm": rhythm} for rhythm in ("data", "power", "cells")]
    uses += [{"tool": "track", "pick": "-85.5,25.4,0"}, {"tool": "paint"}, {"tool": "tune"}]
    (session, maker), scenes = shown._open_parts(), ("map", "cube")
    for use, scene in product(uses, scenes):
        settings = session.settings.but(scene=scene, **use)
        shown._offscreen.pixels(staged(maker.make(settings), settings, Moment(live=True)))


@pytest.mark.rig
@pytest.mark.skipif(sys.platform != "linux", reason="it reads its memory from /proc")
def test_ten_thousand_random_actions_leak_nothing_and_raise_nothing(viewer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = discs(8, (24, 32), (10, 8), (1, 2), 5)
    truth[:, :, 28:] = np.nan
    shown = viewer(
        placed(truth), "automaton", size=(96, 54), overlay=True, antialias=True, members=2
    )
    load_every_tool(shown)
    (session, maker), random, marks = shown._open_parts(), np.random.default_rng(0), []
    for step, action in enumerate(random.choice(ACTIONS, 10_000), 1):
        amount = random.choice([-1, 1]) * (
            random.random() if action.rate and not action.whole else 1
        )
        session.perform(action, amount, step / 4)
        session.advance(step / 4, True)
        # As a window draws it, with a tool's trouble shown and not raised.
        moment = Moment(draft=step % 3 == 0, live=True)
        shown._offscreen.pixels(staged(maker.make(session.settings), session.settings, moment))
        if step % 1000 == 0:
            marks.append((gl_objects(shown), resident_megabytes()))
    objects, memory = np.transpose(marks)
    # Caches of text and meshes fill early, and are bounded.
    assert objects[5:].max() < 1.2 * objects[:5].max(), objects
    assert memory[-1] < memory[4] + 15, memory
