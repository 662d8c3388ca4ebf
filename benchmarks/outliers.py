"""How many planted points are found, and the speed beside scikit-learn's LocalOutlierFactor.

python benchmarks/outliers.py [SEEDS [ROWS]]

The samples are the real ones in ../shared/data, or in the folder that STEREOVIEW_TEST_DATA names.
The run fails if a target is missed.
"""

import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.neighbors import LocalOutlierFactor

import stereoview
from stereoview.analysis.outliers import OutlierFinder

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
AXES = ["lon", "lat", "time"]
PLANTED, MOST_TIME = 100, 0.5
LEAST_FOUND = {"habsos_SWFL": 65, "creek_fire": 78}
TUNED_ON = ("fwc_Historic_HAB_Events_1990", "fwc_Historic_HAB_Events_2000")
TUNED_ON += ("fwc_TampaBay", "habsos_tampabay")

Random = np.random.Generator


def data_sets() -> Iterator[tuple[str, pd.DataFrame]]:
    for name in (*LEAST_FOUND, *TUNED_ON):
        end = "2016" if name in TUNED_ON else None  # later rows are also in habsos_SWFL
        yield name, stereoview.load_samples(SHARED / f"samples/{name}*", end=end)[AXES]
    for name, count in (("radar_bom", 12_000), ("stageiv_florence", 10_000)):
        rain = stereoview.load(SHARED / f"grids/{name}*")
        values = np.nan_to_num(rain.values)
        heaviest = np.argwhere(values >= np.quantile(values, 0.97))
        frame, row, column = np.random.default_rng(0).permutation(heaviest)[:count].T
        cells = rain.lon.values[column], rain.lat.values[row], rain.time.values[frame]
        yield name, pd.DataFrame(dict(zip(AXES, cells, strict=True)))


def uniform(like: pd.DataFrame, count: int, random: Random) -> pd.DataFrame:
    low, high = like.min(), like.max()
    return pd.DataFrame({a: low[a] + (high[a] - low[a]) * random.random(count) for a in AXES})


def unit_cube(rows: pd.DataFrame) -> np.ndarray:
    return np.column_stack([(rows[a] - rows[a].min()) / np.ptp(rows[a].values) for a in AXES])


def by_factor(rows: pd.DataFrame) -> np.ndarray:
    fitted = LocalOutlierFactor(10, n_jobs=-1).fit(unit_cube(rows))
    return np.argpartition(fitted.negative_outlier_factor_, PLANTED)[:PLANTED]


def by_distance(rows: pd.DataFrame, k: int) -> np.ndarray:
    cube = unit_cube(rows)
    return np.argpartition(-KDTree(cube).query(cube, k + 1)[0].sum(axis=1), PLANTED)[:PLANTED]


def by_default(rows: pd.DataFrame) -> pd.Index:
    return stereoview.outliers(rows, PLANTED).index


METHODS: dict[str, Callable[[pd.DataFrame], object]] = {
    "default": by_default,
    "paper": lambda rows: stereoview.outliers(rows, PLANTED, weights="paper").index,
    "3-D, 10 nearest": lambda rows: by_distance(rows, 10),
    "3-D, 2 nearest": lambda rows: by_distance(rows, 2),
    "LOF": by_factor,
}


def found_in(samples: pd.DataFrame, seed: int) -> dict[str, int]:
    def count(method: Callable, planted: pd.DataFrame) -> int:
        return np.sum(method(pd.concat([samples, planted], ignore_index=True)) >= len(samples))

    random = np.random.default_rng([1, seed])
    planted = uniform(samples, PLANTED, random)
    counts = {name: count(method, planted) for name, method in METHODS.items()}
    # A planted clock time can give a point away among whole dates, or a satellite's passes.
    moments = random.choice(samples.time.unique(), PLANTED)
    return counts | {"default, at real times": count(by_default, planted.assign(time=moments))}


def seconds(work: Callable[..., object], *given: object) -> np.ndarray:
    """On the clock, and on the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    work(*given)
    return (time.perf_counter(), time.process_time()) - start


def large_tables(count: int) -> Iterator[tuple[str, pd.DataFrame]]:
    random, real = np.random.default_rng(0), next(data_sets())[1]
    yield "uniform", uniform(real, count, random)
    again = real.sample(count, replace=True, random_state=random, ignore_index=True)
    days = pd.to_timedelta(random.integers(0, 3650, count), "D")
    yield "stations, whole dates", again.assign(time=again.time + days)
    again[["lon", "lat"]] += random.normal(0, 0.02, (count, 2))
    yield "clustered", again.assign(time=again.time + days / 365)


def main(seeds: int = 20, rows: int = 1_000_000) -> None:
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", "Duplicate values")
    missed = []
    for index, (name, samples) in enumerate(data_sets() if seeds else ()):
        runs = pd.DataFrame([found_in(samples, seed) for seed in range(seeds)])
        if not index:
            print(f"| data | {' | '.join(runs)} | default's range |\n|---|{'--:|' * 7}")
        means = " | ".join(f"{mean:.1f}" for mean in runs.mean())
        print(f"| {name} | {means} | {runs.default.min()} to {runs.default.max()} |", flush=True)
        missed += [name] * bool(runs.default.mean() < LEAST_FOUND.get(name, 0))

    print(f"\n| {rows:,} rows | ours, s | LOF, s | ratio | of processor time | new balance, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, table in large_tables(rows) if rows else ():
        ours, theirs = seconds(by_default, table), seconds(by_factor, table)
        (finder := OutlierFinder(table)).table(PLANTED)
        turn = np.median([seconds(finder.table, PLANTED, a)[0] for a in np.linspace(0, 1, 11)])
        clock, processor = ours / theirs
        print(f"| {name} | {ours[0]:.1f} | {theirs[0]:.1f} | {clock:.2f} |", end=" ")
        print(f"{processor:.2f} | {1000 * turn:.0f} |", flush=True)
        missed += [f"the speed on {name} rows"] * bool(clock > MOST_TIME)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
