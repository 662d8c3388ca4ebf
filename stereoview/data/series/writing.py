"""Save series, and clusters of them, as CSV."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.data.series.collection import Collection, collection_of
from stereoview.data.writing import write_csv, write_dataset
from stereoview.errors import SettingError
from stereoview.files import written_together

_OWN_FILES = re.compile(r"(cluster-\d+|averages|labels)\.csv")


def averages(series: Collection, labels: np.ndarray) -> Collection:
    """Each cluster's mean at each step, over the members that were observed then."""
    means = pd.DataFrame(series.values, copy=False).groupby(labels).mean()
    sizes = pd.Series(series.lengths).groupby(labels).agg(["size", "max"])
    return collection_of(
        means.to_numpy(),
        [f"cluster {label}" for label in means.index],
        series.x,
        sizes["max"].to_numpy(),
        pd.DataFrame({"members": sizes["size"]}),
        quantity=series.quantity,
        units=series.units,
    )


def listing(series: Collection, **columns: np.ndarray) -> pd.DataFrame:
    """A row for each series: its name, these columns, and its details."""
    own = pd.DataFrame({"name": series.names, **columns})
    return own.join(series.details.rename(columns=lambda c: f"{c} (given)" if c in own else str(c)))


def write_series(series: Collection, path: Path) -> None:
    """The longer side runs down the sheet, since a spreadsheet has more rows than columns."""
    if len(series) < len(series.x):
        table = pd.DataFrame(series.values.T, columns=series.names)
        table.insert(0, "time" if series.is_dated else "step", series.x, allow_duplicates=True)
    else:
        steps = pd.Index(series.x).astype(str)
        table = pd.concat([listing(series), pd.DataFrame(series.values, columns=steps)], axis=1)
    write_csv(table, path)


def write_cluster_map(series: Collection, labels: np.ndarray, method: str, path: Path) -> None:
    """Save a field's clusters as NetCDF: `cluster` over the map, and their `mean` over time."""
    means = averages(series, labels)
    attrs = {"long_name": "cluster", "method": method}
    about = {"long_name": "each cluster's mean", "variable": series.quantity, "units": series.units}
    dataset = xr.Dataset(
        {
            "cluster": series.on_map(labels)
            .drop_indexes(["lon", "lat"], errors="ignore")
            .assign_attrs(attrs),
            "mean": (("label", "time"), means.values, about),
            "cells": ("label", means.details.members.to_numpy(np.int32)),
        },
        {"label": np.arange(len(means), dtype=np.int32), "time": series.x},
        {"Conventions": "CF-1.8"},
    )
    dataset = dataset.swap_dims(x="lon", y="lat") if "lon" in dataset.coords else dataset
    encoding = {"cluster": {"dtype": "int16", "_FillValue": -1, "zlib": True}}
    write_dataset(dataset, path, encoding)


def check_folder(folder: Path) -> None:
    """Refuse a folder with another run's clusters, which would be lost or mixed with the new."""
    if folder.exists() and not folder.is_dir():
        raise SettingError(f"Cannot make the folder {folder}: a file has that name.")
    if folder.is_dir() and any(_OWN_FILES.fullmatch(file.name) for file in folder.iterdir()):
        raise SettingError(f"{folder} already holds clusters. Delete them, or name another folder.")
    if not folder.parent.is_dir():
        raise SettingError(f"Cannot make {folder}: there is no folder {folder.parent}.")


def write_clusters(series: Collection, labels: np.ndarray, folder: Path) -> list[Path]:
    """Save labels.csv, averages.csv, and each cluster's series as cluster-N.csv."""
    check_folder(folder)
    files = {"averages.csv": averages(series, labels)}
    files |= {f"cluster-{label}.csv": series.take(labels == label) for label in np.unique(labels)}
    with written_together(folder) as scratch:
        write_csv(listing(series, cluster=labels), scratch / "labels.csv")
        for name, members in files.items():
            write_series(members, scratch / name)
    return [folder / name for name in ("labels.csv", *files)]
