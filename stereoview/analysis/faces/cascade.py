"""The frontal-face cascade that scikit-image ships, run over every window of a grey picture.

scikit-image's own runner is far slower, and does not tell how many windows agreed on a face.
"""

from functools import cache
from xml.etree import ElementTree

import numpy as np
from skimage.data import lbp_frontal_face_cascade_filename

from stereoview.kernels import kernel

WINDOW = 24  # pixels
_PROMISING = 4  # stages that a window passes, for those beside it to be tried


def hits(grey: np.ndarray) -> np.ndarray:
    """The centres (x, y) of the windows that pass every stage of the cascade."""
    return hits_in_each(grey[None])[1]


def hits_in_each(greys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a stack of pictures: the one that each hit is in, and its centre."""
    cascade, (count, height, width) = _cascade(), greys.shape
    depths = np.zeros((count, max(height - WINDOW + 1, 0), max(width - WINDOW + 1, 0)), np.uint8)
    _run_each(np.array(greys, order="C"), depths, cascade)
    picture, y, x = np.unravel_index(np.flatnonzero(depths == len(cascade[0])), depths.shape)
    return picture, np.column_stack([x, y]) + WINDOW / 2


@cache
def _cascade() -> tuple[np.ndarray, ...]:
    root = ElementTree.parse(lbp_frontal_face_cascade_filename())

    def table(tag: str, kind: type) -> np.ndarray:
        return np.array([(e.text or "").split() for e in root.iterfind(f".//{tag}")], kind)

    nodes, leaves = table("internalNodes", np.int64), table("leafValues", np.float32)
    codes = np.arange(256)
    is_first_leaf = nodes[:, 3 + codes // 32] >> codes % 32 & 1
    return (
        table("stages/_/maxWeakCount", np.int64).cumsum(),
        table("stageThreshold", np.float32).ravel() - np.float32(1e-5),
        table("rect", np.int64)[nodes[:, 2]],
        np.ascontiguousarray(np.where(is_first_leaf, leaves[:, :1], leaves[:, 1:])),
    )


@kernel
def _run_each(greys: np.ndarray, depths: np.ndarray, cascade: tuple[np.ndarray, ...]) -> None:
    for picture in range(len(greys)):
        _run(greys[picture], depths[picture], cascade)


@kernel
def _run(grey: np.ndarray, depth: np.ndarray, cascade: tuple[np.ndarray, ...]) -> None:
    """Fills `depth` with the number of stages that each window passes."""
    ends, thresholds, blocks, votes = cascade
    height, width = grey.shape
    stride = width + 1
    # Sums may wrap: the difference over a block is still right.
    sums = np.zeros((height + 1) * stride, np.uint32)
    for y in range(height):
        row = 0
        for x in range(width):
            row += grey[y, x]
            sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row
    corners = np.empty((len(blocks), 16), np.uint64)
    for k in range(len(blocks)):
        left, top, across, down = blocks[k]
        for c in range(16):
            corners[k, c] = (top + c // 4 * down) * stride + left + c % 4 * across

    rows, columns = depth.shape
    is_wanted = np.zeros((rows + 2, columns + 2), np.bool_)
    # Every other window each way first, then those beside the promising ones.
    for step in (2, 1):
        for y in range(0, rows, step):
            for x in range(0, columns, step):
                if step == 1 and (not is_wanted[y + 1, x + 1] or depth[y, x]):
                    continue
                origin, k = np.uint64(y * stride + x), 0
                for stage in range(len(ends)):
                    total = np.float32(0)
                    while k < ends[stage]:
                        total += votes[k, _pattern(sums, origin, corners, k)]
                        k += 1
                    if total < thresholds[stage]:
                        break
                    depth[y, x] = stage + 1
                if step == 2 and depth[y, x] >= _PROMISING:
                    is_wanted[y : y + 3, x : x + 3] = True


@kernel
def _pattern(sums: np.ndarray, origin: np.uint64, corners: np.ndarray, k: int) -> int:
    """A bit for each of eight blocks, clockwise from the top left: as bright as the middle?"""
    middle, code = _block(sums, origin, corners, k, 5), 0
    for corner in (0, 1, 2, 6, 10, 9, 8, 4):
        code = 2 * code + int(_block(sums, origin, corners, k, corner) >= middle)
    return code


@kernel
def _block(sums: np.ndarray, origin: np.uint64, corners: np.ndarray, k: int, c: int) -> np.uint32:
    above = sums[origin + corners[k, c + 1]] - sums[origin + corners[k, c]]
    return np.uint32(sums[origin + corners[k, c + 5]] - sums[origin + corners[k, c + 4]] - above)
