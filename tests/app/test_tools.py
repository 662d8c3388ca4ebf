"""The viewer's tools, worked through the actions and the pointer as a window would."""

import json
from itertools import count

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from shapes import centroid, discs, halves, lit, placed, words

import stereoview
from stereoview.app.handling import Handling
from stereoview.app.page import page_of
from stereoview.app.staging import eyes_of
from stereoview.app.tools.column import knob_rows
from stereoview.cli import app
from stereoview.data.writing import write_netcdf
from stereoview.input.actions import ACTIONS
from stereoview.input.knobs import KNOBS
from stereoview.scene import colours

BY_NAME = {action.name: action for action in ACTIONS}
EQUATOR = -1.475  # from here 60 cells lie evenly about it, and so are square
PAGE = {"overlay": True, "size": (1600, 900)}


class User:
    def __init__(self, viewer):
        self.viewer, self._clock = viewer, count()
        self.session, self._maker = viewer._open_parts()
        self._handling = Handling(self.session)

    def __getitem__(self, name):
        return self.session.settings[name]

    @property
    def content(self):
        return self._maker.make(self.session.settings)

    @property
    def message(self):
        return self.session.message(-1)

    def do(self, name, amount=1):
        self.session.perform(BY_NAME[name], amount, next(self._clock))

    def turn(self, label, *amounts):
        while KNOBS[self["tool"]][self["knob"]].label != label:
            self.do("knob")
        for amount in amounts:
            self.do("adjust", amount)

    def pixel(self, x, y):
        view = eyes_of(self.content, self.session.settings)[0].view
        return tuple(view.pixels([*self.session.comparison.space.on_floor((x, y)), 0]))

    def drag(self, first, *rest):
        self._handling.shown = (
            self.session.settings,
            eyes_of(self.content, self.session.settings)[0].view,
        )
        assert self._handling.press(first, next(self._clock))
        for place in rest:
            self._handling.move(place, next(self._clock))
        self._handling.release()

    def play(self, seconds):
        self.session.pause_at = self.content.tool.pause_at
        self.do("play")
        for now in next(self._clock) + np.arange(0, seconds, 0.1):
            self.session.advance(now, True)

    def sim(self, frame):
        return self.content.sources["sim"].values.frame(frame)


def coloured(picture, colour):
    return (np.abs(picture.astype(int) - colour[:3]).max(axis=2) < 12)[..., None]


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
    row = knob_rows(user.session.settings, page_of(user.session.settings))[4]
    right_end = row.right - 5, row.y + 5
    user.drag(right_end)
    assert (user["knob"], user["elasticity"]) == (4, 0.5)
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


def splitting():
    whole = discs(5, (60, 120), (30, 20), (0, 3), 8)
    return np.concatenate([whole, sum(discs(5, (60, 120), (y, 35), (0, 3), 5) for y in (22, 38))])


def test_a_track_is_outlined_stops_at_a_break_and_goes_on_from_new_picks(viewer, tmp_path):
    user = User(
        viewer(placed(splitting(), south=EQUATOR), level=1, tool="track", time=0, speed=10, **PAGE)
    )
    user.drag(user.pixel(-82, -1.2))
    assert user["pick"] is None
    assert "level" in user.message
    user.drag(user.pixel(-85, 0))
    user.play(3)
    assert (user["time"], user["play"]) == (5, False)
    assert any(line.endswith("Pick again.") for line in words(user.viewer))
    user.drag(user.pixel(-84.25, 0.4))
    user.viewer.set(time=9, overlay=False, size=(1200, 600))
    picture = user.viewer.snapshot()
    outline = np.argwhere(sum(coloured(picture, ink) for ink in colours.OBJECTS)[..., 0])
    assert outline[:, 1].max() == pytest.approx(10 * (47 + 6), abs=4)
    assert outline[:, 0].min() == pytest.approx(600 - 10 * (38 + 6), abs=4)
    assert outline[:, 0].max() < 600 - 10 * 28  # the other piece is let go

    picks, table, _ = user.content.tool.save(str(tmp_path / "a"))
    write_netcdf(user.content.comparison.truth.field, tmp_path / "a.nc")
    app(
        ["track", *map(str, (tmp_path / "a.nc", "--picks", picks, "-o", tmp_path / "b.csv"))],
        result_action="return_value",
    )
    assert (tmp_path / "b.csv").read_text() == table.read_text()
    options = "--time 9 --no-overlay --size 1200x600".split()  # noqa: SIM905
    app(
        [
            "render",
            *map(str, (tmp_path / "a.nc", "--picks", picks, "-o", tmp_path / "b.png")),
            *options,
        ],
        result_action="return_value",
    )
    np.testing.assert_array_equal(Image.open(tmp_path / "b.png"), picture)


