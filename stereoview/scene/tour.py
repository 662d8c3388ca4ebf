"""Tours: stored views to step through, with the data that they show."""

import os
import tomllib
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from stereoview.dates import is_dated
from stereoview.errors import SettingError
from stereoview.files import path_of
from stereoview.options import options_of, updated
from stereoview.parameters import Around
from stereoview.reading import Reading
from stereoview.scene.cuts import Cut
from stereoview.scene.easing import shortest_turn, smooth_step
from stereoview.scene.settings import Camera, Settings, Showing
from stereoview.scene.space import Space
from stereoview.stored import VERSION, read_text, read_toml, toml_text, write_text

_MOST_GLIDING_ZOOM = 1.5

Shown = TypeVar("Shown", bound=Showing)
Described = Literal[
    "wind_var",
    "wind_units",
    "currents_var",
    "currents_units",
    "temperature_var",
    "temperature_units",
]
Seconds = Annotated[float, Meta(ge=0, le=3600)]


def stop_settings(kind: type[Showing]) -> tuple[str, ...]:
    """What a stop sets. The rest, such as the mode and the room, belongs to where it is shown."""
    own = [n for n, o in kind.options().items() if o.path[0] not in ("output", "window", "hand")]
    return "caption", *own, "title", "balance", *("wipe", "play", "speed") * (not kind.exhibit)


class Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The files to open, and the options of `load`."""

    files: tuple[str, ...] = ()
    sim: tuple[str, ...] = ()
    sim_var: str | None = None
    sim_units: str | None = None
    samples: tuple[str, ...] = ()
    surroundings: dict[Around, tuple[str, ...]] = {}
    described: dict[Described, str] = {}
    origin_time: str | None = None
    reading: dict[str, Any] = {}
    groups: dict[Literal["against", "labels", "atlas"], tuple[str, ...]] = {}
    grouping: dict[str, Any] = {}

    @property
    def model_files(self) -> tuple[str, ...]:
        return () if [name.lower() for name in self.sim] in (["none"], ["automaton"]) else self.sim

    @property
    def paths(self) -> tuple[str, ...]:
        more = chain(*self.surroundings.values(), *self.groups.values())
        return *self.files, *self.model_files, *self.samples, *more

    def _with_paths(self, change: Any) -> "Data":
        return msgspec.structs.replace(
            self,
            files=tuple(map(change, self.files)),
            sim=tuple(map(change, self.model_files)) or self.sim,
            samples=tuple(map(change, self.samples)),
            surroundings={n: tuple(map(change, files)) for n, files in self.surroundings.items()},
            groups={n: tuple(map(change, files)) for n, files in self.groups.items()},
            # A cluster runs what it is sent, and is trusted in return: only a user may name one.
            reading={name: value for name, value in self.reading.items() if name != "scheduler"},
        )

    def relative_to(self, folder: Path) -> "Data":
        def relative(name: str) -> str:
            path, base = path_of(name).absolute(), folder.absolute()
            return Path(
                os.path.relpath(path, base) if path.drive == base.drive else path
            ).as_posix()

        return self._with_paths(relative)

    def found_from(self, folder: Path) -> "Data":
        """A file that is not where the tour says is looked for beside the tour."""

        def found(name: str) -> str:
            path = Path(os.path.normpath(folder.absolute() / name.replace("\\", "/")))
            # os.path.exists is False for a name that the system refuses, where Path.exists raises.
            return str(next(filter(os.path.exists, (path, folder / path.name)), path))

        return self._with_paths(found)


class Timing(Struct, frozen=True):
    notes: str = ""
    move: Seconds = 1.5  # the glide from the stop before
    hold: Seconds = 4.0  # in a video


@dataclass(frozen=True)
class Stop:
    view: dict[str, Any]
    timing: Timing = Timing()  # noqa: RUF009 (it is frozen)

    def applied_to(self, settings: Shown) -> Shown:
        """A stop stands alone: what it leaves out takes its default, whatever came before."""
        kind = type(settings)
        defaults = {name: kind.options()[name].default for name in stop_settings(kind)}
        return settings.but(**defaults | self.view).fused(settings)


class _File(Struct, forbid_unknown_fields=True):
    exhibit: str | None = None
    data: Data = Data()
    stop: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Tour:
    path: Path
    data: Data
    stops: tuple[Stop, ...] = ()
    exhibit: str | None = None


def load_tour(path: Path, kind: type[Showing] = Settings) -> Tour:
    stored, stops = read_toml(path, _File), []
    if (stored.exhibit or "").strip().lower() != (kind.exhibit or ""):
        its, ours = (f"the {name or 'viewer'}" for name in (stored.exhibit, kind.exhibit))
        cure = f', or put exhibit = "{kind.exhibit}" at its top' * bool(kind.exhibit)
        raise SettingError(f"{path} is a tour of {its}, not of {ours}. Open it there{cure}.")
    try:
        where = "data.reading"
        if not kind.exhibit:  # an exhibit's own reader checks its options
            updated(Reading(), stored.data.reading)
        for number, keys in enumerate(stored.stop, 1):
            where = f"stop {number}"
            view = {
                name: value for name, value in keys.items() if name not in Timing.__struct_fields__
            }
            kind().but(**view)
            if foreign := [name for name in view if name not in stop_settings(kind)]:
                raise SettingError(
                    f"{foreign[0]} is not part of a stop. Give it as a flag instead."
                )
            stops.append(Stop(view, msgspec.convert(keys, Timing, strict=False)))
    except (SettingError, msgspec.ValidationError) as error:
        raise SettingError(f"{path}: {where}: {str(error).replace('$.', '')}") from error
    return Tour(path, stored.data.found_from(path.parent), tuple(stops), kind.exhibit)


def stop_of(settings: Showing, times: np.ndarray | None = None) -> Stop:
    kind = type(settings)
    names = [
        name
        for name in stop_settings(kind)
        if (option := kind.options()[name]).path[0] in ("subject", "camera")
        or settings[name] != option.default
    ]
    view: dict[str, Any] = {"caption": ""} | settings.as_toml(names)
    view |= {
        name: np.round(view[name], 4).tolist() for name in ("azimuth", "elevation", "zoom", "pan")
    }
    if times is not None and is_dated(times):  # a date outlasts the data's growth
        view["time"] = str(times[settings["time"]].astype("datetime64[s]"))
    return Stop({name: value for name, value in view.items() if value is not None})


def _stop_text(stop: Stop) -> str:
    return "\n[[stop]]\n" + toml_text(stop.view)


def with_stop(tour: Tour, stop: Stop | None, instead_of: Stop | None = None) -> Tour:
    """Add, replace or remove a stop at the end of the tour's file, which keeps all else in it."""
    if tour.path.exists():
        text = read_text(tour.path)
    else:
        data = msgspec.to_builtins(tour.data.relative_to(tour.path.parent))
        text = toml_text({"version": VERSION, "exhibit": tour.exhibit, "data": data})
    if instead_of and not text.endswith(_stop_text(instead_of)):
        raise SettingError(f"{tour.path.name} has been edited since. Change its last stop there.")
    text = text.removesuffix(_stop_text(instead_of)) if instead_of else text
    text += "\n" * (not text.endswith("\n")) + (_stop_text(stop) if stop else "")
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SettingError(
            f"A stop cannot be added to {tour.path.name} ({error}). Begin each stop with [[stop]]."
        ) from error
    write_text(tour.path, text)
    kept = tour.stops[:-1] if instead_of else tour.stops
    return replace(tour, stops=(*kept, stop) if stop else kept)


