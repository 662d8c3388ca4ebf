"""Lay groups of pictures out in a room: like ones together, and none over another."""

from typing import NamedTuple

import numpy as np

from stereoview.analysis.arranging import Items, layout_of
from stereoview.app.exhibits.photos.selection import MOST_PICTURES, Selection

_GRID = np.array([140, 90])  # the places that a group's corner may take
_SAMPLE = 12  # pictures that stand for a group
_LARGEST, _SMALLEST_NAMED = 300, 60  # pitches, in the page's units
_LABEL = np.array([200, 30])
_GAP = 18


class Packing(NamedTuple):
    """In pixels, from the room's corner."""

    corners: np.ndarray  # of each group's label, which its pictures lie under
    sizes: np.ndarray
    columns: np.ndarray
    counts: np.ndarray  # of the pictures shown
    pitch: float
    label: float  # its height


def wanted_places(selection: Selection) -> np.ndarray:
    """For each group: across, down and away, from 0 to 1. Time runs to the right where it can."""
    count = len(selection.groups)
    if count == 1:
        return np.full((1, 3), 0.5)
    samples = [selection.shelf.some(photos, _SAMPLE) for photos in selection.groups]
    sizes, every = np.array([*map(len, samples)]), np.concatenate(samples)
    means = np.repeat(np.eye(count) / sizes, sizes, axis=0)
    apart = means.T @ selection.grouping.between(every, every) @ means
    np.fill_diagonal(apart, 0)
    places = layout_of(Items.of_distances(apart)).places
    places *= np.where(np.arange(count) @ places < 0, -1, 1)
    # Halfway to their ranks, so that one far group does not press the others together.
    ranks = places.argsort(axis=0, kind="stable").argsort(axis=0) / (count - 1)
    spans = np.ptp(places, axis=0)
    spread = (ranks + (places - places.min(axis=0)) / np.where(spans, spans, 1)) / 2
    return np.where(spans > 1e-3 * spans.max(), spread, 0.5)


def shares_of(sizes: np.ndarray) -> np.ndarray:
    """How many pictures each group shows: all if they fit, or else by the root of its size.

    Examples
    --------
    >>> shares_of(np.array([1, 20, 3])).tolist(), shares_of(np.array([1, 100, 900])).tolist()
    ([1, 20, 3], [1, 32, 96])
    """
    scales = np.geomspace(1e-2, MOST_PICTURES, 400)[:, None]
    counts = np.clip((scales * np.sqrt(sizes)).astype(int), 1, sizes)
    return counts[counts.sum(axis=1) <= MOST_PICTURES][-1]


def packed(sizes: np.ndarray, wanted: np.ndarray, room: np.ndarray, unit: float) -> Packing:
    """With the largest pictures for which every group finds a place."""
    counts = shares_of(sizes)
    columns = np.ceil(np.sqrt(counts * max(room[0] / room[1], 1) ** 0.5)).astype(int)
    columns = np.ceil(counts / np.ceil(counts / columns)).astype(int)
    # A group that is shown only in part fills its last row.
    columns = np.where(counts < sizes, np.minimum(np.maximum(columns, 3), sizes), columns)
    counts = np.where(counts < sizes, np.maximum(counts // columns, 1) * columns, counts)
    shapes = np.column_stack([columns, np.ceil(counts / columns)])
    pitch = min(float(np.sqrt(0.62 * room.prod() / shapes.prod(axis=1).sum())), _LARGEST * unit)
    while True:
        scale = min(unit, pitch / _SMALLEST_NAMED)
        label = scale * _LABEL
        boxes = np.maximum(shapes * pitch + (0, label[1]), label)
        cells = np.ceil((boxes + _GAP * scale) / room * _GRID).astype(int)
        if (corners := _placed(cells, wanted, room)) is not None:
            corners = (corners + cells / 2) * room / _GRID - boxes / 2
            return Packing(corners, boxes, columns, counts, pitch, label[1])
        pitch *= 0.95


def _placed(cells: np.ndarray, wanted: np.ndarray, room: np.ndarray) -> np.ndarray | None:
    """The largest first, each in the free place that is nearest to where it wants to be."""
    if (cells > _GRID).any():
        return None
    corners, order = np.zeros_like(cells), np.argsort(-cells.prod(axis=1), kind="stable")
    for done, group in enumerate(order):
        slack = _GRID - cells[group]
        x, y = ((np.arange(slack[i] + 1) - wanted[group, i] * slack[i]) for i in (0, 1))
        cost = np.hypot(x[:, None] * room[0] / _GRID[0], y * room[1] / _GRID[1])
        for other in order[:done]:
            low, high = (
                np.maximum(corners[other] - cells[group] + 1, 0),
                corners[other] + cells[other],
            )
            cost[low[0] : high[0], low[1] : high[1]] = np.inf
        if np.isinf(cost.min()):
            return None
        corners[group] = np.unravel_index(cost.argmin(), cost.shape)
    return corners
