import sys
from typing import Annotated

from cyclopts import Parameter
from msgspec.structs import replace

from stereoview.cli.flags import Switch
from stereoview.errors import DisplayError, SettingError
from stereoview.scene.room import Room, load_room, room_path
from stereoview.scene.settings import Settings


def calibrate(
    room: str = "wall",
    *,
    check: Switch = False,
    mode: str | None = None,
    monitors: Annotated[str | None, Parameter(metavar="LEFT,RIGHT")] = None,
    span: bool | None = None,
) -> None:
    """Set up the projectors, guided on the wall, and save them as a room for `--room`.

    Example: `stereoview calibrate hall`, then `stereoview view talk.toml --room hall`

    Parameters
    ----------
    room
        The profile's name, or a .toml file. One that exists is the starting point.
    check
        Only ask whether eye order, alignment and ghosting are still right.
    mode
        The room's layout, if it is not `dual`.
    monitors
        The projectors, numbered as `doctor` lists them.
    span
        One window across both projectors.
    """
    path = room_path(room)
    known = load_room(room) if check or path.exists() else Room()
    settings = Settings().but(mode=mode or known.mode, monitors=monitors, fullscreen=True)
    if settings["mode"] in ("mono", "left", "right"):
        raise SettingError(f"{settings['mode']} shows one picture. Calibrate a stereo mode.")
    if settings["mode"] == "vr":
        raise SettingError("A headset's runtime calibrates it. Calibrate the wall's own mode.")
    known = replace(known, mode=settings["mode"], span=known.span if span is None else span)
    from stereoview.app.calibration import Calibration, Check
    from stereoview.app.guide_loop import run_guide
    from stereoview.render.window import has_display

    if not has_display():
        raise DisplayError("There is no display. Calibrate on the desktop that has the projectors.")
    guide = Check(known) if check else Calibration(known, path)
    run_guide(guide, settings)
    if isinstance(guide, Check):
        if guide.failed:
            sys.exit(
                f"Not right: {', '.join(guide.failed)}. Mend it with: stereoview calibrate {room}"
            )
        if not guide.finished:
            sys.exit("The check was not finished.")
        print("Eye order, alignment and ghosting are right.")
    elif guide.finished:
        print(f"Saved {path}\nUse it with: --room {room}")
    else:
        print(
            f"Stopped early. The steps before this one are in {path}"
            if path.exists()
            else "Nothing was saved."
        )
