import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import Date, Output, ReadingFlags, Switch, Value, flags_of, given
from stereoview.cli.results import AsJson, progress_bar
from stereoview.data.sources import find_files
from stereoview.errors import DataError, SettingError
from stereoview.files import check_output
from stereoview.options import options_of, updated
from stereoview.predicting import DEFAULT_LEVEL, Prediction
from stereoview.reading import Reading, Selection
from stereoview.scene.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

PredictionFlags: Any = flags_of(Prediction)

log = logging.getLogger(__name__)


def predict(
    files: Annotated[list[Path], Parameter(help="Tables of samples, or a folder of them.")],
    /,
    *,
    points: Path | None = None,
    output: Output = None,
    level: Value = None,
    time: Date = None,
    evaluate: Switch = False,
    test_from: Date = None,
    probability: Value = None,
    as_json: AsJson = False,
    prediction: PredictionFlags = None,
    reading: ReadingFlags = None,
) -> None:
    """Predict where a bloom will be. A research tool, not a health advisory.

    Example: `stereoview predict counts.csv --points beaches.csv -o next_week.csv`

    Parameters
    ----------
    points
        A table of places, with names and dates if it has them. Without it, a map.
    output
        A .csv for points or scores, or a .png or .nc for the map. A .png names the points on it.
        Without --points, a .csv has the sites sampled in the last 60 days.
    level
        The event is a value at or above this. Default: 5000.
    time
        The date of the map, and of points that have none. By default, the lead after the last
        sample.
    evaluate
        Score the model on later samples, or on those in --points, beside two baselines.
    test_from
        The first date that --evaluate tests. By default, the latest quarter of the samples.
    probability
        The threshold for saying yes. Default: 0.5.
    """
    options, flags = given(prediction, Prediction), given(reading, Reading)
    chosen, read = updated(Prediction(), options), updated(Reading(), flags)
    subject = Settings().but(level=level or DEFAULT_LEVEL, probability=probability or 0.5).subject
    for name in flags:
        if not set(options_of(Reading)[name].path) <= {"selection", "tables", "gridding"}:
            raise SettingError(f"--{name.replace('_', '-')} applies to grids. Leave it out.")
    if test_from and not evaluate:
        raise SettingError("--test-from chooses what --evaluate tests. Add --evaluate.")
    if time and evaluate:
        raise SettingError("--evaluate tests each sample on its own date. Use --test-from.")

    with progress_bar("Reading"):
        from stereoview.analysis.prediction import evidence
        from stereoview.cli import predictions
        from stereoview.data.samples import load_samples
        from stereoview.data.writing import write_csv, write_netcdf
        from stereoview.dates import period, span_of

        sources = evidence.sources_of(chosen.evidence)
        columns = [name for name, source in sources.items() if evidence.is_column(source)]
        others = [evidence.file_of(sources[name])[0] for name in sources if name not in columns]
        inputs = find_files([*files, *others, *([points] if points else [])])
        if output:
            kinds = (".csv", ".png") if points else (".png", ".nc", ".csv")
            check_output(output, (".csv",) if evaluate else kinds, inputs)
        moment = period(time)[0] if time else None
        selection = {name: flags[name] for name in flags if name in options_of(Selection)}
        samples = load_samples(files, keep=map(evidence.stem_of, columns), **selection)

    options |= {"level": subject.level}
    report = predictions.Report(samples, chosen, subject, as_json)
    show: Callable[[Any], None]
    with progress_bar("Predicting") as progress:
        options |= {"progress": progress}
        if evaluate:
            from stereoview.analysis.prediction import evaluation

            options |= {"test_from": test_from, "probability": subject.probability}
            tests = load_samples(points, **selection) if points else None
            result, show = evaluation.evaluate(samples, tests=tests, **options), report.scores
        elif points or (output and output.suffix.lower() == ".csv"):
            from stereoview.analysis.prediction.points import predict_points

            places = _points(points, read) if points else _recent_sites(samples, files, read)
            default = samples.time.max() + span_of(chosen.lead)
            places = _dated(places, moment, default)
            result, show = predict_points(samples, places, **options), report.points
        else:
            from stereoview.analysis.prediction.maps import probability_map

            result = probability_map(samples, times=moment, reading=read, **options)
            show = report.map
    if output and output.suffix.lower() == ".png":
        from stereoview.app.prediction_sheet import save_prediction

        field, sites = result, None
        if points:
            from stereoview.analysis.prediction.maps import probability_map

            with progress_bar("Mapping") as progress:
                options |= {"times": result.time.max(), "progress": progress}
                field, sites = probability_map(samples, reading=read, **options), result
        with progress_bar("Drawing"):
            save_prediction(field, samples, subject.probability, output, sites)
    elif output:
        with progress_bar("Writing"):
            (write_netcdf if output.suffix.lower() == ".nc" else write_csv)(result, output)
    if output and not (as_json or evaluate):
        print(output)
    else:
        show(result)


def _points(path: Path, reading: Reading) -> "pd.DataFrame":
    """Flags that name a sheet or a column describe the samples, so only `dates` applies."""
    from stereoview.data.points import read_points

    return read_points(path, dates=reading.selection.tables.dates)


def _dated(places: "pd.DataFrame", asked: Any, default: Any) -> "pd.DataFrame":
    """Fill in the dates that are missing, and say so."""
    import pandas as pd

    from stereoview.dates import iso

    due = pd.Timestamp(default if asked is None else asked)
    undated = int(places.time.isna().sum()) if "time" in places else len(places)
    if undated:
        log.warning(
            "Points with no date, which are predicted for %s: %d of %d.",
            *(iso(due.to_datetime64()), undated, len(places)),
        )
    elif asked is not None:
        log.warning("--time is not used, because every point has a date of its own.")
    return places.assign(time=places.time.fillna(due) if "time" in places else due)


def _recent_sites(samples: "pd.DataFrame", files: list[Path], reading: Reading) -> "pd.DataFrame":
    """Each with the last name that the samples' files give it."""
    import pandas as pd

    from stereoview.analysis.prediction.points import recent_sites
    from stereoview.data.points import read_points

    sites, tables = recent_sites(samples), vars(reading.selection.tables)
    try:
        rows = pd.concat(read_points(file, **tables) for file in find_files(files))
    except DataError as error:
        log.warning("The sites have no names, because %s", error)
        return sites
    if "site" not in rows:
        return sites
    names = rows.loc[rows.site.fillna("") != "", ["site", "lon", "lat"]]
    return sites.merge(names.drop_duplicates(["lon", "lat"], keep="last"), how="left")
