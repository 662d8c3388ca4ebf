"""Open what the flags name, with progress on standard error."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from stereoview.cli.flags import ModelFlags, given
from stereoview.data.sources import find_files
from stereoview.errors import SettingError
from stereoview.reading import Reading

if TYPE_CHECKING:
    import xarray as xr

    from stereoview.app.viewer import Viewer

log = logging.getLogger(__name__)
console = Console(stderr=True)


def read_field(files: list[Path], reading: Any) -> "xr.DataArray":
    options = given(reading, Reading)
    with console.status("Reading"):
        from stereoview.data.load import load

        field = load(files, **options)
    if "var" not in options and (others := field.attrs.get("other_variables")):
        log.warning("Using %s. For another, add --var: %s.", field.name, ", ".join(others.split()))
    return field


def read_obstacles(path: Path | None, reading: Any) -> "xr.DataArray | None":
    from stereoview.data.load import load

    return load(path, box=given(reading, Reading).get("box")) if path else None


def input_files(files: list[Path], model: ModelFlags | None, obstacles: Path | None) -> list[Path]:
    return find_files([*files, *_model_files(model), *([obstacles] if obstacles else [])])


def _model_files(model: ModelFlags | None) -> list[Path]:
    files = model.sim or [] if model else []
    return [] if [str(file).lower() for file in files] in (["none"], ["automaton"]) else files


def open_viewer(
    files: list[Path],
    model: ModelFlags | None,
    obstacles: Path | None,
    reading: Any,
    settings: dict[str, Any],
) -> "Viewer":
    model = model or ModelFlags()
    if (model.sim_var or model.sim_units) and not _model_files(model):
        raise SettingError(
            "--sim-var and --sim-units describe a model's files. Name them with --sim."
        )
    truth = read_field(files, reading)
    sim: Any = None if [str(name).lower() for name in model.sim or []] == ["none"] else "automaton"
    if model_files := _model_files(model):
        from stereoview.data.load import load

        kept = {k: v for k, v in given(reading, Reading).items() if k in ("start", "end", "box")}
        with console.status("Reading the model"):
            sim = load(model_files, model.sim_var, **kept)
        sim.attrs |= {"units": model.sim_units} if model.sim_units else {}
    from stereoview.app.viewer import Viewer

    return Viewer(truth, sim, obstacles=read_obstacles(obstacles, reading), **settings)
