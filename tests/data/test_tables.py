import gzip
import itertools
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest

import stereoview
from stereoview import DataError, load_samples
from stereoview.data import table
from stereoview.data.points import read_points

HEADER = ["date", "lon", "lat", "cellcount"]
SURVEY = """date,lon,lat,Species,Depth (ft),cellcount,Salinity
2018-09-03,-83,27,Karenia brevis,1,1,35
2018-09-04,-83,27,karenia BREVIS,10,2,28.5
2018-09-05,-83,27,K. brevis,,3,NA
2018-10-06,-83,27,Pyrodinium bahamense,1,4,-9999
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="samples.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_resaved_copies_give_the_same_samples(tmp_path):
    random = np.random.default_rng(0)
    clean = pd.DataFrame(
        {
            "Date": np.datetime64("2018-01-01") + random.integers(0, 700, 40),
            "Lon": random.uniform(-84, -82, 40).round(3),
            "Lat": random.uniform(26, 28, 40).round(3),
            "Site": random.choice(["Baía; north", 'The "Pier", end', "two\nlines", ""], 40),
            "Chl (µg/L)": random.lognormal(0, 3, 40).round(3),
        }
    )
    expected = clean.drop(columns="Site").set_axis(["time", "lon", "lat", "value"], axis=1)
    copies = zip(
        itertools.product([",.", ";,", ",,", "\t.", "|."], ["\n", "\r\n", "\r"]),
        itertools.cycle(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        itertools.cycle(
            ["%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%FT%TZ", "%F"]
        ),
    )
    clean.to_excel(tmp_path / "copy.xlsx", index=False, startrow=2, startcol=1)
    clean.to_csv(tmp_path / "copy.csv.gz")
    for index, (((sep, mark), end), encoding, dates) in enumerate(copies):
        options = {"lineterminator": end, "encoding": encoding, "date_format": dates, "quoting": 1}
        clean.to_csv(tmp_path / f"{index}.csv", sep=sep, decimal=mark, index=False, **options)
    for path in tmp_path.iterdir():
        samples = load_samples(path)
        assert samples.values.tolist() == expected.values.tolist(), path.name
        assert (samples.attrs["units"], samples.attrs["rows_left_out"]) == ("µg/L", 0)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\ndate;lon;lat;count\n2018-09-03;-83,5;27,25;1.500\n",
        '"Sample\nDate",lon,lat,"Count\n(cells/L)"\n2018-09-03,-83.5,27.25,1500\n',
        "date        site       lon    lat    count\n2018-09-03  Big Pass   -83.5  27.25  1500\n",
        "date        site       lon    lat    count\n2018-09-03             -83.5  27.25  1500\n",
        "# date lon lat count\n2018-09-03 00:00 -83.5 27.25 1.5e3\n",
        "Columns: date, lon, lat, count\ndate,lon,lat,count\n2018-09-03,-83.5,27.25,1 500\n",
        "date,lon,lat,count,note,more\n2018-09-03,83.5 W,N27.25,1500\n",
        "date,lon,lat,count\n2018-09-03,83°30'W,27° 15′ 00″ N,1500,,\n",  # noqa: RUF001
        "date,lon,lat,count\nUTC,degrees_west,degrees_north,\n1535932800000,83.5,27.25,1500\n",
        "date,lon_deg,lon_min,lat_deg,lat_min,count\n2018-09-03,-83,30,27,15,1500\n",
        "date,lon,lat,count,site\n2018-09-03,−83.5,27.25,1500,Pier\0\n",
        "date,lon,lat,count\n2018-09-03,83.5-,27.25,1500\n",
        "date,lon,lat,count\n2018-09-03,(83.5),27.25,1500\n",
        "Unnamed: 0,date,lon,lat,count\n0,2018-09-03,-83.5,27.25,1500\n",
        "date,lon,lat,rain (mm/day)\n03-SEP-18 12.00.00.000000000 AM,-83.5,27.25,1500\n",
        "Year,Month,Day,X,Y,count\n2018,Sep,3,-83.5,27.25,1500\n",
        "Date analysed,Date sampled,lon,lat,count\n2019-01-01,2018-09-03,-83.5,27.25,1500\n",
    ],
)
def test_layouts_and_spellings(saved, text):
    assert load_samples(saved(text)).values.tolist() == [[datetime(2018, 9, 3), -83.5, 27.25, 1500]]


def test_results_beyond_a_limit_stay_on_their_side_of_it(saved):
    cells = ["<1000", '"< 1,000"', ">1e6", "ND", "BDL", "Not Present", "7"]
    path = saved("date,lon,lat,count\n" + "".join(f"2018-09-03,-83,27,{c}\n" for c in cells))
    samples = load_samples(path)
    assert samples.value.tolist() == [500, 500, 1e6, 0, 0, 0, 7]
    assert "2 under a detection limit" in samples.attrs["read_by_rule"]
    apart = saved("date,lon,lat,qualifier,count\n2018-09-03,-83,27,<,10\n2018-09-03,-83,27,,10\n")
    assert load_samples(apart).value.tolist() == [5, 10]


@pytest.mark.parametrize(
    ("clock", "zone", "expected"),
    [
        ("22:30", "EST", "09-04 03:30"),
        ("10:30 PM", "edt", "09-04 02:30"),
        ("0930", "CDT", "09-03 14:30"),
        ("00:00", "UTC+05:30", "09-02 18:30"),
        ("12:00", "America/New_York", "09-03 16:00"),
        ("12:00", "GMT", "09-03 12:00"),
        ("", "EST", "09-03"),
    ],
)
def test_a_zone_applies_to_clock_times_only(saved, clock, zone, expected):
    path = saved(f"date,time,timezone,lon,lat,count\n2018/09/03 00:00:00+00,{clock},{zone},1,2,3\n")
    assert load_samples(path).time[0] == pd.Timestamp(f"2018-{expected}")


def test_bad_rows_are_left_out_with_their_reason_and_first_line(saved):
    good = '2018-09-03,-83,27,5,"two\nlines"\n' + "2018-09-03,-83,27,5,\n" * 3
    bad = "2018-09-03,-83,27,lots,\n2018-02-30,-83,27,5,\n\n2018-09-03,-83,27,1,500,x\n"
    field = stereoview.load(saved(f"date,lon,lat,count,note\n{good}{bad}Total,,,20,\n"))
    assert (field.samples, field.rows_left_out) == (4, 4)
    for part in ("line 7: 'lots'", "line 8: '2018-02-30'", "header (", "line 10)", "line 11)"):
        assert part in field.left_out


def test_a_last_row_cut_short_is_not_taken_for_a_small_count(saved):
    path = saved("date,lon,lat,count,site\n2018-09-03,-83,27,1500,A\n2018-09-03,-83,27,15")
    assert load_samples(path).value.tolist() == [1500]


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({"where": "SPECIES = karenia brevis"}, [1, 2]),
        ({"where": ["species=K. brevis", "species=Pyrodinium bahamense"]}, [3, 4]),
        ({"where": "species!=pyrodinium bahamense"}, [1, 2, 3]),
        ({"where": ["salinity>=28.5", "depth<10"]}, [1]),
        ({"where": "date<=2018-09"}, [1, 2, 3]),
        ({"where": "date<2018-10", "max_depth": 3}, [1]),
        ({"where": "date<2018-10", "max_depth": 3.048}, [1, 2]),
    ],
)
def test_rows_are_chosen(saved, options, values):
    assert load_samples(saved(SURVEY), **options).value.tolist() == values


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (None, "Karenia brevis, Pyrodinium bahamense.*--where"),
        ("species=Ceratium", "holds: K. brevis, Karenia brevis"),
        ("species=print(1)", "No row"),
        ("colour=red", "no column 'colour'"),
        ("species", "expected a column"),
        ("species>big", "needs a number"),
    ],
)
def test_a_choice_that_fails_says_what_there_is(saved, where, message):
    with pytest.raises(stereoview.StereoviewError, match=message):
        stereoview.load(saved(SURVEY), where=where)


def test_species_in_columns_or_files_are_kept_apart(saved, tmp_path):
    wide = saved("date,lon,lat,Karenia brevis (cells/L),Other sp. (cells/L)\n2018-09-03,1,2,3,4\n")
    with pytest.raises(DataError, match=r"--var: Karenia brevis.*Other"):
        load_samples(wide)
    assert load_samples(wide, "other sp.").value[0] == 4
    saved("date,lon,lat,genus,species,count\n2018-09-03,1,2,Karenia,brevis,3\n")
    saved("date,lon,lat,genus,species,count\n2018-09-03,1,2,Karenia,selliformis,4\n", "b.csv")
    with pytest.raises(DataError, match="Karenia brevis, Karenia selliformis"):
        load_samples(tmp_path)
    assert load_samples(tmp_path, where="species=Karenia brevis").value.tolist() == [3]


def test_flags_say_what_the_table_does_not(saved):
    path = saved("visit,a,b,c\n2018-09-03,-83,27,5\n")
    named = load_samples(path, date_column="VISIT", lon_column="a", lat_column="b", units="mg/L")
    placed = load_samples(path, "c", date_column="visit", position="-83,27")
    assert named.values.tolist() == placed.values.tolist() == [[datetime(2018, 9, 3), -83, 27, 5]]
    assert named.attrs["units"] == "mg/L"


def test_more_columns_are_kept_as_numbers(saved):
    samples = load_samples(saved(SURVEY), keep=["salinity"], where="date<2018-10")
    np.testing.assert_array_equal(samples.salinity, [35, 28.5, np.nan])


def test_one_file_settles_the_date_order_of_its_folder(saved, tmp_path):
    saved("date,lon,lat,count\n01/02/2018,1,2,3", "a.csv")
    saved("lat;lon;date;count\n2;1;13/02/2018;3\n", "b.csv")
    assert load_samples(tmp_path).time.dt.month.tolist() == [2, 2]


@pytest.mark.parametrize(
    "content", [b"<html>Gone</html>", b"date,lon,lat,count\n\0\0\0\0", b'date,lon,lat,count\n"20']
)
def test_one_corrupt_file_in_a_folder_is_named(saved, tmp_path, content):
    for name in ("a.csv", "c.csv"):
        saved("date,lon,lat,count\n2018-09-03,1,2,3\n", name)
    (tmp_path / "b.csv").write_bytes(content)
    with pytest.raises(DataError, match=r"b\.csv"):
        load_samples(tmp_path)


def test_the_sheet_with_the_samples_is_found(workbook):
    data = [["Counts"], [], [*HEADER, "time"], [datetime(2018, 9, 3), -83.5, 27, "<10", time(9, 5)]]
    path = workbook(
        About=[["Date, latitude and longitude"]], Sites=[HEADER[1:3], [1, 2]], Data=data
    )
    assert load_samples(path).values.tolist() == [[datetime(2018, 9, 3, 9, 5), -83.5, 27, 5]]


def test_sheets_are_joined_only_if_they_are_years_or_when_asked(workbook):
    one, two = ([HEADER, ["2018-09-03", 1, 2, value]] for value in (1, 2))
    assert load_samples(workbook(y2018=one, y2019=two)).value.tolist() == [1, 2]
    path = workbook(Karenia=one, Pyrodinium=two)
    with pytest.raises(DataError, match=r"Karenia, Pyrodinium.*--sheet"):
        load_samples(path)
    chosen = [load_samples(path, sheet=name).value.tolist() for name in ("karenia", 3, "all")]
    assert chosen == [[1], [2], [1, 2]]


def test_input_past_the_limits_is_refused(saved, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101_000_000))
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(bytes(1_000_000)) * 101)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "b.xlsx")
    saved(SURVEY)
    monkeypatch.setattr(table, "MOST_ROWS", 3)
    for path in tmp_path.iterdir():
        with pytest.raises(DataError, match="past the limit"):
            load_samples(path)


def test_points_keep_every_row_and_their_text(saved):
    points = read_points(
        saved("Beach,Code,Latitude,Longitude\nNA,007,27,82.5W\n\nNA,=1+1,27,-82\n")
    )
    assert list(points) == ["lon", "lat", "site", "Code"]
    assert points.values.tolist() == [[-82.5, 27, "NA", "007"], [-82, 27, "NA", "=1+1"]]
    with pytest.raises(DataError, match="line 3 has no longitude"):
        read_points(saved("site,date,lon,lat\nA,2018-09-03,1,2\nB,2018-09-03,,2\n"))


def test_real_tables_lose_no_row(shared):
    counts = [len(load_samples(path)) for path in sorted((shared / "samples").iterdir())]
    assert counts == [39_839, 16_832, 27_354, 9_205, 14_097, 22_588]
