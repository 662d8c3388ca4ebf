import numpy as np
import pytest
from scipy import ndimage
from shapes import discs

from stereoview.analysis.motion import flow_between, steady_flow
from stereoview.analysis.smoothing import blurred

PATTERN = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((128, 128)), 3)


@pytest.mark.parametrize("step", [(0, 0), (0, 3), (-2, 1), (1.5, -0.5), (11, -17)])
@pytest.mark.parametrize("cloud", [0, 0.3])
def test_a_planted_drift_is_recovered(step, cloud):
    frames = discs(2, (120, 150), (60, 75), step, radius=18)
    frames[np.random.default_rng(1).random(frames.shape) < cloud] = np.nan
    moves = steady_flow([flow_between(*frames)]).moves((120, 150), 1)
    assert moves[frames[0] > 0].mean(axis=0) == pytest.approx(step, abs=0.25)


def test_a_turn_is_recovered():
    flow = steady_flow([flow_between(PATTERN, ndimage.rotate(PATTERN, -4, reshape=False))])
    y, x = np.indices(PATTERN.shape) - 63.5
    error = flow.moves(PATTERN.shape, 1) - np.radians(4) * np.stack([x, -y], axis=-1)
    assert np.abs(error[24:-24, 24:-24]).mean() < 0.25


def test_a_motion_that_swings_to_and_fro_is_not_carried_on():
    moved = np.roll(PATTERN, 3, axis=1)
    there, back = flow_between(PATTERN, moved), flow_between(moved, PATTERN)
    assert not steady_flow([there, back, there]).velocity.any()
    assert steady_flow([there, there]).velocity[..., 1].mean() == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("blur", [0.5, 2, 9])
def test_a_blur_takes_neither_gaps_nor_edges_for_zero(blur):
    known = np.random.default_rng(0).random((33, 50)) < 0.5
    known[:, :20] = False
    np.testing.assert_allclose(blurred(np.where(known, 3, np.nan), known, blur), 3, rtol=1e-4)
