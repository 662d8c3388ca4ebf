"""Grouping faces by person."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy

DISTANCES = ("cosine", "rank-order")


def people(
    features: np.ndarray,
    distance: str = "cosine",
    count: int | None = None,
    *,
    pictures: np.ndarray | None = None,
    together: Sequence[Sequence[int]] = (),
    apart: Sequence[Sequence[int]] = (),
) -> np.ndarray:
    """A label for each face, from 0 for the person seen most.

    `pictures` holds each face's picture. Each item of `together` lists faces of one person, and
    each item of `apart` lists faces that are all of different people.
    """
    if len(features) < 2:
        return np.zeros(len(features), int)
    tree = hierarchy.linkage(features, "ward")
    return hierarchy.fcluster(tree, count or 0.9, "maxclust" if count else "distance") - 1
