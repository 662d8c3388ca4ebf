"""The last view of the window, kept on disk so that a talk survives a crash."""

from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from stereoview.errors import SettingError
from stereoview.options import options_of
from stereoview.scene.settings import Settings
from stereoview.scene.tour import Data
from stereoview.stored import VERSION, read_toml, toml_text, write_text


class Resume(msgspec.Struct, forbid_unknown_fields=True):
    data: Data
    settings: dict[str, Any]
    tour: str | None = None
    stop: int | None = None


def _path() -> Path:
    return platformdirs.user_state_path("stereoview", appauthor=False) / "resume.toml"


def save_resume(data: Data, settings: Settings, tour: Path | None, stop: int | None) -> None:
    state = Resume(
        data.found_from(Path.cwd()),
        settings.as_toml(options_of(Settings)),
        str(tour.absolute()) if tour else None,
        stop,
    )
    write_text(_path(), toml_text({"version": VERSION} | msgspec.to_builtins(state)))


def load_resume() -> Resume:
    if not _path().exists():
        raise SettingError("There is no view to resume. Open a file with `stereoview view FILE`.")
    return read_toml(_path(), Resume)
