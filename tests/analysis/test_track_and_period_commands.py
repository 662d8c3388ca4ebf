import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from shapes import discs, placed

import stereoview
from stereoview.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    placed(np.maximum(discs(), discs(start=(50, 60), step=(0, -1), radius=4))).to_netcdf("bloom.nc")
    days = np.arange(300)
    counts = 10 + np.sin(2 * np.pi * days / 30) + np.random.default_rng(0).normal(0, 0.2, 300)
    dates = np.datetime64("2020-01-01") + days
    pd.DataFrame({"date": dates, "lon": -83, "lat": 27, "count": counts}).to_csv(
        "a.csv", index=False
    )

    def run(words):
        """What a command printed, or its error."""
        monkeypatch.setattr(sys, "argv", ["stereoview", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


def test_saved_picks_replay(run):
    picks = "--pick -85,26.5,2020-01-01 --pick -83.1,27.5,2020-01-03"
    first = run(f"track bloom.nc {picks} --level 1.5 --save-picks picks.toml --json")
    assert [row["object"] for row in json.loads(first)] == [1, 1] + [1, 2] * 8
    assert run("track bloom.nc --picks picks.toml --json") == first
    run("track bloom.nc --picks picks.toml -o tracks.csv")
    assert np.allclose(pd.read_csv("tracks.csv").area, [row["area"] for row in json.loads(first)])


def test_with_no_pick_the_largest_is_followed(run, caplog):
    assert "-84.100 26.500" in run("track bloom.nc --level 1")
    assert "--pick -85,26.5,2020-01-01" in caplog.text


def test_a_picture_is_the_tools_own(run):
    for line, tool in {
        "track bloom.nc --pick -85,26.5,2020-01-01 --level 1": "bloom.nc --sim none --tool track "
        "--pick -85,26.5,2020-01-01 --level 1 --time 2020-01-01",
        "periods a.csv --period 30": "a.csv --tool periods --rhythm power --period 30",
    }.items():
        run(f"{line} --size 480x270 --mode sbs -o own.png")
        run(f"render {tool} --size 480x270 --mode sbs -o tool.png")
        assert Image.open("own.png").size == (960, 270)
        np.testing.assert_array_equal(Image.open("own.png"), Image.open("tool.png"))


def test_periods_of_samples_and_their_map(run):
    assert json.loads(run("periods a.csv --json"))[0]["days"] == pytest.approx(30, rel=0.01)
    run("periods a.csv --period 30 -o map.nc")
    assert stereoview.load("map.nc").item() > 0.9


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("track bloom.nc --level 9", "Nothing reaches the level 9"),
        ("track bloom.nc --pick -85,26.5", "expected LON,LAT,TIME"),
        ("track bloom.nc --picks new.toml", "Upgrade stereoview"),
        ("track bloom.nc -o path.shp", "end its name in"),
        ("track bloom.nc --mode sbs", "--mode is for a picture"),
        ("track bloom.nc --jump 2 -o path.png", "usual --jump"),
        ("periods a.csv -o a.csv", "is an input"),
        ("periods a.csv --period 365 -o map.nc", "window is too short"),
    ],
)
def test_mistakes_are_explained(run, words, message):
    Path("new.toml").write_text("version = 2")
    assert message in run(words)
