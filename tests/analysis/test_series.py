"""Comparing, searching and clustering series."""

import sys
from itertools import combinations
from typing import get_args

import families
import numpy as np
import pytest
from dtaidistance import dtw
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from stereoview import DataError, SettingError, cluster, load_series, similar
from stereoview.analysis.series import comparison as comparing
from stereoview.analysis.series.comparison import Comparison
from stereoview.analysis.series.gaps import bridged, completed
from stereoview.analysis.series.mvq import MVQ, encoded
from stereoview.analysis.series.quality import (
    cluster_similarity,
    precision_recall,
)
from stereoview.analysis.series.spectra import normalised, spectra
from stereoview.analysis.series.trees import Tree, joined_by_means
from stereoview.analysis.series.warping import warped
from stereoview.comparing import Method

WALKS = np.random.default_rng(0).normal(size=(70, 32)).cumsum(axis=1)
STANDARD = (WALKS - WALKS.mean(axis=1, keepdims=True)) / WALKS.std(axis=1, keepdims=True)
METHODS = get_args(Method)[1:]


def rms(a, b, normalise=False):
    pair = normalised(np.array([a, b], float)) if normalise else (a, b)
    return np.sqrt(np.mean(np.subtract(*pair) ** 2))


def search_accuracy(neighbours, kinds):
    return np.mean(np.asarray(kinds)[neighbours] == np.asarray(kinds)[:, None])


def test_the_root_mean_square_has_the_worked_examples_values():
    assert rms([1, 2, 4], [2, 2, 2]) == pytest.approx(1.291, abs=1e-4)
    assert rms([1, 2, 4], [2, 2, 2], normalise=True) == pytest.approx(0.5204, abs=1e-4)


def matrix(series=WALKS, **options):
    return Comparison(series, **options).distances(slice(None), slice(None))


def test_mvq_gives_the_worked_example_and_weighs_its_levels():
    series = [[0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 0, 1]]
    pairs, whole = encoded(series, [[0, 0], [1, 1], [0, 1]]), encoded(series, [[0] * 6], 3)
    assert 1 - MVQ([pairs]).among(np.arange(2))[0, 1] == pytest.approx(4 / 7)
    assert 1 - MVQ([pairs, whole]).among(np.arange(2))[0, 1] == pytest.approx((4 / 7 + 3) / 4)
    assert MVQ([pairs]).summary([0]).values.tolist() == [
        [1, 2, "a", 2, 2 / 3],
        [1, 2, "b", 1, 1 / 3],
    ]


def test_a_codebook_learns_the_patterns_that_the_series_are_made_of():
    patterns = np.array([[0, 1, 2, 3], [3, 0, 3, 0], [1, 1, 1, 1]])
    series = patterns[np.random.default_rng(0).integers(3, size=(20, 5))].reshape(20, -1)
    (level,) = Comparison(
        series, method="mvq", scale="none", lengths=[4], codewords=[3]
    ).measure.levels
    np.testing.assert_allclose([level.rebuilt(row) for row in range(20)], series, atol=1e-5)


def test_the_reductions_bound_the_euclidean_distance_and_reach_it_when_whole():
    straight = cdist(STANDARD, STANDARD) / np.sqrt(32)
    for whole in (
        {"method": "euclidean"},
        {"method": "dtw", "warp": 0},
        *({"method": m, "segments": 32} for m in ("dft", "paa")),
    ):
        np.testing.assert_allclose(matrix(**whole), straight, atol=1e-5)
    paa, sax = (matrix(method=name, segments=5) for name in ("paa", "sax"))
    assert (sax <= paa + 1e-5).all() and sax.mean() > 0.5 * paa.mean()
    for lower in (paa, matrix(method="dft", segments=3), matrix(method="dtw")):
        assert (lower <= straight + 1e-5).all() and lower.mean() < straight.mean()
    assert Comparison([[0, 1, 2, 3], [3, 0, 0, 3]], method="sax", alphabet=4).measure.words() == [
        "abcd",
        "daad",
    ]


