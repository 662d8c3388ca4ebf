"""What `score` prints."""

import calendar
from typing import Any

import pandas as pd

from stereoview.cli.results import print_table
from stereoview.data.quantity import Quantity, number_text

_COUNTS = ["hits", "misses", "false_alarms"]
_SCORES = ["csi", "heidke", "brier", "fss", "displacement"]
_WORST_FRAMES = 5


def print_scores(result: dict[str, Any], by: str, observed: Quantity, of_values: bool) -> None:
    """By lead, the scores of a forecast. Otherwise, where and when the simulation is wrong."""
    print(
        f"Level {observed.text(result['level'])}: {result['cells']:,} cells in {result['frames']} "
        f"frames, {result['coverage']:.0%} of the grid. The event is in {result['base_rate']:.1%} "
        "of them."
    )
    if of_values:
        print(
            f"The model less the observations: {observed.text(result['bias'])} on average, with an "
            f"RMSE of {number_text(result['rmse'])}."
        )
    if of_values and observed.is_factor and result["ratio"] > 0:
        print(f"Its values are typically {result['ratio']:.3g} times those observed.")
    offset = "ratio" if of_values and observed.is_factor else "bias"
    tables = _by_lead(result) if by == "lead" else _faults(result, by, offset)
    for title, table in tables.items():
        if len(table):
            print(f"\n{title}")
            print_table(table)
    if by == "lead" and not result["by_lead"].counted.all():
        print("\n* shares samples with its start, and is left out of the totals")


def _persistence(row: dict[str, Any]) -> dict[str, float]:
    return {name: row[f"persistence_{name}"] for name in _SCORES}


def _by_lead(result: dict[str, Any]) -> dict[str, pd.DataFrame]:
    leads = [row for row in result["by_lead"].to_dict("records") if row["lead"]]
    named = [(f"{row['lead']}{'' if row['counted'] else '*'}", row) for row in leads]
    named.append(("all", result))
    ours = [{"lead": lead} | {n: row[n] for n in _COUNTS + _SCORES} for lead, row in named]
    held = [{"lead": lead} | _persistence(row) for lead, row in named]
    return {
        "Simulation": pd.DataFrame(ours),
        "Persistence": pd.DataFrame(held),
        "Fractions skill, by the window's width in cells": result["by_scale"],
        "Reliability, by the probability that was given": result["reliability"].query("cells > 0"),
    }


def _faults(result: dict[str, Any], by: str, offset: str) -> dict[str, pd.DataFrame]:
    ours = {"of": "simulation"} | {name: result[name] for name in _COUNTS + _SCORES}
    places, frames, months = (result[f"by_{name}"] for name in ("place", "time", "month"))
    places = places if result["by_cell"].frames.size > 1 else places[:0]
    edges = places[["west", "south", "east", "north"]].to_numpy()
    places = places.assign(
        box=[",".join(map("{:.10g}".format, box)) for box in edges],
        mostly=[kind.replace("_", " ") for kind in places.mostly],
        share=[f"{share:.0%}" for share in places.share],
    )
    frames = frames.assign(wrong=frames.misses + frames.false_alarms)
    worst = frames[frames.wrong > 0].nlargest(_WORST_FRAMES, ["wrong", "rmse"])
    shown = [*_COUNTS, "csi", offset]
    tables = {
        "All frames": pd.DataFrame([ours, {"of": "persistence"} | _persistence(result)]),
        "Where it is most wrong. To see when, add a row's --box": places[
            ["place", "box", "mostly", "share", *shown]
        ],
        "When it is most wrong": worst[["time", *shown]],
    }
    if by == "month":
        months = months.assign(month=[calendar.month_name[month] for month in months.month])
        tables["By month"] = months[["month", *shown]]
    return tables
