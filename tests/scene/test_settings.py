import re

import numpy as np
import pytest
from shapes import ball, discs, placed

from stereoview import SettingError
from stereoview.scene.scale import Scale
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space


def test_text_and_python_values_give_the_same_settings():
    typed = Settings().but(size="800x600", balance="-1", swap="true", time="3", cut="t=..60%")
    assert typed == Settings().but(
        size=np.array([800, 600]),
        balance=np.int64(-1),
        swap=True,
        time=np.int32(3),
        cut=["time=..60%"],
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mode": "3d"}, "expected one of anaglyph"),
        ({"balance": 2}, "from -1 to 1"),
        ({"azimuth": float("nan")}, "finite"),
        ({"size": "big"}, "as in 1920x1080"),
        ({"size": (0, 5)}, "whole number from 1 to 8192"),
        ({"cut": "depth=1..2"}, "such as time=..60%"),
        ({"cut": "time=70%..20%"}, "backwards"),
        ({"cut": "lon=10..20"}, "runs from -86 to -82.05"),
        ({"cut": "lat=a..b"}, "no number"),
        ({"levle": 1}, "Did you mean level?"),
        ({"level": 9}, "runs from 0 to 2 mg/m³"),
        ({"time": 10}, "from 0 to 9"),
        ({"time": "2021-05"}, "runs from 2020-01-01 to 2020-01-10"),
        ({"eyes": "sim"}, "no simulation"),
    ],
)
def test_a_bad_setting_names_its_cure_and_changes_nothing(viewer, change, cause):
    shown = viewer(placed(discs()))
    before = shown.settings
    with pytest.raises(SettingError, match=re.escape(cause)):
        shown.set(zoom=2, **change)
    assert shown.settings == before


@pytest.mark.parametrize("when", [4, -6, "2020-01-05", np.datetime64("2020-01-05T03:00")])
def test_time_is_an_index_or_a_date(viewer, when):
    assert viewer(placed(discs()), time=when).settings["time"] == 4


def test_the_opening_frame_is_the_fullest(viewer):
    assert viewer(ball(centre=(0.5, 0.5, 30 / 47)), level=1).settings["time"] == 30


def test_cuts_and_uneven_times_are_placed_truly():
    times = np.array(["2020-01-01", "2020-01-02", "2020-01-11"], "datetime64[s]")
    space = Space(np.linspace(-86, -82, 5), np.linspace(25, 28, 4), times, True)
    np.testing.assert_allclose(space.axes[2] / space.extent[2], (0, 0.1, 1))
    assert space.extent[0] / space.extent[1] == pytest.approx(4 / 3 * np.cos(np.radians(26.5)))
    cuts = Settings().but(cut="lon=275..-83, lat=..50%, time=2020-01-06..")["cut"]
    np.testing.assert_allclose(space.kept(cuts) / space.extent, [[0.25, 0, 0.5], [0.75, 0.5, 1]])


def test_a_log_scale_with_a_knee_keeps_zero_apart_and_decades_even():
    zero, thousand, *decades = Scale(0, 1e7, True, knee=100).position([0, 1e3, 1e5, 1e6, 1e7])
    assert zero == 0 and thousand > 0.15
    assert decades[1] - decades[0] == pytest.approx(decades[2] - decades[1], abs=1e-3)
