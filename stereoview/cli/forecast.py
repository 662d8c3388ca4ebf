from stereoview.cli.flags import AutomatonFlags, Files, Level, ReadingFlags
from stereoview.cli.results import AsJson, progress_bar
from stereoview.cli.simulate import NetcdfOutput, save_run
from stereoview.cli.surroundings import SurroundingsFlags, open_run


def forecast(
    files: Files,
    /,
    *,
    output: NetcdfOutput,
    level: Level = None,
    steps: int | None = None,
    as_json: AsJson = False,
    reading: ReadingFlags = None,
    automaton: AutomatonFlags = None,
    surroundings: SurroundingsFlags | None = None,
) -> None:
    """Run on beyond the last observation, and save the probability of the event.

    Example: `stereoview forecast rain.nc --level 5 --steps 6 -o next.nc`

    Parameters
    ----------
    steps
        How many frames to forecast. Default: 6.
    """
    past, keywords = open_run(files, level, reading, automaton, surroundings, output)
    from stereoview.sim import automaton as model

    with progress_bar("Forecasting") as progress:
        field = model.forecast(past, steps=steps, progress=progress, **keywords)
    save_run(field, output, as_json)
