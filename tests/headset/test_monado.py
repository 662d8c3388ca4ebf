"""On the real Monado runtime, from its compositor's pixels. OpenXR's validation layer is on."""

import json
import math
import sys
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest
from rigs.desk import until
from rigs.monado import HEAD, SCREEN, monado_in, turn
from shapes import centroid

from stereoview.render.context import headless_context, others_set_aside
from stereoview.render.headset.life import HeadsetGone
from stereoview.render.headset.runtime import NO_HEADSET, Runtime
from stereoview.scene import colours
from stereoview.scene.drawables import Picture
from stereoview.scene.layouts import frame_of
from stereoview.scene.profiles import PROFILES, SIMPLE
from stereoview.scene.settings import Output

pytestmark = pytest.mark.vr

# Monado's simulated headset: 85 degrees across each half of a 13 x 7 cm screen, eyes 63 mm apart.
EYE = SCREEN[0] // 2, SCREEN[1]
FOCAL = EYE[0] / 2 / math.tan(math.radians(85 / 2)) * np.array([1, 0.13 / 960 / (0.07 / 540)])
APART = 0.063
# The table: a unit cube's side, and its middle, in OpenXR's terms. The driven viewer shows a ball.
SIDE = 0.8 / math.sqrt(2)
MIDDLE = np.array([0, 1.6 - 0.62 + SIDE / 2, -0.9])
RADIUS = 0.3 * SIDE
BARE = {"mode": "vr", "scene": "cube", "overlay": False, "size": (320, 180)}


@pytest.fixture
def monado(tmp_path, monkeypatch):
    with monado_in(tmp_path, 100) as monado:
        checking = {
            "XR_ENABLE_API_LAYERS": "XR_APILAYER_LUNARG_core_validation",
            "XR_CORE_VALIDATION_EXPORT_TYPE": "text",
            "XR_CORE_VALIDATION_FILE_NAME": str(log := tmp_path / "validation.txt"),
        }
        for name, value in (monado.env | checking).items():
            monkeypatch.setenv(name, value)
        yield monado
    told = log.read_text()
    assert "Layer is initialized" in told and "VALID_ERROR" not in told and "WARN" not in told, told


@pytest.fixture
def worn(monado, desk):
    """Opens a viewer, and waits until the wearer sees it."""

    @contextmanager
    def showing(**settings):
        with desk.showing(**BARE | settings):
            until(lambda: desk.ask("wearer()._is_placed"), 120)
            until(lambda: areas(monado).all(), 120)
            yield desk
        assert "Traceback" not in desk.errors.read_text()

    return showing


@contextmanager
def session():
    """A headset in this process, on an EGL context."""
    from stereoview.render.headset.session import Headset
    from stereoview.render.renderer import Renderer

    with others_set_aside(), closing(headless_context()) as context:
        context.make_current()
        with closing(Headset(Runtime(), Renderer())) as headset:
            yield headset


def beat(headset, backgrounds=(colours.BLACK,) * 2, balance=0, scale=1):
    """One frame of flat colours. Returns the hands."""
    headset.poll()
    if not headset.life.running:
        return None
    headset.wait()
    hands, sights = headset.hands(), headset.sights(scale)
    pictures = sights and tuple(Picture(sights[0].size, colour, []) for colour in backgrounds)
    headset.submit(sights and frame_of(pictures, Output("sbs", balance=balance), True))
    return hands


def expected(point, head=HEAD, heading=0, radius=RADIUS):
    """Where each eye's screen shows the middle of a ball's outline, which is an ellipse."""
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    x, y, z = np.subtract(point, head)
    right, ahead = cos * x - sin * z, -(sin * x + cos * z)
    aside = np.array([(right + APART / 2, -y), (right - APART / 2, -y)])
    return np.divide(EYE, 2) + FOCAL * aside * ahead / (ahead**2 - radius**2)


def coloured(picture):
    """The data is, and the hands are not."""
    return np.ptp(picture, axis=2, keepdims=True) > 24


def areas(monado):
    return np.array([coloured(eye).sum() for eye in monado.eyes()])


def centres(pictures):
    shown = map(coloured, pictures)
    return np.array([centroid(one) if one.any() else (np.nan, np.nan) for one in shown])


def shows_ball_at(monado, *place, **how):
    wanted = expected(*place, **how)
    try:
        until(lambda: np.abs(centres(monado.eyes()) - wanted).max() < 1.5)
    except AssertionError:
        np.testing.assert_allclose(centres(monado.eyes()), wanted, atol=1.5)


