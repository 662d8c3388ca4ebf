"""Each member's drift and growth: given by the user, or taken from the frames before a start."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from stereoview.analysis.motion import Change
from stereoview.data.field import cell_degrees, is_placed
from stereoview.dates import is_dated, typical_step
from stereoview.parameters import Automaton
from stereoview.reading import KM_PER_DEGREE

HISTORY = 6  # pairs of frames that a start looks back on
_FADE = 0.6  # each older pair weighs this much of the next


@dataclass(frozen=True)
class Tendency:
    """One member's rates, per typical step between frames."""

    drift: np.ndarray  # cells along (y, x)
    phase: np.ndarray  # the fraction of a cell already carried at the start
    growth: float  # share of the area
    shrinkage: float


def wind_drift(field: xr.DataArray, automaton: Automaton) -> np.ndarray:
    """Cells per step along (y, x). Without a place or dates, a cell is 1 m and a step 1 s."""
    if automaton.wind is None:
        return np.zeros(2)
    speed, bearing = automaton.wind[0], np.radians(automaton.wind[1])
    drift = -automaton.windage * speed * np.array([np.cos(bearing), np.sin(bearing)])
    if is_placed(field) and is_dated(field.time.values):
        width, height = cell_degrees(field)
        squeeze = np.cos(np.radians(field.lat.values.mean()))
        seconds = typical_step(field.time.values) / np.timedelta64(1, "s")
        drift *= seconds / (1000 * KM_PER_DEGREE * np.array([height, width * squeeze]))
    return drift


def tendencies(
    changes: list[Change], wind: np.ndarray, automaton: Automaton, random: np.random.Generator
) -> list[Tendency]:
    """A tendency for each member. What was measured varies between them; what was given does not.

    Parameters
    ----------
    changes : list of Change
        Per typical step, the latest last.
    """
    # Members come in opposite pairs, so that their spread does not move their middle.
    noise = random.standard_normal((automaton.members // 2, 3))
    noise = np.vstack([np.zeros((automaton.members % 2, 3)), noise, -noise])

    if automaton.drift is None and automaton.wind is None:
        mean, spread = _expected(np.array([change.drift for change in changes]).reshape(-1, 2))
        drifts = mean + noise[:, :2] * spread
        phase = np.full(2, 0.5)
    else:
        drifts = np.tile(wind + np.flip(automaton.drift or (0, 0)), (automaton.members, 1))
        phase = np.zeros(2)

    if automaton.growth is None and automaton.shrinkage is None:
        mean, spread = _expected(np.array([change.growth for change in changes]).reshape(-1, 1))
        rates = np.expm1((mean + noise[:, 2] * spread).clip(-1, 0.7))
        growths, shrinkages = np.maximum(rates, 0), np.maximum(-rates, 0)
    else:
        growths = np.full(automaton.members, automaton.growth or 0)
        shrinkages = np.full(automaton.members, automaton.shrinkage or 0)
    return [Tendency(d, phase, g, s) for d, g, s in zip(drifts, growths, shrinkages, strict=True)]


def _expected(history: np.ndarray) -> tuple[np.ndarray, float]:
    """The rate to carry on with, and its uncertainty, from (N, parts) past rates.

    A steady rate is kept whole. One that swings about is trusted as far as each past rate
    foretold the next, and so tends to zero.
    """
    if not len(history):
        return np.zeros(history.shape[1]), 0.0
    weights = _FADE ** np.arange(len(history))[::-1]
    mean = np.average(history, axis=0, weights=weights)
    spread = float(np.sqrt(np.average((history - mean) ** 2, axis=0, weights=weights).mean()))
    earlier, later = history[:-1], history[1:]
    energy = weights[1:] @ ((earlier**2 + later**2) / 2).sum(axis=1)
    trust = weights[1:] @ (earlier * later).sum(axis=1) / energy if energy else 1.0
    return mean * max(trust, 0), spread / 2
