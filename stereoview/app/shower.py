"""What the viewer and the exhibits offer Python alike: settings, pictures and movies."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Self

import numpy as np
from PIL import Image

from stereoview.app import movie
from stereoview.app.export import PICTURE_SUFFIXES, SUFFIXES, save_picture
from stereoview.app.staging import Moment
from stereoview.app.talk import Talk
from stereoview.errors import SettingError, StereoviewError
from stereoview.files import check_output
from stereoview.options import updated
from stereoview.render.offscreen import Offscreen
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Movie, Showing
from stereoview.scene.tour import Data, Shown, Tour, load_tour
from stereoview.workers import Progress


def opened_tour(name: str | PathLike[str] | None, data: Data, kind: type[Showing]) -> Tour | None:
    """The tour in a file, or an empty one that will be written there."""
    if name is None:
        return None
    path = Path(name).absolute()
    return load_tour(path, kind) if path.exists() else Tour(path, data, exhibit=kind.exhibit)


class Shower(ABC, Generic[Shown]):
    """`typed` are the settings that were asked for, which hold over a tour's first stop."""

    def __init__(self, typed: dict[str, Any]) -> None:
        self._offscreen = Offscreen()
        weakref.finalize(self, self._offscreen.close).atexit = False
        if self._talk.stops:
            self.go_to(1)
            self.set(**typed)

    @property
    @abstractmethod
    def _talk(self) -> Talk[Shown]:
        """Raises once it is closed."""

    @abstractmethod
    def show(self) -> None:
        """Open the window, and return when it is closed."""

    @abstractmethod
    def _frame(self, settings: Shown, moment: Moment) -> Frame: ...

    @abstractmethod
    def _prepare(self, settings: Shown, progress: Progress) -> None:
        """Do a picture's slow work."""

    @abstractmethod
    def _movie_frames(self, wanted: Movie) -> list[Shown]: ...

    def _phase(self, settings: Shown, seconds: float) -> object:
        """What makes two pictures of the same settings differ."""
        return None

    @property
    def settings(self) -> Shown:
        """The present settings, read by name: `viewer.settings["mode"]`."""
        return self._talk.settings

    def set(self, **settings: Any) -> None:
        """Change settings. If one is refused, none changes."""
        self._talk.set(**settings)

    def go_to(self, stop: int) -> None:
        """Take the view of one of the tour's stops, counted from 1."""
        session = self._talk
        if not 1 <= stop <= len(session.stops):
            raise SettingError(f"There is no stop {stop}: the tour has {len(session.stops)}.")
        session.settings, session.stop = session.view_at(stop - 1), stop - 1

    def frame(self, draft: bool = False) -> Frame:
        """The present picture as plain drawables, before OpenGL."""
        return self._frame(self.settings, Moment(draft))

    def snapshot(self, draft: bool = False) -> np.ndarray:
        """The finished picture as (height, width, 3) bytes, top row first. It needs no display.

        With `draft`, the coarser picture that the window shows during a drag.
        """
        return self._pixels(self.settings, Moment(draft))

    def save(
        self,
        path: str | PathLike[str],
        progress: Callable[[float], object] | None = None,
        **options: Any,
    ) -> None:
        """Write a picture (PNG, JPEG, JPS) or a movie (GIF, MP4, MKV), by the name's ending.

        A movie takes `motion`, `fps` and `seconds`, and tells `progress` the share that is done.
        """
        path, wanted, session = Path(path), updated(Movie(), options), self._talk
        check_output(path, SUFFIXES, map(Path, session.data.paths))
        suffix = path.suffix.lower()
        if suffix in PICTURE_SUFFIXES:
            if wanted != Movie():
                raise SettingError(
                    f"{path} is a still picture. For a movie, write GIF, MP4 or MKV."
                )
            settings = self.settings
            if suffix == ".jps":  # always the right eye first
                right_first = settings.output.room and settings.output.room.right_first
                settings = settings.but(mode="sbs" if right_first else "cross")
            self._prepare(settings, progress)
            save_picture(self._pixels(settings, Moment()), path)
            return
        pictures = self._pictures(self._movie_frames(wanted), wanted.fps, progress)
        if suffix == ".gif":
            movie.write_gif(pictures, path, wanted.fps)
        else:
            movie.write_video(pictures, path, wanted.fps, self.settings.output)

    def close(self) -> None:
        self._offscreen.close()

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows: the present picture, unless it is closed."""
        try:
            _ = self._talk
        except StereoviewError:
            return None
        Image.fromarray(self.snapshot()).save(stream := BytesIO(), "PNG", compress_level=3)
        return stream.getvalue()

    def _pixels(self, settings: Shown, moment: Moment) -> np.ndarray:
        _ = self._talk  # refuses a closed viewer, before a context is made for it
        self._offscreen.open()  # first, so that a missing driver is told before any long work
        return self._offscreen.pixels(self._frame(settings, moment))

    def _pictures(
        self, frames: list[Shown], fps: float, progress: Callable[[float], object] | None
    ) -> Iterator[np.ndarray]:
        """A frame like the one before is not drawn again, but given as the same array."""
        drawn = None
        for number, settings in enumerate(frames):
            look = settings, self._phase(settings, number / fps)
            if look != drawn:
                drawn, pixels = (
                    look,
                    np.ascontiguousarray(self._pixels(settings, Moment(seconds=number / fps))),
                )
            yield pixels
            if progress:
                progress((number + 1) / len(frames))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
