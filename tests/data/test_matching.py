import numpy as np
import pytest
from shapes import placed

from stereoview import DataError
from stereoview.data.field import as_field
from stereoview.data.matching import matched

VALUES = np.random.default_rng(0).random((6, 8, 10), np.float32)
TRUTH = as_field(placed(VALUES))


def test_frames_are_matched_by_date_and_the_rest_are_missing():
    model = matched(placed(VALUES)[2:5], TRUTH)
    np.testing.assert_array_equal(model[2:5], VALUES[2:5])
    assert model[[0, 1, 5]].isnull().all()


def test_monthly_means_match_whichever_day_they_are_stamped():
    months = np.arange("2020-01", "2020-07", dtype="datetime64[M]").astype("datetime64[s]")
    truth = TRUTH.assign_coords(time=months)
    model = placed(VALUES).assign_coords(time=months + np.timedelta64(27, "D"))
    np.testing.assert_array_equal(matched(model, truth), VALUES)


def test_units_are_converted():
    np.testing.assert_allclose(matched(placed(VALUES / 1e6, units="kg/m^3"), TRUTH), VALUES, 1e-5)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (placed(VALUES, west=-70), "does not cover the observations"),
        (VALUES[:, :4], "4 x 10 cells, and the observations have 8 x 10"),
        (VALUES[:3], "3 frames"),
        (placed(VALUES, units="m s-1"), "m s-1 and the observations in mg m-3"),
        (placed(VALUES).assign_coords(time=TRUTH.time + np.timedelta64(99, "D")), "2020-04-09"),
    ],
)
def test_a_model_that_does_not_fit_names_both_sides(model, cause):
    with pytest.raises(DataError, match=cause):
        matched(model, TRUTH)


def test_daily_means_match_whichever_hour_they_are_stamped():
    at_noon = placed(VALUES).assign_coords(time=TRUTH.time + np.timedelta64(12, "h"))
    np.testing.assert_array_equal(matched(at_noon, TRUTH), VALUES)
