"""Show a viewer, and meanwhile answer Python expressions from standard input as JSON."""

import json
import sys
import threading
import time
from importlib import import_module

import glfw
from rigs import gamepad
from shapes import ball

import stereoview
from stereoview.input.desktop import Desktop


def answer():
    for line in sys.stdin:
        print(json.dumps(eval(line, NAMES), default=str), flush=True)


settings = {"size": (640, 360)} | json.loads(sys.argv[1])
if exhibit := settings.pop("exhibit", None):
    viewer = import_module(f"rigs.{exhibit}").hosted(**settings)
else:
    viewer = stereoview.Viewer(ball(0.3), ball(0.15), **{"level": 1, "time": 20} | settings)
viewer.snapshot()  # a window must open after a headless picture


def spy(module, name):
    """Record a function's calls from now on, and return the record."""
    original, calls = getattr(module, name), []
    setattr(module, name, lambda *args: calls.append(args) or original(*args))
    return calls


NAMES = {"viewer": viewer, "pad": gamepad, "glfw": glfw, "spy": spy, "time": time}
opened = spy(Desktop, "__init__")
NAMES["handle"] = lambda index: opened[index][1]
threading.Thread(target=answer, daemon=True).start()
viewer.show()

viewer.snapshot()
