"""Monitors, known by position and size: identical projectors report the same name."""

from typing import Any

import glfw

from stereoview.scene.room import Area


def area_of(monitor: Any) -> Area:
    x, y = glfw.get_monitor_pos(monitor)
    width, height = glfw.get_video_mode(monitor).size
    return x, y, width, height


def connected() -> dict[Area, Any]:
    """From left to right, then top to bottom. Monitors that duplicate one another count once."""
    found = {area_of(monitor): monitor for monitor in glfw.get_monitors()}
    return {area: found[area] for area in sorted(found)}


def likely_projectors() -> tuple[Area, ...]:
    """Two monitors, sparing the primary one if there are more; or none."""
    areas = list(connected())
    if len(areas) > 2:
        areas.remove(area_of(glfw.get_primary_monitor()))
    return tuple(areas[-2:]) if len(areas) > 1 else ()


def nearest(x: float, y: float) -> Area | None:
    def distance(area: Area) -> float:
        left, top, width, height = area
        return max(left - x, x - left - width + 1, 0) + max(top - y, y - top - height + 1, 0)

    return min(connected(), key=distance, default=None)


def work_area() -> Area:
    primary = glfw.get_primary_monitor()
    return glfw.get_monitor_workarea(primary) if primary else (0, 0, 1920, 1080)


def area_text(area: Area) -> str:
    return "{2}x{3} at {0},{1}".format(*area)
