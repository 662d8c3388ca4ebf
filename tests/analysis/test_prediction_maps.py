"""Maps of probability, and the command."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from surveys import day, points, survey

import stereoview
from stereoview.analysis.prediction import learnt, maps
from stereoview.analysis.prediction.features import Features
from stereoview.analysis.prediction.maps import probability_map
from stereoview.analysis.prediction.points import predict, predict_points
from stereoview.cli import main
from stereoview.data.field import make_field
from stereoview.data.lazy import values_from

SAMPLES = survey(800, 200)


def gulf(days):
    """From the samples' open water east to inland Florida, with values that cannot be read."""
    lon, lat = np.arange(-86, -81, 0.25), np.arange(25, 28, 0.25)
    times = day(days).as_unit("s").values
    return make_field(values_from(None, (len(days), 12, 20)), times, lon, lat)


@pytest.mark.parametrize("name", ["synthetic count", "count"])
def test_a_map_of_synthetic_samples_says_so(name):
    samples = SAMPLES.copy()
    samples.attrs["name"] = name
    assert ("synthetic" in probability_map(samples).attrs) == (name != "count")


@pytest.mark.parametrize("model", ["nearby", "paper"])
def test_a_map_is_predict_at_each_cell_of_water(model, monkeypatch):
    monkeypatch.setattr(maps, "_BLOCK_CELLS", 100)
    like, shares = gulf([0, 100, 190]), []
    field = probability_map(SAMPLES, like=like, model=model, progress=shares.append)
    assert field.shape == like.shape and (field.time == like.time).all()
    assert (field.attrs["event_level"], field.attrs["lead"]) == (5000, 7)
    assert shares == sorted(shares) and shares[-1] == 1
    assert field.sel(lon=-81.5, lat=27.5).isnull().all()
    cells = field.drop_indexes(["lon", "lat"]).to_dataframe().dropna().reset_index()
    monkeypatch.setattr(learnt, "Features", lambda *given: Features(*given[:2], stations=False))
    expected = predict_points(SAMPLES, cells, model=model)
    np.testing.assert_allclose(cells.probability, expected.probability, atol=1e-6)
    np.testing.assert_allclose(cells.support, expected.support, atol=1e-6)
    near, far = (field[-1].sel(lon=lon, lat=26) for lon in (-85, -83))
    assert near.support > 0.5 and far.support == 0
    assert far == pytest.approx((SAMPLES.value[SAMPLES.time < day(183)] >= 5000).mean(), abs=0.01)


