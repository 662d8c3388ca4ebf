"""Show a viewer, and meanwhile answer Python expressions from standard input as JSON."""

import json
import sys
import threading
import time
from importlib import import_module

import glfw
import numpy as np
from rigs import gamepad
from shapes import ball

import stereoview
from stereoview.app import loop, venue
from stereoview.app.content import ContentMaker
from stereoview.app.loop import Loop
from stereoview.input.desktop import Desktop


def answer():
    for line in sys.stdin:
        print(json.dumps(eval(line, NAMES), default=str), flush=True)


settings = {"size": (640, 360)} | json.loads(sys.argv[1])
if exhibit := settings.pop("exhibit", None):
    viewer = import_module(f"rigs.{exhibit}").hosted(**settings)
else:
    files = settings.pop("files", None)
    fields = map(np.load, files) if files else (ball(0.3), ball(0.15))
    viewer = stereoview.Viewer(*fields, **{"level": 1, "time": 20} | settings)
viewer.snapshot()  # a window must open after a headless picture


def spy(module, name):
    """Record a function's calls from now on, and return the record."""
    original, calls = getattr(module, name), []
    setattr(module, name, lambda *args: calls.append(args) or original(*args))
    return calls


def drag(slider, seconds):
    """Move the level or a cut smoothly in the background, as the panel's slider does."""
    session, began = viewer._parts[0], time.monotonic()

    def move():
        while (share := (time.monotonic() - began) / seconds) < 1:
            viewer.set(
                **{slider: 0.8 + share / 2 if slider == "level" else f"time=..{90 - 60 * share}%"}
            )
            session.moved_at = time.monotonic()
            glfw.post_empty_event()
            time.sleep(1 / 60)

    threading.Thread(target=move).start()


def hold(owner, name):
    """Keep a function's calls waiting until the event that this returns is set."""
    original, released = getattr(owner, name), threading.Event()
    setattr(owner, name, lambda *args: released.wait() and original(*args))
    return released


NAMES = {"viewer": viewer, "pad": gamepad, "glfw": glfw, "spy": spy, "time": time}
NAMES |= {"loop": loop, "venue": venue, "drag": drag}
opened = spy(Desktop, "__init__")
loops = spy(Loop, "run")
NAMES |= {"loops": loops, "wearer": lambda: loops[0][0].wearer, "hold": hold}
NAMES["ContentMaker"] = ContentMaker
NAMES["handle"] = lambda index: opened[index][1]
threading.Thread(target=answer, daemon=True).start()
viewer.show()

viewer.snapshot()
