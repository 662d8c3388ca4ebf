from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import AutomatonFlags, Files, Obstacles, ReadingFlags, given
from stereoview.cli.opening import data_of, read_field, read_obstacles
from stereoview.cli.results import console
from stereoview.data.sources import find_files
from stereoview.files import check_output
from stereoview.parameters import Automaton
from stereoview.scene.settings import Settings


def simulate(
    files: Files,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The NetCDF file to write.")],
    level: Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="VALUE")] = None,
    reading: ReadingFlags = None,
    automaton: AutomatonFlags = None,
    obstacles: Obstacles = None,
) -> None:
    """Run the automaton and save its probabilities, which `--sim` takes.

    Example: `stereoview simulate rain.nc --level 5 --seed 1 -o run.nc`

    Parameters
    ----------
    level
        The event is a value at or above this. By default, from the data.
    """
    data = data_of(files, None, obstacles, reading)
    check_output(output, (".nc",), find_files(data.paths))
    parameters = given(automaton, Automaton)
    settings = Settings().but(level=level)
    truth = read_field(data)
    from stereoview.app.comparison import Comparison
    from stereoview.data.writing import write_netcdf
    from stereoview.sim import automaton as model

    with console.status("Simulating") as status:
        field = model.simulate(
            truth,
            level=Comparison(truth, None).settled(settings)["level"],
            obstacles=read_obstacles(data),
            progress=lambda share: status.update(f"Simulating: {share:.0%}"),
            **parameters,
        )
        write_netcdf(field, output)
    print(output)
