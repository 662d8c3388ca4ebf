"""Flags, made from the option classes so that Python and the command line cannot drift apart."""

from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from cyclopts import Group, Parameter

from stereoview.options import Option, options_of, updated
from stereoview.parameters import Automaton
from stereoview.reading import Reading
from stereoview.scene.exhibiting import ExhibitSettings, is_for_fields
from stereoview.scene.settings import Movie, Settings

TITLES = {
    "selection": "What to read",
    "tables": "Tables",
    "grids": "Grids",
    "gridding": "Gridding samples",
    "preparing": "Preparing",
    "cluster": "Large archives",
    "subject": "What to show",
    "camera": "Camera",
    "output": "Output",
    "window": "Window",
    "automaton": "Automaton",
    "tools": "Tools",
    "hand": "Pointing",
    "explorer": "Explorer",
    "browser": "Browser",
    "movie": "Movies",
}
_GROUPS = {name: Group(title, sort_key=order) for order, (name, title) in enumerate(TITLES.items())}
_ALIASES = {"n": ("-n", "--strangest"), "neighbours": "-k"}


def _flag(option: Option, owner: type) -> tuple[str, Any, Any]:
    """Flags are taken as text, so that the option's own check gives the one message."""
    repeats = "..." in str(option.type)
    kind: Any = bool if option.type in (bool, bool | None) else list[str] if repeats else str
    choices = get_args(option.type) if get_origin(option.type) is Literal else ()
    default = "" if option.default is None else f" Default: {option.default_text}."
    group = option.path[-1] if option.path else owner.__name__.lower()
    parameter = Parameter(
        help=option.help + f" One of {', '.join(choices)}." * (len(choices) >= 5) + default,
        group=_GROUPS.get(group, group.capitalize()),
        alias=_ALIASES.get(option.name),
        allow_leading_hyphen=True,
        metavar="|".join(choices) if 0 < len(choices) < 5 else "VALUE",
    )
    return option.name, Annotated[kind | None, parameter], field(default=None)


def flags_of(group: type, *without: str) -> Any:
    """The type of a command's parameter that stands for all of a group's options."""
    options = [*options_of(group).values()]
    if issubclass(group, ExhibitSettings):
        options = [o for o in options if not is_for_fields(o)]
    flags = [
        _flag(o, group)
        for o in options
        if not set(without) & {*o.path, o.name} or o.name == "speed"
    ]
    # cyclopts looks into no class that seems to belong to the standard library.
    made = make_dataclass(group.__name__, flags, namespace={"__module__": __name__})
    return Annotated[made | None, Parameter(name="*")]


MovieFlags: Any = flags_of(Movie)
ReadingFlags: Any = flags_of(Reading)
AutomatonFlags: Any = flags_of(Automaton)
WindowFlags: Any = flags_of(Settings, "hand")
# These have `origin_time` among the automaton's files, where it also places `--from`.
ViewFlags: Any = flags_of(Settings, "hand", "origin_time")
PictureFlags: Any = flags_of(Settings, "window", "hand", "origin_time")
# For a command that sets the scene itself.
ScreenFlags: Any = flags_of(Settings, "subject", "camera", "automaton", "tools", "hand")

Output = Annotated[Path | None, Parameter(alias="-o")]
Switch = Annotated[bool, Parameter(negative=())]
Value = Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="VALUE")]
Date = Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="DATE")]
Level = Annotated[Value, Parameter(help=options_of(Settings)["level"].help)]
Paths = Annotated[list[Path] | None, Parameter(consume_multiple=1)]

_FILES = "Grids or tables of samples: files, a folder or a pattern."
Files = Annotated[list[Path], Parameter(help=_FILES)]
FilesOrTour = Annotated[list[Path] | None, Parameter(help=f"{_FILES} Or a tour's .toml file.")]
Samples = Annotated[
    list[Path] | None,
    Parameter(
        help="Tables of samples to draw as dots over the data.",
        group=_GROUPS["subject"],
        consume_multiple=1,
    ),
]
Picks = Annotated[
    Path | None, Parameter(help="A file of saved picks to track.", group=_GROUPS["tools"])
]


@Parameter(name="*", group=Group("Another model", sort_key=1.5))
@dataclass
class ModelFlags:
    sim: Paths = None
    """Another model's files, on any grid, in place of the automaton; or `none`."""
    sim_var: str | None = None
    """The model's variable."""
    sim_units: str | None = None
    """The model's units, where its file states none or wrong ones."""


def given(flags: Any, group: type) -> dict[str, Any]:
    """The flags that were typed, checked before any file is read."""
    typed = (
        {name: value for name, value in vars(flags).items() if value is not None} if flags else {}
    )
    updated(group(), typed)
    return typed
