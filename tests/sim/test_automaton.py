import numpy as np
import pytest
from scipy import ndimage
from shapes import discs, placed

from stereoview import DataError, SettingError, forecast, simulate
from stereoview.data.field import as_field

STILL = {"growth": 0, "restart": 0, "level": 1}


def centres(sim):
    return np.array([ndimage.center_of_mass(frame) for frame in np.asarray(sim)[1:]])


def speckled(seed):
    random = np.random.default_rng(seed)
    frames = ndimage.gaussian_filter(random.standard_normal((12, 30, 40)), 2).astype("f4") * 20
    frames[random.random(frames.shape) < 0.2] = np.nan
    return frames


def test_the_result_is_a_probability_field_with_its_lead():
    sim = simulate(placed(discs(8)), level=1)
    assert sim.shape == (8, 60, 80) and sim.attrs["event_level"] == 1
    assert sim.lead.values.tolist() == [0, 1, 2, 3, 1, 2, 3, 1]
    assert sim[0].isnull().all() and ((sim[1:] >= 0) & (sim[1:] <= 1)).all()


def test_a_seed_repeats_and_another_differs():
    runs = [simulate(speckled(0), level=1, seed=seed) for seed in (5, 5, 6)]
    assert runs[0].equals(runs[1]) and not runs[0].equals(runs[2])


@pytest.mark.parametrize("frame", range(1, 12, 2))
def test_a_frame_owes_nothing_to_its_own_or_later_observations(frame):
    truth = speckled(0)
    truth[:5, :10] = np.nan  # so that what counts as land changes too
    other = np.concatenate([truth[:frame], speckled(1)[frame:]])
    expected = simulate(truth, level=1)[: frame + 1]
    np.testing.assert_array_equal(simulate(other, level=1)[: frame + 1], expected)
    np.testing.assert_array_equal(simulate(other[: frame + 1], level=1), expected)


def test_drift_comes_from_the_frames_before():
    truth = discs(10, step=(-1, 3))
    np.testing.assert_array_equal(simulate(truth, level=1)[4:], truth[4:] >= 1)


@pytest.mark.parametrize("growth", [1, -1])
def test_growth_comes_from_the_frames_before(growth):
    truth = discs(7, start=(30, 40), step=(0, 0), radius=16, growth=growth)
    areas = forecast(truth[:5], level=1, steps=2).sum(("y", "x")).values
    np.testing.assert_allclose(areas, (truth[5:] >= 1).sum(axis=(1, 2)), rtol=0.1)


def test_wind_carries_its_fraction_and_blows_from_its_bearing():
    sim = simulate(discs(5, step=(0, 0)), wind=(10, 270), windage=0.15, **STILL)
    np.testing.assert_allclose(
        np.diff(centres(sim), axis=0, prepend=[[30, 20]]), [[0, 1], [0, 2]] * 2
    )


def test_wind_on_earth_follows_the_cell_size_and_time_step():
    sim = simulate(placed(discs(3, step=(0, 0))), wind="10,0", **STILL)
    cells_a_day = 0.03 * 10 * 86400 / (0.05 * 111_195)
    assert centres(sim)[:, 0].tolist() == [30 - int(cells_a_day), 30 - int(2 * cells_a_day)]


@pytest.mark.parametrize("given", [False, True])
def test_land_stops_a_bloom(given):
    truth, land = discs(12, step=(0, 0)), np.broadcast_to(np.arange(80) >= 35, (60, 80))
    truth[:, land] = 0 if given else np.nan
    sim = simulate(truth, drift=(3, 0), obstacles=land if given else None, **STILL).values[1:]
    assert not sim[:, land].any() and sim[-1, :, 34].any()
    np.testing.assert_allclose(sim.sum(axis=(1, 2)), (truth[0] >= 1).sum())


def test_rain_leaves_through_the_edge_of_a_resampled_grid():
    inside = np.broadcast_to(np.arange(80) < 35, (60, 80))
    truth = as_field(placed(np.where(inside, discs(12, step=(0, 0)), np.nan)))
    sim = simulate(truth.assign_coords(footprint=(("y", "x"), inside)), drift=(3, 0), **STILL)
    assert sim[1].sum() > 0 and sim[-1].sum() == 0


