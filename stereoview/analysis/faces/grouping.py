"""Grouping faces by person."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stereoview.analysis.faces.likeness import SAME_PERSON, checked, space_of
from stereoview.analysis.faces.merging import members, merged
from stereoview.errors import DataError, SettingError

DISTANCES = ("cosine", "rank-order")
MOST_FACES = 100_000

_SURELY_SAME = 0.45
_MAYBE_SAME = 0.3  # which is enough for a few stray faces

Sets = Sequence[Sequence[int]]


def people(
    features: np.ndarray,
    distance: str = "cosine",
    count: int | None = None,
    *,
    pictures: Sequence[object] | np.ndarray | None = None,
    together: Sets = (),
    apart: Sets = (),
) -> np.ndarray:
    """Group faces by person.

    Parameters
    ----------
    features : array_like, shape (N, FEATURES)
        From `describe`.
    distance : {"cosine", "rank-order"}
        Merge by mean likeness, or by shared neighbours as Zhu, Wen and Sun (2011) do.
    count : int, optional
        How many people there are; found by default. What follows outranks it.
    pictures : array_like, shape (N,), optional
        Each face's picture, by number or name. Faces in one picture are different people.
    together : sequence of sequences of int
        Each lists faces of one person. This outranks `pictures` and `apart`.
    apart : sequence of sequences of int
        Each lists faces that are all of different people.

    Returns
    -------
    ndarray of int, shape (N,)
        From 0, for the person seen most.
    """
    if distance not in DISTANCES:
        raise SettingError(f"distance cannot be {distance!r}: expected {' or '.join(DISTANCES)}.")
    if count is not None and not (count >= 1 and count % 1 == 0):
        raise SettingError(f"count cannot be {count!r}: expected a whole number from 1 up.")
    if len(features) > MOST_FACES:
        raise DataError(
            f"{len(features):,} faces are more than the {MOST_FACES:,} that can be grouped. "
            "Choose a smaller folder."
        )
    features = checked(features)
    if not (total := len(features)):
        return np.zeros(0, int)
    ties, rivals = _columns(together, total, "together"), _columns(apart, total, "apart")
    if pictures is not None:
        if (pictures := np.asarray(pictures)).shape != (total,):
            raise DataError(f"pictures must name one picture for each of the {total} faces.")
        shown = members(np.unique(pictures, return_inverse=True)[1])
        rivals = sparse.hstack([rivals, shown.T], "csr")
    tied = connected_components(sparse.block_array([[None, ties], [ties.T, None]]))[1][:total]
    fewest = int(count or 1)

    # A cautious grouping shows how one person's faces vary, better than neighbours alone do.
    rough = space_of(features)
    draft = merged(rough.wary()(features), tied, rivals, _SURELY_SAME, fewest)
    vectors = space_of(features, draft).wary()(features)
    labels = merged(vectors, tied, rivals, SAME_PERSON, fewest, distance)
    if distance == "rank-order":
        # Ranks say little where all of a face's neighbours are one person, or one pose.
        labels = merged(vectors, labels, rivals, _SURELY_SAME, fewest)
    # What was learnt from the draft keeps the draft's own strays apart.
    labels = merged(rough(features), labels, rivals, _MAYBE_SAME, fewest, "strays")
    if count:
        # What is left over is mostly stray faces, and Ward's rule takes small groups first.
        labels = merged(vectors, labels, rivals, -np.inf, fewest, "ward")
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[labels]


def _columns(sets: Sets, total: int, name: str) -> sparse.csr_array:
    """A column for each set, with ones at its faces."""
    faces = np.array([face for faces in sets for face in faces])
    if not np.isin(faces, np.arange(total)).all():
        raise DataError(f"{name} names a face that is not there. Use numbers below {total}.")
    columns = np.repeat(np.arange(len(sets)), [len(faces) for faces in sets])
    return sparse.csr_array((np.ones(len(faces)), (faces.astype(int), columns)), (total, len(sets)))
