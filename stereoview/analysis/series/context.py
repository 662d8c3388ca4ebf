"""Judge two series by their company as well as by their distance.

Noise can put a series nearer to one of another kind than to the far side of its own. Series of one
kind are joined by many chains of close neighbours, which a random walk finds.
"""

import numpy as np
from scipy import linalg

FEWEST_IN_CONTEXT = 24
_GOING_ON = 0.995  # the chance that a walk takes another step
_ONE_SIDED = 0.1  # the weight of a link that only one of its ends would make
_KEPT = 0.2  # of the plain distance, however alike the company


def in_context(distances: np.ndarray) -> np.ndarray:
    """Each distance, shrunk as far as walks from the two series visit the same others."""
    count = len(distances)
    if count < FEWEST_IN_CONTEXT:
        return distances
    k = max(min(count // 8, 10), count // 80)
    links = (distances <= np.partition(distances, k)[:, k : k + 1]).astype(np.float32)
    links = links * links.T + _ONE_SIDED * (links + links.T)
    weights = links.sum(axis=1) ** -0.5
    visits = linalg.inv(
        np.eye(count, dtype=np.float32) - _GOING_ON * weights[:, None] * links * weights
    )
    visits /= np.linalg.norm(visits, axis=1, keepdims=True)
    return distances * np.sqrt(1 - (1 - _KEPT**2) * (visits @ visits.T))
