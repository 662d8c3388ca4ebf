"""The least of exhibits: a peg in a box, and a slider that moves it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stereoview.app.exhibits.base import Exhibit
from stereoview.app.exhibits.host import Host
from stereoview.app.tools.base import Result
from stereoview.errors import SettingError
from stereoview.input.knobs import ladder
from stereoview.options import option
from stereoview.scene.drawables import Dots, Layer
from stereoview.scene.exhibiting import ExhibitSettings

RED = (255, 0, 0, 255)


@dataclass(frozen=True)
class Peg:
    north: float = option(0.5, "Where the peg stands.")
    clicks: int = option(0, "How often it was clicked.")


@dataclass(frozen=True)
class PegSettings(ExhibitSettings):
    exhibit = "pegboard"
    peg: Peg = field(default_factory=Peg)


class Pegboard(Exhibit):
    kind, title, made = PegSettings, "Pegboard", 0

    def settled(self, settings):
        if settings["north"] > 1:
            raise SettingError("The peg is off the board.")
        return settings

    def make(self, settings, progress):
        self.made += 1
        return np.array([[0.5, settings["north"], 0.5]])

    def extent(self, settings, content):
        return np.ones(3)

    def layers(self, stage):
        return [Layer(stage.view(), [Dots(stage.content, RED, 9)])]

    def knobs(self, settings):
        return [ladder("north", "North", (0, 0.5, 1, 2))]

    def report(self, stage):
        def save(stem):
            Path(f"{stem}.txt").write_text(str(stage.settings["north"]))
            return [Path(f"{stem}.txt")]

        return Result(subtitle="One peg", save=save)

    def grab(self, stage, at):
        """The top of the picture is a slider."""
        if at[1] < stage.room.y:
            return lambda settings, to: settings.but(north=min(to[0] / stage.page.width, 1))
        return None

    def click(self, stage, at):
        return stage.settings.but(clicks=stage.settings["clicks"] + 1)


def hosted(**settings):
    return Host(Pegboard(), **settings)
