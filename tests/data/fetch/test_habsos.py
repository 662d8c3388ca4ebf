import json
from pathlib import Path

import pandas as pd
import pytest
from data.fetch.services import Habsos, arcgis_error, samples

import stereoview
from stereoview.data.fetch import fetch_counts
from stereoview.data.fetch.scope import now
from stereoview.errors import DataError

LAYER = "/arcgis/rest/services/ms/HABSOS_CellCounts/MapServer/0"
TIMES = pd.date_range("1969-12-10 06:30", periods=45)


def fetch(server, **options):
    usual = {"box": "-84,25,-81,29", "start": "1968", "end": "1970"}
    return fetch_counts("counts.csv", server=server.url, **usual | options)


@pytest.mark.parametrize("most", [7, 11, 1000])
def test_every_page_is_read_once(serve, most):
    table = samples(TIMES)
    assert fetch(serve(Habsos(table, most), LAYER))["rows"] == 45
    read = stereoview.load_samples("counts.csv")
    assert read.time.tolist() == TIMES.tolist()
    for ours, theirs in {"value": "CELLCOUNT", "lon": "LONGITUDE", "lat": "LATITUDE"}.items():
        assert read[ours].tolist() == pytest.approx(table[theirs].tolist())
    assert read.attrs["units"] == "cells/L"


def test_the_box_and_dates_include_their_edges(serve):
    times = ["2018-08-31T23:59:59", "2018-09-01", "2018-09-30T23:59:59.5", "2018-10-01"]
    table = samples(times * 2, LONGITUDE=[-83.1] * 4 + [-83.11] * 4, LATITUDE=27.3)
    server = serve(Habsos(table), LAYER + "/query")
    fetch(server, box="276.9,27,278,27.3", start="2018-09", end="2018-09")
    assert pd.read_csv("counts.csv").cellcount.tolist() == [1000, 2000]


def test_a_box_may_cross_the_antimeridian(serve):
    table = samples(TIMES[:4], LONGITUDE=[160, 175, -175, -160])
    fetch(serve(Habsos(table), LAYER), box="170,25,-170,29")
    assert pd.read_csv("counts.csv").lon.tolist() == [175, -175]


def test_no_count_is_not_zero_and_text_stays_text(serve):
    table = samples(TIMES[:2], CELLCOUNT=[0, None], DESCRIPTION=["=1+1", "Río, Sur"])
    fetch(serve(Habsos(table), LAYER))
    written = pd.read_csv("counts.csv", dtype=str, keep_default_na=False)
    assert written.cellcount.tolist() == ["0", ""]
    assert written.description.tolist() == ["'=1+1", "Río, Sur"]


def test_an_empty_reply_writes_nothing(serve):
    with pytest.raises(DataError, match="no samples in the box -84,25,-81,29 from 1968-01-01"):
        fetch(serve(Habsos(samples(TIMES)), LAYER), end="1968")
    assert not Path("counts.csv").exists()


def test_errors_inside_a_success_are_errors(serve, waits):
    server = serve(Habsos(samples(TIMES)), LAYER)
    server.faults = [("Offset=7", lambda _: (*arcgis_error(400, "Failed to execute query."), {}))]
    with pytest.raises(DataError, match="400, Failed to execute query"):
        fetch(server)
    server.faults = [("Offset=7", lambda _: (*arcgis_error(500, "Error performing query"), {}))]
    assert fetch(server)["rows"] == 45
    assert waits == [1]


@pytest.mark.parametrize("rows", [0, 3])
def test_a_server_that_does_not_page_is_refused(serve, rows):
    features = [{"attributes": row} for row in samples(TIMES[:rows]).to_dict("records")]
    page = json.dumps({"features": features, "exceededTransferLimit": True}).encode()
    with pytest.raises(DataError, match="pages do not follow"):
        fetch(serve(lambda *_: (200, page)))


def test_late_reports_arrive_while_old_years_stay_cached(serve):
    old, recent = (now() - pd.Timedelta(days=days) for days in (800, 100))
    server = serve(Habsos(samples([old, recent])), LAYER)
    assert fetch(server, start=old.year, end=None)["rows"] == 2
    server.service.table = samples([old, recent, recent])
    again = fetch(server, start=old.year, end=None)
    assert again["rows"] == 3
    assert again["cached"] >= 1
