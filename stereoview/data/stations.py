"""Stations' records as a series of wind or currents, or as a field of one cell."""

import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data import ghcn
from stereoview.data.axes import middle_longitude, wrapped
from stereoview.data.field import make_field
from stereoview.data.flows import (
    Flow,
    Kind,
    chosen_flow,
    comes_from,
    components,
    flows_among,
    in_metres_per_second,
    option_name,
    speed_scale,
    speeds,
)
from stereoview.data.records import Record, is_buoy_file, is_record_header, read_records, units_of
from stereoview.data.selection import box_near, empty_box_error, no_dates_error, within_dates
from stereoview.data.table import sheets_of
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.layout import date_columns, on_earth, place_columns
from stereoview.data.tabular.names import NOT_VALUES, VALUES, listed, matches, named, no_column
from stereoview.data.tabular.tally import Tally
from stereoview.errors import DataError, SettingError
from stereoview.reading import Selection

log = logging.getLogger(__name__)

_SPEED = r"^(awnd|wspd)\b|^(wind|current) speed|^speed"


def station_flow(files: list[Path], kind: Kind | None, selection: Selection) -> xr.Dataset:
    """East and north over time. Several stations give their mean."""
    flows: dict[str, Flow] = {}

    def pick(names: Names, label: str) -> list[str]:
        daily = [n for want in ghcn.DIRECTIONS for n in names if n.upper() == want]
        described = {name: name for name in names} | dict.fromkeys(daily[:1], "wind from")
        flow = flows[label] = chosen_flow(described, kind, selection.var, label)
        return [
            flow.first,
            *(daily if flow.second in daily and not selection.var else [flow.second]),
        ]

    tally = Tally()
    records = read_records(files, selection, pick, tally)
    if len(kinds := {flow.kind for flow in flows.values()}) > 1:
        raise DataError("Some files hold wind and some currents. Open them separately.")
    parts = [_vectors(record, flows[record.label], selection) for record in records]
    rows = _selected(pd.concat(parts), selection, files[0])
    tally.reported()
    if rows.east.isna().all():
        raise DataError(f"{files[0]} has no row with a usable speed and direction. Give another.")
    series = _mean_of_stations(rows)
    coords = dict(zip(("lon", "lat"), _place(rows, selection) or (), strict=False))
    return xr.Dataset(
        {side: ("time", series[side].to_numpy()) for side in ("east", "north")},
        {"time": series.index.to_numpy(), **coords},
        {"kind": kinds.pop()},
    )


def _vectors(record: Record, flow: Flow, selection: Selection) -> pd.DataFrame:
    def speed(name: str) -> np.ndarray:
        units = units_of(record, name, selection.units)
        if not units and ghcn.SPEED.fullmatch(name.upper()) and (record.columns[name] > 0).any():
            raise DataError(
                f"{name} in {record.label} could be in m/s, mph or tenths of m/s, and the file "
                f"does not say. Give {option_name('units')}: 'm/s', 'mph' or 'tenths'."
            )
        return speeds(record.columns[name], speed_scale(units, name, record.label))

    if flow.is_polar:
        degrees, *others = list(record.columns.values())[1:]
        for other in others:
            degrees = np.where(degrees <= 360, degrees, other)
        degrees = degrees * (10 if re.search(r"(?i)10'?s? ?deg|tens of deg", flow.second) else 1)
        east, north = components(speed(flow.first), degrees, comes_from(flow.second, flow.kind))
    else:
        east, north = speed(flow.first), speed(flow.second)
    return record.rows.assign(east=east + 0 * north, north=north + 0 * east)


def _selected(rows: pd.DataFrame, selection: Selection, path: Path) -> pd.DataFrame:
    if rows.empty:
        raise DataError(f"{path} has no rows under its header. Download it again.")
    times = rows.time.to_numpy()
    if (rows := rows[within_dates(times, selection)]).empty:
        raise no_dates_error(times, selection)
    if selection.box and rows.lon.notna().any():
        extent = rows.lon.min(), rows.lat.min(), rows.lon.max(), rows.lat.max()
        west, south, east, north = box_near(selection.box, extent)
        lon = wrapped(rows.lon, (west + east) / 2)
        if (rows := rows[lon.between(west, east) & rows.lat.between(south, north)]).empty:
            raise empty_box_error(selection.box, extent)
    return rows


