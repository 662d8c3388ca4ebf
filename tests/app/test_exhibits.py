import time

import numpy as np
import pytest
from PIL import Image
from rigs import gamepad
from rigs.desk import need, until
from rigs.pegboard import Pegboard, PegSettings, hosted

import stereoview
from stereoview.app.exhibits.host import Host
from stereoview.app.exhibits.talk import ExhibitTalk, actions_of
from stereoview.app.tools.column import rows_of
from stereoview.errors import SettingError, StereoviewError
from stereoview.input.actions import DEVICES
from stereoview.input.bindings import load_actions
from stereoview.scene.tour import Data

FACING = {"size": (640, 360), "azimuth": 0, "elevation": 0}


def peg(pixels):
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1] < 60))
    return columns.mean() + 0.5, rows.mean() + 0.5


@pytest.fixture
def talk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    talk = ExhibitTalk(Pegboard(), PegSettings(), Data(), None)
    talk.shown = np.zeros((1, 3)), (640, 360)
    actions = {action.name: action for action in actions_of(talk.exhibit)}
    talk.do = lambda name, amount=1, now=0: talk.perform(actions[name], amount, now)
    return talk


@pytest.mark.parametrize(("north", "sign"), [(0, -1), (0.5, 0), (1, 1)])
def test_parallax_follows_depth_in_a_room_off_the_middle(north, sign):
    with hosted(mode="sbs", north=north, **FACING) as host:
        left, right = map(peg, np.hsplit(host.snapshot(), 2))
        room = Pegboard().stage(host.settings, host.content).room
    parallax = right[0] - left[0]
    assert np.sign(round(parallax)) == sign
    assert abs(parallax) <= 640 * 0.0524 / 4  # one degree, from 3 m before a wall 4 m wide
    assert left[1] == right[1] == pytest.approx(room.y + room.height / 2, abs=0.5)
    assert (left[0] + right[0]) / 2 == pytest.approx(room.x + room.width / 2, abs=0.5)


def test_the_camera_does_not_make_the_content_again():
    with Host(board := Pegboard(), **FACING) as host:
        for change in ({}, {"azimuth": 40}, {"mode": "anaglyph"}, {"north": 0}):
            host.set(**change)
            host.snapshot()
    assert board.made == 2
    with pytest.raises(StereoviewError, match="closed"):
        host.snapshot()


@pytest.mark.parametrize(
    ("setting", "words"),
    [({"mode": "vr"}, "headset"), ({"play": True}, "map and the cube"), ({"north": 2}, "off the")],
)
def test_what_it_cannot_show_is_refused(setting, words):
    with pytest.raises(SettingError, match=words):
        hosted(**setting)


def test_a_drag_is_one_step_to_undo_and_a_refusal_is_only_told(talk):
    assert talk.press((64, 5), 0)
    talk.move((160, 200), 5)
    assert talk.release()
    assert talk.settings["north"] == 0.25
    talk.do("undo")
    assert talk.settings == PegSettings()
    talk.do("adjust"), talk.do("adjust")
    assert talk.settings["north"] == 1
    assert "off the board" in talk.message(0)


def test_one_button_clicks_drags_and_turns_knobs(talk):
    talk.use((400, 200), 0)
    assert (talk.settings["clicks"], talk.settings["size"]) == (1, (1920, 1080))
    talk.use((0, 0), 0), talk.move((160, 0), 0), talk.use((160, 0), 0), talk.move((600, 0), 0)
    assert talk.settings["north"] == 0.25
    row = rows_of(1, talk.bounds().page)[0]
    talk.use((row.right - 1, row.y + 1), 0)
    assert talk.settings["north"] == 0.5


def test_a_tour_is_stored_filmed_and_kept_from_the_viewer(talk, tmp_path):
    talk.do("store"), talk.do("adjust"), talk.do("turn", 0.25), talk.do("store")
    tour = tmp_path / "talk.toml"
    assert tour.read_text().startswith('version = 1\nexhibit = "pegboard"')
    with hosted(tour=tour, size=(160, 90)) as host:
        assert host.settings["north"] == 0.5
        host.go_to(2)
        assert (host.settings["north"], host.settings["azimuth"]) == (1, -70)
        host.save("tour.gif", fps=4, seconds=3)
    assert Image.open("tour.gif").n_frames > 1
    with pytest.raises(SettingError, match="a tour of the pegboard"):
        stereoview.Viewer(np.zeros((2, 2, 2)), None, tour=tour)


def test_no_control_has_two_actions_and_the_users_bindings_hold(tmp_path):
    table = actions_of(Pegboard())
    controls = [(device, name) for a in table for device in DEVICES for name in a.bindings(device)]
    assert len(controls) == len(set(controls))
    (tmp_path / "mine.toml").write_text('version = 1\n[keys]\nundo = "f1"\nplay = "f2"\n')
    assert {a.name: a.keys for a in load_actions(tmp_path / "mine.toml", table)}["undo"] == "f1"


def test_the_window_takes_the_mouse_and_the_keys(desk):
    with desk.showing(exhibit="pegboard"):
        at = f"mousemove --window {desk.windows()[0]}"
        until(lambda: desk.ask("viewer._talk.shown is not None"))
        desk.xdotool(f"{at} 500 10 mousedown 1 {at} 160 10 mouseup 1")
        until(lambda: desk["north"] == 0.25)
        desk.xdotool(f"{at} 400 200 click 1")
        until(lambda: desk["clicks"] == 1)
        desk.xdotool(f"mousedown 1 {at} 300 200 mouseup 1")
        until(lambda: desk["azimuth"] != -25)
        desk.xdotool("key l slash shift+p")
        until(lambda: desk["clicks"] == 2 and [*desk.folder.glob("stereoview-*.txt")])
        desk.xdotool("key p q")
        assert desk.process.wait(30) == 0
    assert len([*desk.folder.glob("stereoview-*.png")]) == 1


@pytest.mark.rig
def test_a_gamepad_points_drags_and_turns(desk):
    need("umockdev-run")

    def push(control, share, condition):
        desk.ask(f"pad.send({control!r}, {share})")
        until(condition)
        desk.ask(f"pad.send({control!r}, 0)")
        time.sleep(0.3)

    with desk.showing(gamepad.command_prefix(desk.folder), exhibit="pegboard"):
        push("right-x", 1, lambda: desk.ask("viewer._talk.pointer or [0]")[0] > 600)
        push("right-y", -1, lambda: desk.ask("viewer._talk.pointer")[1] == 0)
        push("a", 1, lambda: desk["north"] > 0.9)
        push("right-x", -1, lambda: desk["north"] == 0)
        push("a", 1, lambda: not desk.ask("viewer._talk.dragging"))
        push("dpad-x", 1, lambda: desk["north"] > 0)
        push("left-x", 1, lambda: desk["azimuth"] != -25)


@pytest.mark.rig
def test_dual_gives_each_projector_its_eye(wall):
    with wall.showing(exhibit="pegboard", mode="dual", north=0, azimuth=0, elevation=0):

        def parallax():
            eyes = np.hsplit(wall.screen()[:360, :1280], 2)
            shown = all(((eye[..., 0] > 200) & (eye[..., 1] < 60)).any() for eye in eyes)
            return shown and peg(eyes[1])[0] - peg(eyes[0])[0]

        assert until(parallax) < -1
