"""Picks: where and when a user pointed at an object. They are saved, and replay without them."""

import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field

from stereoview.dates import frame_at, is_dated, iso
from stereoview.errors import SettingError
from stereoview.options import numbers, updated
from stereoview.stored import VERSION, read_toml, toml_text, write_text
from stereoview.studies import Threshold, Tracking


class Pick(NamedTuple):
    """Longitude, latitude and date; or column, row and frame, where the field has none."""

    x: float
    y: float
    time: Any


class _StoredPick(Struct, forbid_unknown_fields=True):
    x: float
    y: float
    time: Any  # text, a TOML date, or a frame's index


class _StoredPicks(Struct, forbid_unknown_fields=True):
    pick: list[_StoredPick]
    level: float | None = None
    options: dict[str, Any] = field(default_factory=dict)


def as_picks(given: Any) -> list[Pick]:
    """One `(x, y, time)`, or text such as `-82.8,27.5,2018-09-14`, or a list of either."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [_as_pick(given)]
    items = list(given)
    if items and isinstance(items[0], int | float | np.number):
        return [_as_pick(given)]
    return [*map(_as_pick, items)]


def _as_pick(given: Any) -> Pick:
    try:
        *place, time = given.split(",") if isinstance(given, str) else given
        x, y = numbers("0,0")(place)
    except (TypeError, ValueError):
        raise SettingError(
            f"pick cannot be {given!r}: expected LON,LAT,TIME, as in -82.8,27.5,2018-09-14; or "
            "column, row and frame for data with no place."
        ) from None
    return Pick(x, y, time)


def frame_of(times: np.ndarray, when: Any) -> int:
    """The frame that a pick's time names: a date, one of the field's own times, or an index."""
    if isinstance(when, np.datetime64 | datetime.date):
        return frame_at(times, when)  # type: ignore[arg-type]
    try:
        number = float(when)
    except (TypeError, ValueError):
        return frame_at(times, str(when))
    if not is_dated(times) and number in times:
        return int(np.flatnonzero(times == number)[0])
    return frame_at(times, int(number) if number.is_integer() else str(when))


def save_picks(path: Path, picks: Iterable[Pick], level: float, options: dict[str, Any]) -> None:
    def plain(time: Any) -> Any:
        return iso(time) if isinstance(time, np.datetime64) else np.asarray(time).item()

    listed = [{"x": x, "y": y, "time": plain(time)} for x, y, time in picks]
    document = {"version": VERSION, "level": level, "pick": listed, "options": options or None}
    write_text(path, toml_text(document))


def load_picks(path: Path) -> dict[str, Any]:
    """A saved file, as the keywords that make `track` or `Tracker` replay it."""
    stored = read_toml(path, _StoredPicks)
    if not stored.pick:
        raise SettingError(f"{path} holds no pick. Add a [[pick]] with x, y and time.")
    try:
        picks = as_picks([(pick.x, pick.y, pick.time) for pick in stored.pick])
        cut = {name: value for name, value in stored.options.items() if name == "probability"}
        updated(Threshold(), cut | {"level": stored.level})
        updated(Tracking(), {n: value for n, value in stored.options.items() if n not in cut})
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
    return stored.options | {"pick": picks, "level": stored.level}
