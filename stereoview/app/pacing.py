"""Keep a moving picture quick: when to show drafts, and how coarse they are."""

import math

from stereoview.scene.settings import Settings

PATIENCE = 0.02  # seconds that a frame waits for its content
_SLOW = 1 / 20  # seconds for a frame, or for its content
_PLAYING = 1 / 33
_SETTLE = 0.2  # seconds of rest before a draft is sharpened
_DETAILS = (1, 0.5, 0.25)  # a draft's samples per pixel along each side


class Pace:
    def __init__(self) -> None:
        self._finished = 0.0  # seconds that the last finished frame took
        self._making = 0.0  # and the last content, if a frame waits for it
        self._makes_slowly, self._budget, self._step = False, _SLOW, 1
        self._subject: tuple[object, float] = (None, -math.inf)  # and when it changed

    def wants_draft(self, settings: Settings, moved_at: float, now: float) -> bool:
        if self._subject[0] != settings.subject:
            self._subject = settings.subject, now
        is_remade = now - self._subject[1] < _SETTLE
        # Play is coarser only where its speed asks for more frames than can be finished.
        is_playing = settings.window.play and is_remade
        self._budget = max(1 / settings.window.speed, _PLAYING) if is_playing else _SLOW
        self._budget -= self._making * is_playing
        is_slow = self._finished > self._budget
        is_slow |= (
            self._makes_slowly and is_remade and not is_playing and settings["scene"] == "cube"
        )
        return is_slow and (is_playing or now - moved_at < _SETTLE)

    @property
    def detail(self) -> float:
        return _DETAILS[self._step]

    def made(self, seconds: float, draft: bool) -> None:
        self._making = seconds * (seconds < PATIENCE)
        # Content that is quick now may be so only because most of it was kept.
        self._makes_slowly |= seconds > _SLOW and not draft

    def drew(self, seconds: float, draft: bool) -> None:
        if not draft:
            self._finished = seconds
        elif seconds > self._budget:
            self._step = min(self._step + 1, len(_DETAILS) - 1)
        elif seconds < self._budget / 2.5:
            self._step = max(self._step - 1, 0)
