import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shapes import discs, placed

from stereoview import SettingError, Viewer, load
from stereoview.input.actions import ACTIONS
from stereoview.scene.drawables import Text
from stereoview.scene.tour import Data, load_tour

ACTION = {action.name: action for action in ACTIONS}
TOUR = """version = 1  # by hand
[data]
files = ["data/bloom.nc"]
reading = { end = 2020-01-08 }

[[stop]]
caption = "Où est-elle?"
scene = "cube"
azimuth = 170
time = 2020-01-02
notes = "Pause here."

[[stop]]
scene = "cube"
azimuth = -150
zoom = 4
cut = "time=..50%"
time = 5
move = 2
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "talk/data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "talk")
    placed(discs()).to_netcdf("data/bloom.nc")
    Path("by-hand.toml").write_text(TOUR, "utf-8")
    return tmp_path / "talk"


def opened(**options):
    viewer = Viewer(
        load("data/bloom.nc"), data=Data(("data/bloom.nc",)), size=(320, 180), **options
    )
    return viewer, viewer._open_parts()[0]


def test_stored_stops_come_back_whole_from_a_moved_folder(folder, tmp_path, monkeypatch):
    from stereoview.cli.render import render

    viewer, session = opened(level=1.5, seed=3)
    views = [
        {"time": 4},
        {"scene": "cube", "cut": "lon=-85..", "tilt": "10,20,0.1", "pan": (0.1, 0)},
    ]
    pictures = []
    for view, caption in zip(views, ['Marée "rouge"\\', "#2"], strict=True):
        viewer.set(size=(1920, 1080), **view)
        session.perform(ACTION["store"], 1, 0)
        session.typing = ""
        for letter in f"{caption}x\b\n":
            session.type(letter, 0)
        assert viewer.settings["caption"] == caption
        pictures.append(viewer.snapshot())

    monkeypatch.chdir(tmp_path)
    moved = shutil.move(folder, tmp_path / "elsewhere") / "talk.toml"
    assert 'files = [\n    "data/bloom.nc"' in moved.read_text("utf-8")
    for stop, picture in enumerate(pictures, 1):
        render([moved], output=Path("a.png"), stop=stop)
        np.testing.assert_array_equal(Image.open("a.png"), picture)


def test_a_new_stop_keeps_the_files_comments_and_never_takes_another_tours_name(folder):
    opened(tour="by-hand.toml")[1].perform(ACTION["store"], 1, 0)
    assert Path("by-hand.toml").read_text("utf-8").startswith(TOUR)
    assert len(load_tour(Path("by-hand.toml")).stops) == 3
    Path("talk.toml").write_text("mine")
    opened()[1].perform(ACTION["store"], 1, 0)
    assert Path("talk.toml").read_text() == "mine" and Path("talk-2.toml").exists()


def test_a_step_glides_the_short_way_and_undo_takes_it_back(folder):
    viewer, session = opened(tour="by-hand.toml")
    first = viewer.settings
    assert (first["caption"], first["time"]) == ("Où est-elle?", 1)
    session.perform(ACTION["next"], 1, 10)
    path = [(session.advance(now, True), viewer.settings)[1] for now in np.linspace(10, 12, 41)]
    assert (path[20]["azimuth"], path[20]["zoom"], path[20]["time"]) == pytest.approx((190, 2, 3))
    turns = np.diff(np.unwrap([view["azimuth"] for view in path], period=360))
    assert turns.min() > 0 and turns[0] < turns[20] / 10  # eased in
    assert path[-1] == session.view_at(1) and path[-1]["caption"] is None
    session.perform(ACTION["undo"], 1, 13)
    assert viewer.settings == first


def test_undo_takes_back_a_whole_gesture_and_reset_too(folder):
    viewer, session = opened(scene="cube")
    start = viewer.settings
    for now in np.linspace(0, 1, 30):
        session.perform(ACTION["turn"], 0.01, now)
    turned = viewer.settings
    session.perform(ACTION["reset"], 1, 1.1)
    assert viewer.settings == start != turned
    for expected in (turned, start, start):
        session.perform(ACTION["undo"], 1, 2)
        assert viewer.settings == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("zoom = 4", "zoom = -4", "stop 2: zoom cannot be -4"),
        ("zoom = 4", "zom = 4", "stop 2: There is no setting named 'zom'"),
        ("zoom = 4", 'mode = "sbs"', "stop 2: mode is not part of a stop"),
        ("zoom = 4", "level = 99", "stop 2: level 99 is outside"),
        ("move = 2", 'move = "slow"', "stop 2: .*move"),
        ("zoom = 4", "zoom = ", "not valid TOML.*line 16"),
        ("files", "file", "data: .*`file`"),
        ("end =", "finish =", "data.reading: .*finish"),
        ("version = 1", "version = 2", "Upgrade"),
        ("version = 1", "", "version is missing"),
    ],
)
def test_a_broken_tour_names_the_file_and_the_key(folder, old, new, cause):
    Path("by-hand.toml").write_text(TOUR.replace(old, new), "utf-8")
    with pytest.raises(SettingError, match=f"by-hand.toml.*{cause}"):
        opened(tour="by-hand.toml")


def test_undo_restores_the_place_in_the_tour_and_takes_back_a_stored_stop(folder):
    _, session = opened(tour="by-hand.toml")
    for name, stop, count in (("next", 1, 2), ("undo", 0, 2), ("store", 0, 3), ("undo", 0, 2)):
        session.perform(ACTION[name], 1, 0)
        assert (session.stop, len(session.stops)) == (stop, count)
    assert Path("by-hand.toml").read_text("utf-8") == TOUR


def test_a_stop_that_would_break_the_file_is_not_written(folder):
    Path("inline.toml").write_text(text := "version = 1\nstop = [{zoom = 2}]\n")
    _, session = opened(tour="inline.toml")
    session.perform(ACTION["store"], 1, 0)
    assert Path("inline.toml").read_text() == text and "[[stop]]" in session.message(0)


def test_a_caption_hides_no_label(folder):
    viewer, _ = opened(caption="Two\nlines")
    viewer.set(size=(1280, 720))
    drawables = [d for layer in viewer.frame().pictures[0].layers for d in layer.drawables]
    *labels, first, _ = (d for d in drawables if isinstance(d, Text))
    assert first.text == "Two" and max(label.y for label in labels) < first.y - 2 * first.size
