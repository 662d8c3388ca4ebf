"""The TOML files that users keep: rooms, tours and bindings. Each carries its format's version."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli_w

from stereoview.errors import SettingError
from stereoview.files import unwritable, written_whole
from stereoview.folders import user_folder

Stored = TypeVar("Stored")

VERSION = 1
MOST_BYTES = 10_000_000


def config_dir() -> Path:
    return user_folder("config")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise SettingError(f"{path} is past the limit of {MOST_BYTES:,} bytes for a TOML file.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingError(
            f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8."
        ) from error


def read_toml(path: Path, kind: type[Stored]) -> Stored:
    """Read a file into a struct. A fault names the file and the key."""
    text = read_text(path)
    try:
        document = _folded(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        hint = " In a path, write / for each backslash." * bool(re.search("hex|escape", str(error)))
        raise SettingError(f"{path} is not valid TOML: {error}.{hint}") from error
    except RecursionError:
        raise SettingError(f"{path} has brackets nested too deeply. Take some out.") from None
    except ValueError as error:
        raise SettingError(f"{path}: {error}.") from error
    if str(version := document.pop("version", None)) not in (str(VERSION), f"{VERSION}.0"):
        newer = isinstance(version, int) and version > VERSION
        cure = "Upgrade stereoview to open it." if newer else f"Begin it with: version = {VERSION}"
        raise SettingError(
            f"{path}: version is {'missing' if version is None else repr(version)}. {cure}"
        )
    try:
        return msgspec.convert(document, kind, strict=False)
    except msgspec.ValidationError as error:
        reason, _, key = str(error).partition(" - at ")
        key = re.sub(r"\[(\d+)]", lambda index: f" {int(index[1]) + 1}", key.strip("`$."))
        if reason.startswith("Expected `array`,"):
            reason += f". Write [[{key}]]" if "`object`" in reason else ". Put it in [ ]"
        raise SettingError(f"{path}: {key + ': ' if key else ''}{reason}.") from error


def _folded(value: Any) -> Any:
    """Keys, and a room's mode, in lower case."""
    if isinstance(value, dict):
        if twice := [key for key, n in Counter(map(str.lower, value)).items() if n > 1]:
            raise ValueError(f"{twice[0]} is given twice, once with capitals. Take one out")
        return {
            key.lower(): str(inner).lower() if key.lower() == "mode" else _folded(inner)
            for key, inner in value.items()
        }
    return [*map(_folded, value)] if isinstance(value, list) else value


def toml_text(document: dict[str, Any]) -> str:
    """TOML with each list of numbers on one line. Keys whose value is None are left out."""

    def present(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: present(inner) for key, inner in value.items() if inner is not None}
        return [*map(present, value)] if isinstance(value, list | tuple) else value

    def on_one_line(found: re.Match[str]) -> str:
        return re.sub(r",? ]", "]", " ".join(found[0].split()).replace("[ ", "["))

    text = tomli_w.dumps(present(document))
    return re.sub(r"(?m)(?<== )\[\n[-+\d.e,\s\[\]]*?^]$", on_one_line, text)


def write_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error
    with written_whole(path.resolve()) as scratch:
        scratch.write_text(text, "utf-8")
