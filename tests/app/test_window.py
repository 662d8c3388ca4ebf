"""A real window on a virtual screen, worked by real key, pointer and gamepad events."""

import sys
import time

import numpy as np
import pytest
from PIL import Image
from rigs import gamepad
from rigs.desk import need, until
from shapes import ball


def changes(desk, setting, act):
    """The setting before and after an act that must change it."""
    before = desk[setting]
    act()
    until(lambda: desk[setting] != before)
    time.sleep(0.15)
    return before, desk[setting]


def test_keys(desk):
    with desk.showing():
        expected = {
            "Tab": ("scene", "cube"),
            "period": ("time", 21),
            "comma": ("time", 20),
            "e": ("eyes", "both"),
            "m": ("mode", "anaglyph"),
            "y": ("swap", True),
            "x": ("plane", "start"),
            "space": ("play", True),
        }
        for key, (setting, value) in expected.items():
            assert changes(desk, setting, lambda k=key: desk.xdotool(f"key {k}"))[1] == value
        until(lambda: desk["time"] > 22)
        rising = {"Left": "azimuth", "Down": "elevation", "equal": "zoom", "3": "balance"}
        for key, setting in (rising | {"d": "pan", "bracketright": "level"}).items():
            before, after = changes(desk, setting, lambda k=key: desk.xdotool(f"key {k}"))
            assert after > before
        assert changes(desk, "cut", lambda: desk.xdotool("key c"))[1][0].startswith("time=")
        desk.xdotool("key z r 2 Escape Escape Escape")
        until(lambda: [desk[name] for name in ("cut", "zoom", "balance")] == [None, 1, 0])
        desk.xdotool("key q")
        assert desk.process.wait(20) == 0


def test_a_held_key_turns_by_the_clock(desk):
    with desk.showing(scene="cube", azimuth=0):
        until(lambda: desk.screen()[..., 0].max() > 200)
        desk.xdotool("keydown Left sleep 1 keyup Left")
        time.sleep(0.5)
        assert desk["azimuth"] == pytest.approx(81, rel=0.3)


def test_mouse(desk):
    def drag(button, right, down):
        return f"mousedown {button} mousemove_relative -- {right} {down} sleep 0.3 mouseup {button}"

    def do(setting, words):
        return changes(desk, setting, lambda: desk.xdotool(words))[1]

    with desk.showing(scene="cube", azimuth=0):
        assert do("azimuth", drag(1, 90, 0)) == pytest.approx(-45)
        assert do("pan", drag(3, 36, 0)) == pytest.approx([0.1, 0])
        assert do("zoom", "click 4") > 1
        assert do("time", "keydown shift click 4 sleep 0.3 keyup shift") == 21
        assert do("level", "keydown ctrl click 5 sleep 0.3 keyup ctrl") < 1
        assert do("cut", f"keydown shift {drag(1, 0, 90)} keyup shift") == ["time=..75.00%"]
        assert do("balance", f"keydown ctrl {drag(1, -90, 0)} keyup ctrl") == pytest.approx(-0.25)
        assert do("scene", "click --repeat 2 --delay 20 1") == "map"
        its_row = f"mousemove --window {desk.windows()[0]} 320 39"
        assert do("play", f"click 3 sleep 0.5 {its_row} click 1") is True


def test_keys_and_the_mouse_work_a_tool(desk):
    with desk.showing(overlay=False):
        assert changes(desk, "tool", lambda: desk.xdotool("key 4"))[1] == "track"
        middle = f"mousemove --window {desk.windows()[0]} 320 180"
        (pick,) = changes(desk, "pick", lambda: desk.xdotool(f"{middle} sleep 0.3 click 1"))[1]
        assert [*map(float, pick.split(","))] == pytest.approx([23.5, 23.5, 20], abs=0.2)
        until(lambda: np.sum(np.subtract(*desk.screen().T[:2], dtype=int) > 100) > 300)
        assert changes(desk, "ask", lambda: desk.xdotool("key apostrophe"))[1] is False
        desk.xdotool("key shift+p")
        until(lambda: list(desk.folder.glob("stereoview-*-tracks.csv")))
        assert changes(desk, "pick", lambda: desk.xdotool("key BackSpace"))[1] is None
        desk.xdotool("key 4 sleep 0.3 mousedown 1 mousemove_relative 75 75 sleep 0.3 mouseup 1")
        until(lambda: desk["area"] == pytest.approx([23.5, 13.5, 33.5, 23.5], abs=0.2))
        assert desk["pan"] == [0, 0]


