"""Karenia brevis cell counts from NOAA's HABSOS, which is a layer of an ArcGIS map service."""

import json
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from stereoview.data.fetch.client import Client, Progress, ServerError, readable
from stereoview.data.fetch.scope import Area, Span, dates_of
from stereoview.data.selection import box_text
from stereoview.data.writing import write_csv
from stereoview.errors import DataError
from stereoview.fetching import Habsos
from stereoview.files import check_output, path_of
from stereoview.options import updated

LAYER = "https://gis.ncdc.noaa.gov/arcgis/rest/services/ms/HABSOS_CellCounts/MapServer/0"
_PAGE_ROWS = 2000
_SETTLING_DAYS = 365  # laboratories report long after they sample
_PLACE = {"SAMPLE_DATE": "time", "LONGITUDE": "lon", "LATITUDE": "lat"}
_FIELDS = (
    *_PLACE,
    *("CELLCOUNT", "CELLCOUNT_UNIT", "CELLCOUNT_QA", "GENUS", "SPECIES", "CATEGORY"),
    *("SAMPLE_DEPTH", "SALINITY", "SALINITY_UNIT", "WATER_TEMP", "WATER_TEMP_UNIT"),
    *("STATE_ID", "DESCRIPTION", "OBJECTID"),
)


def fetch_counts(
    output: str | PathLike[str], *, progress: Progress = lambda share: None, **options: Any
) -> dict[str, Any]:
    """Save every sample in a box and dates, in order of time.

    Parameters
    ----------
    output : path
        A `.csv` file.
    progress : callable
        Takes the share done.
    **options
        The fields of `stereoview.fetching.Habsos`. `box` is needed.

    Returns
    -------
    dict
        What was written, as `--json` prints it.
    """
    source, path = updated(Habsos(), options), path_of(output)
    area, span = Area.of(source.extract), Span.of(source.extract)
    check_output(path, (".csv",))
    client = Client(source.network)
    layer = (source.server or LAYER).removesuffix("/query")
    years, tables = span.split("Y"), []
    for year in years:
        tables.append(_samples(client, layer, area, year))
        progress(len(tables) / len(years))
    if all(table.empty for table in tables):
        raise DataError(
            f"HABSOS has no samples in the box {box_text(area.box)} from {span}. It covers the "
            "Gulf of Mexico and Florida's east coast. Widen the box or the dates."
        )
    samples = pd.concat(table for table in tables if len(table)).sort_values("time", kind="stable")
    write_csv(samples, path)
    return {"path": str(path), "rows": len(samples), **dates_of(samples.time), **client.counts}


def _samples(client: Client, layer: str, area: Area, span: Span) -> pd.DataFrame:
    query = {
        "where": _where(area, span),
        "outFields": "*",
        "returnGeometry": "false",
        "orderByFields": "OBJECTID",  # without an order, pages may overlap
        "f": "json",
    }
    return client.get(
        f"{layer}/query?{urlencode(query)}",
        _table,
        lambda _, came: span.ended(_SETTLING_DAYS, came),
        partial(_download_pages, client),
    )


def _where(area: Area, span: Span) -> str:
    lon = f"LONGITUDE >= {area.west:.9f} AND LONGITUDE <= {area.east:.9f}"
    if area.east > 180:
        lon = f"(LONGITUDE >= {area.west:.9f} OR LONGITUDE <= {area.east - 360:.9f})"
    after = span.last + pd.Timedelta(seconds=1)
    return (
        f"{lon} AND LATITUDE >= {area.south:.9f} AND LATITUDE <= {area.north:.9f} "
        f"AND SAMPLE_DATE >= TIMESTAMP '{span.first}' AND SAMPLE_DATE < TIMESTAMP '{after}'"
    )


def _download_pages(client: Client, url: str, path: Path) -> None:
    """Save all of a query's rows as one reply: pages cached at different times would not fit."""
    rows: dict[int, dict[str, Any]] = {}
    more = True
    while more:
        client.download(f"{url}&resultOffset={len(rows)}&resultRecordCount={_PAGE_ROWS}", path)
        page, more = readable(_page, path)
        if (more and not page) or not rows.keys().isdisjoint(page):
            raise ServerError("its pages do not follow on from each other")
        rows |= page
    path.write_text(json.dumps(list(rows.values())), "utf-8")


def _page(path: Path) -> tuple[dict[int, dict[str, Any]], bool]:
    """A page's rows by their IDs, and whether more follow."""
    reply = json.loads(path.read_bytes())
    if "error" in reply:  # ArcGIS sends its errors with HTTP status 200
        error = reply["error"]
        said = " ".join([error["message"], *(error.get("details") or ())])
        raise ServerError(f"error {error['code']}, {said}", error["code"])
    rows = [feature["attributes"] for feature in reply["features"]]
    if rows and (absent := {*_PLACE, "CELLCOUNT", "OBJECTID"} - set(rows[0])):
        raise ServerError(f"the layer has no field {', '.join(sorted(absent))}", 400)
    return {row["OBJECTID"]: row for row in rows}, bool(reply.get("exceededTransferLimit"))


def _table(path: Path) -> pd.DataFrame:
    table = pd.DataFrame(json.loads(path.read_bytes()), columns=_FIELDS).convert_dtypes()
    table["SAMPLE_DATE"] = pd.to_datetime(table["SAMPLE_DATE"].astype("int64"), unit="ms")
    return table.rename(columns=lambda name: _PLACE.get(name, name.lower()))
