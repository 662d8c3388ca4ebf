"""A field, prepared so that the series of any box and time window comes quickly."""

import logging
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.analysis.periodicity.series import Series, Transform, days_of, site_adjusted
from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.field import as_field, edges_of, is_placed
from stereoview.data.lazy import blocks, frames_of, observed

log = logging.getLogger(__name__)

MOST_CELLS = 12_000_000  # a larger grid is held as the means of square blocks


class GridRecord:
    """A field, in which each cell is a site."""

    def __init__(self, data: Any, transform: str) -> None:
        self.field = observed(as_field(data))
        if "gridding_reduce" in self.field.attrs:
            log.warning(
                "These samples are gridded, so a season of much sampling may pass for a bloom. "
                "Give the samples themselves, from load_samples."
            )
        self.times, self.placed = self.field.time.values, is_placed(self.field)
        self.days, self._frames = days_of(self.times), frames_of(self.field)
        count, height, width = self.field.shape
        self.extent = (
            edges_of(self.field) if self.placed else (-0.5, -0.5, width - 0.5, height - 0.5)
        )
        self.x, self.y = (self.field[n].values for n in (("lon", "lat") if self.placed else "xy"))
        stride = int(np.ceil(np.sqrt(height * width / 5000)))
        glanced = np.unique(np.linspace(0, count - 1, max(24, 50_000 // (height * width))).round())
        some = [self._frames[int(frame)][::stride, ::stride] for frame in glanced]
        self.transform = Transform(np.array(some), transform)

    def within(self, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the columns whose centres lie in a box, or else the cell that holds it."""

        def along(centres: np.ndarray, low: float, high: float) -> np.ndarray:
            gaps = np.maximum(low - centres, centres - high)
            half = np.abs(np.diff(centres)).min() / 2 if len(centres) > 1 else 0
            found = np.flatnonzero(gaps <= np.clip(gaps.min(), 0, half) + 1e-9)
            return found[np.argsort(centres[found])]

        x = wrapped(self.x, (box[0] + box[2]) / 2) if self.placed else self.x
        return along(self.y, box[1], box[3]), along(x, box[0], box[2])

    def read(self, box: Box, times: slice) -> Iterator[np.ndarray]:
        """The transformed frames, cropped, a block of them at a time."""
        rows, columns = self.within(box)
        for run in blocks(times.stop - times.start, self.x.size * self.y.size):
            frames = self._frames[times.start + run[0] : times.start + run[-1] + 1]
            yield self.transform(frames[:, rows[0] : rows[-1] + 1].take(columns, axis=2))

    def holds_some(self, box: Box) -> bool:
        return all(map(len, self.within(box)))

    def _anomalies(self, box: Box, times: slice) -> tuple[np.ndarray, np.ndarray, int, float]:
        """Sums and counts of anomalies over (time, y, x) blocks; a block's side; their variance."""
        shape, length = tuple(map(len, self.within(box))), times.stop - times.start
        side = int(np.ceil(np.sqrt(length * shape[0] * shape[1] / MOST_CELLS)))
        total, count = np.zeros(shape), np.zeros(shape)
        for frames in self.read(box, times):
            total += np.nansum(frames, axis=0, dtype=float)
            count += (frames == frames).sum(axis=0)
        means, squares, done = (total / np.maximum(count, 1)).astype(np.float32), 0.0, 0
        rows, columns = (np.arange(0, cells, side) for cells in shape)
        held = np.empty((2, length, len(rows), len(columns)), np.float32)
        for frames in self.read(box, times):
            seen = frames == frames
            pair = np.array([np.where(seen, frames - means, 0), seen], np.float32)
            squares += float(np.square(pair[0], dtype=float).sum())
            if side > 1:
                pair = np.add.reduceat(np.add.reduceat(pair, rows, axis=2), columns, axis=3)
            held[:, done : done + len(frames)], done = pair, done + len(frames)
        return held[0], held[1], side, squares / max(count.sum() - np.count_nonzero(count), 1)

    @cached_property
    def _held(self) -> tuple[np.ndarray, np.ndarray, int, float]:
        return self._anomalies(self.extent, slice(0, len(self.times)))

    def series(self, box: Box, times: slice) -> Series:
        sums, counts, side, variance = self._held
        rows, columns = (np.unique(cells // side) for cells in self.within(box))
        sums, counts = (
            part[times, rows[0] : rows[-1] + 1].take(columns, axis=2) for part in (sums, counts)
        )
        return _mean_series(sums, counts, self.days[times], variance)

    def series_alone(self, box: Box, times: slice) -> Series:
        """`series`, from the frames and cells asked for alone."""
        sums, counts, _, variance = self._anomalies(box, times)
        return _mean_series(sums, counts, self.days[times], variance)


def _mean_series(sums: np.ndarray, counts: np.ndarray, days: np.ndarray, variance: float) -> Series:
    sums, counts = sums.reshape(len(days), -1), counts.reshape(len(days), -1)
    return site_adjusted(counts, sums.sum(axis=1), sums.sum(axis=0), days, variance)
