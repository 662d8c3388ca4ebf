"""The viewer: two fields, the settings, and a picture of them in memory, a file or a window."""

from os import PathLike
from typing import Any

from stereoview.app import movie
from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, ContentMaker
from stereoview.app.headset.outlook import standing_frame, standing_ray
from stereoview.app.headset.stage import content_settings
from stereoview.app.probe import Reading, read_along, read_at
from stereoview.app.session import Session
from stereoview.app.settling import settled
from stereoview.app.shower import Shower, opened_tour
from stereoview.app.staging import Moment, blinking_side, eyes_of, staged
from stereoview.data.load import load
from stereoview.errors import SettingError, StereoviewError
from stereoview.parameters import with_stored
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Movie, Settings
from stereoview.scene.tour import Data
from stereoview.sim.surroundings import surroundings_of
from stereoview.workers import Progress


class Viewer(Shower[Settings]):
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
        wanted, data = Settings().but(**settings), data or Data()
        stored = opened_tour(tour, data, Settings)
        comparison = Comparison(truth, sim, samples, surroundings, start, scheduler)
        session = Session(comparison, settled(comparison, wanted), data, stored)
        self._parts: tuple[Session, ContentMaker] | None = session, ContentMaker(comparison)
        super().__init__(settings)

    def probe(self, x: float, y: float) -> Reading | None:
        """Both channels' values under a place in the snapshot, or None where there is no data."""
        content, (eye, x, y) = self._content(self.settings), self.frame().to_picture(x, y)
        if self.settings.output.mode == "vr":
            return read_along(content, *standing_ray(content, self.settings, eye, x, y))
        return read_at(content, eyes_of(content, self.settings)[eye].view, x, y)

    def show(self) -> None:
        """Open the window, and return when it is closed. What was changed there is kept."""
        from stereoview.app.loop import Loop

        Loop(*self._open_parts()).run()

    def close(self) -> None:
        """Free the meshes, the simulation and the OpenGL context."""
        self._parts = None
        super().close()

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

    def _prepare(self, settings: Settings, progress: Progress) -> None:
        self._content(settings, progress)

    def _movie_frames(self, wanted: Movie) -> list[Settings]:
        return movie.movie_frames(self._open_parts()[0], wanted)

    def _phase(self, settings: Settings, seconds: float) -> object:
        return settings["blend"] == "blink" and blinking_side(seconds)

    @property
    def _talk(self) -> Session:
        return self._open_parts()[0]

    def _open_parts(self) -> tuple[Session, ContentMaker]:
        if self._parts is None:
            raise StereoviewError("This viewer is closed. Make a new one.")
        return self._parts
