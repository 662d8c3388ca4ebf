"""Libraries that a plain install leaves out."""

from importlib import import_module
from typing import Any

from stereoview.errors import SettingError


def optional(module: str, extra: str, job: str) -> Any:
    """Import a module, or give the line that installs it. `job` is as in "Reading Zarr"."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SettingError(
            f'{job} needs the {extra} extra. In stereoview\'s folder: pip install ".[{extra}]"'
        ) from error
