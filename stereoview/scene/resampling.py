"""Draw a layer on more or fewer samples than it has pixels."""

from dataclasses import replace

import numpy as np

from stereoview.scene.camera import Rect, corners_of
from stereoview.scene.drawables import Colour, Dots, Drawable, Layer, Lines, Resampled, Solids


def resampled(layer: Layer, detail: float, area: Rect, ground: Colour = (0, 0, 0, 0)) -> Resampled:
    """At `detail` samples per pixel along each side, as far as it lies within an area."""
    width, height = (max(round(side * detail), 1) for side in layer.view.size)
    margin = Rect(area.x - 4, area.y - 4, area.width + 8, area.height + 8)  # for the blending
    low, high = np.floor(np.multiply(margin[:2], detail)), np.ceil(np.multiply(margin[2:], detail))

    def to_scale(drawable: Drawable) -> Drawable:
        if isinstance(drawable, Lines | Dots):
            return replace(drawable, width=drawable.width * detail)
        return replace(drawable, detail=1) if isinstance(drawable, Solids) else drawable

    view, clip = replace(layer.view, size=(width, height)), Rect(*low.tolist(), *high.tolist())
    return Resampled(Layer(view, [*map(to_scale, layer.drawables)], clip), area, ground)


def reach(box: np.ndarray, layer: Layer) -> Rect:
    """The pixels that a (2, 3) box can touch."""
    view, corners = layer.view, corners_of(box)
    whole = Rect(0, 0, *view.size)
    clip = whole.overlap(layer.clip or whole)
    if (corners @ view.matrix[:3, 3] + view.matrix[3, 3]).min() <= 0:  # some lie behind the camera
        return clip
    pixels = view.pixels(corners)
    low, high = np.floor(pixels.min(axis=0)) - 1, np.ceil(pixels.max(axis=0)) + 1
    return clip.overlap(Rect(*low.tolist(), *(high - low).tolist()))
