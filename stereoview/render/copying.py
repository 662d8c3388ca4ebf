"""Move pixels between targets. Software OpenGL does so slowly unless it is a plain copy."""

import numpy as np
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_1

from stereoview.render.gl import Store, Target, Texture, address
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour

_ROWS_AT_ONCE = 64  # so that they stay in the processor's cache


def from_bottom(rect: Rect, size: tuple[int, int]) -> tuple[int, int, int, int]:
    x, y, right, bottom = (round(side) for side in (rect.x, rect.y, rect.right, rect.bottom))
    return x, size[1] - bottom, max(right - x, 0), max(bottom - y, 0)


def copy(source: Target, target: Target, rect: Rect) -> None:
    """Leaves `target` bound."""
    x, y, width, height = from_bottom(rect, target.size)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source.id)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target.id)
    smoothing = GL.GL_NEAREST if source.size == (width, height) else GL.GL_LINEAR
    place = x, y, x + width, y + height
    GL.glBlitFramebuffer(0, 0, *source.size, *place, GL.GL_COLOR_BUFFER_BIT, smoothing)


def _rows(width: int, first: int, last: int, order: int = GL.GL_RGBA) -> np.ndarray:
    """Packed pixels of the bound target."""
    pixels = np.empty((last - first, width), np.uint32)
    GL.glPixelStorei(GL.GL_PACK_ROW_LENGTH, 0)
    GL_1_1.glReadPixels(0, first, width, len(pixels), order, GL.GL_UNSIGNED_BYTE, address(pixels))
    return pixels


def fill(target: Target, colour: Colour) -> None:
    """Mesa clears tile by tile, which takes several times as long as copying rows."""
    width, height = target.size
    rows = np.full(
        (min(2 * _ROWS_AT_ONCE, height), width), np.array(colour, np.uint8).view(np.uint32)
    )
    for first in range(0, height, len(rows)):
        target.texture.replace(rows[: height - first], (0, first))


def enlarge(source: Target, target: Target, area: Rect) -> None:
    """Stretch `source` over `target` by repeating pixels, and write an area of that."""
    x, y, width, height = from_bottom(area.overlap(Rect(0, 0, *target.size)), target.size)
    if not width or not height:
        return
    columns = np.arange(x, x + width) * source.size[0] // target.size[0]
    rows = np.arange(y, y + height) * source.size[1] // target.size[1]
    source.bind()
    wide = _rows(source.size[0], rows[0], rows[-1] + 1).take(columns, axis=1)
    target.texture.replace(wide[rows - rows[0]], (x, y))


def as_on_screen(store: Store, parts: list[tuple[Target, Rect]], size: tuple[int, int]) -> Texture:
    """Top row first and blue first, which Mesa puts in a window as a plain copy."""
    texture = store.texture("screen", size, bgra=True)
    for part, rect in parts:
        part.bind()
        width, height = part.size
        for first in range(0, height, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, height)
            pixels = _rows(width, first, last, GL.GL_BGRA)[::-1].copy()
            texture.replace(pixels, (int(rect.x), int(rect.bottom) - last))
    return texture
