import json

import numpy as np
import pandas as pd
import pillow_heif
import pytest
from PIL import Image
from surveys import survey

import stereoview
from stereoview import StereoviewError
from stereoview.cli import app
from stereoview.scene import colours

OBJECTS = """Object,Illustration,Timeline,Movement
O1,Yes,Yes,Dynamic
O2,Yes,No,Static
O3,Yes,No,Dynamic
O4,No,Yes,Static
O5,Yes,Yes,Static
O6,No,Yes,Dynamic
O7,No,Yes,Dynamic
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    survey(300).to_csv("counts.csv", index=False)
    (tmp_path / "objects.csv").write_text(OBJECTS)

    def run(line):
        app(["outliers", *line.split()], result_action="return_value", exit_on_error=False)
        printed = capsys.readouterr().out
        return pd.DataFrame(json.loads(printed)) if "--json" in line else printed

    return run


@pytest.fixture
def shown(monkeypatch):
    """The settings of each window that would have opened."""
    opened = []
    monkeypatch.setattr("stereoview.cli.showing._has_display", lambda: True)
    monkeypatch.setattr(stereoview.Viewer, "show", lambda viewer: opened.append(viewer.settings))
    return opened


def test_json_and_files_hold_what_python_gives_and_open_no_window(run, shown):
    expected = stereoview.outliers(survey(300), 8, space_share=0.8, possible=True)
    line = "counts.csv --n 8 --space-share 0.8 --possible"
    assert run(f"{line} -o a.csv") == "a.csv\n"
    for found in (run(f"{line} --json"), pd.read_csv("a.csv")):
        np.testing.assert_allclose(found.lon, expected.lon)
        assert found.certain.tolist() == expected.certain.tolist()
    assert len(run("counts.csv --no-show").splitlines()) == 21
    assert not shown


def test_a_picture_shows_the_outliers_that_were_asked_for(run, shown):
    assert run("counts.csv -n 3 -o few.png") == "few.png\n"
    run("counts.csv -n 60 -o many.png")
    few, many = (np.asarray(Image.open(name), int) for name in ("few.png", "many.png"))
    pink = colours.OBJECTS[0][:3]
    assert (many[..., :3] == pink).all(axis=2).sum() > (few[..., :3] == pink).all(axis=2).sum()
    assert not shown
    with pytest.raises(StereoviewError, match="Only samples with places and dates are drawn"):
        run("objects.csv -o objects.png")


@pytest.mark.parametrize("dropped", [[], ["value", "salinity"]])
def test_samples_open_in_the_window_with_or_without_values(run, shown, dropped):
    survey(300).drop(columns=dropped).to_csv("a.csv", index=False)
    heading = run("a.csv -n 7 --space-share 0.2 -k 3").splitlines()[0]
    assert ("value" in heading) == (not dropped)
    names = "tool", "scene", "strangest", "space_share", "neighbours"
    assert [shown[0][name] for name in names] == ["outliers", "cube", 7, 0.2, 3]


def test_places_with_no_dates_are_judged_by_place(run, shown, tmp_path):
    (tmp_path / "a.csv").write_text("site,lon,lat\na,179.9,0\nb,-179.9,0\nc,179,0\n")
    assert run("a.csv --n 1 --neighbours 1 --json").site.tolist() == ["c"]
    assert "179.0000" in run("a.csv --n 1 --neighbours 1")
    assert not shown


def test_attributes_keep_their_row_numbers_and_their_text_stays_text(run, tmp_path):
    rows = ["Catch of 2020;;", "name;kg;sex", "a;1,0;f", "b;1,1;F", ";;", "c;;f", "d;1,2;m"]
    (tmp_path / "a.csv").write_text("\n".join([*rows, "=e;1,9;f", "f;1,2;m"]))
    assert run("a.csv --n 1 --neighbours 1 --json").iloc[0].tolist()[:4] == [5, "=e", 1.9, "f"]
    run("a.csv --n 1 --where sex=f --columns kg -o b.csv")
    assert pd.read_csv("b.csv").name.tolist() == ["'=e"]


def test_a_rough_set_of_the_papers_table(run):
    target = "--target Object=O1 --target Object=O2 --target Object=O3"
    found = run(f"objects.csv --by Illustration,Timeline {target} --json")
    assert found.Object[found.lower].tolist() == ["O2", "O3"]
    assert found.Object[found.region == "boundary"].tolist() == ["O1", "O5"]


@pytest.mark.parametrize("kinds", ["png png png png", "jpg tif heic png", "heic heic heic heic"])
def test_a_folder_of_pictures(run, tmp_path, kinds):
    pillow_heif.register_heif_opener()
    kinds = kinds.split()
    (tmp_path / "a").mkdir()
    for name, colour in enumerate([(0, 0, 200), (0, 5, 210), (200, 0, 0), (5, 0, 190)]):
        Image.new("RGB", (30, 20), colour).save(f"a/{name}.{kinds[name]}")
    found = run("a --n 1 --json")
    assert list(found) == ["file", "strangeness", "certain"]
    assert found.file[0].endswith(f"2.{kinds[2]}")
    assert len(stereoview.analysis.outliers.picture_features("a")) == 4


@pytest.mark.parametrize(
    ("text", "flags", "told"),
    [
        ("date,lat,count\n2020-01-01,1,1\n", "", "--lon-column"),
        ("date,lon,lat\n2020-01-01,1,1\n", "", "at least 2 rows"),
        ("date,lon,lat\n", "", "no usable rows"),
        ("1,2\n3,4\n", "", "no header"),
        ("kg,cm\n", "", "no rows"),
        ("kg,cm\n1,2\n3,4,5\n", "", "line 3 does not fit"),
        (OBJECTS, "--columns Timeline --start 2020", "--start does not apply"),
        (OBJECTS, "--target Object=O1", "takes --by"),
        (OBJECTS, "--target Object=O9 --by Timeline", "No row"),
        (OBJECTS, "-o a.csv", "never overwritten"),
    ],
)
def test_mistakes_are_named(run, tmp_path, text, flags, told):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(StereoviewError, match=told):
        run(f"a.csv {flags}")


def test_a_tables_own_numbers_are_printed_as_they_stand(run):
    rows = {"year": [2001, 2002] * 5 + [1998], "height": [1.0, 1.5] * 5 + [27.7623]}
    pd.DataFrame(rows).to_csv("own.csv", index=False)
    assert {"1998", "27.7623"} <= set(run("own.csv -n 1 --no-show").split())
