import json
import sys
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image

import stereoview
from stereoview.app.exhibits.regions import RegionsExhibit
from stereoview.app.exhibits.talk import ExhibitTalk, actions_of
from stereoview.cli import main
from stereoview.data.field import make_field
from stereoview.scene.contrasts import RegionSettings
from stereoview.scene.drawables import Lines, Text
from stereoview.scene.tour import Data

PLAIN = {"size": (400, 200), "overlay": False, "antialias": False, "azimuth": 0, "elevation": 0}


def volumes():
    """The first group is higher low in the near west, and the second high in the far east."""
    a, b = np.random.default_rng(0).normal(size=(2, 12, 20, 20, 20))
    a[:, 2:8, 1:7, 2:8] += 5
    b[:, 12:18, 13:19, 12:18] += 5
    return a, b


@pytest.fixture(scope="module")
def found():
    return stereoview.regions(*volumes(), permutations=100)


def middles(pixels):
    """Of the warm pixels, and of the cool ones."""
    warmth = pixels[..., 0].astype(int) - pixels[..., 2]
    return [np.argwhere(sign * warmth > 15).mean(axis=0)[::-1] for sign in (1, -1)]


def drawn(viewer, kind):
    layers = viewer.frame().pictures[0].layers
    return [item for layer in layers for item in layer.drawables if isinstance(item, kind)]


@pytest.mark.parametrize("surfaces", ["gl", "cpu"])
def test_both_panels_show_each_region_in_its_place(found, surfaces):
    with stereoview.view_regions(found, surfaces=surfaces, **PLAIN) as viewer:
        own, voxels = map(middles, np.hsplit(viewer.snapshot(), 2))
        warm, cool = own
        assert warm[0] < 100 < cool[0]
        assert cool[1] < 100 < warm[1]
        assert np.abs(np.subtract(own, voxels)).max() < 2
        viewer.set(slice=0.25, elevation=90)
        opened = viewer.snapshot().astype(int)
    assert (opened[..., 2] - opened[..., 0]).max() <= 0
    rows, columns = np.nonzero(opened[:, :200].any(axis=-1))
    assert opened[round(rows.mean()), round(columns.mean())].any()  # the cut is closed


def test_the_near_region_stands_before_the_screen(found):
    with stereoview.view_regions(found, mode="sbs", beside=False, depth=3, **PLAIN) as viewer:
        left, right = map(middles, np.hsplit(viewer.snapshot(), 2))
    near, far = np.subtract(right, left)[:, 0]
    assert near < -0.3 < 0.3 < far


def test_each_panel_counts_its_tests(found):
    with stereoview.view_regions(found, size=(1280, 720)) as viewer:
        texts = [text.text for text in drawn(viewer, Text)]
    assert f"{found.tests} tests, {2 * 6**3} cells found" in texts
    assert any(text.startswith("8,000 tests") for text in texts)


def test_lighter_is_more_significant():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 40, 40))
    a[:, 10:30, 4:16] += 1.8
    a[:, 10:30, 24:36] += 5
    with stereoview.view_regions(stereoview.regions(a, b, method="voxels"), **PLAIN) as viewer:
        green = viewer.snapshot()[80:120, :, 1]
    assert green[:, 130:170].mean() + 60 < green[:, 230:270].mean()


