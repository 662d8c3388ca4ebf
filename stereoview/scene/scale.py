"""The colour scale: where each value lies along the colour bar."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.scene.ticks import round_numbers


@dataclass(frozen=True)
class Scale:
    """From `low` at 0 to `high` at 1, and on beyond both.

    A logarithmic scale with a `knee` turns linear below it, and so has a place for zero.
    """

    low: float
    high: float
    logarithmic: bool = False
    knee: float = 0.0

    def stretched(self, values: Any) -> np.ndarray:
        """Values as float32, in the space where the scale is even."""
        values = np.asarray(values, np.float32)
        if not self.logarithmic:
            return values
        return np.log(np.maximum(values + np.float32(self.knee), (self.low + self.knee) / 100))

    def share(self, stretched: Any) -> Any:
        low, high = self.stretched([self.low, self.high])
        return (stretched - low) / (high - low)

    def position(self, values: Any) -> Any:
        return self.share(self.stretched(values))

    def value(self, position: float) -> float:
        low, high = self.stretched([self.low, self.high]).tolist()
        stretched = low + position * (high - low)
        return float(np.exp(stretched) - self.knee) if self.logarithmic else stretched

    def ticks(self) -> list[float]:
        start = self.low or 2 * self.knee
        if not self.logarithmic or self.high < 8 * start:
            return round_numbers(self.low, self.high, 6).tolist()
        powers = range(int(np.floor(np.log10(start))), int(np.log10(self.high)) + 2)
        factors = (
            (1,) if self.high > 2000 * start else (1, 3) if self.high > 40 * start else (1, 2, 5)
        )
        marks = [factor * 10.0**power for power in powers for factor in factors]
        within = [mark for mark in marks if start * 0.999 <= mark <= self.high * 1.001]
        return [0.0] * bool(self.knee) + within[:: len(within) // 10 + 1]

    def stepped(self, value: float, steps: float, count: int = 40) -> float:
        """A round value about `steps` of `count` along the scale from `value`."""
        position = float(self.position(value)) + steps / count
        exact = self.value(position)
        slack = abs(self.value(position + 0.4 / count) - exact)
        rounded = (float(f"{exact:.{figures}g}") for figures in range(1, 9))
        return next((near for near in rounded if abs(near - exact) <= slack), exact)
