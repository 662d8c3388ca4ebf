"""Score a model on samples that it predicts from their past, beside two baselines."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from stereoview.analysis.measures import contingency_scores
from stereoview.analysis.prediction.history import History, Places, month_of
from stereoview.analysis.prediction.paper import count_known
from stereoview.analysis.prediction.points import predict_points
from stereoview.analysis.prediction.predictor import settled
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.dates import duration_text, iso, period, span_text
from stereoview.errors import DataError, SettingError
from stereoview.predicting import DEFAULT_LEVEL
from stereoview.workers import Progress

_WHERE = ["time", "lon", "lat"]
_TESTED_SHARE = 0.25
_BASE_RATE_WEIGHT = 10  # in samples


def evaluate(
    samples: pd.DataFrame,
    lead: float | str = 7,
    level: float = DEFAULT_LEVEL,
    *,
    test_from: Any = None,
    tests: pd.DataFrame | None = None,
    probability: float = 0.5,
    progress: Progress = None,
    **options: Any,
) -> pd.DataFrame:
    """Predict later samples as `predict` would, and score the answers.

    Parameters
    ----------
    samples, lead, level, **options
        As for `predict`. A tested sample's own evidence is hidden, like its value.
    test_from : date, optional
        The first date to test. By default, the latest quarter of the samples are tested.
    tests : pandas.DataFrame, optional
        Other samples to test on.
    probability : float
        The threshold for saying yes.

    Returns
    -------
    pandas.DataFrame
        A row each for the model, persistence and climatology, with the columns of `scores`.
        Its attrs hold the `start` and `end` of the test.
    """
    if not 0 < probability <= 1:
        raise SettingError(f"probability cannot be {probability}: expected above 0, up to 1.")
    chosen, _ = settled(lead, options)
    history = History(samples, level, chosen.lead)
    table = (history if tests is None else History(tests, level, chosen.lead)).table
    times = table.time.to_numpy()
    if test_from is not None:
        table = table[times >= period(test_from)[0]]
    elif tests is None:
        table = table[times >= times[int(len(times) * (1 - _TESTED_SHARE))]]
    if table.empty:
        raise DataError(
            f"There is nothing to test from {test_from}: the samples run from {span_text(times)}."
        )
    places = history.places(*(table[name].to_numpy() for name in _WHERE))
    if not places.known[-1]:
        raise DataError(
            f"No sample is {duration_text(history.lead)} older than one to test. "
            "Choose a shorter lead."
        )
    points = table[_WHERE]
    answers = predict_points(samples, points, lead, level, progress=progress, **options)
    forecasts = {
        chosen.model: answers.probability.to_numpy(),
        "persistence": Surroundings(history).persistence(places),
        "climatology": _climatology(history, places),
    }
    events = table.value.to_numpy() >= history.level
    results = pd.DataFrame(
        {"method": method, **scores(events, chance, probability)}
        for method, chance in forecasts.items()
    )
    results.attrs = {"start": iso(places.time[0]), "end": iso(places.time[-1])}
    return results


def scores(events: np.ndarray, chance: np.ndarray, probability: float = 0.5) -> dict[str, float]:
    """The columns of the paper's table 2, then Brier, AUC and Heidke. NaN where undefined."""
    c, m, f, h = np.bincount(2 * (chance >= probability) + events, minlength=4).tolist()
    skill = contingency_scores(h, f, m, c)
    return {
        "false_positive": f,
        "confirmed_positive": h,
        "false_negative": m,
        "confirmed_negative": c,
        "sum": len(events),
        "positive_detection": skill["accuracy"],
        "positive_accuracy": skill["positive_accuracy"],
        "negative_accuracy": skill["negative_accuracy"],
        "brier": float(np.mean((chance - events) ** 2)),
        "auc": float(roc_auc_score(events, chance)) if h + m and f + c else np.nan,
        "heidke": skill["heidke"],
    }


def _climatology(history: History, places: Places) -> np.ndarray:
    """The share of events so far in the same month of the year."""
    events, taken = (
        count_known(month_of(history.time), rows, month_of(places.time), places.known)
        for rows in (np.flatnonzero(history.events), np.arange(len(history.time)))
    )
    usual = history.base_rate(places.known)
    return (events + _BASE_RATE_WEIGHT * usual) / (taken + _BASE_RATE_WEIGHT)