def test_a_path_through_the_cube_has_the_depth_of_its_place(viewer):
    view = {"scene": "cube", "mode": "sbs", "azimuth": 0, "elevation": 0, "eyes": "truth"}
    parallaxes = []
    for row in (10, 50):
        frames = discs(start=(row, 20), radius=3)
        shown = viewer(frames, level=1, tool="track", pick=(20, row, 0), size=(800, 600), **view)
        left, right = (
            centroid(coloured(eye, colours.OBJECTS[0]))[0] for eye in halves(shown.snapshot())
        )
        parallaxes.append(right - left)
    assert parallaxes[0] < -1 < 1 < parallaxes[1]


def test_a_tracked_object_starts_the_automaton_alone(viewer):
    both = discs(start=(15, 20)) + discs(start=(45, 20))
    user = User(
        viewer(both, "automaton", level=1, tool="track", pick="20,15,0", time=3, drift="2,0")
    )
    user.turn("Start the automaton here", 1)
    np.testing.assert_array_equal(user.sim(7), discs(start=(15, 20))[7] / 2)


def test_a_bad_pick_is_an_error_with_no_window(viewer):
    with pytest.raises(stereoview.SettingError, match="level"):
        viewer(discs(), level=1, tool="track", pick="70,5,0").snapshot()


@pytest.fixture(scope="module")
def rhythmic():
    """The west repeats every 10 days; the east every 24, in the second half alone."""
    days = np.arange(400)[:, None, None]
    west, east = np.sin(2 * np.pi * days / 10), np.sin(2 * np.pi * days / 24) * (days >= 200)
    noise = np.random.default_rng(0).normal(0, 0.3, (400, 10, 20))
    return placed((np.where(np.arange(20) < 10, west, east) + noise).astype("f4"), name="sst")