@pytest.mark.parametrize(("band", "toll"), [(0, 0), (3, 0), (5, 0.25), (32, 0.25)])
def test_the_warping_kernel_agrees_with_the_library(band, toll):
    rows, every = np.array([3, 9]), np.arange(70)
    expected = [
        [
            dtw.distance_fast(STANDARD[a], b, window=band + 1, penalty=toll**0.5, use_pruning=False)
            for b in STANDARD
        ]
        for a in rows
    ]
    for others in (every[None], np.stack([every, every])):
        bent, straight = np.sqrt(warped(STANDARD.astype(np.float32), rows, others, band, toll))
        np.testing.assert_allclose(bent, expected, atol=1e-4)
        np.testing.assert_allclose(straight, cdist(STANDARD[rows], STANDARD), atol=1e-4)


def test_only_the_dtw_method_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "dtaidistance.dtw", None)
    assert similar(WALKS, k=2, warp=0.2).shape == (70, 2)
    with pytest.raises(SettingError, match="series extra"):
        similar(WALKS, method="dtw")


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_a_rescaled_copy_and_copes_with_awkward_series(method):
    series = [*WALKS[:12], 5e20 * WALKS[3] + 9e20, np.full(32, 0.1), np.full(32, 7.0)]
    series += [WALKS[20, :25], np.where(np.arange(32) % 5 == 2, np.inf, WALKS[21])]
    found = Comparison(series, method=method)
    indices, distances = found.neighbours(16)
    assert indices[[3, 12, 13, 14], 0].tolist() == [12, 3, 14, 13]
    assert all({*row, own} == {*range(17)} for own, row in enumerate(indices))
    assert np.isfinite(distances).all() and (np.diff(distances) >= 0).all()
    labels = found.labels(4)
    assert labels[3] == labels[12] and [*np.bincount(labels)] == sorted(np.bincount(labels))[::-1]


@pytest.mark.parametrize("family", families.FAMILIES[:-1])
def test_the_default_finds_the_kinds_in_each_family(family):
    series, kinds = family(each=40, seed=11)
    assert search_accuracy(similar(series, k=39), kinds) >= 0.85
    assert cluster_similarity(cluster(series, n=kinds.max() + 1), kinds) >= 0.95


def test_series_of_unequal_length_are_compared_by_their_whole_course():
    parts = [families.cylinder_bell_funnel(12, steps, steps) for steps in (90, 128, 200)]
    labels = cluster([row for series, _ in parts for row in series], n=3)
    assert cluster_similarity(labels, np.concatenate([kinds for _, kinds in parts])) > 0.95


def test_the_number_of_clusters_is_found_and_equal_series_are_never_parted(caplog):
    assert cluster(families.timed_peaks(12)[0]).max() + 1 == 5
    assert cluster([[1, 2, 3]] * 3 + [[3, 1, 2]], n=3).tolist() == [0, 0, 0, 1]
    assert "only 2 distinct" in caplog.text
    assert not cluster(np.ones((30, 9))).any()


def test_a_gap_is_filled_from_the_others_and_not_with_zero_or_a_line():
    whole = families.seasons(30, cloud=0)[0] + 100
    gapped = whole.copy()
    gapped[0, 20:32] = np.nan
    errors = [np.std((fill - whole)[0, 20:32]) for fill in (completed(gapped, 0), bridged(gapped))]
    assert errors[0] < 0.75 * errors[1]
    np.testing.assert_array_equal(completed(gapped, 0)[1:], whole[1:])


def test_a_field_gives_a_map_whose_clusters_ignore_cloud():
    series, kinds = families.seasons(15)
    field = np.exp(series).T.reshape(-1, 4, 15).copy()
    field[:, 0, 0] = np.nan
    labels = cluster(field, n=4)
    assert labels.dims == ("y", "x") and labels[0, 0] == -1
    assert cluster_similarity(labels.values.ravel()[1:], kinds[1:]) == 1
    assert Comparison(field).description == "shape without warping, of logarithms"


def test_a_spectrum_peaks_at_the_frequency_whatever_the_phase_or_a_dropout():
    steps = np.arange(4096)
    series = np.sin(2 * np.pi * steps / 16 + np.array([[0], [2]]))
    series[1, 99] = 1000
    found = spectra(series)
    assert found.x[found.values.argmax(axis=1)].tolist() == [1 / 16] * 2
    np.testing.assert_allclose(found.values.max(axis=1), 1, atol=0.01)
    short = spectra(WALKS).values
    for method, normalise in (("rms", False), ("normalised-rms", True)):
        assert matrix(method=method)[0, 1] == pytest.approx(
            rms(*short[:2], normalise=normalise), 1e-5
        )