def test_the_keys_step_through_the_methods_and_save(found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exhibit = RegionsExhibit(found)
    talk = ExhibitTalk(exhibit, RegionSettings().but(permutations=100), Data(), None)
    adjust = next(action for action in actions_of(exhibit) if action.name == "adjust")
    methods = []
    for now in range(5):
        talk.shown = exhibit.make(talk.settings, None), (640, 360)
        methods.append(talk.shown[0].found[0].contrast.method)
        talk.perform(adjust, 1, now)
    assert methods == ["pyramid", "drp", "static", "hilbert", "voxels"]
    table, cells = exhibit.report(talk.bounds()).save("kept")
    assert pd.read_csv(table).cells.sum() == (xr.load_dataset(cells).region > 0).sum() > 400


def test_frames_of_a_field_lie_on_the_map_with_its_coast():
    lon, lat = np.linspace(-86, -80, 31), np.linspace(24, 30, 31)
    values = np.random.default_rng(0).normal(size=(40, 31, 31)).astype(np.float32)
    values[20:, 8:13, 13:18] += 4
    days = np.datetime64("2020-01-01", "s") + 86400 * np.arange(40)
    field = make_field(values, days, lon, lat)
    found = stereoview.regions(field[20:], field[:20])
    assert found.table[["lon", "lat"]].to_numpy().tolist() == [pytest.approx([-83, 26])]
    for view in ("map", "solid"):
        with stereoview.view_regions(found, view=view, size=(640, 360)) as viewer:
            assert max(len(lines.segments) for lines in drawn(viewer, Lines)) > 200
            assert (viewer.snapshot()[..., 0] > 200).any()


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/regions.md").read_text("utf-8")
    exec(page.partition("```python")[2].partition("```")[0], names := {})
    assert names["found"].mask[8:16, 8:16, 8:16].mean() > 0.8
    assert Image.open("regions.png").size == (3840, 1080)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command beside scans/, whose voxels are 2 mm wide; gives its status and output."""
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    affine = np.diag([2.0, 2, 2, 1])
    for number, volume in enumerate(np.concatenate(volumes())):
        nibabel.save(nibabel.Nifti1Image(volume.T, affine), f"scans/{number}.nii")
    kinds = ["=ill"] * 12 + ["well"] * 12
    Path("labels.csv").write_text("id,group\n" + "".join(f"{n},{k}\n" for n, k in enumerate(kinds)))

    def run(words):
        monkeypatch.setattr(sys, "argv", ["stereoview", "regions", *words.split(), "--no-show"])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_the_command_prints_and_saves_what_it_finds(run, found):
    status, text = run(
        "scans --labels labels.csv --json -o r.nii.gz -o r.csv -o r.png --size 320x180 --folds 2 "
        "--classifier logistic --classify scans/0.nii scans/20.nii --cluster-by svd"
    )
    results = json.loads(text)
    assert not status
    assert (results["tests"], results["voxel_tests"], results["cells"]) == (found.tests, 8000, 432)
    centres = sorted([row[f"{axis}_mm"] for axis in "xyz"] for row in results["regions"])
    assert centres == [[9, 7, 9], [29, 31, 29]]
    assert results["validation"]["accuracy"] == 1
    assert [row["group"] for row in results["classified"]] == ["=ill", "well"]
    assert len({(row["group"], row["cluster"]) for row in results["clusters"]}) == 2
    saved = nibabel.load("r.nii.gz")
    assert np.array_equal(saved.get_fdata().T > 0, found.mask)
    assert saved.header.get_zooms() == (2, 2, 2)
    assert "'=ill" in Path("r.csv").read_text()
    assert Image.open("r.png").size == (320, 180)
    assert "2 regions from" in run("scans --labels labels.csv")[1]


def test_a_tour_reopens_its_groups_and_method(run):
    Path("talk.toml").write_text(
        'version = 1\nexhibit = "regions"\n[data]\nfiles = ["scans"]\n'
        'groups.labels = ["labels.csv"]\ngrouping.groups = "well,=ill"\n'
        '[[stop]]\nmethod = "hilbert"\ntree_depth = 2\n'
    )
    results = json.loads(run("talk.toml --json -o stop.png --size 320x180")[1])
    assert (results["method"], [*results["groups"]]) == ("hilbert", ["well", "=ill"])


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("scans", "Say what the two groups are"),
        ("scans --labels labels.csv -o scans/3.nii", "is an input"),
        ("scans --labels labels.csv -o labels.csv", "is an input"),
        ("scans --labels labels.csv -o r.xyz", "end its name in"),
        ("scans --labels labels.csv --folds 20", "too small for 20 folds"),
        ("scans --labels labels.csv --classifier kl", "Add --classify"),
        ("scans --labels labels.csv --atlas scans/0.nii", "whole number"),
        ("scans --split 2005", "no dates"),
    ],
)
def test_the_command_names_a_mistake(run, words, told):
    assert told in run(words)[0]
