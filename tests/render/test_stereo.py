"""Depth, and the faults that other stereo viewers have."""

from typing import get_args

import numpy as np
import pytest
from scipy import ndimage
from shapes import DISTANCE, ball, centroid, discs, focal, halves, lit, placed, probability

from stereoview.app.staging import Moment
from stereoview.scene.camera import corners_of
from stereoview.scene.depth import parallax_at_infinity
from stereoview.scene.drawables import Text
from stereoview.scene.modes import Mode, eye_size
from stereoview.scene.room import Projector, Room

MONITOR, WALL = Room(screen_width=0.53, nearest_seat=0.65), Room(screen_width=4, nearest_seat=3)
CUBE = {"scene": "cube", "level": 1, "mode": "sbs"}
FRONT = CUBE | {"azimuth": 0, "elevation": 0}
UNPACKING = {
    "sbs": lambda p: np.split(p, 2, 1),
    "cross": lambda p: np.split(p, 2, 1)[::-1],
    "sbs-half": lambda p: np.split(p, 2, 1),
    "top-bottom": lambda p: np.split(p, 2),
    "top-bottom-half": lambda p: np.split(p, 2),
    "hdmi": lambda p: (p[:360], p[-360:]),
    "rows": lambda p: (p[::2], p[1::2]),
    "columns": lambda p: (p[:, ::2], p[:, 1::2]),
    "checker": lambda p: (p[::2, ::2], p[1::2, ::2]),
    "anaglyph": lambda p: (p[..., :1] > 60, p[..., 1:2] > 60),
}


def parallaxes(shown, points):
    """In pixels, positive behind the screen."""
    left, right = (picture.layers[0].view.pixels(points) for picture in shown.frame().pictures)
    return (right - left)[:, 0]


@pytest.mark.parametrize(
    ("room", "near", "far", "pixels"),
    [
        (MONITOR, 2, 4, (-41.1, 20.5)),
        (MONITOR, 2, np.inf, (-20.5, 41.1)),
        (WALL, 2, 4, (-15.1, 7.6)),
        (WALL, 1, 4, (-25.1, 3.1)),
        (WALL, 2, np.inf, (-12.0, 24.0)),
    ],
)
def test_the_depth_budget(room, near, far, pixels):
    apart = 1920 * parallax_at_infinity(room, 3, near, far)
    assert apart * (1 - 3 / np.array([near, far])) == pytest.approx(pixels, abs=0.06)


@pytest.mark.parametrize("room", [MONITOR, WALL, Room(screen_width=12, nearest_seat=8)])
def test_no_zoom_cut_or_turn_breaks_fusion_or_pumps_the_depth(viewer, room):
    shown, random = viewer(ball(), room=room, **CUBE), np.random.default_rng(0)
    degree, per_pixel = 2 * room.nearest_seat * np.tan(np.radians(0.5)), room.screen_width / 400
    for zoom in np.geomspace(0.01, 100, 30):
        box = (
            np.sort(random.uniform(0.3, 0.7, (2, 3)), axis=0)
            if zoom > 1
            else np.array([[0] * 3, [1] * 3])
        )
        cut = [
            f"{a}={100 * low}%..{100 * high}%" for a, (low, high) in zip("xyt", box.T, strict=True)
        ]
        shown.set(
            zoom=zoom,
            cut=cut,
            depth=1,
            azimuth=random.uniform(0, 360),
            pan=random.normal(0, 0.3, 2),
        )
        metres = parallaxes(shown, corners_of(box)) * per_pixel
        assert -degree <= metres.min() and metres.max() <= min(degree, 0.05)
        views = [picture.layers[0].view for picture in shown.frame().pictures]
        shown.set(azimuth=shown.settings["azimuth"] + 40, elevation=random.uniform(-90, 90))
        turned = [picture.layers[0].view for picture in shown.frame().pictures]
        spacings = [np.linalg.norm(a.position - b.position) for a, b in (views, turned)]
        assert spacings[0] == pytest.approx(spacings[1])
        shown.set(depth=4)
        assert parallaxes(shown, corners_of(box)).max() * per_pixel <= 0.063


