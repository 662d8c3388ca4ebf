"""A room profile: its screen, its seats, and how each projector must be corrected."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from stereoview.errors import SettingError
from stereoview.files import path_of
from stereoview.scene.modes import WallMode
from stereoview.stored import VERSION, config_dir, read_toml, toml_text, write_text

Metres = Annotated[float, Meta(ge=0.05, le=200)]
Gain = Annotated[float, Meta(ge=0.05, le=1)]
Leak = Annotated[float, Meta(ge=0, le=0.5)]
Share = Annotated[float, Meta(ge=-1, le=2)]
Corner = tuple[Share, Share]
Side = Annotated[int, Meta(ge=1)]
Area = tuple[int, int, Side, Side]  # a monitor's x, y, width and height

SQUARE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


class Projector(Struct, frozen=True, forbid_unknown_fields=True):
    monitor: Area | None = None
    flip_x: bool = False
    flip_y: bool = False
    # Where the picture's corners go, clockwise from the top left, in shares of the output.
    corners: tuple[Corner, Corner, Corner, Corner] = SQUARE
    gain: tuple[Gain, Gain, Gain] = (1.0, 1.0, 1.0)

    def __post_init__(self) -> None:
        sides = np.diff([*self.corners, *self.corners[:2]], axis=0)
        if (sides[:-1, 0] * sides[1:, 1] - sides[:-1, 1] * sides[1:, 0] < 1e-6).any():
            raise ValueError("`corners` must be a convex shape, clockwise from the top left")

    def to_picture(self) -> np.ndarray:
        """The homography from a place (u, v, 1) on the output to the place shown there."""
        matrix = np.eye(3)
        if self.corners != SQUARE:
            rows = [
                row
                for (u, v), (x, y) in zip(SQUARE, self.corners, strict=True)
                for row in ([u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y])
            ]
            warp = np.append(np.linalg.solve(rows, np.ravel(self.corners)), 1).reshape(3, 3)
            matrix = np.linalg.inv(warp)
        x, y = self.flip_x, self.flip_y
        return matrix @ [[1 - 2 * x, 0, x], [0, 1 - 2 * y, y], [0, 0, 1]]


class Room(Struct, frozen=True, forbid_unknown_fields=True):
    mode: WallMode = "dual"
    span: bool = False
    right_first: bool = False  # the layout's first place is seen by the right eye
    screen_width: Metres = 4.0
    nearest_seat: Metres = 3.0
    crosstalk: tuple[Leak, Leak, Leak] = (0.0, 0.0, 0.0)
    left: Projector = Projector()
    right: Projector = Projector()
    source: str = ""  # the name or file that it was opened by; never stored

    @property
    def outputs(self) -> tuple[Projector, Projector]:
        """The projectors, in the order of the layout's places."""
        return (self.right, self.left) if self.right_first else (self.left, self.right)


def room_path(name: str | PathLike[str]) -> Path:
    """A file as given, or a name's file in the user's config folder."""
    if str(name).lower().endswith(".toml"):
        return path_of(name)
    if not re.fullmatch(r"\w[\w .-]{0,80}", str(name)):
        raise SettingError(
            f"{str(name)!r} cannot name a room. Use letters, digits, spaces and hyphens, or give a "
            "file that ends in .toml."
        )
    return config_dir() / "rooms" / f"{str(name).lower()}.toml"


def room_names() -> list[str]:
    return sorted(path.stem for path in (config_dir() / "rooms").glob("*.toml"))


def load_room(name: Any) -> Room:
    if isinstance(name, Room):
        return name
    path = room_path(name)
    if not path.exists():
        known = f"Saved rooms: {', '.join(names)}. " if (names := room_names()) else ""
        raise SettingError(
            f"There is no room profile {path}. {known}Make one with `stereoview calibrate`."
        )
    source = str(path.resolve()) if str(name).lower().endswith(".toml") else str(name)
    return msgspec.structs.replace(read_toml(path, Room), source=source)


def save_room(room: Room, path: Path) -> None:
    write_text(path, toml_text({"version": VERSION} | msgspec.to_builtins(room) | {"source": None}))
