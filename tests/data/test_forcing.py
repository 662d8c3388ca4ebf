import gzip

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import stereoview
from stereoview.data.forcing import load_forcing
from stereoview.data.ndbc import read_ndbc

NAN = np.nan
BUOY = """#YY  MM DD hh mm WDIR WSPD GST   PRES
#yr  mo dy hr mn degT m/s  m/s    hPa
2008 01 01 00 50 270  5.0  6.0  999.0
2008 01 01 01 50  99  2.0 99.0 9999.0
2008 01 01 02 50 999  3.0  4.0 1018.0
2008 01 01 03 50 180 99.0  4.0 1018.0
2008 01 01 04 50 999  0.0  0.0 1018.0
"""
TENTHS = np.array([45, 56, 23, 31, 99, 12, 38, 40, 27, 64])


def written(tmp_path, text, name="wind.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def daily(tmp_path, speeds):
    rows = (
        f'"USW1","FIELD, FL US","2020-01-{d + 1:02}","{s}","  180"' for d, s in enumerate(speeds)
    )
    return written(tmp_path, "STATION,NAME,DATE,AWND,WDF2\n" + "\n".join(rows))


def grid(tmp_path, name="flow.nc", curved=False, **variables):
    """Variables given as (value, attributes), the same in every cell."""
    y, x = np.mgrid[:6, :7] * 0.1
    coords = {"time": pd.date_range("2020-01-01", periods=2), "lat": y[:, 0], "lon": x[0]}
    dims = ("time", "lat", "lon")
    if curved:
        dims = ("time", "j", "i")
        coords |= {"lon": (dims[1:], 0.8 * x - 0.6 * y), "lat": (dims[1:], 0.6 * x + 0.8 * y)}
    data = {
        key: (dims[-2:], np.full((6, 7), value), attrs)
        if key == "angle"
        else (dims, np.full((2, 6, 7), float(value)), attrs)
        for key, (value, attrs) in variables.items()
    }
    xr.Dataset(data, coords).to_netcdf(tmp_path / name)
    return tmp_path / name


def vector(flow):
    return pytest.approx([float(flow.east.mean()), float(flow.north.mean())], abs=1e-3)


def test_each_buoy_column_has_its_own_missing_code(tmp_path):
    table = read_ndbc(written(tmp_path, BUOY, "b.txt"))
    np.testing.assert_array_equal(table[:2], [[270, 5, 6, 999], [99, 2, NAN, NAN]])
    assert table.attrs["units"]["WSPD"] == "m/s"


def test_old_gzipped_and_real_time_buoy_files(tmp_path):
    text = "YY MM DD hh WD WSPD BAR\n98 01 01 01 10 MM 1000\n98 01 01 00 20 4 1001\n"
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(text.encode()))
    table = read_ndbc(tmp_path / "b.txt.gz")
    assert list(table.index) == list(pd.date_range("1998-01-01", periods=2, freq="h"))
    np.testing.assert_array_equal(table[["WDIR", "WSPD", "PRES"]], [[20, 4, 1001], [10, NAN, 1000]])


def test_a_wind_blows_from_its_direction_and_a_calm_needs_none(tmp_path):
    wind = load_forcing(written(tmp_path, BUOY, "b.txt"), position="-84.5,28.5")
    np.testing.assert_allclose(wind.east, [5, -2 * np.sin(np.radians(99)), NAN, NAN, 0])
    assert (wind.attrs["kind"], wind.east.dims, float(wind.lon)) == ("wind", ("time",), -84.5)


