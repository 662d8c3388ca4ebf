"""The window's loop: take input, ask for content in the background, and draw what is ready."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import glfw

from stereoview.app.content import Content, ContentMaker
from stereoview.app.export import save_picture
from stereoview.app.furniture import Furniture, WindowListener
from stereoview.app.jobs import LatestJob
from stereoview.app.pacing import Pace
from stereoview.app.page import Page
from stereoview.app.presenter import Lectern
from stereoview.app.probe import read_at, reading_lines
from stereoview.app.resume import save_resume
from stereoview.app.session import Session
from stereoview.app.staging import BLINK_SECONDS, Moment, blinking_side, eyes_of, staged
from stereoview.errors import StereoviewError
from stereoview.files import unused_name
from stereoview.input.actions import Action
from stereoview.input.bindings import load_actions
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop
from stereoview.input.gamepad import PAD_TICK, poll_gamepads
from stereoview.render.arrangement import Place
from stereoview.render.context import others_set_aside
from stereoview.render.window import Window, require_display
from stereoview.scene.drawables import Drawable
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)

_TICK = 1 / 120  # between looks at held controls
_IDLE_TICK = 0.25
_LETTER_SECONDS = 2.0
_SAVE_EVERY = 0.5
_PLAIN = {"scene": "map", "eyes": "truth", "tool": "none", "origin": "observed"}


class Loop:
    def __init__(self, session: Session, maker: ContentMaker) -> None:
        self._session, self._maker = session, maker
        self._controls = Controls(load_actions(session.settings.window.bindings))
        self._requested = self._drawn = self._saved = object()
        self._quitting, self._saving, self._pace = False, False, Pace()
        self._trouble = ""
        self._letters_until = self._quit_until = self._saved_at = 0.0

    def run(self) -> None:
        require_display()
        with others_set_aside():
            from stereoview.render.display import Display  # needs OpenGL's libraries

            # The observed map needs nothing compiled, so it is up while the rest is made.
            plain = self._session.in_range(self._session.settings.but(**_PLAIN))
            self._content = self._maker.make(plain)
            self.display = Display(self._listen)
            self._furniture = Furniture(self._session, self._controls, self.display)
            self._job, self._began = LatestJob[Content](glfw.post_empty_event), time.monotonic()
            try:
                while not (self._quitting or self.display.closing):
                    seconds = self._step(time.monotonic())
                    glfw.wait_events_timeout(seconds) if seconds > 0 else glfw.poll_events()
                self._save()
            finally:
                self.display.close()
                if self._furniture.panel:
                    self._furniture.panel.close()
                self._job.close()

    def _listen(self, window: Window, place: Place) -> None:
        self._controls.release_keys()
        Desktop(window.handle, self._controls, WindowListener(self._furniture, place))
        if self._session.settings.output.mode == "dual" and place.role != "presenter":
            self._letters_until = time.monotonic() + _LETTER_SECONDS

    def _step(self, now: float) -> float:
        """One turn of the loop. Returns how long it may then sleep."""
        session = self._session
        has_pad = poll_gamepads(self._controls, now)
        for action, amount in self._controls.take(now):
            self._perform(action, amount, now)
        sleep = min(
            session.advance(now, not self._job.busy_for), PAD_TICK if has_pad else _IDLE_TICK
        )
        if self.display.presenter and glfw.window_should_close(self.display.presenter.handle):
            session.set(presenter=False)
        trouble = self.display.arrange(session.settings)
        if trouble is not None and trouble != self._trouble:
            self._trouble = trouble
            self._tell(trouble, now, 10) if trouble else session.say("", now)

        settings = self._settings()
        draft = self._pace.wants_draft(settings, now - session.moved_at)
        if (inputs := self._maker.inputs(settings, draft)) != self._requested:
            self._requested = inputs
            self._job.request(lambda progress: self._maker.make(settings, progress, draft))
        # Most content takes a few milliseconds, and is better waited for than drawn twice.
        try:
            self._content = self._job.result(0.02 * (self._job.busy_for < 0.02)) or self._content
        except StereoviewError as error:  # a damaged file in an archive must not end a talk
            self._tell(str(error), now, 10)
        if self._saving and not self._job.busy_for:  # so that it is the present settings' result
            self._saving = False
            self._save_files(self._content.tool.save, now)
        session.pause_at = self._content.tool.pause_at
        restless = self._draw(settings, draft, now)
        if now - self._saved_at > _SAVE_EVERY:
            self._saved_at = now
            self._save()
        if self._content.plan.sharing == "blink":
            sleep = min(sleep, BLINK_SECONDS - now % BLINK_SECONDS)
        if restless or self._controls.holding:
            sleep = min(sleep, _TICK)
        return max(sleep, _TICK) - (time.monotonic() - now)

    def _settings(self) -> Settings:
        """The session's settings, in the size and mode that the windows really have."""
        settings = self._session.settings
        output = replace(settings.output, size=self.display.eye_size, mode=self.display.mode)
        return self.display.renderer.settled(replace(settings, output=output))

    def _perform(self, action: Action, amount: float, now: float) -> None:
        session, stops = self._session, len(self._session.stops)
        session.perform(action, amount, now)
        if len(session.stops) > stops and self._controls.last_device == "keys":
            session.typing = ""
        elif action.effect == "screenshot":
            self._save_files(lambda stem: self._screenshot(stem, now), now)
        elif action.effect == "save result":
            self._saving = True
        elif action.effect == "full screen":
            session.set(fullscreen=not self.display.full_screen)
            if self.display.mode == "dual" and not self.display.arrangement.projectors:
                session.say("Full screen in dual needs two monitors", now)
        elif action.effect == "quit":
            self._quitting = not self.display.full_screen or now < self._quit_until
            self._quit_until = now + 2
            session.say("Press it again to quit", now)

    def _tell(self, message: str, now: float, seconds: float) -> None:
        log.warning("%s", message)
        self._session.say(message, now, seconds)

    def _screenshot(self, stem: str, now: float) -> list[Path]:
        frame = staged(self._content, self._settings(), Moment(seconds=now))
        save_picture(self.display.pixels(frame), path := unused_name(stem, ".png"))
        return [path]

    def _save_files(self, save: Callable[[str], list[Path]] | None, now: float) -> None:
        if not save:
            self._session.say("There is no tool's result to save", now)
            return
        try:
            paths = save(f"stereoview-{datetime.now():%Y%m%d-%H%M%S}")
        except StereoviewError as error:
            self._tell(str(error), now, 8)
        else:
            self._tell(f"Saved {', '.join(map(str, paths))}", now, 2 * len(paths))

    def _save(self) -> None:
        session = self._session
        state = session.settings, session.tour and session.tour.path, session.stop
        if session.data.files and self._saved not in (state, None):
            self._saved = state
            try:
                save_resume(session.data, *state)  # type: ignore[arg-type]
            except StereoviewError as error:
                self._saved = None
                log.warning("--resume will not return here. %s", error)

    def _status(self, now: float) -> str:
        if self._job.busy_for > 0.3 and self._session.typing is None:
            share = self._job.progress
            if share is not None and share < 1:
                return f"Working: {share:.0%}"
            return "Preparing" + ", which takes longer the first time" * (self._job.busy_for > 2)
        return self._session.message(now)

    def _draw(self, settings: Settings, draft: bool, now: float) -> bool:
        """Draw if anything has changed. Returns whether another frame is needed soon."""
        session, furniture, content = self._session, self._furniture, self._content
        presenter = self.display.presenter
        page = presenter and Page(max(presenter.pixels[0], 1), max(presenter.pixels[1], 1))
        furniture.lectern = (
            Lectern(page, settings.output.size, content.plan.comparing) if page else None
        )
        rect, pointer = furniture.panel_rect(), furniture.live_pointer(now)
        settling = bool(rect and furniture.panel and furniture.panel.frames_due)
        status, letters, offset = self._status(now), now < self._letters_until, self.display.offset
        minutes = int(now - self._began) // 60
        state = (
            (content, settings, status, letters, offset, draft, session.helping, session.stop),
            (pointer, pointer and now - furniture.pointed_at < 3, furniture.hinting(now)),
            (
                furniture.lectern,
                page and minutes,
                content.plan.sharing == "blink" and blinking_side(now),
            ),
        )
        if state == self._drawn and not settling and not self.display.stale:
            return draft
        self._drawn, started = state, time.monotonic()

        eyes, reading = eyes_of(content, settings), None
        furniture.shift, furniture.comparison = eyes[0].shift, content.comparison
        furniture.handling.shown = content.with_view_of(settings), eyes[0].view
        if pointer and not furniture.covers(pointer):
            reading = read_at(content, eyes[pointer[0]].view, *pointer[1:])
        panel: list[Drawable] = []
        if (rect := furniture.panel_rect()) and furniture.panel:
            lines = reading_lines(content.comparison, reading) if reading else []
            panel.append(furniture.panel.draw(rect, lines, now))
        moment = Moment(
            draft,
            now,
            offset,
            lambda eye: furniture.layers(eye, now, status, letters, reading, panel),
            letters,
            live=True,
            draft_detail=self._pace.detail,
        )
        lectern = furniture.lectern
        aside = lectern.picture(session, minutes, status, panel) if lectern else None
        self.display.show(staged(content, settings, moment), aside)
        self._pace.drew(time.monotonic() - started, draft)
        return draft or settling
