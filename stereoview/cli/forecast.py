from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import AutomatonFlags, Files, Level, ReadingFlags
from stereoview.cli.results import AsJson, progress_bar
from stereoview.cli.simulate import print_run, save_run
from stereoview.cli.surroundings import SurroundingsFlags, open_run
from stereoview.cli.viewing import save_with_progress

_ENDINGS = ".nc", ".png"


def forecast(
    files: Files,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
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
    output
        A .nc file for the probabilities, or a .png for a map of the last frame.
    steps
        How many frames to forecast. Default: 6.
    """
    past, keywords = open_run(files, level, reading, automaton, surroundings, output, _ENDINGS)
    from stereoview.sim import automaton as model

    with progress_bar("Forecasting") as progress:
        field = model.forecast(past, steps=steps, progress=progress, **keywords)
    if output.suffix.lower() == ".png":
        from stereoview.app.viewer import Viewer

        with Viewer(past, field, time=field.time.values[-1]) as viewer:
            save_with_progress(viewer, output)
        print_run(field, output, as_json)
    else:
        save_run(field, output, as_json)
