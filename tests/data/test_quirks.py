"""Each quirk of real NetCDF files, on a small file that has only that one."""

import cftime
import netCDF4
import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr
from shapes import placed

import stereoview
from stereoview.data.summary import reading_at, summary

VALUES = np.random.default_rng(0).random((6, 8, 10), np.float32)


def stored(path, values, attrs=None, file_attrs=None, time=None):
    """A file with exactly these numbers and attributes."""
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(file_attrs or {})
        for name, size in zip(("time", "lat", "lon")[-values.ndim :], values.shape, strict=True):
            file.createDimension(name, size)
            if name != "time":
                file.createVariable(name, "f4", (name,))[:] = 20 + np.arange(size)
        if time:
            file.createVariable("time", "f8", ("time",)).setncatts(time[1])
            file["time"][:] = time[0]
        attrs = dict(attrs or {})
        fill = attrs.pop("_FillValue", None)
        variable = file.createVariable("v", values.dtype, tuple(file.dimensions), fill_value=fill)
        variable.set_auto_maskandscale(False)
        variable.setncatts(attrs)
        variable[:] = values
    return path


def saved(data, path, **options):
    data.to_netcdf(path, **options)
    return path


def value_at(field, lon, lat, frame=0):
    return reading_at(field, f"{lon},{lat},{frame}")["value"]


@pytest.mark.parametrize(
    ("numbers", "kind", "attrs", "expected"),
    [
        ([1, 9.969209968386869e36], "f4", {}, [1, np.nan]),
        ([1, -1e30, 1e20, np.inf], "f8", {}, [1, np.nan, np.nan, np.nan]),
        ([5, -32767], "i2", {}, [5, np.nan]),
        ([5, 255], "u1", {}, [5, 255]),
        ([5, -9999], "f4", {}, [5, np.nan]),
        ([5, 9999, -99.9], "f4", {}, [5, np.nan, np.nan]),
        ([9000, 9999], "f4", {}, [9000, 9999]),
        ([-998, -999], "f4", {}, [-998, -999]),  # a sea floor
        ([1, -999.9], "f4", {"missing_value": -999.9}, [1, np.nan]),
        ([1, -1, -2], "f4", {"missing_value": [-1.0, -2.0]}, [1, np.nan, np.nan]),
        ([0.5, 2.52, -1], "f4", {"valid_range": np.float32([0, 1])}, [0.5, np.nan, np.nan]),
        ([0.001, 0], "f4", {"valid_min": 0.001}, [0.001, np.nan]),
        ([10, 300], "i2", {"scale_factor": 0.1, "valid_max": np.int16(200)}, [1, np.nan]),
        ([10, 300], "i2", {"scale_factor": 0.1, "valid_max": 20.0}, [1, np.nan]),
        ([10, 150], "i2", {"scale_factor": 0.1, "valid_max": 20.0}, [1, 15]),
        ([-2, -1], "i1", {"_Unsigned": "true", "_FillValue": -1}, [254, np.nan]),
        ([50, 253], "u1", {"scale_factor": 0.01, "units": "1", "flag_values": 253}, [0.5, np.nan]),
        ([2, 4], "i2", {"scale_factor": -0.5, "add_offset": 3.0}, [2, 1]),
    ],
)
def test_stored_numbers_become_measurements(tmp_path, numbers, kind, attrs, expected):
    path = stored(tmp_path / "a.nc", np.array([numbers] * 2, kind), attrs)
    np.testing.assert_allclose(stereoview.load(path)[0, 0], expected, 1e-6)


