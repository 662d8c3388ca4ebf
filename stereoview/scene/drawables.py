"""Plain descriptions of what to draw. A picture is a list of layers, painted in order.

Colours are sRGB bytes with straight alpha. The renderer keeps an array or mesh on the GPU for as
long as that object lives, so reuse the object where the content is the same.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from stereoview.scene.camera import Rect, View
from stereoview.scene.region import Region

if TYPE_CHECKING:
    from stereoview.scene.mesher import Surface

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
class Dots:
    places: np.ndarray  # (N, 2 or 3)
    colour: Colour
    width: float  # pixels


@dataclass(frozen=True, eq=False)
class Sprites:
    """Many small pictures out of one image, painted in order. Boxes are (N, 2, 2), in pixels."""

    atlas: np.ndarray  # (H, W, 4), top row first
    cells: np.ndarray  # where each lies in the atlas
    boxes: np.ndarray  # where each goes, to a fraction of a pixel
    tints: np.ndarray  # (N, 4): the colour that multiplies each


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
    doubt: np.ndarray | None = None  # (H, W) uint8: how heavily each cell is dotted
    at_sea: bool = False  # land hides it

    @cached_property
    def holds(self) -> tuple[bool, bool, bool]:
        """Whether the first has gaps, whether the second has, and whether that has an event."""
        gaps = [bool(cells[..., 2].min() <= 0) for cells in (self.first, self.second)]
        return gaps[0], gaps[1], bool(self.second[..., 1].max() >= 0)


@dataclass(frozen=True, eq=False)
class Land:
    share: np.ndarray  # (H, W) uint8, southmost row first
    box: np.ndarray  # (2, 2) least and greatest position
    hatched: bool  # whether data is expected on it


@dataclass(frozen=True, eq=False)
class Sheet:
    """A painted rectangle on the floor. Boxes are (2, 2)."""

    paint: Paint
    cells: np.ndarray  # the box that the paint's cells fill
    box: np.ndarray  # the box to draw
    land: Land | None = None
    stripes: tuple[float, float] = (70, 70)  # hatches per unit along each axis
    brightness: float = 1.0


@dataclass(frozen=True, eq=False)
class Face:
    """Fills the opening where a solid meets a side of its region."""

    side: int  # which of the region's planes
    frame: np.ndarray  # (3, 3): two directions in that plane, and its origin
    segments: np.ndarray  # (N, 2, 2): closed curves around the opening, along those directions
    cells: np.ndarray  # (2, 2): what the samples' cells cover
    # (H, W, 1 or 3) float32: the position on the colour scale; then margins that are positive
    # where the other side has the event, and where it was observed.
    samples: np.ndarray
    palette: np.ndarray  # (2, N, 4): where the other side lacks the event, and has it


@dataclass(frozen=True, eq=False)
class Solid:
    surface: "Surface"
    region: Region  # the part to keep
    faces: tuple[Face, ...]
    colour: Colour
    shared_colour: Colour  # where a vertex is tagged SHARED
    marks: bool  # stripe it where a vertex is tagged MISSING

    @property
    def is_tagged(self) -> bool:
        return self.marks or self.shared_colour != self.colour

    def faces_seen(self, view: View) -> list[Face]:
        normals = self.region.planes[:, :3]
        return [f for f in self.faces if normals[f.side] @ (view.position - f.frame[2]) < -1e-9]


@dataclass(frozen=True, eq=False)
class Solids:
    """Solids that hide one another, the opaque ones first."""

    solids: tuple[Solid, ...]
    detail: float  # samples per pixel along each side
    on_cpu: bool = False

    @property
    def box(self) -> np.ndarray:
        return self.solids[0].region.box


@dataclass(frozen=True, eq=False)
class Resampled:
    """A layer with a size of its own, stretched over the picture and shown within an area."""

    layer: "Layer"
    area: Rect
    ground: Colour  # under the layer


@dataclass(frozen=True)
class Preview:
    """One eye's finished picture, scaled into a rectangle of the presenter's."""

    rect: Rect
    eye: int


@dataclass(frozen=True, eq=False)
class Widgets:
    """Dear ImGui's draw data, for a display of the rectangle's size."""

    rect: Rect
    draw_data: object


@dataclass(frozen=True, eq=False)
class Signs:
    """Parts of one picture, each on a rectangle in space. Signs of one name share a texture."""

    name: str
    picture: "Picture"
    parts: np.ndarray  # (N, 4): a `Rect` of the picture each
    frames: np.ndarray  # (N, 3, 3): the top left corner, the way across, and the way down


Drawable = (
    Text | Patch | Lines | Dots | Sprites | Sheet | Solids | Resampled | Preview | Widgets | Signs
)


@dataclass(frozen=True, eq=False)
class Layer:
    view: View
    drawables: list[Drawable]
    clip: Rect | None = None
    shift: int = 0  # pixels to the right: half the parallax of a layer that floats


@dataclass(frozen=True, eq=False)
class Picture:
    size: tuple[int, int]
    background: Colour
    layers: list[Layer]
    fading: "tuple[Picture, float] | None" = None  # to another, by a share of the light
