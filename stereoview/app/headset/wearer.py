"""The headset's part in the window's loop. Whatever befalls the headset, the loop goes on."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stereoview.app.content import Content
from stereoview.app.headset.audience import Audience
from stereoview.app.headset.comfort import Comfort
from stereoview.app.headset.outlook import Outlook, Presence
from stereoview.app.headset.reaching import Reaching
from stereoview.app.headset.rehearsal import rehearse
from stereoview.app.headset.stage import table_of
from stereoview.app.jobs import LatestJob
from stereoview.app.session import Session
from stereoview.app.staging import Moment
from stereoview.errors import StereoviewError
from stereoview.input.controls import Controls
from stereoview.input.hands import Hands
from stereoview.render.headset.life import HeadsetGone
from stereoview.render.headset.runtime import Runtime
from stereoview.scene.layouts import Frame
from stereoview.scene.poses import STANDING, Controller, head_of, looking, stance_of
from stereoview.scene.profiles import INDEX
from stereoview.scene.settings import Settings
from stereoview.scene.table import Table
from stereoview.scene.tooling import POINTING

if TYPE_CHECKING:
    from stereoview.render.display import Display
    from stereoview.render.headset.session import Headset

log = logging.getLogger(__name__)

_UNPLACED = np.eye(4)
_RETRY_SECONDS = 2.0
_ARMS_LENGTH = 0.12  # metres from the scene within which a simple controller grips it
_WALL_PERIOD = 1 / 32  # seconds between the wall's frames
_WALL_SHARE = 0.25  # the most of the time that it takes, where it makes the headset late


class Wearer:
    """Each turn of the loop is `listen`, then `draw`, then the wall's frame if `wall_is_due`."""

    def __init__(
        self, session: Session, controls: Controls, display: "Display", runtime: Runtime
    ) -> None:
        self._session, self._controls, self._display = session, controls, display
        self.headset: Headset | None = None
        self._connect(runtime)
        self._outlook = Outlook()
        self._hands, self._reaching = Hands(controls), Reaching(session)
        self.comfort, self._presence = Comfort(), Presence(actions=controls.actions)
        self._to_room, self._eye_height = _UNPLACED, STANDING
        self._head = looking((0, 0, STANDING))
        self.audience = Audience(Table(session.comparison.space, session.settings, STANDING))
        self._finder = LatestJob[Runtime](lambda: None)
        self._gone: HeadsetGone | None = None
        self._retry_at = self._woke_at = self._wall_at = self._followed_at = time.monotonic()
        self._cost = self._wall_cost = 0.0

    def _connect(self, runtime: Runtime) -> None:
        from stereoview.render.headset.session import Headset  # needs the vr extra

        self._display.make_current()
        self.headset, self._is_placed = Headset(runtime, self._display.second_renderer), False

    @property
    def is_paced(self) -> bool:
        """Whether the runtime sets the loop's pace."""
        return bool(self.headset and self.headset.life.running)

    @property
    def has_left(self) -> bool:
        return bool(self._gone and not self._gone.may_return)

    @property
    def notice(self) -> str:
        return self.headset.life.notice if self.headset else str(self._gone)

    def recentre(self) -> None:
        self._is_placed = False

    def listen(self, content: Content) -> float:
        """Wait for the runtime's beat, and take in what the hands do. Returns the time then."""
        controllers = [Controller(), Controller()]
        try:
            if self.headset:
                self._display.make_current()
                self.headset.poll()
            else:
                self._look_for_runtime()
            if self.headset and self.is_paced:
                self.headset.wait()
                self._is_placed &= not self.headset.recentred
                if self.headset.life.listening:
                    controllers = self.headset.hands()
        except HeadsetGone as gone:
            self._lose(gone)
        now = self._woke_at = time.monotonic()
        self._follow_hands(controllers, content, now)
        return now

    def _follow_hands(self, controllers: list[Controller], content: Content, now: float) -> None:
        settings = self._session.settings
        controllers = [
            one if one.pose is None else replace(one, pose=one.pose @ self._to_room)
            for one in controllers
        ]
        table = table_of(content, settings, self._eye_height)
        gestures = self._hands.report(
            controllers,
            now,
            settings.subject.scene == "cube",
            lambda place: table.distance_to(place) < _ARMS_LENGTH,
        )
        aim = gestures.pointer
        if aim is None and settings.tools.tool in POINTING and not gestures.grips:
            aim = controllers[1].pose
        self._reaching.apply(gestures, aim, content, self._eye_height, now)
        self._presence = replace(
            self._presence,
            hands=[one.pose for one in controllers if one.pose is not None],
            blade=gestures.blade,
            pointer=aim,
            reading=self._reaching.reading,
            profile=self.headset.profile if self.headset else INDEX,
        )

    def draw(self, content: Content, settings: Settings, status: str, now: float) -> None:
        if self.headset and self.is_paced:
            try:
                self._display.make_current()
                self.headset.submit(self._frame(self.headset, content, settings, status, now))
                self._count_cost(self.headset)
            except HeadsetGone as gone:
                self._lose(gone)
        head = self._head if self.headset and self.headset.life.watched else None
        table = table_of(content, settings, self._eye_height)
        self.audience.follow(table, head, self._presence.reading, now - self._followed_at)
        self._followed_at, self._wall_cost = now, 0

    def _count_cost(self, headset: "Headset") -> None:
        """Less detail spares whatever draws, so with a GPU only the GPU's time counts."""
        self._cost = max(time.monotonic() - self._woke_at, headset.gpu_seconds)
        if headset.life.watched:
            in_software = self._display.renderer.is_software
            drawing = self._cost + self._wall_cost if in_software else headset.gpu_seconds
            self.comfort.drew(drawing, headset.period)

    def prepared(self, content: Content) -> Content:
        """The last step of the content's job."""
        rehearse(content, table_of(content, self._session.settings, self._eye_height), self._head)
        return content

    def _frame(
        self, headset: "Headset", content: Content, settings: Settings, status: str, now: float
    ) -> Frame | None:
        if not (sights := headset.sights(self.comfort.rung.scale)):
            return None
        # A room that is placed round a headset on a desk is placed again once that is put on.
        if not self._is_placed and (headset.life.watched or self._to_room is _UNPLACED):
            self._to_room, self._eye_height = stance_of(head_of(sights))
            self._is_placed = headset.life.watched
            self._hands.let_go()
        eyes = [replace(sight, pose=sight.pose @ self._to_room) for sight in sights]
        self._head = head_of(eyes)
        self._presence = replace(self._presence, eye_height=self._eye_height, status=status)
        moment = self._detailed(Moment(seconds=now, live=True), settings)
        return self._outlook.frame(content, settings, eyes, moment, self._presence)

    def _detailed(self, moment: Moment, settings: Settings) -> Moment:
        samples = min(self.comfort.rung.samples, 2 if settings.output.antialias else 1)
        return replace(moment, draft=True, draft_detail=samples) if self.is_paced else moment

    def wall_is_due(self, now: float) -> bool:
        return not self.is_paced or now >= self._wall_at

    def wall_frame(self, content: Content, settings: Settings, moment: Moment) -> Frame:
        moment = self._detailed(moment, settings) if moment.live else moment
        return self.audience.frame(content, settings, moment)

    def wall_drawn(self, started: float) -> None:
        """Where the two do not fit in one beat, the wall is drawn less often."""
        self._wall_cost = time.monotonic() - started
        is_late = self.headset and self._cost + self._wall_cost > self.headset.period
        self._wall_at = started + max(_WALL_PERIOD, bool(is_late) * self._wall_cost / _WALL_SHARE)

    def _lose(self, gone: HeadsetGone) -> None:
        if gone.may_return:
            log.warning("%s", gone)
        self._disconnect()
        self._gone, self._retry_at = gone, time.monotonic() + _RETRY_SECONDS

    def _look_for_runtime(self) -> None:
        """In the background, since a runtime may take seconds to answer."""
        try:
            if runtime := self._finder.result(0):
                self._connect(runtime)
        except StereoviewError:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        waiting = self.headset or self.has_left or self._finder.busy_for
        if not waiting and time.monotonic() > self._retry_at:
            self._finder.request(lambda _: Runtime())

    def _disconnect(self) -> None:
        if self.headset:
            self._display.make_current()
            self.headset.close()
        self.headset = None

    def close(self) -> None:
        self._hands.report([Controller(), Controller()], time.monotonic(), False, lambda _: False)
        self._disconnect()
        self._reaching.close()
        self._finder.close()
        with suppress(StereoviewError):
            if runtime := self._finder.result(0):
                runtime.close()
