"""An exhibit's window: take input, ask for content in the background, and draw what is ready."""

import time
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from stereoview.app.exhibits.framing import eye_stages, framed
from stereoview.app.exhibits.talk import ExhibitTalk, actions_of
from stereoview.app.furnishing import Furnishing
from stereoview.app.pacing import Pace
from stereoview.app.page import Page
from stereoview.app.saving import Save
from stereoview.app.staging import Moment
from stereoview.app.window_loop import TICK, TalkLoop
from stereoview.errors import StereoviewError
from stereoview.input.actions import Action
from stereoview.input.bindings import load_actions
from stereoview.input.controls import Controls
from stereoview.scene.exhibiting import ExhibitSettings
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

if TYPE_CHECKING:
    from stereoview.render.display import Display

_IN_DEPTH = Settings().but(scene="cube")  # an exhibit's 3D scene is paced as the cube is


class _Furniture(Furnishing):
    handling: ExhibitTalk[Any, Any]

    def __init__(self, talk: ExhibitTalk[Any, Any], controls: Controls, display: "Display") -> None:
        super().__init__(talk, controls, display)
        self.handling, self.steered_at = talk, -np.inf

    @property
    def page(self) -> Page:
        return self.handling.exhibit.page(self.session.settings.but(size=self.display.eye_size))

    @property
    def draws_pointer(self) -> bool:
        """The system's pointer does not follow a stick or the keys."""
        return self.steered_at == self.pointed_at or super().draws_pointer

    def hovered(self, now: float) -> tuple[float, float] | None:
        """What a pointer brings up goes when its ring does."""
        rests = self.draws_pointer and not self.rings_pointer(now)
        return None if rests or self.session.helping else self.place

    @property
    def place(self) -> tuple[float, float] | None:
        return self.floating_place(self.pointer) if self.pointer else None

    def steer(self, across: float, up: float, now: float) -> tuple[float, float]:
        """Move the pointer by that many heights of the picture."""
        page = self.page
        x, y = self.place or (page.width / 2, page.height / 2)
        x = min(max(x + across * page.height, 0), page.width - 1)
        y = min(max(y - up * page.height, 0), page.height - 1)
        self.pointer, self.pointed_at, self.steered_at = (0, x + self.shift, y), now, now
        self.handling.move((x, y), now)
        return x, y


class ExhibitLoop(TalkLoop):
    _session: ExhibitTalk[Any, Any]
    _furniture: _Furniture

    def __init__(self, talk: ExhibitTalk[Any, Any]) -> None:
        self._exhibit, file = talk.exhibit, talk.settings["bindings"]
        self._tables = [load_actions(file, actions_of(talk.exhibit, f)) for f in (False, True)]
        super().__init__(talk, self._tables[0])
        self._content: Any = None
        self._made_for = talk.settings
        self._drawn, self._pace = object(), Pace()

    def _open(self) -> None:
        self._furniture = _Furniture(self._session, self._controls, self.display)

    def _step(self, now: float) -> float:
        talk = self._session
        sleep = min(self._take_input(now), talk.advance(now, True))
        self._arrange(now)

        settings = self._settings()
        wanted = self._exhibit.opening(settings) if self._content is None else settings

        def make(progress: Progress) -> tuple[Any, ExhibitSettings]:
            return self._exhibit.make(wanted, progress), wanted

        try:
            if made := self._job.answer(self._exhibit.inputs(wanted), make, 0.05):
                (self._content, self._made_for), self._drawn = made, object()
        except StereoviewError as error:
            if self._content is None:
                raise
            self._tell(str(error), now, 10)
            if not self._job.busy_for:  # back to what is still shown
                shared = (group.name for group in fields(ExhibitSettings))
                kept = {name: getattr(talk.settings, name) for name in shared}
                talk.settings = replace(self._made_for, **kept)
        if self._content is not None:
            talk.shown = self._content, settings.output.size
        if wanted == settings:
            self._save_when_made(now)
        if self._draw(settings, now) or self._controls.holding or wanted != settings:
            sleep = min(sleep, TICK)
        return max(sleep, TICK) - (time.monotonic() - now)

    def _settings(self) -> ExhibitSettings:
        """The session's settings, in the size and mode that the windows really have."""
        settings = self._session.settings
        output = replace(settings.output, size=self.display.eye_size, mode=self.display.mode)
        settled = self.display.renderer.settled(Settings(output=output))
        return replace(settings, output=settled.output)

    def _perform(self, action: Action, amount: float, now: float) -> None:
        furniture = self._furniture
        if action.effect == "point across":
            furniture.steer(amount, 0, now)
        elif action.effect == "point up":
            furniture.steer(0, amount, now)
        elif action.effect == "use" and self._controls.last_device != "mouse":
            self._session.use(furniture.steer(0, 0, now), now)
        elif action.effect == "use" and furniture.place:
            self._session.click(furniture.place, now)
        else:
            super()._perform(action, amount, now)

    def _finished_frame(self, now: float) -> Frame:
        return framed(self._exhibit, self._settings(), self._content, Moment())

    def _saver(self) -> Save | None:
        return self._exhibit.report(self._session.bounds()).save if self._session.shown else None

    def _draw(self, settings: ExhibitSettings, now: float) -> bool:
        """Draw if anything has changed. Returns whether another frame is needed soon."""
        talk, furniture, display = self._session, self._furniture, self.display
        stage = eye_stages(self._exhibit, settings, self._content)[0]
        if self._controls.actions is not (table := self._tables[stage.extent is None]):
            self._controls.use(table)
        draft = stage.extent is not None and self._pace.wants_draft(_IN_DEPTH, talk.moved_at, now)
        lectern = self._set_lectern(False)
        status, letters, offset = self._status(now), now < self._letters_until, display.offset
        minutes, furniture.shift = self._minutes(now), stage.eye.shift
        hovered = furniture.hovered(now) if self._exhibit.hovers else None
        state = (
            (settings, status, letters, offset, draft, talk.helping, talk.stop),
            (hovered, furniture.live_pointer(now), furniture.hinting(now)),
            (lectern, lectern and minutes),
        )
        if state == self._drawn and not display.stale:
            return draft
        self._drawn, started = state, time.monotonic()
        moment = Moment(
            draft,
            now,
            offset,
            lambda eye: furniture.layers(eye, now, status, letters, None, []),
            letters,
            live=True,
            draft_detail=self._pace.detail,
        )
        aside = lectern.picture(talk, minutes, status, []) if lectern else None
        display.show(framed(self._exhibit, settings, self._content, moment, hovered), aside)
        self._pace.drew(time.monotonic() - started, draft)
        return draft
