"""Figure 10 of Cai et al. (2007): a shape spreads through a field that resists it.

Resistance rises from west to east, so the outline runs ahead on the left and frays on the right.
Run it with the picture's name, or none: python examples/figure_10_percolation.py figure.png
"""

import sys

import numpy as np

import stereoview

y, x = np.indices((90, 160))
shape = np.hypot(y - 45, (x - 80) / 2) <= 6
run = stereoview.simulate(
    shape[None], level=1, ahead=30, members=1, seed=2, dilation=1, resistance=0.3 + 0.45 * x / 160
)

# How many frames each cell has been alive for: the oldest are the shape it started from.
age = run.sum("time").values + shape
title = "Diffusion with resistance: frames alive"
with stereoview.Viewer(age[None], None, size=(1280, 720), level=1, title=title) as viewer:
    viewer.save(sys.argv[1] if sys.argv[1:] else "figure_10_percolation.png")
