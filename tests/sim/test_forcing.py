import numpy as np
import pytest
import xarray as xr
from scipy import ndimage
from shapes import discs, placed

from stereoview import DataError, forecast, simulate

FREE = {"level": 1, "restart": 0, "members": 2}
CELLS_A_DAY = 86400 / (0.05 * 111_195)  # northwards on `placed`'s grid, at 1 m/s
STILL = discs(5, step=(0, 0))
AREA = (STILL[0] >= 1).sum()


def centre(frame):
    return ndimage.center_of_mass(np.asarray(frame))


def station(north, start="2020-01-01", hours=120):
    times = np.datetime64(start, "s") + np.arange(hours) * np.timedelta64(1, "h")
    sides = {"east": ("time", np.zeros(hours)), "north": ("time", np.resize(north, hours))}
    return xr.Dataset(sides, {"time": times})


def gridded(north, **grid):
    values = np.full((5, 20, 24), north, "f4")
    coarse = {"west": -86.2, "south": 24.8, "cell": 0.2} | grid
    return xr.Dataset({"east": placed(0 * values, **coarse), "north": placed(values, **coarse)})


def test_a_station_counts_by_its_mean_over_each_step():
    wind = station(np.array([0, 4.1]) / CELLS_A_DAY / 0.03)
    sim = simulate(placed(STILL), wind=wind, **FREE)
    assert [centre(frame) for frame in sim[1:]] == [(30 + 2 * n, 20) for n in (1, 2, 3, 4)]


def test_a_station_may_lie_a_little_outside_in_either_way_of_counting_longitude():
    wind = station(2.05 / CELLS_A_DAY / 0.03).assign_coords(lon=276, lat=31)
    assert centre(simulate(placed(STILL), wind=wind, **FREE)[1]) == (32, 20)


def test_currents_may_be_on_another_grid():
    sim = simulate(placed(STILL), currents=gridded(1.55 / CELLS_A_DAY), **FREE)
    assert [centre(frame)[0] for frame in sim[1:]] == [31, 33, 34, 36]


def test_a_slow_shear_carries_each_row_by_its_fractions():
    truth = np.zeros((21, 10, 30))
    truth[:, :, 2] = 1
    east = np.broadcast_to(np.arange(10)[:, None] / 10, (10, 30))
    sim = simulate(truth, currents=(east, 0 * east), **FREE)
    assert sim[-1].argmax("x").values.tolist() == [2 + 2 * row for row in range(10)]


def test_an_eddy_turns_a_body_and_keeps_its_area():
    y, x = np.indices((60, 80)) - np.reshape((30, 40), (2, 1, 1))
    turn = np.pi / 8
    sim = simulate(STILL, currents=(-turn * y, turn * x), **FREE)
    assert centre(sim[4]) == pytest.approx((10, 40), abs=0.7)
    assert (sim[1:].sum(("y", "x")) == AREA).all()


def test_a_current_presses_a_rigid_body_intact_and_spreads_a_flexible_one():
    east = 2 + np.indices((60, 80))[1] / 1000
    wall = np.broadcast_to(np.arange(80) >= 32, (60, 80))
    truth, blown = discs(12, step=(0, 0)), FREE | {"currents": (east, 0 * east), "obstacles": wall}
    rigid, flexible = (simulate(truth, elasticity=e, **blown).values[-1] for e in (0, 1))
    np.testing.assert_array_equal(rigid, np.roll(truth[0] >= 1, 4, 1))
    assert flexible.sum() == AREA and flexible.any(axis=1).sum() > 25 and not flexible[wall].any()


@pytest.mark.parametrize(
    ("degrees", "units", "share"),
    [(25, "degC", 1), (303.15, "K", 0.5), (86, "F", 0.5), (30, "", 0.5)],
)
def test_growth_follows_the_temperature(degrees, units, share):
    warmth = placed(np.full(STILL.shape, degrees), units=units)
    sim = simulate(placed(STILL), growth=1, temperature=warmth, **FREE | {"members": 16})
    assert sim[1].sum() == pytest.approx(AREA * (1 + share), rel=0.02)


def test_a_body_grows_on_its_warm_side():
    warmth = np.broadcast_to(np.where(np.arange(80) < 20, 25, 0), (60, 80))
    gained = simulate(STILL, growth=1, temperature=warmth, **FREE).values[1] - (STILL[0] >= 1)
    assert gained[:, :20].sum() > 30 and not gained[:, 20:].any()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"wind": station(1.0, hours=30)}, "wind does not cover the period 2020-01-03"),
        ({"currents": station(1.0, "2021-01-01")}, "currents does not cover the period"),
        ({"currents": gridded(1).isel(time=[0, 1])}, "currents does not cover the period"),
        ({"currents": gridded(1, west=10)}, "currents (does not cover|covers only)"),
        (
            {"temperature": gridded(20, west=-83, units="degC").north},
            "temperature (does not cover|covers only)",
        ),
        ({"temperature": placed(STILL)}, "temperature is in 'mg m-3', which is no temperature"),
        ({"wind": station(1.0).assign_coords(lon=153, lat=-27)}, "wind .* the limit is 500 km"),
        (
            {"currents": station(1.0).assign_coords(lon=-84, lat=33)},
            "currents .* is 559 km outside",
        ),
        ({"temperature": 300}, "temperature reaches 300"),
        ({"obstacles": np.ones((3, 3))}, r"obstacles has shape \(3, 3\)"),
        ({"resistance": np.full((60, 80), 2.0)}, "resistance_map runs from 2 to 2"),
        ({"currents": np.ones((60, 80))}, "currents cannot be"),
    ],
)
def test_surroundings_that_do_not_fit_are_refused_by_name(given, message):
    with pytest.raises(DataError, match=message):
        simulate(placed(STILL), growth=0.1, **FREE, **given)


def test_a_forecast_needs_forcing_for_its_own_period_alone():
    wind = station(2.05 / CELLS_A_DAY / 0.03, "2020-01-05", hours=48)
    assert centre(forecast(placed(STILL), level=1, steps=2, wind=wind)[-1]) == (34, 20)
    with pytest.raises(DataError, match="wind does not cover the period 2020-01-07"):
        forecast(placed(STILL), level=1, steps=3, wind=wind)
