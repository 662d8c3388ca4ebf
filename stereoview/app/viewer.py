"""The viewer: two fields, the settings, and a picture of them in memory or in a window."""

import weakref
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.content import ContentMaker
from stereoview.app.export import save_picture
from stereoview.app.session import Session
from stereoview.app.staging import Stage
from stereoview.errors import StereoviewError
from stereoview.render.offscreen import Offscreen
from stereoview.scene.layouts import Frame
from stereoview.scene.settings import Settings


class Viewer:
    """Show a simulation against the truth.

    Parameters
    ----------
    truth : field or ndarray, shape (time, y, x)
    sim : field, ndarray, "automaton" or None
        Another model's field on the same grid, the built-in automaton, or none. The automaton runs
        again when the level or one of its parameters changes.
    obstacles : array_like, shape (y, x), optional
        The automaton's obstacles, as in `simulate`.
    **settings
        Any of those in docs/settings.md.

    Notes
    -----
    The fields are not copied, so leave their values unchanged while the viewer is open.
    """

    def __init__(
        self, truth: Any, sim: Any = "automaton", *, obstacles: Any = None, **settings: Any
    ) -> None:
        wanted = Settings().but(**settings)
        comparison = Comparison(truth, sim, obstacles)
        self._session = Session(comparison.settled(wanted))
        self._parts: tuple[Comparison, ContentMaker, Stage] | None
        self._parts = comparison, ContentMaker(comparison), Stage(comparison)
        self._offscreen = Offscreen()
        weakref.finalize(self, self._offscreen.close).atexit = False

    @property
    def settings(self) -> Settings:
        """The present settings, read by name: `viewer.settings["level"]`."""
        return self._session.settings

    def set(self, **settings: Any) -> None:
        """Change settings. If one is refused, none changes."""
        self._session.settings = self._open_parts()[0].settled(self.settings.but(**settings))

    def frame(self, draft: bool = False) -> Frame:
        """The present picture as plain drawables, before OpenGL."""
        _, maker, stage = self._open_parts()
        return stage.frame(maker.make(self.settings), self.settings, draft)

    def snapshot(self, draft: bool = False) -> np.ndarray:
        """The finished picture as (height, width, 3) bytes, top row first. It needs no display.

        With `draft`, the coarser picture that the window shows during a drag.
        """
        self._open_parts()
        self._offscreen.open()  # first, so that a missing driver is told before any long work
        return self._offscreen.pixels(self.frame(draft))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the snapshot to a PNG or JPEG file."""
        save_picture(self.snapshot(), Path(path))

    def show(self) -> None:
        """Open the window, and return when it is closed. What was changed there is kept."""
        from stereoview.app.loop import Loop

        Loop(*self._open_parts(), self._session).run()

    def close(self) -> None:
        """Free the meshes, the simulation and the OpenGL context."""
        self._parts = None
        self._offscreen.close()

    def _open_parts(self) -> tuple[Comparison, ContentMaker, Stage]:
        if self._parts is None:
            raise StereoviewError("This viewer is closed. Make a new one.")
        return self._parts

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