def frames_pass(desk, count=3):
    desk.ask("(sent := spy(type(wearer().headset), 'submit')) and 0")
    until(lambda: desk.ask("len(sent)") >= count)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_each_eye_gets_its_own_picture_and_a_known_grey_comes_out_right(monado, scale):
    def shows(*colours):
        return all(
            np.abs(eye[20:-20, 20:-20] - colour).max() <= 1
            for eye, colour in zip(monado.eyes(), colours, strict=True)
        )

    grey, orange = (128, 128, 128, 255), (204, 51, 0, 255)
    with session() as headset:
        assert headset.size == (960, 1080)
        until(lambda: beat(headset, (grey, orange), 0, scale) and shows(grey[:3], orange[:3]))
        # Half the light of 128 is 92.
        until(lambda: beat(headset, (grey, grey), 0.5, scale) and shows(92, 128))


@pytest.mark.parametrize("profile", [name for name in PROFILES if "vive" not in name])
def test_each_profiles_bindings_bring_input(monado, monkeypatch, profile):
    """Offered one profile alone, Monado has its Index controllers stand in for that kind.

    They cannot for a Vive's. Its paths are checked, like the others', as any session opens.
    """
    monkeypatch.setattr("stereoview.render.headset.controllers.PROFILES", [profile])
    main = "select" if "simple" in profile else "trigger"
    with session() as headset:
        monado.move(right={"trigger": 1, "click": True, "position": (0.1, 1.2, -0.3)})
        until(lambda: (hands := beat(headset)) and hands[1].inputs.get(main))
        beat(headset)
        assert headset.profile == profile
        assert beat(headset)[1].pose[3, :3] == pytest.approx((0.1, 0.3, 1.2))


def test_a_headset_that_never_tracks_its_position_has_not_lost_it(monado):
    monado.stop()
    monado.start(remote=False)
    with session() as headset:
        until(lambda: beat(headset) and headset.life.listening)
        until(lambda: beat(headset)[0].pose is not None and headset.profile == SIMPLE)
        assert headset.life.watched and not headset._had_position


def test_a_session_that_is_ended_stops_its_frames_and_is_not_sought_again(monado):
    import xr

    with session() as headset:
        until(lambda: beat(headset) and headset.life.listening)
        xr.request_exit_session(headset._session)
        with pytest.raises(HeadsetGone) as gone:
            until(lambda: beat(headset) and False)
        assert not gone.value.may_return and not headset.life.running


@pytest.mark.parametrize("surfaces", ["cpu", "gl"])
def test_disparity_fits_the_poses_as_the_head_walks_round(monado, worn, surfaces):
    with worn(surfaces=surfaces, eyes="truth"):
        shows_ball_at(monado, MIDDLE)
        for head, heading in (((0.1, 1.3, -0.35), 0), ((0.9, 1.4, -0.8), 80), ((0, 1.2, -2), 170)):
            monado.move(head={"position": head, "orientation": turn(heading)})
            shows_ball_at(monado, MIDDLE, head=head, heading=heading)
            seen, wanted = centres(monado.eyes()), expected(MIDDLE, head, heading)
            assert seen[0] - seen[1] == pytest.approx(wanted[0] - wanted[1], abs=1)


def test_each_eye_is_drawn_with_the_runtimes_own_uneven_field_of_view(monado, worn):
    with worn(eyes="truth") as desk:
        eyes = [
            ((-0.9, 0.5, 0.4, -0.8), (0, 0, 0, 1), (-APART / 2, 0, 0), 0),
            ((-0.5, 0.9, 0.4, -0.8), (0, 0, 0, 1), (APART / 2, 0, 0), 0),
        ]
        desk.ask("(staged := spy(type(wearer()._outlook), 'frame')) and 0")
        monado.move(head={"eyes": tuple(eyes), "uses_eyes": True})
        uneven = pytest.approx(np.tan([-0.9, 0.5, -0.8, 0.4]), abs=1e-5)
        until(lambda: desk.ask("staged and staged[-1][3][0].tangents") == uneven)
        frames_pass(desk)
        shows_ball_at(monado, MIDDLE)


def test_both_eyes_agree_until_each_is_given_its_own_dataset(monado, worn):
    with worn() as desk:
        both = areas(monado)
        assert both[0] == pytest.approx(both[1], rel=0.03)
        monado.move(left={"stick": (-1, 0)})
        until(lambda: desk["balance"] == -1)
        until(lambda: np.allclose(areas(monado) / both, 0.25, atol=0.03))  # a ball half as wide
        monado.move(left={"stick": (0, 0), "stick_click": True})
        until(lambda: desk["balance"] == 0)
        desk.ask("viewer.set(eyes='compare')")
        until(lambda: np.allclose(areas(monado) / both, (0.25, 1), atol=0.03))


