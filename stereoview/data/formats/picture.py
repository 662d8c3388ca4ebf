"""PNG and JPEG pictures, whose grey levels are the values."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin

from stereoview.data.part import Part, check_cells, plain_grid
from stereoview.data.sources import damaged
from stereoview.reading import Selection

MOST_PIXELS = 150_000_000


def describe(path: Path, selection: Selection) -> Part:
    with _opened(path) as image:
        check_cells(image.size[::-1], MOST_PIXELS, "Save a smaller picture.")
        # A PNG must be decoded to be sure that it has no EXIF block.
        has_exif = image.format == "JPEG" or "exif" in image.info
        on_its_side = has_exif and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
        shape = image.size if on_its_side else (image.height, image.width)
        attrs = {"long_name": "lightness"} if Image.getmodebase(image.mode) != "L" else {}
    grid = plain_grid(shape, top_first=True)
    suffix = path.suffix
    if any(path.with_suffix(s).exists() for s in (f".{suffix[1]}gw", f"{suffix}w", ".wld")):
        from stereoview.data.formats.raster import grid_beside

        grid = grid_beside(path)
    return Part("value", attrs, grid, 1, partial(_read, path.absolute(), has_exif))


def lightness(colours: np.ndarray) -> np.ndarray:
    """Of (..., 3) red, green and blue, weighted as in ITU-R BT.601. Grey keeps its level."""
    return (colours @ np.array([299, 587, 114], np.float32)).astype(np.float32) / np.float32(1000)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with path.open("rb") as file:
            is_png = file.peek(4).startswith(b"\x89PNG")
            # Not Image.open, whose own limit on pixels is lower and holds for the whole process.
            yield (PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile)(file)
    except (OSError, SyntaxError) as error:
        raise damaged(path, error) from error


def _read(path: Path, has_exif: bool, frames: slice, rows: slice, columns: slice) -> np.ndarray:
    with _opened(path) as image:
        image.load()
        if has_exif:
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode in ("L", "I", "I;16"):
            values = np.array(image, np.float32)
            values[values == image.info.get("transparency", np.nan)] = np.nan
        else:
            colours = np.asarray(image.convert("RGBA"))
            values = np.where(colours[..., 3], lightness(colours[..., :3]), np.float32("nan"))
    return values[None, rows, columns]
