import numpy as np
import pytest

from stereoview.data.coast import coastline, land_share


@pytest.mark.parametrize(
    ("lon", "lat", "is_land"),
    [
        (-81.4, 28.5, True),  # Orlando
        (-85, 26, False),  # the Gulf
        (51, 42, False),  # the Caspian, a hole in Asia
        (179.5, 67, True),  # Chukotka, on either side of the antimeridian
        (181, 67, True),
        (0, -85, True),
        (0, 89, False),
    ],
)
def test_land_is_where_an_atlas_has_it(lon, lat, is_land):
    assert (land_share((lon - 0.1, lat - 0.1, lon + 0.1, lat + 0.1), (2, 2)) == 255 * is_land).all()


def test_land_covers_29_percent_of_the_earth():
    weights = np.cos(np.radians(np.arange(-89.75, 90, 0.5)))
    share = land_share((-180, -90, 180, 90), (360, 720), 4).mean(axis=1) / 255
    assert np.average(share, weights=weights) == pytest.approx(0.29, abs=0.015)


def test_the_coast_stays_inside_its_box_and_open_sea_has_none():
    points = coastline((-84, 26, -82, 29)).reshape(-1, 2)
    assert points.min(axis=0)[1] >= 26 and points.max(axis=0) == pytest.approx((-82, 29))
    assert not len(coastline((-40, 20, -35, 25)))
