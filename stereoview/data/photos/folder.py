"""The pictures in a folder and the folders in it, with their sidecars."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stereoview.data.sources import MOST_FILES, counting_order
from stereoview.errors import DataError

SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".heic", ".heif", ".hif")
# These are not read, but the user is told how many there are.
_OTHER_KINDS = ".avif", ".bmp", ".gif", ".jp2", ".jxl", ".psd", ".webp"
_RAW_KINDS = ".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"


class Entry(NamedTuple):
    name: str  # from the folder, with / between its parts
    sidecars: tuple[str, ...]
    stamp: str  # changes when it or a sidecar does


def shown(name: str) -> str:
    r"""A file's name as text. Bytes that are not UTF-8 are spelt out, as in \xe9."""
    return os.fsencode(name).decode(errors="backslashreplace")


def entries_in(folder: Path) -> tuple[list[Entry], dict[str, str]]:
    """Its pictures as people count them, and why any file or folder could not be looked at."""
    if not folder.is_dir():
        cause = f"{folder} is a file" if folder.exists() else f"There is no folder {folder}"
        raise DataError(f"{cause}. Name the folder that holds the pictures.")
    found, skipped, others = list[Entry](), dict[str, str](), Counter[str]()
    for above, files in _walk(folder, skipped):
        sidecars = {name.lower(): name for name in files if name.lower().endswith(".xmp")}
        for name, file in files.items():
            if not (lower := name.lower()).endswith(SUFFIXES):
                others[lower[lower.rfind(".") :]] += 1
                continue
            spellings = f"{lower}.xmp", f"{lower.rpartition('.')[0]}.xmp"
            beside = [sidecars[key] for key in spellings if key in sidecars]
            beside = [other for other in beside if files[other].is_file()]
            try:
                stamp = " ".join(_stamp(files[each]) for each in (name, *beside))
                if file.is_file():
                    found.append(Entry(above + name, tuple(above + b for b in beside), stamp))
                else:  # a pipe would be read for ever
                    skipped[above + name] = "not an ordinary file"
            except OSError as error:
                skipped[above + name] = f"cannot be opened: {error.strerror}"
        if len(found) > MOST_FILES:
            raise DataError(
                f"{folder} is past the limit of {MOST_FILES:,} pictures. Name a folder inside it."
            )
    for kind in filter(others.get, (*_OTHER_KINDS, *_RAW_KINDS)):
        skipped[f"*{kind}"] = f"{others[kind]:,} of a kind that is not read. Export them as JPEG"
    return sorted(found, key=lambda entry: (counting_order(entry.name), entry.name)), skipped


def pictures_in(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in entries_in(folder)[0]]


def _stamp(file: os.DirEntry[str]) -> str:
    # Programs that write tags often keep the size and put the time of modification back.
    status = file.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _walk(folder: Path, skipped: dict[str, str]) -> Iterator[tuple[str, dict[str, os.DirEntry]]]:
    """Hidden names, Synology's previews and links to folders are passed over."""
    waiting = [""]
    while waiting:
        above = waiting.pop()
        try:
            with os.scandir(folder / above) as listing:
                inside = {e.name: e for e in listing if e.name[0] != "." and e.name != "@eaDir"}
        except OSError as error:
            skipped[above or "."] = f"cannot be opened: {error.strerror}"
            continue
        folders = [name for name, entry in inside.items() if entry.is_dir(follow_symlinks=False)]
        waiting += [f"{above}{name}/" for name in folders]
        yield above, {name: inside[name] for name in inside.keys() - folders}
