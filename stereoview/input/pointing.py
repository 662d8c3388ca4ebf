"""What pointing at the map does in each tool, alike for the mouse, the keys and the gamepad."""

from dataclasses import replace

import numpy as np

from stereoview.errors import SettingError
from stereoview.input.changes import Bounds, Change, turn
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.scene.tooling import MOST_DABS, OUTLYING, POINTING

Place = tuple[float, float]

_CURSOR_SPEED = 1.1  # of the map's longer side, for a picture's height of motion


def is_pointing(settings: Settings) -> bool:
    return settings.tools.tool in POINTING and settings.subject.scene == "map"


def cursor_of(settings: Settings, space: Space) -> Place:
    return settings.hand.cursor or (float(space.x.mean()), float(space.y.mean()))


def asks(settings: Settings) -> bool:
    """Unless it has been chosen: yes for a track yet to be picked, no for one that was given."""
    return not settings.tools.pick if settings.tools.ask is None else settings.tools.ask


def turn_or_point(axis: int) -> Change:
    """What turns the cube moves a tool's cursor over the map."""

    def change(settings: Settings, amount: float, bounds: Bounds) -> Settings:
        if not is_pointing(settings):
            return turn(axis)(settings, amount, bounds)
        place = list(cursor_of(settings, bounds.space))
        place[axis] += (
            _CURSOR_SPEED * amount / settings.camera.zoom * bounds.space.longer_side[axis]
        )
        return moved(settings, (place[0], place[1]), bounds)

    return change


def moved(settings: Settings, place: Place, bounds: Bounds) -> Settings:
    space, pen = bounds.space, settings.hand.pen
    x, y = (
        round(float(np.clip(at, along[0] - size / 2, along[-1] + size / 2)), 5)
        for at, along, size in zip(place, (space.x, space.y), space.cell, strict=True)
    )
    after = settings.but(cursor=(x, y))
    if pen and settings.tools.tool == "periods" and x != pen[0] and y != pen[1]:
        return after.but(area=np.sort([pen, (x, y)], axis=0).ravel())
    if pen and settings.tools.tool == "clusters":
        return after.but(like=(x, y))
    if pen and settings.tools.tool == "paint":
        away = np.subtract((x, y), pen)
        count = int(np.hypot(*away / space.longer_side) / (settings.hand.brush / 3))
        if count:
            path = pen + np.outer(np.arange(1, count + 1) / count, away)
            return _painted(after, path.tolist()).but(pen=(x, y))
    return after


def press(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """Pick an object, or begin or end a stroke or a box."""
    if not is_pointing(settings):
        if settings.tools.tool in POINTING:
            raise SettingError("Point on the map: switch to it from the cube first.")
        return settings
    place, now = cursor_of(settings, bounds.space), bounds.space.time_text(settings["time"])
    if settings.tools.tool == "track":
        pick = f"{place[0]:g},{place[1]:g},{now}"
        bounds.check_pick(pick, settings)
        picks = [*(settings.tools.pick or ()), pick]
        return settings.but(pick=picks, ask=asks(settings), play=False)
    if settings.hand.pen:
        return settings.but(pen=None)
    settings = settings.but(pen=place)
    if settings.tools.tool == "periods":
        return settings
    if settings.tools.tool == "clusters":
        return settings.but(like=place, alike="cell")
    return _painted(settings, [place]).but(origin="painted", origin_time=now, play=False)


def release(settings: Settings) -> Settings:
    return settings.but(pen=None)


def clear(settings: Settings, amount: float, bounds: Bounds) -> Settings:
    """Take back all that has been done with the tool. Tune first lets go of another's start."""
    tool = settings.tools.tool
    if tool == "tune" and settings["origin"] != "observed":
        return settings.but(origin="observed", origin_time=None)
    if tool == "tune":
        return replace(settings, automaton=replace(Settings().automaton, ahead=settings["ahead"]))
    if tool == "outliers":
        usual = Settings()
        return settings.but(**{name: usual[name] for name in (*OUTLYING, "look_at")})
    names = {
        "paint": ("painted",),
        "track": ("pick",),
        "periods": ("area", "during", "period"),
        "predict": ("thresholds",),
        "clusters": ("like",),
    }.get(tool, ())
    its_origin = {"paint": "painted", "track": "track", "predict": "prediction"}.get(tool)
    origin = {"origin": "observed", "origin_time": None} if settings["origin"] == its_origin else {}
    return settings.but(pen=None, **dict.fromkeys(names), **origin)


def _painted(settings: Settings, places: list[Place]) -> Settings:
    radius = settings.hand.brush * (-1 if settings.hand.erase else 1)
    dabs = (*(settings.tools.painted or ()), *(f"{x:.5f},{y:.5f},{radius:.3g}" for x, y in places))
    if len(dabs) > MOST_DABS:
        raise SettingError("The painting is full. Clear it, and paint with a wider brush.")
    # Not through `but`, which would check every earlier dab again.
    return replace(settings, tools=replace(settings.tools, painted=dabs))
