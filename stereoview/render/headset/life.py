"""Where a headset's session is in its life, and what that allows. States have OpenXR's names."""

from dataclasses import dataclass, replace

from stereoview.errors import DisplayError

_RUNNING = ("READY", "SYNCHRONIZED", "VISIBLE", "FOCUSED")


class HeadsetGone(DisplayError):
    """The session is over. OpenXR forbids coming back unasked after the user has ended it."""

    def __init__(self, may_return: bool) -> None:
        super().__init__(
            "The headset or its runtime has gone. It is used again once it is back."
            if may_return
            else "The headset has left stereoview. Shift+H brings it back."
        )
        self.may_return = may_return


@dataclass(frozen=True)
class Life:
    state: str = "IDLE"
    worn: bool = True  # unless a sensor says otherwise
    tracked: bool = True

    def entering(self, state: str) -> "Life":
        if state in ("EXITING", "LOSS_PENDING"):
            raise HeadsetGone(may_return=state == "LOSS_PENDING")
        return Life(state) if state == "READY" else replace(self, state=state)

    @property
    def running(self) -> bool:
        """Frames must be sent, if only empty ones."""
        return self.state in _RUNNING

    @property
    def watched(self) -> bool:
        """Someone sees the scene, from a known place."""
        return self.state in ("VISIBLE", "FOCUSED") and self.worn and self.tracked

    @property
    def listening(self) -> bool:
        return self.state == "FOCUSED" and self.worn

    @property
    def notice(self) -> str:
        """For those at the window."""
        if not (self.worn and self.state in ("VISIBLE", "FOCUSED")):
            return "Waiting for the headset to be put on"
        if not self.tracked:
            return "The headset has lost its tracking"
        return "" if self.listening else "The headset is showing its own menu"
