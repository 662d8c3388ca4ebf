import numpy as np
import pytest
import xarray as xr
from plants import dice, frames, groups, region
from scipy import optimize, stats

import stereoview
from stereoview import DataError, RegionClassifier, SettingError, regions
from stereoview.analysis.regions.hilbert import curve
from stereoview.analysis.regions.sequences import REDUCTIONS, reduced
from stereoview.data.field import make_field

METHODS = "pyramid", "drp", "voxels", "static", "hilbert"
AS_PRINTED = {"correction": "none", "order": "independent"}


def octant():
    """Constant volumes of 0, 1 and 2. The first group gains 4 in one octant."""
    b = np.arange(3.0)[:, None, None, None] * np.ones((4, 4, 4))
    mask = np.zeros((4, 4, 4), bool)
    mask[2:, :2, 2:] = True
    return b + 4 * mask, b, mask


def planted(shape=(32, 32), effect=2.0, noise="white", kind="ball", seed=0, cases=20):
    random = np.random.default_rng(seed)
    mask = region(random, shape, kind, 0.18)
    return *groups(random, mask, noise, effect, cases), mask


def monthly(values):
    months = np.datetime64("2000-01") + np.arange(len(values))
    return make_field(values.astype(np.float32), months.astype("datetime64[s]"))


def test_recursive_partitioning_gives_the_worked_example():
    a, b, mask = octant()
    found = regions(a, b, method="drp", tree_depth=2, correction="none")
    assert found.tests == 1 + 8 + 7 * 8
    assert np.array_equal(found.mask, mask)
    assert found.trials.p_value[0] == pytest.approx(0.5734, abs=1e-4)
    (row,) = found.table.itertuples()
    assert (row.statistic, row.p_value) == pytest.approx((4.899, 0.00805), rel=1e-3)
    assert (row.cells, row.x, row.y, row.z, row.mean_a, row.mean_b) == (8, 2.5, 0.5, 2.5, 5, 1)


def test_hilbert_bins_and_a_static_grid_find_the_same_octant():
    a, b, mask = octant()
    found = regions(a, b, method="hilbert", bin_cells=8, correction="none")
    assert np.array_equal(found.mask, mask)
    assert found.tests == 8
    assert np.array_equal(regions(a, b, method="static", correction="none").mask, mask)


def test_a_significant_root_is_split_only_from_the_least_depth(caplog):
    a, b, mask = planted(effect=4)
    assert regions(a, b, method="drp").mask.all()
    assert "least_depth" in caplog.text
    found = regions(a, b, method="drp", least_depth=3)
    assert dice(found.mask, mask) > 0.7
    assert found.trials.depth.min() == 3


@pytest.mark.parametrize("shape", [(16, 16), (8, 8, 8), (1, 8, 8)])
def test_the_curve_steps_from_each_cell_to_a_neighbour(shape):
    places = np.column_stack(np.unravel_index(curve(shape), shape))
    assert len(np.unique(places, axis=0)) == np.prod(shape)
    assert (np.abs(np.diff(places, axis=0)).sum(axis=1) == 1).all()


def test_padding_takes_no_room_in_a_bin():
    a, b, _ = planted((5, 7, 9))
    assert regions(a, b, method="hilbert", bin_cells=15).tests == 5 * 7 * 9 / 15


def logistic(a, b):
    x, y = np.r_[a, b], np.arange(len(a) + len(b)) < len(a)

    def loss(line):
        return np.logaddexp(0, line[0] + line[1] * x).sum() - (line[0] + line[1] * x) @ y

    gained = len(y) * stats.bernoulli(y.mean()).entropy() - optimize.minimize(loss, [0, 0]).fun
    return stats.chi2.sf(2 * gained, 1)


def marks(a, b):
    return [[(side >= 1).sum(), (side < 1).sum()] for side in (a, b)]


ORACLES = {
    "t": lambda a, b: stats.ttest_ind(a, b).pvalue,
    "f": lambda a, b: stats.f_oneway(a, b).pvalue,
    "correlation": lambda a, b: stats.pearsonr(np.r_[a, b], np.r_[a * 0, b * 0 + 1]).pvalue,
    "ranksum": lambda a, b: stats.mannwhitneyu(a, b, False, method="asymptotic").pvalue,
    "logistic": logistic,
    "chi2": lambda a, b: stats.chi2_contingency(marks(a, b), False).pvalue,
    "loglinear": lambda a, b: stats.chi2_contingency(marks(a, b), False, "log-likelihood").pvalue,
    "fisher": lambda a, b: stats.fisher_exact(marks(a, b)).pvalue,
}


