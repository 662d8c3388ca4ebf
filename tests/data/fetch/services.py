"""Stand-ins for the three services, written from their published interfaces.

Each is a function from a path and a query to a status and a body.
"""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl, unquote

import numpy as np
import pandas as pd
import xarray as xr

PAGE = b"<!DOCTYPE html>\n<html><body>Down for maintenance</body></html>\n"


def erddap_error(status, message):
    return status, f'Error {{\n    code={status};\n    message="{message}";\n}}\n'.encode()


class Erddap:
    def __init__(self, grid, name="erdMH1chla8day_R202SQ"):
        self.grid, self.name = grid, name

    def __call__(self, path, query):
        if set(query) & set("[]"):
            return 400, PAGE  # Tomcat refuses brackets that are not encoded
        if path == f"/erddap/info/{self.name}/index.json":
            names = ["Row Type", "Variable Name", "Attribute Name", "Data Type", "Value"]
            return self.table(names, list(self.info()))
        if path == f"/erddap/griddap/{self.name}.json":
            axis = self.grid[query].values
            texts = np.datetime_as_string(axis, "s", "UTC") if query == "time" else axis.astype(str)
            return self.table([query], [[t if query == "time" else float(t)] for t in texts])
        if path == f"/erddap/griddap/{self.name}.nc":
            return self.subset(unquote(query))
        return erddap_error(404, "Not Found: Currently unknown datasetID")

    def table(self, names, rows):
        return 200, json.dumps({"table": {"columnNames": names, "rows": rows}}).encode()

    def info(self):
        dims = next(iter(self.grid.values())).dims
        for kind, names in (("dimension", dims), ("variable", self.grid.data_vars)):
            for name in names:
                yield [kind, name, "", "float", ""]
                for key, value in self.grid[name].attrs.items():
                    yield ["attribute", name, key, "String", str(value)]

    def subset(self, query):
        name = query.partition("[")[0]
        ranges, window = re.findall(r"\[\((.+?)\):(\d+):\((.+?)\)\]", query), {}
        for dim, (start, stride, stop) in zip(self.grid[name].dims, ranges, strict=True):
            axis = self.grid[dim].values
            ends = np.array([start.rstrip("Z"), stop.rstrip("Z")]).astype(axis.dtype)
            if ends.min() < axis.min() or ends.max() > axis.max():
                return erddap_error(404, "Not Found: Your query produced no matching results.")
            first, last = (abs(axis - end).argmin() for end in ends)
            if first > last:
                return erddap_error(400, "Query error: StartIndex is greater than StopIndex.")
            window[dim] = slice(first, last + 1, int(stride))
        encoding = {"time": {"units": "seconds since 1970-01-01T00:00:00Z", "dtype": "f8"}}
        part = self.grid[[name]].isel(window)
        return 200, bytes(part.to_netcdf(engine="scipy", encoding=encoding))


def planted(time, lat, lon):
    """A value that tells where and when it lies."""
    days = (np.asarray(time, "M8[s]") - np.datetime64("2000-01-01")) / np.timedelta64(1, "D")
    return 1 + days[:, None, None] / 100 + np.asarray(lat)[:, None] + np.asarray(lon) % 360 * 3


def ocean(times=None, lat=None, lon=None):
    """North to south and 0 to 360 in single precision, with an axis of one altitude."""
    times = pd.date_range("2017-12-03", "2019-02-01", freq="8D") if times is None else times
    lat = np.float32(np.arange(30.1, 20, -1) if lat is None else lat)
    lon = np.float32(np.arange(0.7, 360) if lon is None else lon)
    values = np.float32(planted(times, lat, lon))[:, None]
    dims = ("time", "altitude", "latitude", "longitude")
    return xr.Dataset(
        {"chlor_a_bias": (dims, -values), "chlor_a": (dims, values, {"units": "mg m-3"})},
        dict(zip(dims, (times, [0.0], lat, lon), strict=True)),
        {"license": "Free to use", "time_coverage_end": "2019"},
    )


class Habsos:
    """SQLite evaluates the where clause, as the service's database would."""

    def __init__(self, table, most=7):
        self.table, self.most = table, most

    def __call__(self, path, query):
        asked = dict(parse_qsl(query))
        if not path.endswith("/MapServer/0/query") or asked["f"] != "json":
            return arcgis_error(400, "Invalid URL")
        where = re.sub(
            r"TIMESTAMP '(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)'",
            lambda match: str(pd.Timestamp(match[1]).value // 10**6),
            asked["where"],
        )
        order = asked.get("orderByFields", "random()")
        with closing(sqlite3.connect(":memory:")) as base:
            self.table.to_sql("layer", base, index=False)
            found = pd.read_sql(f"SELECT * FROM layer WHERE {where} ORDER BY {order}", base)
        start = int(asked.get("resultOffset", 0))
        stop = start + min(self.most, int(asked.get("resultRecordCount", self.most)))
        rows = json.loads(found[start:stop].to_json(orient="records"))
        reply = {"features": [{"attributes": row} for row in rows]}
        return 200, json.dumps(
            reply | {"exceededTransferLimit": True} if stop < len(found) else reply
        ).encode()


def arcgis_error(code, message):
    return 200, json.dumps({"error": {"code": code, "message": message, "details": []}}).encode()


def samples(times, **columns):
    count = len(times)
    usual = {
        "OBJECTID": np.arange(count, 0, -1),
        "DESCRIPTION": "Pier, north end",
        "LATITUDE": 27 + np.arange(count) % 5 / 10,
        "LONGITUDE": -83 - np.arange(count) % 7 / 10,
        "SAMPLE_DATE": np.array(times, "M8[ms]").astype("int64"),
        "GENUS": "Karenia",
        "SPECIES": "brevis",
        "CELLCOUNT": np.arange(count) * 1000,
        "CELLCOUNT_UNIT": "cells/L",
    }
    return pd.DataFrame(usual | columns)


STATIONS = """\
# STATION_ID | OWNER | TTYPE | HULL | NAME | PAYLOAD | LOCATION | TIMEZONE | FORECAST | NOTE
#
42036|N|3-meter buoy|3D|West Tampa|SCOOP|28.501 N 84.508 W (28&#176;30'3" N 84&#176;30'30" W)|E| |
42099|R|Waverider Buoy||Offshore||27.349 N 84.275 W (27&#176;20'56" N 84&#176;16'30" W)|E| |
52200|R|Buoy||Far away||13.354 S 174.788 E (13&#176;21'15" S 174&#176;47'18" E)|?| |a | in a note
venf1|N|C-MAN Station||Venice, FL|ARES|27.072 N 82.453 W (27&#176;4'21" N 82&#176;27'10" W)|E| |
"""


class Ndbc:
    def __init__(self, files):
        self.files = files

    def __call__(self, path, query):
        text = ({"stations/station_table.txt": STATIONS} | self.files).get(
            path.removeprefix("/data/")
        )
        if text is None:
            return 404, PAGE
        return 200, gzip.compress(text.encode()) if path.endswith(".gz") else text.encode()


def buoy(*records):
    """A standard meteorological file, from (time, direction, speed)."""
    rows = (
        f"{pd.Timestamp(time):%Y %m %d %H %M} {to} {speed} 9.0\n" for time, to, speed in records
    )
    return "#YY  MM DD hh mm WDIR WSPD GST\n#yr  mo dy hr mn degT m/s  m/s\n" + "".join(rows)
