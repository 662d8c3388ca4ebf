"""Save pictures."""

from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from stereoview.files import check_output, written_whole

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def save_picture(pixels: np.ndarray, path: Path) -> None:
    check_output(path, PICTURE_SUFFIXES)
    with written_whole(path) as scratch:
        Image.fromarray(pixels).save(scratch, compress_level=3, quality=95, subsampling=0)


def unused_name(stem: str) -> Path:
    """A PNG's name in the current folder that nothing has yet."""
    names = (Path(f"{stem}-{number}.png" if number > 1 else f"{stem}.png") for number in count(1))
    return next(name for name in names if not name.exists())


def screenshot_name() -> Path:
    return unused_name(f"stereoview-{datetime.now():%Y%m%d-%H%M%S}")
