"""Each face's nearest faces, and the rank-order distance between them."""

import numpy as np

from stereoview.kernels import kernel

MOST_EXACT = 2048  # faces; no array of all pairs is made for more
_SKETCHED = 96  # dimensions in which more faces than that are searched


def nearest(vectors: np.ndarray, count: int, *, by_product: bool = False) -> np.ndarray:
    """For each row, itself and then the `count` nearest others, or those of greatest product."""
    total, vectors = len(vectors), sketched(vectors)
    handicap = np.einsum("ij,ij->i", vectors, vectors) * (0 if by_product else 0.5)
    lists = np.empty((total, min(count + 1, total)), np.int64)
    rows = max(MOST_EXACT**2 // total, 1)
    for start in range(0, total, rows):
        _best(vectors[start : start + rows] @ vectors.T, handicap, start, lists)
    return lists


def sketched(vectors: np.ndarray) -> np.ndarray:
    """Many rows in their main dimensions alone."""
    if len(vectors) <= MOST_EXACT:
        return vectors
    sample = vectors[:: len(vectors) // MOST_EXACT]
    return vectors @ np.linalg.eigh(sample.T @ sample)[1][:, -_SKETCHED:]


def nearest_groups(
    vectors: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Lists like `nearest`'s among groups of unit rows, by their closest pairs; and those gaps."""
    total, order = labels.max() + 1, np.argsort(labels, kind="stable")
    lists = np.empty((total, min(count + 1, total)), np.int64)
    products = np.empty(lists.shape, np.float32)
    begun, carried = -1, np.empty(0)
    for rows in np.array_split(order, -(-(len(order) ** 2) // MOST_EXACT**2)):
        first, last = labels[rows[[0, -1]]].tolist()
        closest = np.full((last - first + 1, total), -np.inf, np.float32)
        if first == begun:  # in the block before
            closest[0] = carried
        _closest(vectors[rows] @ vectors.T, labels[rows] - first, labels, closest)
        _best(closest, np.zeros(total, np.float32), first, lists)
        products[first : last + 1] = np.take_along_axis(closest, lists[first : last + 1], axis=1)
        begun, carried = last, closest[-1]
    return lists, np.sqrt(np.maximum(2 - 2 * products[:, 1:], 0))


def rank_order(lists: np.ndarray) -> np.ndarray:
    """The distance of Zhu, Wen and Sun (2011) from each face to the others in its list.

    `lists` is what `nearest` gives. A face that a list lacks ranks just past its end.

    Examples
    --------
    >>> rank_order(nearest(np.array([[0.0], [1], [3], [7]]), 3))[3].tolist()  # to 3, 1 and 0
    [9.0, 5.5, 4.0]
    """
    return _rank_order(lists)


@kernel
def _rank_order(lists: np.ndarray) -> np.ndarray:
    total, length = lists.shape
    distances = np.empty((total, length - 1))
    from_a, from_b = np.full(total, length), np.full(total, length)
    for a in range(total):
        for rank in range(length):
            from_a[lists[a, rank]] = rank
        for place in range(1, length):
            b = lists[a, place]
            for rank in range(length):
                from_b[lists[b, rank]] = rank
            both_ways = 0
            for rank in range(length):
                both_ways += from_b[lists[a, rank]] * (rank <= place)
                both_ways += from_a[lists[b, rank]] * (rank <= from_b[a])
            distances[a, place - 1] = both_ways / min(place, from_b[a])
            for face in lists[b]:
                from_b[face] = length
        for face in lists[a]:
            from_a[face] = length
    return distances


@kernel
def _closest(products: np.ndarray, ours: np.ndarray, theirs: np.ndarray, best: np.ndarray) -> None:
    for row in range(len(ours)):
        own = best[ours[row]]
        for column in range(len(theirs)):
            own[theirs[column]] = max(own[theirs[column]], products[row, column])


@kernel
def _best(products: np.ndarray, handicap: np.ndarray, start: int, lists: np.ndarray) -> None:
    last = lists.shape[1] - 1
    for row in range(len(products)):
        best, scores = lists[start + row], np.full(last + 1, -np.inf)
        best[0], scores[0] = start + row, np.inf
        for other in range(len(handicap)):
            score = products[row, other] - handicap[other]
            if score > scores[last] and other != start + row:
                place = last
                while score > scores[place - 1]:
                    best[place], scores[place] = best[place - 1], scores[place - 1]
                    place -= 1
                best[place], scores[place] = other, score
