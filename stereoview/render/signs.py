"""Draw pictures that stand in space, such as a headset's labels."""

from collections.abc import Callable

import numpy as np
from OpenGL import GL
from OpenGL.GL.EXT import texture_filter_anisotropic as anisotropic

from stereoview.render.gl import Geometry, Store, Target
from stereoview.scene.camera import View
from stereoview.scene.drawables import Picture, Signs

_AT_ONCE = 32  # their uniforms then fit the least that OpenGL 3.3 promises


class SignPainter:
    """Keeps each name's picture in a texture, and draws it again only when it is another."""

    def __init__(
        self, store: Store, draw_picture: Callable[[Picture, object], Target], software: bool
    ) -> None:
        self._store, self._draw_picture, self._no_vertices = store, draw_picture, Geometry()
        self._drawn: dict[str, tuple[Picture, Target]] = {}
        self._sharpens = not software and anisotropic.glInitTextureFilterAnisotropicEXT()

    def prepare(self, picture: Picture) -> None:
        """Call it before the picture that holds the signs is begun."""
        for signs in (d for layer in picture.layers for d in layer.drawables):
            if not isinstance(signs, Signs):
                continue
            if self._drawn.get(signs.name, (None,))[0] is not signs.picture:
                target = self._draw_picture(signs.picture, ("sign", signs.name))
                self._drawn[signs.name] = signs.picture, target
                self._filter(target)

    def _filter(self, target: Target) -> None:
        """So that it does not glitter from afar, nor blur from the side."""
        GL.glBindTexture(GL.GL_TEXTURE_2D, target.texture.id)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, 3)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
        if self._sharpens:
            GL.glTexParameterf(GL.GL_TEXTURE_2D, anisotropic.GL_TEXTURE_MAX_ANISOTROPY_EXT, 8)
        GL.glGenerateMipmap(GL.GL_TEXTURE_2D)

    def draw(self, signs: Signs, view: View) -> None:
        parts = signs.parts / np.tile(signs.picture.size, 2)
        for first in range(0, len(parts), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            self._store.program("sign").use(
                matrix=view.matrix,
                image=self._drawn[signs.name][1].texture,
                frames=signs.frames[some],
                parts=parts[some],
            )
            self._no_vertices.bind()
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, len(parts[some]))
