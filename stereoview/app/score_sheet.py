"""The results of `score` as a picture."""

from pathlib import Path
from typing import Any

from stereoview.app.plot import Curve, Plot
from stereoview.app.sheets import ROOM, columns, plotted, rows, save_sheet
from stereoview.scene import colours

_BY_LEAD = {
    "brier": "Brier score (lower is better)",
    "csi": "Critical success index",
    "heidke": "Heidke skill score",
    "displacement": "Displacement, cells (lower is better)",
}


def beside_persistence(x: Any, ours: Any, held: Any) -> list[Curve]:
    return [
        Curve(x, ours, colours.FALSE_ALARM, "simulation", dots=9),
        Curve(x, held, colours.SOFT_INK, "persistence", 2, 7),
    ]


def score_plots(result: dict[str, Any]) -> list[Plot]:
    leads, scales, bins = (result[name] for name in ("by_lead", "by_scale", "reliability"))
    ahead = "frames ahead" if leads.lead.any() else "all frames (persistence: one frame ahead)"
    plots = [
        Plot(
            title, ahead, beside_persistence(leads.lead, leads[name], leads[f"persistence_{name}"])
        )
        for name, title in _BY_LEAD.items()
    ]
    by_scale = beside_persistence(scales.scale, scales.fss, scales.persistence_fss)
    bins = bins[bins.cells > 0]
    reliability = [
        Curve(bins.forecast, bins.observed, colours.FALSE_ALARM, "simulation", dots=9),
        Curve([0.0, 1.0], [0, 1], colours.SOFT_INK, "perfect", 1.5),
    ]
    return [
        *plots,
        Plot("Fractions skill score", "window, cells", by_scale, top=1, logarithmic=True),
        Plot("Reliability: how often it happened", "probability given", reliability, top=1),
    ]


def scored_text(result: dict[str, Any]) -> str:
    return (
        f"{result['cells']:,} observed cells in {result['frames']:,} frames; the event is in "
        f"{result['base_rate']:.1%} of them"
    )


def save_score_sheet(result: dict[str, Any], heading: str, path: Path) -> None:
    rooms = [room for row in rows(ROOM, 1, 1) for room in columns(row, 1, 1, 1)]
    save_sheet(heading, scored_text(result), plotted(score_plots(result), rooms), path)
