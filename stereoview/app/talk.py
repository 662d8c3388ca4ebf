"""What any showing keeps: its settings, their undo, its tour and its messages. No windows."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic

import numpy as np

from stereoview.errors import SettingError, StereoviewError
from stereoview.files import unused_name
from stereoview.input.actions import Action
from stereoview.scene.tour import (
    Data,
    Shown,
    Stop,
    Tour,
    camera_between,
    stop_of,
    with_stop,
)

_MESSAGE_SECONDS = 2.0
_GESTURE_GAP = 0.6  # a pause this long ends a gesture, which undo takes back as one
_MOST_CAPTION = 300
# Changes that the picture itself does not spell out.
_ANNOUNCED = (
    "mode",
    "mirror",
    "eyes",
    "blend",
    "swap",
    "flat",
    "balance",
    "depth",
    "plane",
    "probability",
    "cut",
)


class Talk(Generic[Shown]):
    """Settings with their undo, their tour and their messages, whatever it is that they show."""

    announced: tuple[str, ...] = _ANNOUNCED

    def __init__(self, settings: Shown, data: Data, tour: Tour | None) -> None:
        self.settings, self.data, self.tour = settings, data, tour
        self.stop: int | None = None
        self.helping = False
        self.typing: str | None = None  # the caption of the stop just stored
        self.moved_at = -np.inf
        # Before each change: the settings, the place in the tour, and its number of stops.
        self._past: deque[tuple[Shown, int | None, int]] = deque(maxlen=500)
        self._gesture: tuple[object, float] = (None, -np.inf)
        self._glide: tuple[Shown, Shown, float, float] | None = None
        self._message, self._message_until = "", -np.inf
        self._refused_until = -np.inf  # why a caption could not be stored shows in its place
        for number in range(len(self.stops)):
            self.view_at(number)

    def settled(self, settings: Shown) -> Shown:
        """With what was left to the data filled in. Raises if the data cannot be shown so."""
        return settings

    def in_range(self, settings: Shown) -> Shown:
        return settings

    def checked(self, settings: Shown) -> Shown:
        """What a control's change comes to. Raises if it is refused."""
        return self.settled(settings)

    def bounds(self) -> Any:
        """What an action's change is told of the data."""
        raise NotImplementedError

    def as_stop(self, settings: Shown) -> Stop:
        return stop_of(settings)

    def between(self, start: Shown, end: Shown, share: float) -> Shown:
        return camera_between(start, end, share)

    def played(self, settings: Shown, seconds: float) -> Shown:
        """Where play has got to after that long."""
        return settings

    @property
    def stops(self) -> tuple[Stop, ...]:
        return self.tour.stops if self.tour else ()

    def view_at(self, stop: int) -> Shown:
        assert self.tour
        try:
            return self.settled(self.stops[stop].applied_to(self.settings))
        except SettingError as error:
            raise SettingError(f"{self.tour.path}: stop {stop + 1}: {error}") from error

    def set(self, **changes: Any) -> None:
        changed = self.settings.but(**changes)
        self.settings = self.settled(changed if "time" in changes else self.in_range(changed))
        self._glide = None

    def say(self, message: str, now: float, seconds: float = _MESSAGE_SECONDS) -> None:
        self._message, self._message_until = message, now + seconds

    def message(self, now: float) -> str:
        if self.typing is not None and now >= self._refused_until:
            return (
                f"Stop {len(self.stops)}'s caption (Enter keeps, Esc undoes): {self.typing[-50:]}|"
            )
        return self._message if now < self._message_until else ""

    def change(
        self,
        gesture: object,
        now: float,
        make: Callable[[Shown], Shown],
        lasting: bool = False,
    ) -> None:
        """Change the settings so that undo can take it back. A refusal is shown, never raised.

        A `lasting` gesture, such as a drag, is not ended by a pause.
        """
        # A press in mid-glide applies to where it was going. A stick takes over from where it is.
        before = self._glide[1] if self._glide and gesture != "motion" else self.settings
        try:
            after = self.checked(make(before))
        except StereoviewError as error:
            self.say(str(error), now, 6)
            return
        if after == before:
            return
        if after.window != before.window and after.but(panel=before["panel"]) == before:
            self.settings = after  # opening the panel is no step to undo
            self._glide = None
            return
        if gesture != self._gesture[0] or (not lasting and now - self._gesture[1] > _GESTURE_GAP):
            self._past.append((before, self.stop, len(self.stops)))
        self.settings, self._gesture, self._glide = after, (gesture, now), None

    def perform(self, action: Action, amount: float, now: float) -> None:
        effect, before = action.effect, self.settings
        if callable(effect):
            # Turning and tilting together are one gesture. Each press of a button is its own.
            gesture = "motion" if action.rate else object()

            def changed(settings: Shown) -> Shown:
                after = effect(settings, amount, self.bounds())
                return after if action.name == "eyes" else after.fused(settings)

            self.change(gesture, now, changed)
            self.moved_at = now if action.rate else self.moved_at
            for name in self.announced:
                if self.settings[name] != before[name]:
                    self.say(_announcement(name, self.settings[name]), now)
        elif effect == "points":
            self.change(object(), now, lambda old: self.settled(old.but(points=not old["points"])))
        elif effect == "undo":
            self._undo(now)
        elif effect in ("next stop", "previous stop"):
            self._step_tour(1 if effect == "next stop" else -1, now)
        elif effect == "store stop":
            self._past.append((before, self.stop, len(self.stops)))
            self._store(self.as_stop(before.but(caption=None)), None, now)
        elif effect == "help" or (effect == "dismiss" and self.helping):
            self.helping = not self.helping

    def _step_tour(self, step: int, now: float) -> None:
        if not self.stops:
            self.say("There is no tour yet. Store this view as a stop to begin one", now)
            return
        stop = min(max(0 if self.stop is None else self.stop + step, 0), len(self.stops) - 1)
        start, end = self.settings, self.view_at(stop).but(blank=False)
        self._past.append((self._glide[1] if self._glide else start, self.stop, len(self.stops)))
        self.stop, self._glide = stop, (start, end, now, self.stops[stop].timing.move)

    def _undo(self, now: float) -> None:
        if not self._past:
            self.say("There is nothing to undo", now)
            return
        settings, stop, stop_count = self._past[-1]
        if len(self.stops) > stop_count and not self._store(None, self.stops[-1], now):
            return
        self._past.pop()
        kept = {name: self.settings[name] for name in ("fullscreen", "panel")}
        if "vr" in (settings["mode"], self.settings["mode"]):  # undo neither starts nor ends one
            kept["mode"] = self.settings["mode"]
        self.settings, self.stop = settings.but(**kept), stop
        self._glide, self._gesture = None, (None, now)
        self.say("Undone", now)

    def _store(self, stop: Stop | None, instead_of: Stop | None, now: float) -> bool:
        tour = self.tour or Tour(
            unused_name("talk", ".toml").absolute(), self.data, exhibit=self.settings.exhibit
        )
        try:
            self.tour = with_stop(tour, stop, instead_of)
        except StereoviewError as error:
            self.say(str(error), now, 8)
            return False
        if stop is None:
            return True
        # In the middle of a tour, the presenter keeps their place.
        if (-1 if self.stop is None else self.stop) >= len(self.stops) - 2:
            self.stop = len(self.stops) - 1
        self.settings = self.settings.but(caption=stop.view["caption"] or None)
        inside = all(
            Path(name).absolute().is_relative_to(tour.path.parent) for name in tour.data.paths
        )
        advice = "" if inside else ". To move it, copy the data into its folder"
        self.say(f"Stop {len(self.stops)} is in {tour.path.name}{advice}", now, 4)
        return True

    def type(self, text: str, now: float) -> None:
        """Add to the caption being typed. A newline ends it, and escape takes the stop back."""
        assert self.typing is not None
        if text not in "\n\x1b":
            self.typing = self.typing[:-1] if text == "\b" else (self.typing + text)[:_MOST_CAPTION]
            return
        last, caption, self.typing = self.stops[-1], self.typing.strip(), None
        if text == "\x1b":
            self._undo(now)
        elif caption:
            captioned = replace(last, view=last.view | {"caption": caption})
            if not self._store(captioned, last, now):
                self.typing, self._refused_until = caption, self._message_until

    def advance(self, now: float, ready: bool) -> float:
        """Move a glide on. Returns the seconds until it next needs to."""
        if self._glide:
            start, end, began, seconds = self._glide
            share = (now - began) / seconds if seconds else 1
            self.settings = self.between(start, end, share)
            self._glide, self.moved_at = self._glide if share < 1 else None, now
            return 0
        return np.inf


def _announcement(name: str, value: object) -> str:
    if name == "cut":
        value = ", ".join(map(str, value)) if isinstance(value, tuple) else "none"
    if isinstance(value, bool):
        value = "on" if value else "off"
    label = {"plane": "Cutting plane", "flat": "2D"}.get(name, name.capitalize())
    return f"{label}: " + (f"{value:.2f}" if isinstance(value, float) else str(value))
