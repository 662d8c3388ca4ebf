"""Turn the paths that a user gives into files of one kind."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from stereoview.errors import DataError
from stereoview.files import path_of

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Kind = Literal["grid", "table"]

MOST_FILES = 200_000

# A folder gives the files of the first format that it holds: grids often have notes and
# previews beside them.
_SUFFIXES = {
    "netcdf": (".nc", ".nc4", ".cdf", ".netcdf", ".h5"),
    "zarr": (".zarr",),
    "raster": (".tif", ".tiff", ".asc"),
    "npy": (".npy",),
    "table": (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"),
    "picture": (".png", ".jpg", ".jpeg"),
    "text": (".txt", ".dat", ".gz"),
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
NIFTI = (".nii", ".nii.gz")
_NETCDF_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_NOTES = re.compile(r"(?i)(read_?me|licen[cs]e|notes?|metadata|checksums?|md5sums?)\b")
_KINDS_READ = "NetCDF, Zarr, GeoTIFF, ESRI ASCII, PNG, JPEG or .npy grids, or CSV or xlsx tables"


def find_files(paths: Paths, in_folder: Callable[[Path], list[Path]] | None = None) -> list[Path]:
    """Expand folders and patterns, which a Windows shell leaves as typed.

    `in_folder` lists a folder, which gives its data files if that finds none.
    """
    files: list[Path] = []
    # A table or a Dataset would give its columns' names.
    is_one = isinstance(paths, str) or hasattr(paths, "keys") or not isinstance(paths, Iterable)
    names: Iterable[Any] = [paths] if is_one else paths  # type: ignore[assignment]
    for given in names:
        if not isinstance(given, str | PathLike):
            raise DataError(
                f"Expected the names of files, not a {type(given).__name__}. Data in memory needs "
                "no loading: the other functions take a DataArray, or a DataFrame with the columns "
                "time, lon, lat and value."
            )
        path = path_of(given)
        found = [path]
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on Windows for a *)
            found = in_name_order(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not found:
            raise DataError(f"There is no file {path}. Check its name and folder.")
        for entry in found:
            is_folder = entry.is_dir() and not _is_zarr(entry)
            files += (
                ((in_folder and in_folder(entry)) or _in_folder(entry)) if is_folder else [entry]
            )
            if is_folder and not files:
                raise DataError(f"The folder {entry} holds no {_KINDS_READ}.")
    if not files:
        raise DataError("No file was given. Name a NetCDF file or a CSV of samples.")
    if len(files) > MOST_FILES:
        raise DataError(
            f"{len(files):,} files is past the limit of {MOST_FILES:,}. Name fewer, with a pattern."
        )
    return list({os.path.abspath(file): file for file in files}.values())  # noqa: PTH100


def in_name_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted as people count: frame2 before frame10."""
    return sorted(paths, key=counting_order)


def counting_order(path: Path | str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).lower())


def _in_folder(folder: Path) -> list[Path]:
    """Its data files, and those of the folders in it, as where each year has its own."""
    found: dict[str | None, list[Path]] = {}
    for top, folders, names in os.walk(folder):
        stores = [name for name in folders if _is_zarr(Path(top, name))]
        folders[:] = [name for name in folders if name not in stores and name[0] not in "._"]
        for name in (*names, *stores):
            # Excel keeps a lock file, named ~$..., beside a workbook that is open.
            if name[0] not in ".~" and not _NOTES.match(name):
                path = Path(top, name)
                kind = "zarr" if name in stores else _FORMATS.get(path.suffix.lower())
                kind = "netcdf" if name.startswith("wrfout") else kind  # which has no suffix
                found.setdefault(kind, []).append(path)
        if Path(top) == folder and set(found) - {None, "text", "picture"}:
            break
    return in_name_order(next((found[name] for name in _SUFFIXES if name in found), []))


def _is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray"))


def find_sources(paths: Paths) -> tuple[Kind, list[Path]]:
    files = find_files(paths)
    by_suffix = {file.suffix.lower(): file for file in reversed(files)}
    kinds: dict[Kind, Path] = {
        "table" if format_of(file) == "table" else "grid": file for file in by_suffix.values()
    }
    if len(kinds) > 1:
        raise DataError(
            f"{kinds['grid']} is a grid and {kinds['table']} is a table. Open them separately."
        )
    return next(iter(kinds)), files


def format_of(path: Path) -> str:
    """`table`, or the name of a module in `formats`."""
    if path.is_dir():
        return "zarr"
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    if start[:4] in _NETCDF_SIGNATURES:
        return "netcdf"
    if not start:
        raise DataError(f"{path} is empty. Copy or download it again.")
    if path.name.lower().endswith(NIFTI):
        raise DataError(
            f"{path} is a NIfTI volume, which has no time. Compare two groups of them with "
            "`stereoview regions`."
        )
    named = _FORMATS.get(path.suffix.lower())
    if named == "netcdf":
        raise DataError(
            f"{path} is not NetCDF, whatever its name says. A failed download often leaves a web "
            "page in a file's place: download it again."
        )
    if named is None:
        raise DataError(f"{path} is not a kind of file that stereoview reads. Give {_KINDS_READ}.")
    if named == "text":
        return "raster" if start.lower().startswith(b"ncols") else "table"
    return named


def damaged(path: Path | str, error: object) -> DataError:
    reason = str(getattr(error, "strerror", None) or error).rstrip(".")
    return DataError(f"{path} is truncated or damaged ({reason}). Copy or download it again.")
