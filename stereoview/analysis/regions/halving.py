"""Boxes made by halving a volume: dynamic recursive partitioning, and static grids."""

import numpy as np
from scipy import sparse

from stereoview.analysis.regions.parts import Parts, check_means, stacked_boxes
from stereoview.errors import SettingError


def halves(shape: tuple[int, ...], least: int, depth: int, cases: int) -> Parts:
    """Every box from one depth to the other. The whole volume has depth 0."""
    deepest = min(depth, (max(shape) - 1).bit_length())
    if least > deepest:
        raise SettingError(
            f"least_depth is {least}, but the volume is halved at most {deepest} times. Lower it, "
            "or raise tree_depth."
        )

    def edges(step: int) -> list[np.ndarray]:
        return [np.unique(np.arange(2**step + 1) * length // 2**step) for length in shape]

    def members(finest: np.ndarray, own: np.ndarray) -> sparse.csr_array:
        owners = np.searchsorted(own, finest[:-1], "right") - 1
        return sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))

    finest = edges(deepest)
    check_means(max(cases, 50), int(np.prod([len(along) - 1 for along in finest])))
    steps = range(least, deepest + 1)
    return stacked_boxes(finest, {step: [*map(members, finest, edges(step))] for step in steps})


def recursive(parts: Parts, significant: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep a significant box, and split any other. Gives the boxes kept, and those tested."""
    assert parts.weights is not None and parts.steps is not None
    first_leaves = parts.weights.indices[parts.weights.indptr[:-1]]
    sizes = np.diff(parts.weights.indptr)
    settled = np.zeros(parts.leaf_count, bool)
    tested = np.zeros(len(parts), bool)
    for step in np.unique(parts.steps):
        now = (parts.steps == step) & ~settled[first_leaves]
        tested |= now
        settled |= parts.weights @ (now & (significant | (sizes == 1))) > 0
    return tested & significant, tested


def stepwise(
    parts: Parts, significant: np.ndarray, strength: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Refine a regular grid until it has a finding, and a finer one tells the groups apart less."""
    assert parts.steps is not None
    best, most = -1, 0.0
    for step in np.unique(parts.steps):
        strongest = np.abs(strength[(parts.steps == step) & significant]).max(initial=0)
        if strongest > most:
            best, most = step, strongest
        elif most:
            break
    return significant & (parts.steps == best), parts.steps <= step
