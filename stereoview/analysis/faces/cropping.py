"""Faces cut out alike: upright, and of one size."""

import numpy as np

from stereoview.analysis.faces.poses import Pose, as_picture, cut, poll

CROP_SIZE = 64


def crops(image: np.ndarray, boxes: np.ndarray | None = None) -> np.ndarray:
    """Cut out faces, as (N, CROP_SIZE, CROP_SIZE, 3) uint8. With no boxes, the picture is one."""
    picture = as_picture(image).convert("RGB")
    if boxes is None or np.array_equal(boxes, [[0, 0, *picture.size]]):
        return np.array(picture.resize((CROP_SIZE, CROP_SIZE)))[None]
    grey = picture.convert("L")
    poses = [poll(grey, Pose(x + w / 2, y + h / 2, (w + h) / 2))[1] for x, y, w, h in boxes]
    faces = [cut(picture, pose.moved(0, 0.08, 0.75), CROP_SIZE) for pose in poses]
    return np.array(faces, np.uint8).reshape(-1, CROP_SIZE, CROP_SIZE, 3)
