"""Read the headers of some files, or of only a few where their names vouch for the rest."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stereoview.data import formats
from stereoview.data.layout import stored_like
from stereoview.data.lazy import MOST_CELLS_IN_MEMORY
from stereoview.data.part import Part
from stereoview.data.sources import in_name_order
from stereoview.data.stamps import dates_in_names
from stereoview.data.units import same_units
from stereoview.data.variables import NoVariableError
from stereoview.dates import iso, typical_step
from stereoview.errors import DataError, SettingError
from stereoview.reading import Selection

_FEWEST_TO_TRUST = 20


def parts_of(files: list[Path], selection: Selection) -> list[Part]:
    files = in_name_order(files)
    first = _described(files[0], selection)
    selection = replace(selection, var=selection.var or _chosen_name(first))
    parts = _vouched_for(files, first, selection)
    if parts is None:
        parts = [first, *(_joining(first, path, selection) for path in files[1:])]
    return _dated(parts, selection)


def _chosen_name(part: Part) -> str | None:
    """The first file's variable is every file's, even where another would be likelier."""
    return None if part.name == "value" or "." in str(part.name) else part.name


def _described(path: Path, selection: Selection) -> Part:
    try:
        return replace(formats.describe(path, selection), path=path)
    except (DataError, SettingError) as error:
        raise error if path.name in str(error) else type(error)(f"{path}: {error}") from None


def _joining(first: Part, path: Path, selection: Selection) -> Part:
    try:
        return _described(path, selection)
    except NoVariableError:
        raise DataError(
            f"{path} has no variable {selection.var!r}, which {first.path} has. Files named "
            "together are joined in time: open them separately, or name a model's with --sim."
        ) from None


def _is_dated(part: Part) -> bool:
    return part.times is not None and part.times.dtype.kind in "MO"


def _dated(parts: list[Part], selection: Selection) -> list[Part]:
    """Give dates from their names to files that hold none, or whose attributes all hold one."""
    stamps = [part.times[0] for part in parts if part.times is not None]
    is_copied = "time_from" in parts[0].attrs and len(set(stamps)) < len(stamps)
    if all(map(_is_dated, parts)) and not is_copied:
        return parts
    paths = [part.path for part in parts if part.path and part.count == 1]
    names = dates_in_names(paths, selection.tables.dates) if len(paths) == len(parts) else None
    if names is not None:
        notes = {"time_from": "file names"}
        return [
            replace(part, times=names[[index]], attrs=part.attrs | notes)
            for index, part in enumerate(parts)
        ]
    undated = [part for part in parts if not _is_dated(part)]
    named = [dates_in_names([path], "day-first") is not None for path in paths]
    if len(undated) < len(parts) and undated:
        raise DataError(f"{undated[0].path} gives no date, and other files do. Leave it out.")
    if undated and 2 * sum(named) > len(parts) > 1:
        odd = "two of them share one" if all(named) else f"{paths[named.index(False)]} has none"
        raise DataError(
            f"The files' names hold their dates, but {odd}. Give one file for each date, with a "
            "pattern such as 'chl_*.tif'."
        )
    return parts


def _vouched_for(files: list[Path], first: Part, selection: Selection) -> list[Part] | None:
    """Parts for a large archive whose first, middle and last file hold what their names say.

    Opening thousands of headers would take longer than drawing the first map. Each of the other
    files is checked when it is read.
    """
    cells = len(files) * first.count * np.prod(first.grid.shape, dtype=float)
    if len(files) < _FEWEST_TO_TRUST or cells <= MOST_CELLS_IN_MEMORY or first.companions:
        return None
    names = dates_in_names(files, selection.tables.dates)
    if names is None or first.lead or (first.times is not None and first.times.dtype.kind != "M"):
        return None
    step = typical_step(np.sort(names))
    # Months and years differ in length, so their files may differ in their number of frames.
    if first.count > 1 and step > np.timedelta64(1, "D"):
        return None
    slack = step / first.count / 2
    parts = []
    for path, name in zip(files, names, strict=True):
        times = None if first.times is None else first.times - names[0] + name
        expected = replace(first, path=path, times=times)
        parts.append(replace(expected, read=_Checked(expected, path.absolute(), selection, slack)))
    some = len(files) // 2, len(files) - 1
    if any(_difference(_described(files[i], selection), parts[i], slack) for i in some):
        return None
    return parts


@dataclass(frozen=True, eq=False)
class _Checked:
    expected: Part
    path: Path
    selection: Selection
    slack: np.timedelta64

    def __call__(self, *window: slice) -> np.ndarray:
        part = stored_like(_described(self.path, self.selection), self.expected.grid)
        if difference := _difference(part, self.expected, self.slack):
            raise DataError(f"{self.path} {difference}. Move it out of the archive.")
        return part.read(*window)


def _difference(part: Part, expected: Part, slack: np.timedelta64) -> str:
    if not part.grid.matches(expected.grid):
        return "is on another grid than the other files"
    if not same_units(part.attrs, expected.attrs):
        return (
            f"is in {part.attrs.get('units')}, and the other files in {expected.attrs.get('units')}"
        )
    if part.count != expected.count:
        return f"holds {part.count} frames, and the other files {expected.count}"
    if part.times is None or expected.times is None:
        return ""
    if part.times.dtype.kind != "M" or np.abs(part.times - expected.times).max() > slack:
        return f"holds {iso(part.times[0])}, where its name implies {iso(expected.times[0])}"
    return ""
