"""Draw each eye's picture, then compose the two into the output."""

from dataclasses import replace
from typing import Any

import numpy as np
from OpenGL import GL

from stereoview.render import flat, rasters
from stereoview.render.gl import Store, Target, switch, unit_colour
from stereoview.render.sprites import draw_sprites
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import (
    Dots,
    Layer,
    Lines,
    Patch,
    Picture,
    Preview,
    Sheet,
    Solids,
    Sprites,
    Text,
    Widgets,
)
from stereoview.scene.layouts import Frame, Pane
from stereoview.scene.settings import Settings

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "swiftshader", "basic render")
_MOST_SAMPLES_A_SIDE = 8192
_WHOLE = ((-1, -1), (1, 1))


class Renderer:
    """Draws into the context that is current when it is made, and must be current on each call."""

    def __init__(self) -> None:
        self._store = Store()
        self._eyes: list[Target] = []
        self._imgui: Any = None
        self._rasters: dict[Solids, rasters.Raster] = {}
        self.driver = GL.glGetString(GL.GL_RENDERER).decode()
        self.is_software = any(name in self.driver.lower() for name in _SOFTWARE)

    def settled(self, settings: Settings) -> Settings:
        """With `surfaces` chosen for this driver."""
        if settings.output.surfaces != "auto":
            return settings
        return replace(
            settings, output=replace(settings.output, surfaces="cpu" if self.is_software else "gl")
        )

    def draw(self, frame: Frame) -> Target:
        return self._lay_out(frame, self._draw_eyes(frame))

    def _draw_eyes(self, frame: Frame) -> list[int | None]:
        """Returns, for each pane, the eye that it merely copies, or None."""
        self._store.sweep()
        copies = [pane.copy_of(frame.pictures[0].size) for pane in frame.panes]
        # The other cores draw both eyes' surfaces while OpenGL draws what lies under them.
        self._rasters = rasters.started(frame.pictures)
        srgb = None in copies  # only composing needs it, and Mesa copies such textures slowly
        self._eyes = [self.draw_picture(frame.pictures[0], 0, srgb)] * 2
        if frame.pictures[1] is not frame.pictures[0]:
            self._eyes[1] = self.draw_picture(frame.pictures[1], 1, srgb)
        return copies

    def _lay_out(self, frame: Frame, copies: list[int | None]) -> Target:
        if len(copies) == 1 and copies[0] is not None:
            return self._eyes[copies[0]]

        output = self._store.target("output", frame.size)
        output.bind()
        GL.glDisable(GL.GL_BLEND)
        if sum(pane.rect.width * pane.rect.height for pane in frame.panes) < np.prod(frame.size):
            GL.glClearColor(0, 0, 0, 1)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        for pane, eye in zip(frame.panes, copies, strict=True):
            if eye is None:
                self._compose(pane, output)
            else:
                _copy(self._eyes[eye], output, pane.rect)
        return output

    def _compose(self, pane: Pane, output: Target) -> None:
        """Balance, crosstalk, gain, warp, flips and the layout, all in one pass."""
        GL.glViewport(*_from_bottom(pane.rect, output.size))
        self._store.program("patch", "compose", INTERLEAVED=len(pane.channels) > 1).use(
            box=_WHOLE,
            left=self._eyes[0].texture,
            right=self._eyes[1].texture,
            mixes=[channel.mix for channel in pane.channels],
            lifts=[channel.lift for channel in pane.channels],
            warps=[channel.warp for channel in pane.channels],
            size=pane.rect[2:],
            weights=pane.weights,
        )
        self._store.draw_quad()

    def pixels(self, frame: Frame) -> np.ndarray:
        """The frame as (height, width, 3) bytes, top row first."""
        if (bare := rasters.bare_pixels(frame)) is not None:
            return bare
        copies, (width, height) = self._draw_eyes(frame), frame.size
        # Panes that copy an eye are read straight from it into their place.
        parts = [
            (self._eyes[e], p.rect)
            for p, e in zip(frame.panes, copies, strict=True)
            if e is not None
        ]
        if sum(rect.width * rect.height for _, rect in parts) < width * height:
            parts = [(self._lay_out(frame, copies), Rect(0, 0, width, height))]
        rgba = np.empty((height, width, 4), np.uint8)
        GL.glPixelStorei(GL.GL_PACK_ROW_LENGTH, width)
        for target, rect in parts:
            x, y, *size = _from_bottom(rect, frame.size)
            target.bind()
            start = rgba.reshape(-1)[4 * (y * width + x) :]
            GL.glReadPixels(0, 0, *size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, start)
        return rgba[::-1, :, :3]

    def draw_picture(self, picture: Picture, use: object, srgb: bool = False) -> Target:
        # Each eye has a target to itself: at another offset, rounding would move some edges.
        target = self._store.target(use, picture.size, srgb)
        target.bind()
        GL.glClearColor(*unit_colour(picture.background))
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        for layer in picture.layers:
            GL.glViewport(layer.shift, 0, *picture.size)
            _scissor(layer.clip, picture.size)
            for drawable in layer.drawables:
                match drawable:
                    case Text():
                        flat.draw_text(self._store, drawable, layer.view)
                    case Patch():
                        flat.draw_patch(self._store, drawable, layer.view)
                    case Lines():
                        flat.draw_lines(self._store, drawable, layer.view)
                    case Dots():
                        flat.draw_dots(self._store, drawable, layer.view)
                    case Sprites():
                        draw_sprites(self._store, drawable, layer.view)
                    case Sheet():
                        flat.draw_sheet(self._store, drawable, layer.view)
                    case Solids():
                        self._draw_solids(drawable, layer, target)
                        _scissor(layer.clip, picture.size)
                    case Preview():
                        _copy(self._eyes[drawable.eye], target, drawable.rect)
                    case Widgets():
                        self._draw_widgets(drawable, layer, target)
                        _scissor(layer.clip, picture.size)
        _scissor(None, picture.size)
        return target

    def _draw_widgets(self, widgets: Widgets, layer: Layer, target: Target) -> None:
        from slimgui.integrations.opengl import OpenGLRenderer

        self._imgui = self._imgui or OpenGLRenderer()
        scratch = self._store.target("widgets", (int(widgets.rect.width), int(widgets.rect.height)))
        scratch.bind()
        self._imgui.render(widgets.draw_data)
        _copy(scratch, target, widgets.rect._replace(x=widgets.rect.x + layer.shift))
        GL.glViewport(layer.shift, 0, *target.size)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)

    def _draw_solids(self, group: Solids, layer: Layer, target: Target) -> None:
        from stereoview.render.solids import draw_solids  # loads numba, which a map does without

        if group.on_cpu:
            raster = self._rasters.pop(group, None) or rasters.Raster(group, layer, 1)
            raster.draw(self._store, target)
            return
        if group.detail == 1 or group.detail * max(target.size) > _MOST_SAMPLES_A_SIDE:
            draw_solids(self._store, group.solids, layer.view, target, self.is_software)
            return
        width, height = (max(round(side * group.detail), 1) for side in target.size)
        scratch = self._store.target(("solids", group.detail > 1), (width, height))
        reach = rasters.reach(group, layer)
        scratch.bind()
        margin = Rect(reach.x - 2, reach.y - 2, reach.width + 4, reach.height + 4)
        _scissor(Rect(*np.multiply(margin, group.detail)), scratch.size)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        draw_solids(self._store, group.solids, layer.view, scratch, self.is_software)
        target.bind()
        _scissor(reach, target.size)
        self._store.program("patch", PREMULTIPLIED=True).use(box=_WHOLE, image=scratch.texture)
        self._store.draw_quad()


def _copy(source: Target, target: Target, rect: Rect) -> None:
    """Leaves `target` bound."""
    x, y, width, height = _from_bottom(rect, target.size)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source.id)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target.id)
    smoothing = GL.GL_NEAREST if source.size == (width, height) else GL.GL_LINEAR
    place = x, y, x + width, y + height
    GL.glBlitFramebuffer(0, 0, *source.size, *place, GL.GL_COLOR_BUFFER_BIT, smoothing)


def _from_bottom(rect: Rect, size: tuple[int, int]) -> tuple[int, int, int, int]:
    x, y, right, bottom = (round(side) for side in (rect.x, rect.y, rect.right, rect.bottom))
    return x, size[1] - bottom, max(right - x, 0), max(bottom - y, 0)


def _scissor(rect: Rect | None, size: tuple[int, int]) -> None:
    switch(GL.GL_SCISSOR_TEST, rect is not None)
    if rect is not None:
        GL.glScissor(*_from_bottom(rect, size))
