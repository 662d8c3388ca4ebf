import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from surveys import day, points, survey

import stereoview
from stereoview import DataError, SettingError
from stereoview.analysis.prediction import learnt
from stereoview.analysis.prediction.evaluation import evaluate, scores
from stereoview.analysis.prediction.history import History, days_of
from stereoview.analysis.prediction.nearby import Lattice
from stereoview.analysis.prediction.points import predict, predict_points
from stereoview.analysis.prediction.regression import Regression
from stereoview.analysis.prediction.shore import shore_at

SAMPLES = survey()
TRANSECT = points(200, lat=np.linspace(25.2, 26.8, 9))


def altered(samples, cutoff):
    """Tables that differ only after the cutoff."""
    late = samples.time > cutoff
    old, crowd = samples[~late], survey(500, seed=1, lon=-84.9)
    yield samples.assign(value=samples.value.mask(late, 1e9), salinity=samples.salinity + 50 * late)
    yield old
    yield pd.concat([crowd.assign(time=cutoff + pd.Timedelta(seconds=1)), samples])
    yield pd.concat([old, crowd.assign(time=day(9000), lon=100, lat=-60)]).iloc[::-1]


@pytest.mark.parametrize("model", ["nearby", "paper"])
@pytest.mark.parametrize("lead", [7, 0.5])
def test_nothing_inside_the_lead_time_matters(model, lead):
    options = {"lead": lead, "model": model, "evidence": "salinity"}
    asked = pd.concat([TRANSECT, points(290)])
    expected = predict_points(SAMPLES, asked, **options)[:-1]
    assert expected.probability.std() > 0.05
    for samples in altered(SAMPLES, day(200 - lead)):
        found = predict_points(samples, asked, **options)[:-1]
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("model", ["nearby", "paper"])
def test_a_sample_exactly_the_lead_older_counts(model):
    more = pd.concat([SAMPLES, points([193] * 5, value=1e7)])
    assert predict(more, points(200), model=model) > predict(SAMPLES, points(200), model=model)


def test_each_row_gets_its_own_answer_in_order():
    asked = points([250, 90, 170, 90], lat=[26.1, 26.5, 25.5, 25.4]).set_axis([9, 9, 2, 0])
    alone = [predict(SAMPLES, asked[row : row + 1])[0] for row in range(4)]
    assert predict(SAMPLES, asked).tolist() == alone
    assert len(set(alone)) == 4
    assert predict(SAMPLES, asked[:0]).shape == (0,)


def test_dates_may_be_text_zoned_or_absent():
    expected = predict(SAMPLES, points(200))
    for time in ("2020-07-19", pd.Timestamp("2020-07-18 20:00", tz="America/New_York")):
        assert predict(SAMPLES, points(0).assign(time=time)) == expected
    undated = predict_points(SAMPLES, {"lon": [-85], "lat": [26]}, lead="2w")
    assert undated.time[0] == SAMPLES.time.max() + pd.Timedelta(days=14)


@pytest.mark.parametrize("lon", [-85, 180, 0])
def test_the_default_beats_the_baselines_anywhere(lon):
    samples = survey(2500, 500, lon=lon)
    samples["lon"] = (samples.lon + 180) % 360 - 180
    model, persistence, climatology = evaluate(samples).itertuples()
    assert model.brier < persistence.brier < climatology.brier
    assert model.auc > persistence.auc > climatology.auc


def test_noise_gets_its_own_frequency():
    samples = survey(3000).assign(value=1e4 * (np.random.default_rng(5).random(3000) < 0.1))
    found = predict(samples, survey(300, seed=2).assign(time=day(300)))
    assert found.mean() == pytest.approx(0.1, abs=0.025)
    assert found.std() < 0.04


def test_a_level_at_or_below_zero_works():
    samples = SAMPLES.assign(value=np.log10(SAMPLES.value) - 5)
    model, _, climatology = evaluate(samples, level=-1.3).itertuples()
    assert model.brier < 0.8 * climatology.brier


def test_a_long_record_trains_on_its_latest_rows(monkeypatch):
    asked = points(np.linspace(250, 300, 30), lat=np.linspace(25.3, 26.7, 30))
    whole = predict(SAMPLES, asked)
    monkeypatch.setattr(learnt, "MOST_TRAINING_ROWS", 500)
    latest = predict(SAMPLES, asked)
    assert 0 < np.abs(latest - whole).max() < 0.25
    assert predict(SAMPLES, asked[-1:]) == latest[-1]


