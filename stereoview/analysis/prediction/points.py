"""Predict at given places and times."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.prediction.history import History, check_places, tidy
from stereoview.analysis.prediction.predictor import TRUSTED_SUPPORT, Predictor, settled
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
        Columns `time`, `lon` and `lat`. With no `time`, it is `lead` after the last sample.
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
    table = tidy(points, "points", ("lon", "lat"))
    if "time" not in table:
        if dates := [name for name in table if "date" in str(name).lower()]:
            log.warning("The column %r is not used: name the points' dates `time`.", dates[0])
        table["time"] = history.time[-1] + history.lead
    table = tidy(table, "points", ("time", "lon", "lat"))
    check_places(table, "points")

    order = np.argsort(table.time.to_numpy(), kind="stable")
    places = history.places(*(table[name].to_numpy()[order] for name in ("time", "lon", "lat")))
    predictor = Predictor(history, places.known, chosen, sources, table, progress)
    answers = np.empty((2, len(table)))
    answers[:, order] = predictor.at(places, order)
    if early := int((places.known == 0).sum()):
        log.warning(
            "Points with no sample %g days older, which get a probability of %g: %d of %d.",
            *(chosen.lead, history.base_rate(0), early, len(table)),
        )
    if far := int((answers[1] < TRUSTED_SUPPORT).sum()) - early:
        log.warning("Points with no recent sample nearby: %d of %d.", far, len(table))
    columns = [name for name in ("site", "time", "lon", "lat") if name in table]
    return table[columns].assign(probability=answers[0], support=answers[1])


def recent_sites(samples: pd.DataFrame) -> pd.DataFrame:
    """The places sampled in the last 60 days, from north to south."""
    recent = samples.loc[samples.time >= samples.time.max() - _RECENT, ["lon", "lat"]]
    return recent.drop_duplicates().sort_values("lat", ascending=False, ignore_index=True)
