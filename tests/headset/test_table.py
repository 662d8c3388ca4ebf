import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from stereoview.scene.camera import corners_of
from stereoview.scene.mirror import Steadied, framing, sights_from
from stereoview.scene.poses import (
    Sight,
    ahead_of,
    carry,
    from_openxr,
    heading_of,
    looking,
    place_of,
    stance_of,
)
from stereoview.scene.region import region_of
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.scene.table import BLADE, Table
from stereoview.scene.tour import Stop, between

SPACE = Space(np.linspace(-86, -80, 61), np.linspace(24, 28, 41), np.arange(9), True, (0.1, 0.1))
CUBE = Settings().but(mode="vr", scene="cube", time=0)


def table(settings=CUBE, space=SPACE, **changes):
    return Table(space, settings.but(**changes), 1.6)


def corners(one):
    return carry(corners_of(one.box), one.to_room)


def any_pose(seed):
    rng = np.random.default_rng(seed)
    return from_openxr(rng.uniform(-1, 1, 3), Rotation.random(random_state=seed).as_quat())


@pytest.mark.parametrize("seed", range(3))
def test_a_pose_turns_as_its_quaternion_does(seed):
    turn = Rotation.random(random_state=seed)
    x, y, z = turn.apply((0.1, 0.2, 0.3)) + np.array([1, 2, 3])
    pose = from_openxr((1, 2, 3), turn.as_quat())
    assert carry(np.array([0.1, 0.2, 0.3]), pose) == pytest.approx((x, -z, y))


@pytest.mark.parametrize("pitch", [0, -45, -90, 90])
def test_the_room_begins_under_the_head_and_faces_its_way(pitch):
    head = looking((3, -2, 1.2), 70, pitch)
    to_room, height = stance_of(head)
    assert height == 1.2
    np.testing.assert_allclose(head @ to_room, looking((0, 0, 1.2), 0, pitch), atol=1e-9)


def test_where_a_runtime_knows_no_floor_the_wearer_is_taken_to_stand():
    to_room, height = stance_of(head := looking((0, 0, 0.1)))
    assert height == 1.6 and place_of(head @ to_room) == pytest.approx((0, 0, 1.6))


def test_an_eye_shows_its_own_uneven_field_of_view_at_any_scale():
    sight, big = Sight(looking((0, 0, 1.6)), (-1.2, 0.6, -1, 0.5), (180, 150)), table(zoom=3)
    point = np.array([0.3, 1, 1.1])
    assert sight.view().pixels(point) == pytest.approx((150, 100))
    view = big.view(sight)
    assert view.pixels(carry(point, big.to_scene)) == pytest.approx((150, 100))
    assert view.to_eye[:3, :3] @ view.to_eye[:3, :3].T == pytest.approx(np.eye(3))


def test_the_cube_stands_at_table_size_and_the_map_lies_with_north_away():
    low, high = corners(table()).min(axis=0), corners(table()).max(axis=0)
    assert 0.7 < low[2] < 1.1 < high[2] < 1.6 and low[1] > 0.4 and (high - low).max() < 1
    flat = corners(table(scene="map", azimuth=80))
    assert flat[:, 2] == pytest.approx(low[2])
    assert flat[2] - flat[0] == pytest.approx((0, np.ptp(flat[:, 1]), 0))


def test_a_bare_map_keeps_square_cells():
    space = Space(np.arange(80), np.arange(20), np.arange(3), False)
    width, depth, _ = np.ptp(corners(table(space=space, scene="map")), axis=0)
    assert width / depth == pytest.approx(4)


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_one_hand_carries_the_point_that_it_holds_and_turns_it_with_the_wrist(scene):
    before = table(scene=scene, pan=(0.1, -0.2), zoom=1.3)
    was, now = looking((0.1, 0.6, 1.2), 10, -30), looking((-0.3, 0.8, 1.4), 50, -30)
    after = table(before.held([was], [now]))
    assert carry(place_of(now), after.to_scene) == pytest.approx(
        carry(place_of(was), before.to_scene)
    )
    assert (after.turn - before.turn, after.zoom) == pytest.approx((40, 1.3))


def test_two_hands_each_keep_their_point_and_so_scale_it():
    before = table(pan=(0.2, 0.1))
    was = [looking((-0.1, 0.7, 1.2)), looking((0.1, 0.7, 1.2))]
    now = [looking((0, 0.5, 1.3)), looking((0.3, 0.9, 1.3))]
    after = table(before.held(was, now))
    assert after.zoom == pytest.approx(2.5)
    for old, new in zip(was, now, strict=True):
        held = carry(place_of(old), before.to_scene)
        assert carry(place_of(new), after.to_scene) == pytest.approx(held)


def test_hands_that_touch_or_part_widely_cannot_lose_the_scene():
    apart = [[looking((x, 0.7, 1.2)) for x in (-half, half)] for half in (0, 0.03, 3)]
    assert table().held(apart[0], apart[1])["zoom"] == 1
    assert table().held(apart[1], apart[2])["zoom"] == 30
    assert table().held(apart[2], apart[1])["zoom"] == 0.1


