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
        plain = session.in_range(session.settings.but(**_PLAIN))
        self.content = maker.make(venue.wanted(plain, time.monotonic())[0])
        self._warming = Warming(stages_of(session.comparison, session.settings))

    def follow(self, settings: Settings, venue: Venue, now: float) -> None:
        """`content` stays as it is until the new is made. The making's error is raised, once."""
        wanted, draft = venue.wanted(settings, now)

        def make(progress: Progress) -> Content:
            self._compile_for(wanted)
            began, content = time.monotonic(), self._maker.make(wanted, progress, draft)
            return venue.prepared(content, time.monotonic() - began, draft)

        inputs = self._maker.inputs(wanted, draft)
        self.content = self._job.answer(inputs, make, venue.patience) or self.content

    def _compile_for(self, settings: Settings) -> None:
        self._warming.wait_for(stages_of(self._session.comparison, settings))
        if settings["scene"] == "cube" and settings["surfaces"] == "cpu":
            from stereoview.render.cpu import load_kernels  # loads numba

            load_kernels()

    def close(self) -> None:
        self._warming.close()
