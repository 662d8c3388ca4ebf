"""Each face as numbers, by itself: which way its edges and its fine texture run, cell by cell."""

from functools import cache

import numpy as np
from scipy import fft, ndimage

from stereoview.analysis.faces.cropping import CROP_SIZE
from stereoview.analysis.faces.poses import greys
from stereoview.errors import DataError

_CELLS = 8  # each way
_DIRECTIONS, _ORIENTATIONS, _WAVELENGTHS = 12, 8, (4, 8)
_MARGIN = 8  # pixels, against the Fourier transform's wrapping
_BATCH = 32
# These give both kinds an equal say, and a crowd's faces a variance of about 1.
_EDGE_WEIGHT, _TEXTURE_WEIGHT = 2.9, 5.4

FEATURES = (_DIRECTIONS + _ORIENTATIONS * len(_WAVELENGTHS)) * _CELLS * _CELLS // 2


def describe(crops: np.ndarray) -> np.ndarray:
    """Describe faces, whatever their brightness and contrast, and whichever way they are mirrored.

    Parameters
    ----------
    crops : array_like, shape (N, CROP_SIZE, CROP_SIZE, 3) or (N, CROP_SIZE, CROP_SIZE)

    Returns
    -------
    ndarray of float32, shape (N, FEATURES)
    """
    crops = np.asarray(crops)
    if len(crops) and crops.shape[1:] not in ((CROP_SIZE,) * 2, (CROP_SIZE, CROP_SIZE, 3)):
        raise DataError(
            f"Faces of shape {crops.shape} cannot be described. "
            f"Give what `crops` returns: (faces, {CROP_SIZE}, {CROP_SIZE}, 3)."
        )
    features = np.empty((len(crops), FEATURES), np.float32)
    for start in range(0, len(crops), _BATCH):
        faces = greys(crops[start : start + _BATCH])
        faces = faces - faces.mean(axis=(1, 2), keepdims=True)
        features[start : start + _BATCH] = np.hstack(
            [_EDGE_WEIGHT * _edges(faces), _TEXTURE_WEIGHT * _texture(faces)]
        )
    return features


def _texture(faces: np.ndarray) -> np.ndarray:
    margin = (_MARGIN, _MARGIN)
    spectra = fft.fft2(np.pad(faces, ((0, 0), margin, margin), "reflect"))
    inner = slice(_MARGIN, -_MARGIN)
    maps = np.abs(fft.ifft2(spectra[:, None] * _gabor_filters())[..., inner, inner])
    channels = np.arange(maps.shape[1]).reshape(-1, _ORIENTATIONS)
    return _folded(maps, channels[:, -np.arange(_ORIENTATIONS)].ravel())


def _edges(faces: np.ndarray) -> np.ndarray:
    """Histograms of the gradient's direction."""
    down, right = (
        ndimage.gaussian_filter(faces, 0.7, order, mode="nearest", axes=(1, 2))
        for order in ((1, 0), (0, 1))
    )
    bins = np.arange(_DIRECTIONS)
    direction = np.arctan2(down, right)[:, None] * (_DIRECTIONS / 2 / np.pi)
    away = np.abs(direction % _DIRECTIONS - bins.astype(np.float32)[:, None, None])
    shares = np.maximum(1 - np.minimum(away, _DIRECTIONS - away), 0)
    return _folded(np.hypot(down, right)[:, None] * shares, _DIRECTIONS // 2 - bins)


def _folded(maps: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """Sum (N, channels, S, S) maps in soft cells, and add the face's right half to its left.

    What a turn of the head or a light from one side gives one half, it takes from the other.
    `mirrored` is the channel that each channel becomes in a mirror.
    """
    size = maps.shape[-1]
    offsets = (np.arange(size) + 0.5) / size * _CELLS - (np.arange(_CELLS)[:, None] + 0.5)
    rows, columns = (np.exp(-0.5 * (offsets / s) ** 2).astype(np.float32) for s in (0.5, 0.625))
    cells = rows @ maps @ columns.T
    cells = (cells + cells[:, mirrored, :, ::-1])[..., : _CELLS // 2] + 1e-6
    cells = np.sqrt(cells / np.sqrt(cells.sum(axis=1, keepdims=True)))
    cells /= np.sqrt((cells**2).sum(axis=(1, 2, 3), keepdims=True))
    # What is the same all over the face tells of the camera as much as of the person.
    return (cells - cells.mean(axis=(2, 3), keepdims=True) / 2).reshape(len(maps), -1)


@cache
def _gabor_filters() -> np.ndarray:
    axis = fft.fftfreq(CROP_SIZE + 2 * _MARGIN)
    frequencies = axis + 1j * axis[:, None]
    directions = np.exp(1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)[:, None, None]
    away = np.concatenate([np.abs(frequencies * w - directions) for w in _WAVELENGTHS])
    # The highest frequency has no mirror image, and the lowest is the brightness.
    is_kept = (frequencies != 0) & (frequencies.real > -0.5)
    return (np.exp(-0.5 * (away / 0.3) ** 2) * is_kept).astype(np.float32)
