"""Join any number of photos into one tree, in time that grows with their number."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from stereoview.analysis.photos.likeness import Likeness
from stereoview.analysis.series.trees import joined

USUAL_CUT = 1.0
_TOP, _BLOCK = 1200, 400


def linkage_of_photos(likeness: Likeness) -> np.ndarray:
    """Average linkage, in which every photo is a leaf.

    A large collection is parted at its widest gaps into blocks, which are joined one by one. The
    nearest of those merges are kept, and a photo from each group that they leave is joined above.
    A random sample would lose the events that have only a few photos.
    """
    every = np.arange(len(likeness))
    merges, tops = np.empty((0, 3)), every
    if len(every) > _TOP:
        merges = np.concatenate([_merges(likeness, rows) for rows in _blocks(likeness, every)])
        merges = merges[np.argsort(merges[:, 2], kind="stable")][: len(every) - _TOP]
        tops = _representatives(likeness, merges)
    merges = np.concatenate([merges, _merges(likeness, tops)])
    merges[:, 2] = np.maximum.accumulate(merges[:, 2])
    return _linkage(merges)


def _merges(likeness: Likeness, rows: np.ndarray) -> np.ndarray:
    """For each merge in order, a photo from either side and the distance."""
    if len(rows) < 2:
        return np.empty((0, 3))
    linkage = joined(_distances(likeness.take(rows)), "average")
    members = rows.tolist()
    for first in linkage[:, 0].astype(int).tolist():
        members.append(members[first])
    return np.column_stack([np.array(members)[linkage[:, :2].astype(int)], linkage[:, 2]])


def _distances(likeness: Likeness) -> np.ndarray:
    """A photo with no time or place is like those of many events, and would tie them together.

    So here it takes what it lacks from the photo most like it, if one is near.
    """
    every, traits = np.arange(len(likeness)), likeness.traits
    distances = likeness.between(every, every)
    judged, sources = _without_lost_tags(likeness, distances), np.column_stack([every, every])
    for source, known, weight in zip(sources.T, traits.known.T, likeness.weights, strict=False):
        if weight and known.any():
            apart = judged[~known][:, known]
            near = apart.min(axis=1) < USUAL_CUT
            source[every[~known][near]] = every[known][apart.argmin(axis=1)[near]]
    changed = np.flatnonzero((every != sources.T).any(axis=0))
    if changed.size:
        seconds, points = traits.seconds[sources[:, 0]], traits.points[sources[:, 1]]
        filled = replace(likeness, traits=replace(traits, seconds=seconds, points=points))
        distances[changed] = filled.between(changed, every)
        distances[:, changed] = distances[changed].T
    return distances


def _without_lost_tags(likeness: Likeness, distances: np.ndarray) -> np.ndarray:
    """What strips a photo of its time strips it of its tags, so their absence says nothing."""
    traits, weights = likeness.traits, likeness.weights
    if not (weights[4] and weights[2:4].any()):
        return distances
    bare = np.flatnonzero(np.isnan(traits.seconds) & traits.untagged)
    blind, judged = replace(likeness, weights=weights * [1, 1, 1, 1, 0]), distances.copy()
    judged[bare] = blind.between(bare, np.arange(len(traits)))
    return judged


def _blocks(likeness: Likeness, rows: np.ndarray) -> Iterator[np.ndarray]:
    if len(rows) <= _BLOCK:
        yield rows
        return
    keys = _keys(likeness, rows)
    order = np.argsort(keys, kind="stable")
    if not 0 < (at := int(np.isfinite(keys).sum())) < len(rows):
        quarter = len(rows) // 4
        at = quarter + 1 + int(np.diff(keys[order][quarter:-quarter]).argmax())
    for part in np.split(rows[order], [at]):
        yield from _blocks(likeness, part)


def _keys(likeness: Likeness, rows: np.ndarray) -> np.ndarray:
    """A line along which like photos lie together. It is NaN for those that cannot be on it."""
    traits, weights = likeness.traits, likeness.weights
    known = traits.known[rows]
    weights = weights * [*known.any(axis=0), 1, 1, 1]
    if weights[0] >= weights.max() / 2:
        return traits.seconds[rows]
    if weights[1] >= weights.max() / 2 and not known[:, 1].all():
        return traits.points[rows, 0]
    from_any = likeness.between(rows[:1], rows)[0]
    from_one_end = likeness.between(rows[[from_any.argmax()]], rows)[0]
    return from_one_end - likeness.between(rows[[from_one_end.argmax()]], rows)[0]


def _representatives(likeness: Likeness, merges: np.ndarray) -> np.ndarray:
    """Of each group's photos that have a time and a place, the one whose time is in the middle."""
    sets = DisjointSet(range(len(likeness)))
    for a, b in merges[:, :2].astype(int).tolist():
        sets.merge(a, b)
    groups = np.array([sets[photo] for photo in range(len(likeness))])
    ranks = np.argsort(np.argsort(likeness.traits.seconds, kind="stable"))
    off_middle = np.abs(ranks - np.bincount(groups, ranks)[groups] / np.bincount(groups)[groups])
    order = np.lexsort((off_middle, -likeness.traits.known.sum(axis=1), groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _linkage(merges: np.ndarray) -> np.ndarray:
    count = len(merges) + 1
    sets, nodes, rows = DisjointSet(range(count)), [*range(count)], []
    for node, (a, b, height) in enumerate(merges.tolist(), count):
        a, b = sets[int(a)], sets[int(b)]
        children = nodes[min(a, b)], nodes[max(a, b)]
        sets.merge(a, b)
        nodes[sets[a]] = node
        rows.append((*children, height, sets.subset_size(a)))
    return np.array(rows, float).reshape(-1, 4)
