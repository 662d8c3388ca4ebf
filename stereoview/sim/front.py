"""Carry on the measured advance or retreat of a body's outline, which its motion leaves out."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from stereoview.analysis.smoothing import places_of, read, softened, stacked
from stereoview.sim.past import Past

_SPAN = 3  # frames over which the advance is measured
_SMOOTHING = 4  # a variance in cells, which evens out the outline's steps
_WIDTHS = 0.1 * 1.6 ** np.arange(12, dtype=np.float32)
_DOUBTED = (0.2, 0.5)  # a share below the first is chance, and one above the second is kept whole


class Trust(NamedTuple):
    share: float = 0.0  # of the forecast, that the outline makes
    width: float = 1.0  # cells over which its chance fades


def depths(past: Past, start: int, time: Any, origins: np.ndarray | None) -> np.ndarray | None:
    """How far inside the outline each cell will lie at a time. None with no outline to follow."""
    outline = past.store.get(("outline", start), lambda: _outline(past, start))
    if outline is None:
        return None
    depth, advance = np.moveaxis(_brought(outline, origins), -1, 0)
    return depth + np.float32(past.steps(past.times[start], time, start)) * advance


def chance_within(depth: np.ndarray, width: float) -> np.ndarray:
    return expit(depth / np.float32(width))


def trust_from(
    depth: np.ndarray, others: np.ndarray, outcome: np.ndarray, weights: np.ndarray
) -> Trust:
    """The mix with the `others`' chances that hindcasts bear out. `depth` is NaN where unknown."""
    known = ~np.isnan(depth)
    if weights[known].sum() < weights.sum() / 4:
        return Trust()
    depth, others, outcome, weights = (part[known] for part in (depth, others, outcome, weights))
    errors = [(weights * (chance_within(depth, width) - outcome) ** 2).sum() for width in _WIDTHS]
    width = float(_WIDTHS[np.argmin(errors)])
    change = chance_within(depth, width) - others
    share = (weights * change * (outcome - others)).sum() / max((weights * change**2).sum(), 1e-12)
    return Trust(float(np.clip(share, 0, 1) * np.interp(share, _DOUBTED, (0, 1))), width)


def _outline(past: Past, start: int) -> np.ndarray | None:
    """A stack of each cell's depth inside the outline, and what a step has lately added to it."""
    now = _depth(past, start)
    for earlier in range(max(start - _SPAN, 0), start):
        if now is not None and (before := _depth(past, earlier)) is not None:
            times = past.times[earlier], past.times[start]
            gained = now - _brought(before, past.origins(start, *times))
            advance = softened(stacked(gained[..., 0], np.ones(past.shape)), _SMOOTHING)
            return stacked(
                now[..., 0], advance[..., 0] / advance[..., 1] / past.steps(*times, start)
            )
    return None


def _depth(past: Past, index: int) -> np.ndarray | None:
    def measured() -> np.ndarray | None:
        from scipy.ndimage import distance_transform_edt as distance

        inside = past.persisted(index) == 1
        if inside.all() or not inside.any():
            return None
        return stacked(np.where(inside, distance(inside) - 0.5, 0.5 - distance(~inside)))

    return past.store.get(("depth", index), measured)


def _brought(stack: np.ndarray, origins: np.ndarray | None) -> np.ndarray:
    if origins is None:
        return stack
    places = places_of(stack.shape[:2]) + origins
    return read(stack, places.reshape(-1, 2), 1.0).reshape(stack.shape)
