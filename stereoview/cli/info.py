import json
from typing import Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import Files, ReadingFlags
from stereoview.cli.opening import data_of, read_field


def info(
    files: Files,
    /,
    *,
    at: Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="LON,LAT,TIME")] = None,
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False,
    reading: ReadingFlags = None,
) -> None:
    """Say what was read, and the defaults that a picture of it would use.

    Example: `stereoview info counts.csv --at -82.8,27.5,2018-09-14`

    Parameters
    ----------
    at
        Also give the value in the nearest cell and frame.
    as_json
        Print JSON.
    """
    field = read_field(data_of(files, None, None, reading))
    from stereoview.data.summary import reading_at, summary

    found = summary(field) | (reading_at(field, at) if at else {})
    print(json.dumps(found, indent=2) if as_json else _as_text(found))


def _as_text(found: dict[str, Any]) -> str:
    frames, rows, columns = found["shape"]
    lines = {
        "variable": f"{found['variable']} ({found['title']})",
        "units": found["units"] or "not stated",
        "shape": f"{frames} frames of {rows} rows x {columns} columns",
        "time": f"{found['start']} to {found['end']}" + f", every {found['step']}" * (frames > 1),
        "box": "no longitude and latitude",
        "values": "none" if found["min"] is None else f"{found['min']:g} to {found['max']:g}",
        "missing": f"{found['missing']:.1%} of cells",
        "defaults": f"level {found['level']:g}, {found['scale']} scale",
    }
    if found["box"]:
        lines["box"] = "{},{},{},{} (west, south, east, north)".format(*found["box"])
        lines["box"] += ", in cells of {} x {} degrees".format(*found["cell"])
        lines["box"] += ", resampled from the file's own grid" * found["resampled"]
    if "gridding" in found:
        lines["samples"] = f"{found['samples']:,} used, {found['rows_left_out']:,} rows left out"
        lines["gridding"] = (
            ("{reduce} within {radius:g} km and the last {window:g} days, over {over}")
            .format(**found["gridding"])
            .replace("over anywhere", "over land and water")
        )
    if "value" in found:
        value = "missing" if found["value"] is None else found["value"]
        lines["value"] = f"{value} at {','.join(map(str, found['at']))}"
    return "\n".join(f"{name:9} {text}" for name, text in lines.items())
