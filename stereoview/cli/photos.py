from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from stereoview.albums import Cutting, Scanning, Weights
from stereoview.cli.browsing import Browse, BrowserFlags
from stereoview.cli.flags import MovieFlags, Output, flags_of, given
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.showing import Show
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.options import updated

if TYPE_CHECKING:
    import pandas as pd

    from stereoview.analysis.photos.album import Album

ScanningFlags: Any = flags_of(Scanning)
WeightsFlags: Any = flags_of(Weights)
CuttingFlags: Any = flags_of(Cutting)

Edits = Annotated[list[str] | None, Parameter(group=Group("People"))]
_MOST_ROWS = 40


def photos(
    folder: Annotated[
        Path, Parameter(help="A folder of JPEG, PNG, TIFF or HEIC files; or a tour.")
    ],
    /,
    *,
    output: Output = None,
    as_json: AsJson = False,
    show: Show = True,
    name: Edits = None,
    merge: Edits = None,
    split: Edits = None,
    forget: Edits = None,
    scanning: ScanningFlags = None,
    weights: WeightsFlags = None,
    cutting: CuttingFlags = None,
    browser: BrowserFlags = None,
    movie: MovieFlags = None,
) -> None:
    """Browse and group pictures by time, place, colour, faces and tags.

    Example: `stereoview photos ~/Pictures --name 0=Ada -o photos.xml`

    Parameters
    ----------
    output
        The .xml, .csv or .json file to write; or a picture or a movie of the browser.
    name
        Name a person, as in 3=Ada. Like the other edits, it is kept, and may be repeated.
    merge
        Make people one, by number or name, as in 3,7.
    split
        Part a person in two, as in 3; or take their faces in some pictures, as in 3=a.jpg,b.jpg.
    forget
        Take back the edits of a person.
    """
    from stereoview.analysis.photos.album import load_photos
    from stereoview.data.photos.export import SUFFIXES, rows_of, write_photos

    weighing = updated(Weights(), given(weights, Weights))
    cut = updated(Cutting(), given(cutting, Cutting))
    if cut.events and cut.event_cut is not None:
        raise SettingError("--events and --event-cut both set the cut. Drop one.")
    may_open = show and not any((as_json, name, merge, split, forget))
    browse = Browse(folder, given(scanning, Scanning), output, may_open, browser, movie)
    if output:
        check_output(output, (*SUFFIXES, *browse.suffixes))
    with progress_bar("Reading") as progress:
        album = load_photos(browse.folder, progress, **browse.scanning)
    album = _edited(album, forget or [], merge or [], name or [], split or [])
    if browse.is_shown:
        browse.show(album, **given(weights, Weights), **given(cutting, Cutting))
    if as_json or not browse.is_shown:
        table = album.report(album.grouped(weighing), cut)
        if output and not browse.pictures:
            write_photos(table, output)
    if as_json:
        print_json({"photos": rows_of(table)})
    elif output:
        print(output)
    elif not browse.in_window:
        _summarise(album, table)


def _edited(
    album: "Album", forgets: list[str], merges: list[str], names: list[str], splits: list[str]
) -> "Album":
    from stereoview.analysis.photos.editing import Edit, applied

    edits = [Edit("forget", [text]) for text in forgets]
    edits += [Edit("merge", text.split(",")) for text in merges]
    for text in names:
        person, equals, name = text.partition("=")
        if not equals:
            raise SettingError(f"--name cannot be {text!r}. Give a person and a name, as in 3=Ada.")
        edits.append(Edit("name", [person], name))
    for text in splits:
        person, _, files = text.partition("=")
        edits.append(Edit("split", [person], files=[files] if files else []))
    return applied(album, edits)


def _summarise(album: "Album", table: "pd.DataFrame") -> None:
    from stereoview.data.photos.scan import printable

    table = table.assign(file=table.file.map(printable))
    events = table.groupby("event").agg(
        photos=("file", "size"),
        start=("time", "min"),
        end=("time", "max"),
        lat=("lat", "first"),
        lon=("lon", "first"),
        first=("file", "first"),
    )
    counts = {"photo": len(table), "event": len(events), "face": len(album.faces)}
    print(", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items()))
    texts = {name: events[name].dt.strftime("%Y-%m-%d %H:%M") for name in ("start", "end")}
    texts |= {name: events[name].map("{:.4f}".format, "ignore") for name in ("lat", "lon")}
    _print_largest(events.assign(**texts).reset_index(), "events")
    if len(people := album.people):
        firsts = table.explode("people").groupby("people").file.first()
        names = people["name"].map(printable).replace("", "-")
        _print_largest(people.assign(name=names, first=firsts), "people")


def _print_largest(table: "pd.DataFrame", what: str) -> None:
    print()
    print_table(table.nlargest(_MOST_ROWS, "photos").sort_index())
    if len(table) > _MOST_ROWS:
        print(f"These are the largest of {len(table):,} {what}. --json or -o gives them all.")
