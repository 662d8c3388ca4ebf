"""The paper's model, and evidence in both models."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from surveys import day, points, survey

from stereoview import DataError
from stereoview.analysis.prediction.history import History
from stereoview.analysis.prediction.patches import patch_mean, patch_spread
from stereoview.analysis.prediction.points import predict
from stereoview.data.field import make_field
from stereoview.data.writing import write_netcdf

# Of 4 blooms, 3, 2 and 2 match the point's x, y and month; of 6 others, 1, 3 and 2.
WORKED = points(
    np.where([1, 1, 0, 0, 1, 1, 0, 0, 0, 0], 10, 100),
    lon=np.where([1, 1, 1, 0, 1, 0, 0, 0, 0, 0], -85.05, -84.05),
    lat=np.where([1, 1, 0, 0, 1, 1, 1, 0, 0, 0], 26.05, 27.05),
    value=[9000] * 4 + [0] * 6,
    temperature=[15, 15, 30, np.nan, 15, 30, 30, 30, 30, 30],
)
NEXT_JANUARY = points(380, -85.05, 26.05)
PRINTED = 4 * (3 / 4) * (2 / 4) * (2 / 4) / (6 * (1 / 6) * (3 / 6) * (2 / 6))


@pytest.mark.parametrize(
    ("options", "odds"),
    [
        ({}, 9 / 2),
        ({"smoothing": 1}, 4 * (4 / 6) * (3 / 6) * (3 / 6) / (6 * (2 / 8) * (4 / 8) * (3 / 8))),
        ({"without": "place"}, 1),
        ({"without": "time"}, 3),
        ({"evidence": "temperature=15"}, PRINTED * (2 / 3) / (1 / 6)),
        ({"evidence": {"temperature": 30}, "without": "place,time"}, (4 / 6) * (1 / 3) / (5 / 6)),
    ],
)
def test_the_worked_example(options, odds):
    found = predict(WORKED, NEXT_JANUARY, model="paper", **{"smoothing": 0} | options)
    assert found == pytest.approx([odds / (1 + odds)])


def test_missing_evidence_is_skipped():
    asked = pd.concat([NEXT_JANUARY] * 2).assign(Temp_C=["15", "NA"])
    found = predict(WORKED, asked, model="paper", smoothing=0, evidence=["temperature"])
    assert found == pytest.approx([18 / 19, 9 / 11])


def test_smoothing_keeps_an_empty_bin_from_certainty():
    samples = WORKED.assign(value=WORKED.value.mask(WORKED.lon < -85, 9000))
    assert predict(samples, NEXT_JANUARY, model="paper", smoothing=0) == 1
    assert 0.5 < predict(samples, NEXT_JANUARY, model="paper") < 0.95


@pytest.mark.parametrize("model", ["nearby", "paper"])
def test_evidence_that_the_points_give_is_used(model):
    samples = survey()
    samples["value"] = 1e4 * (samples.salinity > 33)
    asked = points([300, 300], salinity=[27, 36])
    fresh, salty = predict(samples, asked, model=model, evidence="salinity")
    assert fresh < 0.2 and salty > 0.7


@pytest.mark.parametrize("model", ["nearby", "paper"])
@pytest.mark.parametrize(("name", "blank"), [("salinity", 1), ("Temp___C_", 1), ("rain", 0)])
def test_zero_stands_for_a_missing_temperature_or_salinity(model, name, blank, caplog):
    samples = survey(400).rename(columns={"salinity": name})
    zeros, gaps = (
        predict(
            samples.assign(**{name: samples[name].mask(samples.index % 3 == 0, mark)}),
            points([300, 300], **{name: [30, mark]}),
            model=model,
            evidence=name,
        )
        for mark in (0, np.nan)
    )
    assert (zeros == gaps).tolist() == [blank, blank]
    assert ("taken as missing: 134 of 400" in caplog.text) == blank


def daily_grid(values):
    lon, lat = np.linspace(-85.5, -84.5, 5), np.linspace(25, 27, 9)
    frames = np.broadcast_to(np.float32(values)[:, None, None], (len(values), 9, 5)).copy()
    return make_field(frames, day(np.arange(len(values))).values, lon, lat, "chlor_a")


def as_wind(values):
    east = xr.DataArray(values, {"time": day(np.arange(len(values)))})
    return xr.Dataset({"east": east, "north": 0 * east})


@pytest.mark.parametrize("model", ["nearby", "paper"])
@pytest.mark.parametrize(("name", "make"), [("patch", daily_grid), ("wind", as_wind)])
def test_a_grid_or_wind_foretells_only_from_before_the_lead(model, name, make):
    signal = np.repeat(np.random.default_rng(3).integers(0, 2, 40), 15).astype(float)
    samples = survey(1500, 500)
    samples["value"] = 1e4 * signal[(samples.time - day(0)).dt.days - 11]

    def answer(values):
        return predict(samples, points(500), model=model, evidence={name: make(values)})[0]

    days = np.arange(600)
    calm, windy = (np.where(days > 480, state, signal) for state in (0.0, 1.0))
    assert answer(windy) > answer(calm) + 0.3
    assert answer(np.where(days > 492, 99, calm)) == answer(calm[:493]) == answer(calm)


def places(days, lon=-85.0, lat=26.0):
    asked = points(days, lon, lat)
    return History(survey(9), 5000, 7).places(*(asked[name].to_numpy() for name in asked))


def test_a_monthly_composite_counts_once_its_month_is_over():
    field = daily_grid([1, 2, 3, 4]).assign_coords(time=pd.date_range(day(0), periods=4, freq="MS"))
    first_of_april = 91
    found = patch_mean(field, "sst")(places([20, first_of_april + 6.9, first_of_april + 20, 300]))
    np.testing.assert_equal(found, [np.nan, 2, 3, np.nan])


def test_a_patch_ignores_cloud_and_what_is_off_the_grid():
    field = daily_grid(np.full(30, np.nan))
    field[:, 4, 1], field[:, 5, 3], field[:, 4, 4] = 1, 5, 100
    asked = places(25, lon=[-85, 275, -80])
    np.testing.assert_equal(patch_mean(field, "patch")(asked), [3, 3, np.nan])
    np.testing.assert_equal(patch_spread(field, "patch")(asked), [2, 2, np.nan])


def test_a_file_of_evidence_is_read_like_its_field(tmp_path):
    field, samples = daily_grid(np.sin(np.arange(300) / 40)), survey()
    write_netcdf(field, tmp_path / "sea.nc")
    plain, given, *read = (
        predict(samples, points(250), model="paper", evidence=evidence)
        for evidence in (None, {"sst": field}, tmp_path / "sea.nc", f"x={tmp_path}/sea.nc#chlor_a")
    )
    assert plain != given == read[0] == read[1]


def test_evidence_from_elsewhere_is_refused():
    field = daily_grid(np.ones(300))
    with pytest.raises(DataError, match="covers their area"):
        predict(survey(lon=30), points(250, 30), evidence={"sst": field})