def test_files_that_are_each_stored_their_own_way_join(tmp_path):
    data = placed(VALUES, west=-86.013, units="mg m-3")
    packing = {"dtype": "int16", "_FillValue": -9}
    saved(data[:2], tmp_path / "c.nc", encoding={"chlor_a": packing | {"scale_factor": 1e-4}})
    narrow = data[2:4].assign_coords(lon=data.lon.astype("f4"), lat=data.lat.astype("f4"))
    saved(narrow, tmp_path / "a.nc", encoding={"chlor_a": packing | {"scale_factor": 5e-5}})
    turned = data[4:, ::-1].assign_coords(lon=data.lon + 360).assign_attrs(units="mg/m^3")
    saved(turned, tmp_path / "b.nc")
    np.testing.assert_allclose(stereoview.load(tmp_path), VALUES, atol=1e-4)


@pytest.mark.parametrize(
    ("numbers", "attrs", "expected"),
    [
        ([0, 14], {"units": "months since 2003-01-01"}, ["2003-01-01", "2004-03-01"]),
        ([0.5, 1.5], {"units": "months since 2003-1"}, ["2003-01-16T12", "2003-02-15"]),
        ([0, 1], {"units": "Months since 2003-01-31"}, ["2003-01-31", "2003-02-28"]),
        ([0, 1], {"units": "months since 0000-01-01"}, ["0001-01-01", "0001-02-01"]),
        ([0, 36e11], {"units": "nanoseconds since 2020-01-01"}, ["2020-01-01", "2020-01-01T01"]),
        ([0, 2], {"units": "years since 1990-01-01"}, ["1990-01-01", "1992-01-01"]),
        (
            [58, 59],
            {"units": "days since 2004-1-1", "calendar": "noleap"},
            ["2004-02-28", "2004-03-01"],
        ),
        (
            [15, 45],
            {"units": "days since 2001-1-1", "calendar": "360_day"},
            ["2001-01-16", "2001-02-16"],
        ),
        (
            [0, 6],
            {"units": "hours since 2020-01-01 00:00 -06:00"},
            ["2020-01-01T06", "2020-01-01T12"],
        ),
        ([1 / 24 - 1e-9, 1], {"units": "days since 2020-01-01"}, ["2020-01-01T01", "2020-01-02"]),
        ([20200131.5, 20200201], {"units": "day as %Y%m%d.%f"}, ["2020-01-31T12", "2020-02-01"]),
    ],
)
def test_time_axes_give_real_dates(tmp_path, numbers, attrs, expected):
    field = stereoview.load(stored(tmp_path / "a.nc", VALUES[:2], time=(numbers, attrs)))
    np.testing.assert_array_equal(field.time, np.array(expected, "datetime64[s]"))


def test_the_30th_of_february_stays_in_its_month_and_order_across_files(tmp_path):
    for frame, (month, day) in enumerate([(2, 27), (2, 28), (2, 29), (2, 30), (3, 1)]):
        date = cftime.Datetime360Day(2001, month, day)
        saved(placed(VALUES)[[frame]].assign_coords(time=[date]), tmp_path / f"{9 - frame}.nc")
    field = stereoview.load(tmp_path)
    np.testing.assert_array_equal(field, VALUES[:5])
    assert field.time.dt.month.values.tolist() == [2, 2, 2, 2, 3]


@pytest.mark.parametrize(
    ("attrs", "expected"),
    [
        ({"time_coverage_start": "2007-05-23T18:30:02.8Z"}, "2007-05-23T18:30:02"),
        ({"time_coverage_start": "20070523T183000Z"}, "2007-05-23T18:30"),
        (
            {"BeginDate": "1999-12-31", "BeginTime": "01:30:00Z", "EndDate": "2000-01-01"},
            "1999-12-31",
        ),
        (
            {"time_coverage_start": "2016-08-27T22:10Z", "time_coverage_end": "2016-08-29T01:00Z"},
            "2016-08-28",
        ),
    ],
)
def test_a_time_in_the_attributes_is_found(tmp_path, attrs, expected):
    field = stereoview.load(stored(tmp_path / "a.nc", VALUES[0], file_attrs=attrs))
    assert field.time.values[0] == np.datetime64(expected)


