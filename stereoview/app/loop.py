"""The window's loop: take input, ask for content in the background, and draw what is ready."""

import logging
import time
from dataclasses import replace

import glfw
import numpy as np

from stereoview.app import help_card
from stereoview.app.captions import notice
from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, ContentMaker
from stereoview.app.export import save_picture, screenshot_name
from stereoview.app.jobs import LatestJob
from stereoview.app.page import Page
from stereoview.app.session import Session
from stereoview.app.staging import Stage
from stereoview.errors import StereoviewError
from stereoview.input.actions import Action
from stereoview.input.changes import Bounds
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop
from stereoview.input.gamepad import poll_gamepads
from stereoview.render.context import others_set_aside
from stereoview.render.window import Window
from stereoview.scene import colours
from stereoview.scene.camera import pixel_view
from stereoview.scene.drawables import Drawable, Layer, Picture
from stereoview.scene.layouts import Frame, frame_of

log = logging.getLogger(__name__)

_TICK = 1 / 120  # between looks at held controls
_PAD_TICK = 1 / 40  # gamepads send no events, so they are polled
_IDLE_TICK = 0.25
_SLOW_FRAME = 1 / 20  # where finished frames take longer, motion shows drafts
_SETTLE = 0.2  # seconds of rest before a draft is sharpened
_MESSAGE_SECONDS = 2.0
# Changes that the picture itself does not spell out.
_ANNOUNCED = ("mode", "eyes", "swap", "balance", "depth", "plane", "probability", "cut")


