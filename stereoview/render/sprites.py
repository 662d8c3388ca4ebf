"""Draw many small pictures in one call."""

import numpy as np
from OpenGL import GL

from stereoview.render.gl import Geometry, Store, Texture
from stereoview.scene.camera import View
from stereoview.scene.drawables import Sprites


def draw_sprites(store: Store, sprites: Sprites, view: View) -> None:
    if not len(sprites.boxes):
        return
    store.program("sprites").use(size=view.size, atlas=store.upload(sprites.atlas, Texture))
    store.upload(sprites, _geometry).bind()
    GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, len(sprites.boxes))


def _geometry(sprites: Sprites) -> Geometry:
    parts = sprites.boxes, sprites.cells / sprites.atlas.shape[1::-1], sprites.tints / 255
    geometry = Geometry(*(np.ascontiguousarray(p.reshape(-1, 4), np.float32) for p in parts))
    for location in range(len(parts)):
        GL.glVertexAttribDivisor(location, 1)
    return geometry