@pytest.mark.parametrize("model", ["nearby", "paper"])
def test_far_from_the_samples_is_the_base_rate(model):
    found = predict_points(SAMPLES, points(400, lon=[-82, 95]), model=model)
    assert found.probability.tolist() == [((SAMPLES.value >= 5000).sum() + 1) / 1204] * 2
    assert not found.support.any()


def test_old_samples_give_no_support():
    found = predict_points(SAMPLES, points([300, 360, 1000]))
    assert found.support[0] > 0.5 > found.support[1] > 1e-6 > found.support[2]
    assert found.probability[2] == pytest.approx((SAMPLES.value >= 5000).mean(), abs=0.001)


@pytest.mark.parametrize("model", ["nearby", "paper"])
def test_points_before_any_sample_get_a_quarter(model, caplog):
    assert predict(SAMPLES, points([-50, 6]), model=model).tolist() == [0.25, 0.25]
    assert "no sample 1 week older" in caplog.text
    found = predict(SAMPLES, points([*np.arange(6, 20, 0.5), 100]), model=model)
    assert found[0] == 0.25
    assert ((found > 0) & (found < 1)).all()


@pytest.mark.parametrize(
    ("samples", "asked", "options", "error", "words"),
    [
        (SAMPLES.assign(value=0), TRANSECT, {}, DataError, "one class.*below"),
        (SAMPLES, TRANSECT, {"level": 0, "model": "paper"}, DataError, "one class.*at or above"),
        (SAMPLES[:0], TRANSECT, {}, DataError, "No sample"),
        ("counts.csv", TRANSECT, {}, DataError, "load_samples"),
        (SAMPLES, TRANSECT.drop(columns="lat"), {}, DataError, "rename lat"),
        (SAMPLES, points(9, lat=[26, np.nan]), {}, DataError, "Row 2 of the points"),
        (SAMPLES, points(9, lat=126), {}, DataError, "degrees"),
        (SAMPLES, points([9, np.nan]), {}, DataError, "Row 2 .* no time"),
        (SAMPLES, TRANSECT.assign(time="soon"), {}, DataError, "not dates"),
        (SAMPLES, TRANSECT.assign(time=3), {}, DataError, "not dates"),
        (SAMPLES, TRANSECT, {"lead": 0}, SettingError, "above zero"),
        (SAMPLES, TRANSECT, {"lead": -7}, SettingError, "above zero"),
        (SAMPLES, TRANSECT, {"level": np.nan}, SettingError, "level"),
        (SAMPLES, TRANSECT, {"model": "best"}, SettingError, "nearby, paper"),
        (SAMPLES, TRANSECT, {"smoothing": 0}, SettingError, "--model paper"),
        (SAMPLES, TRANSECT, {"evidence": "oxygen"}, SettingError, "keep="),
        (SAMPLES, points(99, salinity="x"), {"evidence": "salinity"}, DataError, "numbers"),
    ],
)
def test_bad_input_is_named(samples, asked, options, error, words):
    with pytest.raises(error, match=words):
        predict(samples, asked, **options)


@pytest.mark.parametrize(("lon", "lat"), [(-85, 26), (180, -70)])
def test_the_lattice_matches_a_gaussian_over_decades(lon, lat):
    samples = survey(3000, 9000, lon=lon)
    history = History(samples.assign(lat=samples.lat - 26 + lat), 5000, 7)
    own, table = history.own, history.table
    found = Lattice(own, 20).sums(np.ones((3000, 1)), own, [3, 500])[1, 0, 1000::50]
    place = 111.2 * ((table.lon - lon) * np.cos(np.radians(table.lat)) + 1j * table.lat).values
    km = np.abs(place[1000::50, None] - place)
    age = days_of(own.cutoff)[1000::50, None] - days_of(own.time)
    exact = (np.exp(-(km**2) / 800 - np.abs(age) / 500) * (age >= 0)).sum(axis=1)
    np.testing.assert_allclose(found, exact, rtol=0.2)


