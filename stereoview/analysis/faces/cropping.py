"""Faces cut out alike: upright, from the brows to the chin, and of one size."""

import numpy as np
from PIL import Image

from stereoview.analysis.faces.detection import found
from stereoview.analysis.faces.poses import Pose, as_picture, cut, polled
from stereoview.errors import DataError

CROP_SIZE = 64

_DOWN, _SCALE = 0.075, 0.78  # the crop, in shares of the cascade's window
_FEWEST_VOTES = 15  # to move a box that is known to hold a face
_PORTRAIT_SIZE = 72  # pixels in which a portrait is searched
_TIGHT = 0.95  # a window this large, against the picture, leaves nothing to trim


def crops(image: np.ndarray, boxes: np.ndarray | None = None) -> np.ndarray:
    """Cut faces out of a uint8 picture, grey or RGB.

    Parameters
    ----------
    boxes : array_like, shape (N, 4), optional
        Left, top, width and height, from `detect` or drawn roughly. Without them, or with the
        whole picture as the only box, the picture is one face.

    Returns
    -------
    ndarray of uint8, shape (N, CROP_SIZE, CROP_SIZE, 3)
    """
    picture = as_picture(image).convert("RGB")
    grey = picture.convert("L")
    if boxes is None or np.array_equal(boxes, [[0, 0, *picture.size]]):
        poses = [_in_portrait(grey)]
    else:
        poses = [_in_box(grey, box) for box in np.asarray(boxes, float)]
    faces = [cut(picture, pose, CROP_SIZE) for pose in poses]
    return np.array(faces, np.uint8).reshape(-1, CROP_SIZE, CROP_SIZE, 3)


def _in_box(grey: Image.Image, box: np.ndarray) -> Pose:
    size = np.array(grey.size)
    if not (
        box.shape == (4,)
        and (box[2:] >= 1).all()
        and (box[2:] <= 2 * size.max()).all()
        and (np.abs(box[:2] + box[2:] / 2 - size / 2) < (size + box[2:]) / 2).all()
    ):
        raise DataError(
            f"The box {box.tolist()} does not lie on a picture of {grey.width} by {grey.height}. "
            "Give a row of left, top, width and height for each face, in pixels."
        )
    left, top, width, height = box
    drawn = Pose(left + width / 2, top + height / 2, (width + height) / 2)
    votes, pose = polled(grey, drawn)
    return (pose if votes >= _FEWEST_VOTES else drawn).moved(0, _DOWN, _SCALE)


def _in_portrait(grey: Image.Image) -> Pose:
    """The face in a picture with room around it; or else the picture's middle square."""
    side = min(grey.size)
    kept = np.minimum(grey.size, 2 * side)
    corner, scale = (grey.size - kept) / 2, side / _PORTRAIT_SIZE
    size = tuple((kept / scale).round().astype(int))
    small = grey.resize(size, Image.Resampling.BILINEAR, (*corner, *(corner + kept)))
    for face in found(small, largest=_TIGHT * _PORTRAIT_SIZE)[:1]:
        x, y = corner + np.multiply(face[:2], scale)
        return Pose(x, y, face.side * scale, face.tilt).moved(0, _DOWN, _SCALE)
    return Pose(grey.width / 2, grey.height / 2, side)
