"""The headset's part in the window's loop. Whatever befalls the headset, the loop goes on."""

import logging
import sys
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from stereoview.app.content import Content
from stereoview.app.headset.comfort import Comfort
from stereoview.app.headset.reaching import Reaching
from stereoview.app.headset.stage import Presence, Stage, scene_view, table_of, wall_eyes
from stereoview.app.jobs import LatestJob
from stereoview.app.session import Session
from stereoview.app.staging import Eye, Moment
from stereoview.errors import StereoviewError
from stereoview.input.controls import Controls
from stereoview.input.hands import Hands
from stereoview.render.headset.life import HeadsetGone
from stereoview.render.headset.runtime import Runtime
from stereoview.scene.colours import BLACK
from stereoview.scene.drawables import Layer, Picture, Solids
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.mirror import Steadied, framing, sights_from
from stereoview.scene.poses import STANDING, Controller, head_of, looking, stance_of
from stereoview.scene.profiles import INDEX, PROFILES
from stereoview.scene.settings import Output, Settings
from stereoview.scene.table import Table
from stereoview.scene.tooling import POINTING

if TYPE_CHECKING:
    from stereoview.render.display import Display
    from stereoview.render.headset.session import Headset

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0
_PREPARED_SIZE = 256
_ARMS_LENGTH = 0.12  # metres from the scene within which a simple controller grips it
_MIRROR_PERIOD, _MIRROR_SHARE = 1 / 32, 0.25  # and its most share of a late headset's time
# Each OpenGL call gives up Python's lock, and would wait the usual 5 ms to get it back from a job.
_SWITCH_SECONDS = 5e-5


class Wearer:
    """Each turn of the loop is `listen`, then `draw`, then the wall's frame if `wall_is_due`."""

    def __init__(
        self, session: Session, controls: Controls, display: "Display", runtime: Runtime
    ) -> None:
        self._session, self._controls, self._display = session, controls, display
        self.headset: Headset | None = None
        self._connect(runtime)
        self._stage, self._wall_stage = Stage(), Stage()
        self._hands, self._reaching = Hands(controls), Reaching(session)
        self.comfort, self._presence = Comfort(), Presence(actions=controls.actions)
        self._to_room, self._eye_height = np.eye(4), STANDING
        self._head, self._prepared = looking((0, 0, STANDING)), WeakSet[object]()
        self.camera = Steadied.at(self._framed(session.settings, self._head))
        self._finder = LatestJob[Runtime](lambda: None)
        self._gone: HeadsetGone | None = None
        self._retry_at = self._woke_at = self._wall_at = self._turned_at = time.monotonic()
        self._cost = self._wall_cost = 0.0
        self._switching = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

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
        profile = self.headset and self.headset.profile
        self._presence = replace(
            self._presence,
            hands=[one.pose for one in controllers if one.pose is not None],
            blade=gestures.blade,
            pointer=aim,
            reading=self._reaching.reading,
            profile=profile if profile in PROFILES else INDEX,
        )

    def draw(self, content: Content, settings: Settings, status: str, now: float) -> None:
        if self.headset and self.is_paced:
            try:
                self._display.make_current()
                self.headset.submit(self._frame(self.headset, content, settings, status, now))
                self._cost = max(time.monotonic() - self._woke_at, self.headset.gpu_seconds)
                if self.headset.life.watched:
                    self.comfort.drew(self._cost + self._wall_cost, self.headset.period)
            except HeadsetGone as gone:
                self._lose(gone)
        # With nobody in the headset, the others get the view from the table's front.
        watched = self.headset and self.headset.life.watched
        goal = self._framed(settings, self._head if watched else looking((0, 0, self._eye_height)))
        self.camera, self._turned_at = self.camera.towards(goal, now - self._turned_at), now
        self._wall_cost = 0

    def _framed(self, settings: Settings, head: np.ndarray) -> np.ndarray:
        table = Table(self._session.comparison.space, settings, self._eye_height)
        return framing(head, table.middle, table.reach)

    def prepared(self, content: Content) -> Content:
        """For the content's job. The rasteriser meshes and compiles as it first draws, so it does
        that here, where no frame waits for it."""
        from stereoview.render.rasters import bare_pixels  # needs OpenGL's libraries

        solids = tuple(solid for own in content.solids.values() for solid in own)
        if content.settings.output.surfaces == "cpu" and any(
            solid.surface not in self._prepared for solid in solids
        ):
            sight = sights_from(self._head, (_PREPARED_SIZE,) * 2, 1.2, 0)[0]
            view = scene_view(sight, table_of(content, self._session.settings, self._eye_height))
            for own in filter(None, content.solids.values()):
                picture = Picture(view.size, BLACK, [Layer(view, [Solids(own, 2, True)])])
                bare_pixels(frame_of((picture, picture), Output(), False))
            self._prepared |= (solid.surface for solid in solids)
        return content

    def _frame(
        self, headset: "Headset", content: Content, settings: Settings, status: str, now: float
    ) -> Frame | None:
        if not (sights := headset.sights(self.comfort.rung.scale)):
            return None
        if not self._is_placed:  # it follows a headset that lies on a desk, until that is put on
            self._to_room, self._eye_height = stance_of(head_of(sights))
            self._is_placed = headset.life.watched
            self._hands.let_go()
        eyes = [replace(sight, pose=sight.pose @ self._to_room) for sight in sights]
        self._head = head_of(eyes)
        self._presence = replace(self._presence, eye_height=self._eye_height, status=status)
        moment = self._detailed(Moment(seconds=now, live=True), settings)
        return self._stage.for_headset(content, settings, eyes, moment, self._presence)

    def _detailed(self, moment: Moment, settings: Settings) -> Moment:
        samples = min(self.comfort.rung.samples, 2 if settings.output.antialias else 1)
        return replace(moment, draft=True, draft_detail=samples) if self.is_paced else moment

    @property
    def shown_to_wall(self) -> object:
        """What the wall's picture takes from the wearer."""
        reading = self._presence.reading
        return self.camera, self.comfort.rung, reading and reading.point.round(3).tolist()

    def wall_is_due(self, now: float) -> bool:
        return not self.is_paced or now >= self._wall_at

    def wall_eyes(self, content: Content, settings: Settings) -> tuple[Eye, Eye]:
        return wall_eyes(content, settings, self.camera.pose, self._eye_height)[1]

    def wall_frame(self, content: Content, settings: Settings, moment: Moment) -> Frame:
        moment = self._detailed(moment, settings) if moment.live else moment
        return self._wall_stage.for_wall(
            content, settings, self.camera.pose, moment, self._presence
        )

    def wall_drawn(self, started: float) -> None:
        """Where the two do not fit in one beat, the wall is drawn less often."""
        self._wall_cost = time.monotonic() - started
        is_late = self.headset and self._cost + self._wall_cost > self.headset.period
        self._wall_at = started + max(
            _MIRROR_PERIOD, bool(is_late) * self._wall_cost / _MIRROR_SHARE
        )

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
        sys.setswitchinterval(self._switching)
        self._hands.report([Controller(), Controller()], time.monotonic(), False, lambda _: False)
        self._disconnect()
        self._reaching.close()
        self._finder.close()
        with suppress(StereoviewError):
            if runtime := self._finder.result(0):
                runtime.close()
