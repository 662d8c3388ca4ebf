import numpy as np
import pandas as pd
import pytest
from scipy import signal
from shapes import placed

import stereoview
from stereoview.analysis.periodicity import PeriodFinder, grids, power_map
from stereoview.analysis.periodicity.red_noise import Fit, Noise, waves
from stereoview.analysis.periodicity.series import Series
from stereoview.errors import DataError, SettingError

START = np.datetime64("2000-01-01")


def samples(days, values, lon=-83.0, lat=27.0):
    return pd.DataFrame({"time": START + days, "lon": lon, "lat": lat, "value": values})


def wave(days, period):
    return np.sin(2 * np.pi * days / period)


def found(data, **options):
    table = stereoview.periods(data, **options)
    return sorted(table.days[table.significant])


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def halves(random):
    """A period of 20 days in the west and 45 in the east, with unit noise and a third clouded."""
    days = np.arange(400)[:, None, None]
    values = 2 * wave(days, np.repeat([20, 45], 6)) + random.normal(size=(400, 8, 12))
    values[random.random(values.shape) < 1 / 3] = np.nan
    return placed(values + 5 * random.normal(size=(8, 12)))


def test_the_filter_whitens_as_the_covariance_does(random):
    days, white = np.cumsum(random.uniform(1, 5, 30)), random.uniform(0.1, 1, 30)
    noise = Noise(np.exp(-np.diff(days, prepend=days[0]) / 4), white, 0.7)
    covariance = 0.7 * np.exp(-np.abs(days[:, None] - days) / 4) + np.diag(white)
    values = random.normal(size=(30, 1))
    weighed = noise.weighed(noise.whitened(values)[:, 0])
    assert np.allclose(weighed, np.linalg.solve(covariance, values[:, 0]))


def test_the_likeliest_noise_has_the_planted_memory(random):
    days, values = np.arange(2000.0), signal.lfilter([1], [1, -0.9], random.normal(size=2000))
    noise = Fit(Series(days, values, np.ones(2000)), waves(days, 0.1)).noise
    assert noise.decay[1] == pytest.approx(0.9, abs=0.02)
    assert noise.red > 0.9


def test_two_periods_and_their_shares_of_the_variance(random):
    days = np.sort(random.choice(9000, 3600, replace=False))
    values = 2 * wave(days, 83) + 2**0.5 * wave(days, 11.3) + random.normal(size=3600)
    table = stereoview.periods(samples(days, values))
    assert table.p_value.is_monotonic_increasing
    table = table[table.significant].sort_values("days")
    assert np.allclose(table.days, [11.3, 83], rtol=0.005)
    assert np.allclose(table.power_ratio, [1 / 4, 2 / 4], atol=0.05)


@pytest.mark.parametrize("period", [50, 37.3, 365.25])
@pytest.mark.parametrize("duty", [0.1, 0.5])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_harmonics_are_not_finds(random, period, duty, noise):
    days = np.arange(0, 3000, 2)
    values = (days / period % 1 < duty) + noise * random.normal(size=len(days))
    assert found(samples(days, values)) == pytest.approx([period], rel=0.01)


@pytest.mark.parametrize(
    ("strong", "weak"), [(365.25 / 8, 365.25), (365.25 / 2, 365.25), (14, 28), (20, 60), (30, 360)]
)
@pytest.mark.parametrize("noise", [0.01, 0.1, 0.5])
def test_a_strong_period_comes_before_its_weak_multiple(random, strong, weak, noise):
    days = np.arange(1461)
    values = 2 * wave(days, strong) + 0.3 * wave(days, weak) + noise * random.normal(size=1461)
    table = stereoview.periods(samples(days, values)).query("significant")
    assert table.days.tolist() == pytest.approx([strong, weak], rel=0.03)
    assert table.power_ratio[0] > 10 * table.power_ratio[1]
    assert table.p_value.is_monotonic_increasing


@pytest.mark.parametrize("heights", [(1, 0.5, 0.3), (1, 1), (1, 1.1, 0.9, 0.8, 0.7, 0.6)])
def test_a_year_with_ordinary_harmonics_is_the_year(random, heights):
    days = np.arange(2200)
    values = sum(height * wave(days, 365.25 / (k + 1)) for k, height in enumerate(heights))
    values += 0.2 * random.normal(size=2200)
    assert found(samples(days, values)) == pytest.approx([365.25], rel=0.01)


