"""Where a field's cells lie in the scene: x east, y north and z up through time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.dates import is_dated, iso, period
from stereoview.errors import SettingError
from stereoview.scene import ticks
from stereoview.scene.cuts import Cut

# A placed cube's floor diagonal and height, which fill a 16:9 picture from any side.
_DIAGONAL, _HEIGHT = 1.45, 0.88


@dataclass(frozen=True, eq=False)
class Space:
    """The box from the origin to `extent`, which runs from the first cell's centre to the last's.

    An axis with a single cell spans that cell.
    """

    x: np.ndarray  # longitudes or indices
    y: np.ndarray
    times: np.ndarray
    placed: bool
    cell: tuple[float, float] = (1.0, 1.0)

    @cached_property
    def _numbers(self) -> tuple[np.ndarray, ...]:
        """Each axis as plain numbers, with at least two."""
        axes = (self.x, self.y, self._time_number(self.times))
        return tuple(
            along.astype(float) if len(along) > 1 else along + np.array([-0.5, 0.5]) * size
            for along, size in zip(axes, (*self.cell, 1), strict=True)
        )

    def _time_number(self, time: Any) -> Any:
        return (time - self.times[0]) / np.timedelta64(1, "s") if is_dated(self.times) else time

    @cached_property
    def floor_shape(self) -> np.ndarray:
        """The box's true width and depth, in one unit."""
        squeeze = max(np.cos(np.radians(self.y.mean())), 0.1) if self.placed else 1
        return np.array([np.ptp(self._numbers[0]) * squeeze, np.ptp(self._numbers[1])])

    @cached_property
    def extent(self) -> np.ndarray:
        if not self.placed:
            return np.ones(3)
        return np.array([*self.floor_shape * _DIAGONAL / np.hypot(*self.floor_shape), _HEIGHT])

    @cached_property
    def axes(self) -> tuple[np.ndarray, ...]:
        """The cells' positions along x, y and z."""
        return tuple(self._position(axis, self._numbers[axis]) for axis in range(3))

    @cached_property
    def gaps(self) -> np.ndarray:
        """The frames that follow a break in the record: over 2.5 times the usual step."""
        steps = np.diff(self.axes[2])
        return np.flatnonzero(steps > 2.5 * np.median(steps)) + 1

    @cached_property
    def axes_with_gaps(self) -> tuple[np.ndarray, ...]:
        """`axes`, with two more heights in each gap, a usual step from its ends."""
        heights, step = self.axes[2], np.median(np.diff(self.axes[2]))
        ends = np.column_stack([heights[self.gaps - 1] + step, heights[self.gaps] - step])
        return *self.axes[:2], np.insert(heights, self.gaps.repeat(2), ends.ravel())

    def _position(self, axis: int, number: Any) -> Any:
        along = self._numbers[axis]
        return (number - along[0]) / (along[-1] - along[0]) * self.extent[axis]

    def position(self, axis: int, coordinate: Any) -> Any:
        return self._position(axis, self._time_number(coordinate) if axis == 2 else coordinate)

    def coordinate(self, axis: int, position: float) -> float:
        """The inverse of `position`, along x or y."""
        along = self._numbers[axis]
        return float(along[0] + position / self.extent[axis] * (along[-1] - along[0]))

    def on_floor(self, places: Any) -> np.ndarray:
        """Positions (..., 2) of (lon, lat) pairs."""
        return np.stack([self.position(a, np.asarray(places)[..., a]) for a in (0, 1)], axis=-1)

    @cached_property
    def cell_edges(self) -> np.ndarray:
        """The outer cells' outer edges, as (2, 2) least and greatest x and y."""
        centres = np.column_stack([self.x[[0, -1]], self.y[[0, -1]]])
        return self.on_floor(centres + np.outer((-0.5, 0.5), self.cell))

    def ticks(
        self, axis: int, most: int, span: tuple[float, float] | None = None
    ) -> list[tuple[float, str]]:
        """Positions and labels along an axis; along x or y, over any span of positions."""
        found: list[tuple[Any, str]]
        if axis == 2:
            found = ticks.time_ticks(self.times, most)
        else:
            low, high = (self.coordinate(axis, end) for end in span or (0, self.extent[axis]))
            if self.placed:
                found = ticks.degree_ticks(low, high, most, ("EW", "NS")[axis])
            else:
                found = ticks.index_ticks(low, high, most)
        return [(float(self.position(axis, place)), label) for place, label in found]

    def kept(self, cuts: tuple[Cut, ...] | None) -> np.ndarray:
        """The (2, 3) least and greatest corner of what the cuts keep, within the box."""
        box = np.array([np.zeros(3), self.extent])
        for cut in cuts or ():
            low, high = (self._cut_end(cut, side) for side in (0, 1))
            if cut.low and cut.high and low > high:
                raise SettingError(f"The cut {cut} runs backwards. Put the lesser end first.")
            if low > self.extent[cut.axis] or high < 0:
                along = (self.x, self.y, self.times)[cut.axis]
                ends = (iso(end) if cut.axis == 2 else f"{end:.5g}" for end in along[[0, -1]])
                raise SettingError(
                    f"The cut {cut} lies outside the data, which runs from {' to '.join(ends)}."
                )
            box[:, cut.axis] = max(box[0, cut.axis], low), min(box[1, cut.axis], high)
        return box

    def _cut_end(self, cut: Cut, side: int) -> float:
        text, length = (cut.low, cut.high)[side], self.extent[cut.axis]
        if not text:
            return float(side * length)
        if cut.axis == 2 and is_dated(self.times) and not text.endswith("%"):
            if text.isdigit() and int(text) < len(self.times):
                return float(self.position(2, self.times[int(text)]))
            return float(self.position(2, period(text)[side]))
        try:
            number = float(text.removesuffix("%"))
            if not np.isfinite(number):
                raise ValueError(text)
        except ValueError:
            raise SettingError(f"In the cut {cut}, {text!r} is no number or percentage.") from None
        if text.endswith("%"):
            return float(number / 100 * length)
        if cut.axis == 0 and self.placed:
            number -= 360 * round((number - self.x.mean()) / 360)
        return float(self._position(cut.axis, number))
