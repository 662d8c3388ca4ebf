"""Rough outlier set extraction (ROSE), after Krishna, Salam and Rao."""

import logging
import math
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.outliers.neighbours import Mixture, Neighbours, heaviest, weights_of
from stereoview.analysis.outliers.rough import approximations, as_table, indiscernible
from stereoview.analysis.outliers.spaces import (
    attribute_points,
    coordinates,
    in_unit_cube,
    true_to_scale,
)
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.outlying import Outlying

log = logging.getLogger(__name__)

_KINDS = ("combination", "place", "time", "both")
_USUAL_K = {"joint": 5, "paper": 10}
# How far time is stretched beside space: to find the samples of a season, and of one outing.
_STRETCHES = {"season": 1, "outing": 100}
_BANDS = 5  # of neighbours, the b-th nearest counting 1 / b²
_LAST_WORKING_SET = 0.2  # its share of the rows


def outliers(samples: Any, n: int = Outlying.n, **options: Any) -> pd.DataFrame:
    """Find the rows that lie farthest from their nearest neighbours in space and time.

    Parameters
    ----------
    samples : pandas.DataFrame or array_like
        A table with `time`, `lon` and `lat`; any table, with `columns`; or an array with a
        feature vector in each row, which is used unscaled. Rows with a gap are left out.
    n : int
        How many to find.
    **options
        `space_share` (1 is space alone, 0 time alone), `neighbours`, `weights`, `columns`, `by`,
        `bins` and `possible`, as in `stereoview outliers --help`.

    Returns
    -------
    pandas.DataFrame
        Those rows, the strangest first, with their index. `strangeness` is the weight, `certain`
        marks the lower approximation, and for samples `unusual_in` is place, time, both or
        combination. With `possible`, the rest of the upper approximation follows.

    Examples
    --------
    >>> rows = {"lon": [0, 0.1, 0.2, 0.3, 1], "lat": 0, "time": [0, 0.1, 0.2, 1, 0.3]}
    >>> outliers(rows, 2, neighbours=2, weights="paper")[["strangeness", "certain", "unusual_in"]]
       strangeness  certain unusual_in
    3          0.9     True       time
    4          0.9     True      place
    """
    chosen = updated(Outlying(), {"n": n, **options})
    if chosen.bins and not chosen.by:
        raise SettingError("bins cuts the columns named in `by`. Name some, or leave it out.")
    finder = OutlierFinder(samples, chosen.neighbours, chosen.weights, chosen.columns)
    if chosen.n >= len(finder):
        log.warning("There are only %d rows, so all are given. Ask for fewer.", len(finder))
    return finder.table(chosen.n, chosen.space_share, chosen.possible, chosen.by, chosen.bins)


