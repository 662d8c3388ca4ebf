"""Who a showing is for: the wall alone, or a headset's wearer whom the wall follows."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace

from stereoview.app.content import Content
from stereoview.app.pacing import PATIENCE, Pace
from stereoview.app.session import Session
from stereoview.app.staging import Eye, Moment, eyes_of, staged
from stereoview.app.window_loop import TICK
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings


class Venue(ABC):
    """Each turn of the loop is `listen`, `draw`, the wall's frame if `wall_is_due`, and `sleep`."""

    patience: float  # seconds that a frame may wait for work in the background

    @property
    def is_paced(self) -> bool:
        """Whether something other than the wall's screen sets the loop's pace."""
        return False

    @property
    def notice(self) -> str:
        return ""

    @property
    @abstractmethod
    def wall_state(self) -> object:
        """Unequal once the wall's picture of the same content and settings would differ."""

    def listen(self, content: Content) -> float:
        """Take in its own input. Returns the time then."""
        return time.monotonic()

    @abstractmethod
    def wanted(self, settings: Settings, now: float) -> tuple[Settings, bool]:
        """The settings to make content for, and whether as a draft."""

    @abstractmethod
    def prepared(self, content: Content, seconds: float, draft: bool) -> Content:
        """The last step of the content's job, which has taken that long."""

    def draw(self, content: Content, settings: Settings, status: str, now: float) -> None:  # noqa: B027
        """Whatever it shows besides the wall."""

    def wall_is_due(self, now: float) -> bool:
        return True

    @abstractmethod
    def wall_eyes(self, content: Content, settings: Settings) -> tuple[Eye, Eye]: ...

    def under_mouse(self, shown: Settings) -> Settings:
        return shown

    @abstractmethod
    def wall_frame(self, content: Content, settings: Settings, moment: Moment) -> Frame: ...

    @abstractmethod
    def wall_drawn(self, started: float) -> None: ...

    @abstractmethod
    def sleep(self, most: float, now: float) -> float:
        """How long to sleep after the turn that began `now`."""

    def recentre(self) -> None:  # noqa: B027
        """Bring the room before the viewer."""

    def close(self) -> None: ...  # noqa: B027


class Wall(Venue):
    patience = PATIENCE

    def __init__(self, session: Session) -> None:
        self._session, self._pace, self._draft = session, Pace(), False

    @property
    def wall_state(self) -> object:
        return self._draft

    def wanted(self, settings: Settings, now: float) -> tuple[Settings, bool]:
        self._draft = self._pace.wants_draft(settings, self._session.moved_at, now)
        return settings, self._draft

    def prepared(self, content: Content, seconds: float, draft: bool) -> Content:
        self._pace.made(seconds, draft)
        return content

    def wall_eyes(self, content: Content, settings: Settings) -> tuple[Eye, Eye]:
        return eyes_of(content, settings)

    def wall_frame(self, content: Content, settings: Settings, moment: Moment) -> Frame:
        if moment.live:
            moment = replace(moment, draft=self._draft, draft_detail=self._pace.detail)
        return staged(content, settings, moment)

    def wall_drawn(self, started: float) -> None:
        self._pace.drew(time.monotonic() - started, self._draft)

    def sleep(self, most: float, now: float) -> float:
        """A draft is sharpened as soon as it may be."""
        return (TICK if self._draft else max(most, TICK)) - (time.monotonic() - now)
