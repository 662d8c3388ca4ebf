from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.fetch.services import Erddap, erddap_error, ocean, planted

import stereoview
from stereoview.data.fetch import erddap, fetch_chlorophyll
from stereoview.data.fetch.scope import now
from stereoview.errors import DataError, SettingError


@pytest.fixture
def server(serve):
    return serve(Erddap(ocean()), "/erddap")


def fetch(server, output="chl.nc", **options):
    usual = {"box": "-84,25,-80,29", "start": "2018-03", "end": "2018-04"}
    return fetch_chlorophyll(output, server=server.url, **usual | options)


def opened(path="chl.nc"):
    field = stereoview.load(path)
    np.testing.assert_allclose(field, planted(field.time, field.lat, field.lon), atol=1e-3)
    return field


@pytest.mark.parametrize("lat", [np.arange(30.1, 20, -1), np.arange(20.1, 31)])
@pytest.mark.parametrize("lon", [np.arange(0.7, 360), np.arange(-179.3, 180)])
@pytest.mark.parametrize("west, east", [(-84, -80), (276, 280), (-2, 2), (178, -178)])
def test_every_value_lands_in_its_place(serve, lat, lon, west, east):
    server = serve(Erddap(ocean(lat=lat, lon=lon)), "/erddap")
    written = fetch(server, box=(west, 25, east, 29))
    field = opened()
    assert written["shape"] == list(field.shape) == [8, 4, 4]
    np.testing.assert_allclose((field.lon - west) % 360, [0.7, 1.7, 2.7, 3.7], atol=1e-3)
    np.testing.assert_allclose(field.lat, [25.1, 26.1, 27.1, 28.1], atol=1e-3)
    assert (written["start"], written["end"]) == ("2018-03-01", "2018-04-26")


def test_a_stride_keeps_its_step_across_a_seam_that_is_stored_twice(serve):
    fetch(serve(Erddap(ocean(lon=np.arange(361))), "/erddap"), box="-7,20,7,30", stride=3)
    assert opened().lon.values.tolist() == [-7, -4, -1, 2, 5]


def test_the_surface_is_taken_from_several_levels(serve):
    grid = ocean().isel(altitude=0, drop=True)
    grid = xr.concat([grid * 0, grid], pd.Index([-50.0, -1.0], name="altitude"))
    fetch(serve(Erddap(grid.transpose("time", ...)), "/erddap"))
    assert opened().shape == (8, 4, 4)


def test_packing_gaps_and_the_licence_survive(serve):
    grid = ocean()
    grid.chlor_a[:, :, 2] = np.nan
    grid.chlor_a.encoding = {"dtype": "i2", "scale_factor": 0.05, "_FillValue": -999}
    fetch(serve(Erddap(grid), "/erddap"))
    field = stereoview.load("chl.nc")
    expected = planted(field.time, field.lat, field.lon)
    expected[:, -1] = np.nan
    np.testing.assert_allclose(field, expected, atol=0.03)
    assert xr.load_dataset("chl.nc").attrs == {"license": "Free to use"}


@pytest.mark.parametrize("output", ["chl.nc", "chl"])
def test_a_long_period_is_split_and_clipped_to_the_dataset(server, output, monkeypatch, caplog):
    monkeypatch.setattr(erddap, "REQUEST_FRAMES", 20)
    shares = []
    fetch(server, output, start="2010", end="2020", box="-84,0,-80,60", progress=shares.append)
    np.testing.assert_array_equal(opened(output).time, ocean().time)
    assert sum(".nc?" in path for path in server.asked) == 1 + 3 + 1
    assert shares == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert "runs only from 2017-12-03 to 2019-01-31" in caplog.text


@pytest.mark.parametrize(
    "options, message",
    [
        ({"start": "2021", "end": "2021"}, "runs from 2017-12-03 to 2019-01-31"),
        ({"start": "2018-03-02", "end": "2018-03-03"}, "nearest is on 2018-03-01"),
        ({"box": "-84,50,-80,55"}, "Nothing lies in the box"),
        ({"box": "-84,25,-83,29"}, "4 x 1 cells"),
        ({"dataset": "other"}, "has no dataset other"),
        ({"var": "sst"}, "--var: chlor_a_bias, chlor_a"),
    ],
)
def test_what_the_dataset_lacks_is_explained(server, options, message):
    with pytest.raises(DataError, match=message):
        fetch(server, **options)
    assert not Path("chl.nc").exists()


def test_no_matching_results_is_not_retried_and_leaves_no_folder(server, waits):
    refusal = erddap_error(404, "Not Found: Your query produced no matching results.")
    server.faults = [("(2019", lambda _: (*refusal, {}))]
    with pytest.raises(DataError, match=r"no matching results.*--refresh"):
        fetch(server, "chl", end="2019")
    assert not waits
    assert [path.name for path in Path().iterdir()] == ["cache"]
    assert fetch(server, "chl", end="2019")["cached"] == 5  # 2018 and all axes but time


def test_limits_are_checked_before_any_values_are_asked_for(server, monkeypatch):
    monkeypatch.setattr(erddap, "MOST_FILE_CELLS", 100)
    with pytest.raises(SettingError, match="Write a folder with -o chl"):
        fetch(server)
    monkeypatch.setattr(erddap, "MOST_FOLDER_CELLS", 100)
    with pytest.raises(SettingError, match="Narrow"):
        fetch(server, "chl")
    assert not any(".nc?" in path for path in server.asked)


def test_only_an_empty_folder_is_filled(server):
    Path("chl").mkdir()
    fetch(server, "chl")
    with pytest.raises(SettingError, match="in use"):
        fetch(server, "chl", start="2018-04")
    assert len(opened("chl")) == 8


def test_a_lagging_dataset_is_asked_for_new_frames(server):
    whole, server.service.grid = server.service.grid, ocean().sel(time=slice("2018-03"))
    assert fetch(server)["shape"][0] == 4
    server.service.grid = whole
    assert fetch(server)["shape"][0] == 8
    assert fetch(server)["downloaded"] == 0


def test_recent_frames_are_fetched_again_and_are_the_default(serve):
    grid = ocean(pd.date_range(end=now().normalize(), periods=120))
    server = serve(Erddap(grid * 0), "/erddap")
    assert fetch(server, start=None, end=None)["shape"][0] == 91
    server.service.grid = grid
    fetch(server, start=str(now().date()), end=None)
    opened()
    server.service.grid = grid * 0
    fetch(server, start=str(now().date()), end=None)
    assert xr.load_dataset("chl.nc").chlor_a.max() == 0
