"""All that is kept of one picture, and the reading of it."""

import hashlib
import io
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from PIL import Image

from stereoview.data.photos import exif, xmp
from stereoview.data.photos.folder import Entry, shown
from stereoview.data.photos.pixels import (
    THUMBNAIL,
    Decoded,
    UnusableError,
    decode,
    histogram,
    reduced,
)
from stereoview.data.photos.xmp import Box
from stereoview.errors import DataError, StereoviewError

_EPOCH = datetime(1970, 1, 1)


class Record(msgspec.Struct, array_like=True, gc=False):
    stamp: str
    problem: str = ""  # why it is skipped; nothing below is then known
    digest: str = ""  # of the file's bytes
    size: tuple[int, int] = (0, 0)
    histogram: bytes = b""  # float32
    look: bytes = b""  # 8 × 8 greys, by which it is known again when its bytes have changed
    seconds: float | None = None  # on the camera's clock, since 1970
    offset: float | None = None
    place: tuple[float, float] | None = None
    tags: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    regions: tuple[tuple[str, Box], ...] = ()
    warning: str = ""


class Faces(NamedTuple):
    boxes: np.ndarray  # (faces, 4), each a `Box`
    crops: np.ndarray
    features: np.ndarray


@dataclass(frozen=True)
class Finder:
    """A way of finding faces, from an upright RGB picture and the boxes that its XMP marks."""

    name: str
    version: str  # faces are found anew when it changes
    side: Callable[[], int]  # the longest that a picture need be
    find: Callable[[np.ndarray, list[Box]], Faces]

    def key(self, record: Record) -> str:
        """Equal for pictures that must give the same faces."""
        marked = "".join(f" {edge:.3f}" for _, box in record.regions for edge in box)
        return f"{record.digest} {self.name} {self.version}{marked}"


class Reading(NamedTuple):
    record: Record
    thumbnail: bytes = b""
    faces: Faces | None = None


def read_photo(folder: Path, finder: Finder | None, known: Container[str], entry: Entry) -> Reading:
    """Faces are not looked for again where their key is `known`, as after a move."""
    path = folder / entry.name
    side = max(finder.side(), THUMBNAIL) if finder else THUMBNAIL
    try:
        decoded = decode(path, side)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except (StereoviewError, OSError) as error:
        # With no stamp it is tried again, once the extra is installed or the disk is back.
        return Reading(Record(entry.stamp * isinstance(error, UnusableError), str(error)))
    small = reduced(decoded.image, THUMBNAIL)
    look = small.convert("L").resize((8, 8), Image.Resampling.BOX).tobytes()
    record = Record(entry.stamp, "", digest, decoded.size, histogram(small).tobytes(), look)
    _describe(record, decoded, [folder / name for name in entry.sidecars])
    small.save(thumbnail := io.BytesIO(), "JPEG", quality=85, comment=b"", xmp=b"")
    faces = None
    if finder and finder.key(record) not in known:
        faces = finder.find(np.asarray(decoded.image), [box for _, box in record.regions])
    return Reading(record, thumbnail.getvalue(), faces)


def _describe(record: Record, decoded: Decoded, sidecars: list[Path]) -> None:
    packets = []
    for source in (*sidecars, None):
        try:
            packets.append(
                xmp.read_packet(_start_of(source) if source else decoded.xmp, decoded.orientation)
            )
        except (DataError, OSError) as error:
            record.warning = f"{shown(source.name) if source else 'its XMP'} is left out ({error})"
    tags = decoded.exif
    moments = exif.taken(tags), *(packet.moment for packet in packets), exif.last_resort(tags)
    if moment := next(filter(None, moments), None):
        record.seconds, record.offset = (moment.clock - _EPOCH).total_seconds(), moment.offset
    record.place = next(filter(None, (exif.position(tags), *(p.place for p in packets))), None)
    record.tags = _distinct([*(tag for p in packets for tag in p.tags), *exif.keywords(tags)])
    record.names = _distinct(name for packet in packets for name in packet.names)
    record.regions = next((tuple(packet.regions) for packet in packets if packet.regions), ())


def _start_of(sidecar: Path) -> bytes:
    with sidecar.open("rb") as file:
        return file.read(xmp.MOST_BYTES + 1)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for text in filter(None, map(str.strip, texts)):
        first.setdefault(text.casefold(), text)
    return tuple(first.values())
