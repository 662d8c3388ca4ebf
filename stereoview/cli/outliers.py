import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import MovieFlags, Output, ScreenFlags, flags_of, given
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.showing import Show, Visit
from stereoview.cli.viewing import open_viewer
from stereoview.data.sources import find_files, find_sources, format_of
from stereoview.errors import DataError, SettingError
from stereoview.files import check_output
from stereoview.options import updated
from stereoview.outlying import Outlying
from stereoview.reading import Selection
from stereoview.scene.settings import Settings
from stereoview.scene.tooling import OUTLYING

if TYPE_CHECKING:
    import pandas as pd

    from stereoview.app.viewer import Viewer

SelectionFlags: Any = flags_of(Selection, "grids")
OutlyingFlags: Any = flags_of(Outlying)

log = logging.getLogger(__name__)

_ANY_TABLE = {"sheet", "dates", "where"}
_READ_WITH = {
    "pictures": set[str](),
    "attributes": _ANY_TABLE,
    "places": {"sheet", "lon_column", "lat_column"},
}


def outliers(
    files: Annotated[
        list[Path], Parameter(help="Tables of samples, places or attributes; or pictures.")
    ],
    /,
    *,
    target: list[str] | None = None,
    output: Output = None,
    as_json: AsJson = False,
    show: Show = True,
    outlying: OutlyingFlags = None,
    selection: SelectionFlags = None,
    screen: ScreenFlags = None,
    movie: MovieFlags = None,
) -> None:
    """Find the samples, rows or pictures that are least like the others.

    Example: `stereoview outliers counts.csv -n 50 --space-share 0.8 -o strange.csv`

    Parameters
    ----------
    target
        In place of outliers, approximate this set of rows by the columns in `--by`. It is spelt
        like `--where`, as in 'class=harmful'.
    output
        A .csv file for the rows; or a picture or a movie of samples in the cube.
    """
    options, reading = given(outlying, Outlying), given(selection, Selection)
    inputs = _inputs(files)
    kind = _kind_of(inputs, reading, bool(target or "columns" in options))
    if unused := [name for name in reading if name not in _READ_WITH.get(kind, reading)]:
        raise SettingError(f"--{unused[0].replace('_', '-')} does not apply to {kind}. Drop it.")
    has_scene = kind == "samples" and not {"by", "position"} & {*options, *reading}
    looks = given(screen, Settings)
    visit = Visit("the cube", [output], show and has_scene and not as_json, looks, movie)
    if output:
        check_output(output, (".csv", *visit.suffixes), inputs)
    if visit.pictures and not has_scene:
        raise SettingError(
            "Only samples with places and dates are drawn, and not with --by or --position. Give "
            f"a .csv file, not {output}."
        )
    if target:
        with progress_bar("Searching"):
            found = _approximated(inputs, reading, target, options)
    else:
        found = _found(kind, inputs, reading, options)
    if kind in ("pictures", "attributes"):
        found = found.reset_index(drop=found.index.name in found)
    if visit.pictures:
        visit.present(_viewer(files, reading, options, looks))
    elif output:
        from stereoview.data.writing import write_csv

        write_csv(found, output)
    if as_json:
        print_json(found)
    elif output:
        print(output)
    else:
        degrees = {"lon", "lat"} if kind in ("samples", "places") else ()
        texts = {name: found[name].map("{:.4f}".format) for name in degrees}
        if kind == "attributes":  # the user's own numbers, which may be years or serial numbers
            own = found.select_dtypes("float").drop(columns="strangeness", errors="ignore")
            texts = {name: own[name].map("{:.10g}".format, "ignore") for name in own}
        print_table(found.assign(**texts))
        if visit.in_window:
            visit.present(_viewer(files, reading, options, looks))


def _inputs(files: list[Path]) -> list[Path]:
    """A folder gives its tables if it has any, and else its pictures of every format."""
    from stereoview.data.photos.folder import pictures_in

    with suppress(DataError):  # which is raised below if there are no pictures either
        if (found := find_sources(files))[0] == "table":
            return found[1]
    pictures = find_files(files, pictures_in)
    return pictures if all(map(_is_picture, pictures)) else find_sources(files)[1]


def _is_picture(path: Path) -> bool:
    from stereoview.data.photos.folder import SUFFIXES

    return path.suffix.lower() in SUFFIXES


