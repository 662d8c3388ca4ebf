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
_NO_DRAFT = object()

Made = tuple[Content, object]  # and its inputs, if it is a draft


class Supply:
    def __init__(
        self, session: Session, maker: ContentMaker, job: Asking[Made], venue: Venue
    ) -> None:
        self._session, self._maker, self._job = session, maker, job
        self.content = maker.make(venue.wanted(self._plain(session.settings), time.monotonic())[0])
        self._warming = Warming(stages_of(session.comparison, session.settings))
        self.is_compiling = False
        self._wanted, self._drafted = session.settings, _NO_DRAFT

    @property
    def is_draft(self) -> bool:
        """Whether `content` may have fewer cells than a finished picture's."""
        return self._drafted is not _NO_DRAFT and self._drafted != self._maker.inputs(self._wanted)

    def follow(self, settings: Settings, venue: Venue, now: float, drafts: bool) -> None:
        """`content` stays as it is until the new is made. The making's error is raised, once."""
        stages = stages_of(self._session.comparison, settings)
        self.is_compiling = self._warming.is_busy_with(stages)
        wanted, draft = venue.wanted(self._plain(settings) if self.is_compiling else settings, now)
        self._wanted, draft = wanted, draft and drafts
        inputs = self._maker.inputs(wanted, draft)

        def make(progress: Progress) -> Made:
            if wanted["scene"] == "cube" and wanted["surfaces"] == "cpu":
                from stereoview.render.cpu import load_kernels  # loads numba

                load_kernels()
            began, content = time.monotonic(), self._maker.make(wanted, progress, draft)
            content = venue.prepared(content, time.monotonic() - began, draft)
            return content, inputs if draft else _NO_DRAFT

        if made := self._job.answer(inputs, make, venue.patience):
            self.content, self._drafted = made

    def _plain(self, settings: Settings) -> Settings:
        return self._session.in_range(settings.but(**_PLAIN))

    def close(self) -> None:
        self._warming.close()
