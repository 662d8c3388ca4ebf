"""Files of series: tables, folders of them, arrays and fields."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stereoview.comparing import Series
from stereoview.data.load import read
from stereoview.data.selection import no_dates_error, within_dates
from stereoview.data.series.arrays import from_python
from stereoview.data.series.cells import cells_of
from stereoview.data.series.collection import Collection, check_values, collection_of, gathered
from stereoview.data.series.sheet import block_of
from stereoview.data.series.tables import SeriesTable
from stereoview.data.sources import Paths, find_sources
from stereoview.data.tabular.content import check_bytes
from stereoview.data.tabular.names import listed
from stereoview.errors import DataError, SettingError
from stereoview.options import options_of, updated
from stereoview.reading import Reading, Selection
from stereoview.workers import Progress

_FOR_TABLES = ("var", "units", "start", "end", "sheet", "dates", "date_column")

log = logging.getLogger(__name__)


def is_field(paths: Paths, options: dict[str, Any], reading: dict[str, Any]) -> bool:
    """Whether these files are grids, or samples to be gridded, and not series as they stand."""
    return _opened(paths, updated(Series(), options), reading)[1] is None


def _opened(
    paths: Paths, options: Series, reading: dict[str, Any]
) -> tuple[list[Path], SeriesTable | np.ndarray | None]:
    """The files, and the first one's table or array; or None for a field."""
    kind, files = find_sources(paths)
    if options.series_in == "cells":
        return files, None
    if files[0].suffix.lower() == ".npy":
        array = _array(files[0])
        are_frames = array.ndim == 3 or (
            array.ndim == 2 and files[2:] and options.series_in == "auto"
        )
        return files, None if are_frames else array
    if kind == "grid":
        return files, None
    check_bytes(files, sum(file.stat().st_size for file in files))
    table = _table(files[0], options, updated(Reading(), reading).selection)
    return files, None if table.layout == "cells" else table


def from_files(
    paths: Paths, options: Series, reading: dict[str, Any], progress: Progress
) -> Collection:
    files, opened = _opened(paths, options, reading)
    if opened is None:
        return cells_of(read(files, reading, progress)[0], options.coverage)
    asked = updated(Reading(), reading)
    for name, option in options_of(Reading).items():
        if name not in _FOR_TABLES and option.value_in(asked) != option.default:
            raise SettingError(
                f"{name} applies to fields, and {files[0]} holds series. Leave it out."
            )
    parts, size = [], 0
    for file in files:
        if isinstance(opened, np.ndarray):
            parts.append(from_python(np.atleast_2d(_array(file)), options))
        else:
            table = _table(file, options, asked.selection) if parts else opened
            if table.layout == "cells":
                raise DataError(
                    f"{file} holds samples, and {files[0]} series. Open them separately."
                )
            parts.append(table.read())
        check_values(size := size + len(parts[-1]), len(parts[-1].x))
        if progress:
            progress(len(parts) / len(files))
    series = _joined(parts, files) if files[1:] else parts[0]
    return _without_empty(_selected(series, asked.selection))


def _table(path: Path, options: Series, selection: Selection) -> SeriesTable:
    return SeriesTable(block_of(path, selection.tables.sheet), options, selection)


def _array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, OverflowError) as error:
        raise DataError(
            f"{path} is not a whole array of plain numbers ({error}). Save it again with "
            "numpy.save, with NaN after the end of a shorter series."
        ) from error


def _joined(parts: list[Collection], files: list[Path]) -> Collection:
    """A file's one series takes its name. The folder often tells the group, so it is a detail."""
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    folders = [Path(os.path.abspath(file)).parent.name for file in files]  # noqa: PTH100
    if len(set(stems)) < len(stems):
        stems = [f"{folder}/{stem}" for folder, stem in zip(folders, stems, strict=True)]
    names = [
        stem if len(part) == 1 else f"{stem}/{name}"
        for stem, part in zip(stems, parts, strict=True)
        for name in part.names
    ]
    details = pd.concat([part.details for part in parts], ignore_index=True)
    counts = [len(part) for part in parts]
    if len(set(folders)) > 1:
        details["folder"] = np.repeat(folders, counts)
    if max(counts) > 1:
        details["file"] = np.repeat(stems, counts)
    if len({part.is_dated for part in parts}) > 1:
        dated = {part.is_dated: file for part, file in zip(parts, files, strict=True)}
        raise DataError(
            f"{dated[True]} has dates and {dated[False]} has none. Open them separately."
        )
    longest, firsts = max((part.x for part in parts), key=len), np.cumsum([0, *counts])
    if all(np.array_equal(part.x, longest[: len(part.x)]) for part in parts):
        check_values(len(names), len(longest))
        values = np.full((len(names), len(longest)), np.nan)
        for part, at in zip(parts, firsts, strict=False):
            values[at : at + len(part), : len(part.x)] = part.values
        lengths = None if parts[0].is_dated else np.concatenate([part.lengths for part in parts])
        return collection_of(values, names, longest, lengths, details)
    owners = np.repeat(np.arange(len(names)), np.repeat([len(part.x) for part in parts], counts))
    x = np.concatenate([np.tile(part.x, len(part)) for part in parts])
    return gathered(owners, x, np.concatenate([p.values.ravel() for p in parts]), names, details)


def _selected(series: Collection, selection: Selection) -> Collection:
    series = replace(series, units=selection.units or series.units)
    if (kept := within_dates(series.x, selection)).all():
        return series
    if not kept.any():
        raise no_dates_error(series.x, selection)
    lengths = np.full(len(series), kept.sum())
    return replace(series, values=series.values[:, kept], x=series.x[kept], lengths=lengths)


def _without_empty(series: Collection) -> Collection:
    """A named series is left out. One known only by its row stays, or the others would shift."""
    empty = np.isnan(series.values).all(axis=1)
    if not empty.any() or series.names[0] == "0":
        return series
    log.warning("Left out, having no values: %s.", listed(series.names[empty], 5))
    return series.take(~empty)
