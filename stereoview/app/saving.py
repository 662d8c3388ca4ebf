"""Save a screenshot or a result from a window, under a name of its own."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import numpy as np

from stereoview.app.export import save_picture
from stereoview.errors import StereoviewError
from stereoview.files import unused_name

Save = Callable[[str], list[Path]]  # writes files whose names begin so


def screenshot_of(pixels: np.ndarray) -> Save:
    def save(stem: str) -> list[Path]:
        save_picture(pixels, path := unused_name(stem, ".png"))
        return [path]

    return save


def save_files(save: Save) -> tuple[str, float]:
    """Returns what came of it, and the seconds that this takes to read."""
    try:
        paths = save(f"stereoview-{datetime.now():%Y%m%d-%H%M%S}")
    except StereoviewError as error:
        return str(error), 8
    return f"Saved {', '.join(map(str, paths))}", 2 * len(paths)
