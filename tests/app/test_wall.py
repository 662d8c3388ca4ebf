"""Two projectors, as real X monitors under a window manager."""

import sys
import time

import numpy as np
import pytest
from rigs.desk import until
from shapes import ball, halves

from stereoview.scene.room import Projector, Room, load_room, room_path, save_room

pytestmark = pytest.mark.rig
DUAL = {"mode": "dual", "overlay": False}
STEREOVIEW = sys.executable, "-m", "stereoview"


@pytest.fixture
def eyes(viewer):
    return halves(
        viewer(ball(0.3), ball(0.15), level=1, time=20, size=(640, 360), **DUAL).snapshot()
    )


def showing(wall, *pictures):
    """Wait until the monitors, from the left, show these; None stands for anything."""

    def matches():
        screen = wall.screen()
        return all(
            p is None or np.array_equal(screen[:360, 640 * i : 640 * i + 640], p)
            for i, p in enumerate(pictures)
        )

    until(matches)


@pytest.mark.parametrize("span", [False, True])
def test_each_projector_shows_its_eye_after_flashing_its_letter(wall, eyes, span):
    with wall.showing(span=span, **DUAL):
        until(lambda: (wall.screen()[:360, :640] > 230).all(axis=2).sum() > 1000)
        showing(wall, *eyes)
        assert len(wall.windows()) == 2 - span
        wall.xdotool("key y sleep 2.5")
        showing(wall, *eyes[::-1])
        wall.xdotool("key b")
        showing(wall, 0 * eyes[0], 0 * eyes[0])


def test_full_screen_survives_focus_esc_and_one_q_and_keeps_the_screen_awake(wall, eyes):
    wall.run("xset", "s", "600")
    with wall.showing(**DUAL):
        showing(wall, *eyes)
        for window in wall.windows() * 2:
            wall.xdotool(f"windowactivate --sync {window} key Escape Escape Escape")
        wall.xdotool("key q sleep 2.5")
        showing(wall, *eyes)
        assert "timeout:  0 " in wall.run("xset", "q")
        assert wall.ask("glfw.get_input_mode(handle(0), glfw.CURSOR) == glfw.CURSOR_HIDDEN")
        assert wall.ask("glfw.get_window_attrib(handle(1), glfw.AUTO_ICONIFY)") == 0
        wall.xdotool("key q q")
        assert wall.process.wait(20) == 0
    assert "timeout:  600 " in wall.run("xset", "q")


def test_two_windows_wait_for_one_refresh_a_frame(wall):
    with wall.showing():
        wall.ask("(intervals := spy(glfw, 'swap_interval'))")
        wall.ask("viewer.set(mode='dual')")
        until(lambda: len(wall.windows()) == 2)
        until(lambda: wall.ask("sorted(intervals)") == [[0], [1]])


def test_an_unplugged_projector_gets_its_own_eye_back(wall, eyes):
    with wall.showing(**DUAL):
        showing(wall, *eyes)
        wall.plug(1, on=False)
        until(lambda: "No monitor of 640x360 at 640,0" in wall.errors.read_text())
        until(lambda: len(wall.windows()) == 1)
        wall.plug(1)
        showing(wall, *eyes)


def test_chosen_monitors_and_the_presenters_window_on_the_third(wall, eyes):
    wall.plug(2)
    with wall.showing(monitors=(3, 2), presenter=True, **DUAL):
        showing(wall, None, *eyes[::-1])
        wall.ask("viewer.set(blank=True)")
        showing(wall, None, 0 * eyes[0], 0 * eyes[0])
        preview = wall.screen()[:360, :480].astype(int)
        assert ((preview[..., 1] > 150) & (preview[..., 2] < 120)).sum() > 1000  # the yellow disc
        wall.ask("glfw.set_window_should_close(handle(2), True)")
        until(lambda: len(wall.windows()) == 2)
        assert wall.process.poll() is None


def test_a_profile_whose_monitor_is_absent_opens_a_window_and_says_why(wall):
    far = Projector(monitor=(5000, 0, 1920, 1080))
    save_room(Room(left=Projector(monitor=(0, 0, 640, 360)), right=far), room_path("hall"))
    with wall.showing(room="hall"):
        until(lambda: len(wall.windows()) == 2)
        until(lambda: "No monitor of 1920x1080 at 5000,0" in wall.errors.read_text())


def test_calibrating_on_the_wall_makes_a_room_that_view_uses(wall, eyes):
    with wall.started(*STEREOVIEW, "calibrate", "hall", "--monitors", "1,2"):
        until(lambda: len(wall.windows()) == 2)
        for keys in ("Right Return", "Right Return", "Return", "Return", "Return", "Return"):
            wall.xdotool(f"sleep 0.4 key {keys}")
        assert wall.process.wait(20) == 0 and "--room hall" in wall.process.stdout.read()
    room = load_room("hall")
    assert (room.left.monitor, room.right.monitor) == ((640, 0, 640, 360), (0, 0, 640, 360))
    with wall.showing(room="hall", overlay=False):
        until(
            lambda: (
                np.abs(wall.screen()[:360, :1280] - np.hstack([eyes[1], eyes[0][:, ::-1]])).max()
                <= 1
            )
        )
    with wall.started(*STEREOVIEW, "calibrate", "hall", "--check"):
        wall.xdotool("sleep 1 key Return Return n")
        assert wall.process.wait(20) == 1 and "Not right: ghosting" in wall.errors.read_text()


def test_a_paused_untouched_view_draws_nothing(wall, eyes):
    with wall.showing(**DUAL):
        showing(wall, *eyes)
        time.sleep(3)
        wall.ask("(swaps := spy(glfw, 'swap_buffers'))")
        time.sleep(2)
        assert wall.ask("len(swaps)") == 0


def test_monitors_name_the_eyes_whichever_comes_first_in_the_room(wall, eyes):
    save_room(Room(right_first=True), room_path("hall"))
    with wall.showing(room="hall", monitors=(2, 1), overlay=False):
        showing(wall, *eyes[::-1])