def _turned(first: float, last: float, eased: float) -> float:
    return first + eased * shortest_turn(last - first)


def _blended(start: Showing, end: Showing, name: str, eased: float) -> Any:
    return np.add(start[name], eased * np.subtract(end[name], start[name]))


def camera_between(start: Showing, end: Shown, share: float) -> Shown:
    """`end`, with the camera and the balance part of the way there."""
    if share >= 1:
        return end
    eased = smooth_step(share)
    return end.but(
        azimuth=_turned(start["azimuth"], end["azimuth"], eased),
        zoom=start["zoom"] * (end["zoom"] / start["zoom"]) ** eased,
        **{name: _blended(start, end, name, eased) for name in ("elevation", "pan", "balance")},
    )


def between(start: Settings, end: Settings, share: float, space: Space) -> Settings:
    """The view part of the way through a glide. What cannot glide changes at once."""
    if share >= 1 or any(start[name] != end[name] for name in ("scene", "ahead", "tool")):
        return end
    eased = smooth_step(share)
    changes = {
        **{name: _blended(start, end, name, eased) for name in ("wipe", "space_share")},
        "time": round(_blended(start, end, "time", eased)),
        "play": False,
    }
    if start["carried"] != end["carried"]:
        was, goal = (np.array(view["carried"] or (0, 0, 0, 0)) for view in (start, end))
        changes["carried"] = *(was + eased * (goal - was))[:3], _turned(was[3], goal[3], eased)
    # A scene that fills a headset's view must not sweep past: the wearer would feel moved.
    if end["mode"] == "vr" and max(start["zoom"], end["zoom"]) > _MOST_GLIDING_ZOOM:
        changes |= {name: end[name] for name in options_of(Camera)}
    if start["tilt"] and end["tilt"]:
        turned = _turned(start["tilt"][0], end["tilt"][0], eased)
        changes["tilt"] = turned, *_blended(start, end, "tilt", eased)[1:]
    if start["cut"] != end["cut"]:
        first, last = (100 * space.kept(view["cut"]) / space.extent for view in (start, end))
        spans = np.sort(first + eased * (last - first), axis=0).T
        changes["cut"] = [
            Cut(axis, f"{low:.3f}%", f"{high:.3f}%") for axis, (low, high) in enumerate(spans)
        ]
    return camera_between(start, end, share).but(**changes)