@pytest.mark.parametrize(
    ("period", "length"), [(365.25, 365), (365.25, 500), (365.25, 600), (365.25, 670), (450, 730)]
)
@pytest.mark.parametrize("noise", [0, 0.1, 0.7])
def test_a_period_too_slow_for_the_window_is_no_find(random, caplog, period, length, noise):
    days = np.arange(length)
    values = wave(days, period) + noise * random.normal(size=length)
    table = stereoview.periods(samples(days, values))
    assert not table.significant.any()
    assert (table.days < table.attrs["searched"][1]).all()
    assert f"slower than {length / 1.9:.4g} days" in caplog.text
    assert found(samples(days, values + wave(days, 23))) == pytest.approx([23], rel=0.01)


def test_two_cycles_are_enough(random):
    days = np.arange(730)
    table = stereoview.periods(samples(days, wave(days, 365.25) + 0.3 * random.normal(size=730)))
    assert table.days[table.significant].tolist() == pytest.approx([365.25], rel=0.02)
    assert "slower" not in table.attrs


def test_aliases_of_seasonal_sampling_are_not_finds(random):
    days = np.flatnonzero(np.arange(3650) % 365 < 100)
    values = wave(days, 40) + 0.3 * random.normal(size=len(days))
    assert found(samples(days, values)) == pytest.approx([40], rel=0.002)


def test_a_tide_is_found_in_hourly_samples(random):
    hours = np.arange(24 * 60)
    values = wave(hours, 12.42) + 0.3 * random.normal(size=len(hours))
    assert found(samples(hours.astype("m8[h]"), values)) == pytest.approx([12.42 / 24], rel=0.001)


@pytest.mark.parametrize("kept", [0, 0.9])
def test_noise_seldom_gives_a_period(random, kept):
    days = np.sort(random.choice(2000, 250, replace=False))
    runs = signal.lfilter([1], [1, -kept], random.normal(size=(80, 2000)))[:, days]
    assert sum(bool(found(samples(days, np.exp(run)))) for run in runs) <= 4


@pytest.mark.parametrize("scatter", [0, 0.05])
def test_a_rich_site_sampled_in_summer_is_no_season(random, scatter):
    days = random.integers(0, 3650, 2000)
    summer = (days % 365.25 > 150) & (days % 365.25 < 270)
    lon, lat = random.normal(0, scatter, (2, 2000)) + np.array([-83 + summer, 27 + summer])
    values = 5 * summer + random.normal(size=2000)
    assert not found(samples(days, values, lon, lat))
    assert found(samples(days, values + wave(days, 365.25), lon, lat)) == pytest.approx(
        [365.25], rel=0.02
    )


def test_values_that_never_change_have_no_period():
    days = np.arange(1000)
    assert stereoview.periods(samples(days, 7.0)).empty
    summer = days % 365 < 100
    assert stereoview.periods(samples(days, 9.0 * summer, lon=-83.0 + summer)).empty


def test_a_box_and_a_window_choose_what_is_searched(halves):
    west, east = (-86.1, 24, -85.73, 26), (-85.72, 24, -85, 26)
    assert found(halves) == pytest.approx([20, 45], rel=0.01)
    assert found(halves, box=west) == pytest.approx([20], rel=0.01)
    assert found(halves.values, box=(6, 0, 11, 7), start=100) == pytest.approx([45], rel=0.01)
    answer = PeriodFinder(halves).query(east, "2020-02", "2020-10")
    same = stereoview.periods(halves, box=east, start="2020-02", end="2020-10")
    assert np.allclose(answer.table.iloc[0, :2].tolist(), same.iloc[0, :2].tolist(), rtol=1e-3)
    assert answer.series.time.iloc[[0, -1]].dt.strftime("%m-%d").tolist() == ["02-01", "10-31"]
    assert answer.curve.days[answer.curve.power_ratio.idxmax()] == pytest.approx(45, rel=0.02)