def test_the_coast_is_read_only_where_there_is_one(monkeypatch):
    lon, lat = np.array([[-140, 10, -64.75, 179.9], [-40, 22, 32.3, -16.5]])
    ocean, sahara, bermuda, fiji = shore_at(lon, lat)[0].T
    assert ocean[1:].tolist() == [0] * 3 and sahara[1:].tolist() == [1] * 3
    assert ocean[0] == -sahara[0] == pytest.approx(np.arcsinh(30))
    assert bermuda[1] > 0.1 and fiji[3] > 0.1
    monkeypatch.setattr("stereoview.analysis.prediction.shore._MANY_TILES", 0)
    np.testing.assert_array_equal(shore_at(lon, lat)[0].T, [ocean, sahara, bermuda, fiji])
    monkeypatch.setattr("stereoview.analysis.prediction.shore._layers", None)
    np.testing.assert_array_equal(shore_at(lon[:2], lat[:2])[0].T, [ocean, sahara])


def test_the_shore_tells_bay_from_beach_from_sea():
    """Tampa Bay, Venice, the shelf, the open Gulf, and off Florida's other coast."""
    lon, lat = np.array([[-82.55, -82.48, -82.7, -88, -80.3], [27.78, 27.1, 27, 25, 27.7]])
    (distance, *_, enclosed), landward = shore_at(lon, lat)
    assert distance[1] < distance[2] < distance[3]
    assert enclosed[0] > enclosed[1] > enclosed[2] > enclosed[3] == 0
    assert landward[0, 1] > 0.7 and landward[0, 4] < -0.7
    np.testing.assert_array_equal(shore_at(lon[1:2] + 360, lat[1:2])[1], landward[:, 1:2])


def test_the_shore_has_no_seam_between_tiles():
    setting, landward = shore_at(np.array([-84.0001, -83.9999]), np.array([29.9999, 30.0001]))
    np.testing.assert_allclose(*np.vstack([setting, landward]).T, atol=0.15)


def test_an_update_is_nearly_a_refit():
    random = np.random.default_rng(0)
    cases = np.column_stack([random.normal(size=(2600, 2)), np.ones(2600)]).astype(np.float32)
    drift = np.arange(2600) >= 2000
    events = random.random(2600) < expit(cases[:, 0] + 1.5 * drift * cases[:, 1])
    grades = events.astype(np.float32)
    early, late = (Regression(cases[:n], grades[:n], events[:n], 1) for n in (2000, 2600))
    stale, refitted = (fit.weights(cases[:0], grades[:0]) for fit in (early, late))
    assert refitted[1] - stale[1] > 0.2
    np.testing.assert_allclose(early.weights(cases[2000:], grades[2000:]), refitted, atol=0.03)


def test_graded_cases_are_calibrated_to_the_events():
    events = np.arange(1000) % 10 == 0
    cases = np.column_stack([np.zeros(1000), np.ones(1000)]).astype(np.float32)
    grades = np.where(events, 0.75, 0.25).astype(np.float32)
    weights = Regression(cases, grades, events, 1).weights(cases[:0], grades[:0])
    assert expit(weights[-1]) == pytest.approx(0.1, abs=0.005)


def test_scores_match_the_papers_table():
    counts = [445, 173, 120, 1646]
    events, chance = np.repeat([True, False, True, False], counts), np.repeat([1, 1, 0, 0], counts)
    expected = {
        **{"confirmed_positive": 445, "false_positive": 173, "false_negative": 120},
        **{"confirmed_negative": 1646, "sum": 2384, "positive_detection": 0.8771},
        **{"positive_accuracy": 0.7876, "negative_accuracy": 0.9049, "heidke": 0.6708},
        **{"brier": 293 / 2384, "auc": (0.7876 + 0.9049) / 2},
    }
    assert scores(events, chance) == pytest.approx(expected, abs=1e-4)
    assert np.isnan(scores(events[-9:], chance[-9:])["auc"])


def test_real_counts_are_predicted_better_than_by_persistence(shared):
    samples = stereoview.load_samples(shared / "samples/fwc_Historic*", end="2002")
    model, persistence, climatology = evaluate(samples, test_from=2001).itertuples()
    assert model.brier < 0.9 * persistence.brier < climatology.brier
    assert model.auc > persistence.auc


@pytest.mark.parametrize("lead", [30, 90])
def test_long_leads_are_no_worse_than_climatology(shared, lead):
    samples = stereoview.load_samples(shared / "samples/habsos_SWFL*")
    model, _, climatology = evaluate(samples, lead, test_from=2018).itertuples()
    assert model.brier < climatology.brier
