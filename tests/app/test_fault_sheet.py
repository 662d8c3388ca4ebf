import numpy as np
import pytest
from PIL import Image
from shapes import discs, placed

import stereoview
from stereoview.app.fault_sheet import save_fault_sheet
from stereoview.data.field import as_field
from stereoview.data.quantity import Quantity


def first_map(truth, sim, path):
    """The red, green and blue of its pixels."""
    result = stereoview.score(truth, sim, level=1)
    save_fault_sheet(result, Quantity(as_field(truth)), True, "", path / "sheet.png")
    return np.moveaxis(np.asarray(Image.open(path / "sheet.png"), int)[205:540, 125:920], -1, 0)


@pytest.mark.parametrize("located", [np.asarray, lambda values: placed(values, 178, -40)])
def test_a_model_that_lies_to_the_east_has_misses_west_of_its_false_alarms(located, tmp_path):
    truth, sim = (located(discs(start=(30, x), step=(0, 0))) for x in (20, 60))
    red, _, blue = first_map(truth, sim, tmp_path)
    misses, false_alarms = np.argwhere(red > blue + 100), np.argwhere(blue > red + 100)
    assert len(misses) == pytest.approx(len(false_alarms), rel=0.15)
    assert misses[:, 1].max() < false_alarms[:, 1].min()


def test_a_station_gets_a_curve_of_its_bias_in_place_of_the_maps(tmp_path):
    truth = placed(np.full((10, 1, 1), 2, np.float32))
    red, _, blue = first_map(truth, truth + np.arange(10)[:, None, None], tmp_path)
    assert np.corrcoef(np.nonzero(blue > red + 100))[0, 1] < -0.99  # a line that rises


@pytest.mark.parametrize("shape", [(1, 60, 80), (10, 1, 2)])
def test_a_perfect_model_leaves_the_map_without_colour(shape, tmp_path):
    truth = placed(np.full(shape, 2, np.float32))
    red, _, blue = first_map(truth, truth, tmp_path)
    assert np.abs(red - blue).max() < 40
