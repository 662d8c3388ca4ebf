"""The faces of a folder, found and grouped once and then kept in its index.

`analysis.faces` takes seconds to import, so it is left until there is work for it.
"""

import hashlib

import numpy as np

from stereoview.albums import Scanning
from stereoview.analysis.photos.keeping import version_of
from stereoview.analysis.photos.people import SAME_FACE, overlaps
from stereoview.data.photos.record import Faces, Finder
from stereoview.data.photos.scan import Scan
from stereoview.data.photos.xmp import Box
from stereoview.errors import SettingError

_MOST_MARKED = 200  # regions taken from one picture's XMP
_LEAST_SIDE = 8  # pixels


def finder_for(scanning: Scanning) -> Finder | None:
    if not scanning.faces:
        if scanning != Scanning(faces=False):
            raise SettingError("cropped_faces, face_distance and people need faces. Drop one.")
        return None
    if scanning.cropped_faces:
        return Finder("cropped", version_of("faces"), _side, _whole)
    return Finder("detected", version_of("faces"), _side, _detected)


def _side() -> int:
    from stereoview.analysis.faces import DETECT_SIZE

    return DETECT_SIZE


def _whole(image: np.ndarray, marked: list[Box]) -> Faces:
    from stereoview.analysis import faces

    crops = faces.crops(image)
    return Faces(np.array([[0, 0, 1, 1]]), crops, faces.describe(crops))


def _detected(image: np.ndarray, marked: list[Box]) -> Faces:
    """Those that the detector finds, and those that it misses but XMP marks."""
    from stereoview.analysis import faces

    size = np.tile(image.shape[1::-1], 2)
    found = faces.detect(image)
    boxes = np.hstack([found[:, :2], found[:, :2] + found[:, 2:]]) / size
    for box in marked[:_MOST_MARKED]:
        corner, far = (size * box).round().astype(int).reshape(2, 2)
        if min(far - corner) >= _LEAST_SIDE and overlaps(box, boxes).max(initial=0) < SAME_FACE:
            found, boxes = np.vstack([found, [*corner, *far - corner]]), np.vstack([boxes, box])
    order = np.argsort(boxes[:, 0], kind="stable")
    crops = faces.crops(image, found[order])
    return Faces(boxes[order], crops, faces.describe(crops))


def groups_of(scan: Scan, scanning: Scanning) -> np.ndarray:
    """A number for each face, equal for those that seem to be one person's."""
    count = len(scan.face_photos)
    if count < 2:
        return np.zeros(count, int)
    keys = [scan.face_keys[photo] for photo in scan.face_photos.tolist()]
    inputs = hashlib.sha256(f"{scanning.people} {' '.join(keys)}".encode()).hexdigest()
    name = f"people {scanning.cropped_faces} {scanning.face_distance}"
    if (groups := scan.index.result(name, inputs)) is None:
        from stereoview.analysis.faces import people

        asked = scanning.people and min(scanning.people, count)
        groups = people(scan.features(), scanning.face_distance, asked, pictures=scan.face_photos)
        scan.index.keep(name, inputs, groups)
    return groups
