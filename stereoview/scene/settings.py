"""Everything that decides the picture, as one frozen value."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta

from stereoview.files import path_of
from stereoview.options import Option, numbers, option, options_of, updated
from stereoview.parameters import Automaton
from stereoview.scene.cuts import Cut, parse_cuts
from stereoview.scene.modes import Mode, WallMode
from stereoview.scene.room import Room, load_room
from stereoview.scene.tooling import Hand, Tools

Scene = Literal["map", "cube"]
Eyes = Literal["compare", "both", "sim", "truth"]
Plane = Literal["end", "start", "east", "west", "north", "south", "tilted"]
Pixels = Annotated[int, Meta(ge=1, le=8192)]
Panned = Annotated[float, Meta(ge=-10_000, le=10_000)]
Carried = Annotated[float, Meta(ge=-1000, le=1000)]

ZOOM_RANGE = (0.01, 100.0)


def _index_or_date(value: Any) -> int | str:
    value = value.values[()] if hasattr(value, "dims") else value  # as in field.time[3]
    if isinstance(value, bool):
        raise ValueError("expected a date, or a frame's index")
    if isinstance(value, Integral) or re.fullmatch(r"-?\d+", str(value)):
        return int(value)
    if getattr(value, "tzinfo", None):
        value = value.astimezone(UTC).replace(tzinfo=None)
    return str(value)


def _thresholds(value: Any) -> tuple[str, ...] | None:
    texts = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
    texts = (texts,) if isinstance(texts, str) else tuple(texts)
    if not all(re.fullmatch(r".+=\s*(0?\.\d*[1-9]\d*|1(\.0*)?)", text) for text in texts):
        raise ValueError("expected a date and a probability above 0, as in 2005-06-01=0.8")
    return texts or None


@dataclass(frozen=True)
class Subject:
    scene: Scene = option("map", "map: one moment. cube: surfaces in longitude, latitude and time.")
    eyes: Eyes = option(
        "compare",
        "compare: the simulation in the left eye and the truth in the right. "
        "both, sim, truth: that in both eyes, in true stereo.",
    )
    blend: Literal["agreement", "wipe", "blink"] = option(
        "agreement",
        "How the two share one picture: a colour each for hit, miss and false alarm; either side "
        "of a line; or turn about, once a second.",
    )
    level: float | None = option(
        None, "The event is a value at or above this. By default, from the data."
    )
    probability: Annotated[float, Meta(ge=0.001, le=1)] = option(
        0.5, "The threshold on a probability field."
    )
    thresholds: tuple[str, ...] | None = option(
        None, "DATE=0.8: another `probability` from that date on. It may be repeated.", _thresholds
    )
    time: int | str | None = option(
        None, "A date, or a frame's index. By default, the event's fullest frame.", _index_or_date
    )
    cut: tuple[Cut, ...] | None = option(
        None, "Ranges of the cube to keep: time=..60%, lon=-84..-82, time=2005-06-01..", parse_cuts
    )
    tilt: tuple[float, float, float] | None = option(
        None,
        "AZIMUTH,ELEVATION,OFFSET: a cutting plane that faces a camera at those angles, that far "
        "from the cube's middle. The cube is about 1 high.",
        numbers("30,45,0.1"),
    )
    scale: Literal["auto", "linear", "log"] = option("auto", "The colour scale.")
    points: bool = option(False, "Draw the samples as dots.")
    overlay: bool = option(True, "Text, axes, floor, coast and marks for missing data.")


@dataclass(frozen=True)
class Camera:
    azimuth: float = option(-25.0, "Degrees: 0 looks north, growing anticlockwise from above.")
    elevation: Annotated[float, Meta(ge=-90, le=90)] = option(22.0, "Degrees above the horizon.")
    zoom: Annotated[float, Meta(ge=ZOOM_RANGE[0], le=ZOOM_RANGE[1])] = option(1.0, "Magnification.")
    pan: tuple[Panned, Panned] = option(
        (0.0, 0.0),
        "RIGHT,UP: how far the scene is moved, in picture heights at zoom 1.",
        numbers("0.1,-0.2"),
    )
    carried: tuple[Carried, Carried, Carried, Carried] | None = option(
        None,
        "RIGHT,AWAY,UP,TURN: how far a headset's table is moved, in metres, and turned "
        "anticlockwise, in degrees.",
        numbers("0,0.2,-0.1,90"),
    )


@dataclass(frozen=True)
class Output:
    mode: Mode = option("mono", "How the eyes are laid out. A room brings its own default.")
    mirror: WallMode = option("mono", "In `vr`, the mode of the window or wall that follows.")
    room: Room | None = option(None, "A room profile's name or file, from `calibrate`.", load_room)
    size: tuple[Pixels, Pixels] = option((1920, 1080), "Pixels per eye.", numbers("1920x1080"))
    balance: Annotated[float, Meta(ge=-1, le=1)] = option(
        0.0, "-1 leaves only the left channel lit, and 1 only the right."
    )
    swap: bool = option(False, "Exchange the two outputs.")
    flat: bool = option(False, "2D: the picture of `mono` in both eyes.")
    blank: bool = option(False, "Black in both eyes.")
    wipe: Annotated[float, Meta(ge=0, le=1)] = option(0.5, "Where the line of `wipe` stands.")
    depth: Annotated[float, Meta(ge=0, le=4)] = option(1.0, "Scales the depth of true stereo.")
    glasses: Literal["red-cyan", "green-magenta", "amber-blue"] = option(
        "red-cyan", "The anaglyph's filters, the left eye's first."
    )
    antialias: bool = option(True, "Smooth the surfaces' edges.")
    surfaces: Literal["auto", "gl", "cpu"] = option(
        "auto", "What draws the iso-surfaces. auto: gl on a GPU, and cpu where OpenGL is software."
    )
    title: str | None = option(None, "The picture's heading. By default, the variable's name.")
    caption: str | None = option(None, "Plain text, shown at the picture's foot.")


@dataclass(frozen=True)
class Window:
    play: bool = option(False, "Play through time.")
    speed: Annotated[float, Meta(ge=0.1, le=120)] = option(4.0, "Frames per second in play.")
    hints: bool = option(True, "Show the main keys along the window's foot.")
    plane: Plane = option("end", "The cutting plane that the controls move.")
    panel: bool = option(False, "Show the panel of settings over the picture.")
    probe: bool = option(False, "Show both channels' values under the pointer.")
    fullscreen: bool | None = option(None, "By default, only `dual` on two monitors fills them.")
    monitors: tuple[int, int] | None = option(
        None, "LEFT,RIGHT: the projectors, numbered as `doctor` lists them.", numbers("2,3")
    )
    span: bool = option(False, "In `dual`, one window across both projectors.")
    presenter: bool = option(False, "Another window, with a preview, the notes and the panel.")
    bindings: str | None = option(
        None, "A TOML file of controls.", lambda name: str(path_of(name).absolute())
    )


@dataclass(frozen=True)
class Movie:
    motion: Literal["time", "turntable", "tour"] | None = option(
        None, "time, turntable or tour. By default, the tour if there is one, or else time."
    )
    fps: Annotated[float, Meta(ge=1, le=120)] = option(30.0, "Frames per second.")
    seconds: Annotated[float, Meta(ge=0.01, le=3600)] | None = option(
        None, "Its length. By default, from `speed` or the tour; a turntable takes 12."
    )


class Showing:
    """What the settings of the viewer and of every exhibit share."""

    exhibit: ClassVar[str | None] = None  # its name in a tour's file
    camera: Camera
    output: Output
    window: Window

    @classmethod
    def options(cls) -> dict[str, Option]:
        return options_of(cls)  # type: ignore[arg-type]

    def but(self, **changes: Any) -> Self:
        changed = updated(self, changes)
        if changes.get("room") and (room := changed.output.room):
            own = {"mode": room.mode, "mirror": room.mode, "span": room.span}
            changed = updated(changed, {k: v for k, v in own.items() if k not in changes})
        return changed

    def fused(self, before: Any = None) -> Self:
        """With what a headset cannot show put right."""
        return self

    def __getitem__(self, name: str) -> Any:
        return self.options()[name].value_in(self)

    def as_toml(self, names: Iterable[str]) -> dict[str, Any]:
        """Some settings as values that TOML can hold, and that `but` takes back."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return [*map(plain, value)]
            if isinstance(value, Room):
                return value.source or None
            return str(value) if isinstance(value, Cut) else value

        return {name: plain(self[name]) for name in names}