def test_dual_shows_each_eye_in_its_own_window_and_screenshots_hold_both(desk, viewer):
    expected = viewer(
        ball(0.3), ball(0.15), mode="dual", level=1, time=20, size=(640, 360)
    ).snapshot()
    with desk.showing(mode="dual", overlay=False):
        until(lambda: np.array_equal(desk.screen()[40:400, :1280], expected))
        assert len(desk.windows()) == 2
        desk.xdotool("key p")
        (path,) = until(lambda: list(desk.folder.glob("stereoview-*.png")))
        np.testing.assert_array_equal(Image.open(path), expected)
        desk.xdotool("key m")
        until(lambda: len(desk.windows()) == 1)


def test_a_screenshot_in_play_has_every_cell_while_the_window_shows_drafts(desk, viewer):
    frame = 2 * np.random.default_rng(0).random((400, 400), np.float32)
    np.save(desk.folder / "a.npy", values := np.broadcast_to(frame, (30, 400, 400)))
    view = {"size": (400, 400), "level": 1, "eyes": "truth", "overlay": False}
    with desk.showing(files=[str(desk.folder / "a.npy")], play=True, speed=30, **view):
        desk.ask("setattr(venue.Pace, 'wants_draft', lambda *_: True)")
        until(lambda: desk.ask("loops[0][0]._supply.content.paints['truth'].first.shape[0]") == 200)
        desk.xdotool("key p")
        (path,) = until(lambda: list(desk.folder.glob("stereoview-*.png")))
        np.testing.assert_array_equal(Image.open(path), viewer(values, **view).snapshot())


def test_the_help_card_opens_and_closes(desk):
    with desk.showing():
        time.sleep(1)
        before = desk.screen()
        desk.xdotool("key h")
        until(lambda: (desk.screen() != before).any(axis=2).sum() > 50_000)
        desk.xdotool("key Escape")
        until(lambda: np.array_equal(desk.screen(), before))


@pytest.mark.rig
def test_a_gamepad_works_a_tool(desk):
    need("umockdev-run")

    def chord(setting, modifier, control):
        desk.ask(f"pad.send({modifier!r}, 1)")
        time.sleep(0.3)
        after = changes(desk, setting, lambda: desk.ask(f"pad.send({control!r}, 1)"))[1]
        desk.ask(f"pad.send({control!r}, 0), pad.send({modifier!r}, 0)")
        time.sleep(0.3)
        return after

    with desk.showing(gamepad.command_prefix(desk.folder)):
        assert chord("tool", "lb", "y") == "track"
        assert chord("pick", "lb", "rb") == ["23.5,23.5,20"]
        assert chord("knob", "rb", "right-stick-click") == 1
        assert chord("pick", "lb", "left-stick-click") is None
        assert changes(desk, "cursor", lambda: desk.ask("pad.send('left-x', 1)"))[1][0] > 23.5


@pytest.mark.rig
def test_gamepad(desk):
    need("umockdev-run")

    def push(setting, control, share=1):
        after = changes(desk, setting, lambda: desk.ask(f"pad.send({control!r}, {share})"))
        desk.ask(f"pad.send({control!r}, 0)")
        time.sleep(0.3)
        return after

    with desk.showing(gamepad.command_prefix(desk.folder), azimuth=0):
        assert push("scene", "b")[1] == "cube"
        assert push("eyes", "y")[1] == "both"
        for setting, control in {"time": "dpad-x", "zoom": "rt", "pan": "right-x"}.items():
            before, after = push(setting, control)
            assert after > before
        desk.ask("pad.send('lb', 1)")
        assert push("cut", "dpad-y")[1][0].startswith("time=..")
        assert push("balance", "dpad-x", -1)[1] < 0
        desk.ask("pad.send('lb', 0), pad.send('left-x', 0.05)")
        time.sleep(0.5)
        assert desk["azimuth"] == 0  # a resting stick turns nothing

        changes(desk, "azimuth", lambda: desk.ask("pad.send('left-x', 1)"))
        desk.ask("pad.unplug()")
        time.sleep(1)
        stopped_at = desk["azimuth"]
        time.sleep(0.5)
        assert desk["azimuth"] == stopped_at
        desk.ask("pad.plug_in()")
        time.sleep(1)
        assert push("play", "a")[1] is True
        desk.ask("pad.send('rb', 1)")
        assert [push(*pair)[1] for pair in {"blank": "a", "flat": "b", "swap": "x"}.items()] == [
            True
        ] * 3
        desk.ask("pad.send('rb', 0), pad.send('lb', 1)")
        assert push("tilt", "left-x")[1][0] > desk["azimuth"]
        assert push("tilt", "back")[1] is None  # undo


def test_the_demo_opens_playing_and_ends_with_the_next_command(desk):
    with desk.started(sys.executable, "-m", "stereoview", "demo", "--size", "640x360"):
        seen = set()
        until(lambda: seen.add(desk.screen().tobytes()) or len(seen) > 8)
        desk.xdotool("key q")
        assert "view YOUR_FILE" in desk.process.stdout.read()
        assert desk.process.wait() == 0