def test_a_dragged_box_and_window_give_their_own_periods(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", **PAGE))

    def first():
        found = user.content.tool.plot.curves[0]
        return found.x.iloc[0] if len(found.x) else None

    user.drag(user.pixel(-86, 25), user.pixel(-85.7, 25.2), user.pixel(-85.6, 25.4))
    assert user["area"] == pytest.approx((-86, 25, -85.6, 25.4), abs=1e-3)
    assert first() == pytest.approx(10, rel=0.01)
    user.drag(user.pixel(-85.1, 25.4), user.pixel(-85.45, 25))
    line = page_of(user.session.settings).timeline
    user.drag((line.right - 1, line.y + 9), (line.x + 0.5 * line.width, line.y + 9))
    assert first() == pytest.approx(24, rel=0.02)
    user.drag((line.x, line.y + 9), (line.x + 0.45 * line.width, line.y + 9))
    assert first() is None
    user.viewer.set(during="2020-01-01..2020-01-02")
    assert "too short" in user.content.tool.trouble


def test_the_power_map_is_light_where_the_period_is_and_dotted_where_it_is_not(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", rhythm="power", period=10, **PAGE))
    west, east = (user.viewer.probe(*user.pixel(lon, 25.2)).truth for lon in (-85.8, -85.2))
    assert (west, east) == pytest.approx((0.5 / 0.59, 0), abs=0.06)
    dotted = user.content.paints["truth"].doubt > 0
    assert not dotted[:, :10].any()
    assert dotted[:, 10:].mean() > 0.8


def test_each_tiles_curve_peaks_at_its_own_period(viewer, rhythmic):
    content = User(viewer(rhythmic, tool="periods", rhythm="cells", during="2020-08..")).content
    points = content.tool.marks[2].segments[:, 0]
    width, height = np.ptp(content.comparison.space.cell_edges, axis=0) / (8, 4)
    tiles = (points - content.comparison.space.cell_edges[0]) / (width, height)
    west, east = (
        own[own[:, 1].argmax(), 0] % 1
        for own in (tiles[(tiles // 1 == at).all(1)] for at in ((0, 0), (7, 0)))
    )
    assert 0.1 < west < east - 0.1


@pytest.fixture(scope="module")
def survey():
    """Weekly samples along a line at sea, of a bloom that is always in the north."""
    times, lats = np.meshgrid(pd.date_range("2019", periods=60, freq="7D"), np.linspace(25, 27, 21))
    chance = np.where(lats > 26, 0.9, 0.03)
    values = 1e5 * (np.random.default_rng(0).random(lats.shape) < chance)
    return pd.DataFrame(
        {
            "time": times.ravel(),
            "lon": -85 + (lats.ravel() * 10) % 2 / 2,
            "lat": lats.ravel(),
            "value": values.ravel(),
        }
    )


def test_samples_are_dots_in_their_own_frame_and_place(viewer):
    samples = pd.DataFrame(
        {
            "time": pd.to_datetime(["2020-01-03", "2020-01-03", "2020-01-08"]),
            "lon": [275.0, -83, -84],
            "lat": np.add(EQUATOR, [1, 2, 0.5]),
            "value": [9.0, 0, 9],
        }
    )
    samples.attrs["units"] = "mg m-3"
    field = placed(discs(radius=0, start=(0, 0)), south=EQUATOR)
    shown = viewer(field, samples=samples, points=True, level=1, time=2, size=(1600, 1200))
    picture = shown.snapshot()
    np.testing.assert_allclose(
        centroid(coloured(picture, colours.SAMPLE_HIGH)), (410, 790), atol=0.6
    )
    np.testing.assert_allclose(
        centroid(coloured(picture, colours.SAMPLE_NONE)), (1210, 390), atol=0.6
    )
    heights = []
    for cut in ("time=..2020-01-05", "time=2020-01-05.."):
        shown.set(scene="cube", elevation=0, cut=cut)
        heights.append(centroid(coloured(shown.snapshot(), colours.SAMPLE_HIGH))[1])
    assert heights[0] > 600 > heights[1]
    with pytest.raises(stereoview.DataError, match="None of the samples"):
        viewer(field, samples=samples.assign(lat=40))


def test_filled_cells_are_dotted_and_the_probe_says_so(viewer, tmp_path):
    values = np.ones((2, 10, 20), "f4")
    values[1, :, 10:], values[0, 0, 0] = np.nan, 2
    placed(values).to_netcdf(tmp_path / "a.nc")
    user = User(viewer(stereoview.load(tmp_path / "a.nc", fill=1), time=1, **PAGE))
    picture = user.viewer.snapshot()
    for lon, filled in ((-85.8, False), (-85.2, True)):
        x, y = map(int, user.pixel(lon, 25.2))
        assert (np.ptp(picture[y : y + 20, x : x + 20, 1]) > 30) == filled
        assert user.viewer.probe(x, y).filled == filled
    assert "Filled in" in words(user.viewer)


def test_the_prediction_takes_the_left_eye_with_a_threshold_for_each_period(viewer, survey):
    user = User(viewer(survey, level=5000, tool="predict", mode="sbs", time=30))
    left, right = (centroid(eye)[1] for eye in halves(user.viewer.snapshot()))
    assert left < 150 and right < 150  # both in the north
    user.turn("From this date on", *[1] * 10)
    assert not lit(halves(user.viewer.snapshot())[0]).any()
    user.viewer.set(time=29)
    assert lit(halves(user.viewer.snapshot())[0]).any()
    user.viewer.set(scene="cube")
    in_bloom = (user.content.cubes["sim"] >= user.content.sources["sim"].threshold).any((1, 2))
    assert in_bloom[20:30].all()
    assert not in_bloom[30:].any()
    assert len(in_bloom) == 61


def test_the_prediction_starts_the_automaton(viewer, survey):
    user = User(viewer(survey, "automaton", level=5000, tool="predict", time=40))
    predicted = user.sim(40)
    user.turn("Start the automaton here", 1)
    np.testing.assert_allclose(user.sim(40), np.nan_to_num(predicted), atol=1e-6)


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
    for _ in range(3):
        user.do("tool")
        taken.append(user["tool"])
    assert taken == ["track", "periods", "none"]


def test_a_station_is_drawn_as_its_curve(viewer):
    record = placed(np.float32([0, 1, 4, 1, 0])[:, None, None], units="m")
    picture = viewer(record, **PAGE).snapshot()
    rows, columns = np.nonzero(coloured(picture, colours.EVENT)[..., 0])
    assert columns[rows.argmin()] == pytest.approx((columns.min() + columns.max()) / 2, abs=4)


def test_score_and_predict_write_finished_pictures(tmp_path, survey, capsys):
    survey.to_csv(tmp_path / "counts.csv")
    placed(discs()).to_netcdf(tmp_path / "a.nc")
    for command, file, ink in (
        ("score", "a.nc", colours.FALSE_ALARM),
        ("predict", "counts.csv", colours.SAMPLE_HIGH),
    ):
        app(
            [command, str(tmp_path / file), "--json", "-o", str(tmp_path / "a.png")],
            result_action="return_value",
        )
        assert json.loads(capsys.readouterr().out)
        assert coloured(np.asarray(Image.open(tmp_path / "a.png")), ink).sum() > 500