@pytest.mark.parametrize("test", ORACLES)
def test_each_test_agrees_with_scipy_through_gaps_and_ties(test):
    random = np.random.default_rng(1)
    values = random.normal(0.6, 1, (45, 3, 4))
    values[:20] += 0.5
    values = values.round(1)
    values[random.random(values.shape) < 0.2] = np.nan
    level = 1 if test in ("chi2", "loglinear", "fisher") else None
    found = regions(values[:20], values[20:], method="voxels", test=test, level=level, **AS_PRINTED)
    cells = (
        (a[a == a], b[b == b])
        for a, b in (np.split(cell, [20]) for cell in values.reshape(45, -1).T)
    )
    assert found.trials.p_value.tolist() == pytest.approx([ORACLES[test](*c) for c in cells], 1e-4)


def test_corrections_follow_their_definitions():
    a, b, _ = planted((6, 6), effect=1.5, cases=5)
    p = stats.ttest_ind(a, b).pvalue.ravel()
    highest = stats.permutation_test(
        (a.reshape(5, -1).T[None], b.reshape(5, -1).T[None]),
        lambda x, y, axis: np.abs(stats.ttest_ind(x, y, axis=axis).statistic),
        axis=-1,
    ).null_distribution.max(axis=(1, 2))
    own = np.abs(stats.ttest_ind(a, b).statistic).ravel()
    expected = {
        "bonferroni": np.minimum(36 * p, 1),
        "fdr": stats.false_discovery_control(p),
        "permutation": (highest[:, None] >= own * (1 - 1e-5)).mean(axis=0),
    }
    for correction, values in expected.items():
        found = regions(a, b, method="voxels", correction=correction, order="independent")
        assert found.trials.p_corrected.to_numpy() == pytest.approx(values, rel=1e-3)


def test_the_correlation_criterion_is_a_threshold():
    a, b, _ = planted(effect=1)
    r = stats.pearsonr(np.r_[a, b], (np.arange(40) < 20)[:, None, None]).statistic
    found = regions(a, b, method="voxels", test="correlation", correlation=0.5, **AS_PRINTED)
    assert np.array_equal(found.mask, np.abs(r) >= 0.5)


@pytest.mark.parametrize("shape", [(48, 48), (20, 24, 28)])
@pytest.mark.parametrize(
    "noise", ["white", "smooth", "offsets", "uneven", "skewed", "binary", "gaps"]
)
def test_a_planted_region_is_found_with_few_tests(shape, noise):
    a, b, mask = planted(shape, 2 if noise == "smooth" else 1.2, noise)
    found = regions(a, b, permutations=200)
    assert dice(found.mask, mask) >= 0.7
    assert 0 < found.tests == len(found.trials) < 0.05 * mask.size


@pytest.mark.parametrize("shape", [(64, 64), (28, 28, 28)])
def test_a_soft_region_is_outlined_at_half_its_height(shape):
    a, b, _ = planted(shape, effect=0)
    hill = np.exp(-((np.indices(shape) / shape[0] - 0.5) ** 2).sum(axis=0) / 0.03)
    assert dice(regions(a + 1.5 * hill, b).mask, hill > 0.5) > 0.7


def test_regions_of_other_strengths_and_signs_are_each_outlined():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 64, 64))
    boxes = np.s_[8:20, 8:20], np.s_[40:56, 10:26], np.s_[30:44, 44:58]
    for box, effect in zip(boxes, (5, 0.8, -1.5), strict=True):
        a[(slice(None), *box)] += effect
    found = regions(a, b)
    assert found.table.higher.tolist() == ["group_a", "group_b", "group_a"]
    for box, number in zip(boxes, (1, 3, 2), strict=True):
        mask = np.zeros((64, 64), bool)
        mask[box] = True
        assert dice(found.labels == number, mask) > 0.9
    assert len(regions(a, b, least_cells=170).table) == 2
    assert np.array_equal(np.isfinite(found.p), found.mask)


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_labels_rarely_find_anything(method):
    random = np.random.default_rng(0)
    cases = np.concatenate(planted((16, 16), 0, "skewed")[:2])

    def findings(runs, **options):
        halves = (np.split(random.permutation(cases), 2) for _ in range(runs))
        return np.mean([regions(*both, method=method, **options).mask.any() for both in halves])

    assert findings(60, permutations=100) <= 0.1  # 2% is expected
    if method != "pyramid":
        assert findings(10, correction="none") >= 0.6


