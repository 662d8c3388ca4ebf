"""Samples and predictions in the viewer, and the picture that `predict` writes."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from rigs.user import EQUATOR, PAGE, User, coloured, told
from shapes import centroid, discs, halves, lit, placed, words

import stereoview
from stereoview.app.prediction_sheet import save_prediction
from stereoview.cli import app
from stereoview.data.writing import write_netcdf
from stereoview.predicting import NOTICE
from stereoview.scene import colours
from stereoview.scene.drawables import Patch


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


def test_the_prediction_is_set_against_the_share_of_samples_that_it_has_not_seen(viewer, survey):
    first = survey.time == survey.time.min()
    pairs = pd.concat([survey, survey.assign(value=1e5 * first)], ignore_index=True)
    user = User(viewer(pairs, tool="predict", probability=0.2))
    truth = user.content.sources["truth"]
    assert (user["level"], user["time"], truth.threshold) == (5000, 0, 0.5)
    assert np.nanmax(truth.values.frame(0)) == 1
    assert np.nanmax(truth.values.frame(1)) == 0.5  # nothing is left of the week before
    predicted, observed = (curve.y[10:].mean() for curve in user.content.tool.plot.curves)
    assert observed == pytest.approx((0.9 * 10 + 0.03 * 11) / 21 / 2, abs=0.02)
    assert predicted == pytest.approx(observed, abs=0.05)


@pytest.fixture(scope="module")
def next_week(survey):
    wide = placed(np.zeros((1, 60, 200), "f4"), west=-93, south=24.5)
    return stereoview.probability_map(survey, like=wide, times="2020-02-25")


def test_a_saved_prediction_reopens_as_one_and_fades_far_from_samples(viewer, next_week, tmp_path):
    write_netcdf(next_week, tmp_path / "a.nc")
    user = User(viewer(stereoview.load(tmp_path / "a.nc"), "automaton", **PAGE))
    said = set(words(user.viewer))
    assert {"Chance of 5,000 or more", "Prediction 1 week ahead", NOTICE} <= said
    assert {"Outline: 0.5 or more", "Far from samples"} <= said
    picture = user.viewer.snapshot().astype(int)
    likely, quiet, far = (
        picture[int(y), int(x)]
        for x, y in (user.pixel(*at) for at in ((-85, 26.8), (-85, 25.2), (-92, 26)))
    )
    assert np.ptp(likely) < 8 and np.ptp(quiet) < 8
    assert likely[0] < 100 < 180 < quiet[0]
    assert far[2] - far[0] > 15


def test_the_sheet_names_sites_and_tells_only_of_what_it_draws(
    next_week, survey, tmp_path, monkeypatch
):
    said = []
    monkeypatch.setattr(stereoview.Viewer, "save", lambda sheet, _: said.append(told(sheet)))
    save_prediction(next_week, survey, 0.5, tmp_path / "a.png")
    site = {"site": "Reef", "lon": -92, "lat": 26, "probability": 0.123, "support": 0.0}
    sites = pd.DataFrame([site]).assign(time=next_week.time.values[0])
    save_prediction(next_week, survey, 0.5, tmp_path / "a.png", sites)
    assert all("The newest sample used is from 18 February 2020." in text for text in said)
    assert ["circles" in text for text in said] == [True, False]
    assert "Reef: 0.12, far from samples" in said[1]


def test_named_points_are_drawn_with_labels_that_do_not_overlap(survey, tmp_path, monkeypatch):
    frames = []
    monkeypatch.setattr(stereoview.Viewer, "save", lambda sheet, _: frames.append(sheet.frame()))
    survey.to_csv(tmp_path / "counts.csv")
    beaches = pd.DataFrame({"site": list("ABCDE"), "lon": -85, "lat": 26 + np.arange(5) / 500})
    beaches.to_csv(tmp_path / "b.csv", index=False)
    names = tmp_path / "counts.csv", "--points", tmp_path / "b.csv", "-o", tmp_path / "a.png"
    app(["predict", *map(str, names)], result_action="return_value")
    backs = [d.rect for d in frames[0].pictures[0].layers[1].drawables if isinstance(d, Patch)]
    assert len(backs) == 5
    assert not any(min(a.overlap(b)[2:]) > 0 for a, b in combinations(backs, 2))
