"""Show a guide's steps on the wall."""

import logging
import time

import glfw
from msgspec.structs import replace

from stereoview.app.calibration import ACTIONS, Guide
from stereoview.input.controls import Controls
from stereoview.input.desktop import Desktop, Listener
from stereoview.input.gamepad import PAD_TICK, poll_gamepads
from stereoview.render.context import others_set_aside
from stereoview.render.window import require_display
from stereoview.scene.layouts import frame_of
from stereoview.scene.room import Area, Room
from stereoview.scene.settings import Settings

log = logging.getLogger(__name__)


def run_guide(guide: Guide, settings: Settings) -> None:
    """Return when it is finished, quit or closed."""
    require_display()
    controls, drawn = Controls(ACTIONS), None
    with others_set_aside():
        from stereoview.render.display import Display  # needs OpenGL's libraries

        display = Display(lambda window, _: Desktop(window.handle, controls, Listener()))
        try:
            while not (guide.finished or guide.quit or display.closing):
                shown = settings.but(
                    room=guide.shown_room, mode=guide.room.mode, span=guide.room.span
                )
                if (trouble := display.arrange(shown)) is not None:
                    guide.trouble = trouble
                    if trouble:
                        log.warning("%s", trouble)
                if display.full_screen and guide.room.mode == "dual":
                    # From here the room says which monitor is which, since a step may change that.
                    guide.room = _with_monitors(guide.room, display.arrangement.projectors)
                    settings = settings.but(monitors=None)
                guide.size = display.eye_size
                state = (
                    guide.room,
                    guide.step,
                    guide.item,
                    guide.size,
                    display.offset,
                    guide.steps[guide.step].label(),
                )
                if state != drawn or display.stale:
                    drawn, output = state, shown.but(mode=display.mode).output
                    display.show(frame_of(guide.pictures(), output, False, display.offset))
                glfw.wait_events_timeout(PAD_TICK)
                poll_gamepads(controls, time.monotonic())
                for action, amount in controls.take(time.monotonic()):
                    if not guide.finished:
                        guide.perform(str(action.effect), amount)
        finally:
            display.close()


def _with_monitors(room: Room, areas: tuple[Area, ...]) -> Room:
    left, right = areas[:: -1 if room.right_first else 1]
    return replace(
        room, left=replace(room.left, monitor=left), right=replace(room.right, monitor=right)
    )
