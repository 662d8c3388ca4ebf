"""Lay a model's cells on the observations': averaged where finer, interpolated where coarser."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.axes import wrapped
from stereoview.data.field import cell_degrees, edges_of, is_placed
from stereoview.data.selection import box_text
from stereoview.errors import DataError

_LEAST_COVER = 0.499  # of a cell's weight must come from cells where the model has a value


@dataclass(frozen=True, eq=False)
class CellMatching:
    how: str
    window: tuple[slice, slice] = (slice(None), slice(None))
    weights: tuple[Any, Any] | None = None  # sparse, (truth's, window's), for rows and for columns
    is_same: bool = False

    def apply(self, frames: np.ndarray) -> np.ndarray:
        frames = frames[:, *self.window]
        if self.weights is None:
            return frames
        seen = ~np.isnan(frames)
        total, cover = (self._weighed(part) for part in (np.where(seen, frames, 0), seen))
        blank = np.full(total.shape, np.nan, np.float32)
        return np.divide(total, cover, blank, where=cover >= _LEAST_COVER)

    def _weighed(self, frames: np.ndarray) -> np.ndarray:
        for axis, weights in enumerate(self.weights or (), 1):
            along = np.moveaxis(frames, axis, 0)
            weighed = weights @ along.reshape(len(along), -1)
            frames = np.moveaxis(weighed.reshape(-1, *along.shape[1:]), 0, axis)
        return frames


def cell_matching(model: xr.DataArray, truth: xr.DataArray) -> CellMatching:
    if not (is_placed(model) and is_placed(truth)):
        if model.shape[1:] != truth.shape[1:]:
            raise DataError(
                f"The simulation has {_grid_text(model)}, and the observations have "
                f"{_grid_text(truth)}. Without longitudes and latitudes on both sides they must be "
                "the same size; --extent places a picture or an array."
            )
        return CellMatching("cell for cell", is_same=True)

    sizes, wanted_sizes = cell_degrees(model)[::-1], cell_degrees(truth)[::-1]
    lon = model.lon.values
    own = model.lat.values, lon
    wanted = truth.lat.values, wrapped(truth.lon.values, (lon[0] + lon[-1]) / 2)
    window = [*map(_slice_for, own, wanted, wanted_sizes)]
    if window[0] and window[1]:
        return CellMatching(
            "the same", (window[0], window[1]), None, model.shape[1:] == truth.shape[1:]
        )

    # A station is a point, whatever size its cell is drawn.
    is_finer = [
        len(w) > 1 and s < 0.9 * ws for w, s, ws in zip(wanted, sizes, wanted_sizes, strict=True)
    ]
    around = len(lon) * sizes[1] > 360 - sizes[1] / 2
    weights = [
        _weights(own[axis], sizes[axis], wanted[axis], wanted_sizes[axis] * is_finer[axis], wraps)
        for axis, wraps in enumerate((False, around))
    ]
    if not all((part.sum(axis=1) >= _LEAST_COVER).any() for part in weights):
        raise DataError(
            f"The simulation ({_grid_text(model)}) does not cover the observations "
            f"({_grid_text(truth)}). Give a run over the same area."
        )
    rows, columns = (slice(part.indices.min(), part.indices.max() + 1) for part in weights)
    verb = "averaged by area" if any(is_finer) else "interpolated"
    how = "{} from cells of {:.3g} x {:.3g} degrees to {:.3g} x {:.3g}".format(
        verb, *sizes[::-1], *wanted_sizes[::-1]
    )
    return CellMatching(how, (rows, columns), (weights[0][:, rows], weights[1][:, columns]))


def _slice_for(own: np.ndarray, wanted: np.ndarray, size: float) -> slice | None:
    """The model's cells that are the very ones wanted, if it has them all."""
    first = int(np.abs(own - wanted[0]).argmin())
    part = own[first : first + len(wanted)]
    same = len(part) == len(wanted) and np.abs(part - wanted).max() <= size / 50
    return slice(first, first + len(wanted)) if same else None


def _weights(own: np.ndarray, size: float, wanted: np.ndarray, width: float, wraps: bool) -> Any:
    """By overlap with cells of some `width`; or, if that is 0, linear between the neighbours."""
    from scipy.sparse import csr_array

    places = (wanted - own[0]) / size  # in the model's cells
    if width:
        half = width / size / 2
        cells = np.floor(places - half + 0.5)[:, None] + np.arange(int(2 * half) + 2)
        ends = np.clip(
            cells[..., None] + (-0.5, 0.5), *((places + h)[:, None, None] for h in (-half, half))
        )
        shares = np.diff(ends)[..., 0] / (2 * half)
    else:
        cells = np.floor(places)[:, None] + np.arange(2)
        shares = 1 - np.abs(cells - places[:, None])
    cells = cells.astype(int) % len(own) if wraps else cells.astype(int)
    used = (shares > 1e-4) & (cells >= 0) & (cells < len(own))
    return csr_array((shares[used], (np.nonzero(used)[0], cells[used])), (len(wanted), len(own)))


def _grid_text(field: xr.DataArray) -> str:
    place = f" over {box_text(edges_of(field))}" if is_placed(field) else ""
    return f"{field.shape[1]} x {field.shape[2]} cells{place}"
