"""Bring solids that the processor draws into the picture."""

import numpy as np

from stereoview.render.gl import Store, Target
from stereoview.scene import colours
from stereoview.scene.camera import Rect, corners_of
from stereoview.scene.drawables import Layer, Picture, Solids
from stereoview.scene.layouts import Frame


class Raster:
    """Some solids' pixels, which are being drawn in the background."""

    def __init__(self, group: Solids, layer: Layer, pictures: int) -> None:
        from stereoview.render.cpu import start_drawing  # loads numba, which a map does without

        self._area, self._scale = reach(group, layer), min(group.detail, 1)
        self._pixels = np.zeros(
            np.ceil(np.multiply(self._area[:1:-1], self._scale)).astype(int), np.uint32
        )
        self._jobs = start_drawing(
            group.solids, layer.view, self._area, group.detail, self._pixels, pictures=pictures
        )

    def draw(self, store: Store, target: Target) -> None:
        """Lay them over the bound target."""
        for job in self._jobs:
            job.result()
        if not self._pixels.size:
            return
        size = np.array(self._pixels.shape[::-1])
        texture = store.texture("raster", target.size)
        texture.replace(self._pixels)
        corners = self._area[:2] + np.array([(0, 0), size / self._scale])
        store.program("patch", "raster", EXACT=self._scale == 1).use(
            box=(2 * corners / target.size - 1) * (1, -1), image=texture, size=size
        )
        store.draw_quad()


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
    from stereoview.render.cpu import start_drawing

    pixels, jobs = np.zeros(frame.size[::-1], np.uint32), []
    for pane, eye in zip(frame.panes, eyes, strict=True):
        for group, layer in _groups(frame.pictures[eye or 0]):
            area = reach(group, layer)
            origin = int(pane.rect.x + area.x), int(pane.rect.y + area.y)
            jobs += start_drawing(
                group.solids, layer.view, area, group.detail, pixels, origin, len(eyes)
            )
    for job in jobs:
        job.result()
    return pixels.view(np.uint8).reshape(*pixels.shape, 4)[..., :3]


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
