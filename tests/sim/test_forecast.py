import os
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from scipy import ndimage
from shapes import discs, placed
from threadpoolctl import threadpool_limits

from stereoview import SettingError, forecast, load, score, simulate
from stereoview.data import lazy
from stereoview.data.field import as_field, make_field
from stereoview.parameters import Automaton
from stereoview.sim.simulation import Simulation


def showers(frames=12, size=64, step=(1.4, -0.8), seed=0):
    """A pattern that drifts, comes in over the edges and slowly changes."""
    noise = np.random.default_rng(seed).standard_normal((frames, 2 * size, 2 * size))
    pattern = ndimage.gaussian_filter(noise, (3, 4, 4), mode="wrap")
    moved = [
        ndimage.shift(p, np.multiply(step, n), order=1, mode="grid-wrap")
        for n, p in enumerate(pattern)
    ]
    return (np.array(moved)[:, :size, :size] / pattern.std()).astype("f4")


def test_a_forecast_is_the_run_that_simulate_makes_from_that_start():
    truth = placed(showers(10))
    ahead = forecast(truth[:7], level=0.5, steps=3, seed=2)
    assert ahead.shape == (3, 64, 64) and ahead.lead.values.tolist() == [1, 2, 3]
    xr.testing.assert_equal(ahead, simulate(truth, level=0.5, seed=2)[7:])
    xr.testing.assert_equal(ahead, simulate(truth[:7], level=0.5, seed=2, ahead=3)[7:])


def test_a_long_forecast_begins_with_the_short_one_and_can_be_read_backwards():
    past = as_field(showers(4, 32))
    long = forecast(past, level=0.5, steps=30, members=4)
    xr.testing.assert_equal(long[:5], forecast(past, level=0.5, steps=5, members=4))
    run = Simulation(past, 0.5, Automaton(ahead=30, members=4))
    for lead in (30, 14):
        np.testing.assert_array_equal(run.frame(3 + lead), long[lead - 1])


def test_it_halves_the_error_of_persistence_and_grows_less_sure_with_lead():
    truth = showers(16)
    ahead = forecast(truth[:12], level=0.5, steps=4)
    by_lead = score(truth, ahead)["by_lead"]
    assert (by_lead.brier < by_lead.persistence_brier / 2).all()
    assert (np.diff((ahead * (1 - ahead)).mean(("y", "x"))) > 0).all()


def test_what_blows_in_from_beyond_the_grid_is_not_taken_for_nothing():
    ahead = forecast(showers(step=(0, 4)), level=0, steps=4)
    assert 0.15 < ahead[-1, :, :8].mean() < 0.85


def test_an_event_that_is_everywhere_stays_so_upwind():
    assert forecast(showers(step=(0, 4)), level=-10, steps=3).min() == 1


def test_scraps_between_clouds_show_no_motion():
    truth = showers(6, step=(0, 0))
    for n, frame in enumerate(truth):
        frame[np.roll(np.arange(64) >= 24, 21 * n)] = np.nan
    past = Simulation(as_field(truth), 0, Automaton()).past
    assert [past.flow(start) for start in range(6)] == [None] * 6


def test_a_still_body_outlasts_a_long_cloud():
    truth = discs(10, step=(0, 0), radius=12)
    clouded = truth.copy()
    clouded[-5:, 10:50, :22] = np.nan
    np.testing.assert_allclose(forecast(clouded, level=1, steps=1)[0], truth[0] >= 1, atol=1e-5)


@pytest.mark.parametrize(("radius", "growth", "east"), [(4, 2, 0), (40, -2, 0), (6, 1, 2)])
def test_a_body_goes_on_spreading_or_shrinking(radius, growth, east):
    truth = discs(16, (96, 96), (48, 48 - 10 * east), (0, east), radius, growth)
    ahead, later = forecast(truth[:10], level=1, steps=6).values, truth[10:] >= 1
    np.testing.assert_allclose(ahead.sum(axis=(1, 2)), later.sum(axis=(1, 2)), rtol=0.08)
    outline = 2 * np.pi * (radius + 12 * growth)
    assert np.sum((ahead[2] - later[2]) ** 2) < outline / 3  # right to a third of a cell


def test_a_body_that_swells_and_sinks_by_turns_is_not_taken_to_grow():
    truth = np.concatenate([discs(1, start=(30, 40), radius=10 + n % 2 * 4) for n in range(12)])
    assert forecast(truth, level=1, steps=6)[-1].sum() < 1.1 * (truth[-1] >= 1).sum()


