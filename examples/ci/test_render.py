"""Offscreen render tests to copy into a project of your own. They need no display and no GPU.

Each compares pixels with what the data predicts. A stored picture would pass on one driver only.
"""

import numpy as np
import pytest

import stereoview

PLAIN = {"level": 0.5, "size": (320, 320), "overlay": False}  # only the data, on black


def disc(east):
    """One frame of 80 x 80 cells. Put your own observations and model in its place."""
    y, x = np.indices((80, 80))
    return (np.hypot(x - 40 - east, y - 40) < 20)[None].astype(float)


def test_a_perfect_model_gives_both_eyes_the_same_picture():
    with stereoview.Viewer(disc(0), disc(0), mode="sbs", **PLAIN) as viewer:
        left, right = np.hsplit(viewer.snapshot(), 2)
    assert left.std() > 10
    np.testing.assert_array_equal(left, right)


def test_the_picture_shows_as_much_agreement_as_the_scores_count():
    truth, model = disc(0), disc(8)
    with stereoview.Viewer(truth, model, **PLAIN) as viewer:
        red, _, blue = np.moveaxis(viewer.snapshot() > 128, -1, 0)
    # A hit is white, a miss orange and a false alarm blue.
    drawn = (red & blue).sum() / (red | blue).sum()
    assert drawn == pytest.approx(stereoview.score(truth, model, level=0.5)["csi"], abs=0.02)
