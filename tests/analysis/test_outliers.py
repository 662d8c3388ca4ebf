"""The outliers are those that comparing every pair gives."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from surveys import day, survey

import stereoview
from stereoview import DataError, SettingError, outliers
from stereoview.analysis.outliers import (
    OutlierFinder,
    neighbours,
    picture_features,
    rough_set,
    spaces,
)


def sums(points, ranks, power=1):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return np.sort(distances)[:, : len(ranks)] ** power @ ranks


def brute_force(rows, alpha, k, weights):
    """As the manual states the weights. Longitudes must have no jump."""
    days = ((rows.time - rows.time.min()) / pd.Timedelta("1D")).to_numpy()[:, None]
    if weights == "paper":
        cube = np.c_[rows.lon, rows.lat, days]
        cube = (cube - cube.min(0)) / np.ptp(cube, axis=0)
        return alpha * sums(cube[:, :2], np.ones(k)) + (1 - alpha) * sums(cube[:, 2:], np.ones(k))
    lon, lat = np.radians([rows.lon, rows.lat])
    globe = np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    place, time = (
        p / (2 * np.quantile(np.linalg.norm(p - p.mean(0), axis=1), 0.99)) for p in (globe, days)
    )
    ranks = 1 / np.ceil(5 * np.arange(1, k + 1) / k) ** 2
    measures = place, time, np.c_[place, time], np.c_[place, 100 * time]
    s, t, season, outing = (sums(p, ranks / ranks.sum(), 0.5) for p in measures)
    return alpha * s + 4 * (1 - alpha) * t + alpha * (1 - alpha) * (2 * season + outing)


def made(kind, count=900):
    random = np.random.default_rng(1)
    x, y, when = random.random((3, count))
    if kind == "stations":  # repeated places and dates, and rows that repeat whole
        site = random.zipf(1.4, count) % count
        x, y, when = x[site], y[site], random.zipf(1.5, count) % 97 / 97
    elif kind == "lattice":
        x, y, when = np.indices((10, 9, 10)).reshape(3, -1) / 8
    lon, lat = {"antimeridian": (179.5 + x, y), "pole": (x * 170, 85 + 5 * y)}.get(kind, (x, y))
    return pd.DataFrame({"time": day(when * 800).round("s"), "lon": lon, "lat": lat})


@pytest.mark.parametrize("weights", ["joint", "paper"])
@pytest.mark.parametrize("kind", ["scattered", "stations", "lattice", "antimeridian", "pole"])
def test_the_top_n_are_brute_forces(kind, weights, monkeypatch):
    monkeypatch.setattr(neighbours, "_PIECE", 2**12)  # so that the seams of pieces are met
    rows = made(kind)
    given = rows.assign(lon=(rows.lon + 180) % 360 - 180)
    for alpha, k, n in ((0.5, 5, 30), (0, 3, 1), (1, 12, 100), (0.85, 1, 7)):
        expected = brute_force(rows, alpha, k, weights).round(10)
        found = outliers(given, n, space_share=alpha, neighbours=k, weights=weights)
        order = np.argsort(-expected, kind="stable")
        assert found.index.tolist() == order[:n].tolist()
        np.testing.assert_allclose(found.strangeness, expected[order[:n]], atol=1e-9)
        assert found.certain.tolist() == (expected[order[:n]] > expected[order[n]]).tolist()


def test_most_rows_are_pruned_and_a_used_finder_stays_exact(monkeypatch):
    rows, weighed, weights_of = survey(6000), [], neighbours.weights_of
    rows.lon += np.random.default_rng(0).standard_t(3, len(rows)) / 2
    monkeypatch.setattr(
        neighbours, "weights_of", lambda m, some: weighed.extend(some) or weights_of(m, some)
    )
    finder = OutlierFinder(rows)
    finder.table(5)
    assert 0 < len(set(weighed)) < len(rows) / 2
    for alpha in (0.9, 0.1):
        every = OutlierFinder(rows).weights(alpha)
        assert finder.table(40, alpha).index.equals(every.nlargest(40).index)


def test_the_papers_weights_by_hand():
    rows = {"lon": [0, 0.1, 0.2, 0.3, 1], "lat": 0, "time": [0, 0.1, 0.2, 1, 0.3]}
    assert OutlierFinder(rows, 2, "paper").weights().tolist() == [0.3, 0.2, 0.2, 0.9, 0.9]
    tied = outliers(rows, 1, neighbours=2, weights="paper", possible=True)
    assert tied.certain.to_dict() == {3: False, 4: False}


def test_each_kind_is_told_and_only_joint_weights_see_a_usual_place_at_its_wrong_time():
    rows = pd.DataFrame({"time": day(np.arange(400.0)), "lon": np.arange(400.0) // 200, "lat": 0})
    odd = {"place": (100, 0.5), "time": (460, 1), "both": (-60, -0.5), "combination": (390, 0)}
    for name, (when, lon) in odd.items():
        rows.loc[name] = day(when), lon, 0
    found = outliers(rows, 4)
    assert set(found.index) == set(odd)
    assert found.unusual_in["combination"] == "combination"
    assert outliers(rows, 2, space_share=1).unusual_in.to_dict() == {
        "place": "place",
        "both": "both",
    }
    assert outliers(rows, 2, space_share=0).unusual_in.to_dict() == {"time": "time", "both": "both"}
    assert "combination" not in outliers(rows, 4, weights="paper").index


def test_more_neighbours_find_a_group_that_hides_its_members():
    rows = survey(600)
    rows = pd.concat([rows, rows.iloc[[0] * 4].assign(lon=-82.0)], ignore_index=True)
    assert outliers(rows, 4, neighbours=2).index.max() < 600
    assert outliers(rows, 4, neighbours=50).index.tolist() == [600, 601, 602, 603]


def test_rows_keep_their_index_and_columns_and_the_possible_follow_the_certain():
    rows = survey(300).set_axis(np.arange(300) // 2 * 7)
    before, found = rows.copy(), outliers(rows, 20, possible=True)
    assert found.certain.tolist() == [True] * 20 + [False] * 5
    assert found.strangeness.is_monotonic_decreasing
    pd.testing.assert_frame_equal(found[:20], outliers(rows, n=20))
    strangest = OutlierFinder(rows).weights().argmax()
    pd.testing.assert_frame_equal(found.iloc[:1, :5], rows.iloc[[strangest]])
    pd.testing.assert_frame_equal(rows, before)


def test_neither_order_nor_zone_nor_a_turn_of_the_globe_nor_one_wild_date_matters():
    rows = survey(2000)
    usual = outliers(rows, 20).index
    zoned = rows.time.dt.tz_localize("UTC").dt.tz_convert("America/New_York")
    for same in (
        rows[::-1],
        rows.assign(time=zoned),
        rows.assign(time=zoned.astype(str)),
        rows.assign(lon=(rows.lon + 85) % 360),
    ):
        assert outliers(same, 20).index.equals(usual)
    rows.loc[2000] = rows.loc[0]
    rows.loc[2000, "time"] = pd.Timestamp("2002-01-01")
    wild = outliers(rows, 21).index
    assert wild[0] == 2000
    assert wild.isin(usual).sum() >= 18


def test_an_outlier_is_certain_only_if_all_that_cannot_be_told_from_it_are():
    rows = pd.DataFrame(
        {"lon": [0, 0, 1, 1, 2, 3, 2, 3], "lat": 0, "time": [0, 1, 2, 3, 4, 5, 50, 99]}
    )
    rows.loc[7, "lon"] = 9
    found = outliers(rows, 2, space_share=0, by="lon,lat", possible=True)
    assert found.certain.to_dict() == {7: True, 6: False, 4: False}
    binned = outliers(rows, 2, space_share=0, by="lon", bins=5, possible=True)
    assert set(binned.index) == {7, 6, 4, 5}


def test_the_papers_table():
    table = pd.DataFrame(
        {"Illustration": list("YYYNYNN"), "Timeline": list("YNNYYYY")}, index=range(1, 8)
    )
    found = rough_set(table, {1, 2, 3}, ["Illustration", "Timeline"])
    assert found.index[found.lower].tolist() == [2, 3]
    assert found.index[found.upper].tolist() == [1, 2, 3, 5]
    assert found.index[found.region == "negative"].tolist() == [4, 6, 7]
    assert found.attrs["accuracy"] == 0.5
    assert found.equals(rough_set(table, table.index < 4, "illustration,timeline"))
    for target, told in (([9], "9 is not in"), ([True], "1 booleans for 7")):
        with pytest.raises(DataError, match=told):
            rough_set(table, target, "Timeline")


def test_bins_are_equal_ranges_and_gaps_a_group_of_their_own():
    table = pd.DataFrame({"size": [0, 0.29, 0.3, 0.6, 0.9, np.nan, np.nan]})
    assert rough_set(table, [], "size", bins=3).group.tolist() == [0, 0, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("width", [1, 4, 40])
def test_feature_vectors_are_used_unscaled(width):
    vectors = np.random.default_rng(0).normal(1000, np.arange(1, width + 1), (400, width))
    vectors[300:] = vectors[:4].repeat(25, axis=0)
    expected = sums(vectors, np.ones(10))
    found = outliers(vectors, 15, weights="paper")
    assert found.index.tolist() == np.argsort(-expected)[:15].tolist()
    np.testing.assert_allclose(found.strangeness, expected[found.index])


def test_attributes_are_scaled_texts_are_one_apart_and_names_do_not_count():
    table = pd.DataFrame({"name": list("abcde"), "kg": [0, 100, 200, 400, 0], "sex": list("ffffm")})
    found = outliers(table, 2, neighbours=1, columns="all")
    assert found.strangeness.to_dict() == {4: 1, 3: 0.5}
    assert outliers(table, 1, neighbours=1, columns="kg").index.tolist() == [3]


def test_odd_pictures_stand_out_and_a_damaged_one_is_named(tmp_path, caplog):
    random, stripes = np.random.default_rng(0), np.indices((96, 96))[0] // 8 % 2 * 120.0 + 60

    def save(name, levels):
        Image.fromarray((levels + random.normal(0, 5, levels.shape)).astype("u1")).save(
            tmp_path / name
        )

    for number in range(12):
        save(f"{number}.jpg", stripes)
    Image.fromarray((257 * stripes).astype("u2")).save(tmp_path / "deep.png")
    save("turned.png", stripes.T)
    save("red.png", stripes[..., None] * (1.3, 0.9, 0.6))
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "0.jpg").read_bytes()[:700])
    found = outliers(features := picture_features(tmp_path), 2)
    assert set(found.index) == {str(tmp_path / name) for name in ("turned.png", "red.png")}
    assert len(features) == 15
    assert "cut.jpg" in caplog.text


def test_rows_with_gaps_are_left_out_and_alike_rows_are_never_certain(caplog):
    rows = survey(50)
    rows.loc[3, "time"], rows.loc[4, "lat"], rows.loc[5, "value"] = pd.NaT, np.nan, np.nan
    assert set(rows.index) - set(outliers(rows, 99).index) == {3, 4}
    assert "lack a time or a place: 2" in caplog.text
    alike = outliers(rows.iloc[[0] * 5000], 3, possible=True)
    assert (alike.strangeness.tolist(), alike.certain.any()) == ([0, 0, 0], False)


@pytest.mark.parametrize(
    ("change", "options", "error", "told"),
    [
        (lambda rows: rows[:1], {}, DataError, "at least 2 rows"),
        (lambda rows: rows.drop(columns="lat"), {}, DataError, "rename lat"),
        (lambda rows: rows.rename(columns={"time": "date"}), {}, DataError, "rename time"),
        (lambda rows: rows.assign(lat=95), {}, DataError, "no place on Earth"),
        (lambda rows: rows.assign(lon="west"), {}, DataError, "'lon'.*numbers"),
        (lambda rows: rows.assign(time="soon"), {}, DataError, "not dates"),
        (lambda rows: rows.assign(lon=np.nan), {}, DataError, "lack a time or a place"),
        (lambda rows: "counts.csv", {}, DataError, "load_samples"),
        (lambda rows: np.zeros((3, 3, 3)), {}, DataError, "a row for each"),
        (lambda rows: rows.astype(str), {"columns": "lon"}, DataError, "different texts"),
        (lambda rows: rows, {"columns": "depth"}, DataError, "no column 'depth'"),
        (lambda rows: rows, {"n": 0}, SettingError, "n cannot be 0"),
        (lambda rows: rows, {"space_share": 2}, SettingError, "from 0 to 1"),
        (lambda rows: rows, {"neighbours": 10**6}, SettingError, "from 1 to 200"),
        (lambda rows: rows, {"bins": 3}, SettingError, "named in `by`"),
    ],
)
def test_bad_input_is_refused_by_name(change, options, error, told):
    with pytest.raises(error, match=told):
        outliers(change(survey(200)), **options)


def test_input_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_WIDE_ROWS", 50)
    monkeypatch.setattr(spaces, "MOST_NUMBERS", 50)
    vectors = np.random.default_rng(0).random((51, 13))
    for options in ({}, {"columns": "all"}):
        with pytest.raises(DataError, match="limit of 50"):
            outliers(vectors, **options)


@pytest.mark.parametrize(("name", "least"), [("habsos_SWFL*", 65), ("creek_fire_viirs", 78)])
def test_planted_points_are_found_in_real_samples(shared, name, least):
    rows, counts = stereoview.load_samples(shared / "samples" / name), []
    for random in map(np.random.default_rng, range(3)):
        planted = {a: rows[a].min() + np.ptp(rows[a].values) * random.random(100) for a in rows}
        both = pd.concat([rows, pd.DataFrame(planted)], ignore_index=True)
        counts.append(np.sum(outliers(both, n=100).index >= len(rows)))
    assert np.mean(counts) >= least


def test_dates_in_the_index_count_as_the_times():
    rows = survey(200)
    found, expected = outliers(rows.set_index("time"), n=10), outliers(rows, n=10)
    assert found.strangeness.tolist() == expected.strangeness.tolist()
    assert found.index.tolist() == expected.time.tolist()
