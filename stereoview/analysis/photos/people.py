"""Who is in each photo: the grouping of faces, under the names in XMP and the user's marks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.spatial.distance import cdist

from stereoview.data.photos.marks import Mark, blank_mark, marked_photos
from stereoview.data.photos.scan import Scan
from stereoview.data.photos.xmp import Box

SAME_FACE = 0.5  # of the smaller box, shared
_MOST_COMPARED = 200


class Who(NamedTuple):
    """A person's name, or else what marks their faces as one person's."""

    name: str = ""
    group: str = ""


def overlaps(box: Box, boxes: np.ndarray) -> np.ndarray:
    """The share of the smaller of two boxes that lies in both, for `box` and each of `boxes`."""
    sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    least = np.minimum(areas, (box[2] - box[0]) * (box[3] - box[1]))
    return sides.clip(0).prod(axis=1) / np.maximum(least, 1e-9)


@dataclass(frozen=True, eq=False)
class Sightings:
    """Each face, and after those each name in a photo's XMP that belongs to none of its faces."""

    scan: Scan
    photos: np.ndarray
    called: list[str]  # by XMP, or empty

    @classmethod
    def of(cls, scan: Scan) -> "Sightings":
        faces = cls(scan, scan.face_photos, [""] * len(scan.face_photos))
        photos, called = faces.photos.tolist(), faces.called
        for photo, record in enumerate(scan.records):
            if not record.names:
                continue
            rows = faces._faces_in(photo)
            for name, box in record.regions:
                if name and (face := faces._face_at(photo, box)) is not None:
                    called[face] = name
            placed = {called[face].casefold() for face in rows}
            left = [name for name in record.names if name.casefold() not in placed]
            if len(left) == 1 == len(unnamed := [face for face in rows if not called[face]]):
                called[unnamed[0]] = left.pop()
            photos += [photo] * len(left)
            called += left
        return cls(scan, np.array(photos, int), called)

    @cached_property
    def _starts(self) -> list[int]:
        return np.searchsorted(self.scan.face_photos, np.arange(len(self.scan) + 1)).tolist()

    @cached_property
    def _boxes(self) -> list[Box]:
        return [*map(tuple, self.scan.face_boxes.astype(float).round(4).tolist())]

    def _faces_in(self, photo: int) -> range:
        return range(*self._starts[photo : photo + 2])

    def _face_at(self, photo: int, box: Box) -> int | None:
        rows = self._faces_in(photo)
        if box in (boxes := self._boxes[rows.start : rows.stop]):
            return rows[boxes.index(box)]
        shared = overlaps(box, self.scan.face_boxes[rows])
        return rows[shared.argmax()] if shared.max(initial=0) >= SAME_FACE else None

    def marked(self, marks: list[Mark]) -> Iterator[tuple[Mark, int]]:
        """Each mark with each sighting that it was made on."""
        # Faces too, since a name has none only as long as faces are not looked for.
        mentions = {(self.photos[row], name): row for row, name in enumerate(self.called) if name}
        for mark, photo in marked_photos(self.scan, marks):
            row = self._face_at(photo, mark.box) if mark.box else mentions.get((photo, mark.called))
            if row is not None:
                yield mark, row

    def mark(self, row: int, who: Who) -> Mark:
        mark = replace(blank_mark(self.scan, self.photos[row]), **who._asdict())
        if row < len(self._boxes):
            return replace(mark, box=self._boxes[row])
        return replace(mark, called=self.called[row])


def identify(
    sightings: Sightings, groups: np.ndarray, marks: list[Mark]
) -> tuple[np.ndarray, list[Who]]:
    """A person's number for each sighting, from 0 for the one seen most; and who each is.

    The user's marks come first, then names in XMP. Any other face goes with the nearest such face
    of its automatic group, if there is one.
    """
    known = {row: Who(name) for row, name in enumerate(sightings.called) if name}
    known |= {row: Who(mark.name, mark.group) for mark, row in sightings.marked(marks)}
    members = defaultdict(list)
    for face, group in enumerate(groups.tolist()):
        members[group].append(face)
    keys: dict[int, Who | int] = {row: Who(w.name.casefold(), w.group) for row, w in known.items()}
    for group, faces in members.items():
        sure, rest = [f for f in faces if f in known], [f for f in faces if f not in known]
        if rest and len({keys[face] for face in sure}) > 1:
            keys |= _by_nearest(sightings.scan, rest, sure, keys)
        else:
            keys |= dict.fromkeys(rest, keys[sure[0]] if sure else group)
    rows_of = defaultdict(list)
    for row in range(len(sightings.photos)):
        rows_of[keys[row]].append(row)
    labels, who = np.empty(len(sightings.photos), int), []
    for person, rows in enumerate(sorted(rows_of.values(), key=len, reverse=True)):
        labels[rows] = person
        who.append(next((known[row] for row in rows if row in known), Who()))
    return labels, who


def _by_nearest(
    scan: Scan, faces: list[int], sure: list[int], keys: dict[int, Who | int]
) -> dict[int, Who | int]:
    of_each = defaultdict(list)
    for face in sure:
        of_each[keys[face]].append(face)
    some = [face for own in of_each.values() for face in own[:: len(own) // _MOST_COMPARED + 1]]
    nearest = cdist(scan.features(faces), scan.features(some)).argmin(axis=1)
    return {face: keys[some[at]] for face, at in zip(faces, nearest, strict=True)}
