"""Time `load_samples` against pandas on the same files, turn about, and show how `load` grows.

python benchmarks/tables.py [FOLDER OF REAL TABLES]
"""

import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import stereoview

DATE_COLUMNS = {"date", "datetime", "sample_date", "sample_dat"}


def samples(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "date": np.datetime64("2005-01-01") + np.sort(random.integers(0, 5000, rows)),
            "lat": random.uniform(25, 29, rows).round(5),
            "lon": random.uniform(-86, -83, rows).round(5),
            "cellcount": random.integers(0, 10**6, rows) * (random.random(rows) < 0.3),
            "salinity": random.uniform(25, 36, rows).round(1),
            "station": np.char.add("Station ", random.integers(0, 500, rows).astype(str)),
        }
    )


def with_pandas(files: list[Path], date: str) -> pd.DataFrame:
    read = pd.read_excel if files[0].suffix == ".xlsx" else pd.read_csv
    tables = [read(file, parse_dates=[date]) for file in files]
    return pd.concat(tables) if tables[1:] else tables[0]


def least_seconds(*jobs: Callable[[], object]) -> np.ndarray:
    """The best CPU time of each job, over at least three rounds and a second."""
    rounds, start = [], time.perf_counter()
    while len(rounds) < 3 or time.perf_counter() - start < 1:
        marks = [time.process_time()]
        for job in jobs:
            job()
            marks.append(time.process_time())
        rounds.append(np.diff(marks))
    return np.min(rounds, axis=0)


def compare(label: str, path: Path) -> None:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    names = ["date"] if path.suffix == ".xlsx" else pd.read_csv(files[0], nrows=0)
    date = next(name for name in names if name.lower() in DATE_COLUMNS)
    ours, theirs = least_seconds(
        partial(stereoview.load_samples, path), partial(with_pandas, files, date)
    )
    print(f"{label:42} {ours * 1e3:8.1f} ms  pandas {theirs * 1e3:8.1f} ms  {ours / theirs:5.2f}")


def main(folder: Path) -> None:
    for path in sorted(Path(sys.argv[1]).iterdir()) if sys.argv[1:] else ():
        compare(path.name, path)
    million = samples(1_000_000)
    million.to_csv(folder / "1000000.csv", index=False)
    compare("1,000,000 rows", folder / "1000000.csv")
    untidy = million.astype({"cellcount": str}).replace({"cellcount": {"0": "<1000"}})
    untidy.to_csv(folder / "untidy.csv", index=False, date_format="%m/%d/%Y")
    compare("1,000,000 rows, month first, with <1000", folder / "untidy.csv")
    (folder / "many").mkdir()
    for index, rows in million[::20].groupby(np.arange(50_000) // 50):
        rows.to_csv(folder / "many" / f"{index:04}.csv", index=False)
    compare("1,000 files of 50 rows", folder / "many")
    million[::100].to_excel(folder / "book.xlsx", index=False)
    compare("a workbook of 10,000 rows", folder / "book.xlsx")

    million[::10].to_csv(folder / "100000.csv", index=False)
    for rows in (100_000, 1_000_000):
        (seconds,) = least_seconds(partial(stereoview.load, folder / f"{rows}.csv"))
        print(f"{f'load, with gridding, of {rows:,} rows':42} {seconds * 1e3:8.1f} ms")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