@pytest.mark.parametrize(
    "spelling",
    [
        "A%Y%j.L3m_4km",
        "A%Y%j%Y%j.L3m",
        "chl_%Y%m%d_v20190101",
        "v20190101_%Y-%m-%d",
        "%Y%m%d%H%M_FIN",
        "sst.%Y.%m.%dT%H%M%SZ",
        "rain %d %b %Y",
        "rain_%B_%d_%Y",
        "%d-%m-%Y",
        "MOD13A2.A%Y%j.h10v06.061.2020326%j000",
        "sst_%Y%m%d_04km",
        "chirps-v2.0.%Y.%m.%d",
        "chl_%Y_%j",
        "%Y/%m/%d",
    ],
)
def test_a_time_in_the_files_names_is_found(tmp_path, spelling):
    dates = pd.to_datetime(["2015-12-30", "2016-01-02", "2016-02-13"])
    for date, frame in zip(dates, VALUES, strict=False):
        path = tmp_path / f"{date:{spelling}}.nc"
        path.parent.mkdir(parents=True, exist_ok=True)
        stored(path, frame, file_attrs={"time_coverage_start": "1999-01-01"})  # a stale template
    field = stereoview.load(tmp_path)
    np.testing.assert_array_equal(field.time, dates)
    np.testing.assert_array_equal(field, VALUES[:3])


@pytest.mark.parametrize("spelling", ["sst_%Y%m_25km", "chl_%m_%Y", "X%Y.%m", "%b%Y"])
def test_a_month_in_the_files_names_is_found(tmp_path, spelling):
    dates = pd.to_datetime(["2015-12-01", "2016-01-01"])
    for date in dates:
        stored(tmp_path / f"{date:{spelling}}.nc", VALUES[0])
    np.testing.assert_array_equal(stereoview.load(tmp_path).time, dates)


def test_names_that_could_be_day_or_month_first_name_the_flag(tmp_path):
    for name in ("01-02-2020", "01-03-2020"):
        stored(tmp_path / f"{name}.nc", VALUES[0])
    with pytest.raises(stereoview.DataError, match="--dates"):
        stereoview.load(tmp_path)
    assert stereoview.load(tmp_path, dates="day-first").time.dt.month.values.tolist() == [2, 3]


def test_one_file_with_no_date_among_dated_ones_is_named(tmp_path):
    for name in ("chl_2020-01-01", "chl_2020-01-02", "chl_mean"):
        stored(tmp_path / f"{name}.nc", VALUES[0])
    with pytest.raises(stereoview.DataError, match="chl_mean"):
        stereoview.load(tmp_path)


@pytest.mark.parametrize(
    "lons", [[178, 179, -180, -179], [178, 179, 180, 181], [-180, -179, 178, 179]]
)
def test_a_grid_over_the_antimeridian_is_one_piece(tmp_path, lons):
    values = np.broadcast_to(np.float32(lons) % 360, (1, 2, 4))
    field = stereoview.load(saved(placed(values).assign_coords(lon=lons), tmp_path / "a.nc"))
    assert field.lon.values.tolist() == field.values[0, 0].tolist() == [178, 179, 180, 181]


def test_a_globe_that_repeats_its_first_column_has_it_once(tmp_path):
    values = np.broadcast_to(np.arange(0, 361, 30, "f4") % 360, (1, 2, 13))
    field = stereoview.load(saved(placed(values, 0, 0, 30), tmp_path / "a.nc"))
    assert field.lon.values.tolist() == list(range(-180, 180, 30))
    np.testing.assert_array_equal(field[0, 0], field.lon % 360)


