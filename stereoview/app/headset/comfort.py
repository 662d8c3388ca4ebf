"""Give up detail before a frame is late, and take it back once there is room."""

from collections import deque
from typing import NamedTuple

_TIGHT, _ROOMY = 0.8, 0.4  # shares of the display's period
_RECENT = 8  # frames
_PATIENCE, _MOST_PATIENCE = 60, 3840  # roomy frames before more detail is tried


class Rung(NamedTuple):
    samples: float  # of the surfaces, per pixel along each side
    thinned: bool  # a large cube is meshed from every few cells
    scale: float  # of each eye's picture


# The picture itself shrinks last, since that blurs the labels.
RUNGS = (
    Rung(2, False, 1),
    Rung(1, False, 1),
    Rung(1, True, 1),
    Rung(0.5, True, 1),
    Rung(0.5, True, 0.7),
    Rung(0.5, True, 0.5),
)


class Comfort:
    def __init__(self) -> None:
        self._step, self._roomy, self._patience, self._climbed = 0, 0, _PATIENCE, False
        self._costs: deque[float] = deque(maxlen=_RECENT)

    @property
    def rung(self) -> Rung:
        return RUNGS[self._step]

    def drew(self, seconds: float, period: float) -> None:
        """One slow frame, as when a new mesh is sent, changes nothing. Two do."""
        self._costs.append(seconds / period)
        self._roomy = self._roomy + 1 if self._costs[-1] < _ROOMY else 0
        if sum(cost > _TIGHT for cost in self._costs) >= 2 and self._step < len(RUNGS) - 1:
            # A try that failed is made less often, so that the picture does not flicker.
            if self._climbed:
                self._patience = min(4 * self._patience, _MOST_PATIENCE)
            self._move(1)
        elif self._roomy >= self._patience and self._step:
            self._move(-1)

    def _move(self, steps: int) -> None:
        self._step, self._roomy, self._climbed = self._step + steps, 0, steps < 0
        self._costs.clear()
