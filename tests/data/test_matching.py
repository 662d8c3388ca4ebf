import cftime
import numpy as np
import pytest
import xarray as xr
from shapes import placed

import stereoview
from stereoview import DataError
from stereoview.cli import app
from stereoview.data.field import as_field
from stereoview.data.matching import matched
from stereoview.data.matching.variable import read_model

VALUES = np.random.default_rng(0).random((6, 8, 10), np.float32)
TRUTH = as_field(placed(VALUES))


def test_frames_are_matched_by_date_and_the_rest_are_missing():
    model = matched(placed(VALUES)[2:5], TRUTH)
    np.testing.assert_array_equal(model[2:5], VALUES[2:5])
    assert model[[0, 1, 5]].isnull().all()


def test_monthly_means_match_whichever_day_they_are_stamped():
    months = np.arange("2020-01", "2020-07", dtype="datetime64[M]").astype("datetime64[s]")
    truth = TRUTH.assign_coords(time=months)
    model = placed(VALUES).assign_coords(time=months + np.timedelta64(27, "D"))
    np.testing.assert_array_equal(matched(model, truth), VALUES)


def test_units_are_converted():
    np.testing.assert_allclose(matched(placed(VALUES / 1e6, units="kg/m^3"), TRUTH), VALUES, 1e-5)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (placed(VALUES, west=-70), "does not cover the observations"),
        (VALUES[:, :4], "4 x 10 cells, and the observations have 8 x 10"),
        (VALUES[:3], "3 frames"),
        (placed(VALUES, units="m s-1"), "m s-1 and the observations in mg m-3"),
        (placed(VALUES).assign_coords(time=TRUTH.time + np.timedelta64(99, "D")), "2020-04-09"),
    ],
)
def test_a_model_that_does_not_fit_names_both_sides(model, cause):
    with pytest.raises(DataError, match=cause):
        matched(model, TRUTH)


def test_daily_means_match_whichever_hour_they_are_stamped():
    at_noon = placed(VALUES).assign_coords(time=TRUTH.time + np.timedelta64(12, "h"))
    np.testing.assert_array_equal(matched(at_noon, TRUTH), VALUES)


def ramp(west, south, cell, shape, frames=6, **attrs):
    """A plane, which both interpolation and averaging keep."""
    field = placed(np.zeros((frames, *shape), "f4"), west, south, cell, **attrs)
    return (field + 2 * field.lat + np.sin(np.radians(field.lon))).assign_attrs(field.attrs)


@pytest.mark.parametrize(
    ("model", "how"),
    [
        (ramp(-87, 24, 0.3, (9, 9)), "interpolated"),
        (ramp(273, 24, 0.3, (9, 9))[:, ::-1], "interpolated"),
        (ramp(-86.113, 24.891, 0.013, (50, 60)), "averaged by area"),
        (ramp(-86.1, 24.9, 0.05, (20, 20)), "the same"),
    ],
)
def test_another_grid_keeps_each_value_in_its_place(model, how):
    found = matched(model, TRUTH)
    np.testing.assert_allclose(found, ramp(-86, 25, 0.05, (8, 10)), atol=2e-3)
    assert found.matched_cells.startswith(how)


def test_a_finer_model_is_averaged_and_not_sampled():
    stripes = placed(
        np.broadcast_to(np.float32([0, 0, 0, 4] * 10), (6, 32, 40)), -86.01875, 24.98125, 0.0125
    )
    np.testing.assert_allclose(matched(stripes, TRUTH), 1, 1e-5)


def test_nothing_is_invented_beyond_a_models_edge_or_coast():
    model = ramp(-85.8, 24.8, 0.1, (9, 9))
    model[:, 5:] = np.nan
    found = matched(model, as_field(placed(VALUES, -85.99, 25.01))).notnull()
    np.testing.assert_array_equal(found[0], (found.lat < 25.25) & (found.lon > -85.85))


def test_a_globe_is_continuous_across_its_seam():
    truth = as_field(ramp(176, 25, 1, (3, 9)))
    np.testing.assert_allclose(matched(ramp(-179, 20, 2, (6, 180)), truth), truth, atol=1e-4)


def timed(hours, **attrs):
    """Its value is its time in hours."""
    values = np.broadcast_to(np.float32(hours)[:, None, None], (len(hours), 8, 10))
    times = np.datetime64("2020-01-01", "s") + np.array(hours) * np.timedelta64(3600, "s")
    return as_field(placed(values, **attrs).assign_coords(time=times))


