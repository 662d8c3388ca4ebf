"""A field's values may be in memory, or be read or worked out as they are asked for."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

# Gives the frames with some ascending indices, as an array over (time, y, x).
Reader = Callable[[np.ndarray], np.ndarray]

MOST_CELLS_IN_MEMORY = 100_000_000
_BLOCK_CELLS = 8_000_000
_REMEMBERED_BYTES = 100_000_000


def is_lazy(field: xr.DataArray) -> bool:
    return not field.variable._in_memory


def blocks(count: int, frame_cells: int) -> list[np.ndarray]:
    """Frame indices, in runs that are small enough to work on at once."""
    return np.split(np.arange(count), range(0, count, max(_BLOCK_CELLS // frame_cells, 1))[1:])


def values_from(read: Reader, shape: tuple[int, ...], dtype: type = np.float32) -> Any:
    """Values for a DataArray, which call `read` for the frames that are used."""
    return indexing.LazilyIndexedArray(_OnDemand(read, shape, np.dtype(dtype)))


class _OnDemand(BackendArray):
    def __init__(self, read: Reader, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._read, self.shape, self.dtype = read, shape, dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._part)

    def _part(self, key: tuple[Any, ...]) -> np.ndarray:
        frames, within = np.arange(self.shape[0])[key[0]], (slice(None), *key[1:])
        runs = blocks(frames.size, self.shape[1] * self.shape[2])
        if len(runs) == 1 and frames.size:
            whole = self._read(frames.ravel())
            # A view of a few cells would keep all the others in memory.
            part = whole[within].copy() if whole[within].size < whole.size else whole[within]
            return part if frames.ndim else part[0]
        one = np.broadcast_to(0, (1, *self.shape[1:]))[within]
        values = np.empty((len(frames), *one.shape[1:]), self.dtype)
        for run in filter(len, runs):
            values[run[0] : run[-1] + 1] = self._read(frames[run])[within]
        return values

    def __deepcopy__(self, memo: object) -> "_OnDemand":
        return self  # nothing here can be written to


class Frames:
    """A lazy field's frames by index or slice, with the latest few remembered."""

    def __init__(self, variable: xr.Variable) -> None:
        self._variable, self.shape = variable, variable.shape
        self._recent: OrderedDict[int, np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        for run in blocks(len(self), self.shape[1] * self.shape[2]):
            yield from self[run]

    def __getitem__(self, frames: Any) -> np.ndarray:
        if not isinstance(frames, int | np.integer):
            return self._variable[frames].values
        index = range(len(self))[frames]
        with self._lock:
            frame = self._recent.pop(index, None)
        frame = self._variable[index].values if frame is None else frame
        with self._lock:
            self._recent[index] = frame
            while len(self._recent) > max(_REMEMBERED_BYTES // frame.nbytes, 1):
                self._recent.popitem(last=False)
        return frame

    def __reduce__(self) -> tuple[type, tuple[xr.Variable]]:
        return Frames, (self._variable,)


def frames_of(field: xr.DataArray) -> np.ndarray | Frames:
    """Index this by frame in place of `field.values`, which would read a whole archive."""
    return Frames(field.variable) if is_lazy(field) else field.values


def derived(field: xr.DataArray, read: Reader) -> xr.DataArray:
    """`field` with the values that `read` gives, as lazy as it was."""
    result = field.copy(deep=False, data=values_from(read, field.shape))
    return result if is_lazy(field) else result.load()


def remembering(field: xr.DataArray) -> xr.DataArray:
    """`field`, whose latest frames are read once for all the views that are taken of it."""
    frames = frames_of(field)

    def read(at: np.ndarray) -> np.ndarray:
        # One frame is not copied, so whoever else remembers it takes no more memory.
        return frames[at[0]][None] if len(at) == 1 else np.stack([frames[i] for i in at])

    return derived(field, read) if is_lazy(field) else field


def observed(field: xr.DataArray) -> xr.DataArray:
    """`field` with its gap-filled cells missing again. Scores, fits and tracks start here."""
    if "filled" not in field.coords:
        return field
    values, filled = frames_of(field), frames_of(field.filled)
    return derived(
        field.drop_vars("filled"), lambda at: np.where(filled[at], np.float32("nan"), values[at])
    )
