"""Files, or what Python holds, as one collection of series."""

from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from typing import Any

import numpy as np

from stereoview.comparing import Likeness, Series
from stereoview.data.series.arrays import from_python
from stereoview.data.series.collection import Collection
from stereoview.data.series.files import from_files
from stereoview.errors import SettingError
from stereoview.options import options_of, updated
from stereoview.reading import Reading
from stereoview.workers import Progress


def load_series(source: Any, *, progress: Progress = None, **options: Any) -> Collection:
    """Read a collection of series.

    Parameters
    ----------
    source
        Paths: a table, a folder of them, a .npy array, or anything that `load` reads. Or an array
        with a series in each row, a list or mapping of series of any lengths, a DataFrame, or a
        field, each of whose cells is a series.
    **options
        `series_in`, `name_column`, `keep` and `coverage`, as in docs/series.md; and for files,
        those of `load`.

    Returns
    -------
    Collection
        With `values` over (series, steps), `names`, `x`, `lengths` and `details`.
    """
    reading = {}
    if _is_paths(source):
        reading = {name: options.pop(name) for name in [*options] if name not in options_of(Series)}
    if unknown := {*options, *reading} - {
        *options_of(Series),
        *(options_of(Reading) if reading else ()),
    }:
        known = [*options_of(Series), *options_of(Likeness), *options_of(Reading)]
        name = min(unknown)
        near = [other for other in get_close_matches(name, known, 1) if other != name]
        cure = f"Did you mean {near[0]}?" if near else "The options are in docs/series.md."
        raise SettingError(f"There is no option {name!r} for these series. {cure}")
    own = updated(Series(), options)
    if _is_paths(source):
        source = from_files(source, own, reading, progress)
    elif not isinstance(source, Collection):
        source = from_python(source, own)
    if not own.keep:
        return source
    within = (source.values >= np.float32(own.keep[0])) & (source.values <= np.float32(own.keep[1]))
    return replace(source, values=np.where(within, source.values, np.float32("nan")))


def _is_paths(source: Any) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(first, str | PathLike)
