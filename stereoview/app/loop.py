"""The viewer's loop: take input, ask for content in the background, and draw what is ready."""

import time
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

import glfw

from stereoview.app.asking import FIRST_TIME
from stereoview.app.content import ContentMaker
from stereoview.app.furniture import Furniture
from stereoview.app.headset.wearer import Wearer
from stereoview.app.probe import Prober, Reading, read_at, reading_lines
from stereoview.app.resume import Bookmark
from stereoview.app.saving import Save
from stereoview.app.session import Session
from stereoview.app.staging import BLINK_SECONDS, Eye, Moment, blinking_side
from stereoview.app.supply import Supply
from stereoview.app.venue import Venue, Wall
from stereoview.app.window_loop import TICK, TalkLoop
from stereoview.errors import StereoviewError
from stereoview.input.actions import Action
from stereoview.input.bindings import load_actions
from stereoview.input.changes import reset_view
from stereoview.render.headset.runtime import Runtime
from stereoview.scene.drawables import Drawable
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings


class Loop(TalkLoop):
    _session: Session
    _furniture: Furniture

    def __init__(self, session: Session, maker: ContentMaker) -> None:
        super().__init__(session, load_actions(session.settings.window.bindings))
        self._maker, self._wall, self._drawn = maker, Wall(session), object()
        self._venue: Venue = self._wall
        self._prober = Prober(glfw.post_empty_event, self._complain)
        self._bookmark, self._opened = Bookmark(session), ExitStack()
        self._screenshot_waits = False

    @property
    def wearer(self) -> Wearer | None:
        return self._venue if isinstance(self._venue, Wearer) else None

    def run(self) -> None:
        # A headset that is missing is told at once, and no window opens.
        self._runtime = Runtime() if self._session.settings.output.mode == "vr" else None
        try:
            super().run()
            self._bookmark.finish()
        finally:
            if self._runtime:
                self._runtime.close()

    def _open(self) -> None:
        session = self._session
        self._furniture = Furniture(session, self._controls, self.display)
        if self._runtime:
            self._venue = Wearer(session, self._controls, self.display, self._runtime)
        supply = Supply(session, self._maker, self._job, self._venue)
        self._supply = self._opened.enter_context(closing(supply))

    def _close(self) -> None:
        self._opened.close()
        self._venue.close()
        super()._close()
        self._prober.close()
        if self._furniture.panel:
            self._furniture.panel.close()

    def _step(self, now: float) -> float:
        session, supply = self._session, self._supply
        now = self._venue.listen(supply.content)
        sleep = min(self._take_input(now), session.advance(now, not self._job.busy_for))
        self._follow_mode(now)
        self._arrange(now)
        self.display.keep_step(not self._venue.is_paced)

        settings = self._settings()
        try:
            supply.follow(settings, self._venue, now, drafts=not self._screenshot_waits)
        except StereoviewError as error:
            self._complain(error)
        if self._screenshot_waits:
            self._screenshot(now)
        if not supply.is_compiling:
            self._save_when_made(now)
        session.pause_at = supply.content.tool.pause_at
        self._venue.draw(supply.content, settings, self._status(now), now)
        is_restless = self._venue.wall_is_due(now) and self._draw(settings, now)
        self._bookmark.keep(now)
        if supply.content.plan.sharing == "blink":
            sleep = min(sleep, BLINK_SECONDS - now % BLINK_SECONDS)
        if is_restless or self._controls.holding:
            sleep = min(sleep, TICK)
        return self._venue.sleep(sleep, now)

    def _complain(self, error: StereoviewError) -> None:
        """A damaged file in an archive must not end a talk."""
        self._tell(str(error), time.monotonic(), 10)

    def _follow_mode(self, now: float) -> None:
        """Start or end the headset's part. If it cannot go on, the windows do without it."""
        session, wearer, trouble = self._session, self.wearer, ""
        if wearer and wearer.has_left:
            trouble = wearer.notice
        elif session.settings.output.mode == "vr" and not wearer:
            try:
                self._venue = Wearer(session, self._controls, self.display, Runtime())
            except StereoviewError as error:
                trouble = str(error)
        if trouble:
            session.set(mode=session.settings.output.mirror)
            self._tell(trouble, now, 10)
        if wearer and session.settings.output.mode != "vr":
            self._venue = self._wall
            wearer.close()

    def _settings(self) -> Settings:
        """The session's settings, in the size and mode that the windows really have."""
        settings = self._session.settings
        output = replace(settings.output, size=self.display.eye_size, mode=self.display.mode)
        return self.display.renderer.settled(replace(settings, output=output))

    def _perform(self, action: Action, amount: float, now: float) -> None:
        session = self._session
        super()._perform(action, amount, now)
        if action.effect == "headset":
            is_on = session.settings.output.mode == "vr"
            session.set(mode=session.settings.output.mirror if is_on else "vr")
        elif action.effect == "recentre":
            session.change(object(), now, lambda old: reset_view(old, 1, session.bounds()))
            self._venue.recentre()

    def _status(self, now: float) -> str:
        if self._supply.is_compiling:
            return self._session.message(now) or FIRST_TIME
        return super()._status(now)

    def _screenshot(self, now: float) -> None:
        self._screenshot_waits = self._supply.is_draft
        if not self._screenshot_waits:
            super()._screenshot(now)

    def _finished_frame(self, now: float) -> Frame:
        return self._venue.wall_frame(self._supply.content, self._settings(), Moment(seconds=now))

    def _saver(self) -> Save | None:
        return self._supply.content.tool.save

    def _draw(self, settings: Settings, now: float) -> bool:
        """Draw the wall if anything has changed. Returns whether another frame is needed soon."""
        session, furniture, venue = self._session, self._furniture, self._venue
        content = self._supply.content
        lectern = self._set_lectern(content.plan.comparing)
        rect, pointer = furniture.panel_rect(), furniture.live_pointer(now)
        settling = bool(rect and furniture.panel and furniture.panel.frames_due)
        status, letters = self._status(now) or venue.notice, now < self._letters_until
        minutes, offset = self._minutes(now), self.display.offset
        state = (
            (content, settings, status, letters, offset, session.helping, session.stop),
            (pointer, pointer and furniture.rings_pointer(now), furniture.hinting(now)),
            (venue.wall_state, lectern, lectern and minutes),
            content.plan.sharing == "blink" and blinking_side(now),
        )
        is_drawn = (state, self._prober.latest(content)) == self._drawn
        if is_drawn and not settling and not self.display.stale:
            return False

        started, eyes = time.monotonic(), venue.wall_eyes(content, settings)
        furniture.shift, furniture.comparison = eyes[0].shift, content.comparison
        furniture.handling.shown = venue.under_mouse(content.with_view_of(settings)), eyes[0].view
        reading = self._reading_under(pointer, eyes)
        self._drawn = state, reading
        panel: list[Drawable] = []
        if (rect := furniture.panel_rect()) and furniture.panel:
            lines = reading_lines(content.comparison, reading) if reading else []
            panel.append(furniture.panel.draw(rect, lines, now))
        moment = Moment(
            seconds=now,
            offset=offset,
            on_top=lambda eye: furniture.layers(eye, now, status, letters, reading, panel),
            eyes_differ=letters,
            live=True,
        )
        aside = lectern.picture(session, minutes, status, panel) if lectern else None
        self.display.show(venue.wall_frame(content, settings, moment), aside)
        venue.wall_drawn(started)
        return settling

    def _reading_under(
        self, pointer: tuple[int, float, float] | None, eyes: tuple[Eye, Eye]
    ) -> Reading | None:
        content = self._supply.content
        if pointer and not self._furniture.covers(pointer):
            view, place = eyes[pointer[0]].view, pointer[1:]
            self._prober.aim(content, view.ray(*place), partial(read_at, content, view, *place))
        else:
            self._prober.rest()
        return self._prober.latest(content, self._venue.patience)
