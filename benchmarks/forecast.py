"""The forecast's skill, its speed beside pysteps' STEPS, its scaling, and live tuning.

python benchmarks/forecast.py [skill] [harder] [others] [steps] [scaling] [tuning]
"""

import contextlib
import io
import os
import runpy
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

import stereoview
from stereoview.data.field import as_field
from stereoview.parameters import Automaton
from stereoview.sim.past import Past
from stereoview.sim.simulation import Simulation
from stereoview.sim.surroundings import Surroundings

DATA = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
# The file, the level, the lead that is scored, a cell's km and a step's minutes.
STORMS = [
    ("grids/radar_bom_brisbane", 0.5, 3, 0.5, 10),
    ("grids/stageiv_florence_hourly.nc", 5, 2, 3, 60),
]
GULF = "grids/gulf_modis_chl_monthly_2003-2022.nc"
OTHERS = [
    ("grids/northsea_waves/ERA5*", {"var": "swh"}, 3),
    ("grids/occci_oahu*", {}, 0.1),
    ("forcing/gulf_hycom_sst*", {}, 28),
    ("awkward/erddap_MWsstd1day.nc", {}, 22),
    ("samples/habsos_SWFL*", {}, 1e5),
    ("samples/creek_fire_viirs", {}, 30),
]
MEMBERS, STEPS = 24, 12


def timed(job):
    """The result, and the seconds by the clock and on all processors."""
    clock, processor = time.perf_counter(), time.process_time()
    return job(), time.perf_counter() - clock, time.process_time() - processor


def brier(chance, later, level):
    return np.mean(((chance - (later >= level)) ** 2)[np.isfinite(later)])


def last_map(past, level, lead):
    return stereoview.forecast(past, level=level, steps=lead).values[-1]


def beside_motion(name, frames, level, lead, every=1):
    brier_scores = runpy.run_path(str(DATA.parent / "peers/motion_blur.py"))["brier_scores"]
    scores = brier_scores(frames, partial(last_map, level=level, lead=lead), level, lead, every)
    print(name, level, lead, {method: round(score, 4) for method, score in scores.items()})


def beside_climatology(name, months, level, lead=1):
    """Over the last ten years."""
    truth = as_field(months)
    past, values, rows = Past(truth, level), truth.values, []
    event = np.where(np.isnan(values), np.nan, values >= level)
    for frame in range(len(event) - 120, len(event)):
        earlier = event[frame % 12 : frame : 12]
        usual = np.nansum(earlier, 0) / np.maximum(np.isfinite(earlier).sum(0), 1)
        one = Simulation(truth, level, Automaton(restart=lead), past=past, first=frame - lead)
        guesses = one.frame(frame), event[frame - lead], usual
        valid = np.isfinite(event[frame] + event[frame - lead])
        rows.append([np.mean((guess - event[frame])[valid] ** 2) for guess in guesses])
    print(name, level, lead, "forecast, persistence, climatology", np.mean(rows, 0).round(4))


def skill():
    for name, level, lead, *_ in STORMS:
        beside_motion(name, stereoview.load(DATA / name).values, level, lead)
    gulf = stereoview.load(DATA / GULF)
    for level in (0.2, 0.5, 2):
        beside_climatology("Gulf", gulf, level)


def harder():
    brisbane, florence = (stereoview.load(DATA / storm[0]).values for storm in STORMS)
    for level, lead in ((2, 3), (5, 2), (1, 6)):
        beside_motion("Brisbane halved", brisbane[:, ::2, ::2], level, lead, 4)
    beside_motion("Florence", florence, 20, 2, 2)
    radius = np.hypot(*np.indices((96, 96)) - 48)
    beside_motion("disc", np.array([5.0 * (radius < 4 + 2 * n) for n in range(14)]), 1, 3)
    beside_climatology("Gulf with no dates", stereoview.load(DATA / GULF).values, 0.2)
    beside_climatology("Oahu", stereoview.load(sorted(DATA.glob("grids/occci_oahu*"))), 0.07, 3)


