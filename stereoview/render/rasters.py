"""Bring solids that the processor draws into the picture."""

from collections.abc import Iterator

import numpy as np
from OpenGL import GL

from stereoview.render.gl import Geometry, Store, Target
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Layer, Picture, Resampled, Solids
from stereoview.scene.layouts import Frame
from stereoview.scene.resampling import reach


class Raster:
    """Some solids' pixels, which are being drawn in the background."""

    def __init__(self, group: Solids, layer: Layer, sharing: int) -> None:
        from stereoview.render.cpu import Canvas  # loads numba, which a map does without

        self._area = reach(group.box, layer)
        size = int(self._area.width), int(self._area.height)
        self._canvas = Canvas(*size)
        self._canvas.start(group, layer.view, self._area, Rect(0, 0, *size), (0, 0), sharing)

    def draw(self, store: Store, target: Target) -> None:
        """Lay them over the bound target."""
        self._canvas.finish()
        if not len(corners := self._canvas.drawn_triangles()):
            return
        texture = store.texture("raster", target.size)
        texture.replace(self._canvas.pixels)
        store.program("pixels").use(size=target.size, image=texture)
        corners = np.hstack([corners + self._area[:2], corners], dtype=np.float32)
        store.upload(corners, Geometry).bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(corners))


def _groups(layers: list[Layer]) -> Iterator[tuple[Solids, Layer]]:
    for layer in layers:
        for drawable in layer.drawables:
            if isinstance(drawable, Resampled):
                yield from _groups([drawable.layer])
            elif isinstance(drawable, Solids) and drawable.on_cpu and drawable.detail >= 1:
                yield drawable, layer


def started(pictures: tuple[Picture, ...]) -> dict[Solids, Raster]:
    groups = [pair for picture in dict.fromkeys(pictures) for pair in _groups(picture.layers)]
    return {group: Raster(group, layer, len(groups)) for group, layer in groups}


def bare_pixels(frame: Frame) -> np.ndarray | None:
    """A frame that OpenGL would only copy, drawn straight into its pixels; None for any other."""
    eyes = [pane.copy_of(frame.pictures[0].size) for pane in frame.panes]
    if None in eyes or not all(map(_is_bare, frame.pictures)):
        return None
    from stereoview.render.cpu import Canvas

    canvas = Canvas(*frame.size)
    if sum(pane.rect.width * pane.rect.height for pane in frame.panes) < canvas.pixels.size:
        canvas.pixels.fill(0)
    for pane, eye in zip(frame.panes, eyes, strict=True):
        for group, layer in _groups(frame.pictures[eye or 0].layers):
            area = reach(group.box, layer)
            corner = int(pane.rect.x + area.x), int(pane.rect.y + area.y)
            canvas.start(group, layer.view, area, pane.rect, corner, len(eyes))
    canvas.finish()
    return canvas.pixels.view(np.uint8).reshape(*canvas.pixels.shape, 4)[..., :3]


def _is_bare(picture: Picture) -> bool:
    drawables = [drawable for layer in picture.layers for drawable in layer.drawables]
    solids = [group for group, _ in _groups(picture.layers)]
    return picture.background == colours.BLACK and len(solids) == 1 and solids == drawables
