"""Write files whole or not at all, and never over an input."""

import errno
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from stereoview.errors import SettingError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_SCRATCH = ".stereoview-partial-"
_ABANDONED_SECONDS = 86400
_PROBE_BYTES = 2**20

_unfinished: set[Path] = set()
_placing = threading.Lock()


def path_of(name: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. `Path.expanduser` raises for a name such as ~draft.csv."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def check_output(path: Path, suffixes: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot or must not be written, before any work is spent on it."""
    try:
        is_input = path.exists() and any(one.exists() and path.samefile(one) for one in inputs)
    except OSError as error:
        raise unwritable(path, error) from error
    if is_input:
        raise SettingError(f"{path} is an input, and is never overwritten. Choose another name.")
    if not path.name.lower().endswith(tuple(suffixes)):
        raise SettingError(f"Cannot write {path}: end its name in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise SettingError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    if path.is_dir() and path.suffix:
        raise SettingError(f"Cannot write {path}: a folder has that name. Choose another.")


def unused_name(stem: str, suffix: str) -> Path:
    """A name in the current folder that nothing has yet."""
    names = (Path(f"{stem}-{n}{suffix}" if n > 1 else stem + suffix) for n in count(1))
    return next(name for name in names if not name.exists())


def unwritable(what: object, error: OSError) -> SettingError:
    cure = " Make room there, or write somewhere else." * (error.errno in NO_ROOM)
    return SettingError(f"Cannot write {what}: {error.strerror or error}.{cure}")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has succeeded."""
    if not _unfinished.isdisjoint(path.parents):  # a part of something that is written whole
        yield path
        return
    with _scratch_folder(path.parent, path) as folder:
        # Libraries choose the format by the name's end.
        yield (scratch := folder / f"unfinished-{path.name[-20:]}")
        _flush(scratch)
        with suppress(OSError):  # there is no earlier file, or the disk keeps no permissions
            shutil.copymode(path, scratch)
        with _placing:
            scratch.replace(path)


@contextmanager
def written_together(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder. No file in it reaches `folder` until the block has succeeded."""
    is_new = not folder.is_dir()
    with _scratch_folder(folder.parent if is_new else folder, folder) as outer:
        (scratch := outer / "unfinished").mkdir()
        yield scratch
        for file in (files := sorted(scratch.iterdir())):
            _flush(file)
        with _placing:
            if is_new:
                scratch.replace(folder)
            else:
                for file in files:
                    file.replace(folder / file.name)


def discard_unfinished() -> None:
    """For a process that is about to end without unwinding. Nothing is placed after this."""
    _placing.acquire()
    for folder in [*_unfinished]:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _scratch_folder(parent: Path, target: Path) -> Iterator[Path]:
    _remove_abandoned(parent)
    try:
        folder = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=parent))
    except OSError as error:
        raise unwritable(target, error) from error
    _unfinished.add(folder)
    try:
        yield folder
    except (OSError, RuntimeError) as error:
        if isinstance(cause := _lack_of_room(folder) or error, OSError):
            raise unwritable(target, cause) from error
        raise
    finally:
        _remove(folder)
        _unfinished.discard(folder)


def _remove(folder: Path) -> None:
    with suppress(OSError):
        for file in filter(Path.is_file, folder.rglob("*")):
            os.truncate(file, 0)  # frees its room, even if a library still holds it open
    shutil.rmtree(folder, ignore_errors=True)


def _flush(file: Path, more: bytes = b"") -> None:
    """Onto the disk itself, so that a power cut leaves no empty file under the real name."""
    with file.open("ab") as opened:
        opened.write(more)
        opened.flush()
        os.fsync(opened.fileno())


def _lack_of_room(folder: Path) -> OSError | None:
    """NetCDF and ffmpeg do not say that a disk is full, so the system is asked by writing more."""
    try:
        for file in [*filter(Path.is_file, folder.rglob("*"))] or [folder / "probe"]:
            _flush(file, os.urandom(_PROBE_BYTES))
    except OSError as error:
        return error if error.errno in NO_ROOM else None
    return None


def _remove_abandoned(parent: Path) -> None:
    """What a killed process left behind."""
    with suppress(OSError):
        for folder in {*parent.glob(f"{_SCRATCH}*")} - _unfinished:
            touched = max(path.stat().st_mtime for path in (folder, *folder.rglob("*")))
            if time.time() - touched > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
