"""TIFFs of deep or many bands, as satellites make them, through GDAL."""

import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from stereoview.extras import optional

_COLOURS = "red", "green", "blue"
_MOST_BANDS = 5  # for Pillow


class Tiff(TiffImagePlugin.TiffImageFile):
    """Gives the tags and the size even where the pixels are for `read_bands`."""

    needs_gdal = False

    def _setup(self) -> None:
        tags, codes = self.tag_v2, ExifTags.Base
        try:
            if tags.get(codes.SamplesPerPixel, 1) > _MOST_BANDS:
                raise SyntaxError  # as Pillow would, after logging it without the file's name
            super()._setup()
        except SyntaxError:
            self._mode, self.needs_gdal = "RGB", True
        else:
            # Pillow keeps the top 8 bits of colours, where a sensor's counts are nearly black.
            is_deep = self.mode.startswith("RGB") and max(tags[codes.BitsPerSample]) > 8
            self.needs_gdal = is_deep and bool(find_spec("rasterio"))
        if self.needs_gdal:
            self._size = tags[codes.ImageWidth], tags[codes.ImageLength]


def read_bands(path: Path, size: tuple[int, int]) -> Image.Image:
    """The red, green and blue bands, or else the first three, or the first; as stored."""
    rasterio = optional("rasterio", "formats", "Reading a TIFF of deep or many bands")
    warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)
    # Files beside it, such as overviews, could link to any others.
    alone = rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR")
    with alone, rasterio.open(path.absolute(), driver="GTiff") as file:
        told = [colour.name for colour in file.colorinterp]
        bands = [told.index(colour) + 1 for colour in _COLOURS if colour in told]
        if len(bands) < 3:
            bands = [1, 2, 3] if file.count >= 3 else [1]
        shape, average = (len(bands), *size[::-1]), rasterio.enums.Resampling.average
        levels = file.read(bands, out_shape=shape, masked=True, resampling=average)
    shown = levels.astype(np.float32).filled(np.nan).transpose(1, 2, 0)
    return in_eight_bits(shown if len(bands) == 3 else shown[..., 0], levels.dtype == np.uint16)


def in_eight_bits(levels: np.ndarray, has_16_bits: bool) -> Image.Image:
    """A photo's 16 bits are scaled. Measurements, which fill no set range, are stretched."""
    pixels = levels.reshape(levels.shape[0] * levels.shape[1], -1)
    some = pixels[:: len(pixels) // 100_000 + 1]
    some = some[np.abs(some) < 1e30]  # neither NaN nor a fill value
    low, high = np.quantile(some, (0.01, 0.99)).tolist() if some.size else (0, 1)
    if has_16_bits and (high >= 2**14 or high == low):
        low, high = 0, 2**16 - 1
    above = np.clip(np.nan_to_num(levels, nan=low), low, high) - low
    return Image.fromarray((above * (255 / (high - low or 1))).round().astype(np.uint8))
