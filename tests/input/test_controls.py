import numpy as np
import pytest

from stereoview.input.actions import ACTIONS, DEVICES
from stereoview.input.changes import Bounds
from stereoview.input.controls import Controls
from stereoview.scene.scale import Scale
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space

BOUNDS = Bounds(Space(np.arange(9), np.arange(9), np.arange(100), False), Scale(0, 4), (0, 4), True)
START = Settings().but(scene="cube", time=50, level=2, azimuth=0)


def applied(due, settings=START):
    for action, amount in due:
        settings = action.effect(settings, amount, BOUNDS)
    return settings


def held(device, control, frames, strength=1, modifiers=""):
    controls, due = Controls(), []
    controls.hold(device, control, strength, 0, modifiers)
    for now in np.linspace(0, 1, frames + 1):
        due += controls.take(now)
    controls.hold(device, control, 0, 1)
    return applied(due + controls.take(9))


@pytest.mark.parametrize("frames", [3, 30, 240])
def test_a_hold_moves_by_time_and_not_by_frame(frames):
    assert held("keys", "left", frames)["azimuth"] == pytest.approx(81)
    assert held("pad", "left-stick-x", frames, -0.5)["azimuth"] == pytest.approx(40.5)
    assert held("keys", "=", frames)["zoom"] == pytest.approx(2**1.5)
    assert held("keys", ".", frames)["time"] == 58
    assert held("keys", "tab", frames)["scene"] == "map"


def test_a_modifier_chooses_another_action():
    cut = held("pad", "dpad-down", 10, modifiers="lb+")
    assert cut["level"] == 2 and list(map(str, cut["cut"])) == ["time=..70.00%"]


def test_a_touchpads_small_scrolls_add_up_to_steps():
    controls = Controls()
    for _ in range(10):
        controls.move("shift+wheel", 0.25)
    assert applied(controls.take(0))["time"] == 52


def test_no_control_has_two_actions():
    controls = [
        (d, control) for action in ACTIONS for d in DEVICES for control in action.bindings(d)
    ]
    assert len(controls) == len(set(controls))


def test_no_run_of_actions_leaves_the_valid_settings():
    random, settings = np.random.default_rng(0), START
    changes = [action for action in ACTIONS if callable(action.effect)]
    for action in random.choice(changes, 3000):
        amount = random.choice([-40, -1, 1, 40]) if action.rate else 1
        settings = action.effect(settings, amount, BOUNDS)
        low, high = BOUNDS.space.kept(settings["cut"])
        assert (low < high).all() and 0 <= settings["level"] <= 4 and 0 <= settings["time"] < 100
