"""An explorer of series whose kinds are known."""

import numpy as np

import stereoview


def ramps(count=90, steps=40):
    """Row i is level, rising or falling as i % 3 is 0, 1 or 2, with a little noise."""
    slopes = np.array([0, 1, -1])[np.arange(count) % 3, None]
    noise = np.random.default_rng(0).uniform(-0.2, 0.2, (count, steps))
    return slopes * np.linspace(0, 10, steps) + noise


def hosted(source=None, **settings):
    return stereoview.Explorer(ramps() if source is None else source, **settings)
