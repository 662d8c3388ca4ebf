"""The command line: one thin module per command. Heavy imports wait until a command runs."""

import io
import os
import sys
from inspect import isfunction
from typing import Any

from cyclopts import App, Group, Parameter
from cyclopts.help import ColumnSpec, DefaultFormatter, HelpEntry
from rich.console import Console
from rich.containers import Renderables
from rich.text import Text

from stereoview.cli.calibrate import calibrate
from stereoview.cli.cluster import cluster
from stereoview.cli.demo import demo
from stereoview.cli.doctor import doctor
from stereoview.cli.fetch import fetch
from stereoview.cli.fit import fit
from stereoview.cli.forecast import forecast
from stereoview.cli.info import info
from stereoview.cli.mistakes import example_of, explained
from stereoview.cli.outliers import outliers
from stereoview.cli.periods import periods
from stereoview.cli.photos import photos
from stereoview.cli.predict import predict
from stereoview.cli.regions import regions
from stereoview.cli.render import render
from stereoview.cli.score import score
from stereoview.cli.seasons import seasons
from stereoview.cli.similar import similar
from stereoview.cli.simulate import simulate
from stereoview.cli.track import track
from stereoview.cli.view import view
from stereoview.errors import StereoviewError
from stereoview.files import NO_ROOM, unwritable

COMMANDS: dict[str, tuple[Any, ...]] = {
    "See": (demo, view, render, info),
    "Simulate and score": (simulate, forecast, fit, score),
    "Follow and predict": (track, periods, seasons, predict),
    "Mine": (regions, outliers, similar, cluster, photos),
    "Set up": (calibrate, doctor, fetch),
}


def _summary(entry: HelpEntry) -> Renderables:
    return Renderables([entry.description, Text(example_of(app[entry.names[0]]), "dim")])


app: App = App(
    name="stereoview",
    help="See a simulation against reality. Start with `stereoview demo`.",
    default_parameter=Parameter(negative_iterable=(), negative_none=(), show_default=False),
    group_commands="Help",
    error_console=Console(stderr=True, soft_wrap=True),
    error_formatter=lambda error: explained(error, app),
)
_NAME = ColumnSpec(lambda entry: entry.names[0], style="cyan", width=9)
_LISTING = DefaultFormatter(column_specs=(_NAME, ColumnSpec(_summary, overflow="fold")))
for place, (title, commands) in enumerate(COMMANDS.items()):
    group = Group(title, sort_key=place, help_formatter=_LISTING)
    for order, command in enumerate(commands):
        listed = app[app.command(command).__name__] if isfunction(command) else app.command(command)
        listed.group, listed.sort_key = group, order


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except StereoviewError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        has_had_enough = isinstance(error, BrokenPipeError)  # a reader such as `head`
        if not has_had_enough and error.errno not in NO_ROOM:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if has_had_enough else f"Error: {unwritable('the results', error)}")
    except MemoryError:
        sys.exit("Error: the data does not fit in memory. Narrow it with --start, --end or --box.")
