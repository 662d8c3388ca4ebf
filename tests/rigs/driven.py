"""Show a viewer, and meanwhile answer Python expressions from standard input as JSON."""

import json
import sys
import threading

from rigs import gamepad
from shapes import ball

import stereoview


def answer():
    for line in sys.stdin:
        print(json.dumps(eval(line, {"viewer": viewer, "pad": gamepad}), default=str), flush=True)


settings = {"level": 1, "size": (640, 360), "time": 20} | json.loads(sys.argv[1])
viewer = stereoview.Viewer(ball(0.3), ball(0.15), **settings)
viewer.snapshot()  # a window must open after a headless picture
threading.Thread(target=answer, daemon=True).start()
viewer.show()

viewer.snapshot()
