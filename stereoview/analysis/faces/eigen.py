"""Eigenfaces, and faces rebuilt from them step by step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from stereoview.analysis.faces.poses import greys
from stereoview.errors import DataError, SettingError

_MOST_FITTED = 2000
_BLUE_WHITE_RED = np.array([[33, 102, 172], [247, 247, 247], [178, 24, 43]])


@dataclass(frozen=True, eq=False)
class Eigenfaces:
    mean: np.ndarray  # (H, W), or (H, W, 3) in colour; from 0 to 255
    components: np.ndarray  # (K, *mean.shape), orthonormal, strongest first
    explained: np.ndarray  # (K,), each one's share of the variance

    def pictures(self, tinted: bool = False) -> np.ndarray:
        """The eigenfaces as (K, H, W, 3) uint8. Zero is mid-grey, or white if `tinted`.

        `tinted` is the paper's colourised view: blue where negative and red where positive.
        """
        values = greys(self.components) if tinted else self.components
        axes = tuple(range(1, values.ndim))
        reach = np.abs(values).max(axis=axes, keepdims=True, initial=1e-12)
        if not tinted:
            return _shown(127.5 + 127.5 * values / reach)
        channels = [np.interp(values / reach, [-1, 0, 1], ramp) for ramp in _BLUE_WHITE_RED.T]
        return _shown(np.stack(channels, axis=-1))

    def scores(self, crops: np.ndarray) -> np.ndarray:
        """How much of each eigenface is in each crop, as (N, K)."""
        faces = np.asarray(crops, np.float32)
        faces = greys(faces) if self.mean.ndim == 2 else faces
        if faces.shape[1:] != self.mean.shape:
            raise DataError(
                f"These eigenfaces have the shape {self.mean.shape}, and the faces "
                f"{faces.shape[1:]}. Give crops like those that the eigenfaces came from."
            )
        axes = list(range(1, faces.ndim))
        return np.tensordot(faces - self.mean, self.components, (axes, axes))

    def reconstruction(self, crop: np.ndarray, steps: Sequence[int] | None = None) -> np.ndarray:
        """A face rebuilt from its first so many eigenfaces, as (len(steps), H, W, 3) uint8.

        The steps are by default 0 (the mean face), 1, ... K. A step past K is K.
        """
        count = len(self.components)
        upto = np.arange(count + 1) if steps is None else np.asarray(steps)
        weights = self.scores(np.asarray(crop)[None]) * (np.arange(count) < upto[:, None])
        return _shown(self.mean + np.tensordot(weights, self.components, 1))


def eigenfaces(crops: np.ndarray, count: int = 50, *, colour: bool = False) -> Eigenfaces:
    """The first `count` principal components of crops, or as many as they have.

    Crops are (N, H, W, 3) or (N, H, W). Of more than 2,000, an even sample is used.
    """
    crops = np.asarray(crops)
    if not len(crops) or crops.ndim < 3 or crops.shape[3:] not in ((), (3,)):
        raise DataError(
            f"Eigenfaces cannot be made from the shape {crops.shape}. "
            "Give at least one face, as (faces, height, width, 3) or (faces, height, width)."
        )
    if count < 1:
        raise SettingError(f"count cannot be {count}: ask for at least one eigenface.")
    faces = crops[:: -(-len(crops) // _MOST_FITTED)].astype(np.float32)
    faces = faces if colour else greys(faces)
    rows, mean = faces.reshape(len(faces), -1), faces.mean(axis=0)
    if (rows == rows[0]).all():
        return Eigenfaces(mean, np.empty((0, *mean.shape), np.float32), np.empty(0))
    pca = PCA(min(count, len(rows) - 1, mean.size), random_state=0).fit(rows)
    return Eigenfaces(mean, pca.components_.reshape(-1, *mean.shape), pca.explained_variance_ratio_)


def _shown(faces: np.ndarray) -> np.ndarray:
    pixels = faces.round().clip(0, 255).astype(np.uint8)
    return pixels if faces.ndim == 4 else pixels[..., None].repeat(3, axis=-1)
