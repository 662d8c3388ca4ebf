"""Plain descriptions of what to draw. A picture is a list of layers, painted in order.

Colours are sRGB bytes with straight alpha. The renderer keeps an array or mesh on the GPU for as
long as that object lives, so reuse the object where the content is the same.
"""

from dataclasses import dataclass

import numpy as np

from stereoview.scene.camera import Rect, View
from stereoview.scene.mesh import Mesh

Colour = tuple[int, int, int, int]


@dataclass(frozen=True)
class Text:
    """Plain text at a pixel. `anchor` is Pillow's: lm, mm or rm for left, middle or right."""

    text: str
    x: float
    y: float
    size: float
    colour: Colour
    anchor: str = "lm"
    bold: bool = False


@dataclass(frozen=True, eq=False)
class Patch:
    """A rectangle of pixels, filled with a colour or with an (H, W, 4) image, top row first."""

    rect: Rect
    fill: Colour | np.ndarray


@dataclass(frozen=True, eq=False)
class Lines:
    segments: np.ndarray  # (N, 2, 2 or 3)
    colour: Colour
    width: float  # pixels


@dataclass(frozen=True, eq=False)
class Paint:
    """How two fields on one grid are coloured.

    Each field is an (H, W, 3) float32 array of a cell's position on the colour scale, a margin that
    is positive in the event, and another that is positive where the cell was observed.
    """

    first: np.ndarray
    second: np.ndarray
    palette: np.ndarray  # (4, N, 4): by the first's position, for events in neither, 1, 2, both
    outline: bool = False  # around the first's event
    marks: bool = True  # hatch what was not observed


@dataclass(frozen=True, eq=False)
class Land:
    share: np.ndarray  # (H, W) uint8, southmost row first
    box: np.ndarray  # (2, 2) least and greatest position
    hatched: bool  # whether data is expected on it


@dataclass(frozen=True, eq=False)
class Sheet:
    """A painted rectangle across one axis. Boxes are (2, 2), along the other two axes."""

    paint: Paint
    cells: np.ndarray  # the box that the paint's cells fill
    box: np.ndarray  # the box to draw
    axis: int = 2
    position: float = 0.0
    land: Land | None = None
    stripes: tuple[float, float] = (70, 70)  # hatches per unit along each axis
    brightness: float = 1.0


@dataclass(frozen=True, eq=False)
class Face:
    """Fills the opening where a solid meets a side of its box."""

    sheet: Sheet
    side: int  # 0 at the axis's lesser end, 1 at its greater
    outline: Mesh  # a closed solid whose section in the sheet's plane is the opening


@dataclass(frozen=True, eq=False)
class Solid:
    mesh: Mesh
    box: np.ndarray  # (2, 3): the part to keep
    faces: tuple[Face, ...]
    colour: Colour
    shared_colour: Colour  # where a vertex is tagged SHARED
    marks: bool  # stripe it where a vertex is tagged MISSING


@dataclass(frozen=True, eq=False)
class Solids:
    """Solids that hide one another, the opaque ones first."""

    solids: tuple[Solid, ...]
    detail: float  # samples per pixel along each side


Drawable = Text | Patch | Lines | Sheet | Solids


@dataclass(frozen=True, eq=False)
class Layer:
    view: View
    drawables: list[Drawable]
    clip: Rect | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    size: tuple[int, int]
    background: Colour
    layers: list[Layer]
