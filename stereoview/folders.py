"""Where the user's own files are kept."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs


def user_folder(kind: Literal["config", "state", "data", "cache"]) -> Path:
    """The system's usual place, unless XDG_CACHE_HOME or its like names one, even on Windows."""
    if (named := Path(os.environ.get(f"XDG_{kind.upper()}_HOME", ""))).is_absolute():
        return named / "stereoview"
    return Path(getattr(PlatformDirs("stereoview", appauthor=False), f"user_{kind}_dir"))