def test_a_depth_or_a_member_can_be_chosen(tmp_path):
    levels = xr.DataArray([-50.0, -10, 0], dims="depth", name="depth", attrs={"units": "m"})
    deep = xr.concat([placed(VALUES) + d for d in (50, 10, 0)], levels)
    path = saved(xr.concat([deep, -deep], pd.Index([1, 2], name="member")), tmp_path / "a.nc")
    with pytest.raises(stereoview.DataError, match="--where member=1"):
        stereoview.load(path)
    np.testing.assert_array_equal(stereoview.load(path, where="member=2"), -VALUES)
    field = stereoview.load(path, where={"Member": 1}, at_depth=12)
    np.testing.assert_array_equal(field, VALUES + 10)
    assert summary(field)["vertical"] == "depth -10 m"
    with pytest.raises(stereoview.SettingError, match="from -50 to 0 m"):
        stereoview.load(path, where="member=1", at_depth=500)


@pytest.mark.parametrize(
    ("name", "attrs", "land", "about", "applies"),
    [
        ("wet", {}, 0, "temp", True),
        ("tmask", {}, 0, "thetao", True),
        ("m", {"standard_name": "sea_binary_mask"}, 0, "zos", True),
        ("mask", {"long_name": "Land-sea mask: 1 = sea ; 0 = land"}, 0, "zos", True),
        ("mask", {"flag_values": [1, 2], "flag_meanings": "water land"}, 2, "sst", True),
        ("mask", {"comment": "ocean=1 land=0"}, 0, "zos", True),
        ("mask", {"comment": "sea: 1 land: 0"}, 0, "zos", True),
        ("land_mask", {"comment": "1 = water"}, 0, "sst", True),
        (
            "mask",
            {"flag_masks": [1, 2], "flag_meanings": "water land", "comment": "1=land"},
            2,
            "sst",
            True,
        ),
        ("LANDMASK", {}, 1, "sst", True),
        ("LANDMASK", {}, 1, "rain", False),
        ("cloud_mask", {}, 1, "sst", False),
    ],
)
def test_a_land_mask_applies_to_the_sea_alone(tmp_path, name, attrs, land, about, applies):
    ashore = VALUES[0] > 0.7
    mask = ("lat", "lon"), np.where(ashore, land, land != 1).astype("i1"), attrs
    file = placed(VALUES, name=about).to_dataset().assign({name: mask})
    field = stereoview.load(saved(file, tmp_path / "a.nc"))
    np.testing.assert_array_equal(field, np.where(ashore & applies, np.nan, VALUES))


def test_staggered_currents_lie_between_the_rho_points(tmp_path):
    lat, lon = np.indices((8, 10)) * 0.1
    file = xr.Dataset(
        {"u": (("eta_u", "xi_u"), (lon[:, 1:] + lon[:, :-1]) / 2)},
        {"lon_rho": (("eta_rho", "xi_rho"), lon), "lat_rho": (("eta_rho", "xi_rho"), lat)},
    )
    field = stereoview.load(saved(file, tmp_path / "a.nc"))
    np.testing.assert_allclose(field[0, 3], field.lon, atol=1e-6)


def swath(path, west, day, lost=()):
    """Its value is the longitude, and its scan lines run at a slant."""
    line, pixel = np.indices((60, 40)) * 0.02
    lon, lat = (np.delete(a, lost, 0) for a in (west + pixel - 0.3 * line, 25 + line + 0.3 * pixel))
    groups = {
        "/": xr.Dataset(attrs={"time_coverage_start": f"2007-05-{day}T18:30:00Z"}),
        "scan_line_attributes": xr.Dataset(
            {"clon": ("lines", lon[:, 20], {"units": "degrees_east"})}
        ),
        "geophysical_data": xr.Dataset(
            dict.fromkeys(("aot", "chlor_a", "l2_flags"), (("lines", "pixels"), lon))
        ),
        "navigation_data": xr.Dataset(
            {"longitude": (("lines", "control"), lon), "latitude": (("lines", "control"), lat)}
        ),
    }
    return saved(xr.DataTree.from_dict(groups), path)


