"""The window's loop: take input, ask for content in the background, and draw what is ready."""

import logging
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import glfw

from stereoview.app.content import Content, ContentMaker
from stereoview.app.export import save_picture
from stereoview.app.furniture import Furniture, WindowListener
from stereoview.app.headset.stage import content_settings
from stereoview.app.headset.wearer import Wearer
from stereoview.app.jobs import LatestJob
from stereoview.app.pacing import Pace
from stereoview.app.page import Page
from stereoview.app.presenter import Lectern
from stereoview.app.probe import read_at, reading_lines
from stereoview.app.resume import save_resume
from stereoview.app.session import Session
from stereoview.app.staging import BLINK_SECONDS, Moment, blinking_side, eyes_of, staged
from stereoview.app.warming import Warming, stages_of
from stereoview.errors import StereoviewError
from stereoview.files import unused_name
from stereoview.input.actions import Action
from stereoview.input.bindings import load_actions
from stereoview.input.changes import reset_view
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop
from stereoview.input.gamepad import PAD_TICK, poll_gamepads
from stereoview.render.arrangement import Place
from stereoview.render.context import others_set_aside
from stereoview.render.headset.runtime import Runtime
from stereoview.render.window import Window, require_display
from stereoview.scene.drawables import Drawable
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

log = logging.getLogger(__name__)

_TICK = 1 / 120  # between looks at held controls
_IDLE_TICK = 0.25
_SWITCH = 1e-4  # each call to OpenGL may wait this long for a busy thread, and a frame makes many
_LETTER_SECONDS = 2.0
_SAVE_EVERY, _SAVE_EVERY_IN_HEADSET = 0.5, 5.0
_PLAIN = {"scene": "map", "eyes": "truth", "tool": "none", "origin": "observed"}


