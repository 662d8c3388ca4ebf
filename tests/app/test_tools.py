"""Tuning, painting, and what the viewer's tools share."""

import numpy as np
import pytest
from rigs.user import EQUATOR, PAGE, User, coloured, told
from shapes import centroid, discs, halves, placed, words

import stereoview
from stereoview.app.captions import notice
from stereoview.app.page import page_of
from stereoview.app.tools.column import knob_rows
from stereoview.data.writing import write_netcdf
from stereoview.scene import colours


def test_a_knob_changes_the_left_eye_and_the_plot_scores_it_beside_persistence(viewer):
    truth = discs(radius=8, step=(0, 0), growth=1)
    user = User(viewer(truth, "automaton", level=1, time=6, mode="sbs", **PAGE))
    user.do("tool")
    user.turn("Growth", 1)
    still = user.viewer.snapshot()
    assert (user["growth"], user.sim(6).sum()) == (0, (truth[3] >= 1).sum())
    user.turn("Growth", *[1] * 7)
    assert user.sim(6).sum() == pytest.approx((truth[3] >= 1).sum() * 1.15**3, rel=0.02)
    on_map = page_of(user.session.settings).map
    changed = [
        (a != b)[:, on_map.x : on_map.right].any()
        for a, b in zip(halves(still), halves(user.viewer.snapshot()), strict=True)
    ]
    assert changed == [True, False]
    ours, held = user.content.tool.plot.curves
    np.testing.assert_allclose(held.y, [np.mean(truth[3] != truth[3 + n]) for n in (1, 2, 3)], 1e-5)
    np.testing.assert_allclose(ours.y[2], np.mean((user.sim(6) - truth[6] / 2) ** 2), 1e-5)
    assert any(line.endswith("better.") for line in words(user.viewer))


def test_the_mouse_chooses_and_steps_a_knob(viewer):
    user = User(viewer(discs(), "automaton", level=1, tool="tune", **PAGE))
    row = knob_rows(user.session.settings, page_of(user.session.settings))[5]
    right_end = row.right - 5, row.y + 5
    user.drag(right_end)
    assert (user["knob"], user["elasticity"]) == (5, 0.5)
    user.drag(right_end)
    assert user["elasticity"] == 0.6


def test_tuned_values_are_saved_for_simulate(viewer, tmp_path):
    user = User(viewer(discs(), "automaton", level=1, tool="tune", wind="10,270", windage=0.1))
    (path,) = user.content.tool.save(str(tmp_path / "a"))
    np.testing.assert_array_equal(stereoview.simulate(discs(), parameters=path)[5], user.sim(5))
    assert viewer(discs(), "automaton", parameters=path, windage=0.2).settings["wind"] == (10, 270)


def test_a_painted_stroke_starts_the_automaton_and_undo_takes_it_all_back(viewer):
    user = User(
        viewer(discs(), "automaton", level=1, tool="paint", time=2, brush=0.05, drift="0,3", **PAGE)
    )
    user.drag(user.pixel(20, 10), user.pixel(40, 10), user.pixel(60, 10))
    radius, shape = 0.05 * 79, user.sim(2)
    rows, columns = np.indices(shape.shape)
    assert np.sum(shape != (np.hypot(rows - 10, columns - columns.clip(20, 60)) <= radius)) < 10
    np.testing.assert_array_equal(user.sim(4), np.roll(shape, 6, axis=0))
    user.turn("Stroke", 1)
    user.drag(user.pixel(40, 10))
    assert user.sim(2)[10, [20, 40, 60]].tolist() == [1, 0, 1]
    for _ in range(4):
        user.do("undo")
    assert (user["painted"], user["origin"]) == (None, "observed")


def test_sticks_paint_too(viewer):
    user = User(viewer(discs(), "automaton", level=1, tool="paint", time=0))
    user.do("use")
    user.do("turn", 0.2)
    user.do("use")
    user.do("tilt", 0.2)
    assert user["pan"] == (0, 0)
    rows, columns = np.nonzero(user.sim(0))
    assert (rows.mean(), columns.mean()) == pytest.approx((29.5, 39.5 + 0.11 * 79), abs=1)


@pytest.mark.parametrize("given", [False, True])
def test_frames_beyond_the_last_observation_are_shown_as_forecast(viewer, tmp_path, given):
    truth, rules = placed(discs(6), south=EQUATOR), {"level": 1, "drift": "2,0"}
    write_netcdf(stereoview.forecast(truth, steps=3, **rules), tmp_path / "a.nc")
    sim, more = (
        (stereoview.load(tmp_path / "a.nc"), {}) if given else ("automaton", rules | {"ahead": 3})
    )
    shown = viewer(truth, sim, size=(80, 60), **more)
    assert shown.settings["time"] == 8
    np.testing.assert_allclose(centroid(shown.snapshot()), (20 + 2 * 8 + 0.5, 29.5), atol=0.3)
    shown.set(scene="cube", **PAGE)
    assert {"Forecast", "9 January 2020"} <= set(words(shown))
    if not given:
        shown.set(ahead=0)
        assert shown.settings["time"] == 5
        assert "Forecast" not in words(shown)


