"""Turn the paths that a user gives into files of one kind."""

import glob
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal

from stereoview.errors import DataError

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Kind = Literal["grid", "table"]

_NETCDF_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_GRID_SUFFIXES = (".nc", ".nc4", ".cdf", ".netcdf")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")


def find_files(paths: Paths) -> list[Path]:
    """Expand folders and patterns, which a Windows shell leaves as typed."""
    files: list[Path] = []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        path = Path(given).expanduser()
        if path.is_dir():
            shown = sorted(file for file in path.iterdir() if not file.name.startswith("."))
            # A folder of grids often has a note beside them.
            found = [file for file in shown if file.suffix.lower() in _GRID_SUFFIXES] or [
                file for file in shown if file.suffix.lower() in _TABLE_SUFFIXES
            ]
            if not found:
                raise DataError(f"The folder {path} holds no NetCDF (.nc) or CSV files.")
        else:
            found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
            if not found:
                raise DataError(f"There is no file {path}. Check its name and folder.")
        files += found
    if not files:
        raise DataError("No file was given. Name a NetCDF file or a CSV of samples.")
    return list({file.resolve(): file for file in files}.values())


def find_sources(paths: Paths) -> tuple[Kind, list[Path]]:
    files = find_files(paths)
    kinds = {_kind_of(file): file for file in files}
    if len(kinds) > 1:
        raise DataError(
            f"{kinds['grid']} is a grid and {kinds['table']} is a table. Open them separately."
        )
    return next(iter(kinds)), files


def _kind_of(path: Path) -> Kind:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    if start in _NETCDF_SIGNATURES:
        return "grid"
    if not start:
        raise DataError(f"{path} is empty. Copy or download it again.")
    if path.suffix.lower() in _GRID_SUFFIXES:
        raise DataError(
            f"{path} is not NetCDF, whatever its name says. A failed download often leaves a web "
            "page in a file's place: download it again."
        )
    if path.suffix.lower() not in _TABLE_SUFFIXES:
        raise DataError(
            f"{path} is not a kind of file that stereoview reads. Give CF NetCDF, or a table of "
            "samples saved as .csv."
        )
    return "table"
