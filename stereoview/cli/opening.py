"""Open what the flags name, with progress on standard error."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stereoview.cli.flags import ModelFlags, given
from stereoview.cli.results import console, progress_bar
from stereoview.errors import SettingError
from stereoview.reading import Reading

if TYPE_CHECKING:
    import xarray as xr

    from stereoview.app.viewer import Viewer
    from stereoview.scene.tour import Data

log = logging.getLogger(__name__)


def split_tour(files: list[Path] | None) -> tuple[list[Path], Path | None]:
    """The data files, and the tour among them."""
    tours = [file for file in files or [] if file.suffix.lower() == ".toml"]
    if tours[1:]:
        raise SettingError(f"Give one tour, not {' and '.join(map(str, tours))}.")
    return [file for file in files or [] if file not in tours], next(iter(tours), None)


def data_of(
    files: list[Path],
    model: ModelFlags | None,
    obstacles: Path | None,
    reading: Any,
    stored: "Data | Path | None" = None,
) -> "Data":
    """What the flags name, over what a tour or the last view has stored."""
    from stereoview.scene.tour import Data, load_tour

    if isinstance(stored, Path):
        stored = load_tour(stored).data if stored.exists() or not files else None
    base, model = Data() if files or not stored else stored, model or ModelFlags()
    data = Data(
        tuple(map(str, files)) or base.files,
        tuple(map(str, model.sim or ())) or base.sim,
        model.sim_var or base.sim_var,
        model.sim_units or base.sim_units,
        str(obstacles) if obstacles else base.obstacles,
        base.reading | given(reading, Reading),
    )
    if not data.files:
        raise SettingError(
            "No data is named. Give a NetCDF file, a CSV of samples, or a tour that lists them."
        )
    if (data.sim_var or data.sim_units) and not data.model_files:
        raise SettingError(
            "--sim-var and --sim-units describe a model's files. Name them with --sim."
        )
    return data


def read_field(data: "Data") -> "xr.DataArray":
    with console.status("Reading"):
        from stereoview.data.load import load

        field = load(data.files, **data.reading)
    if "var" not in data.reading and (others := field.attrs.get("other_variables")):
        log.warning("Using %s. For another, add --var: %s.", field.name, ", ".join(others.split()))
    return field


def read_obstacles(data: "Data") -> "xr.DataArray | None":
    from stereoview.data.load import load

    return load(data.obstacles, box=data.reading.get("box")) if data.obstacles else None


def open_viewer(data: "Data", tour: Path | None, settings: dict[str, Any]) -> "Viewer":
    truth = read_field(data)
    sim: Any = None if [name.lower() for name in data.sim] == ["none"] else "automaton"
    if data.model_files:
        from stereoview.data.load import load

        kept = {
            name: data.reading[name] for name in ("start", "end", "box") if name in data.reading
        }
        with console.status("Reading the model"):
            sim = load(data.model_files, data.sim_var, **kept)
        sim.attrs |= {"units": data.sim_units} if data.sim_units else {}
    from stereoview.app.viewer import Viewer

    return Viewer(truth, sim, obstacles=read_obstacles(data), tour=tour, data=data, **settings)


def save_with_progress(viewer: "Viewer", path: Path, **options: Any) -> None:
    with progress_bar("Drawing") as progress:
        viewer.save(path, progress, **options)
