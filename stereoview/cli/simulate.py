from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stereoview.cli.flags import AutomatonFlags, Files, Level, ReadingFlags
from stereoview.cli.results import AsJson, print_json, progress_bar
from stereoview.cli.surroundings import SurroundingsFlags, open_run

if TYPE_CHECKING:
    import xarray as xr


def simulate(
    files: Files,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The NetCDF file to write.")],
    level: Level = None,
    as_json: AsJson = False,
    reading: ReadingFlags = None,
    automaton: AutomatonFlags = None,
    surroundings: SurroundingsFlags | None = None,
) -> None:
    """Run the automaton and save its probabilities, which `--sim` takes.

    Example: `stereoview simulate rain.nc --level 5 --seed 1 -o run.nc`
    """
    truth, keywords = open_run(files, level, reading, automaton, surroundings, output)
    from stereoview.sim import automaton as model

    with progress_bar("Simulating") as progress:
        field = model.simulate(truth, progress=progress, **keywords)
    save_run(field, output, as_json)


def save_run(field: "xr.DataArray", output: Path, as_json: bool) -> None:
    from stereoview.data.writing import write_netcdf

    with progress_bar("Writing"):
        write_netcdf(field, output)
    print_run(field, output, as_json)


def print_run(field: "xr.DataArray", output: Path, as_json: bool) -> None:
    from stereoview.dates import iso

    if as_json:
        start, end = map(iso, field.time.values[[0, -1]])
        about = {"output": str(output), "shape": field.shape, "start": start, "end": end}
        print_json(about | field.attrs)
    else:
        print(output)
