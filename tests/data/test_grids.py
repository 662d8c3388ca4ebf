import json

import numpy as np
import pyproj
import pytest
import xarray as xr
from shapes import placed

import stereoview
from stereoview.data.quantity import Quantity
from stereoview.data.summary import reading_at
from stereoview.data.writing import write_netcdf

VALUES = np.random.default_rng(0).random((6, 8, 10), np.float32)


def saved(data, path, **options):
    data.to_netcdf(path, **options)
    return path


@pytest.mark.parametrize(
    "quirk",
    [
        lambda d: d,
        lambda d: d.isel(lat=slice(None, None, -1)),
        lambda d: d.isel(time=[3, 0, 5, 1, 4, 2]),
        lambda d: d.transpose("lon", "time", "lat"),
        lambda d: d.assign_coords(lon=d.lon + 360),
        lambda d: d.rename(lon="Longitude", lat="LATITUDE", time="Time"),
        lambda d: xr.concat([d * 0, d], xr.DataArray([50.0, 0.5], dims="depth", name="depth")),
        lambda d: d.convert_calendar("noleap"),
    ],
)
def test_every_value_keeps_its_place(tmp_path, quirk):
    clean = placed(VALUES)
    field = stereoview.load(saved(quirk(clean), tmp_path / "a.nc"))
    assert field.dims == ("time", "y", "x")
    np.testing.assert_array_equal(field, VALUES)
    np.testing.assert_allclose(field.lon, clean.lon)
    np.testing.assert_allclose(field.lat, clean.lat)
    np.testing.assert_array_equal(field.time, clean.time)


def test_packing_and_fill_values_are_applied(tmp_path):
    data = placed(np.where(VALUES < 0.2, np.nan, VALUES))
    packing = {"chlor_a": {"dtype": "int16", "scale_factor": 1e-4, "_FillValue": -9}}
    field = stereoview.load(saved(data, tmp_path / "a.nc", encoding=packing))
    np.testing.assert_allclose(field, data, atol=1e-4)


def test_many_files_join_in_time_order_even_where_they_overlap(tmp_path):
    data = placed(VALUES)
    for name, frames in {"a": slice(3, 6), "b": slice(0, 4)}.items():
        saved(data[frames], tmp_path / f"{name}.nc")
    for paths in (tmp_path, tmp_path / "*.nc", sorted(tmp_path.iterdir())):
        np.testing.assert_array_equal(stereoview.load(paths), VALUES)


def test_files_of_one_scalar_time_each_join(tmp_path):
    for frame in range(6):
        saved(placed(VALUES)[frame], tmp_path / f"{5 - frame}.nc")
    np.testing.assert_array_equal(stereoview.load(tmp_path, start="2020-01-02"), VALUES[1:])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (placed(VALUES + 1), "Two different frames"),
        (placed(VALUES, west=-80), "another grid"),
        (placed(VALUES, units="kg m-3"), "kg m-3"),
    ],
)
def test_files_that_disagree_are_refused(tmp_path, other, cause):
    saved(placed(VALUES), tmp_path / "a.nc")
    saved(other, tmp_path / "b.nc")
    with pytest.raises(stereoview.DataError, match=cause):
        stereoview.load(tmp_path)


def test_start_end_and_box_choose_a_part(tmp_path):
    path = saved(placed(VALUES), tmp_path / "a.nc")
    part = stereoview.load(
        path, start="2020-01-02", end="2020-01-04", box="-85.91,25.09,-85.79,25.21"
    )
    np.testing.assert_array_equal(part, VALUES[1:4, 2:5, 2:5])
    assert len(stereoview.load(path, end="2020-01")) == 6


def test_a_box_may_cross_the_antimeridian(tmp_path):
    values = np.broadcast_to(np.arange(360, dtype="f4"), (1, 3, 360))
    part = stereoview.load(saved(placed(values, 0, 0, 1), tmp_path / "a.nc"), box=(178, 0, -178, 2))
    assert part.lon.values.tolist() == part.values[0, 0].tolist() == [178, 179, 180, 181, 182]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"var": "sst"}, "Choose from: chlor_a"),
        ({"start": "2021"}, "runs from 2020-01-01 to 2020-01-06"),
        ({"start": "01/02/2020"}, "year first"),
        ({"box": "10,10,20,20"}, "the data covers"),
        ({"box": "-86,-85.8,25,25.2"}, "Did you mean -86,25,-85.8,25.2"),
        ({"box": "-85.7,25,-85.9,25.2"}, "Did you mean -85.9,25,-85.7,25.2"),
        ({"radius": 5}, "already a grid"),
    ],
)
def test_a_bad_choice_names_its_cause(tmp_path, options, cause):
    with pytest.raises(stereoview.StereoviewError, match=cause):
        stereoview.load(saved(placed(VALUES), tmp_path / "a.nc"), **options)


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT"])
@pytest.mark.parametrize("lost", [8, 1000])
def test_a_truncated_file_is_refused(tmp_path, form, lost):
    path = saved(placed(VALUES), tmp_path / "a.nc", format=form, engine="netcdf4")
    np.testing.assert_array_equal(stereoview.load(path), VALUES)
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(stereoview.DataError, match="truncated"):
        stereoview.load(path)


