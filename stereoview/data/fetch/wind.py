"""Winds from the buoys and coastal stations of NOAA's National Data Buoy Center."""

import logging
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from stereoview.data.fetch.client import Client, Progress, ServerError
from stereoview.data.fetch.scope import Area, Span, dates_of, now
from stereoview.data.ndbc import read_ndbc
from stereoview.data.selection import box_text
from stereoview.data.writing import write_csv
from stereoview.errors import DataError, SettingError
from stereoview.fetching import Ndbc
from stereoview.files import check_output, path_of
from stereoview.options import updated

log = logging.getLogger(__name__)

MOST_STATION_YEARS = 2000
_FIRST_YEAR = 1970
_REALTIME_DAYS = 45
_UNDATED_DAYS = 120  # the newest month has no date in its name, and is looked for this long
_COLUMNS = {"WSPD": "wind_speed (m/s)", "WDIR": "wind_from (degrees)"}
# STATION_ID | OWNER | TTYPE | HULL | NAME | PAYLOAD | LOCATION, as in 28.501 N 84.508 W (...)
_STATION = re.compile(r"^(\w+) *(?:\|[^|\n]*){5}\| *([\d.]+) ([NS]) ([\d.]+) ([EW])", re.M)


def fetch_wind(
    output: str | PathLike[str], *, progress: Progress = lambda share: None, **options: Any
) -> dict[str, Any]:
    """Save the winds of the stations in a box, or of those named, in order of time.

    Parameters
    ----------
    output : path
        A `.csv` file.
    progress : callable
        Takes the share done.
    **options
        The fields of `stereoview.fetching.Ndbc`. `box` or `station` is needed.

    Returns
    -------
    dict
        What was written, as `--json` prints it.
    """
    source, path = updated(Ndbc(), options), path_of(output)
    if bool(source.station) == bool(source.extract.box):
        raise SettingError("Give either --box WEST,SOUTH,EAST,NORTH or --station, as in 42036.")
    area = None if source.station else Area.of(source.extract)
    span = Span.of(source.extract)
    check_output(path, (".csv",))
    client = Client(source.network)
    stations = _stations(client, source, area, span)
    years = [year for year in span.split("Y") if year.first.year >= _FIRST_YEAR]
    if (jobs := len(stations) * len(years)) > MOST_STATION_YEARS:
        raise SettingError(
            f"{len(stations):,} stations over {len(years)} years are past the limit of "
            f"{MOST_STATION_YEARS:,} station-years. Narrow the box or the dates."
        )

    tables, done = [], 0
    gaps: dict[str, list[int]] = {}
    for name, lon, lat in stations.itertuples():
        for year in years:
            winds = _Archive(client, source.server, name).winds(year)
            if winds is None:
                gaps.setdefault(name, []).append(year.first.year)
            else:
                place = pd.DataFrame({"lon": lon, "lat": lat, "station": name}, winds.index)
                tables.append(pd.concat([place, winds], axis=1))
            done += 1
            progress(done / jobs)
    if not tables:
        raise DataError(
            f"NDBC has no winds from {span} at {', '.join(stations.index)}. Change the dates, or "
            "choose other stations."
        )
    table = pd.concat(tables).sort_index(kind="stable").rename_axis("time").reset_index()
    write_csv(table, path)
    _warn_of(gaps, len(years))
    return {
        "path": str(path),
        "rows": len(table),
        "stations": sorted(table.station.unique()),
        "missing_years": gaps,
        **dates_of(table.time),
        **client.counts,
    }


def _warn_of(gaps: dict[str, list[int]], years: int) -> None:
    if silent := [name for name, missing in gaps.items() if len(missing) == years]:
        log.warning("No winds in these dates at %s.", ", ".join(silent))
    for name, missing in gaps.items():
        if name not in silent:
            log.warning("No winds at %s in %s.", name, ", ".join(map(str, missing)))


