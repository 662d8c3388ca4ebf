import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from shapes import discs, placed

import stereoview
from stereoview.cli import app
from stereoview.data import lazy
from stereoview.data.formats.netcdf import LOCK
from stereoview.data.writing import write_netcdf
from stereoview.errors import StereoviewError

TRUTH = placed(discs(9))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TRUTH.to_netcdf("bloom.nc")

    def command(line):
        app(shlex.split(line), result_action="return_value", exit_on_error=False)
        return capsys.readouterr().out

    return command


def test_a_forecast_is_saved_with_its_parameters_and_can_be_scored(run):
    run("forecast bloom.nc --end 2020-01-06 --level 1 --steps 3 --seed 7 --drift 1,0 -o next.nc")
    saved = stereoview.load("next.nc")
    assert (saved.attrs["seed"], list(saved.attrs["drift"])) == (7, [1, 0])
    assert saved.equals(stereoview.forecast(TRUTH[:6], level=1, steps=3, drift=(1, 0)))
    result = json.loads(run("score bloom.nc --sim next.nc --json -o leads.csv"))
    assert [row["displacement"] for row in result["by_lead"]] == [1, 2, 3]
    assert pd.read_csv("leads.csv").persistence_displacement.tolist() == [2, 4, 6]


def test_score_runs_the_automaton_and_prints_its_tables(run):
    text = run("score bloom.nc --level 1 --drift 2,0")
    totals = next(line.split() for line in text.splitlines() if line.split()[:1] == ["all"])
    assert totals[2:5] == ["0", "0", "1"] and "Persistence" in text and "Reliability" in text


def test_the_worst_box_and_the_maps_of_a_model_hold_its_errors(run):
    placed(discs(start=(33, 20))).to_netcdf("model.nc")
    line = "score bloom.nc --sim model.nc --level 1"
    whole = json.loads(run(f"{line} -o cells.nc --json"))
    assert stereoview.load("cells.nc", var="misses").sum() == whole["misses"] > 0
    box = re.search(r"^ +1 +(\S+)", run(line), re.M)[1]
    within = json.loads(run(f"{line} --box {box} --json"))
    assert all(within[name] == whole["by_place"][0][name] for name in ("cells", "hits", "misses"))


def test_simulate_takes_what_fit_wrote_and_flags_override_it(run):
    assert "--drift 2.0,0.0" in run("fit bloom.nc --level 1 --growth 0 --shrinkage 0")
    fitted = json.loads(run("simulate bloom.nc --parameters fitted.toml -o a.nc --json"))
    assert (fitted["event_level"], fitted["drift"]) == (1, [2, 0])
    line = "simulate bloom.nc --parameters fitted.toml --drift -1,0 -o b.nc --json"
    assert json.loads(run(line))["drift"] == [-1, 0]


def test_files_give_the_start_the_currents_and_the_obstacles(run):
    placed(discs(1, start=(10, 60), radius=3))[0].drop_vars("time").to_netcdf("patch.nc")
    (TRUTH[0].drop_vars("time") * 0 + (TRUTH.lat > 26.01)).rename("wall").to_netcdf("wall.nc")
    speed = placed(np.full(TRUTH.shape, 0.5), units="m/s")
    xr.Dataset({"water_u": 0 * speed, "water_v": speed}).to_netcdf("currents.nc")
    run(
        "simulate bloom.nc --level 1 --from patch.nc --origin-time 2020-01-03 --elasticity 0 "
        "--currents currents.nc --obstacles wall.nc -o run.nc"
    )
    sim = stereoview.load("run.nc").values
    assert np.isnan(sim[:2]).all()
    np.testing.assert_array_equal(sim[-1], discs(1, start=(17, 60), radius=3)[0] / 2)


@pytest.mark.parametrize("origin", ["--from patch.nc", "--origin painted --painted -84,26,0.05"])
def test_one_flag_dates_a_start_from_a_file_or_a_tool(run, monkeypatch, origin):
    placed(discs(1, start=(20, 40)))[0].drop_vars("time").to_netcdf("patch.nc")
    leads = []

    def save(viewer, path, progress):
        leads.extend(viewer._content(viewer.settings).sources["sim"].values.lead)

    monkeypatch.setattr(stereoview.Viewer, "save", save)
    run(f"render bloom.nc --level 1 {origin} --origin-time 2020-01-04 -o a.png")
    assert leads[4:] == [1, 2, 3, 4, 5]


