"""Keep a moving picture quick: when to show drafts, and how coarse they are."""

import math

from stereoview.scene.settings import Settings

_SLOW = 1 / 20  # seconds for a frame, or for its content
_SETTLE = 0.2  # seconds of rest before a draft is sharpened
_DETAILS = (1, 0.5, 0.25)  # a draft's samples per pixel along each side


class Pace:
    def __init__(self) -> None:
        self._draws_slowly = self._makes_slowly = False
        self._step = 1
        self._subject: tuple[object, float] = (None, -math.inf)  # and when it changed

    def wants_draft(self, settings: Settings, moved_at: float, now: float) -> bool:
        if self._subject[0] != settings.subject:
            self._subject = settings.subject, now
        is_remade = now - self._subject[1] < _SETTLE
        is_slow = self._draws_slowly or (self._makes_slowly and is_remade)
        return is_slow and settings["scene"] == "cube" and now - moved_at < _SETTLE

    @property
    def detail(self) -> float:
        return _DETAILS[self._step]

    def made(self, seconds: float, draft: bool) -> None:
        # Content that is quick now may be so only because most of it was kept.
        self._makes_slowly |= seconds > _SLOW and not draft

    def drew(self, seconds: float, draft: bool) -> None:
        if not draft:
            self._draws_slowly = seconds > _SLOW
        elif seconds > _SLOW:
            self._step = min(self._step + 1, len(_DETAILS) - 1)
        elif seconds < _SLOW / 2.5:
            self._step = max(self._step - 1, 0)
