"""The land and coast under a field, in scene units."""

from functools import cached_property

import numpy as np

from stereoview.data.coast import Box, coastline, land_share
from stereoview.data.quantity import Quantity
from stereoview.scene.drawables import Land
from stereoview.scene.space import Space

_LAND_PIXELS = 1536


class Ground:
    def __init__(self, space: Space, truth: Quantity) -> None:
        self._space, self._truth = space, truth

    @cached_property
    def surroundings(self) -> np.ndarray:
        """The (2, 2) box that a map may show: the data, and enough around it to fill a page."""
        space, edges = self._space, self._space.cell_edges
        if not space.placed:
            return edges
        width, height = np.ptp(edges, axis=0)
        half = np.array([max(width, 2 * height), max(height, width / 1.7)]) * 0.53
        middle = space.coordinate(0, edges[:, 0].mean())
        globe = space.on_floor([(middle - 180, -90), (middle + 180, 90)])
        return np.clip(edges.mean(axis=0) + np.array([-half, half]), *globe)

    def _degrees(self, box: np.ndarray) -> Box:
        west, south, east, north = (
            self._space.coordinate(i % 2, at) for i, at in enumerate(box.flat)
        )
        return west, south, east, north

    @cached_property
    def land(self) -> Land | None:
        if not self._space.placed:
            return None
        sides = np.ptp(self.surroundings, axis=0)
        width, height = np.ceil(_LAND_PIXELS * sides / sides.max()).astype(int)
        share = land_share(self._degrees(self.surroundings), (height, width))
        return Land(share, self.surroundings, self._is_observed_ashore())

    def _is_observed_ashore(self) -> bool:
        """Rain is, so a gap on land is missing data. A bloom is not, and its land is just land."""
        frames = self._truth.glimpse[0]
        frames = frames[:: len(frames) // 8 + 1]
        frames = frames[:, :: frames.shape[1] // 256 + 1, :: frames.shape[2] // 256 + 1]
        observed = ~np.isnan(frames).all(axis=0)
        ashore = land_share(self._degrees(self._space.cell_edges), observed.shape, 4) == 255
        return bool((observed & ashore).sum() > 0.3 * min(ashore.sum(), observed.sum()))

    @cached_property
    def coast(self) -> np.ndarray:
        return self._coast_in(self.surroundings)

    @cached_property
    def floor_coast(self) -> np.ndarray:
        return self._coast_in(np.array([(0, 0), self._space.extent[:2]]))

    def _coast_in(self, box: np.ndarray) -> np.ndarray:
        if not self._space.placed:
            return np.empty((0, 2, 2))
        return self._space.on_floor(coastline(self._degrees(box)))
