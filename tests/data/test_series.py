"""Reading collections of series, and writing them back."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from shapes import placed
from surveys import survey

import stereoview
from stereoview import DataError, SettingError, load_series
from stereoview.data.field import as_field
from stereoview.data.series import collection
from stereoview.data.series.writing import averages, write_clusters, write_series

NAN = np.nan
VALUES = np.array([[1.5, 2.25, 0.5, 4], [7, 6.5, 8, 5.25], [-1, 0, 2.5, 1]])
DAYS = np.arange("2020-01-13", "2020-01-17", dtype="M8[D]")
HEAD = ",".join(map(str, DAYS))
ROWS = ["1.5,2.25,0.5,4", "7,6.5,8,5.25", "-1,0,2.5,1"]
COLUMNS = ["1.5,7,-1", "2.25,6.5,0", "0.5,8,2.5", "4,5.25,1"]
NAMED = [f"{name},{row}" for name, row in zip("abc", ROWS, strict=True)]
DATED = [f"{day},{row}" for day, row in zip(DAYS, COLUMNS, strict=True)]
LONG = [f"{n},{day},{VALUES[i, j]}" for j, day in enumerate(DAYS) for i, n in enumerate("abc")]
TABLES = {
    "bare rows": (ROWS, "012", None),
    "spaces, stray returns": ([row.replace(",", "  ") + " \r\r" for row in ROWS], "012", None),
    "savetxt": (["# t0 t1 t2 t3", *(row.replace(",", " ") for row in ROWS)], "012", None),
    "pandas": ([",0,1,2,3", *(f"{i},{row}" for i, row in enumerate(ROWS))], "012", None),
    "pandas, no index": (["0,1,2,3", *ROWS], "012", None),
    "R": (['"V1","V2","V3","V4"', *(f'"{row[0]}"{row[1:]}' for row in NAMED)], "abc", [1, 2, 3, 4]),
    "names": (NAMED, "abc", None),
    "years": (["site,2001,2002,2003,2004", *NAMED], "abc", [2001, 2002, 2003, 2004]),
    "totals": (["site,t0,t1,t2,t3", *NAMED, "Total,7.5,8.75,11,10.25"], "abc", None),
    "months": (["Station,Jan,Feb,Mar,Apr", *NAMED], "abc", None),
    "dates across": ([f"name,{HEAD}", *NAMED], "abc", DAYS),
    "columns": (["a,b,c", *COLUMNS], "abc", None),
    "dates down": (["date,a,b,c", *DATED], "abc", DAYS),
    "newest first": (["when,a,b,c", *DATED[::-1]], "abc", DAYS),
    "title, units, notes": (
        ["Tide gauges", "", "date,a,b,c", "utc,m,m,m", *DATED, "", "Source: the harbour"],
        "abc",
        DAYS,
    ),
    "repeated header": (["date,a,b,c", *DATED[:2], "date,a,b,c", *DATED[2:]], "abc", DAYS),
    "decimal commas": (
        [row.replace(",", ";").replace(".", ",") for row in ["date,a,b,c", *DATED]],
        "abc",
        DAYS,
    ),
    "seconds": (
        ["t (s),a,b,c", *(f"{i / 2},{r}" for i, r in enumerate(COLUMNS))],
        "abc",
        [0, 0.5, 1, 1.5],
    ),
    "long": (["gauge,date,level", *LONG], "abc", DAYS),
    "long, bare": (LONG, "abc", DAYS),
    "long, numbered": (
        ["id,step,value", *(f"{i},{j},{v}" for (i, j), v in np.ndenumerate(VALUES))],
        "012",
        None,
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(lines, name="series.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes("\n".join([*lines, ""]).encode())
        return path

    return save


@pytest.mark.parametrize("kind", TABLES)
def test_each_way_of_laying_out_a_table_gives_the_same_series(kind, saved):
    lines, names, x = TABLES[kind]
    series = load_series(saved(lines))
    np.testing.assert_array_equal(series.values, VALUES)
    np.testing.assert_array_equal(series.x, range(4) if x is None else x)
    assert "".join(series.names) == names


def test_a_workbook_and_an_array_are_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Gauges"], ["date", *"abc"], *zip(DAYS.tolist(), *VALUES.tolist(), strict=True)):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    np.save(tmp_path / "a.npy", VALUES)
    for name in ("a.xlsx", "a.npy"):
        np.testing.assert_array_equal(load_series(tmp_path / name).values, VALUES)


def test_the_layout_the_names_and_the_dates_can_be_chosen(saved):
    np.testing.assert_array_equal(load_series(saved(COLUMNS), series_in="columns").values, VALUES)
    path = saved(["kind,code,t1,t2,t3,t4", *(f"k,{row}" for row in NAMED)])
    series = load_series(path, name_column="code")
    assert ([*series.names], [*series.details.kind]) == ([*"abc"], [*"kkk"])
    later = load_series(saved(["date,a,b,c", *DATED]), start="2020-01-15", keep=(0, 6))
    np.testing.assert_array_equal(later.values, [[0.5, 4], [NAN, 5.25], [2.5, 1]])


def test_a_leading_class_is_a_detail_and_not_a_value(saved):
    values = np.random.default_rng(0).normal(size=(6, 5)).round(3)
    series = load_series(saved("\t".join(map(str, [i % 2, *row])) for i, row in enumerate(values)))
    np.testing.assert_allclose(series.values, values, atol=1e-6)
    assert [*series.details["class"]] == [0, 1] * 3


def test_blanks_and_codes_are_gaps_and_short_rows_are_short_series(saved):
    series = load_series(saved(["1.5,,3,NA,2", "2,-9999,1", "4,5,6,7"]))
    np.testing.assert_array_equal(series.values[:2], [[1.5, NAN, 3, NAN, 2], [2, NAN, 1, NAN, NAN]])
    assert [*series.lengths] == [5, 3, 4]
    assert len(load_series(saved(["NA,NA,NA,NA", *ROWS, "nan,nan,nan,nan"]))) == 5
    assert [*load_series([[1, 2, NAN], [1, 2, 3]]).lengths] == [2, 3]


def test_a_folder_gives_a_series_a_file_and_joins_them_by_date(saved, tmp_path):
    saved(["0.8", "0.9", "", "0.7"], "ill/b10.txt"), saved(["rr", "1", "1.1"], "ill/b9.txt")
    saved(["0.5", "0.6", "0.4"], "well/a.txt"), saved(["About these"], "well/README.txt")
    series = load_series(tmp_path)
    assert ([*series.names], [*series.lengths]) == (["b9", "b10", "a"], [2, 4, 3])
    assert [*series.details.folder] == ["ill", "ill", "well"]
    np.testing.assert_allclose(series.values[1], [0.8, 0.9, NAN, 0.7])
    files = [
        saved(["date,v", *(f"{day},{i}" for day in DAYS[i : i + 3])], f"{i}.csv") for i in (0, 1)
    ]
    np.testing.assert_array_equal(load_series(files).values, [[0, 0, 0, NAN], [NAN, 1, 1, 1]])


def test_stations_keep_their_places_and_scattered_samples_are_gridded(saved, tmp_path):
    rows = (f"{row},{-80 - ord(row[0]) % 3},27" for row in LONG)
    stations = load_series(saved(["station,date,level,lon,lat", *rows]))
    assert [*stations.details.lon] == [-81, -82, -80] and stations.grid is None
    survey(400).to_csv(path := tmp_path / "counts.csv", index=False)
    cells = load_series(path, cell=0.2)
    assert cells.grid.shape == stereoview.load(path, cell=0.2).shape[1:]


def test_a_fields_cells_leave_out_land_lasting_cloud_and_filled_values():
    values = np.arange(16 * 6, dtype=np.float32).reshape(16, 2, 3)
    values[:, 0, 0] = values[3:, 0, 1] = NAN
    filled = np.zeros(values.shape, bool)
    filled[5] = True
    field = as_field(placed(values)).assign_coords(filled=(("time", "y", "x"), filled))
    series = load_series(field)
    assert series.cells.tolist() == [[0, 2], [1, 0], [1, 1], [1, 2]]
    np.testing.assert_array_equal(series.values[2], np.where(filled, NAN, values)[:, 1, 1])
    lon, lat = field.lon.values, field.lat.values
    assert series.index_of(f"{lon[1] + 360.01},{lat[1]}") == 2
    with pytest.raises(DataError, match="no series at"):
        series.index_of(f"{lon[0]},{lat[0]}")
    assert len(load_series(field, coverage=0)) == 5


def test_pythons_own_containers():
    table = pd.DataFrame(VALUES.T, pd.DatetimeIndex(DAYS), [*"abc"])
    array = xr.DataArray(VALUES.T, {"time": DAYS, "site": [*"abc"]})
    for given in (
        table,
        table.T,
        dict(table.items()),
        dict(zip("abc", VALUES, strict=True)),
        array,
    ):
        series = load_series(given)
        np.testing.assert_array_equal(series.values, VALUES)
        assert [*series.names] == [*"abc"]
    assert np.isnan(load_series(np.ma.masked_less(VALUES, 0)).values[2, 0])
    assert np.ptp(load_series(VALUES + 1e9).values[0]) == 3.5


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["date,a,b,c", *DATED[:3], "2020-01-16,4,oops,1"], "line 5: 'oops' is not a number"),
        (["date,a,b,c", *DATED[:3], "2020-01-16,4,5,25,1"], "line 5 has more cells"),
        (["name,t1,t2", '"a,1,2', "b,3,4"], "quotation mark"),
        (["site,date,level", "a,2020-01-12,about 3", *LONG], "line 2: 'about 3'"),
        (["only,words", "are,here"], "holds no numbers"),
        (["# nothing"], "holds no values"),
        (["site,date,a,b", *(f"{row},1" for row in LONG)], "--var: a, b"),
        (["date,a,b", "01/02/2020,1,2", "02/02/2020,2,1"], "--dates day-first"),
    ],
)
def test_a_bad_table_is_refused_by_its_line(lines, words, saved):
    with pytest.raises(DataError, match=words):
        load_series(saved(lines))


def test_an_empty_column_is_left_out_by_name(saved, caplog):
    series = load_series(saved(["date,a,b,c,dry", *(f"{row}," for row in DATED)]))
    assert [*series.names] == [*"abc"] and "no values: dry" in caplog.text


def test_limits_and_options_that_cannot_apply(saved, monkeypatch):
    with pytest.raises(SettingError, match="box applies to fields"):
        load_series(saved(ROWS), box=(0, 0, 1, 1))
    monkeypatch.setattr(collection, "MOST_VALUES", 11)
    for given in (VALUES, saved(ROWS), [[1.0], [1.0] * 6], np.ones((3, 2, 2))):
        with pytest.raises(DataError, match="past the limit"):
            load_series(given)


@pytest.mark.parametrize("shape", [(3, 9), (9, 3)])
@pytest.mark.parametrize("dated", [False, True])
def test_what_is_written_reads_back(shape, dated, tmp_path):
    values = np.random.default_rng(0).normal(size=shape)
    values[1, 1] = NAN
    steps = pd.date_range("2020-01-01", periods=shape[1]) if dated else None
    series = load_series(pd.DataFrame(values, columns=steps))
    write_series(series, tmp_path / "a.csv")
    back = load_series(tmp_path / "a.csv")
    for name in ("values", "names", "x"):
        np.testing.assert_array_equal(getattr(back, name), getattr(series, name))


def test_a_file_per_cluster_keeps_names_as_text_and_overwrites_nothing(tmp_path):
    series = load_series({"=1+1": [1, NAN, 3, 4], "b": [3, 4, 5, 6], "c": [0, 0, 1, 0]})
    labels = np.array([0, 0, 1])
    assert averages(series, labels).values.tolist() == [[2, 4, 4, 5], [0, 0, 1, 0]]
    files = write_clusters(series, labels, tmp_path / "out")
    assert [file.stem for file in files] == ["labels", "averages", "cluster-0", "cluster-1"]
    assert [*pd.read_csv(files[2])] == ["step", "'=1+1", "b"]
    with pytest.raises(SettingError, match="already holds clusters"):
        write_clusters(series, labels, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def scattered(species):
    """Twelve places a week for ten weeks, never the same twice."""
    rng = np.random.default_rng(0)
    weeks = pd.date_range("2020-01-13", periods=10, freq="7D").repeat(12)
    lon, lat, value = rng.uniform((-86, 26, 0), (-85, 27, 1e4), (len(weeks), 3)).T
    named = np.resize(species, len(weeks))
    return pd.DataFrame({"name": named, "time": weeks, "lon": lon, "lat": lat, "value": value})


@pytest.mark.parametrize("names", [["Karenia brevis"], ["Aqua", "Terra"]])
def test_a_species_or_a_satellite_is_not_taken_for_a_station(tmp_path, names):
    scattered(names).to_csv(tmp_path / "samples.csv", index=False)
    cells = load_series(tmp_path / "samples.csv")
    assert cells.grid.shape == stereoview.load(tmp_path / "samples.csv").shape[1:]


def test_drifters_that_share_their_dates_are_a_series_each(tmp_path):
    scattered(list("abcdefghijkl")).to_csv(tmp_path / "drifters.csv", index=False)
    assert load_series(tmp_path / "drifters.csv").values.shape == (12, 10)


def test_samples_in_a_dataframe_are_gridded_as_in_a_file():
    samples = scattered(["Karenia brevis"]).drop(columns="name")
    gridded = load_series(stereoview.load(samples))
    assert np.array_equal(load_series(samples).values, gridded.values, equal_nan=True)
