from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from stereoview.cli.flags import flags_of, given
from stereoview.cli.results import AsJson, console, print_json, progress_bar
from stereoview.fetching import Erddap, Habsos, Ndbc

ErddapFlags: Any = flags_of(Erddap)
HabsosFlags: Any = flags_of(Habsos)
NdbcFlags: Any = flags_of(Ndbc)

CsvOutput = Annotated[Path, Parameter(alias="-o", help="The CSV file to write.")]

fetch = App(
    name="fetch",
    help="""Download public data for a box and dates.

Example: `stereoview fetch counts --box -84,25,-81,29 --start 2018 --end 2018 -o counts.csv`
""",
)


@fetch.command
def chlorophyll(
    *,
    output: Annotated[
        Path,
        Parameter(alias="-o", help="The .nc file to write, or a new folder for a long period."),
    ],
    as_json: AsJson = False,
    flags: ErddapFlags = None,
) -> None:
    """Satellite chlorophyll, or any other grid, from an ERDDAP server.

    Example: `stereoview fetch chlorophyll --box -84,25,-81,29 --start 2018 --end 2018 -o chl.nc`
    """
    options = given(flags, Erddap)
    from stereoview.data.fetch import fetch_chlorophyll

    with progress_bar("Fetching chlorophyll") as progress:
        written = fetch_chlorophyll(output, progress=progress, **options)
    _report(written, "{:,} frames of {:,} x {:,} cells".format(*written["shape"]), as_json)


@fetch.command
def counts(*, output: CsvOutput, as_json: AsJson = False, flags: HabsosFlags = None) -> None:
    """Red tide cell counts from NOAA's HABSOS.

    Example: `stereoview fetch counts --box -84,25,-81,29 --start 2018 --end 2018 -o counts.csv`
    """
    options = given(flags, Habsos)
    from stereoview.data.fetch import fetch_counts

    with progress_bar("Fetching counts") as progress:
        written = fetch_counts(output, progress=progress, **options)
    _report(written, f"{written['rows']:,} samples", as_json)


@fetch.command
def wind(*, output: CsvOutput, as_json: AsJson = False, flags: NdbcFlags = None) -> None:
    """Winds from NDBC's buoys and coastal stations.

    Example: `stereoview fetch wind --station 42036 --start 2018 --end 2018 -o wind.csv`
    """
    options = given(flags, Ndbc)
    from stereoview.data.fetch import fetch_wind

    with progress_bar("Fetching winds") as progress:
        written = fetch_wind(output, progress=progress, **options)
    _report(written, f"{written['rows']:,} records at {', '.join(written['stations'])}", as_json)


def _report(written: dict[str, Any], amount: str, as_json: bool) -> None:
    if as_json:
        print_json(written)
    else:
        console.print(f"{amount}, from {written['start']} to {written['end']}", highlight=False)
        print(written["path"])
