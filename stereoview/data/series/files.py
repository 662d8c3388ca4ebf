"""Files of series: tables, folders of them, arrays and fields."""

from typing import Any

import numpy as np
import pandas as pd

from stereoview.comparing import Series
from stereoview.data.load import read
from stereoview.data.series.cells import cells_of
from stereoview.data.series.collection import Collection, collection_of, padded
from stereoview.data.sources import Paths, find_sources
from stereoview.data.tabular.content import text_of
from stereoview.workers import Progress


def from_files(
    paths: Paths, options: Series, reading: dict[str, Any], progress: Progress
) -> Collection:
    kind, files = find_sources(paths)
    if kind == "grid" or options.series_in == "cells":
        return cells_of(read(files, reading, progress)[0], options.coverage)
    tables = [np.loadtxt(text_of(file).decode().replace(",", " ").splitlines()) for file in files]
    if len(files) == 1:
        return collection_of(np.atleast_2d(tables[0]))
    values, lengths = padded([table.ravel() for table in tables])
    details = pd.DataFrame({"folder": [file.parent.name for file in files]})
    return collection_of(values, [file.stem for file in files], None, lengths, details)
