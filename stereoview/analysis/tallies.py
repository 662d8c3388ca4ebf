"""One frame's sums, which add up over frames, and the scores that a sum gives."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stereoview.analysis import measures
from stereoview.analysis.events import event_of, persisted
from stereoview.analysis.measures import OUTCOMES, ratio

Sums = defaultdict[str, Any]
_BESIDE = ("csi", "heidke", "brier", "fss", "displacement")  # also given for persistence


class Tally(NamedTuple):
    ours: dict[str, Any]
    held: dict[str, Any]  # persistence's
    maps: dict[str, np.ndarray]


@dataclass(frozen=True)
class Scorer:
    truth: Any
    sim: Any
    truth_level: float
    sim_level: float | None  # None for probabilities
    probability: float
    scales: np.ndarray
    cell_km: np.ndarray | None
    values: str  # what is subtracted: "amounts", "directions" or "events"

    def __call__(self, job: tuple[int, int]) -> Tally | None:
        """A frame's sums, with persistence from a start. None if no cell has both values."""
        frame, start = job
        truth, sim = self.truth[frame], self.sim[frame]
        event = event_of(truth, self.truth_level)
        chance = sim.clip(0, 1) if self.sim_level is None else event_of(sim, self.sim_level)
        valid = ~np.isnan(event + chance)
        if not valid.any():
            return None
        held = persisted(self.truth, start, self.truth_level) if start >= 0 else None
        has_held = held is not None and not np.isnan(held.flat[0])
        seen, said = valid & (event > 0), self._said(chance, valid)
        maps = self._differences(*(event, chance) if self.values == "events" else (truth, sim))
        ours = self._sums(seen, chance, valid) | {n: m.sum(dtype=float) for n, m in maps.items()}
        maps |= {"cells": valid, "hits": seen & said}
        maps |= {"misses": seen & ~said, "false_alarms": said & ~seen}
        return Tally(ours, self._sums(seen, held, valid) if has_held else {}, maps)

    def _said(self, chance: np.ndarray, valid: np.ndarray) -> np.ndarray:
        return valid & (chance >= np.float32(self.probability))

    def _differences(self, truth: np.ndarray, sim: np.ndarray) -> dict[str, np.ndarray]:
        difference = sim - truth
        if self.values == "directions":
            difference = (difference + 180) % 360 - 180
        difference[np.isnan(difference)] = 0
        maps = {"difference": difference, "square": np.square(difference, dtype=float)}
        if self.values != "amounts":
            return maps
        positive = (truth > 0) & (sim > 0)
        logs = np.log(np.where(positive, sim, 1)) - np.log(np.where(positive, truth, 1))
        return maps | {"positive": positive, "log_ratio": logs}

    def _sums(self, seen: np.ndarray, chance: Any, valid: np.ndarray) -> dict[str, Any]:
        said, chances, events = self._said(chance, valid), chance[valid].astype(float), seen[valid]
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


def no_sums() -> Sums:
    return defaultdict(int)


def add(total: Sums, part: dict[str, Any]) -> Sums:
    for name, value in part.items():
        total[name] += value
    return total


def fractions_skill(sums: Sums) -> Any:
    return [1 - ratio(*pair) for pair in sums["fractions"]] if sums["frames"] else np.nan


@np.errstate(divide="ignore", invalid="ignore")
def value_scores(sums: Sums, cells: Any) -> dict[str, Any]:
    """Of numbers or of maps. NaN where there are no cells."""
    return {
        "bias": np.divide(sums["difference"], cells),
        "rmse": np.sqrt(np.divide(sums["square"], cells)),
        "ratio": np.exp(np.divide(sums["log_ratio"], sums["positive"] + 0 * cells)),
    }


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
        "fss": fractions_skill(sums)[headline] if cells else np.nan,
        "displacement": ratio(sums["shift"], sums["shifts"]),
        "displacement_km": ratio(sums["shift_km"], sums["shifts"]),
        "base_rate": ratio(counts["hits"] + counts["misses"], cells),
    }


def summary(ours: Sums, held: Sums, headline: int) -> dict[str, Any]:
    """`headline` is the index of the scale at which `fss` is given."""
    own, baseline = _scores(ours, headline), _scores(held, headline)
    own |= {name: float(value) for name, value in value_scores(ours, own["cells"]).items()}
    return own | {f"persistence_{name}": baseline[name] for name in _BESIDE}
