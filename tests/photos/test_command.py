import csv
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from snapshots import packet, snap

import stereoview
from stereoview import StereoviewError
from stereoview.cli import app

TAGS = ["=SUM(A1)", "<b> & co"]


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.parent)
    xmp, tokyo = packet(tags=TAGS, names=["Ada", "Bo"]), (35.5, 139.75)
    snap(folder / "=1&1.jpg", time="2010:03:10 14:18:23", place=tokyo, xmp=xmp)
    snap(folder / "trip/b.jpg", time="2010:03:20 14:18:23", OffsetTimeOriginal="-05:00")
    snap(folder / "undated.png", (255, 0, 0))

    def run(line):
        app(["photos", *line.split()], result_action="return_value", exit_on_error=False)
        return capsys.readouterr().out

    return run


def test_json(run):
    text = run("pictures --json -o all.json")
    first, _, last = found = json.loads(text)["photos"]
    assert Path("all.json").read_text() == text
    assert [row["event"] for row in found] == [0, 1, 2]
    keys = "file", "time", "lat", "lon", "faces", "people"
    assert [*map(first.get, keys)] == ["=1&1.jpg", "2010-03-10T14:18:23", 35.5, 139.75, 0, [0, 1]]
    assert [last[key] for key in keys] == ["undated.png", None, None, None, 0, []]


def test_the_papers_xml(run):
    run("pictures --no-faces -o all.xml")
    first, zoned, undated = ElementTree.parse("all.xml").getroot()
    assert {element.tag: element.text for element in first[:12]} == {
        "DayOfWeek": "Wednesday",
        "Month": "3",
        "UnixTime": "1268230703.0",
        "NumFaces": "0",
        "Longitude": "139.75",
        "Filename": "=1&1.jpg",
        "Latitude": "35.5",
        "Year": "2010",
        "Date": "10",
        "TimeOfDay": "14:18",
        "Size": "(32, 24)",
        "Zone": "unknown, taken as UTC",
    }
    assert [tag.text for tag in first.iter("Tag")] == TAGS
    assert float(zoned.findtext("UnixTime")) == 1268230703 + 10 * 86400 + 5 * 3600
    assert zoned.findtext("Zone") == "UTC-05:00"
    assert {undated.findtext(name) for name in ("UnixTime", "Year", "Latitude")} == {""}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_control_characters_in_a_name_are_spelt_out(run, folder):
    snap(folder / "z\x1b[2J.png", (0, 255, 0))
    assert "z\\x1b[2J.png" in run("pictures --no-faces")
    run("pictures --no-faces -o all.xml")
    assert ElementTree.parse("all.xml").getroot()[-1].findtext("Filename") == "z\\x1b[2J.png"


def test_csv_holds_no_formula(run):
    run("pictures --no-faces -o all.csv")
    first, _, last = csv.DictReader(Path("all.csv").read_text().splitlines())
    assert (first["file"], first["tags"]) == ("'=1&1.jpg", "'=SUM(A1); <b> & co")
    assert (first["names"], last["time"], last["lat"]) == ("Ada; Bo", "", "")


def test_weights_the_cut_and_edits(run):
    assert run("pictures --no-faces").startswith("3 photos, 3 events")
    assert run("pictures --no-faces --events 1").startswith("3 photos, 1 event,")
    unweighted = "--time-weight 0 --faces-weight 0 --tags-weight 0"
    assert run(f"pictures --no-faces {unweighted}").startswith("3 photos, 2 events")
    run("pictures --no-faces --merge Bo,0 --name 1=Cy")
    assert json.loads(run("pictures --no-faces --json"))["photos"][0]["names"] == ["Cy"]


def test_a_second_opening_loads_nothing_heavy(run):
    run("pictures --cropped-faces --json")
    code = (
        "import sys, stereoview; stereoview.photos('pictures', cropped_faces=True); "
        "print(*{'numba', 'sklearn', 'skimage', 'xarray'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("nowhere", "no folder"),
        ("pictures/undated.png", "is a file"),
        ("empty", "holds no picture"),
        ("pictures -o pictures/undated.png", "never overwritten"),
        ("pictures -o photos.txt", "end its name in"),
        ("pictures --time-weight -1", "from 0 to 100"),
        ("pictures --events 2 --event-cut 1", "Drop one"),
        ("pictures --no-faces --cropped-faces", "need faces"),
        ("pictures --no-faces --name Ada", "3=Ada"),
        ("pictures --no-faces --name 7=Cy", "from 0 to 1"),
        ("pictures --no-faces --name 0=12", "not a number"),
        ("pictures --no-faces --merge 0,Ada", "different people"),
        ("pictures --no-faces --split 0", "not all"),
        ("pictures --no-faces --split 0=c.jpg", "No pictures"),
    ],
)
def test_mistakes_are_named(run, line, told):
    Path("empty").mkdir()
    with pytest.raises(StereoviewError, match=told):
        run(line)


def test_cameras_set_to_different_zones_share_an_event(folder):
    snap(folder / "a.jpg", time="2020:05:01 23:00:00", OffsetTimeOriginal="+09:00")
    snap(folder / "b.jpg", time="2020:05:01 07:05:00", OffsetTimeOriginal="-07:00")
    snap(folder / "c.jpg", time="2020:05:01 23:10:00")
    snap(folder / "d.jpg", time="2020:05:09 23:10:00")
    table = stereoview.photos(folder, faces=False)
    assert (table.event.tolist(), table.time[1].hour) == ([0, 0, 0, 1], 7)
