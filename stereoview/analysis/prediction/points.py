"""Predict at given places and times."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.prediction.history import History, as_times, check_places, tidy
from stereoview.analysis.prediction.predictor import TRUSTED_SUPPORT, Predictor, settled
from stereoview.data.points import date_column
from stereoview.dates import duration_text, iso
from stereoview.predicting import DEFAULT_LEVEL
from stereoview.workers import Progress

log = logging.getLogger(__name__)

_RECENT = np.timedelta64(60, "D")


def predict(
    samples: pd.DataFrame,
    points: pd.DataFrame,
    lead: float | str = 7,
    level: float = DEFAULT_LEVEL,
    **options: Any,
) -> np.ndarray:
    """The probability that a sample taken at each point would be at or above `level`.

    This is a research tool, not a health advisory.

    Parameters
    ----------
    samples : pandas.DataFrame
        Columns `time`, `lon`, `lat` and `value`, in any order of rows.
    points : pandas.DataFrame
        Columns `time`, `lon` and `lat`. With no `time`, a column or index of dates is used, or
        else `lead` after the last sample.
    lead : float or str
        Days. A point's answer depends only on samples at least this much older.
    level : float
        In the units of `value`.
    **options
        `model` is "nearby" or "paper". `evidence` lists columns, or maps names to fields.
        `without`, `smoothing` and `bin_degrees` belong to the paper's model.

    Returns
    -------
    ndarray, shape (points,)
        In the order of the rows. Far from any sample it is the base rate so far, and with no
        sample old enough, 0.25.
    """
    return predict_points(samples, points, lead, level, **options).probability.to_numpy(copy=True)


def predict_points(
    samples: pd.DataFrame,
    points: pd.DataFrame,
    lead: float | str = 7,
    level: float = DEFAULT_LEVEL,
    *,
    progress: Progress = None,
    **options: Any,
) -> pd.DataFrame:
    """As `predict`, as a table: `site` if given, `time`, `lon`, `lat`, `probability`, `support`."""
    chosen, sources = settled(lead, options)
    history = History(samples, level, chosen.lead)
    table = _dated(points, history)
    check_places(table, "points")

    order = np.argsort(table.time.to_numpy(), kind="stable")
    places = history.places(*(table[name].to_numpy()[order] for name in ("time", "lon", "lat")))
    predictor = Predictor(history, places.known, chosen, sources, table, progress)
    answers = np.empty((2, len(table)))
    answers[:, order] = predictor.at(places, order)
    if early := int((places.known == 0).sum()):
        log.warning(
            "Points with no sample %s older, which get a probability of %g: %d of %d.",
            *(duration_text(history.lead), history.base_rate(0), early, len(table)),
        )
    history.warn_if_stale(places.time)
    if far := int((answers[1] < TRUSTED_SUPPORT).sum()) - early:
        log.warning("Points with no recent sample nearby: %d of %d.", far, len(table))
    columns = [name for name in ("site", "time", "lon", "lat") if name in table]
    return table[columns].assign(probability=answers[0], support=answers[1])


def _dated(points: Any, history: History) -> pd.DataFrame:
    """The points with a `time`: their own, a column or index that holds dates, or the default."""
    table = tidy(points, "points", ("lon", "lat"))
    if "time" not in table:
        columns = dict(table.drop(columns=["lon", "lat"]).items())
        if isinstance(points, pd.DataFrame):
            index = points.index.to_frame(index=False)
            columns |= {f"{name or 'the'} index": level for name, level in index.items()}
        name = date_column({name: column.dropna() for name, column in columns.items()}, "time")
        if name is None:
            table["time"] = due = history.time[-1] + history.lead
            log.warning("The points have no dates, so the prediction is for %s.", iso(due))
        else:
            dates = columns[name].astype(str).where(columns[name].notna())
            table["time"] = as_times(dates, f"values in {name!r}")
    return tidy(table, "points", ("time", "lon", "lat"))


def recent_sites(samples: pd.DataFrame) -> pd.DataFrame:
    """The places sampled in the last 60 days, from north to south."""
    recent = samples.loc[samples.time >= samples.time.max() - _RECENT, ["lon", "lat"]]
    return recent.drop_duplicates().sort_values("lat", ascending=False, ignore_index=True)
