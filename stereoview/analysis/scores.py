"""Score a simulation against the truth, beside persistence. Missing cells count for nothing."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis import measures
from stereoview.analysis.events import event_of, first_fair_lead, persisted, threshold_of
from stereoview.analysis.measures import BINS, OUTCOMES, ratio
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

Sums = defaultdict[str, Any]
_BESIDE = ("csi", "heidke", "brier", "fss", "displacement")  # also given for persistence


def score(
    truth: Any, sim: Any, *, level: float | None = None, progress: Progress = None, **options: Any
) -> dict[str, Any]:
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
        `heidke`, `brier`, `fss`, `displacement`, `coverage`, `persistence_brier` and others.
        Tables: `by_lead`, `by_scale` and `reliability`.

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
    widths = {
        1,
        scoring.neighbourhood,
        *(2**n + 1 for n in range(1, 9) if 2**n < max(truth.shape[1:])),
    }
    scales = np.array(sorted(widths))
    scorer = _Scorer(
        frames_of(truth),
        frames_of(sim),
        threshold_of(truth, level, scoring.probability),
        None if is_probability(sim) else level,
        scoring.probability,
        scales,
        _cell_km(truth),
    )
    fair, has_lead = first_fair_lead(truth), "lead" in sim.coords
    leads = sim.lead.values if has_lead else np.zeros(len(truth), int)
    frames = np.flatnonzero((leads > 0) | ~leads.any())
    jobs = [(int(frame), int(frame - (leads[frame] or fair))) for frame in frames]
    sums: defaultdict[int, tuple[Sums, Sums]] = defaultdict(lambda: (_no_sums(), _no_sums()))
    for frame, pair in zip(frames, spread(scorer, jobs, progress=progress), strict=True):
        if pair[0]:
            for total, part in zip(sums[int(leads[frame])], pair, strict=True):
                _add(total, part)
    counted = _counted_leads(sorted(sums), 1 if scoring.overlap else fair)
    ours, held = (_add(_no_sums(), *(sums[lead][side] for lead in counted)) for side in (0, 1))
    headline = int(np.searchsorted(scales, scoring.neighbourhood))
    rows = [
        {"lead": lead, **_summary(*sums[lead], headline), "counted": lead in counted}
        for lead in sorted(sums)
    ]
    by_scale = {"scale": scales, "fss": _fss(ours), "persistence_fss": _fss(held)}
    return {
        "level": level,
        **_summary(ours, held, headline),
        "by_lead": pd.DataFrame(rows),
        "by_scale": pd.DataFrame(by_scale),
        "reliability": _reliability(ours["reliability"]),
    }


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


def _counted_leads(leads: list[int], fair: int) -> list[int]:
    if not leads:
        raise DataError(
            "No cell has a value in both the observations and the simulation. Give a simulation "
            "of the same place and dates."
        )
    counted = [lead for lead in leads if not 0 < lead < fair]
    reason = f"Frames less than {fair} apart share samples, which flatters those leads"
    if not counted:
        raise SettingError(
            f"{reason}, and there is no longer one. Simulate with --restart {fair} or more, grid "
            "with --window no longer than --every, or add --overlap."
        )
    if counted != leads:
        log.warning("%s. The totals leave them out; --overlap counts them.", reason)
    return counted


@dataclass(frozen=True)
class _Scorer:
    truth: Any
    sim: Any
    truth_level: float
    sim_level: float | None  # None for probabilities
    probability: float
    scales: np.ndarray
    cell_km: np.ndarray | None

    def __call__(self, job: tuple[int, int]) -> tuple[dict[str, Any], dict[str, Any]]:
        """One frame's sums, for the simulation and for persistence from a start."""
        frame, start = job
        event, chance = event_of(self.truth[frame], self.truth_level), self.sim[frame]
        chance = chance.clip(0, 1) if self.sim_level is None else event_of(chance, self.sim_level)
        valid = ~np.isnan(event + chance)
        if not valid.any():
            return {}, {}
        held = persisted(self.truth, start, self.truth_level) if start >= 0 else None
        has_held = held is not None and not np.isnan(held.flat[0])
        return self._sums(event, chance, valid), self._sums(event, held, valid) if has_held else {}

    def _sums(self, event: np.ndarray, chance: Any, valid: np.ndarray) -> dict[str, Any]:
        seen, said = valid & (event > 0), valid & (chance >= np.float32(self.probability))
        chances, events = chance[valid].astype(float), seen[valid]
        sums = {
            "frames": 1,
            "grid": valid.size,
            "outcomes": np.bincount(2 * said[valid] + events, minlength=4),
            "error": ((chances - events) ** 2).sum(),
            "fractions": measures.fraction_sums(seen, said, valid, self.scales),
            "reliability": measures.reliability_sums(chances, events),
        }
        if not np.isnan(shift := measures.centre_shift(seen, said)).any():
            km = np.nan if self.cell_km is None else np.hypot(*shift * self.cell_km)
            sums |= {"shifts": 1, "shift": np.hypot(*shift), "shift_km": km}
        return sums


def _no_sums() -> Sums:
    return defaultdict(int)


def _add(total: Sums, *parts: dict[str, Any]) -> Sums:
    for part in parts:
        for name, value in part.items():
            total[name] = total[name] + value
    return total


def _fss(sums: Sums) -> Any:
    return [1 - ratio(*pair) for pair in sums["fractions"]] if sums["frames"] else np.nan


def _scores(sums: Sums, headline: int) -> dict[str, Any]:
    counts = dict(zip(OUTCOMES, (sums["outcomes"] + np.zeros(4, int)).tolist(), strict=True))
    cells = sum(counts.values())
    return {
        "frames": sums["frames"],
        "cells": cells,
        "coverage": ratio(cells, sums["grid"]),
        **dict(reversed(counts.items())),
        **measures.contingency_scores(**counts),
        "brier": ratio(sums["error"], cells),
        "fss": _fss(sums)[headline] if cells else np.nan,
        "displacement": ratio(sums["shift"], sums["shifts"]),
        "displacement_km": ratio(sums["shift_km"], sums["shifts"]),
        "base_rate": ratio(counts["hits"] + counts["misses"], cells),
    }


def _summary(ours: Sums, held: Sums, headline: int) -> dict[str, Any]:
    baseline = _scores(held, headline)
    return _scores(ours, headline) | {f"persistence_{name}": baseline[name] for name in _BESIDE}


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
