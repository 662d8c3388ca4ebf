"""Bring solids that the processor draws into the picture."""

import numpy as np
from OpenGL import GL

from stereoview.render.gl import Geometry, Store, Target
from stereoview.scene import colours
from stereoview.scene.camera import Rect, corners_of
from stereoview.scene.drawables import Layer, Picture, Solids
from stereoview.scene.layouts import Frame


class Raster:
    """Some solids' pixels, which are being drawn in the background."""

    def __init__(self, group: Solids, layer: Layer, sharing: int) -> None:
        from stereoview.render.cpu import Canvas, size_of  # loads numba, which a map does without

        self._area, self._scale = reach(group, layer), min(group.detail, 1)
        size = size_of(self._area, group.detail)
        self._canvas = Canvas(*size)
        self._canvas.start(group, layer.view, self._area, Rect(0, 0, *size), (0, 0), sharing)

    def draw(self, store: Store, target: Target) -> None:
        """Lay them over the bound target."""
        self._canvas.finish()
        if not len(corners := self._canvas.drawn_triangles()):
            return
        texture = store.texture("raster", target.size)
        texture.replace(self._canvas.pixels)
        store.program("raster", EXACT=self._scale == 1).use(
            origin=(2 * np.divide(self._area[:2], target.size) - 1) * (1, -1),
            pitch=np.divide((2, -2), target.size) / self._scale,
            image=texture,
            size=self._canvas.pixels.shape[::-1],
        )
        store.upload(corners, Geometry).bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(corners))


def _groups(picture: Picture) -> list[tuple[Solids, Layer]]:
    drawables = ((drawable, layer) for layer in picture.layers for drawable in layer.drawables)
    return [(d, layer) for d, layer in drawables if isinstance(d, Solids) and d.on_cpu]


def started(pictures: tuple[Picture, ...]) -> dict[Solids, Raster]:
    groups = [pair for picture in dict.fromkeys(pictures) for pair in _groups(picture)]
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
        for group, layer in _groups(frame.pictures[eye or 0]):
            area = reach(group, layer)
            corner = int(pane.rect.x + area.x), int(pane.rect.y + area.y)
            canvas.start(group, layer.view, area, pane.rect, corner, len(eyes))
    canvas.finish()
    return canvas.pixels.view(np.uint8).reshape(*canvas.pixels.shape, 4)[..., :3]


def _is_bare(picture: Picture) -> bool:
    groups, count = _groups(picture), sum(len(layer.drawables) for layer in picture.layers)
    return (
        picture.background == colours.BLACK
        and count == len(groups) == 1
        and groups[0][0].detail >= 1
    )


def reach(group: Solids, layer: Layer) -> Rect:
    """The pixels that solids can touch."""
    view, corners = layer.view, corners_of(group.solids[0].region.box)
    whole = Rect(0, 0, *view.size)
    clip = whole.overlap(layer.clip or whole)
    if (corners @ view.matrix[:3, 3] + view.matrix[3, 3]).min() <= 0:  # some lie behind the camera
        return clip
    pixels = view.pixels(corners)
    low, high = np.floor(pixels.min(axis=0)) - 1, np.ceil(pixels.max(axis=0)) + 1
    return clip.overlap(Rect(*low.tolist(), *(high - low).tolist()))
