"""Open what the flags name, with progress on standard error."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stereoview.cli.flags import ModelFlags, given
from stereoview.cli.results import progress_bar
from stereoview.data.sources import find_sources
from stereoview.errors import SettingError
from stereoview.reading import Reading

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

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
    samples: list[Path] | None,
    reading: Any,
    stored: "Data | Path | None" = None,
) -> "Data":
    """What the flags name, over what a tour or the last view has stored."""
    from msgspec.structs import replace

    from stereoview.scene.tour import Data, load_tour

    if isinstance(stored, Path):
        stored = load_tour(stored).data if stored.exists() or not files else None
    base, model = Data() if files or not stored else stored, model or ModelFlags()
    data = replace(
        base,
        files=tuple(map(str, files)) or base.files,
        sim=tuple(map(str, model.sim or ())) or base.sim,
        sim_var=model.sim_var or base.sim_var,
        sim_units=model.sim_units or base.sim_units,
        samples=tuple(map(str, samples or ())) or base.samples,
        reading=base.reading | given(reading, Reading),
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


def read_data(data: "Data") -> tuple["xr.DataArray", "pd.DataFrame | None"]:
    """The observations, and the samples that they were gridded from."""
    with progress_bar("Reading") as progress:
        from stereoview.data.load import read

        field, samples = read(data.files, data.reading, progress)
    _tell_choice(field, "var" in data.reading, "--var")
    return field, samples


def read_field(data: "Data") -> "xr.DataArray":
    return read_data(data)[0]


def read_ungridded(data: "Data") -> "xr.DataArray | pd.DataFrame":
    """A grid's field, or a table's samples as they are."""
    from stereoview.data.samples import load_samples

    kind, files = find_sources(data.paths)
    if kind != "table":
        return read_field(data)
    with progress_bar("Reading"):
        return load_samples(files, **data.reading)


def read_sim(data: "Data", truth: "xr.DataArray") -> "xr.DataArray":
    from stereoview.data.matching.variable import read_model

    with progress_bar("Reading the model"):
        model = read_model(
            data.model_files, truth, data.reading, var=data.sim_var, units=data.sim_units
        )
    _tell_choice(model, bool(data.sim_var), "--sim-var")
    return model


def tell_level(level: float) -> None:
    log.warning("Using the level %g. For another, add --level.", level)


def _tell_choice(field: "xr.DataArray", was_named: bool, flag: str) -> None:
    if not was_named and (others := field.attrs.get("other_variables")):
        log.warning(
            "Using %s. For another, add %s: %s.", field.name, flag, ", ".join(others.split())
        )
