import json
import os
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from data.fetch.services import PAGE, Erddap, Habsos, Ndbc, buoy, ocean, samples

from stereoview.cli import main
from stereoview.data.fetch import fetch_chlorophyll, fetch_counts, fetch_wind
from stereoview.errors import DataError, SettingError

WHERE = {"box": "-85,25,-81,29", "start": "2018-03", "end": "2018-04"}
DAYS = pd.date_range("2018-03-01", periods=20)
FAULTS = {
    "cut off": lambda body: (200, body[:-9], {"Content-Length": len(body)}),
    "cut off or malformed": lambda body: (200, body[:-9], {}),
    "a web page": lambda body: (200, PAGE, {}),
    "blank": lambda body: (200, b"", {}),
    "HTTP 502": lambda body: (502, PAGE, {}),
}


def started(serve, command):
    """A server, the function that fetches from it, and the file's name."""
    if command == "chlorophyll":
        return serve(Erddap(ocean()), "/erddap"), fetch_chlorophyll, "out.nc"
    if command == "counts":
        return serve(Habsos(samples(DAYS)), "/MapServer/0"), fetch_counts, "out.csv"
    year = buoy(*((day, 90, 4.0) for day in DAYS))
    return serve(Ndbc({"historical/stdmet/42036h2018.txt.gz": year})), fetch_wind, "out.csv"


@pytest.fixture
def counts(serve):
    server, fetch, name = started(serve, "counts")
    return server, partial(fetch, name, server=server.url, **WHERE)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "command, part",
    [
        ("chlorophyll", "?time"),
        ("chlorophyll", ".nc?"),
        ("counts", "Offset=7"),
        ("wind", "station_table"),
        ("wind", "42036h"),
    ],
)
def test_a_bad_reply_is_neither_written_nor_cached(serve, cache, command, part, fault):
    server, fetch, name = started(serve, command)
    Path(name).write_text("earlier")
    server.faults = [(part, FAULTS[fault])]
    with pytest.raises(DataError, match=fault):
        fetch(name, server=server.url, retries=0, **WHERE)
    assert Path(name).read_text() == "earlier"
    kept = len(list(cache.glob("*/*")))
    assert fetch(name, server=server.url, retries=0, **WHERE)["cached"] == kept
    assert sum(part in path for path in server.asked) == 2


def test_waits_double_and_heed_the_server(counts, waits):
    server, fetch = counts
    busy = ("", lambda _: (429, b"", {"Retry-After": 30}))
    server.faults = [("", FAULTS[name]) for name in ("HTTP 502", "cut off", "a web page")] + [busy]
    assert fetch()["rows"] == 20
    assert waits == [1, 2, 4, 30]


@pytest.mark.parametrize("status, wait, tries", [(503, 0, 3), (403, 0, 1), (429, 3600, 1)])
def test_retries_end(counts, status, wait, tries):
    server, fetch = counts
    server.faults = [("", lambda _: (status, PAGE, {"Retry-After": wait}))] * 9
    with pytest.raises(DataError, match=f"HTTP {status}"):
        fetch(retries=2)
    assert len(server.asked) == tries


def test_a_silent_server_times_out(counts):
    server, fetch = counts
    server.faults = [("", lambda _: None)]
    with pytest.raises(DataError, match=r"no reply within 0.1 s.*--timeout"):
        fetch(timeout=0.1, retries=0)


def test_the_cache_serves_until_refreshed_damaged_or_old(counts, cache):
    server, fetch = counts
    fetch()
    server.asked.clear()
    assert (fetch()["cached"], server.asked) == (1, [])
    assert fetch(refresh=True)["downloaded"] == 1
    (entry,) = cache.glob("*/*")
    entry.write_text("[{")
    assert fetch()["downloaded"] == 1
    os.utime(entry, (time.time() - 31 * 86400,) * 2)
    assert fetch()["downloaded"] == 1


def test_a_reply_taken_while_its_dates_were_recent_is_never_reused(counts, cache):
    server, fetch = counts
    end = pd.Timestamp.now() - pd.Timedelta(days=370)
    server.service.table = samples([end.normalize()])
    fetch = partial(fetch, start=end.date(), end=end.date())
    fetch()
    assert fetch()["downloaded"] == 0
    os.utime(next(cache.glob("*/*")), (time.time() - 20 * 86400,) * 2)
    assert fetch()["downloaded"] == 1


@pytest.mark.parametrize(
    "command, options, message",
    [
        ("counts", {"box": None}, "Say where"),
        ("counts", {"box": "-81,25,-84,29"}, "Did you mean -84,25,-81,29"),
        ("counts", {"start": "2019"}, "after the end"),
        ("counts", {"start": "2200", "end": None}, "after today"),
        ("counts", {"start": None, "end": "1018"}, "before 1900"),
        ("counts", {"end": "April"}, "not a date"),
        ("counts", {"server": "erddap"}, "http://"),
        ("counts", {"output": "out.nc"}, "end its name in .csv"),
        ("chlorophyll", {"dataset": "chl.nc?time"}, "a dataset's ID"),
        ("wind", {"station": "42036"}, "either"),
        ("wind", {"station": "West Tampa", "box": None}, "stations' IDs"),
    ],
)
def test_mistakes_are_caught_before_any_request(serve, command, options, message):
    server, fetch, name = started(serve, command)
    with pytest.raises(SettingError, match=message):
        fetch(**{"output": name, "server": server.url} | WHERE | options)
    assert not server.asked


@pytest.mark.parametrize("command", ["chlorophyll", "counts", "wind"])
def test_the_commands_print_what_they_wrote(serve, command, monkeypatch, capsys):
    server, _, name = started(serve, command)
    flags = [word for flag, value in WHERE.items() for word in (f"--{flag}", value)]

    def run(*more):
        words = ["stereoview", "fetch", command, *flags, "--server", server.url, "-o", name, *more]
        monkeypatch.setattr("sys.argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code
        return capsys.readouterr().out

    assert run() == f"{name}\n"
    written = json.loads(run("--json"))
    assert (written["path"], written["start"], written["downloaded"]) == (name, "2018-03-01", 0)