class Loop:
    def __init__(self, session: Session, maker: ContentMaker) -> None:
        self._session, self._maker = session, maker
        self._controls = Controls(load_actions(session.settings.window.bindings))
        self._requested = self._drawn = self._saved = object()
        self._quitting, self._saving, self._pace = False, False, Pace()
        self._trouble, self._compiling = "", False
        self._letters_until = self._quit_until = self._saved_at = 0.0
        self.wearer: Wearer | None = None

    def run(self) -> None:
        # A headset that is missing is told at once, and no window opens.
        runtime = Runtime() if self._session.settings.output.mode == "vr" else None
        try:
            self._run(runtime)
        finally:
            if runtime:
                runtime.close()

    def _run(self, runtime: Runtime | None) -> None:
        require_display()
        with others_set_aside():
            from stereoview.render.display import Display  # needs OpenGL's libraries

            # The observed map needs nothing compiled, so it is up while the rest is made.
            plain = self._session.in_range(self._session.settings.but(**_PLAIN))
            self._content = self._maker.make(content_settings(plain) if runtime else plain)
            self.display = Display(self._listen)
            self._furniture = Furniture(self._session, self._controls, self.display)
            self._job, self._began = LatestJob[Content](glfw.post_empty_event), time.monotonic()
            self._warming = Warming(stages_of(self._session.comparison, self._session.settings))
            switching = sys.getswitchinterval()
            sys.setswitchinterval(_SWITCH)
            try:
                if runtime:
                    self.wearer = Wearer(self._session, self._controls, self.display, runtime)
                while not (self._quitting or self.display.closing):
                    seconds = self._step(time.monotonic())
                    glfw.wait_events_timeout(seconds) if seconds > 0 else glfw.poll_events()
                self._save()
            finally:
                sys.setswitchinterval(switching)
                self._warming.close()
                if self.wearer:
                    self.wearer.close()
                self.display.close()
                if self._furniture.panel:
                    self._furniture.panel.close()
                self._job.close()

    def _listen(self, window: Window, place: Place) -> None:
        self._controls.release_keys()
        Desktop(window.handle, self._controls, WindowListener(self._furniture, place))
        if self.display.mode == "dual" and place.role != "presenter":
            self._letters_until = time.monotonic() + _LETTER_SECONDS

    def _step(self, now: float) -> float:
        """One turn of the loop. Returns how long it may then sleep."""
        session = self._session
        if self.wearer:
            now = self.wearer.listen(self._content)
        has_pad = poll_gamepads(self._controls, now)
        for action, amount in self._controls.take(now):
            self._perform(action, amount, now)
        sleep = min(
            session.advance(now, not self._job.busy_for), PAD_TICK if has_pad else _IDLE_TICK
        )
        if self.display.presenter and glfw.window_should_close(self.display.presenter.handle):
            session.set(presenter=False)
        wearer = self._wearer_for_mode(now)
        trouble = self.display.arrange(session.settings.on_wall())
        self.display.keep_step(not (wearer and wearer.is_paced))
        if trouble is not None and trouble != self._trouble:
            self._trouble = trouble
            self._tell(trouble, now, 10) if trouble else session.say("", now)

        settings = self._settings()
        draft = self._pace.wants_draft(settings, session.moved_at, now)
        self._compiling = self._warming.is_busy_with(stages_of(session.comparison, settings))
        wanted = session.in_range(settings.but(**_PLAIN)) if self._compiling else settings
        if wearer:
            wanted, draft = content_settings(wanted), wearer.comfort.rung.thinned
        if (inputs := self._maker.inputs(wanted, draft)) != self._requested:
            self._requested = inputs
            finish = wearer.prepared if wearer else lambda content: content
            self._job.request(lambda progress: finish(self._make(wanted, progress, draft)))
        # Most content takes a few milliseconds, and is better waited for than drawn twice.
        patience = 0.02 * (self._job.busy_for < 0.02 and not wearer)
        try:
            self._content = self._job.result(patience) or self._content
        except StereoviewError as error:  # a damaged file in an archive must not end a talk
            self._tell(str(error), now, 10)
        if self._saving and not self._job.busy_for:  # so that it is the present settings' result
            self._saving = False
            self._save_files(self._content.tool.save, now)
        session.pause_at = self._content.tool.pause_at
        if wearer:
            wearer.draw(self._content, settings, self._status(now), now)
        restless = self._draw(settings, draft and not wearer, now)
        if now - self._saved_at > (_SAVE_EVERY_IN_HEADSET if wearer else _SAVE_EVERY):
            self._saved_at = now
            self._save()
        if self._content.plan.sharing == "blink":
            sleep = min(sleep, BLINK_SECONDS - now % BLINK_SECONDS)
        if restless or self._controls.holding:
            sleep = min(sleep, _TICK)
        if wearer:  # the runtime is slept on, or else asked often whether it is ready
            return 0 if wearer.is_paced else min(sleep, PAD_TICK)
        return max(sleep, _TICK) - (time.monotonic() - now)

    def _make(self, settings: Settings, progress: Progress, draft: bool) -> Content:
        """In the background."""
        if settings["scene"] == "cube" and settings["surfaces"] == "cpu":
            from stereoview.render.cpu import load_kernels  # loads numba

            load_kernels()
        began, content = time.monotonic(), self._maker.make(settings, progress, draft)
        self._pace.made(time.monotonic() - began, draft)
        return content

    def _wearer_for_mode(self, now: float) -> Wearer | None:
        """Start or end the headset's part. If it cannot go on, the windows do without it."""
        session, trouble = self._session, ""
        if self.wearer and self.wearer.has_left:
            trouble = self.wearer.notice
        elif session.settings.output.mode == "vr" and not self.wearer:
            try:
                self.wearer = Wearer(session, self._controls, self.display, Runtime())
            except StereoviewError as error:
                trouble = str(error)
        if trouble:
            session.set(mode=session.settings.output.mirror)
            self._tell(trouble, now, 10)
        if self.wearer and session.settings.output.mode != "vr":
            self.wearer.close()
            self.wearer = None
        return self.wearer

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
        elif action.effect == "headset":
            is_on = session.settings.output.mode == "vr"
            session.set(mode=session.settings.output.mirror if is_on else "vr")
        elif action.effect == "recentre":
            session.change(object(), now, lambda old: reset_view(old, 1, session.bounds()))
            if self.wearer:
                self.wearer.recentre()
        elif action.effect == "quit":
            self._quitting = not self.display.full_screen or now < self._quit_until
            self._quit_until = now + 2
            session.say("Press it again to quit", now)

    def _tell(self, message: str, now: float, seconds: float) -> None:
        log.warning("%s", message)
        self._session.say(message, now, seconds)

    def _screenshot(self, stem: str, now: float) -> list[Path]:
        frame = self._staged(self._settings(), Moment(seconds=now))
        save_picture(self.display.pixels(frame), path := unused_name(stem, ".png"))
        return [path]

    def _staged(self, settings: Settings, moment: Moment) -> Frame:
        return (self.wearer.wall_frame if self.wearer else staged)(self._content, settings, moment)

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
        if self._compiling and not self._session.message(now):
            return "Preparing, which takes longer the first time"
        if self._job.busy_for > 0.3 and self._session.typing is None:
            share = self._job.progress
            if share is not None and share < 1:
                return f"Working: {share:.0%}"
            return "Preparing" + ", which takes longer the first time" * (self._job.busy_for > 2)
        return self._session.message(now)

    def _draw(self, settings: Settings, draft: bool, now: float) -> bool:
        """Draw if anything has changed. Returns whether another frame is needed soon."""
        session, furniture, content = self._session, self._furniture, self._content
        wearer, presenter = self.wearer, self.display.presenter
        if wearer and not wearer.wall_is_due(now):
            return False
        page = presenter and Page(max(presenter.pixels[0], 1), max(presenter.pixels[1], 1))
        furniture.lectern = (
            Lectern(page, settings.output.size, content.plan.comparing) if page else None
        )
        rect, pointer = furniture.panel_rect(), furniture.live_pointer(now)
        settling = bool(rect and furniture.panel and furniture.panel.frames_due)
        status, letters, offset = self._status(now), now < self._letters_until, self.display.offset
        if wearer:
            status = status or wearer.notice
        minutes = int(now - self._began) // 60
        state = (
            (content, settings, status, letters, offset, draft, session.helping, session.stop),
            (pointer, pointer and now - furniture.pointed_at < 3, furniture.hinting(now)),
            (
                furniture.lectern,
                wearer and (wearer.audience.state, wearer.comfort.rung, wearer.is_paced),
                page and minutes,
                content.plan.sharing == "blink" and blinking_side(now),
            ),
        )
        if state == self._drawn and not settling and not self.display.stale:
            return draft
        self._drawn, started = state, time.monotonic()

        eyes, reading = (wearer.audience.eyes if wearer else eyes_of)(content, settings), None
        furniture.shift, furniture.comparison = eyes[0].shift, content.comparison
        shown = content.with_view_of(settings)
        # Like the cube, a map on the table has no timeline and is not painted with the mouse.
        furniture.handling.shown = shown.but(scene="cube") if wearer else shown, eyes[0].view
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
        self.display.show(self._staged(settings, moment), aside)
        if wearer:
            wearer.wall_drawn(started)
        else:
            self._pace.drew(time.monotonic() - started, draft)
        return draft or settling
