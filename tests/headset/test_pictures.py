from typing import get_args

import numpy as np
import pandas as pd
import pytest
from shapes import ball, centroid, discs, halves, lit, placed, to_linear

from stereoview.app.comparison import Comparison
from stereoview.app.content import ContentMaker
from stereoview.app.headset import room
from stereoview.app.headset.audience import Audience
from stereoview.app.headset.outlook import Outlook, Presence, standing_sights
from stereoview.app.headset.stage import content_settings, table_of
from stereoview.app.page import page_of
from stereoview.app.settling import settled
from stereoview.app.staging import Moment
from stereoview.render.offscreen import Offscreen
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Dots, Layer, Lines, Patch, Picture, Signs, Text
from stereoview.scene.layouts import frame_of
from stereoview.scene.mirror import sights_from
from stereoview.scene.modes import WallMode, output_size
from stereoview.scene.poses import carry, looking
from stereoview.scene.settings import Output, Settings

SIZE = 400, 300
VR = {"mode": "vr", "scene": "cube", "level": 1, "size": SIZE}


@pytest.fixture(scope="module")
def pixels():
    offscreen = Offscreen()
    yield offscreen.pixels
    offscreen.close()


def made(truth, sim=None, **settings):
    comparison = Comparison(truth, sim)
    wanted = settled(comparison, Settings().but(**VR | {"surfaces": "cpu"} | settings))
    return ContentMaker(comparison).make(content_settings(wanted)), wanted


def seen(content, settings, head, size=SIZE):
    sights = sights_from(head, size, 0.8, 0.063)
    return Outlook().frame(content, settings, sights, Moment(), Presence())


def signs_in(picture):
    return [d for layer in picture.layers for d in layer.drawables if isinstance(d, Signs)]


def words_on(sign):
    return [d.text for layer in sign.picture.layers for d in layer.drawables if isinstance(d, Text)]


@pytest.mark.parametrize("surfaces", ["cpu", "gl"])
def test_a_snapshot_is_both_eyes_of_a_standing_head(viewer, surfaces):
    shown = viewer(ball(0.2, (0.7, 0.3, 0.6)), surfaces=surfaces, **VR)
    content, settings = made(ball(cells=4))
    middle = carry(np.array([0.7, 0.3, 0.6]), table_of(content, settings).to_room)
    pictures = halves(shown.snapshot())
    for picture, sight in zip(pictures, standing_sights(SIZE), strict=True):
        assert centroid(picture) == pytest.approx(sight.view().pixels(middle), abs=0.7)
    assert centroid(pictures[0])[0] - centroid(pictures[1])[0] > 5
    assert shown.probe(*centroid(pictures[1]) + np.array([SIZE[0], 0])).truth >= 1


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_both_eyes_get_both_datasets_unless_one_each_is_chosen(viewer, scene):
    truth, sim = ball(0.15, (0.25, 0.5, 0.5)), ball(0.15, (0.75, 0.5, 0.5))
    shown = viewer(truth, sim, **VR | {"scene": scene, "azimuth": 0, "time": 24})
    for picture in halves(shown.snapshot()):
        warmth = picture[..., 0] - picture[..., 2]
        assert (warmth[:, :200] > 60).sum() > 30 and (warmth[:, 200:] < -40).sum() > 30
    alone = []
    for side in ("sim", "truth"):
        shown.set(eyes=side)
        alone.append(halves(shown.snapshot()))
    shown.set(eyes="compare", swap=True, blank=True)
    np.testing.assert_array_equal(halves(shown.snapshot()), [alone[0][0], alone[1][1]])


