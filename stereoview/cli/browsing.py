"""How `photos` opens the browser, or draws it to a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from stereoview.albums import Scanning
from stereoview.cli.flags import flags_of, given
from stereoview.cli.showing import Visit
from stereoview.errors import SettingError
from stereoview.options import updated
from stereoview.scene.browsing import BrowserSettings

if TYPE_CHECKING:
    from stereoview.analysis.photos.album import Album

BrowserFlags: Any = flags_of(BrowserSettings, "hand", "weights", "cutting")


class Browse(Visit):
    """`folder` and `scanning` may come from a tour."""

    def __init__(
        self,
        source: Path,
        scanning: dict[str, Any],
        output: Path | None,
        may_open: bool,
        browser: Any,
        movie: Any,
    ) -> None:
        self.folder, self.scanning, self._own = source, scanning, given(browser, BrowserSettings)
        self._tour = source if source.suffix.lower() == ".toml" and not source.is_dir() else None
        super().__init__("the browser", [output], may_open, self._own, movie, self._tour)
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
        self.present(PhotoBrowser(album, tour=self._tour, data=data, **settings, **self._own))
