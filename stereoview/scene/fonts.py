"""Text, rasterised at the very size that it is shown, so that it is sharp at any size."""

import unicodedata
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from stereoview.scene.drawables import Colour

_HALO = (8, 10, 16, 150)  # keeps text legible over a bright surface
# For the signs of science that the font lacks.
_STAND_INS = str.maketrans(
    dict(zip("₀₁₂₃₄₅₆₇₈₉⁻⁺", "0123456789¯+", strict=True)) | {"→": "->", "←": "<-"}
)


def font_file(bold: bool = False) -> Path:
    name = "OpenSans-Bold.ttf" if bold else "OpenSans-Regular.ttf"
    return Path(str(files("vispy") / "util/fonts/data" / name))


@lru_cache(64)
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(bold), max(size, 1))


@lru_cache(2048)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return _font(round(size), bold).getlength(text)


def fitted(text: str, size: float, width: float, bold: bool = False) -> str:
    """`text` on one line, shortened with an ellipsis if it is wider than `width`."""
    text = " ".join(unicodedata.normalize("NFC", text[:300]).translate(_STAND_INS).split())
    if (full := text_width(text, size, bold)) <= max(width, 0):
        return text
    return text[: max(int(len(text) * width / full) - 2, 0)].rstrip() + "…"


@lru_cache(64)
def wrapped(text: str, size: float, width: float) -> list[str]:
    """Lines no wider than `width`. The text's own line breaks are kept."""
    lines = []
    for paragraph in text[:5000].strip().splitlines():
        lines.append("")
        for word in paragraph.split():
            if lines[-1] and text_width(f"{lines[-1]} {word}", size) > width:
                lines.append("")
            lines[-1] = fitted(f"{lines[-1]} {word}", size, width)
    return lines


@lru_cache(256)
def text_image(
    text: str, size: int, colour: Colour, anchor: str, bold: bool
) -> tuple[np.ndarray, int, int]:
    """The text as an RGBA image, and its top left corner relative to the anchor."""
    font, halo = _font(size, bold), max(size // 14, 1)
    left, top, right, bottom = map(int, font.getbbox(text, anchor=anchor, stroke_width=halo))
    image = Image.new("RGBA", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(image).text(
        (-left, -top), text, colour, font, anchor, stroke_width=halo, stroke_fill=_HALO
    )
    return np.asarray(image), left, top
