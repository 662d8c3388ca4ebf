"""Dynamic time warping: the plain kind from dtaidistance, and the default method's own."""

import numpy as np

from stereoview.analysis.series.measures import Measure
from stereoview.extras import optional
from stereoview.kernels import kernel

_LANES = 64  # series that go through the recurrence side by side, so that it vectorises
TOLL = 0.2  # for each slip in time, as a squared difference of standardised values
STRAIGHT = 0.1  # the unwarped distance's share, which keeps timing from counting for nothing


class PlainWarping(Measure):
    """The root of the least sum of squares along a path, per step."""

    def __init__(self, values: np.ndarray, warp: float) -> None:
        self._dtw = optional("dtaidistance.dtw", "series", "The dtw method")
        super().__init__(values)
        self._band = round(warp * values.shape[1])
        self.cost = 4.0 * values.shape[1] * min(2 * self._band + 1, values.shape[1])

    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        if len(others) > 1:
            return np.vstack(
                [self.between(*pair) for pair in zip(rows[:, None], others, strict=True)]
            )
        both = self.values[np.concatenate([rows, others[0]])].astype(float)
        found = self._dtw.distance_matrix_fast(
            both,
            block=((0, len(rows)), (len(rows), len(both))),
            window=self._band + 1,
            compact=True,
            parallel=False,
        )
        return np.reshape(found, (len(rows), -1)) / np.sqrt(both.shape[1])


class Shape(Measure):
    """Warping with a toll, mixed with the straight distance."""

    def __init__(self, values: np.ndarray, warp: float, variance: float = 1.0) -> None:
        super().__init__(values)
        self._band, self._toll = round(warp * values.shape[1]), TOLL * variance
        self.cost = 0.15 * values.shape[1] * min(2 * self._band + 1, values.shape[1])

    def listed(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        bent, straight = np.sqrt(warped(self.values, rows, others, self._band, self._toll))
        return ((1 - STRAIGHT) * bent + STRAIGHT * straight) / self.values.shape[1] ** 0.5


@kernel
def warped(
    values: np.ndarray, rows: np.ndarray, others: np.ndarray, band: int, toll: float
) -> np.ndarray:
    """The least sum of squares from each of `rows` to each series in its row of `others`;
    and after those, the sums without warping.

    `others` may have one row for all. A path keeps within `band` steps of the diagonal, and pays
    `toll` for each step that is not along it.
    """
    steps, count, fee = values.shape[1], others.shape[1], np.float32(toll)
    sums = np.zeros((2, len(rows), count), np.float32)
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
                straight, other = sums[1, r, first : first + width], block[i]
                for lane in range(width):
                    straight[lane] += (value - other[lane]) * (value - other[lane])
            sums[0, r, first : first + width] = above[steps, :width]
    return sums
