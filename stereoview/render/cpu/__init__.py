"""Draw solids without OpenGL, which in software spends its time on tiny and hidden triangles.

The picture is cut into bands of rows, one job each. A band is drawn from front to back: first the
faces that the camera sees, then each brick whose box is not yet covered.
"""

import threading
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from stereoview.kernels import CORES, pool
from stereoview.render.cpu.faces import fill_face, gather, lay_over
from stereoview.render.cpu.traversal import Kept, draw_bricks, nothing_kept
from stereoview.render.cpu.triangles import lit_table
from stereoview.scene import shading
from stereoview.scene.bricks import BRICK
from stereoview.scene.camera import Rect, View
from stereoview.scene.drawables import Colour, Face, Solid
from stereoview.scene.mesher import Surface

_BAND_SAMPLES = 800_000  # a band's buffers then stay in the processor's cache
_NO_BASES = np.empty((0, 0), np.uint32)

_kept: WeakKeyDictionary[Surface, Kept] = WeakKeyDictionary()
_scratch = threading.local()


def start_drawing(
    solids: tuple[Solid, ...],
    view: View,
    area: Rect,
    detail: float,
    pixels: np.ndarray,
    origin: tuple[int, int] = (0, 0),
    pictures: int = 1,
) -> list[Future[None]]:
    """Draw an area of a view into zeroed, packed, premultiplied `pixels`, from an (x, y) on.

    At a `detail` of 2, each pixel is the mean of four samples. Below 1, the area takes that share
    of its pixels along each side. `pictures` is how many are being drawn at once.
    """
    side, scale = max(int(detail), 1), min(detail, 1)
    width, height = (int(np.ceil(length * scale)) for length in area[2:])
    if not width or not height:
        return []
    # From the scene to homogeneous samples of the area, with y down and centres at whole numbers.
    (across, down), corner = np.multiply(view.size, detail / 2), np.multiply(area[:2], detail) + 0.5
    to_samples = [[across, 0, 0], [0, -down, 0], [across - corner[0], down - corner[1], 1]]
    jobs = [_Job.of(solid, view, view.matrix[:, [0, 1, 3]] @ to_samples) for solid in solids]

    def draw_band(top: int, bottom: int) -> None:
        shape, at = (side * (bottom - top), side * width), (origin[0], origin[1] + top)
        if side == len(jobs) == 1:
            jobs[0].draw(side * top, pixels, at, _zeroed("nearness", shape, np.float32))
            return
        samples, nearness = (
            _zeroed("samples", shape, np.uint32),
            _zeroed("nearness", shape, np.float32),
        )
        for job in jobs:
            if job.is_opaque:
                job.draw(side * top, samples, (0, 0), nearness)
            else:
                ghost = (
                    _zeroed("ghost", shape, np.uint32),
                    _zeroed("its nearness", shape, np.float32),
                )
                job.draw(side * top, ghost[0], (0, 0), ghost[1])
                lay_over(samples, nearness, *ghost)
        gather(samples, side, pixels, at)

    bands = max(-(-CORES // pictures), -(-width * height * side**2 // _BAND_SAMPLES))
    edges = np.unique(np.linspace(0, height, bands + 1).astype(int)).tolist()
    return [pool.submit(draw_band, top, bottom) for top, bottom in pairwise(edges)]


def _zeroed(use: str, shape: tuple[int, int], kind: type) -> np.ndarray:
    """Each thread keeps its buffers, since fresh memory is slow to touch."""
    size = shape[0] * shape[1]
    if len(getattr(_scratch, use, ())) < size:
        setattr(_scratch, use, np.empty(size, kind))
    buffer = getattr(_scratch, use)[:size].reshape(shape)
    buffer.fill(0)
    return buffer


def _packed(colours: np.ndarray) -> np.ndarray:
    return colours.view(np.uint32)[..., 0]


@cache
def _finished_colours(colour: Colour) -> np.ndarray:
    base = _packed(shading.colour_table(colour, colour, False))[0, 0]
    return lit_table(base, _packed(shading.light_table()))


@dataclass(frozen=True, eq=False)
class _Job:
    """One solid, in the terms that the kernels take."""

    is_opaque: bool
    to_samples: np.ndarray
    bricks: tuple[Any, ...]
    shading: tuple[np.ndarray, ...]
    faces: list["_FaceJob"]

    @classmethod
    def of(cls, solid: Solid, view: View, to_samples: np.ndarray) -> "_Job":
        surface, planes = solid.surface, solid.region.planes
        if surface not in _kept:
            _kept[surface] = nothing_kept(surface.crossed.size, np.count_nonzero(surface.crossed))
        orders = tuple(
            _outward(surface.volume.axes[a], view.position[a], *solid.region.box[:, a])
            for a in (2, 1, 0)
        )
        near = view.matrix[:, 2] + view.matrix[:, 3]
        cutting = np.vstack([near, solid.region.planes_across(surface.volume.box)]).astype(
            np.float32
        )
        tables = _finished_colours(solid.colour), _NO_BASES
        if solid.is_tagged:
            bases = shading.colour_table(solid.colour, solid.shared_colour, solid.marks)
            tables = _packed(shading.light_table()), _packed(bases)
        return cls(
            solid.colour[3] == 255,
            to_samples,
            (surface.arrays, surface.crossed, _kept[surface], orders, cutting),
            (np.ascontiguousarray(view.to_eye[:3, :2].T, np.float32), *tables),
            [_FaceJob.of(face, planes, near, view, to_samples) for face in solid.faces_seen(view)],
        )

    def draw(
        self, top: int, pixels: np.ndarray, origin: tuple[int, int], nearness: np.ndarray
    ) -> None:
        band = (
            pixels,
            origin,
            nearness,
            _zeroed("covered", (len(nearness), nearness.shape[1] // 64 + 1), np.uint64),
        )
        lowered = np.array([[1, 0, 0], [0, 1, 0], [0, -top, 1]])
        for face in self.faces:
            face.draw(top, *band)
        draw_bricks(
            *self.bricks, (self.to_samples @ lowered).astype(np.float32), self.shading, *band
        )


def _outward(axis: np.ndarray, camera: float, low: float, high: float) -> np.ndarray:
    """The bricks along an axis that reach between two ends, the nearest to the camera first."""
    starts = axis[:-1:BRICK]
    ends = np.append(starts[1:], axis[-1])
    within = np.flatnonzero((ends >= low) & (starts <= high))
    return within[np.maximum(starts - camera, camera - ends)[within].argsort()]


@dataclass(frozen=True, eq=False)
class _FaceJob:
    outline: np.ndarray
    from_samples: np.ndarray
    bounds: np.ndarray
    look: tuple[np.ndarray, ...]

    @classmethod
    def of(
        cls, face: Face, planes: np.ndarray, near: np.ndarray, view: View, to_samples: np.ndarray
    ) -> "_FaceJob":
        to_scene = np.column_stack([face.frame, (0, 0, 1)])  # from the face's (a, b, 1)
        forward = to_scene @ to_samples
        backward = np.linalg.inv(forward)
        outline = _in_front(face.segments, to_scene @ near) @ forward[:2] + forward[2]
        others = np.vstack([near, np.delete(planes, face.side, axis=0)])
        # The last bound keeps the side of the horizon that lies before the camera.
        bounds = np.vstack([others @ to_scene.T @ backward.T, backward[:, 2]])
        scale = np.array(face.samples.shape[1::-1]) / (face.cells[1] - face.cells[0])
        to_cells = np.array([scale, -face.cells[0] * scale - 0.5], np.float32)
        table = shading.face_table(face.palette, -planes[face.side, :3] @ view.to_eye[:3, :3])
        look = to_cells, face.samples, _packed(table)
        return cls(outline[..., :2] / outline[..., 2:], backward, bounds, look)

    def draw(self, top: int, *band: Any) -> None:
        raised = np.array([[1, 0, 0], [0, 1, 0], [0, top, 1]])
        from_samples, bounds = (
            (raised @ self.from_samples).astype(np.float32),
            self.bounds @ raised.T,
        )
        fill_face(self.outline - (0, top), from_samples, bounds, *self.look, *band)


def _in_front(segments: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Press what lies behind the near plane onto it, so that the curves stay closed."""
    heights = segments @ near[:2] + near[2]
    if heights.min(initial=0) >= 0 or not near[:2].any():
        return segments
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.nan_to_num(heights[:, :1] / (heights[:, :1] - heights[:, 1:])).clip(0, 1)
    middles = segments[:, 0] + shares * (segments[:, 1] - segments[:, 0])
    halves = np.concatenate([np.stack([segments[:, end], middles], axis=1) for end in (0, 1)])
    depths = np.minimum(halves @ near[:2] + near[2], 0)
    return halves - depths[..., None] * near[:2] / (near[:2] @ near[:2])


def compile_kernels(solids: tuple[Solid, ...]) -> None:
    """Draw a few pixels, so that a window's first cube does not wait for the compiler."""
    from stereoview.scene.camera import orbit_view
    from stereoview.scene.settings import Camera

    view = orbit_view(Camera(), np.ones(3), (1, 1))
    for job in start_drawing(solids, view, Rect(0, 0, 1, 1), 2, np.zeros((1, 1), np.uint32)):
        job.result()
