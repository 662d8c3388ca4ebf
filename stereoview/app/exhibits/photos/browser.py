"""The browser as Python sees it."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stereoview.albums import Scanning
from stereoview.analysis.photos.album import Album, load_photos
from stereoview.app.exhibits.host import Host
from stereoview.app.exhibits.photos.board import Board
from stereoview.app.exhibits.photos.exhibit import PhotoExhibit
from stereoview.app.exhibits.photos.islands import Glider
from stereoview.app.exhibits.photos.talk import PhotoTalk
from stereoview.app.export import SUFFIXES
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.options import options_of
from stereoview.scene.browsing import BrowserSettings
from stereoview.scene.tour import Data
from stereoview.workers import Progress


class PhotoBrowser(Host[BrowserSettings, Board]):
    """Browse a folder's pictures by time, place, colour, faces and tags.

    Parameters
    ----------
    photos
        A folder, or what `load_photos` gives.
    tour : path, optional
        A tour to open at its first stop. New stops are added to it, and it is made if need be.
    **settings
        Those in docs/browser.md, those of the camera, the output and the window, and the options of
        `stereoview.photos`.
    """

    def __init__(
        self,
        photos: str | PathLike[str] | Album,
        *,
        tour: str | PathLike[str] | None = None,
        data: Data | None = None,
        **settings: Any,
    ) -> None:
        scanning = {name: settings.pop(name) for name in options_of(Scanning) if name in settings}
        person = BrowserSettings().but(**settings).browser.person  # refused before any file is read
        if isinstance(photos, Album) and scanning:
            raise SettingError(f"{next(iter(scanning))} is for reading. Give it to load_photos.")
        album = photos if isinstance(photos, Album) else load_photos(photos, **scanning)
        if person is not None:
            album.person(person)
        data = data or Data((str(album.scan.folder),), reading=scanning)
        self._glider: Glider | None = None
        self._filmed: Board | None = None
        super().__init__(exhibit := PhotoExhibit(album), tour=tour, data=data, **settings)
        plain = super()._talk
        self._open = PhotoTalk(exhibit, plain.settings, data, plain.tour)
        self._open.stop = plain.stop

    @property
    def _talk(self) -> PhotoTalk:
        return super()._talk  # type: ignore[return-value]

    @property
    def album(self) -> Album:
        """With the edits that were made in the window."""
        return self._talk.exhibit.shelf.album

    @property
    def table(self) -> pd.DataFrame:
        """What `stereoview.photos` gives for the present weights and cut."""
        grouping = self._talk.exhibit.select(self.settings).grouping
        return self.album.report(grouping, self.settings.cutting)

    def show(self) -> None:
        """Open the window, and return when it is closed. What was changed there is kept."""
        from stereoview.app.exhibits.photos.window import PhotoLoop

        PhotoLoop(talk := self._talk).run()
        talk.exhibit.is_naming, talk.typing = False, None

    def save(self, path: str | PathLike[str], progress: Progress = None, **options: Any) -> None:
        """Write a picture or a movie, by the name's ending, but never over one of the photos."""
        scan = self.album.scan
        originals = (scan.folder / name for name in (*scan.names, *scan.skipped))
        check_output(Path(path), SUFFIXES, originals)
        super().save(path, progress, **options)

    def _content(self, settings: BrowserSettings, progress: Progress = None) -> Board:
        return self._filmed or super()._content(settings, progress)

    def _phase(self, settings: BrowserSettings, seconds: float) -> object:
        """In a movie, the pictures glide by its clock."""
        assert self._glider
        self._filmed = self._glider.at(super()._content(settings), seconds)
        return self._filmed

    def _pictures(
        self, frames: list[BrowserSettings], fps: float, progress: Callable[[float], object] | None
    ) -> Iterator[np.ndarray]:
        self._glider = Glider()
        try:
            yield from super()._pictures(frames, fps, progress)
        finally:
            self._glider = self._filmed = None
