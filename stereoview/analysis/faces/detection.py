"""Finding frontal faces."""

import numpy as np
from PIL import Image

from stereoview.analysis.faces.cascade import WINDOW, passed, stages
from stereoview.analysis.faces.poses import Pose, as_picture, poll

DETECT_SIZE = 800  # the longer side to reduce a picture to; faces from 24 pixels are found
_GROWTH = 1.2
_FEWEST_VOTES = 30


def detect(image: np.ndarray) -> np.ndarray:
    """Find the faces in a uint8 picture, grey or RGB.

    Returns
    -------
    ndarray of int, shape (N, 4)
        Left, top, width and height, inside the picture, from left to right.
    """
    grey = as_picture(image).convert("L")
    poses = np.array(sorted(found(grey)), float).reshape(-1, 4)
    low = np.maximum(poses[:, :2] - poses[:, 2:3] / 2, 0).round()
    high = np.minimum(poses[:, :2] + poses[:, 2:3] / 2, grey.size).round()
    return np.hstack([low, high - low]).astype(int)


def found(grey: Image.Image) -> list[Pose]:
    """The faces' poses, surest first."""
    faces: list[Pose] = []
    for votes, pose in sorted((poll(grey, near) for near in _candidates(grey)), reverse=True):
        if votes >= _FEWEST_VOTES and not any(_overlap(pose, other) for other in faces):
            faces.append(pose)
    return faces


def _candidates(grey: Image.Image) -> list[Pose]:
    hits, scale = [], 1.0
    while min(grey.size) / scale >= WINDOW:
        size = round(grey.width / scale), round(grey.height / scale)
        depth = passed(np.asarray(grey.resize(size, Image.Resampling.BILINEAR)), 2)
        for y, x in (2 * np.argwhere(depth == stages()) + WINDOW / 2) * scale:
            hits.append(Pose(x, y, WINDOW * scale))
        scale *= _GROWTH
    kept: list[Pose] = []
    for hit in hits:
        if not any(_overlap(hit, other) and hit.side < 1.3 * other.side for other in kept):
            kept.append(hit)
    return kept


def _overlap(a: Pose, b: Pose) -> bool:
    return max(abs(a.x - b.x), abs(a.y - b.y)) < max(a.side, b.side) / 2
