"""One module for each kind of gridded file. Each has a `describe`, which reads no values."""

from importlib import import_module
from pathlib import Path

from stereoview.data.part import Part
from stereoview.data.sources import format_of
from stereoview.reading import Selection


def describe(path: Path, selection: Selection) -> Part:
    return import_module(f"{__name__}.{format_of(path)}").describe(path, selection)
