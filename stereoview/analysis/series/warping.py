"""Time warping with a toll on each slip, of one series against many at once."""

import numpy as np

from stereoview.kernels import kernel

_LANES = 64  # series that go through the recurrence side by side, so that it vectorises


@kernel
def warped(
    values: np.ndarray, rows: np.ndarray, others: np.ndarray, band: int, toll: float
) -> np.ndarray:
    """The least sum of squares from each of `rows` to each series in its row of `others`.

    `others` may have one row for all. A path keeps within `band` steps of the diagonal, and pays
    `toll` for each step that is not along it.
    """
    steps, count, fee = values.shape[1], others.shape[1], np.float32(toll)
    sums = np.empty((len(rows), count), np.float32)
    block = np.zeros((steps, _LANES), np.float32)
    above, here = (
        np.empty((steps + 2, _LANES), np.float32),
        np.empty((steps + 2, _LANES), np.float32),
    )
    for first in range(0, count, _LANES):
        width = min(_LANES, count - first)
        for r in range(len(rows)):
            if r == 0 or len(others) > 1:
                for lane in range(width):
                    for j in range(steps):
                        block[j, lane] = values[others[r, first + lane], j]
            above[: band + 2] = np.inf
            above[0] = 0
            for i in range(steps):
                low, high, value = max(i - band, 0), min(i + band + 1, steps), values[rows[r], i]
                here[low] = np.inf
                here[high + 1] = np.inf
                for j in range(low, high):
                    across, up, left, cell, other = (
                        above[j],
                        above[j + 1],
                        here[j],
                        here[j + 1],
                        block[j],
                    )
                    for lane in range(width):
                        gap = value - other[lane]
                        cell[lane] = gap * gap + min(across[lane], min(up[lane], left[lane]) + fee)
                above, here = here, above
            sums[r, first : first + width] = above[steps, :width]
    return sums