def test_a_cycle_serves_as_the_season_of_frames_with_no_dates():
    values = np.random.default_rng(0).random((47, 12, 12))
    assert Simulation(as_field(values), 0.5, Automaton()).past.year(46) is None
    values[6::7, :6] += 2
    ahead = forecast(values, level=1.5, steps=3)
    assert ahead[1, :6].min() > 0.5 and ahead[1, 6:].max() < 0.2 and ahead[[0, 2]].max() < 0.3
    changed = np.concatenate([values[:40], values[40:, ::-1]])
    xr.testing.assert_equal(*(simulate(one, level=1.5)[:41] for one in (values, changed)))


def test_the_season_is_learnt_from_earlier_years():
    months = np.arange("2000-01", "2005-06", dtype="datetime64[M]").astype("datetime64[s]")
    values = np.random.default_rng(0).random((len(months), 12, 12)).astype("f4")
    values[6::12, :6] += 2
    ahead = forecast(make_field(values, months), level=1.5, steps=3)
    assert [str(time)[:10] for time in ahead.time.values] == [f"2005-0{n}-01" for n in (6, 7, 8)]
    assert ahead[1, :6].min() > 0.5 and ahead[1, 6:].max() < 0.2 and ahead[[0, 2]].max() < 0.3


def test_later_years_change_nothing_that_the_season_teaches():
    months = np.arange("2000-01", "2006-01", dtype="datetime64[M]").astype("datetime64[s]")
    values, other = np.random.default_rng(0).random((2, len(months), 8, 8), "f4")
    other[:40] = values[:40]
    one, two = (Simulation(make_field(v, months), 0.5, Automaton()) for v in (values, other))
    for frame in (40, 41, 42):
        np.testing.assert_array_equal(one.frame(frame), two.frame(frame))
    assert (one.frame(43) != two.frame(43)).any()


def test_one_thread_gives_what_two_do(tmp_path):
    np.save(tmp_path / "truth.npy", showers(8, 32))
    code = (
        "import numpy as np, stereoview\n"
        "np.save('one.npy', stereoview.simulate(np.load('truth.npy'), level=0.5, seed=3))"
    )
    single = os.environ | {"NUMBA_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=single, check=True)
    with threadpool_limits(2):
        expected = simulate(showers(8, 32), level=0.5, seed=3)
    np.testing.assert_array_equal(np.load(tmp_path / "one.npy"), expected)


def test_a_cluster_gives_what_threads_do():
    from stereoview import fit

    distributed = pytest.importorskip("distributed")
    truth, small = showers(8, 32), {"level": 0.5, "members": 5}
    with distributed.LocalCluster(
        n_workers=2, processes=False, protocol="tcp", dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        address = cluster.scheduler_address
        for job, options in ((simulate, {}), (forecast, {"steps": 14})):
            expected = job(truth, **small, **options)
            xr.testing.assert_identical(job(truth, scheduler=address, **small, **options), expected)
        held = small | {"drift": (0, 0), "calibration": "off", "smoothing": 0}
        assert fit(truth, scheduler=address, **held) == fit(truth, **held)


def test_a_long_archive_is_read_only_near_the_frame_that_is_shown(monkeypatch):
    pattern, read = showers(8, 16), set()

    def reader(frames):
        read.update(frames.tolist())
        return pattern[frames % 8]

    truth = make_field(lazy.values_from(reader, (5000, 16, 16)), np.arange(5000))
    monkeypatch.setattr(lazy, "MOST_CELLS_IN_MEMORY", 100_000)
    field = Simulation(truth, 0.5, Automaton()).field()
    assert lazy.is_lazy(field) and not read
    assert field[4000].notnull().all()
    assert len(read) < 30 and max(read) < 4000


def test_skill_is_that_of_the_run_that_holds_the_frame():
    truth = as_field(discs(8))
    first = Simulation(truth, 1, Automaton(drift=(2, 0)))
    again = Simulation(truth, 1, Automaton(drift=(0, 0)), past=first.past)
    right, still = first.skill(5), again.skill(5)
    assert right.lead.tolist() == [1, 2, 3] and not right.brier.any()
    moved = [np.mean(truth.values[3] != truth.values[3 + lead]) for lead in (1, 2, 3)]
    np.testing.assert_allclose([right.persistence, still.brier], [moved, moved], rtol=1e-6)


def test_steps_out_of_range_are_refused():
    with pytest.raises(SettingError, match="steps cannot be 0"):
        forecast(discs(), level=1, steps=0)


@pytest.mark.parametrize(
    ("name", "level", "frames", "share"),
    [
        ("stageiv_florence_hourly.nc", 5, 23, 0.8),
        ("radar_bom_brisbane", 0.5, 10, 0.7),
        ("gulf_modis_chl_monthly_2003-2022.nc", 0.5, 40, 0.8),
    ],
)
def test_it_beats_persistence_on_real_data(shared, name, level, frames, share):
    truth = load(shared / "grids" / name)[:frames]
    by_lead = score(truth, simulate(truth, level=level))["by_lead"]
    assert (by_lead.brier < share * by_lead.persistence_brier).all()