def test_hands_move_scale_cut_and_recentre(monado, worn):
    with worn(eyes="truth") as desk:
        monado.move(right={"position": (0.1, 1.3, -0.5), "squeeze": 1})
        frames_pass(desk)
        monado.move(right={"position": (-0.1, 1.5, -0.6)})
        shows_ball_at(monado, moved := MIDDLE + np.array([-0.2, 0.2, -0.1]))
        monado.move(right={"orientation": turn(30)})
        until(lambda: desk["carried"][3] == pytest.approx(30, abs=0.01))
        monado.move(right={"orientation": turn(0)})

        def hold(half):
            ends = (tuple(moved + np.array([x, 0, 0])) for x in (-half, half))
            monado.move(
                **{s: {"position": at} for s, at in zip(("left", "right"), ends, strict=True)}
            )
            frames_pass(desk)

        frames_pass(desk)
        monado.move(right={"squeeze": 0})
        hold(0.2)
        monado.move(left={"squeeze": 1}, right={"squeeze": 1})
        frames_pass(desk)
        hold(0.1)
        assert desk["zoom"] == pytest.approx(0.5)
        half = np.sqrt(FOCAL.prod()) * RADIUS / 2 / -moved[2]  # a coarse picture blurs its rim
        until(lambda: np.sqrt(areas(monado)[0] / np.pi) == pytest.approx(half, abs=2))
        shows_ball_at(monado, moved, radius=RADIUS / 2)

        # The wearer turns to a new place, and brings the table there.
        monado.move(left={"squeeze": 0}, right={"squeeze": 0})
        monado.move(head={"position": (2, 1.6, 1), "orientation": turn(90)}, right={"b": True})
        shows_ball_at(monado, MIDDLE)
        assert (desk["zoom"], desk["carried"]) == (1, None)

        # A plane held at the ball's middle, facing the wearer's right, takes away its left half.
        whole = areas(monado)[0]
        hand = {"position": (1.1, 1.2, 1.1), "orientation": turn(0), "trigger": 1}
        monado.move(left=hand)
        until(lambda: desk["tilt"])
        monado.move(left={"trigger": 0, "active": False})
        until(lambda: 0.45 < areas(monado)[1] / whole < 0.6)
        assert centres(monado.eyes())[1, 0] > expected(MIDDLE)[1, 0] + 12


def test_sticks_buttons_and_keys_share_the_actions_and_the_trigger_probes(monado, worn):
    with worn() as desk:
        monado.move(right={"stick": (1, 0)})
        until(lambda: desk["time"] > 22)
        monado.move(right={"stick": (0, 1)})
        until(lambda: desk["level"] > 1)
        monado.move(right={"stick": (0, 0)})
        frames_pass(desk)
        desk.ask("viewer.set(level=1, time=24)")
        monado.move(right={"position": tuple(MIDDLE + np.array([0, 0, 0.5])), "trigger": 1})
        reading = "(r := wearer()._presence.reading) and r.truth"
        until(lambda: desk.ask(reading) == pytest.approx(1, abs=0.03))
        monado.move(left={"b": True}, right={"trigger": 0})
        until(lambda: desk["scene"] == "map")
        desk.xdotool("key Tab equal")
        until(lambda: desk["scene"] == "cube" and desk["zoom"] > 1)


def test_the_room_has_its_own_colours_and_a_horizon_that_only_the_head_moves(monado, worn):
    def horizon():
        edge = monado.eyes()[0][:, 3:12]
        return (
            np.abs(edge - colours.BACKGROUND[:3]).max(axis=2).mean(axis=1)[200:300].argmax() + 200
        )

    with worn(overlay=True, hints=False) as desk:
        x, y = expected((0.42, 1.6 - 0.62, -0.68), radius=0)[0].astype(int)
        until(lambda: np.abs(monado.eyes()[0][y, x] - (30, 36, 48)).max() <= 1)
        assert horizon() == pytest.approx(EYE[1] / 2 + 2, abs=2)
        desk.ask("viewer.set(azimuth=40, elevation=70)")
        frames_pass(desk)
        assert horizon() == pytest.approx(EYE[1] / 2 + 2, abs=2)


def test_the_wall_follows_in_its_own_layout_and_does_not_roll(monado, worn):
    def walls():
        return centres(np.split(desk.screen()[:180, :640], 2, axis=1))

    with worn(mirror="sbs", eyes="truth") as desk:
        until(lambda: np.allclose(walls(), (160, 90), atol=4))
        monado.move(head={"orientation": turn(30)})
        until(lambda: walls()[0][0] > 190)
        until(lambda: np.allclose(*walls(), atol=3))
        monado.move(head={"orientation": turn(40, (0, 0, 1))})
        until(lambda: np.allclose(walls(), (160, 90), atol=(12, 6)))
        assert desk.ask("wearer().audience.camera.pose[0, 2]") == pytest.approx(0)


