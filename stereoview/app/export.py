"""Save pictures, with the marks that tell a stereo viewer how to read them."""

import io
import struct
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stereoview.files import written_whole

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jps")
MOVIE_SUFFIXES = (".gif", ".mp4", ".mkv")
SUFFIXES = PICTURE_SUFFIXES + MOVIE_SUFFIXES

# A JPEG APP3 segment: stereoscopic, side by side, the right eye first.
_JPS = b"_JPSJPS_" + struct.pack(">HI", 4, 0x00000201)
_JPS_SEGMENT = b"\xff\xe3" + struct.pack(">H", len(_JPS) + 2) + _JPS


def save_picture(pixels: np.ndarray, path: Path) -> None:
    """For JPS, `pixels` must hold the right eye in its left half."""
    suffix = path.suffix.lower()
    jpeg: dict[str, Any] = {
        "format": "JPEG",
        "quality": 95,
        "subsampling": 0,
        "extra": _JPS_SEGMENT * (suffix == ".jps"),
    }
    # Writing to a file itself, Pillow does not notice that a JPEG's last bytes did not fit.
    encoded, png = io.BytesIO(), {"format": "PNG", "compress_level": 3}
    Image.fromarray(pixels).save(encoded, **png if suffix == ".png" else jpeg)
    with written_whole(path) as scratch:
        scratch.write_bytes(encoded.getbuffer())
