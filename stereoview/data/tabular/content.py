"""A table's bytes, within the limits on their size."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

import charset_normalizer

from stereoview.data.sources import damaged
from stereoview.errors import DataError

MOST_BYTES = 2_000_000_000
MOST_EXPANSION = 200  # real tables pack to between a third and a thirtieth
_ALWAYS_UNPACKED = 100_000_000
_BLOCK_BYTES = 2**13
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # what spreadsheets write


def most_unpacked(path: Path) -> int:
    return min(max(MOST_EXPANSION * path.stat().st_size, _ALWAYS_UNPACKED), MOST_BYTES)


def check_unpacked(path: Path, size: int) -> None:
    if size > most_unpacked(path):
        raise DataError(
            f"{path} unpacks past the limit of {most_unpacked(path):,} bytes for a file of its "
            "size. If it is a real table, save it as plain CSV, split by year."
        )


def check_bytes(files: list[Path], size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"{files[0]}{' with the other files' * (len(files) > 1)} is past the limit of "
            f"{MOST_BYTES:,} bytes. Open fewer years at a time."
        )


def text_of(path: Path) -> bytes:
    """A text file, plain or gzipped, as UTF-8 with a line feed ending each line."""
    data = _bytes_of(path).removeprefix(codecs.BOM_UTF8)
    if not _is_ascii(data):
        data = _recoded(data, path)
    if re.search(rb"\r[^\n]", data[:4096]):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data


def _is_ascii(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def _recoded(data: bytes, path: Path) -> bytes:
    # Blocks of plain ASCII say nothing of the encoding, and are most of a large table.
    blocks = (data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES))
    telling = b"".join(block for block in blocks if not _is_ascii(block))
    found = charset_normalizer.from_bytes(telling, cp_isolation=_ENCODINGS, threshold=1)
    if (best := found.best()) is None:
        raise damaged(path, "it is not text in UTF-8, UTF-16 or Windows-1252")
    # UTF-8 can score lower than its own garbling, but is never valid by chance.
    if "16" in best.encoding or not any("utf_8" in each.could_be_from_charset for each in found):
        data = data.decode(best.encoding, "replace").encode()
    if b"\0" not in data:
        return data
    # Fixed-width exports pad text with zeros. A failed copy leaves them in place of rows.
    if re.search(rb"\0{256}|\n\0|\0\Z", data):
        raise damaged(path, "it is not all text")
    return data.replace(b"\0", b"")


def _bytes_of(path: Path, most: int | None = None) -> bytes:
    try:
        if path.suffix.lower() != ".gz":
            with path.open("rb", buffering=0) as plain:
                check_bytes([path], plain.seek(0, 2))
                plain.seek(0)
                return plain.read(most or -1)
        with gzip.open(path) as packed:
            data = packed.read(most or most_unpacked(path) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(path, error) from error
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    check_unpacked(path, len(data))
    return data


def first_line(path: Path) -> str:
    """Enough of a file's start to tell its format."""
    return _bytes_of(path, 200).decode("utf-8-sig", "replace")


def tidy(text: str) -> str:
    """A cell without padding, or the marks that keep it text in a spreadsheet."""
    text = " ".join(text.split())
    if not text.isprintable():  # colour codes would reach the terminal in messages
        text = "".join(filter(str.isprintable, re.sub(r"\x1b\[[\d;]*m", "", text)))
    return text.removeprefix('="').lstrip("'").strip('"')
