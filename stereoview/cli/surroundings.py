"""The flags that name what the automaton runs in and starts from, and their loader."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from cyclopts import Group, Parameter

from stereoview.cli.flags import Date, Paths, given
from stereoview.cli.opening import data_of, read_field, tell_level
from stereoview.cli.results import progress_bar
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.parameters import Around, Automaton, with_stored
from stereoview.scene.settings import Settings

if TYPE_CHECKING:
    import xarray as xr


@Parameter(name="*", group=Group("The automaton's files", sort_key=8.5))
@dataclass
class SurroundingsFlags:
    parameters: Path | None = None
    """The TOML file that `fit` wrote. Typed flags override it."""
    obstacles: Path | None = None
    """A mask, not zero where nothing may enter. By default, the cells never observed."""
    resistance_map: Path | None = None
    """A map of the chance, from 0 to 1, that a cell is closed to growth."""
    wind_file: Paths = None
    """Wind from a station or on a grid. It adds to `--wind`."""
    wind_var: str | None = None
    """The wind's two variables or columns, as in u,v."""
    wind_units: str | None = None
    """The wind's units, where its file states none or wrong ones."""
    currents: Paths = None
    """Currents from a station or on a grid."""
    currents_var: str | None = None
    """The currents' two variables or columns, as in u,v."""
    currents_units: str | None = None
    """The currents' units, where their file states none or wrong ones."""
    temperature: Paths = None
    """A field of temperature, which slows `--growth` away from `--optimum`."""
    temperature_var: str | None = None
    """The temperature's variable."""
    temperature_units: str | None = None
    """The temperature's units, where its file states none or wrong ones."""
    origin: Annotated[Path | None, Parameter(name="--from")] = None
    """A mask, probabilities, or values to cut at the level, from which to run freely."""
    origin_time: Date = None
    """The date or frame at which `--from` or `--origin` stands. By default, its own."""

    @property
    def paths(self) -> list[Path]:
        """Everything that these flags read, so that none of it is overwritten."""
        named = [getattr(self, name) for name in get_args(Around)]
        return [p for one in named if one for p in (one if isinstance(one, list) else [one])]


def read_surroundings(flags: SurroundingsFlags | None, box: Any = None) -> dict[str, Any]:
    """The files as keywords of `simulate`: the surroundings, and `start`. Not `parameters`."""
    from stereoview.data.load import load

    flags, keywords = flags or SurroundingsFlags(), dict[str, Any]()
    if flags.origin_time and not flags.origin:
        raise SettingError("--origin-time places the file of --from. Name one, or leave it out.")
    for name in ("obstacles", "resistance_map"):
        if paths := getattr(flags, name):
            keywords[name] = load(paths, box=box)
    options = _options_of(flags, "temperature", "temperature")
    if flags.temperature:
        keywords["temperature"] = load(flags.temperature, box=box, **options)
    for kind, flag, name in (("wind", "wind_file", "wind_field"), ("currents",) * 3):
        options = _options_of(flags, kind, flag)
        if paths := getattr(flags, flag):
            from stereoview.data.flows import flags_for
            from stereoview.data.forcing import load_forcing

            with flags_for(kind):
                keywords[name] = load_forcing(paths, kind, **options)
    if flags.origin:
        when = Settings().but(time=flags.origin_time)["time"]
        keywords["start"] = when, load(flags.origin, box=box)
    return keywords


def _options_of(flags: SurroundingsFlags, subject: str, file_flag: str) -> dict[str, Any]:
    """The variable and units that were given for one of the files."""
    options = {
        name: text for name in ("var", "units") if (text := getattr(flags, f"{subject}_{name}"))
    }
    if options and not getattr(flags, file_flag):
        raise SettingError(
            f"--{subject}-{min(options)} describes the file of --{file_flag.replace('_', '-')}. "
            "Name one, or leave it out."
        )
    return options


def open_run(
    files: list[Path],
    level: str | None,
    reading: Any,
    automaton: Any,
    flags: SurroundingsFlags | None,
    output: Path | None = None,
    suffixes: tuple[str, ...] = (".nc",),
) -> tuple["xr.DataArray", dict[str, Any]]:
    """The truth, and the keywords of `simulate`. The flags are checked before any reading."""
    data, flags = data_of(files, None, None, reading), flags or SurroundingsFlags()
    if output:
        check_output(output, suffixes, find_files([*data.paths, *flags.paths]))
    keywords = with_stored(flags.parameters, given(automaton, Automaton) | {"level": level})
    settings = Settings().but(level=keywords.get("level"))
    truth = read_field(data)
    with progress_bar("Reading"):
        from stereoview.app.comparison import Comparison
        from stereoview.app.settling import settled

        keywords["level"] = settled(Comparison(truth, None), settings.but(time=0))["level"]
        keywords |= read_surroundings(flags, data.reading.get("box"))
    if output and settings["level"] is None:
        tell_level(keywords["level"])
    return truth, keywords | {"scheduler": data.reading.get("scheduler")}