def _kind_of(inputs: list[Path], reading: dict[str, Any], by_columns: bool) -> str:
    """Samples have places and dates, and places no dates. Any other table holds attributes."""
    if _is_picture(inputs[0]) and not by_columns:
        return "pictures"
    if _is_picture(inputs[0]) or format_of(inputs[0]) != "table":
        raise DataError(
            f"{inputs[0]} is not a table. Outliers are found among the rows of tables, or, without "
            "--columns and --target, among JPEG, PNG, TIFF and HEIC pictures."
        )
    if by_columns:
        return "attributes"
    from stereoview.data.table import sheets_of
    from stereoview.data.tabular.content import check_bytes
    from stereoview.data.tabular.layout import date_columns, place_columns
    from stereoview.data.tabular.names import role

    tables, seen = updated(Selection(), reading).tables, set[str]()

    def is_header(names: tuple[str, ...]) -> bool:
        placed, dated = place_columns(names, tables), date_columns(names, tables)
        if placed:
            seen.add("samples" if dated else "places")
        elif dated and {role(names, "lon"), role(names, "lat")} != {None}:
            seen.add("half placed")
        return bool(placed and dated)

    check_bytes(inputs, inputs[0].stat().st_size)
    sheets_of(inputs[0], tables, is_header)
    kind = "places" if "places" in seen else "attributes"
    # Where samples were meant, their reader says what is missing.
    return "samples" if seen - {"places"} or set(reading) - _ANY_TABLE - _READ_WITH[kind] else kind


def _found(
    kind: str, inputs: list[Path], reading: dict[str, Any], options: dict[str, Any]
) -> "pd.DataFrame":
    from stereoview.analysis.outliers import outliers, picture_features
    from stereoview.data.attributes import read_attributes
    from stereoview.data.points import read_points

    with progress_bar("Reading") as progress:
        if kind == "samples":
            rows = _samples(inputs, reading)
        elif kind == "places":
            rows = read_points(inputs, **reading)
        elif kind == "attributes":
            rows = read_attributes(inputs, updated(Selection(), reading))
            if options.setdefault("columns", None) is None:
                log.warning("With no longitude and latitude, rows are judged by their columns.")
                options["columns"] = "all"
        else:
            rows = picture_features(inputs, progress)
    with progress_bar("Searching"):
        found = outliers(rows, **options)
    return found[["strangeness", "certain"]] if kind == "pictures" else found


def _samples(inputs: list[Path], reading: dict[str, Any]) -> "pd.DataFrame":
    """Values play no part, so a table need not have any. `reading` is told if it has none."""
    from stereoview.data.samples import NO_VALUES, load_samples
    from stereoview.data.tabular.values import UnknownValuesError

    try:
        samples = load_samples(inputs, **reading)
    except UnknownValuesError:
        reading["var"] = NO_VALUES
        samples = load_samples(inputs, **reading)
    return samples.drop(columns="value") if reading.get("var") == NO_VALUES else samples


def _approximated(
    inputs: list[Path], reading: dict[str, Any], target: list[str], options: dict[str, Any]
) -> "pd.DataFrame":
    if "by" not in options or set(options) - {"by", "bins"}:
        raise SettingError("--target takes --by, as in --by colour,size, and perhaps --bins.")
    from stereoview.analysis.outliers import rough_set
    from stereoview.data.attributes import read_attributes

    selection = updated(Selection(), reading)
    rows = read_attributes(inputs, selection)
    members = read_attributes(inputs, replace(selection, where=tuple(target))).index
    found = rough_set(rows, rows.index.isin(members), **options)
    counts = found.lower.sum(), found.upper.sum(), len(found)
    log.warning("The lower approximation has %d rows and the upper %d, of %d.", *counts)
    return rows.rename(columns={name: f"{name} (given)" for name in found}).join(found)


def _viewer(
    files: list[Path], reading: dict[str, Any], options: dict[str, Any], looks: dict[str, Any]
) -> "Viewer":
    from stereoview.scene.tour import Data

    settings = {name: options[name] for name in OUTLYING if name in options} | looks
    settings |= {"strangest": options.get("n", Outlying.n)}
    data = Data(files=tuple(map(str, files)), reading=reading)
    return open_viewer(data, None, settings | {"tool": "outliers", "scene": "cube"})
