import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import (
    Files,
    MovieFlags,
    Output,
    ReadingFlags,
    ScreenFlags,
    flags_of,
    given,
)
from stereoview.cli.opening import data_of, read_field, tell_level
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.showing import Visit
from stereoview.cli.viewing import track_settings
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.scene.settings import Settings
from stereoview.studies import Threshold, Tracking

if TYPE_CHECKING:
    import pandas as pd

ThresholdFlags: Any = flags_of(Threshold)
TrackingFlags: Any = flags_of(Tracking)

log = logging.getLogger(__name__)


def track(
    files: Files,
    /,
    *,
    pick: Annotated[
        list[str] | None, Parameter(allow_leading_hyphen=True, metavar="LON,LAT,TIME")
    ] = None,
    picks: Path | None = None,
    save_picks: Path | None = None,
    output: Output = None,
    as_json: AsJson = False,
    threshold: ThresholdFlags = None,
    tracking: TrackingFlags = None,
    reading: ReadingFlags = None,
    screen: ScreenFlags = None,
    movie: MovieFlags = None,
) -> None:
    """Follow objects through cloud, splits and merges, and give their paths, areas and speeds.

    Example: `stereoview track bloom.nc --pick -82.8,27.5,2018-09-14 --level 3 -o path.geojson`

    Parameters
    ----------
    pick
        A place inside an object, and when. Repeat it for more objects, or to choose again after
        a break. By default, the fullest frame's largest object, from its beginning.
    picks
        Replay a file of saved picks, with its level.
    save_picks
        The .toml file in which to save the picks.
    output
        A .csv or .geojson file for the paths; or a picture or a movie of them on the map.
    """
    from stereoview.analysis.tracking.export import SUFFIXES, check_placed, write_tracks
    from stereoview.analysis.tracking.picks import as_picks, load_picks

    data = data_of(files, None, None, reading)
    looks, rules = given(screen, Settings), given(tracking, Tracking)
    visit = Visit("a picture", [output], False, looks, movie)
    if visit.pictures and rules:
        raise SettingError(f"Pictures are drawn with the usual --{min(rules)}. Leave it out.")
    inputs = [*find_files(data.paths), *filter(None, [picks])]
    for path, suffixes in ((output, (*SUFFIXES, *visit.suffixes)), (save_picks, (".toml",))):
        if path:
            check_output(path, suffixes, inputs)
    options = load_picks(picks) if picks else {"pick": []}
    options |= given(threshold, Threshold) | rules
    options["pick"] += as_picks(pick or [])
    field = read_field(data)
    from stereoview.analysis.tracking import Tracker
    from stereoview.dates import iso

    with progress_bar("Finding objects"):
        tracker = Tracker(field, **options)
    if output and not visit.pictures:
        check_placed(output, tracker.units)
    if options.get("level") is None:
        tell_level(tracker.level)
    if not tracker.picks:
        with progress_bar("Picking") as progress:
            tracker.pick_largest(progress)
        log.warning(
            "Following the largest object from its beginning, as %s would.",
            " ".join(f"--pick {x:.7g},{y:.7g},{iso(time)}" for x, y, time in tracker.picks),
        )
    with progress_bar("Tracking") as progress:
        tracker.run(progress=progress)
    tracks = tracker.table()
    _report_breaks(tracks)
    if save_picks:
        tracker.save_picks(save_picks)
    if visit.pictures:
        from stereoview.app.viewer import Viewer

        found = track_settings(options | {"pick": tracker.picks, "level": tracker.level})
        widest = tracks.groupby("frame").area.sum().idxmax()
        visit.present(Viewer(field, None, time=int(widest), **found, **looks))
    elif output:
        write_tracks(tracks, output)
    if as_json:
        print_json(tracks)
    elif output:
        print(output)
    else:
        print_table(_readable(tracks))
        print(f"\n{_in_short(tracks)}")


def _report_breaks(tracks: "pd.DataFrame") -> None:
    from stereoview.dates import iso

    if len(broken := tracks[tracks.broke]):
        log.warning(
            "Frames with a break: %d. The first is %s: %s To choose what to follow from there, "
            "add a --pick at that time.",
            *(broken.frame.nunique(), iso(broken.time.to_numpy()[0]), broken.reason.iloc[0]),
        )


def _in_short(tracks: "pd.DataFrame") -> str:
    from stereoview.data.quantity import number_text
    from stereoview.dates import iso, span_text

    areas = tracks.groupby("time").area.sum()
    times, unit = areas.index.to_numpy(), tracks.attrs["units"]["area"]
    return (
        f"Followed from {span_text(times)}. The area is greatest, {number_text(areas.max())} "
        f"{unit}, at {iso(times[areas.argmax()])}."
    )


def _readable(tracks: "pd.DataFrame") -> "pd.DataFrame":
    notes = tracks.event.mask(tracks.hidden, "hidden").mask(tracks.broke, tracks.reason)
    table = tracks[["time", "object", "x", "y", "area", "speed", "correlation"]].assign(note=notes)
    table["note"] = table.note.str.ljust(table.note.str.len().max())
    table[["x", "y"]] = table[["x", "y"]].map("{:.3f}".format)
    return table.rename(columns={n: f"{n}, {unit}" for n, unit in tracks.attrs["units"].items()})
