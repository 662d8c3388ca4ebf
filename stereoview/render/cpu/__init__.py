"""Draw solids without OpenGL, which in software spends its time on tiny and hidden triangles.

The picture is cut into bands of rows, one job each. A band is drawn from front to back: first the
faces that the camera sees, then each brick whose box is not yet covered.
"""

from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from itertools import pairwise

import numpy as np

from stereoview.kernels import CORES, pool
from stereoview.lanes import LANES
from stereoview.render.cpu.jobs import SolidJob
from stereoview.render.cpu.samples import TILE, gather
from stereoview.scene.camera import Rect, View, orbit_view
from stereoview.scene.colours import EVENT
from stereoview.scene.drawables import Face, Solid, Solids
from stereoview.scene.mesher import Surface, Volume
from stereoview.scene.region import Region
from stereoview.scene.sections import axis_section, tilted_section
from stereoview.scene.settings import Camera

_BAND_SAMPLES = 900_000  # a band's buffers then stay in the processor's cache
_DOWN = np.array([0, 0, 1, 1, 0, 1])

_blank_buffers: list[np.ndarray] = []  # used again, since fresh memory is slow to touch


class Canvas:
    """Packed, premultiplied pixels, top row first, and the tiles that have been drawn in."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.empty((height, width), np.uint32)
        self.touched = np.zeros((height // TILE + 1, width // TILE + 1), bool)
        self._jobs: list[Future[None]] = []

    def start(
        self,
        group: Solids,
        view: View,
        area: Rect,
        pane: Rect,
        corner: tuple[int, int],
        sharing: int,
    ) -> None:
        """In the background, blank a pane, and draw an area of a view from a corner of it on.

        At a detail of 2, a pixel is the mean of four samples. `sharing` drawings share the cores.
        """
        side, width, height = int(group.detail), int(area.width), int(area.height)
        # From the scene to homogeneous samples of the view, with y down.
        across, down = (length * side / 2 for length in view.size)
        left, top = (int(start) * side for start in area[:2])
        to_area = [[across, 0, 0], [0, -down, 0], [across - 0.5, down - 0.5, 1]]
        to_samples = view.matrix[:, [0, 1, 3]] @ to_area
        solids = [SolidJob(solid, view, to_samples) for solid in group.solids]
        x, y = corner

        def draw_band(first: int, last: int) -> None:
            above, below = (
                y + first if first else pane.y,
                y + last if last < height else pane.bottom,
            )
            self.pixels[int(above) : int(below), int(pane.x) : int(pane.right)] = 0
            # Lanes reach past the last sample.
            shape = side * (last - first), (side * width // LANES + 2) * LANES
            buffer = _blank_buffer(3 * shape[0] * shape[1])
            nearness, codes, colours = buffer[: 3 * shape[0] * shape[1]].reshape(3, *shape)
            nearness, colours = nearness.view(np.float32), colours.view(np.uint32)
            for solid in solids:
                solid.draw((left, top + side * first), side * width, nearness, codes, colours)
            gather(colours, nearness, side, self.pixels, (x, y + first, x + width), self.touched)
            _blank_buffers.append(buffer)

        bands = max(-(-CORES // sharing), -(-width * height * side**2 // _BAND_SAMPLES))
        bands = max(min(bands, height), 1)
        edges = [height * band // bands for band in range(bands + 1)]
        self._jobs += [pool.submit(draw_band, *rows) for rows in pairwise(edges)]

    def finish(self) -> None:
        for job in self._jobs:
            job.result()

    def drawn_triangles(self) -> np.ndarray:
        """(N, 2) corners that cover the drawn tiles, two triangles for each run along a row."""
        rows, columns = np.nonzero(np.diff(self.touched, prepend=False, append=False))
        corners = np.dstack(
            [columns.reshape(-1, 2)[:, [0, 1, 0, 0, 1, 1]], rows[::2, None] + _DOWN]
        )
        return np.minimum(corners.reshape(-1, 2) * TILE, self.pixels.shape[::-1])


def _blank_buffer(least: int) -> np.ndarray:
    with suppress(IndexError):
        if len(buffer := _blank_buffers.pop()) >= least:
            return buffer
    return np.zeros(least + least // 4, np.int32)


@cache
def load_kernels() -> None:
    """Draw a tiny solid with a face, so that no later drawing waits for the compiler."""
    volume, box = Volume(np.indices((2, 2, 2))[0], [np.arange(2.0)] * 3), np.indices((2, 3))[0]
    top = axis_section(volume, 0.5, 5, 1)
    assert top
    if tilted := tilted_section(volume, 0.5, Region(box, np.array([1, 0, 0, -0.5]))):
        tilted.sample(volume.values)
    samples = np.zeros((2, 2, 1), np.float32)
    face = Face(5, top.frame, top.segments, top.cells, samples, np.zeros((2, 2, 4), np.uint8))
    solid = Solid(Surface(volume, 0.5), Region(box), (face,), EVENT, EVENT, False)
    canvas, whole = Canvas(8, 8), Rect(0, 0, 8, 8)
    view = orbit_view(Camera(), np.ones(3), (8, 8))
    canvas.start(Solids((solid,), 2), view, whole, whole, (0, 0), CORES)
    canvas.finish()
