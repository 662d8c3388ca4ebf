"""What the hands' gestures do to the session. Whatever may read data runs in the background."""

from dataclasses import replace
from functools import partial

import numpy as np

from stereoview.app.content import Content
from stereoview.app.headset.stage import table_of
from stereoview.app.jobs import LatestJob
from stereoview.app.probe import Prober, Reading, read_along
from stereoview.app.session import Session
from stereoview.errors import StereoviewError
from stereoview.input import pointing
from stereoview.input.changes import Bounds
from stereoview.input.hands import Gestures
from stereoview.scene.settings import Settings
from stereoview.scene.table import Table
from stereoview.scene.tooling import POINTING


class Reaching:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._prober, self._now = Prober(lambda: None, self._refuse), 0.0
        self._presses = LatestJob[Reading](lambda: None)
        self._gesture, self._stroke = object(), object()  # each is undone as one
        self._was_pulled = self._is_drawing = False
        self.reading: Reading | None = None

    def apply(
        self,
        gestures: Gestures,
        aim: np.ndarray | None,
        content: Content,
        eye_height: float,
        now: float,
    ) -> None:
        """`aim` is the hand whose beam shows, whether or not its trigger is pulled."""
        session, self._now = self._session, now

        def table(settings: Settings) -> Table:
            return Table(session.comparison.space, settings, eye_height)

        def held(settings: Settings) -> Settings:
            if gestures.grips:
                settings = table(settings).held(gestures.grips_were, gestures.grips)
            if gestures.blade is not None:
                settings = settings.but(tilt=table(settings).cut_by(gestures.blade), plane="tilted")
            return settings

        if gestures.grips or gestures.blade is not None:
            session.change(self._gesture, now, held, lasting=True)
        else:
            self._gesture = object()
        if gestures.uncuts:
            session.change(object(), now, lambda settings: settings.but(cut=None, tilt=None))
        try:
            shown = table_of(content, session.settings, eye_height)
            self._point(None if aim is None else shown.ray(aim), gestures, content, now)
        except StereoviewError as error:
            self._refuse(error)

    def _refuse(self, error: StereoviewError) -> None:
        self._session.say(str(error), self._now, 6)

    def _point(
        self, ray: np.ndarray | None, gestures: Gestures, content: Content, now: float
    ) -> None:
        session, is_pulled = self._session, gestures.pointer is not None
        was_pulled, self._was_pulled = self._was_pulled, is_pulled
        if ray is None:
            self._prober.rest()
        else:
            self._prober.aim(content, ray, partial(read_along, content, *ray))
            if is_pulled and not was_pulled and session.settings.tools.tool in POINTING:
                settings, bounds = session.settings, session.bounds()
                self._presses.request(lambda _: _checked(content, ray, settings, bounds))
        self.reading = self._prober.latest(content)

        if pressed := self._presses.result(0):
            self._stroke, bounds = object(), replace(session.bounds(), check_pick=lambda *_: None)
            session.change(self._stroke, now, lambda old: _pressed(old, pressed, bounds), True)
            self._is_drawing = session.settings.hand.pen is not None
        elif self._is_drawing and not is_pulled:
            session.settings, self._is_drawing = pointing.release(session.settings), False
        elif self._is_drawing and (reading := self.reading):
            bounds = session.bounds()
            session.change(self._stroke, now, lambda old: _moved(old, reading, bounds), True)

    def close(self) -> None:
        self._prober.close()
        self._presses.close()


def _checked(content: Content, ray: np.ndarray, settings: Settings, bounds: Bounds) -> Reading:
    """What a press is on, if the tool takes it."""
    if not (reading := read_along(content, *ray)):
        raise StereoviewError("Point at the map, or at a surface.")
    _pressed(settings, reading, bounds)
    return reading


def _moved(settings: Settings, reading: Reading, bounds: Bounds) -> Settings:
    space, (_, row, column) = bounds.space, reading.cell
    x, y = (space.coordinate(axis, reading.point[axis]) for axis in (0, 1))
    if settings.tools.tool == "track":  # on a surface, the cell that was found to be within it
        x, y = space.x[column], space.y[row]
    return pointing.moved(settings, (x, y), bounds)


def _pressed(settings: Settings, reading: Reading, bounds: Bounds) -> Settings:
    """A press in the cube is one on the map of that moment."""
    on_map = _moved(settings.but(scene="map", time=reading.cell[0]), reading, bounds)
    return pointing.press(on_map, 1, bounds).but(scene=settings.subject.scene)
