"""Show a guide's steps on the wall."""

import logging

from msgspec.structs import replace

from stereoview.app.calibration import ACTIONS, Guide
from stereoview.app.window_loop import WindowLoop
from stereoview.input.gamepad import PAD_TICK, poll_gamepads
from stereoview.scene.layouts import frame_of
from stereoview.scene.room import Area, Room
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)


def run_guide(guide: Guide, settings: Settings) -> None:
    """Return when it is finished, quit or closed."""
    _GuideLoop(guide, settings).run()


class _GuideLoop(WindowLoop):
    def __init__(self, guide: Guide, settings: Settings) -> None:
        super().__init__(ACTIONS)
        self._guide, self._settings, self._drawn = guide, settings, object()

    def _step(self, now: float) -> float:
        guide, display = self._guide, self.display
        poll_gamepads(self._controls, now)
        for action, amount in self._controls.take(now):
            if not guide.finished:
                guide.perform(str(action.effect), amount)
        if guide.finished or guide.quit:
            self._quitting = True
            return 0
        shown = self._settings.but(
            room=guide.shown_room, mode=guide.room.mode, span=guide.room.span
        )
        if (trouble := display.arrange(shown)) is not None:
            guide.trouble = trouble
            if trouble:
                log.warning("%s", trouble)
        if display.full_screen and guide.room.mode == "dual":
            # From here the room says which monitor is which, since a step may change that.
            guide.room = _with_monitors(guide.room, display.arrangement.projectors)
            self._settings = self._settings.but(monitors=None)
        guide.size, label = display.eye_size, guide.steps[guide.step].label()
        state = guide.room, guide.step, guide.item, guide.size, display.offset, label, guide.trouble
        if state != self._drawn or display.stale:
            self._drawn, output = state, shown.but(mode=display.mode).output
            display.show(frame_of(guide.pictures(), output, False, display.offset))
        return PAD_TICK


def _with_monitors(room: Room, areas: tuple[Area, ...]) -> Room:
    left, right = areas[:: -1 if room.right_first else 1]
    return replace(
        room, left=replace(room.left, monitor=left), right=replace(room.right, monitor=right)
    )
