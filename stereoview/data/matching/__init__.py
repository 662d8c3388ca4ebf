"""Bring another model's field to the observations' cells, frames and units."""

import logging
from typing import Any

import numpy as np
import xarray as xr

from stereoview.data.directions import blending
from stereoview.data.field import DIMS, as_field
from stereoview.data.lazy import MOST_CELLS_IN_MEMORY, is_lazy, observed, values_from
from stereoview.data.matching.cells import cell_matching
from stereoview.data.matching.frames import frame_matching
from stereoview.data.quantity import is_probability, words_of
from stereoview.data.units import conversion, same_units
from stereoview.errors import DataError

log = logging.getLogger(__name__)


def matched(model: Any, truth: xr.DataArray, units: bool = True) -> xr.DataArray:
    """`model` with the coordinates of `truth`, and NaN wherever it does not reach.

    The attributes `matched_cells`, `matched_frames` and `matched_units` say how.
    """
    model = observed(as_field(model))
    cells, frames = cell_matching(model, truth), frame_matching(model, truth)
    converts = units and not is_probability(model) and not is_probability(truth)
    if is_probability(model) and not is_probability(truth):
        _check_event(model, truth)
    factor, offset, how = _units(model, truth) if converts else (1, 0, "not converted")
    factor *= frames.factor
    blended = blending(model, lambda source: lambda at: cells.apply(frames.read(source, at)))

    def read(indices: np.ndarray) -> np.ndarray:
        values = blended(indices)
        return values if (factor, offset) == (1, 0) else values * np.float32(factor) + offset

    unchanged = cells.is_same and frames.is_same and (factor, offset) == (1, 0)
    values = model.variable if unchanged else xr.Variable(DIMS, values_from(read, truth.shape))
    attrs = {
        key: value for key, value in model.attrs.items() if key not in ("stamped", "period_days")
    }
    attrs |= {"matched_cells": cells.how, "matched_frames": frames.how, "matched_units": how}
    if converts and truth.attrs.get("units"):
        attrs["units"] = truth.attrs["units"]
    coords = truth.drop_vars(["lead", "filled", "support"], errors="ignore").coords
    field = xr.DataArray(values, coords, DIMS, model.name, attrs)
    if "lead" in model.coords:
        lead = np.where(frames.first < 0, 0, model.lead.values[frames.first])
        field.coords["lead"] = "time", lead, model.lead.attrs
    if "support" in model.coords:
        field.coords["support"] = matched(model.support.drop_vars("support"), truth, False).variable
    fits = max(truth.size, 0 if unchanged else model.size) <= MOST_CELLS_IN_MEMORY
    return field.load() if fits and not (unchanged and is_lazy(model)) else field


def _check_event(model: xr.DataArray, truth: xr.DataArray) -> None:
    """A probability cannot be converted, so its level is applied to whatever was read."""
    name, own = model.attrs.get("event_variable"), model.attrs.get("event_units")
    wanted = truth.attrs.get("units")
    if name in truth.attrs.get("other_variables", "").split():
        log.warning("The simulation is of %s, and not %s. Add --var %s.", name, truth.name, name)
    elif own and wanted and not same_units({"units": own}, truth.attrs):
        log.warning(
            "The simulation's level is in %s, and the observations are in %s. Check that it was "
            "made from the same quantity.",
            *(own, wanted),
        )


def _units(model: xr.DataArray, truth: xr.DataArray) -> tuple[float, float, str]:
    own, wanted = (str(field.attrs.get("units", "")).strip() for field in (model, truth))
    if not own or not wanted:
        if own or wanted:
            log.warning(
                "The %s no units, so the two are compared as they are, in %s. If that is wrong, "
                "give them with %s.",
                *("simulation states", wanted, "--sim-units")
                if wanted
                else ("observations state", own, "--units"),
            )
        return 1, 0, "not stated, and taken to be the same"
    about = f"{words_of(model)} {words_of(truth)}"
    found = conversion(own, wanted, about)
    if found is None:
        raise DataError(
            f"The simulation is in {own} and the observations in {wanted}, and one cannot be "
            "converted to the other. Choose another variable with --sim-var, or state the "
            "simulation's true units, as in --sim-units kg/m3 (in Python, load's units)."
        )
    if "anomal" in about:  # a difference of one kelvin is one of a degree Celsius
        found = found[0], 0
    steps = [f"times {found[0]:g}"] * (found[0] != 1) + [f"{found[1]:+g}"] * (found[1] != 0)
    return (
        found[0],
        found[1],
        f"from {own} to {wanted}: {', '.join(steps)}" if steps else "the same",
    )
