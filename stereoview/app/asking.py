"""Ask for something in the background, and again whenever what it is made from changes."""

from stereoview.app.jobs import LatestJob, Result, Work

_SLOW, _LONG = 0.3, 2.0  # seconds
FIRST_TIME = "Preparing, which takes longer the first time"


class Asking(LatestJob[Result]):
    _inputs = object()

    def answer(self, inputs: object, work: Work[Result], patience: float) -> Result | None:
        """A new result, once. One that takes under `patience` seconds is waited for.

        That is quicker than drawing twice, first without it.
        """
        if inputs != self._inputs:
            self._inputs = inputs
            self.request(work)
        return self.result(patience * (self.busy_for < patience))

    def status(self, playing: bool) -> str:
        """What to tell those who wait. In play, a word at each frame would only flicker."""
        if self.busy_for <= (_LONG if playing else _SLOW):
            return ""
        if (share := self.progress) is not None and share < 1:
            return f"Working: {share:.0%}"
        return FIRST_TIME if self.busy_for > _LONG else "Preparing"
