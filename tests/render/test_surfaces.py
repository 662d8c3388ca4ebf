"""The two ways of drawing a surface, against each other and against the geometry."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from shapes import ball, lit
from skimage.draw import polygon
from skimage.measure import marching_cubes
from vispy.util import transforms

from stereoview.render import cpu
from stereoview.render.offscreen import Offscreen
from stereoview.scene.camera import View

CUBE = {"scene": "cube", "level": 1}


def blobs(seed, shape=(30, 41, 52), blur=2.5):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), blur)
    return (noise / noise.std() + 0.3).astype("f4")


def clouded(values):
    return np.where(blobs(9, values.shape, (0, 5, 5)) > 1.4, np.nan, values)


def assert_alike(one, other, share=4e-3):
    assert lit(one).mean() > 0.02
    assert (np.abs(one.astype(int) - other).max(axis=2) > 12).sum() <= share * lit(one).sum()


@pytest.mark.parametrize(
    "settings",
    [
        {"mode": "sbs"},
        {"mode": "sbs", "eyes": "both", "antialias": True},
        {"mode": "anaglyph", "overlay": True, "elevation": -40, "azimuth": 200},
        {"cut": "x=20%..70%, y=35%.., time=..60%", "overlay": True, "antialias": True},
        {"mode": "sbs", "tilt": (40, 30, 0.05), "cut": "time=..80%", "overlay": True},
        {"blend": "wipe", "zoom": 6, "pan": (0.1, -0.05)},
        {"mode": "top-bottom", "size": (203, 131), "elevation": 90},
    ],
    ids=str,
)
def test_both_draw_the_same_picture(viewer, settings):
    shown = viewer(clouded(blobs(1)), blobs(2), **CUBE | settings)
    pictures = []
    for surfaces in ("cpu", "gl"):
        shown.set(surfaces=surfaces)
        pictures.append(shown.snapshot())
    assert_alike(*pictures)


@pytest.mark.parametrize("place", [(0.5, 0.5, 0.5), (0.3, 0.02, 0.55), (0.8, 0.4, 0.61)])
def test_both_draw_the_same_from_inside_through_an_off_axis_camera(viewer, place):
    to_eye = transforms.translate(-np.array(place)) @ transforms.rotate(-115, (1, 0.2, 0.1))
    view = View((400, 300), to_eye, transforms.frustum(-0.03, 0.02, -0.015, 0.025, 0.02, 9))
    offscreen, pictures = Offscreen(), []
    for surfaces in ("cpu", "gl"):
        frame = viewer(blobs(1), blobs(2), cut="time=..60%", surfaces=surfaces, **CUBE).frame()
        layers = [replace(frame.pictures[0].layers[0], view=view)]
        pictures.append(
            offscreen.pixels(
                replace(frame, pictures=(replace(frame.pictures[0], layers=layers),) * 2)
            )
        )
    offscreen.close()
    brightness = np.max(pictures, axis=3)
    assert ((brightness.min(axis=0) == 0) & (brightness.max(axis=0) > 2)).mean() < 1e-3
    # Only OpenGL corrects the light for perspective, which shows on triangles that fill the view.
    assert np.abs(pictures[0].astype(int) - pictures[1])[lit(pictures[0])].mean() < 5


def true_outline(values, view):
    """The pixels whose centres scikit-image's whole surface covers, and those that it reaches."""
    points, faces, *_ = marching_cubes(values, 1, method="lorensen")
    corners = view.pixels(points[:, ::-1] / (np.array(values.shape[::-1]) - 1))[faces] - 0.5
    covered = np.zeros(view.size[::-1], bool)
    for triangle in corners:
        covered[polygon(triangle[:, 1], triangle[:, 0])] = True
    reached = covered.copy()
    edges = np.linspace(corners, np.roll(corners, 1, axis=1), 8)
    reached[*np.rint(edges).astype(int).T[::-1]] = True
    return covered, reached