@pytest.mark.parametrize("dated", [False, True])
def test_memory_from_frame_to_frame_does_not_pass_for_a_difference(dated):
    found = {"auto": 0, "independent": 0}
    for seed in range(20):
        values = frames(np.random.default_rng(seed), 60, (16, 16), 0.85)
        values = monthly(values) if dated else values
        for order in found:
            found[order] += regions(
                values[:30], values[30:], order=order, permutations=100
            ).mask.any()
    assert found["auto"] <= 1
    assert found["independent"] >= 15


def test_a_change_is_found_through_that_memory_in_interleaved_years():
    random = np.random.default_rng(0)
    mask, blooms = region(random, (40, 40), "ball", 0.2), (np.arange(144) // 12) % 3 == 0
    field = monthly(frames(random, 144, mask.shape, 0.6) + 2 * mask * blooms[:, None, None])
    found = regions(field[blooms], field[~blooms])
    assert found.is_series
    assert np.array_equal(found.groups.in_a, blooms)
    assert dice(found.mask, mask) > 0.8


def test_the_seasons_hide_no_difference_between_years_and_can_be_compared_themselves():
    random = np.random.default_rng(0)
    mask, month = region(random, (32, 32), "ball", 0.2), np.arange(120) % 12
    blooms, summer = np.isin(np.arange(120) // 12, (1, 4, 8)), month < 6
    values = frames(random, 120, mask.shape, 0.3) + 20 * summer[:, None, None]
    field = monthly(values + 2 * mask * blooms[:, None, None])
    assert dice(regions(field[blooms], field[~blooms]).mask, mask) > 0.7
    assert not regions(field[blooms], field[~blooms], seasons=False).mask.any()
    assert regions(field[summer], field[~summer]).mask.all()


def test_four_cases_a_group_are_enough():
    a, b, mask = planted(effect=4, cases=4)
    found = regions(a, b)
    assert found.contrast.threshold == 1 / 35
    assert dice(found.mask, mask) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_missing_cells_are_neither_zero_nor_a_difference(method):
    a, b = np.random.default_rng(2).normal(size=(2, 15, 24, 24)) + 10 * np.arange(24)
    a[:, :, 5:14], b[:10, 3:9, 17:] = np.nan, np.inf
    assert not regions(a, b, method=method).mask.any()
    masked = np.ma.masked_invalid(a + 5)
    masked.data[masked.mask] = -999
    found = regions(masked, b, method=method)
    assert found.mask[:, :5].all()
    assert (found.table.higher == "group_a").all()


def test_a_mask_fits_the_array_as_it_was_given():
    a, b, mask = planted((24, 32), 4)
    coords = {"lat": np.arange(24.0)[::-1], "lon": np.arange(32.0)}
    a, b = (xr.DataArray(side, coords, ("time", "lat", "lon")) for side in (a, b))
    assert np.array_equal(regions(a, b).mask, mask)
    assert np.array_equal(regions(list(a.values), b.values.tolist()).mask, mask)


def test_an_atlas_counts_the_cases_that_mark_each_region():
    atlas = np.array([[7, 7, 0, 3], [7, 7, 0, 3]])
    cases = np.zeros((20, 2, 4), bool)
    cases[:9, 0, 0] = cases[5:11, 1, 1] = cases[::2, 0, 3] = cases[:10, :, 2] = True
    found = regions(cases[:10], cases[10:], atlas=atlas, test="fisher", order="independent")
    assert found.tests == 2
    assert np.array_equal(found.mask, atlas == 7)
    assert found.table.atlas[0] == 7
    assert found.table.p_value[0] == pytest.approx(stats.fisher_exact([[10, 0], [1, 9]]).pvalue)


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_sequences_along_the_curve_cluster_into_the_groups(reduction):
    found = regions(*planted()[:2], method="hilbert")
    clusters = found.clusters(reduction)
    assert len({*clusters[:20]}) == len({*clusters[20:]}) == 1 != len({*clusters})
    whole = reduced(found.sequences, reduction, 1000)
    apart = np.linalg.norm(found.sequences[0] - found.sequences[1])
    assert np.linalg.norm(whole[0] - whole[1]) == pytest.approx(apart)


def blobs(count, x, seed):
    centres = np.random.default_rng(seed).normal((12, x), 1, (count, 2))
    return (
        np.linalg.norm(np.indices((24, 24)).T.swapaxes(0, 1) - centres[:, None, None], axis=-1) < 4
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"classifier": "logistic", "method": "drp", "least_depth": 1},
        {"classifier": "mahalanobis"},
        *({"classifier": "likelihood", "density": density} for density in ("em", "kmeans")),
        *({"classifier": "kl", "density": density} for density in ("gaussian", "histogram")),
    ],
)
def test_new_cases_go_to_the_group_that_they_were_drawn_from(options):
    classifier = RegionClassifier(blobs(12, 8, 0), blobs(12, 15, 1), permutations=100, **options)
    new = np.r_[blobs(4, 8, 2), blobs(4, 15, 3)]
    assert classifier.predict(new).tolist() == ["group_a"] * 4 + ["group_b"] * 4


