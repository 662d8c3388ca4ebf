"""Land and coastlines, from the bundled Natural Earth polygons."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from stereoview.resources import data_dir

Box = tuple[float, float, float, float]  # west, south, east, north


@cache
def _polygons() -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """The rings as (lon, lat) points, their boxes, and which of them are holes."""
    with np.load(data_dir("assets") / "land.npz") as stored:
        points = stored["steps"].cumsum(axis=1).T * stored["scale"] + stored["origin"]
        starts = stored["lengths"].cumsum() - stored["lengths"]
        holes = stored["holes"]
    boxes = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
    return np.split(points, starts[1:]), boxes, holes


def _rings_near(box: Box) -> Iterator[tuple[np.ndarray, bool]]:
    rings, boxes, holes = _polygons()
    for turn in (-360, 0, 360):
        shift = np.array([turn, 0])
        near = ((boxes[:, :2] + shift <= box[2:]) & (boxes[:, 2:] + shift >= box[:2])).all(axis=1)
        for index in np.flatnonzero(near):
            yield rings[index] + shift, holes[index]


def _thinned(ring: np.ndarray, box: Box, step: np.ndarray) -> np.ndarray:
    """Drop points that share a step with the one before, and press far ones onto a rim."""
    ring = np.clip(ring, box[:2] - 4 * step - 0.5, box[2:] + 4 * step + 0.5)
    moved = np.diff(np.floor(ring / step), axis=0, prepend=np.inf).any(axis=1)
    moved[-1] = True
    return ring[moved]


def land_share(box: Box, shape: tuple[int, int], oversample: int = 2) -> np.ndarray:
    """How much of each cell of a grid over `box` is land, from 0 to 255. Row 0 is southmost."""
    size = shape[1] * oversample, shape[0] * oversample
    step = np.subtract(box[2:], box[:2]) / size
    image = Image.new("L", size)
    pen = ImageDraw.Draw(image)
    # The widest first, so that a lake is cut from its land, and an island laid on its lake.
    for ring, hole in sorted(_rings_near(box), key=lambda found: -np.ptp(found[0][:, 0])):
        pixels = np.floor((_thinned(ring, box, step) - box[:2]) / step)
        if len(pixels) > 2:
            pen.polygon(pixels.ravel().tolist(), fill=0 if hole else 255)
    return np.asarray(image.reduce(oversample))


def coastline(box: Box, steps_across: int = 2000) -> np.ndarray:
    """The coast inside `box` as (N, 2, 2) segments of (lon, lat), cut off at its sides."""
    step = np.subtract(box[2:], box[:2]) / steps_across
    rings = [_thinned(ring, box, step) for ring, _ in _rings_near(box)]
    pieces = [np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings]
    segments = np.concatenate([np.empty((0, 2, 2)), *pieces])
    start, run = segments[:, 0], segments[:, 1] - segments[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = np.sort([(box[:2] - start) / run, (box[2:] - start) / run], axis=0)
    shares = np.column_stack([crossings[0].max(1, initial=0), crossings[1].min(1, initial=1)])
    # Rings are closed along the antimeridian and the pole, which are no coast.
    on_seam = (np.abs(segments[:, :, 0] % 360 - 180) < 0.01).all(axis=1)
    real = (shares[:, 0] < shares[:, 1]) & (segments[:, :, 1] > -90).all(axis=1) & ~on_seam
    return start[real, None] + shares[real, :, None] * run[real, None]
