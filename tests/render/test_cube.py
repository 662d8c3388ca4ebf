import numpy as np
import pytest
from scipy import ndimage
from shapes import DISTANCE, ball, centroid, discs, focal, halves, lit, placed, probability

CUBE = {"scene": "cube", "level": 1}
FRONT = CUBE | {"azimuth": 0, "elevation": 0}


pytestmark = pytest.mark.usefixtures("each_way_of_drawing")


@pytest.mark.parametrize(("zoom", "antialias"), [(1, False), (1.7, False), (1, True)])
def test_a_spheres_radius_in_pixels(viewer, zoom, antialias):
    picture = viewer(ball(0.3), zoom=zoom, antialias=antialias, **CUBE).snapshot()
    assert picture.shape == (300, 400, 3) and picture.dtype == np.uint8
    expected = zoom * focal(300) * np.tan(np.arcsin(0.3 / DISTANCE))
    assert np.sqrt(lit(picture).sum() / np.pi) == pytest.approx(expected, abs=0.5)
    assert centroid(picture) == pytest.approx((200, 150), abs=0.2)


@pytest.mark.parametrize(
    ("centre", "camera", "right", "up"),
    [
        ((0.8, 0.5, 0.5), (0, 0), 0.3, 0),
        ((0.5, 0.5, 0.8), (0, 0), 0, 0.3),
        ((0.5, 0.8, 0.5), (90, 0), 0.3, 0),
        ((0.5, 0.8, 0.5), (0, 90), 0, 0.3),
    ],
)
def test_east_north_and_time_point_the_right_way(viewer, centre, camera, right, up):
    shown = viewer(ball(0.08, centre), azimuth=camera[0], elevation=camera[1], **CUBE)
    scale = focal(300) / DISTANCE
    assert centroid(shown.snapshot()) == pytest.approx(
        (200 + right * scale, 150 - up * scale), abs=0.3
    )


@pytest.mark.parametrize("north", [0.1, 0.5, 0.9])
def test_disparity_has_the_sign_and_size_of_its_depth(viewer, north):
    shown = viewer(
        ball(0.09, (0.8, north, 0.8)), eyes="truth", mode="sbs", size=(2400, 1800), **FRONT
    )
    left, right = map(centroid, halves(shown.snapshot()))
    nearest = DISTANCE - np.sqrt(3) / 2
    # With no room, the nearest corner gets one degree as seen from 3 m, on a wall 4 m wide.
    at_infinity = 2 * 3 * np.tan(np.radians(0.5)) / 4 * 2400 / (DISTANCE / nearest - 1)
    assert right[0] - left[0] == pytest.approx(
        at_infinity * (1 - DISTANCE / (2.9 + north)), abs=0.2
    )
    assert right[1] == pytest.approx(left[1], abs=0.1)  # no vertical parallax, as toe-in would give


def test_comparing_uses_one_camera_with_the_simulation_on_the_left(viewer):
    truth, sim = ball(0.3), ball(0.15)
    shown = viewer(truth, sim, mode="sbs", **CUBE)
    left, right = halves(shown.snapshot())
    np.testing.assert_array_equal(left, viewer(sim, **CUBE).snapshot())
    np.testing.assert_array_equal(right, viewer(truth, **CUBE).snapshot())
    shown.set(swap=True)
    np.testing.assert_array_equal(halves(shown.snapshot()), [right, left])


@pytest.mark.parametrize("scene", ["map", "cube"])
@pytest.mark.parametrize("overlay", [False, True])
@pytest.mark.parametrize("as_probability", [False, True])
def test_a_perfect_simulation_gives_equal_eyes(viewer, scene, overlay, as_probability):
    truth = ball(0.6)
    truth[:, 20:26, 30:] = np.nan
    sim = probability(truth >= 1) if as_probability else truth.copy()
    shown = viewer(truth, sim, mode="sbs", scene=scene, level=1, overlay=overlay, cut="y=20%..")
    left, right = halves(shown.snapshot()[50 * overlay :])  # below the labels
    assert lit(left).any()
    np.testing.assert_array_equal(left, right)


