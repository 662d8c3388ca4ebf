"""Blur maps that have gaps, at every scale at once, and read them between their cells.

A stack is a float32 array over (y, x, layer).
"""

import numpy as np

from stereoview.kernels import kernel

_ENOUGH = 0.25  # where less of a neighbourhood is known, a wider one makes up the rest


def rung_of(blur: float) -> float:
    """The place on a `Ladder` of a blur, given as a standard deviation in cells.

    Examples
    --------
    >>> [rung_of(blur) for blur in (0, 0.5, 1, 8)]
    [0.0, 0.5, 1.0, 4.0]
    """
    return float(blur if blur <= 1 else 1 + np.log2(blur))


def blur_of(rung: float) -> float:
    return float(rung if rung <= 1 else 2 ** (rung - 1))


def stacked(*layers: np.ndarray) -> np.ndarray:
    return np.stack(layers, axis=-1, dtype=np.float32)


class Ladder:
    """Weighted means of a stack over about 0, 1, 2, 4, ... cells. Gaps take the wider means.

    The stack's last layer holds the weights, from 0 to 1, and the others are already multiplied
    by them. It is overwritten. When read, the last layer gives the share of the neighbourhood that
    was known.
    """

    def __init__(self, stack: np.ndarray) -> None:
        self._rungs = [stack, softened(stack, 1)]
        while max(self._rungs[-1].shape[:2]) > 2:
            self._rungs.append(softened(np.ascontiguousarray(self._rungs[-1][::2, ::2]), 1))
        top = self._rungs[-1].sum(axis=(0, 1), keepdims=True)
        wider = top / max(top[0, 0, -1], np.float32(1e-30))
        for rung in reversed(range(len(self._rungs))):
            _complete(self._rungs[rung], wider, 0.5 if rung else 1.0)
            wider = self._rungs[rung]
        self.unblurred = stack
        self.nbytes = sum(rung.nbytes for rung in self._rungs)

    def __len__(self) -> int:
        return len(self._rungs)

    def at(self, rung: float, places: np.ndarray) -> np.ndarray:
        """The layers, shape (N, layer), at (N, 2) rows and columns."""
        rung = min(rung, len(self) - 1)
        lower = int(rung)
        values = read(self._rungs[lower], places, 1 / max(blur_of(lower), 1))
        if rung > lower:
            values += np.float32(rung - lower) * (self.at(lower + 1, places) - values)
        return values


def places_of(shape: tuple[int, ...], stride: int = 1) -> np.ndarray:
    """Rows and columns over (y, x, 2), `stride` apart, that reach the grid's last or beyond."""
    counts = [-(-(size - 1) // stride) + 1 for size in shape]
    places = np.empty((*counts, 2), np.float32)
    places[..., 0] = stride * np.arange(counts[0])[:, None]
    places[..., 1] = stride * np.arange(counts[1])
    return places


def stride_for(blur: float) -> int:
    """How far apart a map with this blur can be read, and `enlarged` without loss."""
    return 2 ** max(int(rung_of(blur)) - 1, 0)


def blurred(image: np.ndarray, known: np.ndarray, blur: float) -> np.ndarray:
    """A map's mean over the `known` cells within about `blur` cells of each."""
    places = places_of(image.shape, stride_for(blur))
    means = Ladder(stacked(np.where(known, image, 0), known)).at(
        rung_of(blur), places.reshape(-1, 2)
    )
    return enlarged(means.reshape(places.shape), stride_for(blur), *image.shape)[..., 0]


@kernel
def softened(stack: np.ndarray, times: int) -> np.ndarray:
    """Blur by the binomial 1 4 6 4 1, whose variance is one cell. Beyond the edge is zero."""
    height, width, layers = stack.shape
    size = width * layers
    rows = stack.reshape(height, size)
    line = np.zeros(size + 4 * layers, np.float32)
    middle = line[2 * layers : 2 * layers + size]
    taps = np.array([1, 4, 6, 4, 1], np.float32) / np.float32(16)
    for _ in range(times):
        result = np.zeros((height, size), np.float32)
        for y in range(height):
            middle[:] = 0
            for row in range(max(y - 2, 0), min(y + 3, height)):
                tap, source = taps[row - y + 2], rows[row]
                for x in range(size):
                    middle[x] += tap * source[x]
            for offset in range(5):
                tap, source, target = taps[offset], line[offset * layers :], result[y]
                for x in range(size):
                    target[x] += tap * source[x]
        rows = result
    return rows.reshape(height, width, layers)


@kernel
def _between(place: float, size: int) -> tuple[int, int, np.float32]:
    """The cells either side of a place, and the share of the second. Edges are held."""
    place = min(max(place, 0.0), size - 1.0)
    first = int(place)
    return first, min(first + 1, size - 1), np.float32(place - first)


@kernel
def _read_one(stack: np.ndarray, y: float, x: float, into: np.ndarray, index: int) -> None:
    top, bottom, down = _between(y, stack.shape[0])
    left, right, across = _between(x, stack.shape[1])
    for layer in range(stack.shape[2]):
        a, b = stack[top, left, layer], stack[top, right, layer]
        c, d = stack[bottom, left, layer], stack[bottom, right, layer]
        upper, lower = a + across * (b - a), c + across * (d - c)
        into[index, layer] = upper + down * (lower - upper)


@kernel
def read(stack: np.ndarray, places: np.ndarray, scale: float) -> np.ndarray:
    """Interpolate a stack at (N, 2) rows and columns, each multiplied by `scale`."""
    values = np.empty((len(places), stack.shape[2]), np.float32)
    for index in range(len(places)):
        _read_one(stack, places[index, 0] * scale, places[index, 1] * scale, values, index)
    return values


@kernel
def enlarged(stack: np.ndarray, stride: int, height: int, width: int) -> np.ndarray:
    """Interpolate a stack whose cells lie `stride` apart, to every cell of a grid."""
    layers = stack.shape[2]
    wide = np.empty((len(stack), width * layers), np.float32)
    for x in range(width):
        left, right, across = _between(x / stride, stack.shape[1])
        for y in range(len(stack)):
            for layer in range(layers):
                first = stack[y, left, layer]
                wide[y, x * layers + layer] = first + across * (stack[y, right, layer] - first)
    result = np.empty((height, width * layers), np.float32)
    for y in range(height):
        top, bottom, down = _between(y / stride, len(stack))
        upper, lower, target = wide[top], wide[bottom], result[y]
        for x in range(width * layers):
            target[x] = upper[x] + down * (lower[x] - upper[x])
    return result.reshape(height, width, layers)


@kernel
def _complete(stack: np.ndarray, wider: np.ndarray, scale: float) -> None:
    """Divide the layers by their weights, and fill in from the wider means."""
    last = stack.shape[2] - 1
    fallback = np.empty((1, last + 1), np.float32)
    for y in range(stack.shape[0]):
        for x in range(stack.shape[1]):
            weight = stack[y, x, last]
            if weight == 1:
                continue
            if weight >= _ENOUGH:
                for layer in range(last):
                    stack[y, x, layer] /= weight
            else:
                _read_one(wider, y * scale, x * scale, fallback, 0)
                for layer in range(last):
                    own = stack[y, x, layer] - weight * fallback[0, layer]
                    stack[y, x, layer] = fallback[0, layer] + own / _ENOUGH