def test_long_recordings_are_compared_by_spectrum_and_long_patterns_by_shape():
    random, kinds = np.random.default_rng(0), np.arange(8) // 4
    tones = [np.sin(np.arange(3000 + 99 * i) / (2 + k) + i) for i, k in enumerate(kinds)]
    found = Comparison([tone + random.normal(size=len(tone)) for tone in tones])
    assert found.method == "log-rms" and cluster_similarity(found.labels(2), kinds) == 1
    assert Comparison(families.cylinder_bell_funnel(3, 3000)[0]).method == "shape"


def test_threshold_clustering_is_the_papers_loop():
    values = np.abs(WALKS[:14])
    groups, heights = [[row] for row in range(14)], []
    while len(groups) > 1:
        height, a, b = min(
            (rms(values[a].mean(axis=0), values[b].mean(axis=0), normalise=True), a, b)
            for a, b in combinations(groups, 2)
        )
        groups, heights = [g for g in groups if g not in (a, b)] + [a + b], [*heights, height]
    np.testing.assert_allclose(joined_by_means(values, normalised)[:, 2], heights)
    centroids = hierarchy.linkage(WALKS, "centroid")[:, 2] / np.sqrt(32)
    np.testing.assert_allclose(joined_by_means(WALKS)[:, 2], centroids)


def test_merging_stops_at_the_first_pair_past_the_threshold_though_a_later_is_nearer():
    triangle, rows = np.array([[0, 0], [2, 0], [1, 1.8]]) * np.sqrt(2), np.arange(3)
    tree = Tree(rows, rows, cdist(triangle, triangle), joined_by_means(triangle))
    np.testing.assert_allclose(tree.linkage[:, 2], [2, 1.8])
    assert [tree.cut(threshold=at).tolist() for at in (1.9, 2.01)] == [[0, 1, 2], [0, 0, 0]]
    levels = [[0, 0], [1, 1], [5, 5]]
    assert cluster(levels, threshold=2, method="euclidean", scale="none").tolist() == [0, 0, 1]


def test_precision_and_recall_by_hand():
    curve = precision_recall(np.array([[1, 3], [3, 2], [0, 1], [0, 1]]), [*"aaab"])
    np.testing.assert_allclose(curve, [[1, 1 / 2, 1 / 3], [2, 1 / 2, 2 / 3]])


def test_searching_for_named_and_for_new_series():
    named = {f"walk {row}": walk for row, walk in enumerate(WALKS)}
    np.testing.assert_array_equal(similar(named, 3, like=["Walk 7", 2]), similar(WALKS, 3)[[7, 2]])
    assert similar(WALKS, 1, queries=2 * WALKS[[5, 5, 8]]).tolist() == [[5], [5], [8]]
    assert similar(WALKS, 1, queries=WALKS[9].repeat(2)).tolist() == [[9]]


@pytest.mark.parametrize("method", ["shape", "euclidean", "mvq"])
def test_a_large_collection_is_searched_by_shortlists_and_clustered_by_representatives(
    method, monkeypatch
):
    monkeypatch.setattr(comparing, "MOST_PAIRWISE", 150)
    monkeypatch.setattr(comparing, "_QUICK_NANOSECONDS", 0)
    series, kinds = families.timed_peaks(160, 40)
    series[-2:] = np.cos(np.arange(40.0))
    found = Comparison(series, method=method)
    (indices, quick), (_, exact) = found.neighbours(5), found.neighbours(5, exact=True)
    assert (indices != np.arange(800)[:, None]).all() and (quick >= exact - 1e-6).all()
    assert np.isclose(quick, exact, atol=1e-6).mean() > (0.5 if method == "mvq" else 0.9)
    tree = found.tree()
    assert tree.distances.shape == (150, 150)
    assert method == "mvq" or tree.leaves[tree.leaf_of[-1]] >= 798  # the odd pair has a place
    assert cluster_similarity(found.labels(6), kinds) > 0.9