@pytest.mark.parametrize(
    ("model", "truth", "expected"),
    [
        (timed(range(0, 60, 6)), timed([0, 24, 48]), [0, 24, 48]),
        (timed([0, 6, 12, 48, 54]), timed([1, 8, 30, 50, 70]), [1, 8, np.nan, 50, np.nan]),
        (timed(range(0, 54, 6)), timed([12, 36, 60], cell_methods="time: mean"), [9, 33, np.nan]),
        (timed([12, 36], cell_methods="time: mean"), timed([1, 23, 25, 49]), [12, 12, 36, np.nan]),
        (timed(range(0, 240, 24)), timed([0, 120], stamped="start", period_days=1), [0, 120]),
        (timed(range(0, 1440, 24)), timed([0], stamped="start", period_days=31), [360]),
        (timed(range(0, 1440, 24)), timed([350, 1080]), [360, 1080]),
        (timed([350, 1080]), timed([0, 720, 744, 1440]), [350, 350, 1080, np.nan]),
        (
            timed(range(1, 7), cell_methods="time: sum"),
            timed([3, 6], cell_methods="time: sum"),
            [6, 15],
        ),
    ],
)
def test_moments_are_matched_with_moments_and_periods_with_periods(model, truth, expected):
    np.testing.assert_allclose(matched(model, truth)[:, 0, 0], expected, 1e-6)


def test_an_hours_rain_is_added_up_to_a_days():
    about = {"name": "tp", "long_name": "Total precipitation"}
    model = timed(range(1, 49), units="m", **about).copy(data=np.full((48, 8, 10), 0.001, "f4"))
    np.testing.assert_allclose(matched(model, timed([0, 24], units="mm", **about)), 24, 1e-5)


def test_directions_are_blended_as_arrows():
    model = timed([0, 2], name="wave_direction", units="degree")
    model = model.copy(data=np.float32([350, 20])[:, None, None] + 0 * model.values)
    np.testing.assert_allclose(matched(model, timed([1], units="degree")), 5, atol=1e-3)


def test_a_360_day_model_is_matched_by_month():
    truth = timed([0, 744, 1440])
    model = placed(VALUES[:3]).assign_coords(
        time=[cftime.Datetime360Day(2020, m, 30) for m in (1, 2, 3)]
    )
    np.testing.assert_array_equal(matched(model, truth), VALUES[:3])


@pytest.mark.parametrize(
    ("own", "wanted", "name", "expected"),
    [
        ("K", "Celsius", "sst", 26.85),
        ("cells/mL", "cells/L", "n", 3e5),
        ("K", "deg. C", "sst_anomaly", 300),
        ("1", "psu", "so", 300),
        ("m", "kg m-2", "rain", 3e5),
    ],
)
def test_units_as_files_spell_them(own, wanted, name, expected):
    model = placed(np.full_like(VALUES, 300), name=name, units=own)
    np.testing.assert_allclose(matched(model, TRUTH.assign_attrs(units=wanted)), expected, 1e-5)


def test_info_takes_the_models_like_variable_and_says_how_it_is_matched(tmp_path, capsys):
    placed(VALUES, name="VHM0", units="m", long_name="Significant wave height").to_netcdf(
        tmp_path / "a.nc"
    )
    model = ramp(-87, 24, 0.3, (9, 9))
    about = {
        "mwp": ("s", "Mean wave period"),
        "wmb": ("m", "Depth"),
        "swh": ("cm", "Height of waves"),
    }
    file = {name: model.assign_attrs(units=u, long_name=told) for name, (u, told) in about.items()}
    xr.Dataset(file).to_netcdf(tmp_path / "b.nc")
    app(
        ["info", str(tmp_path / "a.nc"), "--sim", str(tmp_path / "b.nc")],
        result_action="return_value",
    )
    said = capsys.readouterr().out
    for words in ("swh: 0.49", "0.3 x 0.3 degrees to 0.05 x 0.05", "6 of 6", "cm to m: times 0.01"):
        assert words in said


def test_the_real_pairs_agree_once_matched(shared):
    waves = shared / "grids/northsea_waves"
    for name, least in (("CMEMS*", 0.95), ("HKNA*", 0.95)):
        truth = stereoview.load(waves / name)
        assert xr.corr(matched(read_model(waves / "ERA5*", truth, {}), truth), truth) > least
    truth, model = (stereoview.load(shared / f"grids/gulf_{n}*") for n in ("modis", "mom6"))
    with pytest.raises(DataError, match=r"unknown .* mg m-3"):
        matched(model, truth)
    ratio = matched(model.assign_attrs(units="kg m-3"), truth) / truth
    assert 0.3 < ratio.median() < 3
