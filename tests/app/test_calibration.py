import re

import numpy as np
import pytest
from shapes import ball, halves, to_linear

from stereoview import SettingError
from stereoview.app import patterns
from stereoview.app.calibration import Calibration, Check
from stereoview.app.page import Page
from stereoview.render.offscreen import Offscreen
from stereoview.scene.layouts import frame_of
from stereoview.scene.room import Room, load_room, room_path, save_room
from stereoview.scene.settings import Settings

STORED = """version = 1
mode = "cross"
span = false
right_first = true
screen_width = 3.5
nearest_seat = 2.5
crosstalk = [0.04, 0.05, 0.06]

[left]
monitor = [1920, 0, 1920, 1080]
flip_x = true
flip_y = false
corners = [[0.01, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
gain = [0.9, 1.0, 1.0]

[right]
flip_x = false
flip_y = false
corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
gain = [1.0, 1.0, 1.0]
"""


def do(guide, *commands):
    for command in commands:
        name, amount = command if isinstance(command, tuple) else (command, 1)
        guide.perform(name, amount)


def test_a_profile_of_version_1_opens_whole_and_brings_its_mode(tmp_path, viewer):
    (tmp_path / "hall.toml").write_text(STORED.replace('mode = "cross"', 'Mode = "Cross"'))
    save_room(load_room(tmp_path / "hall.toml"), room_path("Hall"))
    assert room_path("hall").read_text() == STORED
    assert viewer(ball(), room="hall").settings["mode"] == "cross"
    assert viewer(ball(), room="hall", mode="rows").settings["mode"] == "rows"
    with pytest.raises(SettingError, match="Saved rooms: hall"):
        viewer(ball(), room="attic")


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("[0.9, 1.0, 1.0]", "[0.9, 1.5, 1.0]", "left.gain 2"),
        ("screen_width = 3.5", 'screen_width = "wide"', "screen_width"),
        ("nearest_seat", "nearest_sat", "nearest_sat"),
        ("[[0.01, 0.0], [1.0, 0.0]", "[[1.0, 0.0], [0.0, 0.0]", "left: `corners` must be a convex"),
        ('"cross"', '"3d"', "mode"),
    ],
)
def test_a_broken_profile_names_the_file_and_the_key(tmp_path, viewer, old, new, key):
    (tmp_path / "hall.toml").write_text(STORED.replace(old, new))
    with pytest.raises(SettingError, match=f"hall.toml.*{re.escape(key)}"):
        viewer(ball(), room=tmp_path / "hall.toml")


def test_each_step_is_saved_as_it_is_left_and_an_interruption_loses_no_more():
    guide = Calibration(Room(), room_path("hall"))
    do(guide, "across", "yes", "item", "down", "yes", ("across", 3), ("fine down", 2), "yes")
    do(guide, ("across", -10), "quit")
    room = load_room("hall")
    assert room.right_first and room.right.flip_y and not room.left.flip_y
    assert np.multiply(room.left.corners[0], (1920, 1080)) == pytest.approx((3, 0.2), abs=1e-3)
    assert room.left.gain == (1, 1, 1) and guide.room.left.gain[0] == pytest.approx(
        1.01**-10, abs=1e-4
    )

    again = Calibration(room, room_path("hall"))
    do(
        again,
        *["yes"] * 4,
        ("across", 63),
        "yes",
        ("across", 5),
        "item",
        ("fine across", -5),
        "yes",
    )
    final = load_room("hall")
    assert again.finished and final.left == room.left
    assert (*final.crosstalk, final.screen_width, final.nearest_seat) == pytest.approx(
        (0.0497, 0, 0, 4.5, 2.95), abs=1e-4
    )


def test_matching_the_patches_measures_a_simulated_rigs_leakage():
    leak, offscreen = np.array([0.03, 0.05, 0.09]), Offscreen()
    guide = Calibration(Room(mode="sbs", crosstalk=(0.01, 0.01, 0.01)), room_path("hall"))
    guide.size, guide.step = (160, 90), 4
    for eye, channel in np.ndindex(2, 3):
        while True:
            output = Settings().but(room=guide.shown_room).output
            lights = [
                *map(to_linear, halves(offscreen.pixels(frame_of(guide.pictures(), output, False))))
            ]
            seen = lights[eye] + leak * lights[1 - eye]
            ghost, patch = (
                seen[r.y + 3, r.x + 9, channel] for r in patterns.leak_patches(Page(160, 90))
            )
            if patch >= ghost:
                break
            do(guide, "across")
        do(guide, "item")
    offscreen.close()
    assert guide.room.crosstalk == pytest.approx(leak, rel=0.04)


def test_a_corner_stops_before_the_shape_folds():
    guide = Calibration(Room(), room_path("hall"))
    do(guide, "yes", "yes", *[("across", 300), ("down", 200)] * 10, "yes")
    assert sum(load_room("hall").left.corners[0]) < 1


def test_the_check_names_what_failed():
    guide = Check(Room())
    do(guide, "yes", "no", "yes")
    assert guide.finished and guide.failed == ["alignment"]
