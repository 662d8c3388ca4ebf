"""Tours: stored views to step through, with the data that they show."""

import os
import tomllib
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from stereoview.dates import is_dated
from stereoview.errors import SettingError
from stereoview.options import options_of, updated
from stereoview.reading import Reading
from stereoview.scene.cuts import Cut
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.stored import VERSION, read_text, read_toml, toml_text, write_text

# What a stop sets. The rest, such as the mode and the room, belongs to the place where it is shown.
_ALWAYS = [n for n, o in options_of(Settings).items() if o.path[0] in ("subject", "camera")]
_IF_SET = [n for n, o in options_of(Settings).items() if o.path[0] in ("automaton", "tools")]
STOP_SETTINGS = ("caption", *_ALWAYS, *_IF_SET, "title", "balance", "wipe", "play", "speed")

Around = Literal["obstacles", "resistance_map", "wind_file", "currents", "temperature", "origin"]
Described = Literal[
    "wind_var",
    "wind_units",
    "currents_var",
    "currents_units",
    "temperature_var",
    "temperature_units",
]
Seconds = Annotated[float, Meta(ge=0, le=3600)]


class Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The files to open, and the options of `load`."""

    files: tuple[str, ...] = ()
    sim: tuple[str, ...] = ()
    sim_var: str | None = None
    sim_units: str | None = None
    samples: tuple[str, ...] = ()
    surroundings: dict[Around, tuple[str, ...]] = {}
    described: dict[Described, str] = {}
    from_time: str | None = None
    reading: dict[str, Any] = {}

    @property
    def model_files(self) -> tuple[str, ...]:
        return () if [name.lower() for name in self.sim] in (["none"], ["automaton"]) else self.sim

    @property
    def paths(self) -> tuple[str, ...]:
        return *self.files, *self.model_files, *self.samples, *chain(*self.surroundings.values())

    def _with_paths(self, change: Any) -> "Data":
        return msgspec.structs.replace(
            self,
            files=tuple(map(change, self.files)),
            sim=tuple(map(change, self.model_files)) or self.sim,
            samples=tuple(map(change, self.samples)),
            surroundings={n: tuple(map(change, files)) for n, files in self.surroundings.items()},
            # A cluster runs what it is sent, and is trusted in return: only a user may name one.
            reading={name: value for name, value in self.reading.items() if name != "scheduler"},
        )

    def relative_to(self, folder: Path) -> "Data":
        def relative(name: str) -> str:
            path, base = Path(name).expanduser().absolute(), folder.absolute()
            return Path(
                os.path.relpath(path, base) if path.drive == base.drive else path
            ).as_posix()

        return self._with_paths(relative)

    def found_from(self, folder: Path) -> "Data":
        """A file that is not where the tour says is looked for beside the tour."""

        def found(name: str) -> str:
            path = Path(os.path.normpath(folder.absolute() / name.replace("\\", "/")))
            return str(
                folder / path.name if not path.exists() and (folder / path.name).exists() else path
            )

        return self._with_paths(found)


class Timing(Struct, frozen=True):
    notes: str = ""
    move: Seconds = 1.5  # the glide from the stop before
    hold: Seconds = 4.0  # in a video


@dataclass(frozen=True)
class Stop:
    view: dict[str, Any]
    timing: Timing = Timing()  # noqa: RUF009 (it is frozen)

    def applied_to(self, settings: Settings) -> Settings:
        """A stop stands alone: what it leaves out takes its default, whatever came before."""
        defaults = {name: options_of(Settings)[name].default for name in STOP_SETTINGS}
        return settings.but(**defaults | self.view)


class _File(Struct, forbid_unknown_fields=True):
    data: Data = Data()
    stop: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Tour:
    path: Path
    data: Data
    stops: tuple[Stop, ...] = ()


def load_tour(path: Path) -> Tour:
    stored, stops = read_toml(path, _File), []
    try:
        where = "data.reading"
        updated(Reading(), stored.data.reading)
        for number, keys in enumerate(stored.stop, 1):
            where = f"stop {number}"
            view = {
                name: value for name, value in keys.items() if name not in Timing.__struct_fields__
            }
            Settings().but(**view)
            if foreign := [name for name in view if name not in STOP_SETTINGS]:
                raise SettingError(
                    f"{foreign[0]} is not part of a stop. Give it as a flag instead."
                )
            stops.append(Stop(view, msgspec.convert(keys, Timing, strict=False)))
    except (SettingError, msgspec.ValidationError) as error:
        raise SettingError(f"{path}: {where}: {str(error).replace('$.', '')}") from error
    return Tour(path, stored.data.found_from(path.parent), tuple(stops))


def stop_of(settings: Settings, times: np.ndarray) -> Stop:
    defaults = Settings()
    names = [name for name in STOP_SETTINGS if name in _ALWAYS or settings[name] != defaults[name]]
    view: dict[str, Any] = {"caption": ""} | settings.as_toml(names)
    view |= {
        name: np.round(view[name], 4).tolist() for name in ("azimuth", "elevation", "zoom", "pan")
    }
    if is_dated(times):  # a date still means the same frame when the data has grown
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
        text = toml_text({"version": VERSION, "data": data})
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


def between(start: Settings, end: Settings, share: float, space: Space) -> Settings:
    """The view part of the way through a glide. What cannot glide changes at once."""
    if share >= 1 or any(start[name] != end[name] for name in ("scene", "ahead", "tool")):
        return end
    eased = share * share * (3 - 2 * share)

    def blend(name: str) -> Any:
        return np.add(start[name], eased * np.subtract(end[name], start[name]))

    def turn(first: float, last: float) -> float:
        return first + eased * ((last - first + 180) % 360 - 180)

    changes = {name: blend(name) for name in ("elevation", "pan", "balance", "wipe")}
    changes |= {
        "azimuth": turn(start["azimuth"], end["azimuth"]),
        "zoom": start["zoom"] * (end["zoom"] / start["zoom"]) ** eased,
        "time": round(blend("time")),
        "play": False,
    }
    if start["tilt"] and end["tilt"]:
        changes["tilt"] = turn(start["tilt"][0], end["tilt"][0]), *blend("tilt")[1:]
    if start["cut"] != end["cut"]:
        first, last = (100 * space.kept(view["cut"]) / space.extent for view in (start, end))
        spans = np.sort(first + eased * (last - first), axis=0).T
        changes["cut"] = [
            Cut(axis, f"{low:.3f}%", f"{high:.3f}%") for axis, (low, high) in enumerate(spans)
        ]
    return end.but(**changes)
