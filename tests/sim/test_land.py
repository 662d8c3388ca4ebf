import numpy as np
import pytest
from shapes import discs, placed

from stereoview import forecast, score, simulate
from stereoview.data import lazy
from stereoview.data.coast import land_share
from stereoview.data.field import as_field, edges_of, make_field
from stereoview.parameters import Automaton
from stereoview.sim.simulation import Simulation
from stereoview.sim.surroundings import Surroundings

ASHORE = np.broadcast_to(np.arange(80) >= 60, (60, 80))


@pytest.mark.parametrize("clear", [1, 17, 30])
def test_a_cell_that_one_frame_has_shown_is_never_land(clear):
    truth = np.full((50, 60, 80), 2.0)
    truth[:, ASHORE] = np.nan
    truth[np.arange(50) != clear, 20:24, 20:24] = np.nan
    np.testing.assert_array_equal(forecast(truth, level=1, steps=1)[0], ~ASHORE)


def test_cloud_in_the_first_frames_is_not_land():
    truth = discs(7, start=(30, 40), step=(0, 0), radius=20)
    truth[:4][np.random.default_rng(0).random((4, 60, 80)) < 0.6] = np.nan
    sim = simulate(truth, level=1)
    assert sim[1:, 22:38, 32:48].min() > 0.9
    result = score(truth, sim)
    assert result["brier"] <= result["persistence_brier"]


def test_the_coastline_tells_land_from_cloud_in_one_frame():
    field = as_field(placed(np.full((1, 60, 80), 2.0), west=-85, south=26))
    land = land_share(edges_of(field), (60, 80)) > 127
    field.values[0, land] = field.values[0, 10:20, 5:15] = np.nan
    for rules in ({}, {"growth": 0}):
        np.testing.assert_array_equal(forecast(field, level=1, steps=1, **rules)[0], ~land)


@pytest.mark.parametrize("in_memory", [True, False])
def test_land_is_that_of_the_run_that_holds_the_frame(in_memory):
    values = np.where(ASHORE, np.float32("nan"), discs(8))
    held = values if in_memory else lazy.values_from(values.__getitem__, values.shape)
    truth = make_field(held, np.arange(8))
    run = Simulation(truth, 1, Automaton(ahead=2))
    assert not run.land(3).any()  # from frame 0, which cannot tell
    for frame in (4, 9, -1):
        np.testing.assert_array_equal(run.land(frame), ASHORE)
    walled = Simulation(truth, 1, Automaton(), Surroundings(~ASHORE))
    np.testing.assert_array_equal(walled.land(0), ~ASHORE)


@pytest.mark.parametrize("motion", [{"step": (0, 2)}, {"step": (0, 0), "growth": 2}])
def test_the_default_forecast_does_not_cross_a_given_wall(motion):
    wall = np.broadcast_to(np.arange(80) == 42, (60, 80))
    ahead = forecast(discs(7, **motion), level=1, steps=6, obstacles=wall)
    assert ahead[-1, 30, 41] > 0.5 and ahead[:, :, 42:].max() < 0.1
