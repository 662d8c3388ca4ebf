"""NetCDF 3 and 4, groups included."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import netCDF4
import numpy as np
from xarray.backends.locks import NETCDFC_LOCK

from stereoview.data.cf import describe_file
from stereoview.data.formats.packing import unpacked
from stereoview.data.part import Part
from stereoview.data.sources import damaged
from stereoview.data.variables import Variable
from stereoview.errors import DataError
from stereoview.reading import Selection

# The C library is not thread-safe. xarray holds its own lock only while values are read or
# written, so this one covers the whole of a write. A read takes both, this one first.
# xarray's is really two, which older releases take in either order, so a read takes only one.
LOCK = threading.RLock()


class _WindowsDataset(netCDF4.Dataset):
    """There the C library has paths in the system's code page, and not in UTF-8."""

    __slots__ = ()  # so that `vars` still gives the file's attributes

    def filepath(self, encoding: str | None = "mbcs") -> str:
        return super().filepath(encoding)


def dataset_at(path: Path, mode: Literal["r", "w"] = "r") -> netCDF4.Dataset:
    if sys.platform != "win32":
        return netCDF4.Dataset(path, mode)
    try:
        return _WindowsDataset(path, mode, encoding="mbcs")
    except UnicodeEncodeError:
        raise DataError(
            f"The NetCDF library cannot spell {path} on this system. Use plain letters in the "
            "names of the file and its folders."
        ) from None


def describe(path: Path, selection: Selection) -> Part:
    file = File(path)
    with file.opened() as root:
        if root.data_model.startswith("NETCDF3") and path.stat().st_size < _classic_size(root):
            raise OSError("it is shorter than its header says")
        return describe_file(list(file.variables(root)), vars(root), selection)


class File:
    """Open only while it is read, so that an archive holds no handles and can go to a cluster."""

    def __init__(self, path: Path) -> None:
        self._path, self._root = path.absolute(), None

    @contextmanager
    def opened(self) -> Iterator[netCDF4.Dataset]:
        with LOCK:
            if self._root is not None:
                yield self._root
                return
            try:
                with NETCDFC_LOCK, dataset_at(self._path) as self._root:  # type: ignore[assignment]
                    yield self._root  # type: ignore[misc]
            except (OSError, RuntimeError, UnicodeError) as error:
                raise damaged(self._path, error) from error
            finally:
                self._root = None

    def variables(self, group: Any, prefix: str = "") -> Iterator[Variable]:
        for name, stored in group.variables.items():
            kind, attrs = getattr(stored.dtype, "kind", "O"), vars(stored)
            read = partial(self._read, prefix + name, attrs)
            yield Variable(prefix + name, stored.dimensions, stored.shape, kind, attrs, read)
        for name, inner in group.groups.items():
            yield from self.variables(inner, f"{prefix}{name}/")

    def _read(self, name: str, attrs: dict[str, Any], index: Any, is_axis: bool) -> np.ndarray:
        with self.opened() as root:
            variable = root[name]
            variable.set_auto_maskandscale(False)
            stored = np.atleast_1d(variable[index])
        return unpacked(stored, attrs, is_axis) if stored.dtype.kind in "biuf" else stored


def _classic_size(file: netCDF4.Dataset) -> int:
    """The least size of a classic file. The library reads zeros past the end of a short one."""

    def padded(size: int) -> int:
        return -(-size // 4) * 4

    def attributes_size(owner: Any) -> int:
        sizes = (
            len(v) if isinstance(v, str) else np.asarray(v).nbytes for v in vars(owner).values()
        )
        return sum(12 + padded(len(key)) for key in vars(owner)) + sum(map(padded, sizes))

    entry = 28 if file.data_model == "NETCDF3_CLASSIC" else 32  # its offset takes 4 or 8 bytes
    header = 32 + attributes_size(file) + sum(8 + padded(len(name)) for name in file.dimensions)
    return header + sum(
        entry + padded(len(name)) + 4 * v.ndim + attributes_size(v) + int(v.size) * v.dtype.itemsize
        for name, v in file.variables.items()
    )
