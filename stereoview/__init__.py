"""See a simulation against reality: the model in the left eye, the observations in the right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stereoview.errors import DataError, DisplayError, SettingError, StereoviewError

if TYPE_CHECKING:
    from stereoview.app.viewer import Viewer
    from stereoview.data.load import load
    from stereoview.data.samples import load_samples
    from stereoview.sim.automaton import simulate

__all__ = [
    "DataError",
    "DisplayError",
    "SettingError",
    "StereoviewError",
    "Viewer",
    "load",
    "load_samples",
    "simulate",
]

# Imported on first use, so that `import stereoview` loads neither OpenGL nor numba.
_HOMES = {
    "Viewer": "app.viewer",
    "load": "data.load",
    "load_samples": "data.samples",
    "simulate": "sim.automaton",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stereoview' has no attribute {name!r}")
    return getattr(import_module(f"stereoview.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
