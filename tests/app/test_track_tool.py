"""Tracking in the viewer."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from rigs.user import EQUATOR, PAGE, User, coloured, told
from shapes import centroid, discs, halves, placed, words

import stereoview
from stereoview.cli import app
from stereoview.data.writing import write_netcdf
from stereoview.scene import colours


def splitting():
    whole = discs(5, (60, 120), (30, 20), (0, 3), 8)
    return np.concatenate([whole, sum(discs(5, (60, 120), (y, 35), (0, 3), 5) for y in (22, 38))])


def test_a_track_is_outlined_stops_at_a_break_and_goes_on_from_new_picks(viewer, tmp_path):
    user = User(
        viewer(placed(splitting(), south=EQUATOR), level=1, tool="track", time=0, speed=10, **PAGE)
    )
    user.drag(user.pixel(-82, -1.2))
    assert user["pick"] is None
    assert "level" in user.message
    user.drag(user.pixel(-85, 0))
    user.play(3)
    assert (user["time"], user["play"]) == (5, False)
    assert "Pick again." in told(user.viewer)
    user.drag(user.pixel(-84.25, 0.4))
    user.viewer.set(time=9, overlay=False, size=(1200, 600))
    picture = user.viewer.snapshot()
    outline = np.argwhere(sum(coloured(picture, ink) for ink in colours.OBJECTS)[..., 0])
    assert outline[:, 1].max() == pytest.approx(10 * (47 + 6), abs=4)
    assert outline[:, 0].min() == pytest.approx(600 - 10 * (38 + 6), abs=4)
    assert outline[:, 0].max() < 600 - 10 * 28  # the other piece is let go

    picks, table, _ = user.content.tool.save(str(tmp_path / "a"))
    write_netcdf(user.content.comparison.truth.field, tmp_path / "a.nc")
    app(
        ["track", *map(str, (tmp_path / "a.nc", "--picks", picks, "-o", tmp_path / "b.csv"))],
        result_action="return_value",
    )
    assert (tmp_path / "b.csv").read_text() == table.read_text()
    options = "--time 9 --no-overlay --size 1200x600".split()  # noqa: SIM905
    app(
        [
            "render",
            *map(str, (tmp_path / "a.nc", "--picks", picks, "-o", tmp_path / "b.png")),
            *options,
        ],
        result_action="return_value",
    )
    np.testing.assert_array_equal(Image.open(tmp_path / "b.png"), picture)


def test_a_path_through_the_cube_has_the_depth_of_its_place(viewer):
    view = {"scene": "cube", "mode": "sbs", "azimuth": 0, "elevation": 0, "eyes": "truth"}
    parallaxes = []
    for row in (10, 50):
        frames = discs(start=(row, 20), radius=3)
        shown = viewer(frames, level=1, tool="track", pick=(20, row, 0), size=(800, 600), **view)
        left, right = (
            centroid(coloured(eye, colours.OBJECTS[0]))[0] for eye in halves(shown.snapshot())
        )
        parallaxes.append(right - left)
    assert parallaxes[0] < -1 < 1 < parallaxes[1]


def test_a_tracked_object_starts_the_automaton_alone(viewer):
    both = discs(start=(15, 20)) + discs(start=(45, 20))
    user = User(
        viewer(both, "automaton", level=1, tool="track", pick="20,15,0", time=3, drift="2,0")
    )
    user.turn("Start the automaton here", 1)
    np.testing.assert_array_equal(user.sim(7), discs(start=(15, 20))[7] / 2)
    assert "Starts from the tracked objects" in user.content.tool.words[1]
    user.do("clear")
    assert (user["origin"], user["drift"]) == ("observed", (2, 0))
    np.testing.assert_array_equal(user.sim(7), both[7] / 2)


def test_a_bad_pick_is_an_error_with_no_window(viewer):
    with pytest.raises(stereoview.SettingError, match="level"):
        viewer(discs(), level=1, tool="track", pick="70,5,0").snapshot()


def test_a_waiting_track_says_so_and_is_saved_whole(viewer, tmp_path):
    field = placed(splitting(), south=EQUATOR)
    user = User(viewer(field, level=1, tool="track", time=0, **PAGE))
    user.drag(user.pixel(-85, 0))
    user.viewer.set(time=8)
    assert "The track waits at its break, on 6 January 2020." in told(user.viewer)
    assert "pick again" in told(user.viewer)
    saved = pd.read_csv(user.content.tool.save(str(tmp_path / "a"))[1])
    assert saved.frame.max() == 9
    assert len(saved) == len(stereoview.track(field, pick=(-85, 0, 0), level=1))


def test_the_first_pick_keeps_the_choice_to_go_on(viewer):
    user = User(viewer(splitting(), level=1, tool="track", time=0, **PAGE))
    assert "‹ ask ›" in words(user.viewer, live=True)  # noqa: RUF001
    user.turn("At a break", 1)
    user.drag(user.pixel(20, 30))
    assert user["pick"]
    assert (user["ask"], user.content.tool.pause_at) == (False, None)
