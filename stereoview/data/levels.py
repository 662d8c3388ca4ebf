"""Choose one index along each dimension that is neither time nor the map's."""

import re
from typing import Any

import numpy as np

from stereoview.data.axes import role_of, surface_index
from stereoview.data.variables import Variable
from stereoview.errors import DataError, SettingError
from stereoview.reading import Selection


def fixed_indices(
    variable: Variable,
    dims: list[str],
    axes: dict[str, Variable],
    selection: Selection,
    needs_frames: bool,
) -> tuple[dict[str, int], dict[str, Any]]:
    """The one index to read along each further dimension, and a note of the level."""
    asked = dict(re.split(r"\s*=+\s*", f"{text.lower()}=")[:2] for text in selection.where or ())
    if unknown := set(asked) - {dim.lower() for dim in dims}:
        raise SettingError(
            f"where cannot choose {unknown.pop()!r} in a grid. It takes NAME=VALUE for a further "
            f"dimension, and {variable.short_name} has {', '.join(dims) or 'none'}."
        )
    fixed, notes, depth = {}, {}, selection.grids.at_depth
    for dim in dims:
        axis = axes[dim] if dim in axes and axes[dim].dims == (dim,) else None
        attrs = axis.attrs if axis else {}
        values = axis.axis() if axis else np.arange(variable.sizes[dim])
        labels = [f"{value:g}" if values.dtype.kind in "iuf" else str(value) for value in values]
        if dim.lower() in asked:
            if asked[dim.lower()] not in map(str.lower, labels):
                raise SettingError(f"{dim} has no {asked[dim.lower()]!r}: {_choices(labels)}.")
            fixed[dim] = [label.lower() for label in labels].index(asked[dim.lower()])
        elif role_of(dim, attrs) == "level" and values.dtype.kind in "iuf":
            # ROMS counts its levels from the sea floor.
            values = values - values[-1] if dim.startswith("s_") and values.max() > 0 else values
            fixed[dim], depth = _level_index(dim, values, attrs, depth), None
            notes["vertical"] = f"{dim} {labels[fixed[dim]]} {attrs.get('units', '')}".strip()
        elif len(values) == 1:
            fixed[dim] = 0
        elif needs_frames:
            needs_frames = False
        else:
            raise DataError(
                f"{variable.short_name or 'The array'} also varies along {dim!r}, which is neither "
                f"time nor depth: {_choices(labels)}. Choose one, as in --where {dim}={labels[0]}."
            )
    if depth is not None:
        raise SettingError(f"{variable.short_name} has no vertical axis. Leave at_depth out.")
    return fixed, notes


def _level_index(dim: str, levels: np.ndarray, attrs: dict[str, Any], depth: float | None) -> int:
    if depth is None:
        return surface_index(levels, attrs)
    distances = np.abs(np.abs(levels) - abs(depth))  # producers differ on which way is positive
    if distances.min() > np.abs(np.diff(levels)).max(initial=1):
        raise SettingError(
            f"at_depth cannot be {depth:g}: {dim} runs from {levels.min():g} to {levels.max():g} "
            f"{attrs.get('units', '')}".strip()
            + "."
        )
    return int(distances.argmin())


def _choices(labels: list[str]) -> str:
    return "it has " + ", ".join(labels if len(labels) <= 8 else [*labels[:6], "...", labels[-1]])