def test_cloud_at_a_start_is_neither_land_nor_absence():
    truth = discs(6, step=(0, 0))
    clouded = truth.copy()
    clouded[3, 20:32] = np.nan
    np.testing.assert_array_equal(simulate(clouded, level=1)[4:], truth[4:] >= 1)


def test_an_empty_bloom_stays_empty():
    assert simulate(np.zeros((4, 9, 9)), level=1, growth=1)[1:].max() == 0
    assert forecast(speckled(0), level=100).max() == 0
    died = discs(6)
    died[-1] = 0
    assert forecast(died, level=1).max() == 0


def test_a_start_with_no_observed_cell_is_refused():
    truth = discs(5)
    truth[[0, 4]] = np.nan
    for run in (lambda: forecast(truth, level=1), lambda: simulate(truth, level=1, restart=0)):
        with pytest.raises(DataError, match="has no observed cell"):
            run()
    with pytest.raises(DataError, match="The start has no observed cell"):
        simulate(truth, level=1, start=truth[0])
    assert simulate(truth, level=1)[4].notnull().all()


def test_a_parameter_out_of_range_is_refused_by_name():
    with pytest.raises(SettingError, match="elasticity cannot be 2: expected a number from 0 to 1"):
        simulate(discs(), level=1, elasticity=2)


def test_given_rates_act_exactly():
    truth = np.zeros((4, 41, 41))
    truth[:, 15:25, 15:25] = 1

    def areas(**rates):
        return simulate(truth, level=1, restart=0, **rates)[1:].sum(("y", "x")).values.tolist()

    assert areas(growth=1) == [200, 400, 800]
    assert areas(shrinkage=0.5)[:2] == [50, 25]
    assert areas(dilation=0.5) == [100, 144, 144]
    assert areas(dilation=-1) == [64, 36, 16]
    assert areas(growth=1, dilation=1, resistance=1) == [100, 100, 100]


def test_growth_percolates_only_through_open_cells():
    truth = discs(6, step=(0, 0), radius=4)
    closed = np.broadcast_to(np.arange(60)[:, None] > 30, (60, 80)).astype(float)
    sim = simulate(truth, **STILL | {"growth": 1}, resistance=closed).values
    np.testing.assert_array_equal(sim[-1, 31:], truth[0, 31:] >= 1)
    assert sim[-1].sum() == 32 * (truth[0] >= 1).sum()


def test_the_printed_rules_can_be_selected():
    truth = np.zeros((2, 21, 21))
    truth[:, 9:12, 18:] = 1
    blown = {"level": 1, "drift": (1, 0), "rules": "paper"}
    # The grid's four corners gain a cell too.
    assert simulate(truth, elasticity=0.25, **blown)[1].sum() == 11 + 4
    assert simulate(truth, elasticity=0, **blown)[1].sum() == 9


def test_a_given_start_runs_freely_and_its_probabilities_survive():
    chance = np.zeros((60, 80))
    chance[10:20, 10:20] = 0.25
    sim = simulate(discs(6), level=1, start=(2, chance), drift=(3, 0), ahead=2)
    assert sim.lead.values.tolist() == [0, 0, 0, 1, 2, 3, 4, 5]
    assert sim[:2].isnull().all()
    np.testing.assert_array_equal(sim[2:], [np.roll(chance, 3 * n, 1) for n in range(6)])


def test_a_start_of_raw_values_is_cut_at_the_level():
    ramp = np.broadcast_to(np.linspace(-2, 9, 80, dtype="f4"), (3, 60, 80))
    truth, free = placed(ramp, units="degC"), {"level": 5, "drift": (0, 0)}
    for start in (ramp[0], truth[:1], placed(ramp[:1] + 273.15, units="K")):
        np.testing.assert_array_equal(simulate(truth, start=start, **free), ramp >= 5)
    assert simulate(truth, start=ramp[0] >= 0, **free)[2].sum() == (ramp[0] >= 0).sum()
    with pytest.raises(DataError, match="The start is in mm and the observations in degC"):
        simulate(truth, start=placed(ramp[:1], units="mm"), **free)