def test_a_cell_is_as_likely_as_the_stations_in_it():
    """Stations bloom for months at a time, and the odd sample from elsewhere finds nothing."""
    days, lat = (a.ravel() for a in np.meshgrid(np.arange(0, 600, 3), np.arange(25.5, 26.8, 0.25)))
    stations = points(days, -85.005, lat, value=1e5 * (days // 100 % 2))
    samples = pd.concat([stations, survey(200, 600).assign(value=0)])
    field = probability_map(samples, like=gulf([590]))
    assert predict(samples, points(590, -85.005)) > 0.8
    assert field.sel(lon=-85, lat=26) > 0.8


def test_next_weeks_map_finds_the_bloom():
    field = probability_map(SAMPLES)
    assert field.time == SAMPLES.time.max() + pd.Timedelta(days=7)
    assert 60 < max(field.shape) < 160
    likeliest = field[0].mean("x")
    assert field.lat[likeliest.argmax("y")] == pytest.approx(26 + 0.6 * np.sin(5.1), abs=0.2)


def test_later_samples_change_neither_a_map_nor_its_grid():
    later = pd.concat([SAMPLES, points([150.1] * 50, lon=-81.5, lat=27.5, value=1e6)])
    expected = probability_map(SAMPLES[SAMPLES.time <= day(150)], times=day(157))
    xr.testing.assert_identical(probability_map(later, times=day(157)), expected)
    lake = probability_map(later, like=gulf([157, 158])).sel(lon=-81.5, lat=27.5)
    assert lake.notnull().values.tolist() == [False, True]


def test_a_grid_with_no_place_or_elsewhere_is_refused():
    with pytest.raises(stereoview.DataError, match="longitudes"):
        probability_map(SAMPLES, like=np.zeros((3, 4, 4)))
    with pytest.raises(stereoview.DataError, match="same area"):
        probability_map(survey(lon=30), like=gulf([100]))


def test_a_map_needs_a_sample_and_says_how_old_its_newest_is(caplog):
    with pytest.raises(stereoview.DataError, match="No sample is 1 week older than 2020-01-05"):
        probability_map(SAMPLES, times=day(4))
    newest = SAMPLES.time[SAMPLES.time <= day(93)].max()
    assert probability_map(SAMPLES, times=day(100)).attrs["newest_sample"] == newest.isoformat()
    assert not caplog.text
    late = SAMPLES.time.max() + pd.Timedelta(days=22)
    probability_map(SAMPLES, times=late)
    predict(SAMPLES, points(0).assign(time=late))
    assert caplog.text.count("22 days earlier, where the lead is 1 week") == 2


@pytest.mark.parametrize(
    "dated",
    [
        lambda table: table.rename(columns={"time": "week"}),
        lambda table: table.assign(Date=table.pop("time").dt.strftime("%Y%m%d").astype(int)),
        lambda table: table.assign(week=table.pop("time").astype(str), id=["1-2", "Marina 2"]),
        lambda table: table.set_index("time"),
        lambda table: table.set_index("time").rename_axis(None),
        lambda table: table.assign(beach=["a", "b"]).set_index(["beach", "time"]),
    ],
)
def test_dates_are_found_in_any_column_or_the_index(dated, caplog):
    found = predict_points(SAMPLES, dated(points([100, 50])), model="paper")
    assert found.time.tolist() == [day(100), day(50)]
    assert "dates are taken from" in caplog.text


def test_doubtful_dates_are_named_and_an_assumed_one_is_told(caplog):
    place = points(0).drop(columns="time")
    with pytest.raises(stereoview.DataError, match="dates in 'first' and 'last'"):
        predict(SAMPLES, place.assign(first=day(50), last=day(57)))
    with pytest.raises(stereoview.DataError, match="values in 'week' are not dates"):
        predict(SAMPLES, place.assign(week="4/5/2020"))
    predict(SAMPLES, place.assign(week=12), model="paper")
    assert f"is for {(SAMPLES.time.max() + pd.Timedelta(days=7)).isoformat()}" in caplog.text


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run `predict counts.csv`; gives what it printed, or its error."""
    monkeypatch.chdir(tmp_path)
    table = SAMPLES.rename(columns={"time": "date", "value": "cells", "salinity": "Temp (C)"})
    table.assign(station=[f"Buoy {n}" for n in table.index]).to_csv("counts.csv", index=False)
    Path("beaches.csv").write_text(
        "Beach,lat,lon,date\n=North,26.5,-85,2020-04-01\nSouth,25.5,-85,"
    )

    def run(words=""):
        monkeypatch.setattr(sys, "argv", ["stereoview", "predict", "counts.csv", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


def test_the_command_writes_named_sites(run):
    assert run("--points beaches.csv --lead 3 --level 1000 -o out.csv") == "out.csv\n"
    table = pd.read_csv("out.csv", parse_dates=["time"])
    assert list(table) == ["site", "time", "lon", "lat", "probability", "support"]
    assert table.site.tolist() == ["'=North", "South"]
    assert table.time.tolist() == [day(91), SAMPLES.time.max() + pd.Timedelta(days=3)]
    np.testing.assert_allclose(table.probability, predict(SAMPLES, table, 3, 1000), atol=1e-5)

    run("-o recent.csv")
    recent = SAMPLES.index[SAMPLES.time >= SAMPLES.time.max() - pd.Timedelta(days=60)]
    assert set(pd.read_csv("recent.csv").site) == {f"Buoy {n}" for n in recent}


def test_the_command_writes_a_map_that_loads(run):
    summary = json.loads(run("-o map.nc --json --time 2020-05-01 --cell 0.1"))
    field = stereoview.load("map.nc")
    assert (field.attrs["event_level"], field.time) == (5000, np.datetime64("2020-05-01"))
    assert summary["peaks"][0]["probability"] == pytest.approx(float(field.max()), abs=1e-3)
    assert 0 < summary["likely_km2"] < summary["supported_km2"]
    with xr.open_dataset("map.nc") as stored:
        assert stored.support.shape == field.shape


@pytest.mark.parametrize("date", ["2020-04-20", "4/20/2020", "20 April 2020"])
def test_the_command_finds_dates_under_any_heading(run, date, caplog):
    Path("weeks.csv").write_text(f"Beach,Lat,Lon,Week of\nA,26,-85,{date}\nB,26,-85,\n")
    run("--points weeks.csv --time 2020-05-01 --model paper -o out.csv")
    assert pd.read_csv("out.csv", parse_dates=["time"]).time.tolist() == [day(110), day(121)]
    assert "taken from 'Week of'" in caplog.text
    assert "predicted for 2020-05-01: 1 of 2" in caplog.text


def test_the_summary_of_a_stale_map_is_no_all_clear(run):
    printed = run("--time 2022-01-01 --lead 1")
    assert "1 day ahead" in printed and "no all-clear" in printed
    assert "km²" not in printed


def test_the_command_evaluates(run):
    found = json.loads(run("--evaluate --json --model paper --evidence temperature"))
    assert [row["method"] for row in found["scores"]] == ["paper", "persistence", "climatology"]
    assert found["scores"][0]["sum"] == 200
    printed = run("--evaluate --points counts.csv --test-from 2020-06")
    assert all(word in printed for word in ("Brier", "AUC", "Heidke", "positive detection"))
    assert f" {(SAMPLES.time >= '2020-06').sum()} " in printed


@pytest.mark.parametrize("words", ["", "--points beaches.csv", "--help"])
def test_the_command_says_that_it_is_no_advisory(run, words):
    assert "research tool, not a health advisory" in run(words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--time 2010-01-01", "nothing to predict from"),
        ("--level 1e12", "one class"),
        ("--points beaches.csv -o beaches.csv", "never overwritten"),
        ("--points beaches.csv -o map.nc", "end its name in .csv"),
        ("--evidence oxygen", "no column 'oxygen'"),
        ("--evidence sst=absent.nc", "no file absent.nc"),
        ("--evaluate --test-from 2031", "nothing to test"),
        ("--evaluate --lead 900", "shorter lead"),
        ("--at-depth 5", "applies to grids"),
        ("--test-from 2020", "Add --evaluate"),
    ],
)
def test_the_command_names_a_mistake(run, words, message):
    assert message in run(words)
