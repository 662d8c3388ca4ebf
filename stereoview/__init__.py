"""See a simulation against reality: the model in the left eye, the observations in the right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stereoview.errors import DataError, DisplayError, SettingError, StereoviewError

if TYPE_CHECKING:
    from stereoview.analysis.outliers import outliers
    from stereoview.analysis.periodicity import periods, power_map, seasons
    from stereoview.analysis.photos.album import load_photos, photos
    from stereoview.analysis.prediction.maps import probability_map
    from stereoview.analysis.prediction.points import predict
    from stereoview.analysis.regions.classifier import RegionClassifier
    from stereoview.analysis.regions.finding import regions
    from stereoview.analysis.scores import score
    from stereoview.analysis.series.mining import cluster, similar
    from stereoview.analysis.tracking import track
    from stereoview.app.exhibits.explorer.explorer import Explorer
    from stereoview.app.exhibits.photos.browser import PhotoBrowser
    from stereoview.app.exhibits.regions import view_regions
    from stereoview.app.viewer import Viewer
    from stereoview.data.forcing import load_forcing
    from stereoview.data.groups import load_groups
    from stereoview.data.load import load
    from stereoview.data.samples import load_samples
    from stereoview.data.series.load import load_series
    from stereoview.sim.automaton import forecast, simulate
    from stereoview.sim.fitting import fit

__all__ = [
    "DataError",
    "DisplayError",
    "Explorer",
    "PhotoBrowser",
    "RegionClassifier",
    "SettingError",
    "StereoviewError",
    "Viewer",
    "cluster",
    "fit",
    "forecast",
    "load",
    "load_forcing",
    "load_groups",
    "load_photos",
    "load_samples",
    "load_series",
    "outliers",
    "periods",
    "photos",
    "power_map",
    "predict",
    "probability_map",
    "regions",
    "score",
    "seasons",
    "similar",
    "simulate",
    "track",
    "view_regions",
]

# Imported on first use, so that `import stereoview` loads neither OpenGL nor numba.
_HOMES = {
    "Explorer": "app.exhibits.explorer.explorer",
    "PhotoBrowser": "app.exhibits.photos.browser",
    "Viewer": "app.viewer",
    "fit": "sim.fitting",
    "forecast": "sim.automaton",
    "score": "analysis.scores",
    "track": "analysis.tracking",
    "periods": "analysis.periodicity",
    "outliers": "analysis.outliers",
    "predict": "analysis.prediction.points",
    "regions": "analysis.regions.finding",
    "RegionClassifier": "analysis.regions.classifier",
    "view_regions": "app.exhibits.regions",
    "load_groups": "data.groups",
    "load_forcing": "data.forcing",
    "power_map": "analysis.periodicity",
    "seasons": "analysis.periodicity",
    "probability_map": "analysis.prediction.maps",
    "load": "data.load",
    "load_samples": "data.samples",
    "simulate": "sim.automaton",
    "similar": "analysis.series.mining",
    "cluster": "analysis.series.mining",
    "load_series": "data.series.load",
    "photos": "analysis.photos.album",
    "load_photos": "analysis.photos.album",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stereoview' has no attribute {name!r}")
    return getattr(import_module(f"stereoview.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
