"""The compiled kernel that fills a solid's faces."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stereoview.kernels import kernel
from stereoview.scene.shading import FACE_STRIPES, HATCH_WIDTH

_F, _U = np.float32, np.uintp


@kernel
def fill_face(
    outline: np.ndarray,
    from_pixels: np.ndarray,
    bounds: np.ndarray,
    to_cells: np.ndarray,
    samples: np.ndarray,
    entries: tuple[int, int],
    width: int,
    nearness: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Write the codes of the pixels that an outline encloses, where they are nearest.

    Parameters
    ----------
    outline : ndarray, shape (N, 2, 2)
        Segments in pixels, which join into closed curves.
    from_pixels : ndarray, shape (3, 3)
        From (x, y, 1) to the face's two coordinates times the nearness, and the nearness.
    bounds : ndarray, shape (B, 3)
        A pixel is kept where each of these times (x, y, 1) is not negative.
    to_cells : ndarray, shape (2, 2)
        The scale and offset from those coordinates to the columns and rows of `samples`.
    samples : as in `Face`
    entries : int, int
        Where its `face_table` starts among the faces' colours, and how long that table's rows are.
    """
    height, (first_entry, shades) = len(codes), entries
    # A bit at each pixel where the outline has just been crossed.
    turns = np.zeros((height, width // 64 + 1), np.uint64)
    for segment in outline:
        upper = int(segment[1, 1] < segment[0, 1])
        ax, ay, bx, by = (
            segment[upper, 0],
            segment[upper, 1],
            segment[1 - upper, 0],
            segment[1 - upper, 1],
        )
        for row in range(
            int(min(max(np.ceil(ay), 0), height)), int(min(max(np.ceil(by), 0), height))
        ):
            column = int(min(max(np.ceil(ax + (row - ay) * (bx - ax) / (by - ay)), 0), width))
            turns[row, column >> 6] ^= np.uint64(1) << np.uint64(column & 63)

    m, last_shade = from_pixels, _F(shades - 1)
    last_row, last_column = samples.shape[0] - 1, samples.shape[1] - 1

    def blended(across: Any, up: Any, part: int) -> Any:
        i, j = _U(min(np.int32(across), last_column - 1)), _U(min(np.int32(up), last_row - 1))
        rightward, upward = across - _F(i), up - _F(j)
        one, two = samples[j, i, part], samples[j + _U(1), i, part]
        one += rightward * (samples[j, i + _U(1), part] - one)
        two += rightward * (samples[j + _U(1), i + _U(1), part] - two)
        return one + upward * (two - one)

    for row in range(height):
        low, high = 0.0, float(width)
        for bound in bounds:
            level = bound[1] * row + bound[2]
            if bound[0] > 0:
                low = max(low, min(np.ceil(-level / bound[0]), width))
            elif bound[0] < 0:
                high = min(high, max(np.floor(-level / bound[0]) + 1, 0))
            elif level < 0:
                high = 0
        start, y = -1, _F(row)
        for word in range(turns.shape[1]):
            bits = turns[row, word]
            while bits:
                turn = 64 * word + int(trailing_zeros(bits))
                bits &= bits - np.uint64(1)
                if start < 0:
                    start = turn
                    continue
                for column in range(max(start, int(low)), min(turn, int(high))):
                    x = _F(column)
                    near = x * m[0, 2] + y * m[1, 2] + m[2, 2]
                    if near <= nearness[_U(row), _U(column)]:
                        continue
                    away = _F(1) / near
                    a = (x * m[0, 0] + y * m[1, 0] + m[2, 0]) * away
                    b = (x * m[0, 1] + y * m[1, 1] + m[2, 1]) * away
                    across = min(max(a * to_cells[0, 0] + to_cells[1, 0], _F(0)), _F(last_column))
                    up = min(max(b * to_cells[0, 1] + to_cells[1, 1], _F(0)), _F(last_row))
                    kind = 0
                    if samples.shape[2] > 1:
                        striped = abs((a + b) * FACE_STRIPES % 1 - 0.5) < HATCH_WIDTH / 2
                        kind = (
                            int(blended(across, up, 1) > 0)
                            if blended(across, up, 2) > 0
                            else 2 + striped
                        )
                    shade = min(max(blended(across, up, 0), _F(0)), _F(1)) * last_shade + _F(0.5)
                    codes[_U(row), _U(column)] = ~(first_entry + kind * shades + np.int32(shade))
                    nearness[_U(row), _U(column)] = near
                start = -1
