"""The explorer as Python sees it."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.app.exhibits.explorer.exhibit import SeriesExhibit
from stereoview.app.exhibits.explorer.selection import Selection
from stereoview.app.exhibits.explorer.views import Shown
from stereoview.app.exhibits.host import Host
from stereoview.comparing import Series
from stereoview.data.series.load import load_series
from stereoview.data.series.writing import write_clusters
from stereoview.options import options_of
from stereoview.reading import Reading
from stereoview.scene.exploring import ExplorerSettings
from stereoview.scene.tour import Data

_PLAIN = int, float, str, tuple, list, type(None)  # what a tour's file can hold


class Explorer(Host[ExplorerSettings, Shown]):
    """Explore many series: query them with timeboxes, and see their clusters and neighbours.

    Parameters
    ----------
    series
        Anything that `load_series` takes: files, an array with a series in each row, a DataFrame,
        or a field, each of whose cells is a series.
    tour : path, optional
        A tour to open at its first stop. New stops are added to it, and it is made if need be.
    **settings
        Those in docs/explorer.md, those of the camera, the output and the window, and the options
        of `load_series` and `cluster`.

    Examples
    --------
    >>> explorer = Explorer([[0, 1, 2, 3], [3, 2, 1, 0], [0, 0, 3, 3]], timeboxes=(2, 3, 1.5, 4))
    >>> explorer.matches.tolist()
    [0, 2]
    """

    def __init__(
        self,
        series: Any,
        *,
        tour: str | PathLike[str] | None = None,
        data: Data | None = None,
        **settings: Any,
    ) -> None:
        loading = {
            n: settings.pop(n) for n in (*options_of(Series), *options_of(Reading)) if n in settings
        }
        ExplorerSettings().but(**settings)  # refused before any file is read
        if data is None and isinstance(series, str | PathLike):
            plain = {n: v if isinstance(v, _PLAIN) else str(v) for n, v in loading.items()}
            data = Data((str(series),), reading=plain)
        series = load_series(series, **loading)
        name = Path(data.files[0]).stem if data and len(data.files) == 1 else ""
        title = series.title or (name or series.quantity).replace("_", " ") or "Series"
        super().__init__(SeriesExhibit(series, title), tour=tour, data=data, **settings)

    def _selection(self, **changes: Any) -> Selection:
        exhibit: Any = self._talk.exhibit
        return exhibit.select(self.settings.but(**changes))

    def _clustered(self) -> tuple[Selection, np.ndarray]:
        selection = self._selection(lines="coloured")
        assert selection.clusters
        return selection, selection.clusters.labels[selection.listed]

    @property
    def matches(self) -> np.ndarray:
        """The rows of the series that are listed, in the order of the list."""
        selection = self._selection(lines="plain", view="panels")
        return selection.level.rows[selection.listed]

    @property
    def labels(self) -> np.ndarray:
        """The cluster of each of `matches`."""
        return self._clustered()[1]

    def save_clusters(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the series that are listed, with a CSV file for each cluster."""
        selection, labels = self._clustered()
        return write_clusters(selection.listed_series(), labels, Path(folder))
