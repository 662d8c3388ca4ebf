"""How often noise passes for a period, and the speed of a map beside astropy's Lomb-Scargle.

python benchmarks/periods.py [RUNS]

The dates, places and grid are the real ones in ../shared/data, or in the folder that
STEREOVIEW_TEST_DATA names. The run fails if a target is missed.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from astropy.timeseries import LombScargle
from scipy import ndimage, signal

import stereoview
from stereoview.analysis.periodicity import PeriodFinder, power_map

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
MOST_FALSE, LEAST_SPEED_UP, MOST_QUERY_MS = 0.05, 5, 100

Random = np.random.Generator


def red(random: Random, count: int, memory: float) -> np.ndarray:
    """Noise of unit variance whose correlation falls by e in `memory` steps."""
    kept = np.exp(-1 / memory)
    shocks = random.normal(size=count)
    shocks[1:] *= np.sqrt(1 - kept**2)
    return signal.lfilter([1], [1, -kept], shocks)


def pink(random: Random, count: int) -> np.ndarray:
    return sum(red(random, count, memory) for memory in (2, 10, 50, 250, 1250)) / np.sqrt(5)


def smooth(random: Random, count: int, width: float) -> np.ndarray:
    values = ndimage.gaussian_filter1d(random.normal(size=count), width)
    return values / values.std()


def noises(counts: pd.DataFrame, grid: xr.DataArray) -> dict[str, Callable[[Random], object]]:
    day = (counts.time - counts.time.min()).dt.days.to_numpy()
    size, span, lat = len(counts), day.max() + 1, counts.lat.to_numpy()
    place = counts.groupby(["lon", "lat"]).ngroup().to_numpy()
    summer = counts.time.dt.month.between(6, 9).to_numpy()
    # Half of the rows: those in the north in summer, and in the south for the rest of the year.
    seasonal = summer == (lat > np.median(lat))
    cloud = grid[:, ::6, ::6] * 0
    winter = xr.DataArray(np.isin(cloud.time.dt.month, (12, 1, 2)), dims="time")

    def samples(values: Callable[[Random], np.ndarray], kept: object = slice(None)) -> Callable:
        return lambda random: counts.assign(value=values(random))[kept]

    def over(slow: Callable[[Random], np.ndarray]) -> Callable:
        return samples(lambda r: slow(r)[day] + r.normal(size=size))

    def cloudy(random: Random) -> xr.DataArray:
        means = 3 * random.normal(size=cloud.shape[1:])
        values = red(random, len(cloud), 3)[:, None, None] + random.normal(size=cloud.shape)
        return (cloud + values + means).where(~(winter & xr.DataArray(means > 0, dims=("y", "x"))))

    return {
        "white": samples(lambda r: r.normal(size=size)),
        "the counts, shuffled": samples(lambda r: r.permutation(counts.value.to_numpy())),
        "one value a day, repeated": samples(lambda r: r.lognormal(0, 2, span)[day]),
        "red, 10 days": over(lambda r: red(r, span, 10)),
        "red, 60 days": over(lambda r: red(r, span, 60)),
        "red, a year": over(lambda r: red(r, span, 365)),
        "1/f": over(lambda r: pink(r, span)),
        "smooth over 20 days": over(lambda r: smooth(r, span, 20)),
        "blooms: 60-day red, 80% zeros": samples(
            lambda r: np.expm1(8 * (red(r, span, 60)[day] + r.normal(size=size) - 1.2).clip(0, 2))
        ),
        "each place has its own mean": samples(
            lambda r: 2 * r.normal(size=size)[place] + r.normal(size=size)
        ),
        "the rich north sampled only in summer": samples(
            lambda r: np.exp(lat - 27 + r.normal(size=size)), seasonal
        ),
        "the same, with red noise": samples(
            lambda r: lat + 0.5 * red(r, span, 30)[day] + r.normal(size=size), seasonal
        ),
        "grid: red, rich cells clouded in winter": cloudy,
    }


def lomb_scargle(grid: xr.DataArray) -> np.ndarray:
    """astropy at the one frequency, which is the least that a map needs."""
    days = (grid.time.values - grid.time.values[0]) / np.timedelta64(1, "D")
    cells = np.log(grid.values.reshape(len(days), -1).T)
    powers = np.full(len(cells), np.nan)
    for index, values in enumerate(cells):
        if (seen := ~np.isnan(values)).sum() >= 24:
            powers[index] = LombScargle(days[seen], values[seen]).power(1 / 365.25)
    return powers


def milliseconds(work: Callable[..., object], *given: object) -> float:
    start = time.perf_counter()
    work(*given)
    return (time.perf_counter() - start) * 1000


def query_times(data: object) -> list[float]:
    finder, random = PeriodFinder(data), np.random.default_rng(0)
    west, south, east, north = finder.extent
    finder.query()
    times = [milliseconds(finder.query)]
    for cut in random.uniform(0, 0.3, (40, 6)):
        sides = np.array([1, 1, -1, -1]) * cut[:4] * ([east - west, north - south] * 2)
        first, last = (cut[4:] * len(finder.times)).astype(int)
        window = finder.times[first], finder.times[-1 - last]
        times.append(milliseconds(finder.query, np.add(finder.extent, sides), *window))
    return times


def main(runs: int = 200) -> None:
    counts = stereoview.load_samples(SHARED / "samples/fwc_Historic*")
    grid = stereoview.load(SHARED / "grids/gulf_modis_chl_monthly_2003-2022.nc")
    missed = []
    print("| data | first period | power ratio | p | query, ms: median | slowest |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, data in {"counts": counts, "chlorophyll": grid}.items():
        days, ratio, chance, significant = stereoview.periods(data).iloc[0]
        times = query_times(data)
        print(f"| {name} | {days:.2f} | {ratio:.3f} | {chance:.2g} |", end=" ")
        print(f"{np.median(times):.0f} | {max(times):.0f} |")
        missed += [f"the year in the {name}"] * (abs(days - 365) > 10 or not significant)
        missed += [f"queries of the {name}"] * (max(times) > MOST_QUERY_MS)

    turns = [
        (milliseconds(power_map, grid, 365.25), milliseconds(lomb_scargle, grid)) for _ in "123"
    ]
    ours, theirs = np.median(turns, axis=0)
    print(f"\nThe map: {ours:.0f} ms, astropy {theirs:.0f} ms: {theirs / ours:.1f} times as fast.")
    missed += ["the map's speed"] * bool(theirs < LEAST_SPEED_UP * ours)

    print("\n| noise | runs with a false period |\n|---|--:|")
    for case, (name, make) in enumerate(noises(counts, grid).items()):
        tables = (stereoview.periods(make(np.random.default_rng([case, i]))) for i in range(runs))
        false = np.mean([table.significant.any() for table in tables])
        print(f"| {name} | {false:.1%} |", flush=True)
        missed += [name] * bool(false > MOST_FALSE)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
