"""What every loop of a window does: keep the display, take the controls, and sleep when it can."""

import logging
import sys
import time
from abc import ABC, abstractmethod
from typing import Any

import glfw

from stereoview.app.asking import Asking
from stereoview.app.furnishing import Furnishing
from stereoview.app.furniture import WindowListener
from stereoview.app.page import Page
from stereoview.app.presenter import Lectern
from stereoview.app.saving import Save, save_files, screenshot_of
from stereoview.app.talk import Talk
from stereoview.input.actions import Action
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop, Listener
from stereoview.input.gamepad import PAD_TICK, poll_gamepads
from stereoview.render.arrangement import Place
from stereoview.render.context import others_set_aside
from stereoview.render.window import Window, require_display
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)

TICK = 1 / 120  # between looks at held controls
_IDLE_TICK = 0.25
_SWITCH = 1e-4  # each call to OpenGL may wait this long for a busy thread, and a frame makes many
_LETTER_SECONDS = 2.0


class WindowLoop(ABC):
    def __init__(self, actions: tuple[Action, ...]) -> None:
        self._controls, self._quitting = Controls(actions), False

    def run(self) -> None:
        """Return when it is quit or closed."""
        require_display()
        with others_set_aside():
            from stereoview.render.display import Display  # needs OpenGL's libraries

            self.display, switching = Display(self._listen), sys.getswitchinterval()
            sys.setswitchinterval(_SWITCH)
            try:
                self._open()
                while not (self._quitting or self.display.closing):
                    seconds = self._step(time.monotonic())
                    glfw.wait_events_timeout(seconds) if seconds > 0 else glfw.poll_events()
            finally:
                sys.setswitchinterval(switching)
                self._close()

    def _open(self) -> None:  # noqa: B027 (not every loop needs it)
        """The display is there, with no window yet."""

    def _close(self) -> None:
        self.display.close()

    def _listen(self, window: Window, place: Place) -> None:
        self._controls.release_keys()
        Desktop(window.handle, self._controls, self._listener(place))

    def _listener(self, place: Place) -> Listener:
        return Listener()

    @abstractmethod
    def _step(self, now: float) -> float:
        """One turn of the loop. Returns how long it may then sleep."""


class TalkLoop(WindowLoop):
    """Adds what a talk needs: messages, stops, screenshots, saving, and work in the background."""

    _furniture: Furnishing

    def __init__(self, session: Talk[Any], actions: tuple[Action, ...]) -> None:
        super().__init__(actions)
        self._session, self._trouble, self._quit_until = session, "", 0.0
        self._saving, self._letters_until, self._began = False, 0.0, time.monotonic()
        self._job = Asking[Any](glfw.post_empty_event)

    def _close(self) -> None:
        super()._close()
        self._job.close()

    def _listener(self, place: Place) -> Listener:
        if self.display.mode == "dual" and place.role != "presenter":
            self._letters_until = time.monotonic() + _LETTER_SECONDS
        return WindowListener(self._furniture, place)

    @abstractmethod
    def _finished_frame(self, now: float) -> Frame:
        """The picture, without what the window lays over it."""

    @abstractmethod
    def _saver(self) -> Save | None: ...

    def _take_input(self, now: float) -> float:
        """Returns how long the controls may then be left alone."""
        has_pad = poll_gamepads(self._controls, now)
        for action, amount in self._controls.take(now):
            self._perform(action, amount, now)
        return PAD_TICK if has_pad else _IDLE_TICK

    def _arrange(self, now: float) -> None:
        session = self._session
        if self.display.presenter and glfw.window_should_close(self.display.presenter.handle):
            session.set(presenter=False)
        wanted = Settings(output=session.settings.output, window=session.settings.window)
        trouble = self.display.arrange(wanted.on_wall())
        if trouble is not None and trouble != self._trouble:
            self._trouble = trouble
            self._tell(trouble, now, 10) if trouble else session.say("", now)

    def _perform(self, action: Action, amount: float, now: float) -> None:
        session, stops = self._session, len(self._session.stops)
        session.perform(action, amount, now)
        if len(session.stops) > stops and self._controls.last_device == "keys":
            session.typing = ""
        elif action.effect == "screenshot":
            self._screenshot(now)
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

    def _screenshot(self, now: float) -> None:
        self._save(screenshot_of(self.display.pixels(self._finished_frame(now))), now)

    def _save_when_made(self, now: float) -> None:
        """So that what is saved is the present settings' result."""
        if self._saving and not self._job.busy_for:
            self._saving = False
            self._save(self._saver(), now)

    def _tell(self, message: str, now: float, seconds: float) -> None:
        log.warning("%s", message)
        self._session.say(message, now, seconds)

    def _save(self, save: Save | None, now: float) -> None:
        if save:
            message, seconds = save_files(save)
            self._tell(message, now, seconds)
        else:
            self._session.say("There is no result to save", now)

    def _status(self, now: float) -> str:
        session = self._session
        waiting = self._job.status(session.settings.window.play)
        return waiting if waiting and session.typing is None else session.message(now)

    def _minutes(self, now: float) -> int:
        return int(now - self._began) // 60

    def _set_lectern(self, comparing: bool) -> Lectern | None:
        """The layout of the presenter's window, if there is one."""
        window, lectern = self.display.presenter, None
        if window:
            page = Page(max(window.pixels[0], 1), max(window.pixels[1], 1))
            lectern = Lectern(page, self.display.eye_size, comparing)
        self._furniture.lectern = lectern
        return lectern