@pytest.mark.parametrize(
    ("header", "row", "kind", "expected"),
    [
        ("wind_speed (m/s),wind_from (degrees)", "4,90", "wind", [-4, 0]),
        ("Wind Speed (km/h),Wind Dir", "36,S", "wind", [0, 10]),
        ("wind_speed_kts,wind_to", "10,90", "wind", [5.144, 0]),
        ("current speed (cm/s),current direction (deg from N)", "99,90", "currents", [0.99, 0]),
        ("u_wind,v_wind", "1,-2", "wind", [1, -2]),
    ],
)
def test_a_station_table_gives_the_way_things_move(tmp_path, header, row, kind, expected):
    flow = load_forcing(written(tmp_path, f"date,{header}\n2020-01-01,{row}\n2020-01-02,999,999\n"))
    assert (flow.attrs["kind"], expected) == (kind, vector(flow))
    assert flow.east[1].isnull()


@pytest.mark.parametrize(
    "speeds", [TENTHS, TENTHS / 10, (TENTHS / 4.4704).round(2), (TENTHS / 4.4704).round(1)]
)
def test_daily_station_units_are_told_from_the_numbers_and_said(tmp_path, caplog, speeds):
    wind = load_forcing(daily(tmp_path, speeds))
    np.testing.assert_allclose(wind.north, TENTHS / 10, atol=0.03)
    assert "states no units" in caplog.text


ARCHIVED = """USW00012835,20200101,TMAX,256,,,W,0700
USW00012835,20200101,AWND,45,,,W,
USW00012835,20200101,WDF2,180,,,W,2400
USW00012835,20200102,AWND,870,,X,W,
USW00012835,20200102,WDF2,90,,,W,
USW00012835,20200103,WDF5,270,,,W,
USW00012835,20200103,AWND,7,,,W,
USW00012835,20200103,TMAX,-11,,,W,0700
"""


@pytest.mark.parametrize(
    "text",
    [
        ARCHIVED,
        ARCHIVED + "USC00080228,20200104,PRCP,5,,,7,\n",
        ARCHIVED.replace("0101,", "0101.0,"),
        ARCHIVED.replace(",", ";").replace("202001", "2020-01-"),
        "ID,DATE,ELEMENT,DATA_VALUE,M_FLAG,Q_FLAG,S_FLAG,OBS_TIME\n" + ARCHIVED,
        "Fort Myers\nstation,date,element,value,mflag,qflag,sflag,time\n" + ARCHIVED.lower(),
    ],
)
def test_the_daily_archives_rows_of_one_element_are_gathered_into_days(tmp_path, caplog, text):
    (path := tmp_path / "USW00012835.csv.gz").write_bytes(gzip.compress(text.encode()))
    wind, heat = load_forcing(path), stereoview.load(path, "tmax")
    np.testing.assert_array_equal(wind.time, pd.date_range("2020-01-01", periods=3))
    np.testing.assert_allclose([wind.east, wind.north], [[0, NAN, 0.7], [4.5, NAN, 0]], atol=1e-6)
    np.testing.assert_allclose(heat.values.ravel(), [25.6, -1.1])
    assert (heat.units, caplog.text) == ("degC", "")


def test_one_station_is_chosen_from_several_in_the_daily_archive(tmp_path):
    other = ARCHIVED.replace("12835", "12842").replace(",45,", ",15,")
    path = written(tmp_path, ARCHIVED + other)
    assert load_forcing(path).north[0] == pytest.approx(3)
    assert load_forcing(path, where="station=USW00012842").north[0] == pytest.approx(1.5)


def test_ambiguous_daily_units_are_asked_for(tmp_path):
    with pytest.raises(stereoview.DataError, match="Give units"):
        load_forcing(daily(tmp_path, [10, 7]))
    assert load_forcing(daily(tmp_path, [10, 7]), units="mph").north[0] == pytest.approx(4.4704)


def test_several_stations_give_their_mean_or_the_one_chosen(tmp_path):
    rows = [
        f"2020-01-01T0{hour}:{minute}:00Z,{lon},28,{station},{speed},270"
        for hour in range(3)
        for minute, lon, station, speed in (("10", -84, "A", 2), ("50", -82, "B", 6))
    ]
    header = "time,lon,lat,station,wind_speed (m/s),wind_from (degrees)"
    path = written(tmp_path, "\n".join([header, *rows]))
    mean, one = load_forcing(path), load_forcing(path, where="station=b")
    assert (mean.east.values.tolist(), float(mean.lon)) == ([4, 4, 4], -83)
    assert mean.time[0] == np.datetime64("2020-01-01T01:00")  # never before it was measured
    assert (one.east.values.tolist(), float(one.lon)) == ([6, 6, 6], -82)


