from pathlib import Path

import pandas as pd
import pytest
from data.fetch.services import Ndbc, buoy

import stereoview
from stereoview.data.fetch import fetch_wind, wind
from stereoview.errors import DataError, SettingError

FILES = {
    "historical/stdmet/42036h2008.txt.gz": buoy(
        ("2008-01-01", 10, 1.0),
        ("2008-06-01", 99, 5.5),
        ("2008-06-02", 999, 0.0),
        ("2008-06-03", 999, 99.0),
    ),
    "historical/stdmet/42036h2010.txt.gz": buoy(("2010-02-01", 270, 3.0)),
    "historical/stdmet/venf1h2008.txt.gz": buoy(("2008-06-01 00:30", 180, 2.0)),
    "historical/stdmet/42099h2008.txt.gz": buoy(("2008-06-01", 999, 99.0)),
    "historical/stdmet/52200h2008.txt.gz": buoy(("2008-06-01", 45, 7.0)),
}


def fetch(server, **options):
    return fetch_wind(
        "wind.csv", server=server.url, **{"start": "2008-06", "end": "2010"} | options
    )


def speeds():
    return pd.read_csv("wind.csv")["wind_speed (m/s)"].tolist()


def test_a_box_finds_its_stations_and_names_the_gaps(serve, caplog):
    server = serve(Ndbc(FILES))
    written = fetch(server, box="-85,25,-81,29")
    assert Path("wind.csv").read_text().splitlines() == [
        "time,lon,lat,station,wind_speed (m/s),wind_from (degrees)",
        "2008-06-01 00:00:00,-84.508,28.501,42036,5.5,99.0",
        "2008-06-01 00:30:00,-82.453,27.072,VENF1,2.0,180.0",
        "2008-06-02 00:00:00,-84.508,28.501,42036,0.0,",
        "2008-06-03 00:00:00,-84.508,28.501,42036,,",
        "2010-02-01 00:00:00,-84.508,28.501,42036,3.0,270.0",
    ]
    assert written["stations"] == ["42036", "VENF1"]
    assert "No winds at 42036 in 2009." in caplog.messages
    assert "No winds in these dates at 42099." in caplog.messages
    read = stereoview.load_samples("wind.csv")
    assert read.value.tolist() == [5.5, 2, 0, 3]
    assert fetch(server, box="-85,25,-81,29") == written | {"downloaded": 0, "cached": 10}


def test_stations_are_found_by_name_or_across_the_antimeridian(serve):
    server = serve(Ndbc(FILES))
    assert fetch(server, station=["venf1,52200", "VENF1"])["rows"] == 2
    fetch(server, box="170,-20,-170,0")
    assert pd.read_csv("wind.csv")[["lon", "lat"]].to_numpy().tolist() == [[174.788, -13.354]]


def test_yearly_monthly_and_real_time_files_are_joined(serve, today):
    today("2024-02-10")
    files = {
        "historical/stdmet/venf1h2022.txt.gz": buoy(("2022-12-31", 10, 1)),
        "stdmet/Mar/venf132023.txt.gz": buoy(("2023-03-05", 10, 2)),
        "stdmet/Nov/venf1b2023.txt.gz": buoy(("2023-11-05", 10, 3)),
        "stdmet/Dec/venf1.txt": buoy(("2023-12-30", 10, 4)),
        "stdmet/Jan/venf1.txt": buoy(("2023-01-20", 10, 77)),  # last year's, not yet replaced
        "realtime2/VENF1.txt": buoy(
            ("2024-02-09", "MM", 6), ("2024-01-15", 10, 5), ("2023-12-30", 10, 44)
        ),
    }
    server = serve(Ndbc(files))
    fetch(server, station="VENF1", start="2022", end=None)
    assert speeds() == [1, 2, 3, 4, 5, 6]
    files["realtime2/VENF1.txt"] = buoy(("2024-02-10", 10, 7), ("2024-02-09", "MM", 6))
    assert fetch(server, station="VENF1", start="2024", end=None)["rows"] == 2
    assert speeds() == [6, 7]


def test_a_file_that_may_yet_appear_is_looked_for_again(serve):
    year, files = wind.now().year - 1, {}
    server = serve(Ndbc(files))
    with pytest.raises(DataError, match="no winds"):
        fetch(server, station="42036", start=year, end=year)
    files[f"historical/stdmet/42036h{year}.txt.gz"] = buoy((f"{year}-05-01", 10, 4))
    assert fetch(server, station="42036", start=year, end=year)["rows"] == 1


def test_a_failing_server_is_not_a_missing_year(serve):
    server = serve(Ndbc(FILES))
    server.faults = [("h2010", lambda _: (503, b"", {}))]
    with pytest.raises(DataError, match="HTTP 503"):
        fetch(server, station="42036", retries=0)
    assert not Path("wind.csv").exists()


def test_stations_that_cannot_be_had_are_explained(serve, monkeypatch):
    server = serve(Ndbc(FILES))
    with pytest.raises(DataError, match="lists no station 42037"):
        fetch(server, station="42036,42037")
    with pytest.raises(DataError, match="no station in the box 0,0,1,1"):
        fetch(server, box="0,0,1,1")
    monkeypatch.setattr(wind, "MOST_STATION_YEARS", 8)
    with pytest.raises(SettingError, match="3 stations over 3 years"):
        fetch(server, box="-85,25,-81,29")
    assert all("station_table" in path for path in server.asked)


def test_a_real_year(serve, shared):
    text = (shared / "forcing/42036h2008.txt").read_text()
    server = serve(Ndbc({"historical/stdmet/42036h2008.txt.gz": text}))
    assert fetch(server, station=42036, start=2008)["rows"] == text.count("\n2008 ")
    assert pd.Series(speeds()).max() < 40