def test_depth_scales_the_parallax_and_at_zero_the_eyes_agree_at_every_time(viewer):
    shown, near = viewer(ball(), **FRONT), np.array([[0.5, 0, 0.5]])
    usual = parallaxes(shown, near)
    shown.set(depth=0.5)
    assert usual < 0 and parallaxes(shown, near) == pytest.approx(usual / 2, rel=1e-3)
    for time in (0, 20, 47):
        shown.set(depth=0, overlay=True, time=time)
        np.testing.assert_array_equal(*halves(shown.snapshot()))


@pytest.mark.parametrize("mode", UNPACKING)
def test_in_each_layout_a_near_marker_is_further_left_in_the_right_eye(viewer, mode):
    shown = viewer(ball(0.08, (0.5, 0.1, 0.5)), size=(640, 360), **FRONT | {"mode": mode})
    left, right = map(centroid, UNPACKING[mode](shown.snapshot()))
    assert right[0] < left[0] - 0.5


@pytest.mark.parametrize("mode", UNPACKING)
def test_in_each_layout_both_eyes_hold_the_whole_caption(viewer, mode):
    shown = viewer(
        ball(), size=(640, 360), caption="Marée rouge à l'ouest", **FRONT | {"mode": mode}
    )
    eyes = [eye[-len(eye) // 12 :] for eye in UNPACKING[mode](shown.snapshot())]
    spans = [
        np.ptp(np.flatnonzero((eye > 0.5 * eye.max()).any(axis=(0, 2)))) / eye.shape[1]
        for eye in eyes
    ]
    assert spans[0] == pytest.approx(spans[1], abs=0.01) and spans[0] > 0.15


def test_a_caption_is_plain_text_with_its_accents(viewer):
    def drawn(caption):
        return viewer(ball(), caption=caption, size=(960, 540)).snapshot()

    np.testing.assert_array_equal(drawn("Mare\u0301e"), drawn("Marée"))
    assert not np.array_equal(drawn("Maree"), drawn("Marée"))
    layer = viewer(ball(), caption="<b>5%s {x}</b> $a_1$").frame().pictures[0].layers[-1]
    assert [d.text for d in layer.drawables if isinstance(d, Text)] == ["<b>5%s {x}</b> $a_1$"]


def test_labels_float_in_front_of_all_that_they_could_cover(viewer):
    shown = viewer(ball(), overlay=True, size=(1280, 720), caption="x" * 30, **CUBE)
    left, right = (
        np.argwhere(eye[-50:, :, 0] > 200)[:, 1].mean() for eye in halves(shown.snapshot())
    )
    assert right - left <= parallaxes(shown, corners_of(np.array([[0] * 3, [1] * 3]))).min()


@pytest.mark.parametrize(
    "mode", [mode for mode in UNPACKING if "half" in mode or mode in ("sbs", "cross", "top-bottom")]
)
@pytest.mark.parametrize("scene", ["map", "cube"])
def test_a_marker_probed_in_either_half_gives_the_same_cell(viewer, mode, scene):
    truth = np.zeros((9, 9, 9), "f4")
    truth[6, 2, 5] = 4
    bent = Projector(corners=((0.1, 0), (1, 0.05), (0.9, 1), (0, 1)), flip_x=True)
    shown = viewer(
        truth, truth / 2, size=(640, 360), scene=scene, level=1.5, room=Room(mode, left=bent)
    )
    shown.set(eyes="both")
    labels, count = ndimage.label(lit(shown.snapshot()))
    readings = [
        shown.probe(x + 0.5, y + 0.5)
        for y, x in ndimage.center_of_mass(labels > 0, labels, range(1, count + 1))
    ]
    assert [(r.cell, r.truth, r.sim) for r in readings] == [((6, 2, 5), 4, 2)] * 2


def test_a_cut_is_one_plane_for_both_eyes(viewer):
    shown = viewer(
        np.pad(np.full((8, 8, 8), 2.0), ((0, 1), (0, 0), (0, 0))),
        cut="x=..70%",
        size=(1200, 900),
        **FRONT,
    )
    for eye, picture in zip(halves(shown.snapshot()), shown.frame().pictures, strict=True):
        near, far = picture.layers[0].view.ray(np.flatnonzero(lit(eye)[450])[-1] + 1, 450)
        assert (near + (far - near) * near[1] / (near[1] - far[1]))[0] == pytest.approx(
            0.7, abs=0.002
        )


@pytest.mark.parametrize("angles", [(0, 0), (40, 25), (-130, -60)])
def test_a_tilted_plane_cuts_a_ball_in_a_filled_disc(viewer, angles):
    camera = {"azimuth": angles[0], "elevation": angles[1], "scene": "cube", "mode": "sbs"}
    shown = viewer(ball(0.4), probability(ball(0.4) >= 1), tilt=(*angles, -0.25), **camera)
    picture = halves(shown.snapshot())[1]
    radius = focal(300) * np.sqrt(0.4**2 - 0.25**2) / (DISTANCE + 0.25)
    assert np.sqrt(lit(picture).sum() / np.pi) == pytest.approx(radius, abs=1)
    assert (picture == picture[150, 200]).all(axis=2).sum() > 0.98 * lit(picture).sum()


def test_a_tilted_plane_and_the_box_cut_each_others_faces(viewer):
    values = np.full((6, 6, 6), 2.0)
    values[0, 5, 0] = 0.9
    shown = viewer(values, tilt=(90, 45, 0), **FRONT | {"mode": "mono"})
    covered = lit(shown.snapshot())
    assert covered.sum() == pytest.approx((focal(300) / (DISTANCE - 0.5)) ** 2 / 2, rel=0.02)
    assert covered[200, 150] and not covered[100, 250]


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_wipe_and_blink_give_both_eyes_one_picture_of_both_sides(viewer, scene):
    shown = viewer(ball(0.4), ball(0.2), scene=scene, level=1, mode="sbs", depth=0)
    sim, truth = halves(shown.snapshot())
    shown.set(eyes="both", blend="wipe", wipe=0.45)
    np.testing.assert_array_equal(
        halves(shown.snapshot()), [np.hstack([sim[:, :180], truth[:, 180:]])] * 2
    )
    shown.set(blend="blink")
    seen = [halves(shown._pixels(shown.settings, Moment(seconds=s)))[0] for s in np.arange(20) / 10]
    turns = [np.array_equal(picture, sim) for picture in seen]
    assert all(turn or np.array_equal(p, truth) for turn, p in zip(turns, seen, strict=True))
    assert np.count_nonzero(np.diff(turns)) == 3  # in two seconds: 1 Hz


def test_2d_gives_both_eyes_the_picture_of_mono(viewer):
    shown = viewer(ball(0.4), ball(0.2), overlay=True, **CUBE | {"mode": "mono"})
    mono = shown.snapshot()
    shown.set(mode="dual", flat=True)
    np.testing.assert_array_equal(halves(shown.snapshot()), [mono, mono])


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (101, 57)])
def test_every_layout_draws_at_odd_and_tiny_sizes(viewer, size):
    shown = viewer(placed(discs()), "automaton", size=size, overlay=True, scene="cube", eyes="both")
    for mode in get_args(Mode):
        shown.set(mode=mode)
        assert shown.snapshot().shape[1::-1] == shown.frame().size


def test_a_minimised_window_of_no_size_still_has_a_picture_in_every_layout():
    assert {eye_size(mode, (0, 0)) for mode in get_args(Mode)} == {(1, 1)}
