import numpy as np
import pytest
from shapes import ball, halves, to_linear

from stereoview.render.offscreen import Offscreen
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Layer, Patch, Picture
from stereoview.scene.layouts import frame_of
from stereoview.scene.room import Projector, Room
from stereoview.scene.settings import Settings

WARM, COOL, GREY, BLACK, WHITE = (200, 100, 50), (50, 100, 200), (128,) * 3, (0,) * 3, (255,) * 3


@pytest.fixture(scope="module")
def composed():
    offscreen = Offscreen()

    def picture(pixels):
        """Of an (H, W, 3) array, or of one colour."""
        pixels = np.broadcast_to(pixels, (4, 4, 3)) if np.ndim(pixels) == 1 else pixels
        size, opaque = pixels.shape[1::-1], np.dstack([pixels, np.full(pixels.shape[:2], 255)])
        patch = Patch(Rect(0, 0, *size), opaque.astype(np.uint8))
        return Picture(size, colours.BLACK, [Layer(pixel_view(size), [patch])])

    def compose(left, right, comparing=False, offset=(0, 0), **settings):
        pictures = picture(left), picture(right)
        return offscreen.pixels(
            frame_of(pictures, Settings().but(**settings).output, comparing, offset)
        ).astype(int)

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


def test_swap_exchanges_whole_pictures_labels_and_all(viewer):
    shown = viewer(ball(), ball(0.2), mode="sbs", level=1, overlay=True)
    before = halves(shown.snapshot())
    shown.set(swap=True)
    np.testing.assert_array_equal(halves(shown.snapshot()), before[::-1])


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


