"""Draw solids without OpenGL, which in software spends its time on tiny and hidden triangles.

The picture is cut into bands of rows, one job each. A band is drawn from front to back: first the
faces that the camera sees, then each brick whose box is not yet covered.
"""

from concurrent.futures import Future
from contextlib import suppress
from itertools import pairwise

import numpy as np

from stereoview.kernels import CORES, pool
from stereoview.lanes import LANES
from stereoview.render.cpu.jobs import SolidJob
from stereoview.render.cpu.samples import TILE, gather
from stereoview.scene.camera import Rect, View
from stereoview.scene.drawables import Solids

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

        At a detail of 2, each pixel is the mean of four samples. Below 1, the area takes that share
        of its pixels along each side. The cores are shared by `sharing` such drawings.
        """
        detail, side = group.detail, max(int(group.detail), 1)
        width, height = size_of(area, detail)
        # From the scene to homogeneous samples of the area, with y down.
        across, down = (length * detail / 2 for length in view.size)
        left, top = (start * detail + 0.5 for start in area[:2])
        to_area = [[across, 0, 0], [0, -down, 0], [across - left, down - top, 1]]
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
                solid.draw(side * first, side * width, nearness, codes, colours)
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
        corners = np.minimum(corners.reshape(-1, 2) * TILE, self.pixels.shape[::-1])
        return corners.astype(np.float32)


def size_of(area: Rect, detail: float) -> tuple[int, int]:
    width, height = (int(np.ceil(length * min(detail, 1))) for length in area[2:])
    return width, height


def _blank_buffer(least: int) -> np.ndarray:
    with suppress(IndexError):
        if len(buffer := _blank_buffers.pop()) >= least:
            return buffer
    return np.zeros(least + least // 4, np.int32)
