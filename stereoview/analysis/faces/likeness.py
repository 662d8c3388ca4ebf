"""How alike faces are, and whose a new face is.

The ways in which one person's pictures differ (pose, expression, glasses) are learnt from the
collection itself, and count for less. Likeness is then the cosine about the mean face.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit
from sklearn.metrics import euclidean_distances

from stereoview.analysis.faces.merging import means
from stereoview.analysis.faces.neighbours import MOST_EXACT, nearest
from stereoview.errors import DataError

SAME_PERSON = 0.35  # the least mean likeness

_PAIRS = 3  # for each face
_NEAR, _FADE = 0.9, 0.1  # the squared distance up to which neighbours pass for one person
_ALIKE = 1.3  # and up to which faces share one vote on the mean
_LARGE_SHARE, _LARGE_COUNT = 0.15, 20  # if there are more of them than either
_RIDGE = 1.5  # scatter below this is chance
_ENOUGH = 400  # faces; more make the whitening surer, and no stronger
_FEW_AND_MANY, _CROWD_VARIANCE = (20, 150), (1.0, 0.7)
_KINSHIP, _WARY_KINSHIP = 1.5, 1.1  # the weight of what the faces share


@dataclass(frozen=True, eq=False)
class Space:
    mean: np.ndarray
    axes: np.ndarray  # columns, along which one person's faces vary
    shrinkage: np.ndarray  # the share taken off each
    common: float  # one more coordinate, for what all the faces share

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Rows of unit length, whose products are likenesses."""
        rows = features - self.mean
        rows -= (rows @ self.axes * self.shrinkage) @ self.axes.T
        rows = np.column_stack([rows, np.full(len(rows), self.common, np.float32)])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def wary(self) -> "Space":
        """Slower to take two or three people for one."""
        return replace(self, common=self.common * (_WARY_KINSHIP / _KINSHIP) ** 0.5)


def space_of(features: np.ndarray, labels: np.ndarray | None = None) -> Space:
    """Learn from faces with the same label (from 0), or else from those that are very near."""
    some = slice(None, None, -(-len(features) // MOST_EXACT))
    mean, variance = _balanced(features[some])
    if labels is None:
        others = nearest(features - mean, _PAIRS)[:, 1:]
        changes = (features[some, None] - features[others[some]]).reshape(-1, len(mean))
        weights = expit((_NEAR - np.einsum("ij,ij->i", changes, changes)) / _FADE) / 2
    else:
        changes = features[some] - means(features, labels)[labels[some]]
        weights = np.full(len(changes), _PAIRS, np.float32)
    changes *= np.sqrt(weights * min(_ENOUGH / len(features[some]), 1))[:, None]
    scatter, axes = _principal(changes)
    # A few people's mean face is not everybody's: the variance that they lack is what they share.
    # Among many faces, a little less variance more likely means softer pictures.
    expected = float(np.interp(len(features), _FEW_AND_MANY, _CROWD_VARIANCE))
    lacking = max(expected - variance, 1e-9)
    return Space(mean, axes, 1 - (1 + scatter / _RIDGE) ** -0.5, (_KINSHIP * lacking) ** 0.5)


def embed(features: np.ndarray) -> np.ndarray:
    """Rows of unit length, whose products say how alike the faces of a collection are."""
    features = checked(features)
    return space_of(features)(features) if len(features) else features


def identify(
    known_features: np.ndarray, known_labels: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """For each face, the label of the known person whom it is most like. Labels may be names."""
    known, features = checked(known_features), checked(features)
    if not len(known) or np.shape(known_labels) != (len(known),):
        raise DataError(
            f"There are {len(known)} known faces and {np.size(known_labels)} labels. "
            "Give at least one known face, and a label for each."
        )
    names, labels = np.unique(known_labels, return_inverse=True)
    if not len(features):
        return names[:0]
    if features.shape[1] != known.shape[1]:
        raise DataError("The known and new features differ in length. Describe both again.")
    space = space_of(known, labels)
    known = space(known)
    centres = means(known, labels)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    # Each face is drawn towards its person's mean, yet a person may have several looks.
    looks = known + centres[labels]
    blocks = np.array_split(features, -(-len(features) * len(known) // MOST_EXACT**2))
    return names[labels[np.concatenate([(space(b) @ looks.T).argmax(axis=1) for b in blocks])]]


def checked(features: np.ndarray) -> np.ndarray:
    features = np.asarray(features, np.float32)
    if len(features) and (features.ndim != 2 or not np.isfinite(features).all()):
        raise DataError(
            "Features must be finite numbers, a row for each face. Give what `describe` returns."
        )
    return features


def _balanced(features: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean and variance, with somebody who is in most pictures counted for less."""
    squares = euclidean_distances(features, squared=True)
    alike = expit((_ALIKE - squares) / _FADE).sum(axis=1)
    weights = 1 / np.maximum(alike, min(_LARGE_SHARE * len(features), _LARGE_COUNT))
    weights /= weights.sum()
    return weights @ features, float(weights @ squares @ weights / 2)


def _principal(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_wide = len(rows) < rows.shape[1]
    scatter, axes = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    matters = scatter > _RIDGE / 100
    scatter, axes = scatter[matters], axes[:, matters]
    return scatter, rows.T @ axes / np.sqrt(scatter) if is_wide else axes
