"""Bring a folder's index up to date, and give what it holds."""

import io
import logging
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from stereoview.data.photos.folder import Entry, entries_in, shown
from stereoview.data.photos.index import DamagedIndexError, Index
from stereoview.data.photos.pixels import THUMBNAIL, decode
from stereoview.data.photos.record import Finder, Reading, Record, read_photo
from stereoview.errors import DataError, StereoviewError
from stereoview.workers import Progress, spread

log = logging.getLogger(__name__)

_SAVE_SECONDS = 1  # the most work that a kill loses


@dataclass(frozen=True, eq=False)
class Scan:
    """A folder's pictures, numbered in the order of their names; and their faces, likewise."""

    folder: Path
    index: Index
    names: list[str]
    records: list[Record]
    skipped: dict[str, str]  # the reason for each file
    face_keys: list[str]  # of each picture, if faces were looked for
    face_photos: np.ndarray  # the picture that each face is in
    face_boxes: np.ndarray  # (faces, 4): left, top, right and bottom, as shares of it

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """file, time, utc_offset, lat, lon, width, height, tags and faces."""
        records = self.records
        seconds = np.array([record.seconds for record in records], float)
        lat, lon = np.array([record.place or (np.nan, np.nan) for record in records]).T
        width, height = np.array([record.size for record in records]).T
        return pd.DataFrame(
            {
                "file": [*map(shown, self.names)],
                "time": (1000 * seconds).round().astype("datetime64[ms]"),
                "utc_offset": np.array([record.offset for record in records], float),
                "lat": lat,
                "lon": lon,
                "width": width,
                "height": height,
                "tags": [list(record.tags) for record in records],
                "faces": np.bincount(self.face_photos, minlength=len(self)),
            }
        )

    @cached_property
    def histograms(self) -> np.ndarray:
        joined = b"".join(record.histogram for record in self.records)
        return np.frombuffer(joined, np.float32).reshape(len(self), -1)

    def path(self, photo: int) -> Path:
        return self.folder / self.names[photo]

    def thumbnail(self, photo: int) -> np.ndarray:
        """RGB and upright, and at most 256 pixels a side."""
        try:
            jpeg = self.index.thumbnail(self.records[photo].digest)
            return np.asarray(Image.open(io.BytesIO(jpeg)))
        except (StereoviewError, OSError):  # the cache has been emptied meanwhile
            return self.picture(photo, THUMBNAIL)

    def picture(self, photo: int, side: int | None = None) -> np.ndarray:
        """RGB and upright, from the file itself: whole, or at most `side` pixels a side."""
        try:
            return np.asarray(decode(self.path(photo), side).image)
        except DataError as error:
            raise DataError(f"{shown(self.names[photo])}: {error}.") from error

    def crops(self, faces: Iterable[int] | None = None) -> np.ndarray:
        """The pictures of some faces, or of all, at one size."""
        return self._of_faces("crops", faces)

    def features(self, faces: Iterable[int] | None = None) -> np.ndarray:
        return self._of_faces("features", faces)

    def _of_faces(self, what: str, faces: Iterable[int] | None) -> np.ndarray:
        rows = np.arange(len(self.face_photos)) if faces is None else np.fromiter(faces, int)
        photos, slots = np.unique(self.face_photos[rows], return_inverse=True)
        kept = getattr(self.index, what)(self.face_keys[photo] for photo in photos)
        within = rows - np.searchsorted(self.face_photos, self.face_photos[rows])
        return np.array([kept[slot][place] for slot, place in zip(slots, within, strict=True)])


def scan(folder: Path, finder: Finder | None = None, progress: Progress = None) -> Scan:
    """Only files that are new or changed are read. Those that cannot be are named in a warning."""
    entries, skipped = entries_in(folder)
    index = Index(folder)
    records, boxes = dict[str, Record](), dict[str, bytes]()
    if entries or index.path.exists():
        with index.updating():
            try:
                records, boxes = _updated(index, folder, entries, finder, progress)
            except DamagedIndexError:
                records, boxes = _updated(index, folder, entries, finder, progress)
    skipped |= {name: record.problem for name, record in records.items() if record.problem}
    skipped = {shown(name): reason for name, reason in skipped.items()}
    for name, reason in skipped.items():
        log.warning("Skipped %s: %s.", printable(name), reason)
    records = {name: record for name, record in records.items() if not record.problem}
    for name, record in records.items():
        if record.warning:
            log.warning("%s: %s.", printable(shown(name)), printable(record.warning))
    if not records:
        raise DataError(
            f"{folder} holds no picture that can be read. Name a folder of JPEG, PNG, TIFF or "
            "HEIC files."
        )
    keys = [*map(finder.key, records.values())] if finder else []
    found = [boxes[key] for key in keys]
    photos = np.repeat(np.arange(len(keys)), [len(each) // 16 for each in found]).astype(int)
    face_boxes = np.frombuffer(b"".join(found), np.float32).reshape(-1, 4)
    return Scan(
        folder.absolute(), index, [*records], [*records.values()], skipped, keys, photos, face_boxes
    )


def printable(text: str) -> str:
    """With what would steer a terminal spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _updated(
    index: Index, folder: Path, entries: list[Entry], finder: Finder | None, progress: Progress
) -> tuple[dict[str, Record], dict[str, bytes]]:
    records = index.records()
    boxes = index.boxes() if finder else {}

    def is_current(entry: Entry) -> bool:
        record = records.get(entry.name)
        if record is None or record.stamp != entry.stamp:
            return False
        return not finder or bool(record.problem) or finder.key(record) in boxes

    stale = [entry for entry in entries if not is_current(entry)]
    readings = spread(partial(read_photo, folder, finder, boxes), stale, None, progress, light=True)
    batch, saved = dict[str, Reading](), time.monotonic()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # of odd EXIF, without the file's name
        for entry, reading in zip(stale, readings, strict=True):
            batch[entry.name], records[entry.name] = reading, reading.record
            if entry is stale[-1] or time.monotonic() - saved > _SAVE_SECONDS:
                index.add(batch, finder)
                batch, saved = {}, time.monotonic()
    gone = records.keys() - {entry.name for entry in entries}
    if gone or stale:
        index.drop(gone, finder)
        boxes = index.boxes() if finder else {}
    return {entry.name: records[entry.name] for entry in entries}, boxes
