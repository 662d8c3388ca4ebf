"""One solid, seen through one camera, in the terms that the kernels take."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from stereoview.render.cpu.faces import fill_face
from stereoview.render.cpu.kept import Kept, nothing_kept
from stereoview.render.cpu.samples import lit_table, shade
from stereoview.render.cpu.traversal import draw_bricks
from stereoview.scene import shading
from stereoview.scene.bricks import BRICK
from stereoview.scene.camera import View
from stereoview.scene.drawables import Colour, Face, Solid
from stereoview.scene.mesher import Surface

_NO_COLOURS = np.empty(0, np.uint32)
_FURTHER = 1.00002  # so that a translucent surface hides behind an opaque one in the same place

_kept: WeakKeyDictionary[Surface, Kept | None] = WeakKeyDictionary()


class SolidJob:
    """`to_samples` takes (x, y, z, 1) to a sample's x and y times its distance, and that."""

    def __init__(self, solid: Solid, view: View, to_samples: np.ndarray) -> None:
        surface, region = solid.surface, solid.region
        self._to_samples = to_samples * (1 if solid.colour[3] == 255 else _FURTHER)
        orders = tuple(
            _outward(surface.volume.axes[a], view.position[a], *region.box[:, a]) for a in (2, 1, 0)
        )
        near = view.matrix[:, 2] + view.matrix[:, 3]
        cutting = np.array([near, *region.planes_across(surface.volume.box)], np.float32)
        self._bricks = surface.source, surface.crossed, _kept_for(surface), orders, cutting
        self._look = np.ascontiguousarray(view.to_eye[:3, :2].T, np.float32), solid.is_tagged

        self._faces, face_colours = list[_FaceJob](), _NO_COLOURS
        for face in solid.faces_seen(view):
            self._faces.append(
                _FaceJob(face, region.planes, near, self._to_samples, len(face_colours))
            )
            normal = -region.planes[face.side, :3] @ view.to_eye[:3, :3]
            face_colours = np.append(
                face_colours, _packed(shading.face_table(face.palette, normal))
            )
        self._tables = _finished_colours(solid.colour), _NO_COLOURS, face_colours
        if solid.is_tagged:
            bases = shading.colour_table(solid.colour, solid.shared_colour, solid.marks)
            self._tables = _packed(shading.light_table()), _packed(bases), face_colours

    def draw(
        self,
        corner: tuple[int, int],
        width: int,
        nearness: np.ndarray,
        codes: np.ndarray,
        colours: np.ndarray,
    ) -> None:
        """Into a band of samples that starts at an (x, y) corner."""
        for face in self._faces:
            face.draw(corner, width, nearness, codes)
        to_samples = self._to_samples.astype(np.float32)
        draw_bricks(*self._bricks, to_samples, corner, *self._look, width, nearness, codes)
        shade(codes.ravel(), *self._tables, colours.ravel())


def _kept_for(surface: Surface) -> Kept:
    """While the level moves each surface is drawn once, so keeping starts the second time."""
    if surface not in _kept:
        _kept[surface] = None
        return nothing_kept(surface.crossed.size, 0)
    kept = _kept[surface] or nothing_kept(surface.crossed.size, int(surface.crossed.sum()))
    _kept[surface] = kept
    return kept


def _packed(colours: np.ndarray) -> np.ndarray:
    return colours.view(np.uint32).ravel()


@cache
def _finished_colours(colour: Colour) -> np.ndarray:
    base = _packed(shading.colour_table(colour, colour, False))[0]
    return lit_table(base, _packed(shading.light_table()))


def _outward(axis: np.ndarray, camera: float, low: float, high: float) -> np.ndarray:
    """The bricks along an axis that reach between two ends, the nearest to the camera first."""
    starts = axis[:-1:BRICK]
    ends = np.append(starts[1:], axis[-1])
    within = np.flatnonzero((ends >= low) & (starts <= high))
    return within[np.maximum(starts - camera, camera - ends)[within].argsort()]


class _FaceJob:
    def __init__(
        self, face: Face, planes: np.ndarray, near: np.ndarray, to_samples: np.ndarray, entry: int
    ) -> None:
        to_scene = np.column_stack([face.frame, (0, 0, 1)])  # from the face's (a, b, 1)
        forward = to_scene @ to_samples
        self._backward = np.linalg.inv(forward)
        outline = (
            _in_front(face.segments, to_scene @ near).reshape(-1, 2) @ forward[:2] + forward[2]
        )
        self._outline = (outline[:, :2] / outline[:, 2:]).reshape(-1, 2, 2)
        others = planes.copy()
        others[face.side] = near
        # The last bound keeps the side of the horizon that lies before the camera.
        self._bounds = np.vstack([others @ to_scene.T @ self._backward.T, self._backward[:, 2]])
        scale = face.samples.shape[1::-1] / (face.cells[1] - face.cells[0])
        to_cells = np.array([scale, -face.cells[0] * scale - 0.5], np.float32)
        self._look = to_cells, face.samples, (entry, face.palette.shape[1])

    def draw(
        self, corner: tuple[int, int], width: int, nearness: np.ndarray, codes: np.ndarray
    ) -> None:
        moved = np.array([[1.0, 0, 0], [0, 1, 0], [*corner, 1]])
        from_band, bounds = moved @ self._backward, self._bounds @ moved.T
        place = self._outline - corner, from_band.astype(np.float32), bounds
        fill_face(*place, *self._look, width, nearness, codes)


def _in_front(segments: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Press what lies behind the near plane onto it, so that the curves stay closed."""
    heights = (segments.reshape(-1, 2) @ near[:2] + near[2]).reshape(-1, 2)
    if heights.min(initial=0) >= 0 or not near[:2].any():
        return segments
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.nan_to_num(heights[:, :1] / (heights[:, :1] - heights[:, 1:])).clip(0, 1)
    middles = segments[:, 0] + shares * (segments[:, 1] - segments[:, 0])
    halves = np.concatenate([np.stack([segments[:, end], middles], axis=1) for end in (0, 1)])
    depths = np.minimum(halves @ near[:2] + near[2], 0)
    return halves - depths[..., None] * near[:2] / (near[:2] @ near[:2])
