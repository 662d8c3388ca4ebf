"""Files that each hold one case, or a stack of them: NIfTI, NetCDF, arrays and pictures."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.data.cases import Cases, frames_as_cases, shape_text
from stereoview.data.formats.netcdf import File
from stereoview.data.lazy import frames_of, observed
from stereoview.data.load import read
from stereoview.data.sources import NIFTI, Paths, damaged, find_files, format_of, in_name_order
from stereoview.data.variables import choose
from stereoview.errors import DataError
from stereoview.extras import optional
from stereoview.files import path_of, written_whole

_KEPT_BYTES = 500_000_000


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith(NIFTI)


def case_files(paths: Paths) -> list[Path]:
    """As `find_files`, but a folder with NIfTI files in or under it gives those."""
    named: list[Any] = []
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        inside = path_of(path).rglob("[!.]*") if isinstance(path, str | PathLike) else ()
        named += in_name_order(filter(is_nifti, inside)) or [path]
    return find_files(named)


def read_cases(files: list[Path], reading: dict[str, Any], one_each: bool = False) -> Cases:
    """A case from each file. A lone file is a stack of cases, unless `one_each` is set."""
    if len(files) == 1 and not one_each:
        return _stack_in(files[0], reading)
    each = [_case_in(path, reading) for path in files]
    for path, case in zip(files, each, strict=True):
        case.check_like(each[0], str(path), str(files[0]))
    names = [str(path) for path in files]
    read = _keeping(lambda index: each[index].read(0), each[0].shape)
    return replace(each[0], names=names, read=read, times=None, on_disk=True)


def _case_in(path: Path, reading: dict[str, Any]) -> Cases:
    stack = _stack_in(path, reading)
    if len(stack) == 1:
        return stack
    if len(stack.shape) == 3:
        raise DataError(
            f"{path} holds {len(stack)} volumes. Give it alone, with a label for each, or give "
            "files of one volume each."
        )
    shape = (len(stack), *stack.shape)
    return Cases(shape, [str(path)], lambda _: np.stack([*map(stack.read, range(len(stack)))]))


def _stack_in(path: Path, reading: dict[str, Any]) -> Cases:
    if is_nifti(path):
        return _nifti(path)
    kind = format_of(path)
    if stack := _npy(path) if kind == "npy" else kind == "netcdf" and _netcdf(path, reading):
        return stack
    field, _ = read([path], reading)
    if len(field) > 1:
        return frames_as_cases(field)

    def again(index: int) -> np.ndarray:
        return frames_of(observed(read([path], reading)[0]))[0]

    # Only the grid is held, so that many files need no more memory than one.
    return Cases(field.shape[1:], [str(path)], again, ground=_emptied(field))


def _emptied(field: Any) -> Any:
    return field.copy(deep=False, data=np.broadcast_to(np.float32("nan"), field.shape))


def _numbered(path: Path, count: int) -> list[str]:
    return [f"{path}[{index}]" for index in range(count)] if count > 1 else [str(path)]


def _npy(path: Path) -> Cases | None:
    """A stack of volumes. Arrays of fewer axes are read as fields are."""
    try:
        stored = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, OverflowError):
        return None
    if stored.ndim != 4 or stored.dtype.kind not in "biuf" or not stored.size:
        return None
    return Cases(stored.shape[1:], _numbered(path, len(stored)), lambda at: np.array(stored[at]))


def _netcdf(path: Path, reading: dict[str, Any]) -> Cases | None:
    """Volumes with no axis of time, as they are stored. Anything else is read as a field."""
    file = File(path)
    with file.opened() as root:
        variables = list(file.variables(root))
        try:
            variable, _ = choose(variables, reading.get("var"))
        except DataError as error:
            raise DataError(f"{path}: {error}") from error
    long = {dim: size for dim, size in variable.sizes.items() if size != 1}
    timed = any(v.role == "time" and set(v.dims) & set(long) for v in variables) or "time" in long
    if timed or len(long) not in (3, 4) or set(reading) - {"var"} or 0 in variable.shape:
        return None
    shape = tuple(long.values())[-3:]
    if len(long) == 3:
        return Cases(shape, [str(path)], lambda _: variable.read(..., False).reshape(shape))
    first, count = next(iter(long.items()))

    def volume(index: int) -> np.ndarray:
        key = tuple(index if dim == first else slice(None) for dim in variable.dims)
        return variable.read(key, False).reshape(shape)

    return Cases(shape, _numbered(path, count), volume)


@contextmanager
def _nibabel(path: Path) -> Iterator[Any]:
    nibabel = optional("nibabel", "formats", "NIfTI")
    faults = nibabel.filebasedimages.ImageFileError, nibabel.spatialimages.HeaderDataError
    try:
        yield nibabel
    except DataError:
        raise
    except (*faults, OSError, EOFError, ValueError, zlib.error) as error:
        raise damaged(path, error) from error


def _nifti(path: Path) -> Cases:
    """NIfTI stores x fastest, so its volumes are arrays over (z, y, x) without a copy."""
    with _nibabel(path) as nibabel:
        image = nibabel.load(path, mmap=False)
        if np.prod(image.shape[3:]) > 1:  # or each volume would be unpacked from the file's start
            image = nibabel.load(path, mmap=False, keep_file_open=True)
    stored = image.shape
    if image.get_data_dtype().kind not in "biuf" or len(stored) < 2 or min(stored) < 1:
        raise DataError(f"{path} is not an image of real numbers. Save one number a voxel.")
    if np.prod(stored[4:]) > 1:
        raise DataError(f"{path} is {shape_text(stored)}. Save it with 2, 3 or 4 axes.")
    shape = stored[:2] if stored[2:3] == (1,) else stored[:3]
    count = stored[3] if len(stored) > 3 else 1

    def volume(index: int) -> np.ndarray:
        with _nibabel(path):
            values = image.dataobj[:, :, :, index] if count > 1 else np.asarray(image.dataobj)
        return values.reshape(shape, order="F").T

    read = _keeping(volume, shape[::-1]) if count > 1 else volume
    return Cases(shape[::-1], _numbered(path, count), read, affine=image.affine)


def write_nifti(values: np.ndarray, affine: np.ndarray | None, path: Path) -> None:
    nibabel = optional("nibabel", "formats", "NIfTI")
    with written_whole(path) as scratch:
        nibabel.save(
            nibabel.Nifti1Image(values.T, np.eye(4) if affine is None else affine), scratch
        )


def _keeping(
    read: Callable[[int], np.ndarray], shape: tuple[int, ...]
) -> Callable[[int], np.ndarray]:
    """Keep what was read while it fits, since unpacking is slow. Masks keep only their marks."""
    kept: dict[int, tuple[np.ndarray | None, np.ndarray]] = {}
    size = 0

    def cached(index: int) -> np.ndarray:
        nonlocal size
        if index in kept:
            cells, values = kept[index]
            if cells is None:
                return values
            whole = np.zeros(shape, values.dtype)
            whole.ravel()[cells] = values
            return whole
        values = read(index)
        if size < _KEPT_BYTES:
            marked = values != 0
            if np.count_nonzero(marked) < values.size / 4:
                cells = np.flatnonzero(marked).astype(np.int32)
                kept[index] = cells, values.ravel()[cells]
            else:
                kept[index] = None, values
            size += sum(part.nbytes for part in kept[index] if part is not None)
        return values

    return cached