class Loop:
    def __init__(
        self, comparison: Comparison, maker: ContentMaker, stage: Stage, session: Session
    ) -> None:
        self._session, settings = session, session.settings
        self._comparison, self._maker, self._stage = comparison, maker, stage
        levels = comparison.level_range if comparison.fixed_level is None else (np.nan, np.nan)
        self._bounds = Bounds(
            comparison.space, comparison.scale(settings["scale"]), levels, comparison.has_sim
        )
        self._controls = Controls()
        self._content: Content | None = None
        self._requested: object = None
        self._drawn: object = None
        self._helping = self._quitting = self._slow = False
        self._message, self._message_until = "", 0.0
        self._moved_at, self._next_frame_at = 0.0, 0.0

    def run(self) -> None:
        with others_set_aside():
            from stereoview.render.display import Display  # needs OpenGL's libraries

            self._display = Display(self._session.settings.output, self._listen)
            self._job = LatestJob[Content](glfw.post_empty_event)
            try:
                if (
                    self._comparison.runs_automaton
                    or self._session.settings.subject.scene == "cube"
                ):
                    # The observed map needs nothing compiled, so it is up while the rest is made.
                    self._content = self._maker.make(
                        self._session.settings.but(scene="map", eyes="truth")
                    )
                while not (self._quitting or self._display.closing):
                    self._wait(self._step(time.monotonic()))
            finally:
                self._display.close()
                self._job.close()

    def _listen(self, window: Window) -> None:
        Desktop(window.handle, self._controls, lambda x, y: self._click(window, x, y))
        glfw.set_window_refresh_callback(window.handle, lambda _: setattr(self, "_drawn", None))

    def _click(self, window: Window, x: float, y: float) -> bool:
        if not self._helping:
            return False
        action = help_card.action_at(self._page, *self._display.to_picture(window, x, y))
        if action:
            self._controls.trigger(action, 1, 0.25)
        self._helping = action is not None and action.effect == "help"
        return True

    @property
    def _page(self) -> Page:
        return Page(*self._display.eye_size)

    def _wait(self, seconds: float) -> None:
        glfw.wait_events_timeout(seconds) if seconds > 0 else glfw.poll_events()

    def _step(self, now: float) -> float:
        """One turn of the loop. Returns how long it may then sleep."""
        has_pad = poll_gamepads(self._controls, now)
        for action, amount in self._controls.take(now):
            self._perform(action, amount, now)
        self._play(now)
        self._display.set_mode(self._session.settings.output.mode)
        if (inputs := self._maker.inputs(self._session.settings)) != self._requested:
            self._requested, wanted = inputs, self._session.settings
            self._job.request(lambda progress: self._maker.make(wanted, progress))
        # Most content takes a few milliseconds, and is better waited for than drawn twice.
        self._content = self._job.result(0.02 if self._job.busy_for < 0.02 else 0) or self._content
        drafted = self._draw(now)

        if self._controls.holding:
            return _TICK - (time.monotonic() - now)
        sleep = _PAD_TICK if has_pad or drafted else _IDLE_TICK
        if self._session.settings.window.play and not self._job.busy_for:
            return min(sleep, self._next_frame_at - time.monotonic())
        return sleep

    def _perform(self, action: Action, amount: float, now: float) -> None:
        if callable(action.effect):
            before, self._session.settings = (
                self._session.settings,
                action.effect(self._session.settings, amount, self._bounds),
            )
            self._moved_at = now if action.rate else self._moved_at
            for name in _ANNOUNCED:
                if self._session.settings[name] != before[name]:
                    self._say(_announcement(name, self._session.settings[name]))
        elif action.effect == "screenshot":
            self._screenshot()
        elif action.effect == "full screen":
            self._display.toggle_full_screen()
        elif action.effect == "quit":
            self._quitting = True
        elif action.effect == "help" or self._helping:
            self._helping = not self._helping
        else:
            self._say("Q quits")

    def _say(self, message: str) -> None:
        self._message, self._message_until = message, time.monotonic() + _MESSAGE_SECONDS

    def _play(self, now: float) -> None:
        """Move on once the present frame has had its time, and never ahead of what is shown."""
        period = 1 / self._session.settings.window.speed
        if (
            not self._session.settings.window.play
            or self._requested is None
            or self._job.busy_for > period
        ):
            self._next_frame_at = now + period
        elif now >= self._next_frame_at and not self._job.busy_for:
            late = int((now - self._next_frame_at) / period)
            self._next_frame_at += (1 + late) * period
            frame = (
                self._session.settings["time"]
                + 1
                + min(late, int(self._session.settings.window.speed / 4))
            )
            self._session.settings = self._session.settings.but(
                time=frame % len(self._comparison.times)
            )

    def _screenshot(self) -> None:
        try:
            save_picture(self._display.pixels(self._frame(False, [])), path := screenshot_name())
        except StereoviewError as error:
            message = str(error)
        else:
            message = f"Saved {path}"
        log.warning("%s", message)
        self._say(message)

    def _status(self, now: float) -> str:
        if self._job.busy_for > 0.3 or not self._content:
            share = self._job.progress
            if share is not None and share < 1:
                return f"Simulating: {share:.0%}"
            return "Preparing" + ", which takes longer the first time" * (self._job.busy_for > 2)
        return self._message if now < self._message_until else ""

    def _draw(self, now: float) -> bool:
        """Draw if anything has changed. Returns whether what is shown is a draft."""
        status, page = self._status(now), self._page
        draft = self._slow and now - self._moved_at < _SETTLE
        state = (
            self._content,
            self._session.settings.camera,
            self._session.settings.output,
            page,
            status,
            self._helping,
            draft,
        )
        if state == self._drawn:
            return draft
        self._drawn, started = state, time.monotonic()
        on_top = (
            help_card.hints(page)
            if self._session.settings.window.hints and self._session.settings["overlay"]
            else []
        )
        if self._helping:
            on_top += help_card.help_card(page)
        if status:
            on_top += notice(status, page.width / 2, page.map.bottom - 60 * page.unit, page)
        self._display.show(self._frame(draft, on_top))
        if not draft:
            self._slow = (
                self._session.settings["scene"] == "cube"
                and time.monotonic() - started > _SLOW_FRAME
            )
        return draft

    def _frame(self, draft: bool, on_top: list[Drawable]) -> Frame:
        size = self._display.eye_size
        output = replace(self._session.settings.output, size=size)
        if self._content:
            return self._stage.frame(
                self._content, replace(self._session.settings, output=output), draft, on_top
            )
        blank = Picture(size, colours.BACKGROUND, [Layer(pixel_view(size), on_top)])
        return frame_of((blank, blank), output, comparing=False)


def _announcement(name: str, value: object) -> str:
    if name == "cut":
        return "Cut: " + (", ".join(map(str, value)) if isinstance(value, tuple) else "none")
    if name == "plane":
        return f"Cutting plane: {value}"
    if isinstance(value, bool):
        value = "on" if value else "off"
    return f"{name.capitalize()}: " + (f"{value:.2f}" if isinstance(value, float) else str(value))
