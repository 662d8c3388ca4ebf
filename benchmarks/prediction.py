"""Score `predict` on red tide counts beside two baselines, and time it.

    python benchmarks/prediction.py

The counts are read from `../shared/data`, or the folder in STEREOVIEW_TEST_DATA.
"""

import logging
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stereoview
from stereoview.analysis.prediction.evaluation import evaluate, scores
from stereoview.analysis.prediction.history import days_of
from stereoview.analysis.prediction.maps import probability_map
from stereoview.analysis.prediction.points import predict
from stereoview.data.field import make_field

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
LEAD, LEVEL = 7, 5000
RADII, WINDOWS = (2, 10, 30, 100), (3, 10, 30, 365)  # km, and days before the lead
TARGET = {"brier": 0.128, "auc": 0.870, "heidke": 0.520}


def baselines(samples: pd.DataFrame, tested: np.ndarray) -> dict[str, np.ndarray]:
    """Written apart from the product, with a plain search for each sample's neighbours."""
    day, events = days_of(samples.time.to_numpy()), samples.value.to_numpy() >= LEVEL
    place = 111.2 * (samples.lon * np.cos(np.radians(samples.lat.mean())) + 1j * samples.lat).values
    amounts = np.column_stack([np.ones(len(day)), events, np.log10(1 + samples.value)])
    firsts = np.searchsorted(day, day - LEAD - max(WINDOWS))
    lasts = np.searchsorted(samples.time, samples.time - pd.Timedelta(days=LEAD), "right")
    rate = (np.r_[0, events.cumsum()][lasts] + 1) / (lasts + 2)
    recent, history = np.empty(len(day)), np.empty((len(day), len(RADII), len(WINDOWS), 3))
    for row, known in enumerate(map(slice, firsts, lasts)):
        km, age = np.abs(place[known] - place[row]), day[row] - LEAD - day[known]
        weights = np.exp(-km / 15 - age / 7)
        recent[row] = (weights @ events[known] + 0.3 * rate[row]) / (weights.sum() + 0.3)
        within = (km <= np.c_[list(RADII)])[:, None] & (age <= np.c_[list(WINDOWS)])
        history[row] = within @ amounts[known]
    counts, hits, logs = history.reshape(len(day), -1, 3).transpose(2, 0, 1)
    season = 2 * np.pi * day / 365.25
    features = np.column_stack(
        [
            *(np.log(counts + 0.5), np.log(hits + 0.5), logs / (counts + 1)),
            *(logit(recent.clip(0.01, 0.99)), np.sin(season), np.cos(season)),
        ]
    )
    logistic, years = np.empty(len(day)), samples.time.dt.year.to_numpy()
    for year in np.unique(years[tested]):
        past = slice(lasts[years == year].min())
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.003, max_iter=1000))
        model.fit(features[past], events[past])
        logistic[years == year] = model.predict_proba(features[years == year])[:, 1]
    return {"recent samples nearby": recent[tested], "logistic regression": logistic[tested]}