@pytest.mark.usefixtures("each_way_of_drawing")
@pytest.mark.parametrize("antialias", [False, True])
def test_the_outline_is_within_a_pixel_and_no_blob_is_lost(viewer, antialias):
    values = blobs(3, (50, 60, 70), 3) - 1.6
    values[tuple(np.random.default_rng(0).integers(0, 50, (3, 150)))] = 3  # specks of one cell
    values = np.pad(values, 1)
    shown = viewer(values, size=(900, 600), antialias=antialias, **CUBE)
    for azimuth in (30, 140, 145):  # the later ones find bricks that were kept
        shown.set(azimuth=azimuth)
        shown.snapshot(draft=True)
        drawn = lit(shown.snapshot())
        covered, reached = true_outline(values, shown.frame().pictures[0].layers[0].view)
        near = [ndimage.binary_dilation(mask, np.ones((3, 3))) for mask in (drawn, reached)]
        assert not (drawn & ~near[1]).any()
        # Whether a sliver narrower than a pixel is met depends on where the samples lie.
        pieces, _ = ndimage.label(covered, np.ones((3, 3)))
        wide = ndimage.binary_opening(covered, np.ones((2, 2)))
        assert not (wide & ~near[0]).any()
        assert len(np.unique(pieces[wide & drawn])) == len(np.unique(pieces[wide])) > 50


def test_bands_change_nothing(viewer, monkeypatch):
    shown = viewer(blobs(1), blobs(2), cut="y=30%..", antialias=True, surfaces="cpu", **CUBE)
    whole = shown.snapshot()
    monkeypatch.setattr(cpu, "_BAND_SAMPLES", 9000)
    assert np.abs(whole.astype(int) - shown.snapshot()).max() <= 1


def test_a_hidden_surface_is_never_meshed(viewer):
    from stereoview.render.cpu.jobs import _kept

    values = ball(0.45, cells=90)
    values[35:55, 35:55, 35:55] = np.random.default_rng(0).uniform(0, 2, (20,) * 3)
    shown = viewer(values, surfaces="cpu", **CUBE)
    shown.snapshot(), shown.snapshot()
    (group,) = shown.frame().pictures[0].layers[0].drawables
    surface = group.solids[0].surface
    assert "mesh" not in vars(surface)
    meshed = _kept[surface].records.reshape(surface.crossed.shape) > 0
    assert meshed.any() and not meshed[5:7, 5:7, 5:7].any()


def test_a_snapshot_is_the_callers_to_keep(viewer):
    shown = viewer(blobs(1), surfaces="cpu", **CUBE)
    first = shown.snapshot()
    copy = first.copy()
    shown.set(azimuth=100)
    assert (shown.snapshot() != copy).any() and (first == copy).all()


def test_a_large_cubes_draft_follows_a_new_level(viewer):
    shown = viewer(ball(0.3, cells=140), **CUBE)
    shown.snapshot()
    shown.set(level=1.15)
    draft = lit(shown.snapshot(draft=True))
    assert draft.sum() == pytest.approx(lit(shown.snapshot()).sum(), rel=0.2)


@pytest.mark.parametrize("every_other_is_missing", [False, True])
def test_a_draft_keeps_an_event_of_one_frame(viewer, every_other_is_missing):
    values = np.zeros((130, 150, 170), "f4")
    values[41, 40:100, 40:100] = 2
    if every_other_is_missing:
        values[::2] = np.nan
    shown = viewer(values, **CUBE)
    assert lit(shown.snapshot(draft=True)).sum() == pytest.approx(lit(shown.snapshot()).sum(), 0.3)


def test_both_put_stripes_in_the_same_place_on_tall_triangles(viewer):
    values = np.zeros((2, 30, 30))
    values[:, 5:25, 5:25], values[:, :5] = 2, np.nan
    assert_alike(
        *(viewer(values, overlay=True, surfaces=s, **CUBE).snapshot() for s in ("cpu", "gl"))
    )
