"""A talk in a real window: tours, the panel, the probe, and coming back after a crash."""

import json
import os
import sys
import time
import tomllib
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from rigs.desk import until
from shapes import discs, placed

from stereoview.scene.modes import WallMode

STEREOVIEW = sys.executable, "-m", "stereoview"


def steady(desk):
    """The screen, once it has not changed for a while and nothing is being made for it."""

    def worked():
        stat = Path(f"/proc/{desk.process.pid}/stat").read_bytes().rpartition(b")")[2].split()
        return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")

    def unchanged():
        before, seconds = desk.screen(), worked()
        time.sleep(0.6)
        return np.array_equal(before, desk.screen()) and worked() - seconds < 0.05

    until(unchanged)
    return desk.screen()


def test_a_tour_is_stored_stepped_by_a_clicker_and_resumed_after_a_crash(desk):
    placed(discs()).to_netcdf(desk.folder / "bloom.nc")
    last, tour = desk.folder / "state/stereoview/resume.toml", desk.folder / "talk.toml"

    def saved(name):
        return last.exists() and tomllib.loads(last.read_text("utf-8"))["settings"].get(name)

    def captions():
        stops = tour.exists() and tomllib.loads(tour.read_text("utf-8"))["stop"]
        return [stop["caption"] for stop in stops or ()]

    def press(keys, has_acted):
        desk.xdotool(f"key {keys}")
        until(has_acted)

    with desk.started(*STEREOVIEW, "view", "bloom.nc", "--size", "640x360", "--time", "2"):
        press("Return", lambda: captions() == [""])
        press("q b BackSpace e Return", lambda: captions() == ["qe"])
        press("period period", lambda: saved("time") == 4)
        press("Return", lambda: len(captions()) == 2)
        typing = steady(desk)
        press("Return", lambda: not np.array_equal(desk.screen(), typing))
        press("Return", lambda: len(captions()) == 3)
        press("Escape", lambda: len(captions()) == 2)  # taken back
    stops = tomllib.loads(tour.read_text("utf-8"))["stop"]
    assert [(s["caption"], s["time"][:10]) for s in stops] == [
        ("qe", "2020-01-03"),
        ("", "2020-01-05"),
    ]

    with desk.started(*STEREOVIEW, "view", "talk.toml", "--size", "640x360"):
        until(lambda: saved("caption") == "qe")
        desk.xdotool("key Next sleep 2 key equal")
        until(lambda: saved("time") == 4 and saved("zoom") > 1)
        before = steady(desk)
        desk.process.kill()
    until(lambda: not desk.windows())
    with desk.started(*STEREOVIEW, "view", "--resume"):
        until(lambda: np.array_equal(desk.screen(), before))
        desk.xdotool("key Prior")
        until(lambda: saved("caption") == "qe")


@pytest.mark.parametrize("mode", ["mono", "sbs-half"])
def test_the_panels_timeline_moves_time_and_its_drag_does_not_move_the_map(desk, mode):
    with desk.showing(mode=mode, panel=True, size=(1280, 720)):
        steady(desk)
        desk.xdotool(
            f"mousemove --window {desk.windows()[0]} 1200 78 sleep 0.3 mousedown 1 sleep 0.3"
        )
        desk.xdotool("mousemove_relative 75 0 sleep 0.5 mouseup 1")
        until(lambda: desk["time"] == 47)
        assert desk["pan"] == [0, 0]


def test_the_probe_appears_under_the_pointer_in_both_eyes(desk):
    with desk.showing(mode="sbs", overlay=False):
        desk.xdotool(f"mousemove --window {desk.windows()[0]} 960 180 sleep 3.5")
        before = steady(desk)
        desk.xdotool("key shift+t")
        until(lambda: desk["probe"])
        columns = np.flatnonzero((steady(desk) != before).any(axis=(0, 2)))
        left, right = np.array_split(columns, 2)
        np.testing.assert_array_equal(left + 640, right)


def test_every_mode_is_reached_while_running_and_quad_falls_back(desk):
    with desk.showing():
        for mode in get_args(WallMode)[1:]:
            desk.xdotool(f"windowfocus {until(desk.windows)[0]} key m")
            until(lambda mode=mode: desk["mode"] == mode)
            time.sleep(0.4)
        until(lambda: "this is anaglyph" in desk.errors.read_text())
        assert desk.process.poll() is None and "Traceback" not in desk.errors.read_text()
        desk.xdotool(
            f"windowsize {desk.windows()[0]} 1 1 sleep 0.5 windowsize {desk.windows()[0]} 333 201"
        )
        until(lambda: steady(desk).any())


def test_each_screen_row_keeps_its_eye_when_the_window_moves(desk):
    with desk.showing(mode="rows", balance=-1):
        for top in (100, 101):
            desk.xdotool(f"windowmove {desk.windows()[0]} 50 {top}")
            rows = np.flatnonzero(steady(desk).any(axis=(1, 2)))
            assert rows.tolist() == list(range(top + top % 2, top + 360, 2))


def test_hidpi_draws_physical_pixels(desk):
    with desk.showing(mode="rows", balance=-1, size=(800, 600)):
        # X11 has no scaling, so glfw is made to report the window's units as two pixels each.
        desk.ask("setattr(glfw, 'get_window_size', lambda window: (400, 300))")
        desk.ask("setattr(glfw, 'get_window_pos', lambda window: (0, 1))")
        desk.xdotool(f"windowmove {desk.windows()[0]} 0 2")
        lit = steady(desk).any(axis=2)
        assert lit[2:602:2, :800].all() and lit.sum() == 800 * 300


def test_doctor_lists_what_it_finds_with_cures(desk):
    report = json.loads(desk.run(*STEREOVIEW, "doctor", "--json"))
    found = {finding["topic"]: finding for finding in report["findings"]}
    assert report["can_render"] and found["monitor 1"]["found"].startswith("1400x800 at 0,0")
    assert "Extend" in found["projectors"]["cure"] and found["video"]["found"] == "installed"
