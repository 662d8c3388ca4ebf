import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from stereoview.analysis import faces
from stereoview.analysis.faces import merging, neighbours
from stereoview.analysis.faces.merging import merged
from stereoview.analysis.faces.neighbours import nearest, rank_order
from stereoview.errors import DataError, SettingError

each_distance = pytest.mark.parametrize("distance", faces.DISTANCES)


def crowd(*shots, seed=0):
    """Made-up features, with people a little further apart than real ones, and whose they are."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.repeat(np.arange(len(shots)), shots))
    identities = random.normal(0, 0.06, (len(shots), 200))
    return identities[who] + random.normal(0, 0.035, (len(who), 200)), who


def test_rank_order_of_the_points_0_1_3_7():
    lists = nearest(np.array([[0.0], [1], [3], [7]]), 3)
    matrix = np.zeros((4, 4))
    np.put_along_axis(matrix, lists[:, 1:], rank_order(lists), axis=1)
    assert (matrix[0, 1], matrix[1, 3], matrix[2, 3]) == (2, 5.5, 9)
    np.testing.assert_array_equal(matrix, matrix.T)


@pytest.mark.parametrize(("order", "method"), [("cosine", "average"), ("ward", "ward")])
def test_merging_equals_scipys(order, method):
    rows = np.random.default_rng(1).normal(size=(21, 6)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    tree = hierarchy.linkage(rows, method, "cosine" if order == "cosine" else "euclidean")
    for count in range(2, 20):
        labels = merged(rows, np.arange(21), sparse.csr_array((21, 0)), -np.inf, count, order)
        assert adjusted_rand_score(hierarchy.fcluster(tree, count, "maxclust"), labels) == 1


@each_distance
@pytest.mark.parametrize(
    "shots", [[1], [12], [1, 1], [5, 5, 5], [60, 9, 3, 1, 1], [400, 20, 5, 2], [4] * 60]
)
def test_the_number_of_people_is_found(shots, distance):
    features, who = crowd(*shots)
    labels = faces.people(features, distance)
    assert adjusted_rand_score(who, labels) == 1
    assert np.bincount(labels).tolist() == shots


@each_distance
@pytest.mark.parametrize("count", [1, 3, 30, 45, 500])
def test_a_given_count_is_met(count, distance):
    features, _ = crowd(*[3] * 30)
    assert faces.people(features, distance, count).max() + 1 == min(count, 90)


def test_bursts_of_one_pose_do_not_split_a_person():
    features, who = crowd(4, 4, 4)
    assert adjusted_rand_score(who.repeat(30), faces.people(features.repeat(30, axis=0))) == 1


@each_distance
@pytest.mark.parametrize("count", [None, 1])
def test_twins_in_one_picture_are_two_people(distance, count):
    features, _ = crowd(12)
    labels = faces.people(features, distance, count, pictures=list("aabbccddeeff"))
    assert (labels[::2] != labels[1::2]).all()
    assert labels.max() == 1


@each_distance
@pytest.mark.parametrize("seed", range(5))
def test_the_users_word_holds(distance, seed):
    features, _ = crowd(20, 20, 20, seed=seed)
    sets = np.random.default_rng(seed).permutation(60).reshape(-1, 3)
    together, apart = sets[:3], sets[3:9]
    labels = faces.people(features, distance, together=together, apart=apart)
    assert all(len(set(labels[s])) == 1 for s in together)
    assert all(len(set(labels[s])) == 3 for s in apart)


def test_ties_chain_outrank_a_shared_picture_and_carry_rivals():
    features, _ = crowd(5)
    rules = {"together": [[0, 1], [1, 2]], "apart": [[2, 3]], "pictures": [0, 0, 1, 2, 3]}
    labels = faces.people(features, **rules)
    assert labels[0] == labels[1] == labels[2] != labels[3]


def test_many_faces_need_no_array_of_all_pairs():
    features, who = crowd(*[10] * 800)
    faces.people(features[:9])
    tracemalloc.start()
    labels = faces.people(features)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 4 / 2
    assert adjusted_rand_score(who, labels) > 0.98


def test_identify_learns_to_ignore_what_varies_within_people():
    random = np.random.default_rng(0)
    who = np.tile(np.arange(10), 6)
    features = random.normal(0, 0.03, (10, 50))[who] + random.normal(0, 0.003, (60, 50))
    features[:, :2] += random.normal(0, 3, (60, 2))
    names = np.array(list("ABCDEFGHIJ"))[who]
    assert np.mean(faces.identify(features[:40], names[:40], features[40:]) == names[40:]) > 0.6
    assert np.mean(who[nearest(features, 1)[:, 1]] == who) < 0.3


def test_identify_needs_only_one_known_face_each():
    features, who = crowd(5, 5, 5)
    first = np.unique(who, return_index=True)[1]
    np.testing.assert_array_equal(faces.identify(features[first], who[first], features), who)
    assert faces.identify(features[:1], ["Ada"], features[:2]).tolist() == ["Ada", "Ada"]
    assert faces.identify(features, who, features[:0]).shape == (0,)


def test_embedded_faces_are_most_like_their_own_person():
    features, who = crowd(6, 6, 6)
    rows = faces.embed(features)
    likeness, same = rows @ rows.T, who[:, None] == who
    np.testing.assert_allclose(likeness.diagonal(), 1, atol=1e-5)
    assert likeness[same].min() > likeness[~same].max()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"distance": "taxi"}, "cosine or rank-order"),
        ({"count": 0}, "whole number"),
        ({"count": 1.5}, "whole number"),
        ({"pictures": [1]}, "each of the 4 faces"),
        ({"together": [[0, 4]]}, "below 4"),
        ({"apart": [[-1, 2]]}, "below 4"),
        ({"features": np.full((3, 5), np.nan)}, "finite"),
        ({"features": np.zeros((100_001, 1))}, "smaller folder"),
    ],
)
def test_mistakes_name_their_cure(given, words):
    with pytest.raises((DataError, SettingError), match=words):
        faces.people(**{"features": crowd(4)[0]} | given)


def test_real_faces_are_grouped_in_any_order_and_named(shared):
    folder, who = shared / "pictures/faces_olivetti", np.arange(200) // 10
    pictures = [np.array(Image.open(folder / f"image-{n}.png").convert("L")) for n in range(200)]
    features = faces.describe(np.array(pictures))
    labels, order = faces.people(features), np.random.default_rng(0).permutation(200)
    assert adjusted_rand_score(who, labels) > 0.85
    assert adjusted_rand_score(labels[order], faces.people(features[order])) == 1
    assert np.mean(faces.identify(features[::2], who[::2], features[1::2]) == who[1::2]) >= 0.97


def test_groups_are_as_near_as_their_closest_faces(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_EXACT", 12)  # so that groups span blocks
    rows = np.random.default_rng(0).normal(size=(40, 5)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    labels = np.random.default_rng(1).permutation(np.repeat(range(6), [1, 20, 2, 9, 1, 7]))
    groups = [rows[labels == label] for label in range(6)]
    closest = np.array([[cdist(a, b).min() for b in groups] for a in groups])
    lists, gaps = neighbours.nearest_groups(rows, labels, 3)
    np.testing.assert_array_equal(lists, closest.argsort(axis=1)[:, :4])
    np.testing.assert_allclose(gaps, np.sort(closest)[:, 1:4], atol=1e-4)


def test_rank_order_parts_dense_groups_that_cosine_joins():
    angles = np.radians(np.r_[0:10:25j, 30:40:25j])
    rows = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    given = rows, np.arange(50), sparse.csr_array((50, 0)), 0.35, 1
    assert merged(*given, "cosine").tolist() == [0] * 50
    assert merged(*given, "rank-order").tolist() == [0] * 25 + [1] * 25


def test_rank_order_compares_one_persons_many_faces_only_a_few_times(monkeypatch):
    passes, search = [], merging.nearest_groups
    monkeypatch.setattr(merging, "nearest_groups", lambda *a: passes.append(1) or search(*a))
    who = np.arange(600) % 2
    features = np.random.default_rng(0).normal(0, 0.067, (600, 100)) + 0.74 * np.eye(100)[who]
    by_cosine = faces.people(features)
    assert adjusted_rand_score(by_cosine, faces.people(features, "rank-order")) > 0.98
    assert len(passes) < 10


def test_strays_join_a_larger_group_but_not_each_other_nor_two_large_ones():
    sizes, angles = [9, 2, 9, 1, 1], np.radians([0, 20, 60, 180, 185])
    labels = np.repeat(range(5), sizes)
    rows = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)[labels]
    found = merged(rows, labels, sparse.csr_array((22, 0)), 0.27, 1, "strays")
    assert adjusted_rand_score(np.repeat([0, 0, 1, 2, 3], sizes), found) == 1
