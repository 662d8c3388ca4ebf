"""The command line: one thin module per command. Heavy imports wait until a command runs."""

import io
import os
import sys
from collections.abc import Callable

from cyclopts import App, Parameter

from stereoview.cli.calibrate import calibrate
from stereoview.cli.cluster import cluster
from stereoview.cli.demo import demo
from stereoview.cli.doctor import doctor
from stereoview.cli.fetch import fetch
from stereoview.cli.fit import fit
from stereoview.cli.forecast import forecast
from stereoview.cli.info import info
from stereoview.cli.outliers import outliers
from stereoview.cli.periods import periods
from stereoview.cli.photos import photos
from stereoview.cli.predict import predict
from stereoview.cli.regions import regions
from stereoview.cli.render import render
from stereoview.cli.score import score
from stereoview.cli.similar import similar
from stereoview.cli.simulate import simulate
from stereoview.cli.track import track
from stereoview.cli.view import view
from stereoview.errors import StereoviewError

app = App(
    name="stereoview",
    help="See a simulation against reality. Start with `stereoview demo`.",
    default_parameter=Parameter(negative_iterable=(), negative_none=(), show_default=False),
)
_COMMANDS: tuple[Callable[..., object], ...] = (
    demo,
    view,
    render,
    info,
    simulate,
    forecast,
    fit,
    score,
    track,
    periods,
    predict,
    regions,
    outliers,
    similar,
    cluster,
    photos,
    calibrate,
    doctor,
)
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)
app.command(fetch)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(sys.argv[1:])
    except StereoviewError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MemoryError:
        sys.exit("Error: the data does not fit in memory. Narrow it with --start, --end or --box.")
