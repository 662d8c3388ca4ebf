"""Find the files that ship with the package."""

from pathlib import Path
from typing import Literal


def data_dir(name: Literal["shaders", "assets"]) -> Path:
    """The folder lies inside an installed package, and beside the package in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
