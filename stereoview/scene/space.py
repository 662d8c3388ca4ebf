"""Where a field's cells lie in the scene: x east, y north and z up through time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.dates import frame_at, is_dated, iso, period, span_text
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
        squeeze = max(np.cos(np.radians(self.y[[0, -1]].mean())), 0.1) if self.placed else 1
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

    @cached_property
    def longer_side(self) -> np.ndarray:
        """The length of the map's longer side, as a step along x and as one along y."""
        spans = np.array([np.ptp(along) for along in self._numbers[:2]])
        return spans * self.floor_shape.max() / self.floor_shape

    def near(self, place: Any) -> tuple[Any, Any]:
        """The same (x, y), with its longitude turned to lie over the map."""
        x, y = place
        return x - 360 * np.round((x - self.x.mean()) / 360) * self.placed, y

    def covers(self, place: Any) -> bool:
        at, (low, high) = self.on_floor(self.near(place)), self.cell_edges
        return bool(((at >= low) & (at <= high)).all())

    def cell_places(self, cells: np.ndarray) -> np.ndarray:
        """Positions (..., 2) of fractional (column, row) pairs."""
        edges = self.cell_edges
        return edges[0] + (cells + 0.5) / (len(self.x), len(self.y)) * np.ptp(edges, axis=0)

    def time_text(self, frame: int) -> str:
        """A name for a frame that still holds when the record has grown."""
        return str(self.times[frame]) if is_dated(self.times) else str(frame)

    def frames_in(self, stretch: str | None) -> tuple[int, int]:
        """The first and last frame of `FIRST..LAST`."""
        first, last = (
            self._edge(text.strip(), end) for end, text in enumerate((stretch or "..").split(".."))
        )
        if first > last:
            raise SettingError(
                f"No frame lies in {stretch}: they run from {span_text(self.times)}."
            )
        return first, last

    def _edge(self, text: str, end: int) -> int:
        if not text:
            return end * (len(self.times) - 1)
        if not is_dated(self.times):
            return frame_at(self.times, int(text) if text.isdecimal() else text)
        return int(np.searchsorted(self.times, period(text)[end], ("left", "right")[end])) - end

    def stepped(self, changes: tuple[str, ...] | None, usual: float) -> np.ndarray:
        """A value for each frame: `usual`, and then that of each `WHEN=VALUE` from then on."""
        values, pairs = np.full(len(self.times), usual), (c.rpartition("=") for c in changes or ())
        for first, value in sorted((self._edge(when.strip(), 0), float(v)) for when, _, v in pairs):
            values[first:] = value
        return values

    def coarser(self, side: int, firsts: np.ndarray) -> "Space":
        """The same box, for squares of `side` cells and the frames that begin at `firsts`."""

        def middles(along: np.ndarray, edges: np.ndarray) -> np.ndarray:
            places = along[edges[:-1]] + (along[edges[1:] - 1] - along[edges[:-1]]) / 2
            return np.r_[along[:1], places[1:-1], along[1:][-1:]]

        x, y = (middles(a, np.r_[0 : len(a) : side, len(a)]) for a in (self.x, self.y))
        return replace(self, x=x, y=y, times=middles(self.times, firsts))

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
            if text.isdecimal() and int(text) < len(self.times):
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