@pytest.mark.parametrize(("sense", "side"), [(-1, "sim"), (1, "truth")])
def test_balance_fades_both_eyes_to_one_dataset_in_linear_light(viewer, sense, side):
    shown, pictures = viewer(ball(0.2), ball(0.25, (0.6, 0.5, 0.5)), **VR), []
    for share in (0, 0.25, 1):
        shown.set(balance=sense * share)
        pictures.append(to_linear(shown.snapshot()))
    np.testing.assert_allclose(pictures[1], 0.75 * pictures[0] + 0.25 * pictures[2], atol=0.01)
    shown.set(balance=0, eyes=side)
    np.testing.assert_array_equal(to_linear(shown.snapshot()), pictures[2])


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_the_wipe_is_a_line_on_the_table_and_not_on_the_screen(pixels, scene):
    content, settings = made(
        ball(), 0 * ball(), blend="wipe", overlay=False, scene=scene, azimuth=0
    )
    table = table_of(content, settings)
    behind = seen(content, settings, looking(table.middle + np.array([0, 0.6, 0.5]), 180, -40))
    picture = halves(pixels(behind))[0]
    bright = picture.max(axis=2) > 120
    line = behind.pictures[0].layers[1].view.pixels(table.box.mean(axis=0))[0]
    assert bright[:, : int(line) - 8].sum() > 300 and not bright[:, int(line) + 8 :].any()


def test_what_is_behind_the_eye_is_not_drawn_in_front_of_it(pixels):
    view = sights_from(looking((0, 0, 1)), (100, 100), 1, 0)[0].view()
    lines = Lines(np.array([[(0, -5, 0), (0, 5, 0)], [(-1, -2, 1), (1, -2, 1)]]), colours.INK, 2)
    dots = Dots(np.array([(0.5, -1, 0.5)]), colours.INK, 6)
    picture = Picture((100, 100), colours.BLACK, [Layer(view, [lines, dots])])
    rows, columns = np.nonzero(lit(pixels(frame_of((picture, picture), Output(), False))))
    assert (rows.min(), rows.max()) == pytest.approx((60, 99), abs=1) and np.ptp(columns) <= 3


def test_signs_show_their_own_part_upright_and_in_its_true_colour(pixels):
    patches = [
        Patch(Rect(0, 0, 32, 16), (128, 128, 128, 255)),
        Patch(Rect(32, 0, 32, 32), room.TOP),
    ]
    face = Picture((64, 32), colours.CLEAR, [Layer(pixel_view((64, 32)), patches)])
    frames = np.array([[(x / 20 - 1, 1, 0.5), (0.05, 0, 0), (0, 0, -1)] for x in range(40)])
    signs = Signs("grey", face, np.tile((8, 0, 2, 32), (40, 1)), frames)
    view = sights_from(looking((0, 0, 0)), (100, 100), 1, 0)[0].view()
    picture = Picture((100, 100), colours.BLACK, [Layer(view, [signs])])
    drawn = pixels(frame_of((picture, picture), Output(), False))
    assert (drawn[26:48] == 128).all() and not drawn[52:].any() and not drawn[:24].any()


def test_labels_and_cards_stay_put_as_the_head_turns_and_are_large_enough_to_read():
    content, settings = made(placed(discs()), placed(discs()), tool="tune", caption="A caption")
    head = np.array([0, 0, 1.6])
    first, turned = (seen(content, settings, looking(head, *a)) for a in ((0, 0), (50, -30)))
    signs = signs_in(first.pictures[0])
    for others in (first.pictures[1], turned.pictures[0]):
        for sign, other in zip(signs, signs_in(others), strict=True):
            np.testing.assert_allclose(sign.frames, other.frames, atol=1e-9)
    words = {text for sign in signs for text in words_on(sign)}
    assert {"A caption", "Hit: both", "84°W", "Recentre the table", "Growth"} <= words
    for sign in signs:
        texts = [d for layer in sign.picture.layers for d in layer.drawables if isinstance(d, Text)]
        metres = np.linalg.norm(sign.frames[:, 2], axis=1) / sign.parts[:, 3]
        away = np.linalg.norm(sign.frames[:, 0] + sign.frames[:, 1:].sum(axis=1) / 2 - head, axis=1)
        assert all((np.degrees(text.size * metres / away) > 0.95).all() for text in texts)