def test_swaths_in_groups_share_one_grid_and_keep_their_footprints(tmp_path):
    swath(tmp_path / "a.nc", -83, 25)
    swath(tmp_path / "b.nc", -85, 23)
    field = stereoview.load(tmp_path)
    assert field.name == "chlor_a"
    assert np.nanmax(np.abs(field - field.lon)) < 0.016
    assert (value_at(field, -84.8, 25.7), value_at(field, -82.8, 25.7)) == (
        pytest.approx(-84.8, abs=0.02),
        None,
    )
    area = np.diff(field.lon)[0] * np.diff(field.lat)[0] * field.notnull().sum(("y", "x"))
    np.testing.assert_allclose(area, 60 * 40 * 0.02**2 * 1.09, 0.03)
    assert stereoview.load(tmp_path, "geophysical_data/aot").name == "aot"


def test_lost_scan_lines_are_not_filled_in(tmp_path):
    field = stereoview.load(swath(tmp_path / "a.nc", -85, 23, lost=range(20, 40)))
    assert value_at(field, -84.78, 25.72) is None
    assert value_at(field, -84.66, 25.32) == pytest.approx(-84.66, abs=0.02)


@pytest.mark.parametrize("told", ["attributes", "mapping", "flag"])
def test_a_polar_grid_covers_the_pole_and_every_longitude(tmp_path, told):
    crs, metres = pyproj.CRS(3413), np.arange(-1e6, 1.01e6, 25e3)
    lon, lat = pyproj.Proj(crs)(*np.meshgrid(metres, metres[::-1]), inverse=True)
    places = {"ygrid": metres[::-1], "xgrid": metres}
    file = xr.Dataset({"east": (tuple(places), np.sin(np.radians(lon)) * (90 - lat))}, places)
    if told == "attributes":
        file.attrs["proj_crs_code"] = "EPSG:3413"
    elif told == "mapping":
        file["crs"] = (), 0, crs.to_cf()
    field = stereoview.load(saved(file, tmp_path / "a.nc"), crs=3413 if told == "flag" else None)
    expected = np.sin(np.radians(field.lon)) * (90 - field.lat)
    assert np.nanmax(np.abs(field - expected)) < 0.17  # half a cell's diagonal
    assert field.sel(lat=slice(81.5, None)).notnull().all()
    assert field.sel(lon=-45, lat=79, method="nearest").isnull()


def test_a_rotated_pole_is_not_taken_for_the_earths(tmp_path):
    pole = {"grid_north_pole_latitude": 39.25, "grid_north_pole_longitude": -162.0}
    axes = {
        name: (name, np.linspace(-1, 1, 21), {"standard_name": f"grid_{word}", "units": "degrees"})
        for name, word in (("rlat", "latitude"), ("rlon", "longitude"))
    }
    values = np.pad([[7.0]], 10)
    file = xr.Dataset({"rain": (tuple(axes), values, {"grid_mapping": "pole"})}, axes)
    file["pole"] = (), 0, pole | {"grid_mapping_name": "rotated_latitude_longitude"}
    assert value_at(stereoview.load(saved(file, tmp_path / "a.nc")), 18, 50.75) == 7


def test_a_large_projected_grid_is_placed_as_exactly_as_a_small_one(tmp_path):
    x, y = 3e5 + 250.0 * np.arange(700), 7e6 - 250.0 * np.arange(500)
    file = xr.Dataset({"column": (("y", "x"), np.indices((500, 700))[1] * 1.0)}, {"y": y, "x": x})
    field = stereoview.load(saved(file, tmp_path / "a.nc"), crs="EPSG:3067")
    columns = (pyproj.Proj(3067)(*np.meshgrid(field.lon, field.lat))[0] - x[0]) / 250
    assert np.nanmax(np.abs(field.values[0] - columns)) < 0.52


