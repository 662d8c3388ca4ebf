"""How `similar` and `cluster` open the explorer, or draw it to a file."""

from pathlib import Path
from typing import Any

from stereoview.cli.flags import flags_of, given
from stereoview.cli.opening import data_of, split_tour
from stereoview.cli.series import read_series
from stereoview.cli.showing import Visit
from stereoview.comparing import Series
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.scene.exploring import ExplorerSettings

# The commands have flags of their own for the last three.
_OTHERS = "output", "window", "hand", "likeness", "merging", "clusters", "like", "neighbours"
ExplorerFlags: Any = flags_of(ExplorerSettings, *_OTHERS)


class Exploration(Visit):
    """`printing` is whether the command was asked for results too."""

    def __init__(
        self,
        files: list[Path],
        output: Path | None,
        show: bool,
        printing: bool,
        explorer: Any,
        movie: Any,
    ) -> None:
        self._files, self._tour = split_tour(files)
        if self._tour and printing:
            raise SettingError("A tour only shows the explorer. For results, name the data alone.")
        self._own = given(explorer, ExplorerSettings)
        may_open = show and not printing
        super().__init__("the explorer", [output], may_open, self._own, movie, self._tour)

    def explore(self, series: Any, reading: Any, usual: dict[str, Any], **settings: Any) -> None:
        """`usual` are the command's own defaults, which a tour's stops do without."""
        from msgspec.structs import replace

        from stereoview.scene.tour import load_tour

        tour, stored = self._tour, None
        if tour and (tour.exists() or not self._files):
            stored = load_tour(tour, ExplorerSettings)
        data = data_of(self._files, None, None, reading, stored.data if stored else None)
        data = replace(data, reading=data.reading | given(series, Series))
        for picture in self.pictures:
            check_output(picture, self.suffixes, find_files(data.paths))
        typed = {name: value for name, value in settings.items() if value is not None} | self._own
        typed = typed if stored and stored.stops else usual | typed
        ExplorerSettings().but(**typed)  # refused before any file is read
        found = read_series([*map(Path, data.files)], data.reading)
        from stereoview.app.exhibits.explorer.explorer import Explorer

        self.present(Explorer(found, tour=tour, data=data, **typed))