def test_a_large_frame_is_simulated_on_a_thinner_grid_with_the_same_drift(viewer, monkeypatch):
    monkeypatch.setattr("stereoview.app.running._MOST_CELLS", 2000)
    monkeypatch.setattr("stereoview.app.running._THINNED_CELLS", 1200)
    walls = np.zeros((60, 80), bool)
    user = User(viewer(discs(), "automaton", level=1, time=3, drift="2,0", obstacles=walls, **PAGE))
    assert np.argwhere(user.sim(3)).mean(axis=0) == pytest.approx((30, 26), abs=0.6)
    assert any("1 cell in 2 × 2" in line for line in words(user.viewer))
    user.viewer.set(scene="cube")
    assert user.content.cubes["truth"].shape == (10, 60, 80)


def test_a_tour_keeps_the_tools_work(viewer, tmp_path):
    tour, work = (
        tmp_path / "talk.toml",
        {"tool": "track", "pick": ["20,30,0"], "painted": ["5,5,0.1"]},
    )
    user = User(
        viewer(
            discs(),
            "automaton",
            level=1,
            time=4,
            origin="painted",
            ahead=2,
            tour=tour,
            **work,
            **PAGE,
        )
    )
    user.do("store")
    again = viewer(discs(), "automaton", tour=tour, **PAGE)
    np.testing.assert_array_equal(again.snapshot(), user.viewer.snapshot())


def test_only_the_tools_that_the_data_can_use_are_offered(viewer):
    user, taken = User(viewer(discs(), discs())), []
    for _ in range(4):
        user.do("tool")
        taken.append(user["tool"])
    assert taken == ["track", "periods", "clusters", "none"]


def test_a_station_is_drawn_as_its_curve(viewer):
    record = placed(np.float32([0, 1, 4, 1, 0])[:, None, None], units="m")
    picture = viewer(record, **PAGE).snapshot()
    rows, columns = np.nonzero(coloured(picture, colours.EVENT)[..., 0])
    assert columns[rows.argmin()] == pytest.approx((columns.min() + columns.max()) / 2, abs=4)


def test_a_forecast_frame_says_whose_score_it_shows(viewer):
    shown = viewer(
        placed(discs(6)), "automaton", level=1, tool="tune", ahead=2, drift="2,0", **PAGE
    )
    assert "This forecast has no score. The run from 4 January 2020 had" in told(shown)
    shown.set(time=5)
    assert "This run 0." in told(shown)


def test_the_column_says_what_moves_the_run_and_what_a_value_lacks(viewer):
    user = User(viewer(discs(), "automaton", level=1, tool="tune", drift="2,0", time=2, **PAGE))
    assert "Moved by a drift of 2 cells east and 0 north." in told(user.viewer)
    assert words(user.viewer).count("none") == 2
    for label, hint in {
        "Windage": "set Wind",
        "Elasticity": "no land",
        "Resistance": "set Growth",
    }.items():
        assert hint not in told(user.viewer)
        user.turn(label)
        assert hint in told(user.viewer)
    user.viewer.set(growth=0.1)
    assert "set Growth" not in told(user.viewer)
    user.viewer.set(growth=None, drift=None, wind="3,270")
    user.turn("Windage", *[1] * 7)
    assert "Moved by 100% of the wind." in told(user.viewer)
    assert np.argwhere(user.sim(2)).mean(axis=0) == pytest.approx((30, 20 + 2 * 3), abs=0.1)


def test_a_saved_picture_gives_the_values_and_leaves_out_the_handling(viewer):
    user = User(viewer(discs(), "automaton", level=1, tool="paint", **PAGE))
    user.turn("Windage")
    assert {"Brush", "‹ 3% ›"} <= set(words(user.viewer, live=True))  # noqa: RUF001
    saved = words(user.viewer)
    assert saved[saved.index("Windage") + 1] == "3%"
    assert "Brush" not in saved
    user.viewer.set(tool="tune")
    user.turn("Windage")
    assert "set Wind" in told(user.viewer)
    assert "set Wind" not in " ".join(words(user.viewer))


def test_a_saved_painting_starts_simulate_at_its_date(viewer, tmp_path):
    truth, work = (
        placed(discs()),
        {"painted": "-84,26,0.1", "origin": "painted", "origin_time": "2"},
    )
    user = User(viewer(truth, "automaton", level=1, tool="paint", drift="1,1", **work))
    parameters, shape = user.content.tool.save(str(tmp_path / "a"))
    again = stereoview.simulate(truth, parameters=parameters, start=stereoview.load(shape))
    assert user.sim(5).any()
    for frame in (1, 2, 5):
        np.testing.assert_array_equal(again[frame], user.sim(frame))


def test_undo_passes_over_the_panel(viewer):
    user = User(viewer(discs(), level=1, time=0))
    user.do("tool")
    user.do("panel")
    user.do("undo")
    assert (user["tool"], user["panel"]) == ("none", True)


def test_a_long_notice_is_whole_and_clear_of_the_column_and_the_legend(viewer):
    page = page_of(viewer(discs(), tool="track", size=(1400, 800)).settings)
    text = "Object 1 split in two. " * 6 + "Pick again."
    panel, *lines = notice(text, page.map.x + page.map.width / 2, 100, page)
    assert " ".join(line.text for line in lines) == text
    assert page.column.right < panel.rect.x < panel.rect.right < page.legend.x