def turned_grid(values, angle=30):
    rows, columns = np.indices(values.shape[1:]) * 0.1
    turn = np.exp(1j * np.radians(angle)) * (columns + 1j * rows)
    coords = {
        "lon": (("j", "i"), turn.real),
        "lat": (("j", "i"), turn.imag),
        "time": placed(values).time,
    }
    return xr.DataArray(values, coords, ("time", "j", "i"), "rain")


def test_a_curvilinear_grid_keeps_every_cell_and_its_footprint(tmp_path):
    source = turned_grid(np.arange(600, dtype="f4").reshape(1, 20, 30))
    field = stereoview.load(saved(source, tmp_path / "a.nc"))
    assert set(source.values[0, 1:-1, 1:-1].flat) <= set(field.values.flat)
    cell_area = np.diff(field.lon)[0] * np.diff(field.lat)[0]
    assert field.notnull().sum() * cell_area == pytest.approx(600 * 0.01, rel=0.03)
    rows, columns = np.nonzero(field.footprint.values)
    origins = field.values[0, rows, columns].astype(int)
    assert np.abs(source.lon.values.flat[origins] - field.lon.values[columns]).max() < 0.071
    assert np.abs(source.lat.values.flat[origins] - field.lat.values[rows]).max() < 0.071


def test_a_projected_grid_is_placed_by_its_mapping(tmp_path):
    crs = pyproj.CRS("+proj=aea +lat_1=-26 +lat_2=-29 +lat_0=-27 +lon_0=153 +ellps=GRS80")
    km = np.arange(-20.0, 21)
    values = np.zeros((41, 41), "f4")
    values[30, 25] = 7
    coords = {axis: (axis, km, {"units": "km"}) for axis in "yx"}
    rain = xr.DataArray(values, coords, ("y", "x"), attrs={"grid_mapping": "proj"})
    data = xr.Dataset({"rain": rain, "proj": ((), 0, crs.to_cf())})
    lon, lat = pyproj.Proj(crs)(5000, 10000, inverse=True)
    field = stereoview.load(saved(data, tmp_path / "a.nc"))
    peak = field.where(field == 7, drop=True)
    assert (peak.lon.mean(), peak.lat.mean()) == pytest.approx((lon, lat), abs=0.006)


def test_a_saved_simulation_comes_back_whole(tmp_path):
    truth = stereoview.load(saved(turned_grid(VALUES), tmp_path / "a.nc"))
    sim = stereoview.simulate(truth, level=0.5, seed=3)
    write_netcdf(sim, tmp_path / "sim.nc")
    back = stereoview.load(tmp_path / "sim.nc")
    xr.testing.assert_equal(back, sim)
    assert (back.attrs["event_level"], back.attrs["seed"]) == (0.5, 3)


def test_the_default_variable_is_a_measurement_that_holds_values(tmp_path):
    data = placed(VALUES).drop_attrs()
    file = xr.Dataset({"quality_flag": data, "empty": data * np.nan, "height": data + 1})
    assert stereoview.load(saved(file, tmp_path / "a.nc")).name == "height"


@pytest.mark.parametrize("seed", range(8))
def test_the_default_level_shows_something_but_not_everything(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(random.normal(0, 8), random.uniform(0.01, 3), (4, 30, 30))
    values[random.random(values.shape) < random.choice([0, 0.7, 0.99])] = 0
    share = (values.astype("f4") >= Quantity(placed(values.astype("f4"))).default_level).mean()
    assert 0 < share < 0.25


def test_known_values_in_real_files(shared):
    readings = json.loads((shared / "readings.json").read_text())
    for name, known in readings.items():
        field = stereoview.load(shared / name)
        found = reading_at(field, "{lon},{lat},{time}".format(**known))
        assert field.name == known["var"]
        assert known["low"] <= found["value"] <= known["high"]


def test_a_hole_in_the_longitudes_stays_missing(tmp_path):
    field = stereoview.load(saved(placed(VALUES).isel(lon=[0, 1, 2, 7, 8, 9]), tmp_path / "a.nc"))
    np.testing.assert_array_equal(field, np.where(np.isin(range(10), [3, 4, 5, 6]), np.nan, VALUES))


def test_an_ocean_models_land_mask_is_applied(tmp_path):
    water = VALUES[0] > 0.3
    file = placed(VALUES).to_dataset().assign(mask_rho=(("lat", "lon"), water.astype(float)))
    field = stereoview.load(saved(file, tmp_path / "a.nc"))
    np.testing.assert_array_equal(field, np.where(water, VALUES, np.nan))
