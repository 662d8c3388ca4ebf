"""Draw many pieces of text in one call, from a texture that holds their images."""

import numpy as np
from OpenGL import GL

from stereoview.render.flat import draw_patch
from stereoview.render.gl import Geometry, Store
from stereoview.scene.camera import Rect, View
from stereoview.scene.drawables import Patch, Text
from stereoview.scene.fonts import text_image

_SIDE, _TALLEST = 2048, 200
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)], np.float32)


class Lettering:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._places: dict[object, tuple[int, int]] = {}
        self._x = self._top = self._bottom = 0  # of the shelf that is being filled

    def draw(self, texts: list[Text], view: View) -> None:
        waiting: list[tuple[int, ...]] = []
        for text in texts:
            look = text.text, round(text.size), text.colour, text.anchor, text.bold
            image, left, top = text_image(*look)
            (height, width), x, y = image.shape[:2], round(text.x) + left, round(text.y) + top
            if width > _SIDE or height > _TALLEST:
                draw_patch(self._store, Patch(Rect(x, y, width, height), image), view)
                continue
            if look not in self._places:
                if self._x + width > _SIDE:
                    self._x, self._top = 0, self._bottom
                if self._top + height > _SIDE:
                    self._draw_waiting(waiting, view)
                    self._places, self._x, self._top, self._bottom = {}, 0, 0, 0
                self._places[look] = self._x, self._top
                pixels = np.ascontiguousarray(image).view(np.uint32)[..., 0]
                self._store.texture("text", (_SIDE, _SIDE)).replace(pixels, self._places[look])
                self._x, self._bottom = self._x + width, max(self._bottom, self._top + height)
            waiting.append((x, y, *self._places[look], width, height))
        self._draw_waiting(waiting, view)

    def _draw_waiting(self, waiting: list[tuple[int, ...]], view: View) -> None:
        if not waiting:
            return
        boxes = np.array(waiting, np.float32).reshape(-1, 1, 3, 2)
        waiting.clear()
        corners = (boxes[:, :, :2] + _CORNERS[:, None] * boxes[:, :, 2:]).reshape(-1, 4)
        self._store.program("pixels", STRAIGHT=True).use(
            size=view.size, image=self._store.texture("text", (_SIDE, _SIDE))
        )
        self._store.upload(corners, Geometry).bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(corners))
