import families
import numpy as np
import pytest
import xarray as xr
from rigs.user import EQUATOR, PAGE, User, told
from shapes import placed

import stereoview
from stereoview.scene import colours

LON = -86 + 0.05 * np.arange(20)
LAT = EQUATOR + 0.05 * np.arange(12)


@pytest.fixture(scope="module")
def bands():
    """Four bands of three rows, each with its own season, under cloud. One corner is never seen."""
    values = families.seasons(60, 72, cloud=0.3)[0].T.reshape(72, 12, 20).copy()
    values[:, :2, :2] = np.nan
    field = placed(values, south=EQUATOR)
    return field.assign_coords(time=np.arange("2015-01", "2021-01", dtype="M8[M]").astype("M8[s]"))


def colour_at(user, picture, row, column):
    x, y = user.pixel(LON[column], LAT[row])
    return tuple(picture[round(y), round(x)].tolist())


def test_each_band_has_a_colour_and_its_mean_is_plotted(viewer, bands):
    user = User(viewer(bands, tool="clusters", yearly=True, **PAGE))
    picture, labels = user.viewer.snapshot(), stereoview.cluster(bands).values
    assert labels[1::3, 9].tolist() == [3, 0, 1, 2]
    for row in range(12):
        assert colour_at(user, picture, row, 9) == colours.CLUSTERS[labels[row, 9]][:3]
    assert max(colour_at(user, picture, 0, 0)) < 100
    peaks = [curve.x[np.argmax(curve.y)] for curve in user.content.tool.plot.curves]
    assert peaks == [4, 7, 10, 1] and "4 clusters" in told(user.viewer)


def test_the_knobs_change_the_clusters_and_saving_writes_those_shown(viewer, bands, tmp_path):
    user = User(viewer(bands, "automaton", tool="clusters", clustering={"scale": "range"}))
    user.turn("Clusters", 1, 1)
    user.turn("Method", 1)
    (path,) = user.content.tool.save(str(tmp_path / "a"))
    expected = stereoview.cluster(bands, n=3, method="euclidean", scale="range")
    with xr.open_dataset(path) as saved:
        np.testing.assert_array_equal(saved.cluster.fillna(-1), expected)
    assert len(user.content.tool.keys) == 3
    user.turn("Compare", 1)
    assert user["clustering"] == ("scale=none",)
    user.turn("Compare", 1)
    assert user["clustering"] is None


def test_pointing_at_a_cell_shows_its_band_as_the_most_alike(viewer, bands):
    user = User(viewer(bands, tool="clusters", **PAGE))
    user.drag(user.pixel(LON[3], LAT[10]), user.pixel(LON[9], LAT[4]))
    truth = user.content.sources["truth"]
    likeness = truth.values.frame(0)
    assert likeness[4, 9] == 1 and np.isnan(likeness[0, 0])
    assert {*np.nonzero(likeness >= truth.threshold)[0]} <= {3, 4, 5}
    user.turn("Map", 1)
    assert user.content.tool.paint
    user.drag(user.pixel(LON[0], LAT[0]))
    assert "seldom or never observed" in told(user.viewer)
    user.do("clear")
    assert user["like"] is None


def test_the_keys_pick_a_cell_and_a_tour_keeps_it(viewer, bands, tmp_path):
    user = User(
        viewer(
            bands, tool="clusters", cursor=(LON[5], LAT[7]), clustering="keep=-9,99", overlay=True
        )
    )
    user.do("use")
    assert user.content.sources["truth"].values.frame(0)[7, 5] == 1
    stop = 'tool = "clusters"\nclustering = ["keep=-9,99"]\nlike = [{}, {}]'.format(*user["like"])
    (path := tmp_path / "tour.toml").write_text(f"version = 1\n[[stop]]\n{stop}")
    toured = viewer(bands, tour=path)
    toured.go_to(1)
    assert told(toured) == told(user.viewer) and "How like" in told(toured)


def test_what_cannot_be_shown_is_told(viewer, bands):
    with pytest.raises(stereoview.SettingError, match="applies to the method sax"):
        viewer(bands, tool="clusters", clustering="alphabet=4").snapshot()
    assert "painted on the map" in told(viewer(bands, tool="clusters", scene="cube", **PAGE))
    with pytest.raises(stereoview.SettingError, match="Did you mean scale"):
        viewer(bands, clustering="scal=none")
