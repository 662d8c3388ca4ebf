from typing import Any

from stereoview.cli.flags import (
    AutomatonFlags,
    Files,
    Level,
    ModelFlags,
    Output,
    ReadingFlags,
    flags_of,
    given,
)
from stereoview.cli.opening import data_of, read_field, read_sim
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.surroundings import SurroundingsFlags, open_run
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.parameters import Automaton, Scoring

ScoringFlags: Any = flags_of(Scoring)

_COLUMNS = ("hits", "misses", "false_alarms", "csi", "heidke", "brier", "fss", "displacement")
_PERSISTENCE = ("csi", "heidke", "brier", "fss", "displacement")


def score(
    files: Files,
    /,
    *,
    output: Output = None,
    level: Level = None,
    as_json: AsJson = False,
    model: ModelFlags | None = None,
    scoring: ScoringFlags = None,
    reading: ReadingFlags = None,
    automaton: AutomatonFlags = None,
    surroundings: SurroundingsFlags | None = None,
) -> None:
    """Score the automaton, or another model, against the observations and beside persistence.

    Example: `stereoview score rain.nc --sim run.nc --level 5`

    Parameters
    ----------
    output
        A .png file for plots of the scores, or a .csv file for those by lead.
    """
    options, data = given(scoring, Scoring), data_of(files, model, None, reading)
    around = surroundings.paths if surroundings else []
    if output:
        check_output(output, (".png", ".csv"), find_files([*data.paths, *around]))
    if data.model_files:
        if around or given(automaton, Automaton):
            raise SettingError(
                "--sim takes the automaton's place. Leave out the automaton's flags."
            )
        truth = read_field(data)
        sim = read_sim(data, truth)
    else:
        truth, keywords = open_run(files, level, reading, automaton, surroundings)
        from stereoview.sim.automaton import simulate

        with progress_bar("Simulating") as progress:
            sim, level = simulate(truth, progress=progress, **keywords), None
    from stereoview.analysis import scores
    from stereoview.data.writing import write_csv

    with progress_bar("Scoring") as progress:
        result = scores.score(truth, sim, level=level, progress=progress, **options)  # type: ignore[arg-type]
    if output and output.suffix.lower() == ".png":
        from stereoview.app.score_sheet import save_score_sheet
        from stereoview.data.quantity import Quantity

        observed, name = Quantity(truth), sim.name if data.model_files else "the automaton"
        heading = f"{observed.title} of {observed.text(result['level'])} or more: scores of {name}"
        save_score_sheet(result, heading, output)
    elif output:
        write_csv(result["by_lead"], output)
    if as_json:
        print_json(result)
    else:
        _print_scores(result)


def _print_scores(result: dict[str, Any]) -> None:
    import pandas as pd

    print(
        f"Level {result['level']:g}: {result['cells']:,} cells in {result['frames']} frames, "
        f"{result['coverage']:.0%} of the grid. The event is in {result['base_rate']:.1%} of them."
    )
    leads = [row for row in result["by_lead"].to_dict("records") if row["lead"]]
    named = [(f"{row['lead']}{'' if row['counted'] else '*'}", row) for row in leads]
    named.append(("all", result))
    ours = [{"lead": lead} | {name: row[name] for name in _COLUMNS} for lead, row in named]
    held = [
        {"lead": lead} | {n: row[f"persistence_{n}"] for n in _PERSISTENCE} for lead, row in named
    ]
    tables = {
        "Simulation": pd.DataFrame(ours),
        "Persistence": pd.DataFrame(held),
        "Fractions skill, by the window's width in cells": result["by_scale"],
        "Reliability, by the probability that was given": result["reliability"].query("cells > 0"),
    }
    for title, table in tables.items():
        print(f"\n{title}")
        print_table(table)
    if not result["by_lead"].counted.all():
        print("\n* shares samples with its start, and is left out of the totals")