def test_frames_go_on_while_content_is_being_made(monado, worn):
    with worn(eyes="truth") as desk:
        desk.ask("(held := hold_content()) and 0")
        desk.ask("viewer.set(level=1.1)")
        until(lambda: desk.ask("loops[0][0]._job.busy_for"))
        monado.move(head={"position": (head := (0.3, 1.4, 0))})
        shows_ball_at(monado, MIDDLE, head=head)
        before = areas(monado)[0]
        desk.ask("held.set()")
        until(lambda: areas(monado)[0] < 0.6 * before)


def test_another_program_takes_the_headset_and_gives_it_back(monado, worn):
    with worn(eyes="truth") as desk:
        monado.move(right={"stick": (1, 0), "squeeze": 1, "position": (0, 1.3, -0.5)})
        until(lambda: desk["time"] > 20)
        with session() as other:
            until(lambda: beat(other) and other.life.listening)
            until(lambda: beat(other) and not desk.ask("wearer().headset.life.watched"))
            desk.ask("viewer.set(time=3)")
            monado.move(right={"position": (0.4, 1.3, -0.5)})
            frames_pass(desk, 20)
            desk.xdotool("key period")
            until(lambda: desk["time"] == 4)
            monado.move(right={"stick": (0, 0)})
        until(lambda: desk.ask("wearer().headset.life.listening"))
        shows_ball_at(monado, MIDDLE)
        assert desk["time"] == 4


def test_a_controller_that_loses_tracking_lets_go(monado, worn):
    with worn(eyes="truth") as desk:
        monado.move(right={"squeeze": 1, "position": (0, 1.3, -0.5)})
        frames_pass(desk)
        monado.move(right={"active": False})
        frames_pass(desk)
        monado.move(right={"active": True, "position": (0.5, 1, 0)})
        frames_pass(desk)
        assert not np.any(desk["carried"])
        shows_ball_at(monado, MIDDLE)


def test_the_runtimes_own_recentring_brings_the_table(monado, worn):
    with worn(eyes="truth"):
        monado.move(head={"position": (1, 1.6, 1), "orientation": turn(120)})
        until(lambda: not areas(monado).any())
        monado.compositor.run("monado-ctl", "-c")
        shows_ball_at(monado, MIDDLE)


def test_the_window_and_the_settings_outlive_a_crash_and_the_headset_returns(monado, worn):
    with worn(eyes="truth") as desk:
        desk.ask("viewer.set(carried=(0.2, 0, 0, 0))")
        before = desk.ask("repr(viewer.settings)")
        monado.stop()
        until(lambda: "has gone" in desk.errors.read_text())
        time.sleep(3)  # long enough for it to look for the runtime in vain
        assert desk.ask("repr(viewer.settings)") == before and desk.screen().any()
        desk.xdotool("key period")
        until(lambda: desk["time"] == 21)
        monado.start()
        shows_ball_at(monado, MIDDLE + np.array([0.2, 0, 0]))
        desk.xdotool("key q")
        assert desk.process.wait(30) == 0


def test_leaving_from_the_headset_or_the_keys_hands_over_to_the_wall(monado, worn):
    with worn(eyes="truth", mirror="anaglyph") as desk:
        desk.ask("__import__('xr').request_exit_session(wearer().headset._session)")
        until(lambda: desk["mode"] == "anaglyph")
        until(lambda: "Shift+H" in desk.errors.read_text())
        assert desk["time"] == 20
        desk.xdotool("key shift+h")
        until(lambda: desk.ask("wearer() and wearer()._is_placed"))
        shows_ball_at(monado, MIDDLE)
        desk.xdotool("key shift+h")
        until(lambda: desk.ask("wearer()") is None and desk["mode"] == "anaglyph")
        monado.stop()
        desk.xdotool("key shift+h")
        until(lambda: NO_HEADSET in desk.errors.read_text() and desk["mode"] == "anaglyph")


def test_view_and_doctor_agree_on_the_headset(monado, desk):
    def finding():
        told = desk.run(sys.executable, "-m", "stereoview", "doctor", "--json")
        return next(one for one in json.loads(told)["findings"] if one["topic"] == "headset")

    desk.env |= {"COLUMNS": "400"}
    assert "Monado" in finding()["found"] and not finding()["cure"]
    monado.stop()
    viewed = desk.run("sh", "-c", f"{sys.executable} -m stereoview view bloom.nc --mode vr 2>&1")
    assert finding()["cure"] == NO_HEADSET and NO_HEADSET in viewed and viewed.count("\n") == 1