class OutlierFinder:
    """Keeps the distances that it has measured, so that another table costs little."""

    def __init__(
        self,
        samples: Any,
        neighbours: int | None = None,
        weights: str = Outlying.weights,
        columns: tuple[str, ...] | None = None,
    ) -> None:
        table = as_table(samples)
        if len(table) < 2:
            raise DataError(f"Outliers need at least 2 rows to compare, not {len(table)}.")
        are_vectors = isinstance(table.columns, pd.RangeIndex) and not columns
        self._are_samples, self._is_joint = not (columns or are_vectors), weights == "joint"
        if columns:
            points = attribute_points(table, columns)
        else:
            points = _vectors(table) if are_vectors else coordinates(table)
        whole = np.isfinite(points).all(axis=1)
        if not whole.all():
            needs = "a time or a place" if self._are_samples else "one of the columns"
            if whole.sum() < 2:
                raise DataError(f"All but {whole.sum()} of the rows lack {needs}. Give more.")
            log.warning("Rows left out, which lack %s: %s.", needs, f"{(~whole).sum():,}")
            table, points = table[whole], points[whole]
        places = np.arange(1, min(neighbours or _USUAL_K[weights], len(table) - 1) + 1)
        self._table, self._terms = table, dict[str, Neighbours]()
        ranks = np.ceil(_BANDS * places / len(places)) ** -2
        self._ranks = ranks / ranks.sum() if self._is_joint else np.ones(len(places))
        if self._are_samples:
            place, time = (true_to_scale if self._is_joint else in_unit_cube)(points)
            self._points = {"place": place, "time": time}
        else:
            self._points = {"features": points}

    def __len__(self) -> int:
        return len(self._table)

    def _term(self, name: str) -> Neighbours:
        if name not in self._terms:
            points = self._points.get(name)
            if points is None:
                points = np.hstack([self._points["place"], _STRETCHES[name] * self._points["time"]])
            # With roots, close company by one measure makes up for distance by another.
            power = 0.5 if self._is_joint and self._are_samples else 1
            self._terms[name] = Neighbours(points, self._ranks, power)
        return self._terms[name]

    def _mixture(self, space_share: float) -> Mixture:
        shares = (
            {"place": space_share, "time": 1 - space_share}
            if self._are_samples
            else {"features": 1}
        )
        if self._are_samples and self._is_joint:
            both = space_share * (1 - space_share)
            shares |= {"time": 4 * (1 - space_share), "season": 2 * both, "outing": both}
        return [(share, self._term(name)) for name, share in shares.items() if share]

    def weights(self, space_share: float = Outlying.space_share) -> pd.Series:
        """Every row's weight, with no pruning."""
        rows = np.arange(len(self))
        return pd.Series(weights_of(self._mixture(space_share), rows), self._table.index)

    def table(
        self,
        n: int = Outlying.n,
        space_share: float = Outlying.space_share,
        possible: bool = False,
        by: tuple[str, ...] | None = None,
        bins: int | None = None,
    ) -> pd.DataFrame:
        """As `outliers` gives it."""
        mixture, n = self._mixture(space_share), min(n, len(self))
        if by:
            rows, weights, certain = self._by_classes(
                mixture, n, indiscernible(self._table, by, bins)
            )
        else:
            rows, weights, certain = _by_thresholds(mixture, n)
        shown = slice(None if possible else n)
        found = self._table.iloc[rows[shown]].assign(
            strangeness=weights[shown], certain=certain[shown]
        )
        if self._are_samples:
            place, time = (np.isin(rows[shown], self._strangest(n, end)) for end in (1, 0))
            found["unusual_in"] = np.take(_KINDS, place + 2 * time)
        return found

    def _strangest(self, n: int, space_share: float) -> np.ndarray:
        rows, _, certain = _by_thresholds(self._mixture(space_share), n)
        return rows[certain]

    def _by_classes(
        self, mixture: Mixture, n: int, labels: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inside = np.zeros(len(self), bool)
        inside[heaviest(mixture, n)[0][:n]] = True
        lower, upper = approximations(labels, inside)
        weights = weights_of(mixture, rows := np.flatnonzero(upper))
        order = np.argsort(-weights, kind="stable")
        return rows[order], weights[order], lower[rows[order]]


def _by_thresholds(mixture: Mixture, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The upper approximation, its weights, and which of it is in the lower.

    The paper's upper threshold is the one before the last working set, which depends on the order
    of the rows. This is the rank that it has on average.
    """
    rows, weights = heaviest(mixture, math.ceil(n / (1 - _LAST_WORKING_SET)))
    # A row that is tied with one beyond the first n cannot be told from it.
    certain = weights > (weights[n] if len(rows) > n else 0)
    kept = slice(max(n, np.count_nonzero(weights)))
    return rows[kept], weights[kept], certain[kept]


def _vectors(table: pd.DataFrame) -> np.ndarray:
    try:
        return table.to_numpy(float)
    except (TypeError, ValueError) as error:
        raise DataError(
            "Feature vectors must be numbers. For samples, name the columns time, lon and lat; for "
            "files, call stereoview.load_samples."
        ) from error
