"""Write files whole or not at all, and never over an input."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from stereoview.errors import SettingError


def check_output(path: Path, suffixes: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot or must not be written, before any work is spent on it."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise SettingError(f"{path} is an input, and is never overwritten. Choose another name.")
    if not path.name.lower().endswith(tuple(suffixes)):
        raise SettingError(f"Cannot write {path}: end its name in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise SettingError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")


def unused_name(stem: str, suffix: str) -> Path:
    """A name in the current folder that nothing has yet."""
    names = (Path(f"{stem}-{n}{suffix}" if n > 1 else stem + suffix) for n in count(1))
    return next(name for name in names if not name.exists())


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has succeeded."""
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
            scratch = Path(folder, path.name)
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise SettingError(f"Cannot write {path}: {error.strerror or error}.") from error
