import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.exploring import Exploration, ExplorerFlags
from stereoview.cli.flags import MovieFlags, Output, ReadingFlags, ScreenFlags, Switch, given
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
from stereoview.comparing import Likeness, Series, checked_count
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.reading import Reading
from stereoview.scene.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def similar(
    files: SeriesFiles,
    /,
    *,
    k: Annotated[int | None, Parameter(name=("--neighbours", "--k", "-k"))] = None,
    like: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True, metavar="NAME")] = None,
    queries: Path | None = None,
    exact: Switch = False,
    classes: Classes = None,
    curve: Path | None = None,
    output: Output = None,
    as_json: AsJson = False,
    show: Show = True,
    likeness: LikenessFlags = None,
    mvq: MvqFiles | None = None,
    series: SeriesFlags = None,
    reading: ReadingFlags = None,
    explorer: ExplorerFlags = None,
    screen: ScreenFlags = None,
    movie: MovieFlags = None,
) -> None:
    """Explore series, or find those that behave most like each one or like those you name.

    Example: `stereoview similar gauges.csv --like Tampa -k 10`

    Parameters
    ----------
    k
        How many to find for each. Default: 5.
    like
        Search only for this series: its name, its row from 0, or a field's LON,LAT. It may be
        repeated.
    queries
        A file of new series to search for.
    exact
        Try every pair, where a large collection would otherwise be searched by shortlists.
    curve
        A .png or .csv file for precision against recall, up to k. It needs known classes.
    output
        The .csv file for the neighbours, or a picture or a movie of the explorer.
    """
    options, mvq = given(likeness, Likeness), mvq or MvqFiles()
    k = checked_count("k", k)
    printing = bool(as_json or queries or exact or classes or curve or mvq != MvqFiles())
    visit = Exploration(files, output, show and not (like or [])[1:], printing, explorer, movie)
    if visit.is_shown:
        if queries or (like or [])[1:]:
            raise SettingError("The explorer draws one series' neighbours. Name one with --like.")
        settings = options | given(screen, Settings) | {"like": like and like[0], "neighbours": k}
        visit.explore(series, reading, {"lines": "plain"}, **settings)
        if not printing:
            return print(output) if output else None
        output = None
    inputs = with_classes(find_files([*files, *filter(None, [queries])]), classes)
    mvq.check(options.get("method"), inputs)
    for path, suffixes in ((output, (".csv",)), (curve, (".png", ".csv"))):
        if path:
            check_output(path, suffixes, inputs)
    loading = given(series, Series) | given(reading, Reading)
    found = read_series(files, loading)
    known = classes_of(found, classes)
    if curve and (known is None or queries):
        raise SettingError(
            "--curve scores series of known classes. Add --classes, without --queries."
        )
    new = read_series([queries], loading) if queries else None
    with progress_bar("Searching") as progress:
        from stereoview.analysis.series.mining import searching, usual_k
        from stereoview.analysis.series.quality import precision_recall
        from stereoview.data.writing import write_csv

        comparison, rows = searching(found, like, new, progress=progress, **options)
        k = k or usual_k(found)
        indices, distances = comparison.neighbours(k, rows, slice(len(found)), exact)
    log.warning("Compared by %s.", comparison.description)
    names = comparison.series.names
    results: dict[str, Any] = {"method": comparison.method, "k": k, "names": names[rows]}
    results |= {"neighbours": indices, "neighbour_names": names[indices], "distances": distances}
    if known is not None and not queries:
        scores = precision_recall(indices, known, rows)
        results |= {"accuracy": scores.precision.iloc[-1], "precision_recall": scores}
        log.warning(
            "%.1f%% of the neighbours are of their series' class.", 100 * results["accuracy"]
        )
        if curve and curve.suffix.lower() == ".csv":
            write_csv(scores, curve)
        elif curve:
            from stereoview.app.series_sheets import save_curve

            save_curve(scores, f"{found.description}, by {comparison.description}", curve)
    mvq.write(comparison)
    if output:
        with progress_bar("Writing"):
            write_csv(_table(results), output)
    if as_json:
        print_json(results)
    elif output:
        print(output)
    else:
        print_table(_table(results))


def _table(results: dict[str, Any]) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    names, k = results["names"], results["k"]
    return pd.DataFrame(
        {
            "series": names.repeat(k),
            "rank": np.tile(np.arange(1, k + 1), len(names)),
            "neighbour": results["neighbour_names"].ravel(),
            "distance": results["distances"].ravel(),
        }
    )
