"""The viewer's content: a plain map at once, and then what the settings ask for."""

import time

from stereoview.app.asking import Asking
from stereoview.app.content import Content, ContentMaker
from stereoview.app.session import Session
from stereoview.app.venue import Venue
from stereoview.app.warming import Warming, stages_of
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

# The observed map needs nothing compiled, so it is up while the rest is made.
_PLAIN = {"scene": "map", "eyes": "truth", "tool": "none", "origin": "observed"}


class Supply:
    def __init__(
        self, session: Session, maker: ContentMaker, job: Asking[Content], venue: Venue
    ) -> None:
        self._session, self._maker, self._job = session, maker, job
        self.content = maker.make(venue.wanted(self._plain(session.settings), time.monotonic())[0])
        self._warming = Warming(stages_of(session.comparison, session.settings))
        self.is_compiling = False

    def follow(self, settings: Settings, venue: Venue, now: float) -> None:
        """`content` stays as it is until the new is made. The making's error is raised, once."""
        stages = stages_of(self._session.comparison, settings)
        self.is_compiling = self._warming.is_busy_with(stages)
        wanted, draft = venue.wanted(self._plain(settings) if self.is_compiling else settings, now)

        def make(progress: Progress) -> Content:
            if wanted["scene"] == "cube" and wanted["surfaces"] == "cpu":
                from stereoview.render.cpu import load_kernels  # loads numba

                load_kernels()
            began, content = time.monotonic(), self._maker.make(wanted, progress, draft)
            return venue.prepared(content, time.monotonic() - began, draft)

        inputs = self._maker.inputs(wanted, draft)
        self.content = self._job.answer(inputs, make, venue.patience) or self.content

    def _plain(self, settings: Settings) -> Settings:
        return self._session.in_range(settings.but(**_PLAIN))

    def close(self) -> None:
        self._warming.close()