def compare(title: str, samples: pd.DataFrame, first: int, last: int) -> None:
    samples = samples.sort_values("time", ignore_index=True)
    tested = samples.time.dt.year.between(first, last).to_numpy()
    points, events = samples[tested][["time", "lon", "lat"]], samples.value[tested] >= LEVEL
    forecasts = baselines(samples, tested) | {
        model: predict(samples, points, LEAD, LEVEL, model=model) for model in ("paper", "nearby")
    }
    table = pd.DataFrame({name: scores(events.values, p) for name, p in forecasts.items()}).T
    print(f"\n{title}, {first} to {last}: {len(points):,} samples")
    print(table[list(TARGET)].round(4).to_string())
    answers = pd.DataFrame({"said": forecasts["nearby"], "seen": events.values})
    tenths = answers.groupby(answers.said // 0.1)
    gap = np.average(np.abs(tenths.said.mean() - tenths.seen.mean()), weights=tenths.size())
    print(f"nearby: mean gap between probability and frequency, in ten bins: {gap:.3f}")


def long_leads(title: str, samples: pd.DataFrame, first: int) -> None:
    for lead in (30, 90):
        model, _, climatology = evaluate(samples, lead, test_from=first).brier
        print(f"{title}, {lead} days ahead: Brier {model:.4f}, climatology {climatology:.4f}")


def cells_against_points(samples: pd.DataFrame, first: int) -> None:
    """Score each sample by its cell in that day's map."""
    tested = samples[samples.time.dt.year >= first]
    field = probability_map(samples, times=tested.time)
    cells = field.values[
        np.searchsorted(field.time.values, tested.time),
        np.abs(field.lat.values - tested[["lat"]].values).argmin(axis=1),
        np.abs(field.lon.values - tested[["lon"]].values).argmin(axis=1),
    ]
    mapped = tested[np.isfinite(cells)]
    events = mapped.value.to_numpy() >= LEVEL
    print(f"\n{len(mapped):,} samples on the maps, of which {events.mean():.3f} are events")
    for name, said in (("cells", cells[np.isfinite(cells)]), ("points", predict(samples, mapped))):
        print(f"{name}: mean {said.mean():.3f}, Brier {scores(events, said)['brier']:.4f}")


def drifting_bloom(rows: int, days: int) -> pd.DataFrame:
    """Every sample is at a new place, which is the slowest case."""
    random = np.random.default_rng(0)
    lon, lat, day = random.uniform((-86, 25, 0), (-83, 28, days), (rows, 3)).T
    away = np.hypot(lon + 84.5 - np.cos(day / 70), lat - 26.5 - np.sin(day / 50))
    return pd.DataFrame(
        {
            "time": np.datetime64("2000-01-01") + (day * 86400).astype("timedelta64[s]"),
            "lon": lon,
            "lat": lat,
            "value": 10 ** (6 - 3 * away + random.normal(0, 1, rows)),
        }
    )


def timed(title: str, function, *arguments, **options) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments, **options)
    print(f"{title}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


def main() -> None:
    logging.disable(logging.WARNING)
    florida, southwest, tampa = (
        stereoview.load_samples(SHARED / "samples" / pattern)
        for pattern in ("fwc_Historic*", "habsos_SWFL*", "habsos_tampabay*")
    )
    print("Target on Florida, 2003 to 2006:", TARGET)
    compare("Florida", florida, 2003, 2006)
    compare(
        "Florida, clock times dropped", florida.assign(time=florida.time.dt.floor("D")), 2003, 2006
    )
    compare("Florida", florida, 1998, 2002)
    compare("Southwest Florida", southwest, 2018, 2020)
    compare("Tampa Bay", tampa, 2007, 2021)
    cells_against_points(southwest, 2018)

    print()
    long_leads("Florida, 1998 to 2002", florida[florida.time < "2003"], 1998)
    long_leads("Southwest Florida", southwest, 2018)
    long_leads("Tampa Bay", tampa, 2007)

    print()
    for days in (365, 7300):
        samples = drifting_bloom(100_000, days)
        timed(f"100,000 samples in {days} days, all predicted", predict, samples, samples)
    lon, lat = np.random.default_rng(1).uniform((-180, -90), (180, 90), (100_000, 2)).T
    samples = samples.assign(lon=lon, lat=lat)
    timed("100,000 samples all over the world, all predicted", predict, samples, samples)
    timed("Florida, next week's map", probability_map, florida)
    truth = stereoview.load(florida)
    timed(f"Florida, maps of shape {truth.shape}", probability_map, florida, like=truth)
    weeks = np.datetime64("2000-01-08") + np.arange(300) * np.timedelta64(7, "D")
    grid = make_field(np.zeros((300, 100, 100)), weeks, *np.linspace((-86, 25), (-83, 28), 100).T)
    timed("300 maps, sampled all over", probability_map, drifting_bloom(20_000, 2100), like=grid)


if __name__ == "__main__":
    main()
