"""The last view of the window, kept on disk so that a talk survives a crash."""

import logging
import math
from pathlib import Path
from typing import Any

import msgspec

from stereoview.app.asking import Asking
from stereoview.app.session import Session
from stereoview.errors import SettingError, StereoviewError
from stereoview.folders import user_folder
from stereoview.options import options_of
from stereoview.scene.settings import Settings
from stereoview.scene.tour import Data
from stereoview.stored import VERSION, read_toml, toml_text, write_text

log = logging.getLogger(__name__)

_EVERY = 0.5  # seconds


class Resume(msgspec.Struct, forbid_unknown_fields=True):
    data: Data
    settings: dict[str, Any]
    tour: str | None = None
    stop: int | None = None


def _path() -> Path:
    return user_folder("state") / "resume.toml"


def save_resume(data: Data, settings: Settings, tour: Path | None, stop: int | None) -> None:
    state = Resume(
        data.found_from(Path.cwd()),
        settings.as_toml(options_of(Settings)),
        str(tour.absolute()) if tour else None,
        stop,
    )
    write_text(_path(), toml_text({"version": VERSION} | msgspec.to_builtins(state)))


class Bookmark:
    """Keeps a session's view on disk. It writes in the background, so no frame waits for a disk."""

    def __init__(self, session: Session) -> None:
        self._session, self._job = session, Asking[None](lambda: None)
        self._kept_at, self._has_warned = -math.inf, False

    def keep(self, now: float) -> None:
        if now - self._kept_at > _EVERY:
            self._kept_at, view = now, self._view()
            self._job.answer(view, lambda _: self._write(*view), 0)

    def finish(self) -> None:
        """Return once the last view is written."""
        self._job.close()
        self._write(*self._view())

    def _view(self) -> tuple[Settings, Path | None, int | None]:
        session = self._session
        return session.settings, session.tour.path if session.tour else None, session.stop

    def _write(self, settings: Settings, tour: Path | None, stop: int | None) -> None:
        try:
            if self._session.data.files:
                save_resume(self._session.data, settings, tour, stop)
        except StereoviewError as error:
            if not self._has_warned:
                log.warning("--resume may not return here. %s", error)
            self._has_warned = True


def load_resume() -> Resume:
    if not _path().exists():
        raise SettingError("There is no view to resume. Open a file with `stereoview view FILE`.")
    return read_toml(_path(), Resume)
