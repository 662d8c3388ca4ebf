"""NumPy's .npy files, of one map or of (time, y, x). Pickled objects are never loaded."""

from functools import partial
from pathlib import Path

import numpy as np

from stereoview.data.formats.packing import unpacked
from stereoview.data.part import Part, plain_grid
from stereoview.errors import DataError
from stereoview.reading import Selection


def describe(path: Path, selection: Selection) -> Part:
    count, rows, columns = _mapped(path).shape
    return Part("value", {}, plain_grid((rows, columns)), count, partial(_read, path.absolute()))


def _mapped(path: Path) -> np.ndarray:
    try:
        stored = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, OverflowError) as error:
        raise DataError(
            f"{path} is not a whole array of plain numbers ({error}). Python objects are never "
            "loaded: save it again with numpy.save(path, array.astype(float))."
        ) from error
    if stored.ndim not in (2, 3) or stored.dtype.kind not in "biuf" or not stored.size:
        raise DataError(
            f"{path} holds {stored.dtype} of shape {stored.shape}. Save numbers over (y, x) or "
            "(time, y, x)."
        )
    return stored.reshape(-1, *stored.shape[-2:]) if stored.ndim == 2 else stored


def _read(path: Path, *window: slice) -> np.ndarray:
    return unpacked(np.array(_mapped(path)[window]), {})
