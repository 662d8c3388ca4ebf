"""What the picks in a frame do: start objects, or say which to follow after a break."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from scipy import ndimage

from stereoview.analysis.events import MEMORY
from stereoview.analysis.tracking.following import Outcome
from stereoview.analysis.tracking.sighting import Body, Frame, Sighting
from stereoview.analysis.tracking.watching import with_bystanders
from stereoview.data.quantity import Quantity, number_text
from stereoview.errors import SettingError


def largest_object(field: xr.DataArray, level: float) -> tuple[int, np.ndarray]:
    """The fullest frame, and the cells of its largest object."""
    quantity = Quantity(field)
    fullest = quantity.fullest_frame(level, np.ones(len(field), bool))
    cells = _object_over(quantity.frames[fullest], level, np.True_)
    if cells is None:
        raise SettingError(f"Nothing reaches the level {number_text(level)}. Lower it.")
    return fullest, cells


def beginning(frames: Any, level: float, frame: int, cells: np.ndarray) -> tuple[int, np.ndarray]:
    """The first frame and cells of an object, traced back by overlap and through brief cloud."""
    for earlier in reversed(range(frame)):
        values = frames[earlier]
        if (before := _object_over(values, level, cells)) is not None:
            frame, cells = earlier, before
        elif frame - earlier > MEMORY or np.isnan(values[cells]).mean() < 0.5:
            break
    return frame, cells


def deepest(cells: np.ndarray) -> np.ndarray:
    """The row and column that lie furthest inside."""
    depth = ndimage.distance_transform_edt(np.pad(cells, 1))
    return np.subtract(np.unravel_index(depth.argmax(), depth.shape), 1)


def _object_over(values: np.ndarray, level: float, cells: Any) -> np.ndarray | None:
    """The object that covers the most of some cells."""
    labels = ndimage.label(values >= np.float32(level), np.ones((3, 3)))[0]
    covering = labels[cells & (labels > 0)]
    return labels == np.bincount(covering).argmax() if covering.size else None


def after_picks(
    bodies: list[Body],
    outcomes: list[Outcome],
    cells: list[tuple[int, int]],
    frame: Frame,
    numbers: Iterator[int],
) -> tuple[list[Body], list[Outcome]]:
    """The bodies and outcomes of a frame, once the user has pointed at some of its cells.

    A pick on a followed object keeps it, and drops the pieces parted from it that are not picked.
    A pick elsewhere moves the nearest object that has just broken, or else starts a new one.
    """
    sighting = Sighting(frame, frame.window, bodies)
    pieces = list(dict.fromkeys(int(sighting.labels.cells[cell]) for cell in cells))
    shown = {o.body.number: o for o in outcomes if o.mask and o.event != "hidden"}
    overlaps = {number: sighting.overlaps(o.mask) for number, o in shown.items() if o.mask}
    owners = {p: next((n for n in overlaps if overlaps[n][p]), None) for p in pieces}
    kept = {number for number in owners.values() if number}

    def source(outcome: Outcome) -> int:
        return outcome.parent or outcome.body.number

    broken = [o for o in outcomes if o.reason and o.into is None]
    dropped: set[int] = set()
    for outcome in map(shown.__getitem__, kept):
        if outcome.reason:
            dropped |= {o.body.number for o in broken if source(o) == source(outcome)}
        else:
            dropped |= {body.number for body in bodies if body.family == outcome.body.family}

    told = {outcome.body.number: outcome for outcome in outcomes}
    loose = [o.body for o in broken] + [b for b in bodies if b.lost and b.number not in told]
    started: list[Outcome] = []
    for piece in (piece for piece in pieces if not owners[piece]):
        body = sighting.body([piece])
        near = min(loose, key=lambda other: np.hypot(*other.centre - body.centre), default=None)
        outcome = Outcome(body, None, 1.0)
        if near is None:
            number = next(numbers)
        else:
            outcome = told.get(near.number, outcome)
            origin = source(outcome) if near.number in told else near.number
            dropped |= {origin} | {o.body.number for o in broken if source(o) == origin}
            number = next(numbers) if origin in kept else origin
            outcome = replace(outcome, parent=None if number == origin else origin)
        kept.add(number)
        body = replace(body, number=number, family=number)
        visible = float(sighting.sizes_seen[piece] / sighting.sizes[piece])
        started.append(
            replace(outcome, body=body, mask=body.mask, visible=visible, event="pick", pieces=1)
        )

    replaced = {outcome.body.number for outcome in started}
    going_on = [outcome.body for outcome in started]
    for body in bodies:
        if body.number in kept - replaced:
            going_on.append(replace(body, family=body.number))
        elif body.number and body.number not in dropped:
            going_on.append(body)
        elif not body.lost and not any(_overlap(body, o.body) for o in started):
            going_on.append(replace(body, number=0, family=0))
    gone = (dropped - kept) | replaced
    outcomes = [outcome for outcome in outcomes if outcome.body.number not in gone] + started
    return with_bystanders(going_on, sighting), outcomes


def _overlap(a: Body, b: Body) -> bool:
    return bool((a.mask.over(b.mask.window) & b.mask.cells).any())
