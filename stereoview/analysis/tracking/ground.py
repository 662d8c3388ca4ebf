"""The field that objects are tracked over: its frames, and cells as places and areas."""

from functools import cached_property

import numpy as np
import xarray as xr

from stereoview.analysis.tracking.patches import Patch
from stereoview.analysis.tracking.picks import Pick
from stereoview.data.axes import wrapped
from stereoview.data.coast import land_share
from stereoview.data.field import cell_degrees, edges_of, is_placed
from stereoview.data.lazy import frames_of
from stereoview.data.quantity import number_text
from stereoview.data.selection import box_text
from stereoview.dates import is_dated, iso, typical_step
from stereoview.errors import SettingError
from stereoview.reading import KM_PER_DEGREE

LASTING_FRAMES = 8  # a gap that no frame of so many has observed is taken for land

_SNAP = 2  # cells by which a pick may miss its object
_GLANCED_FRAMES = 12


class Ground:
    def __init__(self, field: xr.DataArray) -> None:
        self.field, self.frames, self.times = field, frames_of(field), field.time.values
        self.placed, self.dated = is_placed(field), is_dated(self.times)
        self._first = np.array([field.lon[0], field.lat[0]] if self.placed else [0.0, 0.0])
        self._cell = np.array(cell_degrees(field) if self.placed else [1.0, 1.0])
        self.footprint = field.footprint.values if "footprint" in field.coords else None
        self._step = typical_step(self.times)

    @property
    def units(self) -> dict[str, str]:
        length = "km" if self.placed else "cells"
        return {
            "area": "km2" if self.placed else "cells",
            "speed": f"{length}/h" if self.placed and self.dated else f"{length}/frame",
        }

    def steps_before(self, frame: int) -> float:
        """The time since the frame before, in typical steps."""
        return float((self.times[frame] - self.times[frame - 1]) / self._step)

    def place(self, cell: np.ndarray) -> tuple[float, float]:
        """The x and y of a row and column."""
        x, y = self._first + self._cell * cell[::-1]
        return float(x), float(y)

    def _sides(self, rows: np.ndarray) -> np.ndarray:
        """The height and width of cells in some rows, in km or in cells."""
        if not self.placed:
            return np.ones((2, *np.shape(rows)))
        squeeze = np.cos(np.radians(self._first[1] + self._cell[1] * rows)).clip(0)
        return KM_PER_DEGREE * np.array([self._cell[1] + 0 * rows, self._cell[0] * squeeze])

    def area(self, mask: Patch) -> float:
        rows = mask.top + np.arange(len(mask.cells))
        return float(self._sides(rows).prod(axis=0) @ mask.cells.sum(axis=1))

    def motion(self, at: np.ndarray, velocity: np.ndarray) -> tuple[float, float]:
        """Speed, and the compass bearing moved towards, from cells in a typical step."""
        north, east = velocity * self._sides(at[0])
        hours = self._step / np.timedelta64(1, "h") if self.placed and self.dated else 1
        speed = float(np.hypot(east, north) / hours)
        return speed, float(np.degrees(np.arctan2(east, north)) % 360) if speed else np.nan

    @cached_property
    def _land(self) -> np.ndarray:
        _, height, width = self.frames.shape
        return land_share(edges_of(self.field), (height, width), oversample=1) > 127

    def solid(self, seen: np.ndarray, frames: int) -> np.ndarray | None:
        """The gaps that are no cloud, given the cells that some number of frames have observed."""
        solid = ~seen if self.footprint is None else ~seen & self.footprint
        if not solid.any():
            return None
        if frames >= LASTING_FRAMES:
            return solid
        if not self.placed:
            return None
        # The coastline tells sooner, but only of data that keeps to the sea: fire and rain do not.
        land, seen_on_land = np.count_nonzero(self._land), np.count_nonzero(seen & self._land)
        seen_at_sea = np.count_nonzero(seen) - seen_on_land
        is_marine = 2 * seen_on_land * (seen.size - land) < seen_at_sea * land
        return solid & self._land if is_marine else None

    def picked_cell(self, pick: Pick, frame: int, level: float) -> tuple[int, int]:
        """The row and column of the event at a pick, or an error that says what is there."""
        values, shape = self.frames[frame], self.frames.shape[1:]
        middle = self.place(np.divide(shape, 2))[0]
        x = wrapped(pick.x, middle) if self.placed else pick.x
        column, row = np.floor((np.array([x, pick.y]) - self._first) / self._cell + 0.5).tolist()
        where = f"The pick at {pick.x:g},{pick.y:g}"
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            covered = (*self.place(np.array([-0.5, -0.5])), *self.place(np.subtract(shape, 0.5)))
            raise SettingError(
                f"{where} is outside the data, which covers {box_text(covered)} "
                f"(WEST,SOUTH,EAST,NORTH). Give {'longitude' if self.placed else 'x'} first."
            )
        cell = int(row), int(column)
        when = f"on {iso(self.times[frame])}" if self.dated else f"in frame {frame}"
        if np.isnan(values[cell]):
            glanced = np.unique(np.linspace(0, len(self.times) - 1, _GLANCED_FRAMES).astype(int))
            if "gridding_cell" in self.field.attrs:
                cause = "has no sample near it"
            elif all(np.isnan(self.frames[index][cell]) for index in glanced):
                cause = "is on land, or where data is always missing,"
            else:
                cause = "is under cloud, or otherwise missing,"
            raise SettingError(
                f"{where} {cause} {when}. Pick an observed part of the object, or another time."
            )
        near = Patch(values).over(Patch(np.empty((1, 1)), *cell).window.widened(_SNAP), np.nan)
        offsets = np.argwhere(near >= np.float32(level)) - _SNAP
        if not len(offsets):
            raise SettingError(
                f"{where} is on empty water or ground {when}: the value there, "
                f"{number_text(values[cell])}, is below the level {number_text(level)}. "
                "Pick inside an object, or lower the level."
            )
        down, across = offsets[np.hypot(*offsets.T).argmin()].tolist()
        return cell[0] + down, cell[1] + across
