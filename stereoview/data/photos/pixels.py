"""Open a JPEG, PNG, TIFF or HEIC picture, the right way up and no larger than it is needed."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, JpegImagePlugin, PngImagePlugin

from stereoview.data.formats.picture import MOST_PIXELS
from stereoview.data.photos.bands import Tiff, in_eight_bits, read_bands
from stereoview.errors import DataError, StereoviewError
from stereoview.extras import optional

MOST_BYTES = 2_000_000_000
SHADES = 4
THUMBNAIL = 256  # pixels along the longer side

_LARGE = 50_000_000  # pixels, from which pictures are decoded one at a time
_ONE_LARGE = threading.Lock()
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class UnusableError(DataError):
    """A picture's own bytes are at fault, so reading them again would not help."""


class Decoded(NamedTuple):
    image: Image.Image  # sRGB, upright
    size: tuple[int, int]  # of the whole picture, upright
    orientation: int  # EXIF's code for how it is stored
    exif: dict[str, dict[int, object]]  # the directories: main, Exif and GPSInfo
    xmp: bytes


def decode(path: Path, side: int | None = None) -> Decoded:
    """A picture whose longer side is at most `side`. An error gives only the reason."""
    with _opened(path) as image:
        size = image.size
        if size[0] * size[1] > MOST_PIXELS:
            raise UnusableError(
                f"{size[0]:,} × {size[1]:,} is past the limit of {MOST_PIXELS:,} pixels"
            )
        if side and side < max(size):
            image.draft(None, _within(size, side))
        with _ONE_LARGE if image.width * image.height > _LARGE else nullcontext():
            exif = _directories(image)
            if isinstance(image, Tiff) and image.needs_gdal:
                turn = _orientation(exif)
                small = read_bands(path, _within(size, side)).convert("RGB")
            else:
                image.load()
                # The readers of TIFF and HEIC turn a picture themselves, and then drop the code.
                turn = 1 if image.format in ("TIFF", "HEIF") else _orientation(exif)
                small = _in_colour(image, _within(image.size, side))
        if isinstance(profile := image.info.get("icc_profile"), bytes) and (cms := _cms(profile)):
            small = cms.apply(small)
        xmp = image.info.get("xmp") or b""
        return Decoded(
            small.transpose(_TURNS[turn]) if turn > 1 else small,
            (size[1], size[0]) if turn > 4 else size,
            image.info.get("original_orientation") or _orientation(exif),
            exif,
            xmp.encode() if isinstance(xmp, str) else bytes(xmp),
        )


def reduced(image: Image.Image, side: int) -> Image.Image:
    return _resized(image, _within(image.size, side))


def histogram(image: Image.Image) -> np.ndarray:
    """The share of an RGB picture at each of 4 × 4 × 4 colours, flattened.

    A pixel is shared between the shades beside it, so a slight change of light moves little.
    """
    # Picked, not averaged: fine stripes of red and blue hold no purple.
    pixels = np.asarray(image.resize((64, 64), Image.Resampling.NEAREST), np.float32)
    shades = pixels.reshape(-1, 3).T[:, None] * np.float32((SHADES - 1) / 255)
    steps = np.arange(SHADES, dtype=np.float32)[:, None]
    red, green, blue = np.maximum(1 - np.abs(shades - steps), 0)
    counts = np.einsum("ap,bp->ab", red, (green[:, None] * blue).reshape(SHADES**2, -1))
    return counts.ravel() / counts.sum()


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise DataError(f"cannot be opened: {error.strerror}") from error
    with file:
        if path.stat().st_size > MOST_BYTES:
            raise UnusableError(f"past the limit of {MOST_BYTES:,} bytes")
        try:
            yield _reader(file)
        except StereoviewError:
            raise
        except Exception as error:  # decoders raise nearly anything at damaged bytes
            reason = " ".join(str(error).split()).rstrip(".")
            raise UnusableError(f"damaged, or of a kind that cannot be read: {reason}") from error


def _reader(file: BufferedReader) -> Image.Image:
    # Not Image.open, whose own limit on pixels is lower and holds for the whole process.
    start = file.peek(12)
    if start.startswith(b"\xff\xd8"):
        return JpegImagePlugin.JpegImageFile(file)
    if start.startswith(b"\x89PNG"):
        return PngImagePlugin.PngImageFile(file)
    if start.startswith((b"II", b"MM")):
        return Tiff(file)
    if start[4:8] == b"ftyp":
        return optional("pillow_heif", "formats", "Reading HEIC").HeifImageFile(file)
    raise UnusableError("not a JPEG, PNG, TIFF or HEIC picture" if start else "empty")


def _directories(image: Image.Image) -> dict[str, dict[int, object]]:
    """Those that can be read: a picture with broken EXIF is still a picture."""
    if image.format == "PNG":  # whose EXIF may follow its pixels
        image.load()
    found: dict[str, dict[int, object]] = {}
    for name in ("main", "Exif", "GPSInfo"):
        try:
            exif = image.getexif()
            found[name] = dict(exif if name == "main" else exif.get_ifd(ExifTags.IFD[name]))
        except Exception:
            found[name] = {}
    return found


@lru_cache(16)
def _cms(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """To sRGB. A profile that is broken, or is for grey or for inks, is passed over."""
    try:
        return ImageCms.buildTransform(
            BytesIO(profile), ImageCms.createProfile("sRGB"), "RGB", "RGB"
        )
    except ImageCms.PyCMSError:
        return None


def _orientation(exif: dict[str, dict[int, object]]) -> int:
    code = exif["main"].get(ExifTags.Base.Orientation)
    return code if isinstance(code, int) and code in _TURNS else 1


def _within(size: tuple[int, int], side: int | None) -> tuple[int, int]:
    scale = min((side or math.inf) / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)


def _in_colour(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = in_eight_bits(np.array(image, np.float32), image.mode.startswith("I;16"))
    if image.has_transparency_data:
        clear = _resized(image.convert("RGBA"), size)
        return Image.alpha_composite(Image.new("RGBA", size, "white"), clear).convert("RGB")
    return _resized(image if image.mode in ("RGB", "L") else image.convert("RGB"), size).convert(
        "RGB"
    )
