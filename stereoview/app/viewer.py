"""The viewer: two fields, the settings, and a picture of them in memory, a file or a window."""

import weakref
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from stereoview.app import movie
from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, ContentMaker
from stereoview.app.export import PICTURE_SUFFIXES, SUFFIXES, save_picture
from stereoview.app.headset.outlook import standing_frame, standing_ray
from stereoview.app.headset.stage import content_settings
from stereoview.app.probe import Reading, read_along, read_at
from stereoview.app.session import Session
from stereoview.app.staging import Moment, blinking_side, eyes_of, staged
from stereoview.data.load import load
from stereoview.errors import SettingError, StereoviewError
from stereoview.files import check_output
from stereoview.options import updated
from stereoview.parameters import with_stored
from stereoview.render.offscreen import Offscreen
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Movie, Settings
from stereoview.scene.tour import Data, Tour, load_tour
from stereoview.sim.surroundings import surroundings_of
from stereoview.workers import Progress


class Viewer:
    """Show a simulation against the truth.

    Parameters
    ----------
    truth : field, ndarray of shape (time, y, x), or samples
    sim : field, ndarray, "automaton" or None
        Another model's field on any grid, the built-in automaton, or none. The automaton runs
        again when the level or one of its parameters changes.
    samples : pandas.DataFrame, optional
        Samples that the setting `points` draws.
    parameters, start, scheduler : optional
        As in `simulate`, whose `obstacles`, `currents` and other surroundings are taken too.
    tour : path, optional
        A tour to open at its first stop. New stops are added to it, and it is made if need be.
    data : Data, optional
        The files that the fields came from, which a new tour and `--resume` record.
    **settings
        Any of those in docs/settings.md.

    Notes
    -----
    The fields are not copied, so leave their values unchanged while the viewer is open.
    """

    def __init__(
        self,
        truth: Any,
        sim: Any = "automaton",
        *,
        samples: Any = None,
        parameters: Any = None,
        start: Any = None,
        scheduler: str | None = None,
        tour: str | PathLike[str] | None = None,
        data: Data | None = None,
        **settings: Any,
    ) -> None:
        if hasattr(truth, "columns"):
            truth, samples = load(truth), truth
        surroundings, typed = surroundings_of(truth, settings)
        settings = with_stored(parameters, typed) | typed
        wanted, data, stored = Settings().but(**settings), data or Data(), None
        if tour is not None:
            path = Path(tour).absolute()
            stored = load_tour(path) if path.exists() else Tour(path, data)
        comparison = Comparison(truth, sim, samples, surroundings, start, scheduler)
        session = Session(comparison, comparison.settled(wanted), data, stored)
        self._parts: tuple[Session, ContentMaker] | None = session, ContentMaker(comparison)
        self._offscreen = Offscreen()
        weakref.finalize(self, self._offscreen.close).atexit = False
        if session.stops:
            self.go_to(1)
            self.set(**settings)

    @property
    def settings(self) -> Settings:
        """The present settings, read by name: `viewer.settings["level"]`."""
        return self._open_parts()[0].settings

    def set(self, **settings: Any) -> None:
        """Change settings. If one is refused, none changes."""
        self._open_parts()[0].set(**settings)

    def go_to(self, stop: int) -> None:
        """Take the view of one of the tour's stops, counted from 1."""
        session = self._open_parts()[0]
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

    def probe(self, x: float, y: float) -> Reading | None:
        """Both channels' values under a place in the snapshot, or None where there is no data."""
        content, (eye, x, y) = self._content(self.settings), self.frame().to_picture(x, y)
        if self.settings.output.mode == "vr":
            return read_along(content, *standing_ray(content, self.settings, eye, x, y))
        return read_at(content, eyes_of(content, self.settings)[eye].view, x, y)

    def save(
        self,
        path: str | PathLike[str],
        progress: Callable[[float], object] | None = None,
        **options: Any,
    ) -> None:
        """Write a picture (PNG, JPEG, JPS) or a movie (GIF, MP4, MKV), by the name's ending.

        A movie takes `motion`, `fps` and `seconds`, and tells `progress` the share that is done.
        """
        path, wanted, session = Path(path), updated(Movie(), options), self._open_parts()[0]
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
            self._content(settings, progress)
            save_picture(self._pixels(settings, Moment()), path)
            return
        pictures = self._pictures(movie.movie_frames(session, wanted), wanted.fps, progress)
        if suffix == ".gif":
            movie.write_gif(pictures, path, wanted.fps)
        else:
            movie.write_video(pictures, path, wanted.fps, self.settings.output)

    def show(self) -> None:
        """Open the window, and return when it is closed. What was changed there is kept."""
        from stereoview.app.loop import Loop

        Loop(*self._open_parts()).run()

    def close(self) -> None:
        """Free the meshes, the simulation and the OpenGL context."""
        self._parts = None
        self._offscreen.close()

    def _content(
        self, settings: Settings, progress: Progress = None, draft: bool = False
    ) -> Content:
        maker = self._open_parts()[1]
        if settings.subject.scene == "cube" and settings.output.surfaces == "auto":
            settings = self._offscreen.open()[1].settled(settings)
        if settings.output.mode == "vr":
            settings = content_settings(settings)
        content = maker.make(settings, progress, draft)
        if content.tool.trouble:  # a window shows this, and stays open
            raise SettingError(content.tool.trouble)
        return content

    def _frame(self, settings: Settings, moment: Moment) -> Frame:
        lay_out = standing_frame if settings.output.mode == "vr" else staged
        return lay_out(self._content(settings, draft=moment.draft), settings, moment)

    def _pixels(self, settings: Settings, moment: Moment) -> np.ndarray:
        self._open_parts()
        self._offscreen.open()  # first, so that a missing driver is told before any long work
        return self._offscreen.pixels(self._frame(settings, moment))

    def _pictures(
        self, frames: list[Settings], fps: float, progress: Callable[[float], object] | None
    ) -> Iterator[np.ndarray]:
        """A frame like the one before is not drawn again, but given as the same array."""
        drawn = None
        for number, settings in enumerate(frames):
            look = settings, settings["blend"] == "blink" and blinking_side(number / fps)
            if look != drawn:
                drawn, pixels = (
                    look,
                    np.ascontiguousarray(self._pixels(settings, Moment(seconds=number / fps))),
                )
            yield pixels
            if progress:
                progress((number + 1) / len(frames))

    def _open_parts(self) -> tuple[Session, ContentMaker]:
        if self._parts is None:
            raise StereoviewError("This viewer is closed. Make a new one.")
        return self._parts

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