@pytest.mark.parametrize("cut", ["y=50%..", "y=41.3%..", "y=23..30"])
def test_a_cut_face_is_filled_flat_and_without_cracks(viewer, cut):
    picture = viewer(
        ball(0.3), probability(ball(0.3) >= 1), cut=cut, mode="sbs", **FRONT
    ).snapshot()
    eye = halves(picture)[0]
    np.testing.assert_array_equal(lit(eye), ndimage.binary_fill_holes(lit(eye)))
    assert len(np.unique(eye[125:175, 175:225].reshape(-1, 3), axis=0)) == 1


@pytest.mark.parametrize(
    ("cut", "kept"), [("x=..50%", np.s_[:, :200]), ("time=50%..", np.s_[:150])]
)
def test_a_cut_keeps_its_side(viewer, cut, kept):
    whole, part = (lit(viewer(ball(), cut=c, **FRONT).snapshot()) for c in (None, cut))
    assert part.sum() == part[kept].sum() == pytest.approx(whole.sum() / 2, rel=0.01)


def test_three_cuts_through_coarse_noise_leave_no_hole(viewer):
    values = np.random.default_rng(0).uniform(1.01, 3, (7, 7, 7))
    values[3, 3, 3] = 0  # a cavity, which the cuts open
    shown = viewer(values, cut="x=43%.., y=46%.., time=..55%", zoom=2, **CUBE)
    covered = lit(shown.snapshot())
    assert covered.sum() > 20_000
    np.testing.assert_array_equal(covered, ndimage.binary_fill_holes(covered))


def test_a_body_that_fills_the_cube_is_closed_at_its_edges(viewer):
    values = np.full((6, 6, 6), 2.0)
    values[3, 3, 3] = 0
    covered = lit(viewer(values, **FRONT).snapshot())
    assert np.sqrt(covered.sum()) == pytest.approx(focal(300) / (DISTANCE - 0.5), abs=1)


def test_the_simulation_is_translucent_over_the_truth(viewer):
    def middle(truth, sim):
        return viewer(truth, sim, **FRONT).snapshot()[150, 200].astype(int)

    aside = ball(0.05, (0.1, 0.5, 0.1))
    miss, alarm, hit = middle(ball(), aside), middle(aside, ball()), middle(ball(), ball())
    assert miss[0] > 2 * miss[2] and alarm[2] > 2 * alarm[0] and hit.min() > 180
    assert middle(ball(0.1), ball()).sum() > alarm.sum() + 100  # the truth shows through


def test_a_face_that_borders_missing_cells_is_marked(viewer):
    def saturation(outside):
        values = ball()
        values[:, :20] = outside
        patch = viewer(values, overlay=True, **FRONT).snapshot()[125:145, 185:215].astype(int)
        return (patch[..., 0] - patch[..., 2]).mean()

    assert saturation(np.nan) < 0.7 * saturation(0)


def test_a_draft_is_the_same_scene_only_coarser(viewer):
    shown = viewer(ball(), **CUBE)
    shown.snapshot()
    shown.set(level=1.1)
    draft, finished = lit(shown.snapshot(draft=True)), lit(shown.snapshot())
    assert (draft != finished).any()
    assert not (draft & ~ndimage.binary_dilation(finished, iterations=4)).any()


def test_no_surface_bridges_a_break_in_the_record(viewer):
    truth = placed(discs(8, step=(0, 0)))
    truth["time"] = truth.time + np.repeat([0, 200], 4) * np.timedelta64(1, "D")
    shown = viewer(truth, **FRONT)
    assert ndimage.label(lit(shown.snapshot()))[1] == 2
    assert not lit(shown.snapshot())[100:200].any()


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_size_of_the_unit_changes_no_light(viewer, unit):
    usual = viewer(ball(0.3), **CUBE).snapshot().astype(int)
    scaled = viewer(ball(0.3) * unit, scene="cube", level=unit).snapshot()
    assert np.abs(scaled - usual).mean() < 0.05
