"""Bring another model's field to the observations' frames and units. Both share one grid."""

import logging
import warnings
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.field import as_field, cell_degrees, edges_of, is_placed
from stereoview.data.quantity import is_probability
from stereoview.data.selection import box_text
from stereoview.dates import is_dated, span_text, typical_step
from stereoview.errors import DataError

log = logging.getLogger(__name__)


def matched(model: Any, truth: xr.DataArray) -> xr.DataArray:
    """`model` with the coordinates of `truth`, and NaN in the frames that it does not cover."""
    model = _on_cells(as_field(model), truth)
    frames = _frames(model, truth)
    if not np.array_equal(frames, np.arange(len(model))):
        model = model.isel(time=frames).copy()
        model.values[frames < 0] = np.nan
    field = (
        truth.copy(deep=False, data=model.values)
        .rename(model.name)
        .drop_vars("lead", errors="ignore")
    )
    field.attrs = dict(model.attrs)
    if "lead" in model.coords:
        field.coords["lead"] = "time", np.where(frames < 0, 0, model.lead.values)
    return field if is_probability(field) or is_probability(truth) else _in_units(field, truth)


def _on_cells(model: xr.DataArray, truth: xr.DataArray) -> xr.DataArray:
    """The model's cells under the truth's, where it covers a wider area of the same grid."""
    if is_placed(model) and is_placed(truth):
        window = {}
        for dim, name, size in zip("xy", ("lon", "lat"), cell_degrees(truth), strict=True):
            own, wanted = model[name].values, truth[name].values
            first = int(np.abs(own - wanted[0]).argmin())
            window[dim] = slice(first, first + len(wanted))
            own = own[window[dim]]
            if len(own) != len(wanted) or np.abs(own - wanted).max() > size / 10:
                raise _grids_differ(model, truth)
        return model.isel(window)
    if model.shape[1:] != truth.shape[1:]:
        raise _grids_differ(model, truth)
    return model


def _grids_differ(model: xr.DataArray, truth: xr.DataArray) -> DataError:
    def grid(field: xr.DataArray) -> str:
        place = f" over {box_text(edges_of(field))}" if is_placed(field) else ""
        return f"{field.shape[1]} x {field.shape[2]} cells{place}"

    return DataError(
        f"The simulation has {grid(model)}, and the observations have {grid(truth)}. "
        "Put them on one grid first, for example with xarray's interp_like."
    )


def _frames(model: xr.DataArray, truth: xr.DataArray) -> np.ndarray:
    """For each frame of the truth, the model's frame at the same moment, or -1."""
    own, wanted = model.time.values, truth.time.values
    if not (is_dated(own) and is_dated(wanted)):
        if len(own) != len(wanted):
            raise DataError(
                f"The simulation has {len(own)} frames and the observations have {len(wanted)}, "
                "with no dates to match them by. Give the same number of frames."
            )
        return np.arange(len(own))
    # Monthly and daily means are stamped at the start, middle or end, as each producer likes.
    steps = [typical_step(times) for times in (own, wanted)]
    days = np.array(steps) / np.timedelta64(1, "D")
    unit = "M" if ((days >= 28) & (days <= 31)).all() else "D" if (days == 1).all() else "s"
    periods = [times.astype(f"datetime64[{unit}]").astype(int) for times in (own, wanted)]
    if unit != "s" and all(np.diff(numbers).all() for numbers in periods):
        (own, wanted), steps = periods, [1]
    nearest = np.searchsorted(own[:-1] + np.diff(own) / 2, wanted)
    frames = np.where(2 * np.abs(own[nearest] - wanted) < min(steps), nearest, -1)
    if (frames < 0).all():
        raise DataError(
            f"The simulation ({span_text(model.time.values)}) has no frame at the time of an "
            f"observation ({span_text(truth.time.values)}). Give a run over the same dates."
        )
    return frames


def _in_units(model: xr.DataArray, truth: xr.DataArray) -> xr.DataArray:
    own, wanted = (str(field.attrs.get("units", "")).strip() for field in (model, truth))
    if own == wanted or not own or not wanted:
        return model
    import pint

    with warnings.catch_warnings(action="ignore"):  # about plotting, which is not used
        from cf_xarray.units import units  # reads CF's spellings, and is slow to import

    try:
        source, target = units.Unit(own), units.Unit(wanted)
    except Exception:  # its parser raises many kinds of error on free text
        log.warning(
            "The simulation is in %r and the observations in %r, which cannot be converted, so "
            "their numbers are compared as they are. Give the simulation's units with --sim-units.",
            *(own, wanted),
        )
        return model
    try:
        values = units.Quantity(model.values, source).m_as(target)
    except pint.DimensionalityError:
        raise DataError(
            f"The simulation is in {own} and the observations in {wanted}, which measure different "
            f"things. Choose another variable with --sim-var, or if their numbers do compare, add "
            f"--sim-units '{wanted}'."
        ) from None
    return model.copy(deep=False, data=values.astype(np.float32)).assign_attrs(units=wanted)