def test_a_models_true_places_outrank_its_nominal_axes_and_its_skipped_blocks_are_no_place(
    tmp_path,
):
    lat, lon = np.indices((20, 30)) * 0.1
    lon, lat = lon - 84 + 0.1 * lat, lat + 25
    values, skipped = lon.copy(), (slice(5, 10), slice(5, 10))
    lon[skipped] = lat[skipped] = values[skipped] = -1
    nominal = {"yh": ("yh", np.arange(20.0), {"units": "degrees_north"})}
    nominal["xh"] = "xh", np.arange(30.0), {"units": "degrees_east"}
    places = {"geolon": (("yh", "xh"), lon), "geolat": (("yh", "xh"), lat)}
    file = xr.Dataset({"tos": (("yh", "xh"), values)}, nominal | places)
    field = stereoview.load(saved(file, tmp_path / "a.nc"))
    assert field.lon.max() < -80
    assert np.nanmax(np.abs(field - field.lon)) < 0.08


@pytest.mark.parametrize(
    ("dim", "levels", "attrs", "surface"),
    [
        ("s_rho", [1, 2, 3], {}, 2),
        ("s_rho", [-0.8, -0.5, -0.2], {}, 2),
        ("lev", [3, 500, 992], {"long_name": "hybrid level", "positive": "down"}, 2),
        ("lev", [3, 500, 992], {"long_name": "ocean depth", "positive": "down"}, 0),
        ("level", [1000, 850, 500], {"units": "hPa"}, 0),
        ("PRESSURE", [2.5, 10, 20], {"units": "dbar"}, 0),
    ],
)
def test_the_surface_of_each_kind_of_vertical_axis(tmp_path, dim, levels, attrs, surface):
    axis = xr.DataArray(levels, dims=dim, name=dim, attrs=attrs)
    data = xr.concat([placed(VALUES) * 0 + index for index in range(3)], axis)
    assert (stereoview.load(saved(data, tmp_path / "a.nc")) == surface).all()


def test_a_months_mean_stamped_at_its_end_stays_in_its_month(tmp_path):
    edges = pd.date_range("2020", periods=4, freq="MS")
    file = placed(VALUES[:3]).assign_coords(time=edges[1:]).to_dataset()
    file["ends"] = ("time", "two"), np.c_[edges[:-1], edges[1:]]
    file.time.attrs["bounds"], file.time.encoding["units"] = "ends", "days since 2020-01-01"
    february = stereoview.load(saved(file, tmp_path / "a.nc"), start="2020-02", end="2020-02")
    np.testing.assert_array_equal(february, VALUES[[1]])


def test_a_station_is_one_cell_through_time(tmp_path):
    series = placed(VALUES)[:, 0, 0].rename(lon="x", lat="y")
    field = stereoview.load(saved(series, tmp_path / "a.nc"))
    assert (field.shape, field.lon.item(), field.lat.item()) == ((6, 1, 1), -86, 25)


def test_a_mesh_is_refused_by_name(tmp_path):
    nodes = placed(VALUES).stack(node=("lat", "lon")).reset_index("node")
    with pytest.raises(stereoview.DataError, match=r"a\.nc.*mesh"):
        stereoview.load(saved(nodes, tmp_path / "a.nc"))


def test_one_corrupt_file_in_a_folder_is_named(tmp_path):
    for frame in range(3):
        saved(placed(VALUES)[[frame]], tmp_path / f"day{frame}.nc")
    (tmp_path / "day1.nc").write_bytes((tmp_path / "day1.nc").read_bytes()[:900])
    with pytest.raises(stereoview.DataError, match=r"day1\.nc is truncated"):
        stereoview.load(tmp_path)


@pytest.mark.parametrize("shape", [(2, 100_000, 100_000), (1, 2, 2**31)])
def test_a_header_past_the_limits_is_refused_before_anything_is_read(tmp_path, shape):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        for name, size in zip("tyx", shape, strict=True):
            file.createDimension(name, size)
        file.createVariable("v", "f4", tuple("tyx"), chunksizes=(1, 2, 100))
    with pytest.raises(stereoview.DataError, match="past the limit"):
        stereoview.load(tmp_path / "a.nc")
