import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.exploring import Exploration, ExplorerFlags
from stereoview.cli.flags import MovieFlags, Output, ReadingFlags, ScreenFlags, flags_of, given
from stereoview.cli.opening import data_of
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.series import (
    Classes,
    LikenessFlags,
    MvqFiles,
    SeriesFiles,
    SeriesFlags,
    classes_of,
    read_series,
    with_classes,
)
from stereoview.cli.showing import Show
from stereoview.cli.viewing import open_viewer, save_with_progress
from stereoview.comparing import Likeness, Merging, Series, checked_count
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.reading import Reading
from stereoview.scene.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from stereoview.analysis.series.comparison import Comparison
    from stereoview.app.viewer import Viewer

MergingFlags: Any = flags_of(Merging)

_MAPS = ".nc", ".png"
_MOST_MEMBERS_SHOWN = 4

log = logging.getLogger(__name__)


def cluster(
    files: SeriesFiles,
    /,
    *,
    n: Annotated[int | None, Parameter(name=("--clusters", "--n", "-n"))] = None,
    classes: Classes = None,
    output: Output = None,
    as_json: AsJson = False,
    show: Show = True,
    merging: MergingFlags = None,
    likeness: LikenessFlags = None,
    mvq: MvqFiles | None = None,
    series: SeriesFlags = None,
    reading: ReadingFlags = None,
    explorer: ExplorerFlags = None,
    screen: ScreenFlags = None,
    movie: MovieFlags = None,
) -> None:
    """Group the series that behave alike. They open in the explorer, or a field's on the map.

    Example: `stereoview cluster chlorophyll.nc -n 6 -o regions.nc`

    Parameters
    ----------
    n
        How many clusters. By default, the number from 2 to 12 that parts them most clearly.
    output
        A .csv file for the labels; a folder for those, the averages and a file per cluster; a
        picture or a movie of the explorer; or for a field, a .nc file or a .png of the map.
    """
    options, merge, mvq = given(likeness, Likeness), given(merging, Merging), mvq or MvqFiles()
    n, settings = checked_count("n", n), given(screen, Settings)
    printing = bool(as_json or classes or mvq != MvqFiles())
    visit, layout = (
        Exploration(files, output, show, printing, explorer, movie),
        given(series, Series),
    )
    from stereoview.data.series.files import is_field
    from stereoview.data.series.writing import check_folder

    is_mapped = visit.in_window or (output and output.suffix.lower() in _MAPS)
    on_map = is_mapped and not visit.insists and is_field(files, layout, given(reading, Reading))
    if visit.is_shown and not on_map:
        visit.explore(series, reading, {}, clusters=n, **options, **merge, **settings)
        if not printing:
            return print(output) if output else None
        output = None
    inputs = with_classes(find_files(files), classes)
    mvq.check(options.get("method"), inputs)
    kind = "" if not output else "folder" if output.is_dir() else output.suffix.lower() or "folder"
    if output and kind == "folder":
        check_folder(output)
    elif output:
        check_output(output, (".csv", *_MAPS), inputs)
    if kind in _MAPS and not on_map:
        raise SettingError(
            f"Only a field's clusters make a map. Give a .csv file or a folder, not {output}."
        )
    if on_map and visit.in_window:
        with _map_viewer(files, reading, settings, n, layout | options | merge) as viewer:
            return viewer.show()

    found = read_series(files, layout | given(reading, Reading))
    known = classes_of(found, classes)
    with progress_bar("Clustering") as progress:
        from stereoview.analysis.series.comparison import Comparison
        from stereoview.analysis.series.quality import cluster_similarity

        comparison = Comparison(found, progress=progress, **options)
        labels = comparison.labels(n, **merge)
    log.warning("Compared by %s.", comparison.description)
    results: dict[str, Any] = {"method": comparison.method, "n": int(labels.max()) + 1}
    results |= {"names": found.names, "labels": labels, "clusters": _summary(comparison, labels)}
    if known is not None:
        results["similarity"] = cluster_similarity(labels, known)
        log.warning("Similarity to the known classes: %.3f.", results["similarity"])
    mvq.write(comparison)
    if output and kind == ".png":
        with _map_viewer(files, reading, settings, n, layout | options | merge) as viewer:
            save_with_progress(viewer, output)
    elif output:
        with progress_bar("Writing"):
            _write(comparison, labels, output, kind)
    if as_json:
        print_json(results)
    elif output:
        print(output)
    else:
        print_table(results["clusters"])


def _map_viewer(
    files: list[Path],
    reading: Any,
    settings: dict[str, Any],
    n: int | None,
    options: dict[str, Any],
) -> "Viewer":
    tool = {"tool": "clusters", "clusters": n, "method": options.pop("method", "auto")}
    options.pop("series_in", None)
    data = data_of(files, None, None, reading)
    return open_viewer(data, None, settings | tool | {"clustering": options})


def _summary(comparison: "Comparison", labels: "np.ndarray") -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    from stereoview.analysis.series.mvq import MVQ
    from stereoview.data.tabular.names import listed

    groups = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    table = pd.DataFrame({"cluster": range(len(groups)), "size": map(len, groups)})
    names = comparison.series.names
    table["members"] = [listed(names[rows], _MOST_MEMBERS_SHOWN) for rows in groups]
    if comparison.series.grid is not None:  # a cell's name has a comma of its own
        table["members"] = table.members.str.replace(", ", "; ")
    if isinstance(mvq := comparison.measure, MVQ):
        commonest = (mvq.summary(rows, 1).itertuples() for rows in groups)
        table["patterns"] = [
            ", ".join(f"{p.codeword} {p.share:.0%}" for p in at) for at in commonest
        ]
    return table


def _write(comparison: "Comparison", labels: "np.ndarray", output: Path, kind: str) -> None:
    from stereoview.data.series.writing import listing, write_cluster_map, write_clusters
    from stereoview.data.writing import write_csv

    if kind == "folder":
        write_clusters(comparison.series, labels, output)
    elif kind == ".nc":
        write_cluster_map(comparison.series, labels, comparison.description, output)
    else:
        write_csv(listing(comparison.series, cluster=labels), output)
