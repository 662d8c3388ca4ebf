"""Look the machine over: each finding, and what to do about it."""

from dataclasses import dataclass
from importlib.util import find_spec

import glfw

from stereoview.errors import StereoviewError
from stereoview.input.bindings import load_actions
from stereoview.render import monitors
from stereoview.render.context import others_set_aside
from stereoview.render.headset.runtime import Runtime
from stereoview.render.offscreen import Offscreen
from stereoview.render.window import Window, has_display
from stereoview.scene.room import Area, load_room, room_names


@dataclass(frozen=True)
class Finding:
    topic: str
    found: str
    cure: str = ""  # empty where all is well


def checkup() -> tuple[bool, list[Finding]]:
    """Whether it can render at all, and the findings."""
    can_render, findings = _opengl()
    present = None
    if has_display():
        present = list(monitors.connected())
        findings += [*_windows(), *_monitors(present), *_gamepads()]
    else:
        findings.append(
            Finding(
                "display", "none", "`render` works without one. For `view`, run it on a desktop."
            )
        )
    return can_render, [*findings, _headset(), *_extras(), *_files(present)]


def _opengl() -> tuple[bool, list[Finding]]:
    offscreen = Offscreen()
    try:
        renderer = offscreen.open()[1]
    except StereoviewError as error:
        return False, [Finding("OpenGL", "unavailable", str(error))]
    finally:
        offscreen.close()
    slow = "This draws without a GPU. If the machine has one, install its driver."
    return True, [Finding("OpenGL", renderer.driver, slow * renderer.is_software)]


def _windows() -> list[Finding]:
    findings = []
    for topic, hints in {"windows": {}, "quad-buffer": {glfw.STEREO: 1}}.items():
        try:
            with others_set_aside():
                Window((16, 16), {glfw.VISIBLE: 0} | hints).close()
        except StereoviewError as error:
            fallback = "Only --mode quad needs it. Enable stereo in the driver, if it has that."
            findings.append(Finding(topic, "unavailable", fallback if hints else str(error)))
        else:
            findings.append(Finding(topic, "available"))
    return findings


def _monitors(present: list[Area]) -> list[Finding]:
    handles, projectors = monitors.connected(), monitors.likely_projectors()
    rates = {area: glfw.get_video_mode(handles[area]).refresh_rate for area in present}
    scales = {area: glfw.get_monitor_content_scale(handles[area])[0] for area in present}
    findings = [
        Finding(
            f"monitor {number}",
            f"{monitors.area_text(area)}, {rates[area]} Hz, scale {scales[area]:g}, "
            + glfw.get_monitor_name(handles[area]).decode(errors="replace"),
        )
        for number, area in enumerate(present, 1)
    ]
    if not projectors:
        cure = "`dual` needs two. Connect both, and set the desktop to Extend, not Duplicate."
        return [*findings, Finding("projectors", "fewer than two", cure)]
    traits = {"resolution": lambda area: area[2:], "refresh rate": rates.get, "scaling": scales.get}
    unequal = [name for name, of in traits.items() if of(projectors[0]) != of(projectors[1])]  # type: ignore[operator]
    numbers = " and ".join(str(present.index(area) + 1) for area in projectors)
    cure = f"Give both the same {' and '.join(unequal)} in the display settings." * bool(unequal)
    return [
        *findings,
        Finding("projectors", f"monitors {numbers}, unless --monitors says otherwise", cure),
    ]


def _gamepads() -> list[Finding]:
    unmapped = "Its layout is unknown. Switch it to XInput mode, or use an Xbox or PlayStation pad."
    findings = [
        Finding(
            "gamepad",
            glfw.get_joystick_name(pad).decode(errors="replace"),
            unmapped * (not glfw.joystick_is_gamepad(pad)),
        )
        for pad in filter(glfw.joystick_present, range(glfw.JOYSTICK_LAST + 1))
    ]
    return findings or [Finding("gamepad", "none", "Optional. Plug one in at any time.")]


def _headset() -> Finding:
    try:
        runtime = Runtime()
    except StereoviewError as error:
        return Finding("headset", "unavailable; only --mode vr needs one", str(error))
    runtime.close()
    return Finding("headset", runtime.name)


def _extras() -> list[Finding]:
    cures = {
        (
            "video",
            "imageio_ffmpeg",
        ): 'For MP4 and MKV, in stereoview\'s folder: pip install ".[video]"',
        (
            "panel",
            "slimgui",
        ): "pip install slimgui. It has no build for Intel Macs; the keys do the same.",
    }
    return [
        Finding(topic, "installed") if find_spec(module) else Finding(topic, "not installed", cure)
        for (topic, module), cure in cures.items()
    ]


def _files(present: list[Area] | None) -> list[Finding]:
    findings = []
    for name in room_names():
        try:
            wanted = [p.monitor for p in load_room(name).outputs if p.monitor]
        except StereoviewError as error:
            findings.append(Finding(f"room {name}", "broken", str(error)))
            continue
        absent = [
            monitors.area_text(area)
            for area in wanted
            if present is not None and area not in present
        ]
        cure = f"Connect {' and '.join(absent)}, or run: stereoview calibrate {name} --monitors 1,2"
        findings.append(
            Finding(
                f"room {name}", "a monitor is absent" if absent else "readable", cure * bool(absent)
            )
        )
    try:
        load_actions(None)
    except StereoviewError as error:
        findings.append(Finding("bindings", "broken", str(error)))
    return findings