def test_labels_do_not_flicker_between_sides_as_a_head_sways():
    content, settings = made(placed(discs()))
    outlook, middle = Outlook(), table_of(content, settings).middle

    def labelled(degrees):
        place = middle + np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees)), 0.4])
        sights = sights_from(looking(place, degrees), SIZE, 1, 0.063)
        picture = outlook.frame(content, settings, sights, Moment(), Presence()).pictures[0]
        frames = np.concatenate([s.frames for s in signs_in(picture) if s.name == "labels"])
        return len(frames), frames[:, 0].mean(axis=0)

    for degrees in range(0, 90, 1):
        labelled(degrees + 0.5), labelled(degrees)
        (count, place), (again, swayed) = labelled(degrees + 0.5), labelled(degrees)
        assert count == again and np.linalg.norm(place - swayed) < 0.01


def test_the_horizon_is_where_the_head_puts_it_whatever_the_camera_says(pixels):
    content, settings = made(ball(cells=12), hints=False)
    away = looking((0, -1, 1.6), 180)
    moved = settings.but(azimuth=70, elevation=-60, pan=(0.2, 0.1), carried=(0.3, 0, 0.2, 45))
    before, after = (pixels(seen(content, one, away)) for one in (settings, moved))
    np.testing.assert_array_equal(before, after)
    assert np.flatnonzero((before != colours.BACKGROUND[:3]).any(axis=(1, 2)))[0] in (150, 151)


@pytest.mark.parametrize("mode", get_args(WallMode))
def test_the_wall_follows_in_every_mode(pixels, mode):
    content, settings = made(ball(cells=12), ball(cells=12), balance=0.3, size=(96, 54))
    wall = settings.but(mirror=mode).on_wall()
    drawn = pixels(Audience(table_of(content, wall)).frame(content, wall, Moment()))
    assert drawn.shape[1::-1] == output_size(mode, (96, 54)) and drawn[20:].max() > 100


def test_the_walls_map_fills_the_room_beside_the_legend():
    content, settings = made(ball(cells=12), scene="map", size=(1920, 1080))
    wall = settings.on_wall()
    table, free = table_of(content, wall), page_of(wall).map
    view = Audience(table).eyes(content, wall)[0].view
    left, right = view.pixels(np.array([table.box[0], (table.box[1, 0], table.box[0, 1], 0)]))[:, 0]
    assert (left + right) / 2 == pytest.approx(free.x + free.width / 2, abs=1)
    assert 0.6 < (right - left) / free.width < 1


def test_the_walls_stereo_puts_the_table_at_the_screen_and_never_diverges():
    content, settings = made(ball(cells=12), mirror="dual", size=(1920, 1080))
    table = table_of(content, settings.on_wall())
    left, right = Audience(table).eyes(content, settings.on_wall())
    points = carry(np.array([table.middle, (0, 1e4, 0), table.foot - (0, 0.5, 0)]), table.to_scene)
    at_middle, at_horizon, in_front = (right.view.pixels(points) - left.view.pixels(points))[:, 0]
    assert at_middle == pytest.approx(0, abs=0.01)
    assert 5 < at_horizon <= 24.01 and -2 * left.shift - 2 <= in_front < 0  # 50 mm on a 4 m wall


def test_a_tool_that_hides_the_solids_leaves_its_marks_on_the_table(viewer):
    rng = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + rng.integers(0, 60, 200)
    columns = {"lon": rng.normal(-84, 0.3, 200), "lat": rng.normal(27, 0.3, 200)}
    samples = pd.DataFrame({"time": days, **columns, "value": rng.uniform(0, 3, 200)})
    shown = viewer(samples, tool="outliers", overlay=True, **VR)
    signs = signs_in(shown.frame().pictures[0])
    assert any(text.startswith("1") for s in signs if s.name == "labels" for text in words_on(s))
    assert shown.snapshot().max() > 200


def test_a_station_has_its_record_stood_on_the_table():
    content, settings = made(placed(np.arange(9, dtype="f4").reshape(9, 1, 1)), scene="map")
    signs = signs_in(seen(content, settings, looking((0, 0, 1.6))).pictures[0])
    assert any("level" in words_on(sign) for sign in signs if sign.name.startswith("record"))
