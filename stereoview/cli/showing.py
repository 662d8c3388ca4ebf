"""How a command that has results also shows its scene: in a window, or as a picture or a movie."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import given
from stereoview.cli.viewing import save_with_progress
from stereoview.errors import DisplayError, SettingError
from stereoview.scene.settings import Movie

if TYPE_CHECKING:
    from stereoview.app.shower import Shower

Show = Annotated[
    bool, Parameter(help="Open a window, if there is a display and neither -o nor --json.")
]


class Visit:
    """`own` are the settings typed for the scene alone, which are refused if it is not shown."""

    def __init__(
        self,
        scene: str,
        outputs: Iterable[Path | None],
        may_open: bool,
        own: Iterable[str],
        movie: Any,
        tour: Path | None = None,
    ) -> None:
        from stereoview.app.export import SUFFIXES

        named = [*filter(None, outputs)]
        self.suffixes, self._filming = SUFFIXES, given(movie, Movie)
        self.pictures = [path for path in named if path.suffix.lower() in SUFFIXES]
        may_open = may_open and not named
        self.in_window = may_open and _has_display()
        self.is_shown = self.in_window or bool(self.pictures)
        asked = [f"--{name.replace('_', '-')}" for name in (*own, *self._filming)]
        asked += ["A tour"] * bool(tour)
        self.insists = bool(asked)
        if asked and not self.is_shown:
            cure = "Add -o picture.png to draw it to a file."
            if may_open:
                raise DisplayError(f"There is no display to open {scene} on. {cure}")
            raise SettingError(f"{asked[0]} is for {scene}. {cure}")
        if self._filming and not self.pictures:
            raise SettingError(f"--{min(self._filming)} is for a movie. Add -o film.mp4.")

    def present(self, shower: "Shower[Any]") -> None:
        """Write the pictures, or else open the window; then close `shower`."""
        with shower:
            for path in self.pictures:
                save_with_progress(shower, path, **self._filming)
            if self.in_window:
                shower.show()


def _has_display() -> bool:
    from stereoview.render.window import has_display

    return has_display()
