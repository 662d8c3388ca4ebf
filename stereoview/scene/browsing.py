"""The settings of the photo browser."""

import os
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from msgspec import Meta

from stereoview.albums import Cutting, Weights
from stereoview.options import option, options_of
from stereoview.scene.exhibiting import Choosing, ExhibitSettings
from stereoview.scene.settings import Camera

MOST_EIGENFACES = 100

View = Literal["groups", "events", "matrix", "timeline", "map", "faces", "people", "eigenfaces"]


def _files(value: Any) -> tuple[str, ...] | None:
    return tuple(map(str, [value] if isinstance(value, str | os.PathLike) else value)) or None


@dataclass(frozen=True)
class Browsing:
    view: View = option("groups", "What to show of the pictures.")
    photo: str | None = option(
        None, "A picture's file, to show large with its nearest neighbours.", os.fspath
    )
    neighbours: Annotated[int, Meta(ge=1, le=48)] = option(8, "How many neighbours it has.")
    inside: tuple[str, ...] | None = option(
        None, "A picture's file: show only its group. Repeat it to go further in.", _files
    )
    person: str | None = option(None, "Whose faces `people` shows: a name or a number.", str)
    face: Annotated[int, Meta(ge=0)] | None = option(
        None, "The number of the face that `eigenfaces` rebuilds."
    )
    components: Annotated[int, Meta(ge=0, le=MOST_EIGENFACES)] = option(
        15, "How many eigenfaces it is rebuilt from."
    )
    eigenfaces: Literal["grey", "tinted", "colour"] = option(
        "grey", "tinted: the grey ones in blue and red. colour: those of the coloured faces."
    )


@dataclass(frozen=True)
class Facing(Camera):
    """From the front, no picture hides another."""

    azimuth: float = option(0.0, options_of(Camera)["azimuth"].help)
    elevation: Annotated[float, Meta(ge=-90, le=90)] = option(
        0.0, options_of(Camera)["elevation"].help
    )


@dataclass(frozen=True)
class Editing(Choosing):
    marked: tuple[int, ...] = option((), "The faces that a split takes.")
    merging: bool = option(False, "The next person who is picked is merged with the chosen one.")
    leafed: int | None = option(None, "Someone on the page that is shown meanwhile.")


@dataclass(frozen=True)
class BrowserSettings(ExhibitSettings):
    exhibit = "photos"
    camera: Facing = field(default_factory=Facing)
    hand: Editing = field(default_factory=Editing)
    browser: Browsing = field(default_factory=Browsing)
    weights: Weights = field(default_factory=Weights)
    cutting: Cutting = field(default_factory=Cutting)

    def but(self, **changes: Any) -> Self:
        """A change also clears the settings that it would leave without a meaning."""
        after, options = super().but(**changes), self.options()
        stale = {
            other: options[other].default
            for name, others in _OUTDATES.items()
            if after[name] != self[name] and after[name] is not None
            for other in others
            if other not in changes and after[other] != options[other].default
        }
        return after.but(**stale) if stale else after


_OUTDATES = {
    "events": ("event_cut",),
    "event_cut": ("events",),
    "view": ("photo", "marked", "merging", "knob"),
    "merging": ("leafed",),
    "person": ("face", "marked", "merging"),
}
