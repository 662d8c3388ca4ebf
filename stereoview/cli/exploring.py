"""How `similar` and `cluster` open the explorer, or draw it to a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import flags_of, given
from stereoview.cli.opening import data_of, split_tour
from stereoview.cli.series import read_series
from stereoview.cli.viewing import save_with_progress
from stereoview.comparing import Series
from stereoview.data.sources import find_files
from stereoview.errors import DisplayError, SettingError
from stereoview.files import check_output
from stereoview.scene.exploring import ExplorerSettings
from stereoview.scene.settings import Movie, Settings

if TYPE_CHECKING:
    ExplorerFlags = Any
    ScreenFlags = Any
else:
    ScreenFlags = flags_of(Settings, "subject", "camera", "automaton", "tools", "hand")
    # The commands have flags of their own for the last three.
    _OTHERS = "output", "window", "hand", "likeness", "merging", "clusters", "like", "neighbours"
    ExplorerFlags = flags_of(ExplorerSettings, *_OTHERS)

Show = Annotated[
    bool, Parameter(help="Open a window, if there is a display and neither -o nor --json.")
]


class Visit:
    """What a command was asked to show. `printing` is whether it was asked for results too."""

    def __init__(
        self,
        files: list[Path],
        output: Path | None,
        show: bool,
        printing: bool,
        explorer: Any,
        movie: Any,
    ) -> None:
        from stereoview.app.export import SUFFIXES

        self._files, self._tour = split_tour(files)
        if self._tour and printing:
            raise SettingError("A tour only shows the explorer. For results, name the data alone.")
        may_open = show and not printing and not output
        self._own, self._filming = given(explorer, ExplorerSettings), given(movie, Movie)
        self.picture = output if output and output.suffix.lower() in SUFFIXES else None
        self.insists = bool(self._own or self._filming or self._tour)  # on the explorer
        self.in_window = may_open and can_show()
        if self.insists and not (self.picture or self.in_window):
            cure = "Add -o picture.png to draw it to a file."
            if may_open:
                raise DisplayError(f"There is no display to open the explorer on. {cure}")
            asked = "A tour" if self._tour else f"--{next(iter(self._own | self._filming))}"
            raise SettingError(f"{asked.replace('_', '-')} is for the explorer. {cure}")

    def explore(self, series: Any, reading: Any, usual: dict[str, Any], **settings: Any) -> None:
        """`usual` are the command's own defaults, which a tour's stops do without."""
        from msgspec.structs import replace

        from stereoview.app.export import SUFFIXES
        from stereoview.scene.tour import load_tour

        tour, stored = self._tour, None
        if tour and (tour.exists() or not self._files):
            stored = load_tour(tour, ExplorerSettings)
        data = data_of(self._files, None, None, reading, stored.data if stored else None)
        data = replace(data, reading=data.reading | given(series, Series))
        if self.picture:
            check_output(self.picture, SUFFIXES, find_files(data.paths))
        typed = {name: value for name, value in settings.items() if value is not None} | self._own
        typed = typed if stored and stored.stops else usual | typed
        ExplorerSettings().but(**typed)  # refused before any file is read
        found = read_series([*map(Path, data.files)], data.reading)
        from stereoview.app.exhibits.explorer.explorer import Explorer

        with Explorer(found, tour=tour, data=data, **typed) as explorer:
            if self.picture:
                save_with_progress(explorer, self.picture, **self._filming)
            else:
                explorer.show()


def can_show() -> bool:
    from stereoview.render.window import has_display

    return has_display()
