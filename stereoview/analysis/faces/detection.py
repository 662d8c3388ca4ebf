"""Finding frontal faces."""

import numpy as np
from PIL import Image
from scipy import ndimage

from stereoview.analysis.faces.cascade import WINDOW, hits
from stereoview.analysis.faces.poses import Pose, as_picture, cut, polled

DETECT_SIZE = 800  # the longer side to reduce a picture to
_SMALLEST = 27  # pixels; below that, pebbles and craters pass for faces
_GROWTH = 1.15  # from one size of window to the next
_TILT = np.radians(20)  # each way, searched at half the size
_FEWEST_HITS = 2
_LEAST_EVIDENCE = 18  # votes, times symmetry
_LEAST_SYMMETRY = 0.25  # is granted to all, for faces that are turned or lit from one side
_LEAST_CONTRAST = 3  # grey levels
_OVERHANG = 5  # pixels of a window that may lie past the edge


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


def found(grey: Image.Image, largest: float = np.inf) -> list[Pose]:
    """The faces' poses, surest first."""
    faces: list[Pose] = []
    polls = [polled(grey, near) for near in _candidates(grey) if near.side <= largest]
    for votes, pose in sorted(polls, reverse=True):
        if not any(_overlap(pose, other) for other in faces) and _is_face(grey, pose, votes):
            faces.append(pose)
    return [pose for pose in faces if pose.side <= largest]


def _is_face(grey: Image.Image, pose: Pose, votes: int) -> bool:
    if votes < _LEAST_EVIDENCE or pose.side < _SMALLEST:
        return False
    inner = np.asarray(cut(grey, pose.moved(0, 0.075, 0.7), 32), float)
    smooth = ndimage.gaussian_filter(inner, 1.2)
    # Eyes and a mouth are dark bars. The cascade ignores contrast, and sees them in a sheen.
    if (smooth - ndimage.gaussian_filter1d(smooth, 2.5, axis=0)).std() < _LEAST_CONTRAST:
        return False
    relief = smooth - ndimage.gaussian_filter(inner, 5)
    symmetry = np.corrcoef(relief.ravel(), relief[:, ::-1].ravel())[0, 1]
    return votes * max(symmetry, _LEAST_SYMMETRY) >= _LEAST_EVIDENCE


def _candidates(grey: Image.Image) -> list[Pose]:
    """The middle of each heap of hits."""
    half = grey.reduce(2)
    scans = _scan(grey, 1, 0) + _scan(half, 2, -_TILT) + _scan(half, 2, _TILT)
    poses = np.array(scans, float).reshape(-1, 4)
    places = np.column_stack([poses[:, :2], np.log(poses[:, 2])])
    heaps, is_free = [], np.ones(len(poses), bool)
    for place, side in zip(places[::-1], poses[::-1, 2], strict=True):
        is_near = is_free & (np.abs(places - place) < [side / 4, side / 4, 0.4]).all(axis=1)
        if is_near.sum() >= _FEWEST_HITS:
            heaps.append(Pose(*poses[is_near].mean(axis=0)))
            is_free &= ~is_near
    return heaps


def _scan(grey: Image.Image, reduced: int, tilt: float) -> list[Pose]:
    """The hits at every size, among faces with one tilt."""
    middle = complex(*grey.size) / 2
    level = grey.rotate(np.degrees(tilt), Image.Resampling.BILINEAR, expand=True)
    poses, scale = [], _SMALLEST / WINDOW
    while min(level.size) / scale >= WINDOW - _OVERHANG:
        size = round(level.width / scale), round(level.height / scale)
        pixels = np.asarray(level.resize(size, Image.Resampling.BILINEAR))
        centres = hits(np.pad(pixels, _OVERHANG, "edge")) - _OVERHANG
        offsets = (centres / size - 0.5) * level.size @ [1, 1j]
        for centre in (middle + offsets * np.exp(1j * tilt)) * reduced:
            poses.append(Pose(centre.real, centre.imag, WINDOW * scale * reduced, tilt))
        scale *= _GROWTH
    return poses


def _overlap(a: Pose, b: Pose) -> bool:
    return max(abs(a.x - b.x), abs(a.y - b.y)) < max(a.side, b.side) / 2
