"""Draw each eye's picture, then compose the two into the output."""

import numpy as np
from OpenGL import GL

from stereoview.render import flat
from stereoview.render.gl import Store, Target, switch, unit_colour
from stereoview.scene.camera import Rect, View, corners_of
from stereoview.scene.drawables import Layer, Lines, Patch, Picture, Sheet, Solids, Text
from stereoview.scene.layouts import Frame

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "swiftshader", "basic render")
_MOST_SAMPLES_A_SIDE = 8192
_WHOLE = ((-1, -1), (1, 1))


class Renderer:
    """Draws into the context that is current when it is made, and must be current on each call."""

    def __init__(self) -> None:
        self._store = Store()
        self.driver = GL.glGetString(GL.GL_RENDERER).decode()
        self._software = any(name in self.driver.lower() for name in _SOFTWARE)

    def draw(self, frame: Frame) -> Target:
        self._store.sweep()
        eyes = [self._draw_picture(frame.pictures[0], 0)] * 2
        if frame.pictures[1] is not frame.pictures[0]:
            eyes[1] = self._draw_picture(frame.pictures[1], 1)
        if len(frame.panes) == 1 and (eye := frame.panes[0].copy_of) is not None:
            return eyes[eye]

        output = self._store.target("output", frame.size)
        GL.glDisable(GL.GL_BLEND)
        for pane in frame.panes:
            output.bind()
            x, y, width, height = _from_bottom(pane.rect, frame.size)
            if (eye := pane.copy_of) is not None:
                GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, eyes[eye].id)
                place = x, y, x + width, y + height
                GL.glBlitFramebuffer(
                    0, 0, width, height, *place, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
                )
            else:
                GL.glViewport(x, y, width, height)
                self._store.program("patch", "compose").use(
                    box=_WHOLE, left=eyes[0].texture, right=eyes[1].texture, mixes=pane.mix
                )
                self._store.draw_quad()
        return output

    def pixels(self, frame: Frame) -> np.ndarray:
        """The frame as (height, width, 3) bytes, top row first."""
        self.draw(frame).bind()
        width, height = frame.size
        rgba = np.empty((height, width, 4), np.uint8)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, rgba)
        return rgba[::-1, :, :3]

    def _draw_picture(self, picture: Picture, eye: int) -> Target:
        # Each eye has a target to itself: at another offset, rounding would move some edges.
        target = self._store.target(eye, picture.size)
        target.bind()
        GL.glClearColor(*unit_colour(picture.background))
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        for layer in picture.layers:
            for drawable in layer.drawables:
                _scissor(layer.clip, picture.size)
                match drawable:
                    case Text():
                        flat.draw_text(self._store, drawable, layer.view)
                    case Patch():
                        flat.draw_patch(self._store, drawable, layer.view)
                    case Lines():
                        flat.draw_lines(self._store, drawable, layer.view)
                    case Sheet():
                        flat.draw_sheet(self._store, drawable, layer.view)
                    case Solids():
                        self._draw_solids(drawable, layer, target)
        _scissor(None, picture.size)
        return target

    def _draw_solids(self, group: Solids, layer: Layer, target: Target) -> None:
        from stereoview.render.solids import draw_solids  # loads numba, which a map does without

        if group.detail == 1 or group.detail * max(target.size) > _MOST_SAMPLES_A_SIDE:
            draw_solids(self._store, group.solids, layer.view, target, self._software)
            return
        width, height = (max(round(side * group.detail), 1) for side in target.size)
        scratch = self._store.target(("solids", group.detail > 1), (width, height))
        reach = _reach(group, layer.view, layer.clip)
        scratch.bind()
        margin = Rect(reach.x - 2, reach.y - 2, reach.width + 4, reach.height + 4)
        _scissor(Rect(*np.multiply(margin, group.detail)), scratch.size)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        draw_solids(self._store, group.solids, layer.view, scratch, self._software)
        target.bind()
        _scissor(reach, target.size)
        self._store.program("patch", PREMULTIPLIED=True).use(box=_WHOLE, image=scratch.texture)
        self._store.draw_quad()


def _reach(group: Solids, view: View, clip: Rect | None) -> Rect:
    """The pixels that solids can touch."""
    clip = clip or Rect(0, 0, *view.size)
    pixels = view.pixels(np.concatenate([corners_of(solid.box) for solid in group.solids]))
    low = np.maximum(np.floor(pixels.min(axis=0)) - 2, clip[:2])
    high = np.minimum(np.ceil(pixels.max(axis=0)) + 2, (clip.right, clip.bottom))
    return Rect(*low, *np.maximum(high - low, 0))


def _from_bottom(rect: Rect, size: tuple[int, int]) -> tuple[int, int, int, int]:
    x, y, right, bottom = (round(side) for side in (rect.x, rect.y, rect.right, rect.bottom))
    return x, size[1] - bottom, max(right - x, 0), max(bottom - y, 0)


def _scissor(rect: Rect | None, size: tuple[int, int]) -> None:
    switch(GL.GL_SCISSOR_TEST, rect is not None)
    if rect is not None:
        GL.glScissor(*_from_bottom(rect, size))
