"""An exhibit, its settings, and a picture of them in memory, a file or a window."""

from dataclasses import replace
from os import PathLike
from typing import Any, Generic

from stereoview.app import movie
from stereoview.app.exhibits.base import Content, Exhibit, Own
from stereoview.app.exhibits.framing import framed
from stereoview.app.exhibits.talk import ExhibitTalk
from stereoview.app.memo import Memo
from stereoview.app.shower import Shower, opened_tour
from stereoview.app.staging import Moment
from stereoview.errors import SettingError, StereoviewError
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Movie, Settings
from stereoview.scene.tour import Data
from stereoview.workers import Progress


class Host(Shower[Own], Generic[Own, Content]):
    """Shows an exhibit as `Viewer` shows a field.

    Parameters
    ----------
    tour : path, optional
        A tour to open at its first stop. New stops are added to it, and it is made if need be.
    data : Data, optional
        The files that the exhibit came from, which a new tour records and nothing overwrites.
    """

    def __init__(
        self,
        exhibit: Exhibit[Own, Content],
        *,
        tour: str | PathLike[str] | None = None,
        data: Data | None = None,
        **settings: Any,
    ) -> None:
        wanted, data = exhibit.settled(exhibit.kind().but(**settings)), data or Data()
        talk = ExhibitTalk(exhibit, wanted, data, opened_tour(tour, data, exhibit.kind))
        self._open: ExhibitTalk[Own, Content] | None = talk
        self._memo = Memo()
        super().__init__(settings)

    @property
    def content(self) -> Content:
        """What the exhibit makes of the present settings."""
        return self._content(self.settings)

    def show(self) -> None:
        """Open the window, and return when it is closed. What was changed there is kept."""
        from stereoview.app.exhibits.loop import ExhibitLoop

        ExhibitLoop(self._talk).run()

    def close(self) -> None:
        """Free the data and the OpenGL context."""
        self._open, self._memo = None, Memo()
        super().close()

    @property
    def _talk(self) -> ExhibitTalk[Own, Content]:
        if self._open is None:
            raise StereoviewError("This viewer is closed. Make a new one.")
        return self._open

    def _content(self, settings: Own, progress: Progress = None) -> Content:
        exhibit = self._talk.exhibit
        return self._memo.get(0, exhibit.inputs(settings), lambda: exhibit.make(settings, progress))

    def _prepare(self, settings: Own, progress: Progress) -> None:
        self._content(settings, progress)

    def _frame(self, settings: Own, moment: Moment) -> Frame:
        settled = self._offscreen.open()[1].settled(Settings(output=settings.output))
        settings = replace(settings, output=settled.output)
        return framed(self._talk.exhibit, settings, self._content(settings), moment)

    def _movie_frames(self, wanted: Movie) -> list[Own]:
        talk = self._talk
        motion = wanted.motion or ("tour" if talk.stops else "turntable")
        if motion == "tour":
            return movie.tour_frames(talk, wanted)
        if motion == "time" or talk.exhibit.extent(talk.settings, self.content) is None:
            raise SettingError(
                "Nothing here moves that way. Film a tour, or a turntable of a 3D view."
            )
        return movie.turntable_frames(talk.settings, wanted)
