"""How well a search or a clustering finds classes that are known."""

from typing import Any

import numpy as np
import pandas as pd


def precision_recall(neighbours: np.ndarray, classes: Any, rows: Any = slice(None)) -> pd.DataFrame:
    """For each k, the mean share of the k nearest that are of the class, and of the class found."""
    codes = pd.factorize(np.asarray(classes), use_na_sentinel=False)[0]
    hits = (codes[neighbours] == codes[rows, None]).cumsum(axis=1)
    fellows, k = np.bincount(codes)[codes[rows]] - 1, np.arange(1, hits.shape[1] + 1)
    recall = (
        (hits[fellows > 0] / fellows[fellows > 0, None]).mean(axis=0) if fellows.any() else np.nan
    )
    return pd.DataFrame({"k": k, "precision": hits.mean(axis=0) / k, "recall": recall})


def cluster_similarity(labels: Any, classes: Any) -> float:
    """The mean over the classes of the best Dice overlap with a cluster: 1 is a perfect match.

    Examples
    --------
    >>> round(cluster_similarity([0] * 19 + [1], ["ill"] * 10 + ["well"] * 10), 3)
    0.655
    """
    from sklearn.metrics.cluster import contingency_matrix

    shared = contingency_matrix(pd.factorize(np.asarray(classes))[0], labels, sparse=True).tocoo()
    sizes = np.ravel(shared.sum(axis=1))[shared.row] + np.ravel(shared.sum(axis=0))[shared.col]
    return float(pd.Series(2 * shared.data / sizes).groupby(shared.row).max().mean())
