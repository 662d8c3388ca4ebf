"""The options for folders of photos, which Python, the command and the window share."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from stereoview.options import option

Weight = Annotated[float, Meta(ge=0, le=100)]


@dataclass(frozen=True)
class Scanning:
    faces: bool = option(True, "Look for faces, which is most of the first reading's time.")
    cropped_faces: bool = option(False, "Each picture is one face, already cut out.")
    face_distance: Literal["cosine", "rank-order"] = option(
        "cosine", "How faces are compared: directly, or by the neighbours that they share."
    )
    people: Annotated[int, Meta(ge=1)] | None = option(
        None, "How many people there are. By default that is found from the faces."
    )


@dataclass(frozen=True)
class Weights:
    time_weight: Weight = option(1.0, "How much time counts. Only the weights' ratios matter.")
    place_weight: Weight = option(1.0, "How much place counts.")
    colour_weight: Weight = option(0.25, "How much colours count.")
    faces_weight: Weight = option(0.25, "How much it counts who is in a picture.")
    tags_weight: Weight = option(0.25, "How much tags count.")


@dataclass(frozen=True)
class Cutting:
    event_cut: Annotated[float, Meta(ge=0)] | None = option(
        None, "The distance at which events part. It is usually 1, which is 8 hours or 25 km."
    )
    events: Annotated[int, Meta(ge=1)] | None = option(
        None, "How many events to make, in place of that cut."
    )


@dataclass(frozen=True)
class Photos:
    scanning: Scanning = field(default_factory=Scanning)
    weights: Weights = field(default_factory=Weights)
    cutting: Cutting = field(default_factory=Cutting)
