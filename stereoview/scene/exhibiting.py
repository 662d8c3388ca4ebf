"""The settings that every exhibit has. Its own are a group in a subclass."""

from dataclasses import dataclass, field
from typing import Any, Self

from stereoview.errors import SettingError
from stereoview.options import Option, option, same_as
from stereoview.scene.settings import Camera, Output, Showing, Window
from stereoview.scene.tooling import Hand


def is_for_fields(shared: Option) -> bool:
    """Whether an option of the shared groups means something only for a field's map or cube."""
    names = "wipe", "play", "speed", "plane", "panel", "probe", "mirror", "carried"
    return shared.name in names and shared.path[0] in ("camera", "output", "window")


@dataclass(frozen=True)
class Labels:
    overlay: bool = option(True, "The heading, the column of values, and other labels.")


@dataclass(frozen=True)
class Choosing:
    knob: int = same_as(Hand, "knob")


@dataclass(frozen=True)
class ExhibitSettings(Showing):
    subject: Labels = field(default_factory=Labels)
    camera: Camera = field(default_factory=Camera)
    output: Output = field(default_factory=Output)
    window: Window = field(default_factory=Window)
    hand: Choosing = field(default_factory=Choosing)

    def but(self, **changes: Any) -> Self:
        for name, value in changes.items():
            shared = self.options().get(name)
            if shared and is_for_fields(shared) and value != shared.default:
                raise SettingError(f"{name} is a setting of the map and the cube. Leave it out.")
        if str(changes.get("mode")).strip().lower() == "vr":
            raise SettingError(
                "A headset shows only the map and the cube. Choose another mode, such as sbs."
            )
        return super().but(**changes)
