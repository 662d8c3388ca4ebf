from typing import Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import Files, ModelFlags, ReadingFlags, Switch
from stereoview.cli.opening import data_of, read_field, read_sim
from stereoview.cli.results import AsJson, print_json, progress_bar

_NOTES = {
    "resampled_from": ("resampled", "from {}, each cell to the one that covers it"),
    "time_from": ("dates", "from the {}"),
    "vertical": ("level", "{}"),
    "land_mask": ("land", "masked by {}"),
    "prepared": ("prepared", "{}"),
    "filled": ("filled", "{:.1%} of cells"),
    "left_out": ("left out", "{}"),
    "read_by_rule": ("limits", "{}"),
}


def info(
    files: Files,
    /,
    *,
    at: Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="LON,LAT,TIME")] = None,
    scan: Switch = False,
    as_json: AsJson = False,
    reading: ReadingFlags = None,
    model: ModelFlags | None = None,
) -> None:
    """Say what was read, how a model is matched to it, and the defaults that a picture would use.

    Example: `stereoview info counts.csv --at -82.8,27.5,2018-09-14`

    Parameters
    ----------
    at
        Also give the value in the nearest cell and frame.
    scan
        Read every frame of a large archive, not just a few. `--scheduler` does so too.
    """
    data = data_of(files, model, None, reading)
    field, scheduler = read_field(data), data.reading.get("scheduler")
    from stereoview.data.summary import reading_at, scanned, summary

    def described(one: Any) -> dict[str, Any]:
        with progress_bar("Reading") as progress:
            found = summary(one, scanned(one, scheduler, progress) if scan or scheduler else None)
        return found | (reading_at(one, at) if at else {})

    found = described(field)
    if data.model_files:
        from stereoview.data.matching import matched

        found["sim"] = described(matched(read_sim(data, field), field))
    if as_json:
        print_json(found)
    else:
        print("\n".join(f"{name:11} {text}" for name, text in _lines(found).items()))


def _lines(found: dict[str, Any]) -> dict[str, str]:
    from stereoview.dates import counted

    frames, name, title = found["shape"][0], found["variable"], found["title"]
    sizes = map(counted, found["shape"], ("frame", "row", "column"))
    lines = {
        "variable": name if name.lower() == title.lower() else f"{name} ({title})",
        "units": found["units"] or "not stated",
        "shape": "{} of {} x {}".format(*sizes),
        "time": f"{found['start']}" + f" to {found['end']}, every {found['step']}" * (frames > 1),
        "box": "no longitude and latitude",
        "values": "none" if found["min"] is None else f"{found['min']:g} to {found['max']:g}",
        "missing": f"{found['missing']:.1%} of cells",
        "defaults": f"level {found['level']:g}, {found['scale']} scale",
    }
    if found["box"]:
        lines["box"] = "{},{},{},{} (west, south, east, north)".format(*found["box"])
        lines["box"] += ", in cells of {} x {} degrees".format(*found["cell"])
    if found["frames_read"] < frames:
        lines["values"] += f", in {found['frames_read']} of the frames (--scan reads them all)"
    if "gridding" in found:
        lines["samples"] = f"{found['samples']:,} used, {found['rows_left_out']:,} rows left out"
        lines["gridding"] = (
            ("{reduce} within {radius:g} km and the last {window:g} days, over {over}")
            .format(**found["gridding"])
            .replace("over anywhere", "over land and water")
        )
    lines |= {
        label: form.format(found[key]) for key, (label, form) in _NOTES.items() if key in found
    }
    if "value" in found:
        lines["value"] = f"{_value_text(found)} at {','.join(map(str, found['at']))}"
    if sim := found.get("sim"):
        lines["model"] = f"{sim['variable']}: {_lines(sim)['values']}"
        lines["model"] += f"; {_value_text(sim)} at that place" if "value" in sim else ""
        lines |= {f" its {name}": how for name, how in sim["matched"].items()}
    return lines


def _value_text(found: dict[str, Any]) -> str:
    value = "missing" if found["value"] is None else str(found["value"])
    return value + " (filled in)" * found.get("value_is_filled", False)
