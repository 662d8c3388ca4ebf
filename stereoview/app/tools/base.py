"""What a tool gives the picture."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.marks import Mark
from stereoview.app.memo import Memo
from stereoview.app.page import Key
from stereoview.app.plot import Plot
from stereoview.app.running import Start
from stereoview.dates import frame_at
from stereoview.errors import SettingError
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Lines, Paint
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

SEARCHING = RLock()  # held in a search whose result a knob may ask for, from the window's thread
_PATIENCE = 0.2  # seconds


@contextmanager
def unless_searching() -> Iterator[None]:
    """A knob is refused, since waiting for a long search would freeze the picture."""
    if not SEARCHING.acquire(timeout=_PATIENCE):
        raise SettingError("Still searching. Try again in a moment.")
    try:
        yield
    finally:
        SEARCHING.release()


@dataclass(frozen=True, eq=False)
class Result:
    marks: list[Mark] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    plot: Plot | None = None
    words: list[str] = field(default_factory=list)  # under the plot
    hints: dict[str, str] = field(default_factory=dict)  # by a value's label, while it is chosen
    notice: str = ""  # over the scene
    trouble: str = ""  # why the settings give no result
    title: str = ""  # of the column
    subtitle: str = ""  # in place of the usual one
    paint: Paint | None = None  # the whole map, in place of the data's colours
    span: tuple[int, int] | None = None  # frames to mark on the timeline
    hides_solids: bool = False  # in the cube, where they would hide the depth of its marks
    pause_at: int | None = None  # the frame at which play stops
    save: Callable[[str], list[Path]] | None = None  # to files whose names begin so


class Tool:
    """Its methods run in the background, and keep what a small change lets them use again."""

    title = ""

    def __init__(self) -> None:
        self._memo = Memo()

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        """What the scene shows while this tool is in hand."""
        return comparison, settings

    def start(self, comparison: Comparison, settings: Settings, progress: Progress) -> Start | None:
        """What it gives the automaton to start from."""
        return None

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        return Result()


def origin_frame(comparison: Comparison, settings: Settings, usual: int) -> int:
    """A start lies within the observations."""
    when = settings.tools.origin_time
    frame = (
        usual
        if when is None
        else frame_at(comparison.times, int(when) if when.isdecimal() else when)
    )
    return min(frame, len(comparison.truth.field) - 1)


def edged(segments: np.ndarray, colour: Colour, width: float) -> list[Lines]:
    """Lines with a dark edge, which show on any ground."""
    return [Lines(segments, colours.COAST_SHADOW, width + 3), Lines(segments, colour, width)]