@pytest.mark.parametrize(
    ("series", "options", "error", "words"),
    [
        ({"a": [1, 2], "dry": [np.nan] * 2, "c": []}, {}, DataError, "dry, c: there are no values"),
        (WALKS[:1], {}, DataError, "only one series"),
        (WALKS[0], {}, DataError, "one series"),
        (WALKS[:, :1], {}, DataError, "one value"),
        (np.zeros((0, 5)), {}, DataError, "no series"),
        ([], {}, DataError, "no series"),
        ([["a", "b"], [1, 2]], {}, DataError, "Series 0 is not all numbers"),
        ([[1, 2, 3], *WALKS], {"method": "rms"}, DataError, "Series 0 has 3 values"),
        (WALKS, {"n": 71}, SettingError, "from 1 to 70"),
        (WALKS, {"n": 2.5}, SettingError, "whole number"),
        (WALKS, {"n": 2, "threshold": 1}, SettingError, "not both"),
        (WALKS, {"metod": "mvq"}, SettingError, "Did you mean method"),
        (WALKS, {"alphabet": 4}, SettingError, "applies to the method sax"),
        (WALKS, {"method": "mvq", "weights": [1, 1]}, SettingError, "5 levels"),
        (WALKS, {"method": "mvq", "lengths": [99]}, SettingError, "series' 32"),
        (WALKS, {"method": "dtw", "linkage": "mean"}, SettingError, "no mean"),
        (WALKS, {"transform": "log"}, SettingError, "negative"),
        (np.ones((40, 50_000)), {"method": "dtw"}, SettingError, "hours"),
    ],
)
def test_what_cannot_work_is_refused_by_name(series, options, error, words):
    with pytest.raises(error, match=words):
        cluster(series, **options)


@pytest.mark.parametrize("k", [0, -1, 70, "3", True])
def test_k_must_be_a_number_of_other_series(k):
    with pytest.raises(SettingError, match="k cannot be"):
        similar(WALKS, k=k)


def test_the_control_charts(shared):
    series, kinds = load_series(shared / "series/synthetic_control.txt"), np.arange(600) // 100
    found = Comparison(series)
    assert search_accuracy(found.neighbours(99)[0], kinds) >= 0.85
    assert cluster_similarity(found.labels(6), kinds) >= 0.95
    assert search_accuracy(similar(series, 99, method="euclidean"), kinds) == pytest.approx(
        0.51, abs=0.01
    )


def test_the_heart_records(shared):
    series = load_series(shared / "series/rr")
    assert cluster_similarity(cluster(series, n=2), series.details.folder) >= 0.9


@pytest.mark.parametrize(
    ("level", "height", "noise"), [(5, 0, 1), (0, 1, 0.1), (3, 1, 0.3), (1, 0, 0), (0, 1, 0)]
)
def test_series_of_one_shape_are_told_apart_by_level_and_height(level, height, noise):
    kinds, random = np.arange(48) % 4, np.random.default_rng(0)
    series = (1 + kinds[:, None]) * (level + height * np.sin(np.arange(80) / 9))
    series += noise * random.normal(size=series.shape)
    for each in (series, np.where(random.random(series.shape) < 0.1, np.nan, series)):
        assert cluster_similarity(cluster(each, n=4), kinds) == 1
        assert (kinds[similar(each, k=3)] == kinds[:, None]).all()
    assert Comparison(series).description.startswith("shape and size")


@pytest.mark.parametrize("shapes", ["waves", "quick", "mirrored", "spikes"])
def test_faint_shapes_still_count_for_more_than_levels(shapes):
    kinds, random, steps = np.arange(48) % 2, np.random.default_rng(0), np.arange(80)
    signs = 2 * kinds[:, None] - 1
    series = {
        "waves": np.sin(steps / (9 + 3 * signs)),
        "quick": np.sin(steps * np.pi / 2 + kinds[:, None] * np.pi / 2),
        "mirrored": np.where(np.arange(48)[:, None] < 40, 1, -1) * np.sin(steps / 9),
        "spikes": 12 * signs * (steps == random.integers(80, size=(48, 1))),
    }[shapes]
    series = series + random.normal(size=(48, 80)) + random.normal(0, 20, (48, 1))
    assert "size" not in Comparison(series).description