@pytest.mark.parametrize("seed", range(5))
def test_no_grip_and_no_setting_tilts_the_table(seed):
    hands = [any_pose(4 * seed + i) for i in range(4)]
    tilted = table(elevation=70)
    for count in (1, 2):
        to_room = table(tilted.held(hands[:count], hands[2 : 2 + count])).to_room
        assert not to_room[2, :2].any() and not to_room[:2, 2].any()


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_lies_in_the_held_plane_and_keeps_what_is_beyond_it(seed):
    pose, moved = any_pose(seed), table(carried=(0.2, -0.5, -0.4, 33), zoom=1.7)
    plane = region_of(SPACE, CUBE.but(tilt=moved.cut_by(pose)).subject).tilted
    points = carry(np.array([(0.2, 0, -BLADE), (0, -0.3, -BLADE), (0, 0, -BLADE - 0.5)]), pose)
    metres = (carry(points, moved.to_scene) @ plane[:3] + plane[3]) * moved.to_room[2, 2]
    assert metres == pytest.approx((0, 0, 0.5), abs=1e-3)


def test_a_tour_turns_a_small_scene_but_never_sweeps_one_that_fills_the_view():
    goal = CUBE.but(azimuth=65, carried=(0.2, 0, 0, 0))
    halfway = between(CUBE, goal, 0.5, SPACE)
    assert halfway["azimuth"] == 20 and halfway["carried"] == pytest.approx((0.1, 0, 0, 0))
    large = goal.but(zoom=4)
    assert all(between(CUBE, large, s, SPACE).camera == large.camera for s in (0.1, 0.5, 0.9))


def test_a_headset_shows_a_dataset_per_eye_only_by_choice():
    assert CUBE["eyes"] == "both" and Settings().but(eyes="truth").but(mode="vr")["eyes"] == "truth"
    chosen, stop = Settings().but(mode="vr", eyes="compare"), Stop({"eyes": "compare"})
    assert chosen["eyes"] == chosen.but(mode="vr")["eyes"] == "compare"
    assert [stop.applied_to(one)["eyes"] for one in (CUBE, chosen)] == ["both", "compare"]


def test_the_wall_keeps_its_mode_when_a_headset_joins():
    assert Settings().but(mode="dual").but(mode="vr").on_wall()["mode"] == "dual"
    assert Settings().but(mode="vr", mirror="rows").on_wall()["mode"] == "rows"


def test_the_steadied_camera_ignores_tremor_and_roll():
    camera, rng = Steadied.at(looking((0, 0, 1.6), 20, -10)), np.random.default_rng(0)
    for shake in rng.uniform(-1, 1, (50, 5)):
        head = looking((0, 0, 1.6) + 0.01 * shake[:3], 20 + shake[3], -10 + shake[4])
        rolled = np.eye(4)
        rolled[:3, :3] = Rotation.from_euler("z", 30 * shake[0], degrees=True).as_matrix()
        assert camera.towards(rolled @ head, 0.01) is camera
    assert camera.towards(any_pose(1), 0.3).pose[0, 2] == pytest.approx(0)


def test_it_follows_by_the_clock_the_short_way_round_and_comes_to_rest():
    def after(seconds, rate):
        camera = Steadied.at(looking((0, 0, 1.6), 160))
        for _ in range(int(seconds * rate)):
            camera = camera.towards(head, 1 / rate)
        return camera

    head = looking((1, 0, 1.6), -140)
    assert after(0.5, 30).heading == pytest.approx(after(0.5, 90).heading)
    assert 160 < after(0.1, 90).heading < 175 < after(0.5, 90).heading < 220
    rested = after(4, 30)
    assert rested.towards(head, 1) is rested and rested.place[0] == pytest.approx(1, abs=0.04)


def test_the_camera_frames_a_table_that_the_head_nearly_faces_and_else_looks_with_the_head():
    middle, level = np.array([0, 1, 1.1]), looking((0, 0, 1.6))
    pose = framing(level, middle, 0.4)
    assert np.cross(ahead_of(pose), middle - place_of(pose)) == pytest.approx(0)
    assert heading_of(framing(looking((0, 0, 1.6), 120), middle, 0.4)) == pytest.approx(120)
    np.testing.assert_allclose(framing(level, middle, 3), level, atol=1e-9)


def test_the_walls_cameras_agree_at_their_focus_and_never_differ_in_height():
    views = [sight.view() for sight in sights_from(looking((0, 0, 0)), (400, 200), 0.5, 0.1, 2)]
    left, right = (view.pixels(np.array([(0.5, 2, 0.4), (-0.5, 4, 0.4)])) for view in views)
    np.testing.assert_allclose(right - left, [(0, 0), (200 * 0.1 * (1 / 2 - 1 / 4), 0)], atol=1e-4)
