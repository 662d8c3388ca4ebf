import numpy as np
import pandas as pd
import pytest
from rigs.user import PAGE, User, coloured, told, words
from shapes import centroid, discs, halves
from surveys import day, survey

import stereoview
from stereoview.app.marks import Label
from stereoview.app.staging import eyes_of
from stereoview.data.load import read
from stereoview.scene import colours
from stereoview.scene.tour import between

PLACE, TIME = colours.OBJECTS[1], colours.FALSE_ALARM


@pytest.fixture(scope="module")
def rows():
    rows = survey(600).drop(columns="salinity")
    rows.loc[600], rows.loc[601] = (day(150), -84.2, 26, 7), (day(340), -85, 26, 9)
    return rows


@pytest.fixture
def opened(viewer, rows):
    def make(table=rows, **settings):
        field, samples = read(table, {"cell": 0.1, "every": 20})
        return User(viewer(field, samples=samples, tool="outliers", **settings))

    return make


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_the_balance_moves_the_dot_from_the_odd_place_to_the_odd_time(opened, scene):
    user = opened(scene=scene, strangest=1, space_share=0.9)
    space, view = (
        user.session.comparison.space,
        eyes_of(user.content, user.session.settings)[0].view,
    )
    for steps, ink, lon, when in (([1] * 2, PLACE, -84.2, 150), ([-1] * 20, TIME, -85, 340)):
        user.turn("Balance", *steps)
        height = space.position(2, day(when).to_numpy()) * (scene == "cube")
        x, y = view.pixels([*space.on_floor((lon, 26)), height]).astype(int)
        assert tuple(user.viewer.snapshot()[y, x]) == ink[:3]


def test_each_eye_sees_the_dot_through_its_own_camera(opened):
    user = opened(scene="cube", mode="sbs", strangest=2, azimuth=90, elevation=0, size=(900, 700))
    space = user.session.comparison.space
    spot = [*space.on_floor((-84.2, 26)), space.position(2, day(150).to_numpy())]
    expected = [eye.view.pixels(spot)[0] for eye in eyes_of(user.content, user.session.settings)]
    seen = [centroid(coloured(half, PLACE) * 255)[0] for half in halves(user.viewer.snapshot())]
    assert abs(np.diff(expected)) > 2
    assert np.diff(seen) == pytest.approx(np.diff(expected), abs=1)


def test_the_list_and_the_saved_file_are_what_python_gives(opened, rows, tmp_path):
    user = opened(**PAGE)
    user.turn("Number", 1)
    user.turn("Weights", 1)
    expected = stereoview.outliers(rows, 30, weights="paper", possible=True)
    saved = pd.read_csv(user.content.tool.save(str(tmp_path / "a"))[0])
    np.testing.assert_allclose(saved.strangeness, expected.strangeness)
    words = told(user.viewer)
    assert "30 certain and 8 possible outliers among 602 samples" in words
    assert f"1. {expected.time.iloc[0]:%Y-%m-%d}" in words
    user.do("clear")
    assert (user["strangest"], user["weights"]) == (20, "joint")


def test_looking_at_one_goes_to_its_date_and_turns_the_lists_page(opened):
    user = opened(space_share=1, **PAGE)
    user.turn("Look at", 1)
    times = user.session.comparison.times
    assert times[user["time"] - 1] < day(150) <= times[user["time"]]
    assert "Number 1, of value 7, is certain. Odd place." in told(user.viewer)
    user.turn("Look at", -1, -1)
    assert "is possible" in told(user.viewer)
    assert user.content.tool.words[0].startswith("25. ")


def test_cuts_hide_outliers_and_the_surface_is_shown_only_on_request(opened):
    user = opened(scene="cube", strangest=2, cut="time=..80%", level=100)
    picture = user.viewer.snapshot()
    assert (coloured(picture, PLACE).any(), coloured(picture, TIME).any()) == (True, False)
    user.turn("In the cube", 1)
    assert user.viewer.snapshot().any(axis=2).sum() > 1.5 * picture.any(axis=2).sum()


def test_a_sample_too_far_off_to_grid_is_still_the_strangest(opened, rows):
    table = rows.copy()
    table.loc[602] = day(9), 85, 26, 1
    result = opened(table, **PAGE).content.tool
    assert result.words[0] == "1. 2020-01-10, 85.00°E 26.00°N"
    assert any("1 (far off)" in mark.text for mark in result.marks if isinstance(mark, Label))


def test_bare_detections_have_a_key_in_place_of_a_colour_bar(viewer, rows, tmp_path):
    rows.to_csv(tmp_path / "fires.csv", index=False)
    field, samples = read(tmp_path / "fires.csv", {"cell": 0.1, "every": 20, "var": "none"})
    said = words(viewer(field, samples=samples, tool="outliers", **PAGE))
    assert "Detected" in said
    assert not {"1.2", "1.4", "1.6"} & set(said)


def test_a_tour_glides_the_balance(opened):
    user = opened(space_share=0)
    start, space = user.session.settings, user.session.comparison.space
    assert between(start, start.but(space_share=1), 0.5, space)["space_share"] == 0.5


def test_a_grid_has_no_samples_to_search(viewer):
    with pytest.raises(stereoview.SettingError, match="among samples"):
        viewer(discs(), tool="outliers").snapshot()
