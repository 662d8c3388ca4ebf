import numpy as np
import pytest
from shapes import discs, placed

from stereoview import DataError, SettingError, fit, simulate
from stereoview.parameters import with_stored


def made_by(frames=16, **parameters):
    seed = discs(1, (70, 90), (45, 20), radius=7)
    run = simulate(seed, level=1, ahead=frames - 1, members=1, seed=9, **parameters).values
    return np.concatenate([seed, 2 * run[1:]])


@pytest.mark.parametrize(
    "known", [{"growth": 0.12, "drift": (2.0, -1.0)}, {"shrinkage": 0.08, "drift": (0.0, 0.0)}]
)
def test_it_recovers_the_parameters_of_a_run_that_the_automaton_made(known, tmp_path):
    truth = made_by(**known)
    result = fit(truth, level=1, output=tmp_path / "fitted.toml")
    found, rate = result["parameters"], known.get("growth", 0) - known.get("shrinkage", 0)
    assert found["growth"] - found["shrinkage"] == pytest.approx(rate, abs=0.02)
    assert found["drift"] == pytest.approx(known["drift"], abs=0.3)
    assert result["test"]["brier"] < 0.7 * result["test"]["persistence_brier"]
    again = simulate(truth, parameters=tmp_path / "fitted.toml", seed=4)
    assert again.equals(simulate(truth, level=1, seed=4, **found))


def test_it_finds_dilation():
    result = fit(made_by(12, dilation=1), level=1)
    assert result["parameters"]["dilation"] == 1 and result["parameters"]["growth"] == 0
    assert result["test"]["brier"] == 0 and not result["warnings"]


def test_it_keeps_the_defaults_where_they_do_best():
    truth = discs(12, start=(15, 10), step=(0, 4)) + discs(12, start=(45, 70), step=(0, -4))
    result = fit(truth, level=1)
    assert result["parameters"] == {}
    assert result["training"]["brier"] == result["training"]["default_brier"]


def test_it_says_when_the_test_period_goes_badly(caplog, tmp_path):
    truth = discs(14, step=(0, 3))
    truth[7:] = truth[6]
    result = fit(truth, level=1, test_from=7, output=tmp_path / "fitted.toml")
    (warning,) = result["warnings"]
    assert "test period" in warning and "worse than the defaults" in warning
    assert "and persistence (0)" in warning and warning in caplog.text
    assert warning in (tmp_path / "fitted.toml").read_text()


def test_it_finds_the_windage_and_holds_what_is_given():
    truth = made_by(10, wind=(10, 270), windage=0.2)
    found = fit(truth, level=1, wind=(10, 270), growth=0, shrinkage=0)["parameters"]
    assert found["windage"] == pytest.approx(0.2, abs=0.03)
    assert found["growth"] == 0 and "drift" not in found


def test_the_later_period_does_not_touch_the_parameters():
    truth = made_by(10, growth=0.1)
    other = np.concatenate([truth[:7], truth[7:, ::-1]])
    results = [fit(one, level=1, test_from=7, drift=(0, 0)) for one in (truth, other)]
    assert results[0]["parameters"] == results[1]["parameters"]
    assert results[0]["test"]["brier"] < results[1]["test"]["brier"]


def test_ctrl_c_keeps_the_best_so_far(tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    truth = made_by(10, drift=(2, 0))
    result = fit(truth, level=1, output=tmp_path / "kept.toml", progress=interrupt)
    assert result["interrupted"] and result["test"] is None
    assert with_stored(tmp_path / "kept.toml", {})["drift"] == pytest.approx((2, 0), abs=0.4)


def test_what_cannot_be_fitted_honestly_is_refused():
    with pytest.raises(DataError, match="no later frame to test on"):
        fit(discs(5), level=1, test_from=1)
    with pytest.raises(SettingError, match="restart cannot be 1: frames less than 2 apart"):
        fit(placed(discs(), gridding_window=2), level=1, restart=1)


def test_a_stored_parameter_out_of_range_names_its_file(tmp_path):
    (tmp_path / "bad.toml").write_text("version = 1\n[automaton]\nelasticity = 3\n")
    with pytest.raises(SettingError, match=r"bad\.toml: elasticity cannot be 3"):
        simulate(discs(), parameters=tmp_path / "bad.toml")