def to_srgb(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def halved(picture, axis):
    """Means of pairs in linear light; the pair's odd one out is dropped."""
    even = np.moveaxis(to_linear(picture), axis, 0)[: picture.shape[axis] // 2 * 2]
    return to_srgb(np.moveaxis((even[::2] + even[1::2]) / 2, 0, axis))


@pytest.mark.parametrize("shape", [(48, 64), (49, 65)])
@pytest.mark.parametrize("offset", [(0, 0), (0, 1), (7, 2)])
@pytest.mark.parametrize("swap", [False, True])
def test_every_layout_pixel_for_pixel(composed, shape, offset, swap):
    sent = np.random.default_rng(0).integers(0, 256, (2, *shape, 3))
    left, right = sent[::-1] if swap else sent
    y, x = np.indices(shape)[..., None] + np.reshape(offset[::-1], (2, 1, 1, 1))
    expected = {
        "left": left,
        "right": right,
        **dict.fromkeys(("sbs", "dual", "quad"), np.hstack([left, right])),
        "cross": np.hstack([right, left]),
        "top-bottom": np.vstack([left, right]),
        "sbs-half": np.hstack([halved(left, 1), halved(right, 1), 0 * left[:, : shape[1] % 2]]),
        "top-bottom-half": np.vstack([halved(left, 0), halved(right, 0), 0 * left[: shape[0] % 2]]),
        "rows": np.where(y % 2, right, left),
        "columns": np.where(x % 2, right, left),
        "checker": np.where((x + y) % 2, right, left),
        "hdmi": np.vstack([left, 0 * left[:2], right]),
    }
    for mode, pixels in expected.items():
        found = composed(*sent, offset=offset, mode=mode, swap=swap)
        np.testing.assert_allclose(found, pixels, atol=1.5, err_msg=mode)


@pytest.mark.parametrize(("size", "packed"), [((1920, 1080), 2205), ((1280, 720), 1470)])
def test_hdmi_frame_packing_has_its_standard_sizes(viewer, size, packed):
    assert viewer(ball(), mode="hdmi", size=size).snapshot().shape == (packed, size[0], 3)


@pytest.mark.parametrize(
    ("own", "other", "drive"),
    [(0, 255, 0), (255, 0, 255), (0, 0, 62), (255, 255, 250), (128, 255, 125)],
)
def test_crosstalk_drive(composed, own, other, drive):
    room = Room(mode="sbs", crosstalk=(0.05,) * 3)
    assert composed((own,) * 3, (other,) * 3, room=room)[0, 0] == pytest.approx([drive] * 3, abs=1)


@pytest.mark.parametrize("leak", [(0.02, 0.02, 0.02), (0.1, 0.1, 0.1), (0.03, 0.06, 0.09)])
def test_the_ghost_falls_tenfold_in_a_simulated_rig(composed, leak):
    own = np.random.default_rng(0).integers(0, 256, (32, 32, 3))
    own[:16] = 0  # bright on black is the hardest case

    def ghost(room):
        """How much the left eye's light changes when the right eye's picture turns white."""
        seen = []
        for other in (0, 255):
            left, right = map(to_linear, halves(composed(own, 0 * own + other, room=room)))
            seen.append(left + np.array(leak) * right)
        change = np.abs(seen[1] - seen[0])
        return np.array([change[:16].mean(axis=(0, 1)), change[16:].mean(axis=(0, 1))])

    assert (10 * ghost(Room(mode="sbs", crosstalk=leak)) < ghost(Room(mode="sbs"))).all()


def test_gain_and_flips_belong_to_one_projector(composed):
    picture = np.zeros((20, 30, 3), int)
    picture[3, 10] = 255
    room = Room(
        mode="sbs", left=Projector(flip_x=True, gain=(0.9, 1, 0.8)), right=Projector(flip_y=True)
    )
    left, right = halves(composed(picture, picture, room=room))
    assert np.argwhere(left.any(axis=2)).tolist() == [[3, 19]]
    assert left[3, 19] == pytest.approx((243, 255, 231), abs=1)
    np.testing.assert_array_equal(right, picture[::-1])


@pytest.mark.parametrize(
    ("corners", "middle"),
    [
        (((0, 0), (1, 0), (0.9, 1), (0.1, 1)), (100, 111.11)),  # bilinear would give 100, 100
        (((0.0015, 0), (1.0015, 0), (1.0015, 1), (0.0015, 1)), (100.3, 100)),
    ],
)
def test_the_warp_is_a_homography_true_to_a_fraction_of_a_pixel(composed, corners, middle):
    dot = np.zeros((200, 200, 3), int)
    dot[97:103, 97:103] = 255
    room = Room(mode="left", left=Projector(corners=corners))
    light = to_linear(composed(dot, dot, room=room))[..., 0]
    found = np.average(np.indices(light.shape).reshape(2, -1), 1, light.ravel())[::-1] + 0.5
    assert found == pytest.approx(middle, abs=0.06)
    assert not composed(0 * dot + 255, dot, room=room)[-1, 0].all() or corners[3][0] < 0.01


def test_a_room_can_put_the_right_eye_first_and_blank_is_black_despite_crosstalk(composed):
    left, right = halves(composed(WARM, COOL, room=Room(right_first=True)))
    assert (left == COOL).all() and (right == WARM).all()
    assert not composed(WARM, COOL, room=Room(crosstalk=(0.1,) * 3), blank=True).any()


def test_warp_crosstalk_and_anaglyph_cost_one_pass(composed, monkeypatch):
    from stereoview.render.renderer import Renderer

    areas, compose = [], Renderer._compose

    def record(self, pane, *more):
        areas.append(np.prod(pane.rect[2:]))
        compose(self, pane, *more)

    monkeypatch.setattr(Renderer, "_compose", record)
    bent = Projector(corners=((0.1, 0), (1, 0), (1, 1), (0, 1)), gain=(0.9,) * 3)
    for mode in ("anaglyph", "sbs", "rows"):
        areas.clear()
        picture = composed(
            WARM, COOL, room=Room(mode, crosstalk=(0.05,) * 3, left=bent), balance=0.2
        )
        assert sum(areas) == picture[..., 0].size


@pytest.mark.parametrize("glasses", ["red-cyan", "green-magenta", "amber-blue"])
def test_the_agreement_colours_stay_apart_in_anaglyph(composed, glasses):
    from skimage.color import deltaE_ciede2000, rgb2lab

    shown = [
        colour[:3] for colour in (colours.HIT, colours.MISS, colours.FALSE_ALARM, colours.WATER)
    ]
    seen = rgb2lab(
        np.array([composed(c, c, mode="anaglyph", glasses=glasses)[0, 0] for c in shown]) / 255
    )
    assert min(deltaE_ciede2000(seen[i], seen[j]) for i in range(4) for j in range(i)) > 20
