"""Merging groups of faces, best pair first, along the links between near neighbours."""

import heapq

import numpy as np
from scipy import sparse

from stereoview.analysis.faces.neighbours import nearest, nearest_groups, rank_order, sketched
from stereoview.kernels import kernel

_NEIGHBOURS = 20
_MOST_RANK_ORDER = 14
_RANK_ROUNDS = 6
_FEW = 5  # faces, up to which a group may be strays, and from which it may take them in
_LARGE, _PATIENCE = 64, 0.01  # faces in a group, and the score by which its turn is put back


def members(labels: np.ndarray) -> sparse.csr_array:
    """A row for each label from 0, with ones at its faces."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return members(labels) @ vectors / np.bincount(labels)[:, None].astype(np.float32)


def merged(
    vectors: np.ndarray,
    labels: np.ndarray,
    rivals: sparse.csr_array,
    least_likeness: float,
    fewest: int = 1,
    order: str = "cosine",
) -> np.ndarray:
    """Merge groups while their faces' mean product is high enough, down to `fewest` groups.

    The most alike pair goes first ("cosine": average linkage), or the one that adds least scatter
    ("ward"). With "strays", only a small group joins the larger one that it is most like. With
    "rank-order", those merge that Zhu, Wen and Sun (2011) would merge, nearest first. `rivals` has
    a column for each set of faces that are different people.
    """
    if order == "rank-order" and len(vectors) > 1:
        sketch = sketched(vectors)
        spreads = nearest_groups(sketch, np.arange(len(sketch)), _NEIGHBOURS)[1].mean(axis=1)
    for done in range(len(labels)):
        if (total := labels.max() + 1) <= fewest:
            break
        if order == "rank-order" and done == _RANK_ROUNDS:
            # Each round compares all pairs, and one person's many faces would take hundreds.
            order = "cosine"
        # Lists are made anew among the groups: twenty shots of one pose would fill them.
        centres, sets = means(vectors, labels), members(labels) @ rivals
        if order == "rank-order":
            lists, weights = _by_rank_order(sketch, labels, spreads)
        else:
            lists = nearest(centres, _NEIGHBOURS, by_product=True)
            weights = (
                _of_strays(lists, labels) if order == "strays" else np.ones(lists[:, 1:].shape)
            )
        ends = np.arange(total).repeat(lists.shape[1] - 1), lists[:, 1:].ravel()
        links = sparse.csr_array((weights.ravel(), ends), (total, total))
        links = links.maximum(links.T)
        roots = _merge(
            centres,
            np.bincount(labels),
            (links.indptr.astype(np.int64), links.indices.astype(np.int64), links.data),
            (sets.indptr.astype(np.int64), sets.indices.astype(np.int64), sets.shape[1]),
            float(least_likeness),
            int(total - fewest),
            order == "rank-order",
            order == "ward",
        )
        labels = np.unique(roots, return_inverse=True)[1][labels]
        if labels.max() + 1 == total:
            break
    return labels


def _by_rank_order(
    vectors: np.ndarray, labels: np.ndarray, spreads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Groups that share neighbours, and are closer than their faces' neighbours usually are."""
    lists, gaps = nearest_groups(vectors, labels, _NEIGHBOURS)
    sums, sizes, others = np.bincount(labels, spreads), np.bincount(labels), lists[:, 1:]
    usual = (sums[:, None] + sums[others]) / (sizes[:, None] + sizes[others])
    distances = rank_order(lists)
    return lists, ((distances < _MOST_RANK_ORDER) & (gaps < usual)) / distances


def _of_strays(lists: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One link from each small group, so that it cannot be a bridge between two large ones."""
    sizes = np.bincount(labels)
    fits = (sizes[:, None] <= _FEW) & (sizes[lists[:, 1:]] >= _FEW)
    return (fits & (fits.cumsum(axis=1) == 1)).astype(float)


@kernel
def _merge(
    centres: np.ndarray,
    sizes: np.ndarray,
    links: tuple[np.ndarray, np.ndarray, np.ndarray],
    sets: tuple[np.ndarray, np.ndarray, int],
    least: float,
    merges: int,
    by_weight: bool,
    by_ward: bool,
) -> np.ndarray:
    total = len(centres)
    (link_starts, linked, weights), (set_starts, in_sets, set_count) = links, sets
    # A group is a chain of members, which starts at its root.
    root, last, following = np.arange(total), np.arange(total), np.full(total, -1)
    set_seen, group_seen = np.full(set_count, -1), np.full(total, -1)
    # Merging never raises a score, so an old one is a bound, to be checked when its turn comes.
    queue, turn = [(-np.inf, group) for group in range(total)], 0
    while queue and merges:
        a = heapq.heappop(queue)[1]
        if root[a] != a:
            continue
        turn, member = turn + 1, a
        while member >= 0:
            for k in range(set_starts[member], set_starts[member + 1]):
                set_seen[in_sets[k]] = turn
            member = following[member]
        best, b, member = -np.inf, -1, a
        while member >= 0:
            for k in range(link_starts[member], link_starts[member + 1]):
                other = root[linked[k]]
                if other == a or (weights[k] <= best if by_weight else group_seen[other] == turn):
                    continue
                group_seen[other] = turn
                likeness = np.dot(centres[a], centres[other])
                score = weights[k] if by_weight else likeness
                if by_ward:
                    gap = centres[a] - centres[other]
                    score = -np.dot(gap, gap) / (1 / sizes[a] + 1 / sizes[other])
                if likeness < least or score <= best:
                    continue
                is_rival, theirs = False, other
                while theirs >= 0 and not is_rival:
                    for s in range(set_starts[theirs], set_starts[theirs + 1]):
                        is_rival |= set_seen[in_sets[s]] == turn
                    theirs = following[theirs]
                if not is_rival:
                    best, b = score, other
            member = following[member]
        if b < 0:
            continue
        if queue and -best > queue[0][0]:
            heapq.heappush(queue, (-best, a))
            continue
        if sizes[b] >= _LARGE and sizes[b] > sizes[a]:
            a, b = b, a
        else:
            # A large group is slow to search from, so it waits for the small to come to it.
            is_large = sizes[a] + sizes[b] >= _LARGE
            heapq.heappush(queue, (_PATIENCE * is_large - best, a))
        share = sizes[b] / (sizes[a] + sizes[b])
        for k in range(centres.shape[1]):
            centres[a, k] += share * (centres[b, k] - centres[a, k])
        sizes[a] += sizes[b]
        following[last[a]], last[a], merges = b, last[b], merges - 1
        while b >= 0:
            root[b], b = a, following[b]
    return root
