import json
import sys
from pathlib import Path

import families
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from shapes import placed

import stereoview
from stereoview.cli import main

SERIES, KINDS = families.timed_peaks(each=6, steps=40)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command beside peaks.csv and seasons.nc; gives its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(SERIES).add_prefix("t")
    table.insert(0, "class", KINDS)
    table.rename(index="s{}".format).to_csv("peaks.csv", index_label="name")
    values = families.seasons(6, 48)[0].T.reshape(48, 4, 6).copy()
    values[:, 0, 0] = np.nan
    placed(values).to_netcdf("seasons.nc")

    def run(words):
        monkeypatch.setattr(sys, "argv", ["stereoview", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_similar_prints_and_writes_what_the_library_finds(run):
    found = json.loads(run("similar peaks.csv -k 5 --json -o near.csv --curve curve.csv")[1])
    assert found["neighbours"] == stereoview.similar(SERIES, k=5).tolist()
    assert found["accuracy"] == pd.read_csv("curve.csv").recall.iloc[-1] == 1
    assert [*pd.read_csv("near.csv").neighbour[:5]] == found["neighbour_names"][0]
    assert run("similar peaks.csv --like s7 -k 1")[1].split()[4:7] == [
        "s7",
        "1",
        found["neighbour_names"][7][0],
    ]
    np.save("new.npy", 3 * SERIES[8])
    assert json.loads(run("similar peaks.csv --queries new.npy -k 1 --json")[1])["neighbours"] == [
        [8]
    ]
    cells = json.loads(run("similar seasons.nc --like -85.9,25.05 --json")[1])
    assert {name.split(",")[1] for name in cells["neighbour_names"][0]} == {"25.05"}


def test_cluster_writes_a_file_per_cluster_and_scores_known_classes(run):
    found = json.loads(run("cluster peaks.csv -n 5 --json -o groups")[1])
    assert (found["labels"], found["similarity"]) == (KINDS.tolist(), 1)
    third = stereoview.load_series("groups/cluster-2.csv")
    np.testing.assert_allclose(third.values, SERIES[KINDS == 2], atol=1e-6)
    means = stereoview.load_series("groups/averages.csv").values
    np.testing.assert_allclose(means[2], SERIES[KINDS == 2].mean(axis=0), atol=1e-6)
    Path("classes.txt").write_text("early\n" * 12 + "late\n" * 18)
    found = json.loads(run("cluster peaks.csv -n 5 --classes classes.txt --json")[1])
    assert found["similarity"] == pytest.approx((12 / 18 + 12 / 24) / 2)


def test_mvq_gives_its_words_and_draws_its_codebooks(run):
    flags = "--method mvq --lengths 20,10 --codewords 3,4 --words words.csv"
    assert run(f"cluster peaks.csv {flags} --codebooks books.csv -o labels.csv")[0] == 0
    assert [*pd.read_csv("books.csv").codeword] == [*"abcabcd"]
    assert {*pd.read_csv("words.csv").level_2.str.len()} == {4}
    assert run(f"similar peaks.csv {flags} --codebooks books.png --curve curve.png --json")[0] == 0
    for name in ("books.png", "curve.png"):
        assert (np.array(Image.open(name))[..., :3] == (255, 176, 59)).all(axis=2).sum() > 500


def test_a_field_is_saved_as_a_map_or_opens_in_the_viewer(run, monkeypatch):
    opened = []
    monkeypatch.setattr("stereoview.cli.showing._has_display", lambda: True)
    monkeypatch.setattr(stereoview.Viewer, "show", lambda viewer: opened.append(viewer.settings))
    assert run("cluster seasons.nc -n 4 -o map.nc")[0] == run("cluster seasons.nc --json")[0] == 0
    with xr.open_dataset("map.nc") as saved:
        np.testing.assert_array_equal(saved.cluster.fillna(-1), stereoview.cluster("seasons.nc", 4))
        assert np.isnan(saved.cluster[0, 0])
        assert saved["mean"].shape == (4, 48) and saved.lat[1] == 25.05
    assert run("cluster seasons.nc -n 4 --no-show")[1].splitlines()[1].count("; ") == 3
    assert stereoview.load("map.nc").name == "cluster" and not opened
    run("cluster seasons.nc -n 4 --method paa --segments 24 --mode sbs")
    names = "tool", "clusters", "method", "clustering", "mode"
    assert [opened[0][name] for name in names] == ["clusters", 4, "paa", ("segments=24",), "sbs"]


def test_with_a_display_both_open_the_explorer_unless_told_not_to(run, monkeypatch):
    opened = []
    monkeypatch.setattr("stereoview.cli.showing._has_display", lambda: True)
    monkeypatch.setattr(stereoview.Explorer, "show", lambda own: opened.append(own.matches))
    assert "s7" in run("similar peaks.csv --like s7 -k 5 --no-show")[1] and not opened
    run("similar peaks.csv --like s7 -k 5")
    run("cluster peaks.csv"), run("cluster seasons.nc --view layout")
    assert sorted(opened[0]) == [*range(6, 12)]
    assert [len(rows) for rows in opened[1:]] == [30, 23]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster peaks.csv -o peaks.csv", "never overwritten"),
        ("cluster peaks.csv -o map.nc", "Only a field"),
        ("cluster peaks.csv -n 0 --json", "n cannot be 0"),
        ("cluster peaks.csv --words w.csv", "--method mvq"),
        ("cluster peaks.csv --classes kind", "details: class"),
        ("similar peaks.csv --like s99", "No series is named 's99'"),
        ("similar peaks.csv --view layout", "no display"),
        ("cluster peaks.csv --bins 4 -o labels.csv", "--bins is for the explorer"),
        ("similar peaks.csv -k 30", "29 other series"),
        ("similar seasons.nc --curve c.csv", "Add --classes"),
    ],
)
def test_a_mistake_names_its_cure_and_writes_nothing(run, words, message):
    assert message in run(words)[0]
    assert sorted(path.name for path in Path().iterdir()) == ["peaks.csv", "seasons.nc"]
