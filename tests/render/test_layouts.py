import numpy as np
import pytest
from shapes import ball, halves, to_linear

from stereoview.render.offscreen import Offscreen
from stereoview.scene.drawables import Picture
from stereoview.scene.layouts import frame_of
from stereoview.scene.settings import Settings

WARM, COOL, GREY, BLACK, WHITE = (200, 100, 50), (50, 100, 200), (128,) * 3, (0,) * 3, (255,) * 3


@pytest.fixture(scope="module")
def composed():
    offscreen = Offscreen()

    def compose(left, right, comparing=False, **settings):
        pictures = tuple(Picture((4, 4), (*colour, 255), []) for colour in (left, right))
        return offscreen.pixels(frame_of(pictures, Settings().but(**settings).output, comparing))

    yield compose
    offscreen.close()


@pytest.mark.parametrize(
    ("left", "right", "comparing", "expected"),
    [
        (GREY, BLACK, False, [(131, 0, 0), (0, 133, 0), (137, 125, 0)]),
        (BLACK, GREY, False, [(0, 136, 135), (142, 0, 129), (0, 27, 139)]),
        (WARM, COOL, False, [(150, 75, 213), (71, 127, 194), (199, 90, 189)]),
        (WARM, COOL, True, [(128, 104, 104), (104, 128, 104), (128, 128, 104)]),
    ],
)
def test_anaglyph_is_dubois_and_grey_when_comparing(composed, left, right, comparing, expected):
    for glasses, colour in zip(("red-cyan", "green-magenta", "amber-blue"), expected, strict=True):
        pixel = composed(left, right, comparing, mode="anaglyph", glasses=glasses)[0, 0]
        assert pixel.tolist() == pytest.approx(colour, abs=1)


def test_balance_dims_one_channel_in_linear_light(composed):
    left, right = halves(composed((255, 128, 0), WARM, mode="sbs", balance=0.5))
    assert left[0, 0] == pytest.approx((188, 92, 0), abs=1) and (right == WARM).all()


@pytest.mark.parametrize("mode", ["sbs", "dual"])
def test_the_right_channel_is_dark_at_balance_minus_one(viewer, mode):
    shown = viewer(ball(), ball(0.2), mode=mode, level=1, overlay=True)
    left_before = halves(shown.snapshot())[0]
    shown.set(balance=-1)
    left, right = halves(shown.snapshot())
    assert not right.any() and np.array_equal(left, left_before)


def test_a_comparing_anaglyph_sends_the_simulation_to_red_alone(viewer):
    picture = viewer(ball(0.05), ball(0.3), mode="anaglyph", scene="cube", level=1).snapshot()
    assert picture[150, 170, 0] > 100 and not picture[150, 170, 1:].any()


def test_in_mono_balance_fades_to_one_side(viewer):
    shown = viewer(ball(0.3), ball(0.15), scene="cube", level=1)
    both = to_linear(shown.snapshot())
    alone = viewer(ball(0.15), scene="cube", level=1).snapshot()
    shown.set(balance=-0.5)
    np.testing.assert_allclose(
        to_linear(shown.snapshot()), (both + to_linear(alone)) / 2, atol=0.01
    )
