from typing import Any, Literal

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
from stereoview.cli.results import AsJson, print_json, progress_bar
from stereoview.cli.surroundings import SurroundingsFlags, open_run
from stereoview.data.sources import find_files
from stereoview.errors import DataError, SettingError
from stereoview.files import check_output
from stereoview.parameters import Automaton, Scoring

ScoringFlags: Any = flags_of(Scoring)


def score(
    files: Files,
    /,
    *,
    output: Output = None,
    level: Level = None,
    by: Literal["lead", "time", "month", "place"] | None = None,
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
        A .png for a picture of the scores, a .csv for their table, or a .nc for their maps.
    by
        The table's rows. All but lead also tell and draw where and when the simulation is wrong.
        By default, lead for a forecast, and time for any other model.
    """
    options, data = given(scoring, Scoring), data_of(files, model, None, reading)
    around = surroundings.paths if surroundings else []
    if output:
        check_output(output, (".png", ".csv", ".nc"), find_files([*data.paths, *around]))
    if data.model_files:
        if around or given(automaton, Automaton):
            raise SettingError(
                "--sim takes the automaton's place. Leave out the automaton's flags."
            )
        truth = read_field(data)
        sim = read_sim(data, truth)
    else:
        truth, keywords = open_run(files, level, reading, automaton, surroundings)
        if len(truth) < 2:
            raise DataError(
                "There is only one frame, so the automaton has nothing to be scored on. Give "
                "more frames, or a model's files with --sim."
            )
        from stereoview.sim.automaton import simulate

        with progress_bar("Simulating") as progress:
            sim, level = simulate(truth, progress=progress, **keywords), None
    from stereoview.analysis import scores
    from stereoview.cli.score_report import print_scores
    from stereoview.data.quantity import Quantity, is_probability
    from stereoview.data.writing import write_csv, write_netcdf

    with progress_bar("Scoring") as progress:
        result = scores.score(truth, sim, level=level, progress=progress, **options)  # type: ignore[arg-type]
    observed, of_values = Quantity(truth), not (is_probability(sim) or is_probability(truth))
    by = by or ("lead" if result["by_lead"].lead.any() else "time")
    if by == "month" and result["by_month"].empty:
        raise SettingError("The frames have no dates, and so no months. Choose --by time.")
    if output and output.suffix.lower() == ".png":
        from stereoview.app.fault_sheet import save_fault_sheet
        from stereoview.app.score_sheet import save_score_sheet

        name = f"the model ({sim.name})" if data.model_files else "the automaton"
        event = f"{observed.title} of {observed.text(result['level'])} or more"
        if by == "lead":
            save_score_sheet(result, f"{event}: scores of {name}", output)
        else:
            save_fault_sheet(result, observed, of_values, f"{event}: errors of {name}", output)
    elif output and output.suffix.lower() == ".nc":
        write_netcdf(result["by_cell"].assign_attrs(level=result["level"]), output)
    elif output:
        write_csv(result[f"by_{by}"], output)
    if as_json:
        print_json({name: part for name, part in result.items() if name != "by_cell"})
    else:
        print_scores(result, by, observed, of_values)
