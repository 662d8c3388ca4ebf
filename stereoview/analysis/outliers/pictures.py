"""A feature vector for each picture: its colours, their layout, and its edges."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from stereoview.analysis.outliers.neighbours import MOST_WIDE_ROWS
from stereoview.data.formats.picture import lightness
from stereoview.data.photos.folder import pictures_in
from stereoview.data.photos.pixels import THUMBNAIL, decode, histogram
from stereoview.data.sources import Paths, find_files
from stereoview.data.tabular.names import listed
from stereoview.errors import DataError, StereoviewError
from stereoview.workers import Progress, spread

log = logging.getLogger(__name__)

_SIDE, _TILES, _EDGE_TILES, _DIRECTIONS = 64, 8, 4, 8


def picture_features(paths: Paths, progress: Progress = None) -> pd.DataFrame:
    """A row of numbers for each picture, indexed by its file, which `outliers` takes as it is.

    A picture that cannot be read is left out, with a warning.
    """
    files = find_files(paths, pictures_in)
    if len(files) > MOST_WIDE_ROWS:
        raise DataError(
            f"{len(files):,} pictures is past the limit of {MOST_WIDE_ROWS:,}. Name fewer."
        )
    vectors = dict(zip(map(str, files), spread(_vector, files, progress=progress), strict=True))
    read = {name: vector for name, vector in vectors.items() if vector is not None}
    unread = listed((name for name in vectors if name not in read), 5)
    if not read:
        raise DataError(
            f"No picture can be read from {unread}. Give JPEG, PNG, TIFF or HEIC files."
        )
    if unread:
        log.warning("Left out, as damaged, too large or no picture: %s.", unread)
    return pd.DataFrame(np.array(list(read.values())), pd.Index(list(read), name="file"))


def _vector(path: Path) -> np.ndarray | None:
    try:
        image = decode(path, THUMBNAIL).image
    except StereoviewError:  # also where an extra is missing
        return None
    pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BOX)) / 255
    return np.concatenate([_rooted(histogram(image)), _layout(pixels), _edges(lightness(pixels))])


def _rooted(counts: np.ndarray) -> np.ndarray:
    """A histogram whose distance from another is Hellinger's, from 0 to 1."""
    return np.sqrt(counts.ravel() / (2 * (counts.sum() or 1)))


def _layout(pixels: np.ndarray) -> np.ndarray:
    tiles = pixels.reshape(_TILES, -1, _TILES, _SIDE // _TILES, 3).mean(axis=(1, 3))
    return tiles.ravel() / np.sqrt(tiles.size)


def _edges(grey: np.ndarray) -> np.ndarray:
    down, across = np.gradient(grey)
    direction = np.rint(np.arctan2(down, across) / (2 * np.pi) * _DIRECTIONS) % _DIRECTIONS
    rows, columns = np.indices(grey.shape) * _EDGE_TILES // _SIDE
    slots = (rows * _EDGE_TILES + columns) * _DIRECTIONS + direction.astype(int)
    strength = np.hypot(down, across).ravel()
    return _rooted(np.bincount(slots.ravel(), strength, _EDGE_TILES**2 * _DIRECTIONS))
