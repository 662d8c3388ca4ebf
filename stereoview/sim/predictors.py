"""The maps from which calibration tells the chance of the event, each read at a few blurs."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from stereoview.analysis.smoothing import Ladder, rung_of, stacked
from stereoview.kernels import kernel
from stereoview.sim.past import Past

BLURS = (0.4, 1.0, 2.5)  # fine, middle and wide, as multiples of the spread
_VAST = 8
_LEAST_SEASONAL = 1 / 61  # of a year. At a shorter lead the season adds nothing to the start


class Prior(NamedTuple):
    """A predictor's weight before any hindcast, and how hard it is for hindcasts to change it."""

    plain: float
    seasonal: float
    stiffness: float


# The first three are the members' own share of live cells, at each of `BLURS`.
PRIORS = {
    "fine share": Prior(0.05, 0, 2),
    "middle share": Prior(0.45, 0, 2),
    "wide share": Prior(0.3, 0.2, 2),
    "vast share": Prior(-0.2, 0.1, 10),
    "constant": Prior(-0.1, 0.1, 10),
    "fine margin": Prior(0.35, 0.1, 2),
    "middle margin": Prior(0.3, 0, 2),
    "wide margin": Prior(0, -0.2, 2),
    "fine outcome of the trend": Prior(0.35, 0, 0.5),
    "middle outcome of the trend": Prior(0.35, 0, 0.5),
    "wide outcome of the trend": Prior(0.2, 0, 0.5),
    "middle trend": Prior(0.25, 0, 0.5),
    "wide trend": Prior(0.1, 0.1, 0.5),
    "unknown": Prior(-0.3, -0.1, 2),
    "share where unknown": Prior(-0.1, 0, 2),
    "share where clouded": Prior(-0.25, 0, 2),
    "unmoved share": Prior(-0.1, 0.05, 10),
    "unmoved margin": Prior(0.25, 0.05, 10),
    "unmoved outcome of the trend": Prior(0.25, 0, 0.5),
    "recent share": Prior(0.1, 0.05, 10),
    "recent margin": Prior(0.2, 0.1, 10),
    "season's share": Prior(0, 0.8, 2),
    "season's margin": Prior(0, 0, 2),
    "season's margin with the anomaly": Prior(0, 0.5, 2),
}


class Readings:
    """What a ladder holds at some places, at every rung. It stands in for the ladder there."""

    def __init__(self, ladder: Ladder, places: np.ndarray) -> None:
        self._rungs = np.array([ladder.at(rung, places) for rung in range(len(ladder))])

    def __len__(self) -> int:
        return len(self._rungs)

    def at(self, rung: float, places: Any = None) -> np.ndarray:
        rung = min(rung, len(self) - 1)
        lower, upper = self._rungs[int(rung)], self._rungs[int(np.ceil(rung))]
        return lower + np.float32(rung % 1) * (upper - lower)


Maps = TypeVar("Maps", bound=Ladder | Readings)


class Sources(NamedTuple, Generic[Maps]):
    carried: Maps  # the start's layers, moved as the body is
    unmoved: Maps
    recent: Maps
    season: Maps | None


def sources(past: Past, start: int, time: Any, origins: np.ndarray | None) -> Sources[Ladder]:
    """What is known at a start about a later time. `origins` is where each cell came from."""
    layers = past.store.get(("layers", start), lambda: _layers(past, start))
    unmoved = past.store.get(("unmoved", start), lambda: Ladder(layers.take([0, 1, 2, -1], axis=2)))
    carried = Ladder(layers.copy() if origins is None else _gathered(layers, origins))
    return Sources(carried, unmoved, past.recent(start), _season(past, start, time))


def predictors(found: Sources[Maps], spread: float, places: Any = None) -> np.ndarray:
    """A row for each of `PRIORS`, and a column for each place."""
    rungs = [rung_of(spread * blur) for blur in BLURS]
    fine, middle, wide, vast = (
        found.carried.at(rung, places).T for rung in (*rungs, rung_of(max(spread, 1) * _VAST))
    )
    unmoved, recent = found.unmoved.at(rungs[1], places).T, found.recent.at(rungs[0], places).T
    odds, unknown = log_odds(middle[0]), 1 - middle[-1]
    rows = [
        *(log_odds(fine[0]), odds, log_odds(wide[0]), log_odds(vast[0]), np.ones_like(odds)),
        *(fine[1], middle[1], wide[1], fine[2], middle[2], wide[2], middle[3], wide[3]),
        *(unknown, unknown * odds, middle[4] * odds),
        *(log_odds(unmoved[0]), unmoved[1], unmoved[2], log_odds(recent[0]), recent[1]),
    ]
    if not found.season:
        return np.array([*rows, *np.zeros((3, len(odds)), np.float32)])
    season = found.season.at(min(rungs[0], 1), places).T
    return np.array([*rows, log_odds(season[0]), season[1], season[2]])


def log_odds(share: np.ndarray) -> np.ndarray:
    """Held within about 4 either way, since a share of none is no certainty."""
    return np.log((share + np.float32(0.02)) / (np.float32(1.02) - share))


def _layers(past: Past, start: int) -> np.ndarray:
    """The event, the margin, what its trend would add, the trend, cloud, and what is known."""
    margin, change = past.state(start), np.zeros(past.shape, np.float32)
    if start:
        before = past.margin(start - 1)
        if flow := past.flow(start):
            seen = stacked(np.nan_to_num(before), ~np.isnan(before))
            moved = _gathered(seen, flow.moves(past.shape, -1))
            before = np.where(moved[..., 1], moved[..., 0], np.float32("nan"))
        change = np.nan_to_num(past.margin(start) - before)
    known, filled = ~np.isnan(margin), np.nan_to_num(margin)
    scaled, clouded = past.scaled(filled, start), known & np.isnan(past.margin(start))
    outcome = past.scaled(filled + change, start) - scaled
    return stacked(margin >= 0, scaled, outcome, past.scaled(change, start), clouded, known)


def _season(past: Past, start: int, time: Any) -> Ladder | None:
    """How often earlier years had the event then, their margin, and it with today's anomaly."""
    year = past.year(start)
    if year is None or (time - past.times[start]) / year < _LEAST_SEASONAL:
        return None
    then, now = past.season(start, time), past.season(start, past.times[start])
    if then is None or now is None:
        return None
    # A few years are a small sample, which the dates on either side help out.
    around = [past.season(start, time + n * max(past.step(start), year / 26)) for n in (-1, 1)]
    wide = sum((side for side in around if side is not None), 2 * then)
    share = (then[..., 0] + 2 * wide[..., 0] / np.maximum(wide[..., 2], 1)) / (then[..., 2] + 2)
    usual, usual_now = (side[..., 1] / np.maximum(side[..., 2], 1) for side in (then, now))
    anomaly = np.nan_to_num(past.state(start) - usual_now) * (now[..., 2] > 0)
    layers = share, past.scaled(usual, start), past.scaled(usual + anomaly, start)
    known = then[..., 2] > 0
    return Ladder(stacked(*(layer * known for layer in layers), known))


@kernel
def _gathered(stack: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Each cell's layers from the cell that `origins` points to; zero from beyond the grid."""
    height, width, layers = stack.shape
    result = np.zeros_like(stack)
    for y in range(height):
        for x in range(width):
            row, column = y + origins[y, x, 0] + 0.5, x + origins[y, x, 1] + 0.5
            if 0 <= row < height and 0 <= column < width:
                for layer in range(layers):
                    result[y, x, layer] = stack[int(row), int(column), layer]
    return result