def _stations(client: Client, source: Ndbc, area: Area | None, span: Span) -> pd.DataFrame:
    """The `lon` and `lat` of each station wanted, by its ID."""
    named = list(dict.fromkeys(source.station or ()))
    listed = client.get(
        # Unlike the list of active stations, this one keeps those that have been retired.
        f"{source.server}/data/stations/station_table.txt",
        _read_stations,
        lambda listed, came: span.ended(_REALTIME_DAYS, came) and set(named) <= set(listed.index),
    )
    if area is None:
        if unknown := [name for name in named if name not in listed.index]:
            raise DataError(
                f"NDBC lists no station {', '.join(unknown)}. Check the ID, or find stations with "
                "--box."
            )
        return listed.loc[named]
    inside = listed[area.holds(listed)]
    if inside.empty:
        raise DataError(f"NDBC lists no station in the box {box_text(area.box)}. Widen it.")
    return inside


def _read_stations(path: Path) -> pd.DataFrame:
    _check_last_line(path)
    sign = {"N": 1, "S": -1, "E": 1, "W": -1}
    places = {
        name.upper(): (float(lon) * sign[east], float(lat) * sign[north])
        for name, lat, north, lon, east in _STATION.findall(path.read_text("latin-1"))
    }
    if not places:
        raise ValueError("no stations")
    return pd.DataFrame.from_dict(places, "index", columns=["lon", "lat"]).sort_index()


def _check_last_line(path: Path) -> None:
    if path.suffix != ".gz" and not path.read_bytes().endswith(b"\n"):
        raise ValueError("cut off within a line")


class _Archive:
    """A station's files. A record moves from the real-time file to a month's, then to a year's."""

    def __init__(self, client: Client, server: str, station: str) -> None:
        self._client, self._root, self._station = client, f"{server}/data", station

    def winds(self, span: Span) -> pd.DataFrame | None:
        """The records in a span within one year, or None if none of them holds a wind."""
        tables = [table[span.holds(table.index)] for table in self._tables(span)]
        if not any(table.notna().any(axis=None) for table in tables):
            return None
        winds = pd.concat(table for table in tables if len(table))
        return winds[~winds.index.duplicated()]

    def _tables(self, span: Span) -> Iterator[pd.DataFrame]:
        """Those that have passed quality control come first."""
        name, year, today = self._station.lower(), span.first.year, now()
        if year < today.year:
            yearly = self._file(f"historical/stdmet/{name}h{year}.txt.gz", year)
            # A year's file appears some time in the next year.
            if yearly or year < today.year - 1:
                yield from yearly
                return
        for month in span.split("M"):
            if month.first.to_period("M") < today.to_period("M"):
                folder = f"stdmet/{month.first.month_name()[:3]}"
                # Months are numbered 1 to 9, then a to c.
                monthly = self._file(f"{folder}/{name}{month.first.month:x}{year}.txt.gz", year)
                if not monthly and not month.ended(_UNDATED_DAYS, today):
                    monthly = self._file(f"{folder}/{name}.txt", year)
                yield from monthly
        if not span.ended(_REALTIME_DAYS + 1, today):
            yield from self._file(f"realtime2/{self._station}.txt", year)

    def _file(self, name: str, year: int) -> list[pd.DataFrame]:
        """The file's table, or nothing if there is no such file."""

        def download(url: str, path: Path) -> None:
            try:
                self._client.download(url, path)
            except ServerError as error:
                if error.status != 404:
                    raise
                path.write_bytes(b"")  # most stations lack most years, which is worth remembering

        def is_final(tables: list[pd.DataFrame], came: pd.Timestamp) -> bool:
            return name.endswith(".gz") and (bool(tables) or year < came.year - 1)

        return self._client.get(f"{self._root}/{name}", _read_winds, is_final, download)


def _read_winds(path: Path) -> list[pd.DataFrame]:
    if not path.stat().st_size:
        return []
    _check_last_line(path)
    return [read_ndbc(path).reindex(columns=list(_COLUMNS)).rename(columns=_COLUMNS)]
