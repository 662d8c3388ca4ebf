import numpy as np
import pytest
from shapes import discs

from stereoview.analysis.motion import change_between, event_of


@pytest.mark.parametrize("step", [(0, 0), (0, 3), (-2, 1), (1.5, -0.5), (11, -17)])
@pytest.mark.parametrize("cloud", [0, 0.3])
def test_a_planted_drift_is_recovered(step, cloud):
    frames = discs(2, (120, 150), (60, 75), step, radius=18)
    frames[np.random.default_rng(1).random(frames.shape) < cloud] = np.nan
    change = change_between(*event_of(frames, 1))
    assert change.drift == pytest.approx(step, abs=0.25)
    assert change.growth == pytest.approx(0, abs=0.03)


def test_growth_is_the_ratio_of_areas():
    frames = discs(2, step=(0, 0), radius=10, growth=2)
    change = change_between(*event_of(frames, 1))
    assert np.exp(change.growth) == pytest.approx(frames[1].sum() / frames[0].sum())
    assert change.drift == pytest.approx((0, 0), abs=0.01)


def test_cloud_over_half_the_body_is_not_shrinkage():
    frames = discs(2, step=(0, 0))
    frames[1, :30] = np.nan
    assert change_between(*event_of(frames, 1)).growth == 0
