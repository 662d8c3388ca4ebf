"""The settings of the scene that shows where two groups differ."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from stereoview.contrasting import Contrast
from stereoview.options import option
from stereoview.scene.exhibiting import ExhibitSettings
from stereoview.scene.settings import Camera


@dataclass(frozen=True)
class Display:
    view: Literal["auto", "solid", "map"] = option(
        "auto",
        "solid: in 3D, with images in relief. map: flat, with volumes seen from above. auto: a map "
        "for images in mono.",
    )
    slice: Annotated[float, Meta(ge=0.01, le=1)] = option(
        1.0, "The share of a volume's height to keep, which opens its regions."
    )
    beside: bool = option(True, "Show the voxel-wise map beside the regions.")


@dataclass(frozen=True)
class HighCamera(Camera):
    """From here, a map in relief can be read too."""

    elevation: Annotated[float, Meta(ge=-90, le=90)] = option(36.0, "Degrees above the horizon.")


@dataclass(frozen=True)
class RegionSettings(ExhibitSettings):
    exhibit = "regions"
    contrast: Contrast = field(default_factory=Contrast)
    display: Display = field(default_factory=Display)
    camera: HighCamera = field(default_factory=HighCamera)
