"""What the actions do: each maps settings, and a signed amount, to new settings."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from stereoview.options import options_of
from stereoview.scene.cuts import Cut
from stereoview.scene.easing import shortest_turn
from stereoview.scene.modes import WallMode
from stereoview.scene.region import direction
from stereoview.scene.scale import Scale
from stereoview.scene.settings import ZOOM_RANGE, Camera, Plane, Settings
from stereoview.scene.space import Space


@dataclass(frozen=True)
class Bounds:
    """What the data allows."""

    space: Space
    scale: Scale
    levels: tuple[float, float]  # NaN where the level cannot change
    has_sim: bool
    tools: Collection[str] = ("none",)
    check_pick: Callable[[str, Settings], None] = lambda *_: None  # raises if nothing is there
    # In days: the shortest period that can be searched, the likeliest, and the longest.
    periods: Callable[[Settings], tuple[float, float | None, float]] = lambda _: (0, None, np.inf)
    outlier_frames: Callable[[Settings], list[int]] = lambda _: []  # the strangest first


# From settings, an amount and `Bounds` to settings. In an exhibit, from its own and its `Stage`.
Change = Callable[[Any, float, Any], Any]

# Each cutting plane's axis and end.
_PLANES = dict(
    zip(get_args(Plane)[:6], ((2, 1), (2, 0), (0, 1), (0, 0), (1, 1), (1, 0)), strict=True)
)
_THINNEST = 0.5  # percent of an axis that a cut leaves


def cycle(name: str) -> Change:
    """Step through a setting's values."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        values: tuple[Any, ...] = get_args(settings.options()[name].type) or (False, True)
        if name == "eyes" and not bounds.has_sim:
            return settings
        return settings.but(
            **{name: values[(values.index(settings[name]) + int(amount)) % len(values)]}
        )

    return change


def next_mode(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """Of the wall, even while it follows a headset. Stepping through them never starts one."""
    name, modes = "mirror" if settings.output.mode == "vr" else "mode", get_args(WallMode)
    return settings.but(**{name: modes[(modes.index(settings[name]) + int(amount)) % len(modes)]})


def slide(name: str, low: float, high: float) -> Change:
    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        before = settings[name]
        after = min(max(before + amount, low), high)
        # Landing on zero on the way through makes the middle easy to find.
        return settings.but(**{name: 0.0 if before * after < 0 else after})

    return change


def restore(*names: str) -> Change:
    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        return settings.but(**{name: settings.options()[name].default for name in names})

    return change


reset_view = restore(*options_of(Camera))


def pan(axis: int) -> Change:
    """The amount is in picture heights, at any zoom."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        moved = list(settings.camera.pan)
        moved[axis] = min(max(moved[axis] + amount / settings.camera.zoom, -2), 2)
        return settings.but(pan=moved)

    return change


def turn(axis: int) -> Change:
    """The cube turns, and a map slides."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        return (pan if settings.subject.scene == "map" else orbit)(axis)(settings, amount, bounds)

    return change


def orbit(axis: int) -> Change:
    """The near side follows the control, by half a turn per picture height."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        camera = settings.camera
        if axis == 0:
            return settings.but(azimuth=shortest_turn(camera.azimuth - 180 * amount))
        return settings.but(elevation=min(max(camera.elevation - 180 * amount, -90), 90))

    return change


def zoom(settings: Settings, doublings: float, bounds: Bounds) -> Settings:
    return settings.but(zoom=np.clip(settings.camera.zoom * 2.0**doublings, *ZOOM_RANGE))


def step_time(settings: Settings, frames: float, bounds: Bounds) -> Settings:
    frame = min(max(settings["time"] + int(frames), 0), len(bounds.space.times) - 1)
    return settings.but(time=frame, play=False)


def step_level(settings: Settings, steps: float, bounds: Bounds) -> Settings:
    if np.isnan(bounds.levels[0]):
        return step_probability(settings, steps, bounds)
    return settings.but(
        level=np.clip(bounds.scale.stepped(settings["level"], steps), *bounds.levels)
    )


def step_probability(settings: Settings, steps: float, bounds: Bounds) -> Settings:
    return settings.but(
        probability=min(max(round(settings["probability"] + steps / 20, 2), 0.05), 1)
    )


def move_cut(settings: Settings, share: float, bounds: Bounds) -> Settings:
    """Move the chosen plane outward by a share of its axis, or inward if that is negative."""
    if settings.subject.scene != "cube":
        return settings
    if settings.window.plane == "tilted":
        *angles, offset = settings.subject.tilt or _facing_the_camera(settings)
        reach = np.abs(direction(*angles)) @ bounds.space.extent / 2
        return settings.but(tilt=(*angles, min(max(offset + 2 * reach * share, -reach), reach)))
    axis, end = _PLANES[settings.window.plane]
    space, cuts = bounds.space, settings.subject.cut or ()
    low, high = 100 * space.kept(cuts)[:, axis] / space.extent[axis]
    if end:
        high = min(max(high + 100 * share, low + _THINNEST), 100)
    else:
        low = max(min(low - 100 * share, high - _THINNEST), 0)
    own = Cut(axis, f"{low:.2f}%" if low > 0 else "", f"{high:.2f}%" if high < 100 else "")
    others = [cut for cut in cuts if cut.axis != axis]
    return settings.but(cut=others + [own] * bool(own.low or own.high) or None)


def _facing_the_camera(settings: Settings) -> tuple[float, float, float]:
    return settings.camera.azimuth, settings.camera.elevation, 0


def tilt_cut(axis: int) -> Change:
    """Turn the tilted plane, which starts through the middle and facing the camera."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        if settings.subject.scene != "cube":
            return settings
        tilt = list(settings.subject.tilt or _facing_the_camera(settings))
        tilt[axis] = shortest_turn(tilt[axis] + 180 * amount)
        return settings.but(tilt=tilt, plane="tilted")

    return change


def rest(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """From a dataset in each eye, through the views that both eyes share, and back."""
    shared = settings.output.mode == "mono" or settings.output.flat
    if not bounds.has_sim:
        return settings
    if settings["eyes"] != "both" and not (shared and settings["eyes"] == "compare"):
        return settings.but(eyes="both", blend="agreement")
    following = cycle("blend")(settings, 1, bounds)
    return following.but(eyes="compare") if following["blend"] == "agreement" else following
