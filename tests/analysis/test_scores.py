import numpy as np
import pytest
from scipy import ndimage
from shapes import discs, placed, probability

from stereoview import DataError, SettingError, score, simulate


def test_the_papers_table():
    truth = np.repeat([1, 0, 1, 0], [445, 173, 120, 1646]).reshape(1, 16, 149)
    sim = np.repeat([1, 1, 0, 0], [445, 173, 120, 1646]).reshape(1, 16, 149)
    result = score(truth, sim, level=1)
    assert [result[name] for name in ("hits", "false_alarms", "misses")] == [445, 173, 120]
    expected = {"accuracy": 0.8771, "heidke": 0.6708, "csi": 445 / 738, "brier": 293 / 2384}
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=5e-5)


def test_unobserved_cells_count_for_nothing():
    sim = np.zeros((1, 20, 20))
    sim[:, 5:15, 5:15] = 1
    result = score(np.where(np.arange(20) <= 12, np.nan, sim), sim, level=1)
    assert (result["by_scale"].fss == 1).all() and result["fss"] == result["csi"] == 1
    assert result["coverage"] == 7 / 20 and result["displacement"] == 0


def test_fractions_skill_is_of_the_shares_among_valid_cells():
    random = np.random.default_rng(0)
    truth, sim = (random.random((2, 1, 30, 40)) < 0.3).astype(float)
    valid = random.random(truth.shape) < 0.7
    by_scale = score(np.where(valid, truth, np.nan), sim, level=1)["by_scale"]
    for scale, fss in zip(by_scale.scale, by_scale.fss, strict=True):
        o, f, n = (
            ndimage.uniform_filter(side * valid, (1, scale, scale), mode="constant")[valid]
            for side in (truth, sim, 1.0)
        )
        assert fss == pytest.approx(1 - (((f - o) / n) ** 2).sum() / ((f**2 + o**2) / n**2).sum())


def test_brier_and_reliability_take_the_probabilities_as_they_are():
    truth = np.array([[[1, 0, 0, 0, 1, 1]]])
    result = score(truth, probability(np.array([[[0.25] * 4 + [1] * 2]])))
    assert result["brier"] == (0.75**2 + 3 * 0.25**2) / 6
    table = result["reliability"].dropna()
    assert table[["cells", "forecast", "observed"]].values.tolist() == [[4, 0.25, 0.25], [2, 1, 1]]


def test_values_between_0_and_1_are_not_taken_for_probabilities():
    assert score(np.ones((1, 2, 2)), np.full((1, 2, 2), 0.3), level=0.2)["brier"] == 0


def test_each_lead_stands_beside_persistence_from_its_own_start():
    truth = placed(discs(7))
    by_lead = score(truth, simulate(truth, level=1, drift=(1, 0)))["by_lead"]
    assert by_lead.lead.tolist() == by_lead.displacement.tolist() == [1, 2, 3]
    assert by_lead.persistence_displacement.tolist() == [2, 4, 6]
    assert by_lead.displacement_km[0] == pytest.approx(0.05 * 111.195 * np.cos(np.radians(26.475)))


def test_leads_that_share_samples_with_their_start_are_left_out():
    truth = placed(discs(7), gridding_window=2)
    sim = simulate(truth, level=1, drift=(1, 0))
    honest, flattered = score(truth, sim), score(truth, sim, overlap=True)
    assert honest["by_lead"].counted.tolist() == [False, True, True]
    assert (honest["displacement"], flattered["displacement"]) == (2.5, 2)
    with pytest.raises(SettingError, match="--restart 2 or more"):
        score(truth, simulate(truth, level=1, restart=1))


def test_what_is_undefined_is_nan():
    result = score(np.zeros((2, 4, 4)), np.zeros((2, 4, 4)), level=1)
    assert np.isnan([result[name] for name in ("csi", "heidke", "fss", "displacement")]).all()
    assert result["brier"] == 0


def test_bad_input_is_refused():
    with pytest.raises(SettingError, match="the probability field is of reaching 1"):
        score(discs(), probability(discs() / 2), level=2)
    with pytest.raises(DataError, match="No cell has a value in both"):
        score(discs(), np.nan * discs(), level=1)
    with pytest.raises(SettingError, match="neighbourhood cannot be 4"):
        score(discs(), discs(), level=1, neighbourhood=4)


def test_a_planted_fault_is_found_in_its_place_and_at_its_time():
    truth = np.full((40, 48, 64), 0.5)
    sim = 1.5 * truth
    truth[5:9, 10:14, 20:24], sim[35, 30:32, 50:52] = 2, 2
    result = score(truth, sim, level=1)
    frames, cells = result["by_time"], result["by_cell"]
    assert frames.time[frames.misses > 0].tolist() == [5, 6, 7, 8]
    assert frames.time[frames.false_alarms > 0].tolist() == [35]
    assert cells.misses[10:14, 20:24].sum() == cells.misses.sum() == 64
    assert (cells.bias[0, 0], cells.rmse[0, 0], cells.ratio[0, 0]) == pytest.approx(
        (0.25, 0.25, 1.5)
    )
    assert result["bias"] == pytest.approx((sim - truth).mean())
    assert result["ratio"] == pytest.approx(np.exp(np.log(sim / truth).mean()))
    columns = ["mostly", "west", "south", "east", "north", "share"]
    assert result["by_place"][columns].values.tolist() == [
        ["misses", 17.5, 7.5, 25.5, 15.5, 64 / 68],
        ["false_alarms", 46.5, 26.5, 54.5, 34.5, 4 / 68],
    ]
    assert result["by_month"].empty and score(truth, truth, level=1)["by_place"].empty


def test_every_breakdown_adds_up_to_the_totals():
    truth = placed(discs(40), gridding_window=2)
    truth[:, :, 30:35] = np.nan
    result = score(truth, simulate(truth, level=1, drift=(1, 0)))
    assert result["by_month"].month.tolist() == [1, 2]
    for name in ("hits", "misses", "false_alarms"):
        assert {int(result[f"by_{by}"][name].sum()) for by in ("time", "month", "cell")} == {
            result[name]
        }
    assert result["by_cell"].bias[:, 30:35].isnull().all() and np.isnan(result["ratio"])


def test_directions_differ_the_shorter_way_round():
    truth, sim = (
        placed(np.full((1, 2, 2), degrees), units="degree", long_name="wave direction")
        for degrees in (350.0, 10.0)
    )
    assert score(truth, sim, level=180)["bias"] == pytest.approx(20)
