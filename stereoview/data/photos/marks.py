"""Who the user has said each face is, kept as JSON in their data folder.

A mark is tied to a picture's contents, so it outlives the index and follows a file that moves.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import msgspec
import numpy as np
from filelock import FileLock

from stereoview.data.photos.folder import shown
from stereoview.data.photos.scan import Scan
from stereoview.data.photos.xmp import Box
from stereoview.errors import SettingError
from stereoview.folders import user_folder
from stereoview.stored import write_text

VERSION = 1
_SAME_LOOK = 2  # levels of 255


class Mark(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    digest: str
    file: str  # its name alone, which with `look` finds a picture whose bytes have changed
    look: bytes
    box: Box | None = None
    called: str = ""  # in place of a box: a name in the picture's XMP that belongs to no face
    name: str = ""
    group: str = ""  # in place of a name: equal for the faces of one person


class _Header(msgspec.Struct):
    version: int


class _File(_Header):
    marks: list[Mark]


def marks_path() -> Path:
    return user_folder("data") / "photos/people.json"


def read_marks() -> list[Mark]:
    """Oldest first. A file that cannot be understood is left as it is."""
    path = marks_path()
    try:
        text = path.read_bytes()
        if (version := msgspec.json.decode(text, type=_Header).version) != VERSION:
            raise SettingError(f"{path}: version is {version}. Upgrade stereoview to open it.")
        return msgspec.json.decode(text, type=_File).marks
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise SettingError(
            f"Cannot read the names of people in {path}: {error}. Mend it, or move it away to "
            "begin again."
        ) from error


def change_marks(change: Callable[[list[Mark]], list[Mark]]) -> list[Mark]:
    """Read, change and write under a lock, so that no other run's edits are lost."""
    path = marks_path()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            marks = change(read_marks())
            lines = b",\n".join(map(msgspec.json.encode, marks)).decode()
            write_text(path, f'{{"version": {VERSION}, "marks": [\n{lines}\n]}}\n')
    except OSError as error:
        raise SettingError(f"Cannot write {path}: {error.strerror}.") from error
    return marks


def blank_mark(scan: Scan, photo: int) -> Mark:
    record = scan.records[photo]
    return Mark(record.digest, shown(PurePosixPath(scan.names[photo]).name), record.look)


def marked_photos(scan: Scan, marks: list[Mark]) -> Iterator[tuple[Mark, int]]:
    """Each mark with each of the folder's pictures that it was made on."""
    by_digest, by_file = defaultdict(list), defaultdict(set)
    for photo, name in enumerate(scan.table.file.tolist() if marks else ()):
        by_digest[scan.records[photo].digest].append(photo)
        by_file[name.rpartition("/")[2]].add(photo)
    for mark in marks:
        copies, namesakes = by_digest.get(mark.digest, []), by_file.get(mark.file, set())
        photos = [photo for photo in copies if photo in namesakes] or copies
        photos = photos or [p for p in namesakes if _look_alike(mark.look, scan.records[p].look)]
        yield from ((mark, photo) for photo in photos)


def _look_alike(one: bytes, other: bytes) -> bool:
    return len(one) == len(other) and np.abs(np.subtract([*one], [*other])).max() <= _SAME_LOOK
