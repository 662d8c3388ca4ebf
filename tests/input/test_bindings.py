import pytest

from stereoview import SettingError
from stereoview.input.actions import ACTIONS, DEVICES
from stereoview.input.bindings import load_actions
from stereoview.input.controls import Controls
from stereoview.stored import config_dir, toml_text, write_text


def loaded(text):
    write_text(config_dir() / "bindings.toml", f"version = 1\n{text}")
    return load_actions(None)


def test_a_binding_takes_its_control_from_the_action_that_had_it():
    controls = Controls(
        loaded('[keys]\nblank = "Space"\nzoom = ["f5", "f6"]\n[pad]\nnext = "rb+rt"')
    )
    for device, control, modifier in (
        ("keys", "space", ""),
        ("keys", "b", ""),
        ("keys", "f5", ""),
        ("pad", "rt", "rb+"),
    ):
        controls.hold(device, control, 1, 0, modifier)
    assert [(a.name, amount > 0) for a, amount in controls.take(0)] == [
        ("blank", True),
        ("zoom", False),
        ("next", True),
    ]


def test_every_default_could_be_written_by_a_user():
    assert (
        loaded(toml_text({d: {a.name: getattr(a, d) for a in ACTIONS} for d in DEVICES})) == ACTIONS
    )


def test_a_talk_needs_nothing_but_the_gamepad():
    assert {action.name for action in ACTIONS if not action.pad} == {
        "headset",
        "recentre",
        "panel",
        "probe",
        "dismiss",
        "quit",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[keys]\nfly = "a"', "keys.fly: there is no such action"),
        ('[pad]\nplay = "z"', "pad.play: 'z' is not one"),
        ('[keys]\nzoom = "z"', "keys.zoom: give two"),
        ('[pad]\nplay = "left-stick-x"', "pad.play: .*needs a button"),
        ('[keys]\nplay = "z"\nblank = "z"', "keys.blank: 'z' is already given to play"),
        ('[joystick]\nplay = "a"', "joystick"),
    ],
)
def test_a_broken_file_names_the_file_and_the_key(text, cause):
    with pytest.raises(SettingError, match=f"bindings.toml.*{cause}"):
        loaded(text)
