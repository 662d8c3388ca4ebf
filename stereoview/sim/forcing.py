"""The surroundings step by step, in the automaton's own units."""

from typing import Any

import numpy as np

from stereoview.data.field import cell_degrees, is_placed
from stereoview.data.units import conversion
from stereoview.dates import is_dated
from stereoview.errors import DataError
from stereoview.parameters import Automaton
from stereoview.reading import KM_PER_DEGREE
from stereoview.sim.keeping import Store, kept
from stereoview.sim.past import Past
from stereoview.sim.placing import Series, check_place, one_map
from stereoview.sim.surroundings import Surroundings

_EVEN = 0.02  # cells a step: a field that varies by less carries the body as one


class Forcing:
    """From frame `first` on. Without a place and dates, a cell is 1 m and a step 1 s."""

    def __init__(
        self, surroundings: Surroundings, past: Past, times: np.ndarray, first: int
    ) -> None:
        self._past, self.times, self.store = past, times, Store()
        self.obstacles: np.ndarray | None = None
        self.resistance: np.ndarray | float = 0.0
        if surroundings.obstacles is not None:
            mask = one_map("obstacles", surroundings.obstacles, past.truth, as_mask=True)
            check_place("obstacles", mask, past, first)
            self.obstacles = mask >= 0.5
        if surroundings.resistance_map is not None:
            resistance = one_map("resistance_map", surroundings.resistance_map, past.truth)
            check_place("resistance_map", resistance, past, first)
            self.resistance = resistance = np.nan_to_num(resistance)
            if resistance.min() < 0 or resistance.max() > 1.0001:
                raise DataError(
                    f"resistance_map runs from {resistance.min():g} to {resistance.max():g}. "
                    "Scale it to run from 0 (open) to 1 (closed)."
                )
        self._flows = {
            name: [Series(name, side, past, times, first) for side in reversed(flow)]
            for name, flow in (
                ("wind", surroundings.wind_field),
                ("currents", surroundings.currents),
            )
            if flow is not None
        }
        self.moves_things = bool(self._flows)
        warmth = surroundings.temperature
        self._to_celsius = _to_celsius(warmth)
        self._warmth = None if warmth is None else Series("temperature", warmth, past, times, first)
        self.nbytes = 8 * len(surroundings.names) * past.footprint.size

    def moves(self, frame: int, automaton: Automaton) -> np.ndarray:
        """Rows and columns carried from a frame to the next: for all cells, or over (y, x, 2)."""
        velocity = np.zeros(2)
        if automaton.wind:
            speed, bearing = automaton.wind[0], np.radians(automaton.wind[1])
            velocity -= automaton.windage * speed * np.array([np.cos(bearing), np.sin(bearing)])
        for name in self._flows:
            share = automaton.windage if name == "wind" else 1
            velocity = velocity + share * self._velocity(name, frame)
        step = self.times[frame], self.times[frame + 1]
        # A fit asks again in every trial, and xarray is slow to give up its coordinates.
        scale = self._past.store.get(
            ("scale", *step), lambda: self._cells_per_metre_a_second(*step)
        )
        if velocity.ndim == 1:
            return velocity * scale.mean(axis=(0, 1))
        moves = velocity * scale
        is_even = max(np.ptp(moves[..., 0]), np.ptp(moves[..., 1])) < _EVEN
        return moves.mean(axis=(0, 1)) if is_even else moves

    def vigour(self, frame: int, automaton: Automaton) -> np.ndarray | None:
        """The share of growth that the temperature allows, with the world's rim."""
        if self._warmth is None:
            return None
        offset = (self._celsius(frame) - automaton.optimum) / automaton.tolerance
        vigour = np.maximum(np.exp2(-(offset**2)), 1e-9).astype(np.float32)
        return np.pad(np.broadcast_to(vigour, self._past.shape), 1)

    @kept
    def _velocity(self, name: str, frame: int) -> np.ndarray:
        return np.stack(np.broadcast_arrays(*(side.over(frame) for side in self._flows[name])), -1)

    @kept
    def _celsius(self, frame: int) -> Any:
        assert self._warmth
        factor, offset = self._to_celsius
        degrees = factor * self._warmth.over(frame) + offset
        if np.max(degrees) > 150:
            raise DataError(
                f"temperature reaches {np.max(degrees):g}, which is not in °C. Convert it, or set "
                "its units to K with --temperature-units."
            )
        return degrees

    def _cells_per_metre_a_second(self, begin: Any, end: Any) -> np.ndarray:
        """Over (y, 1, 2), since cells narrow towards the poles."""
        truth = self._past.truth
        if not (is_placed(truth) and is_dated(self.times)):
            return np.full((1, 1, 2), self._past.steps(begin, end, 0))
        width, height = cell_degrees(truth)
        widths = width * np.cos(np.radians(truth.lat.values.clip(-89, 89)))
        metres = 1000 * KM_PER_DEGREE * np.stack(np.broadcast_arrays(height, widths), -1)
        return (end - begin) / np.timedelta64(1, "s") / metres[:, None]


def _to_celsius(temperature: Any) -> tuple[float, float]:
    units = str(getattr(temperature, "attrs", {}).get("units") or "degC").strip()
    # A bare F would be read as farads.
    if scale := conversion("degF" if units.upper() == "F" else units, "degC"):
        return scale
    raise DataError(
        f"temperature is in {units!r}, which is no temperature. Give a field in °C, K or °F, or "
        "name its variable with --temperature-var or its units with --temperature-units."
    )