def test_regions_chosen_inside_each_fold_learn_nothing_from_noise():
    options = {"method": "voxels", "classifier": "logistic", "correction": "none"}
    noise = RegionClassifier(*planted(effect=0, cases=30)[:2], **options)
    assert noise.cross_validate(5, 2)["accuracy"] < 0.7  # choosing them from all cases gives 1
    assert RegionClassifier(*planted()[:2], **options).cross_validate()["accuracy"] == 1


def test_the_lesions_differ_where_low_scorers_have_them(shared):
    folder = shared / "volumes/lesions"
    some = stereoview.load_groups(folder, labels=folder / "behavior.txt")
    assert some.sizes == (65, 66)
    assert some.cases.shape == (181, 217, 181)
    cases = np.array([some.cases.read(index)[::4, ::4, ::4].copy() for index in range(0, 131, 4)])
    in_a = some.in_a[::4]
    best = regions(cases[in_a], cases[~in_a]).table.iloc[0]
    assert best.higher == "group_b"
    assert best.x < 181 / 4 / 2  # the left hemisphere


STACK = np.random.default_rng(0).normal(size=(6, 8, 8))


@pytest.mark.parametrize(
    ("a", "b", "options", "words"),
    [
        (STACK, STACK[:, :4], {}, "group_b is 4 x 8, but that of group_a is 8 x 8"),
        ([STACK[0], STACK[0, :4]], STACK, {}, "case 1 of group_a is 4 x 8"),
        (STACK, STACK[:1], {}, "'group_b' has only one case"),
        ([], STACK, {}, "group_a has no case"),
        (STACK[0], STACK, {}, "over \\(case, y, x\\)"),
        (STACK, None, {}, "group_b is a NoneType"),
        (np.array(1.0), STACK, {}, "group_a is a"),
        ({"a": STACK}, STACK, {}, "group_a is a dict"),
        ([[[1, 2], [3]]] * 2, STACK, {}, "group_a"),
        ("scans/", STACK, {}, "load_groups"),
        (STACK.astype(str), STACK, {}, "stack of numbers"),
        (STACK * np.nan, STACK * np.nan, {}, "Every cell of every case is missing"),
        (STACK, STACK * np.nan, {}, "Fewer than 2 cases of the group 'group_b'"),
        (STACK, STACK, {"test": "fisher"}, "Give the level"),
        (STACK, STACK, {"atlas": np.ones((4, 4))}, "atlas is 4 x 4"),
        (STACK, STACK, {"atlas": STACK[0]}, "whole number"),
        (*[np.broadcast_to(0, (2, 400, 400, 400))] * 2, {}, "past the limit"),
    ],
)
def test_bad_groups_are_refused_by_name(a, b, options, words):
    with pytest.raises(DataError, match=words):
        regions(a, b, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metod": "drp"}, "Did you mean method"),
        ({"method": "atlas"}, "An atlas goes with"),
        ({"tree_depth": 2}, "applies to the method drp or static"),
        ({"method": "drp", "least_depth": 4}, "halved at most 3 times"),
        ({"permutations": 20}, "cannot give a p-value of 0.02"),
    ],
)
def test_bad_options_are_refused_by_name(options, words):
    with pytest.raises(SettingError, match=words):
        regions(STACK, STACK, **options)


@pytest.mark.parametrize("method", METHODS)
def test_cases_that_never_change_give_nothing(method, caplog):
    found = regions(np.ones((5, 4, 4)), np.ones((5, 4, 4)), method=method)
    assert not found.mask.any()
    assert found.table.empty
    assert "Every case is the same" in caplog.text
    assert RegionClassifier(found).probability(np.ones((4, 4))).tolist() == [0.5]


def test_groups_too_small_to_shuffle_are_told_so(caplog):
    assert not regions(*octant()[:2]).mask.any()
    assert "only 10 ways" in caplog.text


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_the_units_do_not_matter(unit):
    a, b, _ = planted()
    for method in ("pyramid", "voxels"):
        scaled = regions(a.astype(float) * unit, b.astype(float) * unit, method=method)
        assert np.array_equal(scaled.mask, regions(a, b, method=method).mask)
