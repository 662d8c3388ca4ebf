"""Tracks as GeoJSON (RFC 7946): a line for each object, and a point for each of its frames."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from stereoview.data.axes import wrapped
from stereoview.data.writing import write_csv
from stereoview.errors import SettingError
from stereoview.files import check_output, written_whole

SUFFIXES = (".csv", ".geojson", ".json")
_DECIMALS = 6


def check_placed(path: Path, units: dict[str, str]) -> None:
    if path.suffix.lower() != ".csv" and units["area"] != "km2":
        raise SettingError("GeoJSON needs longitude and latitude, which the data lacks. Use .csv.")


def write_tracks(tracks: pd.DataFrame, path: Path | str) -> None:
    """Save what `track` gave, as CSV or GeoJSON by the name's ending."""
    check_output(path := Path(path), SUFFIXES)
    if path.suffix.lower() == ".csv":
        write_csv(tracks, path)
        return
    check_placed(path, tracks.attrs["units"])
    with written_whole(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(as_geojson(tracks)))


def as_geojson(tracks: pd.DataFrame) -> dict[str, Any]:
    units = {f"{name}_units": text for name, text in tracks.attrs["units"].items()}
    if tracks.time.dtype.kind == "M":
        tracks = tracks.assign(time=tracks.time.dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    lines, points = [], []
    for _, rows in tracks.groupby("object"):
        told = rows.drop(columns=["x", "y"]).astype(object)
        records = told.where(told.notna(), None).to_dict("records")
        places = np.column_stack([wrapped(rows.x, 0), rows.y.clip(-90, 90)]).round(_DECIMALS)
        for place, record in zip(places.tolist(), records, strict=True):
            points.append(_feature("Point", place, record | units))
        if len(rows) > 1:
            whole = {name: records[0][name] for name in ("object", "parent")}
            whole |= {"start": records[0]["time"], "end": records[-1]["time"]}
            means = rows[["area", "speed"]].mean()
            whole |= {name: None if np.isnan(mean) else mean for name, mean in means.items()}
            parts = _cut_at_antimeridian(places.tolist())
            kind, path = ("MultiLineString", parts) if parts[1:] else ("LineString", parts[0])
            lines.append(_feature(kind, path, whole | units))
    return {"type": "FeatureCollection", "features": lines + points}


def _feature(kind: str, coordinates: Any, properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _cut_at_antimeridian(places: list[list[float]]) -> list[list[list[float]]]:
    parts = [[places[0]]]
    for (x0, y0), (x1, y1) in pairwise(places):
        if abs(x1 - x0) > 180:
            side = 180.0 if x0 > 0 else -180.0
            y = round(y0 + (y1 - y0) * (side - x0) / (x1 + 2 * side - x0), _DECIMALS)
            parts[-1].append([side, y])
            parts.append([[-side, y]])
        parts[-1].append([x1, y1])
    return parts
