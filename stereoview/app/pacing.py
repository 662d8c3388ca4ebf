"""Keep a moving picture quick: when to show drafts, and how coarse they are."""

from stereoview.scene.settings import Settings

_SLOW = 1 / 20  # seconds for a frame, or for its content
_SETTLE = 0.2  # seconds of rest before a draft is sharpened
_DETAILS = (1, 0.5, 0.25)  # a draft's samples per pixel along each side


class Pace:
    def __init__(self) -> None:
        self._is_slow, self._step = False, 1

    def wants_draft(self, settings: Settings, still_for: float) -> bool:
        return self._is_slow and settings["scene"] == "cube" and still_for < _SETTLE

    @property
    def detail(self) -> float:
        return _DETAILS[self._step]

    def drew(self, seconds: float, draft: bool) -> None:
        if not draft:
            self._is_slow = seconds > _SLOW
        elif seconds > _SLOW:
            self._step = min(self._step + 1, len(_DETAILS) - 1)
        elif seconds < _SLOW / 2.5:
            self._step = max(self._step - 1, 0)
