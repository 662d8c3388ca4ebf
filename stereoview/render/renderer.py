"""Draw each eye's picture, then compose the two into the output."""

from dataclasses import replace
from itertools import groupby
from typing import Any, cast

import numpy as np
from OpenGL import GL

from stereoview.render import flat, rasters
from stereoview.render.copying import as_on_screen, copy, enlarge, fill, from_bottom
from stereoview.render.gl import Store, Target, Texture, switch, unit_colour
from stereoview.render.lettering import Lettering
from stereoview.render.signs import SignPainter
from stereoview.render.sprites import draw_sprites
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import (
    Colour,
    Dots,
    Drawable,
    Layer,
    Lines,
    Patch,
    Picture,
    Preview,
    Resampled,
    Sheet,
    Signs,
    Solids,
    Sprites,
    Text,
    Widgets,
)
from stereoview.scene.layouts import Frame, Pane, faded
from stereoview.scene.resampling import reach, resampled
from stereoview.scene.settings import Settings

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "swiftshader", "basic render")
_MOST_SAMPLES_A_SIDE = 8192
_WHOLE = ((-1, -1), (1, 1))


class Renderer:
    """Draws into the context that is current when it is made, and must be current on each call."""

    def __init__(self) -> None:
        self._store = Store()
        self._lettering = Lettering(self._store)
        self._eyes: list[Target] = []
        self._imgui: Any = None
        self._rasters: dict[Solids, rasters.Raster] = {}
        self.driver = GL.glGetString(GL.GL_RENDERER).decode()
        self.is_software = any(name in self.driver.lower() for name in _SOFTWARE)
        self._signs = SignPainter(self._store, self.draw_picture, self.is_software)

    def settled(self, settings: Settings) -> Settings:
        """With `surfaces` chosen for this driver."""
        if settings.output.surfaces != "auto":
            return settings
        return replace(
            settings, output=replace(settings.output, surfaces="cpu" if self.is_software else "gl")
        )

    def for_windows(self, frame: Frame) -> Texture:
        """The output, with its top row first where OpenGL is software."""
        if self.is_software:
            return as_on_screen(self._store, self._parts(frame), frame.size)
        return self._lay_out(frame, self._draw_eyes(frame)).texture

    def _parts(self, frame: Frame) -> list[tuple[Target, Rect]]:
        """The targets that make up the output. A pane that only copies an eye is that eye."""
        copies, whole = self._draw_eyes(frame), Rect(0, 0, *frame.size)
        panes = zip(frame.panes, copies, strict=True)
        parts = [(self._eyes[eye], pane.rect) for pane, eye in panes if eye is not None]
        if sum(rect.width * rect.height for _, rect in parts) < whole.width * whole.height:
            return [(self._lay_out(frame, copies), whole)]
        return parts

    def draw_into(self, frame: Frame, targets: list[Target]) -> None:
        """Each pane into a target of its own: straight, if it would only be copied."""
        if [pane.copy_of(frame.pictures[0].size) for pane in frame.panes] == [0, 1]:
            self._store.sweep()
            self._rasters = rasters.started(frame.pictures)
            for picture, target in zip(frame.pictures, targets, strict=True):
                self.draw_picture(picture, target)
            return
        self._draw_eyes(frame)
        for pane, target in zip(frame.panes, targets, strict=True):
            target.bind()
            self._compose(replace(pane, rect=Rect(0, 0, *target.size)), target, self._eyes)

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
                self._compose(pane, output, self._eyes)
            else:
                copy(self._eyes[eye], output, pane.rect)
        return output

    def _compose(self, pane: Pane, output: Target, eyes: list[Target]) -> None:
        """Balance, crosstalk, gain, warp, flips and the layout, all in one pass."""
        GL.glViewport(*from_bottom(pane.rect, output.size))
        self._store.program("patch", "compose", INTERLEAVED=len(pane.channels) > 1).use(
            box=_WHOLE,
            left=eyes[0].texture,
            right=eyes[1].texture,
            mixes=[channel.mix for channel in pane.channels],
            lifts=[channel.lift for channel in pane.channels],
            warps=[channel.warp for channel in pane.channels],
            size=pane.rect[2:],
            weights=pane.weights,
        )
        self._store.draw_quad()

    def pixels(self, frame: Frame) -> np.ndarray:
        """The frame as (height, width, 3) bytes, top row first."""
        if not frame.pictures[0].fading and (bare := rasters.bare_pixels(frame)) is not None:
            return bare
        parts, (width, height) = self._parts(frame), frame.size
        rgba = np.empty((height, width, 4), np.uint8)
        GL.glPixelStorei(GL.GL_PACK_ROW_LENGTH, width)
        for target, rect in parts:
            x, y, *size = from_bottom(rect, frame.size)
            target.bind()
            start = rgba.reshape(-1)[4 * (y * width + x) :]
            GL.glReadPixels(0, 0, *size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, start)
        return rgba[::-1, :, :3]

    def draw_picture(self, picture: Picture, use: object, srgb: bool = False) -> Target:
        # Each eye has a target to itself: at another offset, rounding would move some edges.
        target = use if isinstance(use, Target) else self._store.target(use, picture.size, srgb)
        if picture.fading:
            pair = replace(picture, fading=None), picture.fading[0]
            ends = [self.draw_picture(end, ("fading", i), True) for i, end in enumerate(pair)]
            target.bind()
            self._compose(faded(picture.size, picture.fading[1]), target, ends)
            return target
        self._signs.prepare(picture)
        self._clear(target, picture.background)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        for layer in picture.layers:
            self._draw_layer(layer, target)
        _scissor(None, picture.size)
        return target

    def _clear(self, target: Target, colour: Colour) -> None:
        target.bind()
        if self.is_software:
            fill(target, colour)
        else:
            GL.glClearColor(*unit_colour(colour))
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def _draw_layer(self, layer: Layer, target: Target) -> None:
        GL.glViewport(layer.shift, 0, *target.size)
        _scissor(layer.clip, target.size)
        for is_text, run in groupby(layer.drawables, lambda drawable: isinstance(drawable, Text)):
            if is_text:
                self._lettering.draw(cast(list[Text], [*run]), layer.view)
                continue
            for drawable in run:
                self._draw_one(drawable, layer, target)

    def _draw_one(self, drawable: Drawable, layer: Layer, target: Target) -> None:
        match drawable:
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
            case Signs():
                self._signs.draw(drawable, layer.view)
            case Solids():
                self._draw_solids(drawable, layer, target)
            case Resampled():
                self._draw_resampled(drawable, layer, target)
            case Preview():
                copy(self._eyes[drawable.eye], target, drawable.rect)
            case Widgets():
                self._draw_widgets(drawable, layer, target)
        if isinstance(drawable, Solids | Resampled | Widgets):  # which draw elsewhere first
            _scissor(layer.clip, target.size)

    def _draw_widgets(self, widgets: Widgets, layer: Layer, target: Target) -> None:
        from slimgui.integrations.opengl import OpenGLRenderer

        self._imgui = self._imgui or OpenGLRenderer()
        scratch = self._store.target("widgets", (int(widgets.rect.width), int(widgets.rect.height)))
        scratch.bind()
        self._imgui.render(widgets.draw_data)
        copy(scratch, target, widgets.rect._replace(x=widgets.rect.x + layer.shift))
        GL.glViewport(layer.shift, 0, *target.size)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)

    def _draw_solids(self, group: Solids, layer: Layer, target: Target) -> None:
        from stereoview.render.solids import draw_solids  # loads numba, which a map does without

        is_finer = not group.on_cpu and 1 < group.detail <= _MOST_SAMPLES_A_SIDE / max(target.size)
        if group.detail < 1 or is_finer:
            alone = Layer(layer.view, [group])
            self._draw_resampled(
                resampled(alone, group.detail, reach(group.box, layer)), layer, target
            )
        elif group.on_cpu:
            raster = self._rasters.pop(group, None) or rasters.Raster(group, layer, 1)
            raster.draw(self._store, target)
        else:
            draw_solids(self._store, group.solids, layer.view, target, self.is_software)

    def _draw_resampled(self, part: Resampled, layer: Layer, target: Target) -> None:
        size = part.layer.view.size
        scratch = self._store.target(("resampled", size[0] > target.size[0]), size)
        _scissor(None, size)
        self._clear(scratch, part.ground)
        self._draw_layer(part.layer, scratch)
        area = part.area.overlap(layer.clip or part.area)
        if self.is_software and part.ground[3] == 255:
            enlarge(scratch, target, area)
            target.bind()
            return
        target.bind()
        _scissor(area, target.size)
        self._store.program("patch", PREMULTIPLIED=True).use(box=_WHOLE, image=scratch.texture)
        self._store.draw_quad()


def _scissor(rect: Rect | None, size: tuple[int, int]) -> None:
    switch(GL.GL_SCISSOR_TEST, rect is not None)
    if rect is not None:
        GL.glScissor(*from_bottom(rect, size))
