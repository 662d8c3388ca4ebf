"""How `photos` opens the browser, or draws it to a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from stereoview.albums import Scanning
from stereoview.cli.exploring import can_show
from stereoview.cli.flags import flags_of, given
from stereoview.cli.viewing import save_with_progress
from stereoview.errors import DisplayError, SettingError
from stereoview.options import updated
from stereoview.scene.browsing import BrowserSettings
from stereoview.scene.settings import Movie

if TYPE_CHECKING:
    from stereoview.analysis.photos.album import Album

    BrowserFlags = Any
else:
    BrowserFlags = flags_of(BrowserSettings, "hand", "weights", "cutting")


class Browse:
    """What the command was asked to show. `folder` and `scanning` may come from a tour."""

    def __init__(
        self,
        source: Path,
        scanning: dict[str, Any],
        output: Path | None,
        may_open: bool,
        browser: Any,
        movie: Any,
    ) -> None:
        from stereoview.app.export import SUFFIXES

        self.folder, self.scanning, self.suffixes = source, scanning, SUFFIXES
        self._own, self._filming = given(browser, BrowserSettings), given(movie, Movie)
        self._tour = source if source.suffix.lower() == ".toml" and not source.is_dir() else None
        self.picture = output if output and output.suffix.lower() in SUFFIXES else None
        self.in_window = may_open and not output and can_show()
        flags = [f"--{name.replace('_', '-')}" for name in self._own | self._filming]
        if (flags or self._tour) and not (self.picture or self.in_window):
            cure = "Add -o picture.png to draw it to a file."
            if may_open and not output:
                raise DisplayError(f"There is no display to open the browser on. {cure}")
            raise SettingError(f"{[*flags, 'A tour'][0]} is for the browser. {cure}")
        if self._filming and not self.picture:
            raise SettingError(f"--{next(iter(self._filming))} is for a movie. Add -o film.mp4.")
        if self._tour:
            self._follow(self._tour)

    def _follow(self, tour: Path) -> None:
        from stereoview.scene.tour import load_tour

        data = load_tour(tour, BrowserSettings).data
        if len(data.files) != 1:
            raise SettingError(f'{tour} must name one folder: files = ["Pictures"], under [data].')
        self.folder, self.scanning = Path(data.files[0]), data.reading | self.scanning
        updated(Scanning(), self.scanning)

    def show(self, album: "Album", **settings: Any) -> None:
        from stereoview.app.exhibits.photos.browser import PhotoBrowser
        from stereoview.scene.tour import Data

        data = Data((str(self.folder),), reading=self.scanning)
        with PhotoBrowser(album, tour=self._tour, data=data, **settings, **self._own) as browser:
            if self.picture:
                save_with_progress(browser, self.picture, **self._filming)
            else:
                browser.show()