@dataclass(frozen=True)
class Settings(Showing):
    """Options are nested by feature, and read and changed by their flat names.

    Examples
    --------
    >>> Settings().but(size="800x600")["size"]
    (800, 600)
    """

    subject: Subject = field(default_factory=Subject)
    camera: Camera = field(default_factory=Camera)
    output: Output = field(default_factory=Output)
    window: Window = field(default_factory=Window)
    automaton: Automaton = field(default_factory=Automaton)
    tools: Tools = field(default_factory=Tools)
    hand: Hand = field(default_factory=Hand)

    def but(self, **changes: Any) -> Self:
        changed = super().but(**changes)
        if changed.output.mode == "vr" and self.output.mode != "vr":
            if self.output.mode != "mono" and not changes.keys() & {"mirror", "room"}:
                changed = updated(changed, {"mirror": self.output.mode})
            return changed if "eyes" in changes else changed.fused()
        return changed

    def on_wall(self) -> "Settings":
        """With the mode of the windows, which follow a headset in `mirror`."""
        is_vr = self.output.mode == "vr"
        return updated(self, {"mode": self.output.mirror}) if is_vr else self

    def fused(self, before: Any = None) -> Self:
        """In a headset the eyes must agree, so `compare` is `both` unless it was chosen before."""
        chosen = before and before.subject.eyes == "compare"
        if self.output.mode == "vr" and self.subject.eyes == "compare" and not chosen:
            return updated(self, {"eyes": "both"})
        return self
