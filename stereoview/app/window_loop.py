"""What every loop of a window does: keep the display, take the controls, and sleep when it can."""

import logging
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import glfw

from stereoview.app.export import save_picture
from stereoview.app.jobs import LatestJob
from stereoview.app.session import Talk
from stereoview.errors import StereoviewError
from stereoview.files import unused_name
from stereoview.input.actions import Action
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop, Listener
from stereoview.render.arrangement import Place
from stereoview.render.context import others_set_aside
from stereoview.render.window import Window, require_display
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)

_SWITCH = 1e-4  # each call to OpenGL may wait this long for a busy thread, and a frame makes many

Save = Callable[[str], list[Path]]  # writes files whose names begin so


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

    def __init__(self, session: Talk[Any], actions: tuple[Action, ...]) -> None:
        super().__init__(actions)
        self._session, self._trouble, self._quit_until = session, "", 0.0
        self._saving = False
        self._job = LatestJob[Any](glfw.post_empty_event)

    def _close(self) -> None:
        super()._close()
        self._job.close()

    @abstractmethod
    def _finished_frame(self, now: float) -> Frame:
        """The picture, without what the window lays over it."""

    @abstractmethod
    def _saver(self) -> Save | None: ...

    def _arrange(self, now: float) -> None:
        session = self._session
        if self.display.presenter and glfw.window_should_close(self.display.presenter.handle):
            session.set(presenter=False)
        wanted = Settings(output=session.settings.output, window=session.settings.window)
        trouble = self.display.arrange(wanted)
        if trouble is not None and trouble != self._trouble:
            self._trouble = trouble
            self._tell(trouble, now, 10) if trouble else session.say("", now)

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

    def _save_when_made(self, now: float) -> None:
        """So that what is saved is the present settings' result."""
        if self._saving and not self._job.busy_for:
            self._saving = False
            self._save_files(self._saver(), now)

    def _tell(self, message: str, now: float, seconds: float) -> None:
        log.warning("%s", message)
        self._session.say(message, now, seconds)

    def _screenshot(self, stem: str, now: float) -> list[Path]:
        pixels = self.display.pixels(self._finished_frame(now))
        save_picture(pixels, path := unused_name(stem, ".png"))
        return [path]

    def _save_files(self, save: Save | None, now: float) -> None:
        if not save:
            self._session.say("There is no result to save", now)
            return
        try:
            paths = save(f"stereoview-{datetime.now():%Y%m%d-%H%M%S}")
        except StereoviewError as error:
            self._tell(str(error), now, 8)
        else:
            self._tell(f"Saved {', '.join(map(str, paths))}", now, 2 * len(paths))

    def _status(self, now: float) -> str:
        if self._job.busy_for > 0.3 and self._session.typing is None:
            share = self._job.progress
            if share is not None and share < 1:
                return f"Working: {share:.0%}"
            return "Preparing" + ", which takes longer the first time" * (self._job.busy_for > 2)
        return self._session.message(now)
