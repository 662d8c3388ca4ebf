"""Draw frames to memory, in a context of their own that is made on first use."""

from typing import TYPE_CHECKING

import numpy as np

from stereoview.render.context import Context, headless_context, others_set_aside
from stereoview.scene.layouts import Frame

if TYPE_CHECKING:
    from stereoview.render.renderer import Renderer


class Offscreen:
    def __init__(self) -> None:
        self._opened: tuple[Context, Renderer] | None = None

    def open(self) -> "tuple[Context, Renderer]":
        if self._opened is None:
            with others_set_aside():
                context = headless_context()
                from stereoview.render.renderer import Renderer  # needs OpenGL's libraries

                context.make_current()
                self._opened = context, Renderer()
        return self._opened

    def pixels(self, frame: Frame) -> np.ndarray:
        context, renderer = self.open()
        with others_set_aside():
            context.make_current()
            return renderer.pixels(frame)

    def close(self) -> None:
        """Destroying the context frees all that was made in it."""
        if self._opened is not None:
            (context, _), self._opened = self._opened, None
            with others_set_aside():
                context.close()
