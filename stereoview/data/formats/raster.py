"""GeoTIFF and ESRI ASCII grids, through GDAL."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.data.calendars import dates_of
from stereoview.data.formats.packing import unpacked
from stereoview.data.formats.picture import lightness
from stereoview.data.part import Grid, Part, curved_grid, plain_grid
from stereoview.data.sources import damaged
from stereoview.data.stamps import dates_in_names, stamp_in
from stereoview.errors import DataError
from stereoview.extras import optional
from stereoview.reading import Selection

# One driver for each suffix, or GDAL would follow a disguised file's links to other files.
_DRIVERS = {".asc": "AAIGrid", ".txt": "AAIGrid", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_TAGS = {
    "scale_factor": ("scale_factor", "gain", "scale"),
    "add_offset": ("add_offset", "offset"),
    "_FillValue": ("nodata", "_fillvalue", "missing_value"),
    "units": ("units", "unit"),
    "long_name": ("long_name", "quantity"),
}


def describe(path: Path, selection: Selection) -> Part:
    with _opened(path) as file:
        names = [told or f"band{band}" for band, told in enumerate(file.descriptions, 1)]
        colours = [colour.name for colour in file.colorinterp]
        is_picture = colours[:3] == ["red", "green", "blue"] and selection.var is None
        times = dates_in_names([Path(f"{name}.tif") for name in names]) if file.count > 1 else None
        if "NETCDF_DIM_time" in file.tags(1):  # as gdal_translate keeps a NetCDF file's times
            steps = np.array([file.tags(band)["NETCDF_DIM_time"] for band in file.indexes], float)
            told_of_time = {k[5:]: v for k, v in file.tags().items() if k.startswith("time#")}
            times = dates_of(steps, told_of_time)
        bands = [*file.indexes] if times is not None else [_band(names, selection.var)]
        tags = _tags(file.tags() | file.tags(bands[0]))
        attrs = {
            name: next(tags[key] for key in keys if key in tags)
            for name, keys in _TAGS.items()
            if set(keys) & set(tags)
        }
        told: dict[str, Any] = {key: attrs[key] for key in ("units", "long_name") if key in attrs}
        told |= {"units": file.units[bands[0] - 1]} if file.units[bands[0] - 1] else {}
        name = names[bands[0] - 1] if times is None and not is_picture else "value"
        if times is None:
            times, _ = stamp_in(tags)
            told |= {"time_from": "attributes"} if times is not None else {}
            others = [re.sub(r"\s", "_", other) for other in names if other != name]
            told["other_variables"] = "" if is_picture else " ".join(others)
        name = "value" if name == "band1" and file.count == 1 else name
        read = partial(_read, path.absolute(), [] if is_picture else bands, attrs)
        return Part(name, told, _grid(file), len(bands), read, times)


def grid_beside(path: Path) -> Grid:
    """Where a picture's world file puts it."""
    with _opened(path) as file:
        return _grid(file)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    rasterio = optional("rasterio", "formats", "Reading GeoTIFF, ESRI ASCII or a world file")
    warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)
    try:
        with rasterio.open(path, driver=_DRIVERS.get(path.suffix.lower(), "GTiff")) as file:
            yield file
    except rasterio.errors.RasterioError as error:
        raise damaged(path, error.__cause__ or error) from error


def _band(names: list[str], wanted: str | None) -> int:
    if wanted is None or (wanted == "value" and len(names) == 1):
        return 1
    for band, name in enumerate(names, 1):
        if wanted.lower() in (name.lower(), re.sub(r"\s", "_", name.lower()), str(band)):
            return band
    raise DataError(f"It has no band {wanted!r}. Choose from: {', '.join(names)}.")


def _tags(tags: dict[str, str]) -> dict[str, str]:
    """Some producers nest their tags as XML in one, with the unit as an attribute."""
    nested = re.findall(r'<Item name="([^"]+)"([^>]*)>([^<]*)<', tags.get("GDAL_METADATA", ""))
    tags |= {name: text for name, _, text in nested}
    tags |= dict(pair for _, more, _ in nested for pair in re.findall(r'(unit)="([^"]+)"', more))
    return {name.lower(): text for name, text in tags.items()}


def _grid(file: Any) -> Grid:
    plain, move = plain_grid(file.shape, top_first=True), file.transform
    if move.is_identity:
        return plain
    columns, rows = np.arange(file.width) + 0.5, np.arange(file.height) + 0.5
    west, south, east, north = file.bounds
    # With no stated projection, small cells within these bounds can only be degrees.
    in_degrees = -361 <= west < east <= 361 and max(abs(south), abs(north)) <= 90 + abs(move.e)
    is_bare = west == min(south, north) == 0 and move.a == 1
    geographic = file.crs.is_geographic if file.crs else in_degrees and not is_bare
    crs = file.crs.to_wkt() if file.crs and not geographic else None
    if (move.b or move.d) and (geographic or crs):
        return curved_grid(file.shape, partial(_turned, move, columns, rows, crs))
    kind: Any = "regular" if geographic else "projected" if crs else "plain"
    return Grid(kind, file.shape, move.c + move.a * columns, move.f + move.e * rows, crs)


def _turned(move: Any, columns: np.ndarray, rows: np.ndarray, crs: str | None) -> Any:
    from stereoview.data.regrid import transformer

    x, y = move * np.meshgrid(columns, rows)
    return transformer(crs).transform(x, y) if crs else (x, y)


def _read(
    path: Path, bands: list[int], tags: dict[str, Any], frames: slice, rows: slice, columns: slice
) -> np.ndarray:
    with _opened(path) as file:
        window = rows.indices(file.height)[:2], columns.indices(file.width)[:2]
        if not bands:
            values = lightness(np.moveaxis(file.read([1, 2, 3], window=window), 0, -1))[None]
        else:
            values = np.stack([_read_band(file, band, window, tags) for band in bands[frames]])
        if any(flag.name == "per_dataset" for flag in file.mask_flag_enums[0]):
            values[:, file.read_masks(1, window=window) == 0] = np.nan
    return values


def _read_band(file: Any, band: int, window: Any, tags: dict[str, Any]) -> np.ndarray:
    packing = {"missing_value": file.nodatavals[band - 1]}
    if (file.scales[band - 1], file.offsets[band - 1]) != (1, 0):
        packing |= {"scale_factor": file.scales[band - 1], "add_offset": file.offsets[band - 1]}
    return unpacked(file.read(band, window=window), tags | packing)
