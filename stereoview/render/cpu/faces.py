"""Compiled kernels that fill a solid's faces, and gather samples into pixels."""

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
    table: np.ndarray,
    pixels: np.ndarray,
    origin: tuple[int, int],
    nearness: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Fill the pixels that an outline encloses, in a band where nothing lies in front of them.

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
    samples, table : as in `Face`, and from `face_table`
    """
    height, width = nearness.shape
    turns = np.zeros_like(covered)  # a bit at each pixel where the outline has just been crossed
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

    m = from_pixels
    last_row, last_column = samples.shape[0] - 1, samples.shape[1] - 1
    last_shade = _F(table.shape[1] - 1)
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
                    away = _F(1) / near
                    a = (x * m[0, 0] + y * m[1, 0] + m[2, 0]) * away
                    b = (x * m[0, 1] + y * m[1, 1] + m[2, 1]) * away
                    across = min(max(a * to_cells[0, 0] + to_cells[1, 0], _F(0)), _F(last_column))
                    up = min(max(b * to_cells[0, 1] + to_cells[1, 1], _F(0)), _F(last_row))
                    i, j = (
                        _U(min(np.int32(across), last_column - 1)),
                        _U(min(np.int32(up), last_row - 1)),
                    )

                    def blended(part: int) -> float:
                        rightward, upward = across - _F(i), up - _F(j)  # noqa: B023 (inlined at once)
                        one, two = samples[j, i, part], samples[j + _U(1), i, part]  # noqa: B023
                        one += rightward * (samples[j, i + _U(1), part] - one)  # noqa: B023
                        two += rightward * (samples[j + _U(1), i + _U(1), part] - two)  # noqa: B023
                        return one + upward * (two - one)

                    kind = 0
                    if samples.shape[2] > 1:
                        striped = abs((a + b) * FACE_STRIPES % 1 - 0.5) < HATCH_WIDTH / 2
                        kind = int(blended(1) > 0) if blended(2) > 0 else 2 + striped
                    shade = min(max(blended(0), _F(0)), _F(1)) * last_shade + _F(0.5)
                    pixels[_U(row + origin[1]), _U(column + origin[0])] = table[kind, _U(shade)]
                    nearness[_U(row), _U(column)] = near
                    covered[_U(row), _U(column >> 6)] |= np.uint64(1) << np.uint64(column & 63)
                start = -1


@kernel
def lay_over(
    under: np.ndarray, its_nearness: np.ndarray, over: np.ndarray, nearness: np.ndarray
) -> None:
    """Blend premultiplied pixels onto others, where they are not behind them."""
    for row in range(under.shape[0]):
        for column in range(under.shape[1]):
            if nearness[row, column] > its_nearness[row, column] * _F(1.00002):
                below, above = np.int64(under[row, column]), np.int64(over[row, column])
                rest = 255 - (above >> 24)
                for shift in range(0, 32, 8):
                    above += (below >> shift & 255) * rest // 255 << shift
                under[row, column] = above


@kernel
def gather(samples: np.ndarray, side: int, pixels: np.ndarray, origin: tuple[int, int]) -> None:
    """Put the mean of each square of samples, one or two on a side, into `pixels`."""
    halves = np.uint32(0x00FF00FF)  # two of the four bytes at a time
    for row in range(samples.shape[0] // side):
        upper, lower = samples[side * row], samples[side * row + side - 1]
        line = pixels[row + origin[1], origin[0] : origin[0] + len(upper) // side]
        for column in range(len(line)):
            left, right = _U(side * column), _U(side * column + side - 1)
            a, b, c, d = upper[left], upper[right], lower[left], lower[right]
            even = (a & halves) + (b & halves) + (c & halves) + (d & halves) + 0x00020002
            odd = (a >> 8 & halves) + (b >> 8 & halves) + (c >> 8 & halves) + (d >> 8 & halves)
            line[column] = even >> 2 & halves | (odd + 0x00020002 >> 2 & halves) << 8
