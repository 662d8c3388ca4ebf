"""Show a viewer, and meanwhile answer Python expressions from standard input as JSON."""

import json
import sys
import threading
import time

import glfw
from rigs import gamepad
from shapes import ball

import stereoview
from stereoview.app.content import ContentMaker
from stereoview.app.loop import Loop
from stereoview.input.desktop import Desktop


def answer():
    for line in sys.stdin:
        print(json.dumps(eval(line, NAMES), default=str), flush=True)


settings = {"level": 1, "size": (640, 360), "time": 20} | json.loads(sys.argv[1])
viewer = stereoview.Viewer(ball(0.3), ball(0.15), **settings)
viewer.snapshot()  # a window must open after a headless picture


def spy(module, name):
    """Record a function's calls from now on, and return the record."""
    original, calls = getattr(module, name), []
    setattr(module, name, lambda *args: calls.append(args) or original(*args))
    return calls


def hold_content():
    """Keep all content from being made until the event that this returns is set."""
    make, released = ContentMaker.make, threading.Event()
    ContentMaker.make = lambda *args: released.wait() and make(*args)
    return released


NAMES = {"viewer": viewer, "pad": gamepad, "glfw": glfw, "spy": spy, "time": time}
opened = spy(Desktop, "__init__")
loops = spy(Loop, "run")
NAMES |= {"loops": loops, "wearer": lambda: loops[0][0].wearer, "hold_content": hold_content}
NAMES["handle"] = lambda index: opened[index][1]
threading.Thread(target=answer, daemon=True).start()
viewer.show()

viewer.snapshot()
