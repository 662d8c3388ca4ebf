"""The tutorials' commands run on the demo's files, and show what their text says."""

import io
import json
import re
import shutil
import tomllib
from contextlib import chdir
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from rigs.tutorials import FIRST_STEP, TUTORIALS, follow, run

import stereoview
from stereoview.errors import LINUX_PACKAGES

NUMBER = r"(?<!\S)-?\d[\d,]*\.?\d*(?:e-\d+)?(?=%?(?!\S))"


@pytest.fixture(scope="module")
def demo_files(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("demo")):
        run(FIRST_STEP)
        return Path.cwd()


@pytest.fixture
def followed(demo_files, tmp_path, monkeypatch):
    """Follows a page, and checks the output that it quotes and the pictures that it shows."""
    monkeypatch.chdir(shutil.copytree(demo_files, tmp_path / "work"))

    def checked(name):
        done = follow(name)
        for line, output in done.quoted:
            words, numbers = parsed(line)
            alike = [found for own, found in map(parsed, output.splitlines()) if own == words]
            assert pytest.approx(numbers, rel=0.03, abs=0.001) in alike, f"{line}\n{output}"
        assert all(np.std(Image.open(name)) > 10 for name in done.pictures)
        return done

    return checked


def parsed(line):
    numbers = [float(number.replace(",", "")) for number in re.findall(NUMBER, line)]
    return re.sub(NUMBER, "#", line).split(), numbers


def test_the_modeller_finds_both_faults_and_leaves_with_a_video(followed):
    info, *_ = followed("model").printed.values()
    assert "from kg m-3 to mg m-3" in info and "interpolated" in info
    patch = pd.read_csv("patch.csv", index_col="time")
    assert len(patch) > 70 and "2024-09-18" <= patch.misses.idxmax() <= "2024-09-30"
    assert 50 <= (patch.misses > 0.05 * patch.misses.max()).sum() <= 65  # two months
    months = pd.read_csv("scores.csv", index_col="month")
    assert months.index.tolist() == [8, 9, 10]
    assert months.false_alarms[10] > 5 * months.false_alarms[9]
    assert len(tomllib.loads(Path("talk.toml").read_text("utf-8"))["stop"]) == 5
    reader = imageio_ffmpeg.read_frames("talk.mp4")
    assert next(reader)["size"] == (640, 180)
    frames = [np.frombuffer(frame, np.uint8).reshape(180, 640, 3) for frame in reader]
    assert len({frame.tobytes() for frame in frames}) >= 5
    assert all(np.abs(np.subtract(*np.hsplit(f, 2), dtype=int)).max() > 50 for f in frames)


def test_the_analyst_tracks_a_bloom_and_maps_next_weeks_risk(followed):
    printed = followed("bloom").printed
    line = json.loads(Path("path.geojson").read_bytes())["features"][0]["geometry"]["coordinates"]
    assert line[0][1] - line[-1][1] > 1  # degrees south
    fit = next(output for command, output in printed.items() if " fit " in command)
    east, north = map(float, re.search(r"--drift (\S+),(\S+)", fit).groups())
    assert east > 0 > north
    test = tomllib.loads(Path("fitted.toml").read_text("utf-8"))["test"]
    assert test["brier"] < test["persistence_brier"] / 2
    assert len(stereoview.load("next.nc")) == 3
    sites = pd.read_csv("sites.csv")
    assert sites.site.nunique() == 70 and set(sites.time) == {"2024-10-17"}
    assert sites.probability[sites.lat.between(26.8, 27.4)].min() > 0.8
    assert sites.probability[sites.lat > 28.3].max() < 0.2
    ours, *baselines = parsed(re.search("Brier.*", [*printed.values()][-1])[0])[1]
    assert ours < min(baselines)


def test_the_developer_gets_pictures_and_pandas_and_xarray_objects(followed):
    truth, *pictures, scores, months, cell, tracks, ahead = followed("notebook").cells
    assert [Image.open(io.BytesIO(png)).size for png in pictures] == [(1280, 720)] * 3
    assert len(set(pictures)) == 3
    assert all(isinstance(field, xr.DataArray) for field in (truth, cell, ahead))
    assert f"{scores['csi']:.3g}" in scores._repr_html_()
    assert months.is_monotonic_decreasing and cell > 30
    assert isinstance(tracks, pd.DataFrame) and tracks.area.is_monotonic_increasing
    assert len(ahead) == 2


def test_the_workflow_installs_the_libraries_that_stereoview_asks_for():
    workflow = (TUTORIALS.parents[1] / "examples/ci/render.yml").read_text("utf-8")
    assert LINUX_PACKAGES.partition("install ")[2] in workflow
