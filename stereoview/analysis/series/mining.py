"""`similar` and `cluster`."""

from typing import Any

import numpy as np

from stereoview.analysis.series.comparison import Comparison
from stereoview.comparing import Likeness, checked_count
from stereoview.data.series.collection import Collection, stacked
from stereoview.data.series.load import load_series
from stereoview.options import options_of


def _split(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those for comparing, and those for reading."""
    own = {name: value for name, value in options.items() if name in options_of(Likeness)}
    return own, {name: value for name, value in options.items() if name not in own}


def similar(
    series: Any,
    k: int | None = None,
    *,
    like: Any = None,
    queries: Any = None,
    exact: bool = False,
    **options: Any,
) -> np.ndarray:
    """Find each series' nearest others.

    Parameters
    ----------
    series
        An array with a series in each row and NaN in gaps, a list of series of any lengths, or
        anything else that `load_series` takes.
    k : int, optional
        How many to find for each. By default 5, or all the others where they are fewer.
    like : optional
        Search only for these of the series, by their indices or names.
    queries : optional
        Search for these new series, or this one, in place of the collection's own.
    exact : bool
        Try every pair, where a large collection would otherwise be searched by shortlists.
    **options
        `method`, `scale`, `warp`, `seed` and the others in docs/series.md.

    Returns
    -------
    ndarray of int, shape (n, k)
        Row indices, nearest first. A series is not its own neighbour. For a field, they count the
        cells that `load_series` keeps.

    Examples
    --------
    >>> similar([[0, 1, 2, 3], [3, 2, 1, 0], [0, 2, 4, 7], [9, 5, 3, 0]], k=1).tolist()
    [[2], [3], [0], [1]]
    """
    k, (own, reading) = checked_count("k", k), _split(options)
    found = load_series(series, **reading)
    if queries is not None:
        one = np.iterable(queries) and all(isinstance(v, float | int | np.number) for v in queries)
        queries = load_series([queries] if one and not hasattr(queries, "keys") else queries)
    comparison, rows = searching(found, like, queries, **own)
    return comparison.neighbours(k or usual_k(found), rows, slice(len(found)), exact)[0]


def usual_k(series: Collection) -> int:
    return max(min(5, len(series) - 1), 1)


def searching(
    series: Collection, like: Any, queries: Collection | None, **options: Any
) -> tuple[Comparison, np.ndarray]:
    """A comparison of the series with any queries after them, and the rows to search for."""
    rows = np.arange(len(series)) if like is None else series.rows_of(like)
    if queries is None:
        return Comparison(series, **options), rows
    new = len(series) + np.arange(len(queries))
    return Comparison(stacked(series, queries), **options), new if like is None else np.r_[
        rows, new
    ]


def cluster(
    series: Any,
    n: int | None = None,
    *,
    threshold: float | None = None,
    linkage: str = "auto",
    **options: Any,
) -> Any:
    """Group the series that behave alike.

    Parameters
    ----------
    series
        An array with a series in each row and NaN in gaps, a list of series of any lengths, a
        field, or anything else that `load_series` takes.
    n : int, optional
        The number of clusters. By default, that from 2 to 12 which parts them most clearly.
    threshold : float, optional
        In place of `n`, merge the closest clusters while they are nearer than this.
    linkage : str
        ward, mean, average, complete or single.
    **options
        `method`, `scale`, `warp`, `seed` and the others in docs/series.md.

    Returns
    -------
    ndarray of int, shape (n_series,)
        A label for each, from 0 for the largest cluster. For a field, a DataArray over (y, x),
        with -1 in the cells that were seldom or never observed.

    Examples
    --------
    >>> cluster([[0, 1, 2, 3], [3, 2, 1, 0], [0, 2, 4, 7], [9, 5, 3, 0]], n=2).tolist()
    [0, 1, 0, 1]
    """
    n, (own, reading) = checked_count("n", n), _split(options)
    found = load_series(series, **reading)
    labels = Comparison(found, **own).labels(n, threshold, linkage)
    is_field = found.grid is not None and not isinstance(series, Collection)
    return found.on_map(labels, -1).rename("cluster") if is_field else labels
