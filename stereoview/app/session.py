"""What a viewer and its window share."""

from dataclasses import dataclass

from stereoview.scene.settings import Settings


@dataclass
class Session:
    settings: Settings
