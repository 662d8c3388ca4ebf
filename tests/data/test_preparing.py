import numpy as np
import pandas as pd
import pytest
from shapes import placed

import stereoview
from stereoview.data.writing import write_netcdf

RANDOM = np.random.default_rng(0)
CLOUDY = np.where(RANDOM.random((120, 4, 5)) < 0.4, np.nan, RANDOM.random((120, 4, 5))).astype("f4")
CLOUDY[:, 0, 0] = np.nan  # land


@pytest.fixture(params=["whole", "lazy"])
def load(request, tmp_path, monkeypatch):
    if request.param == "lazy":
        monkeypatch.setattr("stereoview.data.stack.MOST_CELLS_IN_MEMORY", 0)
        monkeypatch.setattr("stereoview.data.lazy._BLOCK_CELLS", 140)
    placed(CLOUDY).to_netcdf(tmp_path / "a.nc")
    return lambda **options: stereoview.load(tmp_path / "a.nc", **options)


@pytest.mark.parametrize(
    ("average", "rule"),
    [
        ("month", "MS"),
        ("Monthly", "MS"),
        ("3 months", "QS"),
        (8, "8D"),
        ("week", "7D"),
        ("year", "YS"),
    ],
)
def test_means_over_periods_ignore_gaps(load, average, rule):
    field, expected = load(average=average), placed(CLOUDY).resample(time=rule).mean()
    np.testing.assert_allclose(field, expected, 1e-5)
    np.testing.assert_array_equal(field.time, expected.time)


@pytest.mark.parametrize(
    ("options", "days", "lag"), [({}, 60, 14), ({"baseline": "1w", "lag": 0}, 7, 1)]
)
def test_the_anomaly_is_from_a_mean_that_ends_before_the_frame(load, options, days, lag):
    table = pd.DataFrame(CLOUDY.reshape(120, -1))
    expected = (table - table.rolling(days, min_periods=1).mean().shift(lag)).to_numpy()
    field = load(anomaly=True, **options)
    np.testing.assert_allclose(field.values.reshape(120, -1), expected, atol=1e-6)
    np.testing.assert_allclose(
        field[[100, 3, 50]].values.reshape(3, -1), expected[[100, 3, 50]], atol=1e-6
    )


@pytest.mark.parametrize(
    "options", [{"anomaly": True}, {"fill": 3}, {"average": "month", "anomaly": True}]
)
def test_a_later_start_changes_no_value(load, options):
    part = load(start="2020-04", **options)
    assert part.time.values[0] == np.datetime64("2020-04-01")
    np.testing.assert_allclose(part, load(**options)[-len(part) :], atol=1e-6)


def test_gaps_take_the_latest_value_and_are_marked(load):
    field = load(fill="2d")
    expected = pd.DataFrame(CLOUDY.reshape(120, -1)).ffill(limit=2).to_numpy().reshape(CLOUDY.shape)
    np.testing.assert_array_equal(field, expected)
    np.testing.assert_array_equal(field.filled, np.isnan(CLOUDY) & ~np.isnan(expected))


def test_filled_cells_count_for_nothing_in_a_score_even_after_saving(load, tmp_path):
    write_netcdf(load(fill=5), tmp_path / "filled.nc")
    model = placed(RANDOM.random(CLOUDY.shape, np.float32))
    plain, filled = (
        stereoview.score(truth, model, level=0.5)
        for truth in (load(), stereoview.load(tmp_path / "filled.nc"))
    )
    assert filled["cells"] == np.isfinite(CLOUDY).sum()
    assert (filled["csi"], filled["brier"]) == (plain["csi"], plain["brier"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"average": "fortnightish"}, "month"),
        ({"average": 0}, "above zero"),
        ({"lag": 3}, "Add anomaly"),
        ({"anomaly": True, "end": "2020-01-10"}, "No frame has another"),
    ],
)
def test_what_cannot_be_prepared_says_why(load, options, cause):
    with pytest.raises(stereoview.StereoviewError, match=cause):
        load(**options)
