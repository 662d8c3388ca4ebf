"""Draw lit iso-surfaces with OpenGL: cut by the shader, and closed by their faces."""

from dataclasses import replace

import numpy as np
from OpenGL import GL

from stereoview.render.flat import draw_sheet
from stereoview.render.gl import Geometry, Store, Target, switch, unit_colour
from stereoview.scene import colours
from stereoview.scene.camera import View
from stereoview.scene.drawables import Face, Solid
from stereoview.scene.mesh import Mesh
from stereoview.scene.occlusion import may_show, screen_bounds

# As the camera sees them: the key light, the fill, and the normal that mirrors the key.
_LIGHTS = np.array([[-0.36, 0.5, 0.79], [0.8, -0.15, 0.58], [-0.19, 0.265, 0.945]])
# Software OpenGL sets up every triangle on one core, hidden or not. Past this many, it pays to
# stop, read the depth so far, and drop the bricks that it hides.
_TRIANGLES_PER_LOOK = 120_000
_MOST_LOOKS = 8


def draw_solids(
    store: Store, solids: tuple[Solid, ...], view: View, target: Target, software: bool
) -> None:
    target.bind_with_depth()
    GL.glClear(GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT)
    GL.glDepthFunc(GL.GL_LEQUAL)
    painter = _Painter(store, view, target, software)
    for solid in solids:
        painter.draw(solid)
    for capability in (GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, GL.GL_POLYGON_OFFSET_FILL):
        GL.glDisable(capability)
    GL.glEnable(GL.GL_BLEND)


def _mesh_geometry(mesh: Mesh) -> Geometry:
    return Geometry(mesh.positions, mesh.traits, indices=mesh.indices)


def _clip(planes: np.ndarray) -> None:
    for index, on in enumerate(planes.ravel()):
        switch(GL.GL_CLIP_DISTANCE0 + index, on)


def _write_colour(on: bool) -> None:
    GL.glColorMask(on, on, on, on)


class _Painter:
    def __init__(self, store: Store, view: View, target: Target, software: bool) -> None:
        self._store, self._view, self._target, self._software = store, view, target, software
        self._lights = _LIGHTS @ view.to_eye[:3, :3].T
        self._stencil_bits = (1 << bit for bit in range(8))

    def draw(self, solid: Solid) -> None:
        _write_colour(False)
        faces = [(face, self._mark_opening(face)) for face in solid.faces if self._sees(face)]
        translucent = solid.colour[3] < 255
        # A translucent solid lays its depth first, so that only its nearest surface is blended.
        _write_colour(not translucent)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        switch(GL.GL_POLYGON_OFFSET_FILL, translucent)
        GL.glPolygonOffset(0.5, 8)
        self._fill_openings(faces)
        bricks = self._draw_surface(solid, np.flatnonzero(solid.mesh.bricks_within(solid.box)))
        if translucent:
            _write_colour(True)
            GL.glEnable(GL.GL_BLEND)
            self._fill_openings(faces)
            self._draw_surface(solid, bricks)

    def _sees(self, face: Face) -> bool:
        return (self._view.position[face.sheet.axis] > face.sheet.position) == face.side

    def _mark_opening(self, face: Face) -> int:
        """Set a stencil bit where a ray enters the solid through the face: it then leaves the
        outline's kept half an odd number of times."""
        bit, mesh = next(self._stencil_bits), face.outline
        planes = np.zeros((2, 3), bool)
        planes[face.side, face.sheet.axis] = True
        box = np.full((2, 3), face.sheet.position)
        self._store.program("solid", CUT=True).use(matrix=self._view.matrix, box=box)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_STENCIL_TEST)
        GL.glStencilFunc(GL.GL_ALWAYS, 0, 0)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INVERT)
        GL.glStencilMask(bit)
        _clip(planes)
        self._store.upload(mesh, _mesh_geometry).draw_runs(mesh.offsets[:1], mesh.offsets[-1:])
        _clip(np.zeros(6))
        GL.glStencilMask(255)
        return bit

    def _fill_openings(self, faces: list[tuple[Face, int]]) -> None:
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_STENCIL_TEST)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_KEEP)
        for face, bit in faces:
            GL.glStencilFunc(GL.GL_EQUAL, bit, bit)
            towards_light = self._lights[0, face.sheet.axis] * (2 * face.side - 1)
            lit = replace(face.sheet, brightness=0.72 + 0.28 * max(towards_light, 0))
            draw_sheet(self._store, lit, self._view)
        GL.glDisable(GL.GL_STENCIL_TEST)

    def _draw_surface(self, solid: Solid, bricks: np.ndarray) -> np.ndarray:
        """Draw bricks from near to far, and return those that were not found hidden."""
        mesh = solid.mesh
        if not len(bricks):
            return bricks
        boxes = mesh.boxes[bricks]
        planes = np.array([boxes[:, 0].min(0) < solid.box[0], boxes[:, 1].max(0) > solid.box[1]])
        tagged = solid.marks or solid.shared_colour != solid.colour
        self._store.program("solid", CUT=planes.any(), TAGGED=tagged).use(
            matrix=self._view.matrix,
            box=solid.box,
            lights=self._lights,
            colour=unit_colour(solid.colour),
            shared_colour=unit_colour(solid.shared_colour),
            marked_colour=unit_colour((*colours.MARKED[:3], 255 * solid.marks)),
        )
        GL.glEnable(GL.GL_CULL_FACE)
        _clip(planes)
        geometry, lengths = self._store.upload(mesh, _mesh_geometry), np.diff(mesh.offsets)
        if self._software:
            bricks = self._draw_unhidden(geometry, mesh, bricks, lengths)
        else:
            runs = np.flatnonzero(np.diff(bricks, prepend=-2) > 1)
            geometry.draw_runs(mesh.offsets[bricks[runs]], np.add.reduceat(lengths[bricks], runs))
        _clip(np.zeros(6))
        return bricks

    def _draw_unhidden(
        self, geometry: Geometry, mesh: Mesh, bricks: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        size = self._target.size
        bounds = screen_bounds(mesh.boxes[bricks], self._view.matrix, *size)
        waiting = np.flatnonzero(((bounds[:, 2:4] >= 0) & (bounds[:, :2] <= size)).all(axis=1))
        waiting = waiting[bounds[waiting, 4].argsort()]
        triangles = lengths[bricks[waiting]].sum() // 3
        looks = min(triangles // (_TRIANGLES_PER_LOOK * max(np.prod(size) / 2e6, 1)), _MOST_LOOKS)
        drawn = [waiting[:0]]
        for turns_left in range(int(looks) + 1, 0, -1):
            batch, waiting = np.split(waiting, [len(waiting) // turns_left])
            # Flushing as it goes lets the other cores fill pixels meanwhile.
            for part in np.array_split(bricks[batch], 3):
                geometry.draw_runs(mesh.offsets[part], lengths[part])
                GL.glFlush()
            drawn.append(batch)
            if len(waiting):
                waiting = waiting[self._may_show(bounds[waiting])]
        return bricks[np.concatenate(drawn)]

    def _may_show(self, bounds: np.ndarray) -> np.ndarray:
        x, y = np.maximum(bounds[:, :2].min(axis=0), 0).astype(int).tolist()
        right, top = np.minimum(bounds[:, 2:4].max(axis=0) + 1, self._target.size).astype(int)
        depths = np.empty((max(top - y, 1), max(right - x, 1)), np.uint32)
        GL.glReadPixels(
            x, y, *depths.shape[::-1], GL.GL_DEPTH_STENCIL, GL.GL_UNSIGNED_INT_24_8, depths
        )
        return may_show(bounds, depths, x, y)
