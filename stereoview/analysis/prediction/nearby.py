"""Sums over older samples, weighted by distance and age, in time linear in their number.

Samples are spread onto a lattice, whose nodes forget exponentially, and places read from it.
Spreading and reading with quadratic B-splines gives very nearly a Gaussian of distance. The
lattice is fixed to the Earth, so that no later sample can move it.
"""

from collections.abc import Sequence

import numpy as np

from stereoview.analysis.prediction.history import Places, days_of
from stereoview.kernels import kernel
from stereoview.reading import KM_PER_DEGREE

_PEAK = 0.55**2  # the mean weight of a sample at its own place
_MOST_GROWTH = 300  # e-foldings of the stored sums before they are scaled down


class Lattice:
    """Samples, ready to be summed within about `km` (one standard deviation) of any place."""

    def __init__(self, samples: Places, km: float) -> None:
        keys, weights = _stencils(samples.lon, samples.lat, km)
        self._km, (self._keys, nodes) = km, np.unique(keys, return_inverse=True)
        self._samples = days_of(samples.time), samples.site, nodes.reshape(keys.shape), weights

    def sums(self, amounts: np.ndarray, places: Places, lives: Sequence[float]) -> np.ndarray:
        """Sum the known samples' `amounts`, shape (samples, k): shape (lives, k, places).

        A sample's weight is about 1 at its own place when it first becomes known, and falls by a
        factor of e in each of `lives`, in days.
        """
        keys, weights = _stencils(places.lon, places.lat, self._km)
        nodes = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        reached = self._keys[nodes] == keys
        # Only the nodes that are read need to be kept.
        read, nodes[reached] = np.unique(nodes[reached], return_inverse=True)
        nodes[~reached] = -1
        slots = np.full(len(self._keys), -1)
        slots[read] = np.arange(len(read))
        return _sweep(
            self._samples,
            (days_of(places.cutoff), places.site, nodes, weights / _PEAK),
            np.ascontiguousarray(amounts, float),
            places.known,
            np.array(lives, float),
            slots,
        )


def _stencils(lon: np.ndarray, lat: np.ndarray, km: float) -> tuple[np.ndarray, np.ndarray]:
    """The nine nodes around each place, and their weights. Rows shorten towards the poles."""
    step = km * np.sqrt(2) / KM_PER_DEGREE
    rows, along_y = _spline(lat / step)
    lengths = np.maximum(np.rint(360 / step * np.cos(np.radians(rows * step))), 1).astype(int)
    columns, along_x = _spline(lon[:, None] % 360 / 360 * lengths)
    keys = rows[..., None] * 2**32 + columns % lengths[..., None]
    return keys.reshape(-1, 9), (along_y[..., None] * along_x).reshape(-1, 9)


def _spline(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nearest = np.rint(position)
    past = position - nearest
    weights = np.stack([(0.5 - past) ** 2 / 2, 0.75 - past**2, (0.5 + past) ** 2 / 2], axis=-1)
    return nearest.astype(np.int64)[..., None] + np.array([-1, 0, 1]), weights


@kernel
def _sweep(
    samples: tuple[np.ndarray, ...],
    places: tuple[np.ndarray, ...],
    amounts: np.ndarray,
    known: np.ndarray,
    lives: np.ndarray,
    slots: np.ndarray,
) -> np.ndarray:
    """Newer samples are stored larger, which spares ageing every node at every step."""
    taken, taken_at, sample_nodes, sample_weights = samples
    days, site, nodes, weights = places
    kinds = amounts.shape[1]
    size = len(lives) * kinds
    stored, row, fading = np.zeros((slots.max() + 1, size)), np.empty(size), np.empty(size)
    found = np.empty((size, len(days)), np.float32)
    epoch, added, faded_to, shortest = taken[0], 0, np.nan, lives.min()
    for place in range(len(days)):
        while added < known[place]:
            if taken[added] - epoch > _MOST_GROWTH * shortest:
                for k in range(size):
                    shrink = np.exp((epoch - taken[added]) / lives[k // kinds])
                    for node in range(len(stored)):
                        stored[node, k] *= shrink
                epoch, faded_to = taken[added], np.nan
            for life in range(len(lives)):
                growth = np.exp((taken[added] - epoch) / lives[life])
                for k in range(kinds):
                    row[life * kinds + k] = growth * amounts[added, k]
            for corner in range(9):
                node = slots[sample_nodes[taken_at[added], corner]]
                weight = sample_weights[taken_at[added], corner]
                if node >= 0:
                    for k in range(size):
                        stored[node, k] += weight * row[k]
            added += 1
        if days[place] != faded_to:
            faded_to = days[place]
            for life in range(len(lives)):
                fade = np.exp(min(epoch - faded_to, 0) / lives[life])
                for k in range(kinds):
                    fading[life * kinds + k] = fade
        row[:] = 0
        for corner in range(9):
            node, weight = nodes[site[place], corner], weights[site[place], corner]
            if node >= 0:
                for k in range(size):
                    row[k] += weight * stored[node, k]
        for k in range(size):
            found[k, place] = row[k] * fading[k]
    return found.reshape(len(lives), kinds, len(days))
