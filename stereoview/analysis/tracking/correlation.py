"""Find a shape in a frame by FFT correlation over the cells that both observed."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from stereoview.analysis.tracking.patches import Patch

EDGE = 0.5  # in a shaded frame, the event lies above this and the rest below

_MOST_SIDE = 160  # a larger search looks at every second cell, or third
_CHANCE = 0.45  # a place that agrees less than this is a worse guess than one under cloud
_STIFFNESS = 0.15  # the agreement given up for each e-fold of squared distance from the forecast
_LEAST_VISIBLE = 0.2


@dataclass(frozen=True)
class Match:
    shift: np.ndarray  # cells along (y, x), with fractions
    weight: float  # from 0, where it is only the forecast, to 1, where all the shape was seen


def shaded(values: np.ndarray, level: float, floor: float) -> np.ndarray:
    """Values from 0 at the background `floor` to 1 at twice the level's height above it.

    The cap keeps bright patches from attracting a search. A step at the level keeps the outline
    in place when gaps are interpolated.
    """
    graded = np.clip((values - np.float32(floor)) / np.float32(2 * (level - floor)), 0, 1)
    return np.float32(0.6) * graded + np.float32(0.4) * (values >= np.float32(level))


def locate(look: Patch, scene: Patch, forecast: np.ndarray, spread: float) -> Match:
    """The shift at which `look` best agrees with `scene`, near the shift that is forecast.

    Agreement is 2 Σab / Σ(a² + b²) where both are known. Unlike Pearson's correlation, it does not
    take the faint rim of a clouded object for the object.

    Parameters
    ----------
    look, scene : Patch
        Shaded values, NaN where unknown. Every place at which `look` fits in `scene` is tried.
    spread : float
        How far off the forecast may well be, in cells.
    """
    stride = -(-max(scene.cells.shape) // _MOST_SIDE)
    stride = max(min(stride, min(look.cells.shape) // 8), 1)
    a, b = look.cells[::stride, ::stride], scene.cells[::stride, ::stride]
    if not (a > EDGE).any():
        stride, a, b = 1, look.cells, scene.cells
    product, energy, visible = _sums(a, b)
    agreement = 2 * product / np.maximum(energy, 0.1)
    visible = np.clip(visible / np.count_nonzero(a > EDGE), 0, 1)

    down = scene.top - look.top + stride * np.arange(product.shape[0])
    across = scene.left - look.left + stride * np.arange(product.shape[1])
    distance = (down[:, None] - forecast[0]) ** 2 + (across - forecast[1]) ** 2
    score = (agreement - _CHANCE) * np.sqrt(visible) - _STIFFNESS * np.log1p(distance / spread**2)
    if visible.flat[distance.argmin()] > 0.5:
        # What fails to appear in clear view has gone: it has not darted under the nearest cloud.
        score[visible < _LEAST_VISIBLE] = -np.inf
    row, column = np.unravel_index(score.argmax(), score.shape)
    if agreement[row, column] < _CHANCE or visible[row, column] < 0.02:
        return Match(forecast, 0.0)
    fine = np.array([_summit(agreement[:, column], row), _summit(agreement[row], column)])
    shift = np.array([down[row], across[column]]) + stride * fine
    return Match(shift, float(visible[row, column]))


def _sums(look: np.ndarray, scene: np.ndarray) -> np.ndarray:
    """At each place: Σab, Σ(a² + b²), and how many of the shape's own cells are observed."""
    size = [fft.next_fast_len(side, real=True) for side in scene.shape]
    known, seen = ~np.isnan(look), ~np.isnan(scene)
    look, scene = np.where(known, look, 0), np.where(seen, scene, 0)
    a, aa, a1, own = fft.rfft2(np.array([look, look**2, known, look > EDGE], "f4"), size).conj()
    b, bb, b1 = fft.rfft2(np.array([scene, scene**2, seen], "f4"), size)
    # Only the places where the shape fits are kept, so nothing wraps around.
    rows, columns = np.subtract(scene.shape, look.shape) + 1
    return fft.irfft2(np.array([a * b, aa * b1 + a1 * bb, own * b1]), size)[:, :rows, :columns]


def _summit(line: np.ndarray, index: int | np.integer) -> float:
    """The offset from `index` of the top of a parabola through it and its neighbours."""
    if not 0 < index < len(line) - 1:
        return 0.0
    left, middle, right = map(float, line[index - 1 : index + 2])
    curvature = left - 2 * middle + right
    return min(max((left - right) / (2 * curvature), -0.5), 0.5) if curvature < 0 else 0.0


def pearson(look: np.ndarray, scene: np.ndarray) -> float:
    """The correlation where both are known; if either is flat there, whether they are alike."""
    both = ~np.isnan(look + scene)
    a, b = look[both].astype(float), scene[both].astype(float)
    if not a.size:
        return np.nan
    if min(np.ptp(a), np.ptp(b)) < 1e-6:
        return float(((a > EDGE) & (b > EDGE)).sum() / max((a > EDGE).sum(), 1))
    a, b = a - a.mean(), b - b.mean()
    return float(np.clip(a @ b / np.sqrt((a @ a) * (b @ b)), -1, 1))