def test_a_simulation_too_large_for_memory_is_written_frame_by_frame(run, monkeypatch):
    expected = stereoview.simulate(TRUTH, level=1)
    with xr.open_dataarray("bloom.nc") as stored:

        def read(frames):
            with LOCK:
                return stored[frames].values

        truth = stereoview.load("bloom.nc").copy(data=lazy.values_from(read, TRUTH.shape))
        monkeypatch.setattr(lazy, "MOST_CELLS_IN_MEMORY", 1000)
        monkeypatch.setattr("stereoview.data.field.MOST_CELLS_IN_MEMORY", 1000)
        sim = stereoview.simulate(truth, level=1)
        assert lazy.is_lazy(sim)
        write_netcdf(sim, Path("run.nc"))
    np.testing.assert_array_equal(stereoview.load("run.nc"), expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("forecast bloom.nc --steps 0 -o a.nc", "steps cannot be 0"),
        ("forecast bloom.nc --resistance 2 -o a.nc", "resistance cannot be '2'"),
        ("forecast bloom.nc --wind -3,90 -o a.nc", "wind cannot be"),
        ("simulate bloom.nc --origin-time 2 -o a.nc", "--origin-time places the file of --from"),
        ("simulate bloom.nc --parameters none.toml -o a.nc", "none.toml"),
        ("fit bloom.nc -o a.nc", "end its name in .toml"),
        ("fit bloom.nc --test-from 2021", "no later frame to test on"),
        ("score bloom.nc --sim bloom.nc --growth 1", "Leave out the automaton's flags"),
    ],
)
def test_a_mistake_is_named(run, line, message):
    with pytest.raises(StereoviewError, match=message):
        run(line)


def test_a_forecast_is_drawn_as_render_would_draw_its_file(run):
    for ending in ("nc", "png"):
        run(f"forecast bloom.nc --end 2020-01-06 --level 1 --steps 2 -o next.{ending}")
    run("render bloom.nc --end 2020-01-06 --sim next.nc --time 2020-01-08 -o rendered.png")
    assert Path("next.png").read_bytes() == Path("rendered.png").read_bytes()


def test_a_level_that_was_not_given_is_told(run, caplog):
    run("forecast bloom.nc --level 1 --steps 1 -o given.nc")
    assert "level" not in caplog.text
    run("forecast bloom.nc --steps 1 -o chosen.nc")
    assert f"Using the level {stereoview.load('chosen.nc').event_level:g}." in caplog.text


def test_a_fit_that_is_tested_on_no_event_says_so():
    faded = TRUTH.where(TRUTH.time < TRUTH.time[4], 0)
    held = {"drift": (2, 0), "growth": 0, "shrinkage": 0, "dilation": 0, "smoothing": 0}
    for truth, is_told in ((faded, True), (TRUTH, False)):
        warnings = stereoview.fit(truth, level=1, members=1, **held)["warnings"]
        assert any("never occurs" in warning for warning in warnings) == is_told


def test_a_run_of_another_variable_is_not_scored_in_silence(run, caplog):
    xr.Dataset({"chlor_a": TRUTH, "waves": TRUTH.assign_attrs(units="m")}).to_netcdf("both.nc")
    run("simulate both.nc --var waves --level 1 -o waves.nc")
    run("score both.nc --var waves --sim waves.nc")
    assert not caplog.text
    run("score both.nc --sim waves.nc")
    assert "is of waves, and not chlor_a. Add --var waves" in caplog.text
    run("score bloom.nc --sim waves.nc")
    assert "level is in m, and the observations are in mg" in caplog.text


def test_midnight_is_printed_like_the_other_hours(run):
    hourly = TRUTH[:2].assign_coords(time=pd.date_range("2020-01-01 23:00", periods=2, freq="h"))
    hourly.to_netcdf("hourly.nc")
    (hourly * 0).to_netcdf("model.nc")
    text = run("score hourly.nc --sim model.nc --level 1")
    assert "2020-01-01 23:00:00" in text and "2020-01-02 00:00:00" in text
