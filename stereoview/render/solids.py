"""Draw lit iso-surfaces with OpenGL: cut by the shader, and closed by their faces."""

from concurrent.futures import Future

import numpy as np
from OpenGL import GL

from stereoview.kernels import pool
from stereoview.render.gl import Geometry, Store, Target, Texture, switch, unit_colour
from stereoview.scene import shading
from stereoview.scene.camera import View, corners_of
from stereoview.scene.drawables import Face, Solid
from stereoview.scene.mesh import Mesh
from stereoview.scene.sieve import sieve

# Enough batches to keep every core busy, and few enough that each is worth its overhead.
_INDICES_PER_BATCH, _MOST_BATCHES = 150_000, 10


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


def _bare_geometry(mesh: Mesh) -> Geometry:
    return Geometry(mesh.positions, mesh.traits, indices=mesh.indices[:3])


def _clip(*sides: int) -> None:
    for side in range(7):
        switch(GL.GL_CLIP_DISTANCE0 + side, side in sides)


def _fan_geometry(segments: np.ndarray) -> Geometry:
    """A triangle from one point to each segment."""
    corners = np.insert(segments, 0, segments.mean(axis=(0, 1)), axis=1)
    return Geometry(corners.reshape(-1, 2).astype(np.float32))


def _to_scene(face: Face) -> np.ndarray:
    matrix = np.eye(4)
    matrix[[0, 1, 3], :3] = face.frame
    return matrix


def _write_colour(on: bool) -> None:
    GL.glColorMask(on, on, on, on)


class _Painter:
    def __init__(self, store: Store, view: View, target: Target, software: bool) -> None:
        self._store, self._view, self._target, self._software = store, view, target, software
        self._sieved: dict[Mesh, list[Future[np.ndarray]]] = {}
        self._stencil_bits = (1 << bit for bit in range(8))

    def draw(self, solid: Solid) -> None:
        self._planes = solid.region.planes
        _write_colour(False)
        faces = [(face, self._mark_opening(face)) for face in solid.faces_seen(self._view)]
        translucent = solid.colour[3] < 255
        # A translucent solid lays its depth first, so that only its nearest surface is blended.
        _write_colour(not translucent)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        switch(GL.GL_POLYGON_OFFSET_FILL, translucent)
        GL.glPolygonOffset(0.5, 8)
        self._fill_openings(faces)
        bricks = np.flatnonzero(solid.surface.mesh.bricks_within(solid.region.box))
        self._draw_surface(solid, bricks)
        if translucent:
            _write_colour(True)
            GL.glEnable(GL.GL_BLEND)
            self._fill_openings(faces)
            self._draw_surface(solid, bricks)

    def _mark_opening(self, face: Face) -> int:
        """Set a stencil bit inside the face's curves, which an odd number of triangles cover."""
        bit = next(self._stencil_bits)
        self._store.program("solid").use(matrix=_to_scene(face) @ self._view.matrix)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_STENCIL_TEST)
        GL.glStencilFunc(GL.GL_ALWAYS, 0, 0)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INVERT)
        GL.glStencilMask(bit)
        self._store.upload(face.segments, _fan_geometry).bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * len(face.segments))
        GL.glStencilMask(255)
        return bit

    def _fill_openings(self, faces: list[tuple[Face, int]]) -> None:
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_STENCIL_TEST)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_KEEP)
        for face, bit in faces:
            GL.glStencilFunc(GL.GL_EQUAL, bit, bit)
            to_scene = _to_scene(face)
            normal = -self._planes[face.side, :3] @ self._view.to_eye[:3, :3]
            table = shading.face_table(face.palette, normal)
            self._store.program("sheet", "face", CUT=True, PAIRED=face.samples.shape[2] > 1).use(
                matrix=to_scene @ self._view.matrix,
                box=face.cells,
                cells=face.cells,
                planes=self._planes @ to_scene.T,
                samples=self._store.upload(face.samples, Texture),
                table=self._store.upload(table, Texture),
            )
            _clip(*(side for side in range(7) if side != face.side))
            self._store.draw_quad()
        _clip()
        GL.glDisable(GL.GL_STENCIL_TEST)

    def _draw_surface(self, solid: Solid, bricks: np.ndarray) -> None:
        mesh = solid.surface.mesh
        if not len(bricks):
            return
        boxes = mesh.boxes[bricks]
        corners = corners_of(np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]))
        cutting = np.flatnonzero(
            (corners @ self._planes[:, :3].T + self._planes[:, 3] < -1e-9).any(axis=0)
        )
        bases = shading.colour_table(solid.colour, solid.shared_colour, solid.marks)
        self._store.program("solid", CUT=bool(cutting.size), TAGGED=solid.is_tagged).use(
            matrix=self._view.matrix,
            planes=self._planes,
            turn=self._view.to_eye[:3, :2].T,
            stripes=shading.STRIPES,
            lights=self._store.upload(shading.light_table(), Texture),
            bases=self._store.upload(bases, Texture),
            base=unit_colour(bases[0, 0]),
        )
        GL.glEnable(GL.GL_CULL_FACE)
        _clip(*cutting)
        self._draw_bricks(mesh, bricks)
        _clip()

    def _draw_bricks(self, mesh: Mesh, bricks: np.ndarray) -> None:
        geometry = self._store.upload(mesh, _bare_geometry if self._software else _mesh_geometry)
        if not self._software:
            runs = np.flatnonzero(np.diff(bricks, prepend=-2) > 1)
            starts, lengths = mesh.offsets[bricks, 1], np.diff(mesh.offsets[:, 1])[bricks]
            geometry.draw_runs(starts[runs], np.add.reduceat(lengths, runs))
            return
        if mesh not in self._sieved:
            self._sieved[mesh] = self._sieve(mesh, bricks)
        for batch in self._sieved[mesh]:
            geometry.draw_triangles(batch.result())
            GL.glFlush()  # lets the other cores fill pixels meanwhile

    def _sieve(self, mesh: Mesh, bricks: np.ndarray) -> list[Future[np.ndarray]]:
        """The useful triangles in batches, from near to far so that hidden ones are not shaded."""
        size = self._target.size
        to_pixels = self._view.matrix[:, [0, 1, 3]] @ [
            [size[0] / 2, 0, 0],
            [0, size[1] / 2, 0],
            [(size[0] - 1) / 2, (size[1] - 1) / 2, 1],
        ]
        to_pixels = to_pixels.astype(np.float32)
        bricks = bricks[(mesh.boxes[bricks, 0] @ to_pixels[:3, 2]).argsort()]
        batches = min(len(mesh.indices) // _INDICES_PER_BATCH + 1, _MOST_BATCHES)
        return [
            pool.submit(sieve, mesh.positions, mesh.indices, mesh.offsets, batch, to_pixels, *size)
            for batch in np.array_split(bricks, batches)
        ]