def others():
    for name, options, level in OTHERS:
        truth = stereoview.load(sorted(DATA.glob(name)), **options)
        result = stereoview.score(truth, stereoview.simulate(truth, level=level))
        ours, held = result["brier"], result["persistence_brier"]
        print(f"{name} at {level}: {ours:.4f}, persistence {held:.4f}")


def steps_of_pysteps(past, level, km, minutes):
    """STEPS as its own example sets it up: rain rates in decibels, and Lucas-Kanade motion."""
    from pysteps import motion, nowcasts

    rate = np.nan_to_num(past[-3:].astype(float)) * 60 / minutes
    decibels = np.where(rate >= 0.1, 10 * np.log10(np.maximum(rate, 0.1)), -15)
    members = nowcasts.get_method("steps")(
        decibels,
        motion.get_method("LK")(decibels),
        STEPS,
        MEMBERS,
        n_cascade_levels=6,
        precip_thr=-10,
        kmperpixel=km,
        timestep=minutes,
        seed=0,
        num_workers=os.cpu_count(),
    )
    return (members >= 10 * np.log10(level * 60 / minutes) - 1e-6).mean(axis=0)


def steps():
    with contextlib.redirect_stdout(io.StringIO()):
        import pysteps  # noqa: F401
    for name, level, _, km, minutes in STORMS:
        frames = stereoview.load(DATA / name).values
        past, later = frames[:-STEPS], frames[-STEPS:]
        ours = partial(stereoview.forecast, past, level=level, steps=STEPS, members=MEMBERS)
        ours()  # loads the compiled kernels
        with contextlib.redirect_stdout(io.StringIO()):
            results = timed(ours), timed(partial(steps_of_pysteps, past, level, km, minutes))
        for method, (chance, clock, processor) in zip(("ours", "STEPS"), results, strict=True):
            error = brier(np.asarray(chance), later, level)
            print(f"{name} {method}: {clock:.2f} s ({processor:.2f} CPU s), Brier {error:.4f}")


def showers(size, frames=8):
    noise = np.random.default_rng(0).standard_normal((frames, 128, 128))
    pattern = ndimage.gaussian_filter(noise, (2, 3, 3), mode="wrap").astype("f4")
    moved = [np.roll(p, (n, 2 * n), (0, 1)) for n, p in enumerate(pattern / pattern.std())]
    return np.array([ndimage.zoom(frame, size / 128, order=1) for frame in moved])


def scaling():
    stereoview.forecast(showers(128), level=1)
    cases = [(size, STEPS, MEMBERS) for size in (256, 512, 1024, 2048)]
    for size, count, members in [
        *cases,
        (512, 24, 24),
        (512, 48, 24),
        (512, 12, 48),
        (512, 12, 96),
    ]:
        job = partial(stereoview.forecast, showers(size), level=1, steps=count, members=members)
        _, clock, processor = timed(job)
        each = 1e9 * processor / (size**2 * count * members)
        print(f"{size}², {count} steps, {members} members: {clock:.2f} s, {each:.1f} CPU ns each")


def tuning():
    truth, (y, x) = as_field(showers(256, 12)), np.indices((256, 256))
    coast = Surroundings(x > 200 + 20 * np.sin(y / 20))
    cases = {
        "seed": lambda n: (Automaton(seed=n), None),
        "growth": lambda n: (Automaton(growth=0.05 + n / 1000), None),
        "wind": lambda n: (Automaton(wind=(8, 250 + n), windage=1), None),
        "all, on a coast": lambda n: (
            Automaton(growth=0.1, shrinkage=0.05, resistance=0.2, wind=(8, 250 + n), windage=1),
            coast,
        ),
    }
    past = Simulation(truth, 1, Automaton()).past

    def tune(automaton, surroundings):
        simulation = Simulation(truth, 1, automaton, surroundings, past=past)
        return simulation.frame(9), simulation.skill(9)

    for name, case in cases.items():
        times = np.array([timed(partial(tune, *case(n)))[1:] for n in range(12)])
        clock, processor = 1000 * np.median(times[1:], axis=0)
        print(f"{name}: {clock:.0f} ms ({processor:.0f} CPU ms); the first, {times[0, 0]:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (skill, harder, others, steps, scaling, tuning)}
    for name in sys.argv[1:] or parts:
        parts[name]()
