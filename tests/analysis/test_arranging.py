import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist

from stereoview.analysis import arranging
from stereoview.analysis.arranging import Items, branches_of, layout_of, tree_of, typical
from stereoview.analysis.series.querying import Timebox, binned, passing
from stereoview.errors import DataError


def blobs(count, dimensions=5):
    random, kinds = np.random.default_rng(0), np.arange(count) % 4
    return 20 * np.eye(dimensions)[kinds] + random.normal(size=(count, dimensions)), kinds


@pytest.mark.parametrize("count", [2, 3, 40, 5000])
def test_points_that_fit_in_three_dimensions_keep_their_distances(count):
    random = np.random.default_rng(1)
    turn = np.linalg.qr(random.normal(size=(8, 8)))[0][:3]
    features = random.normal(size=(count, 3)) * (3, 2, 1) @ turn
    layout = layout_of(Items.of_features(features))
    np.testing.assert_allclose(pdist(layout.places[:200]), pdist(features[:200]), atol=0.15)
    assert layout.fidelity > 0.999


def test_distances_and_features_give_one_layout_and_equal_items_one_place():
    features = blobs(60)[0]
    by_distances = layout_of(Items.of_distances(cdist(features, features)))
    np.testing.assert_allclose(by_distances.places, layout_of(Items.of_features(features)).places)
    assert not layout_of(Items.of_features(np.ones((9, 2)))).places.any()


def test_many_items_need_no_square_matrix(monkeypatch):
    monkeypatch.setattr(arranging, "MOST_PAIRWISE", 50)
    (features, kinds), widths = blobs(20_000), []
    plain = Items.of_features(features)
    items = Items(20_000, lambda a, b: widths.append(len(b)) or plain.between(a, b))
    labels, places = tree_of(items).cut(4), layout_of(items).places
    assert max(widths) == 50
    assert len(set(zip(labels, kinds, strict=True))) == 4
    assert set(kinds[typical(places, 4)]) == {0, 1, 2, 3}


def test_the_branches_are_scipys_and_a_cut_at_their_height_gives_that_count():
    tree = tree_of(Items.of_features(blobs(30)[0]), "average")
    branches, drawn = branches_of(tree), hierarchy.dendrogram(tree.linkage, no_plot=True)
    assert branches.order.tolist() == drawn["leaves"]
    stems = np.mean(drawn["icoord"], axis=1) / 10
    np.testing.assert_allclose(np.sort(branches.places[30:]), np.sort(stems))
    for count in (1, 2, 4, 30):
        assert tree.cut(threshold=branches.cut_height(count)).max() + 1 == count


@pytest.mark.parametrize(
    "make",
    [
        lambda: Items.of_features([[1.0]]),
        lambda: Items.of_features([[1], [np.nan]]),
        lambda: Items.of_distances(np.ones((2, 3))),
    ],
)
def test_items_without_distances_are_refused(make):
    with pytest.raises(DataError):
        make()


def test_a_timebox_is_its_definition_and_bins_lose_no_spike():
    random = np.random.default_rng(2)
    x, values = np.sort(random.uniform(0, 9, 23)), random.normal(size=(300, 23))
    values[random.random(values.shape) < 0.3] = np.nan
    for _ in range(30):
        box = Timebox(*np.sort(random.uniform(0, 9, 2)), -1.5, random.uniform(0, 3))
        spanned = values[:, (x >= box.start) & (x <= box.end)]
        seen = [row[~np.isnan(row)] for row in spanned]
        inside = [len(row) > 0 and all(box.low <= v <= box.high for v in row) for row in seen]
        assert passing(x, values, box).tolist() == (inside if spanned.size else [True] * 300)
    for keep, end in (("min", np.nanmin), ("max", np.nanmax)):
        for kept in (keep, "both"):
            assert (end(binned(x, values, 5, kept)[1], axis=1) == end(values, axis=1)).all()
