import logging
from typing import Annotated, Any

from cyclopts import Parameter

from stereoview.cli.flags import Files, Output, ScreenFlags, flags_of, given
from stereoview.cli.opening import data_of, read_ungridded
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.showing import Visit
from stereoview.cli.viewing import open_viewer
from stereoview.data.sources import find_sources
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.reading import Selection
from stereoview.scene.settings import Settings
from stereoview.studies import Periodicity, Rhythm

SelectionFlags: Any = flags_of(Selection)
RhythmFlags: Any = flags_of(Rhythm)
PeriodicityFlags: Any = flags_of(Periodicity)

log = logging.getLogger(__name__)


def periods(
    files: Files,
    /,
    *,
    output: Output = None,
    cell: Annotated[str | None, Parameter(metavar="VALUE")] = None,
    as_json: AsJson = False,
    rhythm: RhythmFlags = None,
    periodicity: PeriodicityFlags = None,
    selection: SelectionFlags = None,
    screen: ScreenFlags = None,
) -> None:
    """Find the periods with which the values rise and fall, and say which are significant.

    Example: `stereoview periods counts.csv --box -84,25,-81,29 --period 365.25 -o map.nc`

    Parameters
    ----------
    output
        A .csv file for the table, or a .nc file or a picture for the map of the power ratio. The
        map is at `--period`, or else at the most significant period.
    cell
        The side of a cell in a map of samples: 0.25 (degrees) or 20km.
    """
    data = data_of(files, None, None, selection)
    inputs = find_sources(data.paths)[1]
    looks = given(screen, Settings)
    visit = Visit("a picture", [output], False, looks, None)
    if output:
        check_output(output, (".csv", ".nc", ".png", ".jpg"), inputs)
    mapped = output is not None and output.suffix.lower() != ".csv"
    if cell and not mapped:
        raise SettingError("--cell sizes the cells of a map. Add -o map.nc, or leave it out.")
    period, options = given(rhythm, Rhythm).get("period"), given(periodicity, Periodicity)
    if visit.pictures and options:
        raise SettingError(f"Pictures are drawn with the usual --{min(options)}. Leave it out.")
    from stereoview.analysis.periodicity import PeriodFinder
    from stereoview.data.writing import write_csv, write_netcdf

    values = read_ungridded(data)
    with progress_bar("Searching"):
        finder = PeriodFinder(values, **options)
        table = finder.table(period=period)
        if "slower" in table.attrs:
            log.warning(table.attrs["slower"])
        if table.empty and "slower" not in table.attrs:
            log.warning("The values do not change with time, once each site's level is taken out.")
        elif period is None and not table.significant.any():
            log.warning("No period from %.4g to %.4g is significant.", *table.attrs["searched"])
        if output and mapped:
            if period is None and not table.significant.any():
                raise SettingError("There is no significant period to map. Name one with --period.")
            if not visit.pictures:
                write_netcdf(finder.power_map(table.days[0], cell=cell), output)
            log.warning("The map is of the period %.5g.", table.days[0])
        elif output:
            write_csv(table, output)
    if visit.pictures:
        data.reading.update({"cell": cell} if cell else {})
        tool = {"tool": "periods", "rhythm": "power", "period": table.days[0]}
        visit.present(open_viewer(data, None, tool | looks))
    if as_json:
        print_json(table)
    elif output:
        print(output)
    elif len(table):
        print_table(table.assign(days=table.days.map("{:.5g}".format)))
