import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import stereoview

CLEAN = """date,lat,lon,cellcount
2018-09-03,27.5,-83.25,0
2018-09-14,27.25,-83.5,1500000
2018-09-14,27.25,-83.5,333
"""


def written(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "samples.csv"
    path.write_bytes(text.encode(encoding))
    return path


def table(tmp_path, *rows):
    return written(
        tmp_path, "date,lon,lat,cellcount\n" + "\n".join(",".join(map(str, r)) for r in rows)
    )


def at(field, lon, lat):
    return field.sel(lon=lon, lat=lat, method="nearest").values.tolist()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("Études côtières, été 2018\n\n" + CLEAN.replace("\n", "\n,,,\n"), "cp1252"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1500000", "1.500.000"), "utf-8"),
        (CLEAN.upper().replace("1500000", '"1,500,000"').replace(",-", ", -"), "utf-8"),
        (CLEAN.replace("2018-09-03", "9/3/2018").replace("2018-09-14", "9/14/2018"), "utf-8"),
        (CLEAN.replace("2018-09-03", "03.09.18").replace("2018-09-14", "14.09.18"), "utf-8"),
        (CLEAN.replace("2018-09-03", "3 Sep 2018").replace("2018-09-14", "43357"), "utf-8"),
        (CLEAN.replace("count\n", "count\nUTC,deg N,deg E,cells/L\n"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    samples = stereoview.load_samples(written(tmp_path, text, encoding))
    assert list(samples) == ["time", "lon", "lat", "value"]
    assert samples.time.tolist() == list(pd.to_datetime(["2018-09-03", "2018-09-14", "2018-09-14"]))
    assert samples.iloc[:, 1:].values.tolist() == [
        [-83.25, 27.5, 0],
        [-83.5, 27.25, 1.5e6],
        [-83.5, 27.25, 333],
    ]


@pytest.mark.parametrize(
    ("first", "step", "spelling", "is_clear"),
    [
        ("2018-08-20", "5D", "%y/%m/%d", False),
        ("1999-11-20", "5D", "%y/%m/%d", True),
        ("2018-08-20", "5D", "%d/%m/%y", True),
        ("2018-08-20", "5D", "%m/%d/%y", True),
        ("2003-01-15", "MS", "15.%m.%y", True),
    ],
)
def test_a_short_year_is_never_taken_for_a_day(tmp_path, first, step, spelling, is_clear):
    days = pd.date_range(first, periods=30, freq=step) + pd.Timedelta(days=14 * (step == "MS"))
    path = table(tmp_path, *((text, -83, 27, 5) for text in days.strftime(spelling)))
    if not is_clear:
        with pytest.raises(stereoview.DataError, match="--dates year-first"):
            stereoview.load_samples(path)
    found = stereoview.load_samples(path, dates="auto" if is_clear else "year-first")
    assert found.time.tolist() == days.tolist()


def test_ambiguous_dates_name_the_flag_that_settles_them(tmp_path):
    path = table(tmp_path, ("01/02/2018", -83, 27, 5))
    with pytest.raises(stereoview.DataError, match="--dates day-first"):
        stereoview.load_samples(path)
    assert stereoview.load_samples(path, dates="day-first").time[0] == pd.Timestamp("2018-02-01")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("just words\n", "not a table of samples"),
        (CLEAN + "2018-09-15,27,-83,lots\n" * 4, "line 5: 'lots'.*most of that column"),
        (CLEAN + '2018-09-15,27,-83,"4\n' + CLEAN, "line 5: a quotation mark"),
        ("date,count\n2018-09-15,4\n", "--position"),
        ("date,x,y,count\n2018-09-15,-9191561,3222397,4\n", "no place on Earth"),
        ("date,lat,lon,salinity,oxygen\n2018-09-15,27,-83,4,5\n", "--var: salinity, oxygen"),
        ("date,lat,lon,count\n", "no usable rows"),
    ],
)
def test_a_bad_table_names_its_cause(tmp_path, text, cause):
    with pytest.raises(stereoview.DataError, match=cause):
        stereoview.load(written(tmp_path, text))


def test_rows_left_out_are_counted(tmp_path, caplog):
    path = written(tmp_path, CLEAN + "2018-09-15,27,-83,NA\n2018-09-15,,,4\n")
    assert len(stereoview.load_samples(path)) == 3
    assert "1 with no longitude" in caplog.text
    assert "1 with no value" in caplog.text


@pytest.mark.parametrize(
    ("reduce", "expected"), [(None, 90), ("mean", 40), ("median", 30), ("min", 0)]
)
def test_samples_in_reach_are_reduced(tmp_path, reduce, expected):
    path = table(tmp_path, *(("2018-09-03", -85, 26, count) for count in (0, 30, 90)))
    field = stereoview.load(path, **{"reduce": reduce} if reduce else {})
    assert at(field, -85, 26) == [expected]


def test_a_sample_counts_only_after_it_was_taken_and_zero_is_not_missing(tmp_path):
    days = ("2018-09-01", -85, 26, 0), ("2018-09-04", -85, 26, 50), ("2018-09-08", -85, 26, 7)
    field = stereoview.load(table(tmp_path, *days), every=1, window="2d")
    np.testing.assert_array_equal(at(field, -85, 26), [0, 0, np.nan, 50, 50, np.nan, np.nan, 7])


def test_a_sample_spreads_over_a_disc_of_the_radius(tmp_path):
    field = stereoview.load(table(tmp_path, ("2018-09-01", -85, 26, 9)), cell="1km", radius=20)
    assert field.notnull().sum() == pytest.approx(np.pi * 20**2, rel=0.02)


def test_marine_samples_cross_neither_land_nor_a_peninsula(tmp_path):
    path = table(tmp_path, ("2018-09-01", -82.87, 27.93, 9), ("2018-09-01", -83.3, 27.2, 0))
    gulf, clearwater, old_tampa_bay = (-83.0, 27.93), (-82.78, 27.95), (-82.64, 27.95)
    field = stereoview.load(path, cell=0.01, radius=30)
    np.testing.assert_array_equal(
        [at(field, *place) for place in (gulf, clearwater, old_tampa_bay)],
        [[9], [np.nan], [np.nan]],
    )
    assert at(stereoview.load(path, cell=0.01, radius=30, over="anywhere"), *old_tampa_bay) == [9]


def test_samples_taken_inland_spread_over_land(tmp_path):
    field = stereoview.load(table(tmp_path, ("2020-09-05", -119.3, 37.2, 9)), cell="1km", radius=5)
    assert field.notnull().sum() == pytest.approx(np.pi * 25, rel=0.1)


def test_a_grid_past_the_limit_is_refused_before_it_is_made(tmp_path):
    path = table(tmp_path, ("1950-01-01", -95, 25, 1), ("2020-01-01", -81, 30, 1))
    with pytest.raises(stereoview.DataError, match="past the limit"):
        stereoview.load(path, cell=0.001, every="1h", radius=1)


def test_the_2018_red_tide_is_one_body_along_the_coast(shared):
    field = stereoview.load(shared / "samples/habsos_SWFL_2017-2020.csv")
    bloom = field.sel(time=slice("2018-06", "2018-12")) >= 1e5
    labels, _ = ndimage.label(bloom)
    largest = labels == np.bincount(labels[labels > 0]).argmax()
    assert largest.sum() > 0.95 * bloom.sum()
    assert np.ptp(field.lat.values[largest.any(axis=(0, 2))]) > 1
    assert field.min() == 0
    assert np.isnan(at(field, -82.1, 27.5)).all()  # inland


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,time,lon,lat,count", "2018-09-03,23:30,-83,27,5"),
        ("Date,Sample Time,Longitude (W),lat,count", "2018-09-03,11:30 PM,83,27,5"),
        ("year,month,day,time,lon,lat,count", "2018,9,3,23:30:00,-83,27,5"),
    ],
)
def test_dates_and_places_spread_over_columns_and_headers(tmp_path, header, row):
    samples = stereoview.load_samples(written(tmp_path, f"{header}\n{row}\n{row[:-1]}-9999\n"))
    assert samples.values.tolist() == [[pd.Timestamp("2018-09-03 23:30"), -83, 27, 5]]