def test_a_large_grid_is_held_in_blocks(halves, monkeypatch):
    monkeypatch.setattr(grids, "MOST_CELLS", halves.size // 8)
    table = PeriodFinder(halves).query((-86.1, 24, -85.73, 26)).table
    assert table.days[table.significant].tolist() == pytest.approx([20], rel=0.01)


def test_a_box_may_cross_the_antimeridian(random):
    days, lon = np.arange(900) // 3, np.tile([179.5, -179.5, 170], 300)
    values = wave(days, np.where(lon == 170, 11, 30)) + 0.1 * random.normal(size=900)
    assert found(samples(days, values, lon), box=(179, 20, -179, 30)) == pytest.approx([30], 0.01)


def test_the_map_shows_where_a_period_is(halves):
    halves[5:, 0, 0] = np.nan
    ratios = power_map(halves, 45)[0]
    assert np.isnan(ratios[0, 0])
    assert float(ratios[:, 6:].median()) > 0.75  # 2/3 in one frame, and a bin holds several
    assert float(ratios[:, :6].mean()) < 0.03
    assert (ratios.p_value[:, 6:] < 1e-6).all()


def test_the_maps_ratio_is_adjusted():
    values = np.array([1, 2, 3, 3, 4, 5])[:, None, None]
    assert power_map(values, 3).item() == pytest.approx(0, abs=1e-6)  # 0.4 before adjusting


@pytest.mark.parametrize("kept", [0, 0.7])
def test_a_map_of_noise_is_significant_in_few_cells(random, kept):
    noise = signal.lfilter([1], [1, -kept], random.normal(size=(200, 40, 50)), axis=0)
    assert 0.02 < (power_map(noise, 12).p_value < 0.05).mean() < 0.06


def test_a_map_of_samples_does_not_spread_them(random):
    days, lon = np.arange(1200) // 2, np.tile([-83.1, -82.1], 600)
    values = wave(days, 60) * (lon < -83) + 0.1 * random.normal(size=1200)
    ratios = power_map(samples(days, values, lon, 27.1), 60, cell=0.25)[0, 0]
    assert np.allclose(ratios.lon, np.arange(-83.125, -82, 0.25))
    assert np.allclose(ratios, [1, np.nan, np.nan, np.nan, 0], atol=0.1, equal_nan=True)


def test_the_periodogram_peaks_at_each_tiles_period(halves):
    halves[:, :4, :6] = np.nan
    tiled = PeriodFinder(halves).periodogram(tiles=(2, 2), bands=60)
    assert np.allclose(tiled.x_edges, [-86.025, -85.725, -85.425])
    assert np.isnan(tiled.power_ratio[0, 0]).all()
    firsts = (tiled.power_ratio[1] > 0.8).argmax(axis=1)  # a period's multiples fold as well
    assert np.allclose(tiled.days[firsts], [20, 45], rtol=0.05)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"period": 365}, SettingError, "window is too short for a period of 365 days"),
        ({"period": 0.5}, SettingError, "too short for values 1 days apart"),
        ({"period": -3}, SettingError, "above zero"),
        ({"end": "2020-01-03"}, DataError, "at 3 times"),
        ({"start": "2030"}, DataError, "Nothing lies between"),
        ({"box": (10, 0, 11, 1)}, DataError, "Nothing lies in the box"),
        ({"transform": "log"}, SettingError, "values go down to"),
    ],
)
def test_bad_input_is_explained(halves, options, error, message):
    with pytest.raises(error, match=message):
        stereoview.periods(halves, **options)


def test_the_year_in_real_counts_and_chlorophyll(shared):
    counts = stereoview.load_samples(shared / "samples/fwc_Historic*")
    for data in (counts, stereoview.load(shared / "grids/gulf_modis_chl*")):
        assert found(data) == pytest.approx([365.25], rel=0.01)


def test_seasons_count_the_event_among_the_observed_cells_of_each_month():
    values = np.zeros((731, 2, 2), np.float32)  # 2020 and 2021
    values[:, 0, 0], values[31:60, 1, 1], values[366:397] = np.nan, 6, np.nan
    table = stereoview.seasons(placed(values), level=6).set_index("month")
    assert table.loc[1].tolist() == [3 * 31, 0, 0, 1, 0]
    assert table.loc[2].tolist() == pytest.approx([3 * 57, 6 * 29 / 171, 29 / 171, 2, 1])
    with pytest.raises(DataError, match="no dates"):
        stereoview.seasons(values)
