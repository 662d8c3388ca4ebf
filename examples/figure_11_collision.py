"""Figure 11 of Cai et al. (2007): a small body grows, meets the left wall and spreads along it.

Run it with the picture's name, or none: python examples/figure_11_collision.py figure.png
"""

import sys

import numpy as np

import stereoview

y, x = np.indices((72, 40))
seed, wall = np.hypot(y - 36, x - 22) <= 2, x < 3
run = stereoview.simulate(
    seed[None],
    level=1,
    ahead=20,
    members=1,
    growth=0.22,
    drift=(-1.3, 0),
    elasticity=0.3,
    obstacles=wall,
)

moments = [seed, *run.values[5::5]]
strip = np.hstack([np.where(wall, np.nan, moment) for moment in moments])
title = "Growth and collision, every fifth frame"
with stereoview.Viewer(strip[None], None, size=(1280, 600), level=1, title=title) as viewer:
    viewer.save(sys.argv[1] if sys.argv[1:] else "figure_11_collision.png")
