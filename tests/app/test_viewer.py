import gc
import itertools
import threading
import time

import numpy as np
import pytest
from shapes import ball, discs, placed, probability

import stereoview
from stereoview.app.jobs import LatestJob


def mesh_of(viewer):
    return viewer.frame().pictures[0].layers[0].drawables[0].solids[0].surface


def test_the_mesh_is_rebuilt_only_when_the_level_changes(viewer):
    shown = viewer(ball(), scene="cube", level=1)
    mesh = mesh_of(shown)
    shown.set(azimuth=80, zoom=2, cut="time=..55%", time=3, mode="anaglyph", size=(99, 99))
    assert mesh_of(shown) is mesh
    shown.set(level=1.1)
    assert mesh_of(shown) is not mesh


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_the_automaton_in_the_viewer_is_simulate_and_follows_its_settings(viewer, scene):
    truth = ball(0.4)
    shown = viewer(truth, "automaton", level=1, scene=scene, time=20)
    shown.snapshot()
    shown.set(level=1.1, seed=4, restart=5)
    sim = stereoview.simulate(truth, level=1.1, seed=4, restart=5)
    np.testing.assert_array_equal(
        shown.snapshot(), viewer(truth, sim, scene=scene, time=20).snapshot()
    )


def test_a_probability_field_fixes_the_level(viewer):
    shown = viewer(discs(), probability(discs() > 1, level=1.5))
    assert shown.settings["level"] == 1.5
    with pytest.raises(stereoview.SettingError, match=r"reaching 1\.5"):
        shown.set(level=1)


def test_viewers_coexist_and_one_may_close(viewer):
    first, second = (
        viewer(ball(0.2), scene="cube", level=1),
        viewer(ball(0.4), scene="cube", level=1),
    )
    expected = first.snapshot()
    assert not np.array_equal(second.snapshot(), expected)
    second.close()
    np.testing.assert_array_equal(first.snapshot(), expected)
    with pytest.raises(stereoview.StereoviewError, match="closed"):
        second.snapshot()


def test_another_librarys_context_stays_current(viewer):
    from stereoview.render.context import announce_current, headless_context, others_set_aside

    with others_set_aside():
        other = headless_context()
        other.make_current()
        handle = announce_current()
        viewer(ball(), level=1).snapshot()
        assert handle and announce_current() == handle
        other.close()


def test_a_picture_depends_on_its_settings_and_not_on_what_came_before(viewer):
    truth = placed(np.where(discs(step=(3, 3)) > 0, np.nan, discs()))
    wandering = viewer(truth, "automaton", level=1, size=(160, 120))
    choices = {
        "scene": ["map", "cube"],
        "eyes": ["compare", "both", "sim", "truth"],
        "mode": ["mono", "anaglyph", "sbs"],
        "overlay": [True, False],
        "level": [1, 1.5],
        "probability": [0.2, 0.9],
        "cut": [None, "time=..50%"],
        "scale": ["linear", "log"],
        "balance": [0, -0.5],
        "time": [0, 5],
        "seed": [0, 1],
    }
    random, settings = np.random.default_rng(0), {"level": 1, "size": (160, 120)}
    for _ in range(40):
        for name in random.choice(list(choices), 3):
            settings[name] = choices[name][random.integers(len(choices[name]))]
        wandering.set(**settings)
        with viewer(truth, "automaton", **settings) as fresh:
            np.testing.assert_array_equal(wandering.snapshot(), fresh.snapshot(), str(settings))


@pytest.mark.parametrize("shape", [(1, 5, 5), (4, 1, 6), (3, 6, 1), (1, 1, 1)])
def test_the_thinnest_fields_draw_at_the_smallest_sizes(viewer, shape):
    values = np.random.default_rng(0).random(shape) + 1
    shown = viewer(placed(values) if shape[0] != 4 else values, "automaton", overlay=True)
    for scene, size in itertools.product(("map", "cube"), ((1, 1), (33, 501), (640, 360))):
        shown.set(scene=scene, size=size, antialias=True)
        assert shown.snapshot().shape == (size[1], size[0], 3)


def test_a_superseded_job_is_dropped():
    started, ran = threading.Event(), []

    def slow(progress):
        started.set()
        for step in range(1, 10_000):
            time.sleep(0.01)
            progress(step / 10_000)

    job = LatestJob(lambda: None)
    job.request(slow)
    started.wait()
    for name in "ab":
        job.request(lambda progress, name=name: ran.append(name) or name)
    assert [job.result(5), job.result(5)] == [None, "b"] and ran == ["b"]
    job.close()


def test_a_bare_simulation_is_laid_out_like_the_truth_it_came_with(viewer):
    north_first = placed(discs(start=(45, 20))).isel(lat=slice(None, None, -1))
    pictures = [
        viewer(north_first, sim, level=1).snapshot() for sim in (north_first.values, north_first)
    ]
    np.testing.assert_array_equal(*pictures)


@pytest.mark.parametrize("unit", [1e-60, 1e100])
def test_values_that_float32_would_lose_are_refused(viewer, unit):
    with pytest.raises(stereoview.DataError, match="Scale them"):
        viewer(np.arange(24.0).reshape(2, 3, 4) * unit)


def test_a_new_level_frees_the_last_simulation_at_once(viewer):
    def pasts():
        return sum(type(each).__name__ == "Past" for each in gc.get_objects())

    shown = viewer(placed(discs()), "automaton", members=2)
    gc.collect()
    gc.disable()
    try:
        counts = []
        for level in (0.6, 0.8, 1, 1.2):
            shown.set(level=level)
            shown.snapshot()
            counts.append(pasts())
    finally:
        gc.enable()
    assert counts[0] > 0
    assert counts[-1] <= counts[1]