def test_placed_winds_are_samples_without_their_codes(tmp_path):
    rows = "".join(f"2020-01-01,-84,28,{speed}\n" for speed in (3, 99, 999))
    path = written(tmp_path, f"time,lon,lat,wind_speed (m/s)\n{rows}")
    assert stereoview.load_samples(path).value.tolist() == [3]


def test_a_station_opens_as_a_field_of_one_cell(tmp_path):
    path = written(tmp_path, BUOY, "b.txt")
    np.testing.assert_array_equal(stereoview.load(path).values.ravel(), [5, 2, 3, NAN, 0])
    field = stereoview.load(path, "pres", position=(-84.5, 28.5), end="2008-01-01T01:00")
    assert (field.values.tolist(), field.units, field.lon.item()) == ([[[999]]], "hPa", -84.5)


def named(standard_name, units="m s-1"):
    return {"standard_name": standard_name, "units": units}


@pytest.mark.parametrize(
    ("variables", "kind", "expected"),
    [
        ({"a": (1, named("eastward_wind")), "b": (2, named("northward_wind"))}, "wind", [1, 2]),
        ({"uo": (50, {"units": "cm/s"}), "vo": (-20, {"units": "cm/s"})}, "currents", [0.5, -0.2]),
        ({"u100": (9, {}), "v100": (9, {}), "u10": (1, {}), "v10": (2, {})}, "wind", [1, 2]),
        (
            {
                "s": (10, named("wind_speed", "knots")),
                "d": (0, named("wind_from_direction", "deg")),
            },
            "wind",
            [0, -5.144],
        ),
        ({"current_speed": (2, {}), "current_direction": (90, {})}, "currents", [2, 0]),
    ],
)
def test_grids_are_found_by_their_names(tmp_path, variables, kind, expected):
    flow = load_forcing(grid(tmp_path, **variables))
    assert (flow.attrs["kind"], flow.north.dims) == (kind, ("time", "y", "x"))
    assert expected == vector(flow)


def test_components_may_be_in_files_of_their_own(tmp_path, caplog):
    grid(tmp_path, "u.nc", uwnd=(1, {}))
    grid(tmp_path, "v.nc", vwnd=(2, {}))
    assert vector(load_forcing(tmp_path)) == [1, 2]
    assert "taken as m/s" in caplog.text


def test_components_along_a_curved_grid_are_turned_or_refused(tmp_path):
    along = {"u": (5, named("x_wind")), "v": (0, named("y_wind"))}
    with pytest.raises(stereoview.DataError, match="own axes"):
        load_forcing(grid(tmp_path, curved=True, **along))
    turned = load_forcing(grid(tmp_path, curved=True, angle=(np.arctan2(3, 4), {}), **along))
    assert vector(turned) == [4, 3]


def test_the_kind_is_never_guessed(tmp_path):
    with pytest.raises(stereoview.DataError, match="kind='wind'"):
        load_forcing(grid(tmp_path, u=(1, {}), v=(1, {})))
    with pytest.raises(stereoview.DataError, match="holds wind, not currents"):
        load_forcing(written(tmp_path, BUOY, "b.txt"), "currents")


def test_real_forcing_files_open(shared):
    assert all(stereoview.load(path).notnull().any() for path in (shared / "forcing").iterdir())
    first_day = load_forcing(shared / "forcing/ghcnd_FortMyers_daily_wind.csv").isel(time=0)
    assert np.hypot(first_day.east, first_day.north) == pytest.approx(4.5, abs=0.01)
    currents = load_forcing(shared / "forcing/rtofs_currents_no_units.nc")
    assert 0.1 < abs(currents.east).max() < 3