def _mean_of_stations(rows: pd.DataFrame) -> pd.DataFrame:
    """Stations report at different minutes, so each is first averaged up to shared times."""
    stations, sides = list(rows.station.unique()), ["east", "north"]
    if len(stations) > 1:
        log.warning(
            "The mean of %d stations is used: %s. For one, give where='station=%s' or its file.",
            *(len(stations), listed(stations), stations[0]),
        )
        gaps = rows.drop_duplicates(["station", "time"]).sort_values("time")
        step = gaps.time.sub(gaps.groupby("station").time.shift()).groupby(gaps.station).median()
        times = (
            rows.time.dt.ceil(min(step.max(), pd.Timedelta(days=1)))
            if step.notna().any()
            else rows.time
        )
        rows = rows.assign(time=times).groupby(["station", "time"])[sides].mean()
    return rows.groupby("time")[sides].mean()


def _place(rows: pd.DataFrame, selection: Selection) -> tuple[float, float] | None:
    if position := selection.tables.position:
        if not on_earth(*np.array(position)):
            raise SettingError(f"position cannot be {position}: expected LON,LAT in degrees.")
        return float(wrapped(position[0], 0)), position[1]
    places = rows[["lon", "lat"]].dropna().drop_duplicates()
    if places.empty:
        return None
    return round(middle_longitude(places.lon.to_numpy()), 8), float(places.lat.mean())


def is_station(path: Path, selection: Selection) -> bool:
    """Whether the file is a buoy's or a weather station's record that does not say where."""
    if is_buoy_file(path):
        return True
    options = selection.tables

    def is_placed(names: Names) -> bool:
        return bool(place_columns(names, options) and date_columns(names, options))

    sheets = sheets_of(
        path, options, lambda names: is_placed(names) or is_record_header(names, selection)
    )
    asked = options.lon_column or options.lat_column
    if not sheets or asked or is_placed(names := sheets[0].header.names):
        return False
    return not matches(names, VALUES[:2])  # counts, with the day's wind noted beside them


def station_field(files: list[Path], selection: Selection) -> xr.DataArray | None:
    """A station's wind speed, or `var`, shaped (time, 1, 1); None for any other table."""
    if not is_station(files[0], selection):
        return None

    def pick(names: Names, label: str) -> list[str]:
        if selection.var:
            if (index := named(names, selection.var)) is None:
                raise no_column(label, selection.var, names)
            return [names[index]]
        flows = flows_among({name: name for name in names})
        likely = [names[i] for i in matches(names, (_SPEED, r"^(prcp|tavg|tmax)$"))]
        if not (likely := [*likely, *(flow.first for flow in flows)]):
            raise DataError(f"Which column of {label}? Name it with --var: {listed(names, 60)}.")
        return likely[:1]

    tally = Tally()
    records = read_records(files, selection, pick, tally)
    parts = [_measured(record, selection) for record in records]
    name, units = next(iter(records[0].columns)), parts[0][1]
    for record, (_, own) in zip(records, parts, strict=True):
        if own != units or name not in record.columns:
            raise DataError(
                f"{record.label} gives {next(iter(record.columns))} in {own or 'no units'}, and "
                f"{records[0].label} {name} in {units or 'no units'}. Open them separately."
            )
    rows = _selected(pd.concat(rows for rows, _ in parts), selection, files[0])
    if rows.station.nunique() > 1:
        raise DataError(
            f"These are the records of several stations: {listed(rows.station.unique())}. Open "
            f'one station\'s files, or choose as in --where "station={rows.station.iloc[0]}".'
        )
    series = rows.groupby("time").value.first()
    aside = matches(records[0].names, (NOT_VALUES, r"^name$"))
    others = [n for i, n in enumerate(records[0].names) if n != name and i not in aside]
    attrs = {"units": units, "other_variables": " ".join(n.replace(" ", "_") for n in others)}
    if name.upper() in ("WSPD", "AWND"):
        attrs["long_name"] = "wind speed"
    lon, lat = np.array(place)[:, None] if (place := _place(rows, selection)) else (None, None)
    values = series.to_numpy(np.float32)[:, None, None]
    return make_field(values, series.index.to_numpy(), lon, lat, name, attrs | tally.reported())


def _measured(record: Record, selection: Selection) -> tuple[pd.DataFrame, str]:
    """The rows with their values in the file's own units, but for tenths."""
    ((name, values),) = record.columns.items()
    units = units_of(record, name, selection.units)
    scale = in_metres_per_second(units)
    if scale or matches((name,), (_SPEED,)):
        values = np.where(np.isnan(speeds(values, scale or 0.2)), np.nan, values)
    elif re.search(r"(?i)dir|^wdf|^awdr|from", name):
        values = np.where(values > 360, np.nan, values)
    elif ghcn.is_ghcn(record.names):
        values = np.where(values == 9999, np.nan, values)
    if scale == 0.1:
        values, units = values / 10, "m/s"
    return record.rows.assign(value=values), units