@pytest.mark.parametrize(
    ("columns", "cells", "units"),
    [
        ("cellcount", "5", "cells/L"),
        ("Karenia brevis (cells/liter)", "5", "cells/L"),
        ("Karenia brevis (cells/mL)", "5", "cells/mL"),
        ("cellcount,cellcount_unit", "5,cells/mL", "cells/mL"),
        ("chl (µg/L)", "5", "µg/L"),
        ("count", "5", ""),
    ],
)
def test_stated_units_are_kept(tmp_path, columns, cells, units):
    path = written(tmp_path, f"date,lon,lat,{columns}\n2018-09-03,-83,27,{cells}\n", "cp1252")
    assert stereoview.load(path).attrs["units"] == units


@pytest.mark.parametrize("slip", [("2018-09-03", 84.5, 26, 1), ("1918-09-03", -84.5, 26, 1)])
def test_one_mistyped_row_does_not_stretch_the_grid(tmp_path, caplog, slip):
    random = np.random.default_rng(0)
    rows = [
        (f"2018-09-{1 + i % 28:02}", *random.random(2) + np.array([-85, 26]), i) for i in range(900)
    ]
    clean = stereoview.load(table(tmp_path, *rows))
    assert stereoview.load(table(tmp_path, slip, *rows)).equals(clean)
    assert "far from all the rest: 1" in caplog.text


def test_samples_in_memory_grid_as_their_file_does(tmp_path):
    path = written(tmp_path, CLEAN)
    assert stereoview.load(stereoview.load_samples(path), radius=9).equals(
        stereoview.load(path, radius=9)
    )


def test_a_single_year_is_gridded_in_the_same_rhythm_as_the_whole(shared):
    year = stereoview.load(shared / "samples/habsos_SWFL_2017-2020.csv", start=2018, end=2018)
    assert (year.sel(time=slice("2018-08", "2018-11")) >= 1e5).any(("y", "x")).all()


@pytest.mark.parametrize(
    "text",
    [
        "Date,Lat,N/S,Lon,E/W,Count\n2018-09-14,27.1,S,82.5,W,1\n",
        "Year,DOY,Lat,Lon,Count\n2018,257,-27.1,-82.5,1\n",
        '"Date","Lat","Lon","Count"\n"1","2018-09-14",-27.1,-82.5,1\n',
        "yyyy-mm-ddThh:mm:ss.sss,Longitude,Latitude,Count\n2018-09-14T00:00:00.000,-82.5,-27.1,1\n",
    ],
)
def test_layouts_of_ships_logs_and_of_r(tmp_path, text):
    samples = stereoview.load_samples(written(tmp_path, text))
    assert samples.values.tolist() == [[pd.Timestamp("2018-09-14"), -82.5, -27.1, 1]]


def test_species_are_told_by_their_names_under_any_heading(tmp_path):
    rows = (f"2018-09-14,27,-83,{name},1\n" for name in ("Karenia brevis", "Pyrodinium bahamense"))
    with pytest.raises(stereoview.DataError, match='--where "Art=Karenia brevis"'):
        stereoview.load(written(tmp_path, "Date,Lat,Lon,Art,Count\n" + "".join(rows)))
