"""Score a simulation against the truth, beside persistence. Missing cells count for nothing."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.events import first_fair_lead, threshold_of
from stereoview.analysis.faults import cell_scores, worst_places
from stereoview.analysis.measures import BINS, ratio
from stereoview.analysis.tallies import Scorer, Sums, Tally, add, fractions_skill, no_sums, summary
from stereoview.data.directions import is_direction
from stereoview.data.field import as_field, cell_degrees, is_placed, laid_out_like
from stereoview.data.lazy import frames_of, observed
from stereoview.data.matching import matched
from stereoview.data.quantity import is_probability
from stereoview.dates import is_dated
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.parameters import Scoring
from stereoview.reading import KM_PER_DEGREE
from stereoview.workers import Progress, spread

log = logging.getLogger(__name__)


class Scores(dict[str, Any]):
    """What `score` gives. A notebook shows its numbers as a table, and names the rest."""

    def _repr_html_(self) -> str:
        numbers = {name: value for name, value in self.items() if np.isscalar(value)}
        held = {n: self[f"persistence_{n}"] for n in numbers if f"persistence_{n}" in self}
        ours = {name: numbers[name] for name in (*held, "bias", "rmse", "ratio")}
        table = pd.DataFrame([ours, held], ["simulation", "persistence"])
        more = ", ".join(f"<code>{name}</code>" for name in self if name not in numbers)
        return (
            f"<p>Level {self['level']:g}: {self['cells']:,} cells in {self['frames']:,} frames.</p>"
            f"{table.to_html(na_rep='', float_format='{:.3g}'.format)}<p>In detail: {more}.</p>"
        )


def score(
    truth: Any, sim: Any, *, level: float | None = None, progress: Progress = None, **options: Any
) -> Scores:
    """Score `sim` on the cells that both it and `truth` have.

    Parameters
    ----------
    truth, sim : field or ndarray, shape (time, y, x)
        `sim` may be on any grid and times. A probability field fixes `level`.
    level : float, optional
        The event is a value at or above it. By default, from the data.
    **options
        `probability`, `neighbourhood` and `overlap`: see `stereoview.parameters.Scoring`.

    Returns
    -------
    dict
        Numbers, NaN where undefined: `hits`, `misses`, `false_alarms`, `correct_negatives`, `csi`,
        `heidke`, `brier`, `fss`, `displacement`, `bias`, `persistence_brier` and others.
        Tables: `by_lead`, `by_time`, `by_month`, `by_place`, `by_scale` and `reliability`.
        Maps, as an xarray Dataset: `by_cell`.

    Examples
    --------
    >>> truth, sim = np.array([[[1, 1, 0, np.nan]]]), np.array([[[1, 0, 0, 1]]])
    >>> result = score(truth, sim, level=1)
    >>> result["hits"], result["misses"], result["false_alarms"], result["csi"]
    (1, 1, 0, 0.5)
    """
    scoring = updated(Scoring(), options)
    if scoring.neighbourhood % 2 == 0:
        raise SettingError(
            f"neighbourhood cannot be {scoring.neighbourhood}: expected an odd number."
        )
    truth, sim = _paired(truth, sim)
    level = _common_level(truth, sim, level)
    scorer = _scorer(truth, sim, level, scoring)
    headline = int(np.searchsorted(scorer.scales, scoring.neighbourhood))
    fair, times = first_fair_lead(truth), truth.time.values
    leads = sim.lead.values if "lead" in sim.coords else np.zeros(len(truth), int)
    counted = (leads == 0) | (leads >= (1 if scoring.overlap else fair))
    frames = np.flatnonzero((leads > 0) | ~leads.any()).tolist()
    jobs = [(frame, int(frame - (leads[frame] or fair))) for frame in frames]

    tallies, maps = dict[int, Tally](), defaultdict[str, Any](np.int32)
    for frame, tally in zip(frames, spread(scorer, jobs, progress=progress), strict=True):
        if tally:
            add(maps, tally.maps if counted[frame] else {})
            tallies[frame] = tally._replace(maps={})
    _check_counted(counted[list(tallies)], fair)
    kept = [frame for frame in tallies if counted[frame]]

    def table(name: str, keys: np.ndarray, frames: Iterable[int]) -> pd.DataFrame:
        groups = defaultdict(list)
        for frame in frames:
            groups[keys[frame]].append(tallies[frame])
        rows = [{name: key} | summary(*_pooled(groups[key]), headline) for key in sorted(groups)]
        return pd.DataFrame(rows, columns=[name, *numbers])

    ours, held = _pooled(tallies[frame] for frame in kept)
    numbers = summary(ours, held, headline)
    by_lead, months = table("lead", leads, tallies), times.astype("M8[M]").astype(int) % 12 + 1
    skill = {"fss": fractions_skill(ours), "persistence_fss": fractions_skill(held)}
    return Scores(
        level=level,
        **numbers,
        by_lead=by_lead.assign(counted=by_lead.lead.isin(leads[kept])),
        by_time=table("time", times, kept),
        by_month=table("month", months, kept if is_dated(times) else []),
        by_place=worst_places(maps, truth),
        by_cell=cell_scores(maps, truth),
        by_scale=pd.DataFrame({"scale": scorer.scales} | skill),
        reliability=_reliability(ours["reliability"]),
    )


def _scorer(truth: xr.DataArray, sim: xr.DataArray, level: float, scoring: Scoring) -> Scorer:
    doubling = (2**n + 1 for n in range(1, 9) if 2**n < max(truth.shape[1:]))
    values = "directions" if is_direction(truth) else "amounts"
    return Scorer(
        frames_of(truth),
        frames_of(sim),
        threshold_of(truth, level, scoring.probability),
        None if is_probability(sim) else level,
        scoring.probability,
        np.array(sorted({1, scoring.neighbourhood, *doubling})),
        _cell_km(truth),
        "events" if is_probability(truth) or is_probability(sim) else values,
    )


def _pooled(tallies: Iterable[Tally]) -> tuple[Sums, Sums]:
    ours, held = no_sums(), no_sums()
    for tally in tallies:
        add(ours, tally.ours)
        add(held, tally.held)
    return ours, held


def _paired(truth: Any, sim: Any) -> tuple[xr.DataArray, xr.DataArray]:
    truth, sim = (
        side[None] if isinstance(side, np.ndarray) and side.ndim == 2 else side
        for side in (truth, laid_out_like(truth, sim))
    )
    truth, sim = observed(as_field(truth)), observed(as_field(sim))
    own, wanted = sim.time.values, truth.time.values
    if (
        "lead" in sim.coords
        and not is_dated(own)
        and not is_dated(wanted)
        and len(own) != len(wanted)
    ):
        # A forecast from a bare array numbers its frames on from the array's.
        lead = sim.lead.reindex(time=wanted, fill_value=0).values
        sim = sim.drop_vars("lead").reindex(time=wanted).assign_coords(lead=("time", lead))
    return truth, matched(sim, truth)


def _common_level(truth: xr.DataArray, sim: xr.DataArray, level: Any) -> float:
    fixed = [float(side.attrs["event_level"]) for side in (sim, truth) if is_probability(side)]
    wanted = threshold_of(truth.drop_attrs(), level) if level is not None else None
    if not fixed:
        return threshold_of(truth, level)
    if wanted is not None and np.float32(wanted) != np.float32(fixed[0]):
        raise SettingError(
            f"level cannot be {wanted:g}: the probability field is of reaching {fixed[0]:g}. "
            f"Leave level out, or simulate again at {wanted:g}."
        )
    if np.float32(fixed[0]) != np.float32(fixed[-1]):
        raise DataError(
            f"The simulation is of reaching {fixed[0]:g}, and the truth of reaching {fixed[1]:g}. "
            "Give two fields of one event."
        )
    return fixed[0]


def _cell_km(truth: xr.DataArray) -> np.ndarray | None:
    if not is_placed(truth):
        return None
    width, height = cell_degrees(truth)
    return KM_PER_DEGREE * np.array([height, width * np.cos(np.radians(truth.lat.values.mean()))])


def _check_counted(counted: np.ndarray, fair: int) -> None:
    """`counted` marks which of the scored frames the totals take."""
    if not counted.size:
        raise DataError(
            "No cell has a value in both the observations and the simulation. Give a simulation "
            "of the same place and dates."
        )
    reason = f"Frames less than {fair} apart share samples, which flatters those leads"
    if not counted.any():
        raise SettingError(
            f"{reason}, and there is no longer one. Simulate with --restart {fair} or more, grid "
            "with --window no longer than --every, or add --overlap."
        )
    if not counted.all():
        log.warning("%s. The totals leave them out; --overlap counts them.", reason)


def _reliability(sums: np.ndarray) -> pd.DataFrame:
    cells, chances, events = sums
    return pd.DataFrame(
        {
            "low": np.arange(BINS) / BINS,
            "high": np.arange(1, BINS + 1) / BINS,
            "cells": cells.astype(int),
            "forecast": [*map(ratio, chances, cells)],
            "observed": [*map(ratio, events, cells)],
        }
    )
